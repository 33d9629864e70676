//! From plain data to the heap.

use alloc::{string::String, vec::Vec};

use tidegate_capability::{Data, FieldRule, LabelTable, Labelled, Labels, Source};

use crate::engine::{Heap, Res, Table, Value};

/// The labels on one part of some data.
pub(crate) struct FieldLabels {
    /// Never empty.
    at: Vec<String>,
    pub labels: Labels,
    /// The default labels that this part and the way to it are spared, and that all other parts get.
    spared: Option<Labels>,
}

impl FieldLabels {
    /// The bits for the marks on `data`: those on the whole, and those on parts. A mark that names no origin
    /// comes from `noun name`.
    pub fn of(
        data: &Labelled,
        table: &mut LabelTable,
        noun: &str,
        name: &str,
        line: Option<u32>,
    ) -> (Labels, Vec<Self>) {
        let (mut whole, mut fields) = (Labels::NONE, Vec::new());
        for mark in data.marks() {
            let labels = match mark.source().origin() {
                "" => table.intern(noun, name, mark.source().labels(), line),
                // A stored source's line may be another script's.
                origin => table.admit(&Source::new(origin, mark.source().labels())),
            };
            match mark.at() {
                [] => whole |= labels,
                at => fields.push(Self { at: at.into(), labels, spared: None }),
            }
        }
        (whole, fields)
    }

    /// Adds a policy's `rules` for the parts of `data` to `fields`, and gives the labels for the whole.
    pub fn assign(
        fields: &mut Vec<Self>,
        rules: &[FieldRule],
        data: &Data,
        by_default: Labels,
        bits: &mut impl FnMut(&[String]) -> Labels,
    ) -> Labels {
        let spared: Vec<&[String]> =
            rules.iter().filter(|rule| rule.replace_defaults).map(|rule| &*rule.at).collect();
        let rest =
            if spared.is_empty() || has_other_parts(data, &spared) { by_default } else { Labels::NONE };
        let mut whole = if spared.is_empty() { rest } else { Labels::NONE };
        for rule in rules {
            match (bits(&rule.labels), rule.at.clone()) {
                (labels, at) if at.is_empty() => whole |= labels,
                (labels, at) => {
                    fields.push(Self { at, labels, spared: rule.replace_defaults.then_some(rest) })
                }
            }
        }
        whole
    }

    /// The labels that it puts anywhere.
    pub fn all(&self) -> Labels {
        self.labels | self.spared.unwrap_or_default()
    }
}

/// Whether `data` has a value or a key that is neither at one of `paths` nor on the way to one.
fn has_other_parts(data: &Data, paths: &[&[String]]) -> bool {
    if paths.iter().any(|path| path.is_empty()) {
        return false;
    }
    let below = |key: &str| -> Vec<&[String]> {
        paths.iter().filter(|path| path[0] == key || path[0] == "*").map(|path| &path[1..]).collect()
    };
    match data {
        _ if paths.is_empty() => true,
        Data::List(items) => items
            .iter()
            .enumerate()
            .any(|(at, item)| has_other_parts(item, &below(itoa::Buffer::new().format(at)))),
        Data::Map(entries) => entries.iter().any(|(key, value)| {
            !paths.iter().any(|path| path[0] == *key) || has_other_parts(value, &below(key))
        }),
        _ => true,
    }
}

/// A copy of `data`, whose size and nesting [`measure`](crate::boundary::measure) has passed.
pub(crate) fn import(cx: &mut Heap, data: &Data, fields: &[FieldLabels]) -> Res<Value> {
    if fields.is_empty() {
        return copy(cx, data, &[], 0, Labels::NONE);
    }
    let mut sorted: Vec<&FieldLabels> = fields.iter().collect();
    sorted.sort_by(|a, b| a.at.cmp(&b.at));
    let rest = fields.iter().filter_map(|field| field.spared).fold(Labels::NONE, |all, labels| all | labels);
    copy(cx, data, &sorted, 0, rest)
}

