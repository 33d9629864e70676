//! Asking a person.

use std::sync::Arc;

use crate::threads::BoxFuture;
use crate::{Cancellation, Question};

/// What is said to a [`Question`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Answer {
    /// Yes, to this one request.
    Approve,
    /// Yes, and also to this run's later requests with the same capability, target, rule and labels.
    ApproveAlike,
    /// No. The script gets a `PermissionError`.
    Deny,
    /// Not now: the run ends as suspended, to be resumed later.
    Suspend,
    /// Yes, and the [flagged](Question::flagged) values count as matching for the rest of the session,
    /// or else the run. With no nearest rule, that goes for this very request, with all its arguments.
    ApproveAndRemember,
}

/// Answers the requests that a policy asks about. A closure is one.
///
/// It is called on a pooled thread, with one question of a run at a time. It has the run's
/// remaining time: silence denies, and so does a panic.
pub trait Approver: Send + Sync {
    /// Answers `question`, unless `cancellation` says that it is too late.
    fn approve(&self, question: &Question, cancellation: &Cancellation) -> Answer;

    /// Who answers, for the journal.
    fn name(&self) -> &str {
        HOST
    }
}

impl<F: Fn(&Question, &Cancellation) -> Answer + Send + Sync> Approver for F {
    fn approve(&self, question: &Question, cancellation: &Cancellation) -> Answer {
        self(question, cancellation)
    }
}

/// The approver's name, where the host gives none.
pub(crate) const HOST: &str = "host";

/// Where a run's questions go.
#[derive(Clone)]
pub(crate) enum AnyApprover {
    Blocking(Arc<dyn Approver>),
    Async(Arc<dyn Fn(Question) -> BoxFuture<Answer> + Send + Sync>),
}

impl AnyApprover {
    pub(crate) fn from_async<F: Future<Output = Answer> + Send + 'static>(
        approver: impl Fn(Question) -> F + Send + Sync + 'static,
    ) -> Self {
        Self::Async(Arc::new(move |question| Box::pin(approver(question))))
    }

    pub(crate) fn name(&self) -> &str {
        match self {
            Self::Blocking(approver) => approver.name(),
            Self::Async(_) => HOST,
        }
    }
}
