//! Finding what a class defines or inherits, with a cache of recent searches.

use alloc::boxed::Box;
use core::cell::Cell;

use super::{ClassId, Heap, View, Wrapper};
use crate::engine::{Sym, Ty, Value, value::Tag};

const REMEMBERED: usize = 64;

/// The outcome of one search. It holds while the heap's class epoch lasts, which is never zero at first.
#[derive(Clone, Copy, Default)]
struct Search {
    /// The class, the name and the epoch.
    key: [u32; 3],
    is_from_object: bool,
    /// Unset if there is none.
    member: Value,
}

pub(super) struct Searches(Box<[Cell<Search>; REMEMBERED]>);

impl Searches {
    pub fn new() -> Self {
        Self(Box::new(core::array::from_fn(|_| Cell::default())))
    }
}

impl Heap {
    /// What one class itself defines under a name.
    pub(in crate::engine) fn own_member(&self, class: ClassId, name: Sym) -> Option<Value> {
        match self.class(class) {
            Some(class) => class.attributes.get(&name).map(|member| member.marked(class.shape)),
            None => self.native(self.native_base(class).path(), self.name(name)),
        }
    }

    #[inline(always)]
    fn recall(&self, class: ClassId, name: Sym) -> Search {
        let place = &self.searches.0[class.0.wrapping_mul(13).wrapping_add(name.0) as usize % REMEMBERED];
        if place.get().key == [class.0, name.0, self.class_epoch] {
            place.get()
        } else {
            self.seek(class, name, place)
        }
    }

    fn seek(&self, class: ClassId, name: Sym, place: &Cell<Search>) -> Search {
        let found =
            self.ancestry(class).find_map(|ancestor| Some((ancestor, self.own_member(ancestor, name)?)));
        let (owner, member) = found.unwrap_or((class, Value::UNSET));
        let is_from_object = owner == ClassId::of(Ty::Object);
        let search = Search { key: [class.0, name.0, self.class_epoch], is_from_object, member };
        // One number can replace another without a new epoch.
        if member.tag() > Tag::NONE {
            place.set(search);
        }
        search
    }

    /// What a class defines or inherits under a name.
    pub fn member(&self, class: ClassId, name: Sym) -> Option<Value> {
        self.recall(class, name).member.present()
    }

    /// A special method of a value's class, to call with the value first. It is `None` where the engine
    /// itself has the behaviour, as for `len` of a list.
    pub fn special(&self, value: Value, name: Sym) -> Option<Value> {
        let search = self.recall(self.class_of(value), name);
        search.member.present().filter(|_| !search.is_from_object)
    }

    /// Whether a script or the prelude gave this value's class any of these special methods.
    #[inline(always)]
    pub(in crate::engine) fn is_hooked(&self, value: Value, hooks: u128) -> bool {
        value.tag() == Tag::INSTANCE
            && self.class(self.instances[value.slot()].class).is_some_and(|class| class.hooks & hooks != 0)
    }

    /// The special method that a script or the prelude gave this value's class.
    #[inline]
    pub(in crate::engine) fn hook(&self, value: Value, name: Sym) -> Option<Value> {
        if self.is_hooked(value, name.hook()) { self.member(self.class_of(value), name) } else { None }
    }

    /// Whether a value's class has a member of this name.
    pub fn has_method(&self, value: Value, name: Sym) -> bool {
        self.member(self.class_of(value), name).is_some()
    }

    /// A class method that stands in for a metaclass's, as a plain function.
    pub fn class_hook(&self, class: Value, name: Sym) -> Option<Value> {
        let View::Class(class) = self.view(class) else { return None };
        class.slot()?;
        let member = self.member(class, name)?;
        Some(match self.view(member) {
            View::Wrapper(Wrapper::ClassMethod(function)) => function,
            _ => member,
        })
    }
}
