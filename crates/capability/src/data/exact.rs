//! A serde form of [`Data`] that loses nothing in JSON, for `#[serde(with = "exact")]` in stored records.
//!
//! What JSON cannot hold exactly becomes a map of one field: `{"$int": "digits"}`, `{"$float": "1.5"}` or
//! `{"$bytes": "hex"}`. A real key that starts with `$` gets a second one.

use alloc::{format, string::String, vec::Vec};
use core::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::Data;
use crate::hex;

/// Writes `data` exactly.
pub fn serialize<S: Serializer>(data: &Data, serializer: S) -> Result<S::Ok, S::Error> {
    Exact(data).serialize(serializer)
}

/// Reads what [`serialize`] wrote.
pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Data, D::Error> {
    restore(Data::deserialize(deserializer)?).ok_or_else(|| de::Error::custom("damaged stored value"))
}

/// Borrowed data that serialises exactly.
pub struct Exact<'a>(pub &'a Data);

impl Serialize for Exact<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Data::BigInt(value) => serializer.collect_map([("$int", format!("{value}"))]),
            Data::Float(value) => serializer.collect_map([("$float", format!("{value:?}"))]),
            Data::Bytes(bytes) => serializer.collect_map([("$bytes", Hex(bytes))]),
            Data::List(items) => serializer.collect_seq(items.iter().map(Exact)),
            Data::Map(fields) => {
                serializer.collect_map(fields.iter().map(|(key, value)| (Key(key), Exact(value))))
            }
            plain => plain.serialize(serializer),
        }
    }
}

/// Written piece by piece, so that a digest of large bytes needs no copy of them.
struct Hex<'a>(&'a [u8]);

impl fmt::Display for Hex<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chunks(4096).try_for_each(|chunk| f.write_str(&hex(chunk)))
    }
}

impl Serialize for Hex<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

struct Key<'a>(&'a str);

impl Serialize for Key<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.starts_with('$') {
            serializer.collect_str(&format_args!("${}", self.0))
        } else {
            serializer.serialize_str(self.0)
        }
    }
}

fn restore(data: Data) -> Option<Data> {
    match data {
        Data::List(items) => items.into_iter().map(restore).collect::<Option<_>>().map(Data::List),
        Data::Map(fields) => match fields.as_slice() {
            [(tag, Data::Text(text))] if tag == "$int" => text.parse().ok().map(Data::BigInt),
            [(tag, Data::Text(text))] if tag == "$float" => text.parse().ok().map(Data::Float),
            [(tag, Data::Text(text))] if tag == "$bytes" => from_hex(text).map(Data::Bytes),
            _ => fields.into_iter().map(restore_field).collect::<Option<_>>().map(Data::Map),
        },
        plain => Some(plain),
    }
}

fn restore_field((mut key, value): (String, Data)) -> Option<(String, Data)> {
    if key.starts_with('$') {
        key.remove(0);
    }
    Some((key, restore(value)?))
}

fn from_hex(text: &str) -> Option<Vec<u8>> {
    (0..text.len()).step_by(2).map(|at| u8::from_str_radix(text.get(at..at + 2)?, 16).ok()).collect()
}
