//! The start tags of HTML, read as forgivingly as browsers do.

use alloc::vec::Vec;
use core::ops::Range;

use crate::{
    builtins::Args,
    engine::{Heap, Res, Value, text::characters::is_space},
};

/// The offset of the first character from `at` on that fails `test`.
fn skip(text: &str, at: usize, test: impl Fn(char) -> bool) -> usize {
    text[at..].find(|c| !test(c)).map_or(text.len(), |length| at + length)
}

/// A name, and a value without its quotes.
type Attribute = (Range<usize>, Option<Range<usize>>);

/// The attribute at `start`, and where it ends.
fn attribute(text: &str, start: usize) -> (Attribute, usize) {
    let second = text.ceil_char_boundary(start + 1);
    let name = start..skip(text, second, |c| !is_space(c) && !matches!(c, '/' | '=' | '>'));
    let sign = skip(text, name.end, is_space);
    if !text[sign..].starts_with('=') {
        return ((name.clone(), None), name.end);
    }
    let first = skip(text, sign + 1, is_space);
    let (value, end) = match text[first..].chars().next() {
        Some(quote @ ('"' | '\'')) => {
            let last = skip(text, first + 1, |c| c != quote);
            (first + 1..last, text.len().min(last + 1))
        }
        _ => {
            let end = skip(text, first, |c| !is_space(c) && c != '>');
            (first..end, end)
        }
    };
    ((name, Some(value)), end)
}

fn lower(cx: &mut Heap, text: Value, span: Range<usize>) -> Res<Value> {
    let name = &cx.str(text)?[span.clone()];
    if name.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
        return cx.substring(text, span);
    }
    cx.reserve(3 * name.len())?;
    cx.new_str(name.to_lowercase())
}

/// Reads the tag whose `<` is at `start`. Gives its name, a list of its attributes as pairs, where it ends, and
/// whether it closes itself; or `None` if the text ends first. References in values are left as they are.
pub fn start_tag(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (whole, text) = (args[0], cx.str(args[0])?);
    let start = cx.byte_offset(whole, (cx.int(args[1])?.max(0) as usize).saturating_add(1))?;
    let name = start..skip(text, start, |c| !is_space(c) && c != '/' && c != '>');
    let (mut found, mut at) = (Vec::new(), name.end);
    let end = loop {
        let next = skip(text, at, |c| is_space(c) || c == '/');
        if matches!(text.as_bytes().get(next), None | Some(b'>')) {
            break next;
        }
        let (one, end) = attribute(text, next);
        cx.charge(8 + (end - at) / 2)?;
        cx.reserve(found.len() * 256)?;
        found.push(one);
        at = end;
    };
    cx.charge(1 + (name.len() + end - at) / 2)?;
    if end == text.len() {
        return Ok(Value::NONE);
    }
    let closes = Value::bool(text[at..end].ends_with('/'));
    let mut pairs = Vec::with_capacity(found.len());
    for (name, value) in found {
        let pair =
            [lower(cx, whole, name)?, value.map_or(Ok(Value::NONE), |value| cx.substring(whole, value))?];
        pairs.push(cx.tuple_of(&pair)?);
    }
    let parts = [
        lower(cx, whole, name)?,
        cx.new_list(pairs)?,
        Value::count(cx.char_position(whole, end + 1)?),
        closes,
    ];
    cx.tuple_of(&parts)
}
