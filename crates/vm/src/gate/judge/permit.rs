//! The proof that an operation passed the gate.

use alloc::{string::String, vec::Vec};

use serde::{Deserialize, Serialize};
use tidegate_capability::{
    CapabilityDecision, CapabilityRequest, Flow, LabelTable, Operation, Provenance, Terms,
};

use super::requests::JudgedRequests;
use crate::gate::{Judgement, Layers};

/// Names one governed call of a run. They are numbered from 1, in the order in which they reach the gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Ticket(pub u64);

/// Leave to perform one operation, once.
///
/// Only the gate's judge can make one, it cannot be cloned, and effects take it by value: an effect that skips the
/// gate does not compile.
pub struct Permit {
    pub(super) ticket: Ticket,
    pub(super) builtin: &'static str,
    pub(super) operation: Operation,
    pub(super) flow: Flow,
    pub(super) line: u32,
    pub(super) mutating: bool,
    pub(super) requests: JudgedRequests,
    pub(super) decision: CapabilityDecision,
    pub(super) carried: Provenance,
    pub(super) moved: Vec<(String, Provenance)>,
    pub(super) admitted: crate::gate::Attachment,
}

impl Permit {
    /// What to give back with the outcome.
    pub fn ticket(&self) -> Ticket {
        self.ticket
    }

    /// The governed builtin that was called.
    pub fn builtin(&self) -> &'static str {
        self.builtin
    }

    /// What may be done.
    pub fn operation(&self) -> &Operation {
        &self.operation
    }

    /// Spends the permit.
    pub fn into_operation(self) -> Operation {
        self.operation
    }

    /// What [`Host::admit`](crate::gate::Host::admit) made of the arguments.
    pub fn take_attachment(&mut self) -> crate::gate::Attachment {
        self.admitted.take()
    }

    /// The script's line.
    pub fn line(&self) -> u32 {
        self.line
    }

    /// Whether the effect may change something.
    pub fn is_mutating(&self) -> bool {
        self.mutating
    }

    /// Whether the policy names the URL's host, so that a private address may be reached.
    pub fn names_host(&self) -> bool {
        self.decision.vouches(Terms::is_host_named)
    }

    /// The policy's decision, for the credentials and environment in its terms.
    pub fn decision(&self) -> &CapabilityDecision {
        &self.decision
    }

    /// For a write to a file or a memory key: the labels to keep with it.
    pub fn carried(&self) -> &Provenance {
        &self.carried
    }

    /// For a rename: destination paths, each with the labels that its content had by virtue of its old path.
    /// They are to be kept besides those stored for the old path, or a rename would launder a `.env` file.
    pub fn moved(&self) -> &[(String, Provenance)] {
        &self.moved
    }

    /// The request that was allowed, with its labels as `table`, the machine's, explains them.
    pub fn request<'a>(&'a self, table: &'a LabelTable) -> CapabilityRequest<'a> {
        let request = CapabilityRequest::new(self.builtin, &self.operation);
        request
            .with_flow(&self.flow, table)
            .mutating(self.mutating)
            .at(self.line)
            .in_call(Some(self.ticket.0))
    }

    /// What `layers` say today to all the requests that this was given for. If they no longer vouch
    /// that it changes nothing, it is mutating from now on.
    pub fn judge_again(&mut self, layers: Layers<'_>, table: &LabelTable) -> Option<Judgement> {
        let judgement = layers.judge_all(self.requests.all(self.request(table), table))?;
        self.mutating |= judgement.mutating;
        Some(judgement)
    }
}

impl core::fmt::Debug for Permit {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "Permit({} #{})", self.builtin, self.ticket.0)
    }
}
