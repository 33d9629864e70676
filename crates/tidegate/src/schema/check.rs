//! Walking a value beside a schema.

use std::cell::Cell;
use std::collections::HashSet;

use serde_json::{Map, Value};

use super::{Compiled, Mismatch};

/// Bounds on one validation, since `$ref` and `anyOf` can make a small schema loop or branch.
const MAX_DEPTH: usize = 100;
const MAX_STEPS: usize = 2_000_000;

type Keywords = Map<String, Value>;
type Checked = Result<(), Mismatch>;

pub(super) fn validate(schema: &Compiled, value: &Value, unknown: &[&str]) -> Checked {
    let walk = Walk { schema, unknown, steps: Cell::new(0), exhausted: Cell::new(false) };
    let result = walk.check(&schema.root, value, Place { parent: None, depth: 0 });
    if walk.exhausted.get() {
        return Err(Mismatch { path: String::new(), problem: "is too large or too deep to validate".into() });
    }
    result
}

/// A position in the value, kept on the stack so that a path is spelt out only for a mismatch.
#[derive(Clone, Copy)]
struct Place<'a> {
    parent: Option<(&'a Place<'a>, Step<'a>)>,
    depth: usize,
}

#[derive(Clone, Copy)]
enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

impl<'a> Place<'a> {
    fn child(&'a self, step: Step<'a>) -> Self {
        Self { parent: Some((self, step)), depth: self.depth }
    }

    fn path(&self) -> String {
        match self.parent {
            None => String::new(),
            Some((parent, Step::Key(key))) if parent.parent.is_none() => key.to_owned(),
            Some((parent, Step::Key(key))) => format!("{}.{key}", parent.path()),
            Some((parent, Step::Index(index))) => format!("{}[{index}]", parent.path()),
        }
    }

    fn fail(&self, problem: impl Into<String>) -> Checked {
        Err(Mismatch { path: self.path(), problem: problem.into() })
    }
}

struct Walk<'a> {
    schema: &'a Compiled,
    unknown: &'a [&'a str],
    steps: Cell<usize>,
    exhausted: Cell<bool>,
}

