//! Making objects. Each is charged to the memory limit.

use alloc::{boxed::Box, vec::Vec};

use num_bigint::BigInt;
use num_traits::ToPrimitive;
use tidegate_capability::Limit;

use super::{
    Arena, ClassId, DictPart, Heap, Instance, Kind, Object, Other, Range, Sequence, Table, Wrapper,
    arena::{Slot, block},
};
use crate::engine::{Iter, Res, Signal, Sym, Value, symbol::Symbols, value::Tag};

impl Heap {
    #[inline]
    pub(in crate::engine) fn place<T: Slot>(
        &mut self,
        tag: Tag,
        arena: fn(&mut Self) -> &mut Arena<T>,
        object: T,
    ) -> Res<Value> {
        self.make_new(size_of::<T>() + object.outside())?;
        Ok(Value::new(tag, arena(self).insert(object)))
    }

    pub(in crate::engine) fn new_other(&mut self, kind: Kind) -> Res<Value> {
        self.place(Tag::OTHER, |heap| &mut heap.others, Other { kind, shape: 0 })
    }

    /// A list or a tuple of a few items, in a recycled buffer if there is one. The next safe point checks the limit.
    #[inline(always)]
    pub(in crate::engine) fn small_sequence(
        &mut self,
        tag: Tag,
        items: impl ExactSizeIterator<Item = Value>,
    ) -> Value {
        let (slot, sequence) = self.sequences.claim();
        self.meter.count_new(sequence.fill(items));
        Value::new(tag, slot)
    }

    pub fn new_list(&mut self, items: Vec<Value>) -> Res<Value> {
        self.place(Tag::LIST, |heap| &mut heap.sequences, Sequence { items, shape: 0 })
    }

    pub fn new_tuple(&mut self, items: Vec<Value>) -> Res<Value> {
        self.place(Tag::TUPLE, |heap| &mut heap.sequences, Sequence { items, shape: 0 })
    }

    /// A list of copies of these items. For a few, it is faster than [`new_list`](Self::new_list).
    #[inline]
    pub fn list_of(&mut self, items: &[Value]) -> Res<Value> {
        self.reserve(block(size_of_val(items)))?;
        Ok(self.small_sequence(Tag::LIST, items.iter().copied()))
    }

    /// A tuple of copies of these items. For a few, it is faster than [`new_tuple`](Self::new_tuple).
    #[inline]
    pub fn tuple_of(&mut self, items: &[Value]) -> Res<Value> {
        self.reserve(block(size_of_val(items)))?;
        Ok(self.small_sequence(Tag::TUPLE, items.iter().copied()))
    }

    pub fn new_dict(&mut self, table: Table) -> Res<Value> {
        self.new_table(Tag::DICT, table)
    }

    pub fn new_set(&mut self, table: Table) -> Res<Value> {
        self.new_table(Tag::SET, table)
    }

    pub fn new_frozenset(&mut self, table: Table) -> Res<Value> {
        self.new_table(Tag::FROZENSET, table)
    }

    fn new_table(&mut self, tag: Tag, mut table: Table) -> Res<Value> {
        table.snapshot = false;
        self.place(tag, |heap| &mut heap.tables, table)
    }

    /// An integer of any size, within the limit on integers. One that fits 64 bits is never boxed.
    pub fn new_int(&mut self, number: BigInt) -> Res<Value> {
        match number.to_i64() {
            Some(small) => Ok(Value::int(small)),
            None if number.bits() > self.limits().integer_bits => Err(Signal::limit(Limit::IntegerBits)),
            None => self.new_other(Kind::Big(number)),
        }
    }

    pub fn new_bytes(&mut self, bytes: Vec<u8>) -> Res<Value> {
        self.new_other(Kind::Bytes(bytes))
    }

    pub fn new_range(&mut self, range: Range) -> Res<Value> {
        self.new_other(Kind::Range(range))
    }

    /// A slice from its start, stop and step.
    pub fn new_slice(&mut self, parts: [Value; 3]) -> Res<Value> {
        self.new_other(Kind::Slice(parts))
    }

    pub fn new_dict_view(&mut self, part: DictPart, dict: Value) -> Res<Value> {
        self.dict(dict)?;
        self.new_other(Kind::DictView(part, self.plain(dict)))
    }

    pub fn new_iterator(&mut self, iter: Iter) -> Res<Value> {
        self.new_other(Kind::Iter(iter))
    }

    pub fn new_wrapper(&mut self, wrapper: Wrapper) -> Res<Value> {
        self.new_other(Kind::Wrapper(wrapper))
    }

    pub fn new_object(&mut self, object: impl Object) -> Res<Value> {
        self.new_other(Kind::Object(Box::new(object)))
    }

    /// An instance with no attributes, around a builtin value if its class derives from a builtin type.
    #[inline]
    pub fn new_instance(&mut self, class: ClassId, base: Option<Value>) -> Res<Value> {
        let room = self.class(class).map_or(0, |class| class.usual_attributes.get().into());
        self.make_new(size_of::<Instance>() + block(room * size_of::<(Sym, Value)>()))?;
        let (slot, instance) = self.instances.claim();
        (instance.class, instance.base) = (class, base.unwrap_or(Value::UNSET));
        if instance.attributes.capacity() < room {
            instance.attributes = Vec::with_capacity(room);
        }
        Ok(Value::new(Tag::INSTANCE, slot))
    }

    /// The symbol for a name. Names are freed only between runs, so each new one counts against the limit till then.
    pub fn intern(&mut self, name: &str) -> Res<Sym> {
        self.charge(1 + name.len() / 16)?;
        if let Some(known) = self.symbols.find(name) {
            return Ok(known);
        }
        self.grow(Symbols::size_of(name))?;
        self.meter.permanent += Symbols::size_of(name);
        Ok(self.symbols.add(name))
    }

    /// The text of a symbol.
    pub fn name(&self, name: Sym) -> &str {
        self.symbols.text(name)
    }
}
