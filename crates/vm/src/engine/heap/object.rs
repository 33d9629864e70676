//! The kinds of object that live in the heap.

use alloc::{boxed::Box, string::String, vec::Vec};
use core::{any::Any, cmp::Ordering, fmt::Write};

use num_bigint::BigInt;

use super::{
    ClassId, Heap,
    arena::{Slot, block, recycle},
};
use crate::{
    bytecode::CodeKind,
    engine::{Iter, Res, Sym, Ty, Value, protocol::Adaptor},
};

/// A list or a tuple.
#[derive(Default)]
pub struct Sequence {
    pub items: Vec<Value>,
    /// The labels of what decided the length and the order.
    pub shape: u64,
}

impl Sequence {
    /// Fills an empty slot, in the buffer that it has if that is large enough, and gives the bytes in use.
    #[inline(always)]
    pub fn fill(&mut self, items: impl ExactSizeIterator<Item = Value>) -> usize {
        if self.items.capacity() < items.len() {
            self.items = Vec::with_capacity(items.len());
        }
        for item in items {
            self.items.push(item);
        }
        size_of::<Self>() + self.outside()
    }
}

impl Slot for Sequence {
    fn outside(&self) -> usize {
        block(self.items.capacity() * size_of::<Value>())
    }

    fn retire(&mut self) {
        recycle(&mut self.items);
        self.shape = 0;
    }
}

/// An object of a class that a script or the prelude defined, or an exception.
pub struct Instance {
    pub class: ClassId,
    /// In the order of assignment. An instruction remembers where it last found its name.
    pub attributes: Vec<(Sym, Value)>,
    /// The builtin value inside an instance of a class that derives from a builtin type; else unset.
    pub base: Value,
    pub shape: u64,
}

impl Default for Instance {
    fn default() -> Self {
        Self { class: ClassId::default(), attributes: Vec::new(), base: Value::UNSET, shape: 0 }
    }
}

impl Instance {
    pub fn position(&self, name: Sym) -> Option<usize> {
        self.attributes.iter().position(|(key, _)| *key == name)
    }

    pub fn get(&self, name: Sym) -> Option<Value> {
        self.position(name).map(|position| self.attributes[position].1)
    }
}

impl Slot for Instance {
    fn outside(&self) -> usize {
        block(self.attributes.capacity() * size_of::<(Sym, Value)>())
    }

    fn retire(&mut self) {
        recycle(&mut self.attributes);
        self.base = Value::UNSET;
        self.shape = 0;
    }
}

/// The way into a function for a call that needs no binding.
#[derive(Clone, Copy)]
pub struct EntryPoint {
    pub pc: u32,
    /// The fuel for one call.
    pub cost: u32,
    /// The number of parameters; above any count of arguments if there is no such way.
    pub arity: u32,
}

impl Default for EntryPoint {
    fn default() -> Self {
        Self { pc: super::UNLINKED, cost: 0, arity: u32::MAX }
    }
}

/// What a function that `lru_cache` has made keeps.
#[derive(Clone, Copy)]
pub struct Memo {
    pub function: Value,
    /// A dict. In a bounded cache, its last key is the one that was used last.
    pub results: Value,
    /// A list of the hits and the misses.
    pub counts: Value,
    pub is_bounded: bool,
}

#[derive(Default)]
pub struct Function {
    pub routine: u32,
    /// A copy of what a call needs from the routine, once that is linked.
    pub entry_point: EntryPoint,
    /// One for each named parameter, unset where there is none; empty if no parameter has one.
    pub defaults: Vec<Value>,
    pub captures: Vec<Value>,
    pub attributes: Vec<(Sym, Value)>,
    pub memo: Option<Box<Memo>>,
    pub shape: u64,
}

impl Slot for Function {
    fn outside(&self) -> usize {
        [self.defaults.capacity(), self.captures.capacity(), self.attributes.capacity() * 2]
            .map(|count| block(count * size_of::<Value>()))
            .iter()
            .sum::<usize>()
            + self.memo.as_ref().map_or(0, |_| block(size_of::<Memo>()))
    }

    fn retire(&mut self) {
        recycle(&mut self.captures);
        (self.defaults, self.attributes, self.memo, self.shape) = (Vec::new(), Vec::new(), None, 0);
    }
}

