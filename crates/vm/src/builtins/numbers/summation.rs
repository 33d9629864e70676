//! The functions of `math` that take many real numbers.

use alloc::vec::Vec;

use crate::{
    builtins::{Args, Native},
    engine::{
        Heap, Res, Signal, Value,
        numbers::{
            elementary::wide_sqrt,
            number::{Number, overflow},
            wide::Wide,
        },
    },
};

pub(super) const NATIVES: &[Native] = &[
    Native::new("math.dist", "p, q, /", |cx, args| {
        Err(cx.hand_over("_number_protocols", "distance", &[args[0], args[1]]))
    }),
    Native::new("math.fsum", "seq, /", fsum),
    Native::new("math.hypot", "*coordinates", hypot),
    Native::new("math.prod", "iterable, /, *, start=", |cx, args| {
        Err(cx.hand_over("_number_protocols", "product", &[args[0], args.get(1).unwrap_or(Value::int(1))]))
    }),
];

/// Shewchuk's exact sum: parts that don't overlap, smallest first. There are at most about forty.
fn fsum(cx: &mut Heap, args: &Args) -> Res<Value> {
    let in_prelude = || cx.hand_over("_number_protocols", "sum_as_floats", &[args[0]]);
    let (mut parts, mut unbounded, mut has_nan) = (Vec::new(), 0.0, false);
    for &item in cx.sequence(args[0]).map_err(|_| in_prelude())? {
        cx.charge(2 + parts.len())?;
        let mut carry = Number::of(cx, item).ok_or_else(in_prelude)?.float()?;
        if !carry.is_finite() {
            (unbounded, has_nan) = (unbounded + carry, has_nan || carry.is_nan());
            continue;
        }
        parts.retain_mut(|part| {
            Wide { high: carry, low: *part } = Wide::sum(carry, *part);
            *part != 0.0
        });
        if !carry.is_finite() {
            return Err(overflow("intermediate overflow in fsum"));
        }
        parts.push(carry);
    }
    if unbounded.is_nan() && !has_nan {
        return Err(Signal::value_error("-inf + inf in fsum"));
    }
    let mut total = Wide::of(0.0);
    while total.low == 0.0
        && let Some(part) = parts.pop()
    {
        total = Wide::sum(total.high, part);
    }
    // If that sum was a tie, the parts below it decide.
    let away = total.high + 2.0 * total.low;
    let goes_away = parts.last().is_some_and(|&next| (next > 0.0) == (total.low > 0.0));
    let rounded = if goes_away && away - total.high == 2.0 * total.low { away } else { total.high };
    Ok(Value::float(rounded + unbounded))
}

fn hypot(cx: &mut Heap, args: &Args) -> Res<Value> {
    cx.charge(8 * args.rest().len())?;
    let sides = args.rest().iter().map(|&side| cx.float(side).map(f64::abs)).collect::<Res<Vec<_>>>()?;
    let longest = sides.iter().copied().fold(0.0, f64::max);
    if longest.is_infinite() {
        return Ok(Value::float(longest));
    }
    let (_, scale) = libm::frexp(longest);
    let scaled = sides.iter().map(|&side| libm::scalbn(side, -scale));
    let square = scaled.fold(Wide::of(0.0), |sum, side| sum.plus(Wide::product(side, side)));
    Ok(Value::float(if square.high == 0.0 { 0.0 } else { libm::scalbn(wide_sqrt(square).high, scale) }))
}
