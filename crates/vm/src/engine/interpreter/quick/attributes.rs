//! The attributes of instances, and the methods of anything.

use core::cell::Cell;

use super::Registers;
use crate::bytecode::Reg;
use crate::engine::{
    ClassId, Heap, Interpreter, Role, Sym, Value, Wrapper,
    heap::{FEW_ATTRIBUTES, Kind},
    interpreter::op::{MethodCache, Op},
    value::Tag,
};

/// The key of a [`MethodCache`] for a value whose tag alone gives its class.
#[inline(always)]
pub fn builtin_method_key(tag: Tag, epoch: u32) -> u64 {
    u64::from(!u32::from(tag.0)) << 32 | u64::from(epoch)
}

/// Likewise, for a method that is read from a class.
fn class_method_key(class: Value, epoch: u32) -> u64 {
    (1 << 31 | class.bits) << 32 | u64::from(epoch)
}

impl Interpreter {
    /// Has the running op remember what the general implementation has found in a class.
    pub(in crate::engine::interpreter) fn cache_class_method(
        &mut self,
        class: Value,
        method: Value,
        receiver: Option<Value>,
    ) {
        if let Op::LoadMethod { cache, .. } = self.linked.ops[self.pc as usize]
            && (method.is_bare(Tag::FUNCTION) || method.is_bare(Tag::NATIVE))
        {
            let key = class_method_key(class, self.heap.class_epoch);
            self.linked.caches[cache as usize] = MethodCache { key, method, is_bound: receiver.is_some() };
        }
    }
}

impl Heap {
    #[inline(always)]
    pub(in crate::engine::interpreter) fn quick_get_attribute(
        &self,
        object: Value,
        name: Sym,
        hint: &Cell<u32>,
    ) -> Option<Value> {
        if object.tag() == Tag::INSTANCE
            && let instance = &self.instances[object.slot()]
            && let Some(&(key, value)) = instance.attributes.get(hint.get() as usize)
            && key == name
        {
            return Some(value.marked(object.marks() | instance.shape));
        }
        #[inline(never)]
        fn outlined(heap: &Heap, object: Value, name: Sym, hint: &Cell<u32>) -> Value {
            heap.search_attributes(object, name, hint).unwrap_or(Value::UNSET)
        }
        outlined(self, object, name, hint).present()
    }

    /// An attribute that is simply stored: in an instance, in a class or in a module.
    #[inline(always)]
    fn search_attributes(&self, object: Value, name: Sym, hint: &Cell<u32>) -> Option<Value> {
        let value = match object.tag() {
            Tag::INSTANCE => {
                let instance = &self.instances[object.slot()];
                if let Some(position) = self.attribute_position(object.slot(), name) {
                    hint.set(position as u32);
                    return Some(instance.attributes[position].1.marked(object.marks() | instance.shape));
                }
                let member = instance.class.slot().and_then(|_| self.member(instance.class, name))?;
                match (self.wrapper(member), instance.base) {
                    (Some(Wrapper::Item(position)), items)
                        if items.tag() == Tag::TUPLE && name.hook() == 0 =>
                    {
                        self.sequences[items.slot()].items.get(position)?.marked(member.marks())
                    }
                    _ => Some(member).filter(|&member| self.is_stored(member, name))?,
                }
            }
            Tag::CLASS if !self.name(name).starts_with("__") => {
                let class = Some(ClassId(object.bits as u32)).filter(|class| class.slot().is_some())?;
                self.member(class, name).filter(|&member| self.is_stored(member, name))?
            }
            Tag::MODULE => {
                let is_public = self.library.modules[object.slot()].variables.get(&name)?.public;
                self.global(object.slot(), name).filter(|_| is_public)?
            }
            _ => return None,
        };
        Some(value.marked(self.surface(object)))
    }

    /// Whether a member of a class in the heap is read as it stands, with nothing to bind or to call.
    #[inline(always)]
    fn is_stored(&self, member: Value, name: Sym) -> bool {
        name.hook() == 0
            && !matches!(member.tag(), Tag::FUNCTION | Tag::NATIVE)
            && self.wrapper(member).is_none()
    }

