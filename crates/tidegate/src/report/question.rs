//! What an approver is shown.

use std::collections::HashSet;
use std::fmt;

use serde::{Deserialize, Serialize};
use tidegate_capability::{Capability, Provenance, SECRET, Source};

use super::request::shortened;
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) called: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) diff: Option<String>,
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

    /// What the script called, such as `Path.write_text`. The request names the builtin beneath that.
    pub fn called(&self) -> &str {
        self.called.as_deref().unwrap_or(&self.request.builtin)
    }

    /// For a write that replaces a text file: a unified diff, which is empty if nothing would change. There
    /// is none if either side is secret or over 1 MiB. Escape it before it reaches a terminal.
    pub fn diff(&self) -> Option<&str> {
        self.diff.as_deref()
    }

    /// A file's content is set out as lines, each behind a margin that the content can't imitate.
    fn write_argument(&self, f: &mut fmt::Formatter<'_>, argument: &ArgumentRecord) -> fmt::Result {
        let is_content = self.request.capability == Capability::FsWrite && argument.name == "content";
        let text = argument.value.as_bytes().filter(|_| is_content).map(str::from_utf8);
        let (heading, text) = match (self.diff(), text) {
            _ if argument.sources.has(SECRET) => return write!(f, "\n  argument {argument}"),
            (_, None) => return write!(f, "\n  argument {argument}"),
            (_, Some(Err(_))) => ("is not text", ""),
            (Some(""), _) => ("is what the file holds already", ""),
            (Some(diff), _) => ("changes the file like this:", diff),
            (None, Some(Ok(""))) => ("is empty", ""),
            (None, Some(Ok(text))) if self.request.builtin == "append_file" => {
                ("adds this to the file:", text)
            }
            (None, Some(Ok(text))) => ("is this:", text),
        };
        let bytes = argument.value.as_bytes().map_or(0, <[u8]>::len);
        let plural = if bytes == 1 { "" } else { "s" };
        write!(f, "\n  argument {} ({bytes} byte{plural}) {heading}", argument.heading())?;
        let (shown, note) = shortened(text);
        shown
            .split_terminator('\n')
            .try_for_each(|line| write!(f, "\n  | {}", Printable(line.replace('\t', "    "))))?;
        note.iter().try_for_each(|note| write!(f, "\n  {note}"))
    }
}

impl fmt::Display for Question {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let request = &self.request;
        write!(f, "the script asks for {} {}", request.capability, Printable(&request.target))?;
        self.called.iter().try_for_each(|called| write!(f, ", through {}", Printable(called)))?;
        if let Some(rule) = self.nearest_rule.as_ref().filter(|_| !self.flagged.is_empty()) {
            let names = Printable(self.flagged.join(", "));
            write!(f, "\n  flagged: {names} (not covered by {})", Printable(rule))?;
        }
        write!(f, "\n  line {}: {}", request.line, Printable(&self.code))?;
        if let Some(reason) = &request.reason {
            write!(f, "\n  why: {}", Printable(reason))?;
        }
        if !self.seen.is_empty() {
            write!(f, "\n  it has seen: {}", Sources(self.seen()))?;
        }
        let flagged: HashSet<&String> = self.flagged.iter().collect();
        let (first, rest): (Vec<_>, Vec<_>) =
            self.arguments.iter().partition(|argument| flagged.contains(&argument.name));
        first.into_iter().chain(rest).try_for_each(|argument| self.write_argument(f, argument))
    }
}
