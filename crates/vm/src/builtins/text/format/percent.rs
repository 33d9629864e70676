//! The `%` operator of `str` and `bytes`.

use alloc::format;
use alloc::string::String;

use num_bigint::BigInt;
use num_traits::FromPrimitive;

use super::fields::converted;
use super::spec::{Align, Spec, read_count};
use super::value::{afford_spec, char_for_code, write_integer, write_real};
use crate::builtins::text::buffer::{afford, append};
use crate::builtins::text::encoding::Encoding;
use crate::builtins::text::methods::subject::{Kind, Subject};
use crate::engine::{Heap, Res, Signal, Value, View};

/// `template % arguments`. A bytes template is worked on as Latin-1 text.
pub fn percent(cx: &mut Heap, template: Value, arguments: Value) -> Res<Value> {
    let (Subject { kind, .. }, bytes) = Subject::of(cx, template)?;
    afford(cx, 0, bytes.len())?;
    let text: compact_str::CompactString = match kind {
        Kind::Str => cx.str(template)?.into(),
        _ => Encoding::Latin1.decode(cx, bytes)?.into(),
    };
    let mut writer =
        Writer { text: &text, at: 0, kind, arguments, used: 0, out: String::with_capacity(text.len() + 16) };
    while let Some(offset) = memchr::memchr(b'%', &text.as_bytes()[writer.at..]) {
        append(cx, &mut writer.out, &text[writer.at..writer.at + offset])?;
        writer.at += offset + 1;
        writer.directive(cx)?;
    }
    append(cx, &mut writer.out, &text[writer.at..])?;
    if !is_mapping(cx, arguments) && writer.next_argument(cx).is_ok() {
        let what = if kind == Kind::Str { "string" } else { "bytes" };
        return Err(Signal::type_error(format!("not all arguments converted during {what} formatting")));
    }
    if kind == Kind::Str {
        return cx.new_str(writer.out);
    }
    let bytes = Encoding::Latin1.encode(cx, &writer.out)?;
    kind.make(cx, bytes)
}

/// Python takes for a mapping whatever can be indexed, apart from a tuple or a string.
fn is_mapping(cx: &Heap, value: Value) -> bool {
    match cx.view(value) {
        View::Dict(_) | View::List(_) | View::Range(_) => true,
        View::Other => cx.special(value, crate::engine::Sym::GETITEM).is_some(),
        _ => false,
    }
}

struct Writer<'a> {
    text: &'a str,
    at: usize,
    kind: Kind,
    arguments: Value,
    used: usize,
    out: String,
}

