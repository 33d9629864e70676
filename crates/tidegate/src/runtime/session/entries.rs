//! Running a session's entries one at a time, whichever process ran the one before.

use std::sync::Arc;

use tidegate_vm::machine::Machine;

use crate::journal::protections::SharedProtections;
use crate::journal::{Head, Position, Stored};
use crate::run::{Audience, ClaimWait, Invocation, Recording, Run, Start, Variables, Waiting};
use crate::runtime::{Keyed, Resumable};
use crate::store::id_of;
use crate::{Answer, Claim, Error, Failure, Limit, Report, Runtime, Script, StoreError};

const KILLED: &str = "the previous script was interrupted: it may have done only part of its work, and set only \
                      some of its variables";
const OVERTAKEN: &str = "later scripts ran while this one waited, so what it has set since is not among the \
                         session's variables";

pub(super) struct Entries {
    pub(super) name: Option<Arc<str>>,
    pub(super) audience: Audience,
    pub(super) protections: SharedProtections,
    held: Held,
    /// What the run that is held waits on.
    pub(super) waiting: Option<Waiting>,
    /// Whether the last entry here was cancelled, so that its author may never have had its report.
    was_cancelled: bool,
}

/// Where this process has the session's variables.
#[derive(Default)]
enum Held {
    #[default]
    Nowhere,
    /// In the last entry that it ran.
    Run(Box<Run>),
    Replayed(Box<Variables>),
}

/// Waits for the turn to use a named session.
pub(super) async fn lock_session(
    runtime: &Runtime,
    name: &str,
    invocation: &Invocation,
) -> Result<Claim, Error> {
    let store = &*runtime.shared.archive.store;
    let (patience, what) = (ClaimWait::of(invocation, runtime.limits()), format!("the session {name:?}"));
    patience.claim(store, &runtime.tenant, &id_of(&["session", name]), &what).await
}

impl Entries {
    pub(super) fn new(name: Option<Arc<str>>, protections: SharedProtections) -> Self {
        Self {
            name,
            audience: Audience::Model,
            protections,
            held: Held::Nowhere,
            waiting: None,
            was_cancelled: false,
        }
    }

    pub(super) fn machine(&mut self) -> Option<&mut Machine> {
        match &mut self.held {
            Held::Nowhere => None,
            Held::Run(run) => Some(run.machine()),
            Held::Replayed(variables) => Some(&mut variables.machine),
        }
    }

    pub(super) fn upcoming(&mut self) -> Vec<crate::run::Upcoming> {
        match (&mut self.held, &self.waiting) {
            (Held::Run(run), Some(_)) => run.upcoming(),
            _ => Vec::new(),
        }
    }

    pub(super) async fn run(&mut self, runtime: &Runtime, script: Script, invocation: Invocation) -> Report {
        // They hold even if this entry never begins.
        self.protections.add_author([&runtime.shared.stated_author(&invocation.options.author)]);
        let key = runtime.key_for(&invocation.options, self.name.clone());
        let ran = async {
            let _turn = self.take_turn(runtime, &invocation).await?;
            let claim = match (&key.key, self.protections.next_entry()) {
                (None, _) => None,
                (Some(_), None) => {
                    return Err(Error::Configuration("a key needs a session that has a name".into()));
                }
                (Some(_), Some(next)) => {
                    match runtime.look_up(&key, Some(&next.session_id), &script, &invocation).await? {
                        Keyed::Unused(claim) => Some(claim),
                        Keyed::Stopped(report) => return Ok(*report),
                        Keyed::Killed(run) => return self.take_up(runtime, *run, invocation).await,
                    }
                }
            };
            let notice = if invocation.options.fresh {
                None
            } else {
                self.catch_up(runtime, Some(&invocation)).await?
            };
            let variables = self.take_variables().filter(|_| !invocation.options.fresh);
            let variables = variables.unwrap_or_else(|| runtime.new_variables());
            let mut run = Run::new(&runtime.shared, key.clone(), variables).sharing(&self.protections);
            run.notice = notice.or_else(|| {
                (self.was_cancelled && self.audience == Audience::Model).then(|| KILLED.to_owned())
            });
            let report = run.start(Start { script, audience: self.audience, claim }, invocation).await;
            Ok(self.hold(run, report))
        };
        ran.await
            .unwrap_or_else(|error| runtime.never_begun(key, Failure::before_start(&error, runtime.limits())))
    }

    /// Answers the question of the entry that is `run_id`, or else of the last one.
    pub(super) async fn resume(
        &mut self,
        runtime: &Runtime,
        run_id: Option<&str>,
        answer: Answer,
        mut invocation: Invocation,
    ) -> Result<Report, Error> {
        invocation.options.prepare_to_resume()?;
        let _turn = self.take_turn(runtime, &invocation).await?;
        let stored = run_id.map(str::to_owned).or_else(|| self.protections.latest());
        if let Some(id) = stored.filter(|id| !self.waits_as_stored(runtime, id)) {
            return self
                .take_up(runtime, runtime.claim_to_resume(&id, answer, &invocation.options)?, invocation)
                .await;
        }
        let (Held::Run(run), Some(waiting)) = (&mut self.held, &self.waiting) else {
            let run = if let Held::Run(run) = &self.held { run.key().id.clone() } else { String::new() };
            return Err(Error::NotWaiting { run, why: "the session's last entry is not suspended".into() });
        };
        let reply = runtime.reply(&run.key().id, waiting, answer, &invocation.options)?;
        run.check_limits(&invocation.options)?;
        self.waiting = None;
        let report = run.pick_up(reply, invocation).await?;
        self.waiting = run.waiting_after(&report);
        Ok(report)
    }

