//! Reading, setting and listing attributes.

use alloc::{format, string::String, vec::Vec};

use compact_str::CompactString;

use crate::engine::{
    ClassId, Heap, Res, Role, Signal, Sym, Table, Ty, Value, View, Wrapper, closest, heap::FEW_ATTRIBUTES,
    value::Tag,
};

/// An attribute: a value, or a function that is still to be bound to its receiver.
pub(in crate::engine) type Found = (Value, Option<Value>);

impl Heap {
    /// `object.name`.
    pub fn attribute(&mut self, object: Value, name: Sym) -> Res<Value> {
        let found = self.find_attribute(object, name, false)?;
        self.bound(found)
    }

    pub(in crate::engine) fn bound(&mut self, (function, receiver): Found) -> Res<Value> {
        receiver.map_or(Ok(function), |receiver| self.new_wrapper(Wrapper::Method { function, receiver }))
    }

    /// `object.name` if it exists, without asking `__getattr__`.
    pub fn declared_attribute(&mut self, object: Value, name: Sym) -> Res<Option<Value>> {
        self.find_declared(object, name, false)?.map(|found| self.bound(found)).transpose()
    }

    /// Whether reading this attribute could run code that raises `AttributeError`.
    pub fn is_computed(&self, object: Value, name: Sym) -> bool {
        let member = self.member(self.class_of(object), name).and_then(|member| self.wrapper(member));
        self.special(object, Sym::GETATTR).is_some() || matches!(member, Some(Wrapper::Property { .. }))
    }

    /// The function that gives `object.name`, if that is a property of an instance.
    #[inline]
    pub(in crate::engine) fn property_getter(&self, object: Value, name: Sym) -> Option<Value> {
        let instance = (object.tag() == Tag::INSTANCE).then(|| &self.instances[object.slot()])?;
        let member =
            self.class(instance.class)?.has_properties.then(|| self.member(instance.class, name))??;
        let Wrapper::Property { get, .. } = self.wrapper(member)? else { return None };
        self.note_marks(self.surface(object) | member.marks());
        let is_shadowed = instance.attributes.len() > FEW_ATTRIBUTES || instance.position(name).is_some();
        (!is_shadowed && name.hook() == 0 && self.is_plain_function(get)).then_some(get)
    }

    /// The native that gives `object.name`, if that is an attribute of a native object.
    #[inline]
    pub(in crate::engine) fn native_getter(&self, object: Value, name: Sym) -> Option<Value> {
        let View::Object(own) = (object.tag() == Tag::OTHER).then(|| self.view(object))? else { return None };
        let member = self.member(ClassId::of(own.ty()), name).filter(|member| member.tag() == Tag::NATIVE)?;
        (self.native_at(member.slot()).role == Role::Getter).then_some(member)
    }

    pub(in crate::engine) fn find_attribute(
        &mut self,
        object: Value,
        name: Sym,
        trusted: bool,
    ) -> Res<Found> {
        if let Some(found) = self.find_declared(object, name, trusted)? {
            return Ok(found);
        }
        let Some(method) = self.special(object, Sym::GETATTR) else {
            return Err(self.no_attribute(object, name));
        };
        let name = self.name_value(name)?;
        Ok((self.invoke(method, &[object, name])?, None))
    }

    fn find_declared(&mut self, object: Value, name: Sym, trusted: bool) -> Res<Option<Found>> {
        self.note_marks(self.surface(object));
        let own = match (object.tag(), self.wrapper(object)) {
            (Tag::INSTANCE, _) => {
                let position = self.attribute_position(object.slot(), name);
                self.charge(0)?;
                position.map(|position| self.instances[object.slot()].attributes[position].1)
            }
            (Tag::MODULE, _) => self.module_attribute(object.slot(), name, trusted)?,
            (Tag::CLASS, _) => return self.class_attribute(object, name),
            (Tag::FUNCTION | Tag::NATIVE, _) => self.function_attribute(object, name)?,
            (_, Some(Wrapper::Super { after, receiver })) => return self.inherited(after, receiver, name),
            (
                _,
                Some(
                    Wrapper::Method { function, .. }
                    | Wrapper::Static(function)
                    | Wrapper::ClassMethod(function),
                ),
            ) => self.function_attribute(function, name)?,
            _ => None,
        };
        if let Some(value) = own {
            return Ok(Some((value, None)));
        }
        let class = self.class_of(object);
        if let Some(member) = self.spelled_member(class, name)? {
            return self.bind(member, Some(object), class).map(Some);
        }
        let value = match name {
            Sym::CLASS => Some(Value::class(class)),
            Sym::DICT if object.tag() == Tag::FUNCTION => Some(self.attribute_dict(object)?),
            Sym::DICT if object.tag() == Tag::INSTANCE => {
                let attributes = self.attribute_dict(object)?;
                return Err(self.result_of_prelude("_attributes", "writing_through", &[object, attributes]));
            }
            Sym::DOC => Some(Value::NONE),
            _ => self.exception_default(object, name),
        };
        Ok(value.map(|value| (value, None)))
    }

