//! Decimals from text, and as text.

use alloc::{format, string::String, vec::Vec};
use core::{fmt::Write, iter::repeat_n};

use super::{
    Class, Decimal, MOST_EXPONENT, big,
    conditions::{CONVERSION_SYNTAX, INVALID},
    context::Context,
};
use crate::{
    builtins::numbers::convert::split_sign,
    engine::{Heap, Res, Signal, Value, text::format::parse_spec},
};

/// A few digits, with no more than a sign and a point.
fn parse_amount(text: &str) -> Option<Decimal> {
    let (negative, digits) = split_sign(text);
    let (mut word, mut exponent) = (0_u64, None);
    (digits.len() <= 18 && !matches!(digits, "" | ".")).then_some(())?;
    for (position, byte) in digits.bytes().enumerate() {
        match byte {
            b'0'..=b'9' => word = word * 10 + u64::from(byte - b'0'),
            b'.' if exponent.is_none() => exponent = Some(position as i64 + 1 - digits.len() as i64),
            _ => return None,
        }
    }
    Some(Decimal::finite(negative, word.into(), exponent.unwrap_or(0)))
}

/// The number that the text spells, or the condition that it gives rise to.
pub(super) fn parse(cx: &Heap, text: &str) -> Res<Result<Decimal, u16>> {
    if let Some(amount) = parse_amount(text) {
        return Ok(Ok(amount));
    }
    let text: String = text.chars().filter(|&c| c != '_').map(|c| c.to_ascii_lowercase()).collect();
    let (negative, text) = split_sign(&text);
    let (class, whole, fraction, exponent) = match (text.strip_prefix("nan"), text.strip_prefix("snan")) {
        _ if matches!(text, "inf" | "infinity") => (Class::Infinite, "", "", "0"),
        (Some(payload), _) => (Class::Nan, payload, "", "0"),
        (_, Some(payload)) => (Class::SignalingNan, payload, "", "0"),
        _ => {
            let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
            let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
            (Class::Finite, whole, fraction, exponent)
        }
    };
    let digits: Vec<u8> = whole.bytes().chain(fraction.bytes()).map(|byte| byte.wrapping_sub(b'0')).collect();
    let exponent_digits = split_sign(exponent).1;
    if (class == Class::Finite && digits.is_empty())
        || digits.iter().any(|&digit| digit > 9)
        || exponent_digits.is_empty()
        || !exponent_digits.bytes().all(|byte| byte.is_ascii_digit())
    {
        return Ok(Err(CONVERSION_SYNTAX));
    }
    let Some(exponent) = exponent.parse().ok().filter(|e| (-MOST_EXPONENT..=MOST_EXPONENT).contains(e))
    else {
        return Ok(Err(INVALID));
    };
    let coefficient = big::from_digits(cx, &digits, 10)?;
    Ok(Ok(Decimal { negative, class, coefficient, exponent: exponent - fraction.len() as i64 }))
}

fn digits_of(cx: &Heap, number: &Decimal) -> Res<String> {
    let mut digits = String::new();
    big::write_digits(cx, &number.coefficient, 0, &mut digits).map(|()| digits)
}

/// The name of an infinity or a NaN, without its sign.
fn name(cx: &Heap, number: &Decimal) -> Res<String> {
    let payload = digits_of(cx, number)?;
    let payload = payload.trim_start_matches('0');
    Ok(match number.class {
        Class::Nan => format!("NaN{payload}"),
        Class::SignalingNan => format!("sNaN{payload}"),
        _ => "Infinity".into(),
    })
}

/// Appends digits with the point after `point` of them, with zeros to reach it if it lies outside.
fn write_pointed(cx: &Heap, digits: &str, point: i64, out: &mut String) -> Res<()> {
    let size = digits.len().saturating_add(point.unsigned_abs() as usize);
    cx.reserve(out.len().saturating_add(size.saturating_mul(2)))?;
    cx.charge(size / 2)?;
    let (whole, fraction) = digits.split_at(point.clamp(0, digits.len() as i64) as usize);
    out.push_str(if whole.is_empty() { "0" } else { whole });
    out.extend(repeat_n('0', (point - digits.len() as i64).max(0) as usize));
    if !fraction.is_empty() {
        out.push('.');
        out.extend(repeat_n('0', (-point).max(0) as usize));
        out.push_str(fraction);
    }
    Ok(())
}

