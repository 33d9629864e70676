//! The `repr` of strings and bytes, and `ascii`.

use alloc::string::String;
use core::fmt::Write;

use crate::builtins::text::characters::is_printable;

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

fn write_quoted(
    out: &mut String,
    chars: impl Iterator<Item = char>,
    quote: char,
    is_plain: fn(char) -> bool,
) {
    out.push(quote);
    for c in chars {
        if c == quote {
            out.push('\\');
        }
        write_escaped(out, c, is_plain(c));
    }
    out.push(quote);
}

/// Appends `repr(text)`: at most four bytes for each of `text`, and two more.
pub fn write_str_repr(out: &mut String, text: &str) {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'\'' && byte != b'\\') {
        out.extend(["'", text, "'"]);
    } else {
        write_quoted(out, text.chars(), quote_for(text.as_bytes()), is_printable);
    }
}

/// Appends `repr(bytes)`: at most four bytes for each, and three more.
pub fn write_bytes_repr(out: &mut String, bytes: &[u8]) {
    out.push('b');
    write_quoted(out, bytes.iter().copied().map(char::from), quote_for(bytes), |c| matches!(c, ' '..='~'));
}

/// Appends `text` with all that isn't ASCII escaped: at most three bytes for each.
pub fn write_ascii(out: &mut String, text: &str) {
    for c in text.chars() {
        if c.is_ascii() { out.push(c) } else { write_code_escape(out, c) }
    }
}

/// `repr(text)` for a message, cut short if the text is long.
pub fn str_repr(text: &str) -> String {
    let mut out = String::new();
    write_str_repr(&mut out, &text[..text.floor_char_boundary(200)]);
    out
}
