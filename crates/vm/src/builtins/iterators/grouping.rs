//! Iterators over runs of another's items.

use crate::{
    builtins::{Args, Native},
    engine::{Halt, Heap, Res, Signal, Step, Turn, Ty, Value},
};

pub(super) const NATIVES: &[Native] = &[
    Native::new("itertools.batched", "iterable, n, *, strict=", batched),
    Native::new("itertools.groupby", "iterable, key=", group_by),
    Native::new("itertools.pairwise", "iterable, /", pairwise),
];

fn pairwise(cx: &mut Heap, args: &Args) -> Res<Value> {
    let source = cx.source(args[0])?;
    cx.new_adaptor(Ty::Iterator, [source, Value::UNSET], |turn, [source, previous]| {
        turn.stop_for_good(true);
        let first = previous.present().map_or_else(|| turn.pull(*source), Ok)?;
        let second = turn.pull(*source)?;
        let pair = turn.tuple_of(&[first, second])?;
        *previous = second;
        Ok(pair)
    })
}

fn batched(cx: &mut Heap, args: &Args) -> Res<Value> {
    let size = usize::try_from(cx.clamped_int(args[1])?).ok().filter(|&size| size > 0);
    let size = size.ok_or_else(|| Signal::value_error("n must be at least one"))?;
    let (is_strict, source) = (cx.truth(args[2])?, cx.source(args[0])?);
    cx.new_adaptor(Ty::Iterator, [source], move |turn, &mut [source]| {
        turn.stop_for_good(true);
        for count in turn.catch_up()..size {
            match turn.next(source)? {
                Some(_) => turn.reserve_items(2 * count)?,
                None if count == 0 => return Err(Halt::End),
                None if is_strict => return Err(Signal::value_error("batched(): incomplete batch").into()),
                None => return turn.row(count),
            }
            turn.pace()?;
        }
        turn.row(size)
    })
}

// `groupby` and its groups share a list. These are the places in it.
const SOURCE: usize = 0;
const KEY: usize = 1;
/// The item that has been read and not yet given out, if there is one, and its key.
const ITEM: usize = 2;
const RANK: usize = 3;
/// The number of the one group that may still give items.
const LIVE: usize = 4;

/// The next item and its key. They stay in `shared` until the item is taken.
#[inline(always)]
fn upcoming(turn: &mut Turn, shared: Value) -> Step<[Value; 2]> {
    let state = turn.list(shared)?;
    if !state[ITEM].is_unset() {
        return Ok([state[ITEM], state[RANK]]);
    }
    let (source, key) = (state[SOURCE], state[KEY]);
    let item = turn.pull(source)?;
    let rank = if turn.is_none(key) { item } else { turn.call(key, &[item])? };
    let state = turn.list_mut(shared, 0)?;
    (state[ITEM], state[RANK]) = (item, rank);
    turn.commit().map(|()| [item, rank])
}

fn group_by(cx: &mut Heap, args: &Args) -> Res<Value> {
    let source = cx.source(args[0])?;
    let (shared, mut number) = (cx.list_of(&[source, args[1], Value::UNSET, Value::NONE, Value::NONE])?, 0);
    cx.new_adaptor(Ty::Iterator, [shared, Value::UNSET], move |turn, [shared, last_rank]| {
        turn.list_mut(*shared, 0)?[LIVE] = Value::int(number);
        loop {
            let [_, rank] = upcoming(turn, *shared)?;
            if last_rank.is_unset() || !turn.equal(*last_rank, rank)? {
                let group = group(turn, *shared, rank, number)?;
                let pair = turn.tuple_of(&[rank, group])?;
                (*last_rank, number) = (rank, number + 1);
                return Ok(pair);
            }
            turn.list_mut(*shared, 0)?[ITEM] = Value::UNSET;
            turn.commit()?;
        }
    })
}

fn group(cx: &mut Heap, shared: Value, rank: Value, number: i64) -> Res<Value> {
    cx.new_adaptor(Ty::Iterator, [shared, rank], move |turn, &mut [shared, wanted]| {
        if turn.exact_int(turn.list(shared)?[LIVE]) != Some(number) {
            return Err(Halt::End);
        }
        let [item, rank] = upcoming(turn, shared)?;
        if !turn.equal(wanted, rank)? {
            return Err(Halt::End);
        }
        turn.list_mut(shared, 0)?[ITEM] = Value::UNSET;
        Ok(item)
    })
}
