//! Comparing and hashing by a script's special method without running it, where it is a [`ByFields`].
//!
//! Each function gives `None` unless it is sure what the method would return. The method is then called.

use core::cmp::Ordering;

use super::{EMPTY_HASH, combine, holds, methods};
use crate::{
    bytecode::{ByFields, CodeKind, CompareOp, Name},
    engine::{ClassId, Heap, Sym, Value, heap::FEW_ATTRIBUTES, value::Tag},
};

/// A method that is known to do only what its plan says, for instances of one class.
#[derive(Clone, Copy)]
struct Method<'a> {
    plan: &'a ByFields,
    symbols: &'a [Sym],
    class: ClassId,
}

impl Heap {
    #[inline]
    fn method_by_fields(&self, instance: Value, name: Sym) -> Option<Method<'_>> {
        let function =
            self.hook(instance, name).filter(|own| own.tag() == Tag::FUNCTION && self.has_fast_paths)?;
        let routine = self.functions[function.slot()].routine;
        let (unit, code) = (self.library.unit_of(routine), self.library.code(routine));
        let plan = code.by_fields.as_deref().filter(|_| code.kind == CodeKind::Function)?;
        let class = self.instances[instance.slot()].class;
        let global = |name: Name| self.global(unit.module, unit.symbols[name as usize]);
        if let Some(name) = plan.class {
            let tested = global(name).filter(|tested| tested.tag() == Tag::CLASS)?;
            self.is_subclass(class, ClassId(tested.bits as u32)).then(|| self.note(tested))?;
        }
        self.note(function);
        plan.builtin.and_then(global).is_none().then_some(Method { plan, symbols: &unit.symbols, class })
    }

    #[inline(always)]
    fn field_for(&self, method: Method<'_>, object: Value, field: Name) -> Option<Value> {
        let instance = (object.tag() == Tag::INSTANCE).then(|| &self.instances[object.slot()])?;
        (instance.class == method.class && instance.attributes.len() <= FEW_ATTRIBUTES).then_some(())?;
        Some(instance.get(method.symbols[field as usize])?.marked(object.marks() | instance.shape))
    }

    /// What the left operand's method for `op` would return.
    pub(in crate::engine) fn compare_by_fields(&self, op: CompareOp, a: Value, b: Value) -> Option<bool> {
        let method = self.method_by_fields(a, methods(op).0)?;
        let mut order = None;
        // Every attribute is looked up, since a tuple of them fails if one is missing.
        for &field in &method.plan.fields {
            let (mine, theirs) = (self.field_for(method, a, field)?, self.field_for(method, b, field)?);
            if order.is_none_or(Ordering::is_eq) {
                order = Some(self.order_plainly(mine, theirs)?);
            }
        }
        Some(holds(method.plan.op?, Some(order?)))
    }

    /// What an instance's `__hash__` would return.
    pub(super) fn hash_by_fields(&self, value: Value) -> Option<i64> {
        let method = self.method_by_fields(value, Sym::HASH).filter(|method| method.plan.op.is_none())?;
        self.instances[value.slot()].base.is_unset().then_some(())?;
        method.plan.fields.iter().try_fold(EMPTY_HASH, |so_far, &field| {
            let field = self.field_for(method, value, field)?;
            let hash = self.descend(|| self.hash(field)).ok()?;
            Some(if method.plan.is_tuple { combine(so_far, hash) } else { hash })
        })
    }

    /// The one attribute of each key that their `__lt__` compares.
    pub fn fields_that_order(&self, keys: &[Value]) -> Option<alloc::vec::Vec<Value>> {
        let method = self.method_by_fields(*keys.first()?, Sym::LT)?;
        let (Some(CompareOp::Lt), &[field]) = (method.plan.op, &*method.plan.fields) else { return None };
        keys.iter().map(|&key| self.field_for(method, key, field)).collect()
    }
}
