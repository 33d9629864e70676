//! The three ways into the loop: a new run, a run picked up in this process, and a replay.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};

use tidegate_capability::{Data, Limit, Provenance, REDACTED, SECRET, Source};
use tidegate_vm::machine::{Entry, Machine};

use super::host::RunHost;
use super::pending::PendingEffects;
use super::replaying::Phase;
use super::{Activity, GivenAnswer, Recording, Run, Stop, Variables};
use crate::boundary::scan::excerpt::abridge;
use crate::boundary::scan::redact_credentials;
use crate::journal::protections::{Protections, SharedProtections};
use crate::journal::{Opening, Position, Principal, ReplayRecord, Writer};
use crate::policy::sets::Sets;
use crate::run::bridge::Bridge;
use crate::run::judges::JudgingContext;
use crate::run::shared::Shared;
use crate::store::run_key::RunKey;
use crate::threads::contain;
use crate::{
    ArgumentRecord, Claim, Error, EventKind, Failure, Report, Responder, RunOptions, Script, ToolCall,
};
use tracing::Instrument;

const UNNAMED: &str = "<script>";

/// Who reads a run's result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Audience {
    /// A host, which runs nothing further on this machine.
    Host,
    /// A model, whose next script may be steered by it.
    Model,
    Person,
}

/// What the host gave for one stretch of a run: from its start, or from a resume.
pub(crate) struct Invocation {
    pub(crate) options: RunOptions,
    pub(crate) bridge: Option<Bridge>,
    pub(crate) outbox: Option<Outbox>,
}

/// The calls of polled tools that the host has yet to be handed.
pub(crate) type Outbox = Arc<Mutex<VecDeque<(ToolCall, Responder)>>>;

impl Invocation {
    /// For a caller that waits on its own thread.
    pub(crate) fn blocking(options: RunOptions) -> Self {
        Self { options, bridge: None, outbox: None }
    }
}

/// What a new run begins with, besides its invocation.
pub(crate) struct Start {
    pub(crate) script: Script,
    pub(crate) audience: Audience,
    /// The right to drive it, if that had to be taken in order to look for its key.
    pub(crate) claim: Option<Claim>,
}

impl Run {
    pub(crate) fn new(shared: &Arc<Shared>, run: RunKey, variables: Variables) -> Self {
        Self {
            machine: variables.machine,
            position: variables.position,
            registry: variables.registry,
            shown_to_author: false,
            notice: None,
            stops_with_journal: false,
            host: RunHost::new(Arc::clone(shared), Arc::new(run)),
            limits: shared.limits.clone(),
            source: Arc::default(),
            effects: None,
            queued: VecDeque::new(),
            pending: PendingEffects::default(),
            ready: VecDeque::new(),
            spent: HashMap::new(),
            stale: Vec::new(),
            stale_staging: None,
            has_replayed_child: false,
            staged_records: 0,
            review: None,
            is_entry: false,
            review_turn: None,
            asker: None,
            suspends: false,
            reply: None,
            waiting: None,
            approved: Vec::new(),
            standing: Vec::new(),
            bridge: None,
            outbox: None,
            poisoned: false,
            activity: Activity::NotBegun,
        }
    }

    /// Makes this run one of a session's.
    pub(crate) fn sharing(mut self, protections: &SharedProtections) -> Self {
        self.host.protections = protections.clone();
        self.renew_context();
        self
    }

    fn renew_context(&mut self) {
        let RunHost { shared, run, protections, signal, context, .. } = &mut self.host;
        let new =
            JudgingContext::supposed(shared, &run.tenant, protections).in_run(run).until(signal.clone());
        *context = new.having_spent(&context.spending);
    }

    pub(crate) fn key(&self) -> &Arc<RunKey> {
        &self.host.run
    }

    pub(crate) fn machine(&mut self) -> &mut Machine {
        &mut self.machine
    }

    /// Runs a script from its beginning.
    pub(crate) async fn start(&mut self, start: Start, invocation: Invocation) -> Report {
        let span = self.span();
        self.begin(start, invocation).instrument(span).await
    }

