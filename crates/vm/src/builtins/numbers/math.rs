//! The functions of `math` that take one or two real numbers.

use alloc::format;
use core::f64::consts::{E, FRAC_2_SQRT_PI, PI, SQRT_2, TAU};

use num_traits::{Signed, ToPrimitive};

use super::functions::overriding;
use crate::{
    builtins::{Args, Native},
    bytecode::UnaryOp,
    engine::{
        Heap, Res, Signal, Ty, Value,
        numbers::{
            arithmetic::unary,
            elementary,
            number::{Number, given, overflow, truncate, zero_division},
        },
    },
};

pub(super) const NATIVES: &[Native] = &[
    Native::new("_numbers.normal_quantile", "p, /", |cx, args| apply(cx, args, normal_quantile)),
    Native::new("math.acos", "x, /", |cx, args| apply(cx, args, elementary::acos)),
    Native::new("math.acosh", "x, /", |cx, args| apply(cx, args, libm::acosh)),
    Native::new("math.asin", "x, /", |cx, args| apply(cx, args, elementary::asin)),
    Native::new("math.asinh", "x, /", |cx, args| apply(cx, args, libm::asinh)),
    Native::new("math.atan", "x, /", |cx, args| apply(cx, args, |x| elementary::atan2(x, 1.0))),
    Native::new("math.atan2", "y, x, /", |cx, args| apply_two(cx, args, elementary::atan2)),
    Native::new("math.atanh", "x, /", |cx, args| apply(cx, args, libm::atanh)),
    Native::new("math.cbrt", "x, /", |cx, args| apply(cx, args, libm::cbrt)),
    Native::new("math.ceil", "x, /", |cx, args| to_integer(cx, args[0], "__ceil__", libm::ceil)),
    Native::new("math.copysign", "x, y, /", |cx, args| apply_two(cx, args, f64::copysign)),
    Native::new("math.cos", "x, /", |cx, args| apply(cx, args, elementary::cos)),
    Native::new("math.cosh", "x, /", |cx, args| apply_growing(cx, args, elementary::cosh)),
    Native::new("math.degrees", "x, /", |cx, args| Ok(Value::float(cx.float(args[0])? * (180.0 / PI)))),
    Native::constant("math.e", |_, _| Ok(Value::float(E))),
    Native::new("math.erf", "x, /", |cx, args| apply(cx, args, libm::erf)),
    Native::new("math.erfc", "x, /", |cx, args| apply(cx, args, libm::erfc)),
    Native::new("math.exp", "x, /", |cx, args| apply_growing(cx, args, elementary::exp)),
    Native::new("math.exp2", "x, /", |cx, args| apply_growing(cx, args, |x| elementary::pow(2.0, x))),
    Native::new("math.expm1", "x, /", |cx, args| apply_growing(cx, args, libm::expm1)),
    Native::new("math.fabs", "x, /", |cx, args| apply(cx, args, f64::abs)),
    Native::new("math.floor", "x, /", |cx, args| to_integer(cx, args[0], "__floor__", libm::floor)),
    Native::new("math.fma", "x, y, z, /", fma),
    Native::new("math.sumprod", "p, q, /", |cx, args| {
        Err(cx.hand_over("_products", "sumprod", &[args[0], args[1]]))
    }),
    Native::new("math.fmod", "x, y, /", |cx, args| apply_two(cx, args, libm::fmod)),
    Native::new("math.frexp", "x, /", frexp),
    Native::new("math.gamma", "x, /", |cx, args| gamma(cx, args, libm::tgamma)),
    Native::constant("math.inf", |_, _| Ok(Value::float(f64::INFINITY))),
    Native::new("math.isclose", "a, b, *, rel_tol=, abs_tol=", isclose),
    Native::new("math.isfinite", "x, /", |cx, args| Ok(Value::bool(cx.float(args[0])?.is_finite()))),
    Native::new("math.isinf", "x, /", |cx, args| Ok(Value::bool(cx.float(args[0])?.is_infinite()))),
    Native::new("math.isnan", "x, /", |cx, args| Ok(Value::bool(cx.float(args[0])?.is_nan()))),
    Native::new("math.ldexp", "x, i, /", ldexp),
    Native::new("math.lgamma", "x, /", |cx, args| gamma(cx, args, libm::lgamma)),
    Native::new("math.log", "x, base=, /", log),
    Native::new("math.log10", "x, /", |cx, args| logarithm(cx, args[0], elementary::log10).map(Value::float)),
    Native::new("math.log1p", "x, /", |cx, args| apply(cx, args, libm::log1p)),
    Native::new("math.log2", "x, /", |cx, args| logarithm(cx, args[0], elementary::log2).map(Value::float)),
    Native::new("math.modf", "x, /", |cx, args| {
        cx.tuple_of(&<[f64; 2]>::from(libm::modf(cx.float(args[0])?)).map(Value::float))
    }),
    Native::constant("math.nan", |_, _| Ok(Value::float(f64::NAN))),
    Native::new("math.nextafter", "x, y, /", |cx, args| {
        Ok(Value::float(libm::nextafter(cx.float(args[0])?, cx.float(args[1])?)))
    }),
    Native::constant("math.pi", |_, _| Ok(Value::float(PI))),
    Native::new("math.pow", "x, y, /", |cx, args| apply_two(cx, args, elementary::pow)),
    Native::new("math.radians", "x, /", |cx, args| apply(cx, args, |x| x * (PI / 180.0))),
    Native::new("math.remainder", "x, y, /", |cx, args| apply_two(cx, args, libm::remainder)),
    Native::new("math.sin", "x, /", |cx, args| apply(cx, args, elementary::sin)),
    Native::new("math.sinh", "x, /", |cx, args| apply_growing(cx, args, libm::sinh)),
    Native::new("math.sqrt", "x, /", |cx, args| apply(cx, args, libm::sqrt)),
    Native::new("math.tan", "x, /", |cx, args| apply(cx, args, elementary::tan)),
    Native::new("math.tanh", "x, /", |cx, args| apply(cx, args, elementary::tanh)),
    Native::constant("math.tau", |_, _| Ok(Value::float(TAU))),
    Native::new("math.trunc", "x, /", |cx, args| to_integer(cx, args[0], "__trunc__", libm::trunc)),
    Native::new("math.ulp", "x, /", |cx, args| apply(cx, args, ulp)),
];

