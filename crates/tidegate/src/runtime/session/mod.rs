//! Runs that share their variables.

mod conversation;
mod entries;
mod listing;
mod reviewing;

use std::fmt;
use std::sync::Arc;

use async_lock::Mutex;

pub use listing::SessionSummary;
use tidegate_capability::Provenance;

use self::entries::Entries;
use crate::journal::protections::SharedProtections;
use crate::journal::session_record::RecordSlot;
use crate::run::bridge::offload;
use crate::run::{Audience, Invocation};
use crate::threads::{BoxFuture, block_on};
use crate::{Answer, Check, Error, PolledRun, Report, RunOptions, Runtime, Script};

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
    /// Shared with the task of an async run, which may outlive a dropped future for a moment.
    state: Arc<Mutex<Entries>>,
}

const LONGEST_NAME: usize = 256;

impl Runtime {
    /// A session for a model: variables last from one run to the next, and what the model has been
    /// shown labels the scripts that it writes afterwards. It ends with this process.
    pub fn session(&self) -> Session {
        Session::new(self, Entries::new(None, SharedProtections::default()))
    }

    /// The tenant's session with this name, which any process that has the store can open. It is
    /// made by its first entry.
    ///
    /// The host must choose the name, and never the model: a model that could would shed its labels.
    ///
    /// ```
    /// let runtime = tidegate::Runtime::builder().store(tidegate::InMemoryStore::new()).build()?;
    /// let _ = runtime.open_session("chat")?.run("total = 40");
    /// assert_eq!(runtime.open_session("chat")?.run("total + 2").value().as_i64(), Some(42));
    /// # Ok::<(), tidegate::Error>(())
    /// ```
    pub fn open_session(&self, name: &str) -> Result<Session, Error> {
        if !self.shared.keeps_journals {
            return Err(Error::Configuration("a named session needs a state folder or a store".into()));
        }
        if name.is_empty() || name.len() > LONGEST_NAME || name.contains(char::is_control) {
            return Err(Error::Configuration(format!(
                "a session's name must have from 1 to {LONGEST_NAME} bytes, and no control characters"
            )));
        }
        let name = Arc::from(name);
        let protections =
            SharedProtections::stored_in(RecordSlot::new(&self.shared.archive, &self.tenant, &name));
        protections.reload()?;
        Ok(Session::new(self, Entries::new(Some(name), protections)))
    }
}

impl Session {
    fn new(runtime: &Runtime, entries: Entries) -> Self {
        Self { runtime: runtime.clone(), state: Arc::new(Mutex::new(entries)) }
    }

    /// Says that a person writes the scripts, as in a REPL. What they are shown then labels
    /// nothing, and reports have a [`repr`](Report::repr).
    #[must_use]
    pub fn for_person(self) -> Self {
        self.state.lock_blocking().audience = Audience::Person;
        self
    }

    /// Goes on under another runtime's policy, tools and limits, with the same variables and labels.
    #[doc(hidden)]
    pub fn move_to(&mut self, runtime: &Runtime) {
        self.state.lock_blocking().waiting = None;
        self.runtime = runtime.clone();
    }

    /// Runs the next entry. If the last one was suspended, this session no longer waits for it.
    pub fn run(&mut self, script: impl Into<Script>) -> Report {
        self.run_with(script, RunOptions::new())
    }

    /// Runs the next entry with inputs, or other settings of its own.
    pub fn run_with(&mut self, script: impl Into<Script>, options: RunOptions) -> Report {
        block_on(self.entry(script.into())(Invocation::blocking(options)))
    }

    /// Runs the next entry in the manner of [`Runtime::run_async`].
    pub async fn run_async(&mut self, script: impl Into<Script>, options: RunOptions) -> Report {
        offload(&self.runtime.shared.tasks, options, self.entry(script.into()))
            .await
            .unwrap_or_else(|problem| self.runtime.stillborn(&problem))
    }

    /// Makes the next entry as a run for the host to poll, in the manner of [`Runtime::start`]. From
    /// its first poll until it has finished or been dropped, the session's other methods wait for it.
    pub fn start(&mut self, script: impl Into<Script>, options: RunOptions) -> PolledRun {
        PolledRun::new(options, self.entry(script.into()))
    }

