//! Looking at the deadline during work whose size a script chooses.

use std::cell::Cell;

use tidegate_capability::RunContext;

/// About a millisecond of the slowest matching.
const STRIDE: usize = 1 << 16;

/// Counts the work done for one request.
#[derive(Default)]
pub(crate) struct Pace<'a> {
    pub context: Option<&'a dyn RunContext>,
    work: Cell<usize>,
    is_late: Cell<bool>,
}

impl<'a> Pace<'a> {
    /// The reason for refusing a request that could not be judged to the end.
    pub const TOO_LATE: &'static str = "the run's time was up before it had been judged";

    pub fn new(context: Option<&'a dyn RunContext>) -> Self {
        Self { context, ..Self::default() }
    }

    /// Counts about `bytes` of work, and says whether there is time for it.
    pub fn allows(&self, bytes: usize) -> bool {
        self.work.set(self.work.get().saturating_add(bytes));
        if self.work.get() >= STRIDE && !self.is_late() {
            self.work.set(0);
            self.is_late.set(self.context.is_some_and(RunContext::is_out_of_time));
        }
        !self.is_late()
    }

    /// Whether work was cut short, so that its answer means nothing.
    pub fn is_late(&self) -> bool {
        self.is_late.get()
    }
}
