//! Sets and frozensets, and the set operators of dict views.

use alloc::vec::Vec;

use super::contents::{Stored, copy_table, gather, or_twin, stored};
use crate::{
    builtins::{Args, Native},
    engine::{DictPart, Heap, Res, Signal, Table, Ty, Value, View},
};

use Operation::{Difference, Intersection, Symmetric, Union};

/// The natives of each type that has the set operators, then those of each that has the methods, then others.
macro_rules! natives {
    (operators: $($operand:literal),*; methods: $($set:literal),*; $($other:expr,)*) => {
        &[
            $(
                Native::new(concat!($operand, ".__and__"), "self, other, /", |cx, args| operate(cx, Intersection, args[0], args[1])),
                Native::new(concat!($operand, ".__or__"), "self, other, /", |cx, args| operate(cx, Union, args[0], args[1])),
                Native::new(concat!($operand, ".__sub__"), "self, other, /", |cx, args| operate(cx, Difference, args[0], args[1])),
                Native::new(concat!($operand, ".__xor__"), "self, other, /", |cx, args| operate(cx, Symmetric, args[0], args[1])),
                Native::new(concat!($operand, ".__rand__"), "self, other, /", |cx, args| operate(cx, Intersection, args[1], args[0])),
                Native::new(concat!($operand, ".__ror__"), "self, other, /", |cx, args| operate(cx, Union, args[1], args[0])),
                Native::new(concat!($operand, ".__rsub__"), "self, other, /", |cx, args| operate(cx, Difference, args[1], args[0])),
                Native::new(concat!($operand, ".__rxor__"), "self, other, /", |cx, args| operate(cx, Symmetric, args[1], args[0])),
                Native::new(concat!($operand, ".isdisjoint"), "self, other, /", |cx, args| leaves_none(cx, Intersection, args[0], args[1])),
            )*
            $(
                Native::new(concat!($set, ".copy"), "self, /", |cx, args| derive(cx, Union, args[0], &[])),
                Native::new(concat!($set, ".difference"), "self, /, *others", |cx, args| derive(cx, Difference, args[0], args.rest())),
                Native::new(concat!($set, ".intersection"), "self, /, *others", |cx, args| derive(cx, Intersection, args[0], args.rest())),
                Native::new(concat!($set, ".issubset"), "self, other, /", |cx, args| leaves_none(cx, Difference, args[0], args[1])),
                Native::new(concat!($set, ".issuperset"), "self, other, /", |cx, args| leaves_none(cx, Difference, args[1], args[0])),
                Native::new(concat!($set, ".symmetric_difference"), "self, other, /", |cx, args| derive(cx, Symmetric, args[0], &[args[1]])),
                Native::new(concat!($set, ".union"), "self, /, *others", |cx, args| derive(cx, Union, args[0], args.rest())),
            )*
            $($other,)*
        ]
    };
}

pub(super) const NATIVES: &[Native] = natives! {
    operators: "dict_items", "dict_keys", "frozenset", "set";
    methods: "frozenset", "set";
    Native::new("frozenset", "iterable=, /", |cx, args| construct(cx, args.get(0), true)),
    Native::new("set", "iterable=, /", |cx, args| construct(cx, args.get(0), false)),
    Native::new("set.__iand__", "self, other, /", |cx, args| operate_in_place(cx, Intersection, args)),
    Native::new("set.__init__", "self, iterable=, /", |cx, args| update(cx, Union, args[0], args.get(1).as_slice())),
    Native::new("set.__ior__", "self, other, /", |cx, args| operate_in_place(cx, Union, args)),
    Native::new("set.__isub__", "self, other, /", |cx, args| operate_in_place(cx, Difference, args)),
    Native::new("set.__ixor__", "self, other, /", |cx, args| operate_in_place(cx, Symmetric, args)),
    Native::new("set.add", "self, item, /", add),
    Native::new("set.clear", "self, /", clear),
    Native::new("set.difference_update", "self, /, *others", |cx, args| update(cx, Difference, args[0], args.rest())),
    Native::new("set.discard", "self, item, /", discard),
    Native::new("set.intersection_update", "self, /, *others", |cx, args| update(cx, Intersection, args[0], args.rest())),
    Native::new("set.pop", "self, /", pop),
    Native::new("set.remove", "self, item, /", remove),
    Native::new("set.symmetric_difference_update", "self, other, /", |cx, args| update(cx, Symmetric, args[0], &[args[1]])),
    Native::new("set.update", "self, /, *others", |cx, args| update(cx, Union, args[0], args.rest())),
};

