//! Arithmetic operators on anything but two numbers.

use alloc::format;

use crate::{
    bytecode::{BinaryOp, UnaryOp},
    engine::{Heap, Res, Signal, Sym, Ty, Value, View, native::Known, numbers::arithmetic, value::Tag},
};

impl Heap {
    /// The special methods that an operator tries, in order, each with its receiver and its argument.
    #[inline]
    pub(in crate::engine) fn operator_attempts(
        &self,
        op: BinaryOp,
        in_place: bool,
        a: Value,
        b: Value,
    ) -> impl Iterator<Item = (Sym, Value, Value)> + use<> {
        let [direct, reflected, augmented] = Sym::of_operator(op);
        let skipped = match (a.tag(), op, in_place) {
            // These take anything on their right.
            (Tag::LIST, BinaryOp::Add, true) | (Tag::STR, BinaryOp::Mod, _) => 3,
            // A subclass of `dict` chooses the class of the result.
            (Tag::DICT, BinaryOp::Or, false) if b.tag() == Tag::INSTANCE => 2,
            _ => usize::from(!in_place),
        };
        let mut attempts = [(augmented, a, b), (direct, a, b), (reflected, b, a)];
        if self.overrides_on_right(reflected, a, b) {
            attempts.swap(1, 2);
        }
        attempts.into_iter().skip(skipped)
    }

    /// Whether the right operand's class derives from the left one's, and has a reflected method of its own.
    #[inline]
    fn overrides_on_right(&self, reflected: Sym, a: Value, b: Value) -> bool {
        self.right_goes_first(a, b)
            && self
                .special(b, reflected)
                .is_some_and(|own| !self.special(a, reflected).is_some_and(|other| other.same(own)))
    }

    pub fn unary(&mut self, op: UnaryOp, value: Value) -> Res<Value> {
        let (name, symbol) = match op {
            UnaryOp::Not | UnaryOp::Truth => {
                return Ok(Value::bool(self.truth(value)? == (op == UnaryOp::Truth)));
            }
            UnaryOp::Neg => (Sym::NEG, '-'),
            UnaryOp::Pos => (Sym::POS, '+'),
            UnaryOp::Invert => (Sym::INVERT, '~'),
        };
        if let Some(method) = self.operator_method(value, name) {
            return self.invoke(method, &[value]);
        }
        let result = arithmetic::unary(self, op, value)?;
        result.ok_or_else(|| {
            Signal::type_error(format!("bad operand type for unary {symbol}: '{}'", self.type_name(value)))
        })
    }

    pub(in crate::engine) fn operator_method(&self, value: Value, name: Sym) -> Option<Value> {
        let may_have = match value.tag() {
            Tag::OTHER => matches!(self.view(value), View::Object(_) | View::DictView(..)),
            tag => matches!(tag, Tag::INSTANCE | Tag::DICT | Tag::SET | Tag::FROZENSET),
        };
        may_have.then(|| self.special(value, name))?
    }

    /// The function that [`binary`](Self::binary) would try first, if it is the left operand's plain method.
    #[inline]
    pub(in crate::engine) fn operator_function(
        &self,
        op: BinaryOp,
        in_place: bool,
        [a, b]: [Value; 2],
    ) -> Option<Value> {
        let instance = (a.tag() == Tag::INSTANCE).then(|| &self.instances[a.slot()])?;
        let [direct, reflected, augmented] = Sym::of_operator(op);
        let is_first =
            !(in_place && self.special(a, augmented).is_some() || self.overrides_on_right(reflected, a, b));
        self.member(instance.class, direct).filter(|&method| is_first && self.is_plain_function(method))
    }

    /// `a op b`, or with `in_place`, the value that `a op= b` assigns.
    pub fn binary(&mut self, op: BinaryOp, in_place: bool, a: Value, b: Value) -> Res<Value> {
        self.note_marks(a.marks() | b.marks());
        let is_bare = |value: Value| value.tag() <= Tag::TUPLE;
        if is_bare(a) && is_bare(b) {
            return self
                .builtin_binary(op, in_place, a, b)?
                .ok_or_else(|| self.unsupported(op, in_place, a, b));
        }
        for (name, this, other) in self.operator_attempts(op, in_place, a, b) {
            if let Some(method) = self.operator_method(this, name) {
                let result = self.invoke(method, &[this, other]).map_err(Signal::for_task)?;
                if !self.identical(result, Value::NOT_IMPLEMENTED) {
                    return Ok(result);
                }
            }
        }
        self.builtin_binary(op, in_place, a, b)?.ok_or_else(|| self.unsupported(op, in_place, a, b))
    }

