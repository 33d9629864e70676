//! Rows as text, and text as rows, for the prelude's `csv`.

mod join;
mod rows;
mod split;

use alloc::{boxed::Box, string::String};

use super::arguments::given;
use crate::{
    builtins::Native,
    engine::{Heap, Res, Signal, Value, View},
};

pub const NATIVES: &[Native] = &[
    Native::new("_csv.split", "line, dialect, limit, in_quotes, /", |cx, args| {
        let resumed = given(cx, args, 3).map(|in_quotes| cx.truth(in_quotes)).transpose()?;
        split::split(cx, [args[0], args[1], args[2]], resumed)
    }),
    Native::new("_csv.rows", "reader, lines, dialect, limits, finish, /", rows::rows),
    Native::new("_csv.records", "owner, reader, is_plain, next_record, /", rows::records),
    Native::new("_csv.join", "row, dialect, /", join::join)
        .or_task(|cx, args| Box::pin(join::join_task(cx, args))),
    Native::new("_csv.values", "row, names, /", join::values),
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