impl Writer<'_> {
    fn next_argument(&mut self, cx: &Heap) -> Res<Value> {
        self.used += 1;
        let next = match cx.view(self.arguments) {
            View::Tuple(items) => items.get(self.used - 1).copied(),
            _ => (self.used == 1).then_some(self.arguments),
        };
        next.ok_or_else(|| Signal::type_error("not enough arguments for format string"))
    }

    fn take(&mut self, options: &[u8]) -> Option<u8> {
        let byte = *self.text.as_bytes().get(self.at).filter(|byte| options.contains(byte))?;
        self.at += 1;
        Some(byte)
    }

    /// Writes the directive whose `%` has just been read.
    fn directive(&mut self, cx: &mut Heap) -> Res<()> {
        if self.take(b"%").is_some() {
            self.out.push('%');
            return Ok(());
        }
        let named = self.take(b"(").map(|_| self.named_argument(cx)).transpose()?;
        let spec = self.spec(cx)?;
        afford_spec(cx, &spec, &self.out)?;
        let value = named.map_or_else(|| self.next_argument(cx), Ok)?;
        let is_bytes = self.kind != Kind::Str;
        let text = match spec.kind.unwrap_or_default() {
            letter @ ('d' | 'i' | 'u' | 'o' | 'x' | 'X') => {
                let number = integer(cx, value, letter)?;
                return write_integer(cx, number, &spec, &mut self.out);
            }
            'e' | 'E' | 'f' | 'F' | 'g' | 'G' => {
                return cx.float(value).map(|x| write_real(x, &spec, &mut self.out));
            }
            's' | 'b' if is_bytes => Encoding::Latin1.decode(cx, cx.bytes(value)?)?,
            's' if spec.width == 0 && spec.precision.is_none() => return cx.text(value, &mut self.out),
            letter @ ('s' | 'r' | 'a') => converted(cx, value, if is_bytes { 'a' } else { letter })?,
            'c' => character(cx, value)?.into(),
            letter => {
                let (index, code) = (self.text[..self.at].chars().count() - 1, letter as u32);
                let shown = if matches!(letter, '\x1f'..='~') { letter } else { '?' };
                return Err(Signal::value_error(format!(
                    "unsupported format character '{shown}' ({code:#x}) at index {index}"
                )));
            }
        };
        let precision = spec.precision.filter(|_| spec.kind != Some('c'));
        afford(cx, self.out.len(), text.len())?;
        Spec { zero_pad: false, align: spec.align.or(Some(Align::Right)), precision, ..spec }
            .write_text(&mut self.out, &text);
        Ok(())
    }

    fn named_argument(&mut self, cx: &mut Heap) -> Res<Value> {
        if !is_mapping(cx, self.arguments) {
            return Err(Signal::type_error("format requires a mapping"));
        }
        let mut depth = 1usize;
        let length = self.text[self.at..].bytes().position(|byte| {
            depth = depth + usize::from(byte == b'(') - usize::from(byte == b')');
            depth == 0
        });
        let name =
            &self.text[self.at..][..length.ok_or_else(|| Signal::value_error("incomplete format key"))?];
        (self.at, self.used) = (self.at + name.len() + 1, 1);
        let key = if self.kind == Kind::Str {
            cx.new_str(name)?
        } else {
            cx.new_bytes(name.chars().map(|c| c as u8).collect())?
        };
        cx.get_item(self.arguments, key)
    }

    fn spec(&mut self, cx: &Heap) -> Res<Spec> {
        let (mut spec, start) = (Spec::default(), self.at);
        while let Some(flag) = self.take(b"-+ #0") {
            match flag {
                b'-' => spec.align = Some(Align::Left),
                b'+' => spec.sign = Some('+'),
                b' ' => spec.sign = spec.sign.or(Some(' ')),
                b'#' => spec.alternate = true,
                _ => spec.zero_pad = true,
            }
        }
        let width = self.count(cx)?;
        spec.width = width.unsigned_abs() as usize;
        if width < 0 {
            spec.align = Some(Align::Left);
        }
        spec.zero_pad &= spec.align.is_none();
        if self.take(b".").is_some() {
            spec.precision = Some(self.count(cx)?.max(0) as usize);
        }
        self.take(b"hlL");
        let letter =
            self.text[self.at..].chars().next().ok_or_else(|| Signal::value_error("incomplete format"))?;
        self.at += letter.len_utf8();
        cx.charge(4 + self.at - start)?;
        Ok(Spec { kind: Some(letter), ..spec })
    }

    /// A width or a precision: digits, or `*` for the next argument.
    fn count(&mut self, cx: &Heap) -> Res<i64> {
        if self.take(b"*").is_none() {
            return Ok(read_count(self.text.as_bytes(), &mut self.at)
                .unwrap_or(0)
                .try_into()
                .unwrap_or(i64::MAX));
        }
        match self.next_argument(cx).map(|value| (value, cx.view(value)))? {
            (value, View::Int(_) | View::Bool(_) | View::Big(_)) => cx.int(value),
            _ => Err(Signal::type_error("* wants int")),
        }
    }
}

/// The integer that `%d` or `%x` makes of a value.
fn integer(cx: &mut Heap, value: Value, letter: char) -> Res<Value> {
    let is_decimal = matches!(letter, 'd' | 'i' | 'u');
    match cx.view(value) {
        View::Int(_) | View::Bool(_) | View::Big(_) => Ok(value),
        View::Float(x) if is_decimal && x.is_finite() => cx.new_int(BigInt::from_f64(x).unwrap_or_default()),
        View::Float(_) | View::Object(_) | View::Other if is_decimal => {
            cx.ask(Value::ty(crate::engine::Ty::Int), &[value])
        }
        View::Other => cx.int(value).map(Value::int),
        _ => {
            let wanted = if is_decimal { "a real number" } else { "an integer" };
            Err(Signal::type_error(format!(
                "%{letter} format: {wanted} is required, not {}",
                cx.type_name(value)
            )))
        }
    }
}

fn character(cx: &Heap, value: Value) -> Res<char> {
    let found = match cx.view(value) {
        View::Int(_) | View::Bool(_) | View::Big(_) => return char_for_code(cx.clamped_int(value)?),
        View::Str(text) => text.parse().ok(),
        View::Bytes(&[byte]) => Some(char::from(byte)),
        _ => None,
    };
    found.ok_or_else(|| Signal::type_error("%c requires int or char"))
}
