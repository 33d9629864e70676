//! Taking down each request, for the report and the journal.

use tidegate_capability::{Capability, CapabilityRequest, Judge, Operation, Verdict};
use tidegate_vm::machine::{Interrupt, Judgement, Ticket};

use super::Stop;
use super::host::RunHost;
use super::replaying::Phase;
use crate::boundary::scan::excerpt::{abridge, clip, quote};
use crate::journal::ReplayRecord;
use crate::report::join;
use crate::run::judges::ALL_ABSTAIN;
use crate::{ArgumentRecord, EventKind, Failure, RequestRecord, StoreError};

// A script can be refused as often as the calls limit allows, and each refusal is remembered.
const TARGET_BYTES: usize = 512;
const REASON_BYTES: usize = 1024;
const MOST_ARGUMENTS: usize = 64;
/// Renaming a folder is one call, and three requests for each path in it. A report lists this many of those.
const MOST_INNER_REQUESTS: usize = 30_000;
/// Their records go to the journal this many at a time.
const INNER_BATCH: usize = 256;

/// A run's requests, as its report lists them.
#[derive(Default)]
pub(super) struct RequestLog {
    pub(super) records: Vec<RequestRecord>,
    /// The ticket of each of `records`.
    tickets: Vec<Ticket>,
    /// How many requests there have been about paths inside renamed folders.
    inner: usize,
}

impl RequestLog {
    /// The latest request under `ticket`, or the latest with the given decision.
    pub(super) fn latest_of(
        &mut self,
        ticket: Ticket,
        decision: Option<Verdict>,
    ) -> Option<&mut RequestRecord> {
        let mut latest = self.records.iter_mut().zip(&self.tickets).rev();
        let found =
            latest.find(|(request, own)| **own == ticket && decision.is_none_or(|d| d == request.decision));
        found.map(|(request, _)| request)
    }
}

impl RunHost {
    /// An error denies the request.
    pub(super) fn record_request(
        &mut self,
        ticket: Ticket,
        request: &CapabilityRequest<'_>,
        judgement: &Judgement,
    ) -> Result<(), String> {
        if self.halt.is_some() {
            return Ok(());
        }
        let is_inner = judgement.verdict != Verdict::Deny && is_inside_renamed_folder(request);
        self.requests.inner += usize::from(is_inner);
        // The deadline is otherwise looked at only between calls.
        if is_inner
            && self.phase == Phase::Live
            && let Some(limit) = self.signal.poll()
        {
            self.halt = Some(Stop::Fatal(Failure::exceeded(limit, &self.shared.limits)));
            return Err("the run has been stopped".into());
        }
        if judgement.verdict == Verdict::Ask {
            self.flagged_now.note(ticket, request, judgement);
        }
        self.set_additions.note(ticket, request, judgement);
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
            join(&mut self.printed.shown, request.target_labels());
        }
        let mut written = Ok(());
        if self.phase == Phase::Live && self.recorder.is_watched() {
            self.announce(ticket, request, judgement, &record);
            // Reading the clock touches nothing, so its record can wait for the next one.
            let can_wait = matches!(request.capability(), Capability::Clock | Capability::Random);
            if !can_wait && (!is_inner || self.requests.inner.is_multiple_of(INNER_BATCH)) {
                written = self.recorder.flush(false);
            }
        } else if let Some(spans) = &mut self.recorder.spans {
            spans.recall(&requested(ticket, request, &record));
        }
        if let Err(error) = &written {
            (record.decision, record.reason, record.by) = (Verdict::Deny, Some(unrecorded(error)), None);
        }
        let is_unlisted = is_inner && written.is_ok() && self.requests.inner > MOST_INNER_REQUESTS;
        match (judgement.by == Judge::Effect).then(|| self.requests.latest_of(ticket, None)).flatten() {
            // The effect's refusal takes the place of the allow that led to it.
            Some(allowed) => *allowed = RequestRecord { approver: allowed.approver.take(), ..record },
            None if is_unlisted => {}
            None => {
                self.requests.records.push(record);
                self.requests.tickets.push(ticket);
            }
        }
        written.map_err(|error| error.to_string())
    }

    fn announce(
        &mut self,
        ticket: Ticket,
        request: &CapabilityRequest<'_>,
        judgement: &Judgement,
        record: &RequestRecord,
    ) {
        let event = requested(ticket, request, record);
        let digest = self.recorder.writer.is_some().then(|| self.digest(ticket, request));
        self.recorder
            .emit(event, || Some(ReplayRecord::Judgement { digest: digest?, judgement: judgement.clone() }));
    }
}

fn requested(ticket: Ticket, request: &CapabilityRequest<'_>, record: &RequestRecord) -> EventKind {
    let argument = |argument: tidegate_capability::Argument<'_>| ArgumentRecord {
        name: quote(argument.shown_name(), &mut { TARGET_BYTES }),
        value: abridge(&argument.shown()),
        sources: argument.labels().to_provenance(),
    };
    EventKind::Requested {
        call: ticket.0,
        request: record.clone(),
        arguments: request.arguments().take(MOST_ARGUMENTS).map(argument).collect(),
        seen_labels: request.seen().labels().into_iter().map(str::to_owned).collect(),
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