impl Slot for Value {
    fn outside(&self) -> usize {
        0
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum GeneratorState {
    Fresh,
    Suspended,
    Running,
    #[default]
    Finished,
}

/// A generator, a coroutine or an asynchronous generator.
#[derive(Default)]
pub struct Generator {
    pub kind: CodeKind,
    pub state: GeneratorState,
    pub routine: u32,
    /// Where it starts, or the instruction at which it is suspended.
    pub pc: u32,
    /// The function, then its registers.
    pub saved: Vec<Value>,
    /// What the next `await` of an asynchronous generator sends it, or with `true`, throws into it.
    pub pending: Option<(Value, bool)>,
    pub shape: u64,
}

impl Slot for Generator {
    fn outside(&self) -> usize {
        block(self.saved.capacity() * size_of::<Value>())
    }

    fn retire(&mut self) {
        if self.saved.capacity() > 24 {
            self.saved = Vec::new();
        }
        self.saved.clear();
        (self.state, self.pending, self.shape) = (GeneratorState::Finished, None, 0);
    }
}

/// A `range`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub start: i64,
    pub stop: i64,
    /// Never zero.
    pub step: i64,
}

impl Range {
    pub fn len(self) -> u64 {
        let ascending = self.step > 0;
        if self.start == self.stop || (self.start < self.stop) != ascending {
            return 0;
        }
        (self.start.abs_diff(self.stop) - 1) / self.step.unsigned_abs() + 1
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The item at a position below the length.
    pub fn at(self, position: u64) -> i64 {
        self.start.wrapping_add(self.step.wrapping_mul(position as i64))
    }

    /// Where a number stands in the range.
    pub fn position(self, number: i64) -> Option<u64> {
        let (distance, step) = (i128::from(number) - i128::from(self.start), i128::from(self.step));
        u64::try_from(distance / step).ok().filter(|&position| distance % step == 0 && position < self.len())
    }
}

/// Which view of a dict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DictPart {
    Keys,
    Values,
    Items,
}

/// An object that only holds other values for the object model.
#[derive(Clone, Copy, Debug)]
pub enum Wrapper {
    Method {
        function: Value,
        receiver: Value,
    },
    /// A missing part is `None`.
    Property {
        get: Value,
        set: Value,
        delete: Value,
    },
    /// A named tuple's property for the item at this position.
    Item(usize),
    Static(Value),
    ClassMethod(Value),
    Super {
        after: Value,
        receiver: Value,
    },
}

/// How a native object relates to another value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Ordered(Ordering),
    /// Neither less, equal nor greater, as with a NaN.
    Unordered,
    /// The object does not know this kind of value.
    Unknown,
}

/// See [`Object::rank`].
pub struct Rank {
    pub scale: (Ty, u64),
    pub rank: i128,
}

/// A builtin type that is implemented outside the engine. Its methods and operators are natives.
pub trait Object: Any + Send {
    fn ty(&self) -> Ty;

    /// The bytes that it holds on the heap, apart from itself.
    fn size(&self) -> usize {
        0
    }

    /// Shows the collector every value that it holds.
    fn trace(&self, _visit: &mut dyn FnMut(Value)) {}

    fn repr(&self, _cx: &Heap, out: &mut String) -> Res<()> {
        let _ = write!(out, "<{} object>", self.ty().path());
        Ok(())
    }

    /// `str()`.
    fn text(&self, cx: &Heap, out: &mut String) -> Res<()> {
        self.repr(cx, out)
    }

    /// For `==` and `!=`, and with `ordering` for the other four. Both operands are asked in turn.
    fn compare(&self, _cx: &Heap, _other: Value, _ordering: bool) -> Res<Comparison> {
        Ok(Comparison::Unknown)
    }

    /// A quick way to compare: objects of one type and scale stand in the order of their ranks.
    fn rank(&self, _cx: &Heap) -> Option<Rank> {
        None
    }

    /// `None` hashes by identity. A number gives what [`hash_int`](crate::engine::hash_int) gives its equal.
    fn hash(&self, _cx: &Heap) -> Res<Option<i64>> {
        Ok(None)
    }

    fn length(&self) -> Option<usize> {
        None
    }

    fn truth(&self) -> bool {
        self.length() != Some(0)
    }

    /// An object with a length is iterated, and searched by `in`, through this.
    fn item(&self, _position: usize) -> Option<Value> {
        None
    }

    /// The contents of an object that stands in for `bytes`.
    fn bytes(&self) -> Option<&[u8]> {
        None
    }

    /// The value inside it that [`Heap::convert`] may be asked to exchange, as a `datetime` has its zone.
    fn convertible_part(&self) -> Option<Value> {
        None
    }

    /// A copy with another [`convertible_part`](Self::convertible_part).
    fn with_part(&self, _part: Value) -> Option<Box<dyn Object>> {
        None
    }
}

#[derive(Default)]
pub enum Kind {
    #[default]
    Vacant,
    Big(BigInt),
    Bytes(Vec<u8>),
    Range(Range),
    Slice([Value; 3]),
    DictView(DictPart, Value),
    Iter(Iter),
    /// It is taken out while it steps.
    Adaptor(Ty, Option<Box<Adaptor>>),
    Wrapper(Wrapper),
    /// The instructions that an exception has passed, innermost first.
    Traceback(Vec<u32>),
    Object(Box<dyn Object>),
}

/// An object of one of the less common kinds.
#[derive(Default)]
pub struct Other {
    pub kind: Kind,
    pub shape: u64,
}

impl Slot for Other {
    fn outside(&self) -> usize {
        match &self.kind {
            Kind::Big(number) => block(number.bits() as usize / 8 + 8),
            Kind::Bytes(bytes) => block(bytes.capacity()),
            Kind::Traceback(steps) => block(steps.capacity() * 4),
            Kind::Adaptor(_, Some(adaptor)) => block(adaptor.size()),
            Kind::Object(object) => block(size_of_val(&**object)) + block(object.size()),
            _ => 0,
        }
    }
}
