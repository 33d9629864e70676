//! The ordered hash table behind dicts and sets.
//!
//! Its keys can only be compared through the heap, and removal must take constant time, so it is an entry
//! vector with tombstones. Small tables are searched in order, and larger ones through an index.

use alloc::{boxed::Box, vec::Vec};

use hashbrown::HashTable;
use smallvec::SmallVec;
use tidegate_capability::Labels;

use super::{
    Heap,
    arena::{Slot, block, recycle},
};
use crate::engine::{Res, Signal, Value, value::Tag};

const SMALL: usize = 8;

#[derive(Clone, Copy)]
pub(in crate::engine) struct Entry {
    /// The key is kept without its labels, which are part of the table's shape. It is unset once removed.
    key_tag: Tag,
    key_bits: u64,
    /// The bit of one label that is on this key alone, counted as in a value's marks; 0 for none.
    key_label: u8,
    hash: u32,
    pub value: Value,
}

impl Entry {
    #[inline(always)]
    fn new(hash: u32, key: Value, value: Value) -> Self {
        Self { key_tag: key.tag(), key_bits: key.bits, key_label: 0, hash, value }
    }

    fn removed() -> Self {
        Self::new(0, Value::UNSET, Value::NONE)
    }

    #[inline(always)]
    pub fn key(&self) -> Value {
        Value::new(self.key_tag, self.key_bits)
    }

    /// The key as a script may have it, in a table of this shape.
    #[inline(always)]
    fn labelled_key(&self, shape: u64) -> Value {
        self.key().marked(shape | ((1 << (self.key_label & 63)) & !0xff))
    }
}

/// The entries of a dict, or with `None` for every value, of a set, in the order of insertion.
#[derive(Clone, Default)]
pub struct Table {
    pub(in crate::engine) entries: Vec<Entry>,
    index: Option<Box<HashTable<u32>>>,
    length: u32,
    /// Every entry before this is removed.
    first: u32,
    pub(in crate::engine) shape: u64,
    /// Set on a copy of an object's attributes, where a change would be lost.
    pub(in crate::engine) snapshot: bool,
}

impl Slot for Table {
    fn outside(&self) -> usize {
        let index = self.index.as_ref().map_or(0, |index| 64 + index.capacity() * 6);
        block(self.entries.capacity() * size_of::<Entry>()) + index
    }

    fn retire(&mut self) {
        recycle(&mut self.entries);
        (self.index, self.length, self.first, self.shape, self.snapshot) = (None, 0, 0, 0, false);
    }
}

#[inline(always)]
fn spread(hash: u32) -> u64 {
    u64::from(hash) * 0x1_0000_0001
}

impl Table {
    pub fn new() -> Self {
        Self::default()
    }

