//! Looking after stored runs: listing, reading and pruning them.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use super::Runtime;
use crate::journal::{Record, Stored, now_ms};
use crate::run::review::runs_under_review;
use crate::run::services::forget_staged;
use crate::{Error, Event, RunSummary, Status, Store};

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

    /// Deletes the tenant's runs that have been quiet for `age` or longer, and says how many.
    ///
    /// It keeps runs that are being driven, those whose question has not expired, those whose writes await
    /// review, and the earlier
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
        let mut needed = HashSet::<_>::from_iter(runs_under_review(&self.shared.archive, &self.tenant)?);
        let mut removed = 0;
        // An entry is newer than those that it follows, so it is looked at first.
        for head in heads.iter().rev() {
            let summary = &head.summary;
            let quiet = Duration::from_millis(now.saturating_sub(summary.updated_ms));
            let waiting = summary.status == Some(Status::Suspended)
                && quiet < Duration::from_millis(head.approval_ttl_ms);
            let unreviewed = summary.staged && summary.status == Some(Status::Completed);
            let wanted = quiet < age || waiting || unreviewed || needed.contains(&summary.run_id);
            if !wanted && let Some(claim) = store.claim(&self.tenant, &summary.run_id)? {
                let store = claim.fence.around(store);
                store.remove(&self.tenant, &summary.run_id)?;
                forget_staged(&*store, &summary.run_id)?;
                removed += 1;
            } else {
                needed.extend(follows.get(&summary.run_id).map(|&earlier| earlier.clone()));
            }
        }
        Ok(removed)
    }

    /// The store, for the command's own tables. Not stable.
    #[doc(hidden)]
    pub fn store(&self) -> Arc<dyn Store> {
        Arc::clone(&self.shared.archive.store)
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
