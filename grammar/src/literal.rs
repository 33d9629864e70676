//! The values of number and string literals.

use alloc::{format, string::String, vec::Vec};
use core::str::Chars;

use crate::{Arena, Span, SyntaxError, ast::ExprKind, error::Result};

/// The most digits in an integer literal, as in CPython: converting more takes quadratic time.
const MAX_DIGITS: usize = 4300;

pub(crate) fn integer<'a>(text: &str, span: Span, arena: &'a Arena) -> Result<ExprKind<'a>> {
    let (radix, base, body) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, "hexadecimal", &text[2..]),
        [b'0', b'o' | b'O', ..] => (8, "octal", &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, "binary", &text[2..]),
        _ => (10, "decimal", text),
    };
    if radix == 10 && text.starts_with('0') && text.contains(|digit| !matches!(digit, '0' | '_')) {
        let error = SyntaxError::new(span, "leading zeros in decimal integer literals are not permitted");
        return Err(error.help("drop the zeros, or use an 0o prefix for octal"));
    }
    if let Ok(value) = i64::from_str_radix(body, radix) {
        return Ok(ExprKind::Int(value));
    }
    let digits = body.replace('_', "");
    if body.ends_with('_')
        || body.contains("__")
        || digits.is_empty()
        || !digits.chars().all(|d| d.is_digit(radix))
    {
        return Err(SyntaxError::new(span, format!("invalid {base} literal")));
    }
    if digits.len() > MAX_DIGITS {
        return Err(SyntaxError::new(
            span,
            format!("an integer literal may have at most {MAX_DIGITS} digits"),
        ));
    }
    Ok(match i64::from_str_radix(&digits, radix) {
        Ok(value) => ExprKind::Int(value),
        Err(_) => ExprKind::BigInt { digits: arena.alloc_str(&digits), radix },
    })
}

pub(crate) fn float(text: &str, span: Span) -> Result<f64> {
    let is_digit = |digit: char| digit.is_ascii_digit();
    let separates_digits =
        |(index, _)| text[..index].ends_with(is_digit) && text[index + 1..].starts_with(is_digit);
    let value = text.parse().ok().or_else(|| {
        text.match_indices('_').all(separates_digits).then(|| text.replace('_', "").parse().ok())?
    });
    value.ok_or_else(|| SyntaxError::new(span, "invalid decimal literal"))
}

/// The value of a whole string token, prefix and quotes included.
pub(crate) fn string<'a>(
    text: &'a str,
    span: Span,
    arena: &'a Arena,
    surrogate: Option<char>,
) -> Result<ExprKind<'a>> {
    let (prefix, quoted) = text.split_at(text.find(['"', '\'']).unwrap_or_default());
    let quotes = if quoted.starts_with("\"\"\"") || quoted.starts_with("'''") { 3 } else { 1 };
    let body = quoted.get(quotes..quoted.len().saturating_sub(quotes)).unwrap_or_default();
    let raw = prefix.contains(['r', 'R']);
    if !prefix.contains(['b', 'B']) {
        return Ok(ExprKind::Str(if raw { body } else { unescape(body, span, arena, surrogate)? }));
    }
    if !body.is_ascii() {
        let error = SyntaxError::new(span, "bytes can only contain ASCII literal characters");
        return Err(error.help("write \"...\".encode()"));
    }
    if raw {
        return Ok(ExprKind::Bytes(body.as_bytes()));
    }
    // As in CPython, an octal escape above 0o377 keeps its low byte.
    let bytes: Vec<u8> = decode(body, span, false, None)?.chars().map(|byte| byte as u8).collect();
    Ok(ExprKind::Bytes(arena.alloc_slice_copy(&bytes)))
}

/// Text with its backslash escapes replaced.
pub(crate) fn unescape<'a>(
    body: &'a str,
    span: Span,
    arena: &'a Arena,
    surrogate: Option<char>,
) -> Result<&'a str> {
    Ok(if body.contains('\\') { arena.alloc_str(&decode(body, span, true, surrogate)?) } else { body })
}

fn decode(body: &str, span: Span, unicode: bool, surrogate: Option<char>) -> Result<String> {
    let mut decoded = String::with_capacity(body.len());
    let mut rest = body.chars();
    while let Some(character) = rest.next() {
        if character != '\\' {
            decoded.push(character);
            continue;
        }
        let escape = rest.clone();
        let value = match rest.next() {
            Some('\n') => continue,
            Some(same @ ('\\' | '\'' | '"')) => same,
            Some('a') => '\x07',
            Some('b') => '\x08',
            Some('f') => '\x0c',
            Some('n') => '\n',
            Some('r') => '\r',
            Some('t') => '\t',
            Some('v') => '\x0b',
            Some('0'..='7') => {
                rest = escape;
                char::from_u32(digits(&mut rest, 8, 3).0).unwrap_or_default()
            }
            Some('x') => code_point(&mut rest, "\\xXX", span, surrogate)?,
            Some('u') if unicode => code_point(&mut rest, "\\uXXXX", span, surrogate)?,
            Some('U') if unicode => code_point(&mut rest, "\\UXXXXXXXX", span, surrogate)?,
            Some('N') if unicode => named(&mut rest, span)?,
            _ => {
                rest = escape;
                '\\'
            }
        };
        decoded.push(value);
    }
    Ok(decoded)
}

/// Reads up to `most` digits, and gives their value and how many there were.
fn digits(rest: &mut Chars, radix: u32, most: usize) -> (u32, usize) {
    let (mut value, mut count) = (0, 0);
    while let Some(digit) =
        rest.clone().next().and_then(|digit| digit.to_digit(radix)).filter(|_| count < most)
    {
        rest.next();
        value = value * radix + digit;
        count += 1;
    }
    (value, count)
}

fn code_point(rest: &mut Chars, form: &str, span: Span, surrogate: Option<char>) -> Result<char> {
    let length = form.len() - 2;
    let (value, count) = digits(rest, 16, length);
    if count < length {
        let error = SyntaxError::new(span, format!("truncated {form} escape"));
        return Err(error.help("for a literal backslash, double it or use a raw string: r\"...\""));
    }
    char::from_u32(value).or(surrogate.filter(|_| value <= char::MAX.into())).ok_or_else(|| {
        SyntaxError::new(span, format!("U+{value:04X} is not a character, so a string can't hold it"))
            .help("write the character itself, or its whole code point, such as \\U0001F600")
    })
}

/// The character with this Unicode name, as in `\N{EM DASH}`.
pub fn character_named(name: &str) -> Option<char> {
    // The crate overflows on a leading hyphen, which no name has.
    let is_plausible = name.len() < 128 && name.is_ascii() && !name.starts_with('-');
    is_plausible.then(|| unicode_names2::character(name))?
}

fn named(rest: &mut Chars, span: Span) -> Result<char> {
    let braced = rest.as_str().strip_prefix('{').and_then(|text| text.split_once('}'));
    let found = braced.and_then(|(name, after)| Some((character_named(name)?, after)));
    let (character, after) = found.ok_or_else(|| {
        SyntaxError::new(span, "unknown Unicode character name")
            .help("write the character itself, or its code point as \\uXXXX")
    })?;
    *rest = after.chars();
    Ok(character)
}