    /// Room for a few entries. Check a large count with [`Heap::reserve`] first.
    pub fn with_capacity(count: usize) -> Self {
        Self { entries: Vec::with_capacity(count), ..Self::default() }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.length as usize
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// The bytes that a copy takes.
    pub fn size(&self) -> usize {
        self.outside()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Value, Value)> + Clone {
        let entries = &self.entries[self.first as usize..];
        entries
            .iter()
            .filter(|entry| !entry.key().is_unset())
            .map(|entry| (entry.labelled_key(self.shape), entry.value))
    }

    pub fn keys(&self) -> impl DoubleEndedIterator<Item = Value> + Clone {
        self.iter().map(|(key, _)| key)
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = Value> + Clone {
        self.iter().map(|(_, value)| value)
    }

    /// The first entry at or after a position, with the position that follows it.
    #[inline]
    pub fn next_from(&self, position: usize) -> Option<(usize, Value, Value)> {
        let start = position.max(self.first as usize);
        let found = start + self.entries.get(start..)?.iter().position(|entry| !entry.key().is_unset())?;
        Some((found + 1, self.entries[found].labelled_key(self.shape), self.entries[found].value))
    }

    /// As [`next_from`](Self::next_from), for an iterator that began when the table had `length` entries, and
    /// gives no more than that. The upper half of its position counts those that it has given.
    #[inline]
    pub fn next_counted(&self, position: u64, length: usize) -> Option<(u64, Value, Value)> {
        let given = position >> 32;
        let (next, key, value) = self.next_from(position as u32 as usize)?;
        (self.len() == length && given < length as u64).then_some((
            (given + 1) << 32 | next as u64,
            key,
            value,
        ))
    }

    /// The position that follows the last entry.
    pub(in crate::engine) fn end(&self) -> usize {
        self.entries.len()
    }

    /// The last entry before a position, with its own.
    pub(in crate::engine) fn last_before(&self, position: usize) -> Option<(usize, Value, Value)> {
        let (start, end) = (self.first as usize, position.min(self.end()));
        let found =
            start + self.entries.get(start..end)?.iter().rposition(|entry| !entry.key().is_unset())?;
        Some((found, self.entries[found].labelled_key(self.shape), self.entries[found].value))
    }

    #[inline]
    pub fn get(&self, cx: &Heap, key: Value) -> Res<Option<Value>> {
        Ok(self.locate(cx, key)?.1.map(|position| self.entries[position].value))
    }

    /// The value of a string key, without making the string.
    pub fn get_text(&self, cx: &Heap, key: &str) -> Option<Value> {
        let is_key =
            |entry: &Entry| entry.key().tag() == Tag::STR && cx.strings.get(entry.key().slot()) == key;
        self.search(cx.hash_text(key), is_key).map(|position| self.entries[position].value)
    }

    /// Adds to a table that is not in the heap yet. One in the heap is changed by [`Heap::insert`].
    #[inline]
    pub fn insert(&mut self, cx: &Heap, key: Value, value: Value) -> Res<()> {
        match self.locate(cx, key)? {
            (_, Some(position)) => self.entries[position].value = value,
            (hash, None) => {
                let growth = self.growth();
                if growth > 0 {
                    cx.reserve(self.outside() + growth)?;
                }
                self.push(hash, key, value);
            }
        }
        Ok(())
    }

    /// The value of a key, to change. If the key is not there, it is first given `default`'s result.
    #[inline]
    pub fn value_mut(
        &mut self,
        cx: &Heap,
        key: Value,
        default: impl FnOnce() -> Res<Value>,
    ) -> Res<&mut Value> {
        let position = match self.locate(cx, key)? {
            (_, Some(position)) => position,
            (hash, None) => {
                cx.reserve(self.outside() + self.growth())?;
                self.push(hash, key, default()?);
                self.entries.len() - 1
            }
        };
        Ok(&mut self.entries[position].value)
    }

    /// As [`insert`](Self::insert), for a key that `labels` are on alone, and not on the table's shape:
    /// whoever looks up another key learns nothing of this one's text.
    pub(crate) fn insert_foreign(&mut self, cx: &Heap, key: Value, value: Value, labels: Labels) -> Res<()> {
        let length = self.length;
        self.insert(cx, key, value)?;
        let marks = Value::NONE.with(labels).marks();
        match self.entries.last_mut() {
            Some(entry) if marks.is_power_of_two() && self.length > length => {
                entry.key_label = marks.trailing_zeros() as u8
            }
            _ => self.shape |= marks,
        }
        Ok(())
    }

    /// Removes the last entry, or the first.
    pub fn pop(&mut self, last: bool) -> Option<(Value, Value)> {
        let position = if last { self.entries.len().checked_sub(1)? } else { self.first as usize };
        (self.length > 0).then(|| self.remove_at(position))
    }

    pub fn clear(&mut self) {
        *self = Self { shape: self.shape, ..Self::default() };
    }

    /// The key's hash, and its position if it is there.
    #[inline(always)]
    pub(in crate::engine) fn locate(&self, cx: &Heap, key: Value) -> Res<(u32, Option<usize>)> {
        cx.note(key);
        match self.locate_simple(cx, key) {
            Some(found) => Ok(found),
            None => self.locate_any(cx, key),
        }
    }

    /// As `locate`, where no more than strings and small integers need comparing, or unlabelled tuples of them.
    #[inline(always)]
    pub(in crate::engine) fn locate_simple(&self, cx: &Heap, key: Value) -> Option<(u32, Option<usize>)> {
        let hash = match key.tag() {
            Tag::STR => cx.str_hash(key.slot()),
            Tag::INT => cx.hash_number(crate::engine::hash_int(key.as_int())),
            Tag::TUPLE
                if let tuple = &cx.sequences[key.slot()]
                    && tuple.shape == 0 =>
            {
                return self.locate_items(cx, &tuple.items);
            }
            _ => return None,
        };
        // Another key with the same hash is nearly always an equal one, so only the first is looked at here.
        let Some(position) = self.search(hash, |_| true) else { return Some((hash, None)) };
        let found = self.entries[position].key();
        let equal =
            found.same(key) || (found.tag() == Tag::STR && key.tag() == Tag::STR && cx.same_text(found, key));
        equal.then_some((hash, Some(position)))
    }

    /// As [`locate_simple`](Self::locate_simple), for a tuple of these items.
    #[inline(never)]
    pub(in crate::engine) fn locate_items(&self, cx: &Heap, items: &[Value]) -> Option<(u32, Option<usize>)> {
        let hash = cx.hash_bare_items(items)?;
        let Some(position) = self.search(hash, |_| true) else { return Some((hash, None)) };
        let found = Some(self.entries[position].key()).filter(|key| key.tag() == Tag::TUPLE)?;
        let found = Some(&cx.sequences[found.slot()])
            .filter(|own| own.shape == 0 && own.items.len() == items.len())?;
        let is_same = |(&a, &b): (&Value, &Value)| {
            a.meta == b.meta && (a.bits == b.bits || (a.tag() == Tag::STR && cx.same_text(a, b)))
        };
        found.items.iter().zip(items).all(is_same).then_some((hash, Some(position)))
    }

    /// The value of a string key, which is likely to stand where it stood in the last such table.
    #[inline(always)]
    pub(in crate::engine) fn field(
        &self,
        cx: &Heap,
        key: Value,
        hash: u32,
        hint: &core::cell::Cell<u8>,
    ) -> Option<Value> {
        let entry = match self.entries.get(usize::from(hint.get())) {
            Some(entry) if entry.hash == hash => entry,
            _ => &self.entries[self.search(hash, |_| true).inspect(|&position| hint.set(position as u8))?],
        };
        (entry.key_tag == Tag::STR && (entry.key_bits == key.bits || cx.same_text(entry.key(), key)))
            .then_some(entry.value)
    }

    fn locate_any(&self, cx: &Heap, key: Value) -> Res<(u32, Option<usize>)> {
        self.locate_hashed(cx, key, cx.table_hash(key)?)
    }

    /// As `locate`, for a key whose hash is known.
    #[inline]
    pub(in crate::engine) fn locate_hashed(
        &self,
        cx: &Heap,
        key: Value,
        hash: u32,
    ) -> Res<(u32, Option<usize>)> {
        cx.note_marks(self.shape);
        let mut outcome = Ok(());
        let position = self.search(hash, |entry| {
            cx.equal_keys(entry.key(), key).unwrap_or_else(|signal| {
                outcome = Err(signal);
                true
            })
        });
        outcome.map(|()| (hash, position))
    }

    /// The keys with this hash, in the order in which a lookup tries them.
    pub(in crate::engine) fn candidates(&self, hash: u32) -> SmallVec<[Value; 2]> {
        let mut keys = SmallVec::new();
        self.search(hash, |entry| {
            keys.push(entry.labelled_key(self.shape));
            false
        });
        keys
    }

    /// Where this very object stands as a key.
    pub(in crate::engine) fn position_of(&self, hash: u32, key: Value) -> Option<usize> {
        self.search(hash, |entry| entry.key().same(key))
    }

    pub(in crate::engine) fn hash_at(&self, position: usize) -> u32 {
        self.entries[position].hash
    }

    #[inline(always)]
    fn search(&self, hash: u32, mut is_key: impl FnMut(&Entry) -> bool) -> Option<usize> {
        let mut matches = |entry: &Entry| entry.hash == hash && is_key(entry);
        match &self.index {
            None => self.entries.iter().position(matches),
            Some(index) => {
                index.find(spread(hash), |&at| matches(&self.entries[at as usize])).map(|&at| at as usize)
            }
        }
    }

    /// The bytes that one more entry would allocate.
    #[inline(always)]
    pub(in crate::engine) fn growth(&self) -> usize {
        if self.entries.len() < self.entries.capacity() {
            return 0;
        }
        self.entries.len().max(4) * (size_of::<Entry>() + 12)
    }

    /// Adds a key that is not there. A live entry's hash is never zero.
    #[inline(always)]
    pub(in crate::engine) fn push(&mut self, hash: u32, key: Value, value: Value) {
        self.entries.push(Entry::new(hash, key, value));
        self.shape |= key.marks();
        self.length += 1;
        if self.index.is_some() || self.entries.len() > SMALL {
            self.index_last(hash);
        }
    }

    fn index_last(&mut self, hash: u32) {
        let entries = &self.entries;
        match &mut self.index {
            // Growing by itself, the index would read the entries in no order, and miss the cache at each.
            Some(index) if index.len() == index.capacity() => self.reindex(self.len() + self.len() / 2),
            Some(index) => {
                index.insert_unique(spread(hash), entries.len() as u32 - 1, |&at| {
                    spread(entries[at as usize].hash)
                });
            }
            None => self.rebuild(),
        }
    }

    /// Drops the tombstones, and indexes what is left if that is worth it.
    fn rebuild(&mut self) {
        self.rebuild_after(0);
    }

    /// As [`rebuild`](Self::rebuild), with `gap` free places before the first entry.
    fn rebuild_after(&mut self, gap: usize) {
        self.entries.retain(|entry| !entry.key().is_unset());
        self.entries.reserve_exact(gap);
        self.entries.splice(..0, core::iter::repeat_n(Entry::removed(), gap));
        self.first = gap as u32;
        if self.entries.len() > SMALL { self.reindex(self.len()) } else { self.index = None }
    }

    /// Indexes the entries where they stand, with room for this many.
    fn reindex(&mut self, room: usize) {
        let (entries, index) = (&self.entries, self.index.get_or_insert_default());
        // The old one is freed first.
        **index = HashTable::new();
        **index = HashTable::with_capacity(room);
        for (at, entry) in entries.iter().enumerate().filter(|(_, entry)| !entry.key().is_unset()) {
            index.insert_unique(spread(entry.hash), at as u32, |&at| spread(entries[at as usize].hash));
        }
    }

    pub(in crate::engine) fn remove_at(&mut self, position: usize) -> (Value, Value) {
        let removed = core::mem::replace(&mut self.entries[position], Entry::removed());
        let (key, value, hash) = (removed.labelled_key(self.shape), removed.value, removed.hash);
        if let Some(index) = &mut self.index
            && let Ok(found) = index.find_entry(spread(hash), |&at| at as usize == position)
        {
            found.remove();
        }
        self.length -= 1;
        while self.entries.pop_if(|entry| entry.key().is_unset()).is_some() {}
        self.first = self.next_from(0).map_or(0, |(next, ..)| next as u32 - 1);
        if self.entries.len() > 2 * self.len() + SMALL {
            self.rebuild();
        }
        (key, value)
    }
}

impl Heap {
    /// Looks a key up in a dict or a set.
    #[inline]
    pub fn lookup(&self, table: Value, key: Value) -> Res<Option<Value>> {
        self.table(table)?.get(self, key)
    }

    /// Sets a key of a dict, or with `Value::NONE`, adds to a set.
    pub fn insert(&mut self, table: Value, key: Value, value: Value) -> Res<()> {
        let located = self.table(table)?.locate(self, key)?;
        self.insert_at(table, located, key, value)
    }

    #[inline(always)]
    pub(in crate::engine) fn insert_at(
        &mut self,
        table: Value,
        located: (u32, Option<usize>),
        key: Value,
        value: Value,
    ) -> Res<()> {
        match located {
            (_, Some(position)) => self.table_mut(table)?.entries[position].value = value,
            (hash, None) => {
                self.grow_by_age(self.table(table)?.growth(), self.tables.is_old(self.plain(table).slot()))?;
                self.table_mut(table)?.push(hash, key, value);
            }
        }
        Ok(())
    }

    /// Removes a key from a dict or a set, and gives the key and the value that were there.
    pub fn remove(&mut self, table: Value, key: Value) -> Res<Option<(Value, Value)>> {
        let (_, position) = self.table(table)?.locate(self, key)?;
        let table = self.table_mut(table)?;
        Ok(position.map(|position| table.remove_at(position)))
    }

    /// Makes a key a dict's last, and says whether it has: it leaves one that is missing or needs script code.
    pub fn move_to_end(&mut self, dict: Value, key: Value) -> Res<bool> {
        let table = self.dict(dict)?;
        let Ok((hash, Some(position))) = table.locate(self, key) else { return Ok(false) };
        self.grow(table.growth())?;
        let table = self.table_mut(dict)?;
        let (key, value) = table.remove_at(position);
        table.push(hash, key, value);
        Ok(true)
    }

    /// Makes the last entry of a dict its first. Room is made in front for many such moves at once.
    pub fn move_last_to_front(&mut self, dict: Value) -> Res<()> {
        let table = self.dict(dict)?;
        let gap = if table.first == 0 && table.len() > 1 { table.len() / 2 } else { 0 };
        let growth = (table.len() + gap).saturating_sub(table.entries.capacity());
        self.charge(2 * gap)?;
        self.grow(growth * size_of::<Entry>())?;
        let table = self.table_mut(dict)?;
        if table.len() < 2 {
            return Ok(());
        }
        if gap > 0 {
            table.rebuild_after(gap);
        }
        table.first -= 1;
        let (first, last) = (table.first, table.end() - 1);
        if let Some(index) = &mut table.index
            && let Some(at) = index.find_mut(spread(table.entries[last].hash), |&at| at as usize == last)
        {
            *at = first;
        }
        table.entries.swap(first as usize, last);
        while table.entries.pop_if(|entry| entry.key().is_unset()).is_some() {}
        Ok(())
    }

    /// Swaps the contents of a dict or a set for a table that was built aside.
    pub fn replace_table(&mut self, table: Value, contents: Table) -> Res<()> {
        self.table(table)?;
        self.grow_by_age(contents.outside(), self.tables.is_old(self.plain(table).slot()))?;
        let table = self.table_mut(table)?;
        *table = Table { shape: table.shape | contents.shape, snapshot: false, ..contents };
        Ok(())
    }

    /// A dict or a set, to pop from or clear.
    pub fn table_mut(&mut self, table: Value) -> Res<&mut Table> {
        if self.table(table)?.snapshot {
            return Err(Signal::type_error(
                "an object's attributes can't be changed through `__dict__` or vars(); use setattr()",
            ));
        }
        let table = self.change(table);
        Ok(&mut self.tables[table.slot()])
    }

    /// As [`equal`](Self::equal), for keys with the same hash, which are nearly always equal.
    #[inline(always)]
    fn equal_keys(&self, a: Value, b: Value) -> Res<bool> {
        if (a.tag(), b.tag()) == (Tag::TUPLE, Tag::TUPLE) && !self.identical(a, b) {
            let (mine, theirs) = (self.sequence_at(a), self.sequence_at(b));
            let is_same = |(&a, &b): (&Value, &Value)| {
                self.identical(a, b) || ((a.tag(), b.tag()) == (Tag::STR, Tag::STR) && self.same_text(a, b))
            };
            if mine.len() == theirs.len() && mine.len() <= SMALL && mine.iter().zip(theirs).all(is_same) {
                return Ok(true);
            }
        }
        self.equal(a, b)
    }

    #[inline(always)]
    pub(in crate::engine) fn same_text(&self, a: Value, b: Value) -> bool {
        let (a, b) = (self.strings.get(a.slot()), self.strings.get(b.slot()));
        let (a, b) = (a.as_bytes(), b.as_bytes());
        match a.len() {
            length if length != b.len() => false,
            // Two overlapping words cost less than a call of `memcmp`.
            1..4 => (a[0], a[a.len() / 2], a.last()) == (b[0], b[b.len() / 2], b.last()),
            4..8 => (a.first_chunk::<4>(), a.last_chunk::<4>()) == (b.first_chunk(), b.last_chunk()),
            8..=16 => (a.first_chunk::<8>(), a.last_chunk::<8>()) == (b.first_chunk(), b.last_chunk()),
            length => {
                self.meter.spend((length / 64) as u32);
                a == b
            }
        }
    }
}
