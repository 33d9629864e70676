//! Labels in the form that outlives a run.

use alloc::{string::String, vec::Vec};
use core::fmt;

use serde::{Deserialize, Serialize};

/// A place that data came from, and the labels that it gives.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    origin: String,
    labels: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
}

impl Source {
    /// A source called `origin`, such as `tool web_fetch`, that gives `labels`.
    pub fn new<L: Into<String>>(origin: impl Into<String>, labels: impl IntoIterator<Item = L>) -> Self {
        let mut labels: Vec<String> = labels.into_iter().map(Into::into).collect();
        labels.sort();
        labels.dedup();
        Self { origin: origin.into(), labels, line: None }
    }

    pub(crate) fn at(mut self, line: Option<u32>) -> Self {
        self.line = line;
        self
    }

    /// What the source is called, such as `tool web_fetch`.
    pub fn origin(&self) -> &str {
        &self.origin
    }

    /// The labels that it gives, sorted.
    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// Whether it gives `label`.
    pub fn has(&self, label: &str) -> bool {
        self.labels.iter().any(|own| own == label)
    }

    /// The script line that first received data from it.
    pub fn line(&self) -> Option<u32> {
        self.line
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.origin)?;
        self.line.map_or(Ok(()), |line| write!(f, " (line {line})"))
    }
}

/// All the sources of a piece of data. Files and memory keys keep one.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Provenance(Vec<Source>);

impl Provenance {
    /// Beyond this many sources, further ones lose their origin and keep their labels, so that a file
    /// appended to by run after run has a record of bounded size.
    const MOST_ORIGINS: usize = 64;

    /// No sources.
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    /// The sources.
    pub fn sources(&self) -> &[Source] {
        &self.0
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether any source gives `label`.
    pub fn has(&self, label: &str) -> bool {
        self.0.iter().any(|source| source.has(label))
    }

    /// Every label, sorted, once each.
    pub fn labels(&self) -> Vec<&str> {
        let mut labels: Vec<&str> = self.0.iter().flat_map(Source::labels).map(String::as_str).collect();
        labels.sort_unstable();
        labels.dedup();
        labels
    }

    /// Adds a source, unless it is there already or gives no label.
    #[doc(hidden)]
    pub fn add(&mut self, source: Source) {
        let known = |all: &[Source], new: &Source| {
            all.iter().any(|own| own.origin == new.origin && own.labels == new.labels)
        };
        if source.labels.is_empty() || known(&self.0, &source) {
            return;
        }
        let crowded = self.0.len() >= Self::MOST_ORIGINS;
        let source = if crowded { Source::new("other sources", source.labels) } else { source };
        if !known(&self.0, &source) {
            self.0.push(source);
        }
    }

    /// Adds all the sources of `other`.
    #[doc(hidden)]
    pub fn join(&mut self, other: &Self) {
        other.0.iter().cloned().for_each(|source| self.add(source));
    }
}

impl FromIterator<Source> for Provenance {
    fn from_iter<I: IntoIterator<Item = Source>>(sources: I) -> Self {
        let mut all = Self::new();
        sources.into_iter().for_each(|source| all.add(source));
        all
    }
}
