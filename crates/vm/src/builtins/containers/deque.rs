//! `collections.deque`.

use alloc::{collections::VecDeque, format, string::String, vec::Vec};

use super::{
    contents::{bound_in, position_in},
    list::SHIFTS_PER_UNIT,
};
use crate::{
    builtins::{Args, Native},
    engine::{Comparison, Heap, Object, Res, Signal, Ty, Value},
};

pub(super) const NATIVES: &[Native] = &[
    Native::new("collections.deque", "iterable=, maxlen=", construct),
    Native::new("collections.deque.__add__", "self, other, /", add),
    Native::new("collections.deque.__copy__", "self, /", copy),
    Native::new("collections.deque.__delitem__", "self, index, /", delete_item),
    Native::new("collections.deque.__getitem__", "self, index, /", get_item),
    Native::new("collections.deque.__iadd__", "self, iterable, /", |cx, args| {
        extend(cx, args, End::Right).map(|_| args[0])
    }),
    Native::new("collections.deque.__init__", "self, /, iterable=, maxlen=", initialise),
    Native::new("collections.deque.__setitem__", "self, index, item, /", set_item),
    Native::new("collections.deque.append", "self, item, /", |cx, args| append(cx, args, End::Right)),
    Native::new("collections.deque.appendleft", "self, item, /", |cx, args| append(cx, args, End::Left)),
    Native::new("collections.deque.clear", "self, /", clear),
    Native::new("collections.deque.copy", "self, /", copy),
    Native::new("collections.deque.extend", "self, iterable, /", |cx, args| extend(cx, args, End::Right)),
    Native::new("collections.deque.extendleft", "self, iterable, /", |cx, args| extend(cx, args, End::Left)),
    Native::new("collections.deque.insert", "self, index, item, /", insert),
    Native::getter("collections.deque.maxlen", max_length),
    Native::new("collections.deque.pop", "self, /", |cx, args| pop(cx, args, End::Right)),
    Native::new("collections.deque.popleft", "self, /", |cx, args| pop(cx, args, End::Left)),
    Native::new("collections.deque.reverse", "self, /", reverse),
    Native::new("collections.deque.rotate", "self, n=, /", rotate),
];

#[derive(Clone, Default)]
pub(super) struct Deque {
    pub items: VecDeque<Value>,
    /// At this length, an item that is added pushes one out at the other end.
    limit: Option<usize>,
}

#[derive(Clone, Copy)]
enum End {
    Left,
    Right,
}

impl Deque {
    /// An empty deque with the same limit.
    pub fn emptied(&self) -> Self {
        Self { items: VecDeque::new(), limit: self.limit }
    }

    fn push(&mut self, end: End, item: Value) {
        if self.limit == Some(self.items.len()) {
            let pushed_out = self.pop(if let End::Left = end { End::Right } else { End::Left });
            if pushed_out.is_none() {
                return;
            }
        }
        match end {
            End::Left => self.items.push_front(item),
            End::Right => self.items.push_back(item),
        }
    }

    fn pop(&mut self, end: End) -> Option<Value> {
        match end {
            End::Left => self.items.pop_front(),
            End::Right => self.items.pop_back(),
        }
    }
}

impl Object for Deque {
    fn ty(&self) -> Ty {
        Ty::Deque
    }

    fn size(&self) -> usize {
        self.items.capacity() * size_of::<Value>()
    }

    fn trace(&self, visit: &mut dyn FnMut(Value)) {
        self.items.iter().copied().for_each(visit);
    }

    fn repr(&self, cx: &Heap, out: &mut String) -> Res<()> {
        out.push_str("deque([");
        for (position, &item) in self.items.iter().enumerate() {
            out.push_str(if position == 0 { "" } else { ", " });
            cx.reserve(out.len())?;
            cx.descend(|| cx.repr(item, out))?;
        }
        out.push_str(&self.limit.map_or("])".into(), |limit| format!("], maxlen={limit})")));
        Ok(())
    }

