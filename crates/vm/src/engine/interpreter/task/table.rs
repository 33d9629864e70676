//! Hashing, and dicts and sets whose keys have a script's `__hash__` or `__eq__`.

use alloc::boxed::Box;

use super::{Pending, Task};
use crate::engine::{
    Heap, Res, Sym, Value, View,
    protocol::{EMPTY_HASH, combine},
    value::Tag,
};

/// A key of a dict or a member of a set. One that comes from a table has its hash with it.
#[derive(Clone, Copy)]
pub struct Key {
    pub value: Value,
    hash: Option<u32>,
}

impl From<Value> for Key {
    fn from(value: Value) -> Self {
        Self { value, hash: None }
    }
}

/// A key's hash, and its position if it is there. It holds until script code next runs.
type Located = (u32, Option<usize>);

impl Task {
    /// What `hash()` gives.
    pub async fn hash(&mut self, value: Value) -> Res<i64> {
        self.hash_with(value, false).await
    }

    fn hash_with(&mut self, value: Value, seeded: bool) -> Pending<'_, i64> {
        Box::pin(async move {
            match self.heap().hash_with(value, seeded) {
                Err(signal) if signal.needs_script() => {}
                done => return done,
            }
            let kept = self.keep(&[value]);
            let hash = if let Some(method) = self.hook(value, Sym::HASH) {
                let result = self.call(method, &[value]).await?;
                let of_text = || self.heap().hash_with(self.plain(value), seeded);
                self.script_hash(value, result)?.map_or_else(of_text, Ok)
            } else {
                let depth = self.step_down()?;
                let hash = self.hash_parts(value, seeded).await;
                self.depth.set(depth);
                hash
            };
            self.release(kept);
            hash
        })
    }

    /// The hash of a record, a tuple, a frozenset or a native object.
    async fn hash_parts(&mut self, value: Value, seeded: bool) -> Res<i64> {
        let (is_record, tag) = (self.record_of(value).is_some(), self.plain(value).tag());
        let (mut hash, mut position) = (EMPTY_HASH, 0);
        if is_record || tag == Tag::TUPLE {
            let part = if is_record { Heap::record_field } else { Heap::part };
            while let Some(item) = part(self, value, position) {
                self.charge(1)?;
                (hash, position) = (combine(hash, self.hash_with(item, seeded).await?), position + 1);
            }
            return Ok(hash);
        }
        if tag == Tag::FROZENSET {
            let mut sum = 0;
            while let Some((member, _)) = self.next_entry_of(value, &mut position)? {
                let hash = self.hash_with(member.value, seeded).await?;
                sum = self.add_member_hash(sum, hash, seeded);
            }
            return Ok(sum);
        }
        let of_object = |cx: &mut Heap, [value]: [Value; 1]| match cx.view(value) {
            View::Object(object) => object.hash(cx),
            _ => Ok(None),
        };
        Ok(self.plainly([value], of_object).await?.unwrap_or_else(|| self.identity(value) as i64))
    }

    /// The first entry of a dict or a set at or after a position, which is moved past it.
    pub fn next_entry_of(&self, table: Value, position: &mut usize) -> Res<Option<(Key, Value)>> {
        self.charge(4)?;
        let table = self.table(table)?;
        let Some((next, key, value)) = table.next_from(*position) else { return Ok(None) };
        *position = next;
        Ok(Some((Key { value: key, hash: Some(table.hash_at(next - 1)) }, value)))
    }

    async fn locate(&mut self, table: Value, key: Key) -> Res<Located> {
        self.note(key.value);
        let plainly = match key.hash {
            Some(hash) => self.table(table)?.locate_hashed(self, key.value, hash),
            None => self.table(table)?.locate(self, key.value),
        };
        match plainly {
            Err(signal) if signal.needs_script() => {}
            done => return done,
        }
        self.locate_by_script(table, key).await
    }

    fn locate_by_script(&mut self, table: Value, key: Key) -> Pending<'_, Located> {
        Box::pin(async move {
            let kept = self.keep(&[table, key.value]);
            let hash = match key.hash {
                Some(hash) => hash,
                None => {
                    let hash = self.hash_with(key.value, true).await?;
                    self.shorten_hash(key.value, hash)
                }
            };
            // As in CPython, the search starts afresh if an `__eq__` has changed the keys that it is among.
            let position = 'search: loop {
                let candidates = self.table(table)?.candidates(hash);
                self.charge(1 + candidates.len())?;
                self.keep(&candidates);
                for &candidate in &candidates {
                    if self.equal(candidate, key.value).await? {
                        match self.table(table)?.position_of(hash, candidate) {
                            None => continue 'search,
                            found => break 'search found,
                        }
                    }
                }
                let now = self.table(table)?.candidates(hash);
                if now.len() == candidates.len() && now.iter().zip(&candidates).all(|(a, b)| a.same(*b)) {
                    break None;
                }
            };
            self.release(kept);
            Ok((hash, position))
        })
    }

    /// Looks a key up in a dict or a set.
    pub async fn lookup(&mut self, table: Value, key: Key) -> Res<Option<Value>> {
        let (_, position) = self.locate(table, key).await?;
        let table = self.table(table)?;
        Ok(position.map(|position| table.entries[position].value))
    }

    /// Sets a key of a dict, or with `Value::NONE`, adds to a set.
    pub async fn insert(&mut self, table: Value, key: Key, value: Value) -> Res<()> {
        self.put(table, key, value, true).await.map(drop)
    }

    /// As [`insert`](Self::insert), unless the key is there. Gives the value that it then has.
    pub async fn insert_default(&mut self, table: Value, key: Key, default: Value) -> Res<Value> {
        self.put(table, key, default, false).await
    }

    async fn put(&mut self, table: Value, key: Key, mut value: Value, overwrite: bool) -> Res<Value> {
        let kept = self.keep(&[value]);
        let located = self.locate(table, key).await?;
        if let (Some(position), false) = (located.1, overwrite) {
            value = self.table(table)?.entries[position].value;
        }
        let operands = [table, key.value, value];
        self.plainly(operands, |cx, [table, key, value]| cx.insert_at(table, located, key, value)).await?;
        self.release(kept);
        Ok(value)
    }

    /// Removes a key from a dict or a set, and gives the value that it had.
    pub async fn remove(&mut self, table: Value, key: Key) -> Res<Option<Value>> {
        let (_, position) = self.locate(table, key).await?;
        let table = self.table_mut(table)?;
        Ok(position.map(|position| table.remove_at(position).1))
    }

    /// Copies the entries of one kept dict or set into another.
    pub async fn merge(&mut self, target: Value, source: Value) -> Res<()> {
        let mut position = 0;
        while let Some((key, value)) = self.next_entry_of(source, &mut position)? {
            self.insert(target, key, value).await?;
        }
        // That there was nothing to add also decides the shape.
        self.table_mut(target).map(drop)
    }

    /// Adds the items of any iterable to a kept set.
    pub async fn add_all(&mut self, set: Value, iterable: Value) -> Res<()> {
        let items = self.items(iterable).await?;
        let kept = self.keep(&items);
        for item in items {
            self.charge(4)?;
            self.insert(set, item.into(), Value::NONE).await?;
        }
        self.release(kept);
        self.table_mut(set).map(drop)
    }
}
