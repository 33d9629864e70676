//! From a schema as people write it to a validator. Nothing is ever fetched.

use jsonschema::error::ValidationErrorKind;
use jsonschema::{Draft, PatternOptions, PatternSyntax, ValidationError, Validator};
use serde_json::{Map, Value};
use tidegate_capability::Data;

use super::instance::Plain;
use super::{Compiled, strays};
use crate::tools::convert::{check_json, show_json};

/// A match that would backtrack more often than this fails the validation.
const MOST_BACKTRACKS: usize = 200_000;
const MOST_REPAIRS: usize = 32;

// Compiling can't be interrupted, so a script's schema has to be small.
const LARGEST: usize = 256 << 10;
const MOST_SUBSCHEMAS: usize = 2000;
const MOST_PATTERNS: usize = 64;
const LARGEST_PATTERN: usize = 1 << 20;

/// How a schema's patterns are written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Patterns {
    /// As the standard says, in which `\w` is ASCII. If they can't be read so, as the next.
    Standard,
    /// As in Python and Rust.
    Unicode,
}

type Keywords = Map<String, Value>;

pub(super) fn whole(schema: &Data) -> Result<Compiled, String> {
    check_json(schema).map_err(|misfit| misfit.to_string())?;
    let text = show_json(schema);
    if text.len() > LARGEST {
        return Err(format!("it is longer than {LARGEST} bytes"));
    }
    let (mut document, has_binary) = read(&text)?;
    let (mut subschemas, mut patterns) = (0, 0);
    each_subschema(&mut document, &mut |keywords| {
        subschemas += 1;
        patterns += usize::from(keywords.contains_key("pattern"));
        patterns += keywords.get("patternProperties").and_then(Value::as_object).map_or(0, Map::len);
    });
    if subschemas > MOST_SUBSCHEMAS || patterns > MOST_PATTERNS {
        return Err(format!("it has more than {MOST_SUBSCHEMAS} parts or {MOST_PATTERNS} patterns"));
    }
    let validator =
        build(&document, Patterns::Standard, Some(LARGEST_PATTERN)).map_err(|error| fault(&error))?;
    Ok(Compiled { validator, document, has_binary })
}

/// A tool whose schema has one bad keyword is still held to the others.
pub(super) fn repaired(schema: &Data, patterns: Patterns) -> (Option<Compiled>, Vec<String>) {
    // A default of NaN or of bytes binds nothing, so here it may lose its exact form.
    let text = serde_json::to_string(schema).map_err(|error| error.to_string());
    let (mut document, has_binary) = match text.and_then(|text| read(&text)) {
        Ok(read) => read,
        Err(fault) => return (None, vec![format!("none of it is enforced: {fault}")]),
    };
    let mut faults = Vec::from_iter(strays::misplaced(&document));
    if faults.is_empty() {
        each_subschema(&mut document, &mut |keywords| faults.extend(strays::misspelt(keywords)));
        faults.truncate(MOST_REPAIRS / 2);
    }
    loop {
        let error = match build(&document, patterns, None) {
            Ok(validator) => return (Some(Compiled { validator, document, has_binary }), faults),
            Err(error) => error,
        };
        if faults.len() == MOST_REPAIRS || !remove_cause(&mut document, &error) {
            return (None, vec![format!("none of it is enforced: {}", fault(&error))]);
        }
        faults.push(format!("a part is not enforced: {}", fault(&error)));
    }
}

/// The schema as JSON, and whether it has a binary string.
fn read(text: &str) -> Result<(Value, bool), String> {
    let mut document = serde_json::from_str(text).map_err(|error| error.to_string())?;
    let mut has_binary = false;
    each_subschema(&mut document, &mut |keywords| {
        has_binary |= keywords.get("format").is_some_and(|format| format == "binary");
        if keywords.get("nullable") == Some(&Value::Bool(true)) {
            admit_null(keywords);
        }
    });
    Ok((document, has_binary))
}