    fn compare(&self, cx: &Heap, other: Value, ordering: bool) -> Res<Comparison> {
        let Some(other) = cx.downcast::<Self>(other) else { return Ok(Comparison::Unknown) };
        if !ordering && self.items.len() != other.items.len() {
            return Ok(Comparison::Unordered);
        }
        for (&mine, &theirs) in self.items.iter().zip(&other.items) {
            if cx.descend(|| cx.equal(mine, theirs))? {
                continue;
            }
            return Ok(match ordering {
                true if cx.descend(|| cx.less(mine, theirs))? => {
                    Comparison::Ordered(core::cmp::Ordering::Less)
                }
                true => Comparison::Ordered(core::cmp::Ordering::Greater),
                false => Comparison::Unordered,
            });
        }
        Ok(Comparison::Ordered(self.items.len().cmp(&other.items.len())))
    }

    fn hash(&self, _: &Heap) -> Res<Option<i64>> {
        Err(Signal::type_error("unhashable type: 'collections.deque'"))
    }

    fn length(&self) -> Option<usize> {
        Some(self.items.len())
    }

    fn item(&self, position: usize) -> Option<Value> {
        self.items.get(position).copied()
    }
}

/// A deque to change, with room for `extra` more items.
fn with_room(cx: &mut Heap, deque: Value, extra: usize) -> Res<&mut Deque> {
    let Deque { items, limit } = cx.object(deque)?;
    let (length, capacity) = (items.len(), items.capacity());
    let needed = (length + extra).min(limit.unwrap_or(usize::MAX));
    if needed <= capacity {
        return cx.object_mut(deque);
    }
    let enlarged = needed.max(capacity + capacity / 2).max(8);
    cx.grow((enlarged - capacity) * size_of::<Value>())?;
    let deque = cx.object_mut::<Deque>(deque)?;
    deque.items.reserve_exact(enlarged - length);
    Ok(deque)
}

fn build(cx: &mut Heap, iterable: Option<Value>, limit: Option<Value>) -> Res<Deque> {
    let limit = limit.filter(|&limit| !cx.is_none(limit)).map(|limit| cx.int(limit)).transpose()?;
    let limit = limit
        .map(usize::try_from)
        .transpose()
        .map_err(|_| Signal::value_error("maxlen must be non-negative"))?;
    let mut items = iterable.map_or(Ok(Vec::new()), |iterable| cx.items(iterable))?;
    items.drain(..items.len().saturating_sub(limit.unwrap_or(usize::MAX)));
    items.shrink_to_fit();
    Ok(Deque { items: items.into(), limit })
}

fn construct(cx: &mut Heap, args: &Args) -> Res<Value> {
    let deque = build(cx, args.get(0), args.get(1))?;
    cx.new_object(deque)
}

fn initialise(cx: &mut Heap, args: &Args) -> Res<Value> {
    let deque = build(cx, args.get(1), args.get(2))?;
    cx.grow(deque.size())?;
    *cx.object_mut(args[0])? = deque;
    Ok(Value::NONE)
}

fn duplicate(cx: &Heap, deque: &Deque, extra: usize) -> Res<Deque> {
    cx.reserve_items(2 * (deque.items.len() + extra))?;
    cx.charge(deque.items.len() + extra)?;
    Ok(deque.clone())
}

fn copy(cx: &mut Heap, args: &Args) -> Res<Value> {
    let deque = duplicate(cx, cx.object(args[0])?, 0)?;
    cx.new_object(deque)
}

fn add(cx: &mut Heap, args: &Args) -> Res<Value> {
    let Some(other) = cx.downcast::<Deque>(args[1]) else { return Ok(Value::NOT_IMPLEMENTED) };
    let mut sum = duplicate(cx, cx.object(args[0])?, other.items.len())?;
    other.items.iter().for_each(|&item| sum.push(End::Right, item));
    cx.new_object(sum)
}