    async fn begin(&mut self, start: Start, mut invocation: Invocation) -> Report {
        self.source = Arc::clone(start.script.text());
        self.apply_invocation(&mut invocation);
        let options = invocation.options;
        let usable = options.check_for_start(|label| self.host.shared.check_spelling(label));
        let entry = Entry {
            limits: self.limits.clone(),
            interrupt: Some(self.host.signal.clone()),
            registry: Arc::clone(&self.host.shared.toolbox.registry),
            inputs: options.inputs,
            author: self.author_with(&options.author),
            shown_to_author: start.audience == Audience::Model,
            withholds: self.host.shared.withholds,
            wants_repr: start.audience == Audience::Person,
            script_name: options.name.unwrap_or_default(),
        };
        let usable = usable.and_then(|()| self.host.shared.check_sets(&options.sets));
        self.is_entry = start.audience != Audience::Host;
        let usable = usable.and(self.enter_review());
        let sets = if usable.is_ok() { options.sets } else { Sets::default() };
        let begun = self.announce(&entry, &sets, options.principal, start.claim).and(usable);
        let begun =
            begun.and_then(|()| self.add_to_sets(&sets)).and_then(|()| self.load(&start.script, entry));
        let stop = match begun {
            Ok(()) => self.drive().await,
            Err(failure) => Stop::Fatal(failure),
        };
        self.conclude(stop).await
    }

    /// The machine has its limits already, so a run that is picked up can change only the loop's.
    pub(crate) fn check_limits(&self, options: &RunOptions) -> Result<(), Error> {
        let (own, mut given) = (&self.limits, self.limits.clone());
        options.apply_limits(&mut given);
        (given.time, given.concurrency, given.tool_time, given.written, given.approval_time) =
            (own.time, own.concurrency, own.tool_time, own.written, own.approval_time);
        let problem = "a run that is still in memory can be given only another time, concurrency, tool_time, \
             approval_time or written";
        if given == *own { Ok(()) } else { Err(Error::Configuration(problem.into())) }
    }

    /// Goes on from the question at which this run was suspended.
    pub(crate) async fn pick_up(
        &mut self,
        reply: GivenAnswer,
        mut invocation: Invocation,
    ) -> Result<Report, Error> {
        self.host.recorder.writer.iter_mut().try_for_each(Writer::reclaim)?;
        self.rest_on_turns();
        self.apply_invocation(&mut invocation);
        self.join_review().inspect_err(|_| self.host.recorder.writer.iter_mut().for_each(Writer::release))?;
        self.host.phase = Phase::CatchingUp(self.limits.time);
        self.stale.extend(self.queued.iter().map(|permit| permit.ticket()));
        self.reply = Some(reply);
        let span = self.span();
        let stop = self.drive().instrument(span.clone()).await;
        self.conclude_resumed(stop).instrument(span).await.inspect_err(|_| self.leave_review())
    }

    /// Runs a stored script against its journal, and goes on where that ends.
    pub(crate) async fn resume(
        &mut self,
        mut recording: Recording,
        writer: Writer,
        reply: Option<GivenAnswer>,
        mut invocation: Invocation,
    ) -> Result<Report, Error> {
        self.limits = recording.opening.limits.clone();
        self.apply_invocation(&mut invocation);
        self.host.recorder.writer = Some(writer);
        self.rest_on_turns();
        self.host.phase = Phase::CatchingUp(self.limits.time);
        // Whoever gives a key may never have heard from the process that was killed.
        self.host.printed.repeats_output = invocation.options.key.is_some();
        self.reply = reply;
        recording.opening.protections.iter().for_each(|earlier| self.host.protections.restore(earlier));
        self.add_to_sets(&recording.opening.sets).map_err(|failure| Error::Internal(failure.message))?;
        let unprotected = std::mem::take(&mut recording.unprotected);
        let span = self.span();
        let stop = self.follow(recording).instrument(span.clone()).await?;
        let mut report = self.conclude_resumed(stop).instrument(span).await?;
        report
            .unprotected
            .extend(unprotected.into_iter().filter(|old| !self.host.shared.unprotected.contains(old)));
        Ok(report)
    }

