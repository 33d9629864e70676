//! What a run keeps from a model that is steered, or could become so.

use tidegate_capability::{Labelled, SECRET, Source};
use tidegate_vm::machine::{Outcome, Ticket};

use super::Run;
use crate::report::Ending;
use crate::run::services::BREACH;

impl Run {
    /// The runtime's own errors don't pass through the machine, and these name a path or a target.
    pub(super) fn withhold_own_error(&self, ending: &mut Ending) {
        let Some(error) = ending.error.as_ref().filter(|error| error.traceback.is_empty()) else { return };
        let may_quote = error.kind == BREACH || self.machine.seen().is_untrusted();
        let gist = match error.kind.as_str() {
            _ if !(self.machine.withholds() && may_quote) => return,
            BREACH => "a child process wrote where the run may not",
            "OutcomeUnknown" => {
                "the run was interrupted during a call, which may have taken effect; don't repeat it"
            }
            "StagingError" => "the staged writes could not be applied",
            _ => return,
        };
        let text = format!("{}: {gist} [withheld: details that may quote untrusted text]", error.kind);
        ending.error_for_model = Some(Labelled::new(text));
    }

    /// Once a steered session has a secret, all that it shows is hidden. That is a high price for a secret
    /// which could not be used anywhere, so the session is refused it instead.
    pub(super) fn unless_useless_secret(&mut self, ticket: Ticket, outcome: Outcome) -> Outcome {
        if self.host.shared.accepts_secrets
            || !self.machine.is_steered()
            || self.machine.seen().is_secret()
            || !matches!(&outcome, Outcome::Done(_) | Outcome::Failed(_))
            || matches!(&outcome, Outcome::Failed(error) if error.class == BREACH)
        {
            return outcome;
        }
        let sources = self.machine.labels_of(ticket, &outcome).sources();
        let origins: Vec<_> = sources.filter(|source| source.has(SECRET)).map(Source::origin).collect();
        if origins.is_empty() {
            return outcome;
        }
        Outcome::Refused(format!(
            "the call was made, but its result is a secret (from {}). This conversation has read untrusted text, \
             and the policy accepts a secret nowhere, so the script doesn't get it. Go on without it",
            origins.join(", ")
        ))
    }
}
