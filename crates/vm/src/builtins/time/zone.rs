//! `tzinfo`, `timezone` and `ZoneInfo`, and what a date or a time asks of its zone.

use alloc::{collections::BTreeMap, format, string::String, vec::Vec};
use core::fmt::Write;

use jiff::{
    Timestamp, civil,
    tz::{AmbiguousOffset, Offset, TimeZone, TimeZoneDatabase},
};

use super::{
    PROTOCOLS,
    civil::{self as calendar, DAY, HOUR, SECOND},
    date::out_of_range,
    datetime::DateTime,
    delta::{Delta, new_delta},
};
use crate::{
    builtins::{Args, Native},
    engine::{Comparison, Heap, Object, Res, Signal, Ty, Value, View, hash_int},
};

pub(super) const NATIVES: &[Native] = &[
    Native::constant("datetime.UTC", |cx, _| new_fixed(cx, 0, None)),
    Native::new("datetime.timezone", "offset, name=", timezone),
    Native::constant("datetime.timezone.utc", |cx, _| new_fixed(cx, 0, None)),
    Native::new("datetime.tzinfo", "*args, **kwargs", |cx, _| cx.new_object(Zone::Abstract)),
    Native::new("datetime.tzinfo.dst", "self, dt, /", |cx, args| call_method(cx, args, ZoneMethod::Saving)),
    Native::new("datetime.tzinfo.fromutc", "self, dt, /", fromutc),
    Native::new("datetime.tzinfo.tzname", "self, dt, /", |cx, args| call_method(cx, args, ZoneMethod::Name)),
    Native::new("datetime.tzinfo.utcoffset", "self, dt, /", |cx, args| {
        call_method(cx, args, ZoneMethod::Offset)
    }),
    Native::new("zoneinfo.ZoneInfo", "key", zone_info),
    Native::getter("zoneinfo.ZoneInfo.key", |cx, args| match cx.object(args[0])? {
        Zone::Named { key, .. } => cx.new_str(key.clone()),
        _ => Err(cx.expected("ZoneInfo", args[0])),
    }),
    Native::new("_time.zone_names", "", zone_names),
];

enum Zone {
    /// The part of a script's own zone that is a `tzinfo`. The script's methods answer for it.
    Abstract,
    Fixed {
        offset: i64,
        name: Option<String>,
    },
    Named {
        key: String,
        rules: TimeZone,
    },
}

impl Object for Zone {
    fn ty(&self) -> Ty {
        match self {
            Self::Abstract => Ty::TzInfo,
            Self::Fixed { .. } => Ty::TimeZone,
            Self::Named { .. } => Ty::ZoneInfo,
        }
    }

    fn size(&self) -> usize {
        match self {
            Self::Abstract => 0,
            Self::Fixed { name, .. } => name.as_ref().map_or(0, String::len),
            Self::Named { .. } => 8192,
        }
    }

    fn repr(&self, cx: &Heap, out: &mut String) -> Res<()> {
        match self {
            Self::Abstract => out.push_str("<datetime.tzinfo object>"),
            Self::Fixed { offset: 0, name: None } => out.push_str("datetime.timezone.utc"),
            Self::Fixed { offset, name } => {
                out.push_str("datetime.timezone(");
                Delta((*offset).into()).write_repr(out);
                if let Some(name) = name {
                    out.push_str(", ");
                    crate::engine::text::quote::quote_str(cx, out, name)?;
                }
                out.push(')');
            }
            Self::Named { key, .. } => drop(write!(out, "zoneinfo.ZoneInfo(key='{key}')")),
        }
        Ok(())
    }

    fn text(&self, cx: &Heap, out: &mut String) -> Res<()> {
        match self {
            Self::Abstract => self.repr(cx, out)?,
            Self::Fixed { name: Some(name), .. } | Self::Named { key: name, .. } => out.push_str(name),
            Self::Fixed { offset, name: None } => {
                out.push_str("UTC");
                if *offset != 0 {
                    calendar::write_offset(out, *offset, ":");
                }
            }
        }
        Ok(())
    }

