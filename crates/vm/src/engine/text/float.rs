//! Floats as text: the shortest form that reads back, and the `e`, `f` and `g` presentations.

use alloc::string::String;
use core::fmt::Write;
use core::iter::repeat_n;

use compact_str::CompactString;

/// No float has more decimal places, or more significant digits, than this: beyond it come only zeros.
const EXACT_DIGITS: usize = 1100;

/// Appends `repr(x)`.
pub fn write_float(out: &mut String, x: f64) {
    if !x.is_finite() {
        out.push_str(if x.is_nan() {
            "nan"
        } else if x > 0.0 {
            "inf"
        } else {
            "-inf"
        });
        return;
    }
    let mut buffer = ryu::Buffer::new();
    let text = buffer.format_finite(x);
    // Within this range ryu and Python both write positional notation.
    if x == 0.0 || (1e-4..1e16).contains(&x.abs()) {
        out.push_str(text);
        return;
    }
    if x < 0.0 {
        out.push('-');
    }
    let (digits, exponent) = significant_digits(text);
    write_scientific(out, digits.trim_end_matches('0'), exponent, false);
}

/// The digits of a number from its first that isn't zero, and the power of ten of that first digit.
fn significant_digits(text: &str) -> (CompactString, i32) {
    let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let mantissa = mantissa.trim_start_matches('-');
    let whole = mantissa.find('.').unwrap_or(mantissa.len());
    let digits = mantissa.chars().filter(char::is_ascii_digit);
    let zeros = digits.clone().take_while(|&digit| digit == '0').count();
    (digits.skip(zeros).collect(), exponent.parse().unwrap_or(0) + whole as i32 - 1 - zeros as i32)
}

/// The first `count` digits of `x`, correctly rounded, and the power of ten of the first.
fn rounded_digits(x: f64, count: usize) -> (CompactString, i32) {
    let mut text = CompactString::default();
    let _ = write!(text, "{x:.*e}", (count - 1).min(EXACT_DIGITS));
    let (mut digits, exponent) =
        if x == 0.0 { (CompactString::default(), 0) } else { significant_digits(&text) };
    digits.extend(repeat_n('0', count - digits.len()));
    (digits, exponent)
}

fn write_scientific(out: &mut String, digits: &str, exponent: i32, keep_point: bool) {
    let (first, rest) = digits.split_at(digits.len().min(1));
    out.push_str(first);
    if keep_point || !rest.is_empty() {
        out.push('.');
    }
    let _ = write!(out, "{rest}e{exponent:+03}");
}

/// Appends finite, non-negative `x` in the `e` presentation.
pub fn write_exponent(out: &mut String, x: f64, places: usize, keep_point: bool) {
    let (digits, exponent) = rounded_digits(x, places + 1);
    write_scientific(out, &digits, exponent, keep_point);
}

/// Appends finite, non-negative `x` in the `f` presentation.
pub fn write_fixed(out: &mut String, x: f64, places: usize, keep_point: bool) {
    if let Some(scaled) = scale_exactly(x, places) {
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(scaled);
        let (whole, fraction) = digits.split_at(digits.len().saturating_sub(places));
        out.push_str(if whole.is_empty() { "0" } else { whole });
        if places > 0 {
            out.push('.');
            (fraction.len()..places).for_each(|_| out.push('0'));
            out.push_str(fraction);
        }
    } else {
        let _ = write!(out, "{x:.*}", places.min(EXACT_DIGITS));
        out.extend(repeat_n('0', places.saturating_sub(EXACT_DIGITS)));
    }
    if keep_point && places == 0 {
        out.push('.');
    }
}

/// `x * 10^places` rounded half to even, when integer arithmetic can compute it without error.
fn scale_exactly(x: f64, places: usize) -> Option<u64> {
    let power = 10u64.checked_pow(u32::try_from(places).ok()?)?;
    let bits = x.to_bits();
    // x is mantissa / 2^shift.
    let shift = 1075u32.checked_sub((bits >> 52) as u32).filter(|&shift| shift > 0)?;
    if shift >= 128 {
        return Some(0);
    }
    let mantissa = bits & ((1 << 52) - 1) | 1 << 52;
    let product = u128::from(mantissa) * u128::from(power);
    let (quotient, remainder, half) = (product >> shift, product & ((1 << shift) - 1), 1 << (shift - 1));
    u64::try_from(quotient + u128::from(remainder > half || (remainder == half && quotient & 1 == 1))).ok()
}

/// Appends finite, non-negative `x` in the `g` presentation. With `like_repr` it is the presentation of a spec
/// that has a precision and no type, in which positional notation always has a digit after the point.
pub fn write_general(out: &mut String, x: f64, precision: usize, keep_zeros: bool, like_repr: bool) {
    let precision = precision.max(1);
    let (digits, exponent) = rounded_digits(x, precision);
    let digits =
        if keep_zeros || x == 0.0 && precision == 1 { &digits } else { digits.trim_end_matches('0') };
    if exponent < -4 || i64::from(exponent) >= precision as i64 - i64::from(like_repr) {
        return write_scientific(out, digits, exponent, keep_zeros);
    }
    let whole_length = usize::try_from(exponent + 1).unwrap_or(0);
    let (whole, fraction) = digits.split_at(whole_length.min(digits.len()));
    out.push_str(whole);
    out.extend(repeat_n('0', whole_length.max(1) - whole.len()));
    if keep_zeros || like_repr || !fraction.is_empty() {
        out.push('.');
    }
    out.extend(repeat_n('0', usize::try_from(-exponent - 1).unwrap_or(0)));
    out.push_str(if like_repr && fraction.is_empty() { "0" } else { fraction });
}