    /// The first member of this name along some classes. The behaviour that the engine gives a builtin
    /// type appears as a method too, for `super().__getitem__(key)` and the like.
    pub(in crate::engine) fn search(&mut self, classes: &[ClassId], name: Sym) -> Res<Option<Value>> {
        for &class in classes {
            if let Some(member) = self.own_member(class, name) {
                return Ok(Some(member));
            }
            match class.builtin().filter(|_| name.hook() != 0) {
                Some(_) if name == Sym::NEW => return self.deferred("_objects", Sym::NEW_BUILTIN).map(Some),
                Some(ty) if has_protocol(ty, name) => return Ok(self.native("_protocol", self.name(name))),
                _ => {}
            }
        }
        Ok(None)
    }

    /// What a member of `class` gives when it is read from an instance, or with `None`, from the class.
    fn bind(&mut self, member: Value, instance: Option<Value>, class: ClassId) -> Res<Found> {
        self.note(member);
        Ok(match (member.tag(), self.wrapper(member), instance) {
            (Tag::FUNCTION, ..) => (member, instance),
            (Tag::NATIVE, ..) => match (self.native_at(member.slot()).role, instance) {
                (Role::Method, _) => (member, instance),
                (Role::ClassMethod, _) => (member, Some(Value::class(class))),
                (Role::Getter, Some(instance)) => (self.invoke(member, &[instance])?, None),
                _ => (self.resolve_constant(member)?, None),
            },
            (_, Some(Wrapper::Item(position)), Some(instance)) => {
                let item = self.sequence(instance)?.get(position).copied();
                (item.ok_or_else(|| Signal::error(Ty::IndexError, "tuple index out of range"))?, None)
            }
            (_, Some(Wrapper::Static(function)), _) => (function, None),
            (_, Some(Wrapper::ClassMethod(function)), _) => (function, Some(Value::class(class))),
            (_, Some(Wrapper::Property { get, .. }), Some(instance)) => {
                return Err(self.result_of(get, &[instance]));
            }
            _ => (member, None),
        })
    }

    fn class_attribute(&mut self, object: Value, name: Sym) -> Res<Option<Found>> {
        let class = ClassId(object.bits as u32);
        let value = match (name, class.builtin()) {
            (Sym::NAME, _) | (Sym::QUALNAME, Some(_)) => {
                self.new_str(CompactString::new(self.class_name(class)))?
            }
            (Sym::MODULE, Some(ty)) => self.new_str(ty.module())?,
            (Sym::MRO, _) => self.new_tuple(self.ancestry(class).map(Value::class).collect())?,
            (Sym::BASES, _) => {
                let ancestry: Vec<_> = self.ancestry(class).collect();
                let bases =
                    self.class(class).map_or(&ancestry[1..ancestry.len().min(2)], |class| &class.bases);
                self.new_tuple(bases.iter().copied().map(Value::class).collect())?
            }
            (Sym::DICT, _) => self.attribute_dict(object)?,
            (Sym::CLASS, _) => Value::ty(Ty::Type),
            _ => match self.spelled_member(class, name)? {
                Some(member) => return self.bind_to_class(member, class, name).map(Some),
                None if name == Sym::DOC => Value::NONE,
                None => return Ok(None),
            },
        };
        Ok(Some((value, None)))
    }

    fn bind_to_class(&mut self, member: Value, class: ClassId, name: Sym) -> Res<Found> {
        if member.tag() == Tag::FUNCTION && matches!(name, Sym::INIT_SUBCLASS | Sym::CLASS_GETITEM) {
            return Ok((member, Some(Value::class(class))));
        }
        self.bind(member, None, class)
    }

