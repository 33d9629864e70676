//! The linked form of the common instructions.

use alloc::{string::String, vec::Vec};
use core::cell::Cell;

use crate::{
    bytecode::{BinaryOp, Reg},
    engine::{Sym, Value, value::Tag},
};

/// A register below 256, and above that, one of the machine's constants.
pub type Source = u32;

/// The outcomes of a comparison for which a test holds, one bit for each.
pub type Outcomes = u8;
pub const LESS: Outcomes = 1;
pub const EQUAL: Outcomes = 2;
pub const GREATER: Outcomes = 4;
pub const UNORDERED: Outcomes = 8;

/// A test of two values.
#[derive(Clone, Copy)]
pub enum Test {
    Order(Outcomes),
    /// Whether they are the same, or with `false`, whether they aren't.
    Identity(bool),
    Membership(bool),
}

/// All that the body of one of the prelude's loops does with most items. A generator can do it without being left.
#[derive(Clone, Copy)]
pub enum Sink {
    None,
    /// It appends them to the list in `list`. Each sink has the register of the prelude's decisions too.
    List {
        decisions: Reg,
        list: Reg,
    },
    /// It adds them to the number in `total`.
    Total {
        decisions: Reg,
        total: Reg,
    },
    /// It passes over those that have this truth.
    While {
        decisions: Reg,
        truth: bool,
    },
}

/// One for each [`Instr`](crate::bytecode::Instr), with names resolved and targets absolute.
#[rustfmt::skip]
pub enum Op {
    /// Only the general implementation will do.
    General,
    Move { dst: Reg, src: Reg },
    /// Does the work of the next op too, and skips it, as do the other ops that say so.
    MoveTwo { dst: Reg, src: Reg, next_dst: Reg, next_src: Reg },
    Load { dst: Reg, tag: Tag, bits: u64 },
    CheckBound { reg: Reg },
    LoadGlobal { dst: Reg, slot: u32 },
    /// Skips the next op.
    LoadTwoGlobals { dst: Reg, slot: u32, next_dst: Reg, next_slot: u32 },
    /// Skips the next op, a `LoadMethod` of that global.
    LoadGlobalMethod { dst: Reg, slot: u32, base: Reg, name: Sym, cache: u32 },
    /// Skips the next op, a `GetField` of that global.
    LoadGlobalField { dst: Reg, slot: u32 },
    StoreGlobal { src: Reg, slot: u32 },
    LoadCapture { dst: Reg, index: u8 },
    LoadCell { dst: Reg, cell: Reg },
    StoreCell { cell: Reg, src: Reg },
    MakeCell { reg: Reg },
    /// `more` counts the ops after it that join the same register. If that has no labels, it skips them.
    Join { dst: Reg, src: Reg, more: u8 },
    /// `bool(src)`, or with `negate`, `not src`.
    Truth { dst: Reg, src: Reg, negate: bool },
    Negate { dst: Reg, src: Reg },

    Add { dst: Reg, a: Reg, b: Reg },
    Sub { dst: Reg, a: Reg, b: Reg },
    Mul { dst: Reg, a: Reg, b: Reg },
    Div { dst: Reg, a: Reg, b: Reg },
    AddInt { dst: Reg, a: Reg, b: i64 },
    MulInt { dst: Reg, a: Reg, b: i64 },
    MulFloat { dst: Reg, a: Reg, b: f64 },
    /// By a positive divisor.
    FloorDivInt { dst: Reg, a: Reg, b: i64 },
    ModInt { dst: Reg, a: Reg, b: i64 },
    /// Also a floor division by a power of two.
    ShiftRight { dst: Reg, a: Reg, b: u8 },
    /// Also a remainder by a power of two.
    Mask { dst: Reg, a: Reg, b: i64 },
    Binary { op: BinaryOp, dst: Reg, a: Source, b: Source },
    Order { outcomes: Outcomes, dst: Reg, a: Source, b: Source },
    Compare { test: Test, dst: Reg, a: Source, b: Source },