/// `fields` are those whose first `depth` steps lead to `data`, in the order of their remaining steps.
/// `rest` goes on all that they don't spare.
fn copy(cx: &mut Heap, data: &Data, fields: &[&FieldLabels], depth: usize, rest: Labels) -> Res<Value> {
    cx.charge(4 + fields.len())?;
    let has_parts = matches!(data, Data::List(_) | Data::Map(_));
    // A path that runs into a string where its author expected parts labels the string, to be safe.
    let here = fields.iter().filter(|field| field.at.len() == depth || !has_parts);
    let labels = here.fold(Labels::NONE, |all, field| all | field.labels);
    let (own, rest) =
        match fields.iter().filter(|field| field.spared.is_some()).map(|field| field.at.len()).min() {
            Some(length) if length == depth => (Labels::NONE, Labels::NONE),
            Some(_) if has_parts => (Labels::NONE, rest),
            _ => (rest, Labels::NONE),
        };
    let value = match data {
        Data::List(items) => list(cx, items, fields, depth, rest)?,
        Data::Map(entries) => dict(cx, entries, fields, depth, rest)?,
        _ => scalar(cx, data)?,
    };
    Ok(value.with(labels | own))
}

fn scalar(cx: &mut Heap, data: &Data) -> Res<Value> {
    match data {
        Data::Bool(truth) => Ok(Value::bool(*truth)),
        Data::Int(number) => Ok(Value::int(*number)),
        Data::BigInt(number) => cx.new_int(number.clone()),
        Data::Float(number) => Ok(Value::float(*number)),
        Data::Text(text) => cx.reserve(text.len()).and_then(|()| cx.new_str(text.as_str())),
        Data::Bytes(bytes) => cx.reserve(bytes.len()).and_then(|()| cx.new_bytes(bytes.clone())),
        Data::Null | Data::List(_) | Data::Map(_) => Ok(Value::NONE),
    }
}

fn list(cx: &mut Heap, items: &[Data], fields: &[&FieldLabels], depth: usize, rest: Labels) -> Res<Value> {
    cx.reserve_items(items.len())?;
    let mut values = Vec::with_capacity(items.len());
    for (index, item) in items.iter().enumerate() {
        let inner = if fields.is_empty() {
            Vec::new()
        } else {
            leading_to(itoa::Buffer::new().format(index), fields, depth)
        };
        values.push(copy(cx, item, &inner, depth + 1, rest)?);
    }
    cx.new_list(values)
}

fn dict(
    cx: &mut Heap,
    entries: &[(String, Data)],
    fields: &[&FieldLabels],
    depth: usize,
    rest: Labels,
) -> Res<Value> {
    cx.reserve_items(entries.len() * 3)?;
    let mut table = Table::with_capacity(entries.len());
    for (key, item) in entries {
        let value = copy(cx, item, &leading_to(key, fields, depth), depth + 1, rest)?;
        let names_it = |field: &&FieldLabels| field.spared.is_some() && field.at.get(depth) == Some(key);
        let labels = if rest.is_empty() || fields.iter().any(names_it) { Labels::NONE } else { rest };
        let key = cx.new_str(key.as_str())?;
        table.insert_foreign(cx, key, value, labels)?;
    }
    cx.new_dict(table)
}

fn leading_to<'a>(key: &str, fields: &[&'a FieldLabels], depth: usize) -> Vec<&'a FieldLabels> {
    let mut inner = Vec::new();
    for wanted in [key, "*"].into_iter().take(if key == "*" { 1 } else { 2 }) {
        let step = |field: &&'a FieldLabels| field.at.get(depth).map(String::as_str);
        let first = fields.partition_point(|field| step(field) < Some(wanted));
        inner.extend(fields[first..].iter().take_while(|field| step(field) == Some(wanted)));
    }
    inner.sort_by(|a: &&FieldLabels, b| a.at[depth + 1..].cmp(&b.at[depth + 1..]));
    inner
}
