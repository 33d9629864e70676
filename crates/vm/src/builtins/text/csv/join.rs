//! Joining fields into a line.

use alloc::string::String;

use smallvec::SmallVec;

use super::{Dialect, QUOTE_ALL, QUOTE_NONE, QUOTE_NONNUMERIC, QUOTE_NOTNULL, QUOTE_STRINGS, error};
use crate::{
    builtins::Args,
    bytecode::Conversion,
    engine::{
        Heap, Res, Task, Ty, Value, View,
        text::buffer::{afford, append},
    },
};

/// A list of a dict's values under these names, or `None` unless it is a plain dict with just those keys, in that order.
pub fn values(cx: &mut Heap, args: &Args) -> Res<Value> {
    let (View::Dict(row), View::List(names) | View::Tuple(names)) = (cx.view(args[0]), cx.view(args[1]))
    else {
        return Ok(Value::NONE);
    };
    let is_builtin = |value| matches!(cx.class_of(value).builtin(), Some(Ty::Dict | Ty::List | Ty::Tuple));
    if !is_builtin(args[0]) || !is_builtin(args[1]) || row.len() != names.len() {
        return Ok(Value::NONE);
    }
    cx.charge(4 * names.len())?;
    let mut values = SmallVec::<[Value; 16]>::new();
    for (&name, (key, value)) in names.iter().zip(row.iter()) {
        if cx.exact_str(name).is_none() || cx.exact_str(key).is_none() || !cx.equal(name, key)? {
            return Ok(Value::NONE);
        }
        values.push(value);
    }
    cx.list_of(&values)
}

pub fn join(cx: &mut Heap, args: &Args) -> Res<Value> {
    let row = cx.sequence(args[0])?;
    let line = write_row(cx, &Dialect::read(cx, args[1])?, row, row)?
        .map_err(|message| error(cx, message.into()))?;
    cx.new_str(line)
}

pub async fn join_task(cx: &mut Task, args: &Args<'_>) -> Res<Value> {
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
            || matches!(view, View::Object(object) if object.ty() == Ty::Decimal);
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
