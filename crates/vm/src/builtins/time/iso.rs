//! The forms of ISO 8601 that `fromisoformat` reads. Ranges are for the caller to check.

use jiff::civil::Date;

use super::{
    civil::{self, HOUR, MINUTE, SECOND},
    strptime::{Failure, digits},
};

/// Reads a calendar or week date at the start of `text`, and gives what follows it.
pub fn date(text: &str) -> Result<(Date, &str), Failure> {
    let number = |start, length| digits(text, start, length).ok_or(Failure::Mismatch);
    let is = |at: usize, byte| text.as_bytes().get(at) == Some(&byte);
    let (year, dash) = (number(0, 4)?, usize::from(is(4, b'-')));
    if is(4 + dash, b'W') {
        let (week, end) = (number(5 + dash, 2)?, 7 + dash);
        let day = digits(text, end + dash, 1).filter(|_| dash == 0 || is(end, b'-'));
        let date = civil::from_iso_week(year, week, day.unwrap_or(1)).map_err(|_| Failure::Mismatch)?;
        return Ok((date, &text[if day.is_some() { end + dash + 1 } else { end }..]));
    }
    if dash == 1 && !is(7, b'-') {
        return Err(Failure::Mismatch);
    }
    let (month, day) = (number(4 + dash, 2)?, number(6 + 2 * dash, 2)?);
    Ok((civil::date(year, month, day)?, &text[8 + 2 * dash..]))
}

/// Reads all of `text` as an hour, minute, second and microsecond, with an offset if it has one.
pub fn time(text: &str) -> Option<([i64; 4], Option<i64>)> {
    let Some(at) = text.find(['Z', '+', '-']) else { return Some((clock(text)?, None)) };
    let (local, zone) = text.split_at(at);
    let offset = match zone.split_at(1) {
        ("Z", "") => 0,
        ("Z", _) => return None,
        (sign, size) => {
            let [hours, minutes, seconds, micros] = clock(size)?;
            (hours * HOUR + minutes * MINUTE + seconds * SECOND + micros) * if sign == "-" { -1 } else { 1 }
        }
    };
    // Python lets one stray character through before the offset, and logs do put a space there.
    Some((clock(local.strip_suffix(' ').unwrap_or(local))?, Some(offset)))
}

fn clock(text: &str) -> Option<[i64; 4]> {
    let (mut rest, fraction) = text.split_once(['.', ',']).map_or((text, None), |(a, b)| (a, Some(b)));
    let separator = if rest.as_bytes().get(2) == Some(&b':') { ":" } else { "" };
    let mut fields = [0; 4];
    for (index, field) in fields.iter_mut().take(3).enumerate() {
        if index > 0 {
            rest = rest.strip_prefix(separator)?;
        }
        *field = digits(rest, 0, 2)?;
        rest = &rest[2..];
        if rest.is_empty() {
            break;
        }
    }
    if let Some(fraction) = fraction {
        if fraction.is_empty() || !fraction.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let length = fraction.len().min(6);
        fields[3] = digits(fraction, 0, length)? * 10_i64.pow(6 - length as u32);
    }
    rest.is_empty().then_some(fields)
}
