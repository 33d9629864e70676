//! A run's keyword arguments.

use std::sync::Arc;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use serde_json::{Map, Value};
use tidegate::{Limits, RunOptions};

use crate::caller::Caller;
use crate::cancel::Cancel;
use crate::copy::{to_data, to_labelled};
use crate::data::from_serde;
use crate::jobs::ask;
use crate::lifetime::{Visit, attach};

/// Reads the options, and does `work` with the GIL released.
pub(crate) fn run_detached<T: Send>(
    given: &Bound<'_, PyDict>,
    context: Py<PyAny>,
    work: impl FnOnce(RunOptions) -> T + Send,
) -> PyResult<T> {
    let _visit = Visit::begin()?;
    let caller = Caller::new(context, None);
    let watcher = Arc::clone(&caller);
    let options = read_options(given, &caller)?.cancel_when(move || watcher.is_interrupted());
    let result = caller.serve(|| given.py().detach(|| work(options)));
    caller.conclude().map(|()| result)
}

pub(crate) fn read_options(given: &Bound<'_, PyDict>, caller: &Arc<Caller>) -> PyResult<RunOptions> {
    given
        .iter()
        .filter(|(_, value)| !value.is_none())
        .try_fold(RunOptions::new(), |options, (name, value)| {
            with_option(options, &name.extract::<String>()?, value, caller)
        })
}

fn with_option(
    options: RunOptions,
    name: &str,
    value: Bound<'_, PyAny>,
    caller: &Arc<Caller>,
) -> PyResult<RunOptions> {
    Ok(match name {
        "inputs" => value.call_method0("items")?.try_iter()?.try_fold(options, |options, item| {
            let (name, input): (String, Bound<'_, PyAny>) = item?.extract()?;
            PyResult::Ok(options.labelled_input(name, to_labelled(&input)?))
        })?,
        "author" => value.extract::<Vec<String>>()?.into_iter().fold(options, RunOptions::author),
        "user_said" => with_words(options, &value)?,
        "sets" => with_sets(options, &value)?,
        "name" => options.name(value.extract::<String>()?),
        "key" => options.key(value.extract::<String>()?),
        "fresh" => options.fresh(value.extract()?),
        "limits" => options.change_limits(limit_changes(&value)?),
        "cancel" => options.cancel(value.cast::<Cancel>()?.get().0.clone()),
        "suspend_on_ask" => options.suspend_on_ask(value.extract()?),
        "approver" => {
            let (handler, caller) = (Arc::new(value.unbind()), Arc::clone(caller));
            options.async_approver(move |question| ask(&handler, &caller, question))
        }
        "answering" => options.answering(value.extract::<String>()?),
        "answered_by" => options.answered_by(value.extract::<String>()?),
        "trace_parent" => options.trace_parent(value.extract::<String>()?),
        "on_output" => options.on_output(listener(value)?),
        "on_stderr" => options.on_stderr(listener(value)?),
        "on_event" => options.on_event(listener(value)?),
        _ => return Err(PyTypeError::new_err(format!("a run has no option {name:?}"))),
    })
}

/// One message, or several.
pub(crate) fn with_words(options: RunOptions, said: &Bound<'_, PyAny>) -> PyResult<RunOptions> {
    let said = said.extract::<String>().map(|one| vec![one]).or_else(|_| said.extract::<Vec<String>>())?;
    Ok(said.iter().fold(options, |options, words| options.user_said(words)))
}

pub(crate) fn with_sets(mut options: RunOptions, sets: &Bound<'_, PyAny>) -> PyResult<RunOptions> {
    for item in sets.call_method0("items")?.try_iter()? {
        let (name, values): (String, Bound<'_, PyAny>) = item?.extract()?;
        if values.is_instance_of::<PyString>() {
            return Err(PyTypeError::new_err(format!("the values of the set {name:?} must be in a list")));
        }
        for value in values.try_iter()? {
            options = options.add_to_set(&name, to_data(&value?)?);
        }
    }
    Ok(options)
}

fn listener<T: serde::Serialize + ?Sized>(
    function: Bound<'_, PyAny>,
) -> PyResult<impl Fn(&T) + Send + Sync + use<T>> {
    if !function.is_callable() {
        return Err(PyTypeError::new_err(format!("{function} is not callable")));
    }
    if function.py().import("inspect")?.call_method1("iscoroutinefunction", (&function,))?.is_truthy()? {
        return Err(PyTypeError::new_err(format!(
            "{function} is async, and a listener is called and never awaited"
        )));
    }
    let function = function.unbind();
    Ok(move |news: &T| {
        attach(|py| {
            let called = from_serde(py, &news).and_then(|news| Caller::call(function.bind(py), &[news]));
            called.err().into_iter().for_each(|error| Caller::report(py, error));
        });
    })
}

/// Sets the fields that a `tidegate.Limits` has, and leaves the rest.
pub(crate) fn limit_changes(
    limits: &Bound<'_, PyAny>,
) -> PyResult<impl Fn(&mut Limits) + Send + Sync + use<>> {
    let changes = limits
        .call_method0("_changes")
        .map_err(|_| PyTypeError::new_err("limits must be a tidegate.Limits"))?;
    let bad = |error| PyValueError::new_err(format!("bad limits: {error}"));
    let changes: Map<String, Value> =
        serde_json::to_value(to_data(&changes)?).and_then(serde_json::from_value).map_err(bad)?;
    let over = move |base: &Limits| {
        let mut fields: Map<String, Value> = serde_json::from_value(serde_json::to_value(base)?)?;
        fields.extend(changes.clone());
        serde_json::from_value::<Limits>(fields.into())
    };
    // Each field is read by itself, so changes that fit one set of limits fit any.
    over(&Limits::default()).map_err(bad)?;
    Ok(move |limits: &mut Limits| {
        if let Ok(changed) = over(limits) {
            *limits = changed;
        }
    })
}
