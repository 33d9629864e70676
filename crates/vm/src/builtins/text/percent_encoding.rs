//! The `%XX` escapes of URLs, for the prelude's `urllib.parse`.

use alloc::{string::String, vec::Vec};

use super::subject::Subject;
use crate::{
    builtins::{Args, Native},
    engine::{Heap, Res, Value, text::buffer::afford},
};

pub const NATIVES: &[Native] =
    &[Native::new("_url.quote", "data, safe, /", quote), Native::new("_url.unquote", "data, /", unquote)];

/// Text in which every byte is escaped but letters, digits, `_.-~` and the ASCII that is in `safe`.
fn quote(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (data, safe) = (Subject::of(cx, args[0])?.1, Subject::of(cx, args[1])?.1);
    cx.charge(data.len() + safe.len())?;
    afford(cx, 0, data.len().saturating_mul(3))?;
    let safe =
        (safe.iter().chain(b"_.-~").filter(|byte| byte.is_ascii())).fold(0_u128, |set, byte| set | 1 << byte);
    let mut out = String::with_capacity(data.len());
    for &byte in data {
        if byte.is_ascii_alphanumeric() || (byte.is_ascii() && safe >> byte & 1 != 0) {
            out.push(byte.into());
        } else {
            let digit = |half: u8| char::from(b"0123456789ABCDEF"[usize::from(half)]);
            out.extend(['%', digit(byte >> 4), digit(byte & 15)]);
        }
    }
    cx.new_str(out)
}

/// The bytes that text or bytes stand for. A `%` without two hex digits stands for itself.
fn unquote(cx: &mut Heap, args: &Args) -> Res<Value> {
    let mut rest = Subject::of(cx, args[0])?.1;
    cx.charge(rest.len())?;
    afford(cx, 0, rest.len())?;
    let (mut out, digit) = (Vec::with_capacity(rest.len()), |byte: u8| char::from(byte).to_digit(16));
    while let [first, after @ ..] = rest {
        let (byte, after) = match *rest {
            [b'%', high, low, ref after @ ..] if let Some((high, low)) = digit(high).zip(digit(low)) => {
                ((high * 16 + low) as u8, after)
            }
            _ => (*first, after),
        };
        out.push(byte);
        rest = after;
    }
    cx.new_bytes(out)
}
