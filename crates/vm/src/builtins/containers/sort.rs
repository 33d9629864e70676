//! `sorted` and `list.sort`. The prelude computes keys, and a task sorts by a script's `__lt__`.

use alloc::{boxed::Box, vec::Vec};

use super::{contents::copy_items, order::arrange};
use crate::{
    builtins::{Args, Native},
    engine::{Heap, Res, Task, Value},
};

pub(super) const NATIVES: &[Native] = &[
    Native::new("_containers.sort_by", "items, keys, reverse, /", sort_by)
        .or_task(|cx, args| Box::pin(sort_by_task(cx, args))),
    Native::new("list.sort", "self, /, *, key=, reverse=", sort),
    Native::new("sorted", "iterable, /, *, key=, reverse=", sorted)
        .or_task(|cx, args| Box::pin(sorted_task(cx, args))),
];

fn options(cx: &Heap, args: &Args) -> Res<(Option<Value>, bool)> {
    let reverse = args.get(2).map_or(Ok(false), |reverse| cx.truth(reverse))?;
    Ok((args.get(1).filter(|&key| !cx.is_none(key)), reverse))
}

fn sorted_list(cx: &mut Heap, items: Value, keys: Value, reverse: bool) -> Res<Value> {
    let ordered = arrange(cx, cx.list(items)?, cx.list(keys)?, reverse)?;
    cx.new_list(ordered)
}

fn sort_by(cx: &mut Heap, args: &Args) -> Res<Value> {
    let reverse = cx.truth(args[2])?;
    sorted_list(cx, args[0], args[1], reverse)
}

fn sorted(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (key, reverse) = options(cx, args)?;
    if let Some(key) = key {
        return Err(cx.hand_over("_iteration", "sorted_by", &[args[0], key, Value::bool(reverse)]));
    }
    let items = cx.items(args[0])?;
    let items = cx.new_list(items)?;
    sorted_list(cx, items, items, reverse)
}

fn sort(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (key, reverse) = options(cx, args)?;
    let items = cx.list(args[0])?;
    if key.is_none() {
        match arrange(cx, items, items, reverse) {
            Ok(ordered) => {
                *cx.list_mut(args[0], 0)? = ordered;
                return Ok(Value::NONE);
            }
            Err(signal) if !signal.needs_script() => return Err(signal),
            Err(_) => {}
        }
    }
    let arguments = [cx.plain(args[0]), key.unwrap_or_default(), Value::bool(reverse)];
    Err(cx.hand_over("_iteration", "sort_in_place", &arguments))
}

async fn sort_by_task(cx: &mut Task, args: &Args<'_>) -> Res<Value> {
    let (items, keys) = (copy_items(cx, cx.list(args[0])?)?, copy_items(cx, cx.list(args[1])?)?);
    let reverse = cx.truth(args[2]).await?;
    cx.keep(&keys);
    sort_by_script(cx, &items, &keys, reverse).await
}

async fn sorted_task(cx: &mut Task, args: &Args<'_>) -> Res<Value> {
    let (_, reverse) = options(cx, args)?;
    let items = cx.items(args[0]).await?;
    sort_by_script(cx, &items, &items, reverse).await
}

/// A stable merge sort of the items by their kept keys, which tolerates an inconsistent order.
async fn sort_by_script(cx: &mut Task, items: &[Value], keys: &[Value], reverse: bool) -> Res<Value> {
    cx.keep(items);
    let count = items.len().min(keys.len());
    cx.plainly([], |cx, []| cx.reserve_items(3 * count)).await?;
    // A descending sort reverses before and after, so that it is stable too.
    let mut order: Vec<usize> = (0..count).map(|nth| if reverse { count - 1 - nth } else { nth }).collect();
    let (mut spans, mut left) = (alloc::vec![(0..count, false)], Vec::new());
    while let Some((span, halves_are_sorted)) = spans.pop() {
        let middle = span.start + span.len() / 2;
        if span.len() < 2 {
            continue;
        }
        if !halves_are_sorted {
            spans.extend([(span.clone(), true), (middle..span.end, false), (span.start..middle, false)]);
            continue;
        }
        // Halves that are in order already, as in data that is nearly sorted, need no merging.
        if span.len() >= 32 && !cx.less(keys[order[middle]], keys[order[middle - 1]]).await? {
            continue;
        }
        left.clear();
        left.extend_from_slice(&order[span.start..middle]);
        let (mut taken, mut right) = (0, middle);
        for place in span.clone() {
            let Some(&waiting) = left.get(taken) else { break };
            cx.charge(2)?;
            if right < span.end && cx.less(keys[order[right]], keys[waiting]).await? {
                (order[place], right) = (order[right], right + 1);
            } else {
                (order[place], taken) = (waiting, taken + 1);
            }
        }
    }
    if reverse {
        order.reverse();
    }
    cx.plainly([], |cx, []| cx.new_list(order.iter().map(|&origin| items[origin]).collect())).await
}