#[cold]
fn domain_error() -> Signal {
    Signal::value_error("math domain error")
}

/// A NaN or an infinity that didn't come in as an operand is an error.
#[inline]
fn checked(result: f64, operands: &[f64], overflows: bool) -> Res<f64> {
    if result.is_finite() {
        Ok(result)
    } else if result.is_nan() {
        if operands.iter().any(|x| x.is_nan()) { Ok(result) } else { Err(domain_error()) }
    } else if operands.iter().all(|x| x.is_finite()) {
        Err(if overflows { overflow("math range error") } else { domain_error() })
    } else {
        Ok(result)
    }
}

#[inline]
fn apply(cx: &Heap, args: &Args, function: impl Fn(f64) -> f64) -> Res<Value> {
    let x = cx.float(args[0])?;
    checked(function(x), &[x], false).map(Value::float)
}

/// For a function that is infinite only because floats run out.
fn apply_growing(cx: &Heap, args: &Args, function: fn(f64) -> f64) -> Res<Value> {
    let x = cx.float(args[0])?;
    checked(function(x), &[x], true).map(Value::float)
}

fn apply_two(cx: &Heap, args: &Args, function: fn(f64, f64) -> f64) -> Res<Value> {
    let (x, y) = (cx.float(args[0])?, cx.float(args[1])?);
    checked(function(x, y), &[x, y], x != 0.0).map(Value::float)
}

fn gamma(cx: &Heap, args: &Args, function: fn(f64) -> f64) -> Res<Value> {
    let x = cx.float(args[0])?;
    if x <= 0.0 && x % 1.0 == 0.0 { Err(domain_error()) } else { apply_growing(cx, args, function) }
}

