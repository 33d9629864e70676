//! A question that a suspended run waits on.

use super::Run;
use crate::journal::now_ms;
use crate::run::shared::Shared;
use crate::{Question, Report};

pub(crate) struct Waiting {
    pub(crate) question: Question,
    pub(crate) asked_ms: u64,
    /// The setting of the runtime that suspended the run.
    pub(crate) approval_ttl_ms: u64,
}

impl Run {
    /// What this run waits on from now, if `report` says that it was suspended.
    pub(crate) fn waiting_after(&self, report: &Report) -> Option<Waiting> {
        let question = report.question()?.clone();
        Some(Waiting { question, asked_ms: now_ms(), approval_ttl_ms: self.approval_ttl_ms() })
    }

    /// How long a question of this run can be approved for.
    pub(super) fn approval_ttl_ms(&self) -> u64 {
        let own = self.limits.approval_time.and_then(|time| u64::try_from(time.as_millis()).ok());
        own.unwrap_or(u64::MAX).min(self.host.shared.approval_ttl_ms())
    }
}

impl Waiting {
    /// Whoever resumes the run can shorten the question's life, and can't lengthen it.
    pub(crate) fn has_expired(&self, resumer: &Shared) -> bool {
        now_ms().saturating_sub(self.asked_ms) >= self.approval_ttl_ms.min(resumer.approval_ttl_ms())
    }
}