/// The twins in the prelude know these by number.
#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Union,
    Intersection,
    Difference,
    Symmetric,
}

impl Operation {
    fn number(self) -> Value {
        Value::int(self as i64)
    }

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

fn operand(cx: &mut Heap, iterable: Value) -> Res<Value> {
    if is_set(cx, iterable) { Ok(cx.plain(iterable)) } else { gather(cx, iterable) }
}

fn operands(cx: &mut Heap, iterables: &[Value]) -> Res<Vec<Value>> {
    iterables.iter().map(|&iterable| operand(cx, iterable)).collect()
}

/// As [`or_twin`], with a tuple of the other operands as the last argument.
#[cold]
fn defer(cx: &mut Heap, signal: Signal, twin: &'static str, head: [Value; 3], others: &[Value]) -> Signal {
    match cx.tuple_of(others) {
        Ok(others) => or_twin(cx, signal, twin, &[head[0], head[1], head[2], others]),
        Err(signal) => signal,
    }
}

fn combine(cx: &mut Heap, operation: Operation, frozen: bool, first: Value, others: &[Value]) -> Res<Value> {
    let (first, others) = (operand(cx, first)?, operands(cx, others)?);
    let table = match (cx.view(first), others.is_empty()) {
        (View::Set(table) | View::FrozenSet(table), true) => copy_table(cx, table),
        _ => operation.fold(cx, first, &others),
    };
    match table {
        Ok(table) if frozen => cx.new_frozenset(table),
        Ok(table) => cx.new_set(table),
        Err(signal) => {
            Err(defer(cx, signal, "combine_sets", [Value::bool(frozen), operation.number(), first], &others))
        }
    }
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
    let is_view = |value| matches!(cx.view(value), View::DictView(DictPart::Keys | DictPart::Items, _));
    if is_view(left) || is_view(right) {
        combine(cx, operation, false, left, &[right])
    } else if is_set(cx, left) && is_set(cx, right) {
        derive(cx, operation, left, &[right])
    } else {
        Ok(Value::NOT_IMPLEMENTED)
    }
}

fn leaves_none(cx: &mut Heap, operation: Operation, left: Value, right: Value) -> Res<Value> {
    let (left, right) = (operand(cx, left)?, operand(cx, right)?);
    let rest = operation.fold(cx, left, &[right]);
    let rest =
        rest.map_err(|signal| or_twin(cx, signal, "leaves_none", &[operation.number(), left, right]))?;
    Ok(Value::bool(rest.is_empty()))
}

fn mutable(cx: &Heap, set: Value) -> Res<Value> {
    if matches!(cx.view(set), View::Set(_)) { Ok(cx.plain(set)) } else { Err(cx.expected("set", set)) }
}

/// Changes a set at a cost that follows the size of the others. A script's `__hash__` is met before anything
/// changes, or else in a change that the twin can repeat without harm.
fn change(cx: &mut Heap, operation: Operation, set: Value, others: &[Value]) -> Res<()> {
    if operation == Intersection {
        let kept = operation.fold(cx, set, others)?;
        return cx.replace_table(set, kept);
    }
    for &other in others {
        for item in members(cx, stored(cx, other)?)?.keys() {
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
    match change(cx, operation, set, &others) {
        Ok(()) => Ok(result),
        Err(signal) => Err(defer(cx, signal, "change_set", [result, operation.number(), set], &others)),
    }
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
