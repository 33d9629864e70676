//! The arithmetic of decimals. Each result is the exact one, rounded once.

use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::{One, Signed, ToPrimitive, Zero};

use super::{
    Class, Decimal, MOST_EXPONENT, big,
    calculation::Calculation,
    conditions::{CLAMPED, DIVISION_BY_ZERO, DIVISION_IMPOSSIBLE, DIVISION_UNDEFINED, INVALID},
    digit_count, padded, padded_word,
    rounding::Rounding,
};
use crate::engine::Res;

impl Calculation<'_> {
    /// Unary plus, minus or `abs`: the number with this sign, added to zero.
    pub fn signed(&mut self, number: &Decimal, negative: bool) -> Res<Decimal> {
        let keeps_sign = !number.is_zero() || self.context.rounding == Rounding::Floor;
        self.nan(&[number]).map_or_else(|| self.fit(number.with_sign(negative && keeps_sign)), Ok)
    }

    pub fn add(&mut self, a: &Decimal, b: &Decimal) -> Res<Decimal> {
        if let Some(nan) = self.nan(&[a, b]) {
            return Ok(nan);
        }
        match (a.is_finite(), b.is_finite()) {
            (false, false) if a.negative != b.negative => return Ok(self.invalid(INVALID)),
            (false, _) => return Ok(a.clone()),
            (_, false) => return Ok(b.clone()),
            _ => {}
        }
        let (coarse, mut fine) = if a.exponent >= b.exponent { (a, b) } else { (b, a) };
        if a.negative == b.negative
            && let Some(word) = padded_word(&coarse.coefficient, coarse.exponent - fine.exponent)
            && let Some(sum) = fine.coefficient.to_u64().and_then(|other| word.checked_add(other))
        {
            return self.fit(Decimal::finite(a.negative, sum.into(), fine.exponent));
        }
        let stand_in;
        if coarse.exponent - fine.exponent > 40 && !coarse.is_zero() {
            // An operand far below the last digit of the result only tips its rounding, as any other would.
            let beneath = coarse.exponent.min(coarse.adjusted(self.cx)? - self.context.precision) - 2;
            if fine.adjusted(self.cx)? < beneath {
                stand_in = Decimal::finite(fine.negative, u8::from(!fine.is_zero()).into(), beneath);
                fine = &stand_in;
            }
        }
        let sum = coarse.scaled_to(self.cx, fine.exponent)? + fine.scaled_to(self.cx, fine.exponent)?;
        let negative = match sum.is_zero() {
            false => sum.is_negative(),
            true if a.negative == b.negative => a.negative,
            true => self.context.rounding == Rounding::Floor,
        };
        self.fit(Decimal::finite(negative, sum.into_parts().1, fine.exponent))
    }

    pub fn subtract(&mut self, a: &Decimal, b: &Decimal) -> Res<Decimal> {
        self.add(a, &b.with_sign(b.negative == b.is_nan()))
    }

    /// The product before it is rounded.
    pub fn exact_product(&mut self, a: &Decimal, b: &Decimal) -> Res<Decimal> {
        let negative = a.negative != b.negative;
        Ok(match self.nan(&[a, b]) {
            Some(nan) => nan,
            None if a.is_finite() && b.is_finite() => {
                big::admit(self.cx, a.coefficient.bits() + b.coefficient.bits())?;
                let coefficient = big::product(self.cx, &a.coefficient, &b.coefficient)?;
                Decimal::finite(negative, coefficient, a.exponent + b.exponent)
            }
            None if a.is_zero() || b.is_zero() => self.invalid(INVALID),
            None => Decimal::special(negative, Class::Infinite),
        })
    }

    pub fn multiply(&mut self, a: &Decimal, b: &Decimal) -> Res<Decimal> {
        self.exact_product(a, b).and_then(|product| self.fit(product))
    }

    /// The quotient, if there is a NaN, an infinite dividend or a zero divisor.
    fn unusual_quotient(&mut self, a: &Decimal, b: &Decimal) -> Option<Decimal> {
        let infinity = Decimal::special(a.negative != b.negative, Class::Infinite);
        Some(match self.nan(&[a, b]) {
            Some(nan) => nan,
            None if !a.is_finite() && !b.is_finite() => self.invalid(INVALID),
            None if !a.is_finite() => infinity,
            None if !b.is_zero() => return None,
            None if a.is_zero() => self.invalid(DIVISION_UNDEFINED),
            None => {
                self.conditions |= DIVISION_BY_ZERO;
                infinity
            }
        })
    }

    pub fn divide(&mut self, a: &Decimal, b: &Decimal) -> Res<Decimal> {
        if let Some(quotient) = self.unusual_quotient(a, b) {
            return Ok(quotient);
        }
        let (cx, negative, ideal) = (self.cx, a.negative != b.negative, a.exponent - b.exponent);
        if !b.is_finite() {
            self.conditions |= CLAMPED;
            return Ok(Decimal::finite(negative, BigUint::ZERO, self.tiny_exponent()));
        }
        if a.is_zero() {
            return self.fit(Decimal::finite(negative, BigUint::ZERO, ideal));
        }
        let wanted =
            self.context.precision + 1 + digit_count(cx, &b.coefficient)? - digit_count(cx, &a.coefficient)?;
        // A quotient that ends does so within these places, so a vast precision needn't cost anything.
        let ends_within = if wanted > 1000 { wanted.min(b.coefficient.bits() as i64) } else { wanted };
        let mut places = ends_within.max(0);
        loop {
            let (quotient, rest) = big::divide(cx, &padded(cx, &a.coefficient, places)?, &b.coefficient)?;
            if rest.is_zero() {
                return self.fit(Decimal::finite(negative, quotient, ideal - places).stripped(cx, ideal)?);
            }
            if places >= wanted {
                // A last digit of 1 stands for the remainder, and keeps the result off any tie.
                return self.fit(Decimal::finite(negative, quotient * 10_u8 + 1_u8, ideal - places - 1));
            }
            places = wanted;
        }
    }

    /// The whole quotient and the remainder of a finite dividend; `None` if the quotient has too many digits.
    fn whole_division(&self, a: &Decimal, b: &Decimal) -> Res<Option<(Decimal, Decimal)>> {
        let (cx, negative) = (self.cx, a.negative != b.negative);
        let exponent = if b.is_finite() { a.exponent.min(b.exponent) } else { a.exponent };
        let lead = if a.is_zero() || !b.is_finite() { -1 } else { a.adjusted(cx)? - b.adjusted(cx)? };
        if lead > self.context.precision {
            return Ok(None);
        }
        let dividend = padded(cx, &a.coefficient, a.exponent - exponent)?;
        let (quotient, rest) = match lead {
            ..0 => (BigUint::ZERO, dividend),
            _ => big::divide(cx, &dividend, &padded(cx, &b.coefficient, b.exponent - exponent)?)?,
        };
        let fits = digit_count(cx, &quotient)? <= self.context.precision;
        Ok(fits
            .then(|| (Decimal::finite(negative, quotient, 0), Decimal::finite(a.negative, rest, exponent))))
    }

    pub fn divide_whole(&mut self, a: &Decimal, b: &Decimal) -> Res<Decimal> {
        if let Some(quotient) = self.unusual_quotient(a, b) {
            return Ok(quotient);
        }
        Ok(self
            .whole_division(a, b)?
            .map_or_else(|| self.invalid(DIVISION_IMPOSSIBLE), |(quotient, _)| quotient))
    }

    pub fn remainder(&mut self, a: &Decimal, b: &Decimal) -> Res<Decimal> {
        if let Some(nan) = self.nan(&[a, b]) {
            return Ok(nan);
        }
        if !a.is_finite() || b.is_zero() {
            return Ok(self.invalid(if a.is_zero() { DIVISION_UNDEFINED } else { INVALID }));
        }
        match self.whole_division(a, b)? {
            Some((_, rest)) => self.fit(rest),
            None => Ok(self.invalid(DIVISION_IMPOSSIBLE)),
        }
    }

    /// A power whose exact value is of a modest size, or whose operands aren't ordinary numbers.
    pub fn simple_power(&mut self, base: &Decimal, power: &Decimal) -> Res<Option<Decimal>> {
        if let Some(nan) = self.nan(&[base, power]) {
            return Ok(Some(nan));
        }
        let (cx, one) = (self.cx, Decimal::finite(false, BigUint::one(), 0));
        if power.is_zero() {
            return Ok(Some(if base.is_zero() { self.invalid(INVALID) } else { one }));
        }
        let whole = power.clone().stripped(cx, 0)?;
        let is_whole = power.is_finite() && whole.exponent >= 0;
        let negative = base.negative && is_whole && whole.exponent == 0 && whole.coefficient.is_odd();
        if base.negative && !base.is_zero() && !is_whole {
            return Ok(Some(self.invalid(INVALID)));
        }
        let size = base.with_sign(false).order(cx, &one)?;
        if base.is_zero() || !base.is_finite() || (!power.is_finite() && size.is_ne()) {
            let class = if size.is_gt() == power.negative { Class::Finite } else { Class::Infinite };
            return Ok(Some(Decimal::special(negative, class)));
        }
        if !is_whole || whole.adjusted(cx)? > 17 {
            return Ok(None);
        }
        let count = u64::try_from(padded(cx, &whole.coefficient, whole.exponent)?).unwrap_or(u64::MAX);
        if count.saturating_mul(base.coefficient.bits() - 1) > 4 * self.context.precision as u64 + 10_000 {
            return Ok(None);
        }
        let exponent =
            base.exponent.saturating_mul(count as i64).clamp(-3 * MOST_EXPONENT, 3 * MOST_EXPONENT);
        let exact = Decimal::finite(negative, big::power(cx, &base.coefficient, count)?, exponent);
        if power.negative { self.divide(&one, &exact) } else { self.fit(exact) }.map(Some)
    }

    pub fn square_root(&mut self, number: &Decimal) -> Res<Decimal> {
        if let Some(nan) = self.nan(&[number]) {
            return Ok(nan);
        }
        let (cx, ideal) = (self.cx, number.exponent.div_euclid(2));
        if number.is_zero() || !(number.is_finite() || number.negative) {
            return self.fit(Decimal { exponent: ideal, ..number.clone() });
        }
        if number.negative {
            return Ok(self.invalid(INVALID));
        }
        let places = self.context.precision + 1;
        let square = padded(cx, &number.coefficient, 2 * places + number.exponent.rem_euclid(2))?;
        let root = big::root(cx, &square)?;
        self.context.rounding = Rounding::HalfEven;
        if big::product(cx, &root, &root)? == square {
            return self.fit(Decimal::finite(false, root, ideal - places).stripped(cx, ideal)?);
        }
        self.fit(Decimal::finite(false, root * 10_u8 + 1_u8, ideal - places - 1))
    }
}
