//! What a session's entries have staged under `writes = "reviewed"`.

use super::Session;
use super::entries::Entries;
use crate::run::review::Review;
use crate::runtime::Disposal;
use crate::{Error, StagedChange};

impl Session {
    /// What its entries' writes add up to, under `writes = "reviewed"`. With no store, they last only as
    /// long as this session.
    pub fn diff(&self) -> Result<Vec<StagedChange>, Error> {
        let state = self.state.lock_blocking();
        self.review(&state)?.map_or(Ok(Vec::new()), |review| self.runtime.diff_review(&review))
    }

    /// Applies what [`diff`](Self::diff) would now show, and gives the paths that changed. The session
    /// goes on with its variables.
    ///
    /// Where an entry may have run since a person looked, use [`Runtime::apply`](crate::Runtime::apply)
    /// with the last run that they saw.
    pub fn apply(&mut self) -> Result<Vec<String>, Error> {
        self.dispose(Disposal::Apply)
    }

    /// Drops what [`diff`](Self::diff) would now show, and gives the paths that it would have changed.
    /// As with [`Runtime::discard`](crate::Runtime::discard), those already on the disk are left out.
    pub fn discard(&mut self) -> Result<Vec<String>, Error> {
        self.dispose(Disposal::Discard)
    }

    fn dispose(&self, disposal: Disposal) -> Result<Vec<String>, Error> {
        let state = self.state.lock_blocking();
        // With a store, the entry may have been resumed elsewhere, and its journal tells.
        if state.waiting.is_some() && !self.runtime.shared.keeps_journals {
            return Err(Error::Staging(
                "the session's last entry waits for an answer: resume it first".into(),
            ));
        }
        self.review(&state)?
            .map_or(Ok(Vec::new()), |review| self.runtime.dispose_of_review(&review, None, disposal))
    }

    fn review(&self, state: &Entries) -> Result<Option<Review>, Error> {
        state.protections.reload()?;
        Ok(state.protections.review(&self.runtime.tenant, || None))
    }
}
