//! Iterators that put others end to end, or side by side.

use alloc::{format, vec, vec::Vec};

use smallvec::SmallVec;

use crate::{
    builtins::{Args, Native},
    engine::{Halt, Heap, Res, Signal, Ty, Value, View},
};

pub(super) const NATIVES: &[Native] = &[
    Native::new("enumerate", "iterable, start=", enumerate),
    Native::new("zip", "*iterables, strict=", |cx, args| zip_of(cx, args.rest(), cx.truth(args[0])?)),
    Native::new("itertools.chain", "*iterables", |cx, args| {
        let iterables = cx.tuple_of(args.rest())?;
        chain(cx, iterables)
    }),
    Native::new("itertools.chain.from_iterable", "iterable, /", |cx, args| chain(cx, args[0])),
    Native::new("itertools.cycle", "iterable, /", cycle),
    Native::new("itertools.zip_longest", "*iterables, fillvalue=", zip_longest),
];

fn enumerate(cx: &mut Heap, args: &Args) -> Res<Value> {
    let start = match args.get(1).map(|start| (start, cx.view(start))) {
        None => Value::int(0),
        Some((start, View::Big(_))) => cx.plain(start),
        Some((start, _)) => Value::int(cx.int(start).map_err(Signal::in_last)?),
    };
    if let Some(start) = cx.exact_int(start).filter(|&start| start < i64::MAX / 2)
        && let Some(plain) = cx.enumerate(args[0], start)?
    {
        return Ok(plain);
    }
    let source = cx.source(args[0])?;
    cx.new_adaptor(Ty::Enumerate, [source, start], |turn, [source, number]| {
        let item = turn.pull(*source)?;
        let (pair, next) = (turn.tuple_of(&[*number, item])?, turn.add(*number, Value::int(1))?);
        *number = next;
        Ok(pair)
    })
}

/// A tuple with an iterator over each of these.
fn sources_of(cx: &mut Heap, iterables: &[Value]) -> Res<Value> {
    cx.charge(iterables.len())?;
    let sources = iterables.iter().map(|&iterable| cx.source(iterable)).collect::<Res<SmallVec<[_; 4]>>>()?;
    cx.tuple_of(&sources)
}

pub(super) fn zip_of(cx: &mut Heap, iterables: &[Value], is_strict: bool) -> Res<Value> {
    if (!is_strict || iterables.is_empty())
        && let Some(plain) = cx.zip(iterables)?
    {
        return Ok(plain);
    }
    let (sources, width) = (sources_of(cx, iterables)?, iterables.len());
    cx.new_adaptor(Ty::Zip, [sources], move |turn, &mut [sources]| {
        for nth in turn.catch_up()..width {
            turn.charge(1)?;
            let source = turn.sequence(sources)?[nth];
            let has_item = turn.next(source)?.is_some();
            if !has_item && !is_strict {
                return Err(Halt::End);
            } else if has_item == turn.answers()[0].is_unset() {
                return Err(uneven(nth, has_item).into());
            }
        }
        if turn.answers()[0].is_unset() { Err(Halt::End) } else { turn.row(width) }
    })
}

#[cold]
fn uneven(position: usize, is_longer: bool) -> Signal {
    let how = if is_longer { "longer" } else { "shorter" };
    let earlier = if position == 1 { "argument 1".into() } else { format!("arguments 1-{position}") };
    Signal::value_error(format!("zip() argument {} is {how} than {earlier}", position + 1))
}

fn zip_longest(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (sources, width) = (sources_of(cx, args.rest())?, args.rest().len());
    // An empty iterator answers for each source that has ended, which must not be asked again.
    let nothing = cx.tuple_of(&[])?;
    let (held, mut has_ended) = ([sources, args[0], cx.source(nothing)?], vec![false; width]);
    cx.new_adaptor(Ty::Iterator, held, move |turn, &mut [sources, filler, nothing]| {
        turn.stop_for_good(true);
        for (nth, has_ended) in has_ended.iter_mut().enumerate().skip(turn.catch_up()) {
            turn.charge(1)?;
            let source = if *has_ended { nothing } else { turn.sequence(sources)?[nth] };
            *has_ended = turn.next(source)?.is_none();
        }
        if turn.answers().iter().all(|item| item.is_unset()) {
            return Err(Halt::End);
        }
        turn.answers().iter_mut().for_each(|item| *item = item.present().unwrap_or(filler));
        turn.row(width)
    })
}

fn chain(cx: &mut Heap, iterables: Value) -> Res<Value> {
    let iterables = cx.source(iterables)?;
    cx.new_adaptor(Ty::Chain, [iterables, Value::UNSET], |turn, [iterables, current]| {
        loop {
            turn.stop_for_good(current.is_unset());
            *current = match current.present() {
                Some(source) => {
                    turn.relay(source, u64::MAX);
                    if let Some(item) = turn.next(source)? {
                        return Ok(item);
                    }
                    turn.relay(Value::UNSET, 0);
                    Value::UNSET
                }
                None => {
                    let iterable = turn.pull(*iterables)?;
                    turn.iterate(iterable)?
                }
            };
            turn.commit()?;
        }
    })
}

fn cycle(cx: &mut Heap, args: &Args) -> Res<Value> {
    let held = [cx.source(args[0])?, cx.new_list(Vec::new())?];
    // How many items it has repeated, once the source has ended.
    let mut repeated = None;
    cx.new_adaptor(Ty::Iterator, held, move |turn, &mut [source, seen]| {
        if repeated.is_none()
            && let Some(item) = turn.next(source)?
        {
            turn.append(seen, item)?;
            return Ok(item);
        }
        let (items, position) = (turn.list(seen)?, repeated.unwrap_or(0_usize));
        repeated = Some(position + 1);
        Ok(items[position.checked_rem(items.len()).ok_or(Halt::End)?])
    })
}
