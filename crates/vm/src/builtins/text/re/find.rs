//! Running a pattern over a string: `match`, `search`, `findall`, `finditer` and `split`.
//!
//! Each is both a function of the module, which takes flags, and a method, which takes positions.

use alloc::format;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::Range;

use smallvec::SmallVec;

use super::{
    found::{Match, span_of},
    pattern::{Pattern, resolve},
};
use crate::{
    builtins::{
        Args,
        text::{
            arguments::int_or,
            regex::{Anchor, Regex, Registers, Searcher, UNSET},
            subject::{Kind, Subject},
        },
    },
    engine::{Heap, Res, Signal, Ty, Value, View},
};

/// How many matches are found at once for a script that takes them one by one.
pub const BATCH: usize = 64;

/// A pattern, and the part of a string to run it over.
pub struct Search {
    pub regex: Arc<Regex>,
    pub subject: Subject,
    window: Range<usize>,
}

impl Search {
    #[inline]
    pub fn new(cx: &mut Heap, pattern: Value, flags: i64, string: Value) -> Res<Search> {
        let regex = resolve(cx, pattern, flags)?;
        let problem = match (cx.view(string), regex.is_text) {
            (View::Str(text), true) => return Search::whole(regex, Kind::Str, string, text.len()),
            (View::Str(_), false) => "cannot use a bytes pattern on a string-like object".into(),
            (_, is_text) => match cx.bytes(string) {
                Ok(_) if is_text => "cannot use a string pattern on a bytes-like object".into(),
                Ok(bytes) => return Search::whole(regex, Kind::Bytes, string, bytes.len()),
                Err(_) => format!("expected string or bytes-like object, got '{}'", cx.type_name(string)),
            },
        };
        Err(Signal::type_error(problem))
    }

    #[inline]
    fn whole(regex: Arc<Regex>, kind: Kind, value: Value, length: usize) -> Res<Search> {
        if length >= UNSET as usize {
            return Err(Signal::error(Ty::OverflowError, "a pattern can't search 4 GiB of text at once"));
        }
        Ok(Search { regex, subject: Subject { value, kind }, window: 0..length })
    }

    /// From `(self, string, pos, endpos)` if `METHOD`, and otherwise from `(pattern, string, flags)`.
    #[inline]
    fn parse<const METHOD: bool>(cx: &mut Heap, args: &Args) -> Res<Search> {
        let mut search = Search::new(cx, args[0], if METHOD { 0 } else { int_or(cx, args, 2, 0)? }, args[1])?;
        if METHOD {
            for (index, bound) in [(2, &mut search.window.start), (3, &mut search.window.end)] {
                if let Some(position) = args.get(index) {
                    let position = cx.int(position)?.clamp(0, search.subject.length(cx)? as i64);
                    *bound = search.subject.offset(cx, position as usize)?;
                }
            }
        }
        Ok(search)
    }

    #[inline]
    pub fn text<'a>(&self, cx: &'a Heap) -> Res<&'a [u8]> {
        // A bytearray may have shrunk since an earlier batch.
        self.subject.kind.read(cx, self.subject.value).map(|text| &text[..self.window.end.min(text.len())])
    }

    #[inline]
    pub fn searcher<'a>(&'a self, cx: &'a Heap) -> Res<Searcher<'a>> {
        Ok(Searcher::new(&self.regex, self.text(cx)?, self.window.start))
    }

    /// The next matches, `most` at most: those after `previous`, or the first.
    pub fn batch(&self, cx: &mut Heap, previous: Option<Range<usize>>, most: usize) -> Res<Vec<Value>> {
        let mut searcher = self.searcher(cx)?;
        if let Some(previous) = previous {
            (searcher.at, searcher.was_empty) = (previous.end, previous.is_empty());
        }
        let mut found = Vec::new();
        while found.len() < most.min(BATCH)
            && let Some(registers) = searcher.next(cx, Anchor::None)?
        {
            cx.reserve(found.len() * size_of_val(registers))?;
            found.push(Registers::from_slice(registers));
        }
        drop(searcher);
        let make = |registers| {
            let pattern = Pattern(self.regex.clone());
            cx.new_object(Match { pattern, subject: self.subject, window: self.window.clone(), registers })
        };
        found.into_iter().map(make).collect()
    }
}

