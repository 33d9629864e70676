//! The operators of bools, integers and floats.

use num_bigint::{BigInt, Sign};
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive, Zero};

use super::{
    big, elementary,
    number::{Number, overflow, zero_division},
};
use crate::{
    bytecode::{BinaryOp, UnaryOp},
    engine::{Heap, Res, Signal, Value, View},
};

/// `a OP b`, or `None` if they aren't numbers that have this operator.
pub fn binary(cx: &mut Heap, op: BinaryOp, a: Value, b: Value) -> Res<Option<Value>> {
    let (Some(left), Some(right)) = (Number::of(cx, a), Number::of(cx, b)) else { return Ok(None) };
    if let (Number::Small(left), Number::Small(right)) = (left, right)
        && let Some(result) = small(op, left, right)
    {
        let logical = matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor)
            && matches!((cx.view(a), cx.view(b)), (View::Bool(_), View::Bool(_)));
        return Ok(Some(if logical { Value::bool(result != 0) } else { Value::int(result) }));
    }
    if matches!(left, Number::Float(_)) || matches!(right, Number::Float(_)) {
        return Ok(floats(op, left, right)?.map(Value::float));
    }
    let exact = |number| matches!(number, Number::Small(number) if number.unsigned_abs() <= 1 << 53);
    if op == BinaryOp::Div && exact(left) && exact(right) && !matches!(right, Number::Small(0)) {
        return Ok(Some(Value::float(left.float()? / right.float()?)));
    }
    let (Some(x), Some(y)) = (left.integer(), right.integer()) else { return Ok(None) };
    cx.charge(4 + (x.bits() + y.bits()) as usize / 128)?;
    let result = match op {
        BinaryOp::Add => &*x + &*y,
        BinaryOp::Sub => &*x - &*y,
        BinaryOp::Mul => big::multiply(cx, &x, &y)?,
        BinaryOp::Div if y.is_zero() => return Err(zero_division("division by zero")),
        BinaryOp::Div => return Ok(Some(Value::float(big::ratio_to_float(cx, &x, &y)?))),
        BinaryOp::FloorDiv if y.is_zero() => return Err(zero_division("integer division or modulo by zero")),
        BinaryOp::FloorDiv => big::divide_floor(cx, &x, &y)?.0,
        BinaryOp::Mod if y.is_zero() => return Err(zero_division("integer modulo by zero")),
        BinaryOp::Mod => big::divide_floor(cx, &x, &y)?.1,
        BinaryOp::Pow if y.is_negative() => return Ok(floats(op, left, right)?.map(Value::float)),
        BinaryOp::Pow => {
            let sign = if x.is_negative() && y.is_odd() { Sign::Minus } else { Sign::Plus };
            BigInt::from_biguint(sign, big::power(cx, x.magnitude(), y.to_u64().unwrap_or(u64::MAX))?)
        }
        BinaryOp::Shl | BinaryOp::Shr if y.is_negative() => {
            return Err(Signal::value_error("negative shift count"));
        }
        BinaryOp::Shl if x.is_zero() => BigInt::zero(),
        BinaryOp::Shl => {
            let count = y.to_u64().unwrap_or(u64::MAX);
            big::admit(cx, x.bits().saturating_add(count))?;
            &*x << count
        }
        BinaryOp::Shr => &*x >> y.to_u64().unwrap_or(u64::MAX).min(x.bits()),
        BinaryOp::And => &*x & &*y,
        BinaryOp::Or => &*x | &*y,
        BinaryOp::Xor => &*x ^ &*y,
        BinaryOp::MatMul => return Ok(None),
    };
    cx.new_int(result).map(Some)
}

