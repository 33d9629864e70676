//! The validator's findings, in words that the author of a script can act on.

use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use jsonschema::{JsonType, ValidationError};
use serde_json::Value;
use tidegate_capability::Data;

use crate::tools::convert::{Path, Step};

const LONGEST: usize = 1000;

/// Where a value departs from a schema, and how. It never quotes the value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{} {problem}", if path.0.is_empty() { "the value".to_owned() } else { format!("`{path}`") })]
pub(crate) struct Mismatch {
    path: Path,
    problem: String,
}

impl Mismatch {
    pub(super) fn of_whole(problem: &str) -> Self {
        Self { path: Path::default(), problem: problem.to_owned() }
    }

    pub(super) fn of(error: &ValidationError<'_>, value: &Data, document: &Value) -> Self {
        if let Kind::AnyOf { context } | Kind::OneOfNotValid { context } = error.kind() {
            // An alternative whose tag is wrong is not the one that was meant.
            let is_tag = |error: &ValidationError<'_>| matches!(error.kind(), Kind::Constant { .. });
            let meant: Vec<_> = context.iter().filter(|errors| !errors.iter().any(is_tag)).collect();
            let branches = if meant.is_empty() { context.iter().collect() } else { meant };
            let first = branches.into_iter().filter_map(|errors| errors.first());
            return closest(first.map(|error| Self::of(error, value, document)).collect());
        }
        let (mut path, part) = locate(error.instance_path().as_str(), value);
        path.0.extend(match error.kind() {
            Kind::Required { property } => property.as_str().map(Step::key),
            Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
                unexpected.first().map(|name| Step::key(name))
            }
            _ => None,
        });
        let mut problem = problem(error, part, document);
        problem.truncate(problem.floor_char_boundary(LONGEST));
        Self { path, problem }
    }
}

/// Follows a JSON pointer.
fn locate<'a>(pointer: &str, mut value: &'a Data) -> (Path, &'a Data) {
    let mut path = Path::default();
    for step in pointer.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~")) {
        let (step, part) = match (value.as_list(), step.parse::<usize>()) {
            (Some(items), Ok(index)) => (Step::Index(index), items.get(index)),
            _ => (Step::key(&step), value.get(&step)),
        };
        path.0.push(step);
        value = part.unwrap_or(value);
    }
    (path, value)
}

/// Of the ways in which alternatives failed, those that got furthest into the value.
fn closest(mismatches: Vec<Mismatch>) -> Mismatch {
    let path = mismatches.iter().rev().map(|mismatch| &mismatch.path).max_by_key(|path| path.0.len());
    let path = path.cloned().unwrap_or_default();
    let mut problems: Vec<_> = mismatches.into_iter().filter(|m| m.path == path).map(|m| m.problem).collect();
    problems.dedup();
    problems.truncate(4);
    let mut problem = problems.join("; or it ");
    problem.truncate(problem.floor_char_boundary(LONGEST));
    Mismatch { path, problem }
}

