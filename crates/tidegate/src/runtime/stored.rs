//! Looking after stored runs: listing, reading, applying and pruning them.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use super::Runtime;
use crate::effects::{Effects, StagedChange};
use crate::journal::{Record, Stored, Writer, now_ms};
use crate::run::Recording;
use crate::services::{Surroundings, apply_staged, forget_staged};
use crate::{Error, Event, EventKind, RunSummary, Status};

impl Runtime {
    /// The tenant's stored runs, oldest first.
    pub fn runs(&self) -> Result<Vec<RunSummary>, Error> {
        self.need_store()?;
        self.shared.archive.summaries(&self.tenant)
    }

    /// A stored run's events, once its hash chain has been checked.
    pub fn journal(&self, run_id: &str) -> Result<Vec<Event>, Error> {
        let Stored { head, records } = self.load(run_id)?;
        let event = |record: Record| {
            let session = head.summary.session.clone();
            Some(Event { run_id: run_id.to_owned(), session, time_ms: record.time_ms, kind: record.event? })
        };
        Ok(records.into_iter().filter_map(event).collect())
    }

    /// What a stored run's staged writes would change.
    pub fn diff(&self, run_id: &str) -> Result<Vec<StagedChange>, Error> {
        let Stored { head, records } = self.load(run_id)?;
        if !head.summary.staged {
            return Ok(Vec::new());
        }
        let (effects, key) = (self.staged_work(run_id, records)?, Arc::new(self.key_of(run_id.to_owned())));
        let surroundings = Surroundings::at_rest(&self.shared, &key, &effects, self.limits());
        effects.diff(&surroundings).map_err(|error| Error::Staging(error.to_string()))
    }

    /// Applies the staged writes that a run left behind, and gives the paths that changed.
    ///
    /// They are scanned again, and refused if a file has changed since. If this is interrupted,
    /// call it again.
    pub fn apply(&self, run_id: &str) -> Result<Vec<String>, Error> {
        self.need_store()?;
        let key = Arc::new(self.key_of(run_id.to_owned()));
        let claim = Writer::claim(&self.shared.archive, &key)?;
        let Stored { head, records } = self.load(run_id)?;
        if !head.summary.staged {
            return Err(Error::Staging(format!("run {run_id} has no staged writes left to apply")));
        }
        if head.summary.status == Some(Status::Suspended) {
            return Err(Error::Staging(format!("run {run_id} waits for an answer: resume it first")));
        }
        let effects = self.staged_work(run_id, records)?;
        let surroundings = Surroundings::at_rest(&self.shared, &key, &effects, self.limits());
        let paths =
            apply_staged(&effects, &surroundings).map_err(|error| Error::Staging(error.to_string()))?;
        let mut writer = Writer::continuing(&self.shared.archive, &key, head, claim);
        let event = Some(EventKind::Applied { paths: paths.clone() });
        writer.push(&Record { time_ms: now_ms(), event, cue: None });
        writer.flush(true)?;
        Ok(paths)
    }

    /// Deletes the tenant's runs that have been quiet for `age` or longer, and says how many.
    ///
    /// It keeps runs that are being driven, those whose question has not expired, and the earlier
    /// entries of the session of any run that it keeps. Memory is not touched, and a named session loses
    /// only its variables.
    pub fn prune(&self, age: Duration) -> Result<usize, Error> {
        self.need_store()?;
        let (store, now) = (&self.shared.archive.store, now_ms());
        let heads = self.shared.archive.heads(&self.tenant)?;
        let follows: HashMap<_, _> = heads
            .iter()
            .filter_map(|head| Some((&head.summary.run_id, &head.follows.as_ref()?.run_id)))
            .collect();
        let (mut needed, mut removed) = (HashSet::new(), 0);
        // An entry is newer than those that it follows, so it is looked at first.
        for head in heads.iter().rev() {
            let summary = &head.summary;
            let quiet = Duration::from_millis(now.saturating_sub(summary.updated_ms));
            let waiting = summary.status == Some(Status::Suspended)
                && quiet < Duration::from_millis(head.approval_ttl_ms);
            let wanted = quiet < age || waiting || needed.contains(&summary.run_id);
            if !wanted && let Some(_claim) = store.claim(&self.tenant, &summary.run_id)? {
                store.remove(&self.tenant, &summary.run_id)?;
                forget_staged(&**store, &summary.run_id)?;
                removed += 1;
            } else {
                needed.extend(follows.get(&summary.run_id).copied());
            }
        }
        Ok(removed)
    }

    fn staged_work(&self, run_id: &str, records: Vec<Record>) -> Result<Effects, Error> {
        let recording = Recording::read(records)?;
        self.check_workspace(run_id, &recording)?;
        self.shared.boundary.resume(&recording.staged).map_err(|error| Error::Staging(error.to_string()))
    }

    pub(crate) fn load(&self, run_id: &str) -> Result<Stored, Error> {
        self.need_store()?;
        self.shared.archive.load(&self.tenant, run_id)
    }

    pub(crate) fn need_store(&self) -> Result<(), Error> {
        let problem = || Error::Configuration("no runs are stored without a state folder or a store".into());
        self.shared.keeps_journals.then_some(()).ok_or_else(problem)
    }
}
