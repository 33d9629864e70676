//! A builtin number as an operand, and exact conversions between its kinds.

use alloc::borrow::Cow;

use num_bigint::BigInt;
use num_traits::{FromPrimitive, ToPrimitive, float::FloatCore};

use crate::engine::{Args, Heap, Res, Signal, Ty, Value, View};

/// A bool, an integer or a float.
#[derive(Clone, Copy)]
pub enum Number<'a> {
    Small(i64),
    Big(&'a BigInt),
    Float(f64),
}

impl<'a> Number<'a> {
    #[inline]
    pub fn of(cx: &'a Heap, value: Value) -> Option<Self> {
        Some(match cx.view(value) {
            View::Int(number) => Self::Small(number),
            View::Bool(truth) => Self::Small(truth.into()),
            View::Big(number) => Self::Big(number),
            View::Float(number) => Self::Float(number),
            _ => return None,
        })
    }

    /// The number, unless it is a float.
    pub fn integer(self) -> Option<Cow<'a, BigInt>> {
        match self {
            Self::Small(number) => Some(Cow::Owned(number.into())),
            Self::Big(number) => Some(Cow::Borrowed(number)),
            Self::Float(_) => None,
        }
    }

    #[inline]
    pub fn float(self) -> Res<f64> {
        match self {
            Self::Small(number) => Ok(number as f64),
            Self::Float(number) => Ok(number),
            Self::Big(number) => (number.to_f64().filter(|number| number.is_finite()))
                .ok_or_else(|| overflow("int too large to convert to float")),
        }
    }
}

/// An argument, unless it is omitted or `None`.
#[inline]
pub fn given(cx: &Heap, args: &Args, index: usize) -> Option<Value> {
    args.get(index).filter(|&value| !cx.is_none(value))
}

#[cold]
pub fn overflow(message: &str) -> Signal {
    Signal::error(Ty::OverflowError, message)
}

#[cold]
pub fn zero_division(message: &str) -> Signal {
    Signal::error(Ty::ZeroDivisionError, message)
}

/// An integer of any size, or what an object's `__index__` gives. One pass over it is paid for.
pub fn index(cx: &Heap, value: Value) -> Res<Cow<'_, BigInt>> {
    let number = Number::of(cx, value);
    if number.is_none() {
        cx.require_plain_index(value)?;
    }
    let integer = number.and_then(Number::integer).ok_or_else(|| cx.not_an_integer(value))?;
    cx.charge(integer.bits() as usize / 64)?;
    Ok(integer)
}

fn require_finite(number: f64, messages: [&str; 2]) -> Res<()> {
    match number {
        _ if number.is_nan() => Err(Signal::value_error(messages[0])),
        _ if number.is_infinite() => Err(overflow(messages[1])),
        _ => Ok(()),
    }
}

/// A float without its fraction, as an integer.
#[inline]
pub fn truncate(cx: &mut Heap, number: f64) -> Res<Value> {
    if number.abs() < 9e18 {
        return Ok(Value::int(number as i64));
    }
    require_finite(
        number,
        ["cannot convert float NaN to integer", "cannot convert float infinity to integer"],
    )?;
    cx.new_int(BigInt::from_f64(number).unwrap_or_default())
}

/// A float's numerator and denominator, in lowest terms.
pub fn float_ratio(number: f64) -> Res<(BigInt, BigInt)> {
    require_finite(
        number,
        ["cannot convert NaN to integer ratio", "cannot convert Infinity to integer ratio"],
    )?;
    let (mantissa, exponent, sign) = FloatCore::integer_decode(number);
    if mantissa == 0 {
        return Ok((0.into(), 1.into()));
    }
    let exponent = i32::from(exponent) + mantissa.trailing_zeros() as i32;
    let odd = BigInt::from(mantissa >> mantissa.trailing_zeros()) * sign;
    Ok((odd << exponent.max(0), BigInt::from(1) << (-exponent).max(0)))
}
