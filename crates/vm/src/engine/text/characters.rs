//! Python's classes of characters, in terms of Unicode properties.

use icu_properties::props::{
    BinaryProperty, EnumeratedProperty, GeneralCategory, GeneralCategoryGroup, NumericType, XidContinue,
    XidStart,
};

use crate::engine::{Res, Signal};

/// Unicode's white space, and the four ASCII separators that Python adds to it.
#[inline]
pub fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\x1c'..='\x1f')
}

/// White space as bytes and ASCII patterns know it; `u8::is_ascii_whitespace` lacks the vertical tab.
#[inline]
pub fn is_ascii_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

pub fn is_line_break(c: char) -> bool {
    matches!(c, '\n'..='\r' | '\x1c'..='\x1e' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

pub fn is_letter(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphabetic();
    }
    GeneralCategoryGroup::Letter.contains(GeneralCategory::for_char(c))
}

pub fn is_decimal(c: char) -> bool {
    if c.is_ascii() { c.is_ascii_digit() } else { NumericType::for_char(c) == NumericType::Decimal }
}

pub fn is_digit(c: char) -> bool {
    is_decimal(c) || (!c.is_ascii() && NumericType::for_char(c) == NumericType::Digit)
}

pub fn is_numeric(c: char) -> bool {
    if c.is_ascii() { c.is_ascii_digit() } else { NumericType::for_char(c) != NumericType::None }
}

pub fn is_alphanumeric(c: char) -> bool {
    is_letter(c) || is_numeric(c)
}

pub fn is_titlecase(c: char) -> bool {
    !c.is_ascii() && GeneralCategory::for_char(c) == GeneralCategory::TitlecaseLetter
}

pub fn is_cased(c: char) -> bool {
    c.is_lowercase() || c.is_uppercase() || is_titlecase(c)
}

pub fn is_printable(c: char) -> bool {
    if c.is_ascii() {
        return matches!(c, ' '..='~');
    }
    let hidden = GeneralCategoryGroup::Other.union(GeneralCategoryGroup::Separator);
    !hidden.contains(GeneralCategory::for_char(c))
}

pub fn suits_identifier(c: char, is_first: bool) -> bool {
    if c.is_ascii() {
        return c == '_' || c.is_ascii_alphabetic() || (!is_first && c.is_ascii_digit());
    }
    if is_first { XidStart::for_char(c) } else { XidContinue::for_char(c) }
}

pub fn is_identifier(text: &str) -> bool {
    !text.is_empty() && text.char_indices().all(|(at, c)| suits_identifier(c, at == 0))
}

/// The value of a decimal digit of any script. Unicode lays each script's digits out in order from zero.
pub fn decimal_value(c: char) -> Option<u32> {
    let run = ('\0'..=c).rev().take_while(|&before| is_decimal(before)).count() as u32;
    run.checked_sub(1).map(|offset| offset % 10)
}

/// The character with this code, as `chr()` gives it.
pub fn char_of(code: i64) -> Res<char> {
    u32::try_from(code).ok().and_then(char::from_u32).ok_or_else(|| match code {
        0xd800..0xe000 => {
            Signal::value_error(alloc::format!("{code:#x} is a surrogate, which a str can't hold"))
        }
        _ => Signal::value_error("chr() arg not in range(0x110000)"),
    })
}