    #[inline(always)]
    pub(in crate::engine::interpreter) fn quick_set_attribute(
        &mut self,
        object: Value,
        name: Sym,
        value: Value,
        hint: &Cell<u32>,
    ) -> Option<()> {
        (object.tag() == Tag::INSTANCE && !self.is_hooked(object, Sym::SETATTR.hook())).then_some(())?;
        let instance = &mut self.instances[object.slot()];
        // One with more may keep a `__dict__`, which has to change too.
        (instance.attributes.len() <= FEW_ATTRIBUTES).then_some(())?;
        match instance.attributes.get_mut(hint.get() as usize) {
            Some((key, place)) if *key == name => {
                *place = value;
                instance.shape |= object.marks();
                Some(())
            }
            _ => self.put_new_attribute(object, name, value, hint),
        }
    }

    #[inline(never)]
    fn put_new_attribute(&mut self, object: Value, name: Sym, value: Value, hint: &Cell<u32>) -> Option<()> {
        let instance = &self.instances[object.slot()];
        self.meter.spend(instance.attributes.len() as u32 / 4);
        let position = instance.position(name);
        if self.class(instance.class)?.has_properties
            && position.is_none()
            && self.member(instance.class, name).is_some()
        {
            return None;
        }
        let instance = &mut self.instances[object.slot()];
        hint.set(position.unwrap_or(instance.attributes.len()) as u32);
        instance.shape |= object.marks();
        match position {
            Some(position) => instance.attributes[position].1 = value,
            None => self.push_attribute(object.slot(), name, value),
        }
        Some(())
    }

    /// Puts the callee of `object.name(...)` and its receiver, if it has one, in the register `base` and the next.
    #[inline(never)]
    pub(in crate::engine::interpreter) fn quick_method(
        &self,
        object: Value,
        name: Sym,
        cache: &mut MethodCache,
        (registers, base): (&mut Registers, Reg),
    ) -> Option<()> {
        registers[usize::from(base)] = self.cached_method(object, name, cache)?;
        let is_bound = if object.tag() == Tag::CLASS { cache.is_bound } else { object.tag() != Tag::MODULE };
        registers[usize::from(base.wrapping_add(1))] = if is_bound { object } else { Value::UNSET };
        Some(())
    }

    #[inline(always)]
    fn cached_method(&self, object: Value, name: Sym, cache: &mut MethodCache) -> Option<Value> {
        let of_class = |class: u32| u64::from(class) << 32 | u64::from(self.class_epoch);
        let key = match object.tag() {
            Tag::INSTANCE => {
                let instance = &self.instances[object.slot()];
                (instance.attributes.len() <= FEW_ATTRIBUTES && instance.position(name).is_none())
                    .then(|| of_class(instance.class.0))?
            }
            Tag::STR | Tag::LIST | Tag::DICT | Tag::SET | Tag::TUPLE | Tag::INT | Tag::FLOAT => {
                builtin_method_key(object.tag(), self.class_epoch)
            }
            Tag::OTHER => match &self.others[object.slot()].kind {
                Kind::Object(object) => of_class(object.ty() as u32),
                _ => return None,
            },
            Tag::MODULE => return self.module_function(object, name, cache),
            Tag::CLASS if object.marks() == 0 => {
                return (cache.key == class_method_key(object, self.class_epoch)).then_some(cache.method);
            }
            _ => return None,
        };
        if cache.key != key {
            *cache = MethodCache { key, method: self.plain_method(object, name)?, is_bound: true };
        }
        Some(cache.method)
    }

    #[cold]
    fn plain_method(&self, object: Value, name: Sym) -> Option<Value> {
        // The engine's own special methods are not members, and would be passed over.
        let method = self
            .member(self.class_of(object), name)
            .filter(|method| method.marks() == 0 && name.hook() == 0)?;
        (method.tag() == Tag::FUNCTION
            || (method.tag() == Tag::NATIVE && self.native_at(method.slot()).role == Role::Method))
            .then_some(method)
    }

    /// The cache holds the slot of the module's variable.
    fn module_function(&self, module: Value, name: Sym, cache: &mut MethodCache) -> Option<Value> {
        let key = 1 << 62 | module.bits;
        if cache.key != key {
            let variable = self.library.modules[module.slot()]
                .variables
                .get(&name)
                .filter(|variable| variable.public)?;
            *cache = MethodCache { key, method: Value::count(variable.slot as usize), is_bound: false };
        }
        Some(self.library.globals[cache.method.slot()].present()?.marked(module.marks()))
    }
}
