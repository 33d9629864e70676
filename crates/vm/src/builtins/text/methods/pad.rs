//! Methods that bring text to a width.

use alloc::vec::Vec;

use crate::{
    builtins::{
        Args,
        text::{
            arguments::int_or,
            subject::{Kind, Subject},
        },
    },
    engine::{Heap, Res, Signal, Value, text::buffer::afford},
};

/// Puts `fill` before the byte at `split` and at the end, with as many before as `before` says, given the total.
fn pad(
    cx: &Heap,
    args: &Args,
    fill: &[u8],
    split: usize,
    before: impl Fn(usize, usize) -> usize,
) -> Res<(Kind, Vec<u8>)> {
    let (subject, text) = Subject::of(cx, args[0])?;
    let width = usize::try_from(cx.int(args[1])?).unwrap_or(0);
    let spare = width.saturating_sub(subject.length(cx)?);
    afford(cx, 0, spare.saturating_mul(fill.len()).saturating_add(text.len()))?;
    let before = before(spare, width);
    let mut out = Vec::with_capacity(spare * fill.len() + text.len());
    for (part, count) in [(&text[..split], before), (&text[split..], spare - before)] {
        out.extend_from_slice(part);
        match *fill {
            [byte] => out.resize(out.len() + count, byte),
            _ => (0..count).try_for_each(|_| cx.charge(1).map(|()| out.extend_from_slice(fill)))?,
        }
    }
    Ok((subject.kind, out))
}

fn justify(cx: &mut Heap, args: &Args, before: fn(usize, usize) -> usize) -> Res<Value> {
    let kind = Subject::of(cx, args[0])?.0.kind;
    let fill = args.get(2).map_or(Ok(&b" "[..]), |fill| kind.read(cx, fill))?;
    if kind.char_at(fill, 0).is_none_or(|(_, length)| length != fill.len()) {
        return Err(Signal::type_error("The fill character must be exactly one character long"));
    }
    let (kind, out) = pad(cx, args, fill, 0, before)?;
    kind.make(cx, out)
}

pub fn ljust(cx: &mut Heap, args: &Args) -> Res<Value> {
    justify(cx, args, |_, _| 0)
}

pub fn rjust(cx: &mut Heap, args: &Args) -> Res<Value> {
    justify(cx, args, |spare, _| spare)
}

pub fn center(cx: &mut Heap, args: &Args) -> Res<Value> {
    // An odd one out goes to the left only when the width is odd.
    justify(cx, args, |spare, width| (spare + width % 2) / 2)
}

pub fn zfill(cx: &mut Heap, args: &Args) -> Res<Value> {
    let signed = matches!(Subject::of(cx, args[0])?.1, [b'+' | b'-', ..]);
    let (kind, out) = pad(cx, args, b"0", usize::from(signed), |spare, _| spare)?;
    kind.make(cx, out)
}

pub fn expandtabs(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (Subject { kind, .. }, text) = Subject::of(cx, args[0])?;
    let size = usize::try_from(int_or(cx, args, 1, 8)?).unwrap_or(0);
    if !text.contains(&b'\t') {
        afford(cx, 0, text.len())?;
        return kind.make(cx, text.to_vec());
    }
    let (mut out, mut column) = (Vec::new(), 0usize);
    for &byte in text {
        let (byte, count) = match byte {
            b'\t' => (b' ', column.checked_rem(size).map_or(0, |used| size - used)),
            _ => (byte, 1),
        };
        afford(cx, out.len(), count)?;
        out.resize(out.len() + count, byte);
        column = if matches!(byte, b'\n' | b'\r') {
            0
        } else {
            column + count * usize::from(kind.starts_char(byte))
        };
    }
    kind.make(cx, out)
}
