//! Powers, logarithms and circular functions that are almost always the nearest float to the true value.
//!
//! CPython's come from the C library, which rounds nearly every result that way. The `libm` crate's are often
//! one place off, and that shows when a script prints `1.05 ** 10`. So `libm` handles the special cases and the
//! extremes, and gives a first guess; the rest is worked out in [`Wide`] numbers.

use core::f64::consts;

use super::wide::Wide;

const ONE: Wide = Wide::of(1.0);
const LN_2: Wide = Wide { high: consts::LN_2, low: 2.319_046_813_846_299_6e-17 };
const LN_10: Wide = Wide { high: consts::LN_10, low: -2.170_756_223_382_249_4e-16 };
const HALF_PI: [f64; 3] = [consts::FRAC_PI_2, 6.123_233_995_736_766e-17, -1.497_384_904_859_169_8e-33];

/// One over each factorial.
const TAYLOR: [Wide; 30] = {
    let (mut terms, mut n) = ([ONE; 30], 1);
    while n < terms.len() {
        terms[n] = terms[n - 1].over(Wide::of(n as f64));
        n += 1;
    }
    terms
};

/// Two to the power of each 64th.
static ROOTS_OF_TWO: [Wide; 64] = {
    let (mut roots, mut at) = ([ONE; 64], 1);
    while at < roots.len() {
        let (x, mut sum, mut n) = (LN_2.scaled(at as f64 / 64.0), Wide::of(0.0), TAYLOR.len());
        while n > 0 {
            n -= 1;
            sum = sum.times(x).plus(TAYLOR[n]);
        }
        roots[at] = sum;
        at += 1;
    }
    roots
};

fn nearest(x: f64) -> i64 {
    (x + 0.5_f64.copysign(x)) as i64
}

/// `x` is within 650 of zero.
fn wide_exp(x: Wide) -> Wide {
    let steps = nearest(x.high * (64.0 / consts::LN_2));
    let rest = x.minus(LN_2.scaled(steps as f64 / 64.0));
    let tail = TAYLOR[3..9].iter().rfold(0.0, |sum, term| (sum + term.high) * rest.high);
    let near_one = ONE.plus(rest).plus(rest.times(rest).times(Wide::sum(0.5, tail)));
    let (result, scale) = (near_one.times(ROOTS_OF_TWO[steps as usize % 64]), (1023 + (steps >> 6)) as u64);
    let scale = f64::from_bits(scale << 52);
    Wide { high: result.high * scale, low: result.low * scale }
}

/// `None` unless `x` is positive and of a moderate size.
fn wide_ln(x: f64) -> Option<Wide> {
    let excess = x - 1.0;
    if excess.abs() < 1e-5 {
        let tail = excess * (1.0 / 3.0 - excess * (0.25 - excess / 5.0));
        return Some(Wide::of(excess).plus(Wide::product(excess, excess).times(Wide::sum(-0.5, tail))));
    }
    let guess = (1e-270..1e270).contains(&x).then(|| libm::log(x))?;
    Some(Wide::sum(guess, wide_exp(Wide::of(-guess)).scaled(x).minus(ONE).high))
}

pub fn exp(x: f64) -> f64 {
    if x.abs() < 650.0 { wide_exp(Wide::of(x)).high } else { libm::exp(x) }
}

pub fn ln(x: f64) -> f64 {
    wide_ln(x).map_or_else(|| libm::log(x), |ln| ln.high)
}

pub fn log2(x: f64) -> f64 {
    wide_ln(x).map_or_else(|| libm::log2(x), |ln| ln.over(LN_2).high)
}

/// The GNU C library splits off the power of two and adds the parts as floats; so must we, to agree with it.
pub fn log10(x: f64) -> f64 {
    const LOG10_2: [f64; 2] = [0.301_029_995_663_611_77, 3.694_239_077_158_931e-13];
    if !(x.is_finite() && x > 0.0) {
        return libm::log10(x);
    }
    let (fraction, twos) = libm::frexp(x);
    let (fraction, twos) =
        if x < 1.0 { (fraction, f64::from(twos)) } else { (fraction * 2.0, f64::from(twos - 1)) };
    twos * LOG10_2[1] + ONE.over(LN_10).high * ln(fraction) + twos * LOG10_2[0]
}

