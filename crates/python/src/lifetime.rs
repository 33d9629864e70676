//! Leaving the interpreter before it ends.
//!
//! Python kills a thread that wants the GIL during finalisation by unwinding it, which aborts the
//! process if a Rust frame is on its stack. So every stretch of Rust that may take the GIL holds a
//! [`Visit`], and the exit hook waits until there are none.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use pyo3::exceptions::PySystemExit;
use pyo3::prelude::*;

/// A run stops within a fraction of this, unless the host's own policy hangs.
const PATIENCE: Duration = Duration::from_secs(5);

static CLOSING: AtomicBool = AtomicBool::new(false);
static VISITS: AtomicUsize = AtomicUsize::new(0);

pub(crate) struct Visit(());

impl Visit {
    /// `SystemExit` ends a daemon thread without a word.
    pub(crate) fn begin() -> PyResult<Self> {
        VISITS.fetch_add(1, SeqCst);
        let visit = Self(());
        if is_closing() { Err(exiting()) } else { Ok(visit) }
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        let _ = VISITS.fetch_update(SeqCst, SeqCst, |visits| visits.checked_sub(1));
    }
}

pub(crate) fn is_closing() -> bool {
    CLOSING.load(SeqCst)
}

pub(crate) fn exiting() -> PyErr {
    PySystemExit::new_err("tidegate can't run while the interpreter exits")
}

/// Calls into Python from any thread, unless the interpreter is ending.
pub(crate) fn attach<T>(work: impl FnOnce(Python<'_>) -> T) -> Option<T> {
    let _visit = Visit::begin().ok()?;
    Some(Python::attach(work))
}

/// A forked child has none of its parent's threads.
pub(crate) fn forget_visits() {
    VISITS.store(0, SeqCst);
}

/// From now on no visit can begin, and every run stops.
pub(crate) fn close() {
    CLOSING.store(true, SeqCst);
}

pub(crate) fn wait_for_visits() {
    let began = Instant::now();
    while VISITS.load(SeqCst) > 0 && began.elapsed() < PATIENCE {
        std::thread::sleep(Duration::from_millis(1));
    }
}
