//! Building lists and dicts, and reading and writing their items.

use core::cell::Cell;

use super::{Registers, fetch};
use crate::{
    bytecode::Reg,
    engine::{Heap, Res, Sym, Table, Value, heap::Slot, interpreter::op::Source, value::Tag},
};

impl Heap {
    /// The table of a dict or a set, or of an instance around one that lacks these hooks, with its labels.
    #[inline(always)]
    pub(super) fn plain_table(&self, value: Value, hooks: u128) -> Option<(&Table, u64)> {
        let inner = if self.is_hooked(value, hooks) { return None } else { self.plain(value) };
        let table = matches!(inner.tag(), Tag::DICT | Tag::SET | Tag::FROZENSET)
            .then(|| &self.tables[inner.slot()])?;
        Some((table, inner.marks() | table.shape))
    }

    #[inline(always)]
    pub(in crate::engine::interpreter) fn quick_get_item(
        &mut self,
        object: Value,
        key: Value,
    ) -> Option<Value> {
        if matches!(object.tag(), Tag::LIST | Tag::TUPLE) && key.tag() == Tag::INT {
            let sequence = &self.sequences[object.slot()];
            let position =
                if key.as_int() < 0 { key.slot().wrapping_add(sequence.items.len()) } else { key.slot() };
            return Some(sequence.items.get(position)?.marked(object.marks() | key.marks() | sequence.shape));
        }
        #[inline(never)]
        fn outlined(heap: &mut Heap, object: Value, key: Value) -> Value {
            heap.quick_lookup(object, key).unwrap_or(Value::UNSET)
        }
        outlined(self, object, key).present()
    }

    #[inline(always)]
    fn quick_lookup(&mut self, object: Value, key: Value) -> Option<Value> {
        if (object.tag(), key.tag()) == (Tag::STR, Tag::INT) {
            let text = self.strings.get(object.slot());
            let byte = *text
                .as_bytes()
                .get(key.slot())
                .filter(|_| self.strings.chars(object.slot()) == text.len())?;
            return Some(self.new_char(byte.into()).ok()?.marked(object.marks() | key.marks()));
        }
        let (table, marks) = self
            .plain_table(object, Sym::GETITEM.hook())
            .filter(|_| self.plain(object).tag() == Tag::DICT)?;
        Some(table.entries[table.locate_simple(self, key)?.1?].value.marked(marks | key.marks()))
    }

    #[inline(always)]
    pub(in crate::engine::interpreter) fn quick_set_item(
        &mut self,
        object: Value,
        key: Value,
        value: Value,
    ) -> Option<()> {
        if (object.tag(), key.tag()) == (Tag::LIST, Tag::INT) {
            let list = &mut self.sequences[object.slot()];
            *list.items.get_mut(key.slot())? = value;
            list.shape |= object.marks() | key.marks();
            return Some(());
        }
        self.quick_store(object, key, value)
    }

    #[inline(never)]
    pub(super) fn quick_store(&mut self, object: Value, key: Value, value: Value) -> Option<()> {
        let dict = self.plain(object);
        let (table, marks) = self
            .plain_table(object, Sym::SETITEM.hook())
            .filter(|(table, _)| dict.tag() == Tag::DICT && !table.snapshot)?;
        let (hash, position) = table.locate_simple(self, key)?;
        let table = &mut self.tables[dict.slot()];
        match position {
            Some(position) => table.entries[position].value = value,
            None if table.growth() == 0 => table.push(hash, key, value),
            None => return None,
        }
        table.shape |= marks | key.marks();
        Some(())
    }

    /// What `Append` does: adds an item to a list that may have to grow, or to a set.
    pub(in crate::engine::interpreter) fn add_item(&mut self, target: Value, item: Value) -> Res<()> {
        match target.tag() {
            Tag::LIST => self.list_mut(target, 1).map(|items| items.push(item)),
            _ => self.insert(target, item, Value::NONE),
        }
    }

    /// `object[key]` for the constant string in the slot `key`.
    #[inline(always)]
    pub(in crate::engine::interpreter) fn quick_get_field(
        &mut self,
        object: Value,
        key: u32,
        hash: u32,
        hint: &Cell<u8>,
    ) -> Option<Value> {
        #[inline(never)]
        fn outlined(heap: &mut Heap, object: Value, key: u32, hash: u32, hint: &Cell<u8>) -> Value {
            let key = Value::new(Tag::STR, key.into());
            let Some(table) = (object.tag() == Tag::DICT).then(|| &heap.tables[object.slot()]) else {
                return heap.quick_get_item(object, key).unwrap_or(Value::UNSET);
            };
            table
                .field(heap, key, hash, hint)
                .map_or(Value::UNSET, |value| value.marked(object.marks() | table.shape))
        }
        if object.tag() == Tag::DICT
            && let table = &self.tables[object.slot()]
            && let Some(entry) = table.entries.get(usize::from(hint.get()))
            && entry.key().same(Value::new(Tag::STR, key.into()))
        {
            return Some(entry.value.marked(object.marks() | table.shape));
        }
        outlined(self, object, key, hash, hint).present()
    }

    #[inline(never)]
    pub(in crate::engine::interpreter) fn quick_cell(&mut self, value: Value) -> Value {
        self.meter.count_new(size_of::<Value>());
        Value::new(Tag::CELL, self.cells.insert(value))
    }

    /// A list or a tuple of some registers and constants.
    #[inline(never)]
    pub(in crate::engine::interpreter) fn quick_sequence(
        &mut self,
        tag: Tag,
        registers: &Registers,
        items: &[Source],
    ) -> Value {
        let (slot, sequence) = self.sequences.claim();
        let items = items.iter().map(|&item| fetch(registers, &self.library.constants, item));
        self.meter.count_new(sequence.fill(items));
        Value::new(tag, slot)
    }

    /// A dict whose keys are strings or small integers, all different; or the unset value.
    #[inline(never)]
    pub(in crate::engine::interpreter) fn quick_dict(
        &mut self,
        registers: &Registers,
        items: &[Source],
        is_record: bool,
    ) -> Value {
        let (slot, place) = self.tables.claim();
        let (mut table, mut marks) = (core::mem::take(place), 0);
        table.entries.reserve_exact(items.len() / 2);
        for pair in items.as_chunks::<2>().0 {
            let [key, value] = pair.map(|item| fetch(registers, &self.library.constants, item));
            let place = if is_record {
                Some((self.str_hash(key.slot()), None))
            } else {
                table.locate_simple(self, key)
            };
            let Some((hash, None)) = place else { return Value::UNSET };
            table.push(hash, key, value);
            marks |= key.marks();
        }
        self.meter.count_new(size_of::<Table>() + table.outside());
        self.tables[slot as usize] = table;
        Value::new(Tag::DICT, slot).marked(marks)
    }

    #[inline(never)]
    pub(in crate::engine::interpreter) fn quick_unpack(
        &self,
        registers: &mut Registers,
        src: Reg,
        targets: &[Source],
    ) -> Option<()> {
        let value = registers[usize::from(src)].by_words();
        let value = if self.is_hooked(value, Sym::ITER.hook()) { value } else { self.plain(value) };
        let sequence =
            matches!(value.tag(), Tag::LIST | Tag::TUPLE).then(|| &self.sequences[value.slot()])?;
        (sequence.items.len() == targets.len()).then_some(())?;
        for (&target, item) in targets.iter().zip(&sequence.items) {
            registers[usize::from(target as Reg)] = item.by_words().marked(value.marks() | sequence.shape);
        }
        Some(())
    }
}
