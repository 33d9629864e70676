//! Bytes as hexadecimal and as Base64, and CRC-32.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD, STANDARD};

use super::{
    arguments::{flag, int_or},
    subject::{Kind, Subject},
};
use crate::{
    builtins::{Args, Native},
    engine::{
        Heap, Res, Signal, Value, View,
        text::{
            buffer::{PIECE, afford},
            characters::is_ascii_space,
        },
    },
};

pub const NATIVES: &[Native] = &[
    Native::new("binascii.hexlify", "data, sep=, bytes_per_sep=", hexlify),
    Native::new("binascii.b2a_hex", "data, sep=, bytes_per_sep=", hexlify),
    Native::new("binascii.unhexlify", "hexstr, /", unhexlify),
    Native::new("binascii.a2b_hex", "hexstr, /", unhexlify),
    Native::new("binascii.b2a_base64", "data, /, *, newline=", b2a_base64),
    Native::new("binascii.a2b_base64", "data, /, *, strict_mode=", a2b_base64),
    Native::new("binascii.crc32", "data, crc=, /", crc32),
];

fn error(cx: &mut Heap, message: impl Into<String>) -> Signal {
    cx.new_str(message.into())
        .map_or_else(|signal| signal, |message| cx.prelude_error("binascii", "Error", &[message]))
}

pub fn hex_digits(bytes: &[u8]) -> impl Iterator<Item = char> {
    bytes
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .map(|digit| char::from(b"0123456789abcdef"[usize::from(digit)]))
}

/// From `(data, sep, bytes_per_sep)`. Groups are counted from the right unless their size is negative.
fn to_hex(cx: &Heap, args: &Args) -> Res<String> {
    let (bytes, group) = (cx.bytes(args[0])?, int_or(cx, args, 2, 1)?);
    let separator = match args.get(1).map(|sep| Subject::of(cx, sep)).transpose()? {
        None => None,
        Some((_, &[byte @ ..128])) => Some(char::from(byte)).filter(|_| group != 0),
        Some(_) => return Err(Signal::value_error("sep must be length 1.")),
    };
    let size = if separator.is_some() { group.unsigned_abs() as usize } else { PIECE };
    let (first, rest) = bytes.split_at(if group > 0 { bytes.len() % size } else { 0 });
    cx.reserve(bytes.len() * 3)?;
    let mut out = String::with_capacity(bytes.len() * 2);
    for part in [first].into_iter().chain(rest.chunks(size)) {
        out.extend(separator.filter(|_| !out.is_empty()));
        part.chunks(PIECE)
            .try_for_each(|piece| cx.charge(piece.len()).map(|()| out.extend(hex_digits(piece))))?;
    }
    Ok(out)
}

pub fn hex(cx: &mut Heap, args: &Args) -> Res<Value> {
    cx.new_str(to_hex(cx, args)?)
}

fn hexlify(cx: &mut Heap, args: &Args) -> Res<Value> {
    cx.new_bytes(to_hex(cx, args)?.into_bytes())
}

/// Reads pairs of digits, with white space between them if `spaced`. The error is the offset of a bad digit.
fn from_hex(cx: &Heap, text: &[u8], spaced: bool) -> Res<Result<Vec<u8>, usize>> {
    let digit = |at: usize| text.get(at).and_then(|&byte| char::from(byte).to_digit(16)).ok_or(at);
    let (mut out, mut at) = (Vec::new(), 0);
    while let Some(&byte) = text.get(at) {
        afford(cx, out.len(), 1)?;
        if !(spaced && is_ascii_space(byte)) {
            match digit(at).and_then(|high| Ok(high << 4 | digit(at + 1)?)) {
                Ok(byte) => out.push(byte as u8),
                Err(at) => return Ok(Err(at)),
            }
            at += 1;
        }
        at += 1;
    }
    Ok(Ok(out))
}

