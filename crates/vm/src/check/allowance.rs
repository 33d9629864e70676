//! The limits on time and memory, as they bind the analysis.

use core::cell::Cell;

use tidegate_capability::Limit;

use crate::engine::Interrupt;

/// The steps between two looks at the deadline.
const STRIDE: u32 = 256;

/// Once it is spent, each part of the analysis stops short, and its result is thrown away.
pub(super) struct Allowance<'a> {
    interrupt: Option<&'a dyn Interrupt>,
    steps: Cell<u32>,
    /// In bytes.
    room: Cell<usize>,
    spent: Cell<Option<Limit>>,
}

impl<'a> Allowance<'a> {
    pub fn new(memory: usize, interrupt: Option<&'a dyn Interrupt>) -> Self {
        Self { interrupt, steps: Cell::new(0), room: Cell::new(memory), spent: Cell::new(None) }
    }

    /// Says whether the work may go on, while it holds this many bytes for the moment.
    pub fn step(&self, holding: usize) -> bool {
        self.steps.set(self.steps.get().wrapping_add(1));
        if self.spent.get().is_none() {
            if holding > self.room.get() {
                self.spent.set(Some(Limit::Memory));
            } else if self.steps.get().is_multiple_of(STRIDE) {
                self.spent.set(self.interrupt.and_then(Interrupt::poll));
            }
        }
        self.spent.get().is_none()
    }

    /// As [`step`](Self::step), for bytes that are kept.
    pub fn take(&self, bytes: usize) -> bool {
        let fits = self.step(bytes);
        self.room.set(self.room.get().saturating_sub(bytes));
        fits
    }

    pub fn spent(&self) -> Option<Limit> {
        self.spent.get()
    }
}
