//! JSON text, with its integers exact.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

use serde::ser::{Error as _, Serialize, Serializer};
use serde_json::value::RawValue;
use tidegate_capability::{BigInt, Data};

use super::Misfit;

/// Converting an integer takes quadratic time. Python's `json` stops at the same length.
const MOST_DIGITS: usize = 4300;
/// No integer with this many bits has more digits than that.
const MOST_BITS: u64 = 14_284;
/// Every integer that is written this short fits 64 bits.
const SHORT: usize = 18;

pub(super) const NO_BYTES: &str = "JSON can't hold bytes: decode them, or use base64";

pub(super) fn no_float(real: f64) -> Misfit {
    Misfit::new(format!("JSON can't hold {real}: use None or a string"))
}

fn too_long() -> Misfit {
    Misfit::new(format!("an integer in JSON can have at most {MOST_DIGITS} digits"))
}

/// Reads JSON. Keys keep their order and integers their digits; a repeated key is an error.
pub fn read_json(text: &str) -> Result<Data, Misfit> {
    // serde_json reads a long integer as a float, so it is shown a zero, and the digits are put back after.
    let mut masked = Cow::Borrowed(text);
    for place in numbers(text).filter(|place| is_long_integer(&text[place.clone()])) {
        masked.to_mut().replace_range(place.clone(), &("0".to_owned() + &" ".repeat(place.len() - 1)));
    }
    let mut data = serde_json::from_str(&masked).map_err(|error| {
        Misfit::new(why_not_json(text, error.line(), error.column()).unwrap_or_else(|| error.to_string()))
    })?;
    restore(&mut data, &mut numbers(text).map(|place| &text[place]))?;
    Ok(data)
}

/// Names what a chat, an editor or Python has left in `text`, which a parser gave up on at this line and
/// byte of the line, both counted from 1.
pub fn why_not_json(text: &str, line: usize, column: usize) -> Option<String> {
    // No string can span lines, so such a line is never inside one.
    let is_fence = |line: &str| ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence));
    if let Some(fence) = text.lines().position(is_fence) {
        return Some(format!("line {} is a Markdown code fence: keep only the JSON inside it", fence + 1));
    }
    if text.trim().is_empty() {
        return Some("it is empty, where JSON was expected".to_owned());
    }
    let rest = text.lines().nth(line.checked_sub(1)?)?.get(column.checked_sub(1)?..)?;
    let causes: [(&[&str], &str); 4] = [
        (&["//", "/*", "#"], "a comment, which JSON doesn't allow: remove it"),
        (&["'", "‘", "“", "”"], "a quotation mark that JSON doesn't allow: use \""),
        (&["True", "False", "None"], "a word of Python's: JSON has true, false and null"),
        (&["NaN", "Infinity"], "NaN or Infinity, which JSON can't hold: use null or a string"),
    ];
    let (_, cause) = causes.iter().find(|(starts, _)| starts.iter().any(|start| rest.starts_with(start)))?;
    Some(format!("line {line} has {cause}"))
}

/// Where the numbers in `text` are, in order.
fn numbers(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut bytes = text.bytes().enumerate().peekable();
    std::iter::from_fn(move || {
        let mut is_quoted = false;
        loop {
            match bytes.next()? {
                (_, b'"') => is_quoted = !is_quoted,
                (_, b'\\') => drop(bytes.next()),
                (start, b'-' | b'0'..=b'9') if !is_quoted => {
                    let rest =
                        std::iter::from_fn(|| bytes.next_if(|(_, byte)| b"0123456789+-.eE".contains(byte)));
                    return Some(start..start + 1 + rest.count());
                }
                _ => {}
            }
        }
    })
}

fn is_long_integer(number: &str) -> bool {
    let digits = number.strip_prefix('-').unwrap_or(number);
    digits.len() > SHORT && !digits.starts_with('0') && digits.bytes().all(|byte| byte.is_ascii_digit())
}

fn restore<'a>(data: &mut Data, numbers: &mut impl Iterator<Item = &'a str>) -> Result<(), Misfit> {
    match data {
        Data::Int(_) | Data::BigInt(_) | Data::Float(_) => match numbers.next() {
            Some("-0") => *data = Data::Int(0),
            Some(number) if is_long_integer(number) => {
                if number.trim_start_matches('-').len() > MOST_DIGITS {
                    return Err(too_long());
                }
                *data = number.parse::<BigInt>().map_err(Misfit::new)?.into();
            }
            _ => {}
        },
        Data::List(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                restore(item, numbers).map_err(|misfit| misfit.at(index))?;
            }
        }
        Data::Map(fields) => {
            let mut seen = HashSet::with_capacity(fields.len());
            for (key, value) in fields {
                let key = key.as_str();
                let restored = if seen.insert(key) {
                    restore(value, numbers)
                } else {
                    Err(Misfit::new("it is given twice"))
                };
                restored.map_err(|misfit| misfit.under(key))?;
            }
        }
        _ => {}
    }
    Ok(())
}

/// Writes JSON on one line, or says which part JSON can't hold.
pub fn write_json(data: &Data) -> Result<String, Misfit> {
    check_json(data)?;
    serde_json::to_string(&ExactJson(data)).map_err(Misfit::new)
}

/// For a reader: JSON, or else with the parts that JSON can't hold written much as in a script.
pub(crate) fn show_json(data: &Data) -> String {
    write_json(data).unwrap_or_else(|_| data.to_string())
}

/// Finds the first part that JSON can't hold.
pub(crate) fn check_json(data: &Data) -> Result<(), Misfit> {
    match data {
        Data::Float(real) if !real.is_finite() => Err(no_float(*real)),
        Data::Bytes(_) => Err(Misfit::new(NO_BYTES)),
        Data::BigInt(number) if number.bits() > MOST_BITS => Err(too_long()),
        Data::List(items) => items
            .iter()
            .enumerate()
            .try_for_each(|(index, item)| check_json(item).map_err(|misfit| misfit.at(index))),
        Data::Map(fields) => {
            fields.iter().try_for_each(|(key, value)| check_json(value).map_err(|misfit| misfit.under(key)))
        }
        _ => Ok(()),
    }
}

/// Data that has passed [`check_json`]. An integer beyond serde's 128 bits is still written as a number.
pub(crate) struct ExactJson<'a>(pub &'a Data);

impl Serialize for ExactJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Data::BigInt(number) if i128::try_from(number).is_err() => {
                RawValue::from_string(number.to_string()).map_err(S::Error::custom)?.serialize(serializer)
            }
            Data::List(items) => serializer.collect_seq(items.iter().map(ExactJson)),
            Data::Map(fields) => {
                serializer.collect_map(fields.iter().map(|(key, value)| (key, ExactJson(value))))
            }
            other => other.serialize(serializer),
        }
    }
}
