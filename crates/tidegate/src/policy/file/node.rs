//! A TOML value that knows its key and its place, so that every complaint can point at it.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::policy::PolicyError;

#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub key: &'a str,
    key_span: (usize, usize),
    value: &'a Spanned<DeValue<'a>>,
}

/// A table's entries, in the order in which they were written.
pub(super) fn entries<'a>(table: &'a DeTable<'a>) -> Vec<Node<'a>> {
    let mut nodes: Vec<Node<'a>> = table
        .iter()
        .map(|(key, value)| Node { key: key.get_ref(), key_span: (key.span().start, key.span().end), value })
        .collect();
    nodes.sort_by_key(|node| node.key_span);
    nodes
}

impl<'a> Node<'a> {
    pub fn value(self) -> &'a DeValue<'a> {
        self.value.get_ref()
    }

    pub fn span(self) -> Range<usize> {
        self.value.span()
    }

    pub fn error(self, message: impl Into<String>) -> PolicyError {
        PolicyError::at(self.span(), message)
    }

    pub fn key_error(self, message: impl Into<String>) -> PolicyError {
        PolicyError::at(self.key_span.0..self.key_span.1, message)
    }

    pub fn unknown_key(self, place: &str, known: &[&str]) -> PolicyError {
        self.key_error(format!("unknown key `{}` {place}", self.key)).suggesting(self.key, known)
    }

    pub fn expected(self, what: &str) -> PolicyError {
        let found = match self.value() {
            DeValue::String(_) => "text",
            DeValue::Integer(_) | DeValue::Float(_) => "a number",
            DeValue::Boolean(_) => "true or false",
            DeValue::Datetime(_) => "a date",
            DeValue::Array(_) => "a list",
            DeValue::Table(_) => "a table",
        };
        self.error(format!("`{}` must be {what}, not {found}", self.key))
    }

    pub fn text(self) -> Result<&'a str, PolicyError> {
        self.value().as_str().ok_or_else(|| self.expected("text in quotes"))
    }

    pub fn flag(self) -> Result<bool, PolicyError> {
        self.value().as_bool().ok_or_else(|| self.expected("true or false"))
    }

    pub fn integer(self) -> Result<i64, PolicyError> {
        let integer = self.value().as_integer().ok_or_else(|| self.expected("a whole number"))?;
        i64::from_str_radix(integer.as_str(), integer.radix())
            .map_err(|_| self.error("this number is too large"))
    }

    /// The items of a list, or else the value alone.
    pub fn one_or_many(self) -> Vec<Self> {
        match self.value().as_array() {
            Some(items) => items.iter().map(|value| Self { value, ..self }).collect(),
            None => vec![self],
        }
    }

    /// Like [`one_or_many`](Self::one_or_many), where an empty list would quietly disable the rule.
    pub fn at_least_one(self) -> Result<Vec<Self>, PolicyError> {
        let items = self.one_or_many();
        match items.is_empty() {
            true => Err(self.error(format!("`{}` is an empty list, which matches nothing", self.key))),
            false => Ok(items),
        }
    }

    pub fn texts(self) -> Result<Vec<String>, PolicyError> {
        self.one_or_many().into_iter().map(|item| item.text().map(str::to_owned)).collect()
    }

    pub fn table(self) -> Result<Vec<Self>, PolicyError> {
        self.value().as_table().map(entries).ok_or_else(|| self.expected("a table"))
    }

    /// The entries of a table that may hold only the `known` keys.
    pub fn table_of(self, place: &str, known: &[&str]) -> Result<Vec<Self>, PolicyError> {
        let nodes = self.table()?;
        match nodes.iter().find(|node| !known.contains(&node.key)) {
            Some(node) => Err(node.unknown_key(place, known)),
            None => Ok(nodes),
        }
    }

    /// Each table of a `[[key]]` list.
    pub fn tables(self) -> Result<Vec<Self>, PolicyError> {
        match self.value().is_array() {
            true => Ok(self.one_or_many()),
            false => Err(self.expected("a list of tables").with_help(format!("write `[[{}]]`", self.key))),
        }
    }

    /// Reads a section whose shape its owner declares with serde.
    pub fn deserialize<T: serde::Deserialize<'a>>(self) -> Result<T, PolicyError> {
        T::deserialize(toml::de::ValueDeserializer::from(self.value.clone())).map_err(|error| {
            let span = error.span().unwrap_or(self.span());
            let quoted: Vec<&str> = error.message().split('`').skip(1).step_by(2).collect();
            match (error.message().split(" `").next(), quoted.as_slice()) {
                (Some("unknown field"), [key, known @ ..]) => {
                    PolicyError::at(span, format!("unknown key `{key}` in [{}]", self.key))
                        .suggesting(key, known)
                }
                (Some("unknown variant"), [word, known @ ..]) => {
                    PolicyError::at(span, format!("unknown setting `{word}` in [{}]", self.key))
                        .suggesting(word, known)
                }
                _ => PolicyError::at(span, format!("in [{}]: {}", self.key, error.message())),
            }
        })
    }
}
