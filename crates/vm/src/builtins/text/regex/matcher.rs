//! The backtracker: runs a program at one position, with its choices on an explicit stack.

use smallvec::SmallVec;

use super::compile::{Op, Program};
use super::set::{ByteTable, Category, Set, case_variants, char_at};
use super::tree::{Assertion, Greed};
use crate::engine::{Heap, Res};

/// Byte offsets: the start and end of each group, then the number of the last group to close.
pub type Registers = SmallVec<[u32; 20]>;

/// What the registers of a group hold when it took no part in the match.
pub const UNSET: u32 = u32::MAX;

/// Steps taken between two visits to the meter.
const BATCH: usize = 4096;

/// What to do when the path being tried fails.
#[derive(Clone, Copy)]
enum Frame {
    Resume {
        pc: u32,
        at: u32,
    },
    Restore {
        register: u32,
        value: u32,
    },
    /// Give back characters of the greedy run at `pc`, down to `floor`.
    Shrink {
        pc: u32,
        at: u32,
        floor: u32,
    },
    /// Take up to `left` more characters into the lazy run at `pc`.
    Extend {
        pc: u32,
        at: u32,
        left: u32,
    },
}

pub struct Matcher<'a> {
    program: &'a Program,
    /// Shorter than [`UNSET`], and UTF-8 if the program is for text.
    pub text: &'a [u8],
    pub registers: Registers,
    stack: SmallVec<[Frame; 16]>,
    /// Steps that the meter has not been told of yet.
    steps: usize,
}

impl<'a> Matcher<'a> {
    #[inline]
    pub fn new(program: &'a Program, text: &'a [u8]) -> Self {
        let registers = Registers::from_elem(UNSET, program.registers);
        Matcher { program, text, registers, stack: SmallVec::new(), steps: 0 }
    }

    #[inline(always)]
    pub fn spend(&mut self, cx: &Heap, steps: usize) -> Res<()> {
        self.steps += steps;
        if self.steps >= BATCH { self.settle(cx) } else { Ok(()) }
    }

    pub fn settle(&mut self, cx: &Heap) -> Res<()> {
        cx.charge(core::mem::take(&mut self.steps))
    }

    /// Tries to match from `start`, accepting only a match that ends at `least_end` or later.
    pub fn run(&mut self, cx: &Heap, start: usize, least_end: usize) -> Res<bool> {
        let (program, text) = (self.program, self.text);
        self.stack.clear();
        self.registers.fill(UNSET);
        self.spend(cx, 1 + program.registers / 16)?;
        let (mut pc, mut at) = (0, start);
        loop {
            let op = &program.ops[pc];
            pc += 1;
            self.steps += 1;
            let passed = match *op {
                Op::Byte(byte) => {
                    at += 1;
                    text.get(at - 1) == Some(&byte)
                }
                Op::Literal { start, end } => {
                    let literal = &program.literals[start as usize..end as usize];
                    let same = literal.iter().zip(&text[at..]).take_while(|(a, b)| a == b).count();
                    self.steps += same / 8;
                    at += same;
                    same == literal.len()
                }
                Op::Set(set) => {
                    let length = program.sets[set as usize].length_at(text, at);
                    at += length;
                    length > 0
                }
                Op::Take { set, min, max } => {
                    let (end, taken) = self.scan(cx, &program.sets[set as usize], at, max as usize)?;
                    at = end;
                    taken >= min as usize
                }
                Op::Run { .. } => self.start_run(cx, pc - 1, at)?.map(|stop| at = stop).is_some(),
                Op::Assert(assertion) => self.holds(assertion, at),
                Op::Split { first, second, guard } => {
                    self.spend(cx, 0)?;
                    if admits(program.guards.get(guard as usize), text, at) {
                        self.push(cx, Frame::Resume { pc: second, at: at as u32 })?;
                        pc = first as usize;
                    } else {
                        pc = second as usize;
                    }
                    true
                }
                Op::Jump(target) => {
                    pc = target as usize;
                    true
                }
                Op::Save(register) => self.store(cx, register, at as u32).map(|()| true)?,
                Op::Close(group) => {
                    self.store(cx, group * 2 + 1, at as u32)?;
                    self.store(cx, program.last_closed as u32, group).map(|()| true)?
                }
                Op::Match if at >= least_end => {
                    self.registers[..2].copy_from_slice(&[start as u32, at as u32]);
                    return Ok(true);
                }
                Op::Match | Op::Fail => false,
                _ => self.run_rare(cx, *op, pc, at)?.map(|next| (pc, at) = next).is_some(),
            };
            if !passed {
                let Some(next) = self.backtrack(cx)? else { return Ok(false) };
                (pc, at) = next;
            }
        }
    }

