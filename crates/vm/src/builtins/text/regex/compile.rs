//! Turns a pattern's tree into a program for the matcher.
//!
//! A program is linear in the pattern's length: counted repeats use a counter and are never unrolled.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::parse::Tree;
use super::set::{ByteTable, Class, Set};
use super::tree::{Assertion, Greed, Node, UNBOUNDED};

/// How many instructions to look through when working out which bytes can come next.
const LOOKAHEAD: usize = 16;

/// Targets are indices into the program, and registers are indices into the matcher's.
#[derive(Clone, Copy)]
pub enum Op {
    Byte(u8),
    Literal {
        start: u32,
        end: u32,
    },
    Set(u32),
    /// A repeat of one set. `next` indexes the guard on what may follow it.
    Run {
        set: u32,
        min: u32,
        max: u32,
        greed: Greed,
        next: u32,
    },
    /// A run that never gives characters back. The last step of compiling turns possessive runs into these.
    Take {
        set: u32,
        min: u32,
        max: u32,
    },
    Assert(Assertion),
    /// Goes to `first`, and on failure to `second`. `guard` holds the bytes that `first` can start with.
    Split {
        first: u32,
        second: u32,
        guard: u32,
    },
    Jump(u32),
    /// Stores the position in a register.
    Save(u32),
    /// Stores the end of a group, and notes it as the last to close.
    Close(u32),
    /// Resets the two registers of a loop: its count, and where its last optional round began.
    EnterLoop(u32),
    /// Heads a loop, whose next instruction is `Round`.
    Loop {
        counter: u32,
        min: u32,
        max: u32,
        lazy: bool,
        exit: u32,
    },
    /// Counts an optional round.
    Round(u32),
    /// Stores the height of the stack and the position in two registers.
    Mark(u32),
    /// Forgets the choices made since the `Mark`, and with `rewind` returns to its position.
    Commit {
        mark: u32,
        rewind: bool,
    },
    StepBack(u32),
    Backreference {
        group: u32,
        ignore_case: bool,
        unicode: bool,
    },
    IfUnset {
        group: u32,
        target: u32,
    },
    Fail,
    Match,
}

/// The index of a guard that excludes nothing.
pub const NO_GUARD: u32 = u32::MAX;

#[derive(Default)]
pub struct Program {
    pub ops: Vec<Op>,
    pub literals: Vec<u8>,
    pub sets: Vec<Set>,
    /// Each holds the bytes that a path can start with. A guarded path can't match at the end of the text.
    pub guards: Vec<ByteTable>,
    /// Two for each group, one for the last group to close, then those of loops and marks.
    pub registers: usize,
    pub last_closed: usize,
    pub is_text: bool,
}

struct Compiler<'a> {
    tree: &'a Tree,
    program: Program,
    known_sets: BTreeMap<Class, u32>,
}

pub fn compile(tree: &Tree, is_text: bool) -> Program {
    let last_closed = 2 * (tree.groups + 1);
    let program = Program { registers: last_closed + 1, last_closed, is_text, ..Program::default() };
    let mut compiler = Compiler { tree, program, known_sets: BTreeMap::new() };
    compiler.node(&tree.root);
    compiler.emit(Op::Match);
    compiler.program.add_guards();
    compiler.program
}

