//! The Python call that a run belongs to.

use std::cell::RefCell;
use std::sync::{Arc, Mutex};

use pyo3::exceptions::PyException;
use pyo3::prelude::*;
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
}

impl Caller {
    pub(crate) fn new(context: Py<PyAny>) -> Arc<Self> {
        Arc::new(Self { context, interrupt: Mutex::new(None) })
    }

    /// Does `work` on this call's behalf, and raises whatever interrupted it.
    pub(crate) fn serve<T>(self: &Arc<Self>, work: impl FnOnce() -> T) -> PyResult<T> {
        // A policy or a listener may itself run a script.
        let outer = CURRENT.replace(Some(Arc::clone(self)));
        let result = work();
        CURRENT.set(outer);
        let interrupt = lock(&self.interrupt).take();
        interrupt.or_else(|| is_closing().then(exiting)).map_or(Ok(result), Err)
    }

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

    pub(crate) fn is_interrupted(&self, awaited: Option<&tidegate::Cancel>) -> bool {
        if let Some(Err(error)) = attach(|py| py.check_signals()) {
            *lock(&self.interrupt) = Some(error);
        }
        is_closing() || lock(&self.interrupt).is_some() || awaited.is_some_and(tidegate::Cancel::is_cancelled)
    }
}
