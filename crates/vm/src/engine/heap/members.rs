//! Finding what a class defines or inherits, with a cache of recent searches.

use alloc::boxed::Box;
use core::cell::Cell;

use super::{ClassId, Heap, View, Wrapper};
use crate::engine::{Res, Sym, Ty, Value, value::Tag};

const REMEMBERED: usize = 256;
/// Set in a name to tell the searches of [`Heap::spelled_member`] from the others.
const SPELLED: u32 = 1 << 31;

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
    #[inline]
    pub fn member(&self, class: ClassId, name: Sym) -> Option<Value> {
        self.recall(class, name).member.present()
    }

    /// As [`member`](Self::member), for a name that a script has spelled out: it also finds the special methods
    /// that stand for the engine's own behaviour.
    pub(in crate::engine) fn spelled_member(&mut self, class: ClassId, name: Sym) -> Res<Option<Value>> {
        if name.hook() == 0 {
            return Ok(self.member(class, name));
        }
        let key = [class.0, name.0 | SPELLED, self.class_epoch];
        let place = class.0.wrapping_mul(13).wrapping_add(name.0 + 128) as usize % REMEMBERED;
        if self.searches.0[place].get().key == key {
            return Ok(self.searches.0[place].get().member.present());
        }
        let found = self.search(&self.ancestry(class).collect::<smallvec::SmallVec<[_; 8]>>(), name)?;
        let member = found.unwrap_or(Value::UNSET);
        if member.tag() > Tag::NONE {
            self.searches.0[place].set(Search { key, is_from_object: false, member });
        }
        Ok(found)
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
    #[inline(always)]
    pub(in crate::engine) fn hook(&self, value: Value, name: Sym) -> Option<Value> {
        self.is_hooked(value, name.hook()).then(|| self.note(value))?;
        self.member(self.instances[value.slot()].class, name)
    }

    /// Whether a value's class has a member of this name.
    pub fn has_method(&self, value: Value, name: Sym) -> bool {
        self.member(self.class_of(value), name).is_some()
    }

    /// A class method that stands in for a metaclass's, as a plain function.
    #[inline]
    pub fn class_hook(&self, class: Value, name: Sym) -> Option<Value> {
        self.note(class);
        let class = (class.tag() == Tag::CLASS).then_some(ClassId(class.bits as u32))?;
        class.slot()?;
        let member = self.member(class, name)?;
        Some(match self.view(member) {
            View::Wrapper(Wrapper::ClassMethod(function)) => function,
            _ => member,
        })
    }
}
