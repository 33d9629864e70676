//! `strptime`: reads a clock reading out of text, as a format describes.

use alloc::{collections::BTreeSet, format, string::String, vec::Vec};

use jiff::civil::DateTime;
use smallvec::SmallVec;

use super::{
    civil::{self, HOUR, MINUTE, SECOND},
    strftime::{self, MONTHS, WEEKDAYS},
};

/// Each may appear once in a format, which bounds the depth of the search.
const DIRECTIVES: &str = "aAbBdfGHIjmMpSuUVwWyYzZ";

/// What was read.
pub struct Parsed<'a> {
    pub moment: DateTime,
    pub offset: Option<i64>,
    pub zone_name: Option<&'a str>,
}

/// Why nothing was read.
pub enum Failure {
    /// The text isn't in the format.
    Mismatch,
    /// Anything else, as the message of a `ValueError`.
    Invalid(String),
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self::Invalid(message)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Literal(char),
    Spaces,
    Directive(char),
}

/// Reads `text`, all of it, as `format` describes.
pub fn parse<'a>(text: &'a str, format: &str) -> Result<Parsed<'a>, Failure> {
    let mut tokens = Vec::with_capacity(format.len());
    tokenize(format, &mut tokens)?;
    let mut search = Search { found: SmallVec::new(), dead_ends: BTreeSet::new() };
    match search.run(&tokens, text) {
        None => Err(Failure::Mismatch),
        Some("") => Ok(assemble(&search.found)?),
        Some(rest) => Err(format!("unconverted data remains: {rest}").into()),
    }
}

fn tokenize(format: &str, tokens: &mut Vec<Token>) -> Result<(), String> {
    let mut chars = format.chars();
    while let Some(c) = chars.next() {
        if c.is_whitespace() {
            if tokens.last() != Some(&Token::Spaces) {
                tokens.push(Token::Spaces);
            }
            continue;
        }
        if c != '%' {
            tokens.push(Token::Literal(c));
            continue;
        }
        match chars.next() {
            None => return Err(format!("stray % in format '{format}'")),
            Some('%') => tokens.push(Token::Literal('%')),
            Some('c') => tokenize("%a %b %d %H:%M:%S %Y", tokens)?,
            Some(c @ ('x' | 'X')) => tokenize(strftime::expansion(c).unwrap_or_default(), tokens)?,
            Some(c) if !DIRECTIVES.contains(c) => {
                return Err(format!("'{c}' is a bad directive in format '{format}'"));
            }
            Some(c) if tokens.contains(&Token::Directive(c)) => {
                return Err(format!("'%{c}' appears twice in format '{format}'"));
            }
            Some(c) => tokens.push(Token::Directive(c)),
        }
    }
    Ok(())
}

/// A directive, the text that it matched and the number that this stands for.
type Found<'a> = (char, &'a str, i64);

/// Fields needn't be padded or separated, so `%m%d` has to try both readings of `111`.
struct Search<'a> {
    found: SmallVec<[Found<'a>; 8]>,
    /// Remaining tokens and text that are known not to match; without it the search is exponential.
    dead_ends: BTreeSet<(usize, usize)>,
}

