//! Storing what a run stages, and its part in a review.

use super::Run;
use super::host::RunHost;
use super::recording::ReplayRecords;
use super::replaying::Phase;
use crate::journal::{ReplayRecord, StoredOutcome};
use crate::run::review::{Review, staging_error};
use crate::{Error, Failure, StoreError};

impl Run {
    /// Begins a new run's part in a review, if it has one.
    pub(super) fn enter_review(&mut self) -> Result<(), Failure> {
        self.review = self.review_to_join().map_err(|error| Failure::unrecorded(&error.into()))?;
        self.join_review().map_err(|error| Failure::new("StagingError", error.to_string()))
    }

    /// The review that a new run's writes join, if any. One that is pending goes on whatever the settings now say.
    fn review_to_join(&self) -> Result<Option<Review>, StoreError> {
        let RunHost { shared, run, protections, .. } = &self.host;
        let is_wanted = shared.boundary.reviews_writes();
        if !is_wanted && !self.is_entry {
            return Ok(None);
        }
        let new_id = || is_wanted.then(|| format!("{:016x}", shared.randomness.draw()));
        let Some(review) = protections.review(&run.tenant, new_id) else { return Ok(None) };
        Ok((is_wanted || review.is_pending(shared)?).then_some(review))
    }

    /// Waits for the run's turn in its review, if it has one, and takes up the writes as they now stand.
    pub(super) fn join_review(&mut self) -> Result<(), Error> {
        let (Some(review), shared) = (&self.review, &self.host.shared) else { return Ok(()) };
        let signal = self.host.signal.current();
        let busy = || {
            Error::Staging("the writes that await review are in use by another run, or being applied".into())
        };
        let turn = review.take_turn(shared, &mut || signal.is_cancelled())?.ok_or_else(busy)?;
        let effects = review.effects(shared)?;
        self.effects.iter().for_each(|earlier| effects.count_written(earlier.written()));
        (self.effects, self.review_turn) = (Some(effects.into()), Some(turn));
        self.rest_on_turns();
        Ok(())
    }

    /// Makes the journal, and so each effect, depend on the run's turns in its session and its review.
    pub(super) fn rest_on_turns(&mut self) {
        let Some(writer) = &mut self.host.recorder.writer else { return };
        writer.rest_on(&self.host.protections.fence());
        self.review_turn.iter().for_each(|turn| writer.rest_on(&turn.claim.fence));
    }

    pub(super) fn leave_review(&mut self) {
        if let Some(turn) = self.review_turn.take()
            && self.host.recorder.flush(false).is_err()
        {
            turn.review.unload();
        }
    }

    /// Takes up what a stored run had staged, by itself or as part of the review with this id.
    pub(super) fn restore_staged(
        &mut self,
        review: Option<String>,
        staged: &[String],
        replay_records: &ReplayRecords,
    ) -> Result<(), Error> {
        let RunHost { shared, run, protections, phase, .. } = &self.host;
        self.staged_records = staged.len();
        match review {
            None if staged.is_empty() => {}
            None => self.effects = Some(shared.boundary.resume(staged).map_err(staging_error)?.into()),
            // A replay touches files only to read a secret again, and diverges if it can't.
            Some(id) if *phase == Phase::Dry => {
                if replay_records
                    .outcomes
                    .iter()
                    .any(|(_, kept)| matches!(kept, StoredOutcome::Withheld { .. }))
                {
                    self.effects = Review::new(&run.tenant, id).effects(shared).ok().map(Into::into);
                }
            }
            Some(id) => {
                let own = protections.review(&run.tenant, || Some(id.clone())).filter(|own| own.id == id);
                self.review = Some(own.unwrap_or_else(|| Review::new(&run.tenant, id)));
                self.join_review()?;
            }
        }
        Ok(())
    }

    /// Adds what was staged since the last call to the journal. Its review learns where to look first.
    pub(super) fn keep_staged(&mut self) {
        let staged = self.effects.as_ref().map(|effects| effects.take_staged()).unwrap_or_default();
        let RunHost { shared, run, recorder, .. } = &mut self.host;
        let Some(writer) = recorder.writer.as_mut().filter(|_| !staged.is_empty()) else { return };
        if let Some(Err(error)) =
            self.review_turn.as_mut().map(|turn| turn.begin_part(&run.id, self.staged_records, shared))
        {
            writer.fail(error);
        }
        self.staged_records += staged.len();
        recorder.keep(ReplayRecord::Staged(staged));
    }
}
