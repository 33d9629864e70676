//! Reading what a container holds, where that needs no script code.

use alloc::{collections::VecDeque, vec::Vec};

use super::deque::Deque;
use crate::engine::{DictPart, Heap, Res, Table, Value, View};

/// Whether a value is exactly what its view shows. A subclass may have changed how it iterates or compares.
#[inline(always)]
pub(super) fn is_builtin(cx: &Heap, value: Value) -> bool {
    cx.identical(cx.plain(value), value)
}

/// The items of a container, read in place.
#[derive(Clone, Copy)]
pub(super) enum Stored<'a> {
    Sequence(&'a [Value]),
    Keys(&'a Table),
    Values(&'a Table),
    Deque(&'a VecDeque<Value>),
}

impl<'a> Stored<'a> {
    /// `None` for an iterable that makes its items as it goes.
    #[inline]
    pub fn of(cx: &'a Heap, container: Value) -> Option<Self> {
        match is_builtin(cx, container).then(|| cx.view(container))? {
            View::List(items) | View::Tuple(items) => Some(Self::Sequence(items)),
            View::Dict(table) | View::Set(table) | View::FrozenSet(table) => Some(Self::Keys(table)),
            View::DictView(DictPart::Keys, table) => Some(Self::Keys(table)),
            View::DictView(DictPart::Values, table) => Some(Self::Values(table)),
            View::Object(_) => cx.downcast::<Deque>(container).map(|deque| Self::Deque(&deque.items)),
            _ => None,
        }
    }

    pub fn len(self) -> usize {
        match self {
            Self::Sequence(items) => items.len(),
            Self::Deque(items) => items.len(),
            Self::Keys(table) | Self::Values(table) => table.len(),
        }
    }
}

/// An iterator over [`Stored`] items.
pub(super) struct Items<'a> {
    stored: Stored<'a>,
    position: usize,
}

impl<'a> IntoIterator for Stored<'a> {
    type Item = Value;
    type IntoIter = Items<'a>;

    fn into_iter(self) -> Items<'a> {
        Items { stored: self, position: 0 }
    }
}

impl Iterator for Items<'_> {
    type Item = Value;

    #[inline(always)]
    fn next(&mut self) -> Option<Value> {
        let (next, item) = match self.stored {
            Stored::Sequence(items) => (self.position + 1, *items.get(self.position)?),
            Stored::Deque(items) => (self.position + 1, *items.get(self.position)?),
            Stored::Keys(table) => table.next_from(self.position).map(|(next, key, _)| (next, key))?,
            Stored::Values(table) => table.next_from(self.position).map(|(next, _, value)| (next, value))?,
        };
        self.position = next;
        Some(item)
    }
}

/// A container with the items of any iterable, which [`stored`] can read: the iterable itself, or a list.
pub(super) fn gather(cx: &mut Heap, iterable: Value) -> Res<Value> {
    if Stored::of(cx, iterable).is_some() {
        return Ok(iterable);
    }
    let items = cx.items(iterable)?;
    cx.new_list(items)
}

/// The items of what [`gather`] gave.
pub(super) fn stored(cx: &Heap, container: Value) -> Res<Stored<'_>> {
    Stored::of(cx, container).ok_or_else(|| cx.expected("a container", container))
}

/// A metered copy of some items.
pub(super) fn copy_items(cx: &Heap, items: &[Value]) -> Res<Vec<Value>> {
    cx.reserve_items(items.len())?;
    cx.charge(items.len() / 2)?;
    Ok(items.to_vec())
}

/// A metered copy of a dict's or a set's table.
pub(super) fn copy_table(cx: &Heap, table: &Table) -> Res<Table> {
    cx.reserve(table.size())?;
    cx.charge(table.len())?;
    Ok(table.clone())
}

/// The position that an index means, where a negative one counts from the end.
pub(super) fn position_in(index: i64, length: usize) -> Option<usize> {
    let position = if index < 0 { index.saturating_add(length as i64) } else { index };
    usize::try_from(position).ok().filter(|&position| position < length)
}

/// As [`position_in`], for a bound: one out of range means the nearer end.
pub(super) fn bound_in(index: i64, length: usize) -> usize {
    position_in(index, length).unwrap_or(if index < 0 { 0 } else { length })
}
