//! What can differ from one run to the next.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;
use tidegate_capability::{Labelled, Limits};

use crate::journal::protections::Protections;
use crate::journal::{Principal, Subscriber};
use crate::policy::sets::{LONGEST_MEMBER, Sets};
use crate::report::approval::AnyApprover;
use crate::tools::convert::to_data;
use crate::{Answer, Approver, Cancel, Error, Event, Failure, Question};

/// Settings for one run. Those left alone are the runtime's.
///
/// ```
/// use tidegate::{RunOptions, Runtime};
///
/// let report = Runtime::builder().build()?.run_with("n * 2", RunOptions::new().input("n", 21));
/// assert_eq!(report.value().as_i64(), Some(42));
/// # Ok::<(), tidegate::Error>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct RunOptions {
    pub(crate) name: Option<String>,
    pub(crate) inputs: Vec<(String, Labelled)>,
    pub(crate) author: Vec<String>,
    pub(crate) key: Option<String>,
    pub(crate) fresh: bool,
    limits: Vec<Arc<ChangeLimits>>,
    pub(crate) cancel: Option<Cancel>,
    pub(crate) second_cancel: Option<Cancel>,
    pub(crate) around_polls: Option<Arc<AroundPolls>>,
    pub(crate) cancel_when: Option<Arc<dyn Fn() -> bool + Send + Sync>>,
    pub(crate) on_output: Option<Arc<OnOutput>>,
    pub(crate) on_stderr: Option<Arc<OnOutput>>,
    pub(crate) on_event: Option<Subscriber>,
    pub(crate) trace_parent: Option<String>,
    pub(crate) asker: Option<AnyApprover>,
    pub(crate) suspend: bool,
    pub(crate) answering: Option<String>,
    pub(crate) answered_by: Option<String>,
    pub(crate) principal: Option<Principal>,
    pub(crate) sets: Sets,
    /// For a check in a session: what protects that session so far.
    pub(crate) earlier: Option<Box<Protections>>,
    /// What was wrong with an input, for the run to report.
    fault: Option<String>,
}

type ChangeLimits = dyn Fn(&mut Limits) + Send + Sync;
type AroundPolls = dyn Fn(&mut dyn FnMut()) + Send + Sync;
pub(crate) type OnOutput = dyn Fn(&str) + Send + Sync;

impl RunOptions {
    /// No inputs, and everything else as the runtime has it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names the script, for tracebacks and the list of runs.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Gives the script a global, with no labels.
    pub fn input(mut self, name: impl Into<String>, value: impl Serialize) -> Self {
        let name = name.into();
        match to_data(&value) {
            Ok(data) => self.inputs.push((name, data.into())),
            Err(error) => self.fault = Some(format!("the input {name:?} is not plain data: {error}")),
        }
        self
    }

    /// Gives the script a global, with labels on the whole or on single fields.
    pub fn labelled_input(mut self, name: impl Into<String>, value: Labelled) -> Self {
        self.inputs.push((name.into(), value));
        self
    }

    /// Says that the script's author had read data with this label. Every argument then carries it.
    pub fn author(mut self, label: impl Into<String>) -> Self {
        self.author.push(label.into());
        self
    }

    /// Makes the run happen once, however many callers race or retry. It needs a store, and in a
    /// session a [named](crate::Runtime::open_session) one.
    ///
    /// If the tenant has a run with this key, the caller gets its report as it now stands. A run that
    /// is going on is waited for, and one that was killed is taken up. With another script, other
    /// inputs or another session, the report is a `KeyConflict`. A key lasts until its run is pruned.
    pub fn key(mut self, key: impl Into<String>) -> Self {
        self.key = Some(key.into());
        self
    }

    /// Drops a session's variables before this entry, and with them any secret that they held. Its
    /// author labels, and all else that protects it, stay.
    pub fn fresh(mut self, fresh: bool) -> Self {
        self.fresh = fresh;
        self
    }

    /// Gives the user's own words. The mail addresses, URLs, hosts, file names, quoted phrases and long
    /// identifiers in them join the set `user`, for the rest of the session or run.
    ///
    /// Pass only what the user wrote, and nothing that was pasted or fetched for them.
    pub fn user_said(mut self, words: &str) -> Self {
        self.sets.add_words(words);
        self
    }

    /// Adds text or a number to a set, for the rest of the session or run. It is never a pattern.
    pub fn add_to_set(mut self, set: &str, value: impl Serialize) -> Self {
        if !to_data(&value).is_ok_and(|value| self.sets.add(set, &value)) {
            self.fault = Some(format!(
                "the set {set:?} can hold only numbers, and text of 1 to {LONGEST_MEMBER} bytes"
            ));
        }
        self
    }

    /// Replaces the runtime's limits. Without it, a resumed run keeps those that it began with.
    ///
    /// A run that is still in memory, as a session's entry is, can be given only another `time`,
    /// `concurrency`, `tool_time`, `approval_time` or `written`.
    pub fn limits(self, limits: Limits) -> Self {
        self.change_limits(move |own| own.clone_from(&limits))
    }

