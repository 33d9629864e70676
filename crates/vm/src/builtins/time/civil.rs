//! Calendar arithmetic within Python's years 1 to 9999, at microsecond resolution.

use alloc::{format, string::String};
use core::fmt::Write;

use jiff::{
    SignedDuration,
    civil::{Date, DateTime, ISOWeekDate, Time, Weekday},
};

/// A second, in microseconds: the unit of every offset and duration in this area.
pub const SECOND: i64 = 1_000_000;
pub const MINUTE: i64 = 60 * SECOND;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;

const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);
const EPOCH_ORDINAL: i64 = 719_163;

/// The date with these fields, or the message of the `ValueError`.
pub fn date(year: i64, month: i64, day: i64) -> Result<Date, String> {
    if !(1..=9999).contains(&year) {
        return Err(format!("year {year} is out of range"));
    }
    if !(1..=12).contains(&month) {
        return Err("month must be in 1..12".into());
    }
    Date::new(year as i16, month as i8, day.clamp(0, 32) as i8)
        .map_err(|_| "day is out of range for month".into())
}

/// The time with this hour, minute, second and microsecond, or the message of the `ValueError`.
pub fn time(fields: [i64; 4]) -> Result<Time, String> {
    let ranges = [("hour", 23), ("minute", 59), ("second", 59), ("microsecond", 999_999)];
    for (value, (name, most)) in fields.into_iter().zip(ranges) {
        if !(0..=most).contains(&value) {
            return Err(format!("{name} must be in 0..{most}"));
        }
    }
    let [hour, minute, second, microsecond] = fields;
    Time::new(hour as i8, minute as i8, second as i8, microsecond as i32 * 1000)
        .map_err(|error| format!("{error}"))
}

/// The hour, minute, second and microsecond.
pub fn time_fields(time: Time) -> [i64; 4] {
    [time.hour().into(), time.minute().into(), time.second().into(), (time.subsec_nanosecond() / 1000).into()]
}

/// The date of a day (Monday is 1) in an ISO week, or the message of the `ValueError`.
pub fn from_iso_week(year: i64, week: i64, day: i64) -> Result<Date, String> {
    if !(1..=9999).contains(&year) {
        return Err(format!("Year is out of range: {year}"));
    }
    let monday = ISOWeekDate::new(year as i16, week.clamp(0, 54) as i8, Weekday::Monday)
        .map_err(|_| format!("Invalid week: {week}"))?;
    if !(1..=7).contains(&day) {
        return Err(format!("Invalid day: {day} (range is [1, 7])"));
    }
    from_ordinal(ordinal(monday.date()) + day - 1).ok_or_else(|| "year 10000 is out of range".into())
}

/// A number that rises with the date, and is quicker to find than its ordinal.
pub fn date_rank(date: Date) -> i64 {
    i64::from(date.year()) * 512 + i64::from(date.month()) * 32 + i64::from(date.day())
}

/// Microseconds since midnight.
pub fn day_micros(time: Time) -> i64 {
    let [hour, minute, second, micros] = time_fields(time);
    hour * HOUR + minute * MINUTE + second * SECOND + micros
}

/// Microseconds from 1970 to this reading of a clock in UTC.
pub fn to_micros(moment: DateTime) -> i64 {
    moment.duration_since(EPOCH).as_micros() as i64
}

/// The inverse of [`to_micros`], if it falls within the calendar.
pub fn from_micros(micros: i128) -> Option<DateTime> {
    let since = SignedDuration::from_micros(i64::try_from(micros).ok()?);
    EPOCH.checked_add(since).ok().filter(|moment| moment.year() >= 1)
}

/// The number of the day, where 1 January of year 1 is 1.
pub fn ordinal(date: Date) -> i64 {
    date.duration_since(EPOCH.date()).as_secs() / 86_400 + EPOCH_ORDINAL
}

/// The inverse of [`ordinal`], if it falls within the calendar.
pub fn from_ordinal(ordinal: i64) -> Option<Date> {
    from_micros((i128::from(ordinal) - i128::from(EPOCH_ORDINAL)) * i128::from(DAY)).map(DateTime::date)
}

/// The day of the week, where Monday is 0.
pub fn weekday(date: Date) -> i64 {
    date.weekday().to_monday_zero_offset().into()
}

/// Appends `YYYY-MM-DD`.
pub fn write_date(out: &mut String, date: Date) {
    let _ = write!(out, "{:04}-{:02}-{:02}", date.year(), date.month(), date.day());
}

/// Appends as much of `HH:MM:SS.ffffff` as `timespec` names. False if it names nothing.
pub fn write_time(out: &mut String, time: Time, timespec: &str) -> bool {
    let [hour, minute, second, micro] = time_fields(time);
    let length = match timespec {
        "hours" => 2,
        "minutes" => 5,
        "auto" if micro == 0 => 8,
        "seconds" => 8,
        "milliseconds" => 12,
        "auto" | "microseconds" => 15,
        _ => return false,
    };
    let start = out.len();
    let _ = write!(out, "{hour:02}:{minute:02}:{second:02}.{micro:06}");
    out.truncate(start + length);
    true
}

/// Appends `+HH:MM`, with seconds and microseconds only if the offset has them.
pub fn write_offset(out: &mut String, offset: i64, separator: &str) {
    let (sign, size) = (if offset < 0 { '-' } else { '+' }, offset.abs());
    let _ = write!(out, "{sign}{:02}{separator}{:02}", size / HOUR, size % HOUR / MINUTE);
    if size % MINUTE != 0 {
        let _ = write!(out, "{separator}{:02}", size % MINUTE / SECOND);
    }
    if size % SECOND != 0 {
        let _ = write!(out, ".{:06}", size % SECOND);
    }
}
