//! The binary heaps of `heapq`.
//!
//! Each operation finds the whole path of its moves before it makes one, since a comparison may need script
//! code and start it again.

use smallvec::SmallVec;

use crate::{
    builtins::{Args, Native},
    engine::{Heap, Res, Signal, Ty, Value},
};

pub(super) const NATIVES: &[Native] = &[
    Native::new("_containers.settle", "heap, position, /", settle),
    Native::new("heapq.heappop", "heap, /", pop),
    Native::new("heapq.heappush", "heap, item, /", push),
    Native::new("heapq.heappushpop", "heap, item, /", push_pop),
    Native::new("heapq.heapreplace", "heap, item, /", replace),
];

/// Positions, each of which takes the item of the next. The last takes the new item.
type Path = SmallVec<[usize; 32]>;

fn follow(items: &mut [Value], path: &[usize], item: Value) {
    let mut carried = item;
    for &position in path.iter().rev() {
        carried = core::mem::replace(&mut items[position], carried);
    }
}

/// Where the hole at `top` goes to make room for an item: down to a leaf, then back while the item is smaller.
fn descent(cx: &Heap, items: &[Value], top: usize, item: Value) -> Res<Path> {
    let mut path = Path::from_slice(&[top]);
    let mut child = 2 * top + 1;
    while child < items.len() {
        cx.charge(2)?;
        if child + 1 < items.len() && !cx.less(items[child], items[child + 1])? {
            child += 1;
        }
        path.push(child);
        child = 2 * child + 1;
    }
    while let [_, .., last] = *path
        && cx.less(item, items[last])?
    {
        path.pop();
    }
    Ok(path)
}

/// Puts an item in place of the one at `top`, and gives that one.
fn exchange(cx: &mut Heap, heap: Value, top: usize, item: Option<Value>) -> Res<Value> {
    let items = cx.list(heap)?;
    let displaced = *items.get(top).ok_or_else(out_of_range)?;
    let item = item.unwrap_or(displaced);
    let path = descent(cx, items, top, item)?;
    follow(cx.list_mut(heap, 0)?, &path, item);
    Ok(displaced)
}

fn out_of_range() -> Signal {
    Signal::error(Ty::IndexError, "index out of range")
}

fn settle(cx: &mut Heap, args: &Args) -> Res<Value> {
    let position = usize::try_from(cx.int(args[1])?).map_err(|_| out_of_range())?;
    exchange(cx, args[0], position, None)
}

fn replace(cx: &mut Heap, args: &Args) -> Res<Value> {
    exchange(cx, args[0], 0, Some(args[1]))
}

fn push_pop(cx: &mut Heap, args: &Args) -> Res<Value> {
    match cx.list(args[0])?.first() {
        Some(&smallest) if cx.less(smallest, args[1])? => replace(cx, args),
        _ => Ok(args[1]),
    }
}

fn push(cx: &mut Heap, args: &Args) -> Res<Value> {
    let items = cx.list(args[0])?;
    let mut hole = items.len();
    let mut path = Path::from_slice(&[hole]);
    while hole > 0 && cx.less(args[1], items[(hole - 1) / 2])? {
        cx.charge(2)?;
        hole = (hole - 1) / 2;
        path.push(hole);
    }
    let items = cx.list_mut(args[0], 1)?;
    items.push(args[1]);
    follow(items, &path, args[1]);
    Ok(Value::NONE)
}

fn pop(cx: &mut Heap, args: &Args) -> Res<Value> {
    let items = cx.list(args[0])?;
    let (&last, rest) = items.split_last().ok_or_else(out_of_range)?;
    let (smallest, path) = (items[0], descent(cx, rest, 0, last)?);
    let items = cx.list_mut(args[0], 0)?;
    follow(items, &path, last);
    items.pop();
    Ok(smallest)
}