    fn compare(&self, cx: &Heap, other: Value, ordering: bool) -> Res<Comparison> {
        Ok(match (self, cx.downcast(other)) {
            (Self::Fixed { offset, .. }, Some(Self::Fixed { offset: other, .. })) if !ordering => {
                Comparison::Ordered(offset.cmp(other))
            }
            _ => Comparison::Unknown,
        })
    }

    fn hash(&self, _: &Heap) -> Res<Option<i64>> {
        Ok(if let Self::Fixed { offset, .. } = self { Some(hash_int(*offset)) } else { None })
    }
}

/// The methods of a `tzinfo`, in the order that the prelude's `consult_zone` lists them.
#[derive(Clone, Copy, PartialEq)]
pub enum ZoneMethod {
    Offset,
    Saving,
    Name,
}

/// A script's zone, with what one of its methods gave for a reading. It stands in for the zone in a copy of
/// that `datetime` or `time`, which lasts for one operation, and which no script sees.
struct Consulted {
    /// The script's zone, or another `Consulted`.
    zone: Value,
    method: i64,
    fold: bool,
    result: Value,
}

impl Object for Consulted {
    fn ty(&self) -> Ty {
        Ty::TzInfo
    }

    fn trace(&self, visit: &mut dyn FnMut(Value)) {
        [self.zone, self.result].into_iter().for_each(visit);
    }
}

/// What a zone needs to know of a `datetime`, or of a `time`, which has no moment.
#[derive(Clone, Copy)]
pub struct Reading {
    pub zone: Value,
    pub moment: Option<civil::DateTime>,
    pub fold: bool,
}

fn instant(micros: i64) -> Timestamp {
    Timestamp::from_second(micros.div_euclid(SECOND)).unwrap_or(Timestamp::MAX)
}

fn offset_micros(offset: Offset) -> i64 {
    i64::from(offset.seconds()) * SECOND
}

impl Reading {
    /// The zone's builtin part.
    fn kind(self, cx: &Heap) -> Option<&Zone> {
        if cx.downcast::<Consulted>(self.zone).is_some() {
            Some(&Zone::Abstract)
        } else {
            cx.downcast(self.zone)
        }
    }

    /// What a script's zone gives for this reading. Unless that is known, the zone is converted to one that knows.
    fn consult_script(self, cx: &Heap, wanted: ZoneMethod) -> Res<Value> {
        let mut zone = self.zone;
        while let Some(known) = cx.downcast::<Consulted>(zone) {
            if (known.method, known.fold) == (wanted as i64, self.fold) {
                return Ok(known.result);
            }
            zone = known.zone;
        }
        let moment = self.moment.map_or(Value::NONE, |moment| Value::int(calendar::to_micros(moment)));
        let arguments = [zone, Value::int(wanted as i64), moment, Value::int(self.fold.into())];
        Err(cx.convert_in_prelude(self.zone, (PROTOCOLS, "consult_zone"), &arguments, |cx, zone, reply| {
            let &[method, fold, result] = cx.sequence(reply)? else {
                return Err(cx.expected("a triple", reply));
            };
            cx.new_object(Consulted { zone, method: cx.int(method)?, fold: cx.truth(fold)?, result })
        }))
    }

    /// An instant at which the rules that hold for this reading are in force. The fold picks a side of a change.
    fn governed_by(self, rules: &TimeZone) -> Option<Timestamp> {
        let Some(moment) = self.moment else {
            return rules.following(Timestamp::MIN).next().is_none().then_some(Timestamp::UNIX_EPOCH);
        };
        let offset =
            match rules.to_ambiguous_timestamp(moment).offset() {
                AmbiguousOffset::Unambiguous { offset } => offset,
                AmbiguousOffset::Gap { before, after } | AmbiguousOffset::Fold { before, after } => {
                    if self.fold { before.min(after) } else { before.max(after) }
                }
            };
        Some(instant(calendar::to_micros(moment) - offset_micros(offset)))
    }