    /// The stored report of the entry that is `run_id`, or else of the last one.
    pub(super) fn report(&self, runtime: &Runtime, run_id: Option<&str>) -> Result<Report, Error> {
        if self.name.is_none() {
            return Err(Error::Configuration("only a session that has a name keeps its reports".into()));
        }
        self.protections.reload()?;
        let id = run_id.map(str::to_owned).or_else(|| self.protections.latest()).unwrap_or_default();
        let Stored { head, records } = runtime.load(&id)?;
        // Another session's report would reach this author without its labels.
        self.number_of(&head).ok_or(Error::UnknownRun(id))?;
        Ok(runtime.stored_report(&head, Recording::read(records)?))
    }

    /// Brings the variables up to the store's last entry. Gives what the author must be told of them.
    pub(super) async fn catch_up(
        &mut self,
        runtime: &Runtime,
        invocation: Option<&Invocation>,
    ) -> Result<Option<String>, Error> {
        let Some(next) = self.protections.next_entry() else { return Ok(None) };
        let Some(latest) = self.protections.latest() else {
            self.take_variables();
            return Ok(None);
        };
        if let Held::Run(run) = &self.held
            && run.key().id == latest
            && run
                .finished_entry()
                .is_some_and(|own| own.session_id == next.session_id && own.number + 1 == next.number)
        {
            return Ok(None);
        }
        if self.waits_as_stored(runtime, &latest) {
            return Ok(None);
        }
        let held = self.take_variables();
        let rebuilt = async {
            let head = runtime.shared.archive.head(&runtime.tenant, &latest)?;
            let end = Position { run_id: latest, length: head.length };
            let variables = runtime
                .variables_at(Some(end), Some(next), held, &SharedProtections::default(), invocation)
                .await?;
            self.held = Held::Replayed(Box::new(variables));
            Ok(head.summary.status.is_none().then(|| KILLED.to_owned()))
        };
        rebuilt.await.or_else(|error| {
            let why = match &error {
                // These pass, and the variables will be there at the next try.
                Error::Cancelled
                | Error::Store(StoreError::Unavailable(_) | StoreError::Full | StoreError::Newer { .. }) => {
                    return Err(error);
                }
                Error::UnknownRun(_) => "its earlier scripts have been pruned",
                // The error itself may quote a script's data.
                _ => "its earlier scripts could not be replayed",
            };
            tracing::warn!(target: "tidegate", session = self.name.as_deref(), "variables were lost: {error}");
            Ok(Some(format!(
                "the session's variables were lost, because {why}. What those scripts did stays done; \
                 define again what you need"
            )))
        })
    }

    /// Waits for the session, and takes in what others have stored. A session with no name is this process's alone.
    async fn take_turn(
        &mut self,
        runtime: &Runtime,
        invocation: &Invocation,
    ) -> Result<Option<Claim>, Error> {
        let Some(name) = &self.name else { return Ok(None) };
        let turn = lock_session(runtime, name, invocation).await?;
        self.protections.begin_turn(&turn.fence);
        self.protections.reload()?;
        self.protections.save()?;
        Ok(Some(turn))
    }

    /// Goes on with a stored entry. Unless it is the last, its variables go no further.
    async fn take_up(
        &mut self,
        runtime: &Runtime,
        stored: Resumable,
        invocation: Invocation,
    ) -> Result<Report, Error> {
        let id = stored.head.summary.run_id.clone();
        let removed = || Error::NotWaiting { run: id.clone(), why: "its session has been removed".into() };
        let number = self.number_of(&stored.head).ok_or_else(removed)?;
        // It was killed between opening its journal and being noted as the last entry.
        if self.protections.next_entry().is_some_and(|next| next.number == number) {
            self.protections.advance(&id)?;
        }
        let is_last = self.protections.latest() == Some(id);
        let (run, report) =
            runtime.take_up(stored, &self.protections, (!is_last).then_some(OVERTAKEN), invocation).await?;
        Ok(if is_last { self.hold(run, report) } else { report })
    }

    /// Which of this session's entries a stored run is, if any.
    fn number_of(&self, head: &Head) -> Option<u64> {
        let (entry, next) = (head.entry.as_ref()?, self.protections.next_entry()?);
        (entry.session_id == next.session_id).then_some(entry.number)
    }

    /// Whether the run that waits here is the last entry `id`, and nobody has taken it further.
    fn waits_as_stored(&self, runtime: &Runtime, id: &str) -> bool {
        let (Held::Run(run), Some(_)) = (&self.held, &self.waiting) else { return false };
        let stored = runtime.shared.archive.head(&runtime.tenant, id);
        let stored = stored.map(|head| Position { run_id: id.to_owned(), length: head.length });
        self.protections.latest().as_deref() == Some(id) && stored.ok() == run.position()
    }

    fn take_variables(&mut self) -> Option<Variables> {
        self.waiting = None;
        match std::mem::take(&mut self.held) {
            Held::Nowhere => None,
            Held::Run(run) => run.into_variables(),
            Held::Replayed(variables) => Some(*variables),
        }
    }

    fn hold(&mut self, run: Run, report: Report) -> Report {
        self.waiting = run.waiting_after(&report);
        self.was_cancelled = report.error().is_some_and(|error| error.limit() == Some(Limit::Cancelled));
        self.held = Held::Run(Box::new(run));
        report
    }
}
