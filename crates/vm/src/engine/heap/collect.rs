//! The tracing collector. It runs only between instructions, when every root is in a known place.
//!
//! What survives a collection stays marked, and is *old*. Most collections look only at the other objects,
//! starting from the roots and from the old objects that have been changed. An arena notes each slot that is
//! borrowed mutably, so no change can be missed as long as no object keeps a value in a `Cell`.

use alloc::vec::Vec;

use super::{ClassId, Heap, Kind, Wrapper};
use crate::engine::{Ty, Value, value::Tag};

/// How many objects deep the marker goes on the native stack. What is deeper waits in a queue.
const DEPTH: u8 = 6;

/// Which objects a collection may free.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::engine) enum Reach {
    Young,
    All,
}

struct Marker<'a> {
    heap: &'a Heap,
    /// Marked objects whose contents are still to be looked at.
    pending: Vec<Value>,
    /// The size of all that has been looked at.
    bytes: usize,
}

impl Heap {
    /// Frees what can't be reached from `roots` or the heap's own, and says whether the rest fits the limit.
    pub(in crate::engine) fn collect(
        &mut self,
        reach: Reach,
        roots: impl Iterator<Item = Value>,
        outside: usize,
    ) -> bool {
        self.changed.clear();
        let mut written = Vec::new();
        let mut note = |tag, slot: usize| written.push(Value::new(tag, slot as u64));
        self.strings.start_marking(reach);
        self.sequences.start_marking(reach, |slot| note(Tag::LIST, slot));
        self.tables.start_marking(reach, |slot| note(Tag::DICT, slot));
        self.instances.start_marking(reach, |slot| note(Tag::INSTANCE, slot));
        self.functions.start_marking(reach, |slot| note(Tag::FUNCTION, slot));
        self.cells.start_marking(reach, |slot| note(Tag::CELL, slot));
        self.generators.start_marking(reach, |slot| note(Tag::GENERATOR, slot));
        self.classes.start_marking(reach, |slot| note(Tag::CLASS, slot + Ty::ALL.len()));
        self.others.start_marking(reach, |slot| note(Tag::OTHER, slot));
        self.attribute_indexes.retain(|slot| self.instances.is_old(slot));

        let library = &self.library;
        let own = [&library.constants, &library.globals, &library.names, &self.pinned, &self.held];
        let constants = library.native_constants.iter().map(|(_, value)| *value);
        let (mut marker, mut revisited) = (Marker { heap: self, pending: Vec::new(), bytes: 0 }, 0);
        for object in written {
            revisited += marker.look_inside(object, 0);
        }
        for root in roots.chain(own.into_iter().flatten().copied()).chain(constants) {
            revisited += size_of::<Value>();
            marker.follow(root, 0);
        }
        while let Some(object) = marker.pending.pop() {
            marker.bytes += marker.look_inside(object, 0);
        }
        let found = marker.bytes;

        let release = reach == Reach::All && self.meter.is_tight();
        let stranded = self.strings.sweep(release)
            + self.sequences.sweep(release)
            + self.tables.sweep(release)
            + self.instances.sweep(release)
            + self.functions.sweep(release)
            + self.cells.sweep(release)
            + self.generators.sweep(release)
            + self.classes.sweep(release)
            + self.others.sweep(release);
        if reach == Reach::Young {
            return self.meter.promote(found, revisited);
        }
        // Empty slots below a live one can't be given back, so past a point they count as used.
        let wasted = stranded.saturating_sub(self.limits().memory / 2);
        self.meter.settle(self.meter.permanent + outside + found + wasted)
    }
}