    fn duration(self, cx: &Heap, wanted: ZoneMethod) -> Res<Option<i64>> {
        Ok(match self.kind(cx) {
            None => None,
            Some(Zone::Abstract) => {
                cx.downcast(self.consult_script(cx, wanted)?).map(|&Delta(micros)| micros as i64)
            }
            Some(Zone::Fixed { offset, .. }) => (wanted == ZoneMethod::Offset).then_some(*offset),
            Some(Zone::Named { rules, .. }) => self.governed_by(rules).map(|at| match wanted {
                ZoneMethod::Offset => offset_micros(rules.to_offset(at)),
                _ => saving(rules, at),
            }),
        })
    }

    /// Microseconds east of UTC; `None` if the reading is naive.
    pub fn offset(self, cx: &Heap) -> Res<Option<i64>> {
        self.duration(cx, ZoneMethod::Offset)
    }

    /// How far this clock is ahead of the other's; `None` if only one is naive. One zone counts as one clock.
    pub fn lead(self, cx: &Heap, other: Self) -> Res<Option<i64>> {
        if cx.identical(self.zone, other.zone) {
            return Ok(Some(0));
        }
        Ok(match (self.offset(cx)?, other.offset(cx)?) {
            (Some(own), Some(other)) => Some(own - other),
            (None, None) => Some(0),
            _ => None,
        })
    }

    pub fn name(self, cx: &Heap) -> Res<Option<String>> {
        let mut name = String::new();
        match self.kind(cx) {
            None => return Ok(None),
            Some(Zone::Abstract) => match cx.view(self.consult_script(cx, ZoneMethod::Name)?) {
                View::Str(answer) => name.push_str(answer),
                _ => return Ok(None),
            },
            Some(Zone::Named { rules, .. }) => match self.governed_by(rules) {
                Some(at) => name.push_str(rules.to_offset_info(at).abbreviation()),
                None => return Ok(None),
            },
            Some(fixed) => fixed.text(cx, &mut name)?,
        }
        cx.charge(name.len() / 8)?;
        Ok(Some(name))
    }

    pub fn call_zone(self, cx: &mut Heap, wanted: ZoneMethod) -> Res<Value> {
        match wanted {
            ZoneMethod::Name => self.name(cx)?.map_or(Ok(Value::NONE), |name| cx.new_str(name)),
            _ => self.duration(cx, wanted)?.map_or(Ok(Value::NONE), |micros| new_delta(cx, micros.into())),
        }
    }
}

/// The database says only whether daylight saving is on. Its size is the step from the last standard time.
fn saving(rules: &TimeZone, at: Timestamp) -> i64 {
    let info = rules.to_offset_info(at);
    if info.dst().is_std() {
        return 0;
    }
    let standard = rules.preceding(at).take(8).find(|change| change.dst().is_std());
    let step = standard.map(|standard| offset_micros(info.offset()) - offset_micros(standard.offset()));
    step.filter(|&step| step != 0).unwrap_or(HOUR)
}

/// The value, if it can be the zone of a date or a time.
pub fn checked(cx: &Heap, zone: Value) -> Res<Value> {
    if cx.is_none(zone) || cx.downcast::<Zone>(zone).is_some() {
        return Ok(zone);
    }
    let got = cx.type_name(zone);
    Err(Signal::type_error(format!("tzinfo argument must be None or of a tzinfo subclass, not type '{got}'")))
}

/// What the clocks of a zone show when those in UTC show `moment`.
pub fn from_utc(cx: &mut Heap, moment: civil::DateTime, zone: Value) -> Res<Value> {
    let micros = calendar::to_micros(moment);
    let offset = match cx.downcast(checked(cx, zone)?) {
        None => 0,
        Some(Zone::Fixed { offset, .. }) => *offset,
        Some(Zone::Named { rules, .. }) => offset_micros(rules.to_offset(instant(micros))),
        Some(Zone::Abstract) => {
            let stamped = cx.new_object(DateTime { moment, fold: false, zone })?;
            return Err(cx.hand_over(PROTOCOLS, "localize", &[stamped]));
        }
    };
    let moment = calendar::from_micros((micros + offset).into()).ok_or_else(out_of_range)?;
    let first = DateTime { moment, fold: false, zone };
    cx.new_object(DateTime {
        fold: first.reading().offset(cx)?.is_some_and(|first| first != offset),
        ..first
    })
}

