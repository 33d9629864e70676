//! Putting the library back in order after a run that was cut short.
//!
//! A limit runs no `finally` block, so what the library changes for the length of one would stay changed.

use tidegate_capability::Limits;

use super::Machine;

/// The prelude modules that have such state. Each undoes its own in a function of this name.
const MODULES: [&str; 6] = ["sys", "_files", "_event_loop", "dataclasses", "decimal", "warnings"];
const FUNCTION: &str = "_recover";

/// Far more than any of them needs. It is not taken from the next run's.
const FUEL: u64 = 1_000_000;

impl Machine {
    pub(super) fn recover(&mut self, limits: &Limits) {
        let mut own = Limits::default();
        (own.memory, own.fuel, own.output) = (limits.memory, Some(FUEL), 0);
        for module in MODULES {
            if self.interpreter.heap.imported(module, FUNCTION).is_some() {
                self.interpreter.set_limits(own.clone(), None);
                self.interpreter.tidy_with(module, FUNCTION);
            }
        }
    }
}