    fn entry(&self, script: Script) -> impl FnOnce(Invocation) -> BoxFuture<Report> + use<> {
        let (runtime, state) = (self.runtime.clone(), Arc::clone(&self.state));
        move |invocation| Box::pin(async move { state.lock().await.run(&runtime, script, invocation).await })
    }

    /// Answers the question at which the last entry was suspended, and goes on with that entry.
    ///
    /// It needs no store. With one, [`Runtime::resume`] can finish the entry in another process
    /// instead, and only one of the two succeeds. In a named session, the entry may be another process's.
    pub fn resume(&mut self, answer: Answer, options: RunOptions) -> Result<Report, Error> {
        block_on(self.state.lock_blocking().resume(
            &self.runtime,
            None,
            answer,
            Invocation::blocking(options),
        ))
    }

    /// [`resume`](Self::resume), in the manner of [`Runtime::run_async`].
    pub async fn resume_async(&mut self, answer: Answer, options: RunOptions) -> Result<Report, Error> {
        let (runtime, state) = (self.runtime.clone(), Arc::clone(&self.state));
        let work = move |invocation| async move {
            state.lock().await.resume(&runtime, None, answer, invocation).await
        };
        offload(&self.runtime.shared.tasks, options, work).await.map_err(Error::Internal)?
    }

    pub(crate) async fn resume_entry(
        &self,
        run_id: &str,
        answer: Answer,
        invocation: Invocation,
    ) -> Result<Report, Error> {
        self.state.lock().await.resume(&self.runtime, Some(run_id), answer, invocation).await
    }

    /// The report of one of a named session's entries, or with `None` of its last, as it now stands.
    /// This is how a model hears of an entry that was resumed elsewhere.
    pub fn report(&self, run_id: Option<&str>) -> Result<Report, Error> {
        self.state.lock_blocking().report(&self.runtime, run_id)
    }

    /// [`Runtime::check`] for the next entry, which knows the session's variables and its author.
    pub fn check(&self, source: &str, options: &RunOptions) -> Result<Check, Error> {
        let (mut state, mut options) = (self.state.lock_blocking(), options.clone());
        state.protections.reload()?;
        if !options.fresh {
            let invocation = Invocation::blocking(options.clone());
            block_on(state.catch_up(&self.runtime, Some(&invocation)))?;
            let names = state.machine().map(|machine| machine.global_names()).unwrap_or_default();
            options = names.into_iter().fold(options, |options, name| options.input(name, ()));
        }
        options.author.extend(author_of(&state.protections));
        options.earlier = Some(Box::new(state.protections.read(Clone::clone)));
        Ok(self.runtime.check(source, &options))
    }

    /// The labels that the next script's literals will carry, sorted.
    pub fn author_labels(&self) -> Vec<String> {
        let protections = &self.state.lock_blocking().protections;
        // If the store can't be read, the next entry fails, and these are all that can be said.
        let _ = protections.reload();
        author_of(protections)
    }

    /// The sources of all that its variables were made from, as of its last entry in this process.
    pub fn seen(&self) -> Provenance {
        self.state.lock_blocking().machine().map(|machine| machine.seen().to_provenance()).unwrap_or_default()
    }

    /// The calls that wait together with the one at which the last entry was suspended.
    #[doc(hidden)]
    pub fn upcoming(&self) -> Vec<crate::run::Upcoming> {
        self.state.lock_blocking().upcoming()
    }

    /// The names of its globals.
    #[doc(hidden)]
    pub fn names(&self) -> Vec<String> {
        self.state.lock_blocking().machine().map(|machine| machine.global_names()).unwrap_or_default()
    }

    /// The names that could follow `path` and a dot; for an empty path, those that could stand
    /// alone. No script code runs.
    #[doc(hidden)]
    pub fn completions(&self, path: &[&str]) -> Vec<String> {
        match self.state.lock_blocking().machine() {
            Some(machine) => machine.completions(path),
            None => self.runtime.new_variables().machine.completions(path),
        }
    }
}

fn author_of(protections: &SharedProtections) -> Vec<String> {
    protections.read(|protections| protections.author.labels().into_iter().map(str::to_owned).collect())
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session").finish_non_exhaustive()
    }
}
