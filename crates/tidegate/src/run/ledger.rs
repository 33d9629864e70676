//! The machine's host: it supplies the judges, and takes down requests and output.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tidegate_capability::exact::Exact;
use tidegate_capability::{Capability, CapabilityRequest, Judge, LabelSet, Operation, Provenance, Verdict};
use tidegate_vm::machine::{Attachment, EffectError, Host, Interrupt, Judgement, Layers, Stream, Ticket};

use super::Stop;
use super::approvals::Doubts;
use super::feeds::Feeds;
use super::recorder::Recorder;
use super::recording::Cues;
use super::signal::Signal;
use crate::journal::{Cue, abridge, clip, quote};
use crate::judges::{ALL_ABSTAIN, Circumstances};
use crate::options::OnOutput;
use crate::report::{Output, join};
use crate::run_key::RunKey;
use crate::session::protections::SharedProtections;
use crate::shared::Shared;
use crate::threads::contain;
use crate::{ArgumentRecord, Error, EventKind, Failure, RequestRecord, StoreError};

// A script can be refused as often as the calls limit allows, and each refusal is remembered.
const TARGET_BYTES: usize = 512;
const REASON_BYTES: usize = 1024;
const MOST_ARGUMENTS: usize = 64;
/// Renaming a folder is one call, and three requests for each path in it. A report lists this many of those.
const MOST_INNER_REQUESTS: usize = 30_000;
/// Their records go to the journal this many at a time.
const INNER_BATCH: usize = 256;

/// Whether a run is touching the world.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    Live,
    /// It follows its journal, and where that ends it goes live with this much time.
    CatchingUp(Duration),
    /// It follows its journal, and stops where that ends.
    Dry,
}

pub(super) struct Ledger {
    pub(super) shared: Arc<Shared>,
    pub(super) run: Arc<RunKey>,
    pub(super) signal: Arc<Signal>,
    pub(super) protections: SharedProtections,
    pub(super) recorder: Recorder,
    pub(super) phase: Phase,
    pub(super) cues: Cues,
    /// For each call whose arguments were rewritten, their digest as the script wrote them. A replay has only those.
    pub(super) as_written: HashMap<Ticket, String>,
    /// What the judges know of this run. Each leg makes it anew.
    pub(super) circumstances: Circumstances,
    pub(super) doubts: Doubts,
    pub(super) feeds: Feeds,
    /// Whether a request went through on nothing but abstentions.
    pub(super) unvouched: bool,
    /// Why the run can't go on, found while the machine was running.
    pub(super) halt: Option<Stop>,
    pub(super) requests: Vec<RequestRecord>,
    /// The ticket of each of `requests`.
    tickets: Vec<Ticket>,
    /// How many requests there have been about paths inside renamed folders.
    inner_requests: usize,
    pub(super) output: Output,
    pub(super) stderr: Output,
    pub(super) shown: Provenance,
    pub(super) on_output: Option<Arc<OnOutput>>,
    pub(super) on_stderr: Option<Arc<OnOutput>>,
    /// Whether the listeners also get what is printed on the way to where the journal ends.
    pub(super) repeats_output: bool,
    /// Output of a named session, which waits until its labels are stored.
    held_output: Vec<(Arc<OnOutput>, String)>,
}

impl Ledger {
    pub(super) fn new(shared: Arc<Shared>, run: Arc<RunKey>) -> Self {
        Self {
            circumstances: Circumstances::supposed(&shared, &run.tenant, &SharedProtections::default()),
            doubts: Doubts::default(),
            feeds: Feeds::default(),
            unvouched: false,
            recorder: Recorder::new(&run),
            shared,
            run,
            signal: Arc::default(),
            protections: SharedProtections::default(),
            phase: Phase::Live,
            cues: Cues::default(),
            as_written: HashMap::new(),
            halt: None,
            requests: Vec::new(),
            tickets: Vec::new(),
            inner_requests: 0,
            output: Output::default(),
            stderr: Output::default(),
            shown: Provenance::new(),
            on_output: None,
            on_stderr: None,
            repeats_output: false,
            held_output: Vec::new(),
        }
    }

    pub(super) fn release_output(&mut self) {
        for (listener, text) in self.held_output.drain(..) {
            let _ = contain(|| listener(&text));
        }
    }

    /// Leaves nothing of the script's for a report or a listener.
    pub(super) fn forget_what_was_shown(&mut self) {
        (self.output, self.stderr, self.shown) = Default::default();
        (self.requests, self.tickets, self.held_output) = Default::default();
    }

