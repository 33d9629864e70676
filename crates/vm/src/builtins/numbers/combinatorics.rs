//! The functions of `math` that take and give integers.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{One, Signed, ToPrimitive, Zero};

use super::modular;
use crate::{
    builtins::{Args, Native},
    engine::{
        Heap, Res, Signal, Value,
        numbers::{
            big,
            number::{Number, given, index},
        },
    },
};

pub(super) const NATIVES: &[Native] = &[
    Native::new("math.comb", "n, k, /", comb),
    Native::new("math.factorial", "n, /", factorial),
    Native::new("math.gcd", "*integers", gcd),
    Native::new("math.isqrt", "n, /", isqrt),
    Native::new("math.lcm", "*integers", lcm),
    Native::new("math.perm", "n, k=, /", perm),
];

fn natural(cx: &Heap, value: Value, complaint: &str) -> Res<BigUint> {
    let number = index(cx, value)?;
    if number.is_negative() { Err(Signal::value_error(complaint)) } else { Ok(number.magnitude().clone()) }
}

/// The product of `count` whole numbers from `top` down. `count` is at most `top`.
fn falling(cx: &Heap, top: &BigUint, count: u64) -> Res<BigUint> {
    // The factors average, geometrically, more than a quarter of the first.
    big::admit(cx, count.saturating_mul(top.bits().saturating_sub(3)))?;
    if count <= 8 {
        return (0..count).try_fold(BigUint::one(), |result, step| big::product(cx, &result, &(top - step)));
    }
    let half = count / 2;
    big::product(cx, &falling(cx, top, half)?, &falling(cx, &(top - half), count - half)?)
}

fn saturated(count: &BigUint) -> u64 {
    count.to_u64().unwrap_or(u64::MAX)
}

fn factorial(cx: &mut Heap, args: &Args) -> Res<Value> {
    let n = natural(cx, args[0], "factorial() not defined for negative values")?;
    cx.new_int(falling(cx, &n, saturated(&n))?.into())
}

fn n_and_k(cx: &Heap, args: &Args) -> Res<(BigUint, BigUint)> {
    Ok((
        natural(cx, args[0], "n must be a non-negative integer")?,
        natural(cx, args[1], "k must be a non-negative integer")?,
    ))
}

fn perm(cx: &mut Heap, args: &Args) -> Res<Value> {
    if given(cx, args, 1).is_none() {
        return factorial(cx, args);
    }
    let (n, k) = n_and_k(cx, args)?;
    if k > n { Ok(Value::int(0)) } else { cx.new_int(falling(cx, &n, saturated(&k))?.into()) }
}

fn comb(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (n, k) = n_and_k(cx, args)?;
    if k > n {
        return Ok(Value::int(0));
    }
    let k = (&n - &k).min(k);
    let (ordered, orders) = (falling(cx, &n, saturated(&k))?, falling(cx, &k, saturated(&k))?);
    cx.new_int(big::divide(cx, &ordered, &orders)?.0.into())
}

fn isqrt(cx: &mut Heap, args: &Args) -> Res<Value> {
    let n = natural(cx, args[0], "isqrt() argument must be nonnegative")?;
    cx.new_int(big::root(cx, &n)?.into())
}

fn gcd(cx: &mut Heap, args: &Args) -> Res<Value> {
    if let [a, b] = *args.rest()
        && let (Some(Number::Small(a)), Some(Number::Small(b))) = (Number::of(cx, a), Number::of(cx, b))
        && let Ok(common) = a.unsigned_abs().gcd(&b.unsigned_abs()).try_into()
    {
        return Ok(Value::int(common));
    }
    let mut common = BigUint::zero();
    for &value in args.rest() {
        cx.charge(8)?;
        common = modular::gcd(cx, common, index(cx, value)?.magnitude().clone())?;
    }
    cx.new_int(common.into())
}

fn lcm(cx: &mut Heap, args: &Args) -> Res<Value> {
    let mut multiple = BigInt::one();
    for &value in args.rest() {
        let number = index(cx, value)?;
        let common = modular::gcd(cx, multiple.magnitude().clone(), number.magnitude().clone())?;
        if !common.is_zero() {
            multiple = big::multiply(cx, &multiple, &big::divide(cx, number.magnitude(), &common)?.0.into())?;
        }
    }
    cx.new_int(multiple)
}
