//! Splitting a line into fields and joining fields into a line, for the prelude's `csv`.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{boxed::Box, format};

use compact_str::CompactString;

use super::arguments::given;
use crate::{
    builtins::{Args, Native},
    bytecode::Conversion,
    engine::{
        Heap, Res, Signal, Task, Value, View,
        text::buffer::{afford, append},
    },
};

pub const NATIVES: &[Native] = &[
    Native::new("_csv.split", "line, dialect, limit, in_quotes, /", split),
    Native::new("_csv.join", "row, dialect, /", join).or_task(|cx, args| Box::pin(join_task(cx, args))),
];

const QUOTE_ALL: i64 = 1;
const QUOTE_NONNUMERIC: i64 = 2;
const QUOTE_NONE: i64 = 3;
const QUOTE_STRINGS: i64 = 4;
const QUOTE_NOTNULL: i64 = 5;

struct Dialect<'a> {
    delimiter: Option<char>,
    quote: Option<char>,
    escape: Option<char>,
    double_quote: bool,
    skip_space: bool,
    quoting: i64,
    strict: bool,
    terminator: &'a str,
    /// A bit for each ASCII character that has a meaning.
    marks: u128,
}

impl<'a> Dialect<'a> {
    fn read(cx: &'a Heap, settings: Value) -> Res<Self> {
        let &[delimiter, quote, escape, double_quote, skip_space, quoting, strict, terminator] =
            cx.sequence(settings)?
        else {
            return Err(cx.expected("the settings of a dialect", settings));
        };
        let mark = |value| if let View::Str(text) = cx.view(value) { text.chars().next() } else { None };
        let (terminator, bit) = (cx.str(terminator)?, |c: char| 1_u128.checked_shl(c.into()).unwrap_or(0));
        cx.charge(terminator.len())?;
        let marks = [delimiter, quote, escape].into_iter().filter_map(mark).chain(terminator.chars());
        Ok(Dialect {
            marks: marks.fold(bit('\r') | bit('\n'), |marks, c| marks | bit(c)),
            delimiter: mark(delimiter),
            quote: mark(quote),
            escape: mark(escape),
            double_quote: cx.truth(double_quote)?,
            skip_space: cx.truth(skip_space)?,
            quoting: cx.int(quoting)?,
            strict: cx.truth(strict)?,
            terminator,
        })
    }
}

fn error(cx: &mut Heap, message: String) -> Signal {
    cx.new_str(message).map_or_else(|signal| signal, |message| cx.prelude_error("csv", "Error", &[message]))
}

struct Field {
    text: CompactString,
    is_number: bool,
}

/// The fields of a line, and if the last goes on in the next line, whether it does so inside quotes.
type Row = (Vec<Field>, Option<bool>);

/// Gives a list of the fields, or if the last is still open, a tuple of that and whether it is inside quotes.
/// Fields that stand for a number or `None`, by having no quotes, are bytes.
fn split(cx: &mut Heap, args: &Args) -> Res<Value> {
    let View::Str(line) = cx.view(args[0]) else {
        let found = cx.type_name(args[0]);
        return Err(error(
            cx,
            format!("iterator should return strings, not {found} (the file should be opened in text mode)"),
        ));
    };
    let resumed = given(cx, args, 3).map(|in_quotes| cx.truth(in_quotes)).transpose()?;
    let limit = usize::try_from(cx.int(args[2])?).unwrap_or(0);
    let (fields, open) = read_row(cx, &Dialect::read(cx, args[1])?, line, limit, resumed)?
        .map_err(|message| error(cx, message))?;
    let mut items = Vec::with_capacity(fields.len());
    for Field { text, is_number } in fields {
        items.push(if is_number { cx.new_bytes(text.as_bytes().into())? } else { cx.new_str(text)? });
    }
    let row = cx.new_list(items)?;
    open.map_or(Ok(row), |in_quotes| cx.tuple_of(&[row, Value::bool(in_quotes)]))
}