impl Walk<'_> {
    fn check(&self, schema: &Value, value: &Value, mut place: Place<'_>) -> Checked {
        place.depth += 1;
        self.steps.set(self.steps.get() + 1);
        if place.depth > MAX_DEPTH || self.steps.get() > MAX_STEPS || self.exhausted.get() {
            self.exhausted.set(true);
            return place.fail("");
        }
        let keywords = match schema {
            Value::Bool(false) => return place.fail("is not accepted"),
            Value::Object(keywords) => keywords,
            _ => return Ok(()),
        };
        if value.is_null() && keywords.get("nullable") == Some(&Value::Bool(true)) {
            return Ok(());
        }
        check_type(keywords, value, place)?;
        if !self.is_partial(place) {
            check_choices(keywords, value, place)?;
        }
        match value {
            Value::Number(number) => check_number(keywords, number.as_f64().unwrap_or(0.0), place)?,
            Value::String(text) => self.check_text(keywords, text, place)?,
            Value::Array(items) => self.check_items(keywords, items, place)?,
            Value::Object(fields) => self.check_fields(keywords, fields, place)?,
            Value::Null | Value::Bool(_) => {}
        }
        self.check_combined(keywords, value, place)
    }

    /// Whether the value here has holes, so that passing a schema proves nothing.
    fn is_partial(&self, place: Place<'_>) -> bool {
        place.parent.is_none() && !self.unknown.is_empty()
    }

    fn check_combined(&self, keywords: &Keywords, value: &Value, place: Place<'_>) -> Checked {
        let pointer = keywords.get("$ref").and_then(Value::as_str).and_then(|text| text.strip_prefix('#'));
        let referred = pointer.and_then(|pointer| self.schema.root.pointer(pointer));
        for schema in referred.into_iter().chain(list(keywords, "allOf")) {
            self.check(schema, value, place)?;
        }
        for keyword in ["anyOf", "oneOf"] {
            let results = list(keywords, keyword).iter().map(|schema| self.check(schema, value, place));
            let (passed, failed): (Vec<_>, Vec<_>) = results.partition(Result::is_ok);
            if passed.is_empty() && !failed.is_empty() {
                return Err(closest(failed.into_iter().filter_map(Result::err).collect()));
            }
            if keyword == "oneOf" && passed.len() > 1 && !self.is_partial(place) {
                return place.fail("fits more than one of its alternatives");
            }
        }
        if self.is_partial(place) {
            return Ok(());
        }
        let passes = |keyword| keywords.get(keyword).map(|schema| self.check(schema, value, place).is_ok());
        if passes("not") == Some(true) {
            return place.fail("has a form that is not accepted");
        }
        let branch = passes("if").and_then(|passed| keywords.get(if passed { "then" } else { "else" }));
        branch.map_or(Ok(()), |schema| self.check(schema, value, place))
    }

    fn check_text(&self, keywords: &Keywords, text: &str, place: Place<'_>) -> Checked {
        check_count(keywords, ["minLength", "maxLength"], text.chars().count(), "character", place)?;
        match keywords.get("pattern").and_then(Value::as_str) {
            Some(pattern) if self.matches(pattern, text) == Some(false) => {
                place.fail(format!("must match the pattern {pattern}"))
            }
            _ => Ok(()),
        }
    }

    fn matches(&self, pattern: &str, text: &str) -> Option<bool> {
        self.schema.patterns.get(pattern).map(|regex| regex.is_match(text))
    }

    fn check_items(&self, keywords: &Keywords, items: &[Value], place: Place<'_>) -> Checked {
        check_count(keywords, ["minItems", "maxItems"], items.len(), "item", place)?;
        // Older drafts spell a tuple as a list under `items`.
        let (leading, rest) = match keywords.get("items") {
            Some(Value::Array(leading)) => (&leading[..], keywords.get("additionalItems")),
            rest => (list(keywords, "prefixItems"), rest),
        };
        for (index, item) in items.iter().enumerate() {
            if let Some(schema) = leading.get(index).or(rest) {
                self.check(schema, item, place.child(Step::Index(index)))?;
            }
        }
        if let Some(schema) = keywords.get("contains")
            && !items
                .iter()
                .enumerate()
                .any(|(i, item)| self.check(schema, item, place.child(Step::Index(i))).is_ok())
        {
            return place.fail("lacks an item of the kind that it must contain");
        }
        if keywords.get("uniqueItems") == Some(&Value::Bool(true))
            && items.iter().collect::<HashSet<_>>().len() < items.len()
        {
            return place.fail("must not repeat an item");
        }
        Ok(())
    }

    fn check_fields(&self, keywords: &Keywords, fields: &Keywords, place: Place<'_>) -> Checked {
        let unknown = if place.parent.is_none() { self.unknown } else { &[] };
        let known = fields.iter().filter(|(name, _)| !unknown.contains(&name.as_str()));
        let all: Vec<_> = known
            .map(|(name, value)| (name.as_str(), Some(value)))
            .chain(unknown.iter().map(|name| (*name, None)))
            .collect();
        check_count(keywords, ["minProperties", "maxProperties"], all.len(), "field", place)?;
        for (name, value) in all {
            self.check_field(keywords, name, value, place.child(Step::Key(name)))?;
        }
        let mut required = list(keywords, "required").iter().filter_map(Value::as_str);
        match required.find(|name| !fields.contains_key(*name) && !unknown.contains(name)) {
            Some(name) => place.child(Step::Key(name)).fail("is required"),
            None => Ok(()),
        }
    }

    fn check_field(
        &self,
        keywords: &Keywords,
        name: &str,
        value: Option<&Value>,
        place: Place<'_>,
    ) -> Checked {
        let declared = keywords.get("properties").and_then(Value::as_object);
        let mut schemas: Vec<_> = declared.and_then(|declared| declared.get(name)).into_iter().collect();
        for (pattern, schema) in
            keywords.get("patternProperties").and_then(Value::as_object).into_iter().flatten()
        {
            match self.matches(pattern, name) {
                Some(true) => schemas.push(schema),
                Some(false) => {}
                None => schemas.push(&Value::Bool(true)),
            }
        }
        if schemas.is_empty() {
            match keywords.get("additionalProperties") {
                Some(Value::Bool(false)) => {
                    let names: Vec<_> =
                        declared.into_iter().flat_map(Map::keys).map(String::as_str).collect();
                    let names = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
                    return place.fail(format!("is not accepted; the accepted names are: {names}"));
                }
                additional => schemas.extend(additional),
            }
        }
        value.map_or(Ok(()), |value| {
            schemas.into_iter().try_for_each(|schema| self.check(schema, value, place))
        })
    }
}