    Jump { target: u32 },
    JumpIf { test: Reg, when: bool, target: u32 },
    JumpOrder { outcomes: Outcomes, a: Reg, b: Reg, target: u32 },
    /// For an integer, jumps if `a < b + past` is `when`.
    JumpBelow { outcomes: Outcomes, a: Reg, b: i32, past: bool, when: bool, target: u32 },
    /// For an integer, jumps if `a == b` is `when`.
    JumpEqual { outcomes: Outcomes, a: Reg, b: i32, when: bool, target: u32 },
    JumpOrderFloat { outcomes: Outcomes, a: Reg, b: f64, target: u32 },
    /// Jumps if `a`'s having this tag is `when`.
    JumpTag { a: Reg, tag: Tag, when: bool, target: u32 },
    JumpTest { test: Test, a: Source, b: Source, target: u32 },
    /// A list or a tuple is walked with its position in the next register, and a plain range as two integers.
    StartLoop { state: Reg, src: Reg },
    /// `top` is the number of registers in the frame.
    NextItem { dst: Reg, state: Reg, top: u8, sink: Sink, body: u32 },

    /// `NextItem` where the body starts by unpacking a pair, which then need not be made.
    NextPair { dst: Reg, state: Reg, top: u8, first: Reg, second: Reg, body: u32 },

    /// Its items are `count` of [`Linked::sources`], as are the targets of `Unpack`.
    BuildSequence { dst: Reg, tag: Tag, count: u32, first: u32 },
    /// In a record, the keys are constant strings that all differ.
    BuildDict { dst: Reg, is_record: bool, count: u32, first: u32 },
    Append { target: Reg, item: Reg },
    Unpack { src: Reg, count: u32, first: u32 },
    GetItem { dst: Reg, object: Reg, key: Source },
    /// `object[key]` for the constant string in the slot `key`. `hint` is where it was last found in a dict.
    GetField { dst: Reg, object: Reg, hint: Cell<u8>, key: u32, hash: u32 },
    GetSlice { dst: Reg, object: Reg, start: Source, stop: Source },
    SetItem { object: Reg, value: Reg, key: Source },
    /// `hint` is where the name was last found among an instance's attributes.
    GetAttr { dst: Reg, object: Reg, name: Sym, hint: Cell<u32> },
    SetAttr { object: Reg, value: Reg, name: Sym, hint: Cell<u32> },

    LoadMethod { base: Reg, object: Reg, name: Sym, cache: u32 },
    /// `cache` is for the `__init__` of a class.
    Call { dst: Reg, base: Reg, count: u8, cache: u32 },
    CallMethod { dst: Reg, base: Reg, count: u8, cache: u32 },
    /// The symbols of its last `named` arguments are in [`Linked::sources`], from `names`.
    CallByName { dst: Reg, base: Reg, count: u8, method: bool, named: u8, names: u32, cache: u32 },
    Return { src: Reg },
    ReturnConstant { tag: Tag, bits: u64 },
    Yield { dst: Reg, src: Reg },
    Delegate { dst: Reg, source: Reg },
}

const _: () = assert!(size_of::<Op>() == 16);

/// The method that one instruction found last.
#[derive(Clone, Copy, Default)]
pub struct MethodCache {
    /// The receiver's class and the heap's class epoch, which is never zero at first.
    pub key: u64,
    /// For a method that was read from a class, whether the class is its receiver.
    pub is_bound: bool,
    pub method: Value,
}

/// The code of every routine that has been called, end to end.
#[derive(Default)]
pub struct Linked {
    pub ops: Vec<Op>,
    /// The routine of each op.
    pub owners: Vec<u32>,
    pub sources: Vec<Source>,
    pub caches: Vec<MethodCache>,
    /// The buffer in which f-strings are built.
    pub scratch: String,
}
