//! Policy files, and policies that are Python objects.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use tidegate::internal::RunContext;
use tidegate::{
    Budget, BudgetPeriod, CapabilityDecision, CapabilityPolicy, CapabilityRequest, LabelSet, Terms,
};

use crate::PolicyError;
use crate::caller::Caller;
use crate::copy::to_data;
use crate::data::to_python;
use crate::lifetime::attach;

/// A policy file's rules and settings. `Policy()` grants only the clock and entropy.
#[pyclass(frozen, module = "tidegate")]
#[derive(Default)]
pub(crate) struct Policy(pub(crate) tidegate::Policy);

fn read(policy: Result<tidegate::Policy, tidegate::PolicyError>) -> PyResult<Policy> {
    policy.map(Policy).map_err(|error| PolicyError::new_err(error.to_string()))
}

#[pymethods]
impl Policy {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    /// Reads a policy from its text.
    #[staticmethod]
    fn from_toml(text: &str) -> PyResult<Self> {
        read(tidegate::Policy::from_toml(text))
    }

    /// Reads a policy file. Scripts can never write to it.
    #[staticmethod]
    fn from_file(path: PathBuf) -> PyResult<Self> {
        read(tidegate::Policy::from_file(path))
    }

    /// Reads several files as one policy. A deny or an ask in any of them holds for all.
    #[staticmethod]
    fn from_files(paths: Vec<PathBuf>) -> PyResult<Self> {
        read(tidegate::Policy::from_files(paths))
    }

    /// This policy with further grants, such as `"fs.read=docs/**"`.
    #[pyo3(signature = (*grants))]
    fn allow(&self, grants: Vec<String>) -> PyResult<Self> {
        read(grants.iter().try_fold(self.0.clone(), |policy, grant| policy.allow(grant)))
    }
}

/// The sets of the run behind a request.
#[pyclass(frozen, module = "tidegate._native")]
pub(crate) struct Sets(Arc<dyn RunContext>);

#[pymethods]
impl Sets {
    fn holds(&self, py: Python<'_>, name: &str, value: &Bound<'_, PyAny>) -> PyResult<bool> {
        let value = to_data(value)?;
        Ok(py.detach(|| self.0.is_in_set(name, &value)))
    }
}

/// A function from a request's fields to a `tidegate.Decision`.
pub(crate) struct HostPolicy(pub(crate) Py<PyAny>);

#[derive(FromPyObject)]
struct Decision {
    verdict: String,
    reason: String,
    read_only: bool,
    accepts_untrusted: Option<Vec<String>>,
    accepts_secret: Vec<String>,
    bounded: Vec<String>,
    bounded_target: bool,
    names_host: bool,
    labels: Option<Vec<String>>,
    fields: Vec<String>,
    adds_to: Option<String>,
    otherwise_ask: Option<String>,
    flagged: Vec<String>,
}

fn budget(given: PyResult<Bound<'_, PyAny>>) -> PyResult<Budget> {
    let given = given?;
    let text = |name| given.getattr(name)?.extract::<String>();
    let per = match text("per")?.as_str() {
        "day" => BudgetPeriod::Day,
        "session" => BudgetPeriod::Session,
        _ => BudgetPeriod::Run,
    };
    let calls: Option<u64> = given.getattr("calls")?.extract()?;
    let mut budget = calls.into_iter().fold(Budget::new(text("name")?, per), Budget::calls);
    for item in given.getattr("sum")?.call_method0("items")?.try_iter()? {
        let (argument, most): (String, f64) = item?.extract()?;
        budget = budget.sum(argument, most);
    }
    Ok(if text("then")? == "ask" { budget.then_ask() } else { budget })
}

impl CapabilityPolicy for HostPolicy {
    fn decide(&self, request: &CapabilityRequest<'_>) -> CapabilityDecision {
        let decided = attach(|py| {
            let decision = fields(py, request).and_then(|fields| {
                let given = Caller::call(self.0.bind(py), &[fields.into_any()])?;
                let decision = given.extract::<Decision>()?.convert();
                given
                    .getattr("budgets")?
                    .try_iter()?
                    .try_fold(decision, |all, each| Ok(all.charging(budget(each)?)))
            });
            decision.map_err(|error| Caller::report(py, error)).ok()
        });
        decided.flatten().unwrap_or_else(|| CapabilityDecision::deny("the policy failed, which denies"))
    }
}

impl Decision {
    fn convert(self) -> CapabilityDecision {
        let decision = match self.verdict.as_str() {
            "allow" => CapabilityDecision::allow(),
            "ask" => CapabilityDecision::ask(self.reason),
            "no_objection" => return CapabilityDecision::no_objection(),
            _ => return CapabilityDecision::deny(self.reason),
        };
        let mut terms = Terms::new().accepts_secret(self.accepts_secret).bounded(self.bounded);
        type Clause = fn(Terms) -> Terms;
        let flags: [(bool, Clause); 3] = [
            (self.read_only, Terms::read_only),
            (self.bounded_target, Terms::bounded_target),
            (self.names_host, Terms::names_host),
        ];
        for (_, add) in flags.into_iter().filter(|(set, _)| *set) {
            terms = add(terms);
        }
        let decision =
            decision.with_terms(self.accepts_untrusted.into_iter().fold(terms, Terms::accepts_untrusted));
        let decision = self
            .otherwise_ask
            .into_iter()
            .fold(decision.flagging(self.flagged), CapabilityDecision::otherwise_ask);
        let decision = match self.labels {
            Some(labels) if self.fields.is_empty() => decision.with_labels(labels),
            Some(labels) => decision.with_fields(self.fields, labels),
            None => decision,
        };
        self.adds_to.into_iter().fold(decision, CapabilityDecision::adds_to)
    }
}

pub(crate) fn fields<'py>(py: Python<'py>, request: &CapabilityRequest<'_>) -> PyResult<Bound<'py, PyDict>> {
    let sources = |labels: LabelSet<'_>| -> Vec<_> {
        labels
            .sources()
            .map(|source| (source.origin().to_owned(), source.labels().to_vec(), source.line()))
            .collect()
    };
    let (fields, arguments, origins) = (PyDict::new(py), PyDict::new(py), PyDict::new(py));
    for argument in request.arguments() {
        arguments.set_item(argument.name(), to_python(py, argument.value())?)?;
        origins.set_item(argument.name(), sources(argument.labels()))?;
    }
    fields.set_item("builtin", request.builtin())?;
    fields.set_item("capability", request.capability().name())?;
    fields.set_item("target", request.target())?;
    fields.set_item("mutating", request.is_mutating())?;
    fields.set_item("line", request.line())?;
    fields.set_item("run_id", request.run_id())?;
    fields.set_item("session", request.session())?;
    fields.set_item("call", request.call())?;
    fields.set_item("preview", request.is_preview())?;
    fields.set_item("_sets", request.context().map(|run| Sets(run.to_shared())))?;
    fields.set_item("arguments", arguments)?;
    fields.set_item("sources", origins)?;
    fields.set_item("seen_labels", request.seen().labels())?;
    Ok(fields)
}
