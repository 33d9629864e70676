//! The Python call that a run belongs to.

use std::cell::RefCell;
use std::sync::{Arc, Mutex};

use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use tidegate::internal::lock;

use crate::lifetime::{attach, exiting, is_closing};

thread_local! {
    static CURRENT: RefCell<Option<Arc<Caller>>> = const { RefCell::new(None) };
}

/// The Python call that a run is serving.
pub(crate) struct Caller {
    /// Its context variables and event loop, which its tools run under.
    pub(crate) context: Py<PyAny>,
    /// A `KeyboardInterrupt` or the like, which ends the run and is then raised from the call.
    interrupt: Mutex<Option<PyErr>>,
    /// Cancels an awaited run. That one is polled on threads which have none of the caller's context.
    stop: Option<tidegate::Cancel>,
}

impl Caller {
    pub(crate) fn new(context: Py<PyAny>, stop: Option<tidegate::Cancel>) -> Arc<Self> {
        Arc::new(Self { context, interrupt: Mutex::new(None), stop })
    }

    /// Does `work` on this call's behalf.
    pub(crate) fn serve<T>(self: &Arc<Self>, work: impl FnOnce() -> T) -> T {
        // A policy or a listener may itself run a script.
        let outer = CURRENT.replace(Some(Arc::clone(self)));
        let result = work();
        CURRENT.set(outer);
        result
    }

    /// Raises whatever interrupted the call.
    pub(crate) fn conclude(&self) -> PyResult<()> {
        let interrupt = lock(&self.interrupt).take();
        interrupt.or_else(|| is_closing().then(exiting)).map_or(Ok(()), Err)
    }

    /// Calls a function of the host's on the run's own thread, under the caller's context variables.
    pub(crate) fn call<'py>(
        function: &Bound<'py, PyAny>,
        arguments: &[Bound<'py, PyAny>],
    ) -> PyResult<Bound<'py, PyAny>> {
        let py = function.py();
        let Some(caller) = Self::current().filter(|caller| caller.stop.is_some()) else {
            return function.call1(PyTuple::new(py, arguments)?);
        };
        let arguments = PyTuple::new(py, [std::slice::from_ref(function), arguments].concat())?;
        caller.context.bind(py).get_item(0)?.call_method0("copy")?.call_method1("run", arguments)
    }

    pub(crate) fn current() -> Option<Arc<Self>> {
        CURRENT.with_borrow(Clone::clone)
    }

    /// Deals with an exception from a callback, which has nobody to be raised to.
    pub(crate) fn report(py: Python<'_>, error: PyErr) {
        match Self::current().filter(|_| !error.is_instance_of::<PyException>(py)) {
            Some(caller) => {
                *lock(&caller.interrupt) = Some(error);
                caller.stop.iter().for_each(tidegate::Cancel::cancel);
            }
            None => error.write_unraisable(py, None),
        }
    }

    pub(crate) fn is_interrupted(&self) -> bool {
        if let Some(Err(error)) = attach(|py| py.check_signals()) {
            *lock(&self.interrupt) = Some(error);
        }
        is_closing() || lock(&self.interrupt).is_some()
    }
}
