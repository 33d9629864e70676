//! The text encodings, and what each `errors` setting does with a fault.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;
use core::ops::Range;

use super::encoding_failure::{Failure, Unconvertible};
use super::encoding_regional::{Regional, decode_piece};
use crate::engine::{
    Heap, Res, Signal, Ty,
    text::{
        buffer::{afford, append, append_bytes, map_chars, pieces},
        quote::{str_repr, write_code_escape, write_escaped},
    },
};

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Utf8,
    Utf8Sig,
    Ascii,
    Latin1,
    Regional(Regional),
    /// UTF-16 or UTF-32, by the bytes in a unit. With no order given, a mark at the start gives it.
    Wide {
        unit: usize,
        big_endian: Option<bool>,
    },
    UnicodeEscape,
}

/// What can't be converted, and why.
type Fault = (Range<usize>, &'static str);

impl Encoding {
    pub fn named(name: &str) -> Res<Encoding> {
        if name == "utf-8" {
            return Ok(Encoding::Utf8);
        }
        let name = &name[..name.floor_char_boundary(40)];
        let key: String =
            name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect();
        let wide = |unit| {
            let big_endian = key.ends_with('e').then(|| key.ends_with("be"));
            Encoding::Wide { unit, big_endian }
        };
        Ok(match key.as_str() {
            "utf8" | "u8" | "utf" => Encoding::Utf8,
            "utf8sig" => Encoding::Utf8Sig,
            "ascii" | "usascii" => Encoding::Ascii,
            "latin1" | "latin" | "l1" | "iso88591" | "8859" | "cp819" => Encoding::Latin1,
            "utf16" | "utf16le" | "utf16be" => wide(2),
            "utf32" | "utf32le" | "utf32be" => wide(4),
            "unicodeescape" => Encoding::UnicodeEscape,
            _ => Encoding::Regional(Regional::named(&key).ok_or_else(|| {
                let known = "the UTF encodings, ascii, cp1250 to cp1258, iso-8859-N, koi8-r, mac-roman, shift_jis, \
                             euc-jp, gbk, gb18030, big5 and euc-kr";
                Signal::advised(Ty::LookupError, format!("unknown encoding: {name}"), format!("there are {known}"))
            })?),
        })
    }

    /// What error messages call it.
    fn label(self) -> String {
        match self {
            Encoding::Utf8 | Encoding::Utf8Sig => "utf-8".into(),
            Encoding::Ascii => "ascii".into(),
            Encoding::Latin1 => "latin-1".into(),
            Encoding::Regional(regional) => regional.label.into(),
            Encoding::Wide { unit, big_endian } => {
                format!("utf-{}-{}", unit * 8, if big_endian == Some(true) { "be" } else { "le" })
            }
            Encoding::UnicodeEscape => "unicodeescape".into(),
        }
    }

    /// Why a character or a byte is outside this encoding.
    fn gap(self) -> &'static str {
        match self {
            Encoding::Ascii => "ordinal not in range(128)",
            Encoding::Latin1 => "ordinal not in range(256)",
            Encoding::Regional(regional) if !regional.is_single_byte() => "illegal multibyte sequence",
            _ => "character maps to <undefined>",
        }
    }

    fn failure(self, class: Ty, message: String, (span, reason): Fault) -> Failure {
        Failure::Unconvertible(Unconvertible { class, message, encoding: self.label(), span, reason }.into())
    }

    /// In an encoding of single bytes, what each byte from 0x80 stands for.
    fn high_half(self) -> [Option<char>; 128] {
        match self {
            Encoding::Regional(regional) => regional.high_half(),
            _ => core::array::from_fn(|index| {
                (self == Encoding::Latin1).then_some(char::from(0x80 + index as u8))
            }),
        }
    }

    pub fn encode(self, cx: &Heap, text: &str) -> Res<Vec<u8>> {
        self.encode_with(cx, text, "strict").map_err(Failure::brief)
    }

    pub fn decode(self, cx: &Heap, bytes: &[u8]) -> Res<String> {
        self.decode_with(cx, bytes, "strict").map_err(Failure::brief)
    }

    pub fn encode_with(self, cx: &Heap, text: &str, errors: &str) -> Result<Vec<u8>, Failure> {
        let mut out = Vec::new();
        match self {
            Encoding::Utf8 | Encoding::Utf8Sig => {
                out.extend_from_slice(if self == Encoding::Utf8Sig { "\u{feff}".as_bytes() } else { &[] });
                append_bytes(cx, &mut out, text.as_bytes())?;
            }
            Encoding::UnicodeEscape => {
                out = map_chars(cx, text, |out, _, c| write_escaped(out, c, matches!(c, ' '..='~')))?
                    .into_bytes();
            }
            Encoding::Wide { unit, big_endian } => {
                let mark = big_endian.is_none().then_some("\u{feff}");
                for piece in mark.into_iter().chain(pieces(text).map(|(_, piece)| piece)) {
                    afford(cx, out.len(), piece.len() * 4)?;
                    let push = |code: u32| match big_endian {
                        Some(true) => out.extend_from_slice(&code.to_be_bytes()[4 - unit..]),
                        _ => out.extend_from_slice(&code.to_le_bytes()[..unit]),
                    };
                    match unit {
                        2 => piece.encode_utf16().map(u32::from).for_each(push),
                        _ => piece.chars().map(u32::from).for_each(push),
                    }
                }
            }
            Encoding::Regional(regional) if !regional.is_single_byte() => {
                out = regional
                    .encode(cx, text, |offset, c| self.stand_in(text, offset, c, errors, &|_| false))?;
            }
            _ if text.is_ascii() => append_bytes(cx, &mut out, text.as_bytes())?,
            Encoding::Ascii | Encoding::Latin1 | Encoding::Regional(_) => {
                let high_half = self.high_half();
                let byte_for = |c: char| match c.is_ascii() {
                    true => Some(c as u8),
                    false => {
                        high_half.iter().position(|&known| known == Some(c)).map(|index| 0x80 + index as u8)
                    }
                };
                for (offset, c) in text.char_indices() {
                    afford(cx, out.len(), if c.is_ascii() { 1 } else { 128 })?;
                    match byte_for(c) {
                        Some(byte) => out.push(byte),
                        None => out.extend(
                            self.stand_in(text, offset, c, errors, &|c| byte_for(c).is_none())?.bytes(),
                        ),
                    }
                }
            }
        }
        Ok(out)
    }

    /// What to write for the character `c`, at `offset` in `text`, which the encoding lacks. An error also
    /// covers the characters after it that `joins` accepts.
    fn stand_in(
        self,
        text: &str,
        offset: usize,
        c: char,
        errors: &str,
        joins: &dyn Fn(char) -> bool,
    ) -> Result<String, Failure> {
        let mut escape = String::new();
        write_code_escape(&mut escape, c);
        match errors {
            "ignore" => Ok(String::new()),
            "replace" => Ok("?".into()),
            "backslashreplace" => Ok(escape),
            "xmlcharrefreplace" => Ok(format!("&#{};", c as u32)),
            "strict" | "surrogateescape" | "surrogatepass" => {
                let start = text[..offset].chars().count();
                let count = 1 + text[offset..].chars().skip(1).take_while(|&c| joins(c)).count();
                let what = match count {
                    1 => format!("character '{escape}' in position {start}"),
                    _ => format!("characters in position {start}-{}", start + count - 1),
                };
                let message = format!("'{}' codec can't encode {what}: {}", self.label(), self.gap());
                Err(self.failure(Ty::UnicodeEncodeError, message, (start..start + count, self.gap())))
            }
            _ => Err(unknown_handler(errors).into()),
        }
    }

    pub fn decode_with(mut self, cx: &Heap, mut bytes: &[u8], errors: &str) -> Result<String, Failure> {
        let mut at = 0;
        if self == Encoding::Utf8Sig {
            bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        } else if let Encoding::Wide { unit, big_endian: None } = self
            && let Some(big) =
                [false, true].into_iter().find(|&big| read_unit(bytes, 0, unit, big) == Some(0xfeff))
        {
            (self, at) = (Encoding::Wide { unit, big_endian: Some(big) }, unit);
        }
        match self {
            Encoding::Regional(regional) if !regional.is_single_byte() => {
                return self.decode_multibyte(cx, regional, bytes, errors);
            }
            Encoding::Ascii | Encoding::Latin1 | Encoding::Regional(_) if bytes.is_ascii() => {
                self = Encoding::Utf8
            }
            Encoding::Ascii | Encoding::Latin1 | Encoding::Regional(_) => {
                return self.decode_single_bytes(cx, bytes, errors);
            }
            _ => {}
        }
        let mut out = String::new();
        while at < bytes.len() {
            afford(cx, out.len(), 16)?;
            at = match self.decode_some(cx, bytes, at, &mut out)? {
                Ok(end) => end,
                Err(fault) => self.recover(bytes, fault, errors, &mut out)?,
            };
        }
        Ok(out)
    }

    fn decode_single_bytes(self, cx: &Heap, bytes: &[u8], errors: &str) -> Result<String, Failure> {
        let (high_half, mut out) = (self.high_half(), String::new());
        for (at, &byte) in bytes.iter().enumerate() {
            afford(cx, out.len(), 4)?;
            match byte.checked_sub(0x80).map_or(Some(char::from(byte)), |index| high_half[usize::from(index)])
            {
                Some(character) => out.push(character),
                None => drop(self.recover(bytes, (at..at + 1, self.gap()), errors, &mut out)?),
            }
        }
        Ok(out)
    }

    fn decode_multibyte(
        self,
        cx: &Heap,
        regional: Regional,
        bytes: &[u8],
        errors: &str,
    ) -> Result<String, Failure> {
        let (mut decoder, mut out, mut at) = (regional.decoder(), String::new(), 0);
        while at < bytes.len() {
            let fault;
            (at, fault) = decode_piece(cx, &mut decoder, bytes, at, &mut out)?;
            if let Some(span) = fault {
                let is_cut_short = span.end == bytes.len()
                    && bytes.get(span.start).is_some_and(|lead| (0x81..0xff).contains(lead));
                let reason = if is_cut_short { "incomplete multibyte sequence" } else { self.gap() };
                self.recover(bytes, (span, reason), errors, &mut out)?;
            }
        }
        Ok(out)
    }

    /// Decodes at least one character from `at`, and gives where it stopped.
    fn decode_some(self, cx: &Heap, bytes: &[u8], at: usize, out: &mut String) -> Res<Result<usize, Fault>> {
        let decoded = match self {
            Encoding::Utf8 | Encoding::Utf8Sig => return decode_utf8(cx, bytes, at, out),
            Encoding::Wide { unit, big_endian } => decode_wide(bytes, at, unit, big_endian == Some(true)),
            Encoding::UnicodeEscape if bytes[at..].starts_with(b"\\\n") => return Ok(Ok(at + 2)),
            Encoding::UnicodeEscape if bytes[at] == b'\\' => decode_escape(bytes, at),
            _ => Ok((char::from(bytes[at]), at + 1)),
        };
        Ok(decoded.inspect(|(c, _)| out.push(*c)).map(|(_, end)| end))
    }

    /// Deals with a fault as `errors` says, and gives where to go on.
    fn recover(
        self,
        bytes: &[u8],
        (span, reason): Fault,
        errors: &str,
        out: &mut String,
    ) -> Result<usize, Failure> {
        match errors {
            "ignore" => {}
            "replace" => out.push(char::REPLACEMENT_CHARACTER),
            "backslashreplace" => {
                bytes[span.clone()].iter().for_each(|byte| _ = write!(out, "\\x{byte:02x}"))
            }
            "strict" | "surrogateescape" | "surrogatepass" => {
                let what = match &bytes[span.clone()] {
                    [byte] => format!("byte {byte:#04x} in position {}", span.start),
                    _ => format!("bytes in position {}-{}", span.start, span.end - 1),
                };
                let advice = if errors == "strict" {
                    ""
                } else {
                    " (a str can't hold surrogates: use errors='replace')"
                };
                let message = format!("'{}' codec can't decode {what}: {reason}{advice}", self.label());
                return Err(self.failure(Ty::UnicodeDecodeError, message, (span, reason)));
            }
            _ => return Err(unknown_handler(errors).into()),
        }
        Ok(span.end)
    }
}

