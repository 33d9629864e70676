//! Truth, equality and order.

use alloc::format;
use core::cmp::Ordering;

use num_bigint::BigInt;
use num_traits::FromPrimitive;

use crate::{
    bytecode::CompareOp,
    engine::{
        Comparison, DictPart, Heap, Res, Signal, Sym, Table, Value, View, Wrapper, heap::Kind, value::Tag,
    },
};

pub(in crate::engine) const COMPARISON_HOOKS: u128 =
    Sym::EQ.hook() | Sym::NE.hook() | Sym::LT.hook() | Sym::LE.hook() | Sym::GT.hook() | Sym::GE.hook();

/// Up to these lengths, comparing or hashing needs no fuel of its own.
pub(super) const SHORT_TUPLE: usize = 8;
const SHORT_TEXT: usize = 128;

/// Whether operands that stand in this order satisfy the operator.
#[inline]
pub(in crate::engine) fn holds(op: CompareOp, order: Option<Ordering>) -> bool {
    match op {
        CompareOp::Ne => order != Some(Ordering::Equal),
        CompareOp::Lt => order == Some(Ordering::Less),
        CompareOp::Le => order.is_some_and(Ordering::is_le),
        CompareOp::Gt => order == Some(Ordering::Greater),
        CompareOp::Ge => order.is_some_and(Ordering::is_ge),
        _ => order == Some(Ordering::Equal),
    }
}

pub(in crate::engine) fn is_ordering(op: CompareOp) -> bool {
    !matches!(op, CompareOp::Eq | CompareOp::Ne)
}

/// The special method of an operator, and the one that is tried on the right operand.
pub(in crate::engine) fn methods(op: CompareOp) -> (Sym, Sym) {
    match op {
        CompareOp::Ne => (Sym::NE, Sym::NE),
        CompareOp::Lt => (Sym::LT, Sym::GT),
        CompareOp::Le => (Sym::LE, Sym::GE),
        CompareOp::Gt => (Sym::GT, Sym::LT),
        CompareOp::Ge => (Sym::GE, Sym::LE),
        _ => (Sym::EQ, Sym::EQ),
    }
}

/// The exact order of an integer and a float.
fn order_mixed(whole: &BigInt, real: f64) -> Option<Ordering> {
    match BigInt::from_f64(libm::floor(real)) {
        Some(floor) => Some(whole.cmp(&floor).then(if libm::floor(real) < real {
            Ordering::Less
        } else {
            Ordering::Equal
        })),
        None => 0.0.partial_cmp(&real),
    }
}

fn order_numbers(a: View<'_>, b: View<'_>) -> Option<Option<Ordering>> {
    Some(match (a, b) {
        (View::Int(a), View::Int(b)) => Some(a.cmp(&b)),
        (View::Float(a), View::Float(b)) => a.partial_cmp(&b),
        (View::Bool(a), _) => return order_numbers(View::Int(a.into()), b),
        (View::Int(a), View::Float(b)) if a.unsigned_abs() < 1 << 53 => (a as f64).partial_cmp(&b),
        (View::Int(a), View::Float(b)) => order_mixed(&a.into(), b),
        (View::Big(a), View::Float(b)) => order_mixed(a, b),
        (View::Big(a), View::Big(b)) => Some(a.cmp(b)),
        (View::Big(a), View::Int(_)) => Some(a.cmp(&BigInt::ZERO)),
        (View::Int(_) | View::Big(_) | View::Float(_), View::Bool(_) | View::Int(_) | View::Big(_)) => {
            order_numbers(b, a)?.map(Ordering::reverse)
        }
        _ => return None,
    })
}

impl Heap {
    /// `bool(value)`.
    #[inline]
    pub fn truth(&self, value: Value) -> Res<bool> {
        self.note(value);
        if value.tag() <= Tag::BOOL { Ok(value.bits != 0) } else { self.object_truth(value) }
    }

