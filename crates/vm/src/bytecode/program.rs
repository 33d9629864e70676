//! A compiled script or prelude module, and the functions in it.

use alloc::{boxed::Box, vec::Vec};

use num_bigint::BigInt;

use super::{CompareOp, Const, Instr, Name, Reg, Target};

/// A compiled script or prelude module.
#[derive(Debug, Default)]
pub struct Program {
    /// The text that positions refer to.
    pub source: Box<str>,
    /// The name of a prelude module; `None` for a script.
    pub module: Option<&'static str>,
    pub names: Vec<Box<str>>,
    pub constants: Vec<Constant>,
    pub functions: Vec<Code>,
    /// The index of the top level in `functions`. It returns the value of its last statement if that is
    /// an expression, and otherwise `None`. It is a [`CodeKind::Coroutine`] if it awaits.
    pub main: u32,
}

/// A literal.
#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    None,
    Ellipsis,
    Bool(bool),
    Int(i64),
    /// An integer that does not fit `Int`.
    Big(BigInt),
    Float(f64),
    Str(Box<str>),
    Bytes(Box<[u8]>),
    /// A tuple of constants that stand earlier in the table.
    Tuple(Box<[Const]>),
}

/// What calling a function does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CodeKind {
    #[default]
    Function,
    Generator,
    Coroutine,
    AsyncGenerator,
}

/// One function, lambda, generator expression, class body or top level.
///
/// On entry the parameters are in the first registers, and every other register holds rubbish.
#[derive(Debug, Default)]
pub struct Code {
    pub name: Box<str>,
    pub qualified_name: Box<str>,
    pub doc: Option<Box<str>>,
    pub kind: CodeKind,
    /// Whether a tool call made here gives an awaitable. Lambdas and generator expressions inherit it.
    pub is_async: bool,
    pub signature: Signature,
    /// How many registers the code uses.
    pub registers: u16,
    /// The registers of the enclosing function that hold the cells which this one captures.
    pub captures: Box<[Reg]>,
    /// In the prelude, the register that gathers the labels of what decided the branches.
    pub decisions: Option<Reg>,
    /// The last one never falls through.
    pub instructions: Vec<Instr>,
    /// One for each instruction.
    pub positions: Vec<Position>,
    /// Innermost first: the first that covers an instruction catches.
    pub handlers: Vec<Handler>,
    /// Innermost first.
    pub handling: Vec<Handling>,
    pub by_fields: Option<Box<ByFields>>,
}

/// All that a special method does, if it only compares or hashes attributes, as `return self.x < other.x` does.
#[derive(Debug)]
pub struct ByFields {
    /// `None` for a hash.
    pub op: Option<CompareOp>,
    pub fields: Box<[Name]>,
    /// Whether it hashes a tuple of them.
    pub is_tuple: bool,
    /// The builtin that it calls. A global of this name would change what it does.
    pub builtin: Option<Name>,
    /// A global, and the class that the other operand has to belong to.
    pub class: Option<Name>,
}

/// A function's parameters. Their registers follow the order: positional, keyword-only, `*args`, `**kwargs`.
#[derive(Debug, Default)]
pub struct Signature {
    /// The positional parameters, then the keyword-only ones.
    pub names: Box<[Name]>,
    /// How many of `names` may be given by position.
    pub positional: u8,
    /// How many of those may only be given by position.
    pub positional_only: u8,
    pub star_args: bool,
    pub star_keywords: bool,
}

/// Where an instruction came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    /// The line of `start`, counted from one.
    pub line: u32,
    /// Byte offsets into [`Program::source`].
    pub start: u32,
    pub end: u32,
}

/// An exception raised in `start..end` is put in `exception`, and the code goes on at `target`.
#[derive(Clone, Copy, Debug)]
pub struct Handler {
    pub start: Target,
    pub end: Target,
    pub target: Target,
    pub exception: Reg,
}

/// In `start..end` the code is handling the exception in the register `exception`, if that holds one.
///
/// A bare `raise` and `__context__` are found from these, so leaving an `except` block costs nothing.
#[derive(Clone, Copy, Debug)]
pub struct Handling {
    pub start: Target,
    pub end: Target,
    pub exception: Reg,
}
