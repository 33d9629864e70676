//! What one entry of a session hands to the next.

use std::sync::Arc;

use tidegate_vm::machine::{Machine, Registry};

use super::Run;
use crate::journal::{EntryNumber, Position, Writer};

/// A machine, and how the journals would rebuild it.
pub(crate) struct Variables {
    pub(crate) machine: Machine,
    /// The last entry that it ran, and how much of that. None for a new machine, or with no store.
    pub(crate) position: Option<Position>,
    pub(super) registry: Option<Arc<Registry>>,
}

impl Variables {
    pub(crate) fn new(machine: Machine) -> Self {
        Self { machine, position: None, registry: None }
    }
}

impl Run {
    /// The variables as this run leaves them, unless the interpreter panicked.
    pub(crate) fn into_variables(self) -> Option<Variables> {
        let position = self.position();
        (!self.poisoned).then_some(Variables { machine: self.machine, position, registry: self.registry })
    }

    /// How far the machine has come in the journals.
    pub(crate) fn position(&self) -> Option<Position> {
        self.host.recorder.writer.as_ref().map(Writer::position).or_else(|| self.position.clone())
    }

    /// Its place in a named session, once it has ended for good and the store knows.
    pub(crate) fn finished_entry(&self) -> Option<&EntryNumber> {
        self.host.recorder.writer.as_ref().filter(|_| !self.poisoned)?.finished_entry()
    }
}
