//! Products, permutations and combinations: each row takes one item from each of some pools.

use alloc::{vec, vec::Vec};

use smallvec::SmallVec;

use crate::{
    builtins::{Args, Native},
    engine::{Halt, Heap, Res, Signal, Ty, Value},
};

pub(super) const NATIVES: &[Native] = &[
    Native::new("itertools.combinations", "iterable, r", combinations::<false>),
    Native::new("itertools.combinations_with_replacement", "iterable, r", combinations::<true>),
    Native::new("itertools.permutations", "iterable, r=", permutations),
    Native::new("itertools.product", "*iterables, repeat=", product),
];

/// Gives the row that `positions` starts with, then has `advance` move them on, until that says that it can't.
/// With no positions there are no rows. They take less room than the pools, which the heap counts.
fn rows(
    cx: &mut Heap,
    pools: Vec<Value>,
    mut positions: Option<Vec<usize>>,
    mut advance: impl FnMut(&mut [usize]) -> bool + Send + 'static,
) -> Res<Value> {
    let pools = cx.new_tuple(pools)?;
    cx.new_adaptor(Ty::Iterator, [pools], move |turn, &mut [pools]| {
        let (current, pools) = (positions.as_mut().ok_or(Halt::End)?, turn.sequence(pools)?);
        turn.charge(2 * pools.len())?;
        let mut row = SmallVec::<[Value; 8]>::new();
        for (&pool, &position) in pools.iter().zip(&*current) {
            row.push(turn.sequence(pool)?[position]);
        }
        let row = turn.tuple_of(&row)?;
        if !advance(current) {
            positions = None;
        }
        Ok(row)
    })
}

/// The items of an iterable as a tuple, and their number.
fn pool(cx: &mut Heap, iterable: Value) -> Res<(Value, usize)> {
    let items = cx.items(iterable)?;
    let count = items.len();
    Ok((cx.new_tuple(items)?, count))
}

fn width(cx: &Heap, r: Value) -> Res<usize> {
    usize::try_from(cx.int(r)?).map_err(|_| Signal::value_error("r must be non-negative"))
}

fn afford(cx: &Heap, pools: usize) -> Res<()> {
    cx.reserve_items(pools.saturating_mul(2))?;
    cx.charge(pools)
}

fn product(cx: &mut Heap, args: &Args) -> Res<Value> {
    let times = usize::try_from(args.get(0).map_or(Ok(1), |times| cx.int(times))?)
        .map_err(|_| Signal::value_error("repeat argument cannot be negative"))?;
    let (pools, sizes): (Vec<_>, Vec<_>) =
        args.rest().iter().map(|&iterable| pool(cx, iterable)).collect::<Res<Vec<_>>>()?.into_iter().unzip();
    let width = pools.len().saturating_mul(times);
    afford(cx, width)?;
    let first = (width == 0 || !sizes.contains(&0)).then(|| vec![0; width]);
    rows(cx, pools.into_iter().cycle().take(width).collect(), first, move |positions| {
        for (position, size) in positions.iter_mut().rev().zip(sizes.iter().rev().cycle()) {
            *position += 1;
            if *position < *size {
                return true;
            }
            *position = 0;
        }
        false
    })
}

fn combinations<const REPEATS: bool>(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (width, (pool, size)) = (width(cx, args[1])?, pool(cx, args[0])?);
    // Each position is at least this far past the one before it.
    let gap = usize::from(!REPEATS);
    if width > 0 && (width - 1) * gap >= size {
        return rows(cx, Vec::new(), None, |_| false);
    }
    afford(cx, width)?;
    rows(cx, vec![pool; width], Some((0..width).map(|nth| nth * gap).collect()), move |positions| {
        let has_room = |&nth: &usize| positions[nth] + 1 + (width - 1 - nth) * gap < size;
        let Some(moved) = (0..width).rev().find(has_room) else { return false };
        let first = positions[moved] + 1;
        positions[moved..].iter_mut().enumerate().for_each(|(nth, position)| *position = first + nth * gap);
        true
    })
}

fn permutations(cx: &mut Heap, args: &Args) -> Res<Value> {
    let given = args.get(1).filter(|&r| !cx.is_none(r)).map(|r| width(cx, r)).transpose()?;
    let (pool, size) = pool(cx, args[0])?;
    let width = given.unwrap_or(size);
    if width > size {
        return rows(cx, Vec::new(), None, |_| false);
    }
    afford(cx, size)?;
    // Each place takes each later position in turn, which leaves those in order but for the last.
    let mut swaps = vec![0; width];
    rows(cx, vec![pool; width], Some((0..size).collect()), move |positions| {
        for place in (0..width).rev() {
            swaps[place] += 1;
            if place + swaps[place] < size {
                positions.swap(place, place + swaps[place]);
                return true;
            }
            swaps[place] = 0;
            positions[place..].rotate_left(1);
        }
        false
    })
}
