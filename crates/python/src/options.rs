//! A run's keyword arguments, and the Python call that it belongs to.

use std::cell::RefCell;
use std::sync::{Arc, Mutex};

use pyo3::exceptions::{PyException, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use tidegate::{Answer, Limits, RunOptions};

use crate::data::{from_serde, to_labelled};
use crate::jobs::{Asking, lock};
use crate::lifetime::{Visit, attach, exiting, is_closing};

/// Stops runs from another thread. A cancel is final.
#[pyclass(frozen, module = "tidegate")]
#[derive(Default)]
pub(crate) struct Cancel(tidegate::Cancel);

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

thread_local! {
    static CURRENT: RefCell<Option<Arc<Caller>>> = const { RefCell::new(None) };
}

/// The Python call that a run is serving.
pub(crate) struct Caller {
    /// Its context variables and event loop, which its tools run under.
    pub(crate) context: Py<PyAny>,
    /// A `KeyboardInterrupt` or the like, which ends the run and is then raised from the call.
    interrupt: Mutex<Option<PyErr>>,
}

impl Caller {
    pub(crate) fn current() -> Option<Arc<Self>> {
        CURRENT.with_borrow(Clone::clone)
    }

    /// Deals with an exception from a callback, which has nobody to be raised to.
    pub(crate) fn report(py: Python<'_>, error: PyErr) {
        match Self::current().filter(|_| !error.is_instance_of::<PyException>(py)) {
            Some(caller) => *lock(&caller.interrupt) = Some(error),
            None => error.write_unraisable(py, None),
        }
    }

    fn is_interrupted(&self, awaited: Option<&tidegate::Cancel>) -> bool {
        if let Some(Err(error)) = attach(|py| py.check_signals()) {
            *lock(&self.interrupt) = Some(error);
        }
        is_closing() || lock(&self.interrupt).is_some() || awaited.is_some_and(tidegate::Cancel::is_cancelled)
    }
}

/// Reads the options, and does `work` with the GIL released.
pub(crate) fn run_detached<T: Send>(
    given: &Bound<'_, PyDict>,
    context: Py<PyAny>,
    limits: &Limits,
    work: impl FnOnce(RunOptions) -> T + Send,
) -> PyResult<T> {
    let _visit = Visit::begin()?;
    let caller = Arc::new(Caller { context, interrupt: Mutex::new(None) });
    let (mut options, mut awaited) = (RunOptions::new(), None);
    for (name, value) in given.iter().filter(|(_, value)| !value.is_none()) {
        match name.extract::<String>()?.as_str() {
            "_awaited" => awaited = Some(value.cast::<Cancel>()?.get().0.clone()),
            name => options = with_option(options, name, value, &caller, limits)?,
        }
    }
    let watcher = Arc::clone(&caller);
    let options = options.cancel_when(move || watcher.is_interrupted(awaited.as_ref()));

    // A policy or a listener may itself run a script.
    let outer = CURRENT.replace(Some(Arc::clone(&caller)));
    let result = given.py().detach(|| work(options));
    CURRENT.set(outer);
    let interrupt = lock(&caller.interrupt).take();
    interrupt.or_else(|| is_closing().then(exiting)).map_or(Ok(result), Err)
}

fn with_option(
    options: RunOptions,
    name: &str,
    value: Bound<'_, PyAny>,
    caller: &Arc<Caller>,
    limits: &Limits,
) -> PyResult<RunOptions> {
    Ok(match name {
        "inputs" => value.call_method0("items")?.try_iter()?.try_fold(options, |options, item| {
            let (name, input): (String, Bound<'_, PyAny>) = item?.extract()?;
            PyResult::Ok(options.labelled_input(name, to_labelled(&input)?))
        })?,
        "author" => value.extract::<Vec<String>>()?.into_iter().fold(options, RunOptions::author),
        "name" => options.name(value.extract::<String>()?),
        "limits" => options.limits(limits_over(limits, &value)?),
        "cancel" => options.cancel(value.cast::<Cancel>()?.get().0.clone()),
        "suspend" => options.suspend_on_ask(value.extract()?),
        "approver" => {
            options.approver(Asking { handler: Arc::new(value.unbind()), caller: Arc::clone(caller) })
        }
        "answering" => options.answering(value.extract::<String>()?),
        "answered_by" => options.answered_by(value.extract::<String>()?),
        "on_output" => options.on_output(listener(value)?),
        "on_stderr" => options.on_stderr(listener(value)?),
        "on_event" => options.on_event(listener(value)?),
        _ => return Err(PyTypeError::new_err(format!("a run has no option {name:?}"))),
    })
}

fn listener<T: serde::Serialize + ?Sized>(
    function: Bound<'_, PyAny>,
) -> PyResult<impl Fn(&T) + Send + Sync + use<T>> {
    if !function.is_callable() {
        return Err(PyTypeError::new_err(format!("{function} is not callable")));
    }
    let function = function.unbind();
    Ok(move |news: &T| {
        attach(|py| {
            let called = from_serde(py, &news).and_then(|news| function.call1(py, (news,)));
            called.err().into_iter().for_each(|error| Caller::report(py, error));
        });
    })
}

/// `base`, with the fields that a `tidegate.Limits` sets.
pub(crate) fn limits_over(base: &Limits, limits: &Bound<'_, PyAny>) -> PyResult<Limits> {
    let changes = limits
        .call_method0("_changes")
        .map_err(|_| PyTypeError::new_err("limits must be a tidegate.Limits"))?;
    let merged = from_serde(limits.py(), base)?;
    merged.call_method1("update", (changes,))?;
    let text = serde_json::to_string(&crate::data::to_data(&merged)?).unwrap_or_default();
    serde_json::from_str(&text).map_err(|error| PyValueError::new_err(format!("bad limits: {error}")))
}

pub(crate) fn answer_named(name: &str) -> PyResult<Answer> {
    match name {
        "approve" => Ok(Answer::Approve),
        "approve_alike" => Ok(Answer::ApproveAlike),
        "deny" => Ok(Answer::Deny),
        "suspend" => Ok(Answer::Suspend),
        _ => Err(PyValueError::new_err(format!("{name:?} is not an answer"))),
    }
}
