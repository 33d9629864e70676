//! The exporter of spans that a process's runtimes share.

use pyo3::prelude::*;

use crate::lifetime::{Visit, attach};
use crate::raise;

#[pyclass(frozen, module = "tidegate._native")]
pub(crate) struct Telemetry(pub(crate) tidegate::Telemetry);

#[pymethods]
impl Telemetry {
    #[staticmethod]
    fn from_env(on_failure: Py<PyAny>) -> PyResult<Option<Self>> {
        let tell = move |problem: &str| _ = attach(|py| on_failure.call1(py, (problem,)).is_ok());
        Ok(tidegate::Telemetry::from_env().map_err(raise)?.map(|telemetry| Self(telemetry.on_failure(tell))))
    }

    fn flush(&self, py: Python<'_>) -> PyResult<()> {
        let _visit = Visit::begin()?;
        py.detach(|| self.0.flush());
        Ok(())
    }
}
