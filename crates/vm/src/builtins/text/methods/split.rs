//! Methods that take text apart, trim it and join it.

use alloc::format;
use alloc::{string::String, vec::Vec};
use core::ops::Range;

use smallvec::SmallVec;

use super::search::{locate, occurrences};
use crate::{
    builtins::{
        Args,
        text::{
            arguments::{flag, given, limit},
            subject::{Kind, Subject},
        },
    },
    engine::{
        Heap, Res, Signal, Value, View,
        text::{
            buffer::{PIECE, afford},
            characters::{is_ascii_space, is_line_break, is_space},
        },
    },
};

/// A set of characters to strip is searched in order up to this many bytes.
const SHORT_SET: usize = 32;

/// The byte ranges of the parts of a text.
#[derive(Default)]
struct Parts(SmallVec<[Range<usize>; 16]>);

impl Parts {
    #[inline]
    fn push(&mut self, cx: &Heap, part: Range<usize>) -> Res<()> {
        // The range, then the value and the string that it will become.
        cx.reserve_items(self.0.len() * 4)?;
        self.0.push(part);
        Ok(())
    }

    fn to_list(&self, cx: &mut Heap, subject: Subject) -> Res<Value> {
        let mut items = SmallVec::<[Value; 16]>::with_capacity(self.0.len());
        for part in &self.0 {
            items.push(subject.part(cx, part.clone())?);
        }
        if items.spilled() { cx.new_list(items.into_vec()) } else { cx.list_of(&items) }
    }
}

#[inline(always)]
fn is_blank(kind: Kind, c: char) -> bool {
    if kind == Kind::Str { is_space(c) } else { is_ascii_space(c as u8) }
}

/// Moves from `at` over the characters that pass `test`, towards the end or, if `BACK`, towards the start.
#[inline(always)]
fn skip<const BACK: bool>(
    cx: &Heap,
    kind: Kind,
    text: &[u8],
    mut at: usize,
    test: impl Fn(char) -> bool,
) -> Res<usize> {
    if !BACK {
        let ascii =
            text[at..].iter().take(PIECE).take_while(|&&byte| byte.is_ascii() && test(byte.into())).count();
        at += ascii;
        cx.charge(1 + ascii / 4)?;
        if ascii < PIECE && text.get(at).is_none_or(u8::is_ascii) {
            return Ok(at);
        }
    }
    loop {
        for steps in 0..PIECE {
            match if BACK { kind.char_before(text, at) } else { kind.char_at(text, at) } {
                Some((c, length)) if test(c) => at = if BACK { at - length } else { at + length },
                _ => return cx.charge(1 + steps / 2).map(|()| at),
            }
        }
        cx.charge(PIECE / 2)?;
    }
}

fn separator(cx: &Heap, kind: Kind, value: Value) -> Res<&[u8]> {
    Some(kind.read(cx, value)?)
        .filter(|bytes| !bytes.is_empty())
        .ok_or_else(|| Signal::value_error("empty separator"))
}

/// `split`, or `rsplit`.
pub fn split<const BACK: bool>(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (subject, text) = Subject::of(cx, args[0])?;
    let (kind, most) = (subject.kind, limit(cx, args, 2)?);
    let mut parts = Parts::default();
    let (mut at, far) = if BACK { (text.len(), 0) } else { (0, text.len()) };
    let between = |a: usize, b: usize| if BACK { b..a } else { a..b };
    match given(cx, args, 1) {
        None => loop {
            let start = skip::<BACK>(cx, kind, text, at, |c| is_blank(kind, c))?;
            if start == far {
                break;
            }
            at = if parts.0.len() < most {
                skip::<BACK>(cx, kind, text, start, |c| !is_blank(kind, c))?
            } else {
                far
            };
            parts.push(cx, between(start, at))?;
        },
        Some(value) if kind == Kind::Str && !matches!(cx.view(value), View::Str(_)) => {
            return Err(Signal::type_error(format!("must be str or None, not {}", cx.type_name(value))));
        }
        Some(value) => {
            let separator = separator(cx, kind, value)?;
            if BACK {
                while parts.0.len() < most
                    && let Some(found) = locate(cx, &text[..at], separator, true)?
                {
                    parts.push(cx, found + separator.len()..core::mem::replace(&mut at, found))?;
                }
            } else {
                occurrences(cx, text, separator, most, |found| {
                    parts.push(cx, core::mem::replace(&mut at, found + separator.len())..found)
                })?;
            }
            parts.push(cx, between(at, far))?;
        }
    }
    if BACK {
        parts.0.reverse();
    }
    parts.to_list(cx, subject)
}