    /// Called before anything new is decided, asked or done. Until then a resume has written nothing.
    pub(super) fn go_live(&mut self) -> Result<(), Stop> {
        if self.phase == Phase::Live {
            return Ok(());
        }
        if !self.cues.judgements.is_empty() || !self.cues.rulings.is_empty() {
            return Err(self.diverged("it stopped short of the requests in its journal"));
        }
        let Phase::CatchingUp(time) = self.phase else { return Err(Stop::OutOfRecords) };
        let (policy_digest, unprotected) =
            (self.shared.policy_digest.clone(), self.shared.unprotected.clone());
        self.recorder.emit(EventKind::Resumed { policy_digest, unprotected }, || None);
        self.recorder.flush(false).map_err(|error| {
            Stop::Aborted(match error {
                StoreError::Conflict => {
                    Error::NotWaiting { run: self.run.id.clone(), why: error.to_string() }
                }
                error => error.into(),
            })
        })?;
        self.phase = Phase::Live;
        self.signal.rewind(time);
        Ok(())
    }

    /// The protections that were off: the runtime's, and any that only this run's requests revealed.
    pub(super) fn unprotected(&self, mut known: Vec<String>) -> Vec<String> {
        if self.unvouched && !known.iter().any(|each| each == ALL_ABSTAIN) {
            known.push(ALL_ABSTAIN.to_owned());
        }
        known
    }

    pub(super) fn diverged(&self, why: impl Into<String>) -> Stop {
        Stop::Aborted(Error::Diverged { run: self.run.id.clone(), why: why.into() })
    }

    /// Identifies a request by its place in the run and its exact arguments, without revealing them.
    pub(super) fn digest(&self, ticket: Ticket, request: &CapabilityRequest<'_>) -> String {
        let arguments: Vec<_> = request.arguments().collect();
        let exact: Vec<_> =
            arguments.iter().map(|argument| (argument.name(), Exact(argument.value()))).collect();
        let parts =
            ["request", &self.run.id, request.builtin(), request.capability().name(), request.target()];
        match self.as_written.get(&ticket) {
            Some(written) => self.shared.archive.key.sign_value(&parts, &(ticket, written)),
            None => self.shared.archive.key.sign_value(&parts, &(ticket, exact)),
        }
    }

    /// The latest request under `ticket`, or the latest with the given decision.
    pub(super) fn request_of(
        &mut self,
        ticket: Ticket,
        decision: Option<Verdict>,
    ) -> Option<&mut RequestRecord> {
        let mut latest = self.requests.iter_mut().zip(&self.tickets).rev();
        let found =
            latest.find(|(request, own)| **own == ticket && decision.is_none_or(|d| d == request.decision));
        found.map(|(request, _)| request)
    }

    fn recorded_judgement(
        &mut self,
        ticket: Ticket,
        request: &CapabilityRequest<'_>,
    ) -> Result<Option<Judgement>, Stop> {
        match self.cues.judgements.pop_front() {
            None => self.go_live().map(|()| None),
            Some((digest, judgement)) if digest == self.digest(ticket, request) => Ok(Some(judgement)),
            Some(_) => Err(self.diverged(format!("{} is not the request in its journal", describe(request)))),
        }
    }

    fn announce(
        &mut self,
        ticket: Ticket,
        request: &CapabilityRequest<'_>,
        judgement: &Judgement,
        record: &RequestRecord,
    ) {
        let argument = |argument: tidegate_capability::Argument<'_>| ArgumentRecord {
            name: quote(argument.shown_name(), &mut { TARGET_BYTES }),
            value: abridge(&argument.shown()),
            sources: argument.labels().to_provenance(),
        };
        let event = EventKind::Requested {
            call: ticket.0,
            request: record.clone(),
            arguments: request.arguments().take(MOST_ARGUMENTS).map(argument).collect(),
            seen_labels: request.seen().labels().into_iter().map(str::to_owned).collect(),
        };
        let digest = self.recorder.writer.is_some().then(|| self.digest(ticket, request));
        self.recorder.emit(event, || Some(Cue::Judgement { digest: digest?, judgement: judgement.clone() }));
    }
}

