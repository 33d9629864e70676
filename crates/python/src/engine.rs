//! The runtime.

use std::path::PathBuf;
use std::time::Duration;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use tidegate::{Limits, RunOptions, Runtime, RuntimeBuilder};

use crate::awaited::Awaiter;
use crate::data::{answer_named, from_serde};
use crate::filter::Filter;
use crate::floor::HostFloor;
use crate::lifetime::Visit;
use crate::options::{limit_changes, run_detached, with_sets, with_words};
use crate::policy::{HostPolicy, Policy};
use crate::raise;
use crate::report::Report;
use crate::session::Session;
use crate::store::HostStore;
use crate::telemetry::Telemetry;
use crate::tools::ToolSettings;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Settings<'py> {
    policies: Vec<Bound<'py, PyAny>>,
    tools: Vec<ToolSettings<'py>>,
    agents: Vec<ToolSettings<'py>>,
    syscalls: Vec<(ToolSettings<'py>, String)>,
    floors: Vec<Py<PyAny>>,
    store: Option<Py<PyAny>>,
    workspace: Option<PathBuf>,
    workspace_name: Option<String>,
    state: Option<PathBuf>,
    limits: Option<Bound<'py, PyAny>>,
    environment: Option<std::collections::BTreeMap<String, String>>,
    journal_key: Option<Vec<u8>>,
    old_journal_keys: Vec<Vec<u8>>,
    approval_ttl: Option<f64>,
    tenant: String,
    withholds: bool,
    telemetry: Option<Bound<'py, Telemetry>>,
}

pub(crate) fn seconds(value: f64) -> PyResult<Duration> {
    Duration::try_from_secs_f64(value)
        .map_err(|_| PyValueError::new_err(format!("{value} is not a number of seconds")))
}

impl Settings<'_> {
    fn into_builder(self) -> PyResult<RuntimeBuilder> {
        let (mut builder, mut limits) = (Runtime::builder().tenant(self.tenant), Limits::default());
        for policy in self.policies {
            builder = match policy.cast::<Policy>() {
                Ok(file) => {
                    limits = file.get().0.limits().clone();
                    builder.policy(file.get().0.clone())
                }
                Err(_) => builder.policy(HostPolicy(policy.unbind())),
            };
        }
        for tool in self.tools {
            builder = builder.tool(tool.into_tool()?);
        }
        for agent in self.agents {
            builder = builder.agent(agent.into_tool()?);
        }
        if self.withholds {
            builder = builder.untrusted(tidegate::UntrustedText::Withheld);
        }
        for (service, capability) in self.syscalls {
            let capability = capability.parse().map_err(|error| PyValueError::new_err(format!("{error}")))?;
            builder = builder.syscall(service.into_tool()?, capability);
        }
        builder =
            self.telemetry.iter().map(|own| own.get().0.clone()).fold(builder, RuntimeBuilder::telemetry);
        builder = self.floors.into_iter().map(HostFloor).fold(builder, RuntimeBuilder::floor);
        builder = self.store.into_iter().map(HostStore).fold(builder, RuntimeBuilder::store);
        builder = self.workspace.into_iter().fold(builder, RuntimeBuilder::workspace);
        builder = self.workspace_name.into_iter().fold(builder, RuntimeBuilder::workspace_name);
        builder = self.old_journal_keys.into_iter().fold(builder, RuntimeBuilder::old_journal_key);
        builder = self.state.into_iter().fold(builder, RuntimeBuilder::state);
        builder = self.environment.into_iter().fold(builder, RuntimeBuilder::environment);
        builder = self.journal_key.into_iter().fold(builder, RuntimeBuilder::journal_key);
        builder = self
            .approval_ttl
            .map(seconds)
            .transpose()?
            .into_iter()
            .fold(builder, RuntimeBuilder::approval_ttl);
        if let Some(given) = &self.limits {
            limit_changes(given)?(&mut limits);
        }
        Ok(builder.limits(limits))
    }
}

#[pyclass(frozen, module = "tidegate._native")]
pub(crate) struct Engine(Runtime);

impl Engine {
    /// Does something that may wait for the store, and gives its result as JSON would.
    fn query<'py, T: serde::Serialize + Send>(
        &self,
        py: Python<'py>,
        work: impl FnOnce(&Runtime) -> Result<T, tidegate::Error> + Send,
    ) -> PyResult<Bound<'py, PyAny>> {
        let _visit = Visit::begin()?;
        from_serde(py, &py.detach(|| work(&self.0)).map_err(raise)?)
    }
}