    /// `super(after, receiver).name`.
    fn inherited(&mut self, after: Value, receiver: Value, name: Sym) -> Res<Option<Found>> {
        self.note(after);
        let (class, is_class) = match self.view(receiver) {
            View::Class(class) => (class, true),
            _ => (self.class_of(receiver), false),
        };
        let rest: smallvec::SmallVec<[_; 8]> =
            self.ancestry(class).skip_while(|&class| !Value::class(class).same(after)).skip(1).collect();
        // With single inheritance, the rest is the ancestry of its first class.
        let member = match rest.first() {
            Some(&next) if self.ancestry(next).eq(rest.iter().copied()) => self.spelled_member(next, name)?,
            _ => self.search(&rest, name)?,
        };
        let Some(member) = member else { return Ok(None) };
        if is_class {
            self.bind_to_class(member, class, name)
        } else {
            self.bind(member, Some(receiver), class)
        }
        .map(Some)
    }

    fn function_attribute(&mut self, function: Value, name: Sym) -> Res<Option<Value>> {
        self.note_marks(self.surface(function));
        let text: CompactString = match (function.tag(), name) {
            (Tag::NATIVE, Sym::NAME | Sym::QUALNAME) => self.native_at(function.slot()).short_name().into(),
            (Tag::FUNCTION, _) => {
                let function = &self.functions[function.slot()];
                if let Some((_, value)) = function.attributes.iter().find(|(key, _)| *key == name) {
                    return Ok(Some(*value));
                }
                let code = self.library.code(function.routine);
                match (name, &code.doc) {
                    (Sym::NAME, _) => (*code.name).into(),
                    (Sym::QUALNAME, _) => (*code.qualified_name).into(),
                    (Sym::DOC, Some(doc)) => (**doc).into(),
                    (Sym::MODULE, _) => {
                        self.library.modules[self.library.unit_of(function.routine).module].name.clone()
                    }
                    _ => return Ok(None),
                }
            }
            _ => return Ok(None),
        };
        self.new_str(text).map(Some)
    }