pub fn pow(base: f64, exponent: f64) -> f64 {
    if exponent == 2.0 {
        return base * base;
    }
    if exponent == 0.5 && base > 0.0 {
        return libm::sqrt(base);
    }
    let sign = match if base < 0.0 { (exponent % 2.0).abs() } else { 0.0 } {
        0.0 => 1.0,
        1.0 => -1.0,
        _ => return libm::pow(base, exponent),
    };
    match wide_ln(base.abs()).map(|ln| ln.scaled(exponent)) {
        Some(ln) if ln.high.abs() < 650.0 => sign * wide_exp(ln).high,
        _ => libm::pow(base, exponent),
    }
}

/// Not the nearest float, but what the GNU C library's formula gives; and so for [`cosh`].
pub fn tanh(x: f64) -> f64 {
    let size = if x.abs() >= 1.0 {
        1.0 - 2.0 / (libm::expm1(2.0 * x.abs()) + 2.0)
    } else {
        let shrunk = libm::expm1(-2.0 * x.abs());
        shrunk / (shrunk + 2.0)
    };
    size.copysign(x)
}

pub fn cosh(x: f64) -> f64 {
    if !(consts::LN_2 / 2.0..650.0).contains(&x.abs()) {
        return libm::cosh(x);
    }
    let grown = exp(x.abs());
    0.5 * grown + 0.5 / grown
}

/// The sine of `x` and some quarter turns. `x` is below a million.
fn wide_sin(x: f64, quarters: i64) -> Wide {
    let turns = nearest(x * consts::FRAC_2_PI);
    let parts = if turns == 0 { &[][..] } else { &HALF_PI[..] };
    let rest = parts.iter().fold(Wide::of(x), |rest, &part| rest.minus(Wide::product(part, turns as f64)));
    let (square, quarters) = (rest.times(rest).negated(), turns + quarters);
    let terms = &TAYLOR[usize::from(quarters & 1 == 0)..];
    let tail = terms[6..22].iter().step_by(2).rfold(0.0, |sum, term| sum * square.high + term.high);
    let sum = terms[..6].iter().step_by(2).rfold(Wide::of(tail), |sum, &term| sum.times(square).plus(term));
    let size = if quarters & 1 == 0 { sum.times(rest) } else { sum };
    if quarters & 2 == 0 { size } else { size.negated() }
}

fn is_moderate(x: f64) -> bool {
    (1e-100..1e6).contains(&x.abs())
}

pub fn sin(x: f64) -> f64 {
    if is_moderate(x) { wide_sin(x, 0).high } else { libm::sin(x) }
}

pub fn cos(x: f64) -> f64 {
    if is_moderate(x) { wide_sin(x, 1).high } else { libm::cos(x) }
}

pub fn tan(x: f64) -> f64 {
    if is_moderate(x) { wide_sin(x, 0).over(wide_sin(x, 1)).high } else { libm::tan(x) }
}

/// Turns a guess at the angle of a point by what is left between them.
fn corrected_angle(guess: f64, y: Wide, x: Wide) -> f64 {
    let (sin, cos) = (wide_sin(guess, 0), wide_sin(guess, 1));
    let left = y.times(cos).minus(x.times(sin)).high / (x.high * cos.high + y.high * sin.high);
    if is_moderate(guess) && left.abs() < 1e-14 * guess.abs() { guess + left } else { guess }
}

pub fn atan2(y: f64, x: f64) -> f64 {
    corrected_angle(libm::atan2(y, x), Wide::of(y), Wide::of(x))
}

/// The square root of a positive number.
pub fn wide_sqrt(square: Wide) -> Wide {
    let guess = libm::sqrt(square.high);
    Wide::sum(guess, square.minus(Wide::product(guess, guess)).high / (2.0 * guess))
}

pub fn asin(x: f64) -> f64 {
    corrected_angle(libm::asin(x), Wide::of(x), wide_sqrt(ONE.minus(Wide::product(x, x))))
}

pub fn acos(x: f64) -> f64 {
    corrected_angle(libm::acos(x), wide_sqrt(ONE.minus(Wide::product(x, x))), Wide::of(x))
}
