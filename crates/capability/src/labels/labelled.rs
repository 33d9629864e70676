//! Data with labels on the whole, or on single fields.

use alloc::{string::String, vec::Vec};

use serde::{Deserialize, Serialize};

use super::{Provenance, Source};
use crate::data::{Data, exact};

/// Data, and the labels on its parts. Its serde form loses nothing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Labelled {
    #[serde(with = "exact")]
    data: Data,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    marks: Vec<Mark>,
    #[serde(default, skip_serializing_if = "core::ops::Not::not")]
    vouched: bool,
}

/// The labels on one part of some data, and on everything inside that part.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    at: Vec<String>,
    source: Source,
}

impl Mark {
    /// The keys and indices that lead to the part; `*` stands for every one. Empty for the whole.
    pub fn at(&self) -> &[String] {
        &self.at
    }

    /// The source. An empty origin stands for whatever delivers the data: the tool, or the input.
    pub fn source(&self) -> &Source {
        &self.source
    }
}

impl Labelled {
    /// `data`, with no labels but those that its source gives by default.
    pub fn new(data: impl Into<Data>) -> Self {
        Self { data: data.into(), marks: Vec::new(), vouched: false }
    }

    /// Puts `label` on the whole.
    #[must_use]
    pub fn label(self, label: &str) -> Self {
        self.label_at([""; 0], label)
    }

    /// Puts `label` on the part that `path` leads to, such as `["mails", "*", "body"]`.
    #[must_use]
    pub fn label_at<S: Into<String>>(self, path: impl IntoIterator<Item = S>, label: &str) -> Self {
        self.mark(path.into_iter().map(Into::into).collect(), Source::new("", [label]))
    }

    /// Drops the source's default label, such as a tool's `untrusted`: the labels given here say it all.
    #[must_use]
    pub fn vouched(mut self) -> Self {
        self.vouched = true;
        self
    }

    /// Puts stored sources on the whole.
    #[must_use]
    #[doc(hidden)]
    pub fn with_provenance(self, provenance: &Provenance) -> Self {
        provenance.sources().iter().fold(self, |all, source| all.mark(Vec::new(), source.clone()))
    }

    /// Says that the part at `at` came from `source`.
    #[must_use]
    #[doc(hidden)]
    pub fn mark(mut self, at: Vec<String>, source: Source) -> Self {
        self.marks.push(Mark { at, source });
        self
    }

    /// The data.
    pub fn data(&self) -> &Data {
        &self.data
    }

    /// The data, without its labels.
    pub fn into_data(self) -> Data {
        self.data
    }

    /// The labelled parts.
    #[doc(hidden)]
    pub fn marks(&self) -> &[Mark] {
        &self.marks
    }

    /// Whether [`vouched`](Self::vouched) was called.
    pub fn is_vouched(&self) -> bool {
        self.vouched
    }

    /// The sources of all parts.
    pub fn provenance(&self) -> Provenance {
        self.marks.iter().map(|mark| mark.source.clone()).collect()
    }

    /// The same labels on other data, for a store that keeps the two apart.
    #[doc(hidden)]
    #[must_use]
    pub fn map(mut self, change: impl FnOnce(Data) -> Data) -> Self {
        self.data = change(self.data);
        self
    }
}

impl From<Data> for Labelled {
    fn from(data: Data) -> Self {
        Self::new(data)
    }
}