pub fn splitlines(cx: &mut Heap, args: &Args) -> Res<Value> {
    let keep_ends = flag(cx, args, 1, false)?;
    let (subject, text) = Subject::of(cx, args[0])?;
    let kind = subject.kind;
    let breaks = |c| if kind == Kind::Str { is_line_break(c) } else { c == '\n' || c == '\r' };
    let (mut parts, mut start) = (Parts::default(), 0);
    while start < text.len() {
        let end = skip::<false>(cx, kind, text, start, |c| !breaks(c))?;
        let ending = if text[end..].starts_with(b"\r\n") {
            2
        } else {
            kind.char_at(text, end).map_or(0, |found| found.1)
        };
        parts.push(cx, start..if keep_ends { end + ending } else { end })?;
        start = end + ending;
    }
    parts.to_list(cx, subject)
}

/// `partition`, or `rpartition`.
pub fn partition<const LAST: bool>(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (subject, text) = Subject::of(cx, args[0])?;
    let (separator, length) = (separator(cx, subject.kind, args[1])?, text.len());
    let (start, end) = match locate(cx, text, separator, LAST)? {
        Some(at) => (at, at + separator.len()),
        None if LAST => (0, 0),
        None => (length, length),
    };
    let parts = [subject.part(cx, 0..start)?, subject.part(cx, start..end)?, subject.part(cx, end..length)?];
    cx.tuple_of(&parts)
}

/// `strip`, `lstrip` or `rstrip`.
pub fn strip<const LEFT: bool, const RIGHT: bool>(cx: &mut Heap, args: &Args) -> Res<Value> {
    let kept = cx.exact_str(args[0]).filter(|text| text.len() <= PIECE).and_then(|text| match args.get(1) {
        None => trim_ascii::<LEFT, RIGHT>(text.as_bytes(), |byte| is_space(byte.into())),
        Some(set) => {
            let set = cx.exact_str(set).filter(|set| set.len() <= SHORT_SET)?;
            trim_ascii::<LEFT, RIGHT>(text.as_bytes(), |byte| set.bytes().any(|listed| listed == byte))
        }
    });
    match kept {
        Some((_, 0)) => Ok(args[0]),
        Some((kept, cut)) => cx.charge(cut).and_then(|()| cx.substring(args[0], kept)),
        None => strip_anything::<LEFT, RIGHT>(cx, args),
    }
}

/// The bytes that stay and the number that go, unless a character beyond ASCII has to be tested.
#[inline(always)]
fn trim_ascii<const LEFT: bool, const RIGHT: bool>(
    text: &[u8],
    test: impl Fn(u8) -> bool,
) -> Option<(Range<usize>, usize)> {
    let (mut rest, mut start) = (text, 0);
    while RIGHT
        && let [before @ .., last] = rest
        && last.is_ascii().then(|| test(*last))?
    {
        rest = before;
    }
    while LEFT
        && let [first, after @ ..] = rest
        && first.is_ascii().then(|| test(*first))?
    {
        (rest, start) = (after, start + 1);
    }
    Some((start..start + rest.len(), text.len() - rest.len()))
}

