//! The named methods of a decimal. Those that need a series, and a few rare ones, are in the prelude.

use alloc::{string::String, vec};

use super::{
    Class, Decimal,
    calculation::{Calculation, calculate},
    operators::operand,
    rounding::Rounding,
    text,
};
use crate::{
    builtins::{Args, Native},
    engine::{Heap, Res, Signal, Value, numbers::number::given},
};

/// A method whose last parameter, at `$context`, is a context to use in place of the current one.
macro_rules! contextual {
    ($name:literal, $signature:literal, $context:literal, $body:expr) => {
        Native::new(concat!("decimal.Decimal.", $name), $signature, |cx, args| {
            match given(cx, args, $context) {
                Some(_) => Err(under_context(cx, args, $name, $context)?),
                None => ($body as fn(&mut Heap, &Args) -> Res<Value>)(cx, args),
            }
        })
    };
}

/// A method that the prelude function of the same name implements.
macro_rules! in_prelude {
    ($name:literal, $signature:literal, $context:literal) => {
        contextual!($name, $signature, $context, |cx, args| {
            let operands: [Value; $context] = core::array::from_fn(|index| args[index]);
            operands.iter().try_for_each(|&value| operand(cx, value).map(drop))?;
            Err(cx.hand_over("_decimal_functions", concat!("decimal_", $name), &operands))
        })
    };
}

pub(in crate::builtins::numbers) const NATIVES: &[Native] = &[
    Native::new("decimal.Decimal.adjusted", "self, /", |cx, args| {
        let number = operand(cx, args[0])?;
        Ok(Value::int(if number.is_finite() { number.adjusted(cx)? } else { 0 }))
    }),
    Native::new("decimal.Decimal.as_tuple", "self, /", as_tuple),
    in_prelude!("compare", "self, /, other, context=", 2),
    Native::new("decimal.Decimal.copy_abs", "self, /", |cx, args| with_sign(cx, args, false)),
    Native::new("decimal.Decimal.copy_negate", "self, /", |cx, args| {
        with_sign(cx, args, !operand(cx, args[0])?.negative)
    }),
    contextual!("copy_sign", "self, /, other, context=", 2, |cx, args| with_sign(
        cx,
        args,
        operand(cx, args[1])?.negative
    )),
    in_prelude!("exp", "self, /, context=", 1),
    contextual!("fma", "self, /, other, third, context=", 3, fma),
    Native::new("decimal.Decimal.is_finite", "self, /", |cx, args| test(cx, args, Decimal::is_finite)),
    Native::new("decimal.Decimal.is_infinite", "self, /", |cx, args| {
        test(cx, args, |x| x.class == Class::Infinite)
    }),
    Native::new("decimal.Decimal.is_nan", "self, /", |cx, args| test(cx, args, Decimal::is_nan)),
    in_prelude!("is_normal", "self, /, context=", 1),
    Native::new("decimal.Decimal.is_qnan", "self, /", |cx, args| test(cx, args, |x| x.class == Class::Nan)),
    Native::new("decimal.Decimal.is_signed", "self, /", |cx, args| test(cx, args, |x| x.negative)),
    Native::new("decimal.Decimal.is_snan", "self, /", |cx, args| {
        test(cx, args, |x| x.class == Class::SignalingNan)
    }),
    Native::new("decimal.Decimal.is_zero", "self, /", |cx, args| test(cx, args, Decimal::is_zero)),
    in_prelude!("ln", "self, /, context=", 1),
    in_prelude!("log10", "self, /, context=", 1),
    in_prelude!("max", "self, /, other, context=", 2),
    in_prelude!("min", "self, /, other, context=", 2),
    contextual!("normalize", "self, /, context=", 1, |cx, args| of_one(cx, args, normalize)),
    contextual!("quantize", "self, /, exp, rounding=, context=", 3, quantize),
    in_prelude!("remainder_near", "self, /, other, context=", 2),
    in_prelude!("same_quantum", "self, /, other, context=", 2),
    in_prelude!("scaleb", "self, /, other, context=", 2),
    contextual!("sqrt", "self, /, context=", 1, |cx, args| of_one(cx, args, |calculation, x| calculation
        .square_root(x))),
    contextual!("to_eng_string", "self, /, context=", 1, to_eng_string),
    contextual!("to_integral", "self, /, rounding=, context=", 2, |cx, args| to_integral(cx, args, false)),
    contextual!("to_integral_exact", "self, /, rounding=, context=", 2, |cx, args| to_integral(
        cx, args, true
    )),
    contextual!("to_integral_value", "self, /, rounding=, context=", 2, |cx, args| to_integral(
        cx, args, false
    )),
];

