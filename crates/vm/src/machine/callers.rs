//! Which line of the script a request belongs to, and what the script called there.
//!
//! A file object writes when it is flushed, which may be at another line or after the last one. Its
//! write belongs to the line that opened it.

use alloc::{collections::BTreeMap, format, string::String};

use tidegate_capability::{NormalPath, Operation};

use super::{Machine, calls::Waiting};
use crate::{gate::Ticket, prelude::GLOBALS, run_state::RunState};

/// Where the run has opened files for writing.
#[derive(Default)]
pub(super) struct Openings {
    by_path: BTreeMap<NormalPath, (u32, Option<String>)>,
    /// What opened the file, if the latest call is a file object's write.
    of_latest_call: Option<String>,
}

impl Machine {
    /// The library function through which the script made the call that it now waits for, such as
    /// `Path.write_text`. There is none if it called the governed builtin itself.
    pub fn called(&self, ticket: Ticket) -> Option<String> {
        matches!(self.run.waiting, Waiting::Result(own, _) if own == ticket).then_some(())?;
        self.run.openings.of_latest_call.clone().or_else(|| self.library_function())
    }

    /// The line of the call that is being made.
    pub(super) fn line_of(&mut self, operation: &Operation) -> u32 {
        let is_flush =
            || self.interpreter.library_calls().next().is_some_and(|(module, _)| module == RunState::FLUSH.0);
        let opening = match operation {
            Operation::OpenForWrite { path, .. } => {
                let opening = (self.line(), self.library_function());
                self.run.openings.by_path.insert(path.clone(), opening);
                None
            }
            Operation::WriteFile { path, .. } if is_flush() => self.run.openings.by_path.get(path).cloned(),
            _ => None,
        };
        let (line, called) = opening.unwrap_or_else(|| (self.line(), None));
        self.run.openings.of_latest_call = called;
        line
    }

    fn library_function(&self) -> Option<String> {
        let (module, name) = self.interpreter.library_calls().filter(|(_, name)| !name.is_empty()).last()?;
        let stands_alone = module.starts_with('_') || name.contains('.') || GLOBALS.contains(&(name, module));
        Some(if stands_alone { name.into() } else { format!("{module}.{name}") })
    }
}