impl Compiler<'_> {
    fn here(&self) -> u32 {
        self.program.ops.len() as u32
    }

    fn emit(&mut self, op: Op) -> u32 {
        self.program.ops.push(op);
        self.here() - 1
    }

    /// Holds the place of an instruction whose target isn't known yet.
    fn hole(&mut self) -> u32 {
        self.emit(Op::Fail)
    }

    fn fill(&mut self, hole: u32, op: Op) {
        self.program.ops[hole as usize] = op;
    }

    /// Fills a hole with a choice between the instruction after it and `other`.
    fn fill_split(&mut self, hole: u32, other: u32, other_first: bool) {
        let (first, second) = if other_first { (other, hole + 1) } else { (hole + 1, other) };
        self.fill(hole, Op::Split { first, second, guard: NO_GUARD });
    }

    fn two_registers(&mut self) -> u32 {
        self.program.registers += 2;
        self.program.registers as u32 - 2
    }

    fn set(&mut self, class: &Class) -> u32 {
        *self.known_sets.entry(class.clone()).or_insert_with(|| {
            self.program.sets.push(Set::new(class, self.program.is_text));
            self.program.sets.len() as u32 - 1
        })
    }

    fn node(&mut self, node: &Node) {
        match node {
            Node::Char(_) => self.sequence(core::slice::from_ref(node)),
            Node::Sequence(nodes) => self.sequence(nodes),
            Node::Class(class) => {
                let set = self.set(class);
                self.emit(Op::Set(set));
            }
            Node::Assert(assertion) => _ = self.emit(Op::Assert(*assertion)),
            Node::Alternatives(branches) => self.alternatives(branches),
            Node::Group(group, body) => {
                self.emit(Op::Save(*group as u32 * 2));
                self.node(body);
                self.emit(Op::Close(*group as u32));
            }
            Node::Atomic(body) => self.atomic(false, |compiler| compiler.node(body)),
            Node::Repeat { body, min, max, greed } => self.repeat(body, *min, *max, *greed),
            Node::Look { body, behind, negated } => self.look(body, *behind, *negated),
            &Node::Backreference { group, ignore_case, unicode } => {
                self.emit(Op::Backreference { group: group as u32, ignore_case, unicode });
            }
            Node::Conditional { group, branches } => {
                let test = self.hole();
                self.node(&branches[0]);
                let skip = self.hole();
                self.fill(test, Op::IfUnset { group: *group as u32, target: self.here() });
                self.node(&branches[1]);
                self.fill(skip, Op::Jump(self.here()));
            }
        }
    }

    fn sequence(&mut self, nodes: &[Node]) {
        for chunk in nodes.chunk_by(|a, b| matches!((a, b), (Node::Char(_), Node::Char(_)))) {
            let start = self.program.literals.len();
            for node in chunk {
                match node {
                    Node::Char(c) if self.program.is_text => {
                        self.program.literals.extend(c.encode_utf8(&mut [0; 4]).bytes());
                    }
                    Node::Char(c) => self.program.literals.push(*c as u8),
                    _ => self.node(node),
                }
            }
            if let [Node::Char(_), ..] = chunk {
                self.emit(match self.program.literals[start..] {
                    [byte] => Op::Byte(byte),
                    _ => Op::Literal { start: start as u32, end: self.program.literals.len() as u32 },
                });
            }
        }
    }

    fn alternatives(&mut self, branches: &[Node]) {
        let Some((last, others)) = branches.split_last() else { return };
        let mut exits = Vec::new();
        for branch in others {
            let choice = self.hole();
            self.node(branch);
            exits.push(self.hole());
            self.fill_split(choice, self.here(), false);
        }
        self.node(last);
        for exit in exits {
            self.fill(exit, Op::Jump(self.here()));
        }
    }

    fn atomic(&mut self, rewind: bool, body: impl FnOnce(&mut Self)) {
        let mark = self.two_registers();
        self.emit(Op::Mark(mark));
        body(self);
        self.emit(Op::Commit { mark, rewind });
    }

    fn look(&mut self, body: &Node, behind: u32, negated: bool) {
        let mut choice = None;
        self.atomic(true, |compiler| {
            choice = negated.then(|| compiler.hole());
            if behind > 0 {
                compiler.emit(Op::StepBack(behind));
            }
            compiler.node(body);
        });
        // When the body matches, the commit drops the way round it, and then the match fails.
        if let Some(choice) = choice {
            self.emit(Op::Fail);
            self.fill_split(choice, self.here(), false);
        }
    }

    fn repeat(&mut self, body: &Node, min: u32, max: u32, greed: Greed) {
        let set = match body {
            Node::Char(c) => self.set(&Class::of([*c as u32])),
            Node::Class(class) => self.set(class),
            _ if greed == Greed::Possessive => {
                let round = |compiler: &mut Self| compiler.atomic(false, |compiler| compiler.node(body));
                return self.atomic(false, |compiler| compiler.counted_loop(min, max, false, round));
            }
            _ => return self.general_repeat(body, min, max, greed == Greed::Lazy),
        };
        let greed = if min == max { Greed::Possessive } else { greed };
        self.emit(Op::Run { set, min, max, greed, next: NO_GUARD });
    }

    fn general_repeat(&mut self, body: &Node, min: u32, max: u32, lazy: bool) {
        let advances = body.width(&self.tree.widths).0 > 0;
        if (min, max) == (0, 1) {
            let choice = self.hole();
            self.node(body);
            self.fill_split(choice, self.here(), lazy);
        } else if advances && min <= 1 && max == UNBOUNDED {
            let entry = (min == 0).then(|| self.hole());
            let top = self.here();
            self.node(body);
            let again = self.hole();
            self.fill_split(again, top, !lazy);
            if let Some(entry) = entry {
                self.fill_split(entry, self.here(), lazy);
            }
        } else {
            self.counted_loop(min, max, lazy, |compiler| compiler.node(body));
        }
    }

    fn counted_loop(&mut self, min: u32, max: u32, lazy: bool, body: impl FnOnce(&mut Self)) {
        let counter = self.two_registers();
        self.emit(Op::EnterLoop(counter));
        let head = self.hole();
        self.emit(Op::Round(counter));
        body(self);
        self.emit(Op::Jump(head));
        self.fill(head, Op::Loop { counter, min, max, lazy, exit: self.here() });
    }
}

