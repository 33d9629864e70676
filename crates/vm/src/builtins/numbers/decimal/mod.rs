//! `decimal.Decimal`, after the General Decimal Arithmetic specification.
//!
//! A coefficient is a big integer, so the limit on integers bounds a context's precision too.

mod arithmetic;
mod calculation;
mod conditions;
pub(super) mod context;
pub(super) mod methods;
pub(super) mod operators;
mod rounding;
mod text;

use alloc::{borrow::Cow, string::String};
use core::cmp::Ordering;

use num_bigint::{BigInt, BigUint, Sign};
use num_traits::{Signed, ToPrimitive, Zero};

use super::modular;
use crate::engine::{
    Comparison, Heap, Object, Rank, Res, Signal, Ty, Value, hash_float, hash_int,
    numbers::{
        big,
        number::{Number, float_ratio},
    },
};

/// The greatest exponent that a decimal may be written with. Sums of a few such fit 64 bits.
const MOST_EXPONENT: i64 = 999_999_999_999_999_999;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Finite,
    Infinite,
    Nan,
    SignalingNan,
}

/// A coefficient times ten to an exponent. A NaN's coefficient is its payload.
#[derive(Clone)]
struct Decimal {
    negative: bool,
    class: Class,
    coefficient: BigUint,
    exponent: i64,
}

/// How many decimal digits a number has; zero has one.
fn digit_count(cx: &Heap, number: &BigUint) -> Res<i64> {
    if let Some(word) = number.to_u64() {
        return Ok(i64::from(word.checked_ilog10().unwrap_or(0)) + 1);
    }
    if let Some(small) = number.to_u128() {
        return Ok(i64::from(small.checked_ilog10().unwrap_or(0)) + 1);
    }
    let most = (number.bits() as f64 * core::f64::consts::LOG10_2) as u64 + 1;
    Ok(most as i64 - i64::from(*number < big::power_of_ten(cx, most - 1)?))
}

/// As [`padded`], if the result fits a word. Most amounts do, and are quicker to work on so.
fn padded_word(number: &BigUint, zeros: i64) -> Option<u64> {
    number.to_u64()?.checked_mul(10_u64.checked_pow(zeros.try_into().ok()?)?)
}

/// The number with more zeros after it.
fn padded(cx: &Heap, number: &BigUint, zeros: i64) -> Res<BigUint> {
    if zeros <= 0 || number.is_zero() {
        return Ok(number.clone());
    }
    if let Some(word) = padded_word(number, zeros) {
        return Ok(word.into());
    }
    big::product(cx, number, &big::power_of_ten(cx, zeros as u64)?)
}

impl Decimal {
    fn finite(negative: bool, coefficient: BigUint, exponent: i64) -> Self {
        Self { negative, class: Class::Finite, coefficient, exponent }
    }

    fn special(negative: bool, class: Class) -> Self {
        Self { negative, class, coefficient: BigUint::ZERO, exponent: 0 }
    }

    fn from_integer(number: &BigInt) -> Self {
        Self::finite(number.is_negative(), number.magnitude().clone(), 0)
    }

    fn from_float(cx: &Heap, number: f64) -> Res<Self> {
        if !number.is_finite() {
            return Ok(Self::special(
                number < 0.0,
                if number.is_nan() { Class::Nan } else { Class::Infinite },
            ));
        }
        let (top, bottom) = float_ratio(number)?;
        let halvings = bottom.bits() - 1;
        let coefficient = top.magnitude() * big::power(cx, &5_u8.into(), halvings)?;
        Ok(Self::finite(number.is_sign_negative(), coefficient, -(halvings as i64)))
    }

