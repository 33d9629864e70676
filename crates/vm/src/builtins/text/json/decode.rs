//! Reads a JSON document straight into the heap, with its open containers on an explicit stack.

use alloc::format;
use alloc::vec::Vec;

use compact_str::CompactString;
use smallvec::SmallVec;

use super::scan::{self, Fault, skip_space};
use crate::builtins::Args;
use crate::builtins::text::arguments::given;
use crate::builtins::text::encoding::Encoding;
use crate::engine::{Heap, Res, Signal, Table, Ty, Value, View};

/// How many keys are remembered, so that the objects of a list share theirs.
const KEY_CACHE: usize = 64;

/// Python refuses to read an integer with more digits than this.
const MAX_DIGITS: usize = 4300;

/// `json.loads(s, **options)`.
pub fn loads(cx: &mut Heap, args: &Args) -> Res<Value> {
    let source = match cx.view(args[0]) {
        View::Str(text) if text.starts_with('\u{feff}') => {
            return Err(error(cx, args[0], ("Unexpected UTF-8 BOM (decode using utf-8-sig)", 0)));
        }
        View::Str(_) => args[0],
        _ => {
            let bytes = cx.bytes(args[0]).map_err(|_| {
                Signal::type_error(format!(
                    "the JSON object must be str, bytes or bytearray, not {}",
                    cx.type_name(args[0])
                ))
            })?;
            cx.new_str(encoding_of(bytes).decode(cx, bytes)?)?
        }
    };
    if !args.keywords().is_empty() {
        return Err(cx.hand_over_with("json", "_loads", &[source], args.keywords()));
    }
    Decoder::new(source, true, false).document(cx)
}

/// `_json.decode(text, start, strict, raw)`: the value at `start` and its end, or with no start, the document.
pub fn decode(cx: &mut Heap, args: &Args) -> Res<Value> {
    let mut decoder = Decoder::new(args[0], cx.truth(args[2])?, cx.truth(args[3])?);
    let value = match given(cx, args, 1) {
        None => decoder.document(cx)?,
        Some(start) => {
            let start =
                usize::try_from(cx.int(start)?).map_err(|_| Signal::value_error("idx cannot be negative"))?;
            decoder.at = cx.byte_offset(args[0], start)?;
            decoder.value(cx)?
        }
    };
    cx.tuple_of(&[value, Value::count(cx.char_position(args[0], decoder.at)?)])
}

/// A document starts with an ASCII character, so its first bytes show the encoding even without a mark.
fn encoding_of(bytes: &[u8]) -> Encoding {
    let (unit, big_endian) = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => (4, None),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => (2, None),
        [0, 0, 0, _, ..] => (4, Some(true)),
        [_, 0, 0, 0, ..] => (4, Some(false)),
        [0, _, ..] => (2, Some(true)),
        [_, 0, ..] => (2, Some(false)),
        _ => return Encoding::Utf8Sig,
    };
    Encoding::Wide { unit, big_endian }
}

#[cold]
fn error(cx: &mut Heap, source: Value, (message, offset): Fault) -> Signal {
    let arguments =
        cx.char_position(source, offset).and_then(|at| Ok([cx.new_str(message)?, source, Value::count(at)]));
    arguments
        .map_or_else(|signal| signal, |arguments| cx.prelude_error("json", "JSONDecodeError", &arguments))
}

struct Decoder {
    source: Value,
    at: usize,
    strict: bool,
    /// Leaves the work of hooks undone: an object is a tuple of its keys and values, and a number is bytes.
    raw: bool,
    keys: [Option<Value>; KEY_CACHE],
    /// The items, or the keys and values, of the containers that are open.
    pending: Vec<Value>,
}

impl Decoder {
    fn new(source: Value, strict: bool, raw: bool) -> Decoder {
        Decoder { source, at: 0, strict, raw, keys: [None; KEY_CACHE], pending: Vec::with_capacity(32) }
    }

    fn fail<T>(&self, cx: &mut Heap, message: &'static str) -> Res<T> {
        Err(error(cx, self.source, (message, self.at)))
    }

    /// Moves to the next byte that isn't white space, and gives it.
    #[inline(always)]
    fn peek(&mut self, cx: &Heap) -> Res<Option<u8>> {
        let bytes = cx.str(self.source)?.as_bytes();
        let start = self.at;
        self.at = skip_space(bytes, start);
        cx.charge(1 + (self.at - start) / 8).map(|()| bytes.get(self.at).copied())
    }

    fn document(&mut self, cx: &mut Heap) -> Res<Value> {
        self.peek(cx)?;
        let value = self.value(cx)?;
        if self.peek(cx)?.is_some() { self.fail(cx, "Extra data") } else { Ok(value) }
    }