pub fn fromhex(cx: &mut Heap, text: Value, kind: Kind) -> Res<Value> {
    let bytes = from_hex(cx, cx.str(text)?.as_bytes(), true)?.map_err(|at| {
        Signal::value_error(format!("non-hexadecimal number found in fromhex() arg at position {at}"))
    })?;
    kind.make(cx, bytes)
}

fn ascii_text(cx: &Heap, value: Value) -> Res<&[u8]> {
    match cx.view(value) {
        View::Str(text) if text.is_ascii() => Ok(text.as_bytes()),
        View::Str(_) => Err(Signal::value_error("string argument should contain only ASCII characters")),
        _ => cx.bytes(value),
    }
}

fn unhexlify(cx: &mut Heap, args: &Args) -> Res<Value> {
    let text = ascii_text(cx, args[0])?;
    if text.len() % 2 == 1 {
        return Err(error(cx, "Odd-length string"));
    }
    let bytes = from_hex(cx, text, false)?.map_err(|_| error(cx, "Non-hexadecimal digit found"))?;
    cx.new_bytes(bytes)
}

fn b2a_base64(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (bytes, newline) = (cx.bytes(args[0])?, flag(cx, args, 1, true)?);
    let mut out = String::new();
    for piece in bytes.chunks(3 * PIECE) {
        afford(cx, out.len(), piece.len() * 2)?;
        STANDARD.encode_string(piece, &mut out);
    }
    out.extend(newline.then_some('\n'));
    cx.new_bytes(out.into_bytes())
}

fn a2b_base64(cx: &mut Heap, args: &Args) -> Res<Value> {
    const LENIENT: GeneralPurpose =
        GeneralPurpose::new(&base64::alphabet::STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));
    let (text, strict) = (ascii_text(cx, args[0])?, flag(cx, args, 1, false)?);
    cx.reserve(text.len() * 2)?;
    let digits = base64_digits(cx, text, strict)?.map_err(|message| error(cx, message))?;
    let bytes = LENIENT.decode(digits).map_err(|_| error(cx, "Incorrect padding"))?;
    cx.new_bytes(bytes)
}

/// The digits up to the padding that completes them. Unless `strict`, all else is passed over.
fn base64_digits(cx: &Heap, text: &[u8], strict: bool) -> Res<Result<Vec<u8>, String>> {
    let (mut digits, mut padding) = (Vec::with_capacity(text.len()), 0);
    for (at, &byte) in text.iter().enumerate() {
        cx.charge(1)?;
        let problem = match byte {
            b'=' if strict && at == 0 => "Leading padding not allowed",
            b'=' => {
                padding += 1;
                match digits.len() % 4 {
                    begun if begun < 2 || begun + padding < 4 => continue,
                    _ if strict && at + 1 < text.len() => "Excess data after padding",
                    _ => return Ok(Ok(digits)),
                }
            }
            b'A'..=b'Z' | b'a'..=b'z' | b'0'..=b'9' | b'+' | b'/' if !strict || padding == 0 => {
                digits.push(byte);
                padding = 0;
                continue;
            }
            _ if !strict => continue,
            _ if padding > 0 => "Discontinuous padding not allowed",
            _ => "Only base64 data is allowed",
        };
        return Ok(Err(problem.into()));
    }
    Ok(match digits.len() {
        count if count % 4 == 0 => Ok(digits),
        count if count % 4 == 1 => Err(format!(
            "Invalid base64-encoded string: number of data characters ({count}) cannot be 1 more than a multiple of 4"
        )),
        _ => Err("Incorrect padding".into()),
    })
}

fn crc32(cx: &mut Heap, args: &Args) -> Res<Value> {
    let mut state = crc32fast::Hasher::new_with_initial(int_or(cx, args, 1, 0)? as u32);
    cx.bytes(args[0])?
        .chunks(PIECE)
        .try_for_each(|piece| cx.charge(piece.len() / 8).map(|()| state.update(piece)))?;
    Ok(Value::int(state.finalize().into()))
}