    /// The truth that a `__bool__` or a `__len__` has declared by returning this.
    pub(in crate::engine) fn declared_truth(&self, result: Value) -> Res<bool> {
        match self.view(result) {
            View::Bool(truth) => Ok(truth),
            View::Int(length) => Ok(length != 0),
            _ => Err(Signal::type_error("__bool__ should return bool, and __len__ an integer")),
        }
    }

    fn object_truth(&self, value: Value) -> Res<bool> {
        if let Some(method) = self.hook(value, Sym::BOOL).or_else(|| self.hook(value, Sym::LEN)) {
            return Err(
                self.convert(value, method, |cx, _, result| cx.declared_truth(result).map(Value::bool))
            );
        }
        Ok(match self.view(value) {
            View::None => false,
            View::Bool(truth) => truth,
            View::Int(number) => number != 0,
            View::Float(number) => number != 0.0,
            View::Str(text) => !text.is_empty(),
            View::Bytes(bytes) => !bytes.is_empty(),
            View::List(items) | View::Tuple(items) => !items.is_empty(),
            View::Dict(table) | View::Set(table) | View::FrozenSet(table) | View::DictView(_, table) => {
                !table.is_empty()
            }
            View::Range(range) => !range.is_empty(),
            View::Object(object) => object.truth(),
            _ => true,
        })
    }

    /// The order of two small integers, floats, short strings or ranked objects, or of two short tuples of those.
    #[inline(always)]
    pub(in crate::engine) fn order_plainly(&self, a: Value, b: Value) -> Option<Ordering> {
        if (a.tag(), b.tag()) != (Tag::TUPLE, Tag::TUPLE) {
            return if a.tag() == Tag::INSTANCE {
                self.order_instances(a, b)
            } else {
                self.order_scalars(a, b)
            };
        }
        self.note_marks(a.marks() | b.marks());
        let (a, b) = (self.sequence_at(a), self.sequence_at(b));
        (a.len() <= SHORT_TUPLE).then_some(())?;
        for (&a, &b) in a.iter().zip(b) {
            match self.order_scalars(a, b)? {
                Ordering::Equal => {}
                order => return Some(order),
            }
        }
        Some(a.len().cmp(&b.len()))
    }

    #[inline(always)]
    fn order_scalars(&self, a: Value, b: Value) -> Option<Ordering> {
        self.note_marks(a.marks() | b.marks());
        match (a.tag(), b.tag()) {
            (Tag::INT, Tag::INT) => Some(a.as_int().cmp(&b.as_int())),
            (Tag::FLOAT, Tag::FLOAT) => a.as_float().partial_cmp(&b.as_float()),
            (Tag::STR, Tag::STR) if a.same(b) => Some(Ordering::Equal),
            (Tag::STR, Tag::STR) => {
                let (a, b) = (self.strings.get(a.slot()).as_bytes(), self.strings.get(b.slot()).as_bytes());
                (a.len() <= SHORT_TEXT).then(|| a.first().cmp(&b.first()).then_with(|| a.cmp(b)))
            }
            (Tag::OTHER, Tag::OTHER) => self.order_by_rank(a, b),
            _ => None,
        }
    }

    /// Likewise, for two instances of an ordered dataclass, or of a class that compares as a number or text does.
    #[inline(never)]
    fn order_instances(&self, a: Value, b: Value) -> Option<Ordering> {
        let (mine, theirs) =
            (&self.instances[a.slot()], (b.tag() == Tag::INSTANCE).then(|| &self.instances[b.slot()])?);
        (mine.class == theirs.class && !self.is_hooked(a, COMPARISON_HOOKS)).then_some(())?;
        if !mine.base.is_unset() {
            return self.order_scalars(self.plain(a), self.plain(b));
        }
        let record =
            self.record_of(a).filter(|record| record.ordered && record.fields.len() <= SHORT_TUPLE)?;
        self.note_marks(a.marks() | b.marks() | mine.shape | theirs.shape);
        for &name in &record.fields {
            match self.order_scalars(self.unhooked(mine.get(name)?), self.unhooked(theirs.get(name)?))? {
                Ordering::Equal => {}
                order => return Some(order),
            }
        }
        Some(Ordering::Equal)
    }

