//! `min`, `max`, `sum`, `any` and `all`. An iterable that makes its items as it goes is left to the prelude.

use alloc::format;

use super::contents::Stored;
use crate::{
    builtins::{Args, Native},
    engine::{Heap, Res, Signal, Value, View},
};

pub(super) const NATIVES: &[Native] = &[
    Native::new("all", "iterable, /", |cx, args| find_truth(cx, args[0], false)),
    Native::new("any", "iterable, /", |cx, args| find_truth(cx, args[0], true)),
    Native::new("max", "*values, key=, default=", extreme::<true>),
    Native::new("min", "*values, key=, default=", extreme::<false>),
    Native::new("sum", "iterable, /, start=", sum),
];

/// `None` where script code is needed.
fn unless_scripted<T>(result: Res<T>) -> Res<Option<T>> {
    match result {
        Err(signal) if signal.needs_script() => Ok(None),
        result => result.map(Some),
    }
}

/// `any` looks for a true item, and `all` for a false one.
fn find_truth(cx: &Heap, iterable: Value, wanted: bool) -> Res<Value> {
    let search = |items: Stored| {
        for item in items {
            cx.charge(1)?;
            if cx.truth(item)? == wanted {
                return Ok(Value::bool(wanted));
            }
        }
        Ok(Value::bool(!wanted))
    };
    let answer = Stored::of(cx, iterable).map_or(Ok(None), |items| unless_scripted(search(items)))?;
    answer
        .ok_or_else(|| cx.hand_over("_iteration", if wanted { "any_true" } else { "all_true" }, &[iterable]))
}

fn extreme<const LARGEST: bool>(cx: &mut Heap, args: &Args) -> Res<Value> {
    let mut integers = args.rest().iter().map(|&value| cx.exact_int(value));
    if let (2..=8, None, None, Some(Some(first))) =
        (integers.len(), args.get(0), args.get(1), integers.next())
        && let Some(best) = integers
            .try_fold(first, |best, next| Some(if LARGEST { best.max(next?) } else { best.min(next?) }))
    {
        return Ok(Value::int(best));
    }
    any_extreme(cx, args, LARGEST)
}

#[inline(never)]
fn any_extreme(cx: &mut Heap, args: &Args, largest: bool) -> Res<Value> {
    let name = if largest { "max" } else { "min" };
    let (values, key, default) = (args.rest(), args.get(0).filter(|&key| !cx.is_none(key)), args.get(1));
    let items = match *values {
        [] => return Err(Signal::type_error(format!("{name} expected at least 1 argument, got 0"))),
        [iterable] => Stored::of(cx, iterable),
        _ if default.is_some() => {
            let message = format!("Cannot specify a default for {name}() with multiple positional arguments");
            return Err(Signal::type_error(message));
        }
        _ => Some(Stored::Sequence(values)),
    };
    if let (Some(items), None) = (items, key)
        && let Some(best) = unless_scripted(best_of(cx, items, largest))?
    {
        return best
            .or(default)
            .ok_or_else(|| Signal::value_error(format!("{name}() arg is an empty sequence")));
    }
    let iterable = if let [iterable] = *values { iterable } else { cx.tuple_of(values)? };
    let default = cx.tuple_of(default.as_slice())?;
    Err(cx.hand_over(
        "_iteration",
        "extreme",
        &[iterable, key.unwrap_or_default(), Value::bool(largest), default],
    ))
}

#[inline]
fn best_of(cx: &Heap, items: Stored, largest: bool) -> Res<Option<Value>> {
    let mut items = items.into_iter();
    let Some(mut best) = items.next() else { return Ok(None) };
    for item in items {
        cx.charge(1)?;
        if if largest { cx.greater(item, best)? } else { cx.less(item, best)? } {
            best = item;
        }
    }
    Ok(Some(best))
}

#[derive(Clone, Copy)]
enum Total {
    Integer(i64),
    Real(f64),
}

impl Total {
    #[inline(always)]
    fn of(cx: &Heap, value: Value) -> Option<Self> {
        match cx.exact_number(value)? {
            View::Int(number) => Some(Self::Integer(number)),
            View::Float(number) => Some(Self::Real(number)),
            _ => None,
        }
    }

    #[inline]
    fn plus(self, other: Self) -> Option<Self> {
        Some(match (self, other) {
            (Self::Integer(a), Self::Integer(b)) => Self::Integer(a.checked_add(b)?),
            (Self::Real(a), Self::Real(b)) => Self::Real(a + b),
            (Self::Real(a), Self::Integer(b)) | (Self::Integer(b), Self::Real(a)) => Self::Real(a + b as f64),
        })
    }
}

fn sum(cx: &mut Heap, args: &Args) -> Res<Value> {
    let start = args.get(1).unwrap_or(Value::int(0));
    match cx.view(start) {
        View::Str(_) => return Err(Signal::type_error("sum() can't sum strings [use ''.join(seq) instead]")),
        View::Bytes(_) => {
            return Err(Signal::type_error("sum() can't sum bytes [use b''.join(seq) instead]"));
        }
        _ => {}
    }
    let mut total = None;
    if let Some(items) = Stored::of(cx, args[0]) {
        if items.len() == 0 {
            return Ok(start);
        }
        cx.charge(items.len())?;
        let add = |total: Total, item| total.plus(Total::of(cx, item)?);
        total = Total::of(cx, start).and_then(|start| items.into_iter().try_fold(start, add));
    }
    match total {
        Some(Total::Integer(number)) => Ok(Value::int(number)),
        Some(Total::Real(number)) => Ok(Value::float(number)),
        None => Err(cx.hand_over("_iteration", "add_up", &[args[0], start])),
    }
}