    /// An operator as numbers and the builtin sequences have it.
    pub fn builtin_binary(&mut self, op: BinaryOp, in_place: bool, a: Value, b: Value) -> Res<Option<Value>> {
        let is_count = |view| matches!(view, View::Int(_) | View::Bool(_) | View::Big(_));
        let is_sequence =
            |view| matches!(view, View::Str(_) | View::Bytes(_) | View::List(_) | View::Tuple(_));
        Ok(Some(match (op, self.view(a), self.view(b)) {
            (BinaryOp::Add, View::Str(_), View::Str(_)) => {
                self.concatenate(self.plain(a).slot(), self.plain(b).slot())?
            }
            (BinaryOp::Add, View::List(_), _) if in_place => self.extend_list(a, b).map(|()| a)?,
            (BinaryOp::Add, View::List(x), View::List(y)) => {
                self.joined(x, y).and_then(|items| self.new_list(items))?
            }
            (BinaryOp::Add, View::Tuple(x), View::Tuple(y)) => {
                self.joined(x, y).and_then(|items| self.new_tuple(items))?
            }
            (BinaryOp::Add, View::Bytes(x), View::Bytes(y)) => {
                self.joined(x, y).and_then(|bytes| self.new_bytes(bytes))?
            }
            (BinaryOp::Mul, x, y) if is_sequence(x) && is_count(y) => self.repeat(a, b, in_place)?,
            (BinaryOp::Mul, x, y) if is_count(x) && is_sequence(y) => self.repeat(b, a, false)?,
            (BinaryOp::Mod, View::Str(_) | View::Bytes(_), _) => {
                self.invoke(self.known_native(Known::Percent), &[a, b])?
            }
            // `int | None` serves as the tuple that `isinstance` takes.
            (BinaryOp::Or, View::Class(_), View::Class(_) | View::None | View::Tuple(_))
            | (BinaryOp::Or, View::None | View::Tuple(_), View::Class(_)) => {
                return Err(self.result_of_prelude("_objects", "union", &[a, b]));
            }
            _ => return arithmetic::binary(self, op, a, b),
        }))
    }

    /// Adds the items of any iterable to a list.
    pub fn extend_list(&mut self, list: Value, iterable: Value) -> Res<()> {
        if matches!(iterable.tag(), Tag::LIST | Tag::TUPLE) && !self.plain(list).same(iterable) {
            let length = self.sequence(iterable)?.len();
            self.charge(length)?;
            let mut items = core::mem::take(self.list_mut(list, length)?);
            items.extend_from_slice(self.sequence_at(iterable));
            let slot = self.plain(list).slot();
            self.sequences[slot].items = items;
            return Ok(());
        }
        let items = self.items(iterable)?;
        self.reserve_items(2 * items.len())?;
        self.list_mut(list, items.len())?.extend(items);
        Ok(())
    }

    fn joined<T: Copy>(&self, a: &[T], b: &[T]) -> Res<alloc::vec::Vec<T>> {
        let size = size_of_val(a) + size_of_val(b);
        self.reserve(size)?;
        self.charge(size / 16)?;
        Ok([a, b].concat())
    }

    fn repeat(&mut self, sequence: Value, count: Value, in_place: bool) -> Res<Value> {
        let count = self.int(count)?.max(0) as usize;
        let times = |size: usize| {
            self.reserve(size.saturating_mul(count))?;
            self.charge(size * count / 16).map(|()| if size == 0 { 0 } else { count })
        };
        match self.view(sequence) {
            View::Str(text) => self.new_str(text.repeat(times(text.len())?)),
            View::Bytes(bytes) => self.new_bytes(bytes.repeat(times(bytes.len())?)),
            View::List(items) if in_place => {
                let (length, repeated) = (items.len(), items.repeat(times(size_of_val(items))?));
                let target = self.list_mut(sequence, repeated.len().saturating_sub(length))?;
                *target = repeated;
                Ok(sequence)
            }
            View::List(items) => self.new_list(items.repeat(times(size_of_val(items))?)),
            View::Tuple(items) => self.new_tuple(items.repeat(times(size_of_val(items))?)),
            _ => Err(self.expected("a sequence", sequence)),
        }
    }

    #[cold]
    pub(in crate::engine) fn unsupported(&self, op: BinaryOp, in_place: bool, a: Value, b: Value) -> Signal {
        let is_sequence =
            |value| [Ty::Str, Ty::List, Ty::Tuple].iter().any(|&ty| self.is_instance(value, ty));
        let (left, right) = (self.type_name(a), self.type_name(b));
        Signal::type_error(match op {
            BinaryOp::Add if is_sequence(a) => {
                format!("can only concatenate {left} (not \"{right}\") to {left}")
            }
            BinaryOp::Add if self.is_instance(a, Ty::Bytes) => format!("can't concat {right} to bytes"),
            BinaryOp::Mul if is_sequence(a) => {
                format!("can't multiply sequence by non-int of type '{right}'")
            }
            BinaryOp::Mul if is_sequence(b) => format!("can't multiply sequence by non-int of type '{left}'"),
            _ => {
                let suffix = if in_place {
                    "="
                } else if op == BinaryOp::Pow {
                    " or pow()"
                } else {
                    ""
                };
                format!("unsupported operand type(s) for {}{suffix}: '{left}' and '{right}'", op.symbol())
            }
        })
    }
}
