//! Dropping digits: the rounding modes, and fitting a result to a context.

use core::cmp::Ordering;

use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::Zero;

use super::{
    Class, Decimal,
    arithmetic::Calculation,
    big,
    context::{CLAMPED, INEXACT, INVALID, OVERFLOW, ROUNDED, SUBNORMAL, UNDERFLOW},
    padded,
};
use crate::engine::{Heap, Res, Signal, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    Ceiling,
    Floor,
    Up,
    Down,
    HalfUp,
    HalfDown,
    HalfEven,
    ZeroFiveUp,
}

impl Rounding {
    pub fn named(cx: &Heap, name: Value) -> Res<Self> {
        Ok(match cx.str(name).unwrap_or_default() {
            "ROUND_CEILING" => Self::Ceiling,
            "ROUND_FLOOR" => Self::Floor,
            "ROUND_UP" => Self::Up,
            "ROUND_DOWN" => Self::Down,
            "ROUND_HALF_UP" => Self::HalfUp,
            "ROUND_HALF_DOWN" => Self::HalfDown,
            "ROUND_HALF_EVEN" => Self::HalfEven,
            "ROUND_05UP" => Self::ZeroFiveUp,
            _ => {
                return Err(Signal::type_error(
                    "valid values for rounding are:\n  [ROUND_CEILING, ROUND_FLOOR, ROUND_UP, ROUND_DOWN,\n   \
                     ROUND_HALF_UP, ROUND_HALF_DOWN, ROUND_HALF_EVEN,\n   ROUND_05UP]",
                ));
            }
        })
    }

    /// Whether to round away from zero. `dropped` compares what was dropped, which isn't nothing, with a half.
    fn goes_away(self, negative: bool, kept: &BigUint, dropped: Ordering) -> bool {
        match self {
            Self::Ceiling => !negative,
            Self::Floor => negative,
            Self::Up => true,
            Self::Down => false,
            Self::HalfUp => dropped.is_ge(),
            Self::HalfDown => dropped.is_gt(),
            Self::HalfEven => dropped.is_gt() || (dropped.is_eq() && kept.is_odd()),
            Self::ZeroFiveUp => (kept % 5_u8).is_zero(),
        }
    }
}

impl Decimal {
    /// A finite number with another exponent, and the conditions that this gives rise to.
    pub(super) fn rescaled(&self, cx: &Heap, exponent: i64, rounding: Rounding) -> Res<(Self, u16)> {
        let with = |coefficient| Self::finite(self.negative, coefficient, exponent);
        if exponent <= self.exponent || self.is_zero() {
            return Ok((with(padded(cx, &self.coefficient, self.exponent - exponent)?), 0));
        }
        // Once every digit and a zero before them are dropped, dropping more changes nothing.
        let places = exponent.abs_diff(self.exponent).min(self.coefficient.bits() / 3 + 2);
        let unit = big::power_of_ten(cx, places)?;
        let (kept, dropped) = big::divide(cx, &self.coefficient, &unit)?;
        if dropped.is_zero() {
            return Ok((with(kept), ROUNDED));
        }
        let away = rounding.goes_away(self.negative, &kept, (dropped << 1_u8).cmp(&unit));
        Ok((with(kept + u8::from(away)), ROUNDED | INEXACT))
    }

    /// A finite number that isn't zero, with exactly this many digits.
    pub(super) fn with_digits(&self, cx: &Heap, digits: i64, rounding: Rounding) -> Res<Self> {
        let (rounded, _) = self.rescaled(cx, self.adjusted(cx)? + 1 - digits, rounding)?;
        Ok(rounded.rescaled(cx, rounded.adjusted(cx)? + 1 - digits, rounding)?.0)
    }