fn read_row(
    cx: &Heap,
    dialect: &Dialect,
    mut rest: &str,
    limit: usize,
    mut resumed: Option<bool>,
) -> Res<Result<Row, String>> {
    let mut fields = Vec::with_capacity(8);
    let mut more = resumed.is_some() || !matches!(rest.as_bytes(), [] | [b'\r' | b'\n', ..]);
    let mut open = None;
    while more {
        let before = rest.len();
        cx.reserve(fields.len() * 2 * size_of::<Field>() + before * 2)?;
        let mut field = Field { text: CompactString::default(), is_number: false };
        open = match read_field(dialect, &mut rest, resumed.take(), limit, &mut field) {
            Ok(open) => open,
            Err(message) => return Ok(Err(message)),
        };
        cx.charge(4 + before - rest.len())?;
        fields.push(field);
        more = open.is_none() && take(&mut rest, dialect.delimiter);
    }
    if !rest.trim_start_matches(['\r', '\n']).is_empty() {
        return Ok(Err(
            "new-line character seen in unquoted field - do you need to open the file with newline=''?"
                .into(),
        ));
    }
    Ok(Ok((fields, open)))
}

fn take(rest: &mut &str, mark: Option<char>) -> bool {
    mark.and_then(|mark| rest.strip_prefix(mark)).map(|after| *rest = after).is_some()
}

/// Reads up to the delimiter or the end of the line. If the field goes on, says whether inside quotes.
fn read_field(
    dialect: &Dialect,
    rest: &mut &str,
    resumed: Option<bool>,
    limit: usize,
    field: &mut Field,
) -> Result<Option<bool>, String> {
    let quote = dialect.quote.filter(|_| dialect.quoting != QUOTE_NONE);
    if dialect.skip_space && resumed.is_none() {
        *rest = rest.trim_start_matches(' ');
    }
    let was_quoted = resumed.unwrap_or_else(|| take(rest, quote));
    let (mut in_quotes, mut escaped_break, mut length) = (was_quoted, false, 0);
    loop {
        let ends = |c: char| {
            if in_quotes { Some(c) == quote } else { Some(c) == dialect.delimiter || c == '\r' || c == '\n' }
        };
        let is_plain = |c: char| !ends(c) && Some(c) != dialect.escape;
        let ascii = rest.bytes().take(limit.saturating_add(1));
        let mut plain = ascii.take_while(|&byte| byte.is_ascii() && is_plain(byte.into())).count();
        length += plain;
        for c in rest[plain..].chars().take_while(|&c| is_plain(c)).take(limit.saturating_add(1)) {
            (plain, length) = (plain + c.len_utf8(), length + 1);
        }
        if length > limit {
            return Err(format!("field larger than field limit ({limit})"));
        }
        field.text.push_str(&rest[..plain]);
        *rest = &rest[plain..];
        let is_typed = dialect.quoting == QUOTE_NONNUMERIC && (length > 0 || resumed.is_some());
        field.is_number = !was_quoted && (is_typed || dialect.quoting >= QUOTE_STRINGS);
        if take(rest, dialect.escape) {
            let next = rest.chars().next();
            take(rest, next);
            field.text.push(next.unwrap_or('\n'));
            (escaped_break, length) = (matches!(next, None | Some('\r' | '\n')), length + 1);
        } else if !in_quotes || !take(rest, quote) {
            return Ok((in_quotes || (escaped_break && rest.is_empty())).then_some(in_quotes));
        } else if dialect.double_quote && take(rest, quote) {
            field.text.extend(quote);
            length += 1;
        } else {
            in_quotes = false;
            // Where quotes are doubled, what follows the closing one is taken as it is, even an escape.
            let is_stray =
                |&c: &char| dialect.double_quote && Some(c) != dialect.delimiter && c != '\r' && c != '\n';
            let stray = rest.chars().next().filter(is_stray);
            if dialect.strict && stray.is_some() {
                let (delimiter, quote) = (dialect.delimiter.unwrap_or_default(), quote.unwrap_or_default());
                return Err(format!("'{delimiter}' expected after '{quote}'"));
            }
            length += usize::from(take(rest, stray));
            field.text.extend(stray);
        }
    }
}

