//! Staged writes that wait for a person: those of one run, or of all a session's entries.
//!
//! Each write is stored once, in its run's journal together with its outcome. A review's record only
//! lists the parts of journals that make it up, so it is read back without replaying any script.

use std::collections::HashMap;
use std::sync::Arc;

use crate::boundary::effects::{Effects, StageError, Staging};
use crate::journal::review_record::{Loaded, ReviewRecord};
pub(crate) use crate::journal::review_record::{Part, Review, runs_under_review};
use crate::journal::{ReplayRecord, now_ms};
use crate::run::shared::Shared;
use crate::store::wait_for_claim;
use crate::threads::lock;
use crate::{Claim, Error, StoreError};

/// The right to add to a review, apply it or discard it.
pub(crate) struct Turn {
    pub review: Review,
    has_begun_part: bool,
    pub claim: Claim,
}

pub(crate) fn staging_error(error: StageError) -> Error {
    Error::Staging(error.to_string())
}

impl Review {
    pub fn is_pending(&self, shared: &Shared) -> Result<bool, StoreError> {
        match shared.keeps_journals {
            true => Ok(!self.parts(shared)?.is_empty()),
            false => Ok(lock(&self.loaded).as_ref().is_some_and(|loaded| !loaded.staging.is_empty())),
        }
    }

    pub fn parts(&self, shared: &Shared) -> Result<Vec<Part>, StoreError> {
        let record = ReviewRecord::read(&shared.archive, &self.tenant, &self.id)?;
        Ok(record.map(|record| record.parts).unwrap_or_default())
    }

    /// There is none if somebody else has it until `give_up` says so.
    pub fn take_turn(
        &self,
        shared: &Shared,
        give_up: &mut dyn FnMut() -> bool,
    ) -> Result<Option<Turn>, StoreError> {
        let claim = wait_for_claim(&*shared.archive.store, &self.tenant, &["review", &self.id], give_up)?;
        Ok(claim.map(|claim| Turn { review: self.clone(), has_begun_part: false, claim }))
    }

    /// The workspace with the review's writes over it.
    pub fn effects(&self, shared: &Shared) -> Result<Effects, Error> {
        let mut loaded = lock(&self.loaded);
        let record = match ReviewRecord::read(&shared.archive, &self.tenant, &self.id)? {
            Some(record) => record,
            None => {
                match loaded.as_ref().filter(|loaded| !shared.keeps_journals && !loaded.staging.is_empty()) {
                    Some(loaded) => loaded.record.clone(),
                    None => ReviewRecord::new(shared.workspace.clone()),
                }
            }
        };
        if !shared.is_workspace(record.workspace.as_deref()) {
            let theirs = record.workspace.as_deref().unwrap_or("(none)");
            return Err(Error::Configuration(format!(
                "writes to the workspace {theirs} await review: use that one, or discard them"
            )));
        }
        let staging = match loaded.as_ref().filter(|loaded| loaded.record == record) {
            Some(loaded) => Arc::clone(&loaded.staging),
            None => self.load(&record.parts, shared)?,
        };
        *loaded = Some(Loaded { record, staging: Arc::clone(&staging) });
        Ok(shared.boundary.under_review(staging, &self.id))
    }

    fn load(&self, parts: &[Part], shared: &Shared) -> Result<Arc<Staging>, Error> {
        let (mut ends, mut next) = (Vec::new(), HashMap::new());
        for part in parts.iter().rev() {
            ends.push(next.insert(&part.run, part.from).unwrap_or(usize::MAX));
        }
        let staging = shared.boundary.staging();
        for (part, end) in parts.iter().zip(ends.into_iter().rev()) {
            let replay_records = shared
                .archive
                .load(&self.tenant, &part.run)?
                .records
                .into_iter()
                .filter_map(|record| record.replay_record);
            let staged = replay_records.flat_map(|replay_record| {
                if let ReplayRecord::Staged(records) = replay_record { records } else { Vec::new() }
            });
            staging.restore(&staged.take(end).skip(part.from).collect::<Vec<_>>()).map_err(staging_error)?;
        }
        Ok(staging)
    }

    /// Drops this process's copy, which may hold what the store does not.
    pub fn unload(&self) {
        *lock(&self.loaded) = None;
    }
}

impl Turn {
    /// To be called before `run`, which has stored `from` records so far, stores more.
    pub fn begin_part(&mut self, run: &str, from: usize, shared: &Shared) -> Result<(), StoreError> {
        let Review { id, tenant, loaded } = &self.review;
        if let Some(Loaded { record, .. }) = lock(loaded).as_mut().filter(|_| !self.has_begun_part) {
            record.parts.push(Part { run: run.to_owned(), from, began_ms: now_ms() });
            record.write(&shared.archive.fenced(&self.claim.fence), tenant, id)?;
            self.has_begun_part = true;
        }
        Ok(())
    }

    /// Empties the review, whose writes have been applied or are not wanted.
    pub fn close(&self, shared: &Shared) -> Result<(), StoreError> {
        self.review.unload();
        ReviewRecord::remove(&shared.archive.fenced(&self.claim.fence), &self.review.tenant, &self.review.id)
    }
}
