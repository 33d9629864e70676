//! What a framework's adapter needs of a session between its entries.

use super::Session;
use super::entries::lock_session;
use crate::run::Invocation;
use crate::threads::block_on;
use crate::{Error, Report, RunOptions};

impl Session {
    /// Stores the author labels and the sets of `options`, and runs nothing. Unlike an empty entry, it
    /// doesn't overtake one that waits for approval.
    #[doc(hidden)]
    pub fn tell(&self, options: RunOptions) -> Result<(), Error> {
        let state = self.state.lock_blocking();
        let (protections, author) = (&state.protections, self.runtime.shared.stated_author(&options.author));
        protections.reload()?;
        let is_known = protections.read(|kept| {
            author.labels().iter().all(|label| kept.author.has(label)) && kept.sets.covers(&options.sets)
        });
        if is_known {
            return Ok(());
        }
        let invocation = Invocation::blocking(options);
        let turn = state.name.as_ref().map(|name| block_on(lock_session(&self.runtime, name, &invocation)));
        let _turn = turn.transpose()?;
        protections.reload()?;
        protections.add_author([&author]);
        protections.change(|kept| kept.sets.join(&invocation.options.sets))?;
        Ok(protections.save()?)
    }

    /// The report of the entry with this key, if one was ever started.
    #[doc(hidden)]
    pub fn find(&self, key: &str) -> Result<Option<Report>, Error> {
        match self.report(Some(&self.runtime.key_for(&RunOptions::new().key(key), None).id)) {
            Err(Error::UnknownRun(_)) => Ok(None),
            found => found.map(Some),
        }
    }
}