fn problem(error: &ValidationError<'_>, value: &Data, document: &Value) -> String {
    let count = |side, limit: &u64, unit| {
        format!("must have at {side} {limit} {unit}{}", if *limit == 1 { "" } else { "s" })
    };
    match error.kind() {
        Kind::Type { kind } => {
            let mut wanted = match kind {
                TypeKind::Single(only) => vec![*only],
                TypeKind::Multiple(set) => set.iter().collect(),
            };
            wanted.sort_by_key(|kind| *kind == JsonType::Null);
            let wanted: Vec<_> = wanted.into_iter().map(in_words).collect();
            format!("must be {}, not {}", wanted.join(" or "), kind_of(value))
        }
        Kind::Constant { expected_value } => format!("must be {expected_value}"),
        Kind::Enum { options } => {
            let options: Vec<_> = options.as_array().into_iter().flatten().map(Value::to_string).collect();
            format!("must be one of {}", options.join(", "))
        }
        Kind::Minimum { limit } => format!("must be at least {limit}"),
        Kind::Maximum { limit } => format!("must be at most {limit}"),
        Kind::ExclusiveMinimum { limit } => format!("must be more than {limit}"),
        Kind::ExclusiveMaximum { limit } => format!("must be less than {limit}"),
        Kind::MultipleOf { multiple_of } => format!("must be a multiple of {multiple_of}"),
        Kind::MinLength { limit } => count("least", limit, "character"),
        Kind::MaxLength { limit } => count("most", limit, "character"),
        Kind::MinItems { limit } => count("least", limit, "item"),
        Kind::MaxItems { limit } => count("most", limit, "item"),
        Kind::AdditionalItems { limit } => count("most", &(*limit as u64), "item"),
        Kind::MinProperties { limit } => count("least", limit, "field"),
        Kind::MaxProperties { limit } => count("most", limit, "field"),
        Kind::Pattern { pattern } => format!("must match the pattern {pattern}"),
        Kind::BacktrackLimitExceeded { .. } => "takes too long to match against its pattern".into(),
        Kind::Required { .. } => "is required".into(),
        Kind::AdditionalProperties { .. } => {
            let object =
                error.schema_path().as_str().rsplit_once('/').and_then(|(at, _)| document.pointer(at));
            let Some(object) = object else { return "is not accepted".into() };
            let names = object.get("properties").and_then(Value::as_object).into_iter().flatten();
            let names: Vec<_> = names.map(|(name, _)| name.as_str()).collect();
            let names = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            format!("is not accepted; the accepted names are: {names}")
        }
        Kind::FalseSchema | Kind::UnevaluatedProperties { .. } => "is not accepted".into(),
        Kind::UnevaluatedItems { .. } => "has an item that is not accepted".into(),
        Kind::UniqueItems => "must not repeat an item".into(),
        Kind::Contains => "lacks an item of the kind that it must contain".into(),
        Kind::OneOfMultipleValid { .. } => "fits more than one of its alternatives".into(),
        Kind::Not { .. } => "has a form that is not accepted".into(),
        Kind::PropertyNames { error } => format!("has a key that {}", problem(error, &"".into(), document)),
        other => format!("doesn't satisfy `{}`", other.keyword()),
    }
}

/// A JSON type as the script's author knows it.
fn in_words(kind: JsonType) -> &'static str {
    match kind {
        JsonType::Null => "None",
        JsonType::Boolean => "a bool",
        JsonType::Integer => "an integer",
        JsonType::Number => "a number",
        JsonType::String => "a string",
        JsonType::Array => "a list",
        JsonType::Object => "a dict",
    }
}

fn kind_of(value: &Data) -> &'static str {
    in_words(match value {
        Data::Null => JsonType::Null,
        Data::Bool(_) => JsonType::Boolean,
        Data::Int(_) | Data::BigInt(_) => JsonType::Integer,
        Data::Float(_) => JsonType::Number,
        Data::Text(_) => JsonType::String,
        Data::Bytes(_) => return "bytes",
        Data::List(_) => JsonType::Array,
        Data::Map(_) => JsonType::Object,
    })
}

/// Whether `error`, found in an object of arguments, stands whatever values the `unknown` ones have.
pub(super) fn is_certain(error: &ValidationError<'_>, unknown: &[&str]) -> bool {
    const CONDITIONAL: [&str; 3] = ["then", "else", "unevaluatedProperties"];

    if error.evaluation_path().as_str().split('/').any(|keyword| CONDITIONAL.contains(&keyword)) {
        return false;
    }
    match (error.instance_path().segments().next(), error.kind()) {
        (Some(argument), _) => !unknown.contains(&argument.to_string().as_str()),
        (None, Kind::AnyOf { context } | Kind::OneOfNotValid { context }) => {
            context.iter().all(|errors| errors.iter().any(|error| is_certain(error, unknown)))
        }
        (None, kind) => !matches!(
            kind,
            Kind::Not { .. } | Kind::OneOfMultipleValid { .. } | Kind::Constant { .. } | Kind::Enum { .. }
        ),
    }
}