    /// Whether the right operand's method is tried first, as it is when its class derives from the left one's.
    #[inline]
    pub(in crate::engine) fn right_goes_first(&self, a: Value, b: Value) -> bool {
        (a.tag(), b.tag()) == (Tag::INSTANCE, Tag::INSTANCE) && {
            let (left, right) = (self.instances[a.slot()].class, self.instances[b.slot()].class);
            left != right && self.is_subclass(right, left)
        }
    }

    #[inline(never)]
    fn order_by_rank(&self, a: Value, b: Value) -> Option<Ordering> {
        let (a, b) = (&self.others[a.slot()], &self.others[b.slot()]);
        let (Kind::Object(mine), Kind::Object(theirs)) = (&a.kind, &b.kind) else { return None };
        let (mine, theirs) = (mine.rank(self)?, theirs.rank(self)?);
        self.note_marks(a.shape | b.shape);
        (mine.scale == theirs.scale).then(|| mine.rank.cmp(&theirs.rank))
    }

    /// `a is b or a == b`, which is how containers compare their items.
    #[inline]
    pub fn equal(&self, a: Value, b: Value) -> Res<bool> {
        if self.identical(a, b) {
            return Ok(true);
        }
        match (a.tag(), b.tag()) {
            (Tag::INT, Tag::INT) => Ok(false),
            (Tag::STR, Tag::STR) => Ok(self.same_text(a, b)),
            _ => self.relates(CompareOp::Eq, a, b),
        }
    }

    /// `a < b`.
    #[inline]
    pub fn less(&self, a: Value, b: Value) -> Res<bool> {
        if (a.tag(), b.tag()) == (Tag::INT, Tag::INT) {
            self.note_marks(a.marks() | b.marks());
            return Ok(a.as_int() < b.as_int());
        }
        self.relates(CompareOp::Lt, a, b)
    }

    /// `a > b`.
    #[inline]
    pub fn greater(&self, a: Value, b: Value) -> Res<bool> {
        if (a.tag(), b.tag()) == (Tag::INT, Tag::INT) {
            return self.less(b, a);
        }
        self.relates(CompareOp::Gt, a, b)
    }

    fn relates(&self, op: CompareOp, a: Value, b: Value) -> Res<bool> {
        match self.order_plainly(a, b) {
            None => self.truth(self.compare(op, a, b)?),
            order => Ok(holds(op, order)),
        }
    }

    /// One of the six comparisons.
    pub fn compare(&self, op: CompareOp, a: Value, b: Value) -> Res<Value> {
        if self.is_hooked(a, COMPARISON_HOOKS) || self.is_hooked(b, COMPARISON_HOOKS) {
            if let Some(answer) = self.compare_by_fields(op, a, b) {
                return Ok(Value::bool(answer));
            }
            let (direct, reflected) = methods(op);
            if self.comparison_hook(a, direct).or_else(|| self.comparison_hook(b, reflected)).is_some() {
                return Err(Signal::needs_task());
            }
        }
        self.finish_comparison(op, a, b, self.compare_natively(op, a, b)?)
    }

    /// The result of a comparison that no special method has decided, from what the builtin types say.
    pub(in crate::engine) fn finish_comparison(
        &self,
        op: CompareOp,
        a: Value,
        b: Value,
        natively: Option<bool>,
    ) -> Res<Value> {
        match natively {
            Some(answer) => Ok(Value::bool(answer)),
            None if is_ordering(op) => {
                let (op, a, b) = (op.symbol(), self.type_name(a), self.type_name(b));
                Err(Signal::type_error(format!("'{op}' not supported between instances of '{a}' and '{b}'")))
            }
            None => Ok(Value::bool(a.same(b) == (op == CompareOp::Eq))),
        }
    }