/// The hand-over that makes the context at `last` current while the method runs.
fn under_context(cx: &mut Heap, args: &Args, method: &str, last: usize) -> Res<Signal> {
    let mut arguments = vec![args[last], cx.new_str(method)?];
    arguments.extend((0..last).map(|index| args.get(index).unwrap_or_default()));
    Ok(cx.hand_over("decimal", "_method_within", &arguments))
}

fn test(cx: &Heap, args: &Args, holds: fn(&Decimal) -> bool) -> Res<Value> {
    Ok(Value::bool(holds(cx.object(args[0])?)))
}

fn with_sign(cx: &mut Heap, args: &Args, negative: bool) -> Res<Value> {
    let number = operand(cx, args[0])?.with_sign(negative);
    cx.new_object(number)
}

fn of_one(
    cx: &mut Heap,
    args: &Args,
    work: impl FnOnce(&mut Calculation, &Decimal) -> Res<Decimal>,
) -> Res<Value> {
    calculate(cx, |calculation| work(calculation, &*operand(calculation.cx, args[0])?))
}

fn rounding(calculation: &Calculation, args: &Args, index: usize) -> Res<Rounding> {
    given(calculation.cx, args, index)
        .map_or(Ok(calculation.context.rounding), |name| Rounding::named(calculation.cx, name))
}

fn quantize(cx: &mut Heap, args: &Args) -> Res<Value> {
    of_one(cx, args, |calculation, number| {
        calculation.quantize(number, &*operand(calculation.cx, args[1])?, rounding(calculation, args, 2)?)
    })
}

fn to_integral(cx: &mut Heap, args: &Args, reports: bool) -> Res<Value> {
    of_one(cx, args, |calculation, number| {
        let rounding = rounding(calculation, args, 1)?;
        if !number.is_finite() || number.exponent >= 0 {
            return Ok(calculation.nan(&[number]).unwrap_or_else(|| number.clone()));
        }
        let (whole, conditions) = number.rescaled(calculation.cx, 0, rounding)?;
        calculation.conditions |= if reports { conditions } else { 0 };
        Ok(whole)
    })
}

fn normalize(calculation: &mut Calculation, number: &Decimal) -> Res<Decimal> {
    if let Some(nan) = calculation.nan(&[number]) {
        return Ok(nan);
    }
    let fitted = calculation.fit(number.clone())?;
    if fitted.is_zero() {
        Ok(Decimal { exponent: 0, ..fitted })
    } else {
        fitted.stripped(calculation.cx, calculation.top_exponent())
    }
}

fn fma(cx: &mut Heap, args: &Args) -> Res<Value> {
    of_one(cx, args, |calculation, number| {
        let product = calculation.exact_product(number, &*operand(calculation.cx, args[1])?)?;
        calculation.add(&product, &*operand(calculation.cx, args[2])?)
    })
}

fn to_eng_string(cx: &mut Heap, args: &Args) -> Res<Value> {
    let mut out = String::new();
    text::write(cx, cx.object(args[0])?, true, &mut out)?;
    cx.new_str(out)
}

fn as_tuple(cx: &mut Heap, args: &Args) -> Res<Value> {
    let number = operand(cx, args[0])?.into_owned();
    let exponent = match number.class {
        Class::Finite => Value::int(number.exponent),
        Class::Infinite => cx.new_str("F")?,
        Class::Nan => cx.new_str("n")?,
        Class::SignalingNan => cx.new_str("N")?,
    };
    let parts = [Value::int(number.negative.into()), cx.new_int(number.coefficient.into())?, exponent];
    Err(cx.hand_over("_decimal_functions", "to_tuple", &parts))
}
