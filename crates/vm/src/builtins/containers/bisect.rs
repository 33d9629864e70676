//! Binary search in a sorted list or tuple. The prelude takes any other sequence, and keys.

use super::contents::is_builtin;
use crate::{
    builtins::{Args, Native},
    engine::{Heap, Res, Value, View},
};

const SIGNATURE: &str = "a, x, lo=, hi=, *, key=";

pub(super) const NATIVES: &[Native] = &[
    Native::new("bisect.bisect", SIGNATURE, boundary::<true>),
    Native::new("bisect.bisect_left", SIGNATURE, boundary::<false>),
    Native::new("bisect.bisect_right", SIGNATURE, boundary::<true>),
];

/// Where `x` belongs: before the items that equal it, or `AFTER` them.
fn boundary<const AFTER: bool>(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (wanted, low) = (args[1], args.get(2).unwrap_or(Value::int(0)));
    if let View::List(items) | View::Tuple(items) = cx.view(args[0])
        && is_builtin(cx, args[0])
        && cx.is_none(args[4])
        && let Some(high) = if cx.is_none(args[3]) { Some(items.len() as i64) } else { cx.exact_int(args[3]) }
        && let Some(low) = cx.exact_int(low).filter(|&low| 0 <= low && high <= items.len() as i64)
    {
        match search::<AFTER>(cx, items, wanted, low, high) {
            Err(signal) if signal.needs_script() => {}
            found => return found.map(Value::int),
        }
    }
    Err(cx.hand_over("bisect", "_boundary", &[args[0], wanted, low, args[3], args[4], Value::bool(AFTER)]))
}

fn search<const AFTER: bool>(
    cx: &Heap,
    items: &[Value],
    wanted: Value,
    mut low: i64,
    mut high: i64,
) -> Res<i64> {
    while low < high {
        cx.charge(2)?;
        let probe = low.midpoint(high);
        let item = items[probe as usize];
        if if AFTER { !cx.less(wanted, item)? } else { cx.less(item, wanted)? } {
            low = probe + 1;
        } else {
            high = probe;
        }
    }
    Ok(low)
}