    /// Replays an earlier entry of a session, as far as `position`, for the sake of its variables.
    pub(crate) async fn replay_entry(
        mut self,
        recording: Recording,
        position: Position,
        invocation: Option<&Invocation>,
    ) -> Result<Variables, Error> {
        (self.position, self.stops_with_journal) = (Some(position), recording.ending.is_none());
        let _report = self.replay(recording, invocation).await?;
        self.into_variables().ok_or_else(|| Error::Internal("the interpreter panicked".into()))
    }

    /// Runs a stored script against its journal, and no further. Gives the report that was recorded.
    pub(crate) async fn replay(
        &mut self,
        mut recording: Recording,
        invocation: Option<&Invocation>,
    ) -> Result<Report, Error> {
        self.limits = recording.opening.limits.clone();
        // Where the deadline fell can't be known by time, but it can by the work done.
        let (cut_short, never_began) = (recording.cut_short_at(), recording.never_began());
        self.limits.fuel = cut_short.or(self.limits.fuel);
        self.host.phase = Phase::Dry;
        self.host.signal.arm(invocation, self.limits.time);
        let (recorded, unprotected) = (recording.ending.take(), std::mem::take(&mut recording.unprotected));
        self.registry = recording.opening.registry.clone().or(self.registry.take());
        recording.opening.protections.iter().for_each(|earlier| self.host.protections.restore(earlier));
        self.add_to_sets(&recording.opening.sets).map_err(|failure| Error::Internal(failure.message))?;
        let stop = if never_began { Stop::OutOfRecords } else { self.follow(recording).await? };
        if self.host.signal.current().was_withdrawn() {
            return Err(Error::Cancelled);
        }
        let ending = self.compare(stop, recorded.map(|(ending, _)| ending), cut_short.is_some())?;
        Ok(Report { unprotected: self.host.unprotected(unprotected), ..self.report(ending) })
    }

    async fn follow(&mut self, recording: Recording) -> Result<Stop, Error> {
        let Recording { name, author, opening, replay_records, staged, invocations, .. } = recording;
        self.restore_staged(opening.review, &staged, &replay_records)?;
        self.host.recall_charges(&replay_records.charges);
        self.host.replay_records = replay_records;
        self.registry = opening.registry.or(self.registry.take());
        self.notice = self.notice.take().or(opening.notice);
        // It had the limit once for each invocation, and this machine may be slower or busier.
        self.host.signal.rewind(
            self.host
                .shared
                .limits
                .time
                .max(opening.limits.time)
                .saturating_mul(invocations.saturating_add(2)),
        );
        let script = Script::from(opening.source);
        self.source = Arc::clone(script.text());
        let entry = Entry {
            limits: self.limits.clone(),
            interrupt: Some(self.host.signal.clone()),
            registry: self.registry.clone().unwrap_or_default(),
            inputs: opening.inputs,
            author,
            shown_to_author: opening.shown_to_author,
            withholds: opening.withholds,
            wants_repr: opening.wants_repr,
            script_name: if name == UNNAMED { String::new() } else { name },
        };
        Ok(match self.load(&script, entry) {
            Ok(()) => self.drive().await,
            Err(failure) => Stop::Fatal(failure),
        })
    }

    fn load(&mut self, script: &Script, entry: Entry) -> Result<(), Failure> {
        if self.host.signal.current().was_withdrawn() {
            return Err(Failure::exceeded(Limit::Cancelled, &entry.limits));
        }
        let program = script.program(&entry.limits)?;
        (self.activity, self.shown_to_author) = (Activity::Computing, entry.shown_to_author);
        contain(|| self.machine.start(&program, entry)).map_err(|_| {
            self.poisoned = true;
            Failure::internal("the interpreter panicked")
        })
    }

    fn span(&self) -> tracing::Span {
        let run = &self.host.run;
        tracing::info_span!(target: "tidegate", "run", id = run.id.as_str(), tenant = &*run.tenant)
    }

