//! Values, the heap, the protocols that every object follows, and the interpreter.
//!
//! Code outside this module sees a value only through the accessors of [`Heap`], which note the labels of
//! what they reveal. That is why a builtin is right about labels without thinking of them.

mod heap;
mod interpreter;
mod protocol;
mod signal;
mod symbol;
mod ty;
mod value;

pub use heap::{
    ClassId, Comparison, DictPart, Heap, Interrupt, Object, Output, Range, Record, Stream, Substitute, Table,
    View, Wrapper,
};
pub(crate) use interpreter::BuiltinCall;
pub use interpreter::{Exit, Interpreter, Key, Location, Pending, Task};
pub use protocol::{Bounds, Iter, Resumption, closest, hash_big, hash_float, hash_int};
pub use signal::{Res, Signal};
pub use symbol::Sym;
pub use ty::Ty;
pub use value::Value;
