//! Sets and frozensets, and the set operators of dict views.

use alloc::{boxed::Box, vec::Vec};

use super::contents::{Stored, copy_table, gather, stored};
use crate::{
    builtins::{Args, Native},
    engine::{DictPart, Heap, Res, Signal, Table, Ty, Value, View},
};

mod scripted;

use Operation::{Difference, Intersection, Symmetric, Union};

/// A native whose plain code is a function here, and whose task is the one of the same name in `scripted`.
macro_rules! native {
    ($name:expr, $signature:literal, |$args:ident| $function:ident($($argument:expr),*)) => {
        Native::new($name, $signature, |cx, $args| $function(cx, $($argument),*))
            .or_task(|cx, $args| Box::pin(scripted::$function(cx, $($argument),*)))
    };
}

/// The natives of each type that has the set operators, then those of each that has the methods, then others.
macro_rules! natives {
    (operators: $($operand:literal),*; methods: $($set:literal),*; $($other:expr,)*) => {
        &[
            $(
                native!(concat!($operand, ".__and__"), "self, other, /", |args| operate(Intersection, args[0], args[1])),
                native!(concat!($operand, ".__or__"), "self, other, /", |args| operate(Union, args[0], args[1])),
                native!(concat!($operand, ".__sub__"), "self, other, /", |args| operate(Difference, args[0], args[1])),
                native!(concat!($operand, ".__xor__"), "self, other, /", |args| operate(Symmetric, args[0], args[1])),
                native!(concat!($operand, ".__rand__"), "self, other, /", |args| operate(Intersection, args[1], args[0])),
                native!(concat!($operand, ".__ror__"), "self, other, /", |args| operate(Union, args[1], args[0])),
                native!(concat!($operand, ".__rsub__"), "self, other, /", |args| operate(Difference, args[1], args[0])),
                native!(concat!($operand, ".__rxor__"), "self, other, /", |args| operate(Symmetric, args[1], args[0])),
                native!(concat!($operand, ".isdisjoint"), "self, other, /", |args| leaves_none(Intersection, args[0], args[1])),
            )*
            $(
                native!(concat!($set, ".copy"), "self, /", |args| derive(Union, args[0], &[])),
                native!(concat!($set, ".difference"), "self, /, *others", |args| derive(Difference, args[0], args.rest())),
                native!(concat!($set, ".intersection"), "self, /, *others", |args| derive(Intersection, args[0], args.rest())),
                native!(concat!($set, ".issubset"), "self, other, /", |args| leaves_none(Difference, args[0], args[1])),
                native!(concat!($set, ".issuperset"), "self, other, /", |args| leaves_none(Difference, args[1], args[0])),
                native!(concat!($set, ".symmetric_difference"), "self, other, /", |args| derive(Symmetric, args[0], args.given_from(1))),
                native!(concat!($set, ".union"), "self, /, *others", |args| derive(Union, args[0], args.rest())),
            )*
            $($other,)*
        ]
    };
}

pub(super) const NATIVES: &[Native] = natives! {
    operators: "dict_items", "dict_keys", "frozenset", "set";
    methods: "frozenset", "set";
    native!("frozenset", "iterable=, /", |args| construct(args.get(0), true)),
    native!("set", "iterable=, /", |args| construct(args.get(0), false)),
    native!("set.__iand__", "self, other, /", |args| operate_in_place(Intersection, args)),
    native!("set.__init__", "self, iterable=, /", |args| update(Union, args[0], args.given_from(1))),
    native!("set.__ior__", "self, other, /", |args| operate_in_place(Union, args)),
    native!("set.__isub__", "self, other, /", |args| operate_in_place(Difference, args)),
    native!("set.__ixor__", "self, other, /", |args| operate_in_place(Symmetric, args)),
    native!("set.add", "self, item, /", |args| add(args)),
    Native::new("set.clear", "self, /", clear),
    native!("set.difference_update", "self, /, *others", |args| update(Difference, args[0], args.rest())),
    native!("set.discard", "self, item, /", |args| discard(args)),
    native!("set.intersection_update", "self, /, *others", |args| update(Intersection, args[0], args.rest())),
    Native::new("set.pop", "self, /", pop),
    native!("set.remove", "self, item, /", |args| remove(args)),
    native!("set.symmetric_difference_update", "self, other, /", |args| update(Symmetric, args[0], args.given_from(1))),
    native!("set.update", "self, /, *others", |args| update(Union, args[0], args.rest())),
};

#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Union,
    Intersection,
    Difference,
    Symmetric,
}

