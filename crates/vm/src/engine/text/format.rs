//! `format(value, spec)` for the builtin types.

use alloc::format;
use alloc::string::String;

use compact_str::CompactString;
use num_bigint::Sign;

use super::{
    buffer::afford,
    characters::char_of,
    float::{write_exponent, write_fixed, write_float, write_general},
    spec::{Align, Spec},
};
use crate::engine::{Heap, Res, Signal, Value, View};

/// Appends a value of a builtin type, laid out by `spec`.
pub fn format_value(cx: &Heap, value: Value, spec: &str, out: &mut String) -> Res<()> {
    if spec.is_empty() {
        return cx.text(value, out);
    }
    let view = cx.view(value);
    if !matches!(view, View::Str(_) | View::Int(_) | View::Bool(_) | View::Big(_) | View::Float(_)) {
        return Err(Signal::type_error(format!(
            "unsupported format string passed to {}.__format__",
            cx.type_name(value)
        )));
    }
    let spec = parse_spec(cx, value, spec, out)?;
    match (view, spec.kind) {
        (View::Str(text), None | Some('s')) => write_str(cx, text, &spec, out),
        (View::Float(x), None | Some('e' | 'E' | 'f' | 'F' | 'g' | 'G' | 'n' | '%')) => {
            write_real(x, &spec, out);
            Ok(())
        }
        (View::Str(_) | View::Float(_), kind) => Err(unknown_code(cx, value, kind)),
        (_, None | Some('d' | 'n' | 'b' | 'o' | 'x' | 'X' | 'c')) => match spec {
            Spec { precision: Some(_), .. } => Err(not_allowed("Precision", "integer")),
            Spec { no_negative_zero: true, .. } => Err(not_allowed("Negative zero coercion (z)", "integer")),
            Spec { kind: Some('c'), .. } => write_char(cx.int(value)?, &spec, out),
            _ => write_integer(cx, value, &spec, out),
        },
        (_, Some('e' | 'E' | 'f' | 'F' | 'g' | 'G' | '%')) => {
            cx.float(value).map(|x| write_real(x, &spec, out))
        }
        (_, kind) => Err(unknown_code(cx, value, kind)),
    }
}

/// Parses the spec for `value`, and pays for what its width and precision may add to `out`.
#[inline(always)]
pub fn parse_spec(cx: &Heap, value: Value, spec: &str, out: &str) -> Res<Spec> {
    cx.charge(spec.len())?;
    let spec = Spec::parse(spec, || cx.type_name(value).into()).map_err(Signal::value_error)?;
    afford_spec(cx, &spec, out).map(|()| spec)
}

#[inline]
pub fn afford_spec(cx: &Heap, spec: &Spec, out: &str) -> Res<()> {
    // Digits are written once, and copied when they are padded.
    afford(cx, out.len(), spec.extra_bytes().saturating_mul(2))
}

#[cold]
fn unknown_code(cx: &Heap, value: Value, kind: Option<char>) -> Signal {
    let (kind, name) = (kind.unwrap_or(' '), cx.type_name(value));
    Signal::value_error(format!("Unknown format code '{kind}' for object of type '{name}'"))
}

#[cold]
fn not_allowed(what: &str, kind: &str) -> Signal {
    Signal::value_error(format!("{what} not allowed in {kind} format specifier"))
}

fn write_str(cx: &Heap, text: &str, spec: &Spec, out: &mut String) -> Res<()> {
    let refused = match spec {
        Spec { grouping: Some(separator), .. } => {
            return Err(Signal::value_error(format!("Cannot specify '{separator}' with 's'.")));
        }
        Spec { sign: Some(' '), .. } => "Space",
        Spec { sign: Some(_), .. } => "Sign",
        Spec { no_negative_zero: true, .. } => "Negative zero coercion (z)",
        Spec { alternate: true, .. } => "Alternate form (#)",
        Spec { align: Some(Align::AfterSign), .. } => "'=' alignment",
        _ => return afford(cx, out.len(), text.len()).map(|()| spec.write_text(out, text)),
    };
    Err(not_allowed(refused, "string"))
}