/// The result, if it is an integer that fits 64 bits.
#[inline]
fn small(op: BinaryOp, a: i64, b: i64) -> Option<i64> {
    let overshoots = |rest: i64| rest != 0 && (rest < 0) != (b < 0);
    match op {
        BinaryOp::Add => a.checked_add(b),
        BinaryOp::Sub => a.checked_sub(b),
        BinaryOp::Mul => a.checked_mul(b),
        BinaryOp::FloorDiv => Some(a.checked_div(b)? - i64::from(overshoots(a % b))),
        BinaryOp::Mod => a.checked_rem(b).map(|rest| if overshoots(rest) { rest + b } else { rest }),
        BinaryOp::Pow => a.checked_pow(b.try_into().ok()?),
        BinaryOp::Shl => (0..64).contains(&b).then(|| i128::from(a) << b)?.try_into().ok(),
        BinaryOp::Shr => (b >= 0).then(|| a >> b.min(63)),
        BinaryOp::And => Some(a & b),
        BinaryOp::Or => Some(a | b),
        BinaryOp::Xor => Some(a ^ b),
        BinaryOp::Div | BinaryOp::MatMul => None,
    }
}

fn floats(op: BinaryOp, a: Number, b: Number) -> Res<Option<f64>> {
    use BinaryOp::{Add, And, Div, FloorDiv, MatMul, Mod, Mul, Or, Pow, Shl, Shr, Sub, Xor};
    if matches!(op, MatMul | Shl | Shr | And | Or | Xor) {
        return Ok(None);
    }
    let (a, b) = (a.float()?, b.float()?);
    Ok(Some(match op {
        Add => a + b,
        Sub => a - b,
        Mul => a * b,
        Div if b == 0.0 => return Err(zero_division("float division by zero")),
        Div => a / b,
        FloorDiv if b == 0.0 => return Err(zero_division("float floor division by zero")),
        FloorDiv => float_divmod(a, b).0,
        Mod if b == 0.0 => return Err(zero_division("float modulo")),
        Mod => float_divmod(a, b).1,
        Pow => float_power(a, b)?,
        MatMul | Shl | Shr | And | Or | Xor => return Ok(None),
    }))
}

/// A whole quotient, and a remainder with the sign of `b`, which is not zero.
pub fn float_divmod(a: f64, b: f64) -> (f64, f64) {
    let rest = libm::fmod(a, b);
    let quotient = (a - rest) / b;
    let (quotient, rest) =
        if rest != 0.0 && (rest < 0.0) != (b < 0.0) { (quotient - 1.0, rest + b) } else { (quotient, rest) };
    // The division above is of a multiple of `b`, but may be rounded to just off a whole number.
    let below = libm::floor(quotient);
    let whole = if quotient - below > 0.5 { below + 1.0 } else { below };
    (if quotient == 0.0 { 0.0_f64.copysign(a / b) } else { whole }, rest.copysign(b))
}

fn float_power(base: f64, exponent: f64) -> Res<f64> {
    let result = elementary::pow(base, exponent);
    if result.is_finite() || !base.is_finite() || !exponent.is_finite() {
        Ok(result)
    } else if base == 0.0 {
        Err(zero_division("0.0 cannot be raised to a negative power"))
    } else if result.is_nan() {
        Err(Signal::value_error(
            "a negative number to a fractional power is complex, and complex numbers aren't supported; \
             use abs(x) ** y, or math.cbrt(x)",
        ))
    } else {
        Err(overflow("(34, 'Numerical result out of range')"))
    }
}

/// `OP a`, or `None` if it isn't a number that has this operator.
pub fn unary(cx: &mut Heap, op: UnaryOp, a: Value) -> Res<Option<Value>> {
    let Some(number) = Number::of(cx, a) else { return Ok(None) };
    if let Number::Big(number) = number {
        cx.charge(number.bits() as usize / 64)?;
    }
    Ok(Some(match (op, number) {
        (UnaryOp::Neg, Number::Small(i64::MIN)) => cx.new_int(-BigInt::from(i64::MIN))?,
        (UnaryOp::Neg, Number::Small(number)) => Value::int(-number),
        (UnaryOp::Neg, Number::Big(number)) => cx.new_int(-number)?,
        (UnaryOp::Neg, Number::Float(number)) => Value::float(-number),
        (UnaryOp::Pos, Number::Small(number)) => Value::int(number),
        (UnaryOp::Pos, _) => cx.plain(a),
        (UnaryOp::Invert, Number::Small(number)) => Value::int(!number),
        (UnaryOp::Invert, Number::Big(number)) => cx.new_int(!number)?,
        _ => return Ok(None),
    }))
}
