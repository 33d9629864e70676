//! A session, which one caller uses at a time.

use std::sync::Arc;

use async_lock::{Mutex, MutexGuardArc};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use tidegate::{RunOptions, Runtime};

use crate::awaited::Awaiter;
use crate::data::{answer_named, from_serde};
use crate::lifetime::Visit;
use crate::options::run_detached;
use crate::report::Report;
use crate::{Error, raise};

#[pyclass(frozen, module = "tidegate._native")]
pub(crate) struct Session {
    runtime: Runtime,
    session: Arc<Mutex<tidegate::Session>>,
}

impl Session {
    pub(crate) fn new(runtime: &Runtime, session: tidegate::Session) -> Self {
        Self { runtime: runtime.clone(), session: Arc::new(Mutex::new(session)) }
    }

    /// Never waits: a tool that used its own session would wait for ever.
    fn borrow(&self) -> PyResult<MutexGuardArc<tidegate::Session>> {
        self.session.try_lock_arc().ok_or_else(|| Error::new_err("a session runs one script at a time"))
    }

    pub(crate) fn enter<T>(&self, work: impl FnOnce(&mut tidegate::Session) -> T) -> PyResult<T> {
        Ok(work(&mut *self.borrow()?))
    }
}

#[pymethods]
impl Session {
    fn run(&self, code: &str, options: &Bound<'_, PyDict>, context: Py<PyAny>) -> PyResult<Report> {
        let work = |options: RunOptions| self.enter(|session| Report(session.run_with(code, options)));
        run_detached(options, context, work)?
    }

    fn resume(&self, answer: &str, options: &Bound<'_, PyDict>, context: Py<PyAny>) -> PyResult<Report> {
        let answer = answer_named(answer)?;
        let work = |options| self.enter(|session| session.resume(answer, options));
        run_detached(options, context, work)??.map(Report).map_err(raise)
    }

    fn run_async(&self, code: String, awaiter: Awaiter<'_>) -> PyResult<()> {
        awaiter.spawn(&self.runtime, |options| {
            let mut session = self.borrow()?;
            Ok(async move { Ok(session.run_async(code, options).await) })
        })
    }

    fn resume_async(&self, answer: &str, awaiter: Awaiter<'_>) -> PyResult<()> {
        awaiter.spawn(&self.runtime, |options| {
            let (answer, mut session) = (answer_named(answer)?, self.borrow()?);
            Ok(async move { session.resume_async(answer, options).await })
        })
    }

    fn report(&self, py: Python<'_>, run_id: Option<&str>) -> PyResult<Report> {
        let _visit = Visit::begin()?;
        py.detach(|| self.enter(|session| session.report(run_id)))?.map(Report).map_err(raise)
    }

    fn check<'py>(
        &self,
        code: &str,
        options: &Bound<'py, PyDict>,
        context: Py<PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let work = |options| self.enter(|session| session.check(code, &options));
        let check = run_detached(options, context, work)??.map_err(raise)?;
        from_serde(options.py(), &(check.to_string(), check))
    }

    fn diff<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let _visit = Visit::begin()?;
        from_serde(py, &py.detach(|| self.enter(|session| session.diff()))?.map_err(raise)?)
    }

    fn apply(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        let _visit = Visit::begin()?;
        py.detach(|| self.enter(tidegate::Session::apply))?.map_err(raise)
    }

    fn discard(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        let _visit = Visit::begin()?;
        py.detach(|| self.enter(tidegate::Session::discard))?.map_err(raise)
    }

    fn author_labels(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        let _visit = Visit::begin()?;
        py.detach(|| self.enter(|session| session.author_labels()))
    }
}
