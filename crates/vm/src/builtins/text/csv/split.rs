//! Splitting a line into fields.

use alloc::{format, string::String};

use compact_str::CompactString;
use smallvec::SmallVec;

use super::{Dialect, QUOTE_NONE, QUOTE_NONNUMERIC, QUOTE_STRINGS, error};
use crate::engine::{Heap, Res, Value, View};

struct Field {
    text: CompactString,
    is_number: bool,
}

/// The fields of a line, and if the last goes on in the next line, whether it does so inside quotes.
type Row = (SmallVec<[Field; 8]>, Option<bool>);

/// Gives a list of the fields, or if the last is still open, a tuple of that and whether it is inside quotes.
/// Fields that stand for a number or `None`, by having no quotes, are bytes.
pub fn split(cx: &mut Heap, [line, dialect, limit]: [Value; 3], resumed: Option<bool>) -> Res<Value> {
    let View::Str(text) = cx.view(line) else {
        let found = cx.type_name(line);
        return Err(error(
            cx,
            format!("iterator should return strings, not {found} (the file should be opened in text mode)"),
        ));
    };
    let limit = usize::try_from(cx.int(limit)?).unwrap_or(0);
    let (fields, open) = read_row(cx, &Dialect::read(cx, dialect)?, text, limit, resumed)?
        .map_err(|message| error(cx, message))?;
    let mut items = SmallVec::<[Value; 16]>::with_capacity(fields.len());
    for Field { text, is_number } in fields {
        items.push(if is_number { cx.new_bytes(text.as_bytes().into())? } else { cx.new_str(text)? });
    }
    let row = cx.list_of(&items)?;
    open.map_or(Ok(row), |in_quotes| cx.tuple_of(&[row, Value::bool(in_quotes)]))
}

fn read_row(
    cx: &Heap,
    dialect: &Dialect,
    mut rest: &str,
    limit: usize,
    mut resumed: Option<bool>,
) -> Res<Result<Row, String>> {
    let mut fields = SmallVec::new();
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
        match field.text.is_empty() {
            true => field.text = CompactString::new(&rest[..plain]),
            false => field.text.push_str(&rest[..plain]),
        }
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
