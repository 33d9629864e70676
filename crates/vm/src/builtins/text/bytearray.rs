//! `bytearray`: its operators, and the methods that change it. It shares the others with `bytes`.

use alloc::format;
use alloc::vec::Vec;
use core::ops::Range;

use super::{
    arguments::{byte, int_or},
    convert::bytes_in,
    methods::search::{contains, locate},
    mutable_bytes::ByteArray,
    percent, percent_task,
};
use crate::{
    builtins::{Args, Native},
    engine::{Heap, Res, Signal, Ty, Value, View, text::buffer::afford},
};

pub const NATIVES: &[Native] = &[
    Native::new("bytearray.append", "self, item, /", |cx, args| {
        splice(cx, args[0], usize::MAX..usize::MAX, &[byte(cx, args[1])?])
    }),
    Native::new("bytearray.clear", "self", |cx, args| splice(cx, args[0], 0..usize::MAX, &[])),
    Native::new("bytearray.copy", "self", |cx, args| repeated(cx, args[0], 1)),
    Native::new("bytearray.extend", "self, iterable, /", extend),
    Native::new("bytearray.insert", "self, index, item, /", insert),
    Native::new("bytearray.pop", "self, index=, /", pop),
    Native::new("bytearray.remove", "self, value, /", remove),
    Native::new("bytearray.reverse", "self", reverse),
    Native::new("bytearray.__getitem__", "self, key, /", get_item),
    Native::new("bytearray.__setitem__", "self, key, value, /", assign),
    Native::new("bytearray.__delitem__", "self, key, /", assign),
    Native::new("bytearray.__contains__", "self, key, /", contains),
    Native::new("bytearray.__add__", "self, value, /", |cx, args| sum(cx, args[0], args[1])),
    Native::new("bytearray.__radd__", "self, value, /", |cx, args| sum(cx, args[1], args[0])),
    Native::new("bytearray.__iadd__", "self, value, /", add_in_place),
    Native::new("bytearray.__mul__", "self, value, /", |cx, args| repeated(cx, args[0], cx.int(args[1])?)),
    Native::new("bytearray.__rmul__", "self, value, /", |cx, args| repeated(cx, args[0], cx.int(args[1])?)),
    Native::new("bytearray.__imul__", "self, value, /", repeat_in_place),
    Native::new("bytearray.__mod__", "self, value, /", percent).or_task(percent_task),
];

/// Puts `new` in place of the bytes in `range`, which is cut to the length.
fn splice(cx: &mut Heap, array: Value, range: Range<usize>, new: &[u8]) -> Res<Value> {
    let old = cx.object::<ByteArray>(array)?;
    let range = range.start.min(old.len())..range.end.min(old.len());
    let (moved, growth) = old.cost_of_splice(&range, new.len());
    cx.charge(1 + (moved + new.len()) / 32)?;
    cx.grow(growth)?;
    cx.object_mut::<ByteArray>(array)?.splice(range, new, growth);
    Ok(Value::NONE)
}

fn position(cx: &Heap, array: Value, index: i64, what: &str) -> Res<usize> {
    let length = cx.bytes(array)?.len();
    let position = usize::try_from(if index < 0 { index + length as i64 } else { index }).ok();
    position
        .filter(|&at| at < length)
        .ok_or_else(|| Signal::error(Ty::IndexError, format!("{what} index out of range")))
}

fn extend(cx: &mut Heap, args: &Args) -> Res<Value> {
    let new = bytes_in(cx, args[1], "byte")?;
    splice(cx, args[0], usize::MAX..usize::MAX, &new)
}

fn add_in_place(cx: &mut Heap, args: &Args) -> Res<Value> {
    cx.bytes(args[1])?;
    extend(cx, args).map(|_| args[0])
}

fn insert(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (index, length) = (cx.int(args[1])?, cx.bytes(args[0])?.len() as i64);
    let at = if index < 0 { (index + length).max(0) } else { index } as usize;
    splice(cx, args[0], at..at, &[byte(cx, args[2])?])
}

