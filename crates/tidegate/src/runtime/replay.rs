//! Going over stored runs again: to check one, or to get a session's variables back.

use super::Runtime;
use crate::journal::protections::SharedProtections;
use crate::journal::{EntryNumber, Position, Stored};
use crate::run::{Invocation, Recording, Run, Variables};
use crate::threads::block_on;
use crate::{Error, Report};

impl Runtime {
    /// Runs a stored script again against its journal, and gives the report that was recorded.
    ///
    /// It changes nothing and calls no tool. It fails if the journal has been edited, or if the
    /// script no longer does what the journal says.
    pub fn replay(&self, run_id: &str) -> Result<Report, Error> {
        let (Stored { head, records }, protections) = (self.load(run_id)?, SharedProtections::default());
        let variables =
            block_on(self.variables_at(head.follows.clone(), head.entry.clone(), None, &protections, None))?;
        let mut run = Run::new(&self.shared, self.key_in(&head), variables).sharing(&protections);
        block_on(run.replay(Recording::read(records)?, None))
    }

    /// The variables that a session's entries had left when it came to `end`.
    ///
    /// `next` is the entry that they are for, if the session has a name. If `held` are that session's
    /// from earlier on, only the entries since are replayed. These add to `protections`.
    pub(crate) async fn variables_at(
        &self,
        mut end: Option<Position>,
        mut next: Option<EntryNumber>,
        held: Option<Variables>,
        protections: &SharedProtections,
        invocation: Option<&Invocation>,
    ) -> Result<Variables, Error> {
        let (mut entries, standing) = (Vec::new(), held.as_ref().and_then(|held| held.position.as_ref()));
        while let Some(position) = end.take_if(|position| Some(&*position) != standing) {
            let head = self.shared.archive.head(&self.tenant, &position.run_id)?;
            // Once a run is pruned, its key gives its id to another, which could be in any session.
            let comes_before = match (&head.entry, &next) {
                (Some(own), Some(next)) => own.session_id == next.session_id && own.number < next.number,
                (own, next) => own.is_none() && next.is_none(),
            };
            if !comes_before {
                return Err(Error::UnknownRun(position.run_id));
            }
            (end, next) = (head.follows, head.entry);
            entries.push(position);
        }
        let mut variables = held.filter(|_| end.is_some()).unwrap_or_else(|| self.new_variables());
        for position in entries.into_iter().rev() {
            let Stored { head, mut records } = self.load(&position.run_id)?;
            if head.length < position.length {
                let why = "the end of its journal was never written".to_owned();
                return Err(Error::Diverged { run: position.run_id, why });
            }
            // The session went on from here, whatever became of that entry afterwards.
            records.truncate(usize::try_from(position.length).unwrap_or(usize::MAX));
            let run = Run::new(&self.shared, self.key_in(&head), variables).sharing(protections);
            variables = Box::pin(run.replay_entry(Recording::read(records)?, position, invocation)).await?;
        }
        Ok(variables)
    }
}
