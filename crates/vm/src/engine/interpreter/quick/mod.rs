//! The common cases of operations, for the fast loop. Each gives `None`, having changed nothing, for the rest.

mod attributes;
mod calls;
mod items;
mod iteration;
mod memo;
mod operators;
mod unusual;

pub use attributes::builtin_method_key;
pub use iteration::Advanced;
pub use operators::{order, order_ints, real};

use super::{frame::WINDOW, op::Source};
use crate::engine::{Heap, Res, Value};

/// The registers of the running frame.
type Registers = [Value; WINDOW];

#[inline(always)]
pub fn fetch(registers: &Registers, constants: &[Value], source: Source) -> Value {
    let value = match registers.get(source as usize) {
        Some(value) => value,
        None => &constants[source as usize - WINDOW],
    };
    value.by_words()
}

impl Heap {
    /// Runs an operation as the general implementation would, without leaving the fast loop.
    #[inline(never)]
    pub(super) fn attempt(&mut self, operation: impl FnOnce(&mut Self) -> Res<Value>) -> Res<Value> {
        self.begin(Value::NONE);
        let outcome = operation(self);
        self.conclude(outcome)
    }
}