impl Marker<'_> {
    #[inline(always)]
    fn follow(&mut self, value: Value, depth: u8) {
        let (heap, slot) = (self.heap, value.slot());
        let is_new = match value.tag() {
            tag if tag < Tag::STR => return,
            Tag::STR => return self.bytes += heap.strings.mark(slot),
            Tag::LIST | Tag::TUPLE => heap.sequences.mark(slot),
            _ => heap.mark_rarer(value),
        };
        if is_new && depth < DEPTH {
            self.bytes += self.look_inside(value, depth + 1);
        } else if is_new {
            self.pending.push(value);
        }
    }

    fn follow_all(&mut self, values: &[Value], depth: u8) {
        values.iter().for_each(|&value| self.follow(value, depth));
    }

    /// Follows all that an object holds, and gives the object's own size.
    fn look_inside(&mut self, object: Value, depth: u8) -> usize {
        let (heap, slot) = (self.heap, object.slot());
        match object.tag() {
            Tag::LIST | Tag::TUPLE => {
                heap.sequences[slot].items.iter().for_each(|&item| self.follow(item, depth));
                heap.sequences.size(slot)
            }
            Tag::DICT | Tag::SET | Tag::FROZENSET => {
                for entry in &heap.tables[slot].entries {
                    self.follow(entry.key(), depth);
                    self.follow(entry.value, depth);
                }
                heap.tables.size(slot)
            }
            Tag::INSTANCE => {
                let instance = &heap.instances[slot];
                self.follow_all(&[Value::class(instance.class), instance.base], depth);
                instance.attributes.iter().for_each(|&(_, value)| self.follow(value, depth));
                heap.instances.size(slot)
            }
            _ => heap.trace_rarer(object, &mut |value| self.follow(value, depth)),
        }
    }
}

impl Heap {
    /// Marks an object that is neither a string nor a sequence, and says whether it was unmarked.
    #[inline]
    fn mark_rarer(&self, object: Value) -> bool {
        let slot = object.slot();
        match object.tag() {
            Tag::DICT | Tag::SET | Tag::FROZENSET => self.tables.mark(slot),
            Tag::INSTANCE => self.instances.mark(slot),
            Tag::FUNCTION => self.functions.mark(slot),
            Tag::CELL => self.cells.mark(slot),
            Tag::GENERATOR => self.generators.mark(slot),
            Tag::CLASS => ClassId(slot as u32).slot().is_some_and(|slot| self.classes.mark(slot)),
            _ => self.others.mark(slot),
        }
    }

    /// Visits all that a function, a cell, a generator, a class or a rarer object holds, and gives its size.
    fn trace_rarer(&self, object: Value, visit: &mut dyn FnMut(Value)) -> usize {
        let slot = object.slot();
        match object.tag() {
            Tag::FUNCTION => {
                let function = &self.functions[slot];
                let attributes = function.attributes.iter().map(|(_, value)| value);
                let memo = function.memo.iter().flat_map(|own| [&own.function, &own.results, &own.counts]);
                function
                    .defaults
                    .iter()
                    .chain(&function.captures)
                    .chain(attributes)
                    .chain(memo)
                    .copied()
                    .for_each(visit);
                self.functions.size(slot)
            }
            Tag::CELL => {
                visit(self.cells[slot]);
                self.cells.size(slot)
            }
            Tag::GENERATOR => {
                let generator = &self.generators[slot];
                let pending = generator.pending.map(|(value, _)| value);
                generator.saved.iter().copied().chain(pending).for_each(visit);
                self.generators.size(slot)
            }
            Tag::CLASS => {
                let slot = slot - Ty::ALL.len();
                let bases = self.classes[slot].bases.iter().copied().map(Value::class);
                self.classes[slot].attributes.values().copied().chain(bases).for_each(visit);
                self.classes.size(slot)
            }
            _ => {
                trace_other(&self.others[slot].kind, visit);
                self.others.size(slot)
            }
        }
    }
}

fn trace_other(kind: &Kind, visit: &mut dyn FnMut(Value)) {
    match *kind {
        Kind::Slice(parts) => parts.into_iter().for_each(visit),
        Kind::DictView(_, dict) => visit(dict),
        Kind::Iter(iter) => visit(iter.source),
        Kind::Adaptor(_, ref adaptor) => adaptor.iter().flat_map(|own| own.values()).for_each(visit),
        Kind::Wrapper(Wrapper::Item(_)) => {}
        Kind::Wrapper(
            Wrapper::Method { function: a, receiver: b } | Wrapper::Super { after: a, receiver: b },
        ) => [a, b].into_iter().for_each(visit),
        Kind::Wrapper(Wrapper::Property { get, set, delete }) => {
            [get, set, delete].into_iter().for_each(visit)
        }
        Kind::Wrapper(Wrapper::Static(function) | Wrapper::ClassMethod(function)) => visit(function),
        Kind::Object(ref object) => object.trace(visit),
        Kind::Vacant | Kind::Big(_) | Kind::Bytes(_) | Kind::Range(_) | Kind::Traceback(_) => {}
    }
}
