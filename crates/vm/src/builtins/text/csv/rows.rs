//! The iterators inside `csv.reader` and `csv.DictReader`.

use super::split::split;
use crate::{
    builtins::Args,
    engine::{Heap, Res, Sym, Table, Ty, Value, View},
};

/// The rows in some lines. `limits` is a list of the one limit on a field's size. A row that goes on past its
/// line is left to `finish`.
pub fn rows(cx: &mut Heap, args: &Args) -> Res<Value> {
    let held = [args[0], cx.source(args[1])?, args[2], args[3], args[4]];
    cx.new_adaptor(Ty::Iterator, held, |turn, &mut [reader, lines, dialect, limits, finish]| {
        let line = turn.pull(lines)?;
        let limit = turn.list(limits)?.first().copied().unwrap_or_default();
        let split = |cx: &mut Heap| {
            let row = split(cx, [line, dialect, limit], None)?;
            Ok((row, matches!(cx.view(row), View::Tuple(_))))
        };
        match turn.for_one_item(split) {
            Ok(((begun, true), labels)) => turn.call(finish, &[begun.with(labels)]),
            Err(signal) if signal.is_retried() => Err(signal.into()),
            outcome => {
                let so_far =
                    turn.own_attribute(reader, Sym::LINE_NUM).map_or(Ok(0), |count| turn.int(count))?;
                turn.set_own_attribute(reader, Sym::LINE_NUM, Value::int(so_far.saturating_add(1)))?;
                Ok(outcome.map(|((row, _), labels)| row.with(labels))?)
            }
        }
    })
}

/// A reader's rows as dicts. What is unusual is left to `next_record`, with the row if that has been read.
pub fn records(cx: &mut Heap, args: &Args) -> Res<Value> {
    let rows = cx.own_attribute(args[1], Sym::ITEMS).ok_or_else(|| cx.expected("a reader", args[1]))?;
    let (held, is_plain) = ([args[0], args[1], cx.source(rows)?, args[3]], cx.truth(args[2])?);
    let mut is_usual = false;
    cx.new_adaptor(Ty::Iterator, held, move |turn, &mut [owner, reader, rows, next_record]| {
        let fields = turn.own_fields(owner, [Sym::READER, Sym::NAMES]);
        // Script code may change these attributes, and a step that starts again must make the same requests.
        if turn.answers().is_empty() {
            is_usual = is_plain
                && fields.is_some_and(|[now, names]| turn.identical(now, reader) && !turn.is_none(names));
        }
        if !is_usual {
            return turn.call(next_record, &[]);
        }
        let row = turn.pull(rows)?;
        let record = match (turn.answers().len(), fields) {
            (1, Some([_, names])) => {
                let (record, labels) = turn.for_one_item(|cx| plain_record(cx, names, row))?;
                record.map(|record| record.with(labels))
            }
            _ => None,
        };
        record.map_or_else(|| turn.call(next_record, &[row]), Ok)
    })
}

/// A dict, if the names are strings and the row has a field for each.
fn plain_record(cx: &mut Heap, names: Value, row: Value) -> Res<Option<Value>> {
    let (View::List(keys) | View::Tuple(keys), View::List(fields)) = (cx.view(names), cx.view(row)) else {
        return Ok(None);
    };
    if keys.len() != fields.len() || keys.is_empty() || cx.class_of(names).builtin().is_none() {
        return Ok(None);
    }
    cx.charge(4 * keys.len())?;
    let (mut table, labels) = (Table::with_capacity(keys.len()), row.labels());
    for (&key, &field) in keys.iter().zip(fields) {
        if cx.exact_str(key).is_none() {
            return Ok(None);
        }
        table.insert(cx, key, field.with(labels))?;
    }
    cx.new_dict(table).map(Some)
}
