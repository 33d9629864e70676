//! Keys that JSON Schema ignores, and that were surely meant to bind something.

use serde_json::{Map, Value};

const BINDING: &str = "$ref additionalProperties allOf anyOf const contains dependentRequired enum exclusiveMaximum \
    exclusiveMinimum if items maxItems maxLength maxProperties maximum minItems minLength minProperties minimum \
    multipleOf not oneOf pattern patternProperties prefixItems properties propertyNames required type uniqueItems";

fn binds(key: &str) -> bool {
    BINDING.split(' ').any(|keyword| keyword == key)
}

/// A slip of the pen for a keyword. Any other unknown key may be someone's extension.
pub(super) fn misspelt(keywords: &Map<String, Value>) -> impl Iterator<Item = String> {
    keywords.keys().filter(|key| !binds(key)).filter_map(|key| {
        let plain = key.replace('_', "").to_lowercase();
        let is_near =
            |keyword: &&str| keyword.len() > 5 && strsim::osa_distance(&plain, &keyword.to_lowercase()) <= 1;
        let meant = match key.as_str() {
            "max" => "maximum",
            "min" => "minimum",
            _ => BINDING.split(' ').find(is_near)?,
        };
        Some(format!("a part is not enforced: `{key}` is no keyword; did you mean `{meant}`?"))
    })
}

/// A whole function definition, or a bare map of properties, in place of a schema.
pub(super) fn misplaced(document: &Value) -> Option<String> {
    let root = document.as_object().filter(|root| !root.keys().any(|key| binds(key)))?;
    let is_schema = |value: &Value| value.as_object().is_some_and(|inner| inner.keys().any(|key| binds(key)));
    let (key, _) = root.iter().find(|(_, value)| is_schema(value))?;
    Some(format!(
        "none of it is enforced: `{key:.60}` is no keyword; a schema lists its fields under `properties`"
    ))
}
