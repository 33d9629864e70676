//! Making a decimal, its operators, and its conversions to other numbers.

use alloc::{format, string::String};

use num_bigint::BigInt;

use super::{
    Class, Decimal, big,
    calculation::{Calculation, calculate},
    conditions::FLOAT_OPERATION,
    context::record,
    modular, padded,
    rounding::Rounding,
    text,
};
use crate::{
    builtins::{
        Args, Native,
        numbers::{convert::numeral, methods::new_ratio},
    },
    engine::{
        Heap, Res, Signal, Value, View,
        numbers::number::{given, overflow},
    },
};

pub(in crate::builtins::numbers) const NATIVES: &[Native] = &[
    Native::new("decimal.Decimal", "value=, context=", decimal),
    Native::new("decimal.Decimal.__abs__", "self, /", |cx, args| signed(cx, args, |_| false)),
    Native::new("decimal.Decimal.__add__", "self, other, /", |cx, args| operate(cx, args[0], args[1], ADD)),
    Native::new("decimal.Decimal.__ceil__", "self, /", |cx, args| to_int(cx, args, Rounding::Ceiling)),
    Native::new("decimal.Decimal.__divmod__", "self, other, /", |cx, args| divmod(cx, args[0], args[1])),
    Native::new("decimal.Decimal.__float__", "self, /", to_float),
    Native::new("decimal.Decimal.__floor__", "self, /", |cx, args| to_int(cx, args, Rounding::Floor)),
    Native::new("decimal.Decimal.__floordiv__", "self, other, /", |cx, args| {
        operate(cx, args[0], args[1], WHOLE)
    }),
    Native::new("decimal.Decimal.__format__", "self, spec, /", |cx, args| {
        cx.new_str(text::format(cx, args[0], cx.str(args[1])?)?)
    }),
    Native::new("decimal.Decimal.__int__", "self, /", |cx, args| to_int(cx, args, Rounding::Down)),
    Native::new("decimal.Decimal.__mod__", "self, other, /", |cx, args| operate(cx, args[0], args[1], REST)),
    Native::new("decimal.Decimal.__mul__", "self, other, /", |cx, args| {
        operate(cx, args[0], args[1], MULTIPLY)
    }),
    Native::new("decimal.Decimal.__neg__", "self, /", |cx, args| signed(cx, args, |negative| !negative)),
    Native::new("decimal.Decimal.__pos__", "self, /", |cx, args| signed(cx, args, |negative| negative)),
    Native::new("decimal.Decimal.__pow__", "self, other, /", |cx, args| power(cx, args[0], args[1])),
    Native::new("decimal.Decimal.__radd__", "self, other, /", |cx, args| operate(cx, args[1], args[0], ADD)),
    Native::new("decimal.Decimal.__rdivmod__", "self, other, /", |cx, args| divmod(cx, args[1], args[0])),
    Native::new("decimal.Decimal.__rfloordiv__", "self, other, /", |cx, args| {
        operate(cx, args[1], args[0], WHOLE)
    }),
    Native::new("decimal.Decimal.__rmod__", "self, other, /", |cx, args| operate(cx, args[1], args[0], REST)),
    Native::new("decimal.Decimal.__rmul__", "self, other, /", |cx, args| {
        operate(cx, args[1], args[0], MULTIPLY)
    }),
    Native::new("decimal.Decimal.__round__", "self, ndigits=, /", round),
    Native::new("decimal.Decimal.__rpow__", "self, other, /", |cx, args| power(cx, args[1], args[0])),
    Native::new("decimal.Decimal.__rsub__", "self, other, /", |cx, args| {
        operate(cx, args[1], args[0], SUBTRACT)
    }),
    Native::new("decimal.Decimal.__rtruediv__", "self, other, /", |cx, args| {
        operate(cx, args[1], args[0], DIVIDE)
    }),
    Native::new("decimal.Decimal.__sub__", "self, other, /", |cx, args| {
        operate(cx, args[0], args[1], SUBTRACT)
    }),
    Native::new("decimal.Decimal.__truediv__", "self, other, /", |cx, args| {
        operate(cx, args[0], args[1], DIVIDE)
    }),
    Native::new("decimal.Decimal.__trunc__", "self, /", |cx, args| to_int(cx, args, Rounding::Down)),
    Native::new("decimal.Decimal.as_integer_ratio", "self, /", as_integer_ratio),
    Native::new("decimal.Decimal.from_float", "f, /", |cx, args| {
        match (cx.view(args[0]), Decimal::operand(cx, args[0])) {
            (View::Float(number), _) => cx.new_object(Decimal::from_float(cx, number)?),
            (View::Object(_), _) | (_, None) => Err(Signal::type_error("argument must be int or float")),
            (_, Some(integer)) => cx.new_object(integer.into_owned()),
        }
    }),
];

type Operation = fn(&mut Calculation, &Decimal, &Decimal) -> Res<Decimal>;

const ADD: Operation = |calculation, a, b| calculation.add(a, b);
const SUBTRACT: Operation = |calculation, a, b| calculation.subtract(a, b);
const MULTIPLY: Operation = |calculation, a, b| calculation.multiply(a, b);
const DIVIDE: Operation = |calculation, a, b| calculation.divide(a, b);
const WHOLE: Operation = |calculation, a, b| calculation.divide_whole(a, b);
const REST: Operation = |calculation, a, b| calculation.remainder(a, b);

/// A decimal, or an integer as one.
pub(super) fn operand(cx: &Heap, value: Value) -> Res<alloc::borrow::Cow<'_, Decimal>> {
    let number = Decimal::operand(cx, value).ok_or_else(|| {
        Signal::type_error(format!("conversion from {} to Decimal is not supported", cx.type_name(value)))
    })?;
    cx.charge(number.coefficient.bits() as usize / 64).map(|()| number)
}

