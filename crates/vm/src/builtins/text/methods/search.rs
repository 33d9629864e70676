//! Methods that look for one text in another.

use alloc::format;
use alloc::vec::Vec;
use core::ops::Range;

use memchr::memmem;

use crate::{
    builtins::{
        Args,
        text::{
            arguments::{byte, given, limit},
            subject::{Kind, Subject},
        },
    },
    engine::{Heap, Res, Signal, Value, View, text::buffer::append_bytes},
};

/// Whether to search directly. Preparing a better search would cost more than this one can.
#[inline(always)]
fn is_short(text: &[u8], needle: &[u8]) -> bool {
    text.len() <= 128 && needle.len() <= 16
}

/// The first occurrence of a needle of two bytes or more.
fn find_short(text: &[u8], needle: &[u8]) -> Option<usize> {
    text.windows(needle.len())
        .position(|window| window[0] == needle[0] && window[1] == needle[1] && window == needle)
}

/// Visits the offsets of the first `most` occurrences of `needle`, which is not empty, and gives their number.
#[inline]
pub fn occurrences(
    cx: &Heap,
    text: &[u8],
    needle: &[u8],
    most: usize,
    mut visit: impl FnMut(usize) -> Res<()>,
) -> Res<usize> {
    cx.charge(1 + (text.len() + needle.len()) / 16)?;
    let step = |count, at| cx.charge(2).and_then(|()| visit(at)).map(|()| count + 1);
    match *needle {
        // Starting a vectorised search for each one costs more than it saves in a line of text.
        [byte] if text.len() <= 64 => {
            (0..text.len()).filter(|&at| text[at] == byte).take(most).try_fold(0, step)
        }
        [byte] => memchr::memchr_iter(byte, text).take(most).try_fold(0, step),
        [_, _, ..] if is_short(text, needle) => {
            let all = core::iter::successors(find_short(text, needle), |&at| {
                let from = at + needle.len();
                find_short(&text[from..], needle).map(|further| from + further)
            });
            all.take(most).try_fold(0, step)
        }
        _ => memmem::find_iter(text, needle).take(most).try_fold(0, step),
    }
}

/// The offset of the first occurrence, or the last. It costs only the distance that it covers.
#[inline]
pub fn locate(cx: &Heap, text: &[u8], needle: &[u8], last: bool) -> Res<Option<usize>> {
    let found = match (needle, last) {
        (&[byte], false) => memchr::memchr(byte, text),
        (&[byte], true) => memchr::memrchr(byte, text),
        ([_, _, ..], false) if is_short(text, needle) => find_short(text, needle),
        (_, false) => memmem::find(text, needle),
        (_, true) => memmem::rfind(text, needle),
    };
    let covered = found.map_or(text.len(), |at| if last { text.len() - at } else { at });
    cx.charge(1 + (covered + needle.len()) / 16).map(|()| found)
}

/// The bytes that the `start` and `end` arguments select; `None` when the start is past the end.
#[inline]
fn window(cx: &Heap, args: &Args, subject: Subject, text: &[u8]) -> Res<Option<Range<usize>>> {
    let (start, end) = (given(cx, args, 2), given(cx, args, 3));
    if start.is_none() && end.is_none() {
        return Ok(Some(0..text.len()));
    }
    let length = subject.length(cx)? as i64;
    let bound = |value: Option<Value>, default| {
        let bound = value.map_or(Ok(default), |value| cx.clamped_int(value));
        bound.map(|bound| if bound < 0 { (bound + length).max(0) } else { bound })
    };
    let (start, end) = (bound(start, 0)?, bound(end, length)?.min(length));
    if start > end {
        return Ok(None);
    }
    Ok(Some(subject.offset(cx, start as usize)?..subject.offset(cx, end as usize)?))
}

/// What to look for. In bytes, an integer stands for one byte, which is then kept in `spare`.
fn needle<'a>(cx: &'a Heap, kind: Kind, value: Value, spare: &'a mut [u8; 1]) -> Res<&'a [u8]> {
    if kind != Kind::Str && matches!(cx.view(value), View::Int(_) | View::Bool(_)) {
        spare[0] = byte(cx, value)?;
        return Ok(spare);
    }
    kind.read(cx, value)
}