    /// A decimal, or an integer as one.
    fn operand(cx: &Heap, value: Value) -> Option<Cow<'_, Self>> {
        let integer = || Some(Cow::Owned(Self::from_integer(&*Number::of(cx, value)?.integer()?)));
        cx.downcast(value).map(Cow::Borrowed).or_else(integer)
    }

    fn with_sign(&self, negative: bool) -> Self {
        Self { negative, ..self.clone() }
    }

    fn is_finite(&self) -> bool {
        self.class == Class::Finite
    }

    fn is_nan(&self) -> bool {
        matches!(self.class, Class::Nan | Class::SignalingNan)
    }

    fn is_zero(&self) -> bool {
        self.is_finite() && self.coefficient.is_zero()
    }

    /// The exponent of the leading digit.
    fn adjusted(&self, cx: &Heap) -> Res<i64> {
        Ok(self.exponent + digit_count(cx, &self.coefficient)? - 1)
    }

    /// The signed coefficient of the same number with an exponent that is no greater.
    fn scaled_to(&self, cx: &Heap, exponent: i64) -> Res<BigInt> {
        let sign = if self.negative { Sign::Minus } else { Sign::Plus };
        Ok(BigInt::from_biguint(sign, padded(cx, &self.coefficient, self.exponent - exponent)?))
    }

    /// The order of two numbers, neither of them a NaN.
    fn order(&self, cx: &Heap, other: &Self) -> Res<Ordering> {
        let rank = |number: &Self| {
            let size = i8::from(!number.is_zero()) + i8::from(!number.is_finite());
            if number.negative { -size } else { size }
        };
        if rank(self) != rank(other) || rank(self).abs() != 1 {
            return Ok(rank(self).cmp(&rank(other)));
        }
        let by_size = match self.adjusted(cx)?.cmp(&other.adjusted(cx)?) {
            Ordering::Equal if self.exponent == other.exponent => self.coefficient.cmp(&other.coefficient),
            Ordering::Equal => {
                let gap = self.exponent - other.exponent;
                padded(cx, &self.coefficient, gap)?.cmp(&padded(cx, &other.coefficient, -gap)?)
            }
            unequal => unequal,
        };
        Ok(if self.negative { by_size.reverse() } else { by_size })
    }
}

impl Object for Decimal {
    fn ty(&self) -> Ty {
        Ty::Decimal
    }

    fn size(&self) -> usize {
        // One word is held inline.
        (self.coefficient.bits() as usize / 8).saturating_sub(8)
    }

    fn repr(&self, cx: &Heap, out: &mut String) -> Res<()> {
        out.push_str("Decimal('");
        self.text(cx, out)?;
        out.push_str("')");
        Ok(())
    }

    fn text(&self, cx: &Heap, out: &mut String) -> Res<()> {
        text::write(cx, self, false, out)
    }

    fn compare(&self, cx: &Heap, other: Value, ordering: bool) -> Res<Comparison> {
        let other = match (Self::operand(cx, other), Number::of(cx, other)) {
            (Some(other), _) => other,
            (_, Some(Number::Float(other))) => Cow::Owned(Self::from_float(cx, other)?),
            _ => return Ok(Comparison::Unknown),
        };
        if !self.is_nan() && !other.is_nan() {
            return self.order(cx, &other).map(Comparison::Ordered);
        }
        if ordering || [self.class, other.class].contains(&Class::SignalingNan) {
            context::Context::current(cx).trap(cx, conditions::INVALID)?;
        }
        Ok(Comparison::Unordered)
    }

    fn rank(&self, _: &Heap) -> Option<Rank> {
        let size = i128::from(self.coefficient.to_u64().filter(|_| self.is_finite())?);
        Some(Rank {
            scale: (Ty::Decimal, self.exponent as u64),
            rank: if self.negative { -size } else { size },
        })
    }

    /// The residue modulo the prime that integers and floats hash by.
    fn hash(&self, cx: &Heap) -> Res<Option<i64>> {
        match self.class {
            Class::SignalingNan => Err(Signal::type_error("Cannot hash a signaling NaN value")),
            Class::Nan => Ok(None),
            Class::Infinite => {
                Ok(Some(hash_float(if self.negative { f64::NEG_INFINITY } else { f64::INFINITY })))
            }
            Class::Finite => {
                let prime = BigInt::from((1_i64 << 61) - 1);
                let scale = modular::power(cx, &10.into(), &self.exponent.into(), &prime)?;
                let residue = big::multiply(cx, &self.scaled_to(cx, self.exponent)?, &scale)? % prime;
                Ok(residue.to_i64().map(hash_int))
            }
        }
    }

    fn truth(&self) -> bool {
        !self.is_zero()
    }
}
