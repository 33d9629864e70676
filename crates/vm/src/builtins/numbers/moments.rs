//! The exact sums behind the prelude's `statistics`.

use num_bigint::BigInt;
use num_traits::float::FloatCore;

use crate::{
    builtins::{Args, Native},
    engine::{Heap, Res, Ty, Value, View},
};

pub(super) const NATIVES: &[Native] = &[Native::new("_numbers.moments", "data, /", moments)];

/// A finite float or a small integer, as a whole number times a power of two that is at most one.
fn parts(cx: &Heap, value: Value) -> Option<(i64, i32)> {
    match cx.class_of(value).builtin().map(|_| cx.view(value))? {
        View::Int(number) => Some((number, 0)),
        View::Float(0.0) => Some((0, 0)),
        View::Float(number) if number.abs() < 1e18 => {
            let (mantissa, exponent, sign) = number.integer_decode();
            let twos = (i32::from(exponent) + mantissa.trailing_zeros() as i32).min(0);
            let shift = twos - i32::from(exponent);
            let size = if shift < 0 { mantissa << -shift } else { mantissa >> shift };
            Some((i64::from(sign) * size as i64, twos))
        }
        _ => None,
    }
}

/// A sum that stays in a machine word for as long as it can.
#[derive(Default)]
struct Sum(i128, BigInt);

impl Sum {
    fn add(&mut self, term: i128, shift: u32) {
        let shifted = (term.unsigned_abs().leading_zeros() > shift + 1).then(|| term << shift);
        match shifted.and_then(|term| self.0.checked_add(term)) {
            Some(sum) => self.0 = sum,
            None => self.1 += (BigInt::from(term) << shift) + core::mem::take(&mut self.0),
        }
    }
}

/// The sum of some numbers and that of their squares, once each is multiplied by a scale that makes all whole,
/// then that scale, and `int` or `float`. It is `None` for a list of anything else.
fn moments(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (data, mut least, mut ty) = (cx.list(args[0])?, 0, Ty::Int);
    for &value in data {
        cx.charge(2)?;
        let Some((_, twos)) = parts(cx, value) else { return Ok(Value::NONE) };
        least = least.min(twos);
        ty = if cx.exact_int(value).is_some() { ty } else { Ty::Float };
    }
    let (mut total, mut squares) = (Sum::default(), Sum::default());
    for (whole, twos) in data.iter().filter_map(|&value| parts(cx, value)) {
        let (whole, shift) = (i128::from(whole), (twos - least) as u32);
        cx.charge(4 + shift as usize / 4)?;
        total.add(whole, shift);
        squares.add(whole * whole, 2 * shift);
    }
    let scale = cx.new_int(BigInt::from(1) << -least)?;
    let results = [cx.new_int(total.1 + total.0)?, cx.new_int(squares.1 + squares.0)?, scale, Value::ty(ty)];
    cx.tuple_of(&results)
}
