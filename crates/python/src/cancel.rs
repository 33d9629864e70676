//! The handle with which a host stops runs.

use pyo3::prelude::*;

/// Stops runs from another thread. A cancel is final.
#[pyclass(frozen, module = "tidegate")]
#[derive(Default)]
pub(crate) struct Cancel(pub(crate) tidegate::Cancel);

#[pymethods]
impl Cancel {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    /// Stops every run that was given this handle.
    fn cancel(&self) {
        self.0.cancel();
    }

    /// Whether `cancel` has been called.
    #[getter]
    fn cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}
