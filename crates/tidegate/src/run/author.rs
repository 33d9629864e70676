//! The labels of a session's author, which are stored before the author is shown anything.

use tidegate_capability::{Provenance, Source, UNTRUSTED};

use super::Run;
use crate::report::Ending;
use crate::run::services::BREACH;
use crate::{Failure, StoreError};

impl Run {
    /// Stores the labels of all that the run has shown so far, and only then passes its output on.
    pub(super) fn keep_author(&mut self) -> Result<(), StoreError> {
        let author = self.machine.author();
        if !author.is_empty() {
            self.host.protections.add_author(author.sources());
            self.host.protections.save()?;
        }
        self.host.printed.release();
        Ok(())
    }

    /// Stores the labels of all that `ending` shows. If they can't be stored, it shows nothing.
    pub(super) fn keep_author_of(&mut self, ending: &mut Ending) {
        // The runtime's own errors don't pass through the machine, and one can quote a child's words.
        let is_shown = self.shown_to_author && !self.machine.withholds();
        if is_shown
            && ending
                .error
                .as_ref()
                .is_some_and(|error| [BREACH, "StagingError"].contains(&&*error.kind) && error.line.is_none())
        {
            self.host.protections.add_author(ending.sources.sources());
        }
        if let Err(error) = self.keep_author().and_then(|()| self.host.protections.save()) {
            *ending = Ending::failed(Failure::unrecorded(&error.into()));
            self.host.forget_what_was_shown();
        }
    }

    /// Where all the untrusted data that the run has received came from.
    pub(super) fn untrusted_sources(&self) -> Provenance {
        let untrusted = self.machine.seen().sources().filter(|source| source.has(UNTRUSTED));
        untrusted.map(|source| Source::new(source.origin(), [UNTRUSTED])).collect()
    }

    /// The sources that the script's literals carry: what the host says, and what earlier entries showed.
    pub(super) fn author_with(&self, labels: &[String]) -> Provenance {
        let protections = &self.host.protections;
        protections.add_author([&self.host.shared.stated_author(labels)]);
        protections.read(|protections| protections.author.clone())
    }
}
