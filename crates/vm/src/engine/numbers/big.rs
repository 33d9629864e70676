//! Big-integer arithmetic in steps that are each paid for.
//!
//! A call into the big-integer library can't be interrupted. So a result is sized against the integer limit
//! before it is worked out, and large operands are split until each call takes a few milliseconds.

use alloc::string::String;
use core::cmp::Ordering;

use num_bigint::{BigInt, BigUint, Sign};
use num_integer::Integer;
use num_traits::{One, Signed, ToPrimitive, Zero};
use tidegate_capability::Limit;

use super::number::overflow;
use crate::engine::{Heap, Res, Signal};

/// The most bits in a factor, or in a quotient, of one step.
const STEP_BITS: u64 = 1 << 18;
/// The most digits that are converted in one step.
const STEP_DIGITS: usize = 4096;

/// Refuses a result of at least this many bits if it is past the limit, and pays for a pass over it.
pub fn admit(cx: &Heap, bits: u64) -> Res<()> {
    if bits > cx.limits().integer_bits.max(64) {
        return Err(Signal::limit(Limit::IntegerBits));
    }
    // Operands, result and the library's scratch space.
    cx.reserve((bits / 2) as usize)?;
    cx.charge((bits / 64) as usize)
}

/// Pays for a product. Splitting makes it cost less than the product of the lengths.
fn charge_step(cx: &Heap, a_bits: u64, b_bits: u64) -> Res<()> {
    let (short, long) = (a_bits.min(b_bits) / 64 + 1, a_bits.max(b_bits) / 64 + 1);
    cx.charge((8 + long * short.min(6 * short.isqrt())) as usize)
}

fn halves(number: &BigUint, at: u64) -> (BigUint, BigUint) {
    let high = number >> at;
    let low = number - (&high << at);
    (high, low)
}

/// A product of numbers that have been admitted, which may itself be twice as long as the limit.
pub fn product(cx: &Heap, a: &BigUint, b: &BigUint) -> Res<BigUint> {
    let (short, long) = if a.bits() < b.bits() { (a, b) } else { (b, a) };
    if long.bits() <= STEP_BITS || short.bits() <= 64 {
        charge_step(cx, a.bits(), b.bits())?;
        return Ok(a * b);
    }
    let at = long.bits() / 2;
    let (high, low) = halves(long, at);
    Ok((product(cx, &high, short)? << at) + product(cx, &low, short)?)
}

pub fn multiply(cx: &Heap, a: &BigInt, b: &BigInt) -> Res<BigInt> {
    admit(cx, (a.bits() + b.bits()).saturating_sub(1))?;
    Ok(BigInt::from_biguint(a.sign() * b.sign(), product(cx, a.magnitude(), b.magnitude())?))
}

/// The quotient and remainder. `b` is not zero.
pub fn divide(cx: &Heap, a: &BigUint, b: &BigUint) -> Res<(BigUint, BigUint)> {
    let quotient_bits = a.bits().saturating_sub(b.bits()) + 1;
    if quotient_bits > STEP_BITS && b.bits() > 64 {
        let at = quotient_bits / 2;
        let (high, low) = halves(a, at);
        let (upper, carried) = divide(cx, &high, b)?;
        let (lower, rest) = divide(cx, &((carried << at) + low), b)?;
        return Ok(((upper << at) + lower, rest));
    }
    if b.bits() > STEP_BITS + 64 {
        // The leading bits give a quotient that is right, or one too small.
        let dropped = b.bits() - quotient_bits - 63;
        let (estimate, _) = divide(cx, &(a >> dropped), &((b >> dropped) + 1_u8))?;
        let rest = a - product(cx, &estimate, b)?;
        return Ok(if rest >= *b { (estimate + 1_u8, rest - b) } else { (estimate, rest) });
    }
    charge_step(cx, 2 * quotient_bits, b.bits())?;
    Ok(a.div_rem(b))
}

/// Python's `divmod`. `b` is not zero.
pub fn divide_floor(cx: &Heap, a: &BigInt, b: &BigInt) -> Res<(BigInt, BigInt)> {
    let (quotient, rest) = divide(cx, a.magnitude(), b.magnitude())?;
    let quotient = BigInt::from_biguint(a.sign() * b.sign(), quotient);
    let rest = BigInt::from_biguint(a.sign(), rest);
    Ok(if rest.sign() == -b.sign() { (quotient - 1, rest + b) } else { (quotient, rest) })
}

/// The nearest integer to `a / b`, and of two the even one. `b` is not zero.
pub fn divide_to_even(cx: &Heap, a: &BigInt, b: &BigInt) -> Res<BigInt> {
    let (quotient, rest) = divide_floor(cx, a, b)?;
    let up = match (rest.magnitude() << 1_u8).cmp(b.magnitude()) {
        Ordering::Equal => quotient.is_odd(),
        order => order.is_gt(),
    };
    Ok(quotient + u8::from(up))
}

