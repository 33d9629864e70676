//! What the machine calls while it runs. Each of its jobs is done in a file of its own: `replaying`,
//! `requests` and `printed`.

use std::collections::HashMap;
use std::sync::Arc;

use tidegate_capability::{CapabilityRequest, LabelSet, Operation};
use tidegate_vm::machine::{Attachment, EffectError, Host, Judgement, Layers, Stream, Ticket};

use super::Stop;
use super::approvals::Flagged;
use super::printed::Printed;
use super::recorder::Recorder;
use super::recording::ReplayRecords;
use super::replaying::Phase;
use super::requests::RequestLog;
use super::set_additions::SetAdditions;
use super::signal::Signal;
use super::trial::Trial;
use crate::journal::protections::SharedProtections;
use crate::run::judges::{ALL_ABSTAIN, JudgingContext};
use crate::run::shared::Shared;
use crate::store::run_key::RunKey;

pub(super) struct RunHost {
    pub(super) shared: Arc<Shared>,
    pub(super) run: Arc<RunKey>,
    pub(super) signal: Arc<Signal>,
    pub(super) protections: SharedProtections,
    pub(super) recorder: Recorder,
    pub(super) phase: Phase,
    pub(super) replay_records: ReplayRecords,
    /// For each call whose arguments were rewritten, their digest as the script wrote them. A replay has only those.
    pub(super) as_written: HashMap<Ticket, String>,
    /// What the judges know of this run. Each invocation makes it anew.
    pub(super) context: JudgingContext,
    pub(super) flagged_now: Flagged,
    pub(super) set_additions: SetAdditions,
    /// Whether a request went through on nothing but abstentions.
    pub(super) unvouched: bool,
    /// Why the run can't go on, found while the machine was running.
    pub(super) halt: Option<Stop>,
    pub(super) requests: RequestLog,
    pub(super) printed: Printed,
    /// Present while a replay tests another policy.
    pub(super) trial: Option<Box<Trial>>,
}

impl RunHost {
    pub(super) fn new(shared: Arc<Shared>, run: Arc<RunKey>) -> Self {
        Self {
            context: JudgingContext::supposed(&shared, &run.tenant, &SharedProtections::default()),
            flagged_now: Flagged::default(),
            set_additions: SetAdditions::default(),
            unvouched: false,
            recorder: Recorder::new(&run),
            printed: Printed::new(run.session.is_some()),
            shared,
            run,
            signal: Arc::default(),
            protections: SharedProtections::default(),
            phase: Phase::Live,
            replay_records: ReplayRecords::default(),
            as_written: HashMap::new(),
            halt: None,
            trial: None,
            requests: RequestLog::default(),
        }
    }

    /// Leaves nothing of the script's for a report or a listener.
    pub(super) fn forget_what_was_shown(&mut self) {
        self.requests = RequestLog::default();
        self.printed.forget();
    }

    /// The protections that were off: the runtime's, and any that only this run's requests revealed.
    pub(super) fn unprotected(&self, mut known: Vec<String>) -> Vec<String> {
        if self.unvouched && !known.iter().any(|each| each == ALL_ABSTAIN) {
            known.push(ALL_ABSTAIN.to_owned());
        }
        known
    }
}

impl Host for RunHost {
    fn layers(&self) -> Layers<'_> {
        self.context.layers()
    }

    fn admit(&mut self, ticket: Ticket, operation: &mut Operation) -> Result<Attachment, EffectError> {
        self.read_arguments(ticket, operation)
    }

    fn replayed(&mut self, ticket: Ticket, request: &CapabilityRequest<'_>) -> Option<Judgement> {
        self.judgement_from_journal(ticket, request)
    }

    fn record(
        &mut self,
        ticket: Ticket,
        request: &CapabilityRequest<'_>,
        judgement: &Judgement,
    ) -> Result<(), String> {
        self.record_request(ticket, request, judgement)
    }

    fn output_for_model(&mut self, stream: Stream, text: &str, labels: LabelSet<'_>) {
        if self.halt.is_none() {
            self.printed.push_for_model(stream, text, labels);
        }
    }

    fn output(&mut self, stream: Stream, text: &str, labels: LabelSet<'_>) {
        if self.halt.is_none() {
            self.printed.push(stream, text, labels, self.phase == Phase::Live);
        }
    }
}