fn list<'a>(keywords: &'a Keywords, name: &str) -> &'a [Value] {
    keywords.get(name).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// Of the ways in which alternatives failed, those that got furthest into the value.
fn closest(mismatches: Vec<Mismatch>) -> Mismatch {
    let path = mismatches.iter().map(|mismatch| &mismatch.path).max_by_key(|path| path.len());
    let path = path.cloned().unwrap_or_default();
    let mut problems: Vec<_> = mismatches.into_iter().filter(|m| m.path == path).map(|m| m.problem).collect();
    problems.dedup();
    problems.truncate(4);
    let mut problem = problems.join("; or it ");
    problem.truncate(problem.floor_char_boundary(1000));
    Mismatch { path, problem }
}

fn check_type(keywords: &Keywords, value: &Value, place: Place<'_>) -> Checked {
    let wanted = match keywords.get("type") {
        Some(Value::Array(names)) => &names[..],
        Some(name) => std::slice::from_ref(name),
        None => return Ok(()),
    };
    let actual = type_of(value);
    let wanted = || wanted.iter().filter_map(Value::as_str);
    if wanted()
        .any(|name| name == actual || (name, actual) == ("number", "integer") || in_words(name).is_none())
    {
        return Ok(());
    }
    let wanted: Vec<_> = wanted().filter_map(in_words).collect();
    place.fail(format!("must be {}, not {}", wanted.join(" or "), in_words(actual).unwrap_or(actual)))
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.as_f64().is_some_and(|number| number.fract() == 0.0) => "integer",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

/// A JSON type as the script's author knows it.
fn in_words(name: &str) -> Option<&'static str> {
    Some(match name {
        "null" => "None",
        "boolean" => "a bool",
        "integer" => "an integer",
        "number" => "a number",
        "string" => "a string",
        "array" => "a list",
        "object" => "a dict",
        _ => return None,
    })
}

fn check_choices(keywords: &Keywords, value: &Value, place: Place<'_>) -> Checked {
    let same = |choice: &Value| {
        choice == value || (value.is_f64() || choice.is_f64()) && choice.as_f64() == value.as_f64()
    };
    if let Some(only) = keywords.get("const").filter(|only| !same(only)) {
        return place.fail(format!("must be {only}"));
    }
    match keywords.get("enum").and_then(Value::as_array) {
        Some(choices) if !choices.iter().any(same) => {
            let choices: Vec<_> = choices.iter().map(Value::to_string).collect();
            place.fail(format!("must be one of {}", choices.join(", ")))
        }
        _ => Ok(()),
    }
}

fn check_number(keywords: &Keywords, number: f64, place: Place<'_>) -> Checked {
    type Holds = fn(f64, f64) -> bool;
    let bounds: [(&str, &str, Holds); 5] = [
        ("minimum", "at least", |number, bound| number >= bound),
        ("maximum", "at most", |number, bound| number <= bound),
        ("exclusiveMinimum", "more than", |number, bound| number > bound),
        ("exclusiveMaximum", "less than", |number, bound| number < bound),
        ("multipleOf", "a multiple of", |number, unit| {
            (number / unit - (number / unit).round()).abs() < 1e-9
        }),
    ];
    for (keyword, words, holds) in bounds {
        if let Some(bound) =
            keywords.get(keyword).and_then(Value::as_f64).filter(|bound| !holds(number, *bound))
        {
            return place.fail(format!("must be {words} {bound}"));
        }
    }
    Ok(())
}

fn check_count(
    keywords: &Keywords,
    [least, most]: [&str; 2],
    count: usize,
    unit: &str,
    place: Place<'_>,
) -> Checked {
    let bound = |keyword| keywords.get(keyword).and_then(Value::as_u64);
    let too_few = bound(least).filter(|least| (count as u64) < *least).map(|least| ("least", least));
    match too_few.or(bound(most).filter(|most| count as u64 > *most).map(|most| ("most", most))) {
        Some((side, bound)) => {
            place.fail(format!("must have at {side} {bound} {unit}{}", if bound == 1 { "" } else { "s" }))
        }
        None => Ok(()),
    }
}
