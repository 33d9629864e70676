//! `time`.

use alloc::{boxed::Box, string::String};
use core::fmt::Write;

use jiff::civil;

use super::{
    civil as calendar,
    date::read_fields,
    delta::new_delta,
    text::write_clock,
    zone::{self, Reading, ZoneMethod},
};
use crate::{
    builtins::{Args, Native},
    engine::{Comparison, Heap, Object, Res, Signal, Ty, Value, hash_int},
};

pub(super) const NATIVES: &[Native] = &[
    Native::new("datetime.time", "hour=, minute=, second=, microsecond=, tzinfo=, *, fold=", |cx, args| {
        cx.new_object(Time::MIDNIGHT.replaced(cx, args, 0)?)
    }),
    Native::new("datetime.time.dst", "self, /", |cx, args| call_method(cx, args, ZoneMethod::Saving)),
    Native::getter("datetime.time.fold", |cx, args| Ok(Value::int(cx.object::<Time>(args[0])?.fold.into()))),
    Native::getter("datetime.time.hour", |cx, args| field(cx, args, 0)),
    Native::constant("datetime.time.max", |cx, _| cx.new_object(Time { clock: LAST, ..Time::MIDNIGHT })),
    Native::getter("datetime.time.microsecond", |cx, args| field(cx, args, 3)),
    Native::constant("datetime.time.min", |cx, _| cx.new_object(Time::MIDNIGHT)),
    Native::getter("datetime.time.minute", |cx, args| field(cx, args, 1)),
    Native::new(
        "datetime.time.replace",
        "self, /, hour=, minute=, second=, microsecond=, tzinfo=, *, fold=",
        |cx, args| cx.new_object(cx.object::<Time>(args[0])?.replaced(cx, args, 1)?),
    ),
    Native::constant("datetime.time.resolution", |cx, _| new_delta(cx, 1)),
    Native::getter("datetime.time.second", |cx, args| field(cx, args, 2)),
    Native::getter("datetime.time.tzinfo", |cx, args| Ok(cx.object::<Time>(args[0])?.zone)),
    Native::new("datetime.time.tzname", "self, /", |cx, args| call_method(cx, args, ZoneMethod::Name)),
    Native::new("datetime.time.utcoffset", "self, /", |cx, args| call_method(cx, args, ZoneMethod::Offset)),
];

pub const LAST: civil::Time = civil::Time::constant(23, 59, 59, 999_999_000);

#[derive(Clone, Copy)]
pub struct Time {
    pub clock: civil::Time,
    /// Whether this is the second time that a clock which was set back shows this reading.
    pub fold: bool,
    /// A `tzinfo`, or `None`.
    pub zone: Value,
}

impl Time {
    pub const MIDNIGHT: Self = Self { clock: civil::Time::midnight(), fold: false, zone: Value::NONE };

    /// With the four fields, the zone and the fold of the arguments at `first`, where they are given.
    pub fn replaced(self, cx: &Heap, args: &Args, first: usize) -> Res<Self> {
        let fields = read_fields(cx, args, first, calendar::time_fields(self.clock))?;
        let clock = calendar::time(fields).map_err(Signal::value_error)?;
        let zone = args.get(first + 4).map_or(Ok(self.zone), |zone| zone::checked(cx, zone))?;
        match read_fields(cx, args, first + 5, [self.fold.into()])? {
            [fold @ (0 | 1)] => Ok(Self { clock, fold: fold == 1, zone }),
            _ => Err(Signal::value_error("fold must be either 0 or 1")),
        }
    }

    pub fn reading(self) -> Reading {
        Reading { zone: self.zone, moment: None, fold: self.fold }
    }

    fn micros(self) -> i64 {
        self.clock.duration_since(civil::Time::midnight()).as_micros() as i64
    }

    /// Appends the arguments that would make this time, with the fold before the zone or after it.
    pub fn write_arguments(self, cx: &Heap, out: &mut String, fold_first: bool) -> Res<()> {
        let [hour, minute, second, micro] = calendar::time_fields(self.clock);
        let _ = match (second, micro) {
            (0, 0) => write!(out, "{hour}, {minute}"),
            (_, 0) => write!(out, "{hour}, {minute}, {second}"),
            _ => write!(out, "{hour}, {minute}, {second}, {micro}"),
        };
        out.push_str(if self.fold && fold_first { ", fold=1" } else { "" });
        if !cx.is_none(self.zone) {
            out.push_str(", tzinfo=");
            cx.repr(self.zone, out)?;
        }
        out.push_str(if self.fold && !fold_first { ", fold=1)" } else { ")" });
        Ok(())
    }
}

impl Object for Time {
    fn ty(&self) -> Ty {
        Ty::Time
    }

    fn trace(&self, visit: &mut dyn FnMut(Value)) {
        visit(self.zone);
    }

    fn convertible_part(&self) -> Option<Value> {
        Some(self.zone)
    }

    fn with_part(&self, zone: Value) -> Option<Box<dyn Object>> {
        Some(Box::new(Self { zone, ..*self }))
    }

    fn repr(&self, cx: &Heap, out: &mut String) -> Res<()> {
        out.push_str("datetime.time(");
        self.write_arguments(cx, out, false)
    }

    fn text(&self, cx: &Heap, out: &mut String) -> Res<()> {
        write_clock(cx, out, self.clock, self.reading(), "auto")
    }

    fn compare(&self, cx: &Heap, other: Value, ordering: bool) -> Res<Comparison> {
        let Some(other) = cx.downcast::<Self>(other) else { return Ok(Comparison::Unknown) };
        match self.reading().lead(cx, other.reading())? {
            Some(lead) => Ok(Comparison::Ordered((self.micros() - lead).cmp(&other.micros()))),
            None if ordering => Err(Signal::type_error("can't compare offset-naive and offset-aware times")),
            None => Ok(Comparison::Unordered),
        }
    }

    fn hash(&self, cx: &Heap) -> Res<Option<i64>> {
        Ok(Some(hash_int(self.micros() - self.reading().offset(cx)?.unwrap_or(0))))
    }
}

fn field(cx: &Heap, args: &Args, index: usize) -> Res<Value> {
    Ok(Value::int(calendar::time_fields(cx.object::<Time>(args[0])?.clock)[index]))
}

fn call_method(cx: &mut Heap, args: &Args, wanted: ZoneMethod) -> Res<Value> {
    cx.object::<Time>(args[0])?.reading().call_zone(cx, wanted)
}