impl Operation {
    fn apply(self, cx: &Heap, left: Stored, right: Stored) -> Res<Table> {
        let mut result = Table::new();
        match self {
            Union => {
                result = members(cx, left)?;
                select(cx, &mut result, right, |_| Ok(true))?;
            }
            Intersection => match (left, right) {
                (Stored::Keys(few), Stored::Keys(many)) if few.len() <= many.len() => {
                    sift(cx, &mut result, left, right, true)?;
                }
                _ => sift(cx, &mut result, right, left, true)?,
            },
            Difference => sift(cx, &mut result, left, right, false)?,
            Symmetric => {
                sift(cx, &mut result, left, right, false)?;
                sift(cx, &mut result, right, left, false)?;
            }
        }
        Ok(result)
    }

    /// Combines an operand with each of the others in turn. All have been gathered.
    fn fold(self, cx: &Heap, first: Value, others: &[Value]) -> Res<Table> {
        let first = stored(cx, first)?;
        let [second, rest @ ..] = others else { return members(cx, first) };
        let mut result = self.apply(cx, first, stored(cx, *second)?)?;
        for &other in rest {
            match self {
                Union => select(cx, &mut result, stored(cx, other)?, |_| Ok(true))?,
                _ => result = self.apply(cx, Stored::Keys(&result), stored(cx, other)?)?,
            }
        }
        Ok(result)
    }
}

fn select(cx: &Heap, result: &mut Table, items: Stored, wanted: impl Fn(Value) -> Res<bool>) -> Res<()> {
    for item in items {
        cx.charge(4)?;
        if wanted(item)? {
            result.insert(cx, item, Value::NONE)?;
        }
    }
    Ok(())
}

fn members(cx: &Heap, items: Stored) -> Res<Table> {
    let mut table = Table::new();
    select(cx, &mut table, items, |_| Ok(true))?;
    Ok(table)
}

/// Adds the items that are among some others, or those that are not.
fn sift(cx: &Heap, result: &mut Table, items: Stored, others: Stored, among: bool) -> Res<()> {
    let mut sift =
        |others: &Table| select(cx, result, items, |item| Ok(others.get(cx, item)?.is_some() == among));
    match others {
        Stored::Keys(table) => sift(table),
        _ => sift(&members(cx, others)?),
    }
}

fn is_set(cx: &Heap, value: Value) -> bool {
    matches!(cx.view(value), View::Set(_) | View::FrozenSet(_))
}

fn is_view(cx: &Heap, value: Value) -> bool {
    matches!(cx.view(value), View::DictView(DictPart::Keys | DictPart::Items, _))
}

fn operand(cx: &mut Heap, iterable: Value) -> Res<Value> {
    if is_set(cx, iterable) { Ok(cx.plain(iterable)) } else { gather(cx, iterable) }
}

fn operands(cx: &mut Heap, iterables: &[Value]) -> Res<Vec<Value>> {
    // Converting one argument after another would cost the square of their number.
    let many = |signal: Signal| if iterables.len() > 2 { signal.for_task() } else { signal };
    iterables.iter().map(|&iterable| operand(cx, iterable).map_err(many)).collect()
}

fn combine(cx: &mut Heap, operation: Operation, frozen: bool, first: Value, others: &[Value]) -> Res<Value> {
    let (first, others) = (operand(cx, first)?, operands(cx, others)?);
    let table = match (cx.view(first), others.is_empty()) {
        (View::Set(table) | View::FrozenSet(table), true) => copy_table(cx, table),
        _ => operation.fold(cx, first, &others),
    }?;
    if frozen { cx.new_frozenset(table) } else { cx.new_set(table) }
}

fn construct(cx: &mut Heap, iterable: Option<Value>, frozen: bool) -> Res<Value> {
    match iterable {
        Some(iterable) => combine(cx, Union, frozen, iterable, &[]),
        None if frozen => cx.new_frozenset(Table::new()),
        None => cx.new_set(Table::new()),
    }
}

/// A new set of the same kind as `first`.
fn derive(cx: &mut Heap, operation: Operation, first: Value, others: &[Value]) -> Res<Value> {
    let frozen = matches!(cx.view(first), View::FrozenSet(_));
    combine(cx, operation, frozen, first, others)
}

/// A set's operators take only sets, and a view's take any iterable.
fn operate(cx: &mut Heap, operation: Operation, left: Value, right: Value) -> Res<Value> {
    if is_view(cx, left) || is_view(cx, right) {
        combine(cx, operation, false, left, &[right])
    } else if is_set(cx, left) && is_set(cx, right) {
        derive(cx, operation, left, &[right])
    } else {
        Ok(Value::NOT_IMPLEMENTED)
    }
}

