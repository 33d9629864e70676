//! A stable, metered sort that tolerates an inconsistent order.
//!
//! Numbers, strings and tuples of them are never compared as values. Each key is reduced to a 64-bit rank,
//! the ranks are sorted, and each run of equal ranks is sorted again by the next part of its keys. A run
//! whose keys have no such rank goes to a merge sort that uses `<`.

use alloc::{vec, vec::Vec};
use core::ops::Range;

use super::contents::is_builtin;
use crate::engine::{Heap, Res, Value, View};

/// How many ranks are sorted between two looks at the deadline.
const RANKED_CHUNK: usize = 1 << 16;
/// How many keys are sorted by insertion before merging starts.
const COMPARED_CHUNK: usize = 64;
/// The bytes of a string in one rank. The last byte of the rank says how many of them are real.
const TEXT_STEP: usize = 7;
const SIGN: u64 = 1 << 63;

#[derive(Clone, Copy)]
struct Entry {
    rank: u64,
    /// Where the key stood before sorting, which breaks ties.
    origin: usize,
}

impl Entry {
    fn weight(&self) -> u128 {
        u128::from(self.rank) << 64 | self.origin as u128
    }
}

/// A part of a key.
#[derive(Clone, Copy)]
struct Cursor {
    /// The item, where the keys are tuples.
    column: Option<usize>,
    /// The byte, where that is a string.
    offset: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Scale {
    Integer,
    Real,
    Text,
    /// The tuples have no more items.
    End,
}

struct Sorter<'a> {
    cx: &'a Heap,
    keys: &'a [Value],
    reverse: bool,
}

/// The items in the order of their keys. There is one key for each item.
pub(super) fn arrange(cx: &Heap, items: &[Value], keys: &[Value], reverse: bool) -> Res<Vec<Value>> {
    let count = items.len().min(keys.len());
    cx.reserve(count.saturating_mul(2 * size_of::<Entry>()))?;
    if let Some(fields) = cx.fields_that_order(keys) {
        match cx.descend(|| arrange(cx, items, &fields, reverse)) {
            // The method itself has to meet what went wrong.
            Err(signal) if signal.as_limit().is_none() => {}
            done => return done,
        }
    }
    let sorter = Sorter { cx, keys: &keys[..count], reverse };
    let mut entries: Vec<Entry> = (0..count).map(|origin| Entry { rank: 0, origin }).collect();
    if count > 1 {
        sorter.sort(&mut entries)?;
    }
    if reverse {
        entries.reverse();
    }
    Ok(entries.into_iter().map(|entry| items[sorter.position(&entry)]).collect())
}

