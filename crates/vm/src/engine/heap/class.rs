//! Classes, and finding an attribute along their bases.

use alloc::{format, vec::Vec};
use core::cell::Cell;

use ahash::RandomState;
use compact_str::CompactString;
use indexmap::IndexMap;

use super::{Heap, Instance, Kind, View, Wrapper, arena::Slot};
use crate::{
    bytecode::CodeKind,
    engine::{DictPart, Res, Signal, Sym, Ty, Value, value::Tag},
};

/// How many classes one may derive from, through all its bases.
const MAX_ANCESTORS: usize = 64;

/// A builtin type, or after those, a class in the heap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ClassId(pub(in crate::engine) u32);

impl ClassId {
    pub const fn of(ty: Ty) -> Self {
        Self(ty as u32)
    }

    /// The builtin type that this is, if it is one.
    #[inline]
    pub fn builtin(self) -> Option<Ty> {
        Ty::ALL.get(self.0 as usize).copied()
    }

    #[inline(always)]
    pub(in crate::engine) fn slot(self) -> Option<usize> {
        (self.0 as usize).checked_sub(Ty::ALL.len())
    }
}

/// The fields by which the instances of a dataclass compare and hash, without script code.
#[derive(Clone)]
pub struct Record {
    pub fields: Vec<Sym>,
    pub ordered: bool,
    pub hashable: bool,
}

pub struct Class {
    pub name: CompactString,
    pub bases: Vec<ClassId>,
    /// Where attributes are looked for, from the class itself to `object`.
    pub order: Vec<ClassId>,
    pub attributes: IndexMap<Sym, Value, RandomState>,
    /// The nearest builtin type that it derives from.
    pub native: Ty,
    /// The special methods that it and its bases in the heap define, by [`Sym::hook`].
    pub hooks: u128,
    /// Whether it or a base has a property.
    pub has_properties: bool,
    /// Whether it or a base has a [`Record`].
    pub has_record: bool,
    /// How many attributes a new instance has room for: the most, up to a few, that one has been given.
    pub usual_attributes: Cell<u8>,
    pub record: Option<Record>,
    pub in_prelude: bool,
    pub shape: u64,
}

impl Default for Class {
    fn default() -> Self {
        Self {
            name: CompactString::default(),
            bases: Vec::new(),
            order: Vec::new(),
            attributes: IndexMap::with_hasher(RandomState::with_seeds(1, 2, 3, 4)),
            native: Ty::Object,
            hooks: 0,
            has_properties: false,
            has_record: false,
            usual_attributes: Cell::new(0),
            record: None,
            in_prelude: false,
            shape: 0,
        }
    }
}

impl Slot for Class {
    fn outside(&self) -> usize {
        self.name.len() + self.order.len() * 8 + self.attributes.capacity() * 48
    }
}

impl Heap {
    #[inline(always)]
    pub(in crate::engine) fn class(&self, class: ClassId) -> Option<&Class> {
        Some(&self.classes[class.slot()?])
    }

    /// `type(value)`.
    #[inline]
    pub fn class_of(&self, value: Value) -> ClassId {
        self.note(value);
        ClassId::of(match value.tag() {
            Tag::INSTANCE => return self.instances[value.slot()].class,
            Tag::INT => Ty::Int,
            Tag::BOOL => Ty::Bool,
            Tag::FLOAT => Ty::Float,
            Tag::STR => Ty::Str,
            Tag::LIST => Ty::List,
            Tag::TUPLE => Ty::Tuple,
            Tag::DICT => Ty::Dict,
            Tag::SET => Ty::Set,
            Tag::FROZENSET => Ty::FrozenSet,
            Tag::ELLIPSIS => Ty::Ellipsis,
            Tag::NOT_IMPLEMENTED => Ty::NotImplemented,
            Tag::NATIVE | Tag::DEFERRED => Ty::Builtin,
            Tag::MODULE => Ty::Module,
            Tag::FUNCTION => Ty::Function,
            Tag::CLASS => Ty::Type,
            Tag::GENERATOR => match self.generators[value.slot()].kind {
                CodeKind::Coroutine => Ty::Coroutine,
                CodeKind::AsyncGenerator => Ty::AsyncGenerator,
                _ => Ty::Generator,
            },
            Tag::OTHER => other_type(&self.others[value.slot()].kind),
            _ => Ty::NoneType,
        })
    }