fn leaves_none(cx: &mut Heap, operation: Operation, left: Value, right: Value) -> Res<Value> {
    let (left, right) = (operand(cx, left)?, operand(cx, right)?);
    if !(is_set(cx, left) && is_set(cx, right)) {
        return Ok(Value::bool(operation.fold(cx, left, &[right])?.is_empty()));
    }
    let (left, right) = (cx.table(left)?, cx.table(right)?);
    let (few, many) = match operation {
        _ if left.len() <= right.len() => (left, right),
        Intersection => (right, left),
        _ => return Ok(Value::FALSE),
    };
    for item in few.keys() {
        cx.charge(4)?;
        if many.get(cx, item)?.is_some() == (operation == Intersection) {
            return Ok(Value::FALSE);
        }
    }
    Ok(Value::TRUE)
}

/// Whether `other` is a set with more members than the set `than`, so that it is cheaper to search than to walk.
fn is_larger_set(cx: &Heap, other: Value, than: Value) -> Res<bool> {
    Ok(is_set(cx, other) && cx.table(other)?.len() > cx.table(than)?.len())
}

fn mutable(cx: &Heap, set: Value) -> Res<Value> {
    if matches!(cx.view(set), View::Set(_)) { Ok(cx.plain(set)) } else { Err(cx.expected("set", set)) }
}

/// Changes a set at a cost that follows the size of the others. A script's `__hash__` is met before anything
/// changes, or else in a change that the task can repeat without harm.
fn change(cx: &mut Heap, operation: Operation, set: Value, others: &[Value]) -> Res<()> {
    if operation == Intersection {
        let kept = operation.fold(cx, set, others)?;
        return cx.replace_table(set, kept);
    }
    for &other in others {
        let items = match operation == Difference && is_larger_set(cx, other, set)? {
            true => Intersection.fold(cx, set, &[other])?,
            false => members(cx, stored(cx, other)?)?,
        };
        if operation == Symmetric {
            items.keys().try_for_each(|item| cx.lookup(set, item).map(drop))?;
        }
        for item in items.keys() {
            cx.charge(4)?;
            if operation == Union || (cx.remove(set, item)?.is_none() && operation == Symmetric) {
                cx.insert(set, item, Value::NONE)?;
            }
        }
    }
    // That there was nothing to add or remove also decides the set's shape.
    cx.table_mut(set).map(drop)
}

fn change_and_give(
    cx: &mut Heap,
    operation: Operation,
    set: Value,
    others: &[Value],
    result: Value,
) -> Res<Value> {
    let (set, others) = (mutable(cx, set)?, operands(cx, others)?);
    change(cx, operation, set, &others).map(|()| result)
}

fn update(cx: &mut Heap, operation: Operation, set: Value, others: &[Value]) -> Res<Value> {
    change_and_give(cx, operation, set, others, Value::NONE)
}

fn operate_in_place(cx: &mut Heap, operation: Operation, args: &Args) -> Res<Value> {
    if !is_set(cx, args[1]) {
        return Ok(Value::NOT_IMPLEMENTED);
    }
    change_and_give(cx, operation, args[0], &[args[1]], args[0])
}

fn add(cx: &mut Heap, args: &Args) -> Res<Value> {
    cx.insert(mutable(cx, args[0])?, args[1], Value::NONE)?;
    Ok(Value::NONE)
}

fn clear(cx: &mut Heap, args: &Args) -> Res<Value> {
    cx.table_mut(mutable(cx, args[0])?)?.clear();
    Ok(Value::NONE)
}

fn discard(cx: &mut Heap, args: &Args) -> Res<Value> {
    cx.remove(mutable(cx, args[0])?, args[1])?;
    Ok(Value::NONE)
}

fn remove(cx: &mut Heap, args: &Args) -> Res<Value> {
    let removed = cx.remove(mutable(cx, args[0])?, args[1])?;
    removed.map(|_| Value::NONE).ok_or_else(|| Signal::error_with(Ty::KeyError, &[args[1]]))
}

fn pop(cx: &mut Heap, args: &Args) -> Res<Value> {
    let first = cx.table_mut(mutable(cx, args[0])?)?.pop(false);
    first.map(|(item, _)| item).ok_or_else(|| Signal::error(Ty::KeyError, "pop from an empty set"))
}
