//! `strftime`, with the directives and flags of the GNU C library in the "C" locale.

use alloc::string::String;

use jiff::civil::DateTime;

use super::civil::{self, SECOND};

pub const WEEKDAYS: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

/// No directive but `%Z` writes more bytes than this, whatever width it asks for.
pub const WIDEST: usize = 128;

/// A clock reading with what is known of its zone.
pub struct Stamp<'a> {
    pub moment: DateTime,
    pub offset: Option<i64>,
    pub zone_name: &'a str,
}

enum Field<'a> {
    /// A number with its usual width and padding.
    Number(i64, usize, char),
    Text(&'a str),
    /// Short for a longer format.
    Format(&'static str),
    Offset,
}

/// The format that a directive such as `%c` is short for.
pub fn expansion(directive: char) -> Option<&'static str> {
    Some(match directive {
        'c' => "%a %b %e %H:%M:%S %Y",
        'D' | 'x' => "%m/%d/%y",
        'F' => "%Y-%m-%d",
        'r' => "%I:%M:%S %p",
        'R' => "%H:%M",
        'T' | 'X' => "%H:%M:%S",
        _ => return None,
    })
}

fn field<'a>(stamp: &Stamp<'a>, directive: char) -> Option<Field<'a>> {
    use Field::{Number, Text};
    let date = stamp.moment.date();
    let [hour, minute, second, micro] = civil::time_fields(stamp.moment.time());
    let (year, weekday, day_of_year) = (i64::from(date.year()), civil::weekday(date), date.day_of_year());
    let week = |days_into_week: i64| (i64::from(day_of_year) + 6 - days_into_week) / 7;
    let (day_name, month_name) = (WEEKDAYS[weekday as usize], MONTHS[date.month() as usize - 1]);
    Some(match directive {
        'a' => Text(&day_name[..3]),
        'A' => Text(day_name),
        'b' | 'h' => Text(&month_name[..3]),
        'B' => Text(month_name),
        'C' => Number(year / 100, 1, '0'),
        'd' => Number(date.day().into(), 2, '0'),
        'e' => Number(date.day().into(), 2, ' '),
        'f' => Number(micro, 6, '0'),
        'g' => Number(i64::from(date.iso_week_date().year()) % 100, 2, '0'),
        'G' => Number(date.iso_week_date().year().into(), 1, '0'),
        'H' => Number(hour, 2, '0'),
        'I' => Number((hour + 11) % 12 + 1, 2, '0'),
        'j' => Number(day_of_year.into(), 3, '0'),
        'k' => Number(hour, 2, ' '),
        'l' => Number((hour + 11) % 12 + 1, 2, ' '),
        'm' => Number(date.month().into(), 2, '0'),
        'M' => Number(minute, 2, '0'),
        'n' => Text("\n"),
        'p' => Text(if hour < 12 { "AM" } else { "PM" }),
        'P' => Text(if hour < 12 { "am" } else { "pm" }),
        's' => Number(civil::to_micros(stamp.moment).div_euclid(SECOND), 1, ' '),
        'S' => Number(second, 2, '0'),
        't' => Text("\t"),
        'u' => Number(weekday + 1, 1, '0'),
        'U' => Number(week((weekday + 1) % 7), 2, '0'),
        'V' => Number(date.iso_week_date().week().into(), 2, '0'),
        'w' => Number((weekday + 1) % 7, 1, '0'),
        'W' => Number(week(weekday), 2, '0'),
        'y' => Number(year % 100, 2, '0'),
        'Y' => Number(year, 1, '0'),
        'z' => Field::Offset,
        'Z' => Text(stamp.zone_name),
        '%' => Text("%"),
        _ => Field::Format(expansion(directive)?),
    })
}

/// Appends `stamp` as `format` describes. A directive that means nothing is copied.
pub fn write(out: &mut String, stamp: &Stamp, mut format: &str) {
    while let Some((literal, spec)) = format.split_once('%') {
        out.push_str(literal);
        let after_flags = spec.trim_start_matches(['-', '_', '0', '^', '#']);
        let after_width = after_flags.trim_start_matches(|c: char| c.is_ascii_digit());
        let mut rest = after_width.strip_prefix(['E', 'O']).unwrap_or(after_width).chars();
        let Some(field) = rest.next().and_then(|directive| field(stamp, directive)) else {
            out.push('%');
            format = spec;
            continue;
        };
        let flags = &spec[..spec.len() - after_flags.len()];
        let width = after_flags[..after_flags.len() - after_width.len()].parse().unwrap_or(0);
        write_field(out, stamp, field, flags, WIDEST.min(width));
        format = rest.as_str();
    }
    out.push_str(format);
}

fn write_field(out: &mut String, stamp: &Stamp, field: Field, flags: &str, width: usize) {
    let start = out.len();
    let (usual_width, usual_fill) = match field {
        Field::Number(_, width, fill) => (width, fill),
        _ => (0, ' '),
    };
    match field {
        Field::Number(number, ..) => out.push_str(itoa::Buffer::new().format(number)),
        Field::Text(text) => out.push_str(text),
        Field::Format(format) => write(out, stamp, format),
        Field::Offset => stamp.offset.into_iter().for_each(|offset| civil::write_offset(out, offset, "")),
    }
    let written = &mut out[start..];
    if flags.contains('#') && matches!(&*written, "AM" | "PM") {
        written.make_ascii_lowercase();
    } else if flags.contains(['^', '#']) {
        written.make_ascii_uppercase();
    }
    let (width, fill) = match flags.chars().rfind(|flag| matches!(flag, '-' | '_' | '0')) {
        Some('-') => (width, ' '),
        Some('_') => (width.max(usual_width), ' '),
        Some(_) => (width.max(usual_width), '0'),
        None => (width.max(usual_width), usual_fill),
    };
    for _ in out.len() - start..width {
        out.insert(start, fill);
    }
}
