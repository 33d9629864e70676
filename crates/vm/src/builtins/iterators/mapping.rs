//! Iterators that compute their items.

use smallvec::SmallVec;

use super::combining::zip_of;
use crate::{
    builtins::{Args, Native},
    engine::{Halt, Heap, Res, Signal, Ty, Value, View},
};

pub(super) const NATIVES: &[Native] = &[
    Native::new("map", "function, /, *iterables", map),
    Native::new("itertools.accumulate", "iterable, func=, *, initial=", accumulate),
    Native::new("itertools.count", "start=, step=", count),
    Native::new("itertools.repeat", "object, times=", repeat),
    Native::new("itertools.starmap", "function, iterable, /", |cx, args| {
        let rows = cx.source(args[1]).map_err(Signal::in_last)?;
        spreading(cx, Ty::Iterator, args[0], rows)
    }),
];

fn map(cx: &mut Heap, args: &Args) -> Res<Value> {
    match *args.rest() {
        [] => Err(Signal::type_error("map() must have at least two arguments.")),
        [iterable] => {
            let source = cx.source(iterable).map_err(Signal::in_last)?;
            cx.new_adaptor(Ty::Map, [args[0], source], |turn, &mut [function, source]| {
                let item = turn.pull(source)?;
                turn.call(function, &[item])
            })
        }
        _ => {
            let rows = zip_of(cx, args.rest(), false)?;
            spreading(cx, Ty::Map, args[0], rows)
        }
    }
}

/// Calls a function with the items of each row.
fn spreading(cx: &mut Heap, ty: Ty, function: Value, rows: Value) -> Res<Value> {
    cx.new_adaptor(ty, [function, rows], |turn, &mut [function, rows]| {
        let row = turn.pull(rows)?;
        // Asking whatever the row is keeps the step the same if it starts again.
        let row = turn.call(Value::ty(Ty::Tuple), &[row])?;
        let items = turn.sequence(row)?;
        turn.charge(items.len())?;
        turn.reserve_items(2 * items.len())?;
        let arguments = SmallVec::<[Value; 4]>::from_slice(items);
        turn.call(function, &arguments)
    })
}

fn accumulate(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (source, mut has_begun) = (cx.source(args[0])?, false);
    cx.new_adaptor(Ty::Iterator, [source, args[1], args[2]], move |turn, [source, function, total]| {
        if has_begun {
            let item = turn.pull(*source)?;
            *total = match turn.is_none(*function) {
                true => turn.add(*total, item)?,
                false => turn.call(*function, &[*total, item])?,
            };
        } else if turn.is_none(*total) {
            *total = turn.pull(*source)?;
        }
        has_begun = true;
        Ok(*total)
    })
}

fn count(cx: &mut Heap, args: &Args) -> Res<Value> {
    let held = [args.get(0).unwrap_or(Value::int(0)), args.get(1).unwrap_or(Value::int(1))];
    let mut has_begun = false;
    cx.new_adaptor(Ty::Iterator, held, move |turn, [number, step]| {
        if has_begun {
            *number = turn.add(*number, *step)?;
        }
        has_begun = true;
        Ok(*number)
    })
}

fn repeat(cx: &mut Heap, args: &Args) -> Res<Value> {
    let mut left = match cx.view(args[1]) {
        View::None => None,
        _ => Some(cx.int(args[1]).map_err(Signal::in_last)?.max(0) as u64),
    };
    cx.new_adaptor(Ty::Iterator, [args[0]], move |_, &mut [item]| {
        if let Some(left) = &mut left {
            *left = left.checked_sub(1).ok_or(Halt::End)?;
        }
        Ok(item)
    })
}
