//! What `tidegate.adapters` needs besides the public API.

use pyo3::prelude::*;
use tidegate::RunOptions;

use crate::lifetime::Visit;
use crate::raise;
use crate::report::Report;
use crate::session::Session;

/// Stores what a session's model has read.
#[pyfunction]
pub(crate) fn tell(
    py: Python<'_>,
    session: &Session,
    author: Vec<String>,
    said: Vec<String>,
) -> PyResult<()> {
    let _visit = Visit::begin()?;
    py.detach(|| {
        let options = author.into_iter().fold(RunOptions::new(), RunOptions::author);
        let options = said.iter().fold(options, |options, words| options.user_said(words));
        session.enter(|session| session.tell(options))
    })?
    .map_err(raise)
}

/// The report of the session's entry with that key.
#[pyfunction]
pub(crate) fn find(py: Python<'_>, session: &Session, key: &str) -> PyResult<Option<Report>> {
    let _visit = Visit::begin()?;
    Ok(py.detach(|| session.enter(|session| session.find(key)))?.map_err(raise)?.map(Report))
}

/// Whether a tool can't have this name.
#[pyfunction]
pub(crate) fn is_builtin(name: &str) -> bool {
    tidegate::internal::is_builtin(name)
}