    /// The attributes that an object itself holds, in order.
    pub fn own_attributes(&self, object: Value) -> Vec<(Sym, Value)> {
        self.note_marks(self.surface(object));
        match object.tag() {
            Tag::INSTANCE => {
                let attributes = self.instances[object.slot()].attributes.iter().copied();
                attributes.filter(|(name, _)| self.is_listed(object, *name)).collect()
            }
            Tag::FUNCTION => self.functions[object.slot()].attributes.clone(),
            Tag::CLASS => {
                let members =
                    self.class(ClassId(object.bits as u32)).into_iter().flat_map(|class| &class.attributes);
                members
                    .filter(|(name, _)| **name != Sym::QUALNAME)
                    .map(|(name, value)| (*name, *value))
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    /// Some attributes of an instance, if it holds them all itself.
    #[inline]
    pub fn own_fields<const N: usize>(&self, object: Value, names: [Sym; N]) -> Option<[Value; N]> {
        self.note_marks(self.surface(object));
        let instance = (object.tag() == Tag::INSTANCE).then(|| &self.instances[object.slot()])?;
        let mut values = [Value::NONE; N];
        for (value, name) in values.iter_mut().zip(names) {
            *value = instance.get(name)?;
        }
        Some(values)
    }

    /// Whether an attribute of this name belongs in an instance's `__dict__`.
    fn is_listed(&self, instance: Value, name: Sym) -> bool {
        name != Sym::DICT && self.exception_default(instance, name).is_none()
    }

    /// `vars(object)`: a copy, which refuses changes since they would be lost.
    fn attribute_dict(&mut self, object: Value) -> Res<Value> {
        let mut table = Table::new();
        for (name, value) in self.own_attributes(object) {
            self.charge(4)?;
            let name = self.name_value(name)?;
            table.insert(self, name, value)?;
        }
        let dict = self.new_dict(table)?;
        self.tables[dict.slot()].snapshot = true;
        Ok(dict)
    }

    /// `dir(object)`, without the special names of the builtin types.
    pub fn attribute_names(&self, object: Value) -> Vec<&str> {
        if object.tag() == Tag::MODULE {
            self.note(object);
            return self.exports(object.slot());
        }
        let mut names: Vec<&str> =
            self.own_attributes(object).into_iter().map(|(name, _)| self.name(name)).collect();
        let class = if let View::Class(class) = self.view(object) { class } else { self.class_of(object) };
        for ancestor in self.ancestry(class) {
            self.note_marks(self.surface(Value::class(ancestor)));
            match self.class(ancestor) {
                Some(class) => names.extend(class.attributes.keys().map(|&name| self.name(name))),
                None => {
                    let natives = self.natives().names_in(self.native_base(ancestor).path());
                    names.extend(natives.filter(|name| !name.starts_with('_')).map(|name| -> &str { name }));
                }
            }
        }
        self.meter.spend(names.len() as u32 * 16);
        names.sort_unstable();
        names.dedup();
        names
    }

    /// The `AttributeError` for a name that an object lacks.
    #[cold]
    pub fn no_attribute(&self, object: Value, name: Sym) -> Signal {
        let name = self.name(name);
        let name = &name[..name.floor_char_boundary(1000)];
        let message = match self.view(object) {
            View::Class(class) => {
                format!("type object '{}' has no attribute '{name}'", self.class_name(class))
            }
            _ if object.tag() == Tag::MODULE => {
                format!("module '{}' has no attribute '{name}'", self.library.modules[object.slot()].name)
            }
            _ => format!("'{}' object has no attribute '{name}'", self.type_name(object)),
        };
        let advice = match self.view(object) {
            View::Dict(table) if table.get_text(self, name).is_some() => {
                format!("it is a dict: write [\"{name}\"]")
            }
            _ if self.is_instance(object, Ty::Coroutine) => "`await` it first".into(),
            _ => closest(name, self.attribute_names(object).into_iter())
                .map_or(String::new(), |near| format!("did you mean '{near}'?")),
        };
        Signal::advised(Ty::AttributeError, message, advice)
    }

    /// `object.name = value`, or with `None`, `del object.name`.
    pub fn set_attribute(&mut self, object: Value, name: Sym, value: Option<Value>) -> Res<()> {
        let Some(method) = self.hook(object, if value.is_some() { Sym::SETATTR } else { Sym::DELATTR })
        else {
            return self.builtin_set_attribute(object, name, value);
        };
        let name = self.name_value(name)?;
        Err(self.result_of(method, &[object, name].into_iter().chain(value).collect::<Vec<_>>()))
    }

    /// What `object.__setattr__` and `object.__delattr__` do.
    pub fn builtin_set_attribute(&mut self, object: Value, name: Sym, value: Option<Value>) -> Res<()> {
        let class = self.class_of(object);
        let has_properties = self.class(class).is_some_and(|class| class.has_properties);
        let member = has_properties.then(|| self.member(class, name)).flatten();
        if let Some(Wrapper::Item(_)) = member.and_then(|member| self.wrapper(member)) {
            let message = if value.is_some() { "can't set attribute" } else { "can't delete attribute" };
            return Err(Signal::error(Ty::AttributeError, message));
        }
        if let Some(View::Wrapper(Wrapper::Property { set, delete, .. })) =
            member.map(|member| self.view(member))
        {
            let (method, kind) = if value.is_some() { (set, "setter") } else { (delete, "deleter") };
            if self.is_none(method) {
                let message = format!(
                    "property '{}' of '{}' object has no {kind}",
                    self.name(name),
                    self.type_name(object)
                );
                return Err(Signal::error(Ty::AttributeError, message));
            }
            return Err(self.result_of(method, &[object].into_iter().chain(value).collect::<Vec<_>>()));
        }
        let existed = match (object.tag(), value) {
            (Tag::CLASS, _) => self.set_member(object, name, value)?,
            (_, Some(value)) => return self.set_own_attribute(object, name, value),
            (_, None) => self.remove_own_attribute(object, name)?,
        };
        if existed || value.is_some() { Ok(()) } else { Err(self.no_attribute(object, name)) }
    }

    /// Sets an attribute on the object itself, past any property or `__setattr__`.
    pub fn set_own_attribute(&mut self, object: Value, name: Sym, value: Value) -> Res<()> {
        if object.tag() == Tag::MODULE && self.module_attribute(object.slot(), name, false)?.is_some() {
            self.set_global(object.slot(), name, value.marked(self.read.get() | object.marks()));
            return Ok(());
        }
        if object.tag() == Tag::INSTANCE
            && let instance = &self.instances[object.slot()]
            && instance.attributes.len() <= FEW_ATTRIBUTES
            && let Some(position) = instance.position(name).filter(|_| name != Sym::DICT)
        {
            self.note(object);
            self.touch(object);
            self.instances[object.slot()].attributes[position].1 = value;
            return Ok(());
        }
        self.grow(size_of::<(Sym, Value)>())?;
        self.change_attribute(object, name)?;
        if object.tag() == Tag::INSTANCE {
            return self.store_attribute(object.slot(), name, value, self.is_listed(object, name));
        }
        put(self.function_attributes(object), name, value);
        Ok(())
    }

    /// Removes an attribute from the object itself, past any property, and says whether it was there.
    pub fn remove_own_attribute(&mut self, object: Value, name: Sym) -> Res<bool> {
        self.change_attribute(object, name)?;
        if object.tag() == Tag::INSTANCE {
            return self.discard_attribute(object.slot(), name);
        }
        Ok(self.function_attributes(object).extract_if(.., |(key, _)| *key == name).count() > 0)
    }

    /// Notes that an instance or a function is being changed, and refuses anything else.
    fn change_attribute(&mut self, object: Value, name: Sym) -> Res<()> {
        self.note(object);
        if name == Sym::DICT || name == Sym::CLASS {
            return Err(Signal::type_error(format!(
                "{} can't be changed; use setattr() for each attribute",
                self.name(name)
            )));
        }
        if !matches!(object.tag(), Tag::INSTANCE | Tag::FUNCTION) {
            return Err(match self.has_method(object, name) {
                true => Signal::error(
                    Ty::AttributeError,
                    format!(
                        "'{}' object attribute '{}' is read-only",
                        self.type_name(object),
                        self.name(name)
                    ),
                ),
                false => self.no_attribute(object, name),
            });
        }
        self.touch(object);
        Ok(())
    }

    fn function_attributes(&mut self, function: Value) -> &mut Vec<(Sym, Value)> {
        let attributes = &mut self.functions[function.slot()].attributes;
        self.meter.spend(attributes.len() as u32 / 4);
        attributes
    }

    /// Sets an attribute of an instance that the running native has made, and that nothing else can reach yet.
    /// That is no change to the heap, so the native can still be run again after a collection.
    pub fn initialise_attribute(&mut self, instance: Value, name: Sym, value: Value) {
        if instance.tag() == Tag::INSTANCE {
            self.put_attribute(instance, name, value);
        }
    }

    /// Sets an attribute of an instance that the engine itself has just made or caught.
    pub(in crate::engine) fn put_attribute(&mut self, instance: Value, name: Sym, value: Value) {
        match self.instances[instance.slot()].position(name) {
            Some(position) => self.instances[instance.slot()].attributes[position].1 = value,
            None => self.push_attribute(instance.slot(), name, value),
        }
    }
}

fn put(attributes: &mut Vec<(Sym, Value)>, name: Sym, value: Value) {
    match attributes.iter_mut().find(|(key, _)| *key == name) {
        Some((_, place)) => *place = value,
        None => attributes.push((name, value)),
    }
}

/// Whether the engine gives this builtin type the behaviour of a special method.
fn has_protocol(ty: Ty, name: Sym) -> bool {
    use Ty::*;
    let is_sequence = matches!(ty, Str | Bytes | List | Tuple);
    let is_indexed = is_sequence || matches!(ty, Range | Dict);
    let is_sized =
        is_indexed || matches!(ty, Set | FrozenSet | DictKeys | DictValues | DictItems | Deque | ByteArray);
    let is_iterator = matches!(ty, Iterator | Enumerate | Zip | Reversed | Map | Filter | Chain | Generator);
    match name {
        Sym::REPR
        | Sym::STR
        | Sym::FORMAT
        | Sym::EQ
        | Sym::NE
        | Sym::HASH
        | Sym::LT
        | Sym::LE
        | Sym::GT
        | Sym::GE => true,
        Sym::LEN | Sym::CONTAINS => is_sized,
        Sym::ITER => is_sized || is_iterator,
        Sym::NEXT => is_iterator,
        Sym::GETITEM | Sym::REVERSED => is_indexed,
        Sym::SETITEM | Sym::DELITEM => matches!(ty, List | Dict),
        Sym::ADD | Sym::MUL => is_sequence || matches!(ty, Int | Float),
        Sym::SUB => matches!(ty, Int | Float),
        Sym::CALL => matches!(ty, Function | Builtin | Method),
        _ => false,
    }
}