impl Sorter<'_> {
    /// A descending sort reverses before and after, so that it is stable too.
    fn position(&self, entry: &Entry) -> usize {
        if self.reverse { self.keys.len() - 1 - entry.origin } else { entry.origin }
    }

    fn key(&self, entry: &Entry) -> Value {
        self.keys[self.position(entry)]
    }

    fn sort(&self, entries: &mut [Entry]) -> Res<()> {
        let column = matches!(self.cx.view(self.keys[0]), View::Tuple(_)).then_some(0);
        let mut pending: Vec<(Range<usize>, Cursor)> = vec![(0..entries.len(), Cursor { column, offset: 0 })];
        while let Some((span, cursor)) = pending.pop() {
            let mut start = span.start;
            let run = &mut entries[span];
            let Some(scale) = self.rank_run(run, cursor)? else {
                self.sort_by_comparing(run)?;
                continue;
            };
            if scale == Scale::End {
                continue;
            }
            self.sort_by_rank(run)?;
            for ties in run.chunk_by(|a, b| a.rank == b.rank) {
                if ties.len() > 1 {
                    if scale == Scale::Text && usize::from(ties[0].rank as u8) > TEXT_STEP {
                        pending.push((
                            start..start + ties.len(),
                            Cursor { offset: cursor.offset + TEXT_STEP, ..cursor },
                        ));
                    } else if let Some(column) = cursor.column {
                        pending.push((
                            start..start + ties.len(),
                            Cursor { column: Some(column + 1), offset: 0 },
                        ));
                    }
                }
                start += ties.len();
            }
        }
        Ok(())
    }

    /// Ranks every entry on one scale, if there is one that fits them all.
    fn rank_run(&self, run: &mut [Entry], cursor: Cursor) -> Res<Option<Scale>> {
        'scales: for scale in [Scale::Integer, Scale::Text, Scale::Real, Scale::End] {
            for entry in run.iter_mut() {
                self.cx.charge(2)?;
                match self.rank(self.key(entry), cursor, scale) {
                    Some(rank) => entry.rank = rank,
                    None => continue 'scales,
                }
            }
            return Ok(Some(scale));
        }
        Ok(None)
    }

    #[inline]
    fn rank(&self, key: Value, cursor: Cursor, scale: Scale) -> Option<u64> {
        let view = |value| {
            Some(self.cx.unhooked(value)).filter(|&own| is_builtin(self.cx, own)).map(|own| self.cx.view(own))
        };
        let part = match (cursor.column, view(key)?) {
            (None, whole) => whole,
            (Some(column), View::Tuple(items)) => match items.get(column) {
                Some(&item) => view(item)?,
                None => return (scale == Scale::End).then_some(0),
            },
            _ => return None,
        };
        match (scale, part) {
            (Scale::Integer, View::Int(number)) => Some(number as u64 ^ SIGN),
            (Scale::Integer, View::Bool(truth)) => Some(u64::from(truth) ^ SIGN),
            (Scale::Real, View::Float(number)) if !number.is_nan() => Some(real_rank(number)),
            (Scale::Real, View::Int(number)) if number.unsigned_abs() <= 1 << 53 => {
                Some(real_rank(number as f64))
            }
            (Scale::Text, View::Str(text)) => text.as_bytes().get(cursor.offset..).map(text_rank),
            _ => None,
        }
    }

    fn sort_by_rank(&self, run: &mut [Entry]) -> Res<()> {
        for chunk in run.chunks_mut(RANKED_CHUNK) {
            self.cx.charge(chunk.len() * chunk.len().ilog2() as usize / 2)?;
            chunk.sort_unstable_by_key(Entry::weight);
        }
        self.merge_chunks(run, RANKED_CHUNK, |a, b| Ok(a.rank < b.rank))
    }

    fn sort_by_comparing(&self, run: &mut [Entry]) -> Res<()> {
        let less = |a: &Entry, b: &Entry| {
            self.cx.charge(2)?;
            self.cx.less(self.key(a), self.key(b))
        };
        for chunk in run.chunks_mut(COMPARED_CHUNK) {
            insertion_sort(chunk, less)?;
        }
        self.merge_chunks(run, COMPARED_CHUNK, less)
    }

    /// Merges sorted chunks of one width until one is left.
    fn merge_chunks(
        &self,
        run: &mut [Entry],
        mut width: usize,
        less: impl Fn(&Entry, &Entry) -> Res<bool>,
    ) -> Res<()> {
        let mut left = Vec::new();
        while width < run.len() {
            for pair in run.chunks_mut(2 * width) {
                if pair.len() <= width || !less(&pair[width], &pair[width - 1])? {
                    continue;
                }
                left.clear();
                left.extend_from_slice(&pair[..width]);
                let (mut taken, mut right) = (0, width);
                while taken < width {
                    self.cx.charge(1)?;
                    let place = taken + right - width;
                    if right < pair.len() && less(&pair[right], &left[taken])? {
                        pair[place] = pair[right];
                        right += 1;
                    } else {
                        pair[place] = left[taken];
                        taken += 1;
                    }
                }
            }
            width *= 2;
        }
        Ok(())
    }
}

/// Takes the leading run, then inserts the rest by bisection. CPython compares a short list in this order
/// too, which decides where a NaN ends up and which operand an error names first.
fn insertion_sort(chunk: &mut [Entry], less: impl Fn(&Entry, &Entry) -> Res<bool>) -> Res<()> {
    let [first, second, ..] = &*chunk else { return Ok(()) };
    let descending = less(second, first)?;
    let mut sorted = 2;
    while sorted < chunk.len() && less(&chunk[sorted], &chunk[sorted - 1])? == descending {
        sorted += 1;
    }
    if descending {
        chunk[..sorted].reverse();
    }
    for next in sorted..chunk.len() {
        let (mut low, mut high) = (0, next);
        while low < high {
            let middle = low.midpoint(high);
            if less(&chunk[next], &chunk[middle])? { high = middle } else { low = middle + 1 }
        }
        chunk[low..=next].rotate_right(1);
    }
    Ok(())
}

fn real_rank(number: f64) -> u64 {
    // Adding zero makes the two zeros one.
    let bits = (number + 0.0).to_bits();
    if bits & SIGN == 0 { bits | SIGN } else { !bits }
}

/// UTF-8 sorts as its code points do.
fn text_rank(bytes: &[u8]) -> u64 {
    match bytes.first_chunk() {
        Some(&head) => u64::from_be_bytes(head) | 0xff,
        None => (bytes.iter().zip((1..8).rev()))
            .fold(bytes.len() as u64, |rank, (&byte, place)| rank | u64::from(byte) << (8 * place)),
    }
}
