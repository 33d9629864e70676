//! The methods that turn dates and times into text, and text into them.

use alloc::{format, string::String};

use jiff::civil;

use super::{
    civil as calendar,
    date::{Date, date_of},
    datetime::DateTime,
    iso,
    strftime::{self, Stamp},
    strptime::{self, Failure},
    time_of_day::Time,
    zone::{self, Reading},
};
use crate::{
    builtins::{Args, Native},
    engine::{Heap, Res, Signal, Ty, Value},
};

pub(super) const NATIVES: &[Native] = &[
    Native::new("datetime.date.__format__", "self, format, /", format),
    Native::new("datetime.date.ctime", "self, /", |cx, args| {
        cx.new_str(formatted(cx, args[0], "%a %b %e %T %4Y")?)
    }),
    Native::new("datetime.date.fromisoformat", "string, /", |cx, args| {
        match iso::date(iso_text(cx, args[0])?) {
            Ok((date, "")) => cx.new_object(Date(date)),
            other => not_iso(cx, args[0], other.err()),
        }
    }),
    Native::new("datetime.date.isoformat", "self, /", |cx, args| {
        let mut text = String::new();
        calendar::write_date(&mut text, date_of(cx, args[0])?);
        cx.new_str(text)
    }),
    Native::new("datetime.date.strftime", "self, /, format", strftime),
    Native::new("datetime.datetime.fromisoformat", "string, /", datetime_from_iso),
    Native::new("datetime.datetime.isoformat", "self, /, sep=, timespec=", datetime_to_iso),
    Native::new("datetime.datetime.strptime", "string, format, /", strptime),
    Native::new("datetime.time.__format__", "self, format, /", format),
    Native::new("datetime.time.fromisoformat", "string, /", |cx, args| {
        let text = iso_text(cx, args[0])?;
        let Some(parsed) = iso::time(text.strip_prefix('T').unwrap_or(text)) else {
            return not_iso(cx, args[0], None);
        };
        new_time(cx, parsed).and_then(|time| cx.new_object(time))
    }),
    Native::new("datetime.time.isoformat", "self, /, timespec=", |cx, args| {
        let (time, mut text) = (cx.object::<Time>(args[0])?, String::new());
        write_clock(cx, &mut text, time.clock, time.reading(), str_or(cx, args, 1, "auto")?)?;
        cx.new_str(text)
    }),
    Native::new("datetime.time.strftime", "self, /, format", strftime),
];

const MOST_DIRECTIVES: usize = 10_000;

fn str_or<'a>(cx: &'a Heap, args: &Args, index: usize, default: &'a str) -> Res<&'a str> {
    args.get(index).map_or(Ok(default), |value| cx.str(value))
}

/// Appends a time in ISO 8601, with its offset if it has one.
pub fn write_clock(
    cx: &Heap,
    out: &mut String,
    clock: civil::Time,
    reading: Reading,
    timespec: &str,
) -> Res<()> {
    if !calendar::write_time(out, clock, timespec) {
        return Err(Signal::value_error("Unknown timespec value"));
    }
    if let Some(offset) = reading.offset(cx)? {
        calendar::write_offset(out, offset, ":");
    }
    Ok(())
}

fn datetime_to_iso(cx: &mut Heap, args: &Args) -> Res<Value> {
    let separator = (str_or(cx, args, 1, "T")?.parse())
        .map_err(|_| Signal::type_error("isoformat() argument 1 must be a unicode character, not str"))?;
    let mut text = String::with_capacity(32);
    cx.object::<DateTime>(args[0])?.write_iso(cx, &mut text, separator, str_or(cx, args, 2, "auto")?)?;
    cx.new_str(text)
}

fn formatted(cx: &Heap, value: Value, format: &str) -> Res<String> {
    let (moment, reading) = match (cx.downcast::<Time>(value), cx.downcast::<DateTime>(value)) {
        (Some(time), _) => (civil::Date::constant(1900, 1, 1).to_datetime(time.clock), time.reading()),
        (_, Some(datetime)) => (datetime.moment, datetime.reading()),
        _ => (date_of(cx, value)?.into(), Time::MIDNIGHT.reading()),
    };
    let offset = if format.contains('z') { reading.offset(cx)? } else { None };
    let zone_name = if format.contains('Z') { reading.name(cx)? } else { None }.unwrap_or_default();
    // Formatting can't be interrupted.
    let directives = format.matches('%').take(MOST_DIRECTIVES + 1).count();
    if directives > MOST_DIRECTIVES {
        return Err(Signal::value_error(format!(
            "a strftime() format may have at most {MOST_DIRECTIVES} directives"
        )));
    }
    cx.reserve(directives.saturating_mul(strftime::WIDEST + zone_name.len()).saturating_add(format.len()))?;
    cx.charge(format.len() / 4 + directives * (8 + zone_name.len() / 8))?;
    let mut text = String::with_capacity(format.len() + 16);
    strftime::write(&mut text, &Stamp { moment, offset, zone_name: &zone_name }, format);
    Ok(text)
}