fn decimal(cx: &mut Heap, args: &Args) -> Res<Value> {
    let value = args.get(0).unwrap_or(Value::int(0));
    if let Some(context) = given(cx, args, 1) {
        return Err(cx.hand_over(
            "decimal",
            "_within",
            &[context, Value::ty(crate::engine::Ty::Decimal), value],
        ));
    }
    let number = match cx.view(value) {
        View::Str(_) => text::parse(cx, &numeral(cx, value)?.unwrap_or_default())?,
        View::Float(number) => {
            record(cx, FLOAT_OPERATION)?;
            Ok(Decimal::from_float(cx, number)?)
        }
        View::List(_) | View::Tuple(_) => {
            return Err(cx.hand_over("_decimal_functions", "from_tuple", &[value]));
        }
        _ => Ok(operand(cx, value)?.into_owned()),
    };
    match number {
        Ok(number) => cx.new_object(number),
        Err(condition) => calculate(cx, |calculation| Ok(calculation.invalid(condition))),
    }
}

fn are_operands(cx: &Heap, values: [Value; 2]) -> bool {
    let is_integer = |value| matches!(cx.view(value), View::Bool(_) | View::Int(_) | View::Big(_));
    values.into_iter().all(|value| cx.downcast::<Decimal>(value).is_some() || is_integer(value))
}

fn operate(cx: &mut Heap, a: Value, b: Value, operation: Operation) -> Res<Value> {
    if !are_operands(cx, [a, b]) {
        return Ok(Value::NOT_IMPLEMENTED);
    }
    calculate(cx, |calculation| {
        operation(calculation, &*operand(calculation.cx, a)?, &*operand(calculation.cx, b)?)
    })
}

fn divmod(cx: &mut Heap, a: Value, b: Value) -> Res<Value> {
    if !are_operands(cx, [a, b]) {
        return Ok(Value::NOT_IMPLEMENTED);
    }
    let mut rest = Decimal::special(false, Class::Nan);
    let quotient = calculate(cx, |calculation| {
        let (a, b) = (operand(calculation.cx, a)?, operand(calculation.cx, b)?);
        rest = calculation.remainder(&a, &b)?;
        calculation.divide_whole(&a, &b)
    })?;
    let pair = [quotient, cx.new_object(rest)?];
    cx.tuple_of(&pair)
}

fn power(cx: &mut Heap, base: Value, power: Value) -> Res<Value> {
    if !are_operands(cx, [base, power]) {
        return Ok(Value::NOT_IMPLEMENTED);
    }
    calculate(cx, |calculation| {
        let cx = calculation.cx;
        let simple = calculation.simple_power(&*operand(cx, base)?, &*operand(cx, power)?)?;
        simple.ok_or_else(|| cx.hand_over("_decimal_functions", "power", &[base, power]))
    })
}

fn signed(cx: &mut Heap, args: &Args, sign: fn(bool) -> bool) -> Res<Value> {
    calculate(cx, |calculation| {
        let number = operand(calculation.cx, args[0])?;
        calculation.signed(&number, sign(number.negative))
    })
}

fn finite<'a>(cx: &'a Heap, value: Value, wanted: &str) -> Res<&'a Decimal> {
    let number = cx.object::<Decimal>(value)?;
    match number.class {
        Class::Finite => Ok(number),
        Class::Infinite => Err(overflow(&format!("cannot convert Infinity to {wanted}"))),
        _ => Err(Signal::value_error(format!("cannot convert NaN to {wanted}"))),
    }
}

fn to_int(cx: &mut Heap, args: &Args, rounding: Rounding) -> Res<Value> {
    let (whole, _) = finite(cx, args[0], "integer")?.rescaled(cx, 0, rounding)?;
    cx.new_int(whole.scaled_to(cx, 0)?)
}

fn to_float(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (number, mut digits) = (cx.object::<Decimal>(args[0])?, String::new());
    big::write_digits(cx, &number.coefficient, 0, &mut digits)?;
    let size = match number.class {
        Class::Finite => format!("{digits}e{}", number.exponent).parse().unwrap_or(f64::NAN),
        Class::Infinite => f64::INFINITY,
        Class::Nan => f64::NAN,
        Class::SignalingNan => return Err(Signal::value_error("cannot convert signaling NaN to float")),
    };
    Ok(Value::float(if number.negative { -size } else { size }))
}

fn round(cx: &mut Heap, args: &Args) -> Res<Value> {
    let Some(places) = args.get(1) else { return to_int(cx, args, Rounding::HalfEven) };
    let exponent =
        cx.int(places)?.saturating_neg().clamp(-3 * super::MOST_EXPONENT, 3 * super::MOST_EXPONENT);
    calculate(cx, |calculation| {
        let (number, rounding) = (operand(calculation.cx, args[0])?, calculation.context.rounding);
        calculation.quantize(&number, &Decimal::finite(false, 1_u8.into(), exponent), rounding)
    })
}

fn as_integer_ratio(cx: &mut Heap, args: &Args) -> Res<Value> {
    let number = finite(cx, args[0], "integer ratio")?;
    let exponent = if number.is_zero() { 0 } else { number.exponent.min(0) };
    let (top, bottom) = (number.scaled_to(cx, exponent)?, padded(cx, &1_u8.into(), -exponent)?);
    let common = BigInt::from(modular::gcd(cx, top.magnitude().clone(), bottom.clone())?);
    let ratio = (big::divide_floor(cx, &top, &common)?.0, big::divide_floor(cx, &bottom.into(), &common)?.0);
    new_ratio(cx, ratio)
}
