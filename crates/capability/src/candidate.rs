//! The allows that could have let a request through, and what each found wanting.

use alloc::{format, string::String, sync::Arc, vec::Vec};

use crate::Terms;

/// An allow whose target matches a request. Its conditions may not.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Candidate {
    /// Its name, if it is a rule of a file.
    pub rule: Option<Arc<str>>,
    /// Stands for all that it says, wherever in the file it is written.
    pub fingerprint: Option<Arc<str>>,
    /// What it would vouch for.
    pub terms: Terms,
    /// How many conditions it puts on arguments.
    pub conditions: usize,
    /// Those that failed.
    pub unmet: Vec<Unmet>,
}

/// An argument that keeps a rule from matching.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Unmet {
    /// Its name.
    pub argument: String,
    /// What the rule wants, such as ``where `amount` is at most 1000``.
    pub wanted: String,
    /// The positions of the items that failed, if each is tested by itself. A lone value is item 0.
    pub items: Option<Vec<usize>>,
}

impl Candidate {
    /// The conditions that failed, and the rule's name. `None` if there is nothing to tell.
    pub fn shortfall(&self) -> Option<String> {
        const MOST_SHOWN: usize = 4;

        let rule = self.rule.as_deref().filter(|_| !self.unmet.is_empty())?;
        let wanted: Vec<&str> = self.unmet.iter().take(MOST_SHOWN).map(|unmet| &*unmet.wanted).collect();
        Some(format!("{} ({rule})", wanted.join(" and ")))
    }
}