fn strftime(cx: &mut Heap, args: &Args) -> Res<Value> {
    cx.new_str(formatted(cx, args[0], cx.str(args[1])?)?)
}

fn format(cx: &mut Heap, args: &Args) -> Res<Value> {
    if !cx.str(args[1])?.is_empty() {
        return strftime(cx, args);
    }
    let mut text = String::new();
    match cx.text(args[0], &mut text) {
        Err(signal) if signal.needs_script() => Err(cx.tail_call(Value::ty(Ty::Str), &[args[0]], &[])),
        written => written.and_then(|()| cx.new_str(text)),
    }
}

fn shown(cx: &Heap, value: Value) -> Res<String> {
    let mut text = String::new();
    cx.repr(cx.plain(value), &mut text).map(|()| text)
}

fn iso_text(cx: &Heap, value: Value) -> Res<&str> {
    let text = cx.str(value).map_err(|_| Signal::type_error("fromisoformat: argument must be str"))?;
    cx.charge(text.len()).map(|()| text)
}

fn not_iso(cx: &Heap, text: Value, failure: Option<Failure>) -> Res<Value> {
    Err(Signal::value_error(match failure {
        Some(Failure::Invalid(message)) => message,
        _ => format!("Invalid isoformat string: {}", shown(cx, text)?),
    }))
}

fn new_time(cx: &mut Heap, (fields, offset): ([i64; 4], Option<i64>)) -> Res<Time> {
    let zone = offset.map_or(Ok(Value::NONE), |offset| zone::new_fixed(cx, offset.into(), None))?;
    Ok(Time { clock: calendar::time(fields).map_err(Signal::value_error)?, fold: false, zone })
}

fn datetime_from_iso(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (date, mut rest) = match iso::date(iso_text(cx, args[0])?) {
        Ok((date, rest)) => (date, rest.chars()),
        Err(failure) => return not_iso(cx, args[0], Some(failure)),
    };
    let time = match rest.next().map(|_separator| iso::time(rest.as_str())) {
        None => Time::MIDNIGHT,
        Some(Some(parsed)) => new_time(cx, parsed)?,
        Some(None) => return not_iso(cx, args[0], None),
    };
    cx.new_object(DateTime::on(date, time))
}

fn strptime(cx: &mut Heap, args: &Args) -> Res<Value> {
    let argument = |index: usize| {
        cx.str(args[index]).map_err(|_| {
            let got = if cx.is_none(args[index]) { "None" } else { cx.type_name(args[index]) };
            Signal::type_error(format!("strptime() argument {} must be str, not {got}", index + 1))
        })
    };
    let (text, format) = (argument(0)?, argument(1)?);
    // The search can't be interrupted, and may pass over the text a few dozen times.
    if format.len() > 4096 {
        return Err(Signal::value_error("a strptime() format may have at most 4096 bytes"));
    }
    cx.charge(4 * (text.len() + format.len()))?;
    let parsed = if text.len() > 1 << 16 { Err(Failure::Mismatch) } else { strptime::parse(text, format) };
    let parsed = match parsed {
        Ok(parsed) => parsed,
        Err(Failure::Invalid(message)) => return Err(Signal::value_error(message)),
        Err(Failure::Mismatch) => {
            let (text, format) = (shown(cx, args[0])?, shown(cx, args[1])?);
            return Err(Signal::value_error(format!("time data {text} does not match format {format}")));
        }
    };
    let (moment, offset, name) = (parsed.moment, parsed.offset, parsed.zone_name.map(String::from));
    let zone = offset.map_or(Ok(Value::NONE), |offset| zone::new_fixed(cx, offset.into(), name))?;
    cx.new_object(DateTime { moment, fold: false, zone })
}
