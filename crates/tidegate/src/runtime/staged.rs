//! Showing, applying and discarding the staged writes that runs have left behind.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Runtime;
use crate::boundary::effects::{Effects, StagedChange};
use crate::journal::{Head, Record, Stored, Writer, now_ms};
use crate::run::Recording;
use crate::run::review::{Review, Turn, staging_error};
use crate::run::services::{Surroundings, apply_staged, forget_staged};
use crate::{Claim, Error, EventKind, Status};

/// What a person does with staged writes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Disposal {
    Apply,
    Discard,
}

impl Disposal {
    fn verb(self) -> &'static str {
        if self == Self::Apply { "apply" } else { "discard" }
    }

    fn event(self, paths: Vec<String>) -> EventKind {
        if self == Self::Apply { EventKind::Applied { paths } } else { EventKind::Discarded { paths } }
    }
}

impl Runtime {
    /// What a stored run's staged writes would change. Under `writes = "reviewed"`, a session's entry
    /// stands for all that the session has staged.
    pub fn diff(&self, run_id: &str) -> Result<Vec<StagedChange>, Error> {
        let Stored { head, records } = self.load(run_id)?;
        let recording = Recording::read(records)?;
        match self.review_of(&recording) {
            Some(review) => self.diff_review(&review),
            None if head.summary.staged => self.diff_of(run_id, &self.staged_work(run_id, &recording)?),
            None => Ok(Vec::new()),
        }
    }

    /// Applies the writes that [`diff`](Self::diff) shows, and gives the paths that changed.
    ///
    /// They are scanned again, and refused if a file has changed since, or if a later entry of the run's
    /// session has added to them. If this is interrupted, call it again.
    pub fn apply(&self, run_id: &str) -> Result<Vec<String>, Error> {
        self.dispose_of_run(run_id, Disposal::Apply)
    }

    /// Drops the writes that [`diff`](Self::diff) shows, and gives the paths that they would have changed.
    ///
    /// Nothing is undone. A path that an interrupted [`apply`](Self::apply) has written stays so, and is left out.
    pub fn discard(&self, run_id: &str) -> Result<Vec<String>, Error> {
        self.dispose_of_run(run_id, Disposal::Discard)
    }

    pub(crate) fn diff_review(&self, review: &Review) -> Result<Vec<StagedChange>, Error> {
        self.diff_of(&review.id, &review.effects(&self.shared)?)
    }

    fn diff_of(&self, id: &str, effects: &Effects) -> Result<Vec<StagedChange>, Error> {
        effects.diff(&self.surroundings(id, effects)).map_err(staging_error)
    }

    fn dispose_of_run(&self, run_id: &str, disposal: Disposal) -> Result<Vec<String>, Error> {
        self.need_store()?;
        let claim = Writer::claim(&self.shared.archive, &self.key_of(run_id.to_owned()))?;
        let Stored { head, records } = self.load(run_id)?;
        let recording = Recording::read(records)?;
        let review = self.review_of(&recording);
        let is_pending = review.as_ref().map_or(Ok(false), |review| review.is_pending(&self.shared))?;
        if !head.summary.staged && !is_pending {
            return Err(Error::Staging(format!(
                "run {run_id} has no staged writes left to {}",
                disposal.verb()
            )));
        }
        refuse_if_suspended(&head)?;
        if let Some(review) = review {
            drop(claim);
            return self.dispose_of_review(&review, Some(&head), disposal);
        }
        let paths = self.carry_out(disposal, run_id, &claim, self.staged_work(run_id, &recording))?;
        self.note(head, claim, disposal.event(paths.clone()))?;
        forget_staged(&*self.shared.archive.store, run_id)?;
        Ok(paths)
    }

    /// If it is `named` by one of its runs, it must have gained nothing since that one.
    pub(crate) fn dispose_of_review(
        &self,
        review: &Review,
        named: Option<&Head>,
        disposal: Disposal,
    ) -> Result<Vec<String>, Error> {
        let turn = self.turn_in(review)?;
        let parts = review.parts(&self.shared)?;
        if let Some(last) = parts.last() {
            let is_behind =
                |head: &Head| head.summary.run_id != last.run && head.summary.started_ms < last.began_ms;
            if named.is_some_and(is_behind) {
                let (run, verb) = (&last.run, disposal.verb());
                return Err(Error::Staging(format!(
                    "run {run} has since added to the session's staged writes: see its diff, and {verb} that"
                )));
            }
            self.shared.archive.head(&self.tenant, &last.run).iter().try_for_each(refuse_if_suspended)?;
        }
        let paths = self.carry_out(disposal, &review.id, &turn.claim, review.effects(&self.shared))?;
        turn.close(&self.shared)?;
        forget_staged(&*turn.claim.fence.around(&self.shared.archive.store), &review.id)?;
        let runs: BTreeSet<_> =
            parts.iter().map(|part| &part.run).chain(named.map(|head| &head.summary.run_id)).collect();
        for run in runs {
            // The review is closed, so a run that can't be told is only listed with writes that it no longer has.
            let _ = Writer::claim(&self.shared.archive, &self.key_of(run.clone()))
                .and_then(|claim| self.note(self.load(run)?.head, claim, disposal.event(paths.clone())));
        }
        Ok(paths)
    }

    /// Writes that can't be read can still be discarded.
    fn carry_out(
        &self,
        disposal: Disposal,
        id: &str,
        claim: &Claim,
        work: Result<Effects, Error>,
    ) -> Result<Vec<String>, Error> {
        match disposal {
            Disposal::Apply => work.and_then(|work| {
                let around = self.surroundings(id, &work).resting_on(claim.fence.clone());
                apply_staged(&work, &around).map_err(staging_error)
            }),
            Disposal::Discard => Ok(work.map(|work| work.unapplied_paths()).unwrap_or_default()),
        }
    }

    fn turn_in(&self, review: &Review) -> Result<Turn, Error> {
        let busy =
            || Error::Staging("a script is still adding to the staged writes: wait for its end".into());
        review.take_turn(&self.shared, &mut || true)?.ok_or_else(busy)
    }

    fn note(&self, head: Head, claim: Claim, event: EventKind) -> Result<(), Error> {
        let mut writer = Writer::continuing(&self.shared.archive, &Arc::new(self.key_in(&head)), head, claim);
        writer.push(&Record { time_ms: now_ms(), event: Some(event), replay_record: None });
        Ok(writer.flush(true)?)
    }

    fn review_of(&self, recording: &Recording) -> Option<Review> {
        recording.opening.review.clone().map(|id| Review::new(&self.tenant, id))
    }

    fn staged_work(&self, run_id: &str, recording: &Recording) -> Result<Effects, Error> {
        self.check_workspace(run_id, recording)?;
        self.shared.boundary.resume(&recording.staged).map_err(staging_error)
    }

    fn surroundings(&self, id: &str, effects: &Effects) -> Surroundings {
        Surroundings::at_rest(&self.shared, &Arc::new(self.key_of(id.to_owned())), effects, self.limits())
    }
}

fn refuse_if_suspended(head: &Head) -> Result<(), Error> {
    match head.summary.status {
        Some(Status::Suspended) => {
            Err(Error::Staging(format!("run {} waits for an answer: resume it first", head.summary.run_id)))
        }
        _ => Ok(()),
    }
}
