//! The conditions in `args`, and the `[sets]` that they can name.

use std::sync::Arc;

use toml::de::DeValue;

use super::node::Node;
use super::stated::Stated;
use crate::policy::pattern::{Alternative, ArgumentPattern, NamedSet, Number, Side, TextPattern};
use crate::policy::{Parts, PolicyError};

const CONDITION_KEYS: &[&str] = &["min", "max", "in", "starts", "optional"];

pub(super) fn argument(node: Node<'_>, side: Side, parts: &Parts) -> Result<ArgumentPattern, PolicyError> {
    let name = node.key.to_owned();
    let mut pattern = ArgumentPattern { name, alternatives: Vec::new(), starts: Vec::new(), optional: false };
    for item in node.at_least_one()? {
        if !item.value().is_table() {
            pattern.alternatives.push(value(item, side)?);
            continue;
        }
        let entries = item.table_of(&format!("in the condition on `{}`", node.key), CONDITION_KEYS)?;
        let entry = |key: &str| entries.iter().copied().find(|entry| entry.key == key);
        let optional = entry("optional").map(Node::flag).transpose()?.unwrap_or(false);
        pattern.optional |= optional;
        match (entry("in"), entry("starts"), entry("min").or(entry("max"))) {
            (Some(names), None, None) => {
                for name in names.at_least_one()? {
                    pattern.alternatives.push(Alternative::In(set_named(name, side, parts)?));
                }
            }
            (None, Some(words), None) => pattern.starts.push(start(words, side)?),
            (None, None, None) if optional => {}
            (None, None, _) => pattern.alternatives.push(range(item, &entries)?),
            _ => {
                let help = "for either of them, write a list, as in [{ in = [\"user\"] }, { max = 10 }]";
                return Err(item
                    .error("one table can have only one of `in`, `starts` and a range")
                    .with_help(help));
            }
        }
    }
    Ok(pattern)
}

fn value(item: Node<'_>, side: Side) -> Result<Alternative, PolicyError> {
    match item.value() {
        DeValue::String(text) => {
            TextPattern::new(text, side).map(Alternative::Text).map_err(|why| item.error(why))
        }
        DeValue::Boolean(flag) => Ok(Alternative::Flag(*flag)),
        DeValue::Integer(_) | DeValue::Float(_) => {
            number(item).map(|exact| Alternative::Range { min: Some(exact), max: Some(exact) })
        }
        DeValue::Table(_) => {
            range(item, &item.table_of(&format!("in the range of `{}`", item.key), &["min", "max"])?)
        }
        _ => Err(item.expected("a glob, a value, a list of those, or { min, max }")),
    }
}

fn start(words: Node<'_>, side: Side) -> Result<Vec<TextPattern>, PolicyError> {
    let word = |item: Node<'_>| TextPattern::new(item.text()?, side).map_err(|why| item.error(why));
    match words.at_least_one()?.as_slice() {
        [only] if only.text()?.contains(' ') && !only.text()?.contains('/') => Err(only
            .error("`starts` takes each word by itself")
            .with_help("write it as in [\"git\", \"diff\"]")),
        items => items.iter().copied().map(word).collect(),
    }
}

fn range(node: Node<'_>, bounds: &[Node<'_>]) -> Result<Alternative, PolicyError> {
    let bound = |key: &str| bounds.iter().find(|bound| bound.key == key).copied().map(number).transpose();
    match (bound("min")?, bound("max")?) {
        (None, None) => Err(node.error("a range needs a `min`, a `max` or both")),
        (Some(min), Some(max)) if min.compare(max).is_some_and(|order| order.is_gt()) => {
            Err(node.error(format!("no number is from {min} to {max}")))
        }
        (min, max) => Ok(Alternative::Range { min, max }),
    }
}

fn number(node: Node<'_>) -> Result<Number, PolicyError> {
    match node.value() {
        DeValue::Integer(_) => node.integer().map(Number::Whole),
        DeValue::Float(real) => {
            let real = real.as_str().parse().ok().filter(|real: &f64| !real.is_nan());
            real.map(Number::Real).ok_or_else(|| node.error("nothing compares with this number"))
        }
        _ => Err(node.expected("a number")),
    }
}

fn set_named(node: Node<'_>, side: Side, parts: &Parts) -> Result<Arc<NamedSet>, PolicyError> {
    let name = node.text()?;
    match (parts.sets.get(name), side) {
        (Some(set), Side::Grants) => Ok(Arc::clone(set)),
        (Some(set), Side::Restricts) => set.restricting().map(Arc::new).map_err(|why| node.error(why)),
        (None, _) => {
            let known: Vec<&str> = parts.sets.keys().map(String::as_str).collect();
            let message = format!("unknown set `{name}`: it is not in [sets], and no [[source]] adds to it");
            Err(node.error(message).suggesting(name, &known))
        }
    }
}

/// `[sets]`. One that is empty is for the host to fill.
pub(super) fn read_sets(
    section: Node<'_>,
    parts: &mut Parts,
    stated: &mut Stated,
) -> Result<(), PolicyError> {
    for node in section.table()? {
        if let Some(earlier) = stated.earlier(section, node) {
            let message = format!("{earlier} has the set `{}` already", node.key);
            return Err(node
                .key_error(message)
                .with_help("give this one another name; a rule can name both"));
        }
        let mut patterns = Vec::new();
        for item in node.one_or_many() {
            // Mail addresses are compared in lower case too.
            let lower =
                item.text().ok().filter(|text| text.contains('@') && text.contains(char::is_uppercase));
            patterns.push(value(item, Side::Grants)?);
            let lower =
                lower.and_then(|text| TextPattern::new(&text.to_ascii_lowercase(), Side::Grants).ok());
            patterns.extend(lower.map(Alternative::Text));
        }
        parts.set_mut(node.key).patterns = patterns;
    }
    Ok(())
}

/// Notes the set that a `[[source]]` adds to, which any rule may then name.
pub(super) fn introduce_set(source: Node<'_>, parts: &mut Parts) -> Result<(), PolicyError> {
    for entry in source.table()?.into_iter().filter(|entry| entry.key == "adds_to") {
        parts.set_mut(entry.text()?).grows = true;
    }
    Ok(())
}
