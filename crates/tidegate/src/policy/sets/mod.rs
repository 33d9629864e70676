//! Sets of values that a trusted party supplied: the operator, the user, the host or a trusted tool.

mod mentions;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

pub(crate) use mentions::mentions;
use serde::{Deserialize, Serialize};
use tidegate_capability::Data;

use super::pattern::addresses;
use crate::boundary::path_names::fold;

/// The set that the user's own words feed.
pub(crate) const USER: &str = "user";

/// A set takes no more values than this, and none that is longer.
pub(crate) const MOST_MEMBERS: usize = 10_000;
pub(crate) const LONGEST_MEMBER: usize = 2048;

/// The values that were added to each set, in the form that [`member`] gives. None is a pattern.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Sets(BTreeMap<String, BTreeSet<String>>);

impl Sets {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Adds a value, if it is text or a number. Says whether it was one that a set can hold.
    pub fn add(&mut self, set: &str, value: &Data) -> bool {
        member(value).map(|member| self.insert(set, member.into_owned())).is_some()
    }

    /// Adds what the user mentions in `words`.
    pub fn add_words(&mut self, words: &str) {
        mentions(words, &mut |found| _ = self.add(USER, &found.into()));
    }

    pub fn insert(&mut self, set: &str, member: String) {
        let members = self.0.entry(set.to_owned()).or_default();
        if members.len() < MOST_MEMBERS {
            members.insert(member);
        }
    }

    pub fn join(&mut self, other: &Self) {
        for (set, members) in &other.0 {
            members.iter().for_each(|member| self.insert(set, member.clone()));
        }
    }

    /// Whether joining `other` would change nothing.
    pub fn covers(&self, other: &Self) -> bool {
        other.0.iter().all(|(set, theirs)| self.0.get(set).is_some_and(|ours| ours.is_superset(theirs)))
    }

    /// `loosely` is for a deny: it takes other spellings, and any value that a full set may have missed.
    pub fn holds(&self, set: &str, value: &Data, loosely: bool) -> bool {
        let Some(members) = self.0.get(set) else { return false };
        match (member(value), loosely) {
            (Some(member), false) => members.contains(&*member),
            (None, _) => loosely && value.as_str() != Some(""),
            (Some(member), true) => {
                let folded = fold(member.trim());
                let spellings: BTreeSet<&str> =
                    addresses(&folded).filter(|part| is_address(part)).chain([&*folded]).collect();
                members.len() >= MOST_MEMBERS || members.iter().any(|own| spellings.contains(&*fold(own)))
            }
        }
    }
}

/// The form in which sets compare a value: a number is its digits, and a mail address is in lower case.
pub(crate) fn member(value: &Data) -> Option<Cow<'_, str>> {
    Some(match value {
        Data::Text(text) if text.is_empty() || text.len() > LONGEST_MEMBER => return None,
        Data::Text(text) if is_address(text) => text.to_ascii_lowercase().into(),
        Data::Text(text) => text.into(),
        Data::Int(number) => number.to_string().into(),
        Data::BigInt(number) if number.bits() <= 1024 => number.to_string().into(),
        Data::Float(number) if number.is_finite() => number.to_string().into(),
        _ => return None,
    })
}

/// Whether `text` is one mail address, and nothing else.
pub(crate) fn is_address(text: &str) -> bool {
    let in_name = |c: char| c.is_alphanumeric() || "._%+-'=".contains(c);
    text.split_once('@')
        .is_some_and(|(name, host)| !name.is_empty() && name.chars().all(in_name) && is_dotted_name(host))
}

/// Whether `text` is words joined by dots, as a host's name is.
fn is_dotted_name(text: &str) -> bool {
    let is_word =
        |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    text.contains('.') && text.split('.').all(is_word)
}
