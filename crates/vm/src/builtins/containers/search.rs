//! `count`, `index` and `remove`, of lists, tuples and deques.

use alloc::boxed::Box;
use core::ops::Range;

use super::{contents::bound_in, deque::Deque, list::SHIFTS_PER_UNIT};
use crate::{
    builtins::{Args, Native},
    engine::{Heap, Res, Signal, Task, Value, View},
};

pub(super) const NATIVES: &[Native] = &[
    Native::new("collections.deque.count", "self, value, /", count)
        .or_task(|cx, args| Box::pin(count_task(cx, args))),
    Native::new("collections.deque.index", "self, value, start=, stop=, /", index)
        .or_task(|cx, args| Box::pin(index_task(cx, args))),
    Native::new("collections.deque.remove", "self, value, /", remove)
        .or_task(|cx, args| Box::pin(remove_task(cx, args))),
    Native::new("list.count", "self, value, /", count).or_task(|cx, args| Box::pin(count_task(cx, args))),
    Native::new("list.index", "self, value, start=, stop=, /", index)
        .or_task(|cx, args| Box::pin(index_task(cx, args))),
    Native::new("list.remove", "self, value, /", remove).or_task(|cx, args| Box::pin(remove_task(cx, args))),
    Native::new("tuple.count", "self, value, /", count).or_task(|cx, args| Box::pin(count_task(cx, args))),
    Native::new("tuple.index", "self, value, start=, stop=, /", index)
        .or_task(|cx, args| Box::pin(index_task(cx, args))),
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

/// As [`find`], in a sequence that an `__eq__` may change.
async fn find_task(cx: &mut Task, sequence: Value, wanted: Value, span: Range<usize>) -> Res<Option<usize>> {
    for position in span {
        cx.charge(1)?;
        let (front, back) = pieces(cx, sequence)?;
        let Some(&item) = front.get(position).or_else(|| back.get(position - front.len())) else { break };
        if cx.equal(item, wanted).await? {
            return Ok(Some(position));
        }
    }
    Ok(None)
}

fn absent(cx: &mut Heap, sequence: Value, wanted: Value) -> Signal {
    match cx.view(sequence) {
        View::Tuple(_) => Signal::value_error("tuple.index(x): x not in tuple"),
        View::List(_) => cx.value_error_about("", wanted, " is not in list"),
        _ => cx.value_error_about("", wanted, " is not in deque"),
    }
}

fn count(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (front, back) = pieces(cx, args[0])?;
    let mut total = 0;
    for &item in front.iter().chain(back) {
        cx.charge(1)?;
        total += usize::from(cx.equal(item, args[1])?);
    }
    Ok(Value::count(total))
}

async fn count_task(cx: &mut Task, args: &Args<'_>) -> Res<Value> {
    let (mut total, mut next) = (0, 0);
    while let Some(position) = find_task(cx, args[0], args[1], next..usize::MAX).await? {
        (total, next) = (total + 1, position + 1);
    }
    Ok(Value::count(total))
}

/// The positions that `index` searches.
fn span(cx: &Heap, args: &Args) -> Res<Range<usize>> {
    let length = length(cx, args[0])?;
    let bound = |given: Option<Value>, default| {
        given.map_or(Ok(default), |given| Ok(bound_in(cx.clamped_int(given)?, length)))
    };
    Ok(bound(args.get(2), 0)?..bound(args.get(3), length)?)
}

fn index(cx: &mut Heap, args: &Args) -> Res<Value> {
    let found = find(cx, args[0], args[1], span(cx, args)?)?;
    found.map(Value::count).ok_or_else(|| absent(cx, args[0], args[1]))
}

async fn index_task(cx: &mut Task, args: &Args<'_>) -> Res<Value> {
    let span = span(cx, args)?;
    let found = find_task(cx, args[0], args[1], span).await?;
    found.map(Value::count).ok_or_else(|| absent(cx, args[0], args[1]))
}

fn remove(cx: &mut Heap, args: &Args) -> Res<Value> {
    let found = find(cx, args[0], args[1], 0..length(cx, args[0])?)?;
    remove_found(cx, args, found)
}

async fn remove_task(cx: &mut Task, args: &Args<'_>) -> Res<Value> {
    let found = find_task(cx, args[0], args[1], 0..usize::MAX).await?;
    remove_found(cx, args, found)
}

fn remove_found(cx: &mut Heap, args: &Args, found: Option<usize>) -> Res<Value> {
    let length = length(cx, args[0])?;
    match (found, cx.downcast::<Deque>(args[0]).is_some()) {
        // The `__eq__` that found it has removed it too.
        (Some(position), _) if position >= length => {}
        (Some(position), true) => drop(cx.object_mut::<Deque>(args[0])?.items.remove(position)),
        (Some(position), false) => {
            cx.charge((length - position) / SHIFTS_PER_UNIT)?;
            cx.list_mut(args[0], 0)?.remove(position);
        }
        (None, true) => return Err(absent(cx, args[0], args[1])),
        (None, false) => return Err(Signal::value_error("list.remove(x): x not in list")),
    }
    Ok(Value::NONE)
}
