//! What an approver is shown.

use std::fmt;

use serde::{Deserialize, Serialize};
use tidegate_capability::{Provenance, Source};

use super::{ArgumentRecord, Printable, RequestRecord, Sources};

/// A request that waits for a person.
///
/// Its `Display` is ready for a terminal: every line is the runtime's own, and a script's text
/// can't start one, move the cursor, or hide or reorder characters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub(crate) id: String,
    #[serde(flatten)]
    pub(crate) request: RequestRecord,
    pub(crate) arguments: Vec<ArgumentRecord>,
    #[serde(default)]
    pub(crate) nearest_rule: Option<String>,
    #[serde(default)]
    pub(crate) flagged: Vec<String>,
    #[serde(default)]
    pub(crate) can_remember: bool,
    pub(crate) seen: Provenance,
    pub(crate) code: String,
}

impl Question {
    /// A keyed digest of the run, the request's place in it, and its exact arguments. Give it to
    /// [`RunOptions::answering`](crate::RunOptions::answering) to bind an answer to this question.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// What is wanted, at which line, and why the policy asks.
    pub fn request(&self) -> &RequestRecord {
        &self.request
    }

    /// The arguments in full, with their sources.
    pub fn arguments(&self) -> &[ArgumentRecord] {
        &self.arguments
    }

    /// The allow that came nearest to letting the request through, if other values could satisfy one.
    pub fn nearest_rule(&self) -> Option<&str> {
        self.nearest_rule.as_deref()
    }

    /// The names of the arguments that the nearest rule does not cover. With no such rule, all of them.
    pub fn flagged(&self) -> &[String] {
        &self.flagged
    }

    /// Whether an answer can extend to later requests. Where a secret or a budget is at stake it can't,
    /// and any approval is of this one request.
    pub fn can_remember(&self) -> bool {
        self.can_remember
    }

    /// Every labelled source that the run had received data from.
    pub fn seen(&self) -> &[Source] {
        self.seen.sources()
    }

    /// The text of the script's line.
    pub fn code(&self) -> &str {
        &self.code
    }
}

impl fmt::Display for Question {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let request = &self.request;
        write!(f, "the script asks for {} {}", request.capability, Printable(&request.target))?;
        write!(f, "\n  line {}: {}", request.line, Printable(&self.code))?;
        if let Some(reason) = &request.reason {
            write!(f, "\n  why: {}", Printable(reason))?;
        }
        if !self.seen.is_empty() {
            write!(f, "\n  it has seen: {}", Sources(self.seen()))?;
        }
        self.arguments.iter().try_for_each(|argument| write!(f, "\n  argument {argument}"))
    }
}
