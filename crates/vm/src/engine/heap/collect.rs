//! The tracing collector. It runs only between instructions, when every root is in a known place.

use alloc::vec::Vec;

use super::{ClassId, Heap, Kind, Wrapper, string::Strings};
use crate::engine::{Value, value::Tag};

/// Marks a string, which refers to nothing, and leaves any other object for later.
#[inline(always)]
fn follow(child: Value, strings: &mut Strings, pending: &mut Vec<Value>, live: &mut usize) {
    if child.tag() == Tag::STR {
        strings.mark(child.slot(), live);
    } else if child.tag() > Tag::STR {
        pending.push(child);
    }
}

impl Heap {
    /// Frees all that can't be reached from `roots` or the heap's own, and says whether the rest fits the limit.
    pub(in crate::engine) fn collect(&mut self, roots: impl Iterator<Item = Value>, outside: usize) -> bool {
        self.strings.start_marking();
        self.sequences.start_marking();
        self.tables.start_marking();
        self.instances.start_marking();
        self.functions.start_marking();
        self.cells.start_marking();
        self.generators.start_marking();
        self.classes.start_marking();
        self.others.start_marking();
        self.changed.clear();
        self.attribute_indexes.clear();

        let library = &self.library;
        let own = [&library.constants, &library.globals, &library.names, &self.pinned, &self.held];
        let constants = library.native_constants.iter().map(|(_, value)| *value);
        let mut pending: Vec<Value> = roots
            .chain(own.into_iter().flatten().copied())
            .chain(constants)
            .filter(|value| value.tag() >= Tag::STR)
            .collect();
        let mut live = self.meter.permanent + outside;
        while let Some(value) = pending.pop() {
            self.mark(value, &mut pending, &mut live);
        }

        let release = self.meter.is_tight();
        let stranded = self.strings.sweep(release)
            + self.sequences.sweep(release)
            + self.tables.sweep(release)
            + self.instances.sweep(release)
            + self.functions.sweep(release)
            + self.cells.sweep(release)
            + self.generators.sweep(release)
            + self.classes.sweep(release)
            + self.others.sweep(release);
        // Empty slots below a live one can't be given back, so past a point they count as used.
        self.meter.settle(live + stranded.saturating_sub(self.limits().memory / 2))
    }

    #[inline(always)]
    fn mark(&mut self, value: Value, pending: &mut Vec<Value>, live: &mut usize) {
        let (slot, strings, mut text) = (value.slot(), &mut self.strings, 0);
        let mut visit = |child: Value| follow(child, strings, pending, &mut text);
        match value.tag() {
            Tag::STR => visit(value),
            Tag::LIST | Tag::TUPLE if self.sequences.mark(slot, live) => {
                for &item in &self.sequences[slot].items {
                    follow(item, strings, pending, live);
                }
            }
            Tag::DICT | Tag::SET | Tag::FROZENSET if self.tables.mark(slot, live) => {
                for entry in &self.tables[slot].entries {
                    // A large table often has tuples for keys, and is spared a queue as long as itself.
                    if entry.key().tag() != Tag::TUPLE {
                        follow(entry.key(), strings, pending, live);
                    } else if self.sequences.mark(entry.key().slot(), live) {
                        let items = &self.sequences[entry.key().slot()].items;
                        items.iter().for_each(|&item| follow(item, strings, pending, live));
                    }
                    follow(entry.value, strings, pending, live);
                }
            }
            Tag::INSTANCE if self.instances.mark(slot, live) => {
                let instance = &self.instances[slot];
                visit(Value::class(instance.class));
                instance.attributes.iter().map(|(_, value)| *value).chain([instance.base]).for_each(visit);
            }
            Tag::FUNCTION if self.functions.mark(slot, live) => {
                let function = &self.functions[slot];
                let attributes = function.attributes.iter().map(|(_, value)| value);
                function.defaults.iter().chain(&function.captures).chain(attributes).copied().for_each(visit);
            }
            Tag::CELL if self.cells.mark(slot, live) => visit(self.cells[slot]),
            Tag::GENERATOR if self.generators.mark(slot, live) => {
                let generator = &self.generators[slot];
                generator
                    .saved
                    .iter()
                    .copied()
                    .chain(generator.pending.map(|(value, _)| value))
                    .for_each(visit);
            }
            Tag::CLASS => {
                if let Some(slot) = ClassId(slot as u32).slot().filter(|&slot| self.classes.mark(slot, live))
                {
                    let class = &self.classes[slot];
                    class
                        .attributes
                        .values()
                        .copied()
                        .chain(class.bases.iter().copied().map(Value::class))
                        .for_each(visit);
                }
            }
            Tag::OTHER if self.others.mark(slot, live) => match &self.others[slot].kind {
                Kind::Slice(parts) => parts.iter().copied().for_each(visit),
                Kind::DictView(_, dict) => visit(*dict),
                Kind::Iter(iter) => visit(iter.source),
                Kind::Adaptor(_, adaptor) => adaptor.iter().flat_map(|own| own.values()).for_each(visit),
                Kind::Wrapper(Wrapper::Item(_)) => {}
                Kind::Wrapper(
                    Wrapper::Method { function: a, receiver: b } | Wrapper::Super { after: a, receiver: b },
                ) => {
                    [*a, *b].into_iter().for_each(visit);
                }
                Kind::Wrapper(Wrapper::Property { get, set, delete }) => {
                    [*get, *set, *delete].into_iter().for_each(visit)
                }
                Kind::Wrapper(Wrapper::Static(function) | Wrapper::ClassMethod(function)) => visit(*function),
                Kind::Object(object) => object.trace(&mut visit),
                Kind::Vacant | Kind::Big(_) | Kind::Bytes(_) | Kind::Range(_) | Kind::Traceback(_) => {}
            },
            _ => {}
        }
        *live += text;
    }
}