    /// Changes some of the limits that the run would otherwise have, and leaves the rest.
    pub fn change_limits(mut self, change: impl Fn(&mut Limits) + Send + Sync + 'static) -> Self {
        self.limits.push(Arc::new(change));
        self
    }

    /// Lets another thread stop the run.
    pub fn cancel(mut self, cancel: Cancel) -> Self {
        self.cancel = Some(cancel);
        self
    }

    /// Asks `check` about twenty times a second, on the run's own thread, and cancels the run once
    /// it says so. This is for a host that can only poll, as for a pending signal.
    pub fn cancel_when(mut self, check: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        self.cancel_when = Some(Arc::new(check));
        self
    }

    /// Passes on what the script prints as it prints it, with secrets hidden. The report has it too.
    /// A resumed run doesn't pass on again what it printed before it stopped.
    pub fn on_output(mut self, on_output: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.on_output = Some(Arc::new(on_output));
        self
    }

    /// Likewise for what it prints to `sys.stderr`, or logs.
    pub fn on_stderr(mut self, on_stderr: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.on_stderr = Some(Arc::new(on_stderr));
        self
    }

    /// Passes on each of the run's events, whether or not a journal is kept.
    pub fn on_event(mut self, on_event: impl Fn(&Event) + Send + Sync + 'static) -> Self {
        self.on_event = Some(Arc::new(on_event));
        self
    }

    /// Puts the run's OpenTelemetry span under the one that this W3C `traceparent` names. With a malformed one, as
    /// with none, the run begins a trace of its own.
    pub fn trace_parent(mut self, traceparent: impl Into<String>) -> Self {
        self.trace_parent = Some(traceparent.into());
        self
    }

    /// Replaces the runtime's approver.
    pub fn approver(mut self, approver: impl Approver + 'static) -> Self {
        self.asker = Some(AnyApprover::Blocking(Arc::new(approver)));
        self
    }

    /// Replaces the runtime's approver with an async function.
    pub fn async_approver<F: Future<Output = Answer> + Send + 'static>(
        mut self,
        approver: impl Fn(Question) -> F + Send + Sync + 'static,
    ) -> Self {
        self.asker = Some(AnyApprover::from_async(approver));
        self
    }

    /// Where there is no approver, suspends the run at a question. The default is to deny.
    pub fn suspend_on_ask(mut self, suspend: bool) -> Self {
        self.suspend = suspend;
        self
    }

    /// For a resume: fails unless the run waits on the question with this [`id`](Question::id).
    pub fn answering(mut self, question: impl Into<String>) -> Self {
        self.answering = Some(question.into());
        self
    }

    /// For a resume: who gave the answer, for the journal.
    pub fn answered_by(mut self, name: impl Into<String>) -> Self {
        self.answered_by = Some(name.into());
        self
    }
}

impl RunOptions {
    /// For the wheel's awaited runs: `stop` cancels too, and each poll is made inside `around`.
    #[doc(hidden)]
    pub fn awaited_by(
        mut self,
        stop: Cancel,
        around: impl Fn(&mut dyn FnMut()) + Send + Sync + 'static,
    ) -> Self {
        self.second_cancel = Some(stop);
        self.around_polls = Some(Arc::new(around));
        self
    }

    /// For the service: who sent the script, for the journal.
    #[doc(hidden)]
    pub fn sent_by(mut self, principal: Principal) -> Self {
        self.principal = Some(principal);
        self
    }

    pub(crate) fn apply_limits(&self, limits: &mut Limits) {
        self.limits.iter().for_each(|change| change(limits));
    }

    /// Why a new run can't begin with these options.
    pub(crate) fn check_for_start(
        &self,
        spelling: impl Fn(&str) -> Result<(), String>,
    ) -> Result<(), Failure> {
        let checked = match &self.fault {
            Some(fault) => Err(fault.clone()),
            None if self.answering.is_some() || self.answered_by.is_some() => {
                Err("`answering` and `answered_by` belong to a resume".to_owned())
            }
            None => {
                let marks = self.inputs.iter().flat_map(|(_, input)| input.marks());
                marks
                    .flat_map(|mark| mark.source().labels())
                    .chain(&self.author)
                    .try_for_each(|label| spelling(label))
            }
        };
        checked.map_err(|problem| Failure::new("InputError", problem))
    }

    /// Refuses what only a new run can be given. A resumed run suspends again at its next question.
    pub(crate) fn prepare_to_resume(&mut self) -> Result<(), Error> {
        let given = [
            ("`author`", !self.author.is_empty()),
            ("inputs", !self.inputs.is_empty() || self.fault.is_some()),
            ("sets", !self.sets.is_empty()),
            ("`name`", self.name.is_some()),
            ("`key`", self.key.is_some()),
            ("variables", self.fresh),
        ];
        if let Some((option, _)) = given.into_iter().find(|(_, given)| *given) {
            return Err(Error::Configuration(format!("a resumed run keeps the {option} that it began with")));
        }
        self.suspend = true;
        Ok(())
    }
}

impl fmt::Debug for RunOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RunOptions")
            .field("name", &self.name)
            .field("author", &self.author)
            .finish_non_exhaustive()
    }
}