    /// Whether this is an `async def` function, or a method that is one.
    pub fn is_coroutine_function(&self, value: Value) -> bool {
        self.note(value);
        let function =
            if let Some(Wrapper::Method { function, .. }) = self.wrapper(value) { function } else { value };
        self.note(function);
        function.tag() == Tag::FUNCTION && self.kind_of(function) == CodeKind::Coroutine
    }

    /// What calling a function does.
    #[inline(always)]
    pub(in crate::engine) fn kind_of(&self, function: Value) -> CodeKind {
        self.library.routines[self.functions[function.slot()].routine as usize].kind
    }

    /// Whether this is a function of a script or the prelude that runs when it is called.
    #[inline(always)]
    pub(in crate::engine) fn is_plain_function(&self, value: Value) -> bool {
        value.tag() == Tag::FUNCTION && self.kind_of(value) == CodeKind::Function
    }

    pub fn class_name(&self, class: ClassId) -> &str {
        self.note_marks(self.surface(Value::class(class)));
        match self.class(class) {
            Some(class) => &class.name,
            None => self.native_base(class).name(),
        }
    }

    /// The name of a value's class, as error messages give it.
    pub fn type_name(&self, value: Value) -> &str {
        let class = self.class_of(value);
        class.builtin().map_or_else(|| self.class_name(class), |ty| ty.path())
    }

    /// The class itself if it is builtin, or else the nearest builtin type that it derives from.
    pub fn native_base(&self, class: ClassId) -> Ty {
        self.class(class).map(|class| class.native).or(class.builtin()).unwrap_or(Ty::Object)
    }

    /// A class, then all that it derives from.
    pub fn ancestry(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        let builtin = class.builtin().into_iter().flat_map(Ty::lineage).map(ClassId::of);
        self.class(class).map_or(&[][..], |class| &class.order).iter().copied().chain(builtin)
    }

    #[inline]
    pub fn is_subclass(&self, class: ClassId, of: ClassId) -> bool {
        class == of
            || match self.class(class) {
                Some(class) => class.order.contains(&of),
                None => class.builtin().zip(of.builtin()).is_some_and(|(ty, of)| ty.is_a(of)),
            }
    }

    /// Whether the prelude defined a class.
    pub fn is_library_class(&self, class: ClassId) -> bool {
        self.class(class).is_some_and(|class| class.in_prelude)
    }

    /// `isinstance`, for a builtin type.
    pub fn is_instance(&self, value: Value, of: Ty) -> bool {
        self.is_subclass(self.class_of(value), ClassId::of(of))
    }

    pub(in crate::engine) fn record_of(&self, value: Value) -> Option<&Record> {
        (value.tag() == Tag::INSTANCE).then_some(())?;
        let class = self.class(self.class_of(value)).filter(|class| class.has_record)?;
        class.order.iter().find_map(|&class| self.class(class)?.record.as_ref())
    }

    /// Has a class's instances compare and hash by their fields.
    pub fn set_record(&mut self, class: Value, record: Record) -> Res<()> {
        let slot = self.editable(class)?;
        self.classes[slot].record = Some(record);
        self.refresh_hooks()
    }

    pub fn new_class(
        &mut self,
        name: &str,
        bases: &[Value],
        namespace: Value,
        in_prelude: bool,
    ) -> Res<Value> {
        let mut class = Class { name: name.into(), in_prelude, ..Class::default() };
        for &base in bases {
            let View::Class(base) = self.view(base) else {
                return Err(self.expected("a class as a base", base));
            };
            class.bases.push(base);
        }
        if class.bases.is_empty() {
            class.bases.push(ClassId::of(Ty::Object));
        }
        class.order = self.merge_ancestries(&class)?;
        class.native = class.order.iter().find_map(|ancestor| ancestor.builtin()).unwrap_or(Ty::Object);
        for (key, member) in self.dict(namespace)?.iter().collect::<Vec<_>>() {
            if let method @ ("__get__" | "__set__" | "__delete__" | "__getattribute__") = self.str(key)? {
                let advice = "use `property`, `__getattr__` or `__setattr__`";
                return Err(Signal::type_error(format!("class {name}: {method} is not supported; {advice}")));
            }
            let is_static = !in_prelude && self.stands_for_builtin(member);
            let member = if is_static { self.new_wrapper(Wrapper::Static(member))? } else { member };
            class.attributes.insert(self.symbol(key)?, member);
        }
        if class.attributes.contains_key(&Sym::EQ) {
            class.attributes.entry(Sym::HASH).or_insert(Value::NONE);
        }
        let slot = self.place(Tag::CLASS, |heap| &mut heap.classes, class)?.slot();
        let id = ClassId((slot + Ty::ALL.len()) as u32);
        self.classes[slot].order.insert(0, id);
        self.derive_hooks(slot);
        self.class_epoch = self.class_epoch.wrapping_add(1);
        Ok(Value::class(id))
    }

