//! The common cases of operations, for the fast loop. Each gives `None`, having changed nothing, for the rest.

use core::cell::Cell;

use super::frame::WINDOW;
use super::op::{EQUAL, GREATER, LESS, MethodCache, Outcomes, Test, UNORDERED};
use crate::{
    builtins::{NATIVES, Role},
    bytecode::BinaryOp,
    engine::{
        ClassId, DictPart, Heap, Iter, Sym, Table, Ty, Value,
        heap::{Door, Function, Kind, Slot},
        protocol::Walk,
        value::Tag,
    },
};

/// Integers up to this size are floats exactly.
const EXACT: u64 = 1 << 53;

#[inline(always)]
pub fn order<T: PartialOrd>(a: T, b: T) -> Outcomes {
    if a < b {
        LESS
    } else if a > b {
        GREATER
    } else if a == b {
        EQUAL
    } else {
        UNORDERED
    }
}

#[inline(always)]
pub fn order_ints(a: i64, b: i64) -> Outcomes {
    1 << (u8::from(a >= b) + u8::from(a > b))
}

/// A float, or an integer that is one exactly.
#[inline(always)]
pub fn real(value: Value) -> Option<f64> {
    match value.tag() {
        Tag::FLOAT => Some(value.as_float()),
        Tag::INT | Tag::BOOL if value.as_int().unsigned_abs() <= EXACT => Some(value.as_int() as f64),
        _ => None,
    }
}

#[inline(always)]
fn integer_binary(op: BinaryOp, a: i64, b: i64) -> Option<i64> {
    match op {
        BinaryOp::Add => a.checked_add(b),
        BinaryOp::Sub => a.checked_sub(b),
        BinaryOp::Mul => a.checked_mul(b),
        BinaryOp::FloorDiv if b > 0 => Some(a.div_euclid(b)),
        BinaryOp::Mod if b > 0 => Some(a.rem_euclid(b)),
        BinaryOp::Pow => a.checked_pow(b.try_into().ok()?),
        BinaryOp::Shl if (0..63).contains(&b) => a.checked_mul(1 << b),
        BinaryOp::Shr if b >= 0 => Some(a >> b.min(63)),
        BinaryOp::And => Some(a & b),
        BinaryOp::Or => Some(a | b),
        BinaryOp::Xor => Some(a ^ b),
        _ => None,
    }
}

impl Function {
    /// Completes `count` arguments with the defaults of the other parameters, if they all have one.
    #[inline(never)]
    pub(super) fn fill_defaults(&self, count: usize, registers: &mut [Value]) -> Option<()> {
        let defaults = self
            .defaults
            .get(count..self.door.arity as usize)
            .filter(|rest| rest.first().is_some_and(|value| !value.is_unset()))?;
        registers.get_mut(count..count + defaults.len())?.copy_from_slice(defaults);
        Some(())
    }
}

