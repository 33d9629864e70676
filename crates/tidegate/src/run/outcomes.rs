//! From an effect's end to the script: through the journal, or out of it.

use sha2::{Digest, Sha256};
use tidegate_capability::exact::Exact;
use tidegate_capability::{Data, Extent, Judge, Labelled, Limit, Operation, Provenance, Verdict, hex};
use tidegate_vm::machine::{Outcome, Ticket};

use super::replaying::Phase;
use super::requests::describe;
use super::{Run, Stop};
use crate::journal::{ReplayRecord, StoredOutcome};
use crate::run::services::BREACH;
use crate::tools::json_size;
use crate::{EventKind, Failure};

/// What the journal does with a secret outcome, and with a large file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Secrets {
    /// Nothing could produce it again, so it is stored, and never shown.
    Store,
    /// It is not stored, since a replay can read it again.
    Withhold,
    /// Likewise, and nor is the description of a large file, so that a replay looks at the file again.
    WithholdAlsoIfLarge,
    /// Likewise, and nor is any piece of a large file.
    WithholdPiece,
}

impl Secrets {
    pub(super) fn of(operation: &Operation) -> Self {
        use Operation::{EnvGet, HashFile, ListDir, PathExists, ReadFile, Stat};
        match operation {
            ReadFile { extent: Extent::UnlessOver(_), .. } => Self::WithholdAlsoIfLarge,
            ReadFile { extent: Extent::Piece(..), .. } => Self::WithholdPiece,
            ReadFile { .. }
            | HashFile { .. }
            | ListDir { .. }
            | PathExists { .. }
            | Stat { .. }
            | EnvGet { .. } => Self::Withhold,
            _ => Self::Store,
        }
    }

    fn is_of_large_file(self, outcome: &Outcome) -> bool {
        let Outcome::Done(result) = outcome else { return false };
        self == Self::WithholdPiece || (self == Self::WithholdAlsoIfLarge && result.data().as_map().is_some())
    }
}

impl Run {
    pub(super) fn collect_outcomes(&mut self) {
        if self.host.phase == Phase::Live {
            for (ticket, outcome) in self.pending.collect() {
                self.settle(ticket, outcome, Secrets::Store);
            }
        }
    }

    /// Records an outcome, and lines it up for the script.
    pub(super) fn settle(&mut self, ticket: Ticket, outcome: Outcome, secrets: Secrets) {
        let outcome = self.unless_useless_secret(ticket, outcome);
        let outcome = if self.host.recorder.is_watched() {
            self.record(ticket, outcome, secrets)
        } else {
            Some(outcome)
        };
        self.ready.extend(outcome.map(|outcome| (ticket, outcome)));
    }

    fn record(&mut self, ticket: Ticket, outcome: Outcome, secrets: Secrets) -> Option<Outcome> {
        let labels = self.machine.labels_of(ticket, &outcome);
        let withheld =
            (secrets != Secrets::Store && labels.is_secret()) || secrets.is_of_large_file(&outcome);
        if let (Some(spans), Outcome::Done(result), false) =
            (&mut self.host.recorder.spans, &outcome, labels.is_secret())
        {
            spans.result(ticket.0, result.data());
        }
        let labels = labels.labels().into_iter().map(str::to_owned).collect();
        let outcome = match outcome {
            Outcome::Done(result) if !withheld && !self.can_journal(result.data()) => {
                Outcome::Limit(Limit::Memory)
            }
            outcome => outcome,
        };
        let event = EventKind::Finished { call: ticket.0, outcome: name_of(&outcome).to_owned(), labels };

        // Staged work and the outcome that reports it go into the store together, or not at all.
        self.keep_staged();
        let outcome = if withheld {
            let stored_labels =
                if let Outcome::Done(result) = &outcome { result.provenance() } else { Provenance::new() };
            let kept =
                StoredOutcome::Withheld { digest: self.digest_of(ticket, &outcome, secrets), stored_labels };
            self.host.recorder.emit(event, || Some(ReplayRecord::Outcome { ticket, kept }));
            outcome
        } else {
            match self.host.recorder.emit_lending(
                event,
                Some(ReplayRecord::Outcome { ticket, kept: StoredOutcome::Whole(outcome) }),
            ) {
                Some(ReplayRecord::Outcome { kept: StoredOutcome::Whole(outcome), .. }) => outcome,
                _ => return None,
            }
        };
        // A failure here is remembered: it denies the next request, and fails the run at its end.
        let _ = self.host.recorder.flush(false);
        Some(outcome)
    }