fn append(cx: &mut Heap, args: &Args, end: End) -> Res<Value> {
    with_room(cx, args[0], 1)?.push(end, args[1]);
    Ok(Value::NONE)
}

fn extend(cx: &mut Heap, args: &Args, end: End) -> Res<Value> {
    let items = cx.items(args[1])?;
    let deque = with_room(cx, args[0], items.len())?;
    items.into_iter().for_each(|item| deque.push(end, item));
    Ok(Value::NONE)
}

fn pop(cx: &mut Heap, args: &Args, end: End) -> Res<Value> {
    cx.object_mut::<Deque>(args[0])?
        .pop(end)
        .ok_or_else(|| Signal::error(Ty::IndexError, "pop from an empty deque"))
}

fn clear(cx: &mut Heap, args: &Args) -> Res<Value> {
    cx.object_mut::<Deque>(args[0])?.items = VecDeque::new();
    Ok(Value::NONE)
}

/// Pays for moving the items between a position and the nearer end.
fn charge_shift(cx: &Heap, position: usize, length: usize) -> Res<()> {
    cx.charge(position.min(length - position) / SHIFTS_PER_UNIT)
}

fn insert(cx: &mut Heap, args: &Args) -> Res<Value> {
    let Deque { items, limit } = cx.object(args[0])?;
    if *limit == Some(items.len()) {
        return Err(Signal::error(Ty::IndexError, "deque already at its maximum size"));
    }
    let position = bound_in(cx.int(args[1])?, items.len());
    charge_shift(cx, position, items.len())?;
    with_room(cx, args[0], 1)?.items.insert(position, args[2]);
    Ok(Value::NONE)
}

fn position(cx: &Heap, args: &Args) -> Res<usize> {
    let index = cx.int(args[1]).map_err(|signal| match signal.is(Ty::TypeError) {
        true => {
            Signal::type_error(format!("sequence index must be integer, not '{}'", cx.type_name(args[1])))
        }
        false => signal,
    })?;
    position_in(index, cx.object::<Deque>(args[0])?.items.len())
        .ok_or_else(|| Signal::error(Ty::IndexError, "deque index out of range"))
}

fn get_item(cx: &mut Heap, args: &Args) -> Res<Value> {
    Ok(cx.object::<Deque>(args[0])?.items[position(cx, args)?])
}

fn set_item(cx: &mut Heap, args: &Args) -> Res<Value> {
    let position = position(cx, args)?;
    cx.object_mut::<Deque>(args[0])?.items[position] = args[2];
    Ok(Value::NONE)
}

fn delete_item(cx: &mut Heap, args: &Args) -> Res<Value> {
    let position = position(cx, args)?;
    charge_shift(cx, position, cx.object::<Deque>(args[0])?.items.len())?;
    cx.object_mut::<Deque>(args[0])?.items.remove(position);
    Ok(Value::NONE)
}

fn max_length(cx: &mut Heap, args: &Args) -> Res<Value> {
    Ok(cx.object::<Deque>(args[0])?.limit.map_or(Value::NONE, Value::count))
}

fn reverse(cx: &mut Heap, args: &Args) -> Res<Value> {
    cx.charge(cx.object::<Deque>(args[0])?.items.len())?;
    cx.object_mut::<Deque>(args[0])?.items.make_contiguous().reverse();
    Ok(Value::NONE)
}

fn rotate(cx: &mut Heap, args: &Args) -> Res<Value> {
    let length = cx.object::<Deque>(args[0])?.items.len();
    let steps = args.get(1).map_or(Ok(1), |steps| cx.int(steps))?;
    let steps = steps.checked_rem_euclid(length as i64).unwrap_or(0) as usize;
    charge_shift(cx, steps, length)?;
    cx.object_mut::<Deque>(args[0])?.items.rotate_right(steps);
    Ok(Value::NONE)
}
