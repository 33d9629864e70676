//! Instances with so many attributes that they serve as dicts.
//!
//! Such an instance is searched through an index. Once its `__dict__` has been asked for, it keeps that dict
//! among its attributes, under that name, and every change is made to both.

use alloc::collections::BTreeMap;
use core::cell::RefCell;

use super::Heap;
use crate::engine::{Res, Sym, Value, value::Tag};

/// Up to this many attributes are searched in order.
pub(in crate::engine) const FEW_ATTRIBUTES: usize = 64;

/// For each instance that was searched since the last full collection, the positions of its first attributes.
#[derive(Default)]
pub(super) struct Indexes(RefCell<BTreeMap<usize, BTreeMap<u32, u32>>>);

impl Indexes {
    pub fn retain(&mut self, keeps: impl Fn(usize) -> bool) {
        self.0.get_mut().retain(|&slot, _| keeps(slot));
    }
}

impl Heap {
    /// Where a name stands among the attributes of the instance in a slot.
    #[inline]
    pub(in crate::engine) fn attribute_position(&self, slot: usize, name: Sym) -> Option<usize> {
        let instance = &self.instances[slot];
        if instance.attributes.len() > FEW_ATTRIBUTES {
            return self.indexed_position(slot, name);
        }
        self.meter.spend(instance.attributes.len() as u32 / 4);
        instance.position(name)
    }

    fn indexed_position(&self, slot: usize, name: Sym) -> Option<usize> {
        let mut indexes = self.attribute_indexes.0.borrow_mut();
        let (index, attributes) = (indexes.entry(slot).or_default(), &self.instances[slot].attributes);
        self.meter.spend(8 * (1 + attributes.len() - index.len()) as u32);
        for (position, (name, _)) in attributes.iter().enumerate().skip(index.len()) {
            index.insert(name.0, position as u32);
        }
        index.get(&name.0).map(|&position| position as usize)
    }

    /// The `__dict__` that the instance in a slot keeps.
    fn kept_attributes(&self, slot: usize) -> Option<Value> {
        let attributes = &self.instances[slot].attributes;
        (attributes.len() > FEW_ATTRIBUTES).then_some(())?;
        Some(attributes[self.indexed_position(slot, Sym::DICT)?].1)
    }

    /// Has an instance keep this dict of its attributes, if they are many.
    pub fn keep_attributes(&mut self, instance: Value, dict: Value) -> Res<()> {
        let is_many = self.dict(dict)?.len() > FEW_ATTRIBUTES;
        self.note(instance);
        if is_many && instance.tag() == Tag::INSTANCE && self.kept_attributes(instance.slot()).is_none() {
            self.grow(size_of::<(Sym, Value)>())?;
            self.instances[instance.slot()].attributes.push((Sym::DICT, dict));
        }
        Ok(())
    }

    /// Sets an attribute of an instance, and with `is_listed`, of the `__dict__` that it keeps.
    pub(in crate::engine) fn store_attribute(
        &mut self,
        slot: usize,
        name: Sym,
        value: Value,
        is_listed: bool,
    ) -> Res<()> {
        if let Some(dict) = self.kept_attributes(slot).filter(|_| is_listed) {
            let key = self.name_value(name)?;
            self.insert(dict, key, value)?;
        }
        match self.attribute_position(slot, name) {
            Some(position) => self.instances[slot].attributes[position].1 = value,
            None => self.push_attribute(slot, name, value),
        }
        Ok(())
    }

    /// Removes an attribute of an instance, and says whether it was there.
    pub(in crate::engine) fn discard_attribute(&mut self, slot: usize, name: Sym) -> Res<bool> {
        let Some(position) = self.attribute_position(slot, name) else { return Ok(false) };
        let kept = self.kept_attributes(slot);
        if let Some(dict) = kept {
            let key = self.name_value(name)?;
            self.remove(dict, key)?;
        }
        let (attributes, indexes) =
            (&mut self.instances[slot].attributes, self.attribute_indexes.0.get_mut());
        attributes.remove(position);
        self.meter.spend((attributes.len() - position) as u32);
        if attributes.len() <= FEW_ATTRIBUTES {
            attributes.retain(|(name, _)| *name != Sym::DICT);
            indexes.remove(&slot);
        } else if let Some(index) = indexes.get_mut(&slot) {
            index.remove(&name.0);
            if position < attributes.len() {
                self.meter.spend(index.len() as u32);
                index.values_mut().for_each(|at| *at -= u32::from(*at as usize > position));
            }
        }
        Ok(true)
    }
}
