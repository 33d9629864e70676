//! Making lists and tuples, and changing lists.

use alloc::vec::Vec;

use super::contents::{bound_in, copy_items, position_in};
use crate::{
    builtins::{Args, Native},
    engine::{Heap, Res, Signal, Ty, Value, View},
};

pub(super) const NATIVES: &[Native] = &[
    Native::new("list", "iterable=, /", list),
    Native::new("list.__init__", "self, iterable=, /", initialise),
    Native::new("list.append", "self, object, /", append),
    Native::new("list.clear", "self, /", clear),
    Native::new("list.copy", "self, /", copy),
    Native::new("list.extend", "self, iterable, /", extend),
    Native::new("list.insert", "self, index, object, /", insert),
    Native::new("list.pop", "self, index=, /", pop),
    Native::new("list.reverse", "self, /", reverse),
    Native::new("tuple", "iterable=, /", tuple),
];

/// How many items one unit of fuel shifts along a list.
pub(super) const SHIFTS_PER_UNIT: usize = 4;

fn items_or_none(cx: &mut Heap, iterable: Option<Value>) -> Res<Vec<Value>> {
    iterable.map_or(Ok(Vec::new()), |iterable| cx.items(iterable))
}

fn list(cx: &mut Heap, args: &Args) -> Res<Value> {
    match args.get(0) {
        Some(iterable) => cx.list_from(iterable),
        None => cx.list_of(&[]),
    }
}

fn tuple(cx: &mut Heap, args: &Args) -> Res<Value> {
    if let Some(given) = args.get(0)
        && super::contents::is_builtin(cx, given)
        && matches!(cx.view(given), View::Tuple(_))
    {
        return Ok(given);
    }
    let items = items_or_none(cx, args.get(0))?;
    cx.new_tuple(items)
}

fn initialise(cx: &mut Heap, args: &Args) -> Res<Value> {
    let items = items_or_none(cx, args.get(1))?;
    cx.grow(size_of_val(items.as_slice()))?;
    *cx.list_mut(args[0], 0)? = items;
    Ok(Value::NONE)
}

fn append(cx: &mut Heap, args: &Args) -> Res<Value> {
    cx.append(args[0], args[1]).map(|()| Value::NONE)
}

fn clear(cx: &mut Heap, args: &Args) -> Res<Value> {
    *cx.list_mut(args[0], 0)? = Vec::new();
    Ok(Value::NONE)
}

fn copy(cx: &mut Heap, args: &Args) -> Res<Value> {
    let items = copy_items(cx, cx.list(args[0])?)?;
    cx.new_list(items)
}

fn extend(cx: &mut Heap, args: &Args) -> Res<Value> {
    if cx.is_generator(args[1]) {
        return Err(cx.hand_over("_iteration", "extend", &[args[0], args[1]]));
    }
    cx.extend_list(args[0], args[1])?;
    Ok(Value::NONE)
}

fn insert(cx: &mut Heap, args: &Args) -> Res<Value> {
    let length = cx.list(args[0])?.len();
    let position = bound_in(cx.int(args[1])?, length);
    cx.charge((length - position) / SHIFTS_PER_UNIT)?;
    cx.list_mut(args[0], 1)?.insert(position, args[2]);
    Ok(Value::NONE)
}

fn pop(cx: &mut Heap, args: &Args) -> Res<Value> {
    let length = cx.list(args[0])?.len();
    let index = args.get(1).map_or(Ok(-1), |index| cx.int(index))?;
    let position = position_in(index, length).ok_or_else(|| {
        Signal::error(
            Ty::IndexError,
            if length == 0 { "pop from empty list" } else { "pop index out of range" },
        )
    })?;
    cx.charge((length - position) / SHIFTS_PER_UNIT)?;
    Ok(cx.list_mut(args[0], 0)?.remove(position))
}

fn reverse(cx: &mut Heap, args: &Args) -> Res<Value> {
    cx.charge(cx.list(args[0])?.len() / 2)?;
    cx.list_mut(args[0], 0)?.reverse();
    Ok(Value::NONE)
}
