//! `datetime`.

use alloc::{boxed::Box, format, string::String};
use core::fmt::Write;

use jiff::civil;

use super::{
    PROTOCOLS,
    civil::{self as calendar, DAY, SECOND},
    date::{self, Date, out_of_range},
    delta::{Delta, new_delta},
    text::write_clock,
    time_of_day::{self, Time},
    zone::{self, Reading, ZoneMethod},
};
use crate::{
    builtins::{Args, Native},
    engine::{
        Comparison, Heap, Object, Rank, Res, Signal, Ty, Value, hash_int,
        numbers::number::{Number, given},
    },
};

pub(super) const NATIVES: &[Native] = &[
    Native::new("_time.from_micros", "micros, zone, /", |cx, args| {
        let moment = calendar::from_micros(cx.int(args[0])?.into()).ok_or_else(out_of_range)?;
        zone::from_utc(cx, moment, args[1])
    }),
    Native::new(
        "datetime.datetime",
        "year, month, day, hour=, minute=, second=, microsecond=, tzinfo=, *, fold=",
        |cx, args| cx.new_object(DateTime::midnight(date::FIRST).replaced(cx, args, 0)?),
    ),
    Native::new("datetime.datetime.__add__", "self, other, /", |cx, args| shift(cx, args, 1)),
    Native::new("datetime.datetime.__radd__", "self, other, /", |cx, args| shift(cx, args, 1)),
    Native::new("datetime.datetime.__sub__", "self, other, /", subtract),
    Native::new("datetime.datetime.astimezone", "self, /, tz=", astimezone),
    Native::new("datetime.datetime.combine", "date, time, tzinfo=", combine),
    Native::new("datetime.datetime.date", "self, /", |cx, args| {
        cx.new_object(Date(this(cx, args)?.moment.date()))
    }),
    Native::new("datetime.datetime.dst", "self, /", |cx, args| {
        this(cx, args)?.reading().call_zone(cx, ZoneMethod::Saving)
    }),
    Native::getter("datetime.datetime.fold", |cx, args| Ok(Value::int(this(cx, args)?.fold.into()))),
    Native::new("datetime.datetime.fromisocalendar", "year, week, day", |cx, args| {
        cx.new_object(DateTime::midnight(date::from_week(cx, args)?))
    }),
    Native::new("datetime.datetime.fromordinal", "ordinal, /", |cx, args| {
        cx.new_object(DateTime::midnight(date::from_ordinal(cx, args)?))
    }),
    Native::new("datetime.datetime.fromtimestamp", "timestamp, tz=", |cx, args| {
        zone::from_utc(cx, from_timestamp(cx, args[0], libm::rint)?, args.get(1).unwrap_or_default())
    }),
    Native::getter("datetime.datetime.hour", |cx, args| field(cx, args, 0)),
    Native::constant("datetime.datetime.max", |cx, _| {
        cx.new_object(DateTime::naive(civil::Date::MAX.to_datetime(time_of_day::LAST)))
    }),
    Native::getter("datetime.datetime.microsecond", |cx, args| field(cx, args, 3)),
    Native::constant("datetime.datetime.min", |cx, _| cx.new_object(DateTime::midnight(date::FIRST))),
    Native::getter("datetime.datetime.minute", |cx, args| field(cx, args, 1)),
    Native::new("datetime.datetime.now", "tz=", |cx, args| now(cx, args.get(0).unwrap_or_default())),
    Native::new(
        "datetime.datetime.replace",
        "self, /, year=, month=, day=, hour=, minute=, second=, microsecond=, tzinfo=, *, fold=",
        |cx, args| cx.new_object(this(cx, args)?.replaced(cx, args, 1)?),
    ),
    Native::constant("datetime.datetime.resolution", |cx, _| new_delta(cx, 1)),
    Native::getter("datetime.datetime.second", |cx, args| field(cx, args, 2)),
    Native::new("datetime.datetime.time", "self, /", |cx, args| {
        cx.new_object(Time { zone: Value::NONE, ..this(cx, args)?.time() })
    }),
    Native::new("datetime.datetime.timestamp", "self, /", |cx, args| {
        Ok(Value::float(this(cx, args)?.utc_micros(cx)? as f64 / SECOND as f64))
    }),
    Native::new("datetime.datetime.timetz", "self, /", |cx, args| cx.new_object(this(cx, args)?.time())),
    Native::new("datetime.datetime.today", "", |cx, _| now(cx, Value::NONE)),
    Native::getter("datetime.datetime.tzinfo", |cx, args| Ok(this(cx, args)?.zone)),
    Native::new("datetime.datetime.tzname", "self, /", |cx, args| {
        this(cx, args)?.reading().call_zone(cx, ZoneMethod::Name)
    }),
    Native::new("datetime.datetime.utcfromtimestamp", "timestamp, /", |cx, args| {
        cx.new_object(DateTime::naive(from_timestamp(cx, args[0], libm::rint)?))
    }),
    Native::new("datetime.datetime.utcnow", "", |cx, _| now(cx, Value::NONE)),
    Native::new("datetime.datetime.utcoffset", "self, /", |cx, args| {
        this(cx, args)?.reading().call_zone(cx, ZoneMethod::Offset)
    }),
    Native::new("datetime.datetime.utctimetuple", "self, /", |cx, args| {
        Err(cx.hand_over("time", "gmtime", &[Value::int(this(cx, args)?.utc_micros(cx)?.div_euclid(SECOND))]))
    }),
];

