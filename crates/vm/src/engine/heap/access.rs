//! Looking at values and changing them, with a note of every label that was read.

use alloc::{format, vec::Vec};
use core::any::Any;

use num_bigint::BigInt;
use num_traits::ToPrimitive;
use tidegate_capability::Labels;

use super::{ClassId, DictPart, Heap, Kind, Object, Other, Range, Table, Wrapper};
use crate::engine::{Res, Signal, Ty, Value, value::Tag};

/// The contents of a value. An instance of a class that derives from a builtin type shows as that type.
///
/// Items keep their own labels, which are noted only when they are looked at in turn.
#[derive(Clone, Copy)]
pub enum View<'a> {
    None,
    Bool(bool),
    Int(i64),
    /// Never fits `Int`.
    Big(&'a BigInt),
    Float(f64),
    Str(&'a str),
    Bytes(&'a [u8]),
    List(&'a [Value]),
    Tuple(&'a [Value]),
    Dict(&'a Table),
    Set(&'a Table),
    FrozenSet(&'a Table),
    Range(Range),
    Slice([Value; 3]),
    DictView(DictPart, &'a Table),
    Class(ClassId),
    Wrapper(Wrapper),
    Object(&'a dyn Object),
    /// A function, an iterator, a module, or an instance of another class.
    Other,
}

impl Heap {
    /// Notes that the result depends on this reference.
    #[inline(always)]
    pub fn note(&self, value: Value) {
        self.note_marks(value.marks());
    }

    #[inline(always)]
    pub(in crate::engine) fn note_marks(&self, marks: u64) {
        self.read.set(self.read.get() | marks);
    }

    /// Notes that the result depends on data with these labels.
    pub fn note_labels(&self, labels: Labels) {
        self.note(Value::NONE.with(labels));
    }

    /// The labels that the current instruction has read so far.
    pub fn labels_read(&self) -> Labels {
        Labels::from_bits(self.read.get() >> 8)
    }

    /// Gives the labels that `read` alone reads. They still count for the instruction as a whole.
    pub fn labels_of<T>(&self, read: impl FnOnce() -> T) -> (T, Labels) {
        let before = self.read.replace(0);
        let result = (read(), self.labels_read());
        self.note_marks(before);
        result
    }

    /// The labels of a reference, and of the shape of what it refers to.
    pub fn surface_labels(&self, value: Value) -> Labels {
        Labels::from_bits(self.surface(value) >> 8)
    }

    pub(in crate::engine) fn surface(&self, value: Value) -> u64 {
        let slot = value.slot();
        value.marks()
            | match value.tag() {
                Tag::LIST | Tag::TUPLE => self.sequences[slot].shape,
                Tag::DICT | Tag::SET | Tag::FROZENSET => self.tables[slot].shape,
                Tag::INSTANCE => {
                    self.instances[slot].shape
                        | self.instances[slot].base.present().map_or(0, |base| self.surface(base))
                }
                Tag::FUNCTION => self.functions[slot].shape,
                Tag::GENERATOR => self.generators[slot].shape,
                Tag::CLASS => self.class(ClassId(slot as u32)).map_or(0, |class| class.shape),
                Tag::OTHER => match self.others[slot].kind {
                    Kind::DictView(_, dict) => self.surface(dict),
                    _ => self.others[slot].shape,
                },
                _ => 0,
            }
    }

    /// Notes that an object is being changed, and gives the builtin value in it.
    #[inline(always)]
    pub(in crate::engine) fn change(&mut self, object: Value) -> Value {
        let object = self.plain(object);
        self.touch(object);
        object
    }

    #[inline(always)]
    pub(in crate::engine) fn touch(&mut self, object: Value) {
        if !self.changed.last().is_some_and(|last| last.same(object)) {
            self.changed.push(object);
        }
    }

    /// What [`begin`](Self::begin) takes to start again from the labels that have been read so far.
    #[inline(always)]
    pub(crate) fn cause(&self) -> Value {
        Value::NONE.marked(self.read.get())
    }

    /// Starts an instruction whose outcome depends on `cause`.
    #[inline(always)]
    pub(crate) fn begin(&mut self, cause: Value) {
        self.read.set(cause.marks());
        self.changed.clear();
    }

    /// Puts what has been read on the result, and on each object that was changed.
    #[inline(always)]
    pub(crate) fn conclude(&mut self, result: Res<Value>) -> Res<Value> {
        match self.read.get() {
            0 => result,
            marks => {
                self.mark_changed(marks);
                result.map(|value| value.marked(marks))
            }
        }
    }

    pub(in crate::engine) fn mark_changed(&mut self, marks: u64) {
        for object in &self.changed {
            let slot = object.slot();
            match object.tag() {
                Tag::LIST | Tag::TUPLE => self.sequences[slot].shape |= marks,
                Tag::DICT | Tag::SET | Tag::FROZENSET => self.tables[slot].shape |= marks,
                Tag::INSTANCE => self.instances[slot].shape |= marks,
                Tag::FUNCTION => self.functions[slot].shape |= marks,
                Tag::GENERATOR => self.generators[slot].shape |= marks,
                Tag::OTHER => self.others[slot].shape |= marks,
                Tag::CLASS => {
                    if let Some(slot) = ClassId(slot as u32).slot() {
                        self.classes[slot].shape |= marks;
                        self.class_epoch = self.class_epoch.wrapping_add(1);
                    }
                }
                _ => {}
            }
        }
    }

    /// The builtin value inside an instance of a class that derives from a builtin type; else the value itself.
    #[inline(always)]
    pub fn plain(&self, value: Value) -> Value {
        if value.tag() != Tag::INSTANCE {
            return value;
        }
        let instance = &self.instances[value.slot()];
        instance.base.present().map_or(value, |base| base.marked(value.marks() | instance.shape))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn view(&self, value: Value) -> View<'_> {
        let value = self.plain(value);
        self.note(value);
        match value.tag() {
            Tag::INT => View::Int(value.as_int()),
            Tag::BOOL => View::Bool(value.bits != 0),
            Tag::FLOAT => View::Float(value.as_float()),
            Tag::NONE => View::None,
            Tag::STR => View::Str(self.strings.get(value.slot())),
            Tag::LIST => View::List(self.sequence_at(value)),
            Tag::TUPLE => View::Tuple(self.sequence_at(value)),
            Tag::DICT => View::Dict(self.table_at(value)),
            Tag::SET => View::Set(self.table_at(value)),
            Tag::FROZENSET => View::FrozenSet(self.table_at(value)),
            Tag::CLASS => View::Class(ClassId(value.bits as u32)),
            Tag::OTHER => self.view_other(value),
            _ => View::Other,
        }
    }

    fn view_other(&self, value: Value) -> View<'_> {
        let other = &self.others[value.slot()];
        self.note_marks(other.shape);
        match &other.kind {
            Kind::Big(number) => View::Big(number),
            Kind::Bytes(bytes) => View::Bytes(bytes),
            Kind::Range(range) => View::Range(*range),
            Kind::Slice(parts) => View::Slice(*parts),
            Kind::DictView(part, dict) => {
                self.note(*dict);
                View::DictView(*part, self.table_at(*dict))
            }
            Kind::Wrapper(wrapper) => View::Wrapper(*wrapper),
            Kind::Object(object) => View::Object(&**object),
            Kind::Vacant | Kind::Iter(_) | Kind::Adaptor(..) | Kind::Traceback(_) => View::Other,
        }
    }

    #[inline(always)]
    pub(in crate::engine) fn sequence_at(&self, value: Value) -> &[Value] {
        let sequence = &self.sequences[value.slot()];
        self.note_marks(sequence.shape);
        &sequence.items
    }

    #[inline(always)]
    pub(in crate::engine) fn table_at(&self, value: Value) -> &Table {
        let table = &self.tables[value.slot()];
        self.note_marks(table.shape);
        table
    }

    /// A `TypeError` that says what was expected in place of this value.
    #[cold]
    pub fn expected(&self, what: &str, value: Value) -> Signal {
        Signal::type_error(format!("expected {what}, not {}", self.type_name(value)))
    }

    #[inline]
    pub fn is_none(&self, value: Value) -> bool {
        self.note(value);
        value.tag() == Tag::NONE
    }

    /// `a is b`.
    #[inline]
    pub fn identical(&self, a: Value, b: Value) -> bool {
        self.note_marks(a.marks() | b.marks());
        a.same(b)
    }

    /// A number that only this value has while it lives.
    pub fn identity(&self, value: Value) -> u64 {
        self.note(value);
        match value.tag() {
            Tag::INT | Tag::FLOAT => value.bits.rotate_left(8) ^ u64::from(value.tag().0),
            tag => (0x7f00 << 32) + (u64::from(tag.0) << 36) + (value.bits << 4),
        }
    }

    #[inline(always)]
    pub fn str(&self, value: Value) -> Res<&str> {
        let string = self.plain(value);
        self.note(string);
        if string.tag() == Tag::STR {
            Ok(self.strings.get(string.slot()))
        } else {
            Err(self.expected("str", value))
        }
    }

    /// The contents of `bytes` or a `bytearray`.
    pub fn bytes(&self, value: Value) -> Res<&[u8]> {
        let bytes = match self.view(value) {
            View::Bytes(bytes) => Some(bytes),
            View::Object(object) => object.bytes(),
            _ => None,
        };
        bytes.ok_or_else(|| {
            Signal::type_error(format!("a bytes-like object is required, not '{}'", self.type_name(value)))
        })
    }

    /// An integer or a bool that fits 64 bits.
    #[inline(always)]
    pub fn int(&self, value: Value) -> Res<i64> {
        self.note(value);
        if value.tag() <= Tag::BOOL { Ok(value.as_int()) } else { self.unusual_int(value, false) }
    }

    /// An `int` itself that fits 64 bits: not a bool, nor an instance of a subclass.
    #[inline(always)]
    pub fn exact_int(&self, value: Value) -> Option<i64> {
        self.note(value);
        (value.tag() == Tag::INT).then(|| value.as_int())
    }

    /// A builtin `bool`, `float`, or `int` that fits 64 bits.
    #[inline(always)]
    pub fn exact_number(&self, value: Value) -> Option<View<'static>> {
        self.note(value);
        match value.tag() {
            Tag::INT | Tag::BOOL => Some(View::Int(value.as_int())),
            Tag::FLOAT => Some(View::Float(value.as_float())),
            _ => None,
        }
    }

    /// A `str` itself, and not an instance of a subclass.
    #[inline(always)]
    pub fn exact_str(&self, value: Value) -> Option<&str> {
        self.note(value);
        (value.tag() == Tag::STR).then(|| self.strings.get(value.slot()))
    }

    /// As [`int`](Self::int), but a larger integer becomes the nearest that fits: for a bound of a slice.
    #[inline(always)]
    pub fn clamped_int(&self, value: Value) -> Res<i64> {
        self.note(value);
        if value.tag() <= Tag::BOOL { Ok(value.as_int()) } else { self.unusual_int(value, true) }
    }

    fn unusual_int(&self, value: Value, clamp: bool) -> Res<i64> {
        self.require_plain_index(value)?;
        match self.view(value) {
            View::Int(number) => Ok(number),
            View::Bool(truth) => Ok(truth.into()),
            View::Big(number) if clamp => {
                Ok(if number.sign() == num_bigint::Sign::Minus { i64::MIN } else { i64::MAX })
            }
            View::Big(_) => {
                Err(Signal::error(Ty::OverflowError, "Python int too large to convert to C ssize_t"))
            }
            _ => Err(self.not_an_integer(value)),
        }
    }

    /// Has an object with `__index__` converted to the integer that it stands for.
    pub fn require_plain_index(&self, value: Value) -> Res<()> {
        let Some(method) = self.special(value, crate::engine::Sym::INDEX) else { return Ok(()) };
        Err(self.convert(value, method, |cx, operand, result| match cx.view(result) {
            View::Int(_) | View::Bool(_) | View::Big(_) => Ok(cx.plain(result)),
            _ => Err(cx.not_an_integer(operand)),
        }))
    }

    #[cold]
    pub fn not_an_integer(&self, value: Value) -> Signal {
        Signal::type_error(format!("'{}' object cannot be interpreted as an integer", self.type_name(value)))
    }

    /// Any real number: a float, an integer, or an object with `__float__`.
    #[inline]
    pub fn float(&self, value: Value) -> Res<f64> {
        match self.view(value) {
            View::Float(number) => Ok(number),
            View::Int(number) => Ok(number as f64),
            View::Bool(truth) => Ok(u8::from(truth).into()),
            View::Big(number) => (number.to_f64().filter(|number| number.is_finite()))
                .ok_or_else(|| Signal::error(Ty::OverflowError, "int too large to convert to float")),
            _ => Err(self.not_a_plain_float(value)),
        }
    }

    #[cold]
    fn not_a_plain_float(&self, value: Value) -> Signal {
        fn not_real(cx: &Heap, value: Value) -> Signal {
            Signal::type_error(format!("must be real number, not {}", cx.type_name(value)))
        }
        let Some(method) = self.special(value, crate::engine::Sym::FLOAT) else {
            return not_real(self, value);
        };
        self.convert(value, method, |cx, operand, result| match cx.view(result) {
            View::Float(_) => Ok(cx.plain(result)),
            _ => Err(not_real(cx, operand)),
        })
    }

    #[inline(always)]
    pub fn list(&self, value: Value) -> Res<&[Value]> {
        let list = self.plain(value);
        self.note(list);
        if list.tag() == Tag::LIST { Ok(self.sequence_at(list)) } else { Err(self.expected("list", value)) }
    }

    /// The items of a list or a tuple. For any iterable, see [`items`](Self::items).
    #[inline]
    pub fn sequence(&self, value: Value) -> Res<&[Value]> {
        match self.view(value) {
            View::List(items) | View::Tuple(items) => Ok(items),
            _ => Err(self.expected("list or tuple", value)),
        }
    }

    /// A list to change, with room for `extra` more items.
    #[inline(always)]
    pub fn list_mut(&mut self, list: Value, extra: usize) -> Res<&mut Vec<Value>> {
        self.list(list)?;
        let slot = self.plain(list).slot();
        let items = &self.sequences[slot].items;
        if items.capacity() - items.len() < extra {
            self.make_room(slot, extra)?;
        }
        self.change(list);
        Ok(&mut self.sequences[slot].items)
    }

    /// Adds an item to the end of a list.
    #[inline(always)]
    pub fn append(&mut self, list: Value, item: Value) -> Res<()> {
        match self.push_within_room(list, item, self.read.get()) {
            Some(shape) => self.note_marks(shape),
            None => self.list_mut(list, 1)?.push(item),
        }
        Ok(())
    }

    /// As [`append`](Self::append), for a list that the running native has made, and that nothing else can reach yet.
    pub fn append_to_new(&mut self, list: Value, item: Value) -> Res<()> {
        let changed = self.changed.len();
        self.append(list, item).map(|()| self.changed.truncate(changed))
    }

    /// Appends to a plain list that need not grow, for a cause with these labels, and gives its shape's.
    #[inline(always)]
    pub(in crate::engine) fn push_within_room(
        &mut self,
        list: Value,
        item: Value,
        cause: u64,
    ) -> Option<u64> {
        let sequence = (list.tag() == Tag::LIST).then(|| &mut self.sequences[list.slot()])?;
        (sequence.items.len() < sequence.items.capacity()).then(|| sequence.items.push(item))?;
        sequence.shape |= list.marks() | cause;
        Some(sequence.shape)
    }

    pub(in crate::engine) fn make_room(&mut self, slot: usize, extra: usize) -> Res<()> {
        let length = self.sequences[slot].items.len();
        let more = extra.max(if length < 4096 { length.max(4) } else { length / 4 });
        self.grow_by_age(more.saturating_mul(size_of::<Value>()), self.sequences.is_old(slot))?;
        self.sequences[slot].items.reserve_exact(more);
        Ok(())
    }

    #[inline(always)]
    pub fn dict(&self, value: Value) -> Res<&Table> {
        let dict = self.plain(value);
        self.note(dict);
        if dict.tag() == Tag::DICT { Ok(self.table_at(dict)) } else { Err(self.expected("dict", value)) }
    }

    /// The table of a dict, a set or a frozenset.
    #[inline(always)]
    pub fn table(&self, value: Value) -> Res<&Table> {
        let table = self.plain(value);
        self.note(table);
        match table.tag() {
            Tag::DICT | Tag::SET | Tag::FROZENSET => Ok(self.table_at(table)),
            _ => Err(self.expected("dict or set", value)),
        }
    }

    /// A native object, if the value is one of this Rust type.
    #[inline]
    pub fn downcast<T: Object>(&self, value: Value) -> Option<&T> {
        let value = self.plain(value);
        match (value.tag() == Tag::OTHER).then(|| &self.others[value.slot()]) {
            Some(Other { kind: Kind::Object(object), shape }) => {
                self.note_marks(value.marks() | shape);
                (&**object as &dyn Any).downcast_ref()
            }
            _ => {
                self.note_marks(self.surface(value));
                None
            }
        }
    }

    /// A native object of this Rust type, or a `TypeError`.
    #[inline]
    pub fn object<T: Object>(&self, value: Value) -> Res<&T> {
        self.downcast(value).ok_or_else(|| self.unsuitable(value))
    }

    /// A native object to change. If it will grow, call [`grow`](Self::grow) first.
    pub fn object_mut<T: Object>(&mut self, value: Value) -> Res<&mut T> {
        self.object::<T>(value)?;
        let slot = self.change(value).slot();
        let object = match &mut self.others[slot].kind {
            Kind::Object(object) => (&mut **object as &mut dyn Any).downcast_mut(),
            _ => None,
        };
        object.ok_or_else(|| Signal::type_error("expected an object of another type"))
    }

    #[cold]
    fn unsuitable(&self, value: Value) -> Signal {
        Signal::type_error(format!("this operation doesn't apply to a '{}' object", self.type_name(value)))
    }
}