    /// The script's method for a comparison, and whether its result must be inverted, as `__eq__`'s for `!=`.
    pub(in crate::engine) fn comparison_hook(&self, value: Value, name: Sym) -> Option<(Value, bool)> {
        let inverse = || self.hook(value, Sym::EQ).filter(|_| name == Sym::NE).map(|method| (method, true));
        self.hook(value, name).map(|method| (method, false)).or_else(inverse)
    }

    /// A comparison as the builtin types make it; `None` if they don't relate these values.
    pub fn compare_natively(&self, op: CompareOp, a: Value, b: Value) -> Res<Option<bool>> {
        let equality = |equal: bool| (!is_ordering(op)).then_some(equal == (op == CompareOp::Eq));
        Ok(match (self.view(a), self.view(b)) {
            (View::Str(a), View::Str(b)) => Some(self.compare_bytes(op, a.as_bytes(), b.as_bytes())?),
            (View::Bytes(a), View::Bytes(b)) => Some(self.compare_bytes(op, a, b)?),
            (View::List(a), View::List(b)) | (View::Tuple(a), View::Tuple(b)) => {
                Some(self.compare_items(op, a, b)?)
            }
            (View::Dict(a), View::Dict(b)) if !is_ordering(op) => {
                equality(a.len() == b.len() && self.is_within(a, b, true)?)
            }
            (View::DictView(DictPart::Items, a), View::DictView(DictPart::Items, b)) => {
                Some(self.compare_sets(op, a, b, true)?)
            }
            (
                View::Set(a) | View::FrozenSet(a) | View::DictView(DictPart::Keys, a),
                View::Set(b) | View::FrozenSet(b) | View::DictView(DictPart::Keys, b),
            ) => Some(self.compare_sets(op, a, b, false)?),
            (View::DictView(DictPart::Items, _), View::Set(_) | View::FrozenSet(_))
            | (View::Set(_) | View::FrozenSet(_), View::DictView(DictPart::Items, _)) => {
                return Err(Signal::needs_task());
            }
            (View::Range(a), View::Range(b)) => equality(
                a.len() == b.len()
                    && (a.is_empty() || (a.start == b.start && (a.len() == 1 || a.step == b.step))),
            ),
            (View::Slice(a), View::Slice(b)) => Some(self.compare_items(op, &a, &b)?),
            (
                View::Wrapper(Wrapper::Method { function, receiver }),
                View::Wrapper(Wrapper::Method { function: f, receiver: r }),
            ) => equality(self.identical(function, f) && self.identical(receiver, r)),
            (View::Other, View::Other) => self.compare_records(op, a, b)?,
            (x @ View::Object(_), y) | (x, y @ View::Object(_)) => {
                self.compare_objects(op, (a, x), (b, y)).map_err(Signal::for_task)?
            }
            (a, b) => {
                if let View::Big(number) = a {
                    // Never free: a script can make any number of big integers that hash alike.
                    self.charge(4 + number.bits() as usize / 256)?;
                }
                order_numbers(a, b).map(|order| holds(op, order))
            }
        })
    }

    /// Unoptimised, a level of comparison takes over 4 KiB of stack, so such a build stops sooner than other walks.
    #[inline]
    fn descend_to_compare<T>(&self, walk: impl FnOnce() -> Res<T>) -> Res<T> {
        if cfg!(debug_assertions) {
            self.check_depth(120)?;
        }
        self.descend(walk)
    }

    fn compare_bytes(&self, op: CompareOp, a: &[u8], b: &[u8]) -> Res<bool> {
        if !is_ordering(op) && a.len() != b.len() {
            return Ok(op == CompareOp::Ne);
        }
        self.charge(a.len().min(b.len()) / 64)?;
        Ok(holds(op, Some(a.cmp(b))))
    }

