//! Stopping work from outside: the handle that a host holds, and the signal that a tool watches.

use std::collections::BTreeMap;
use std::future::poll_fn;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};
use std::time::{Duration, Instant};

use crate::threads::{lock, park_until, thread_waker};

/// Stops runs from another thread. Clones are the same handle, and a cancel is final.
///
/// ```
/// use tidegate::{Cancel, RunOptions, Runtime, Status};
///
/// let cancel = Cancel::new();
/// let options = RunOptions::new().cancel(cancel.clone());
/// std::thread::spawn(move || cancel.cancel());
/// let report = Runtime::builder().build()?.run_with("while True: pass", options);
/// assert_eq!(report.status(), Status::Limit);
/// # Ok::<(), tidegate::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<Flag>);

#[derive(Debug, Default)]
struct Flag {
    raised: AtomicBool,
    watchers: Mutex<Watchers>,
}

#[derive(Debug, Default)]
struct Watchers {
    next: u64,
    wakers: BTreeMap<u64, Waker>,
}

impl Cancel {
    /// A handle that has not been cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops every run that was given this handle, and any that is given it later.
    pub fn cancel(&self) {
        self.0.raised.store(true, Ordering::SeqCst);
        let wakers = std::mem::take(&mut lock(&self.0.watchers).wakers);
        wakers.into_values().for_each(Waker::wake);
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.raised.load(Ordering::SeqCst)
    }

    /// The signal that this handle alone raises.
    #[doc(hidden)]
    pub fn signal(&self) -> Cancellation {
        Cancellation::default().or(self.clone())
    }

    fn watch(&self, waker: &Waker) -> Watch {
        let mut watchers = lock(&self.0.watchers);
        let slot = watchers.next;
        watchers.next += 1;
        watchers.wakers.insert(slot, waker.clone());
        Watch { handle: self.clone(), slot }
    }
}

/// Cancels a run when whatever waits for it is dropped.
#[derive(Debug)]
pub struct CancelOnDrop(pub Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

/// A registered waker. Dropping it withdraws the waker, so that a handle can outlive many runs.
#[derive(Debug)]
pub struct Watch {
    handle: Cancel,
    slot: u64,
}

impl Drop for Watch {
    fn drop(&mut self) {
        lock(&self.handle.0.watchers).wakers.remove(&self.slot);
    }
}

/// Tells a tool or an approver that nobody is waiting for it any more: the run ended or was
/// cancelled, the call timed out, or the script gave up on it.
#[derive(Clone, Debug, Default)]
pub struct Cancellation {
    handles: Vec<Cancel>,
    deadline: Option<Instant>,
}

impl Cancellation {
    /// Whether the work should stop.
    pub fn is_cancelled(&self) -> bool {
        self.was_withdrawn() || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// The time left before the work is given up on, if there is a deadline.
    pub fn remaining(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// Sleeps for `duration`, or less if the work is cancelled. Returns whether it was.
    pub fn wait(&self, duration: Duration) -> bool {
        let end = Instant::now().checked_add(duration);
        let _watches = self.watch(&thread_waker());
        while !self.is_cancelled() {
            if end.is_some_and(|end| Instant::now() >= end) {
                return false;
            }
            park_until(earliest(end, self.deadline));
        }
        true
    }

    /// Resolves once the work is cancelled. An async tool's own future is simply dropped; this is
    /// for work that it has handed to another task.
    pub async fn cancelled(&self) {
        let mut watches = Vec::new();
        poll_fn(|context| {
            watches = self.watch(context.waker());
            if self.is_cancelled() { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
    }

    /// This signal, raised also by `handle`.
    pub(crate) fn or(mut self, handle: Cancel) -> Self {
        self.handles.push(handle);
        self
    }

    /// This signal, raised also when `duration` has passed.
    pub(crate) fn within(mut self, duration: Option<Duration>) -> Self {
        let end = duration.and_then(|duration| Instant::now().checked_add(duration));
        self.deadline = earliest(self.deadline, end);
        self
    }

    pub(crate) fn without_deadline(self) -> Self {
        Self { deadline: None, ..self }
    }

    pub(crate) fn deadline(&self) -> Option<Instant> {
        self.deadline
    }

    /// Whether somebody cancelled, as opposed to time running out.
    pub(crate) fn was_withdrawn(&self) -> bool {
        self.handles.iter().any(Cancel::is_cancelled)
    }

    /// The limit that this signal stands for, once it is raised.
    pub(crate) fn limit(&self) -> Option<tidegate_capability::Limit> {
        use tidegate_capability::Limit;
        self.is_cancelled().then(|| if self.was_withdrawn() { Limit::Cancelled } else { Limit::Time })
    }

    /// Has `waker` woken by a cancel, though not by the deadline, until the result is dropped.
    #[doc(hidden)]
    pub fn watch(&self, waker: &Waker) -> Vec<Watch> {
        self.handles.iter().map(|handle| handle.watch(waker)).collect()
    }
}

/// The sooner of two moments, where `None` is never.
pub(crate) fn earliest(a: Option<Instant>, b: Option<Instant>) -> Option<Instant> {
    a.into_iter().chain(b).min()
}
