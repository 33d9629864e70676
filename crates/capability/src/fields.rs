//! What a policy says about the parts of a result.

use alloc::{string::String, vec::Vec};

use serde::{Deserialize, Serialize};

use crate::{Data, UNTRUSTED};

/// The labels for one part of a result, and the set that its values join.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct FieldRule {
    /// The keys and indices that lead to the part; `*` stands for every one. Empty for the whole.
    pub at: Vec<String>,
    /// The labels to put on it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<String>,
    /// Whether the capability's own label is left off it, and off the way to it.
    pub replace_defaults: bool,
    /// The set that its values join.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adds_to: Option<String>,
}

impl FieldRule {
    /// Puts `labels` on the part at `path`, such as `*.email`, in place of the default.
    pub fn new(path: &str, labels: &[String]) -> Self {
        Self {
            at: path.split('.').filter(|_| !path.is_empty()).map(String::from).collect(),
            labels: labels.into(),
            replace_defaults: !labels.iter().any(|label| label == UNTRUSTED),
            adds_to: None,
        }
    }

    /// Whether this part and the one at `path` may have a value in common.
    pub fn overlaps(&self, path: &[String]) -> bool {
        self.at.iter().zip(path).all(|(ours, theirs)| ours == theirs || ours == "*" || theirs == "*")
    }

    /// Gives `visit` each value without parts that lies in this part of `data`.
    pub fn visit<'a>(&self, data: &'a Data, visit: &mut impl FnMut(&'a Data)) {
        walk(data, &self.at, visit);
    }
}

fn walk<'a>(data: &'a Data, path: &[String], visit: &mut impl FnMut(&'a Data)) {
    let (step, rest) = path.split_first().map_or(("*", path), |(step, rest)| (step.as_str(), rest));
    match data {
        Data::List(items) if step == "*" => items.iter().for_each(|item| walk(item, rest, visit)),
        Data::List(items) => step
            .parse()
            .ok()
            .and_then(|at: usize| items.get(at))
            .iter()
            .for_each(|item| walk(item, rest, visit)),
        Data::Map(fields) => {
            let reached = fields.iter().filter(|(key, _)| step == "*" || step == key);
            reached.for_each(|(_, value)| walk(value, rest, visit));
        }
        value if path.is_empty() => visit(value),
        _ => {}
    }
}
