//! `count`, `index` and `remove`, of lists, tuples and deques.

use alloc::{format, string::String};
use core::ops::Range;

use super::{
    contents::{bound_in, or_twin},
    deque::Deque,
    list::SHIFTS_PER_UNIT,
};
use crate::{
    builtins::{Args, Native},
    engine::{Heap, Res, Signal, Value, View},
};

pub(super) const NATIVES: &[Native] = &[
    Native::new("collections.deque.count", "self, value, /", count),
    Native::new("collections.deque.index", "self, value, start=, stop=, /", index),
    Native::new("collections.deque.remove", "self, value, /", remove),
    Native::new("list.count", "self, value, /", count),
    Native::new("list.index", "self, value, start=, stop=, /", index),
    Native::new("list.remove", "self, value, /", remove),
    Native::new("tuple.count", "self, value, /", count),
    Native::new("tuple.index", "self, value, start=, stop=, /", index),
];

/// A deque's items lie in two pieces.
fn pieces(cx: &Heap, sequence: Value) -> Res<(&[Value], &[Value])> {
    match cx.downcast::<Deque>(sequence) {
        Some(deque) => Ok(deque.items.as_slices()),
        None => Ok((cx.sequence(sequence)?, &[])),
    }
}

fn length(cx: &Heap, sequence: Value) -> Res<usize> {
    pieces(cx, sequence).map(|(front, back)| front.len() + back.len())
}

fn find(cx: &Heap, sequence: Value, wanted: Value, span: Range<usize>) -> Res<Option<usize>> {
    let (front, back) = pieces(cx, sequence)?;
    for (&item, position) in front.iter().chain(back).skip(span.start).zip(span) {
        cx.charge(1)?;
        if cx.equal(item, wanted)? {
            return Ok(Some(position));
        }
    }
    Ok(None)
}

fn absent(cx: &Heap, sequence: Value, wanted: Value) -> Res<Value> {
    let kind = match cx.view(sequence) {
        View::Tuple(_) => return Err(Signal::value_error("tuple.index(x): x not in tuple")),
        View::List(_) => "list",
        _ => "deque",
    };
    let mut shown = String::new();
    cx.repr(wanted, &mut shown)?;
    Err(Signal::value_error(format!("{shown} is not in {kind}")))
}

fn count(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (front, back) = pieces(cx, args[0])?;
    let mut total = 0;
    for &item in front.iter().chain(back) {
        cx.charge(1)?;
        let equal = cx.equal(item, args[1]);
        total += usize::from(
            equal.map_err(|signal| or_twin(cx, signal, "count_of", &[cx.plain(args[0]), args[1]]))?,
        );
    }
    Ok(Value::count(total))
}

fn index(cx: &mut Heap, args: &Args) -> Res<Value> {
    let length = length(cx, args[0])?;
    let bound = |given: Option<Value>, default| {
        given.map_or(Ok(default), |given| Ok(bound_in(cx.clamped_int(given)?, length)))
    };
    let (start, stop) = (bound(args.get(2), 0)?, bound(args.get(3), length)?);
    let found = find(cx, args[0], args[1], start..stop).map_err(|signal| {
        or_twin(
            cx,
            signal,
            "index_of",
            &[cx.plain(args[0]), args[1], Value::count(start), Value::count(stop)],
        )
    })?;
    found.map_or_else(|| absent(cx, args[0], args[1]), |position| Ok(Value::count(position)))
}

fn remove(cx: &mut Heap, args: &Args) -> Res<Value> {
    let length = length(cx, args[0])?;
    let found = find(cx, args[0], args[1], 0..length)
        .map_err(|signal| or_twin(cx, signal, "remove_first", &[cx.plain(args[0]), args[1]]))?;
    match (found, cx.downcast::<Deque>(args[0]).is_some()) {
        (Some(position), true) => drop(cx.object_mut::<Deque>(args[0])?.items.remove(position)),
        (Some(position), false) => {
            cx.charge((length - position) / SHIFTS_PER_UNIT)?;
            cx.list_mut(args[0], 0)?.remove(position);
        }
        (None, true) => return absent(cx, args[0], args[1]),
        (None, false) => return Err(Signal::value_error("list.remove(x): x not in list")),
    }
    Ok(Value::NONE)
}
