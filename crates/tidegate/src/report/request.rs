//! A request as it is remembered: with its answer, and without its secrets.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tidegate_capability::{Argument, Capability, Data, Judge, Provenance, Source, Verdict};

use super::Printable;

/// One request that a script made, and what the gate said.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RequestRecord {
    pub(crate) builtin: String,
    pub(crate) capability: Capability,
    pub(crate) target: String,
    pub(crate) decision: Verdict,
    pub(crate) reason: Option<String>,
    pub(crate) line: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) rule: Option<Arc<str>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) approver: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) by: Option<Judge>,
}

impl RequestRecord {
    /// The governed builtin, such as `write_file`.
    pub fn builtin(&self) -> &str {
        &self.builtin
    }

    /// The authority that it needed.
    pub fn capability(&self) -> Capability {
        self.capability
    }

    /// The path, URL or name; `[secret]` if it carried one; empty if there is none.
    pub fn target(&self) -> &str {
        &self.target
    }

    /// The answer. In a report, `ask` means that nobody has answered yet.
    pub fn decision(&self) -> Verdict {
        self.decision
    }

    /// Why it was refused or asked about.
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }

    /// The script's line.
    pub fn line(&self) -> u32 {
        self.line
    }

    /// The rule that decided.
    pub fn rule(&self) -> Option<&str> {
        self.rule.as_deref()
    }

    /// The layer that had the last word; none if the request could not be journalled.
    pub fn by(&self) -> Option<Judge> {
        self.by
    }

    /// Who answered, if somebody was asked.
    pub fn approver(&self) -> Option<&str> {
        self.approver.as_deref()
    }
}

impl fmt::Display for RequestRecord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:5} {}", self.decision, self.capability)?;
        if !self.target.is_empty() {
            write!(f, " {}", Printable(&self.target))?;
        }
        write!(f, " (line {})", self.line)?;
        if let (Verdict::Allow, Some(approver)) = (self.decision, &self.approver) {
            return write!(f, ": approved ({})", Printable(approver));
        }
        self.reason.iter().try_for_each(|reason| write!(f, ": {}", Printable(reason)))
    }
}

/// One argument of a request, and where its data came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ArgumentRecord {
    pub(crate) name: String,
    pub(crate) value: Data,
    #[serde(default, skip_serializing_if = "Provenance::is_empty")]
    pub(crate) sources: Provenance,
}

impl ArgumentRecord {
    pub(crate) fn of(argument: &Argument<'_>) -> Self {
        Self {
            name: argument.shown_name().to_owned(),
            value: argument.shown().into_owned(),
            sources: argument.labels().to_provenance(),
        }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its value, or `[secret]` if it carried one.
    pub fn value(&self) -> &Data {
        &self.value
    }

    /// The labelled sources that flowed into it.
    pub fn sources(&self) -> &[Source] {
        self.sources.sources()
    }
}

impl ArgumentRecord {
    /// Its name and sources. They go before the value, so that nothing in the value can pass for them.
    pub(super) fn heading(&self) -> String {
        match self.sources() {
            [] => Printable(&self.name).to_string(),
            sources => format!("{} [{}]", Printable(&self.name), Sources(sources)),
        }
    }
}

impl fmt::Display for ArgumentRecord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let json = crate::tools::convert::show_json(&self.value);
        let (shown, note) = shortened(&json);
        write!(f, "{} = {}", self.heading(), Printable(shown))?;
        note.iter().try_for_each(|note| write!(f, " {note}"))
    }
}

/// As much of `text` as goes on a person's screen, and a warning if that is not all.
pub(super) fn shortened(text: &str) -> (&str, Option<String>) {
    const MOST_SHOWN: usize = 256 << 10;

    let (shown, rest) = text.split_at(text.floor_char_boundary(MOST_SHOWN));
    (shown, (!rest.is_empty()).then(|| format!("… and {} more bytes, which are NOT shown here", rest.len())))
}

/// Sources in words, such as `untrusted from tool fetch (line 2)`.
pub(crate) struct Sources<'a>(pub(crate) &'a [Source]);

impl fmt::Display for Sources<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let each: Vec<_> =
            self.0.iter().map(|source| format!("{} from {source}", source.labels().join(", "))).collect();
        Printable(each.join("; ")).fmt(f)
    }
}
