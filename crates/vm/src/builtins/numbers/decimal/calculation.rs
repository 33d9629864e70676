//! One operation under a context, and fitting its result to that context.

use core::cmp::Ordering;

use super::{
    Class, Decimal, big,
    conditions::{CLAMPED, INEXACT, INVALID, OVERFLOW, ROUNDED, SUBNORMAL, UNDERFLOW},
    context::{Context, record},
    rounding::Rounding,
};
use crate::engine::{Heap, Res, Value};

/// One operation under a context, and the conditions that it has met.
pub(super) struct Calculation<'a> {
    pub cx: &'a Heap,
    pub context: Context,
    pub conditions: u16,
}

/// Does a calculation under the current context, and makes an object of its result.
pub(super) fn calculate(cx: &mut Heap, work: impl FnOnce(&mut Calculation) -> Res<Decimal>) -> Res<Value> {
    cx.charge(16)?;
    let mut calculation = Calculation { cx, context: Context::current(cx), conditions: 0 };
    let (result, conditions) = (work(&mut calculation)?, calculation.conditions);
    record(cx, conditions)?;
    cx.new_object(result)
}

impl Calculation<'_> {
    pub fn invalid(&mut self, condition: u16) -> Decimal {
        self.conditions |= condition;
        Decimal::special(false, Class::Nan)
    }

    /// The result, if one of the operands is a NaN.
    pub fn nan(&mut self, operands: &[&Decimal]) -> Option<Decimal> {
        let signaling = operands.iter().find(|operand| operand.class == Class::SignalingNan);
        self.conditions |= if signaling.is_some() { INVALID } else { 0 };
        let nan = signaling.or_else(|| operands.iter().find(|operand| operand.is_nan()))?;
        Some(Decimal { class: Class::Nan, ..(*nan).clone() })
    }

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