#[inline]
fn first<const METHOD: bool>(cx: &mut Heap, args: &Args, anchor: Anchor) -> Res<Value> {
    let search = Search::parse::<METHOD>(cx, args)?;
    let Some(registers) = search.searcher(cx)?.next(cx, anchor)?.map(Registers::from_slice) else {
        return Ok(Value::NONE);
    };
    cx.new_object(Match {
        pattern: Pattern(search.regex),
        subject: search.subject,
        window: search.window,
        registers,
    })
}

pub fn search<const METHOD: bool>(cx: &mut Heap, args: &Args) -> Res<Value> {
    first::<METHOD>(cx, args, Anchor::None)
}

pub fn match_start<const METHOD: bool>(cx: &mut Heap, args: &Args) -> Res<Value> {
    first::<METHOD>(cx, args, Anchor::Start)
}

pub fn fullmatch<const METHOD: bool>(cx: &mut Heap, args: &Args) -> Res<Value> {
    first::<METHOD>(cx, args, Anchor::Both)
}

pub fn finditer<const METHOD: bool>(cx: &mut Heap, args: &Args) -> Res<Value> {
    let batch = Search::parse::<METHOD>(cx, args)?.batch(cx, None, BATCH)?;
    let is_all = batch.len() < BATCH;
    let batch = cx.new_list(batch)?;
    if is_all { cx.iterator(batch) } else { Err(cx.hand_over("re", "_iterate", &[batch])) }
}

/// `_re.following(match, most)`: the batch after a match. A negative `most` sets no limit.
pub fn following(cx: &mut Heap, args: &Args) -> Res<Value> {
    let found: &Match = cx.object(args[0])?;
    let search =
        Search { regex: found.pattern.0.clone(), subject: found.subject, window: found.window.clone() };
    let (previous, most) = (span_of(&found.registers, 0), usize::try_from(cx.int(args[1])?).unwrap_or(BATCH));
    let batch = search.batch(cx, previous, most)?;
    cx.new_list(batch)
}

/// Pieces of the string that will become values; `None` is a group that took no part.
type Spans = SmallVec<[Option<Range<usize>>; 16]>;

fn add_spans(cx: &Heap, spans: &mut Spans, registers: &[u32], groups: Range<usize>) -> Res<()> {
    cx.reserve_items((spans.len() + groups.len()) * 4)?;
    cx.charge(groups.len())?;
    spans.extend(groups.map(|group| span_of(registers, group)));
    Ok(())
}

pub fn findall<const METHOD: bool>(cx: &mut Heap, args: &Args) -> Res<Value> {
    let search = Search::parse::<METHOD>(cx, args)?;
    let groups = search.regex.groups.min(1)..search.regex.groups + 1;
    let (mut searcher, mut spans) = (search.searcher(cx)?, Spans::new());
    while let Some(registers) = searcher.next(cx, Anchor::None)? {
        add_spans(cx, &mut spans, registers, groups.clone())?;
    }
    drop(searcher);
    let mut items = Vec::with_capacity(spans.len());
    for span in spans {
        items.push(search.subject.part(cx, span.unwrap_or_default())?);
    }
    if groups.len() > 1 {
        items = items.chunks(groups.len()).map(|captures| cx.tuple_of(captures)).collect::<Res<_>>()?;
    }
    cx.new_list(items)
}

/// A `count` or a `maxsplit`: zero sets no limit.
pub fn count_limit(cx: &Heap, args: &Args, index: usize) -> Res<usize> {
    Ok(match int_or(cx, args, index, 0)? {
        0 => usize::MAX,
        count => usize::try_from(count).unwrap_or(0),
    })
}

pub fn split(cx: &mut Heap, args: &Args) -> Res<Value> {
    let search = Search::new(cx, args[0], int_or(cx, args, 3, 0)?, args[1])?;
    let (mut searcher, mut spans, mut start) = (search.searcher(cx)?, Spans::new(), 0);
    for _ in 0..count_limit(cx, args, 2)? {
        let Some(registers) = searcher.next(cx, Anchor::None)? else { break };
        spans.push(Some(start..registers[0] as usize));
        add_spans(cx, &mut spans, registers, 1..search.regex.groups + 1)?;
        start = registers[1] as usize;
    }
    drop(searcher);
    spans.push(Some(start..search.window.end));
    let items =
        spans.into_iter().map(|span| span.map_or(Ok(Value::NONE), |span| search.subject.part(cx, span)));
    let items = items.collect::<Res<_>>()?;
    cx.new_list(items)
}
