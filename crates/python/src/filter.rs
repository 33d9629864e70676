//! The arguments of `Runtime.find_runs`.

use std::time::SystemTime;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde::de::DeserializeOwned;
use tidegate::RunFilter;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Filter {
    since: Option<SystemTime>,
    until: Option<SystemTime>,
    session: Option<String>,
    status: Option<String>,
    capability: Option<String>,
    target: Option<String>,
    decision: Option<String>,
    limit: usize,
    after: Option<String>,
}

fn named<T: DeserializeOwned>(what: &str, name: Option<String>) -> PyResult<Option<T>> {
    serde_json::from_value(name.into()).map_err(|error| PyValueError::new_err(format!("{what}: {error}")))
}

impl Filter {
    pub(crate) fn into_native(self) -> PyResult<RunFilter> {
        let mut filter = RunFilter::new().limit(self.limit);
        filter = match self.status.as_deref() {
            Some("unfinished") => filter.unfinished(),
            _ => named("status", self.status)?.into_iter().fold(filter, RunFilter::status),
        };
        filter = named("capability", self.capability)?.into_iter().fold(filter, RunFilter::capability);
        filter = named("decision", self.decision)?.into_iter().fold(filter, RunFilter::decision);
        filter = self.since.into_iter().fold(filter, RunFilter::since);
        filter = self.until.into_iter().fold(filter, RunFilter::until);
        filter = self.session.into_iter().fold(filter, RunFilter::session);
        filter = self.target.into_iter().fold(filter, RunFilter::target);
        Ok(self.after.into_iter().fold(filter, RunFilter::after))
    }
}