    /// Keeps the labels of a name that was made from data in the class itself. An instance leads to its
    /// class by no labelled reference, and an uncaught exception shows that class's name.
    pub fn label_class_name(&mut self, class: Value, name: Value) {
        if let Some(slot) = ClassId(class.slot() as u32).slot() {
            self.classes[slot].shape |= self.surface(name);
        }
    }

    /// Whether this is a prelude function that is a builtin in Python, and so doesn't bind as a method.
    fn stands_for_builtin(&self, member: Value) -> bool {
        if member.tag() != Tag::FUNCTION {
            return false;
        }
        let routine = self.functions[member.slot()].routine;
        let Some(module) = self.library.unit_of(routine).program.module else { return false };
        let name = &*self.library.code(routine).qualified_name;
        let is_method = name.split_once('.').is_some_and(|(_, rest)| !rest.starts_with("<locals>"));
        !is_method
            && match module {
                "functools" => name == "reduce" || name.starts_with("cmp_to_key"),
                "_iteration" | "bisect" | "heapq" | "io" | "itertools" | "operator" | "os" | "random" => true,
                "struct" | "sys" | "time" | "zlib" => true,
                _ => false,
            }
    }

    /// Whether a class derives from a builtin container, and so takes type parameters as that does.
    pub(in crate::engine) fn is_container_class(&self, class: ClassId) -> bool {
        matches!(
            self.native_base(class),
            Ty::List | Ty::Tuple | Ty::Dict | Ty::Set | Ty::FrozenSet | Ty::Deque
        )
    }

    /// A class's ancestors, each after all that derive from it.
    fn merge_ancestries(&self, class: &Class) -> Res<Vec<ClassId>> {
        let in_script = |base: &&ClassId| self.class(**base).is_some_and(|base| !base.in_prelude);
        if class.bases.iter().filter(in_script).count() > 1 {
            let advice = "keep one base, and hold the other as an attribute or move its methods";
            return Err(Signal::type_error(format!(
                "class {}: multiple inheritance is not supported; {advice}",
                class.name
            )));
        }
        let mut order = Vec::new();
        for ancestor in class.bases.iter().flat_map(|&base| self.ancestry(base)) {
            order.retain(|&earlier| earlier != ancestor);
            order.push(ancestor);
            if order.len() > MAX_ANCESTORS {
                return Err(Signal::type_error(format!("class {} has too many ancestors", class.name)));
            }
        }
        self.charge(order.len() * 16)?;
        let mut builtin = order.iter().filter_map(|ancestor| ancestor.builtin());
        let first = builtin.next().unwrap_or(Ty::Object);
        if !can_derive_from(first) {
            return Err(Signal::type_error(format!(
                "type '{}' is not an acceptable base type",
                first.name()
            )));
        }
        if builtin
            .any(|ty| !(first.is_a(ty) || (first.is_a(Ty::BaseException) && ty.is_a(Ty::BaseException))))
        {
            return Err(Signal::type_error("multiple bases have instance lay-out conflict"));
        }
        Ok(order)
    }

    fn derive_hooks(&mut self, slot: usize) {
        let (mut hooks, mut has_properties, mut has_record) = (0, false, false);
        for class in self.classes[slot].order.iter().rev().filter_map(|&class| self.class(class)) {
            if class.record.is_some() {
                (hooks, has_record) = (hooks & !(Sym::EQ.hook() | Sym::HASH.hook()), true);
            }
            for (name, &member) in &class.attributes {
                hooks |= name.hook();
                has_properties |=
                    matches!(self.wrapper(member), Some(Wrapper::Property { .. } | Wrapper::Item(_)));
            }
            self.meter.spend(class.attributes.len() as u32);
        }
        let class = &mut self.classes[slot];
        (class.hooks, class.has_properties, class.has_record) = (hooks, has_properties, has_record);
    }

