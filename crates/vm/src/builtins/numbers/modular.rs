//! Greatest common divisors and modular powers, a step at a time.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{One, Signed, ToPrimitive, Zero};

use crate::engine::{Heap, Res, Signal, numbers::big};

pub fn gcd(cx: &Heap, mut a: BigUint, mut b: BigUint) -> Res<BigUint> {
    while !b.is_zero() {
        if let (Some(a), Some(b)) = (a.to_u64(), b.to_u64()) {
            return Ok(a.gcd(&b).into());
        }
        let rest = big::divide(cx, &a, &b)?.1;
        (a, b) = (b, rest);
    }
    Ok(a)
}

/// What `number` must be multiplied by to leave 1 modulo `modulus`, which is positive.
fn inverse(cx: &Heap, number: &BigInt, modulus: &BigInt) -> Res<BigInt> {
    // Each remainder is its factor times `number`, modulo `modulus`.
    let (mut older, mut newer) = ((number.clone(), BigInt::one()), (modulus.clone(), BigInt::zero()));
    while !newer.0.is_zero() {
        let (quotient, rest) = big::divide_floor(cx, &older.0, &newer.0)?;
        let factor = older.1 - big::multiply(cx, &quotient, &newer.1)?;
        (older, newer) = (newer, (rest, factor));
    }
    if older.0.is_one() {
        Ok(older.1)
    } else {
        Err(Signal::value_error("base is not invertible for the given modulus"))
    }
}

/// `pow(base, exponent, modulus)`.
pub fn power(cx: &Heap, base: &BigInt, exponent: &BigInt, modulus: &BigInt) -> Res<BigInt> {
    if modulus.is_zero() {
        return Err(Signal::value_error("pow() 3rd argument cannot be 0"));
    }
    let size = modulus.abs();
    let base = if exponent.is_negative() { &inverse(cx, base, &size)? } else { base };
    let base = big::divide_floor(cx, base, &size)?.1;
    let bits = (0..exponent.bits()).rev().map(|bit| exponent.magnitude().bit(bit));
    let result = if let (Some(base), Some(size)) = (base.to_u64(), size.to_u64()) {
        cx.charge(4 * exponent.bits() as usize)?;
        let times = |a: u64, b: u64| (u128::from(a) * u128::from(b) % u128::from(size)) as u64;
        bits.fold(
            1,
            |result, set| if set { times(times(result, result), base) } else { times(result, result) },
        )
        .into()
    } else {
        let times =
            |a: &BigUint, b: &BigUint| Ok(big::divide(cx, &big::product(cx, a, b)?, size.magnitude())?.1);
        bits.into_iter().try_fold(BigUint::one(), |result, set| -> Res<_> {
            let square = times(&result, &result)?;
            if set { times(&square, base.magnitude()) } else { Ok(square) }
        })?
    };
    Ok(big::divide_floor(cx, &BigInt::from(result), modulus)?.1)
}
