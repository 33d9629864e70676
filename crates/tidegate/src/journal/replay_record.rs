//! What a replay needs and nobody is shown: all that reached the script from outside.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tidegate_capability::{Labelled, Limits, Provenance};
use tidegate_vm::machine::{Judgement, Outcome, Registry, Ticket};

use super::{EventKind, Principal};
use crate::journal::budgets::Charge;
use crate::journal::protections::Protections;
use crate::policy::sets::Sets;
use crate::report::{Ending, ReportParts};

/// One link of a journal's chain.
#[derive(Serialize, Deserialize)]
pub(crate) struct Record {
    pub(crate) time_ms: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) event: Option<EventKind>,
    #[serde(default, rename = "cue", skip_serializing_if = "Option::is_none")]
    pub(crate) replay_record: Option<ReplayRecord>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ReplayRecord {
    Opening(Box<Opening>),
    /// The digest ties the judgement to one request, arguments and all.
    Judgement {
        digest: String,
        judgement: Judgement,
    },
    /// It comes before the call's judgement, unless the arguments were taken as they were written.
    Read {
        ticket: Ticket,
        read: Read,
    },
    #[serde(rename = "ruling")]
    Answer(RecordedAnswer),
    /// Outcomes are recorded in the order in which the script is given them.
    Outcome {
        ticket: Ticket,
        kept: StoredOutcome,
    },
    /// What a call was charged to budgets, just before its effect began.
    Charges {
        ticket: Ticket,
        charges: Vec<Charge>,
    },
    /// Additions to the staged work, in the effects' own format.
    Staged(Vec<String>),
    /// With `fuel` as its limit, a replay stops where a deadline did. There is none if the script
    /// never began.
    Ending {
        ending: Box<Ending>,
        fuel: Option<u64>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        parts: Option<ReportParts>,
    },
}

/// How a run began, apart from what its first event shows.
#[derive(Serialize, Deserialize)]
pub(crate) struct Opening {
    /// Exactly as it ran. The event's copy has credentials taken out.
    pub(crate) source: String,
    pub(crate) inputs: Vec<(String, Labelled)>,
    pub(crate) limits: Limits,
    /// Left out where it is the same as in the entry before.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) registry: Option<Arc<Registry>>,
    /// What a session with no name had when its variables began anew. No earlier entry is replayed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) protections: Option<Protections>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) notice: Option<String>,
    /// The id of the review that its writes join.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) review: Option<String>,
    pub(crate) shown_to_author: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) withholds: bool,
    pub(crate) wants_repr: bool,
    /// What the user and the host added.
    #[serde(default, skip_serializing_if = "Sets::is_empty")]
    pub(crate) sets: Sets,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) principal: Option<Principal>,
}

/// What came of reading a call's arguments.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Read {
    /// They don't fit, for this reason.
    Refused(String),
    /// They were judged in another form. It is not stored, since it may hold a secret.
    Rewritten { digest: String },
}

/// What came of a question.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct RecordedAnswer {
    /// Why the request was refused. `None` approves it.
    pub(crate) refusal: Option<String>,
    pub(crate) approver: Option<String>,
    /// Whether the approval extends to the run's later requests of the same kind.
    pub(crate) alike: bool,
    /// Whether the flagged values count as matching from now on.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) remember: bool,
    /// Their digests. A replay may have the arguments only as the script wrote them, not as they were judged.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) values: Vec<String>,
}

/// An outcome as the journal keeps it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum StoredOutcome {
    Whole(Outcome),
    /// A secret from a file or the environment, which a replay reads again.
    Withheld {
        digest: String,
        stored_labels: Provenance,
    },
}
