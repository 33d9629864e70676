//! Values, the heap, the protocols that every object follows, and the interpreter.
//!
//! Code outside this module sees a value only through the accessors of [`Heap`], which note the labels of
//! what they reveal. That is why a builtin is right about labels without thinking of them.

mod environment;
mod heap;
mod interpreter;
pub(crate) mod native;
pub(crate) mod numbers;
mod protocol;
mod signal;
mod symbol;
pub(crate) mod text;
mod ty;
mod value;

pub use environment::Environment;
pub use heap::{
    ClassId, Comparison, DictPart, Heap, Initialiser, Interrupt, Memo, Object, Output, Printed, Range, Rank,
    Record, Stream, Substitute, Table, View, Wrapper,
};
pub use interpreter::{Exit, Interpreter, Key, Location, Pending, Task};
pub use native::{Args, Native, Natives, Role};
pub use protocol::{Bounds, Halt, Iter, Resumption, Step, Turn, closest, hash_big, hash_float, hash_int};
pub use signal::{Request, Res, Signal};
pub use symbol::Sym;
pub use ty::Ty;
pub use value::Value;
