//! Floors that are Python functions.

use pyo3::prelude::*;
use tidegate::{CapabilityRequest, Floor};

use crate::caller::Caller;
use crate::lifetime::attach;
use crate::policy::fields;

/// A function from a request's fields to the reason for refusing it, or `None`.
pub(crate) struct HostFloor(pub(crate) Py<PyAny>);

impl Floor for HostFloor {
    fn refuses(&self, request: &CapabilityRequest<'_>) -> Option<String> {
        let answered = attach(|py| {
            let reason = fields(py, request).and_then(|fields| self.0.bind(py).call1((fields,))?.extract());
            reason.map_err(|error| Caller::report(py, error)).ok()
        });
        answered.flatten().unwrap_or_else(|| Some("the floor failed, which denies".to_owned()))
    }
}
