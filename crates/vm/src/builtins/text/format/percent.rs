//! The `%` operator of `str` and `bytes`.

use alloc::string::String;
use alloc::{boxed::Box, format};

use compact_str::CompactString;
use num_bigint::BigInt;
use num_traits::FromPrimitive;

use super::fields::{conversion, converted};
use crate::{
    builtins::{
        Args,
        text::{
            encoding::Encoding,
            subject::{Kind, Subject},
        },
    },
    engine::{
        Heap, Pending, Res, Signal, Task, Value, View,
        text::{
            buffer::{afford, append},
            format::{afford_spec, char_for_code, write_integer, write_real},
            spec::{Align, Spec, read_count},
        },
    },
};

/// `template % arguments`.
pub fn percent(cx: &mut Heap, args: &Args) -> Res<Value> {
    let mut writer = Writer::new(cx, args)?;
    let mut write_all = || {
        while writer.next_directive(cx)? {
            let named = writer.key(cx)?.map(|key| cx.get_item(args[1], key)).transpose()?;
            let (spec, value) = writer.spec_and_value(cx, named)?;
            match writer.conversion(&spec) {
                Some('s') if spec.width == 0 && spec.precision.is_none() => cx.text(value, &mut writer.out),
                Some(letter) => writer.pad(cx, &spec, &converted(cx, value, letter)?),
                None => writer.write(cx, &spec, value),
            }?;
        }
        Ok(())
    };
    write_all().map_err(Signal::for_task)?;
    writer.finish(cx)
}

pub fn percent_task<'a>(cx: &'a mut Task, args: &'a Args<'a>) -> Pending<'a> {
    Box::pin(async move {
        let mut writer = Writer::new(cx, args)?;
        while writer.next_directive(cx)? {
            let (kept, mut named) = (cx.keep(&[]), None);
            if let Some(key) = writer.key(cx)? {
                cx.keep(&[key]);
                named = Some(cx.get_item(args[1], key).await?);
            }
            let (spec, value) = writer.spec_and_value(cx, named)?;
            match writer.conversion(&spec) {
                Some(letter) => {
                    let text = cx.converted(value, conversion(letter)?).await?;
                    writer.pad(cx, &spec, &text)?;
                }
                None => cx.plainly([value], |cx, [value]| writer.write(cx, &spec, value)).await?,
            }
            cx.release(kept);
        }
        writer.finish(cx)
    })
}

/// Python takes for a mapping whatever can be indexed, apart from a tuple or a string.
fn is_mapping(cx: &Heap, value: Value) -> bool {
    match cx.view(value) {
        View::Dict(_) | View::List(_) | View::Range(_) => true,
        View::Other => cx.special(value, crate::engine::Sym::GETITEM).is_some(),
        _ => false,
    }
}

struct Writer {
    /// A bytes template is worked on as Latin-1 text.
    text: CompactString,
    at: usize,
    kind: Kind,
    arguments: Value,
    used: usize,
    out: String,
}

impl Writer {
    fn new(cx: &Heap, args: &Args) -> Res<Self> {
        let (Subject { kind, .. }, bytes) = Subject::of(cx, args[0])?;
        afford(cx, 0, bytes.len())?;
        let text: CompactString = match kind {
            Kind::Str => cx.str(args[0])?.into(),
            _ => Encoding::Latin1.decode(cx, bytes)?.into(),
        };
        let out = String::with_capacity(text.len() + 16);
        Ok(Self { text, at: 0, kind, arguments: args[1], used: 0, out })
    }

    /// Writes the text up to the next directive and reads its `%`, or writes the rest and gives `false`.
    fn next_directive(&mut self, cx: &Heap) -> Res<bool> {
        while let Some(offset) = memchr::memchr(b'%', &self.text.as_bytes()[self.at..]) {
            append(cx, &mut self.out, &self.text[self.at..self.at + offset])?;
            self.at += offset + 1;
            if self.take(b"%").is_none() {
                return Ok(true);
            }
            self.out.push('%');
        }
        append(cx, &mut self.out, &self.text[self.at..]).map(|()| false)
    }

    fn finish(mut self, cx: &mut Heap) -> Res<Value> {
        if !is_mapping(cx, self.arguments) && self.next_argument(cx).is_ok() {
            let what = if self.kind == Kind::Str { "string" } else { "bytes" };
            return Err(Signal::type_error(format!("not all arguments converted during {what} formatting")));
        }
        if self.kind == Kind::Str {
            return cx.new_str(self.out);
        }
        let bytes = Encoding::Latin1.encode(cx, &self.out)?;
        self.kind.make(cx, bytes)
    }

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

    fn spec_and_value(&mut self, cx: &Heap, named: Option<Value>) -> Res<(Spec, Value)> {
        let spec = self.spec(cx)?;
        afford_spec(cx, &spec, &self.out)?;
        Ok((spec, named.map_or_else(|| self.next_argument(cx), Ok)?))
    }

    /// The letter of the conversion to text that a directive asks for, if it does.
    fn conversion(&self, spec: &Spec) -> Option<char> {
        match (spec.kind?, self.kind == Kind::Str) {
            (letter @ ('s' | 'r' | 'a'), true) => Some(letter),
            ('r' | 'a', false) => Some('a'),
            _ => None,
        }
    }

    /// Writes a directive that has no [`conversion`](Self::conversion).
    fn write(&mut self, cx: &mut Heap, spec: &Spec, value: Value) -> Res<()> {
        let text: String = match spec.kind.unwrap_or_default() {
            letter @ ('d' | 'i' | 'u' | 'o' | 'x' | 'X') => {
                let number = integer(cx, value, letter)?;
                return write_integer(cx, number, spec, &mut self.out);
            }
            'e' | 'E' | 'f' | 'F' | 'g' | 'G' => {
                return cx.float(value).map(|x| write_real(x, spec, &mut self.out));
            }
            's' | 'b' if self.kind != Kind::Str => Encoding::Latin1.decode(cx, cx.bytes(value)?)?,
            'c' => character(cx, value)?.into(),
            letter => {
                let (index, code) = (self.text[..self.at].chars().count() - 1, letter as u32);
                let shown = if matches!(letter, '\x1f'..='~') { letter } else { '?' };
                return Err(Signal::value_error(format!(
                    "unsupported format character '{shown}' ({code:#x}) at index {index}"
                )));
            }
        };
        self.pad(cx, spec, &text)
    }

    fn pad(&mut self, cx: &Heap, spec: &Spec, text: &str) -> Res<()> {
        let precision = spec.precision.filter(|_| spec.kind != Some('c'));
        afford(cx, self.out.len(), text.len())?;
        Spec { zero_pad: false, align: spec.align.or(Some(Align::Right)), precision, ..*spec }
            .write_text(&mut self.out, text);
        Ok(())
    }

    /// The key of a directive that starts with `(name)`.
    fn key(&mut self, cx: &mut Heap) -> Res<Option<Value>> {
        if self.take(b"(").is_none() {
            return Ok(None);
        }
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
        Ok(Some(key))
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
            (value, View::Int(_) | View::Bool(_) | View::Big(_)) => cx.int(cx.plain(value)),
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
            Err(cx.convert(value, Value::ty(crate::engine::Ty::Int), |_, _, number| Ok(number)))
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
