//! JSON Schema, as far as the descriptions of tools use it.
//!
//! Types, `enum`, `const`, bounds, `pattern`, properties, items, the combinators, `if` and local
//! `$ref`s are enforced. `format`, remote references and unknown keywords only annotate, and so
//! does a `pattern` that needs backtracking: a schema never refuses what it can't judge.

mod check;

use std::collections::HashMap;
use std::sync::Arc;

use regex_automata::meta::Regex;
use serde_json::Value;

/// A JSON Schema, ready to validate with.
#[derive(Clone, Debug)]
pub(crate) struct Schema(Arc<Compiled>);

#[derive(Debug)]
struct Compiled {
    root: Value,
    patterns: HashMap<String, Regex>,
}

/// Where a value departs from a schema, and how. It never quotes the value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{} {problem}", if path.is_empty() { "the value".to_owned() } else { format!("`{path}`") })]
pub(crate) struct Mismatch {
    path: String,
    problem: String,
}

impl Schema {
    /// Prepares a schema.
    pub fn new(root: Value) -> Self {
        let patterns = patterns_in(&root);
        Self(Arc::new(Compiled { root, patterns }))
    }

    /// Checks a value, and gives the first thing wrong with it.
    pub fn validate(&self, value: &Value) -> Result<(), Mismatch> {
        check::validate(&self.0, value, &[])
    }

    /// Checks an object of arguments in which those named in `unknown` are present, but have
    /// values that only a run can tell. It fails only if no such values could make it pass.
    pub(crate) fn validate_known(&self, arguments: &Value, unknown: &[&str]) -> Result<(), Mismatch> {
        check::validate(&self.0, arguments, unknown)
    }
}

fn patterns_in(root: &Value) -> HashMap<String, Regex> {
    let mut patterns = HashMap::new();
    let mut pending = vec![root];
    while let Some(node) = pending.pop() {
        let own = node.get("pattern").and_then(Value::as_str);
        let of_keys = node.get("patternProperties").and_then(Value::as_object);
        for text in own.into_iter().chain(of_keys.into_iter().flat_map(|map| map.keys().map(String::as_str)))
        {
            patterns.extend(Regex::new(text).ok().map(|regex| (text.to_owned(), regex)));
        }
        match node {
            Value::Array(items) => pending.extend(items),
            Value::Object(fields) => pending.extend(fields.values()),
            _ => {}
        }
    }
    patterns
}