    /// Whether writing `data` to the journal, if one is kept, stays within the run's memory.
    pub(super) fn can_journal(&self, data: &Data) -> bool {
        self.host.recorder.writer.is_none() || json_size::fits(data, json_size::largest_record(&self.limits))
    }

    /// The outcome that the journal holds, or for a secret or a large file, the same one read afresh.
    pub(super) fn recall(&mut self, ticket: Ticket, kept: StoredOutcome) -> Result<Outcome, Stop> {
        let Some(permit) = self.spent.remove(&ticket) else {
            return Err(self.host.diverged("its journal has the result of a call that it did not make"));
        };
        if let (Operation::WriteFile { content, .. }, StoredOutcome::Whole(Outcome::Done(_))) =
            (permit.operation(), &kept)
        {
            self.effects().count_written(content.as_bytes().map_or(0, <[u8]>::len));
        }
        if let (Operation::ReadFile { path, .. }, StoredOutcome::Whole(Outcome::Done(result))) =
            (permit.operation(), &kept)
            && self.host.phase != Phase::Dry
            && let Some(content) = result.data().as_bytes()
        {
            self.effects().recall_read(path, content);
        }
        let (digest, stored_labels) = match kept {
            StoredOutcome::Whole(outcome) => return Ok(outcome),
            StoredOutcome::Withheld { digest, stored_labels } => (digest, stored_labels),
        };
        let what = describe(&permit.request(self.machine.labels()));
        let secrets = Secrets::of(permit.operation());
        let outcome = (secrets != Secrets::Store).then(|| self.perform_here(permit));
        let is_large = outcome.as_ref().is_some_and(|outcome| secrets.is_of_large_file(outcome));
        match outcome.filter(|outcome| self.digest_of(ticket, outcome, secrets) == digest) {
            Some(Outcome::Done(result)) => {
                Ok(Outcome::Done(Labelled::new(result.into_data()).with_provenance(&stored_labels)))
            }
            Some(outcome) => Ok(outcome),
            None if is_large => {
                Err(self.host.diverged(format!("the large file that it got from {what} has changed")))
            }
            None => Err(self.host.diverged(format!("the secret that it got from {what} has changed"))),
        }
    }

    fn digest_of(&self, ticket: Ticket, outcome: &Outcome, secrets: Secrets) -> String {
        let (key, parts) =
            (self.host.shared.archive.key.of_run(&self.host.run), ["secret", &self.host.run.id]);
        match outcome {
            Outcome::Done(result) if secrets == Secrets::WithholdPiece => key.sign_value(
                &parts,
                &(ticket, hex(&Sha256::digest(result.data().as_bytes().unwrap_or_default()))),
            ),
            Outcome::Done(result) => key.sign_value(&parts, &(ticket, Exact(result.data()))),
            other => key.sign_value(&parts, &(ticket, (), other)),
        }
    }

    pub(super) fn deliver(&mut self, ticket: Ticket, outcome: Outcome) -> Result<(), Stop> {
        if let Outcome::Failed(error) = &outcome
            && error.class == BREACH
        {
            return Err(Stop::Fatal(Failure::new(BREACH, &error.message)));
        }
        self.feed_sets(ticket, &outcome)?;
        let refusal = if let Outcome::Refused(reason) = &outcome { Some(reason.clone()) } else { None };
        let is_secret = self.machine.complete(ticket, outcome).is_secret();
        // For a file, a URL or a command, the gate follows this with a record of its own.
        if refusal.is_some()
            && let Some(request) = self.host.requests.latest_of(ticket, None)
        {
            (request.decision, request.reason, request.by) =
                (Verdict::Deny, refusal.filter(|_| !is_secret), Some(Judge::Effect));
        }
        Ok(())
    }

    pub(super) fn abandon(&mut self, ticket: Ticket) {
        self.queued.retain(|permit| permit.ticket() != ticket);
        self.host.context.spending.release(ticket.0);
        self.host.set_additions.forget(ticket);
        if self.pending.abandon(ticket) {
            self.note_abandoned(ticket);
        }
    }

    pub(super) fn note_abandoned(&mut self, ticket: Ticket) {
        if self.host.recorder.is_watched() {
            let event =
                EventKind::Finished { call: ticket.0, outcome: "abandoned".into(), labels: Vec::new() };
            self.host.recorder.emit(event, || None);
        }
    }
}

fn name_of(outcome: &Outcome) -> &str {
    match outcome {
        Outcome::Done(_) => "ok",
        Outcome::Failed(error) => &error.class,
        Outcome::Refused(_) => "refused",
        Outcome::Retarget(_) => "retarget",
        Outcome::Limit(_) => "limit",
    }
}