fn pop(cx: &mut Heap, args: &Args) -> Res<Value> {
    if cx.bytes(args[0])?.is_empty() {
        return Err(Signal::error(Ty::IndexError, "pop from empty bytearray"));
    }
    let at = position(cx, args[0], int_or(cx, args, 1, -1)?, "pop")?;
    let taken = Value::int(cx.bytes(args[0])?[at].into());
    splice(cx, args[0], at..at + 1, &[]).map(|_| taken)
}

fn remove(cx: &mut Heap, args: &Args) -> Res<Value> {
    let found = locate(cx, cx.bytes(args[0])?, &[byte(cx, args[1])?], false)?;
    let at = found.ok_or_else(|| Signal::value_error("value not found in bytearray"))?;
    splice(cx, args[0], at..at + 1, &[])
}

fn reverse(cx: &mut Heap, args: &Args) -> Res<Value> {
    cx.charge(cx.bytes(args[0])?.len() / 16)?;
    cx.object_mut::<ByteArray>(args[0])?.reverse();
    Ok(Value::NONE)
}

fn get_item(cx: &mut Heap, args: &Args) -> Res<Value> {
    let bytes = cx.bytes(args[0])?;
    let View::Slice(parts) = cx.view(args[1]) else {
        return Ok(Value::int(bytes[position(cx, args[0], cx.clamped_int(args[1])?, "bytearray")?].into()));
    };
    let bounds = cx.bounds(parts, bytes.len())?;
    afford(cx, 0, bounds.len())?;
    cx.new_object(ByteArray::new(bounds.positions().map(|at| bytes[at]).collect()))
}

/// `array[key] = value`, or with no value, `del array[key]`.
fn assign(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (array, value) = (args[0], args.get(2));
    let View::Slice(parts) = cx.view(args[1]) else {
        let at = position(cx, array, cx.clamped_int(args[1])?, "bytearray")?;
        return splice(cx, array, at..at + 1, value.map(|value| byte(cx, value)).transpose()?.as_slice());
    };
    let new = value.map_or(Ok(Vec::new()), |value| bytes_in(cx, value, "byte"))?;
    let old = cx.bytes(array)?;
    let bounds = cx.bounds(parts, old.len())?;
    if bounds.step == 1 {
        return splice(cx, array, bounds.run(), &new);
    }
    if !new.is_empty() && new.len() != bounds.len() {
        let message = format!(
            "attempt to assign bytes of size {} to extended slice of size {}",
            new.len(),
            bounds.len()
        );
        return Err(Signal::value_error(message));
    }
    if new.len() == bounds.len() {
        cx.charge(new.len() / 4)?;
        let bytes = cx.object_mut::<ByteArray>(array)?;
        bounds.positions().zip(new).for_each(|(at, byte)| bytes[at] = byte);
        return Ok(Value::NONE);
    }
    afford(cx, 0, old.len() * 3)?;
    let mut edited: Vec<_> = old.iter().copied().map(Some).collect();
    bounds.positions().for_each(|at| edited[at] = None);
    splice(cx, array, 0..usize::MAX, &edited.into_iter().flatten().collect::<Vec<_>>())
}

/// The sum has the type of its left side.
fn sum(cx: &mut Heap, left: Value, right: Value) -> Res<Value> {
    let (Ok(head), Ok(tail)) = (cx.bytes(left), cx.bytes(right)) else { return Ok(Value::NOT_IMPLEMENTED) };
    afford(cx, 0, head.len() + tail.len())?;
    let bytes = [head, tail].concat();
    if let View::Bytes(_) = cx.view(left) {
        cx.new_bytes(bytes)
    } else {
        cx.new_object(ByteArray::new(bytes))
    }
}

fn repetition(cx: &Heap, array: Value, count: i64) -> Res<Vec<u8>> {
    let bytes = cx.bytes(array)?;
    let count = if bytes.is_empty() { 0 } else { usize::try_from(count).unwrap_or(0) };
    afford(cx, 0, bytes.len().saturating_mul(count)).map(|()| bytes.repeat(count))
}

fn repeated(cx: &mut Heap, array: Value, count: i64) -> Res<Value> {
    cx.new_object(ByteArray::new(repetition(cx, array, count)?))
}

fn repeat_in_place(cx: &mut Heap, args: &Args) -> Res<Value> {
    let new = repetition(cx, args[0], cx.int(args[1])?)?;
    splice(cx, args[0], 0..usize::MAX, &new).map(|_| args[0])
}
