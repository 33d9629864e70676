//! The methods of `int` and `float`.

use alloc::{format, string::String, vec::Vec};

use num_bigint::{BigInt, Sign};
use num_traits::{Signed, Zero};

use crate::{
    builtins::{Args, Native},
    bytecode::UnaryOp,
    engine::{
        Heap, Res, Signal, Value,
        numbers::{
            arithmetic::unary,
            big,
            number::{float_ratio, index, overflow},
        },
    },
};

pub(super) const NATIVES: &[Native] = &[
    Native::new("float.as_integer_ratio", "self, /", |cx, args| {
        new_ratio(cx, float_ratio(cx.float(args[0])?)?)
    }),
    Native::new("float.conjugate", "self, /", itself),
    Native::new("float.fromhex", "string, /", |cx, args| {
        Err(cx.hand_over("_number_protocols", "float_from_hex", &[args[0]]))
    }),
    Native::new("float.hex", "self, /", float_hex),
    Native::getter("float.imag", |_, _| Ok(Value::float(0.0))),
    Native::new("float.is_integer", "self, /", |cx, args| Ok(Value::bool(cx.float(args[0])? % 1.0 == 0.0))),
    Native::getter("float.real", itself),
    Native::new("int.as_integer_ratio", "self, /", |cx, args| {
        new_ratio(cx, (index(cx, args[0])?.into_owned(), 1.into()))
    }),
    Native::new("int.bit_count", "self, /", |cx, args| {
        Ok(Value::int(index(cx, args[0])?.magnitude().count_ones() as i64))
    }),
    Native::new("int.bit_length", "self, /", |cx, args| Ok(Value::int(index(cx, args[0])?.bits() as i64))),
    Native::new("int.conjugate", "self, /", itself),
    Native::getter("int.denominator", |_, _| Ok(Value::int(1))),
    Native::new("int.from_bytes", "bytes, byteorder=, *, signed=", from_bytes),
    Native::getter("int.imag", |_, _| Ok(Value::int(0))),
    Native::new("int.is_integer", "self, /", |cx, args| index(cx, args[0]).map(|_| Value::TRUE)),
    Native::getter("int.numerator", itself),
    Native::getter("int.real", itself),
    Native::new("int.to_bytes", "self, /, length=, byteorder=, *, signed=", to_bytes),
];

fn itself(cx: &mut Heap, args: &Args) -> Res<Value> {
    unary(cx, UnaryOp::Pos, args[0])?.ok_or_else(|| cx.expected("a number", args[0]))
}

/// A numerator and a denominator as a tuple.
pub fn new_ratio(cx: &mut Heap, (top, bottom): (BigInt, BigInt)) -> Res<Value> {
    let pair = [cx.new_int(top)?, cx.new_int(bottom)?];
    cx.tuple_of(&pair)
}

fn float_hex(cx: &mut Heap, args: &Args) -> Res<Value> {
    let number = cx.float(args[0])?;
    let (exponent, fraction) = ((number.to_bits() >> 52 & 0x7ff) as i32, number.to_bits() % (1 << 52));
    let size: String = match (exponent, fraction) {
        (0, 0) => "0x0.0p+0".into(),
        (0, _) => format!("0x0.{fraction:013x}p-1022"),
        (0x7ff, 0) => "inf".into(),
        (0x7ff, _) => return cx.new_str("nan"),
        _ => format!("0x1.{fraction:013x}p{:+}", exponent - 1023),
    };
    cx.new_str(if number.is_sign_negative() { format!("-{size}") } else { size })
}

/// Whether bytes are big-endian, and whether they are signed, from the two arguments that start at `first`.
fn layout(cx: &Heap, args: &Args, first: usize) -> Res<(bool, bool)> {
    let order = args.get(first).map_or(Ok("big"), |order| cx.str(order))?;
    if !matches!(order, "big" | "little") {
        return Err(Signal::value_error("byteorder must be either 'little' or 'big'"));
    }
    Ok((order == "big", args.get(first + 1).map_or(Ok(false), |signed| cx.truth(signed))?))
}

fn from_bytes(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (big_endian, signed) = layout(cx, args, 1)?;
    let Ok(bytes) = cx.bytes(args[0]) else {
        let order = cx.new_str(if big_endian { "big" } else { "little" })?;
        return Err(cx.hand_over(
            "_number_protocols",
            "int_from_items",
            &[args[0], order, Value::bool(signed)],
        ));
    };
    big::admit(cx, (bytes.len() as u64).saturating_sub(1) * 8)?;
    let number = match (big_endian, signed) {
        (true, true) => BigInt::from_signed_bytes_be(bytes),
        (true, false) => BigInt::from_bytes_be(Sign::Plus, bytes),
        (false, true) => BigInt::from_signed_bytes_le(bytes),
        (false, false) => BigInt::from_bytes_le(Sign::Plus, bytes),
    };
    cx.new_int(number)
}

fn to_bytes(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (big_endian, signed) = layout(cx, args, 2)?;
    let length = usize::try_from(args.get(1).map_or(Ok(1), |length| cx.int(length))?)
        .map_err(|_| Signal::value_error("length argument must be non-negative"))?;
    let number = index(cx, args[0])?;
    let mut bytes = match signed {
        _ if number.is_zero() => Vec::new(),
        true => number.to_signed_bytes_le(),
        false if number.is_negative() => return Err(overflow("can't convert negative int to unsigned")),
        false => number.magnitude().to_bytes_le(),
    };
    if bytes.len() > length {
        return Err(overflow("int too big to convert"));
    }
    cx.reserve(length)?;
    cx.charge(length / 8)?;
    bytes.resize(length, if number.is_negative() { 0xff } else { 0 });
    if big_endian {
        bytes.reverse();
    }
    cx.new_bytes(bytes)
}