fn unknown_handler(name: &str) -> Signal {
    Signal::error(Ty::LookupError, format!("unknown error handler name {}", str_repr(name)))
}

fn decode_utf8(cx: &Heap, bytes: &[u8], at: usize, out: &mut String) -> Res<Result<usize, Fault>> {
    let error = match core::str::from_utf8(&bytes[at..]) {
        Ok(text) => return append(cx, out, text).map(|()| Ok(bytes.len())),
        Err(error) => error,
    };
    let start = at + error.valid_up_to();
    append(cx, out, core::str::from_utf8(&bytes[at..start]).unwrap_or_default())?;
    Ok(Err(match error.error_len() {
        None => (start..bytes.len(), "unexpected end of data"),
        Some(length) if matches!(bytes[start], 0xc2..=0xf4) => {
            (start..start + length, "invalid continuation byte")
        }
        Some(length) => (start..start + length, "invalid start byte"),
    }))
}

fn read_unit(bytes: &[u8], at: usize, unit: usize, big_endian: bool) -> Option<u32> {
    let push = |code: u32, byte: &u8| code << 8 | u32::from(*byte);
    let bytes = bytes.get(at..at + unit)?.iter();
    Some(if big_endian { bytes.fold(0, push) } else { bytes.rfold(0, push) })
}

