//! Dropping digits: the rounding modes.

use core::cmp::Ordering;

use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::{ToPrimitive, Zero};

use super::{
    Decimal, big,
    conditions::{INEXACT, ROUNDED},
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
    pub(super) fn goes_away(self, negative: bool, kept: &BigUint, dropped: Ordering) -> bool {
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
        if let (Some(word), ..=18) = (self.coefficient.to_u64(), places) {
            let unit = 10_u64.pow(places as u32);
            let (kept, dropped) = (word / unit, word % unit);
            let away =
                dropped != 0 && rounding.goes_away(self.negative, &kept.into(), (2 * dropped).cmp(&unit));
            return Ok((
                with((kept + u64::from(away)).into()),
                if dropped == 0 { ROUNDED } else { ROUNDED | INEXACT },
            ));
        }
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
