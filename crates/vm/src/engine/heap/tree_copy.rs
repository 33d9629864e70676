//! `copy.deepcopy` of plain data. Each part of the copy has the labels of the same part of the original.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::{Heap, Kind};
use crate::engine::{Res, Ty, Value, value::Tag};

/// Data that is nested deeper is left to the prelude, which needs no native stack.
const DEEPEST: usize = 40;

struct Copier<'a> {
    heap: &'a mut Heap,
    /// The copy of each list and dict, by its original's tag and slot.
    twins: HashMap<(u8, u64), Value, ahash::RandomState>,
}

impl Heap {
    /// A deep copy, if the value holds only lists, dicts and what can't change.
    pub fn copy_tree(&mut self, value: Value) -> Res<Option<Value>> {
        let twins = HashMap::with_hasher(self.hasher.clone());
        Copier { heap: self, twins }.copy(value, 0)
    }

    fn is_unchanging(&self, value: Value, depth: usize) -> Res<bool> {
        use Ty::{Date, Decimal, TimeDelta, TimeZone, ZoneInfo};
        Ok(match value.tag() {
            Tag::TUPLE if depth < DEEPEST => {
                let items = &self.sequences[value.slot()].items;
                self.charge(1 + items.len())?;
                items.iter().try_fold(true, |all, &item| Ok(all && self.is_unchanging(item, depth + 1)?))?
            }
            Tag::OTHER => match &self.others[value.slot()].kind {
                Kind::Object(object) => {
                    matches!(
                        object.ty(),
                        Decimal | Date | Ty::DateTime | Ty::Time | TimeDelta | TimeZone | ZoneInfo
                    )
                }
                kind => matches!(kind, Kind::Big(_) | Kind::Bytes(_)),
            },
            tag => tag <= Tag::STR,
        })
    }
}

impl Copier<'_> {
    fn copy(&mut self, original: Value, depth: usize) -> Res<Option<Value>> {
        let (tag, slot) = (original.tag(), original.slot());
        if !matches!(tag, Tag::LIST | Tag::DICT) || depth >= DEEPEST {
            return Ok(self.heap.is_unchanging(original, depth)?.then_some(original));
        }
        let marks = self.heap.surface(original);
        if let Some(twin) = self.twins.get(&(tag.0, original.bits)) {
            return Ok(Some(twin.marked(marks)));
        }
        self.heap.reserve(self.twins.len() * 96)?;
        let (twin, length) = if tag == Tag::LIST {
            let items = &self.heap.sequences[slot].items;
            self.heap.reserve_items(items.len())?;
            let (length, twin) = (items.len(), self.heap.new_list(Vec::clone(items))?);
            self.heap.sequences[twin.slot()].shape = self.heap.sequences[slot].shape;
            (twin, length)
        } else {
            let table = &self.heap.tables[slot];
            self.heap.reserve(table.size())?;
            let length = table.end();
            (self.heap.new_dict(table.clone())?, length)
        };
        self.heap.charge(16 + 2 * length)?;
        self.twins.insert((tag.0, original.bits), twin);
        for position in 0..length {
            let (key, part) = match tag {
                Tag::LIST => (Value::NONE, self.heap.sequences[slot].items[position]),
                _ => {
                    let entry = &self.heap.tables[slot].entries[position];
                    (entry.key(), entry.value)
                }
            };
            if key.tag() > Tag::STR && !self.heap.is_unchanging(key, depth)? {
                return Ok(None);
            }
            if part.tag() > Tag::STR {
                let Some(part) = self.copy(part, depth + 1)? else { return Ok(None) };
                match tag {
                    Tag::LIST => self.heap.sequences[twin.slot()].items[position] = part,
                    _ => self.heap.tables[twin.slot()].entries[position].value = part,
                }
            }
        }
        Ok(Some(twin.marked(marks)))
    }
}
