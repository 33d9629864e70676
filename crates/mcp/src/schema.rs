//! Moving a JSON Schema into another, or out of one, so that its references still hold.

use serde_json::{Map, Value};

const DEFINITIONS: [&str; 2] = ["$defs", "definitions"];

/// The schema that `reshape` makes of `schema`. Definitions stay at the top, and references to any
/// other part lead into a copy of the original among them.
pub(crate) fn reshaped(mut schema: Value, reshape: impl FnOnce(Value) -> Value) -> Value {
    let needs_copy = repoint(&mut schema);
    let mut top = Map::new();
    if let Some(keywords) = schema.as_object_mut() {
        keywords.shift_remove("$id");
        for name in DEFINITIONS.into_iter().chain(["$schema"]) {
            top.extend(keywords.shift_remove_entry(name));
        }
    }
    if needs_copy && let Some(definitions) = top.entry("$defs").or_insert(Map::new().into()).as_object_mut() {
        definitions.insert("Whole".to_owned(), schema.clone());
    }
    let mut schema = reshape(schema);
    if let Some(keywords) = schema.as_object_mut() {
        keywords.extend(top);
    }
    schema
}

/// Whether any reference had to change.
fn repoint(schema: &mut Value) -> bool {
    match schema {
        Value::Array(items) => items.iter_mut().fold(false, |changed, item| repoint(item) | changed),
        Value::Object(keywords) => {
            let is_definition =
                |path: &&str| DEFINITIONS.iter().any(|name| path.split('/').nth(1) == Some(name));
            let path = keywords.get("$ref").and_then(|target| target.as_str()?.strip_prefix('#'));
            let path = path.filter(|path| (path.is_empty() || path.starts_with('/')) && !is_definition(path));
            let target = path.map(|path| format!("#/$defs/Whole{path}"));
            let changed = target.is_some();
            keywords.extend(target.map(|target| ("$ref".to_owned(), target.into())));
            keywords.values_mut().fold(changed, |changed, value| repoint(value) | changed)
        }
        _ => false,
    }
}