    fn apply_invocation(&mut self, invocation: &mut Invocation) {
        invocation.options.apply_limits(&mut self.limits);
        self.host.signal.arm(Some(invocation), self.limits.time);
        self.renew_context();
        let (options, shared) = (&mut invocation.options, &self.host.shared);
        self.asker = options.asker.take().or_else(|| shared.asker.clone());
        self.suspends = options.suspend;
        (self.bridge, self.outbox) = (invocation.bridge.take(), invocation.outbox.take());
        let subscribers = shared.subscribers.iter().cloned().chain(options.on_event.take()).collect();
        self.host.recorder.subscribe(subscribers);
        if let Some(tracer) = &shared.tracer {
            self.host.recorder.trace_with(&**tracer, &shared.toolbox.registry, options.trace_parent.take());
        }
        (self.host.printed.on_output, self.host.printed.on_stderr) =
            (options.on_output.take(), options.on_stderr.take());
    }

    /// Opens the journal. A run that can't be recorded doesn't begin.
    fn announce(
        &mut self,
        entry: &Entry,
        sets: &Sets,
        principal: Option<Principal>,
        claim: Option<Claim>,
    ) -> Result<(), Failure> {
        let RunHost { shared, run, recorder, protections, .. } = &mut self.host;
        if !shared.keeps_journals && !recorder.is_watched() {
            return Ok(());
        }
        if self.source.len() > entry.limits.source_size {
            return Err(Failure::exceeded(Limit::SourceSize, &entry.limits));
        }
        if shared.keeps_journals {
            shared.keep_policy(&run.tenant).map_err(|error| Failure::unrecorded(&error.into()))?;
            let claim = claim.map_or_else(|| Writer::claim(&shared.archive, run), Ok);
            let (claim, follows) =
                (claim.map_err(|error| Failure::unrecorded(&error))?, self.position.clone());
            recorder.writer =
                Some(Writer::create(&shared.archive, run, follows, protections.next_entry(), claim));
        }
        let event = EventKind::Started {
            name: if entry.script_name.is_empty() { UNNAMED.to_owned() } else { entry.script_name.clone() },
            principal: principal.as_ref().map(|principal| principal.name.clone()),
            source: redact_credentials(&self.source).to_string(),
            inputs: entry
                .inputs
                .iter()
                .map(|(name, input)| shown_input(name, input.data(), input.provenance()))
                .collect(),
            author: entry.author.clone(),
            workspace: shared.workspace.clone(),
            policy_digest: shared.policy_digest.clone(),
            unprotected: shared.unprotected.clone(),
        };
        let earlier = self.registry.replace(Arc::clone(&entry.registry));
        let begins_anew = self.position.is_none() && run.session.is_none() && entry.shown_to_author;
        let opening = || Opening {
            source: self.source.to_string(),
            inputs: entry.inputs.clone(),
            limits: entry.limits.clone(),
            registry: Some(Arc::clone(&entry.registry)).filter(|own| Some(own) != earlier.as_ref()),
            protections: begins_anew.then(|| protections.read(Protections::clone)),
            notice: self.notice.clone(),
            review: self.review.as_ref().map(|review| review.id.clone()),
            shown_to_author: entry.shown_to_author,
            withholds: entry.withholds,
            wants_repr: entry.wants_repr,
            sets: sets.clone(),
            principal,
        };
        recorder.emit(event, || Some(ReplayRecord::Opening(Box::new(opening()))));
        self.rest_on_turns();
        let RunHost { run, recorder, protections, .. } = &mut self.host;
        // The journal comes first, so that a session never points at a run that isn't there.
        let written = recorder.flush(false).and_then(|()| protections.advance(&run.id));
        written.map_err(|error| Failure::unrecorded(&error.into()))
    }
}

fn shown_input(name: &str, data: &Data, sources: Provenance) -> ArgumentRecord {
    let value = if sources.has(SECRET) { REDACTED.into() } else { abridge(data) };
    let named = |source: &Source| match source.origin() {
        "" => Source::new(format!("input {name}"), source.labels()),
        _ => source.clone(),
    };
    ArgumentRecord { name: name.to_owned(), value, sources: sources.sources().iter().map(named).collect() }
}
