//! `sub` and `subn`.

use alloc::format;
use alloc::vec::Vec;

use super::{
    find::{Search, count_limit},
    found::{Match, span_of},
    pattern::{as_text, syntax_error},
};
use crate::{
    builtins::{
        Args,
        text::{
            arguments::{given, int_or},
            regex::{Anchor, Piece, Regex, Template, TemplateError},
            subject::Kind,
        },
    },
    engine::{
        Heap, Res, Signal, Ty, Value, View,
        text::{
            buffer::{afford, append_bytes},
            quote::str_repr,
        },
    },
};

/// What takes the place of each match.
pub enum Replacement {
    /// A string without a backslash.
    Plain(Kind, Value),
    Template(Template),
}

impl Replacement {
    pub fn new(cx: &mut Heap, regex: &Regex, kind: Kind, source: Value) -> Res<Replacement> {
        let bytes = kind.read(cx, source)?;
        cx.charge(bytes.len() / 16)?;
        if !bytes.contains(&b'\\') {
            return Ok(Replacement::Plain(kind, source));
        }
        afford(cx, 0, bytes.len() * 48)?;
        match Template::new(&as_text(cx, kind, bytes)?, regex) {
            Ok(template) => Ok(Replacement::Template(template)),
            Err(TemplateError::Syntax(error)) => Err(syntax_error(cx, error, source)),
            Err(TemplateError::UnknownName(name)) => {
                Err(Signal::error(Ty::IndexError, format!("unknown group name {}", str_repr(&name))))
            }
        }
    }

    pub fn write(&self, cx: &Heap, text: &[u8], registers: &[u32], out: &mut Vec<u8>) -> Res<()> {
        let pieces = match self {
            Replacement::Plain(kind, value) => return append_bytes(cx, out, kind.read(cx, *value)?),
            Replacement::Template(template) => &template.pieces,
        };
        pieces.iter().try_for_each(|piece| match piece {
            Piece::Literal(bytes) => append_bytes(cx, out, bytes),
            Piece::Group(group) => append_bytes(
                cx,
                out,
                span_of(registers, *group).and_then(|span| text.get(span)).unwrap_or_default(),
            ),
        })
    }
}

/// `sub`, or `subn`, from `(pattern, repl, string, count, flags)`.
pub fn sub<const COUNTED: bool>(cx: &mut Heap, args: &Args) -> Res<Value> {
    let search = Search::new(cx, args[0], int_or(cx, args, 4, 0)?, args[2])?;
    let most = count_limit(cx, args, 3)?;
    let (result, count) = if matches!(cx.view(args[1]), View::Str(_)) || cx.bytes(args[1]).is_ok() {
        with_text(cx, &search, args[1], most)?
    } else {
        let batch = search.batch(cx, None, most)?;
        if !batch.is_empty() {
            let (batch, left) = (cx.new_list(batch)?, Value::int(most.try_into().unwrap_or(-1)));
            return Err(cx.hand_over("re", "_substitute", &[args[1], batch, left, Value::bool(COUNTED)]));
        }
        (search.subject.part(cx, 0..search.text(cx)?.len())?, 0)
    };
    if COUNTED { cx.tuple_of(&[result, Value::count(count)]) } else { Ok(result) }
}

fn with_text(cx: &mut Heap, search: &Search, replacement: Value, most: usize) -> Res<(Value, usize)> {
    let replacement = Replacement::new(cx, &search.regex, search.subject.kind, replacement)?;
    let (text, mut searcher) = (search.text(cx)?, search.searcher(cx)?);
    let (mut out, mut copied, mut count) = (Vec::new(), 0, 0);
    while count < most
        && let Some(registers) = searcher.next(cx, Anchor::None)?
    {
        if count == 0 {
            out.reserve(text.len().min(1024) + 16);
        }
        append_bytes(cx, &mut out, &text[copied..registers[0] as usize])?;
        replacement.write(cx, text, registers, &mut out)?;
        (copied, count) = (registers[1] as usize, count + 1);
    }
    drop(searcher);
    if count == 0 {
        return Ok((search.subject.part(cx, 0..text.len())?, 0));
    }
    append_bytes(cx, &mut out, &text[copied..])?;
    Ok((search.subject.kind.make(cx, out)?, count))
}

/// `_re.splice(previous, matches, replacements)`: the result of `sub` from the end of the previous match, if
/// there is one, to the end of the last of these.
pub fn splice(cx: &mut Heap, args: &Args) -> Res<Value> {
    let span = |found: Value| {
        cx.object::<Match>(found)
            .map(|found| (found.subject, span_of(&found.registers, 0).unwrap_or_default()))
    };
    let mut copied = given(cx, args, 0).map_or(Ok(0), |previous| span(previous).map(|(_, span)| span.end))?;
    let (mut out, mut kind) = (Vec::new(), Kind::Str);
    for (&found, &replacement) in cx.list(args[1])?.iter().zip(cx.list(args[2])?) {
        let (subject, span) = span(found)?;
        kind = subject.kind;
        append_bytes(
            cx,
            &mut out,
            kind.read(cx, subject.value)?.get(copied..span.start).unwrap_or_default(),
        )?;
        if !cx.is_none(replacement) {
            let wanted = if kind == Kind::Str { "the replacement function to return str" } else { "bytes" };
            append_bytes(
                cx,
                &mut out,
                kind.read(cx, replacement).map_err(|_| cx.expected(wanted, replacement))?,
            )?;
        }
        copied = span.end;
    }
    kind.make(cx, out)
}

/// `Match.expand`.
pub fn expand(cx: &mut Heap, args: &Args) -> Res<Value> {
    let found: &Match = cx.object(args[0])?;
    let (regex, subject) = (found.pattern.0.clone(), found.subject);
    let replacement = Replacement::new(cx, &regex, subject.kind, args[1])?;
    let mut out = Vec::new();
    replacement.write(
        cx,
        subject.kind.read(cx, subject.value)?,
        &cx.object::<Match>(args[0])?.registers,
        &mut out,
    )?;
    subject.kind.make(cx, out)
}