    /// Runs the instructions that few patterns have. Gives the next instruction and position, unless it fails.
    #[inline(never)]
    fn run_rare(&mut self, cx: &Heap, op: Op, pc: usize, at: usize) -> Res<Option<(usize, usize)>> {
        self.spend(cx, 1)?;
        match op {
            Op::EnterLoop(counter) => {
                self.store(cx, counter, 0)?;
                self.store(cx, counter + 1, UNSET)?;
            }
            Op::Loop { counter, min, max, lazy, exit } => {
                let count = self.registers[counter as usize];
                if count < min {
                    self.store(cx, counter, count + 1)?;
                    return Ok(Some((pc + 1, at)));
                }
                // A round that matched nothing is the last.
                if count >= max || self.registers[counter as usize + 1] == at as u32 {
                    return Ok(Some((exit as usize, at)));
                }
                let (first, second) = if lazy { (exit, pc as u32) } else { (pc as u32, exit) };
                self.push(cx, Frame::Resume { pc: second, at: at as u32 })?;
                return Ok(Some((first as usize, at)));
            }
            Op::Round(counter) => {
                self.store(cx, counter, self.registers[counter as usize] + 1)?;
                self.store(cx, counter + 1, at as u32)?;
            }
            // No choice survives from between a mark and its commit, so these registers need no restoring.
            Op::Mark(mark) => {
                self.registers[mark as usize] = self.stack.len() as u32;
                self.registers[mark as usize + 1] = at as u32;
            }
            Op::Commit { mark, rewind } => {
                let height = (self.registers[mark as usize] as usize).min(self.stack.len());
                self.spend(cx, self.stack.len() - height)?;
                let mut kept = height;
                for position in height..self.stack.len() {
                    if let frame @ Frame::Restore { .. } = self.stack[position] {
                        (self.stack[kept], kept) = (frame, kept + 1);
                    }
                }
                self.stack.truncate(kept);
                return Ok(Some((pc, if rewind { self.registers[mark as usize + 1] as usize } else { at })));
            }
            Op::StepBack(count) => {
                self.spend(cx, at.min(count as usize))?;
                return Ok((0..count).try_fold(at, |at, _| self.before(at)).map(|at| (pc, at)));
            }
            Op::Backreference { group, ignore_case, unicode } => {
                let Some(captured) = self.captured(group) else { return Ok(None) };
                self.spend(cx, if ignore_case { captured.len() } else { captured.len() / 16 })?;
                let end = if ignore_case {
                    self.match_ignoring_case(captured, at, unicode)
                } else {
                    self.text[at..].starts_with(captured).then_some(at + captured.len())
                };
                return Ok(end.map(|end| (pc, end)));
            }
            Op::IfUnset { group, target } if self.captured(group).is_none() => {
                return Ok(Some((target as usize, at)));
            }
            _ => {}
        }
        Ok(Some((pc, at)))
    }

