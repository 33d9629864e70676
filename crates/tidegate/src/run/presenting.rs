//! What a person is shown of a request that waits for them.

use tidegate_capability::{CapabilityRequest, Data, Operation, WriteMode, show_size};
use tidegate_vm::machine::Ticket;

use super::Run;
use crate::run::services::{Surroundings, labels_of_file};
use crate::tools::json_size::room_after;
use crate::{ArgumentRecord, Question};

impl Run {
    /// Gives a question its arguments, and says whether it could.
    pub(super) fn present(&mut self, ticket: Ticket, question: &mut Question) -> bool {
        let asked = self.machine.question(ticket).filter(|asked| self.fits_in_a_question(&asked.request));
        let Some(asked) = asked else { return false };
        question.arguments =
            asked.request.arguments().map(|argument| ArgumentRecord::of(&argument)).collect();
        self.show_write(ticket, question);
        true
    }

    pub(super) fn fits_in_a_question(&self, request: &CapabilityRequest<'_>) -> bool {
        request
            .arguments()
            .try_fold(self.largest_question(), |room, argument| room_after(&argument.shown(), room))
            .is_some()
    }

    /// Why a request that can't be presented is refused: a person must not approve what they can't see.
    pub(super) fn too_large_to_ask(&self) -> String {
        let most = show_size(self.largest_question());
        format!("it needs approval, and a person can be shown at most {most} of arguments: pass less")
    }

    /// A question is copied about a dozen times on its way to the approver, the report and the journal.
    fn largest_question(&self) -> usize {
        (self.limits.memory / 16).max(1 << 20)
    }

    /// Gives a question about a write its content as text, and the difference that it would make.
    fn show_write(&mut self, ticket: Ticket, question: &mut Question) {
        let effects = self.effects();
        let Some(asked) = self.machine.question(ticket) else { return };
        let Operation::WriteFile { path, content, mode } = asked.request.operation() else { return };
        let is_shown =
            |argument: &&mut ArgumentRecord| argument.name == "content" && argument.value == *content;
        let Some(argument) = question.arguments.iter_mut().find(is_shown) else { return };
        let Some(Ok(text)) = content.as_bytes().map(str::from_utf8) else { return };
        // A file object has encoded the script's text.
        if question.called.is_some() {
            argument.value = Data::from(text);
        }
        if *mode == WriteMode::Replace {
            let around = Surroundings::at_rest(&self.host.shared, &self.host.run, &effects, &self.limits);
            if let Some((diff, labels)) =
                effects.diff_of_write(path, text, &around).zip(labels_of_file(path, &around).ok())
            {
                question.diff = Some(diff);
                self.host.printed.shown.join(&labels);
            }
        }
    }
}
