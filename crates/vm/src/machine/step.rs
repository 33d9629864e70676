//! What a machine stops for, and how a run ends.

use alloc::{boxed::Box, string::String};

use serde::{Deserialize, Serialize};
use tidegate_capability::{Labelled, Limit, Provenance};

use crate::gate::{Need, Permit, Ticket};

/// Why [`Machine::run`](super::Machine::run) returned. After any but the last, call it again.
#[derive(Debug)]
pub enum Step {
    /// Start this effect, and give its outcome to [`complete`](super::Machine::complete), now or later.
    Effect(Box<Permit>),
    /// A person must agree: see [`question`](super::Machine::question). Nothing runs until the
    /// [`answer`](super::Machine::answer).
    Question(Ticket),
    /// The script no longer waits for this effect, which may be cancelled. An outcome for it is ignored.
    Abandoned(Ticket),
    /// Nothing can run until an outcome or an answer arrives.
    Blocked,
    /// The script has computed for a while: a chance for an async host to yield.
    Slice,
    /// The run is over. Unless a limit ended it, no effect is in flight but abandoned ones.
    Finished(Ending),
}

impl From<Need> for Step {
    fn from(need: Need) -> Self {
        match need {
            Need::Effect(permit) => Self::Effect(permit),
            Need::Answer(ticket) => Self::Question(ticket),
            Need::Abandon(ticket) => Self::Abandoned(ticket),
            Need::Patience => Self::Blocked,
        }
    }
}

/// How a run ended. Secrets have been replaced throughout.
pub type Ending = Result<Completion, Box<Failure>>;

/// A clean end, also by `sys.exit(0)`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Completion {
    /// The value of the last expression, with a mark on each labelled part. A part that is not plain data
    /// is given as text.
    pub value: Labelled,
    /// Its `repr`, if the entry wanted that and the value is not `None`.
    pub repr: Option<String>,
    /// The value with a note in place of each part that is withheld from a model, if any is.
    pub for_model: Option<Labelled>,
}

/// Any other end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub kind: FailureKind,
    /// The exception's class, or `LimitExceeded`.
    pub class: String,
    pub message: String,
    /// The script's line.
    pub line: Option<u32>,
    /// The whole error for display: traceback, source line with a caret, class and message.
    pub rendered: String,
    /// The labels on the message.
    pub labels: Provenance,
    /// What a model reads in place of `rendered`, with the labels on that, if either is different.
    pub for_model: Option<Labelled>,
}

/// What kind of thing ended a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    /// An uncaught exception, `sys.exit` with a fault, or a call that was never awaited.
    Error,
    /// An uncaught denial of this call. A script's own `PermissionError` is not one.
    Denied(Ticket),
    Limit(Limit),
}
