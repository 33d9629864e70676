//! The receiver of a method that `str`, `bytes` and `bytearray` share.
//!
//! Such a method works on bytes. That is right for UTF-8 too, where one text can only be found in another
//! between characters.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use super::mutable_bytes::ByteArray;
use crate::engine::{Heap, Res, Signal, Value, View, text::buffer::afford};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Str,
    Bytes,
    ByteArray,
}

impl Kind {
    /// The bytes of an argument that has to suit a receiver of this kind.
    #[inline(always)]
    pub fn read(self, cx: &Heap, value: Value) -> Res<&[u8]> {
        if self != Kind::Str {
            return cx.bytes(value);
        }
        match cx.view(value) {
            View::Str(text) => Ok(text.as_bytes()),
            _ => Err(not_str(cx, value)),
        }
    }

    pub fn make(self, cx: &mut Heap, bytes: Vec<u8>) -> Res<Value> {
        match self {
            Kind::Str => {
                cx.new_str(String::from_utf8(bytes).map_err(|_| Signal::value_error("text is not UTF-8"))?)
            }
            Kind::Bytes => cx.new_bytes(bytes),
            Kind::ByteArray => cx.new_object(ByteArray::new(bytes)),
        }
    }

    /// Whether a character starts with this byte.
    #[inline]
    pub fn starts_char(self, byte: u8) -> bool {
        self != Kind::Str || byte & 0xc0 != 0x80
    }

    /// The character at `at`, and its length. For bytes, that is the Latin-1 character of the same number.
    #[inline]
    pub fn char_at(self, bytes: &[u8], at: usize) -> Option<(char, usize)> {
        match *bytes.get(at)? {
            128.. if self == Kind::Str => {
                crate::builtins::text::regex::char_at(bytes, at).map(|c| (c, c.len_utf8()))
            }
            byte => Some((char::from(byte), 1)),
        }
    }

    /// The character that ends at `end`, and its length.
    #[inline]
    pub fn char_before(self, bytes: &[u8], end: usize) -> Option<(char, usize)> {
        self.char_at(bytes, bytes[..end].iter().rposition(|&byte| self.starts_char(byte))?)
    }
}

#[cold]
fn not_str(cx: &Heap, value: Value) -> Signal {
    Signal::type_error(format!("must be str, not {}", cx.type_name(value)))
}

#[derive(Clone, Copy)]
pub struct Subject {
    pub value: Value,
    pub kind: Kind,
}

impl Subject {
    #[inline(always)]
    pub fn of(cx: &Heap, value: Value) -> Res<(Subject, &[u8])> {
        let (kind, bytes) = match cx.view(value) {
            View::Str(text) => (Kind::Str, text.as_bytes()),
            View::Bytes(bytes) => (Kind::Bytes, bytes),
            _ => (Kind::ByteArray, cx.bytes(value)?),
        };
        Ok((Subject { value, kind }, bytes))
    }

    /// A value of the same kind with the bytes in `range`.
    #[inline]
    pub fn part(self, cx: &mut Heap, range: Range<usize>) -> Res<Value> {
        if self.kind == Kind::Str { cx.substring(self.value, range) } else { self.binary_part(cx, range) }
    }

    #[inline(never)]
    fn binary_part(self, cx: &mut Heap, range: Range<usize>) -> Res<Value> {
        afford(cx, 0, range.len())?;
        let part = cx.bytes(self.value)?.get(range).unwrap_or_default().to_vec();
        self.kind.make(cx, part)
    }

    /// The length in characters.
    pub fn length(self, cx: &Heap) -> Res<usize> {
        if self.kind == Kind::Str { cx.char_count(self.value) } else { Ok(cx.bytes(self.value)?.len()) }
    }

    /// The byte offset of the character at a position within the length.
    pub fn offset(self, cx: &Heap, position: usize) -> Res<usize> {
        if self.kind == Kind::Str { cx.byte_offset(self.value, position) } else { Ok(position) }
    }

    /// The position of the character at a byte offset.
    pub fn position(self, cx: &Heap, offset: usize) -> Res<usize> {
        if self.kind == Kind::Str { cx.char_position(self.value, offset) } else { Ok(offset) }
    }
}