    fn backtrack(&mut self, cx: &Heap) -> Res<Option<(usize, usize)>> {
        let program = self.program;
        while let Some(frame) = self.stack.pop() {
            self.spend(cx, 1)?;
            let (pc, at) = match frame {
                Frame::Resume { pc, at } => return Ok(Some((pc as usize, at as usize))),
                Frame::Restore { register, value } => {
                    self.registers[register as usize] = value;
                    continue;
                }
                Frame::Shrink { pc, at, .. } | Frame::Extend { pc, at, .. } => (pc as usize, at as usize),
            };
            let Op::Run { set, next, .. } = program.ops[pc] else { continue };
            let (set, guard) = (&program.sets[set as usize], program.guards.get(next as usize));
            let stop = match (frame, set.length_at(self.text, at)) {
                (Frame::Shrink { floor, .. }, _) => {
                    self.shrink(cx, pc, guard, self.before(at).unwrap_or(0), floor as usize)?
                }
                (Frame::Extend { left, .. }, length @ 1..) => {
                    self.extend(cx, pc, set, guard, at + length, left - 1)?
                }
                _ => None,
            };
            if let Some(at) = stop {
                return Ok(Some((pc + 1, at)));
            }
        }
        Ok(None)
    }

    /// Takes up to `most` members of `set`. Gives the position reached and how many were taken.
    #[inline(always)]
    pub fn scan(&mut self, cx: &Heap, set: &Set, at: usize, most: usize) -> Res<(usize, usize)> {
        let taken = set.narrow_length(&self.text[at..], most);
        // Between two choices the text is crossed once at most, so the meter can wait for the next.
        self.steps += taken / 8;
        match self.text.get(at + taken) {
            Some(128..) if set.wide => self.scan_wide(cx, set, at + taken, taken, most),
            _ => Ok((at + taken, taken)),
        }
    }

    /// Goes on with a scan that has met a character beyond ASCII.
    #[inline(never)]
    fn scan_wide(
        &mut self,
        cx: &Heap,
        set: &Set,
        mut at: usize,
        mut taken: usize,
        most: usize,
    ) -> Res<(usize, usize)> {
        while taken < most
            && let length @ 1.. = set.length_at(self.text, at)
        {
            let narrow = set.narrow_length(&self.text[at + length..], most - taken - 1);
            (at, taken) = (at + length + narrow, taken + 1 + narrow);
            self.spend(cx, 4 + narrow / 8)?;
        }
        Ok((at, taken))
    }

    /// Gives where the greedy or lazy run at `pc` first ends.
    #[inline(never)]
    fn start_run(&mut self, cx: &Heap, pc: usize, at: usize) -> Res<Option<usize>> {
        let program = self.program;
        let Op::Run { set, min, max, greed, next } = program.ops[pc] else { return Ok(None) };
        let (set, guard) = (&program.sets[set as usize], program.guards.get(next as usize));
        self.spend(cx, 1)?;
        let (floor, taken) = self.scan(cx, set, at, min as usize)?;
        if taken < min as usize {
            return Ok(None);
        }
        if greed == Greed::Lazy {
            return self.extend(cx, pc, set, guard, floor, max - min);
        }
        let (end, _) = self.scan(cx, set, floor, (max - min) as usize)?;
        self.shrink(cx, pc, guard, end, floor)
    }

    /// Ends a greedy run at the last position in `floor..=end` from which the rest may match.
    #[inline]
    fn shrink(
        &mut self,
        cx: &Heap,
        pc: usize,
        guard: Option<&ByteTable>,
        end: usize,
        floor: usize,
    ) -> Res<Option<usize>> {
        // A guard holds no continuation byte, so what it admits is the start of a character.
        let stop = (floor..end + 1).rev().find(|&at| admits(guard, self.text, at));
        self.steps += end.saturating_sub(stop.unwrap_or(floor)) / 8;
        if let Some(at) = stop.filter(|&at| at > floor) {
            self.push(cx, Frame::Shrink { pc: pc as u32, at: at as u32, floor: floor as u32 })?;
        }
        Ok(stop)
    }