fn join(cx: &mut Heap, args: &Args) -> Res<Value> {
    let row = cx.sequence(args[0])?;
    let line = write_row(cx, &Dialect::read(cx, args[1])?, row, row)?
        .map_err(|message| error(cx, message.into()))?;
    cx.new_str(line)
}

async fn join_task(cx: &mut Task, args: &Args<'_>) -> Res<Value> {
    let row = cx.sequence(args[0])?.to_vec();
    cx.reserve_items(2 * row.len())?;
    cx.keep(&row);
    let mut texts = row.clone();
    for place in &mut texts {
        if !cx.is_none(*place) {
            let text = cx.converted(*place, Conversion::Str).await?;
            let text = cx.finish_text(text).await?;
            *place = cx.kept(text);
        }
    }
    let line = write_row(cx, &Dialect::read(cx, args[1])?, &row, &texts)?;
    let line = line.map_err(|message| error(cx, message.into()))?;
    cx.finish_text(line).await
}

/// Each field of `row` is written as its counterpart in `shown` is.
fn write_row(
    cx: &Heap,
    dialect: &Dialect,
    row: &[Value],
    shown: &[Value],
) -> Res<Result<String, &'static str>> {
    let (mut out, mut converted) = (String::with_capacity(64), String::new());
    for (index, (&field, &value)) in row.iter().zip(shown).enumerate() {
        out.extend(dialect.delimiter.filter(|_| index > 0));
        let (view, mut digits) = (cx.view(field), itoa::Buffer::new());
        let text = match cx.view(value) {
            View::None => "",
            _ if let Some(number) = cx.exact_int(value) => digits.format(number),
            View::Str(text) if cx.identical(cx.plain(value), value) => text,
            _ => {
                converted.clear();
                cx.text(value, &mut converted).map(|()| converted.as_str())?
            }
        };
        let is_number = matches!(view, View::Int(_) | View::Bool(_) | View::Big(_) | View::Float(_))
            || matches!(view, View::Object(object) if object.ty() == crate::engine::Ty::Decimal);
        let alone_and_empty = text.is_empty() && row.len() == 1;
        if alone_and_empty && dialect.quoting == QUOTE_NONE {
            return Ok(Err("single empty field record must be quoted"));
        }
        let quoted = alone_and_empty
            || dialect.quoting == QUOTE_ALL
            || (dialect.quoting == QUOTE_NONNUMERIC && !is_number)
            || (dialect.quoting == QUOTE_STRINGS && matches!(view, View::Str(_)))
            || (dialect.quoting == QUOTE_NOTNULL && !matches!(view, View::None));
        cx.charge(text.len().saturating_mul(1 + dialect.terminator.len() / 8))?;
        afford(cx, out.len(), text.len() * 5 + 16)?;
        if write_field(dialect, text, quoted, &mut out).is_none() {
            return Ok(Err("need to escape, but no escapechar set"));
        }
    }
    append(cx, &mut out, dialect.terminator).map(|()| Ok(out))
}

/// Gives `None` when a character needs an escape that the dialect lacks.
fn write_field(dialect: &Dialect, text: &str, mut quoted: bool, out: &mut String) -> Option<()> {
    let start = out.len();
    let plain = text.bytes().take_while(|&byte| byte.is_ascii() && dialect.marks >> byte & 1 == 0).count();
    out.push_str(&text[..plain]);
    for c in text[plain..].chars() {
        let is_quote = Some(c) == dialect.quote;
        let breaks = Some(c) == dialect.delimiter
            || c == '\r'
            || c == '\n'
            || dialect.terminator.chars().any(|end| end == c);
        if is_quote && dialect.double_quote && dialect.quoting != QUOTE_NONE {
            quoted = true;
            out.push(c);
        } else if is_quote || Some(c) == dialect.escape || (breaks && dialect.quoting == QUOTE_NONE) {
            out.push(dialect.escape?);
        } else {
            quoted |= breaks;
        }
        out.push(c);
    }
    if let (true, Some(quote)) = (quoted, dialect.quote) {
        out.insert(start, quote);
        out.push(quote);
    }
    Some(())
}