/// The zones that a machine has only one of, so that `is` works: those of the database by key, and UTC.
#[derive(Default)]
struct Shared(BTreeMap<String, Value>);

fn shared(cx: &mut Heap, key: &str, make: impl FnOnce(&Heap) -> Res<Zone>) -> Res<Value> {
    if let Some(&zone) = cx.store::<Shared>().0.get(key) {
        return Ok(zone);
    }
    let zone = cx.new_object(make(cx)?)?;
    cx.pinned.push(zone);
    cx.store::<Shared>().0.insert(key.into(), zone);
    Ok(zone)
}

pub fn new_fixed(cx: &mut Heap, offset: i128, name: Option<String>) -> Res<Value> {
    if offset.abs() >= DAY.into() {
        let mut message =
            "offset must be a timedelta strictly between -timedelta(hours=24) and timedelta(hours=24), not "
                .into();
        Delta(offset).write_repr(&mut message);
        return Err(Signal::value_error(message + "."));
    }
    let zone = Zone::Fixed { offset: offset as i64, name };
    if matches!(zone, Zone::Fixed { offset: 0, name: None }) {
        shared(cx, "", |_| Ok(zone))
    } else {
        cx.new_object(zone)
    }
}

fn timezone(cx: &mut Heap, args: &Args) -> Res<Value> {
    let &Delta(offset) = cx.downcast(args[0]).ok_or_else(|| cx.expected("datetime.timedelta", args[0]))?;
    let name = args.get(1).map(|name| cx.str(name)).transpose()?;
    // Every copy of a name would otherwise have to be metered.
    if name.is_some_and(|name| name.len() > 1024) {
        return Err(Signal::value_error("a timezone's name may have at most 1024 bytes"));
    }
    new_fixed(cx, offset, name.map(String::from))
}

fn zone_info(cx: &mut Heap, args: &Args) -> Res<Value> {
    let key = cx.str(args[0])?;
    if key.is_empty() || key.len() > 255 {
        return Err(Signal::value_error("a ZoneInfo key is a name such as 'Europe/Paris'"));
    }
    let key = String::from(key);
    shared(cx, &key, |cx| {
        cx.charge(5000)?;
        match TimeZoneDatabase::bundled().get(&key) {
            Ok(rules) if rules.iana_name() == Some(&key) => Ok(Zone::Named { key: key.clone(), rules }),
            _ => Err(cx.prelude_error("zoneinfo", "_not_found", &[args[0]])),
        }
    })
}

fn zone_names(cx: &mut Heap, _: &Args) -> Res<Value> {
    cx.charge(20_000)?;
    let database = TimeZoneDatabase::bundled();
    let names = database.available().map(|name| cx.new_str(name.as_str())).collect::<Res<Vec<_>>>()?;
    cx.new_list(names)
}

fn call_method(cx: &mut Heap, args: &Args, wanted: ZoneMethod) -> Res<Value> {
    if let Zone::Abstract = cx.object(args[0])? {
        let method = ["utcoffset", "dst", "tzname"][wanted as usize];
        return Err(Signal::error(
            Ty::NotImplementedError,
            format!("a tzinfo subclass must implement {method}()"),
        ));
    }
    let datetime = cx.downcast::<DateTime>(args[1]);
    if datetime.is_none() && !cx.is_none(args[1]) {
        return Err(cx.expected("a datetime or None", args[1]));
    }
    let (moment, fold) = datetime.map_or((None, false), |datetime| (Some(datetime.moment), datetime.fold));
    Reading { zone: args[0], moment, fold }.call_zone(cx, wanted)
}

fn fromutc(cx: &mut Heap, args: &Args) -> Res<Value> {
    let datetime = *cx.downcast::<DateTime>(args[1]).ok_or_else(|| cx.expected("a datetime", args[1]))?;
    match cx.object(args[0])? {
        _ if !cx.identical(datetime.zone, args[0]) => {
            Err(Signal::value_error("fromutc: dt.tzinfo is not self"))
        }
        Zone::Abstract => Err(cx.hand_over(PROTOCOLS, "default_fromutc", &[args[1]])),
        _ => from_utc(cx, datetime.moment, args[0]),
    }
}