#[derive(Clone, Copy)]
pub struct DateTime {
    pub moment: civil::DateTime,
    /// As in [`Time`].
    pub fold: bool,
    pub zone: Value,
}

impl DateTime {
    pub fn naive(moment: civil::DateTime) -> Self {
        Self { moment, fold: false, zone: Value::NONE }
    }

    pub fn midnight(date: civil::Date) -> Self {
        Self::naive(date.into())
    }

    pub fn on(date: civil::Date, time: Time) -> Self {
        Self { moment: date.to_datetime(time.clock), fold: time.fold, zone: time.zone }
    }

    fn time(self) -> Time {
        Time { clock: self.moment.time(), fold: self.fold, zone: self.zone }
    }

    fn replaced(self, cx: &Heap, args: &Args, first: usize) -> Res<Self> {
        Ok(Self::on(
            date::read_date(cx, args, first, self.moment.date())?,
            self.time().replaced(cx, args, first + 3)?,
        ))
    }

    pub fn reading(self) -> Reading {
        Reading { zone: self.zone, moment: Some(self.moment), fold: self.fold }
    }

    /// Microseconds since the epoch. A naive reading is local, and so in UTC.
    fn utc_micros(self, cx: &Heap) -> Res<i64> {
        Ok(calendar::to_micros(self.moment) - self.reading().offset(cx)?.unwrap_or(0))
    }

    /// Microseconds since `other`; `None` if only one of them is naive.
    fn since(self, cx: &Heap, other: Self) -> Res<Option<i128>> {
        let lead = self.reading().lead(cx, other.reading())?;
        Ok(lead.map(|lead| self.moment.duration_since(other.moment).as_micros() - i128::from(lead)))
    }

    /// Whether the offset depends on the fold. Python holds such a reading unequal to any in another zone.
    fn is_ambiguous(self, cx: &Heap) -> Res<bool> {
        Ok(self.reading().offset(cx)? != Self { fold: !self.fold, ..self }.reading().offset(cx)?)
    }

    pub fn write_iso(self, cx: &Heap, out: &mut String, separator: char, timespec: &str) -> Res<()> {
        calendar::write_date(out, self.moment.date());
        out.push(separator);
        write_clock(cx, out, self.moment.time(), self.reading(), timespec)
    }
}

impl Object for DateTime {
    fn ty(&self) -> Ty {
        Ty::DateTime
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
        let date = self.moment.date();
        let _ = write!(out, "datetime.datetime({}, {}, {}, ", date.year(), date.month(), date.day());
        self.time().write_arguments(cx, out, true)
    }

    fn text(&self, cx: &Heap, out: &mut String) -> Res<()> {
        self.write_iso(cx, out, ' ', "auto")
    }

    fn compare(&self, cx: &Heap, other: Value, ordering: bool) -> Res<Comparison> {
        let Some(&other) = cx.downcast::<Self>(other) else {
            if ordering && cx.downcast::<Date>(other).is_some() {
                return Err(Signal::type_error("can't compare datetime.datetime to datetime.date"));
            }
            return Ok(Comparison::Unknown);
        };
        if cx.identical(self.zone, other.zone) {
            return Ok(Comparison::Ordered(self.moment.cmp(&other.moment)));
        }
        match self.since(cx, other)? {
            Some(0) if !ordering && (self.is_ambiguous(cx)? || other.is_ambiguous(cx)?) => {
                Ok(Comparison::Unordered)
            }
            Some(since) => Ok(Comparison::Ordered(since.cmp(&0))),
            None if ordering => {
                Err(Signal::type_error("can't compare offset-naive and offset-aware datetimes"))
            }
            None => Ok(Comparison::Unordered),
        }
    }

