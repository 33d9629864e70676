//! Register bytecode: what the compiler writes and the interpreter links.
//!
//! This form is shared between threads and runs, so it holds no heap values. The interpreter links each
//! function into a denser form on its first call, and the size of an [`Instr`] does not affect speed.

mod instruction;
mod operator;
mod program;

pub use instruction::{Conversion, Instr, Operand, Piece};
pub use operator::{BinaryOp, CompareOp, UnaryOp};
pub use program::{ByFields, Code, CodeKind, Constant, Handler, Handling, Position, Program, Signature};

/// A register of the running function. A frame has at most [`MAX_REGISTERS`].
pub type Reg = u8;
/// An index into [`Program::names`].
pub type Name = u32;
/// An index into [`Program::constants`].
pub type Const = u32;
/// An index into [`Code::instructions`].
pub type Target = u32;

/// The most registers that one function may use.
pub const MAX_REGISTERS: usize = 250;
