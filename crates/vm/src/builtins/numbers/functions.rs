//! The global functions of numbers.

use alloc::{format, string::String};

use num_bigint::BigInt;
use num_traits::{Signed, Zero};

use super::modular;
use crate::{
    builtins::{Args, Native},
    bytecode::{BinaryOp, UnaryOp},
    engine::{
        Heap, Res, Signal, Value,
        numbers::{
            arithmetic::{binary, float_divmod, unary},
            big,
            number::{Number, given, index, overflow, truncate, zero_division},
        },
    },
};

pub(super) const NATIVES: &[Native] = &[
    Native::new("abs", "x, /", abs),
    Native::new("bin", "number, /", |cx, args| in_radix(cx, args[0], 2, "0b")),
    Native::new("divmod", "x, y, /", divmod),
    Native::new("hex", "number, /", |cx, args| in_radix(cx, args[0], 16, "0x")),
    Native::new("oct", "number, /", |cx, args| in_radix(cx, args[0], 8, "0o")),
    Native::new("pow", "base, exp, mod=", pow),
    Native::new("round", "number, ndigits=", round),
];

/// The special method of this name, unless the value is a plain bool, integer or float.
pub fn overriding(cx: &mut Heap, value: Value, name: &str) -> Res<Option<Value>> {
    if Number::of(cx, value).is_some() && cx.identical(cx.plain(value), value) {
        return Ok(None);
    }
    let name = cx.intern(name)?;
    Ok(cx.special(value, name))
}

fn abs(cx: &mut Heap, args: &Args) -> Res<Value> {
    if let Some(method) = overriding(cx, args[0], "__abs__")? {
        return Err(cx.tail_call(method, &[args[0]], &[]));
    }
    let negative = match Number::of(cx, args[0]) {
        Some(Number::Float(number)) => return Ok(Value::float(number.abs())),
        Some(Number::Small(number)) => number < 0,
        Some(Number::Big(number)) => number.is_negative(),
        None => false,
    };
    unary(cx, if negative { UnaryOp::Neg } else { UnaryOp::Pos }, args[0])?
        .ok_or_else(|| Signal::type_error(format!("bad operand type for abs(): '{}'", cx.type_name(args[0]))))
}

fn in_radix(cx: &mut Heap, value: Value, radix: u32, prefix: &str) -> Res<Value> {
    let number = index(cx, value)?;
    cx.reserve(2 * number.bits() as usize)?;
    cx.charge(number.bits() as usize / 4)?;
    let sign = if number.is_negative() { "-" } else { "" };
    let text = format!("{sign}{prefix}{}", number.magnitude().to_str_radix(radix));
    cx.new_str(text)
}

fn divmod(cx: &mut Heap, args: &Args) -> Res<Value> {
    let pair = match (Number::of(cx, args[0]), Number::of(cx, args[1])) {
        (Some(Number::Small(a)), Some(Number::Small(b))) if b > 0 => {
            [a.div_euclid(b), a.rem_euclid(b)].map(Value::int)
        }
        (Some(a), Some(b)) => match (a.integer(), b.integer()) {
            (Some(_), Some(b)) if b.is_zero() => {
                return Err(zero_division("integer division or modulo by zero"));
            }
            (Some(a), Some(b)) => {
                let (quotient, rest) = big::divide_floor(cx, &a, &b)?;
                [cx.new_int(quotient)?, cx.new_int(rest)?]
            }
            _ if b.float()? == 0.0 => return Err(zero_division("float divmod()")),
            _ => <[f64; 2]>::from(float_divmod(a.float()?, b.float()?)).map(Value::float),
        },
        _ => return Err(cx.hand_over("_number_protocols", "divmod_objects", &[args[0], args[1]])),
    };
    cx.tuple_of(&pair)
}

fn pow(cx: &mut Heap, args: &Args) -> Res<Value> {
    let Some(modulus) = given(cx, args, 2) else {
        return binary(cx, BinaryOp::Pow, args[0], args[1])?
            .ok_or_else(|| cx.hand_over("_number_protocols", "power", &[args[0], args[1]]));
    };
    let operands = [args[0], args[1], modulus];
    let [Some(base), Some(exponent), Some(modulus)] = operands.map(|value| Number::of(cx, value)?.integer())
    else {
        return Err(cx.hand_over("_number_protocols", "modular_power", &operands));
    };
    let result = modular::power(cx, &base, &exponent, &modulus)?;
    cx.new_int(result)
}

fn round(cx: &mut Heap, args: &Args) -> Res<Value> {
    let places = given(cx, args, 1);
    if let Some(method) = overriding(cx, args[0], "__round__")? {
        let arguments = [args[0], places.unwrap_or_default()];
        return Err(cx.tail_call(method, &arguments[..1 + usize::from(places.is_some())], &[]));
    }
    let Some(number) = Number::of(cx, args[0]) else {
        return Err(Signal::type_error(format!(
            "type {} doesn't define __round__ method",
            cx.type_name(args[0])
        )));
    };
    match (number, places.map(|places| cx.clamped_int(places)).transpose()?) {
        (Number::Float(number), None) => truncate(cx, libm::rint(number)),
        (Number::Float(number), Some(places)) => round_float(cx, number, places).map(Value::float),
        (_, Some(places @ ..0)) => {
            let rounded = round_integer(cx, &*index(cx, args[0])?, places.unsigned_abs())?;
            cx.new_int(rounded)
        }
        _ => Ok(unary(cx, UnaryOp::Pos, args[0])?.unwrap_or_default()),
    }
}

/// The nearest multiple of ten to the power of `zeros`.
fn round_integer(cx: &Heap, number: &BigInt, zeros: u64) -> Res<BigInt> {
    if zeros > number.bits() / 3 + 1 {
        return Ok(BigInt::zero());
    }
    let unit = big::power_of_ten(cx, zeros)?.into();
    big::multiply(cx, &big::divide_to_even(cx, number, &unit)?, &unit)
}

/// Rounds the exact decimal value of a float, so 2.675, which is stored as a little less, goes to 2.67.
fn round_float(cx: &Heap, number: f64, places: i64) -> Res<f64> {
    if !number.is_finite() || places > 330 {
        return Ok(number);
    }
    if (0..=18).contains(&places) {
        // Away from a tie, the error in scaling can't change the result.
        let scale = 10_i64.pow(places as u32) as f64;
        let (scaled, whole) = (number * scale, libm::rint(number * scale));
        if scaled.abs() < 1e12 && (scaled - whole).abs() < 0.499 {
            return Ok(whole / scale);
        }
    }
    let text = if places >= 0 {
        cx.charge(100 + 20 * places as usize)?;
        format!("{number:.*}", places as usize)
    } else {
        let (top, bottom) = crate::engine::numbers::number::float_ratio(number)?;
        let zeros = places.unsigned_abs().min(400);
        let mut digits = String::new();
        let units = big::divide_to_even(cx, &top, &(bottom * BigInt::from(big::power_of_ten(cx, zeros)?)))?;
        big::write_big(cx, &units, &mut digits)?;
        format!("{digits}e{zeros}")
    };
    let rounded = text.parse::<f64>().ok().filter(|rounded| rounded.is_finite());
    rounded
        .map(|rounded| rounded.copysign(number))
        .ok_or_else(|| overflow("rounded value too large to represent"))
}
