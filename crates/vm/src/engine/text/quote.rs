//! The `repr` of strings and bytes, and `ascii`.

use alloc::string::String;
use core::fmt::Write;

use super::characters::is_printable;
use crate::engine::{Heap, Res};

/// Text of any length is escaped this many bytes at a time, each paid for first.
const PIECE: usize = 1 << 14;

fn quote_for(text: &[u8]) -> char {
    if text.contains(&b'\'') && !text.contains(&b'"') { '"' } else { '\'' }
}

/// Appends `c` as `\xe9`, `\u20ac` or `\U0001f680`.
pub fn write_code_escape(out: &mut String, c: char) {
    let _ = match c as u32 {
        code @ ..=0xff => write!(out, "\\x{code:02x}"),
        code @ ..=0xffff => write!(out, "\\u{code:04x}"),
        code => write!(out, "\\U{code:08x}"),
    };
}

/// Appends `c` as it is written between quotes; `is_plain` says that it needs no numeric escape.
pub fn write_escaped(out: &mut String, c: char, is_plain: bool) {
    match c {
        '\\' => out.push_str("\\\\"),
        '\n' => out.push_str("\\n"),
        '\r' => out.push_str("\\r"),
        '\t' => out.push_str("\\t"),
        _ if is_plain => out.push(c),
        _ => write_code_escape(out, c),
    }
}

fn write_inside(
    out: &mut String,
    chars: impl Iterator<Item = char>,
    quote: char,
    is_plain: fn(char) -> bool,
) {
    for c in chars {
        if c == quote {
            out.push('\\');
        }
        write_escaped(out, c, is_plain(c));
    }
}

fn write_str_inside(out: &mut String, text: &str, quote: char) {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'\'' && byte != b'\\') {
        out.push_str(text);
    } else {
        write_inside(out, text.chars(), quote, is_printable);
    }
}

fn write_bytes_inside(out: &mut String, bytes: &[u8], quote: char) {
    write_inside(out, bytes.iter().copied().map(char::from), quote, |c| matches!(c, ' '..='~'));
}

fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    core::iter::from_fn(move || {
        let (piece, rest) = text.split_at(text.floor_char_boundary(PIECE));
        text = rest;
        (!piece.is_empty()).then_some(piece)
    })
}

/// An escape is at most four times as long as what it stands for.
fn afford_piece(cx: &Heap, out: &str, length: usize) -> Res<()> {
    cx.charge(length / 2)?;
    cx.reserve(out.len() + 4 * length)
}

/// Appends `repr(text)`, within the limits.
pub fn quote_str(cx: &Heap, out: &mut String, text: &str) -> Res<()> {
    let quote = quote_for(text.as_bytes());
    out.push(quote);
    for piece in pieces(text) {
        afford_piece(cx, out, piece.len())?;
        write_str_inside(out, piece, quote);
    }
    out.push(quote);
    Ok(())
}

/// Appends `repr(bytes)`, within the limits.
pub fn quote_bytes(cx: &Heap, out: &mut String, bytes: &[u8]) -> Res<()> {
    let quote = quote_for(bytes);
    out.extend(['b', quote]);
    for piece in bytes.chunks(PIECE) {
        afford_piece(cx, out, piece.len())?;
        write_bytes_inside(out, piece, quote);
    }
    out.push(quote);
    Ok(())
}

/// Appends `text` with all that isn't ASCII escaped, within the limits.
pub fn write_ascii(cx: &Heap, out: &mut String, text: &str) -> Res<()> {
    for piece in pieces(text) {
        afford_piece(cx, out, piece.len())?;
        piece.chars().for_each(|c| if c.is_ascii() { out.push(c) } else { write_code_escape(out, c) });
    }
    Ok(())
}

/// Appends `repr(text)` of a text that is known to be short.
pub fn write_str_repr(out: &mut String, text: &str) {
    let quote = quote_for(text.as_bytes());
    out.push(quote);
    write_str_inside(out, text, quote);
    out.push(quote);
}

/// Appends `repr(bytes)` of bytes that are known to be few.
pub fn write_bytes_repr(out: &mut String, bytes: &[u8]) {
    let quote = quote_for(bytes);
    out.extend(['b', quote]);
    write_bytes_inside(out, bytes, quote);
    out.push(quote);
}

/// `repr(text)` for a message, cut short if the text is long.
pub fn str_repr(text: &str) -> String {
    let mut out = String::new();
    write_str_repr(&mut out, &text[..text.floor_char_boundary(200)]);
    out
}
