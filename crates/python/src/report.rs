//! A report, whose parts are copied into Python only when they are asked for.

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use tidegate::Question;

use crate::data::{from_serde, to_python};
use crate::lifetime::Visit;

#[pyclass(frozen, module = "tidegate._native")]
pub(crate) struct Report(pub(crate) tidegate::Report);

#[pymethods]
impl Report {
    fn status(&self) -> &'static str {
        self.0.status().name()
    }

    fn run_id(&self) -> &str {
        self.0.run_id()
    }

    fn session(&self) -> Option<&str> {
        self.0.session()
    }

    fn notice(&self) -> Option<&str> {
        self.0.notice()
    }

    fn value<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, self.0.value())
    }

    fn output(&self) -> &str {
        self.0.output()
    }

    fn stderr(&self) -> &str {
        self.0.stderr()
    }

    fn render(&self, max_bytes: usize) -> String {
        self.0.render(max_bytes)
    }

    fn question<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let _visit = Visit::begin()?;
        self.0.question().map(|asked| question(py, asked)).transpose()
    }

    /// The JSON of `tidegate run --json`.
    fn document<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let _visit = Visit::begin()?;
        from_serde(py, &self.0)
    }
}

/// A question's JSON, its exact arguments, and its text for a terminal.
pub(crate) fn question<'py>(py: Python<'py>, question: &Question) -> PyResult<Bound<'py, PyAny>> {
    let values = question.arguments().iter().map(|argument| to_python(py, argument.value()));
    (from_serde(py, question)?, values.collect::<PyResult<Vec<_>>>()?, question.to_string())
        .into_bound_py_any(py)
}
