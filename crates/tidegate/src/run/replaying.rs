//! Following a journal: giving each request the judgement that it had, and going live where those end.

use std::time::Duration;

use tidegate_capability::exact::Exact;
use tidegate_capability::{CapabilityRequest, Judge, Verdict};
use tidegate_vm::machine::{Judgement, Ticket};

use super::Stop;
use super::host::RunHost;
use super::requests::describe;
use crate::{Error, EventKind, StoreError};

/// Whether a run is touching the world.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    Live,
    /// It follows its journal, and where that ends it goes live with this much time.
    CatchingUp(Duration),
    /// It follows its journal, and stops where that ends.
    Dry,
}

impl RunHost {
    /// Called before anything new is decided, asked or done. Until then a resume has written nothing.
    pub(super) fn go_live(&mut self) -> Result<(), Stop> {
        if self.phase == Phase::Live {
            return Ok(());
        }
        if !self.replay_records.judgements.is_empty() || !self.replay_records.answers.is_empty() {
            return Err(self.diverged("it stopped short of the requests in its journal"));
        }
        let Phase::CatchingUp(time) = self.phase else { return Err(Stop::OutOfRecords) };
        self.shared.keep_policy(&self.run.tenant).map_err(|error| Stop::Aborted(error.into()))?;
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
        let key = self.shared.archive.key.of_run(&self.run);
        match self.as_written.get(&ticket) {
            Some(written) => key.sign_value(&parts, &(ticket, written)),
            None => key.sign_value(&parts, &(ticket, exact)),
        }
    }

    /// `None` once the run is live. A replay that has gone wrong denies, and halts.
    pub(super) fn judgement_from_journal(
        &mut self,
        ticket: Ticket,
        request: &CapabilityRequest<'_>,
    ) -> Option<Judgement> {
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

    fn recorded_judgement(
        &mut self,
        ticket: Ticket,
        request: &CapabilityRequest<'_>,
    ) -> Result<Option<Judgement>, Stop> {
        match self.replay_records.judgements.pop_front() {
            None => self.go_live().map(|()| None),
            Some((digest, judgement)) if digest == self.digest(ticket, request) => {
                Ok(Some(self.judge_on_trial(ticket, request, judgement)))
            }
            Some(_) => Err(self.diverged(format!("{} is not the request in its journal", describe(request)))),
        }
    }
}