fn to_integer(cx: &mut Heap, value: Value, method: &str, round: fn(f64) -> f64) -> Res<Value> {
    if let Some(method) = overriding(cx, value, method)? {
        return Err(cx.tail_call(method, &[value], &[]));
    }
    match Number::of(cx, value) {
        Some(Number::Small(_) | Number::Big(_)) => Ok(unary(cx, UnaryOp::Pos, value)?.unwrap_or_default()),
        None if method == "__trunc__" => {
            Err(Signal::type_error(format!("type {} doesn't define __trunc__ method", cx.type_name(value))))
        }
        _ => truncate(cx, round(cx.float(value)?)),
    }
}

/// Also of an integer that is too large to be a float.
fn logarithm(cx: &Heap, value: Value, function: fn(f64) -> f64) -> Res<f64> {
    if let Some(Number::Big(number)) = Number::of(cx, value)
        && number.bits() >= 1024
    {
        if number.is_negative() {
            return Err(domain_error());
        }
        let leading = (number >> (number.bits() - 64)).to_f64().unwrap_or(1.0);
        return Ok(function(libm::scalbn(leading, -64)) + function(2.0) * number.bits() as f64);
    }
    let x = cx.float(value)?;
    checked(function(x), &[x], false)
}

fn log(cx: &mut Heap, args: &Args) -> Res<Value> {
    let natural = logarithm(cx, args[0], elementary::ln)?;
    match args.get(1).map(|base| logarithm(cx, base, elementary::ln)).transpose()? {
        Some(0.0) => Err(zero_division("float division by zero")),
        scale => Ok(Value::float(natural / scale.unwrap_or(1.0))),
    }
}

fn frexp(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (fraction, exponent) = libm::frexp(cx.float(args[0])?);
    cx.tuple_of(&[Value::float(fraction), Value::int(exponent.into())])
}

fn ldexp(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (x, exponent) = (cx.float(args[0])?, cx.clamped_int(args[1])?.clamp(-5000, 5000));
    checked(libm::scalbn(x, exponent as i32), &[x], true).map(Value::float)
}

fn isclose(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (a, b) = (cx.float(args[0])?, cx.float(args[1])?);
    let tolerance = |index, default| given(cx, args, index).map_or(Ok(default), |value| cx.float(value));
    let (relative, absolute) = (tolerance(2, 1e-9)?, tolerance(3, 0.0)?);
    if relative < 0.0 || absolute < 0.0 {
        return Err(Signal::value_error("tolerances must be non-negative"));
    }
    let allowed = absolute.max(relative * a.abs().max(b.abs()));
    Ok(Value::bool(a == b || (a.is_finite() && b.is_finite() && (a - b).abs() <= allowed)))
}

fn ulp(x: f64) -> f64 {
    match x.abs() {
        f64::INFINITY => f64::INFINITY,
        f64::MAX => f64::MAX - f64::MAX.next_down(),
        size => size.next_up() - size,
    }
}

/// The inverse of the standard normal distribution function, by Newton's method.
fn normal_quantile(p: f64) -> f64 {
    let tail = p.min(1.0 - p);
    let density = |x: f64| libm::exp(-x * x / 2.0) * FRAC_2_SQRT_PI / (2.0 * SQRT_2);
    let mut x = libm::sqrt(-2.0 * libm::log(2.0 * tail)).abs();
    for _ in 0..12 {
        x += if tail > 0.25 {
            ((0.5 - tail) - libm::erf(x / SQRT_2) / 2.0) / density(x)
        } else {
            // The logarithm of the tail is nearly a parabola, where the tail itself is too flat to converge.
            let beyond = libm::erfc(x / SQRT_2) / 2.0;
            libm::log1p((beyond - tail) / tail) * beyond / density(x)
        };
    }
    x.copysign(p - 0.5)
}

fn fma(cx: &mut Heap, args: &Args) -> Res<Value> {
    let operands = [cx.float(args[0])?, cx.float(args[1])?, cx.float(args[2])?];
    match libm::fma(operands[0], operands[1], operands[2]) {
        result if result.is_nan() && !operands.iter().any(|x| x.is_nan()) => {
            Err(Signal::value_error("invalid operation in fma"))
        }
        result if result.is_infinite() && operands.iter().all(|x| x.is_finite()) => {
            Err(Signal::error(Ty::OverflowError, "overflow in fma"))
        }
        result => Ok(Value::float(result)),
    }
}
