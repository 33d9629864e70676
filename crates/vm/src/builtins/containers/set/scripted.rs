//! The tasks of the set natives, for members with a script's `__hash__` or `__eq__`.

use super::{
    Operation::{self, Difference, Intersection, Symmetric, Union},
    copy_table, is_larger_set, is_set, is_view, mutable,
};
use crate::{
    builtins::Args,
    engine::{Res, Signal, Table, Task, Ty, Value, View},
};

/// A new set with the items of any iterable, which is kept.
async fn members(cx: &mut Task, iterable: Value) -> Res<Value> {
    let has_table = is_set(cx, iterable);
    let copy = |cx: &mut crate::engine::Heap, [iterable]: [Value; 1]| {
        let table = if has_table { copy_table(cx, cx.table(iterable)?)? } else { Table::new() };
        cx.new_set(table)
    };
    let set = cx.plainly([iterable], copy).await?;
    cx.keep(&[set]);
    if !has_table {
        cx.add_all(set, iterable).await?;
    }
    Ok(set)
}

async fn change(cx: &mut Task, operation: Operation, set: Value, others: &[Value]) -> Res<()> {
    for &other in others {
        let kept = cx.keep(&[]);
        let is_apart = is_set(cx, other) && !cx.identical(cx.plain(other), set);
        let other = if is_apart { other } else { members(cx, other).await? };
        let sifts = operation == Intersection || (operation == Difference && is_larger_set(cx, other, set)?);
        let (walked, mut position) = (if sifts { members(cx, set).await? } else { other }, 0);
        while let Some((key, _)) = cx.next_entry_of(walked, &mut position)? {
            let kept = cx.keep(&[key.value]);
            let (remove, insert) = match operation {
                Union => (false, true),
                Intersection => (cx.lookup(other, key).await?.is_none(), false),
                Difference => (!sifts || cx.lookup(other, key).await?.is_some(), false),
                Symmetric => (false, cx.remove(set, key).await?.is_none()),
            };
            if remove {
                cx.remove(set, key).await?;
            } else if insert {
                cx.insert(set, key, Value::NONE).await?;
            }
            cx.release(kept);
        }
        cx.release(kept);
    }
    // That there was nothing to add or remove also decides the set's shape.
    cx.table_mut(set).map(drop)
}

async fn combine(
    cx: &mut Task,
    operation: Operation,
    frozen: bool,
    first: Value,
    others: &[Value],
) -> Res<Value> {
    let (set, others) = match *others {
        // As for plain members, a set is only searched, unless the other is a set that is no smaller.
        [other, ref rest @ ..]
            if operation == Intersection
                && is_set(cx, first)
                && (!is_set(cx, other) || is_larger_set(cx, first, other)?) =>
        {
            let set = members(cx, other).await?;
            change(cx, operation, set, &[first]).await?;
            (set, rest)
        }
        _ => (members(cx, first).await?, others),
    };
    change(cx, operation, set, others).await?;
    if !frozen {
        return Ok(set);
    }
    let table = core::mem::take(cx.table_mut(set)?);
    cx.new_frozenset(table)
}

pub(super) async fn construct(cx: &mut Task, iterable: Option<Value>, frozen: bool) -> Res<Value> {
    combine(cx, Union, frozen, iterable.unwrap_or_default(), &[]).await
}

pub(super) async fn derive(
    cx: &mut Task,
    operation: Operation,
    first: Value,
    others: &[Value],
) -> Res<Value> {
    let frozen = matches!(cx.view(first), View::FrozenSet(_));
    combine(cx, operation, frozen, first, others).await
}

pub(super) async fn operate(cx: &mut Task, operation: Operation, left: Value, right: Value) -> Res<Value> {
    let frozen = matches!(cx.view(left), View::FrozenSet(_)) && !is_view(cx, right);
    combine(cx, operation, frozen, left, &[right]).await
}

pub(super) async fn leaves_none(
    cx: &mut Task,
    operation: Operation,
    left: Value,
    right: Value,
) -> Res<Value> {
    let rest = combine(cx, operation, false, left, &[right]).await?;
    Ok(Value::bool(cx.table(rest)?.is_empty()))
}

pub(super) async fn update(cx: &mut Task, operation: Operation, set: Value, others: &[Value]) -> Res<Value> {
    let set = mutable(cx, set)?;
    change(cx, operation, set, others).await.map(|()| Value::NONE)
}

pub(super) async fn operate_in_place(cx: &mut Task, operation: Operation, args: &Args<'_>) -> Res<Value> {
    update(cx, operation, args[0], &[args[1]]).await.map(|_| args[0])
}

pub(super) async fn add(cx: &mut Task, args: &Args<'_>) -> Res<Value> {
    cx.insert(args[0], args[1].into(), Value::NONE).await.map(|()| Value::NONE)
}

pub(super) async fn discard(cx: &mut Task, args: &Args<'_>) -> Res<Value> {
    cx.remove(args[0], args[1].into()).await.map(|_| Value::NONE)
}

pub(super) async fn remove(cx: &mut Task, args: &Args<'_>) -> Res<Value> {
    cx.remove(args[0], args[1].into()).await?.ok_or_else(|| Signal::error_with(Ty::KeyError, &[args[1]]))
}
