//! Finding the lines of a stream's contents, for the prelude's `io`.

use super::{arguments::given, methods::search::locate, subject::Subject};
use crate::{
    builtins::{Args, Native},
    engine::{Heap, Res, Value},
};

pub const NATIVES: &[Native] = &[Native::new("_lines.line_at", "data, start, ending, stop=, /", line_at)];

/// The part of a `str` or `bytes` from `start` through the next `ending`, but not past `stop`. `None` stands for
/// any of the three line endings.
fn line_at(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (subject, text) = Subject::of(cx, args[0])?;
    let offset = |position| {
        let position = cx.clamped_int(position)?.clamp(0, subject.length(cx)? as i64);
        subject.offset(cx, position as usize)
    };
    let start = offset(args[1])?;
    let rest = &text[start..args.get(3).map_or(Ok(text.len()), offset)?.max(start)];
    let length = match given(cx, args, 2).map(|ending| subject.kind.read(cx, ending)).transpose()? {
        Some(ending) => locate(cx, rest, ending, false)?.map_or(rest.len(), |at| at + ending.len()),
        None => {
            let found = memchr::memchr2(b'\n', b'\r', rest);
            cx.charge(1 + found.unwrap_or(rest.len()) / 16)?;
            found.map_or(rest.len(), |at| at + 1 + usize::from(rest[at..].starts_with(b"\r\n")))
        }
    };
    subject.part(cx, start..start + length)
}