/// The nearest float to `a / b`. `b` is not zero.
pub fn ratio_to_float(cx: &Heap, a: &BigInt, b: &BigInt) -> Res<f64> {
    let sign = if a.is_negative() == b.is_negative() { 1.0 } else { -1.0 };
    let scale = a.bits() as i64 - b.bits() as i64;
    let size = if a.is_zero() || scale < -1100 {
        0.0
    } else if scale > 1100 {
        f64::INFINITY
    } else {
        let scaled = |power: i64| (a.abs() << (-power).max(0), b.abs() << power.max(0));
        let (top, bottom) = scaled(scale);
        // The place of the last bit that a float of this size has.
        let last = (scale - 52 - i64::from(top < bottom)).max(-1074);
        let (top, bottom) = scaled(last);
        libm::scalbn(divide_to_even(cx, &top, &bottom)?.to_f64().unwrap_or(f64::INFINITY), last as i32)
    };
    if size.is_finite() {
        Ok(sign * size)
    } else {
        Err(overflow("integer division result too large for a float"))
    }
}

/// A lower bound on the base-2 logarithm of a number that isn't zero.
fn least_log2(number: &BigUint) -> f64 {
    let dropped = number.bits().saturating_sub(32);
    libm::log2((number >> dropped).to_f64().unwrap_or(1.0)) * 0.999_999 + dropped as f64
}

pub fn power(cx: &Heap, base: &BigUint, exponent: u64) -> Res<BigUint> {
    let Some(twos) = base.trailing_zeros() else { return Ok(u8::from(exponent == 0).into()) };
    admit(cx, (least_log2(base) * exponent as f64) as u64)?;
    let (odd, mut result) = (base >> twos, BigUint::one());
    for bit in (0..u64::BITS - exponent.leading_zeros()).rev() {
        result = product(cx, &result, &result)?;
        if exponent >> bit & 1 == 1 {
            result = product(cx, &result, &odd)?;
        }
    }
    Ok(result << (twos * exponent))
}

pub fn power_of_ten(cx: &Heap, exponent: u64) -> Res<BigUint> {
    match exponent {
        0..=38 => Ok(10_u128.pow(exponent as u32).into()),
        _ => power(cx, &10_u8.into(), exponent),
    }
}

/// The square root, rounded down.
pub fn root(cx: &Heap, number: &BigUint) -> Res<BigUint> {
    if let Some(small) = number.to_u128() {
        return Ok(small.isqrt().into());
    }
    // The root of the leading half is close enough for one step of Newton's method to overshoot by one at most.
    let dropped = number.bits() / 4 - 1;
    let guess = root(cx, &(number >> (2 * dropped)))? << dropped;
    let better = (divide(cx, number, &guess)?.0 + guess) >> 1_u8;
    Ok(if product(cx, &better, &better)? > *number { better - 1_u8 } else { better })
}

/// Appends an integer in decimal.
pub fn write_big(cx: &Heap, number: &BigInt, out: &mut String) -> Res<()> {
    if number.sign() == Sign::Minus {
        out.push('-');
    }
    write_digits(cx, number.magnitude(), 0, out)
}

/// Appends a number in decimal, with leading zeros up to `width`.
pub fn write_digits(cx: &Heap, number: &BigUint, width: usize, out: &mut String) -> Res<()> {
    let digits = number.bits() as usize * 3 / 10;
    cx.reserve(out.len().saturating_add(2 * digits))?;
    if digits <= STEP_DIGITS {
        charge_step(cx, number.bits(), number.bits())?;
        let text = number.to_str_radix(10);
        out.extend(core::iter::repeat_n('0', width.saturating_sub(text.len())));
        out.push_str(&text);
        return Ok(());
    }
    let (high, low) = divide(cx, number, &power_of_ten(cx, digits as u64 / 2)?)?;
    write_digits(cx, &high, width.saturating_sub(digits / 2), out)?;
    write_digits(cx, &low, digits / 2, out)
}

/// The number with these digits, most significant first, each of them below `radix`.
pub fn from_digits(cx: &Heap, digits: &[u8], radix: u32) -> Res<BigUint> {
    let digits = &digits[digits.iter().take_while(|&&digit| digit == 0).count()..];
    let bits = digits.len().saturating_sub(1) as u64 * u64::from(radix.ilog2());
    admit(cx, bits)?;
    if digits.len() <= STEP_DIGITS || radix.is_power_of_two() {
        cx.charge(digits.len() * 2)?;
        return Ok(BigUint::from_radix_be(digits, radix).unwrap_or_default());
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    let scale = power(cx, &radix.into(), low.len() as u64)?;
    Ok(product(cx, &from_digits(cx, high, radix)?, &scale)? + from_digits(cx, low, radix)?)
}