    fn refresh_hooks(&mut self) -> Res<()> {
        (0..self.classes.len()).for_each(|slot| self.derive_hooks(slot));
        self.charge(self.classes.len())
    }

    /// Adds an attribute that the instance in a slot lacks.
    #[inline(always)]
    pub(in crate::engine) fn push_attribute(&mut self, slot: usize, name: Sym, value: Value) {
        let Instance { class, ref attributes, .. } = self.instances[slot];
        if attributes.len() == attributes.capacity() {
            if let (Some(class), count @ ..16) = (self.class(class), attributes.len()) {
                class.usual_attributes.update(|usual| usual.max(count as u8 + 1));
            }
            let more =
                if attributes.len() < 16 && class.slot().is_some() { 1 } else { attributes.len().max(4) };
            self.meter.used += more * size_of::<(Sym, Value)>();
            self.instances[slot].attributes.reserve_exact(more);
        }
        self.instances[slot].attributes.push((name, value));
    }

    /// The wrapper that a value is, without noting its labels.
    #[inline]
    pub(in crate::engine) fn wrapper(&self, value: Value) -> Option<Wrapper> {
        match (value.tag() == Tag::OTHER).then(|| &self.others[value.slot()].kind) {
            Some(Kind::Wrapper(wrapper)) => Some(*wrapper),
            _ => None,
        }
    }

    fn editable(&mut self, class: Value) -> Res<usize> {
        let View::Class(id) = self.view(class) else { return Err(self.expected("a class", class)) };
        let refusal =
            || Signal::type_error(format!("cannot change the immutable type '{}'", self.class_name(id)));
        let slot = id.slot().ok_or_else(refusal)?;
        self.touch(class);
        Ok(slot)
    }

    /// Sets a class's attribute, or with `None` removes it. Says whether it was there.
    pub(in crate::engine) fn set_member(
        &mut self,
        class: Value,
        name: Sym,
        member: Option<Value>,
    ) -> Res<bool> {
        self.grow(48)?;
        let slot = self.editable(class)?;
        if let (Sym::NAME, Some(text)) = (name, member) {
            self.classes[slot].name = self.str(text)?.into();
            return Ok(true);
        }
        let attributes = &mut self.classes[slot].attributes;
        let old = match member {
            Some(member) => attributes.insert(name, member),
            None => attributes.shift_remove(&name),
        };
        // A counter that is kept on a class must not empty every cache.
        if [old, member].iter().any(|value| value.is_none_or(|value| value.tag() > Tag::NONE)) {
            self.class_epoch = self.class_epoch.wrapping_add(1);
        }
        if name.hook() != 0 || member.is_some_and(|member| self.wrapper(member).is_some()) {
            self.refresh_hooks()?;
        }
        Ok(old.is_some())
    }
}

fn can_derive_from(ty: Ty) -> bool {
    use Ty::*;
    matches!(ty, Object | Int | Float | Str | Bytes | List | Tuple | Dict | Set | FrozenSet | Deque | Twister)
        || matches!(ty, Decimal | Date | DateTime | TimeDelta | TzInfo)
        || ty.is_a(BaseException)
}

fn other_type(kind: &Kind) -> Ty {
    match kind {
        Kind::Big(_) => Ty::Int,
        Kind::Bytes(_) => Ty::Bytes,
        Kind::Range(_) => Ty::Range,
        Kind::Slice(_) => Ty::Slice,
        Kind::DictView(DictPart::Keys, _) => Ty::DictKeys,
        Kind::DictView(DictPart::Values, _) => Ty::DictValues,
        Kind::DictView(DictPart::Items, _) => Ty::DictItems,
        Kind::Iter(iter) => iter.ty(),
        Kind::Adaptor(ty, _) => *ty,
        Kind::Wrapper(Wrapper::Method { .. }) => Ty::Method,
        Kind::Wrapper(Wrapper::Property { .. } | Wrapper::Item(_)) => Ty::Property,
        Kind::Wrapper(Wrapper::Static(_)) => Ty::StaticMethod,
        Kind::Wrapper(Wrapper::ClassMethod(_)) => Ty::ClassMethod,
        Kind::Wrapper(Wrapper::Super { .. }) => Ty::Super,
        Kind::Traceback(_) => Ty::Traceback,
        Kind::Object(object) => object.ty(),
        Kind::Vacant => Ty::Object,
    }
}
