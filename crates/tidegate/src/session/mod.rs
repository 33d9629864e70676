//! Runs that share their variables.

pub(crate) mod protections;

use std::fmt;
use std::sync::{Arc, Mutex};

use tidegate_capability::{Provenance, UNTRUSTED};

use crate::bridge::offload;
use crate::journal::Position;
use crate::run::{Audience, Leg, Run, Start, Waiting};
use crate::services::BREACH;
use crate::threads::lock;
use crate::{Answer, Error, Report, RunOptions, Runtime, Script};

/// A series of runs with one set of globals. Limits apply to each run apart.
///
/// Whatever a run shows (output, value, error) joins the labels of the author, since a model that
/// has read untrusted text may write its next script to order. Nothing that a script does resets
/// them: only the host can, by starting another session.
///
/// ```
/// let mut session = tidegate::Runtime::builder().build()?.session();
/// let _ = session.run("total = 40");
/// assert_eq!(session.run("total + 2").value().as_i64(), Some(42));
/// # Ok::<(), tidegate::Error>(())
/// ```
pub struct Session {
    runtime: Runtime,
    /// Shared with the thread of an async run, which may outlive a dropped future for a moment.
    state: Arc<Mutex<State>>,
}

struct State {
    audience: Audience,
    /// The latest run, which holds the machine.
    latest: Option<Run>,
    /// What that run waits on.
    waiting: Option<Waiting>,
    /// The labels of all that a model has been told of or shown, should the machine be lost.
    author: Vec<String>,
    protections: protections::SharedProtections,
}

impl Runtime {
    /// A session for a model: variables last from one run to the next, and what the model has been
    /// shown labels the scripts that it writes afterwards.
    pub fn session(&self) -> Session {
        Session::new(self.clone())
    }
}

impl Session {
    fn new(runtime: Runtime) -> Self {
        let state = State {
            audience: Audience::Model,
            latest: None,
            waiting: None,
            author: Vec::new(),
            protections: Default::default(),
        };
        Self { runtime, state: Arc::new(Mutex::new(state)) }
    }

    /// Says that a person writes the scripts, as in a REPL. What they are shown then labels
    /// nothing, and reports have a [`repr`](Report::repr).
    #[must_use]
    pub fn for_person(self) -> Self {
        lock(&self.state).audience = Audience::Person;
        self
    }

    /// Goes on under another runtime's policy, tools and limits, with the same variables and labels.
    #[doc(hidden)]
    pub fn move_to(&mut self, runtime: &Runtime) {
        lock(&self.state).waiting = None;
        self.runtime = runtime.clone();
    }

    /// Runs the next entry. If the last one was suspended, this session no longer waits for it.
    pub fn run(&mut self, script: impl Into<Script>) -> Report {
        self.run_with(script, RunOptions::new())
    }

    /// Runs the next entry with inputs, or other settings of its own.
    pub fn run_with(&mut self, script: impl Into<Script>, options: RunOptions) -> Report {
        lock(&self.state).run(&self.runtime, script.into(), Leg { options, bridge: None })
    }

    /// Runs the next entry in the manner of [`Runtime::run_async`].
    pub async fn run_async(&mut self, script: impl Into<Script>, options: RunOptions) -> Report {
        let (runtime, state, script) = (self.runtime.clone(), Arc::clone(&self.state), script.into());
        let work = move |bridge| lock(&state).run(&runtime, script, Leg { options, bridge: Some(bridge) });
        offload(&self.runtime.shared.pool, work)
            .await
            .unwrap_or_else(|problem| self.runtime.stillborn(&problem))
    }

    /// Answers the question at which the last entry was suspended, and goes on with that entry.
    ///
    /// It needs no store. With one, [`Runtime::resume`] can finish the entry in another process
    /// instead, and only one of the two succeeds.
    pub fn resume(&mut self, answer: Answer, options: RunOptions) -> Result<Report, Error> {
        lock(&self.state).resume(&self.runtime, answer, Leg { options, bridge: None })
    }

