//! `int()` and `float()`.

use alloc::{borrow::Cow, format, string::String, vec::Vec};

use num_bigint::{BigInt, Sign};
use tidegate_capability::Limit;

use super::functions::overriding;
use crate::{
    builtins::{Args, Native},
    bytecode::UnaryOp,
    engine::{
        Heap, Res, Signal, Value, View,
        numbers::{
            arithmetic::unary,
            big,
            number::{Number, truncate},
        },
        text::{characters::decimal_value, quote::quote_str},
    },
};

pub(super) const NATIVES: &[Native] =
    &[Native::new("float", "x=, /", float), Native::new("int", "x=, /, base=", int)];

/// The text of a string or of bytes, trimmed and with its digits in ASCII; `None` for any other value.
pub fn numeral(cx: &Heap, value: Value) -> Res<Option<Cow<'_, str>>> {
    let text = match cx.view(value) {
        View::Str(text) => text,
        View::Bytes(_) | View::Object(_) => match cx.bytes(value) {
            Ok(bytes) => str::from_utf8(bytes).ok().filter(|text| text.is_ascii()).unwrap_or("?"),
            Err(_) => return Ok(None),
        },
        _ => return Ok(None),
    };
    // Reading can't be interrupted, so a text that is too long for any number is judged by its start.
    if text.len() as u64 > cx.limits().integer_bits.max(1 << 21) + 64 {
        let is_numeric = text.bytes().skip(2).take(64).all(|byte| byte.is_ascii_hexdigit());
        return if is_numeric { Err(Signal::limit(Limit::IntegerBits)) } else { Ok(Some("?".into())) };
    }
    cx.reserve(2 * text.len())?;
    cx.charge(text.len())?;
    let text = text.trim();
    let plain = |c: char| decimal_value(c).and_then(|digit| char::from_digit(digit, 10)).unwrap_or(c);
    Ok(Some(if text.is_ascii() { text.into() } else { text.chars().map(plain).collect() }))
}

/// Whether the text starts with a minus, and what follows its sign.
pub fn split_sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['+', '-']).unwrap_or(text))
}

fn unreadable(cx: &mut Heap, problem: &str, value: Value, longest: usize) -> Res<Value> {
    let mut shown = String::new();
    let written =
        match cx.exact_str(value).and_then(|text| Some(&text[..text.char_indices().nth(longest)?.0])) {
            Some(start) => quote_str(cx, &mut shown, start),
            None => cx.repr(value, &mut shown),
        };
    match written {
        Err(signal) if signal.needs_script() => {
            return Err(cx.value_error_about(&format!("{problem}: "), value, ""));
        }
        written => written?,
    }
    let end = shown.char_indices().nth(longest).map_or(shown.len(), |(end, _)| end);
    Err(Signal::value_error(format!("{problem}: {}", &shown[..end])))
}

/// The special methods that `float()` tries, or else those that `int()` does.
const fn conversions(float: bool) -> &'static [&'static str] {
    if float { &["__float__", "__index__"] } else { &["__int__", "__index__", "__trunc__"] }
}

/// The first of the conversions that the value has, with its name.
fn conversion_of(cx: &mut Heap, value: Value, float: bool) -> Res<Option<(&'static str, Value)>> {
    for name in conversions(float) {
        if let Some(method) = overriding(cx, value, name)? {
            return Ok(Some((name, method)));
        }
    }
    Ok(None)
}

/// What the value's own conversion returns; else the value.
fn converted<const FLOAT: bool>(cx: &mut Heap, value: Value) -> Res<Value> {
    let Some((_, method)) = conversion_of(cx, value, FLOAT)? else { return Ok(value) };
    match cx.invoke(method, &[value]) {
        Err(signal) if signal.needs_script() => Err(cx.convert(value, method, checked::<FLOAT>)),
        result => checked::<FLOAT>(cx, value, result?),
    }
}

