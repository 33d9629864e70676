//! `date`, and the methods that `datetime` inherits from it.

use alloc::{format, string::String};
use core::fmt::Write;

use jiff::civil;

use super::{
    PROTOCOLS,
    civil::{self as calendar, DAY},
    datetime::{DateTime, from_timestamp},
    delta::{Delta, new_delta},
};
use crate::{
    builtins::{Args, Native},
    engine::{Comparison, Heap, Object, Rank, Res, Signal, Ty, Value, hash_int},
};

pub(super) const NATIVES: &[Native] = &[
    Native::constant("datetime.MAXYEAR", |_, _| Ok(Value::int(9999))),
    Native::constant("datetime.MINYEAR", |_, _| Ok(Value::int(1))),
    Native::new("datetime.date", "year, month, day", |cx, args| {
        cx.new_object(Date(read_date(cx, args, 0, FIRST)?))
    }),
    Native::new("datetime.date.__add__", "self, other, /", |cx, args| shift(cx, args, 1)),
    Native::new("datetime.date.__radd__", "self, other, /", |cx, args| shift(cx, args, 1)),
    Native::new("datetime.date.__sub__", "self, other, /", subtract),
    Native::getter("datetime.date.day", |cx, args| field(cx, args, |date| date.day().into())),
    Native::new("datetime.date.fromisocalendar", "year, week, day", |cx, args| {
        cx.new_object(Date(from_week(cx, args)?))
    }),
    Native::new("datetime.date.fromordinal", "ordinal, /", |cx, args| {
        cx.new_object(Date(from_ordinal(cx, args)?))
    }),
    Native::new("datetime.date.fromtimestamp", "timestamp, /", |cx, args| {
        cx.new_object(Date(from_timestamp(cx, args[0], libm::floor)?.date()))
    }),
    Native::new("datetime.date.isocalendar", "self, /", isocalendar),
    Native::new("datetime.date.isoweekday", "self, /", |cx, args| {
        field(cx, args, |date| calendar::weekday(date) + 1)
    }),
    Native::constant("datetime.date.max", |cx, _| cx.new_object(Date(civil::Date::MAX))),
    Native::constant("datetime.date.min", |cx, _| cx.new_object(Date(FIRST))),
    Native::getter("datetime.date.month", |cx, args| field(cx, args, |date| date.month().into())),
    Native::new("datetime.date.replace", "self, /, year=, month=, day=", |cx, args| {
        cx.new_object(Date(read_date(cx, args, 1, date_of(cx, args[0])?)?))
    }),
    Native::constant("datetime.date.resolution", |cx, _| new_delta(cx, DAY.into())),
    Native::new("datetime.date.timetuple", "self, /", |cx, args| {
        Err(cx.hand_over("time", "_timetuple", &[args[0]]))
    }),
    Native::new("datetime.date.today", "", |cx, _| Err(cx.hand_over(PROTOCOLS, "today", &[]))),
    Native::new("datetime.date.toordinal", "self, /", |cx, args| field(cx, args, calendar::ordinal)),
    Native::new("datetime.date.weekday", "self, /", |cx, args| field(cx, args, calendar::weekday)),
    Native::getter("datetime.date.year", |cx, args| field(cx, args, |date| date.year().into())),
];

pub const FIRST: civil::Date = civil::Date::constant(1, 1, 1);

pub struct Date(pub civil::Date);

impl Object for Date {
    fn ty(&self) -> Ty {
        Ty::Date
    }

    fn repr(&self, _: &Heap, out: &mut String) -> Res<()> {
        let _ = write!(out, "datetime.date({}, {}, {})", self.0.year(), self.0.month(), self.0.day());
        Ok(())
    }

    fn text(&self, _: &Heap, out: &mut String) -> Res<()> {
        calendar::write_date(out, self.0);
        Ok(())
    }

    fn compare(&self, cx: &Heap, other: Value, _: bool) -> Res<Comparison> {
        Ok(cx
            .downcast::<Self>(other)
            .map_or(Comparison::Unknown, |other| Comparison::Ordered(self.0.cmp(&other.0))))
    }

    fn rank(&self, _: &Heap) -> Option<Rank> {
        Some(Rank { scale: (Ty::Date, 0), rank: calendar::date_rank(self.0).into() })
    }

    fn hash(&self, _: &Heap) -> Res<Option<i64>> {
        Ok(Some(hash_int(calendar::ordinal(self.0))))
    }
}

pub fn out_of_range() -> Signal {
    Signal::error(Ty::OverflowError, "date value out of range")
}

/// The date of a `date` or a `datetime`.
pub fn date_of(cx: &Heap, value: Value) -> Res<civil::Date> {
    match cx.downcast::<DateTime>(value) {
        Some(datetime) => Ok(datetime.moment.date()),
        None => {
            cx.downcast::<Date>(value).map(|date| date.0).ok_or_else(|| cx.expected("datetime.date", value))
        }
    }
}

/// Integer arguments from `first` on, in place of these defaults.
pub fn read_fields<const N: usize>(
    cx: &Heap,
    args: &Args,
    first: usize,
    mut fields: [i64; N],
) -> Res<[i64; N]> {
    for (index, field) in (first..).zip(&mut fields) {
        *field = args.get(index).map_or(Ok(*field), |value| cx.int(value))?;
    }
    Ok(fields)
}

/// A year, month and day from the arguments at `first`, or else from `base`.
pub fn read_date(cx: &Heap, args: &Args, first: usize, base: civil::Date) -> Res<civil::Date> {
    let [year, month, day] =
        read_fields(cx, args, first, [base.year().into(), base.month().into(), base.day().into()])?;
    calendar::date(year, month, day).map_err(Signal::value_error)
}

pub fn from_week(cx: &Heap, args: &Args) -> Res<civil::Date> {
    let [year, week, day] = read_fields(cx, args, 0, [1; 3])?;
    calendar::from_iso_week(year, week, day).map_err(Signal::value_error)
}

pub fn from_ordinal(cx: &Heap, args: &Args) -> Res<civil::Date> {
    let ordinal = cx.int(args[0])?;
    calendar::from_ordinal(ordinal).ok_or_else(|| match ordinal {
        ..1 => Signal::value_error("ordinal must be >= 1"),
        _ => Signal::value_error(format!("year {} is out of range", 1 + i128::from(ordinal) * 400 / 146_097)),
    })
}

fn field(cx: &Heap, args: &Args, read: fn(civil::Date) -> i64) -> Res<Value> {
    Ok(Value::int(read(date_of(cx, args[0])?)))
}

fn shift(cx: &mut Heap, args: &Args, direction: i64) -> Res<Value> {
    let Some(delta) = cx.downcast::<Delta>(args[1]) else { return Ok(Value::NOT_IMPLEMENTED) };
    let ordinal = calendar::ordinal(date_of(cx, args[0])?) + direction * delta.parts()[0];
    cx.new_object(Date(calendar::from_ordinal(ordinal).ok_or_else(out_of_range)?))
}

fn subtract(cx: &mut Heap, args: &Args) -> Res<Value> {
    let Some(&Date(other)) = cx.downcast(args[1]) else { return shift(cx, args, -1) };
    new_delta(cx, date_of(cx, args[0])?.duration_since(other).as_micros())
}

fn isocalendar(cx: &mut Heap, args: &Args) -> Res<Value> {
    let date = date_of(cx, args[0])?;
    let week = date.iso_week_date();
    let fields =
        cx.tuple_of(&[week.year().into(), week.week().into(), calendar::weekday(date) + 1].map(Value::int))?;
    Err(cx.hand_over(PROTOCOLS, "IsoCalendarDate", &[fields]))
}