    /// [`resume`](Self::resume), in the manner of [`Runtime::run_async`].
    pub async fn resume_async(&mut self, answer: Answer, options: RunOptions) -> Result<Report, Error> {
        let (runtime, state) = (self.runtime.clone(), Arc::clone(&self.state));
        let work = move |bridge| lock(&state).resume(&runtime, answer, Leg { options, bridge: Some(bridge) });
        offload(&self.runtime.shared.pool, work).await.map_err(Error::Internal)?
    }

    /// The labels that the next script's literals will carry, sorted.
    pub fn author_labels(&self) -> Vec<String> {
        lock(&self.state).author.clone()
    }

    /// The sources of all that its runs have received.
    pub fn seen(&self) -> Provenance {
        lock(&self.state).latest.as_mut().map(|run| run.machine().seen().to_provenance()).unwrap_or_default()
    }

    /// The names of its globals.
    #[doc(hidden)]
    pub fn names(&self) -> Vec<String> {
        lock(&self.state).latest.as_mut().map(|run| run.machine().global_names()).unwrap_or_default()
    }

    /// The names that could follow `path` and a dot; for an empty path, those that could stand
    /// alone. No script code runs.
    #[doc(hidden)]
    pub fn completions(&self, path: &[&str]) -> Vec<String> {
        match &mut lock(&self.state).latest {
            Some(run) => run.machine().completions(path),
            None => self.runtime.new_machine().completions(path),
        }
    }
}

impl State {
    fn run(&mut self, runtime: &Runtime, script: Script, mut leg: Leg) -> Report {
        let follows: Option<Position> = self.latest.as_ref().and_then(Run::position);
        let (machine, follows) = match self.latest.take().and_then(Run::into_machine) {
            Some(machine) => (machine, follows),
            None => (runtime.new_machine(), None),
        };
        // The machine doesn't know of labels that came with an entry which never began.
        self.author.append(&mut leg.options.author);
        leg.options.author =
            self.author.iter().filter(|label| !machine.author().has(label)).cloned().collect();
        let run = self
            .latest
            .insert(Run::new(&runtime.shared, runtime.new_key(), machine).sharing(&self.protections));
        let report = run.start(Start { script, audience: self.audience, follows }, leg);
        self.note(runtime, &report);
        report
    }

    fn resume(&mut self, runtime: &Runtime, answer: Answer, mut leg: Leg) -> Result<Report, Error> {
        let (Some(run), Some(waiting)) = (&mut self.latest, &self.waiting) else {
            let run = self.latest.as_ref().map(|run| run.key().id.clone()).unwrap_or_default();
            return Err(Error::NotWaiting { run, why: "the session's last entry is not suspended".into() });
        };
        let reply = runtime.reply(&run.key().id, waiting, answer, &leg.options)?;
        leg.options.prepare_to_resume()?;
        run.check_limits(&leg.options)?;
        self.waiting = None;
        let report = run.pick_up(reply, leg)?;
        self.note(runtime, &report);
        Ok(report)
    }

    fn note(&mut self, runtime: &Runtime, report: &Report) {
        self.waiting = report.question().map(|question| Waiting::from_now(question.clone(), &runtime.shared));
        // A misspelt label has failed its own entry, and must not fail the later ones.
        self.author.retain(|label| runtime.shared.check_spelling(label).is_ok());
        // The runtime's own errors don't pass through the machine, and one can quote a child's words.
        if self.audience == Audience::Model && report.error().is_some_and(|error| error.kind() == BREACH) {
            self.author.push(UNTRUSTED.to_owned());
        }
        if let Some(run) = &mut self.latest {
            self.author.extend(run.machine().author().labels().into_iter().map(str::to_owned));
            self.author.sort();
            self.author.dedup();
        }
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session").finish_non_exhaustive()
    }
}