fn checked<const FLOAT: bool>(cx: &mut Heap, value: Value, result: Value) -> Res<Value> {
    let name = conversion_of(cx, value, FLOAT)?.map_or(conversions(FLOAT)[0], |(name, _)| name);
    match (Number::of(cx, result), name == "__float__") {
        (Some(Number::Float(_)), true) | (Some(Number::Small(_) | Number::Big(_)), false) => {
            Ok(cx.plain(result))
        }
        (_, float) => {
            let (wanted, got) = (if float { "float" } else { "int" }, cx.type_name(result));
            Err(Signal::type_error(format!("{name} returned non-{wanted} (type {got})")))
        }
    }
}

fn int(cx: &mut Heap, args: &Args) -> Res<Value> {
    let Some(value) = args.get(0) else {
        return args
            .get(1)
            .map_or(Ok(Value::int(0)), |_| Err(Signal::type_error("int() missing string argument")));
    };
    let base = args.get(1).map(|base| cx.clamped_int(base)).transpose()?;
    if !matches!(base, None | Some(0 | 2..=36)) {
        return Err(Signal::value_error("int() base must be >= 2 and <= 36, or 0"));
    }
    if let Some(text) = numeral(cx, value)? {
        let base = base.unwrap_or(10) as u32;
        if let (10, Ok(small)) = (base, text.parse()) {
            return Ok(Value::int(small));
        }
        return match parse_int(cx, &text, base)? {
            Some(number) => cx.new_int(number),
            None => unreadable(cx, &format!("invalid literal for int() with base {base}"), value, 200),
        };
    }
    if base.is_some() {
        return Err(Signal::type_error("int() can't convert non-string with explicit base"));
    }
    let value = converted::<false>(cx, value)?;
    if let View::Float(number) = cx.view(value) {
        return truncate(cx, number);
    }
    unary(cx, UnaryOp::Pos, value)?.ok_or_else(|| {
        let got = cx.type_name(value);
        Signal::type_error(format!(
            "int() argument must be a string, a bytes-like object or a real number, not '{got}'"
        ))
    })
}

fn parse_int(cx: &Heap, text: &str, base: u32) -> Res<Option<BigInt>> {
    let (negative, text) = split_sign(text);
    let named = match text.as_bytes() {
        [b'0', b'b' | b'B', ..] => 2,
        [b'0', b'o' | b'O', ..] => 8,
        [b'0', b'x' | b'X', ..] => 16,
        _ => 10,
    };
    let radix = if base == 0 { named } else { base };
    let body =
        if radix == named && named != 10 { text[2..].strip_prefix('_').unwrap_or(&text[2..]) } else { text };
    let digits = body.chars().filter(|&c| c != '_').map(|c| c.to_digit(radix).map(|digit| digit as u8));
    let Some(digits) = digits.collect::<Option<Vec<u8>>>() else { return Ok(None) };
    let looks_octal =
        base == 0 && radix == 10 && body.starts_with('0') && digits.iter().any(|&digit| digit != 0);
    if looks_octal || body.split('_').any(str::is_empty) {
        return Ok(None);
    }
    let sign = if negative { Sign::Minus } else { Sign::Plus };
    Ok(Some(BigInt::from_biguint(sign, big::from_digits(cx, &digits, radix)?)))
}

fn float(cx: &mut Heap, args: &Args) -> Res<Value> {
    let Some(value) = args.get(0) else { return Ok(Value::float(0.0)) };
    if let Some(text) = numeral(cx, value)? {
        return match parse_float(&text) {
            Some(number) => Ok(Value::float(number)),
            None => unreadable(cx, "could not convert string to float", value, 100_000),
        };
    }
    let value = converted::<true>(cx, value)?;
    let number = Number::of(cx, value).ok_or_else(|| {
        let got = cx.type_name(value);
        Signal::type_error(format!("float() argument must be a string or a real number, not '{got}'"))
    })?;
    number.float().map(Value::float)
}

fn parse_float(text: &str) -> Option<f64> {
    text.parse().ok().or_else(|| {
        let is_digit = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
        let between_digits =
            text.match_indices('_').all(|(at, _)| is_digit(at.wrapping_sub(1)) && is_digit(at + 1));
        between_digits.then(|| text.replace('_', "").parse().ok())?
    })
}