impl<'a> Search<'a> {
    /// Gives the text that is left after the first match.
    fn run(&mut self, mut tokens: &[Token], mut text: &'a str) -> Option<&'a str> {
        while let [token, rest @ ..] = tokens {
            tokens = rest;
            text = match *token {
                Token::Literal(wanted) => text.strip_prefix(|c: char| c.eq_ignore_ascii_case(&wanted))?,
                Token::Spaces => text.strip_prefix(char::is_whitespace)?.trim_start(),
                Token::Directive(directive) => return self.choose(directive, tokens, text),
            };
        }
        Some(text)
    }

    fn choose(&mut self, directive: char, tokens: &[Token], text: &'a str) -> Option<&'a str> {
        let place = (tokens.len(), text.len());
        if self.dead_ends.contains(&place) {
            return None;
        }
        for (length, value) in readings(directive, text) {
            let (matched, rest) = text.split_at_checked(length)?;
            self.found.push((directive, matched, value));
            if let Some(left) = self.run(tokens, rest) {
                return Some(left);
            }
            self.found.pop();
        }
        self.dead_ends.insert(place);
        None
    }
}

/// Each length and value that a directive could match at the start of `text`, longest first.
fn readings(directive: char, text: &str) -> SmallVec<[(usize, i64); 6]> {
    let (lengths, values) = match directive {
        'a' | 'A' => return name(text, &WEEKDAYS, directive == 'a'),
        'b' | 'B' => return name(text, &MONTHS, directive == 'b'),
        'p' => return name(text, &["am", "pm"], false),
        'Z' => return name(text, &["utc", "gmt"], false),
        'z' => return offset(text).into_iter().collect(),
        'd' if text.starts_with(' ') => {
            return digits(text, 1, 1).filter(|&day| day > 0).map(|day| (2, day)).into_iter().collect();
        }
        'd' => (1..=2, 1..=31),
        'f' => (1..=6, 0..=999_999),
        'G' | 'Y' => (4..=4, 0..=9999),
        'H' => (1..=2, 0..=23),
        'I' | 'm' => (1..=2, 1..=12),
        'j' => (1..=3, 1..=366),
        'M' => (1..=2, 0..=59),
        'S' => (1..=2, 0..=61),
        'u' => (1..=1, 1..=7),
        'w' => (1..=1, 0..=6),
        'y' => (2..=2, 0..=99),
        _ => (1..=2, 0..=53),
    };
    let read = |length| Some((length, digits(text, 0, length).filter(|value| values.contains(value))?));
    lengths.rev().filter_map(read).collect()
}

/// The number in the `length` bytes at `start`, if they are all digits.
pub fn digits(text: &str, start: usize, length: usize) -> Option<i64> {
    let mut bytes = text.as_bytes().get(start..start + length)?.iter();
    bytes.try_fold(0, |sum, byte| byte.is_ascii_digit().then(|| sum * 10 + i64::from(byte - b'0')))
}

fn name(text: &str, names: &[&str], short: bool) -> SmallVec<[(usize, i64); 6]> {
    let names = names.iter().map(|name| if short { &name[..3] } else { name });
    let starts = |name: &str| text.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
    names.zip(0..).filter(|(name, _)| starts(name)).map(|(name, index)| (name.len(), index)).collect()
}

fn offset(text: &str) -> Option<(usize, i64)> {
    let sign = match text.as_bytes().first()? {
        b'Z' => return Some((1, 0)),
        b'+' => 1,
        b'-' => -1,
        _ => return None,
    };
    let sixtieths = |at: usize| {
        let start = at + usize::from(text.as_bytes().get(at) == Some(&b':'));
        digits(text, start, 2).filter(|&value| value < 60).map(|value| (start + 2, value))
    };
    let hours = digits(text, 1, 2)?;
    let (mut end, minutes) = sixtieths(3)?;
    let mut size = hours * HOUR + minutes * MINUTE;
    if let Some((after, seconds)) = sixtieths(end) {
        (end, size) = (after, size + seconds * SECOND);
        let fraction = (1..=6).rev().find_map(|length| Some((length, digits(text, end + 1, length)?)));
        if let (Some(b'.'), Some((length, value))) = (text.as_bytes().get(end), fraction) {
            (end, size) = (end + 1 + length, size + value * 10_i64.pow(6 - length as u32));
        }
    }
    Some((end, sign * size))
}

fn assemble<'a>(found: &[Found<'a>]) -> Result<Parsed<'a>, String> {
    let (mut year, mut month, mut day, mut clock) = (None, 1, 1, [0; 4]);
    let (mut weekday, mut day_of_year, mut week, mut iso_year, mut iso_week) = (None, None, None, None, None);
    let (mut offset, mut zone_name) = (None, None);
    let afternoon = found.iter().any(|&(directive, _, value)| directive == 'p' && value == 1);
    for &(directive, matched, value) in found {
        match directive {
            'Y' => year = Some(value),
            'y' => year = Some(value + if value <= 68 { 2000 } else { 1900 }),
            'm' => month = value,
            'b' | 'B' => month = value + 1,
            'd' => day = value,
            'H' => clock[0] = value,
            'I' => clock[0] = value % 12 + if afternoon { 12 } else { 0 },
            'M' => clock[1] = value,
            'S' => clock[2] = value,
            'f' => clock[3] = value * 10_i64.pow(6 - matched.len() as u32),
            'a' | 'A' => weekday = Some(value),
            'u' | 'w' => weekday = Some((value + 6) % 7),
            'j' => day_of_year = Some(value),
            'U' => week = Some((value, 6)),
            'W' => week = Some((value, 0)),
            'G' => iso_year = Some(value),
            'V' => iso_week = Some(value),
            'z' => offset = Some(value),
            'Z' => zone_name = Some(matched),
            _ => {}
        }
    }
    let nth_day = |nth: i64| {
        let year = year.unwrap_or(1900);
        let ordinal = civil::ordinal(civil::date(year, 1, 1)?) + nth - 1;
        civil::from_ordinal(ordinal).ok_or_else(|| format!("year {} is out of range", year + nth.signum()))
    };
    let date = match (day_of_year, week, weekday, iso_year, iso_week) {
        (None, None, Some(weekday), Some(iso_year), Some(iso_week)) => {
            civil::from_iso_week(iso_year, iso_week, weekday + 1)?
        }
        (.., Some(_), _) if year.is_none() => {
            return Err(
                "ISO year directive '%G' must be used with the ISO week directive '%V' and a weekday \
                        directive ('%A', '%a', '%w', or '%u')."
                    .into(),
            );
        }
        (_, None, weekday, _, Some(_)) => {
            return Err(if weekday.is_none() {
                "ISO week directive '%V' must be used with the ISO year directive '%G' and a weekday \
                 directive ('%A', '%a', '%w', or '%u')."
            } else {
                "ISO week directive '%V' is incompatible with the year directive '%Y'. Use the ISO year '%G' \
                 instead."
            }
            .into());
        }
        (Some(nth), ..) => nth_day(nth)?,
        (_, Some((week, starts_on)), Some(weekday), ..) => {
            let into_week = |weekday: i64| (weekday - starts_on).rem_euclid(7);
            let lead = into_week(civil::weekday(nth_day(1)?));
            let start = if week == 0 { -lead } else { (7 - lead) % 7 + 7 * (week - 1) };
            nth_day(1 + start + into_week(weekday))?
        }
        _ => civil::date(year.unwrap_or(1900), month, day)?,
    };
    Ok(Parsed { moment: date.to_datetime(civil::time(clock)?), offset, zone_name })
}