#[inline(never)]
fn strip_anything<const LEFT: bool, const RIGHT: bool>(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (subject, text) = Subject::of(cx, args[0])?;
    let kind = subject.kind;
    let kept = match given(cx, args, 1).map(|set| (set, cx.view(set))) {
        None => trim::<LEFT, RIGHT>(cx, kind, text, |c| is_blank(kind, c))?,
        Some((_, View::Str(set))) if kind == Kind::Str && set.len() <= SHORT_SET => {
            let listed = |c: char| {
                if c.is_ascii() { set.bytes().any(|byte| byte == c as u8) } else { set.contains(c) }
            };
            trim::<LEFT, RIGHT>(cx, kind, text, listed)?
        }
        Some((_, View::Str(set))) if kind == Kind::Str && set.is_ascii() => {
            cx.charge(set.len())?;
            let listed = set.bytes().fold(0_u128, |listed, byte| listed | 1 << byte);
            trim::<LEFT, RIGHT>(cx, kind, text, |c| c.is_ascii() && listed >> c as u8 & 1 != 0)?
        }
        Some((set, view)) => {
            let set =
                sorted_chars(cx, kind, set, view, if RIGHT { if LEFT { "" } else { "r" } } else { "l" })?;
            trim::<LEFT, RIGHT>(cx, kind, text, |c| set.binary_search(&c).is_ok())?
        }
    };
    subject.part(cx, kept)
}

/// The characters to strip, sorted so that a long set doesn't cost its length for each one stripped.
fn sorted_chars(cx: &Heap, kind: Kind, set: Value, view: View, side: &str) -> Res<Vec<char>> {
    let mut chars = alloc::collections::BTreeSet::new();
    let mut add = |c| cx.reserve(chars.len() * 16).and_then(|()| cx.charge(8)).map(|()| _ = chars.insert(c));
    match view {
        _ if kind != Kind::Str => cx.bytes(set)?.iter().try_for_each(|&byte| add(char::from(byte)))?,
        View::Str(set) => set.chars().try_for_each(add)?,
        _ => return Err(Signal::type_error(format!("{side}strip arg must be None or str"))),
    }
    Ok(chars.into_iter().collect())
}

#[inline(always)]
fn trim<const LEFT: bool, const RIGHT: bool>(
    cx: &Heap,
    kind: Kind,
    text: &[u8],
    test: impl Fn(char) -> bool,
) -> Res<Range<usize>> {
    let end = if RIGHT { skip::<true>(cx, kind, text, text.len(), &test)? } else { text.len() };
    Ok(if LEFT { skip::<false>(cx, kind, &text[..end], 0, &test)? } else { 0 }..end)
}

pub fn join(cx: &mut Heap, args: &Args) -> Res<Value> {
    let drained;
    let items = match cx.view(args[1]) {
        View::List(items) | View::Tuple(items) => items,
        _ => {
            drained = cx.items(args[1])?;
            &drained[..]
        }
    };
    let (Subject { kind, .. }, separator) = Subject::of(cx, args[0])?;
    cx.charge(items.len() * 2)?;
    let mut length = separator.len().saturating_mul(items.len().saturating_sub(1));
    for (index, &item) in items.iter().enumerate() {
        let bytes = kind.read(cx, item).map_err(|_| {
            let wanted = if kind == Kind::Str { "str instance" } else { "a bytes-like object" };
            Signal::type_error(format!(
                "sequence item {index}: expected {wanted}, {} found",
                cx.type_name(item)
            ))
        })?;
        length = length.saturating_add(bytes.len());
    }
    afford(cx, 0, length)?;
    if kind == Kind::Str {
        let (mut out, separator) = (String::with_capacity(length), cx.str(args[0])?);
        for (index, &item) in items.iter().enumerate() {
            match *separator.as_bytes() {
                _ if index == 0 => {}
                [] => {}
                [byte] => out.push(char::from(byte & 0x7f)),
                _ => out.push_str(separator),
            }
            out.push_str(cx.str(item)?);
        }
        return cx.new_str(out);
    }
    let mut out = Vec::with_capacity(length);
    for (index, &item) in items.iter().enumerate() {
        out.extend_from_slice(if index > 0 { separator } else { &[] });
        out.extend_from_slice(kind.read(cx, item)?);
    }
    kind.make(cx, out)
}
