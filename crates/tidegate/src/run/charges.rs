//! Where a run's calls meet their budgets, and the journal keeps what they cost.

use tidegate_capability::{CapabilityRequest, Judge, Operation, Verdict};
use tidegate_vm::machine::{Judgement, Outcome, Permit, Ticket};

use super::host::RunHost;
use super::replaying::Phase;
use crate::journal::ReplayRecord;
use crate::journal::budgets::{Accounts, Charge};

impl RunHost {
    pub(super) fn note_budgets(
        &self,
        ticket: Ticket,
        request: &CapabilityRequest<'_>,
        judgement: &Judgement,
    ) {
        // A replayed call is noted even with no budget, since the policy that judges it again may have one.
        let may_cost = !judgement.budgets.is_empty() || matches!(self.phase, Phase::CatchingUp(_));
        if may_cost && judgement.verdict != Verdict::Deny {
            self.context.spending.note(ticket.0, request, &judgement.budgets, judgement.by == Judge::Budget);
        }
    }

    /// Charges a call whose effect is about to begin, or refuses it.
    pub(super) fn charge(&mut self, permit: &Permit) -> Result<(), Box<Outcome>> {
        let (ticket, spending) = (permit.ticket(), &self.context.spending);
        // Opening a file only finds out whether it may be written. The write is the call that counts.
        if matches!(permit.operation(), Operation::OpenForWrite { .. }) {
            spending.release(ticket.0);
            return Ok(());
        }
        let store = self.recorder.fence().around(&self.shared.archive.store);
        let accounts = Accounts { store: &*store, ..self.context.accounts() };
        let charges = spending.charge(ticket.0, &accounts).map_err(Outcome::Refused)?;
        if !charges.is_empty() {
            self.recorder.keep(ReplayRecord::Charges { ticket, charges });
        }
        Ok(())
    }

    /// Takes in what the journal says that the run has spent.
    pub(super) fn recall_charges(&self, charged: &[(Ticket, Vec<Charge>)]) {
        let (accounts, is_named) = (self.context.accounts(), self.run.session.is_some());
        for (ticket, charges) in charged {
            self.context.spending.recall(ticket.0, charges, is_named, &accounts);
        }
    }
}
