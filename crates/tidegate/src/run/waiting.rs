//! A question that a suspended run waits on.

use crate::Question;
use crate::journal::now_ms;
use crate::shared::Shared;

pub(crate) struct Waiting {
    pub(crate) question: Question,
    pub(super) asked_ms: u64,
    /// The setting of the runtime that suspended the run.
    pub(super) approval_ttl_ms: u64,
}

impl Waiting {
    pub(crate) fn from_now(question: Question, shared: &Shared) -> Self {
        Self { question, asked_ms: now_ms(), approval_ttl_ms: shared.approval_ttl_ms() }
    }

    /// Whoever resumes the run can shorten the question's life, and can't lengthen it.
    pub(crate) fn has_expired(&self, resumer: &Shared) -> bool {
        now_ms().saturating_sub(self.asked_ms) >= self.approval_ttl_ms.min(resumer.approval_ttl_ms())
    }
}