fn write_char(code: i64, spec: &Spec, out: &mut String) -> Res<()> {
    if spec.sign.is_some() || spec.alternate {
        let what = if spec.sign.is_some() { "Sign" } else { "Alternate form (#)" };
        return Err(Signal::value_error(format!("{what} not allowed with integer format specifier 'c'")));
    }
    let spec = Spec { align: spec.align.or(Some(Align::Right)), ..*spec };
    spec.write_text(out, char_for_code(code)?.encode_utf8(&mut [0; 4]));
    Ok(())
}

/// The character that the `c` presentation makes of a number.
pub fn char_for_code(code: i64) -> Res<char> {
    if !(0..0x11_0000).contains(&code) {
        return Err(Signal::error(crate::engine::Ty::OverflowError, "%c arg not in range(0x110000)"));
    }
    char_of(code)
}

/// Appends an integer in the base of the spec's type. A precision is the least number of digits.
pub fn write_integer(cx: &Heap, value: Value, spec: &Spec, out: &mut String) -> Res<()> {
    let (radix, prefix) = match spec.kind {
        Some('b') => (2, "0b"),
        Some('o') => (8, "0o"),
        Some('x') => (16, "0x"),
        Some('X') => (16, "0X"),
        _ => (10, ""),
    };
    let (negative, mut digits) = match cx.view(value) {
        View::Big(number) if radix == 10 => {
            let mut text = String::new();
            cx.repr(cx.plain(value), &mut text)?;
            (number.sign() == Sign::Minus, text.trim_start_matches('-').into())
        }
        View::Big(number) => {
            afford(cx, out.len(), number.bits() as usize * 3)?;
            (number.sign() == Sign::Minus, number.magnitude().to_str_radix(radix).into())
        }
        _ => {
            let number = cx.int(value)?;
            let magnitude = number.unsigned_abs();
            let digits = match radix {
                2 => compact_str::format_compact!("{magnitude:b}"),
                8 => compact_str::format_compact!("{magnitude:o}"),
                16 => compact_str::format_compact!("{magnitude:x}"),
                _ => CompactString::new(itoa::Buffer::new().format(magnitude)),
            };
            (number < 0, digits)
        }
    };
    if spec.kind == Some('X') {
        digits.make_ascii_uppercase();
    }
    if let Some(least) = spec.precision {
        digits.insert_str(0, &"0".repeat(least.saturating_sub(digits.len())));
    }
    spec.write_number(out, negative, if spec.alternate { prefix } else { "" }, &digits, "");
    Ok(())
}

pub fn write_real(x: f64, spec: &Spec, out: &mut String) {
    let start = out.len();
    let magnitude = if spec.kind == Some('%') { x.abs() * 100.0 } else { x.abs() };
    let precision = spec.precision.unwrap_or(6);
    match spec.kind {
        _ if !magnitude.is_finite() => write_float(out, magnitude),
        Some('f' | 'F' | '%') => write_fixed(out, magnitude, precision, spec.alternate),
        Some('e' | 'E') => write_exponent(out, magnitude, precision, spec.alternate),
        None if spec.precision.is_none() => {
            write_float(out, magnitude);
            if spec.alternate && !out[start..].contains('.') {
                out.insert(start + 1, '.');
            }
        }
        kind => write_general(out, magnitude, precision, spec.alternate, kind.is_none()),
    }
    match spec.kind {
        Some('%') => out.push('%'),
        Some('E' | 'F' | 'G') => out[start..].make_ascii_uppercase(),
        _ => {}
    }
    let is_zero = || magnitude.is_finite() && !out[start..].contains(|c| matches!(c, '1'..='9'));
    let negative = x.is_sign_negative() && !x.is_nan() && !(spec.no_negative_zero && is_zero());
    if negative || spec.sign.is_some() || spec.grouping.is_some() || spec.width > out.len() - start {
        let body = CompactString::new(&out[start..]);
        out.truncate(start);
        let (digits, rest) = body.split_at(body.bytes().take_while(u8::is_ascii_digit).count());
        spec.write_number(out, negative, "", digits, rest);
    }
}
