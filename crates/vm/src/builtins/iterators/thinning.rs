//! Iterators that leave some items out.

use crate::{
    builtins::{Args, Native},
    engine::{Halt, Heap, Res, Signal, Step, Turn, Ty, Value, View},
};

pub(super) const NATIVES: &[Native] = &[
    Native::new("filter", "function, iterable, /", |cx, args| filter(cx, args, Ty::Filter, true)),
    Native::new("itertools.compress", "data, selectors", compress),
    Native::new("itertools.dropwhile", "predicate, iterable, /", drop_while),
    Native::new("itertools.filterfalse", "function, iterable, /", |cx, args| {
        filter(cx, args, Ty::Iterator, false)
    }),
    Native::new("itertools.islice", "iterable, start, stop=, step=, /", slice),
    Native::new("itertools.takewhile", "predicate, iterable, /", take_while),
];

fn test_and_source(cx: &mut Heap, args: &Args) -> Res<[Value; 2]> {
    Ok([args[0], cx.source(args[1]).map_err(Signal::in_last)?])
}

#[inline(always)]
fn passes(turn: &mut Turn, test: Value, item: Value) -> Step<bool> {
    let verdict = turn.call(test, &[item])?;
    turn.truth(verdict)
}

fn filter(cx: &mut Heap, args: &Args, ty: Ty, wanted: bool) -> Res<Value> {
    let (held, is_by_truth) = (test_and_source(cx, args)?, cx.is_none(args[0]));
    cx.new_adaptor(ty, held, move |turn, &mut [test, source]| {
        loop {
            let item = turn.pull(source)?;
            if wanted == if is_by_truth { turn.truth(item)? } else { passes(turn, test, item)? } {
                return Ok(item);
            }
            turn.commit()?;
        }
    })
}

fn compress(cx: &mut Heap, args: &Args) -> Res<Value> {
    let held = [cx.source(args[0])?, cx.source(args[1])?];
    cx.new_adaptor(Ty::Iterator, held, |turn, &mut [data, selectors]| {
        loop {
            let (item, selector) = (turn.pull(data)?, turn.pull(selectors)?);
            if turn.truth(selector)? {
                return Ok(item);
            }
            turn.commit()?;
        }
    })
}

fn drop_while(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (held, mut is_dropping) = (test_and_source(cx, args)?, true);
    cx.new_adaptor(Ty::Iterator, held, move |turn, &mut [test, source]| {
        loop {
            let item = turn.pull(source)?;
            is_dropping = is_dropping && passes(turn, test, item)?;
            if !is_dropping {
                return Ok(item);
            }
            turn.commit()?;
        }
    })
}

fn take_while(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (held, mut is_taking) = (test_and_source(cx, args)?, true);
    cx.new_adaptor(Ty::Iterator, held, move |turn, &mut [test, source]| {
        let item = if is_taking { turn.pull(source)? } else { return Err(Halt::End) };
        is_taking = passes(turn, test, item)?;
        if is_taking { Ok(item) } else { Err(Halt::End) }
    })
}

/// A bound of `islice`, unless it is not one.
fn bound(cx: &Heap, value: Value, default: u64) -> Option<u64> {
    match cx.view(value) {
        View::None => Some(default),
        View::Int(number) => number.try_into().ok(),
        View::Bool(truth) => Some(truth.into()),
        View::Big(_) => cx.clamped_int(value).ok()?.try_into().ok(),
        _ => None,
    }
}

fn slice(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (start, stop) = args.get(2).map_or((Value::NONE, args[1]), |stop| (args[1], stop));
    let (mut wanted, stop, step) =
        match (bound(cx, start, 0), bound(cx, stop, u64::MAX), bound(cx, args[3], 1)) {
            (Some(start), Some(stop), Some(step @ 1..)) => (start, stop, step),
            (Some(_), Some(_), _) => {
                return Err(Signal::value_error("Step for islice() must be a positive integer or None."));
            }
            (_, None, _) if args.get(2).is_none() || cx.exact_int(stop) == Some(-1) => {
                return Err(Signal::value_error(
                    "Stop argument for islice() must be None or an integer: 0 <= x <= sys.maxsize.",
                ));
            }
            _ => {
                return Err(Signal::value_error(
                    "Indices for islice() must be None or an integer: 0 <= x <= sys.maxsize.",
                ));
            }
        };
    // Items are passed over up to the start even if the stop comes first.
    let (source, end, mut position) = (cx.source(args[0])?, stop.max(wanted), 0);
    cx.new_adaptor(Ty::Iterator, [source], move |turn, &mut [source]| {
        turn.stop_for_good(true);
        let relayed = turn.relayed();
        (position, wanted) = (position + relayed, wanted.saturating_add(relayed));
        while position < end {
            if step == 1 && position == wanted {
                turn.relay(source, end - position);
            }
            let item = turn.pull(source)?;
            position += 1;
            if position > wanted {
                wanted = wanted.saturating_add(step);
                return Ok(item);
            }
            turn.commit()?;
        }
        Err(Halt::End)
    })
}
