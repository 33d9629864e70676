//! The constructors of `str`, `bytes` and `bytearray`, and the conversions between text, bytes and numbers.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{boxed::Box, format};

use super::{
    arguments::str_or,
    encoding::Encoding,
    format::fields::converted,
    subject::{Kind, Subject},
};
use crate::{
    builtins::{Args, Native},
    bytecode::Conversion,
    engine::{
        Heap, Res, Signal, Sym, Task, Value, View,
        text::{buffer::afford, characters::char_of},
    },
};

pub const NATIVES: &[Native] = &[
    Native::new("str", "object=, encoding=, errors=", new_str)
        .or_task(|cx, args| Box::pin(converted_task(cx, args[0], Conversion::Str))),
    Native::new("bytes", "source=, encoding=, errors=", |cx, args| new_bytes(cx, args, Kind::Bytes)),
    Native::new("bytearray", "source=, encoding=, errors=", |cx, args| new_bytes(cx, args, Kind::ByteArray)),
    Native::new("chr", "i, /", |cx, args| cx.new_char(char_of(cx.int(args[0])?)?)),
    Native::new("ord", "c, /", ord),
    Native::new("ascii", "obj, /", |cx, args| cx.new_str(converted(cx, args[0], 'a')?))
        .or_task(|cx, args| Box::pin(converted_task(cx, args[0], Conversion::Ascii))),
    Native::new("format", "value, format_spec=, /", format)
        .or_task(|cx, args| Box::pin(format_task(cx, args))),
];

fn ord(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (subject, text) = Subject::of(cx, args[0]).map_err(|_| {
        Signal::type_error(format!("ord() expected string of length 1, but {} found", cx.type_name(args[0])))
    })?;
    match subject.kind.char_at(text, 0) {
        Some((c, length)) if length == text.len() => Ok(Value::count(c as usize)),
        _ => Err(Signal::type_error(format!(
            "ord() expected a character, but string of length {} found",
            subject.length(cx)?
        ))),
    }
}

pub fn format(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (spec, mut out) = (compact_str::CompactString::new(str_or(cx, args, 1, "")?), String::new());
    cx.format(args[0], &spec, &mut out)?;
    cx.new_str(out)
}

async fn format_task(cx: &mut Task, args: &Args<'_>) -> Res<Value> {
    let (spec, mut out) = (compact_str::CompactString::new(str_or(cx, args, 1, "")?), String::new());
    cx.format(args[0], &spec, &mut out).await?;
    cx.finish_text(out).await
}

async fn converted_task(cx: &mut Task, value: Value, conversion: Conversion) -> Res<Value> {
    let text = cx.converted(value, conversion).await?;
    cx.finish_text(text).await
}

fn new_str(cx: &mut Heap, args: &Args) -> Res<Value> {
    let Some(object) = args.get(0) else { return cx.new_str("") };
    let is_plain = cx.identical(cx.plain(object), object);
    match cx.view(object) {
        View::Str(_) if args.get(1).or(args.get(2)).is_some() => {
            Err(Signal::type_error("decoding str is not supported"))
        }
        _ if args.get(1).or(args.get(2)).is_some() => decode(cx, args),
        View::Str(_) if is_plain => Ok(object),
        View::Int(number) if is_plain => cx.new_str(itoa::Buffer::new().format(number)),
        _ if let Some(call) = cx.text_by_method(object) => Err(call),
        _ => cx.new_str(converted(cx, object, 's')?),
    }
}

fn new_bytes(cx: &mut Heap, args: &Args, kind: Kind) -> Res<Value> {
    let Some(source) = args.get(0) else { return kind.make(cx, Vec::new()) };
    let bytes = match (cx.view(source), args.get(1)) {
        (View::Str(_), Some(_)) => encoded(cx, args)?,
        (View::Str(_), None) => return Err(Signal::type_error("string argument without an encoding")),
        _ if args.get(1).or(args.get(2)).is_some() => {
            return Err(Signal::type_error("encoding without a string argument"));
        }
        _ if cx.has_method(source, Sym::BYTES) => {
            return Err(cx.convert_in_prelude(
                source,
                ("_objects", "own_bytes"),
                &[source],
                |_, _, bytes| Ok(bytes),
            ));
        }
        (View::Int(_) | View::Bool(_) | View::Big(_), _) => {
            let count =
                usize::try_from(cx.int(source)?).map_err(|_| Signal::value_error("negative count"))?;
            afford(cx, 0, count)?;
            alloc::vec![0; count]
        }
        (View::None | View::Float(_), _) => {
            return Err(Signal::type_error(format!(
                "cannot convert '{}' object to bytes",
                cx.type_name(source)
            )));
        }
        _ => bytes_in(cx, source, if kind == Kind::Bytes { "bytes" } else { "byte" })?,
    };
    kind.make(cx, bytes)
}

/// A copy of a bytes-like object, or of an iterable of integers, each of which a message calls `noun`.
pub fn bytes_in(cx: &mut Heap, source: Value, noun: &str) -> Res<Vec<u8>> {
    if let Ok(bytes) = cx.bytes(source) {
        return afford(cx, 0, bytes.len()).map(|()| bytes.into());
    }
    let items = cx.items(source)?;
    cx.charge(items.len())?;
    let out_of_range = |_| Signal::value_error(format!("{noun} must be in range(0, 256)"));
    let byte = |&item| match cx.clamped_int(item) {
        Err(signal) if signal.needs_script() => {
            Err(cx.convert_in_prelude(source, ("_objects", "indexes"), &[source], |_, _, list| Ok(list)))
        }
        number => u8::try_from(number?).map_err(out_of_range),
    };
    items.iter().map(byte).collect()
}

fn encoded(cx: &mut Heap, args: &Args) -> Res<Vec<u8>> {
    let encoding = Encoding::named(str_or(cx, args, 1, "utf-8")?)?;
    let bytes = encoding.encode_with(cx, cx.str(args[0])?, str_or(cx, args, 2, "strict")?);
    bytes.map_err(|failure| failure.about(cx, args[0]))
}

pub fn encode(cx: &mut Heap, args: &Args) -> Res<Value> {
    encoded(cx, args).and_then(|bytes| cx.new_bytes(bytes))
}

pub fn decode(cx: &mut Heap, args: &Args) -> Res<Value> {
    let encoding = Encoding::named(str_or(cx, args, 1, "utf-8")?)?;
    let text = encoding.decode_with(cx, cx.bytes(args[0])?, str_or(cx, args, 2, "strict")?);
    text.map_err(|failure| failure.about(cx, args[0])).and_then(|text| cx.new_str(text))
}
