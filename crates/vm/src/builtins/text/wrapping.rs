//! Cutting a paragraph into pieces and lines, for the prelude's `textwrap`.

use alloc::vec::Vec;
use core::ops::Range;

use crate::{
    builtins::{Args, Native},
    engine::{
        Heap, Res, Value,
        text::characters::{is_alphanumeric, is_ascii_space, is_decimal, is_space},
    },
};

pub const NATIVES: &[Native] = &[
    Native::new("_wrapping.pieces", "text, breaks_at_hyphens, /", pieces),
    Native::new(
        "_wrapping.take_line",
        "stack, room, breaks_words, breaks_at_hyphens, drops_space, /",
        take_line,
    ),
];

/// `a` for a letter, `0` for a digit, `.` for punctuation, `-`, and `?` for the rest.
fn shape_of(c: char) -> u8 {
    match c {
        '-' => b'-',
        '!' | '"' | '\'' | '&' | '.' | ',' | '?' => b'.',
        _ if is_decimal(c) => b'0',
        _ if is_alphanumeric(c) || c == '_' => b'a',
        _ => b'?',
    }
}

/// Where a line may end inside a word: after the hyphen of a compound, and around a dash (`--`) between words.
fn cuts_in(word: &str, mut cut: impl FnMut(usize)) {
    let (offsets, shape): (Vec<usize>, Vec<u8>) =
        word.char_indices().map(|(at, c)| (at, shape_of(c))).unzip();
    let mut end = 1;
    while let Some(at) = (end..shape.len()).find(|&at| shape[at] == b'-') {
        end = at + shape[at..].iter().take_while(|&&own| own == b'-').count();
        let (before, after) = (&shape[..at], &shape[end..]);
        if end - at > 1 {
            if matches!((before, after), ([.., b'a' | b'0' | b'.'], [b'a' | b'0', ..])) {
                cut(offsets[at]);
                cut(offsets[end]);
            }
        } else if [&b"aa"[..], b"a-a"].iter().any(|own| before.ends_with(own))
            && [&b"aa"[..], b"a-a"].iter().any(|own| after.starts_with(own))
        {
            cut(offsets[end]);
        }
    }
}

/// The words, or their parts, and the runs of white space between them, last first.
fn pieces(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (text, breaks_at_hyphens) = (cx.str(args[0])?, cx.truth(args[1])?);
    let (mut parts, mut start) = (Vec::<Range<usize>>::with_capacity(32), 0);
    for run in text.as_bytes().chunk_by(|&a, &b| is_ascii_space(a) == is_ascii_space(b)) {
        cx.charge(2 + run.len())?;
        cx.reserve_items(4 * parts.len())?;
        let (first, end) = (start, start + run.len());
        if breaks_at_hyphens && run.contains(&b'-') {
            cx.reserve_items(4 * parts.len() + 2 * run.len())?;
            cuts_in(&text[first..end], |at| {
                parts.push(core::mem::replace(&mut start, first + at)..first + at)
            });
        }
        parts.push(core::mem::replace(&mut start, end)..end);
    }
    let pieces = parts.into_iter().rev().map(|part| cx.substring(args[0], part)).collect::<Res<_>>()?;
    cx.new_list(pieces)
}

/// Moves pieces off the end of a list while they fit, and part of one that is longer than any line.
fn take_line(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (stack, room) = (cx.list(args[0])?, cx.clamped_int(args[1])?);
    let (mut line, mut left) = (Vec::with_capacity(16), room);
    for &piece in stack.iter().rev() {
        cx.charge(2)?;
        match cx.char_count(piece)? as i64 {
            length if length <= left => left -= length,
            _ => break,
        }
        line.push(piece);
    }
    let (mut kept, mut rest) = (stack.len() - line.len(), None);
    if let Some(&word) = stack[..kept].last()
        && cx.char_count(word)? as i64 > room
    {
        if cx.truth(args[2])? {
            let (text, cut) =
                (cx.str(word)?, cx.byte_offset(word, if room > 0 { left as usize } else { 1 })?);
            let hyphen =
                text[..cut].rfind('-').filter(|&at| cut < text.len() && text[..at].contains(|c| c != '-'));
            let (cut, end) =
                (if cx.truth(args[3])? { hyphen.map_or(cut, |at| at + 1) } else { cut }, text.len());
            line.push(cx.substring(word, 0..cut)?);
            rest = Some(cx.substring(word, cut..end)?);
        } else if line.is_empty() {
            line.push(word);
            kept -= 1;
        }
    }
    if let (Some(&last), true) = (line.last(), cx.truth(args[4])?)
        && cx.str(last)?.chars().all(is_space)
    {
        line.pop();
    }
    let (line, stack) = (cx.new_list(line)?, cx.list_mut(args[0], 0)?);
    stack.truncate(kept);
    if let (Some(last), Some(rest)) = (stack.last_mut(), rest) {
        *last = rest;
    }
    Ok(line)
}