    fn compare_items(&self, op: CompareOp, a: &[Value], b: &[Value]) -> Res<bool> {
        if !is_ordering(op) && a.len() != b.len() {
            return Ok(op == CompareOp::Ne);
        }
        self.compare_pairs(op, a.iter().zip(b).map(|(&a, &b)| [a, b]), a.len().cmp(&b.len()))
    }

    /// Compares by the first pair that differs, or else by `otherwise`.
    fn compare_pairs(
        &self,
        op: CompareOp,
        pairs: impl Iterator<Item = [Value; 2]>,
        otherwise: Ordering,
    ) -> Res<bool> {
        self.descend_to_compare(|| {
            for [a, b] in pairs {
                self.charge(1)?;
                match self.order_scalars(self.unhooked(a), self.unhooked(b)) {
                    Some(Ordering::Equal) => {}
                    order @ Some(_) => return Ok(holds(op, order)),
                    None if self.equal(a, b)? => {}
                    None if is_ordering(op) => return self.truth(self.compare(op, a, b)?),
                    None => return Ok(op == CompareOp::Ne),
                }
            }
            Ok(holds(op, Some(otherwise)))
        })
    }

    /// The builtin value in an instance that compares as that does, such as an `IntEnum`; else the value itself.
    #[inline(always)]
    pub fn unhooked(&self, value: Value) -> Value {
        if self.is_hooked(value, COMPARISON_HOOKS) { value } else { self.plain(value) }
    }

    /// Whether every key of `part` is in `whole`, and with `values`, has an equal value there.
    fn is_within(&self, part: &Table, whole: &Table, values: bool) -> Res<bool> {
        self.descend_to_compare(|| {
            for (key, value) in part.iter() {
                self.charge(4)?;
                match whole.get(self, key)? {
                    Some(other) if !values || self.equal(value, other)? => {}
                    _ => return Ok(false),
                }
            }
            Ok(true)
        })
    }

    fn compare_sets(&self, op: CompareOp, a: &Table, b: &Table, values: bool) -> Res<bool> {
        let order = a.len().cmp(&b.len());
        if holds(op, Some(order)) == holds(op, None) {
            // The sizes alone decide.
            return Ok(holds(op, None));
        }
        let (part, whole) = if order.is_le() { (a, b) } else { (b, a) };
        Ok(holds(op, self.is_within(part, whole, values)?.then_some(order)))
    }

    fn compare_records(&self, op: CompareOp, a: Value, b: Value) -> Res<Option<bool>> {
        let record = self.record_of(a).filter(|record| record.ordered || !is_ordering(op));
        let Some(record) = record.filter(|_| self.class_of(a) == self.class_of(b)) else { return Ok(None) };
        self.note_marks(self.surface(a) | self.surface(b));
        let (a, b) = (&self.instances[a.slot()], &self.instances[b.slot()]);
        let pairs = record.fields.iter().map(|&name| [a, b].map(|own| own.get(name).unwrap_or_default()));
        self.compare_pairs(op, pairs, Ordering::Equal).map(Some)
    }

    pub(in crate::engine) fn compare_objects(
        &self,
        op: CompareOp,
        a: (Value, View<'_>),
        b: (Value, View<'_>),
    ) -> Res<Option<bool>> {
        for (this, other, is_reflected) in [(a.1, b.0, false), (b.1, a.0, true)] {
            let View::Object(object) = this else { continue };
            match self.descend_to_compare(|| object.compare(self, other, is_ordering(op)))? {
                Comparison::Ordered(order) => {
                    return Ok(Some(holds(op, Some(if is_reflected { order.reverse() } else { order }))));
                }
                Comparison::Unordered => return Ok(Some(holds(op, None))),
                Comparison::Unknown => {}
            }
        }
        Ok(None)
    }
}