    fn value(&mut self, cx: &mut Heap) -> Res<Value> {
        // The closing bracket of each open container, and where its contents start in `pending`.
        let mut open = SmallVec::<[(u8, usize); 16]>::new();
        let mut next = cx.str(self.source)?.as_bytes().get(self.at).copied();
        loop {
            let mut finished = match next {
                Some(bracket @ (b'[' | b'{')) => {
                    cx.check_depth(open.len() + 1)?;
                    let close = if bracket == b'[' { b']' } else { b'}' };
                    self.at += 1;
                    if self.peek(cx)? != Some(close) {
                        open.push((close, self.pending.len()));
                        next = self.begin_item(cx, close)?;
                        continue;
                    }
                    self.close(cx, close, self.pending.len())?
                }
                Some(b'"') => self.string(cx).and_then(|text| cx.new_str(text))?,
                _ => self.scalar(cx)?,
            };
            loop {
                let Some(&(close, start)) = open.last() else { return Ok(finished) };
                cx.reserve_items(self.pending.len() * 2)?;
                self.pending.push(finished);
                match self.peek(cx)? {
                    Some(b',') => {
                        let comma = self.at;
                        self.at += 1;
                        if self.peek(cx)? == Some(close) {
                            self.at = comma;
                            return self.fail(cx, trailing_comma(close));
                        }
                        next = self.begin_item(cx, close)?;
                        break;
                    }
                    found if found == Some(close) => finished = self.close(cx, close, start)?,
                    _ => return self.fail(cx, "Expecting ',' delimiter"),
                }
                open.pop();
            }
        }
    }

    /// Reads the key, in an object, and gives the first byte of the value.
    #[inline]
    fn begin_item(&mut self, cx: &mut Heap, close: u8) -> Res<Option<u8>> {
        if close == b'}' {
            if self.peek(cx)? != Some(b'"') {
                return self.fail(cx, "Expecting property name enclosed in double quotes");
            }
            let key = self.key(cx)?;
            self.pending.push(key);
            if self.peek(cx)? != Some(b':') {
                return self.fail(cx, "Expecting ':' delimiter");
            }
            self.at += 1;
        }
        self.peek(cx)
    }

    /// Passes a closing bracket, and makes its container of what is pending from `start`.
    fn close(&mut self, cx: &mut Heap, bracket: u8, start: usize) -> Res<Value> {
        self.at += 1;
        let contents = &self.pending[start..];
        let container = if bracket == b']' {
            cx.list_of(contents)?
        } else if self.raw {
            cx.tuple_of(contents)?
        } else {
            cx.reserve_items(contents.len() * 2)?;
            let mut table = Table::with_capacity(contents.len() / 2);
            for &[key, value] in contents.as_chunks().0 {
                cx.charge(2)?;
                table.insert(cx, key, value)?;
            }
            cx.new_dict(table)?
        };
        self.pending.truncate(start);
        Ok(container)
    }

    #[inline]
    fn string(&mut self, cx: &mut Heap) -> Res<CompactString> {
        match scan::string(cx, cx.str(self.source)?, self.at, self.strict)? {
            Ok((text, end)) => {
                self.at = end;
                Ok(text)
            }
            Err(fault) => Err(error(cx, self.source, fault)),
        }
    }

    #[inline]
    fn key(&mut self, cx: &mut Heap) -> Res<Value> {
        let rest = &cx.str(self.source)?.as_bytes()[self.at + 1..];
        let (name, after) = rest.split_at(scan::plain_length(rest, false));
        let slot = name
            .iter()
            .rev()
            .take(4)
            .fold(name.len(), |hash, &byte| hash.wrapping_mul(31) ^ usize::from(byte))
            % KEY_CACHE;
        if let (Some(known), Some(b'"')) = (self.keys[slot], after.first())
            && cx.str(known)?.as_bytes() == name
        {
            self.at += name.len() + 2;
            return cx.charge(name.len() / 16).map(|()| known);
        }
        let key = self.string(cx).and_then(|text| cx.new_str(text))?;
        self.keys[slot] = Some(key);
        Ok(key)
    }

    fn scalar(&mut self, cx: &mut Heap) -> Res<Value> {
        let rest = &cx.str(self.source)?[self.at..];
        let (length, is_integer) = match rest.as_bytes() {
            [b'n', b'u', b'l', b'l', ..] => return Ok(self.word(4, Value::NONE)),
            [b't', b'r', b'u', b'e', ..] => return Ok(self.word(4, Value::TRUE)),
            [b'f', b'a', b'l', b's', b'e', ..] => return Ok(self.word(5, Value::FALSE)),
            bytes => {
                let constant =
                    || ["NaN", "Infinity", "-Infinity"].into_iter().find(|name| rest.starts_with(name));
                match scan::number(bytes).or_else(|| constant().map(|name| (name.len(), false))) {
                    Some(number) => number,
                    None => return self.fail(cx, "Expecting value"),
                }
            }
        };
        let text = &rest[..length];
        self.at += length;
        cx.charge(length)?;
        if self.raw {
            cx.new_bytes(text.into())
        } else if !is_integer {
            Ok(Value::float(text.parse().unwrap_or(f64::NAN)))
        } else if let Ok(small) = text.parse() {
            Ok(Value::int(small))
        } else if text.trim_start_matches('-').len() <= MAX_DIGITS {
            cx.new_int(text.parse().unwrap_or_default())
        } else {
            Err(Signal::error(
                Ty::ValueError,
                format!("Exceeds the limit ({MAX_DIGITS} digits) for integer string conversion"),
            ))
        }
    }

    fn word(&mut self, length: usize, value: Value) -> Value {
        self.at += length;
        value
    }
}

fn trailing_comma(close: u8) -> &'static str {
    match close {
        b'}' => "Illegal trailing comma before end of object",
        _ => "Illegal trailing comma before end of array",
    }
}