    /// Ends a lazy run at the first position from which the rest may match.
    fn extend(
        &mut self,
        cx: &Heap,
        pc: usize,
        set: &Set,
        guard: Option<&ByteTable>,
        mut at: usize,
        mut left: u32,
    ) -> Res<Option<usize>> {
        while !admits(guard, self.text, at) {
            let length = set.length_at(self.text, at);
            if length == 0 || left == 0 {
                return Ok(None);
            }
            (at, left) = (at + length, left - 1);
            self.spend(cx, 1)?;
        }
        if left > 0 {
            self.push(cx, Frame::Extend { pc: pc as u32, at: at as u32, left })?;
        }
        Ok(Some(at))
    }

    #[inline(always)]
    fn store(&mut self, cx: &Heap, register: u32, value: u32) -> Res<()> {
        let value = core::mem::replace(&mut self.registers[register as usize], value);
        // With no choice to return to, failure is final and nothing needs restoring.
        if self.stack.is_empty() { Ok(()) } else { self.push(cx, Frame::Restore { register, value }) }
    }

    #[inline(always)]
    fn push(&mut self, cx: &Heap, frame: Frame) -> Res<()> {
        if self.stack.len() == self.stack.capacity() {
            self.grow(cx)?;
        }
        self.stack.push(frame);
        Ok(())
    }

    #[inline(never)]
    fn grow(&mut self, cx: &Heap) -> Res<()> {
        let extra = self.stack.len().max(32);
        cx.reserve((self.stack.len() + extra) * size_of::<Frame>())?;
        self.stack.reserve_exact(extra);
        Ok(())
    }

    fn captured(&self, group: u32) -> Option<&'a [u8]> {
        let index = group as usize * 2;
        self.text.get(self.registers[index] as usize..self.registers[index + 1] as usize)
    }

    /// Where the character that ends at `at` starts.
    fn before(&self, at: usize) -> Option<usize> {
        self.text[..at].iter().rposition(|&byte| !self.program.is_text || byte & 0xc0 != 0x80)
    }

    /// The character at `at`, and its length.
    fn decode(&self, text: &[u8], at: usize) -> Option<(char, usize)> {
        if self.program.is_text {
            char_at(text, at).map(|c| (c, c.len_utf8()))
        } else {
            text.get(at).map(|&byte| (char::from(byte), 1))
        }
    }

    fn match_ignoring_case(&self, captured: &[u8], mut at: usize, unicode: bool) -> Option<usize> {
        let mut index = 0;
        while let Some((wanted, step)) = self.decode(captured, index) {
            let (found, length) = self.decode(self.text, at)?;
            if case_variants(wanted, unicode)[0] != case_variants(found, unicode)[0] {
                return None;
            }
            (index, at) = (index + step, at + length);
        }
        Some(at)
    }

    #[inline]
    fn holds(&self, assertion: Assertion, at: usize) -> bool {
        let text = self.text;
        match assertion {
            Assertion::Start => at == 0,
            Assertion::LineStart => at == 0 || text[at - 1] == b'\n',
            Assertion::End => at == text.len(),
            Assertion::LastLineEnd => matches!(text[at..], [] | [b'\n']),
            Assertion::LineEnd => matches!(text[at..], [] | [b'\n', ..]),
            Assertion::Boundary { wanted, unicode } => {
                let is_word = |at: usize| match text.get(at) {
                    None => false,
                    Some(&byte @ ..128) => byte.is_ascii_alphanumeric() || byte == b'_',
                    _ => self.decode(text, at).is_some_and(|(c, _)| Category::Word.contains(c, unicode)),
                };
                !text.is_empty() && (self.before(at).is_some_and(is_word) != is_word(at)) == wanted
            }
        }
    }
}

#[inline(always)]
fn admits(guard: Option<&ByteTable>, text: &[u8], at: usize) -> bool {
    guard.is_none_or(|guard| text.get(at).is_some_and(|&byte| guard.has(byte)))
}