    /// Without trailing zeros, as far as the exponent may rise.
    pub(super) fn stripped(mut self, cx: &Heap, most_exponent: i64) -> Res<Self> {
        let twos = self.coefficient.trailing_zeros().unwrap_or(0);
        let mut step = (twos + 1).next_power_of_two() / 2;
        while step > 0 {
            if self.exponent + step as i64 <= most_exponent && step <= self.coefficient.bits() / 3 {
                let (shorter, rest) = big::divide(cx, &self.coefficient, &big::power_of_ten(cx, step)?)?;
                if rest.is_zero() {
                    (self.coefficient, self.exponent) = (shorter, self.exponent + step as i64);
                }
            }
            step /= 2;
        }
        Ok(self)
    }
}

impl Calculation<'_> {
    /// The exponent of the least number above zero.
    pub(super) fn tiny_exponent(&self) -> i64 {
        self.context.least_exponent - self.context.precision + 1
    }

    /// The greatest exponent that a result may be written with.
    pub(super) fn top_exponent(&self) -> i64 {
        self.context.most_exponent - if self.context.clamp { self.context.precision - 1 } else { 0 }
    }

    /// Fits an exact result to the context's precision and range.
    pub(super) fn fit(&mut self, mut number: Decimal) -> Res<Decimal> {
        let (cx, context) = (self.cx, self.context);
        if !number.is_finite() {
            return Ok(number);
        }
        if !number.is_zero() {
            let adjusted = number.adjusted(cx)?;
            let least = (adjusted + 1 - context.precision).max(self.tiny_exponent());
            let mut conditions = 0;
            if number.exponent < least {
                (number, conditions) = number.rescaled(cx, least, context.rounding)?;
                if number.adjusted(cx)? - least == context.precision {
                    number = number.rescaled(cx, least + 1, context.rounding)?.0;
                }
            }
            if adjusted < context.least_exponent {
                conditions |= SUBNORMAL | if conditions & INEXACT == 0 { 0 } else { UNDERFLOW };
                conditions |= if number.is_zero() { CLAMPED } else { 0 };
            }
            self.conditions |= conditions;
            if adjusted >= context.most_exponent && number.adjusted(cx)? > context.most_exponent {
                return self.overflow(number.negative);
            }
        }
        let allowed = number.exponent.max(self.tiny_exponent()).min(self.top_exponent());
        if allowed != number.exponent {
            self.conditions |= CLAMPED;
            number = number.rescaled(cx, allowed, context.rounding)?.0;
        }
        Ok(number)
    }

    fn overflow(&mut self, negative: bool) -> Res<Decimal> {
        self.conditions |= OVERFLOW | INEXACT | ROUNDED;
        if self.context.rounding.goes_away(negative, &9_u8.into(), Ordering::Greater) {
            return Ok(Decimal::special(negative, Class::Infinite));
        }
        let nines = big::power_of_ten(self.cx, self.context.precision as u64)? - 1_u8;
        Ok(Decimal::finite(negative, nines, self.context.most_exponent - self.context.precision + 1))
    }

    pub(super) fn quantize(&mut self, number: &Decimal, model: &Decimal, rounding: Rounding) -> Res<Decimal> {
        if let Some(nan) = self.nan(&[number, model]) {
            return Ok(nan);
        }
        if !number.is_finite() || !model.is_finite() {
            return Ok(if number.class == model.class { number.clone() } else { self.invalid(INVALID) });
        }
        let (cx, context, exponent) = (self.cx, self.context, model.exponent);
        let most = (exponent + context.precision - 1).min(context.most_exponent);
        let fits = |number: &Decimal| -> Res<bool> { Ok(number.is_zero() || number.adjusted(cx)? <= most) };
        if (self.tiny_exponent()..=context.most_exponent).contains(&exponent) && fits(number)? {
            let (result, conditions) = number.rescaled(cx, exponent, rounding)?;
            if fits(&result)? {
                self.conditions |= conditions;
                return self.fit(result);
            }
        }
        Ok(self.invalid(INVALID))
    }
}
