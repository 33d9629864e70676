//! Ranges and slices.

use crate::{
    builtins::{Args, Native},
    engine::{Heap, Range, Res, Signal, Value, View},
};

pub(super) const NATIVES: &[Native] = &[
    Native::new("range", "start, stop=, step=, /", range),
    Native::new("range.count", "self, value, /", count),
    Native::new("range.index", "self, value, /", index),
    Native::getter("range.start", |cx, args| Ok(Value::int(as_range(cx, args[0])?.start))),
    Native::getter("range.step", |cx, args| Ok(Value::int(as_range(cx, args[0])?.step))),
    Native::getter("range.stop", |cx, args| Ok(Value::int(as_range(cx, args[0])?.stop))),
    Native::new("slice", "start, stop=, step=, /", slice),
    Native::new("slice.indices", "self, length, /", indices),
    Native::getter("slice.start", |cx, args| Ok(as_slice(cx, args[0])?[0])),
    Native::getter("slice.step", |cx, args| Ok(as_slice(cx, args[0])?[2])),
    Native::getter("slice.stop", |cx, args| Ok(as_slice(cx, args[0])?[1])),
];

fn as_range(cx: &Heap, value: Value) -> Res<Range> {
    if let View::Range(range) = cx.view(value) { Ok(range) } else { Err(cx.expected("range", value)) }
}

fn as_slice(cx: &Heap, value: Value) -> Res<[Value; 3]> {
    if let View::Slice(parts) = cx.view(value) { Ok(parts) } else { Err(cx.expected("slice", value)) }
}

fn range(cx: &mut Heap, args: &Args) -> Res<Value> {
    let first = cx.int(args[0])?;
    let (start, stop) = match args.get(1) {
        Some(stop) => (first, cx.int(stop)?),
        None => (0, first),
    };
    match args.get(2).map_or(Ok(1), |step| cx.int(step))? {
        0 => Err(Signal::value_error("range() arg 3 must not be zero")),
        step => cx.new_range(Range { start, stop, step }),
    }
}

fn position(cx: &Heap, args: &Args) -> Res<Option<u64>> {
    let range = as_range(cx, args[0])?;
    Ok(match cx.view(args[1]) {
        View::Int(number) => range.position(number),
        View::Bool(truth) => range.position(truth.into()),
        View::Float(number) if number == number as i64 as f64 => range.position(number as i64),
        _ => None,
    })
}

fn count(cx: &mut Heap, args: &Args) -> Res<Value> {
    Ok(Value::int(position(cx, args)?.is_some().into()))
}

fn index(cx: &mut Heap, args: &Args) -> Res<Value> {
    if let Some(position) = position(cx, args)? {
        return cx.new_int(position.into());
    }
    Err(cx.value_error_about("", args[1], " is not in range"))
}

fn slice(cx: &mut Heap, args: &Args) -> Res<Value> {
    cx.new_slice(match args.get(1) {
        Some(stop) => [args[0], stop, args.get(2).unwrap_or_default()],
        None => [Value::NONE, args[0], Value::NONE],
    })
}

fn indices(cx: &mut Heap, args: &Args) -> Res<Value> {
    let [start, stop, step] = as_slice(cx, args[0])?;
    let length = cx.int(args[1])?;
    if length < 0 {
        return Err(Signal::value_error("length should not be negative"));
    }
    let given = |part| (!cx.is_none(part)).then(|| cx.clamped_int(part)).transpose();
    let step = given(step)?.unwrap_or(1);
    if step == 0 {
        return Err(Signal::value_error("slice step cannot be zero"));
    }
    let (low, high) = if step > 0 { (0, length) } else { (-1, length - 1) };
    let (first, last) = if step > 0 { (low, high) } else { (high, low) };
    let place = |index: i64| if index < 0 { index + length } else { index }.clamp(low, high);
    let parts = [given(start)?.map_or(first, place), given(stop)?.map_or(last, place), step];
    cx.tuple_of(&parts.map(Value::int))
}