    /// Readings in one and the same zone are compared as they stand.
    fn rank(&self, cx: &Heap) -> Option<Rank> {
        let rank = calendar::date_rank(self.moment.date()) * calendar::DAY
            + calendar::day_micros(self.moment.time());
        Some(Rank { scale: (Ty::DateTime, cx.identity(self.zone)), rank: rank.into() })
    }

    fn hash(&self, cx: &Heap) -> Res<Option<i64>> {
        Ok(Some(hash_int(Self { fold: false, ..*self }.utc_micros(cx)?)))
    }
}

fn this(cx: &Heap, args: &Args) -> Res<DateTime> {
    cx.object(args[0]).copied()
}

fn field(cx: &Heap, args: &Args, index: usize) -> Res<Value> {
    Ok(Value::int(calendar::time_fields(this(cx, args)?.moment.time())[index]))
}

fn now(cx: &Heap, zone: Value) -> Res<Value> {
    Err(cx.hand_over(PROTOCOLS, "now", &[zone::checked(cx, zone)?]))
}

/// The reading of a clock in UTC, some seconds after the epoch. `round` makes whole microseconds.
pub fn from_timestamp(cx: &Heap, seconds: Value, round: fn(f64) -> f64) -> Res<civil::DateTime> {
    let (whole, fraction) = match Number::of(cx, seconds) {
        Some(Number::Float(seconds)) if seconds.is_nan() => {
            return Err(Signal::value_error("Invalid value NaN (not a number)"));
        }
        Some(Number::Float(seconds)) => {
            (seconds as i64, round(libm::modf(seconds).0 * SECOND as f64) as i128)
        }
        _ => (cx.clamped_int(seconds)?, 0),
    };
    if matches!(whole, i64::MIN | i64::MAX) {
        return Err(Signal::error(Ty::OverflowError, "timestamp out of range for platform time_t"));
    }
    let micros = i128::from(whole) * i128::from(SECOND) + fraction;
    calendar::from_micros(micros).ok_or_else(|| {
        // A timestamp in milliseconds ends up here. The calendar repeats every 400 years.
        let cycle = 146_097 * i128::from(DAY);
        let year = calendar::from_micros(micros.rem_euclid(cycle)).map_or(0, |moment| moment.year());
        Signal::value_error(format!(
            "year {} is out of range",
            i128::from(year) + 400 * micros.div_euclid(cycle)
        ))
    })
}

fn shift(cx: &mut Heap, args: &Args, direction: i128) -> Res<Value> {
    let Some(&Delta(delta)) = cx.downcast(args[1]) else { return Ok(Value::NOT_IMPLEMENTED) };
    let this = this(cx, args)?;
    let moment = calendar::from_micros(i128::from(calendar::to_micros(this.moment)) + direction * delta);
    cx.new_object(DateTime { moment: moment.ok_or_else(out_of_range)?, fold: false, zone: this.zone })
}

fn subtract(cx: &mut Heap, args: &Args) -> Res<Value> {
    let Some(&other) = cx.downcast(args[1]) else { return shift(cx, args, -1) };
    let since = this(cx, args)?.since(cx, other)?;
    new_delta(
        cx,
        since.ok_or_else(|| Signal::type_error("can't subtract offset-naive and offset-aware datetimes"))?,
    )
}

fn astimezone(cx: &mut Heap, args: &Args) -> Res<Value> {
    let this = this(cx, args)?;
    let zone = given(cx, args, 1);
    if zone.is_some_and(|zone| cx.identical(zone, this.zone)) {
        return Ok(args[0]);
    }
    let moment = calendar::from_micros(this.utc_micros(cx)?.into()).ok_or_else(out_of_range)?;
    match zone {
        Some(zone) => zone::from_utc(cx, moment, zone),
        None => {
            let local = zone::new_fixed(cx, 0, Some("UTC".into()))?;
            zone::from_utc(cx, moment, local)
        }
    }
}

fn combine(cx: &mut Heap, args: &Args) -> Res<Value> {
    let date = date::date_of(cx, args[0])?;
    let time = *cx.downcast::<Time>(args[1]).ok_or_else(|| cx.expected("datetime.time", args[1]))?;
    let zone = args.get(2).map_or(Ok(time.zone), |zone| zone::checked(cx, zone))?;
    cx.new_object(DateTime::on(date, Time { zone, ..time }))
}
