//! Finds matches, trying only the positions where one could start.

use alloc::boxed::Box;

use memchr::memmem::Finder;

use super::Regex;
use super::compile::{Op, Program};
use super::matcher::Matcher;
use super::parse::Tree;
use super::set::ByteTable;
use super::tree::{Assertion, UNBOUNDED};
use crate::engine::{Heap, Res};

/// How many instructions to look through for the first bytes of the whole pattern.
const LOOKAHEAD: usize = 4096;

/// What is known about where matches start.
pub struct Start {
    place: Place,
    /// The set of an unbounded run that opens the pattern. When a match fails at the start of such a run,
    /// it would fail anywhere inside it, because the rest has been tried from each position already.
    opening_run: Option<u32>,
}

enum Place {
    TextStart,
    LineStart,
    Byte(u8),
    Prefix(Box<Finder<'static>>),
    OneOf(Box<ByteTable>),
    Anywhere,
}

impl Start {
    pub(super) fn choose(tree: &Tree, program: &Program) -> Start {
        let mut ops = program.ops.iter().filter(|op| !matches!(op, Op::Save(_) | Op::Close(_))).peekable();
        let opening_run = match ops.peek() {
            Some(&&(Op::Run { set, max: UNBOUNDED, .. } | Op::Take { set, max: UNBOUNDED, .. }))
                if !tree.reads_groups =>
            {
                Some(set)
            }
            _ => None,
        };
        let place = match ops.find(|op| !matches!(op, Op::Assert(Assertion::Boundary { .. }))) {
            Some(Op::Assert(Assertion::Start)) => Place::TextStart,
            Some(Op::Assert(Assertion::LineStart)) => Place::LineStart,
            Some(&Op::Byte(byte)) => Place::Byte(byte),
            Some(&Op::Literal { start, end }) => Place::Prefix(Box::new(
                Finder::new(&program.literals[start as usize..end as usize]).into_owned(),
            )),
            _ => program
                .first_bytes(0, LOOKAHEAD)
                .map_or(Place::Anywhere, |table| Place::OneOf(Box::new(table))),
        };
        Start { place, opening_run }
    }
}

/// Which ends of a match are fixed.
#[derive(Clone, Copy, PartialEq)]
pub enum Anchor {
    None,
    Start,
    Both,
}

/// Yields the successive matches of a pattern in one text.
pub struct Searcher<'a> {
    regex: &'a Regex,
    matcher: Matcher<'a>,
    /// Where the next search begins.
    pub at: usize,
    /// Whether the last match was empty, in which case the next may not be empty at the same place.
    pub was_empty: bool,
}

impl<'a> Searcher<'a> {
    /// `text` must be shorter than `UNSET`, and UTF-8 with `at` on a boundary if the pattern is for text.
    #[inline]
    pub fn new(regex: &'a Regex, text: &'a [u8], at: usize) -> Self {
        Searcher { regex, matcher: Matcher::new(&regex.program, text), at, was_empty: false }
    }

    /// The registers of the next match.
    pub fn next(&mut self, cx: &Heap, anchor: Anchor) -> Res<Option<&[u32]>> {
        let length = self.matcher.text.len();
        let found = match anchor {
            _ if self.at > length => false,
            Anchor::None => self.search(cx)?,
            Anchor::Start => self.matcher.run(cx, self.at, 0)?,
            Anchor::Both => self.matcher.run(cx, self.at, length)?,
        };
        self.matcher.settle(cx)?;
        if !found {
            return Ok(None);
        }
        let registers = &self.matcher.registers[..=self.regex.program.last_closed];
        (self.at, self.was_empty) = (registers[1] as usize, registers[0] == registers[1]);
        Ok(Some(registers))
    }

    fn search(&mut self, cx: &Heap) -> Res<bool> {
        let least_end = self.at + usize::from(self.was_empty);
        let mut from = self.at;
        while let Some(start) = self.candidate(from) {
            self.matcher.spend(cx, (start - from) / 8)?;
            if self.matcher.run(cx, start, least_end)? {
                return Ok(true);
            }
            from = 1 + match self.regex.start.opening_run {
                Some(set) => {
                    self.matcher.scan(cx, &self.regex.program.sets[set as usize], start, usize::MAX)?.0
                }
                None => start,
            };
        }
        if !matches!(self.regex.start.place, Place::TextStart) {
            self.matcher.spend(cx, self.matcher.text.len().saturating_sub(from) / 8)?;
        }
        Ok(false)
    }

    /// The first position at or after `from` where a match could start.
    #[inline]
    fn candidate(&self, from: usize) -> Option<usize> {
        let text = self.matcher.text;
        let rest = text.get(from..)?;
        let offset = match &self.regex.start.place {
            Place::TextStart => (from == 0).then_some(0),
            Place::LineStart if from == 0 => Some(0),
            Place::LineStart => memchr::memchr(b'\n', &text[from - 1..]),
            Place::Byte(byte) => memchr::memchr(*byte, rest),
            Place::Prefix(finder) => finder.find(rest),
            Place::OneOf(table) => rest.iter().position(|&byte| table.has(byte)),
            Place::Anywhere if self.regex.is_text => {
                Some(rest.iter().take_while(|&&byte| byte & 0xc0 == 0x80).count())
            }
            Place::Anywhere => Some(0),
        };
        offset.map(|offset| from + offset)
    }
}
