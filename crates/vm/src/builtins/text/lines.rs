//! The hot paths of the prelude's text streams: finding a line, and writing to a `StringIO`.
//!
//! They work on the attributes of a stream and of its `_tape.Tape`, and leave all that is unusual to the prelude.

use core::ops::Range;

use compact_str::CompactString;

use super::{arguments::given, methods::search::locate, subject::Subject};
use crate::{
    builtins::{Args, Native},
    engine::{Heap, Res, Sym, Ty, Value},
};

pub const NATIVES: &[Native] = &[
    Native::new("_lines.line_at", "data, start, ending, stop=, /", line_at),
    Native::new("_lines.next_line", "self, /", |cx, args| {
        // A subclass may have a `readline` of its own.
        let readline = cx.member(cx.class_of(args[0]), Sym::READLINE);
        let is_own = readline.is_some_and(|method| cx.is_instance(method, Ty::Builtin));
        let line = if is_own { inner_line(cx, args[0])? } else { None };
        line.ok_or_else(|| cx.hand_over("io", "_next_line", &[args[0]]))
    }),
    Native::new("_lines.readline", "self, size=", |cx, args| {
        let line = if args.get(1).is_none() { inner_line(cx, args[0])? } else { None };
        line.ok_or_else(|| cx.hand_over("io", "_read_line", &[args[0], args[1]]))
    }),
    Native::new("_lines.write", "self, text", |cx, args| {
        add_to_run(cx, args[0], args[1])?
            .ok_or_else(|| cx.hand_over("io", "_write_text", &[args[0], args[1]]))
    }),
];

/// The first of each so many writes is left to the prelude, which then joins the others.
const PIECES: usize = 1024;

/// How many bytes there are through the next `ending`. `None` stands for any of the three line endings.
#[inline]
fn line_length(cx: &Heap, text: &[u8], ending: Option<&[u8]>) -> Res<usize> {
    let Some(ending) = ending else {
        let found = memchr::memchr2(b'\n', b'\r', text);
        cx.charge(1 + found.unwrap_or(text.len()) / 16)?;
        return Ok(found.map_or(text.len(), |at| at + 1 + usize::from(text[at..].starts_with(b"\r\n"))));
    };
    Ok(locate(cx, text, ending, false)?.map_or(text.len(), |at| at + ending.len()))
}

/// The part of a `str` or `bytes` from `start` through the next `ending`, but not past `stop`.
fn line_at(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (subject, text) = Subject::of(cx, args[0])?;
    let offset = |position| {
        let position = cx.clamped_int(position)?.clamp(0, subject.length(cx)? as i64);
        subject.offset(cx, position as usize)
    };
    let start = offset(args[1])?;
    let rest = &text[start..args.get(3).map_or(Ok(text.len()), offset)?.max(start)];
    let ending = given(cx, args, 2).map(|ending| subject.kind.read(cx, ending)).transpose()?;
    let length = line_length(cx, rest, ending)?;
    subject.part(cx, start..start + length)
}

/// An open stream's tape.
#[inline]
fn tape_of(cx: &Heap, stream: Value) -> Option<Value> {
    let tape = cx.own_attribute(stream, Sym::AHEAD)?;
    cx.own_attribute(stream, Sym::CLOSED).is_none().then_some(tape)
}

/// Reads a line that ends before the tape does.
fn inner_line(cx: &mut Heap, stream: Value) -> Res<Option<Value>> {
    let settled = |tape| {
        let [data, pages, run, position] =
            cx.own_fields(tape, [Sym::DATA, Sym::PAGES, Sym::RUN, Sym::POSITION])?;
        let [ending, newline] = cx.own_fields(stream, [Sym::ENDING, Sym::NEWLINE])?;
        (cx.is_none(pages) && cx.list(run).ok()?.is_empty()).then_some(())?;
        let position = usize::try_from(cx.exact_int(position)?).ok()?;
        Some((tape, data, cx.exact_str(data)?, position, cx.exact_str(ending), cx.is_none(newline)))
    };
    let Some((tape, data, text, position, ending, translates)) = tape_of(cx, stream).and_then(settled) else {
        return Ok(None);
    };
    let start = cx.byte_offset(data, position)?;
    let bytes: Range<usize> =
        start..start + line_length(cx, &text.as_bytes()[start..], ending.map(str::as_bytes))?;
    if bytes.end == text.len() {
        return Ok(None);
    }
    let next = Value::count(cx.char_position(data, bytes.end)?);
    let whole = &text[bytes.clone()];
    let line = match whole.strip_suffix("\r\n").or(whole.strip_suffix('\r')) {
        Some(bare) if translates && ending.is_none() => {
            cx.reserve(whole.len())?;
            let mut line = CompactString::with_capacity(bare.len() + 1);
            line.extend([bare, "\n"]);
            cx.new_str(line)?
        }
        _ => cx.substring(data, bytes)?,
    };
    cx.set_own_attribute(tape, Sym::POSITION, next).map(|()| Some(line))
}

/// Writes text that follows another write and needs no translation, and gives its length.
fn add_to_run(cx: &mut Heap, stream: Value, text: Value) -> Res<Option<Value>> {
    let under_way = |tape| {
        let [run, position, size] = cx.own_fields(tape, [Sym::RUN, Sym::POSITION, Sym::SIZE])?;
        let is_verbatim = matches!(cx.exact_str(cx.own_attribute(stream, Sym::NEWLINE)?)?, "" | "\n");
        (is_verbatim && !cx.exact_str(text)?.is_empty() && cx.list(run).ok()?.len() % PIECES != 0)
            .then_some(())?;
        let length = cx.char_count(text).ok()?;
        Some((tape, run, length, cx.exact_int(position)?.checked_add(length as i64)?, cx.exact_int(size)?))
    };
    let Some((tape, run, length, end, size)) = tape_of(cx, stream).and_then(under_way) else {
        return Ok(None);
    };
    cx.list_mut(run, 1)?.push(text);
    cx.set_own_attribute(tape, Sym::POSITION, Value::int(end))?;
    cx.set_own_attribute(tape, Sym::SIZE, Value::int(end.max(size)))?;
    Ok(Some(Value::count(length)))
}
