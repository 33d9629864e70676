//! From a proposed operation to a [`Permit`], a question for a person, or a denial.
//!
//! A permit is made only from an [`Allowed`], and that only by [`rule_on`] or by a person's approval.

mod clearance;
mod permit;
mod requests;

use alloc::{boxed::Box, format, string::String};

use tidegate_capability::{Judge, LabelTable, Labels, Operation, Verdict};

use self::clearance::Clearance;
pub use self::permit::{Permit, Ticket};
use super::{
    Host, Judgement, Question, Registry,
    judgement::without_secrets,
    open_call::{OpenCall, Settled, denial},
};

pub(super) enum Ruling {
    Allowed(Allowed),
    Ask(Unanswered),
    Ended(Settled),
}

/// An operation whose every request has been allowed or approved.
pub(super) struct Allowed {
    operation: Operation,
    clearance: Clearance,
}

/// An operation that is allowed if a person approves.
pub(super) struct Unanswered(Allowed);

/// Puts every request of an operation to the floor, the policy, the guard and the scan.
pub(super) fn rule_on(
    host: &mut dyn Host,
    ticket: Ticket,
    open: &mut OpenCall,
    mut operation: Operation,
    table: &mut LabelTable,
    registry: &Registry,
) -> Ruling {
    let admitted = host.admit(ticket, &mut operation).map(|admitted| open.admitted = admitted);
    let allowed = match clearance::clear(host, ticket, open, operation, table, registry) {
        Ok((operation, clearance)) => Allowed { operation, clearance },
        Err(ended) => return Ruling::Ended(ended),
    };
    match admitted {
        Err(error) => Ruling::Ended(open.settle_with_error(error)),
        Ok(()) if allowed.clearance.verdict == Verdict::Allow => Ruling::Allowed(allowed),
        Ok(()) => Ruling::Ask(Unanswered(allowed)),
    }
}

impl Unanswered {
    pub fn question<'a>(&'a self, ticket: Ticket, open: &'a OpenCall, table: &'a LabelTable) -> Question<'a> {
        let Allowed { operation, clearance } = &self.0;
        let request = open.request(operation, table).mutating(clearance.mutating).in_call(Some(ticket.0));
        let requests = clearance.requests.all(request, table).collect();
        Question { request, reason: &clearance.question, requests }
    }

    /// Takes a person's approval, or the reason for a refusal.
    pub fn answer(
        self,
        answer: Result<(), String>,
        open: &OpenCall,
        table: &LabelTable,
    ) -> Result<Allowed, Settled> {
        let Err(reason) = answer else { return Ok(self.0) };
        let Allowed { operation, clearance } = self.0;
        let reason = match clearance.question.as_str() {
            "" => reason,
            why => format!("{reason} (approval is needed: {why})"),
        };
        Err(denial::deny(&open.request(&operation, table), &reason, None, table))
    }
}

impl Allowed {
    /// The only place where a [`Permit`] is made.
    pub fn permit(
        self,
        ticket: Ticket,
        open: &mut OpenCall,
        table: &LabelTable,
        registry: &Registry,
    ) -> Result<Box<Permit>, Settled> {
        let Self { operation, clearance } = self;
        if let Some(missing) = clearance::unregistered(&operation, open, registry) {
            return Err(missing);
        }
        let stores = matches!(
            operation,
            Operation::WriteFile { .. } | Operation::MemoryPut { .. } | Operation::Rename { .. }
        );
        let carried = table.set(if stores { open.flow.all() } else { Labels::NONE }).to_provenance();
        Ok(Box::new(Permit {
            ticket,
            builtin: open.builtin,
            operation,
            flow: open.flow.clone(),
            line: open.line,
            mutating: clearance.mutating,
            requests: clearance.requests,
            decision: clearance.decision,
            carried,
            moved: clearance.moved,
            admitted: open.admitted.take(),
        }))
    }
}

/// An effect's own refusal goes on the record like any other.
pub(super) fn record_refusal(
    host: &mut dyn Host,
    ticket: Ticket,
    open: &OpenCall,
    operation: &Operation,
    reason: String,
    table: &LabelTable,
) -> Settled {
    let request = open.request(operation, table);
    let judgement = host.replayed(ticket, &request).unwrap_or_else(|| Judgement {
        reason: Some(without_secrets(&reason, &request)),
        mutating: open.mutating,
        ..Judgement::new(Verdict::Deny, Judge::Effect)
    });
    // The call is denied whether or not the record can be written.
    let _ = host.record(ticket, &request, &judgement);
    denial::deny(&request, &reason, None, table)
}