impl Heap {
    /// The result, or the unset value. That is returned in registers, where an `Option` would not be.
    #[inline(never)]
    pub(super) fn quick_binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        self.simple_binary(op, a, b).unwrap_or(Value::UNSET)
    }

    #[inline(always)]
    fn simple_binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Option<Value> {
        let result = match (a.tag(), b.tag()) {
            (Tag::INT, Tag::INT | Tag::BOOL) if op != BinaryOp::Div => {
                Value::int(integer_binary(op, a.as_int(), b.as_int())?)
            }
            (Tag::STR, Tag::STR) if op == BinaryOp::Add && !self.meter.wants_collection() => {
                self.concatenate(a.slot(), b.slot()).ok()?
            }
            (Tag::BOOL, Tag::INT | Tag::BOOL) => return None,
            _ => Value::float(match (op, real(a)?, real(b)?) {
                (BinaryOp::Add, a, b) => a + b,
                (BinaryOp::Sub, a, b) => a - b,
                (BinaryOp::Mul, a, b) => a * b,
                (BinaryOp::Div, a, b) if b != 0.0 => a / b,
                _ => return None,
            }),
        };
        Some(result.marked(a.marks() | b.marks()))
    }

    #[inline(always)]
    pub(super) fn quick_truth(&self, value: Value) -> Option<bool> {
        Some(match value.tag() {
            Tag::INT | Tag::BOOL => value.bits != 0,
            Tag::NONE => false,
            _ if value.tag() == Tag::INSTANCE
                && self.is_hooked(value, Sym::BOOL.hook() | Sym::LEN.hook()) =>
            {
                return None;
            }
            _ => self.truth(value).ok()?,
        })
    }

    /// A test, as a bool with the labels of its operands.
    #[inline(always)]
    pub(super) fn quick_test(&self, test: Test, a: Value, b: Value) -> Option<Value> {
        #[inline(never)]
        fn outlined(heap: &Heap, test: Test, a: Value, b: Value) -> Value {
            heap.simple_test(test, a, b).unwrap_or(Value::UNSET)
        }
        outlined(self, test, a, b).present()
    }

    #[inline(always)]
    fn simple_test(&self, test: Test, a: Value, b: Value) -> Option<Value> {
        let mut marks = a.marks() | b.marks();
        let holds = match test {
            Test::Identity(when) => a.same(b) == when,
            Test::Membership(when) => {
                let (table, shape) = self.plain_table(b, Sym::CONTAINS.hook())?;
                marks |= shape;
                table.locate_simple(self, a)?.1.is_some() == when
            }
            Test::Order(outcomes) => {
                let outcome = match (a.tag(), b.tag()) {
                    (Tag::INT, Tag::INT) => order_ints(a.as_int(), b.as_int()),
                    (Tag::STR, Tag::STR) if (outcomes & LESS == 0) == (outcomes & GREATER == 0) => {
                        if a.same(b) || self.same_text(a, b) { EQUAL } else { LESS }
                    }
                    _ => order(real(a)?, real(b)?),
                };
                outcome & outcomes != 0
            }
        };
        Some(Value::bool(holds).marked(marks))
    }

    /// The table of a dict or a set, or of an instance around one that lacks these hooks, with its labels.
    #[inline(always)]
    fn plain_table(&self, value: Value, hooks: u128) -> Option<(&Table, u64)> {
        let inner = if self.is_hooked(value, hooks) { return None } else { self.plain(value) };
        let table = matches!(inner.tag(), Tag::DICT | Tag::SET | Tag::FROZENSET)
            .then(|| &self.tables[inner.slot()])?;
        Some((table, inner.marks() | table.shape))
    }

    #[inline(always)]
    pub(super) fn quick_get_item(&mut self, object: Value, key: Value) -> Option<Value> {
        if matches!(object.tag(), Tag::LIST | Tag::TUPLE) && key.tag() == Tag::INT {
            let sequence = &self.sequences[object.slot()];
            let position =
                if key.as_int() < 0 { key.slot().wrapping_add(sequence.items.len()) } else { key.slot() };
            return Some(sequence.items.get(position)?.marked(object.marks() | key.marks() | sequence.shape));
        }
        #[inline(never)]
        fn outlined(heap: &mut Heap, object: Value, key: Value) -> Value {
            heap.quick_lookup(object, key).unwrap_or(Value::UNSET)
        }
        outlined(self, object, key).present()
    }

    #[inline(always)]
    fn quick_lookup(&mut self, object: Value, key: Value) -> Option<Value> {
        if (object.tag(), key.tag()) == (Tag::STR, Tag::INT) {
            let text = self.strings.get(object.slot());
            let byte = *text
                .as_bytes()
                .get(key.slot())
                .filter(|_| self.strings.chars(object.slot()) == text.len())?;
            return Some(self.new_char(byte.into()).ok()?.marked(object.marks() | key.marks()));
        }
        let (table, marks) = self
            .plain_table(object, Sym::GETITEM.hook())
            .filter(|_| self.plain(object).tag() == Tag::DICT)?;
        Some(table.entries[table.locate_simple(self, key)?.1?].value.marked(marks | key.marks()))
    }

    #[inline(always)]
    pub(super) fn quick_set_item(&mut self, object: Value, key: Value, value: Value) -> Option<()> {
        if (object.tag(), key.tag()) == (Tag::LIST, Tag::INT) {
            let list = &mut self.sequences[object.slot()];
            *list.items.get_mut(key.slot())? = value;
            list.shape |= object.marks() | key.marks();
            return Some(());
        }
        self.quick_store(object, key, value)
    }

    #[inline(never)]
    fn quick_store(&mut self, object: Value, key: Value, value: Value) -> Option<()> {
        let dict = self.plain(object);
        let (table, marks) = self
            .plain_table(object, Sym::SETITEM.hook())
            .filter(|(table, _)| dict.tag() == Tag::DICT && !table.snapshot)?;
        let (hash, position) = table.locate_simple(self, key)?;
        let table = &mut self.tables[dict.slot()];
        match position {
            Some(position) => table.entries[position].value = value,
            None if table.growth() == 0 => table.push(hash, key, value),
            None => return None,
        }
        table.shape |= marks | key.marks();
        Some(())
    }

    /// A dict whose keys are strings or small integers, all different.
    #[inline(always)]
    pub(super) fn quick_dict(
        &mut self,
        entries: impl ExactSizeIterator<Item = (Value, Value)>,
    ) -> Option<Value> {
        let (mut table, mut marks) = (Table::with_capacity(entries.len()), 0);
        for (key, value) in entries {
            let (hash, None) = table.locate_simple(self, key)? else { return None };
            table.push(hash, key, value);
            marks |= key.marks();
        }
        self.meter.used += size_of::<Table>() + table.outside();
        Some(Value::new(Tag::DICT, self.tables.insert(table)).marked(marks))
    }

    #[inline(always)]
    pub(super) fn quick_get_attribute(&self, object: Value, name: Sym, hint: &Cell<u32>) -> Option<Value> {
        let instance = (object.tag() == Tag::INSTANCE).then(|| &self.instances[object.slot()])?;
        let value = match instance.attributes.get(hint.get() as usize) {
            Some(&(key, value)) if key == name => value,
            _ => instance.attributes[self.search_attributes(object, name, hint)?].1,
        };
        Some(value.marked(object.marks() | instance.shape))
    }

    #[inline(never)]
    fn search_attributes(&self, object: Value, name: Sym, hint: &Cell<u32>) -> Option<usize> {
        let instance = &self.instances[object.slot()];
        self.meter.spend(instance.attributes.len() as u32 / 4);
        instance.position(name).inspect(|&position| hint.set(position as u32))
    }

    #[inline(always)]
    pub(super) fn quick_set_attribute(
        &mut self,
        object: Value,
        name: Sym,
        value: Value,
        hint: &Cell<u32>,
    ) -> Option<()> {
        let instance = (object.tag() == Tag::INSTANCE).then(|| &self.instances[object.slot()])?;
        let class = self.class(instance.class).filter(|class| class.hooks & Sym::SETATTR.hook() == 0)?;
        let position = match instance.attributes.get(hint.get() as usize) {
            Some((key, _)) if *key == name => Some(hint.get() as usize),
            _ => self.search_attributes(object, name, hint),
        };
        let may_add = !class.has_properties;
        let instance = &mut self.instances[object.slot()];
        match position {
            Some(position) => instance.attributes[position].1 = value,
            None if may_add => {
                instance.attributes.push((name, value));
                self.meter.used += size_of::<(Sym, Value)>();
            }
            None => return None,
        }
        instance.shape |= object.marks();
        Some(())
    }

    /// The callee of `object.name(...)`, and its receiver or the unset value.
    #[inline(always)]
    pub(super) fn quick_method(
        &self,
        object: Value,
        name: Sym,
        cache: &mut MethodCache,
    ) -> Option<(Value, Value)> {
        let kind = match object.tag() {
            Tag::STR | Tag::LIST | Tag::DICT | Tag::SET | Tag::TUPLE => u32::MAX - u32::from(object.tag().0),
            Tag::INSTANCE => {
                let instance = &self.instances[object.slot()];
                (instance.attributes.len() < 64 && instance.position(name).is_none())
                    .then_some(instance.class.0)?
            }
            Tag::OTHER => match &self.others[object.slot()].kind {
                Kind::Object(object) => object.ty() as u32,
                _ => return None,
            },
            Tag::MODULE => return self.module_function(object, name, cache),
            _ => return None,
        };
        let key = u64::from(kind) << 32 | u64::from(self.class_epoch);
        if cache.key != key {
            *cache = MethodCache { key, method: self.plain_method(object, name)? };
        }
        Some((cache.method, object))
    }

    #[cold]
    fn plain_method(&self, object: Value, name: Sym) -> Option<Value> {
        // The engine's own special methods are not members, and would be passed over.
        let method = self
            .member(self.class_of(object), name)
            .filter(|method| method.marks() == 0 && name.hook() == 0)?;
        (method.tag() == Tag::FUNCTION
            || (method.tag() == Tag::NATIVE && NATIVES[method.slot()].role == Role::Method))
            .then_some(method)
    }

    /// Makes an instance of a class that needs only its `__init__`, and turns the arguments at the start of
    /// `above` into that function's frame: the instance, the function, the instance, the arguments.
    #[inline(never)]
    pub(super) fn quick_construct(
        &mut self,
        class: Value,
        count: usize,
        above: &mut [Value],
        cache: &mut MethodCache,
    ) -> Option<Door> {
        let (id, key) = (ClassId(class.bits as u32), class.bits << 32 | u64::from(self.class_epoch));
        if cache.key != key {
            self.class(id)
                .filter(|class| class.native == Ty::Object && class.hooks & Sym::NEW.hook() == 0)?;
            let method =
                self.member(id, Sym::INIT).filter(|init| init.tag() == Tag::FUNCTION && init.marks() == 0)?;
            *cache = MethodCache { key, method };
        }
        let (init, frame) = (
            &self.functions[cache.method.slot()],
            above.get_mut(..WINDOW + 2).filter(|_| class.marks() == 0)?,
        );
        let door = init.door;
        if count + 1 != door.arity as usize {
            init.fill_defaults(count + 1, &mut frame[2..])?;
        }
        let instance = self.new_instance(id, None).ok()?;
        frame.copy_within(..count, 3);
        (frame[0], frame[1], frame[2]) = (instance, cache.method, instance);
        Some(door)
    }

    /// The next item of an iterator over a list, a tuple, ASCII text or one side of a dict, or the unset value.
    #[inline(never)]
    pub(super) fn quick_advance(&mut self, iterator: Value) -> Value {
        self.peek(iterator).map_or(Value::UNSET, |(item, next)| self.step_to(iterator, next, item))
    }

    /// The parts of the next item of `enumerate`, of `zip` over two, or of a dict's items.
    #[inline(always)]
    pub(super) fn quick_pair(&mut self, iterator: Value) -> Option<(Value, Value)> {
        let Iter { source, position, walk } = *self.native_iter(iterator)?;
        let marks = iterator.marks() | source.marks() | self.others[iterator.slot()].shape;
        let (first, second, next) = match walk {
            Walk::Enumerate => {
                let item = self.quick_advance(source.marked(marks)).present()?;
                (Value::int(position as i64).marked(self.others[source.slot()].shape), item, position + 1)
            }
            Walk::Table(DictPart::Items, length) => {
                let table =
                    Some(&self.tables[source.slot()]).filter(|table| table.len() == length as usize)?;
                let (next, key, value) = table.next_from(position as usize)?;
                (key, value.marked(table.shape), next as u64)
            }
            Walk::Zip => {
                let [a, b] = *self.sequences[source.slot()].items else { return None };
                let ((first, after_first), (second, after_second)) =
                    (self.peek(a).filter(|_| !a.same(b))?, self.peek(b)?);
                let marks = marks | self.iterator_marks(a) | self.iterator_marks(b);
                (
                    self.step_to(a.marked(marks), after_first, first),
                    self.step_to(b.marked(marks), after_second, second),
                    0,
                )
            }
            _ => return None,
        };
        Some((self.step_to(iterator, next, first), second.marked(marks)))
    }

    /// An iterator's next item and position, without moving it.
    #[inline(always)]
    fn peek(&self, iterator: Value) -> Option<(Value, u64)> {
        let Iter { source, position, walk } = *self.native_iter(iterator)?;
        match (walk, source.tag()) {
            (Walk::Forwards, Tag::LIST | Tag::TUPLE) => {
                Some((*self.sequences[source.slot()].items.get(position as usize)?, position + 1))
            }
            (Walk::Text, _) => Some((
                self.known_char(*self.strings.get(source.slot()).as_bytes().get(position as usize)?)?,
                position + 1,
            )),
            (Walk::Table(part @ (DictPart::Keys | DictPart::Values), length), _) => {
                let table =
                    Some(&self.tables[source.slot()]).filter(|table| table.len() == length as usize)?;
                let (next, key, value) = table.next_from(position as usize)?;
                Some((if part == DictPart::Keys { key } else { value }, next as u64))
            }
            _ => None,
        }
    }

    /// The labels of an iterator and of what it runs over.
    #[inline(always)]
    fn iterator_marks(&self, iterator: Value) -> u64 {
        let source = self.native_iter(iterator).map_or(Value::NONE, |iter| iter.source);
        let shape = match source.tag() {
            Tag::LIST | Tag::TUPLE => self.sequences[source.slot()].shape,
            Tag::DICT | Tag::SET | Tag::FROZENSET => self.tables[source.slot()].shape,
            _ => 0,
        };
        iterator.marks() | source.marks() | shape | self.others[iterator.slot()].shape
    }

    /// Moves an iterator on, and gives its item with the iterator's labels.
    #[inline(always)]
    fn step_to(&mut self, iterator: Value, position: u64, item: Value) -> Value {
        let marks = self.iterator_marks(iterator);
        let other = &mut self.others[iterator.slot()];
        other.shape = marks;
        if let Kind::Iter(iter) = &mut other.kind {
            iter.position = position;
        }
        item.marked(marks)
    }

    /// The cache holds the slot of the module's variable.
    fn module_function(&self, module: Value, name: Sym, cache: &mut MethodCache) -> Option<(Value, Value)> {
        let key = 1 << 62 | module.bits;
        if cache.key != key {
            let variable = self.library.modules[module.slot()]
                .variables
                .get(&name)
                .filter(|variable| variable.public)?;
            *cache = MethodCache { key, method: Value::count(variable.slot as usize) };
        }
        Some((self.library.globals[cache.method.slot()].present()?.marked(module.marks()), Value::UNSET))
    }
}