#[pymethods]
impl Engine {
    #[new]
    fn new(settings: &Bound<'_, PyAny>) -> PyResult<Self> {
        let _visit = Visit::begin()?;
        let builder = settings.extract::<Settings<'_>>()?.into_builder()?;
        settings.py().detach(|| builder.build()).map(Self).map_err(raise)
    }

    fn run(&self, code: &str, options: &Bound<'_, PyDict>, context: Py<PyAny>) -> PyResult<Report> {
        run_detached(options, context, |options| Report(self.0.run_with(code, options)))
    }

    fn resume(
        &self,
        run_id: &str,
        answer: &str,
        options: &Bound<'_, PyDict>,
        context: Py<PyAny>,
    ) -> PyResult<Report> {
        let answer = answer_named(answer)?;
        let resumed = run_detached(options, context, |options| self.0.resume(run_id, answer, options));
        resumed?.map(Report).map_err(raise)
    }

    fn run_async(&self, code: String, awaiter: Awaiter<'_>) -> PyResult<()> {
        awaiter.spawn(&self.0, |options| {
            let run = self.0.run_async(code, options);
            Ok(async move { Ok(run.await) })
        })
    }

    fn resume_async(&self, run_id: &str, answer: &str, awaiter: Awaiter<'_>) -> PyResult<()> {
        awaiter.spawn(&self.0, |options| Ok(self.0.resume_async(run_id, answer_named(answer)?, options)))
    }

    fn replay(&self, py: Python<'_>, run_id: &str) -> PyResult<Report> {
        let _visit = Visit::begin()?;
        py.detach(|| self.0.replay(run_id)).map(Report).map_err(raise)
    }

    fn session(&self, py: Python<'_>, name: Option<&str>) -> PyResult<Session> {
        let _visit = Visit::begin()?;
        let session = match name {
            Some(name) => py.detach(|| self.0.open_session(name)).map_err(raise)?,
            None => self.0.session(),
        };
        Ok(Session::new(&self.0, session))
    }

    fn sessions<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.query(py, Runtime::sessions)
    }

    fn remove_session<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        self.query(py, |runtime| runtime.remove_session(name))
    }

    fn for_tenant(&self, tenant: &str) -> Self {
        Self(self.0.for_tenant(tenant))
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings()
    }

    fn prompt(&self, py: Python<'_>) -> PyResult<String> {
        let _visit = Visit::begin()?;
        Ok(py.detach(|| self.0.prompt().to_string()))
    }

    fn check<'py>(
        &self,
        py: Python<'py>,
        code: &str,
        inputs: Vec<String>,
        author: Vec<String>,
        user_said: &Bound<'py, PyAny>,
        sets: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let options = inputs.into_iter().fold(RunOptions::new(), |options, name| options.input(name, ()));
        let options = author.into_iter().fold(options, RunOptions::author);
        let options = with_sets(with_words(options, user_said)?, sets)?;
        self.query(py, |runtime| {
            let check = runtime.check(code, &options);
            Ok((check.to_string(), check))
        })
    }

    fn runs<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.query(py, Runtime::runs)
    }

    fn find_runs<'py>(&self, py: Python<'py>, filter: Filter) -> PyResult<Bound<'py, PyAny>> {
        let filter = filter.into_native()?;
        self.query(py, |runtime| runtime.find_runs(&filter))
    }

    fn journal<'py>(&self, py: Python<'py>, run_id: &str) -> PyResult<Bound<'py, PyAny>> {
        self.query(py, |runtime| runtime.journal(run_id))
    }

    fn recorded_policy<'py>(&self, py: Python<'py>, digest: &str) -> PyResult<Bound<'py, PyAny>> {
        self.query(py, |runtime| runtime.recorded_policy(digest))
    }

    fn test_policy<'py>(
        &self,
        py: Python<'py>,
        policy: &Policy,
        run_ids: Vec<String>,
    ) -> PyResult<Bound<'py, PyAny>> {
        self.query(py, |runtime| runtime.test_policy(&policy.0, run_ids))
    }

    fn diff<'py>(&self, py: Python<'py>, run_id: &str) -> PyResult<Bound<'py, PyAny>> {
        self.query(py, |runtime| runtime.diff(run_id))
    }

    fn apply<'py>(&self, py: Python<'py>, run_id: &str) -> PyResult<Bound<'py, PyAny>> {
        self.query(py, |runtime| runtime.apply(run_id))
    }

    fn discard<'py>(&self, py: Python<'py>, run_id: &str) -> PyResult<Bound<'py, PyAny>> {
        self.query(py, |runtime| runtime.discard(run_id))
    }

    fn prune<'py>(&self, py: Python<'py>, age: f64) -> PyResult<Bound<'py, PyAny>> {
        let age = seconds(age)?;
        self.query(py, |runtime| runtime.prune(age))
    }
}
