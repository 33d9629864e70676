//! A run that the host drives from a loop of its own.

use std::fmt;
use std::task::Waker;
use std::time::Instant;

use super::Runtime;
use crate::run::{Invocation, Outbox};
use crate::threads::{BoxFuture, Polled, block_on, lock, poll_once};
use crate::{Cancel, Report, Responder, RunOptions, Script, ToolCall};

/// A run that goes on only when it is polled. It uses no thread for itself, so one loop can drive
/// thousands. Dropping it cancels the run.
///
/// ```
/// use std::task::Waker;
/// use tidegate::{Policy, Progress, RunOptions, Runtime, Tool};
///
/// let policy = Policy::default().allow("tool.invoke=double")?;
/// let runtime = Runtime::builder().policy(policy).tool(Tool::polled("double")).build()?;
/// let mut run = runtime.start("double(n=21)", RunOptions::new());
/// let report = loop {
///     match run.poll(Waker::noop()) {
///         Progress::Call(call, responder) => responder.send(call.argument::<i64>("n").map(|n| 2 * n)),
///         Progress::Pending(_) => {}
///         Progress::Finished(report) => break report,
///     }
/// };
/// assert_eq!(report.value().as_i64(), Some(42));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use]
pub struct PolledRun {
    state: State,
    outbox: Outbox,
    dropped: Cancel,
    has_begun: bool,
}

enum State {
    Going(BoxFuture<Report>),
    Finished(Box<Report>),
}

/// What a poll of a [`PolledRun`] came to. There will be no fourth kind.
#[derive(Debug)]
#[must_use]
pub enum Progress {
    /// A call of a [polled tool](crate::Tool::polled), which the policy has allowed. Answer it now or
    /// later, from any thread, and poll again without waiting: the script may have begun others.
    Call(ToolCall, Responder),
    /// Poll again when the waker is woken, and at this moment at the latest. A script that has more
    /// to compute gives one that has passed.
    Pending(Option<Instant>),
    /// The run has ended, or is suspended. Further polls give the same report.
    Finished(Box<Report>),
}

impl Runtime {
    /// Makes a run for the host to poll. Nothing happens until it does.
    pub fn start(&self, script: impl Into<Script>, options: RunOptions) -> PolledRun {
        let (runtime, script) = (self.clone(), script.into());
        PolledRun::new(options, |invocation| async move { runtime.run_as(script, invocation).await })
    }
}

impl PolledRun {
    pub(crate) fn new<F: Future<Output = Report> + Send + 'static>(
        mut options: RunOptions,
        work: impl FnOnce(Invocation) -> F,
    ) -> Self {
        let (outbox, dropped) = (Outbox::default(), Cancel::new());
        options.second_cancel = Some(dropped.clone());
        let run = work(Invocation { options, bridge: None, outbox: Some(outbox.clone()) });
        Self { state: State::Going(Box::pin(run)), outbox, dropped, has_begun: false }
    }

    /// Computes for a moment on this thread, up to the next thing that the run must wait for.
    ///
    /// `waker` is woken when that comes: an answer, a cancel, or the end of other tools' or effects' work.
    /// Give the same one each time.
    pub fn poll(&mut self, waker: &Waker) -> Progress {
        let run = match &mut self.state {
            State::Going(run) => run,
            State::Finished(report) => return Progress::Finished(report.clone()),
        };
        let next_call =
            || lock(&self.outbox).pop_front().map(|(call, responder)| Progress::Call(call, responder));
        if let Some(call) = next_call() {
            return call;
        }
        self.has_begun = true;
        match poll_once(run.as_mut(), waker) {
            Polled::Waiting(until) => next_call().unwrap_or(Progress::Pending(until)),
            Polled::Done(report) => {
                self.state = State::Finished(Box::new(report));
                self.poll(waker)
            }
        }
    }
}

/// The run is given the moment that it needs to stop its effects and close its journal.
impl Drop for PolledRun {
    fn drop(&mut self) {
        if let (State::Going(run), true) = (&mut self.state, self.has_begun) {
            self.dropped.cancel();
            drop(block_on(run));
        }
    }
}

impl fmt::Debug for PolledRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PolledRun").finish_non_exhaustive()
    }
}