/// Appends `str(number)`, or the same with an exponent that is a multiple of three.
pub(super) fn write(cx: &Heap, number: &Decimal, engineering: bool, out: &mut String) -> Res<()> {
    out.push_str(if number.negative { "-" } else { "" });
    if !number.is_finite() {
        out.push_str(&name(cx, number)?);
        return Ok(());
    }
    let digits = digits_of(cx, number)?;
    let natural = number.exponent + digits.len() as i64;
    let point = match engineering {
        _ if number.exponent <= 0 && natural > -6 => natural,
        false => 1,
        true if number.is_zero() => (natural + 1).rem_euclid(3) - 1,
        true => (natural - 1).rem_euclid(3) + 1,
    };
    write_pointed(cx, &digits, point, out)?;
    if point != natural {
        let _ = write!(out, "{}{:+}", if Context::current(cx).capitals { 'E' } else { 'e' }, natural - point);
    }
    Ok(())
}

/// `format(value, spec)`.
pub(super) fn format(cx: &Heap, value: Value, spec: &str) -> Res<String> {
    let invalid = || Signal::value_error("invalid format string");
    let (mut number, context) = (cx.object::<Decimal>(value)?.clone(), Context::current(cx));
    let parsed = parse_spec(cx, value, spec, "");
    let mut spec =
        parsed.map_err(|signal| if signal.is(crate::engine::Ty::ValueError) { invalid() } else { signal })?;
    let kind = spec.kind.unwrap_or(if context.capitals { 'G' } else { 'g' });
    if !"eEfFgGn%".contains(kind) || spec.alternate || spec.grouping == Some('_') {
        return Err(invalid());
    }
    let (mut body, mut out, percent) = (String::new(), String::new(), if kind == '%' { "%" } else { "" });
    if !number.is_finite() {
        spec.zero_pad = false;
        spec.write_number(&mut out, number.negative, "", "", &(name(cx, &number)? + percent));
        return Ok(out);
    }
    number.exponent += if kind == '%' { 2 } else { 0 };
    let (is_fixed, is_scientific) = ("fF%".contains(kind), "eE".contains(kind));
    let places = spec.precision.map(|places| places as i64);
    match places {
        Some(places) if is_fixed => number = number.rescaled(cx, -places, context.rounding)?.0,
        None if is_fixed && number.is_zero() => number.exponent = number.exponent.min(0),
        Some(_) if number.is_zero() => {}
        Some(places) if is_scientific => number = number.with_digits(cx, places + 1, context.rounding)?,
        Some(places) if number.adjusted(cx)? - number.exponent >= places => {
            number = number.with_digits(cx, places.max(1), context.rounding)?;
        }
        _ => {}
    }
    let digits = digits_of(cx, &number)?;
    let natural = number.exponent + digits.len() as i64;
    let point = match places {
        Some(places) if is_scientific && number.is_zero() => 1 - places,
        _ if is_fixed || (!is_scientific && number.exponent <= 0 && natural > -6) => natural,
        _ => 1,
    };
    write_pointed(cx, &digits, point, &mut body)?;
    if is_scientific || point != natural {
        let _ = write!(body, "{}{:+}", if kind.is_ascii_uppercase() { 'E' } else { 'e' }, natural - point);
    }
    body.push_str(percent);
    let (whole, rest) = body.split_at(body.bytes().take_while(u8::is_ascii_digit).count());
    spec.write_number(
        &mut out,
        number.negative && !(spec.no_negative_zero && number.is_zero()),
        "",
        whole,
        rest,
    );
    Ok(out)
}
