//! The binary heaps of `heapq`.
//!
//! Each operation finds the whole path of its moves before it makes one, so the heap is as it was if a
//! comparison raises, or needs script code and leaves the operation to its task.

use alloc::boxed::Box;

use smallvec::SmallVec;

use crate::{
    builtins::{Args, Native},
    engine::{Heap, Res, Signal, Task, Ty, Value},
};

pub(super) const NATIVES: &[Native] = &[
    Native::new("_containers.settle", "heap, position, /", settle)
        .or_task(|cx, args| Box::pin(settle_task(cx, args))),
    Native::new("heapq.heappop", "heap, /", pop).or_task(|cx, args| Box::pin(pop_task(cx, args[0]))),
    Native::new("heapq.heappush", "heap, item, /", push)
        .or_task(|cx, args| Box::pin(push_task(cx, args[0], args[1]))),
    Native::new("heapq.heappushpop", "heap, item, /", push_pop)
        .or_task(|cx, args| Box::pin(push_pop_task(cx, args[0], args[1]))),
    Native::new("heapq.heapreplace", "heap, item, /", replace)
        .or_task(|cx, args| Box::pin(exchange_task(cx, args[0], 0, Some(args[1])))),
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

/// A heap whose items a script's `__lt__` compares, and so may change.
#[derive(Clone, Copy)]
struct Watched {
    heap: Value,
    length: usize,
}

impl Watched {
    fn new(cx: &Heap, heap: Value) -> Res<Self> {
        Ok(Self { heap, length: cx.list(heap)?.len() })
    }

    fn items(self, cx: &Heap) -> Res<&[Value]> {
        let items = Some(cx.list(self.heap)?).filter(|items| items.len() == self.length);
        items.ok_or_else(|| Signal::error(Ty::RuntimeError, "list changed size during iteration"))
    }

    /// As [`descent`], among the first `count` items, for an item that is kept.
    async fn descent(self, cx: &mut Task, count: usize, top: usize, item: Value) -> Res<Path> {
        let mut path = Path::from_slice(&[top]);
        let mut child = 2 * top + 1;
        while child < count {
            if let [left, right, ..] = self.items(cx)?[child..count] {
                child += usize::from(!cx.less(left, right).await?);
            }
            path.push(child);
            child = 2 * child + 1;
        }
        while let [_, .., last] = *path {
            let below = self.items(cx)?[last];
            if !cx.less(item, below).await? {
                break;
            }
            path.pop();
        }
        self.items(cx).map(|_| path)
    }
}

async fn exchange_task(cx: &mut Task, heap: Value, top: usize, item: Option<Value>) -> Res<Value> {
    let watched = Watched::new(cx, heap)?;
    let displaced = *watched.items(cx)?.get(top).ok_or_else(out_of_range)?;
    let item = item.unwrap_or(cx.kept(displaced));
    let path = watched.descent(cx, watched.length, top, item).await?;
    follow(cx.list_mut(heap, 0)?, &path, item);
    Ok(displaced)
}

async fn settle_task(cx: &mut Task, args: &Args<'_>) -> Res<Value> {
    let position = usize::try_from(cx.int(args[1])?).map_err(|_| out_of_range())?;
    exchange_task(cx, args[0], position, None).await
}

async fn push_pop_task(cx: &mut Task, heap: Value, item: Value) -> Res<Value> {
    let Some(&smallest) = cx.list(heap)?.first() else { return Ok(item) };
    if cx.less(smallest, item).await? { exchange_task(cx, heap, 0, Some(item)).await } else { Ok(item) }
}

async fn push_task(cx: &mut Task, heap: Value, item: Value) -> Res<Value> {
    let watched = Watched::new(cx, heap)?;
    let mut path = Path::from_slice(&[watched.length]);
    while let [.., hole @ 1..=usize::MAX] = *path {
        let parent = watched.items(cx)?[(hole - 1) / 2];
        if !cx.less(item, parent).await? {
            break;
        }
        path.push((hole - 1) / 2);
    }
    watched.items(cx)?;
    cx.plainly([], |cx, []| cx.append(heap, item)).await?;
    follow(cx.list_mut(heap, 0)?, &path, item);
    Ok(Value::NONE)
}

async fn pop_task(cx: &mut Task, heap: Value) -> Res<Value> {
    let watched = Watched::new(cx, heap)?;
    let [smallest, .., last] = *watched.items(cx)? else { return Err(out_of_range()) };
    cx.keep(&[smallest, last]);
    let path = watched.descent(cx, watched.length - 1, 0, last).await?;
    let items = cx.list_mut(heap, 0)?;
    follow(items, &path, last);
    items.pop();
    Ok(smallest)
}