impl Host for Ledger {
    fn layers(&self) -> Layers<'_> {
        self.circumstances.layers()
    }

    fn admit(&mut self, ticket: Ticket, operation: &mut Operation) -> Result<Attachment, EffectError> {
        self.read_arguments(ticket, operation)
    }

    fn replayed(&mut self, ticket: Ticket, request: &CapabilityRequest<'_>) -> Option<Judgement> {
        if self.phase == Phase::Live {
            return None;
        }
        if self.halt.is_none() {
            match self.recorded_judgement(ticket, request) {
                Ok(judgement) => return judgement,
                Err(stop) => self.halt = Some(stop),
            }
        }
        Some(Judgement::new(Verdict::Deny, Judge::Floor))
    }

    fn record(
        &mut self,
        ticket: Ticket,
        request: &CapabilityRequest<'_>,
        judgement: &Judgement,
    ) -> Result<(), String> {
        if self.halt.is_some() {
            return Ok(());
        }
        let is_inner = judgement.verdict != Verdict::Deny && is_inside_renamed_folder(request);
        self.inner_requests += usize::from(is_inner);
        // The deadline is otherwise looked at only between calls.
        if is_inner
            && self.phase == Phase::Live
            && let Some(limit) = self.signal.poll()
        {
            self.halt = Some(Stop::Fatal(Failure::exceeded(limit, &self.shared.limits)));
            return Err("the run has been stopped".into());
        }
        if judgement.verdict == Verdict::Ask {
            self.doubts.note(ticket, request, judgement);
        }
        self.feeds.note(ticket, request, judgement);
        self.note_budgets(ticket, request, judgement);
        if judgement.unvouched
            && judgement.verdict != Verdict::Deny
            && !std::mem::replace(&mut self.unvouched, true)
        {
            tracing::warn!(target: "tidegate", "{ALL_ABSTAIN}");
        }
        let mut record = summarise(request, judgement.verdict, judgement.reason.as_deref());
        (record.rule, record.by) = (judgement.rule.clone(), Some(judgement.by));
        if request.shown_target() == request.target() {
            join(&mut self.shown, request.target_labels());
        }
        let mut written = Ok(());
        if self.phase == Phase::Live && self.recorder.is_watched() {
            self.announce(ticket, request, judgement, &record);
            // Reading the clock touches nothing, so its record can wait for the next one.
            let can_wait = matches!(request.capability(), Capability::Clock | Capability::Random);
            if !can_wait && (!is_inner || self.inner_requests.is_multiple_of(INNER_BATCH)) {
                written = self.recorder.flush(false);
            }
        }
        if let Err(error) = &written {
            (record.decision, record.reason, record.by) = (Verdict::Deny, Some(unrecorded(error)), None);
        }
        let is_unlisted = is_inner && written.is_ok() && self.inner_requests > MOST_INNER_REQUESTS;
        match (judgement.by == Judge::Effect).then(|| self.request_of(ticket, None)).flatten() {
            // The effect's refusal takes the place of the allow that led to it.
            Some(allowed) => *allowed = RequestRecord { approver: allowed.approver.take(), ..record },
            None if is_unlisted => {}
            None => {
                self.requests.push(record);
                self.tickets.push(ticket);
            }
        }
        written.map_err(|error| error.to_string())
    }

    fn output_for_model(&mut self, stream: Stream, text: &str, labels: LabelSet<'_>) {
        if self.halt.is_none() {
            if stream == Stream::Out { &mut self.output } else { &mut self.stderr }
                .push_for_model(text, labels);
        }
    }

    fn output(&mut self, stream: Stream, text: &str, labels: LabelSet<'_>) {
        if self.halt.is_some() {
            return;
        }
        let (kept, listener) = match stream {
            Stream::Out => (&mut self.output, &self.on_output),
            Stream::Err => (&mut self.stderr, &self.on_stderr),
        };
        kept.push(text, labels);
        join(&mut self.shown, labels);
        match listener.as_ref().filter(|_| self.phase == Phase::Live || self.repeats_output) {
            Some(listener) if self.run.session.is_some() => {
                self.held_output.push((Arc::clone(listener), text.to_owned()));
            }
            Some(listener) => drop(contain(|| listener(text))),
            None => {}
        }
    }
}

fn is_inside_renamed_folder(request: &CapabilityRequest<'_>) -> bool {
    matches!(request.operation(), Operation::Rename { path, destination, .. }
        if request.path().is_some_and(|own| own != path && own != destination))
}

/// The reason for denying a request whose record could not be written.
pub(super) fn unrecorded(error: &StoreError) -> String {
    format!("it could not be journalled: {error}")
}

pub(super) fn summarise(
    request: &CapabilityRequest<'_>,
    decision: Verdict,
    reason: Option<&str>,
) -> RequestRecord {
    // The scan's refusal must not show the credential that it found.
    let shorten = if decision == Verdict::Deny { quote } else { clip };
    RequestRecord {
        builtin: request.builtin().to_owned(),
        capability: request.capability(),
        target: shorten(request.shown_target(), &mut { TARGET_BYTES }),
        decision,
        reason: reason.map(|reason| shorten(reason, &mut { REASON_BYTES })),
        line: request.line(),
        rule: None,
        approver: None,
        by: None,
    }
}

/// A request in a few words, such as `tool.invoke send (line 3)`.
pub(super) fn describe(request: &CapabilityRequest<'_>) -> String {
    let target = quote(request.shown_target(), &mut { TARGET_BYTES });
    format!("{} {target} (line {})", request.capability(), request.line())
}