/// OpenAPI's `nullable`, which many tools' schemas have.
fn admit_null(keywords: &mut Keywords) {
    const PLACING: [&str; 5] = ["$schema", "$id", "$anchor", "$defs", "definitions"];
    const BINDS_NULL: [&str; 6] = ["$ref", "allOf", "anyOf", "oneOf", "const", "not"];

    if BINDS_NULL.iter().any(|name| keywords.contains_key(*name)) {
        let (kept, mut rest): (Keywords, Keywords) =
            std::mem::take(keywords).into_iter().partition(|(name, _)| PLACING.contains(&name.as_str()));
        rest.remove("nullable");
        *keywords = kept;
        keywords.insert("anyOf".into(), serde_json::json!([rest, {"type": "null"}]));
    }
    for (name, null) in [("type", Value::from("null")), ("enum", Value::Null)] {
        match keywords.get_mut(name) {
            Some(Value::Array(options)) if !options.contains(&null) => options.push(null),
            Some(only @ Value::String(_)) if *only != null => *only = Value::Array(vec![only.take(), null]),
            _ => {}
        }
    }
}

fn each_subschema(schema: &mut Value, visit: &mut impl FnMut(&mut Keywords)) {
    match schema {
        Value::Array(schemas) => schemas.iter_mut().for_each(|schema| each_subschema(schema, visit)),
        Value::Object(keywords) => {
            visit(keywords);
            for (name, value) in keywords {
                match (name.as_str(), value) {
                    (
                        "properties" | "patternProperties" | "dependentSchemas" | "$defs" | "definitions",
                        Value::Object(named),
                    ) => named.values_mut().for_each(|schema| each_subschema(schema, visit)),
                    ("const" | "enum" | "default" | "examples", _) => {}
                    (_, value) => each_subschema(value, visit),
                }
            }
        }
        _ => {}
    }
}

/// A schema that names no draft is of 2020-12, unless only an older one can read it.
fn build(
    document: &Value,
    patterns: Patterns,
    largest_pattern: Option<usize>,
) -> Result<Validator<Plain>, ValidationError<'static>> {
    let attempt = |draft: Option<Draft>, syntax| {
        let engine = PatternOptions::fancy_regex().backtrack_limit(MOST_BACKTRACKS).syntax(syntax);
        let engine = largest_pattern.into_iter().fold(engine, |engine, size| engine.size_limit(size));
        let options = jsonschema::options_for::<Plain>().offline().should_validate_formats(false);
        let options = draft.into_iter().fold(options, |options, draft| options.with_draft(draft));
        options.with_pattern_options(engine).build(document)
    };
    let of_draft = |draft| match patterns {
        Patterns::Unicode => attempt(draft, PatternSyntax::Engine),
        Patterns::Standard => attempt(draft, PatternSyntax::Ecma262).or_else(|error| match error.kind() {
            ValidationErrorKind::Format { .. } => attempt(draft, PatternSyntax::Engine),
            _ => Err(error),
        }),
    };
    of_draft(None).or_else(|error| {
        // An older draft is tried only for what it alone has, since it would ignore the newer keywords.
        let older = match error.instance_path().as_str().rsplit('/').next() {
            _ if document.get("$schema").is_some() => None,
            Some("items") => Some(Draft::Draft201909),
            Some("exclusiveMinimum" | "exclusiveMaximum") if error.instance().is_boolean() => {
                Some(Draft::Draft4)
            }
            _ => None,
        };
        older.map_or(Err(error), |draft| of_draft(Some(draft)))
    })
}

/// Takes out the keyword that `error` is about. Gives whether there was one.
fn remove_cause(document: &mut Value, error: &ValidationError<'_>) -> bool {
    let before = document.clone();
    if matches!(error.kind(), ValidationErrorKind::Referencing(_)) {
        each_subschema(document, &mut |keywords| {
            let is_here = |reference: &Value| {
                reference
                    .as_str()
                    .and_then(|text| text.strip_prefix('#'))
                    .is_some_and(|fragment| !fragment.starts_with('/') || before.pointer(fragment).is_some())
            };
            keywords.retain(|name, value| name != "$schema" && (name != "$ref" || is_here(value)));
        });
    } else {
        let mut path = error.instance_path().as_str();
        while let Some((parent, last)) = path.rsplit_once('/') {
            if let Some(Value::Object(keywords)) = document.pointer_mut(parent) {
                keywords.shift_remove(&last.replace("~1", "/").replace("~0", "~"));
                break;
            }
            path = parent;
        }
    }
    *document != before
}

fn fault(error: &ValidationError<'_>) -> String {
    const LONGEST: usize = 300;
    let words = match error.instance_path().as_str() {
        "" => error.to_string(),
        path => format!("at {path}, {error}"),
    };
    words[..words.floor_char_boundary(LONGEST)].replace(char::is_control, " ")
}
