//! Optional arguments, and the kinds of argument that many text natives take.

use crate::builtins::Args;
use crate::engine::{Heap, Res, Signal, Value};

/// An argument, unless it is omitted or `None`.
#[inline]
pub fn given(cx: &Heap, args: &Args, index: usize) -> Option<Value> {
    args.get(index).filter(|&value| !cx.is_none(value))
}

#[inline]
pub fn flag(cx: &Heap, args: &Args, index: usize, default: bool) -> Res<bool> {
    args.get(index).map_or(Ok(default), |value| cx.truth(value))
}

#[inline]
pub fn int_or(cx: &Heap, args: &Args, index: usize, default: i64) -> Res<i64> {
    args.get(index).map_or(Ok(default), |value| cx.int(value))
}

pub fn str_or<'a>(cx: &'a Heap, args: &Args, index: usize, default: &'a str) -> Res<&'a str> {
    args.get(index).map_or(Ok(default), |value| cx.str(value))
}

/// A count for which omitted or negative means no limit.
#[inline]
pub fn limit(cx: &Heap, args: &Args, index: usize) -> Res<usize> {
    Ok(usize::try_from(int_or(cx, args, index, -1)?).unwrap_or(usize::MAX))
}

pub fn byte(cx: &Heap, value: Value) -> Res<u8> {
    u8::try_from(cx.clamped_int(value)?).map_err(|_| Signal::value_error("byte must be in range(0, 256)"))
}