fn position(cx: &Heap, args: &Args, last: bool) -> Res<Option<Value>> {
    let (subject, text) = Subject::of(cx, args[0])?;
    let mut spare = [0];
    let needle = needle(cx, subject.kind, args[1], &mut spare)?;
    let Some(window) = window(cx, args, subject, text)? else { return Ok(None) };
    let found = locate(cx, &text[window.clone()], needle, last)?;
    found.map(|at| subject.position(cx, window.start + at).map(Value::count)).transpose()
}

pub fn find<const LAST: bool>(cx: &mut Heap, args: &Args) -> Res<Value> {
    Ok(position(cx, args, LAST)?.unwrap_or(Value::int(-1)))
}

pub fn index<const LAST: bool>(cx: &mut Heap, args: &Args) -> Res<Value> {
    position(cx, args, LAST)?.ok_or_else(|| {
        Signal::value_error(if cx.str(args[0]).is_ok() {
            "substring not found"
        } else {
            "subsection not found"
        })
    })
}

pub fn contains(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (subject, text) = Subject::of(cx, args[0])?;
    Ok(Value::bool(locate(cx, text, needle(cx, subject.kind, args[1], &mut [0])?, false)?.is_some()))
}

pub fn count(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (subject, text) = Subject::of(cx, args[0])?;
    let mut spare = [0];
    let needle = needle(cx, subject.kind, args[1], &mut spare)?;
    Ok(Value::count(match window(cx, args, subject, text)? {
        None => 0,
        Some(window) if needle.is_empty() => {
            subject.position(cx, window.end)? - subject.position(cx, window.start)? + 1
        }
        Some(window) => occurrences(cx, &text[window], needle, usize::MAX, |_| Ok(()))?,
    }))
}

#[inline]
fn has_affix(cx: &Heap, text: &[u8], affix: &[u8], at_end: bool) -> Res<bool> {
    cx.charge(1 + affix.len() / 32)?;
    Ok(if at_end { text.ends_with(affix) } else { text.starts_with(affix) })
}

/// `startswith`, or `endswith`.
pub fn affixed<const END: bool>(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (subject, text) = Subject::of(cx, args[0])?;
    let window = window(cx, args, subject, text)?;
    let single = [args[1]];
    let affixes = if let View::Tuple(affixes) = cx.view(args[1]) { affixes } else { &single };
    for &affix in affixes {
        let affix = subject.kind.read(cx, affix).map_err(|_| {
            let method = if END { "endswith" } else { "startswith" };
            let (wanted, found) =
                (if subject.kind == Kind::Str { "str" } else { "bytes" }, cx.type_name(affix));
            Signal::type_error(format!(
                "{method} first arg must be {wanted} or a tuple of {wanted}, not {found}"
            ))
        })?;
        if let Some(window) = window.clone()
            && has_affix(cx, &text[window], affix, END)?
        {
            return Ok(Value::TRUE);
        }
    }
    Ok(Value::FALSE)
}

/// `removeprefix`, or `removesuffix`.
pub fn remove_affix<const END: bool>(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (subject, text) = Subject::of(cx, args[0])?;
    let affix = subject.kind.read(cx, args[1])?;
    let cut = if has_affix(cx, text, affix, END)? { affix.len() } else { 0 };
    let kept = if END { 0..text.len() - cut } else { cut..text.len() };
    subject.part(cx, kept)
}

pub fn replace(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (subject, text) = Subject::of(cx, args[0])?;
    let read = |index: usize| match subject.kind.read(cx, args[index]) {
        Err(_) if subject.kind == Kind::Str => Err(Signal::type_error(format!(
            "replace() argument {index} must be str, not {}",
            cx.type_name(args[index])
        ))),
        result => result,
    };
    let (old, new, most) = (read(1)?, read(2)?, limit(cx, args, 3)?);
    let (mut out, mut copied) = (Vec::new(), 0);
    let mut swap = |at: usize| {
        if out.capacity() == 0 {
            cx.reserve(text.len() + new.len())?;
            out.reserve_exact(text.len() + new.len() - old.len());
        }
        append_bytes(cx, &mut out, &text[copied..at])?;
        copied = at + old.len();
        append_bytes(cx, &mut out, new)
    };
    if old.is_empty() {
        let gaps =
            (0..=text.len()).filter(|&at| text.get(at).is_none_or(|&byte| subject.kind.starts_char(byte)));
        gaps.take(most).try_for_each(swap)?;
    } else if occurrences(cx, text, old, most, &mut swap)? == 0 {
        return subject.part(cx, 0..text.len());
    }
    append_bytes(cx, &mut out, &text[copied..])?;
    subject.kind.make(cx, out)
}
