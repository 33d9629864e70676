//! A script's whole state, and the loop that a host drives.
#![allow(unused)]

mod host;
mod step;

use alloc::{string::String, sync::Arc, vec::Vec};

use tidegate_capability::{CapabilityRequest, LabelSet, LabelTable, Labels, Limit, Limits};

pub use crate::gate::{EffectError, Judge, Judgement, Layers, Outcome, Permit, Registry, Retarget, Ticket};
pub use host::{Entry, Host};
pub use step::{Completion, Ending, Failure, FailureKind, Step};

use crate::bytecode::Program;

/// How the host stops a run from outside: the VM has no clock.
pub trait Interrupt: Send + Sync {
    /// The reason to stop now, if there is one.
    fn poll(&self) -> Option<Limit>;
}

/// Where printed text goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Out,
    Err,
}

/// A request that waits for a person.
pub struct Question<'a> {
    pub request: CapabilityRequest<'a>,
    /// Why it is asked, with the source of any untrusted data.
    pub reason: &'a str,
}

/// An interpreter behind its gate. It keeps its globals and labels from one entry to the next.
pub struct Machine {
    table: LabelTable,
}

impl Machine {
    /// An empty machine. The seed keys its hash tables, and never shows.
    pub fn new(seed: [u64; 2]) -> Self {
        Self { table: LabelTable::new() }
    }

    /// Begins a run, and drops what is left of an unfinished one.
    pub fn start(&mut self, program: &Arc<Program>, entry: Entry) {}

    /// Runs until there is something for the host to do.
    pub fn run(&mut self, host: &mut dyn Host) -> Step {
        Step::Blocked
    }

    /// Gives the outcome of an effect. Returns all the labels that the script will see on it.
    pub fn complete(&mut self, ticket: Ticket, outcome: Outcome) -> LabelSet<'_> {
        self.seen()
    }

    /// The labels that [`complete`](Self::complete) would return, for a journal that must not store a secret.
    pub fn is_secret(&self, ticket: Ticket, outcome: &Outcome) -> bool {
        false
    }

    /// The request behind a [`Step::Question`], until it is answered.
    pub fn question(&self, ticket: Ticket) -> Option<Question<'_>> {
        None
    }

    /// Approves a question, or denies it with a reason.
    pub fn answer(&mut self, ticket: Ticket, answer: Result<(), String>) {}

    /// Makes the next [`run`](Self::run) end with this limit: for a deadline that passes while it is blocked.
    pub fn stop(&mut self, limit: Limit) {}

    /// What the label bits of this machine's permits stand for.
    pub fn labels(&self) -> &LabelTable {
        &self.table
    }

    /// The labels on all that the machine has received.
    pub fn seen(&self) -> LabelSet<'_> {
        self.table.set(Labels::NONE)
    }

    /// The labels on all that the scripts' author has read.
    pub fn author(&self) -> LabelSet<'_> {
        self.seen()
    }

    /// The fuel that the current run has used.
    pub fn fuel_used(&self) -> u64 {
        0
    }

    /// The names of the script's globals.
    pub fn global_names(&self) -> Vec<String> {
        Vec::new()
    }

    /// The names that could follow `path` and a dot, or with an empty path, that could stand alone. Runs nothing.
    pub fn completions(&mut self, path: &[&str]) -> Vec<String> {
        Vec::new()
    }

    /// Collects garbage at every safe point, to shake out a missing root.
    pub fn stress_collector(&mut self) {}
}