fn decode_wide(bytes: &[u8], at: usize, unit: usize, big_endian: bool) -> Result<(char, usize), Fault> {
    let first = read_unit(bytes, at, unit, big_endian).ok_or((at..bytes.len(), "truncated data"))?;
    if unit == 4 || !(0xd800..0xdc00).contains(&first) {
        return char::from_u32(first).map(|c| (c, at + unit)).ok_or((at..at + unit, "illegal encoding"));
    }
    let second =
        read_unit(bytes, at + 2, 2, big_endian).ok_or((at..bytes.len(), "unexpected end of data"))?;
    let pair = char::decode_utf16([first as u16, second as u16]).next().and_then(Result::ok);
    pair.map(|c| (c, at + 4)).ok_or((at..at + 2, "illegal UTF-16 surrogate"))
}

/// Reads the escape of a string literal whose backslash is at `at`.
fn decode_escape(bytes: &[u8], at: usize) -> Result<(char, usize), Fault> {
    let digits = |start: usize, radix: u32, most: usize| {
        let values = bytes[start..].iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
        values.fold((0, start), |(code, end), digit| (code * radix + digit, end + 1))
    };
    let letter = *bytes.get(at + 1).ok_or((at..at + 1, "\\ at end of string"))?;
    let (length, truncated) = match letter {
        b'x' => (2, "truncated \\xXX escape"),
        b'u' => (4, "truncated \\uXXXX escape"),
        b'U' => (8, "truncated \\UXXXXXXXX escape"),
        b'N' => return Err((at..at + 2, "\\N escapes are not supported")),
        b'\'' | b'"' => return Ok((char::from(letter), at + 2)),
        b'0'..=b'7' => {
            let (code, end) = digits(at + 1, 8, 3);
            return Ok((char::from_u32(code).unwrap_or_default(), end));
        }
        _ => return Ok(super::regex::control(char::from(letter)).map_or(('\\', at + 1), |c| (c, at + 2))),
    };
    let (code, end) = digits(at + 2, 16, length);
    if end != at + 2 + length {
        return Err((at..end, truncated));
    }
    char::from_u32(code).map(|c| (c, end)).ok_or((at..end, "illegal Unicode character"))
}
