//! `sorted` and `list.sort`. The prelude computes keys, and sorts by a script's `__lt__`.

use super::{contents::or_twin, order::arrange};
use crate::{
    builtins::{Args, Native},
    engine::{Heap, Res, Value},
};

pub(super) const NATIVES: &[Native] = &[
    Native::new("_containers.sort_by", "items, keys, reverse, /", sort_by),
    Native::new("list.sort", "self, /, *, key=, reverse=", sort),
    Native::new("sorted", "iterable, /, *, key=, reverse=", sorted),
];

fn options(cx: &Heap, args: &Args) -> Res<(Option<Value>, bool)> {
    let reverse = args.get(2).map_or(Ok(false), |reverse| cx.truth(reverse))?;
    Ok((args.get(1).filter(|&key| !cx.is_none(key)), reverse))
}

fn sorted_list(cx: &mut Heap, items: Value, keys: Value, reverse: bool) -> Res<Value> {
    let ordered = arrange(cx, cx.list(items)?, cx.list(keys)?, reverse)
        .map_err(|signal| or_twin(cx, signal, "merge_sort", &[items, keys, Value::bool(reverse)]))?;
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