impl Program {
    pub fn size(&self) -> usize {
        size_of_val(&*self.ops) + self.literals.len() + size_of_val(&*self.sets) + size_of_val(&*self.guards)
    }

    /// Lets choices look at the next byte, so that most never reach the stack.
    fn add_guards(&mut self) {
        for index in 0..self.ops.len() {
            let mut op = self.ops[index];
            let (target, slot) = match &mut op {
                Op::Split { first, guard, .. } => (*first as usize, guard),
                Op::Run { greed: Greed::Greedy | Greed::Lazy, next, .. } => (index + 1, next),
                _ => continue,
            };
            if let Some(table) = self.first_bytes(target, LOOKAHEAD) {
                *slot = self.guards.len() as u32;
                self.guards.push(table);
            }
            // Giving characters back is pointless when what follows can't start with one.
            if let Op::Run { set, greed: greed @ Greed::Greedy, next, .. } = &mut op
                && let Some(guard) = self.guards.get(*next as usize)
                && !(0..=255).any(|byte| guard.has(byte) && self.sets[*set as usize].may_start_with(byte))
            {
                *greed = Greed::Possessive;
            }
            self.ops[index] = op;
        }
        for op in &mut self.ops {
            if let Op::Run { set, min, max, greed: Greed::Possessive, .. } = *op {
                *op = Op::Take { set, min, max };
            }
        }
    }

    /// The bytes that a match from `start` can begin with; `None` when any may, or none is needed.
    pub fn first_bytes(&self, start: usize, budget: usize) -> Option<ByteTable> {
        let mut found = [false; 256];
        let mut pending = alloc::vec![start];
        for _ in 0..budget {
            let Some(index) = pending.pop() else {
                return Some(ByteTable::from_fn(|byte| found[usize::from(byte)]));
            };
            let op = self.ops[index];
            match op {
                Op::Byte(byte) => found[usize::from(byte)] = true,
                Op::Literal { start, .. } => found[usize::from(self.literals[start as usize])] = true,
                Op::Set(set) | Op::Run { set, .. } | Op::Take { set, .. } => {
                    let set = &self.sets[set as usize];
                    (0..=255).for_each(|byte| found[usize::from(byte)] |= set.may_start_with(byte));
                    if let Op::Run { min: 0, .. } | Op::Take { min: 0, .. } = op {
                        pending.push(index + 1);
                    }
                }
                Op::Split { first, second, .. } => pending.extend([first as usize, second as usize]),
                Op::Jump(target) => pending.push(target as usize),
                Op::Loop { exit, .. } => pending.extend([index + 1, exit as usize]),
                Op::Assert(_)
                | Op::Save(_)
                | Op::Close(_)
                | Op::EnterLoop(_)
                | Op::Round(_)
                | Op::Mark(_) => {
                    pending.push(index + 1);
                }
                _ => return None,
            }
        }
        None
    }
}
