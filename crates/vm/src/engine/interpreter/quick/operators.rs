//! Arithmetic, truth and comparison.

use crate::{
    bytecode::BinaryOp,
    engine::{
        Heap, Sym, Value,
        heap::Class,
        interpreter::op::{EQUAL, GREATER, LESS, Outcomes, Test, UNORDERED},
        protocol::COMPARISON_HOOKS,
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

impl Heap {
    /// The result, or the unset value. That is returned in registers, where an `Option` would not be.
    #[inline(never)]
    pub(in crate::engine::interpreter) fn quick_binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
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
                (BinaryOp::Pow, a, 2.0) if (a * a).is_finite() => a * a,
                (BinaryOp::Pow, a, 0.5) if a > 0.0 => libm::sqrt(a),
                _ => return None,
            }),
        };
        Some(result.marked(a.marks() | b.marks()))
    }

    #[inline(always)]
    pub(in crate::engine::interpreter) fn quick_truth(&self, value: Value) -> Option<bool> {
        #[inline(never)]
        fn outlined(heap: &Heap, value: Value) -> Option<bool> {
            match value.tag() {
                Tag::NONE => Some(false),
                Tag::STR => Some(!heap.strings.get(value.slot()).is_empty()),
                Tag::LIST | Tag::TUPLE => Some(!heap.sequences[value.slot()].items.is_empty()),
                _ if heap.is_hooked(value, Sym::BOOL.hook() | Sym::LEN.hook()) => None,
                _ => heap.truth(value).ok(),
            }
        }
        if value.tag() <= Tag::BOOL { Some(value.bits != 0) } else { outlined(self, value) }
    }

    /// A test, as a bool with the labels of its operands.
    #[inline(always)]
    pub(in crate::engine::interpreter) fn quick_test(&self, test: Test, a: Value, b: Value) -> Option<Value> {
        #[inline(never)]
        fn outlined(heap: &Heap, test: Test, a: Value, b: Value) -> Value {
            heap.simple_test(test, a, b).unwrap_or(Value::UNSET)
        }
        outlined(self, test, a, b).present()
    }

    /// Whether an instance is equal to nothing but itself, as a member of an enumeration is.
    #[inline(always)]
    fn is_only_itself(&self, instance: Value) -> bool {
        let instance = &self.instances[instance.slot()];
        let is_plain = |class: &Class| class.hooks & COMPARISON_HOOKS == 0 && !class.has_record;
        instance.base.is_unset() && self.class(instance.class).is_some_and(is_plain)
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
                    (Tag::INSTANCE, Tag::INSTANCE)
                        if (outcomes & LESS == 0) == (outcomes & GREATER == 0)
                            && self.is_only_itself(a)
                            && self.is_only_itself(b) =>
                    {
                        if a.same(b) {
                            EQUAL
                        } else {
                            LESS
                        }
                    }
                    (Tag::STR | Tag::TUPLE | Tag::OTHER | Tag::INSTANCE, _) => {
                        self.read.set(0);
                        let order = self.order_plainly(a, b)?;
                        marks |= self.read.get();
                        1 << (order as i8 + 1)
                    }
                    _ => order(real(a)?, real(b)?),
                };
                outcome & outcomes != 0
            }
        };
        Some(Value::bool(holds).marked(marks))
    }
}
