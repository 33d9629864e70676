//! Several stacks of calls over one heap, of which one runs at a time: what a pool has in place of threads.
//!
//! The script's own stack is strand 0. A strand stops only inside the call that switches to another.

use alloc::vec::Vec;
use core::mem::{replace, take};

use super::{
    Interpreter,
    frame::{Frame, Then},
    task::Tasks,
};
use crate::engine::{Signal, Ty, Value, signal::Callee};

/// A stack that is not running.
#[derive(Default)]
pub struct Strand {
    stack: Vec<Value>,
    frames: Vec<Frame>,
    tasks: Tasks,
    pc: u32,
    base: usize,
}

impl Strand {
    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.stack.iter().copied().chain(self.tasks.roots())
    }

    pub fn size(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.stack[..]) + size_of_val(&self.frames[..]) + self.tasks.size()
    }
}

impl Interpreter {
    /// Stops the running strand in the call that it is making, or with `finished` drops it, and goes on with
    /// strand `number`. One that doesn't exist yet starts with a call of the prelude function `entry`.
    pub fn switch_strand(&mut self, number: u64, finished: bool, entry: (&'static str, &'static str)) {
        if number == self.strand || (finished && self.strand == 0) {
            return self.resume(Err(Signal::error(Ty::RuntimeError, "a worker can't wait for itself")));
        }
        let next = self.strands.remove(&number).unwrap_or_default();
        let (stopped, stopped_number) = (self.exchange(next), replace(&mut self.strand, number));
        if !finished {
            self.strands.insert(stopped_number, stopped);
        }
        self.heap.begin(Value::NONE);
        if self.frames.is_empty() {
            self.start_beside_workers(entry, &[]);
        } else {
            self.resume(Ok(Value::NONE));
        }
    }

    /// Whether there is any strand but the running one.
    pub fn has_workers(&self) -> bool {
        !self.strands.is_empty()
    }

    /// Makes ready to call a prelude function on the running strand, which is empty, and keeps the others.
    pub fn start_beside_workers(
        &mut self,
        (module, function): (&'static str, &'static str),
        arguments: &[Value],
    ) {
        let outcome = self.enter(Callee::Prelude(module, function), arguments, &[], Then::Exit);
        self.handle(outcome);
    }

    fn exchange(&mut self, next: Strand) -> Strand {
        // The collector marks all of a stopped stack, so what is above its top frame must name nothing.
        let top = self.top().min(self.stack.len());
        self.stack[top..].fill(Value::NONE);
        self.heap.meter.spend((self.stack.len() - top) as u32 / 4);
        Strand {
            stack: replace(&mut self.stack, next.stack),
            frames: replace(&mut self.frames, next.frames),
            tasks: replace(&mut self.tasks, next.tasks),
            pc: replace(&mut self.pc, next.pc),
            base: replace(&mut self.base, next.base),
        }
    }

    /// Drops the frames of every strand that is stopped. The running one has none left.
    pub(super) fn drop_strands(&mut self) {
        for strand in take(&mut self.strands).into_values() {
            self.exchange(strand);
            while !self.frames.is_empty() {
                self.drop_frame(Value::NONE);
            }
        }
        self.strand = 0;
    }
}
