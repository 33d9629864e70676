//! What happens in a run, as hosts and operators see it.

use std::fmt;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use tidegate_capability::Provenance;

use crate::report::{Printable, Sources};

use crate::{ArgumentRecord, Failure, Question, RequestRecord, Status};

/// One step of a run, live or from its journal. It holds no secret and no effect's result.
///
/// Through serde it is one line of JSON Lines; its `Display` is for a person, and safe in a terminal.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Event {
    pub(crate) run_id: String,
    pub(crate) session: Option<String>,
    pub(crate) time_ms: u64,
    #[serde(flatten)]
    pub(crate) kind: EventKind,
}

impl Event {
    /// The run that it belongs to.
    pub fn run_id(&self) -> &str {
        &self.run_id
    }

    /// The named session that its run is an entry of.
    pub fn session(&self) -> Option<&str> {
        self.session.as_deref()
    }

    /// When it happened.
    pub fn time(&self) -> SystemTime {
        UNIX_EPOCH + Duration::from_millis(self.time_ms)
    }

    /// What happened.
    pub fn kind(&self) -> &EventKind {
        &self.kind
    }
}

/// What an [`Event`] says. In JSON the variant is the `event` field.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
#[non_exhaustive]
pub enum EventKind {
    /// The run began.
    #[non_exhaustive]
    Started {
        /// The script's name.
        name: String,
        /// Who sent it to the service, if it came that way.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        principal: Option<String>,
        /// The script.
        source: String,
        /// The globals that it was given.
        inputs: Vec<ArgumentRecord>,
        /// What its author had read.
        author: Provenance,
        /// The folder that its paths are relative to.
        workspace: Option<String>,
        /// The digest of the [`Policy`](crate::Policy), if there is one. A store
        /// [keeps its text](crate::Runtime::recorded_policy).
        policy_digest: Option<String>,
        /// The protections that were off.
        unprotected: Vec<String>,
    },
    /// The gate decided on a request.
    #[non_exhaustive]
    Requested {
        /// The number of the governed call. One call can make several requests.
        call: u64,
        /// The request, the decision and the deciding rule.
        #[serde(flatten)]
        request: RequestRecord,
        /// Its arguments, with long ones cut short.
        arguments: Vec<ArgumentRecord>,
        /// The labels on all that the run had received.
        seen_labels: Vec<String>,
    },
    /// A question was answered.
    #[non_exhaustive]
    Answered {
        /// The question's id.
        question: String,
        /// Whether the answer was yes.
        approved: bool,
        /// Who gave it. Nobody did, if it went unanswered or had expired.
        approver: Option<String>,
        /// Whether the flagged values were approved for the rest of the session or run.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        remembered: bool,
    },
    /// An effect that may change something, or take a while, is about to be performed.
    #[non_exhaustive]
    Attempted {
        /// The number of the governed call.
        call: u64,
        /// What it is, such as `tool.invoke send (line 3)`.
        what: String,
        /// Whether it may change something. If so, this record was synced first, and the effect
        /// is never tried again.
        mutating: bool,
    },
    /// An effect came to an end.
    #[non_exhaustive]
    Finished {
        /// The number of the governed call.
        call: u64,
        /// `ok`, the class of its error, `retarget`, `refused`, `limit` or `abandoned`.
        outcome: String,
        /// The labels on its result.
        labels: Vec<String>,
    },
    /// The run stopped to wait for an answer.
    #[non_exhaustive]
    Suspended {
        /// What it waits on.
        question: Box<Question>,
        /// How long the question can be approved for.
        approval_ttl_ms: u64,
    },
    /// The run was taken up again.
    #[non_exhaustive]
    Resumed {
        /// The digest of the policy file that now applies.
        policy_digest: Option<String>,
        /// The protections that are now off.
        unprotected: Vec<String>,
    },
    /// The run ended.
    #[non_exhaustive]
    Ended {
        /// How.
        status: Status,
        /// Why, unless it completed.
        error: Option<Failure>,
    },
    /// The run's staged writes reached the real files.
    #[non_exhaustive]
    Applied {
        /// The paths that changed.
        paths: Vec<String>,
    },
    /// The run's staged writes were dropped.
    #[non_exhaustive]
    Discarded {
        /// The paths that they would have changed.
        paths: Vec<String>,
    },
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kind.fmt(f)
    }
}

impl fmt::Display for EventKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Started { name, principal, source, inputs, author, policy_digest, unprotected, .. } => {
                write!(f, "started {}", Printable(name))?;
                principal.iter().try_for_each(|principal| write!(f, " for {}", Printable(principal)))?;
                write_terms(f, policy_digest.as_deref(), unprotected)?;
                if !author.is_empty() {
                    write!(f, "\n    its author had read: {}", Sources(author.sources()))?;
                }
                inputs.iter().try_for_each(|input| write!(f, "\n    input {input}"))?;
                (1..).zip(source.lines()).try_for_each(|(number, line)| {
                    write!(f, "\n  {number:>4} | {}", Printable(line.replace('\t', "    ")))
                })
            }
            Self::Requested { call, request, arguments, .. } => {
                write!(f, "call {call}: {request}")?;
                request.rule.iter().try_for_each(|rule| write!(f, "\n    by {}", Printable(rule)))?;
                arguments.iter().try_for_each(|argument| write!(f, "\n    {argument}"))
            }
            Self::Answered { remembered: true, approver: Some(approver), .. } => {
                write!(f, "approved by {}, and remembered", Printable(approver))
            }
            Self::Answered { approved, approver: Some(approver), .. } => {
                write!(f, "{} by {}", if *approved { "approved" } else { "refused" }, Printable(approver))
            }
            Self::Answered { .. } => f.write_str("refused for want of an answer"),
            Self::Attempted { call, what, .. } => write!(f, "call {call} begins: {}", Printable(what)),
            Self::Finished { call, outcome, labels } => {
                write!(f, "call {call} ends: {}", Printable(outcome))?;
                if labels.is_empty() { Ok(()) } else { write!(f, " [{}]", Printable(labels.join(", "))) }
            }
            Self::Suspended { question, .. } => write!(f, "suspended: {question}"),
            Self::Resumed { policy_digest, unprotected } => {
                f.write_str("resumed")?;
                write_terms(f, policy_digest.as_deref(), unprotected)
            }
            Self::Ended { status, error: None } => write!(f, "ended: {status}"),
            Self::Ended { status, error: Some(error) } => {
                write!(f, "ended: {status}: {}: {}", Printable(&error.kind), Printable(&error.message))
            }
            Self::Discarded { paths } => write!(f, "discarded: {}", Printable(paths.join(", "))),
            Self::Applied { paths } => write!(f, "applied: {}", Printable(paths.join(", "))),
        }
    }
}

fn write_terms(f: &mut fmt::Formatter<'_>, policy: Option<&str>, unprotected: &[String]) -> fmt::Result {
    policy.iter().try_for_each(|digest| write!(f, " under policy {digest:.12}"))?;
    unprotected.iter().try_for_each(|protection| write!(f, "\n    unprotected: {}", Printable(protection)))
}
