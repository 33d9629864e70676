//! Adding to one run's journal.

use std::sync::Arc;

use super::archive::{first_link, sign_head};
use super::{Archive, EntryNumber, EventKind, FORMAT, Head, Position, Record, ReplayRecord, RunSummary};
use crate::store::run_key::RunKey;
use crate::store::{Fence, contained};
use crate::{Batch, Claim, Error, Status, StoreError};

/// Chains records and writes them in batches. After one failure it writes nothing more: a journal
/// with a gap would be worse than one that stops.
pub(crate) struct Writer {
    archive: Archive,
    run: Arc<RunKey>,
    head: Head,
    unwritten: Vec<String>,
    failure: Option<StoreError>,
    claim: Option<Claim>,
    /// Its claim's lease, with those on its session and its review. To lose any is to lose the run.
    fence: Fence,
}

impl Writer {
    /// For a new run.
    pub(crate) fn create(
        archive: &Archive,
        run: &Arc<RunKey>,
        follows: Option<Position>,
        entry: Option<EntryNumber>,
        claim: Claim,
    ) -> Self {
        let summary = RunSummary {
            run_id: run.id.clone(),
            name: String::new(),
            status: None,
            started_ms: 0,
            updated_ms: 0,
            request_count: 0,
            waiting_on: None,
            staged: false,
            session: run.session.as_deref().map(str::to_owned),
            key: run.key.clone(),
            author: Vec::new(),
        };
        let last = first_link(archive.key.current(), &run.tenant, &run.id);
        let head = Head {
            format: FORMAT,
            length: 0,
            last,
            follows,
            entry,
            summary,
            approval_ttl_ms: 0,
            digest_key: None,
        };
        Self::continuing(archive, run, head, claim)
    }

    /// Takes the right to drive a run. It comes before loading the journal, which is then final.
    pub(crate) fn claim(archive: &Archive, run: &RunKey) -> Result<Claim, Error> {
        let busy = || Error::NotWaiting { run: run.id.clone(), why: "it is running".into() };
        contained(|| archive.store.claim(&run.tenant, &run.id))?.ok_or_else(busy)
    }

    /// For a stored run.
    pub(crate) fn continuing(archive: &Archive, run: &Arc<RunKey>, head: Head, claim: Claim) -> Self {
        let (archive, run, head) = (archive.clone(), Arc::clone(run), Head { format: FORMAT, ..head });
        Self {
            archive,
            run,
            head,
            unwritten: Vec::new(),
            failure: None,
            fence: claim.fence.clone(),
            claim: Some(claim),
        }
    }

    /// Lets others resume the run.
    pub(crate) fn release(&mut self) {
        self.claim = None;
    }

    /// Takes the run back after [`release`](Self::release), unless somebody else has moved it on.
    pub(crate) fn reclaim(&mut self) -> Result<(), Error> {
        let claim = Self::claim(&self.archive, &self.run)?;
        let stored = self.archive.head(&self.run.tenant, &self.run.id)?;
        if stored.length != self.head.length {
            return Err(Error::NotWaiting {
                run: self.run.id.clone(),
                why: "it was resumed elsewhere".into(),
            });
        }
        // It may have been signed again with another key meanwhile.
        self.head.last = stored.last;
        (self.fence, self.claim) = (claim.fence.clone(), Some(claim));
        Ok(())
    }

    /// Makes each further record depend on these leases too.
    pub(crate) fn rest_on(&mut self, fence: &Fence) {
        self.fence = self.fence.and(fence);
    }

    pub(crate) fn fence(&self) -> &Fence {
        &self.fence
    }

    /// Fails, and stops the journal, if the run is no longer this process's to drive.
    pub(crate) fn confirm(&mut self) -> Result<(), StoreError> {
        self.fence.confirm(&*self.archive.store).inspect_err(|error| self.fail(error.clone()))
    }

    pub(crate) fn position(&self) -> Position {
        Position { run_id: self.run.id.clone(), length: self.head.length }
    }

    /// The run's place in a named session, once the store has the journal up to the run's end.
    pub(crate) fn finished_entry(&self) -> Option<&EntryNumber> {
        let ended = self.head.summary.status.is_some_and(|status| status != Status::Suspended);
        self.head.entry.as_ref().filter(|_| ended && self.failure.is_none())
    }

    /// Stops the journal, since something that had to be stored before its next record was not.
    pub(crate) fn fail(&mut self, error: StoreError) {
        self.failure.get_or_insert(error);
    }

    pub(crate) fn push(&mut self, record: &Record) {
        if self.failure.is_some() {
            return;
        }
        match serde_json::to_string(record) {
            Ok(text) => {
                self.head.last = self.archive.key.sign(&[&self.head.last, &text]);
                self.head.length += 1;
                self.unwritten.push(format!("{} {text}", self.head.last));
                summarise(&mut self.head, record);
            }
            Err(error) => self.failure = Some(StoreError::Unavailable(error.to_string())),
        }
    }

    /// Writes all that was pushed. If `durable`, it is on the disk when this returns.
    pub(crate) fn flush(&mut self, durable: bool) -> Result<(), StoreError> {
        if self.failure.is_none() && !self.unwritten.is_empty() {
            self.failure = contained(|| self.append(durable)).err();
            self.unwritten.clear();
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    fn append(&self, durable: bool) -> Result<(), StoreError> {
        let RunKey { id, tenant, .. } = &*self.run;
        let head = sign_head(self.archive.key.current(), tenant, id, &self.head)?;
        let at = self.head.length - self.unwritten.len() as u64;
        let batch = Batch { at, records: &self.unwritten, head: &head, durable };
        self.fence.around(&self.archive.store).append(tenant, id, &batch)
    }
}

fn summarise(head: &mut Head, record: &Record) {
    let summary = &mut head.summary;
    summary.updated_ms = record.time_ms;
    summary.staged |= matches!(record.replay_record, Some(ReplayRecord::Staged(_)));
    match &record.event {
        Some(EventKind::Started { name, author, .. }) => {
            summary.author = author.labels().into_iter().map(str::to_owned).collect();
            (summary.name, summary.started_ms) = (name.clone(), record.time_ms)
        }
        Some(EventKind::Requested { .. }) => summary.request_count += 1,
        Some(EventKind::Suspended { question, approval_ttl_ms }) => {
            head.approval_ttl_ms = *approval_ttl_ms;
            (summary.status, summary.waiting_on) = (Some(Status::Suspended), Some(question.request.clone()));
        }
        Some(EventKind::Resumed { .. }) => (summary.status, summary.waiting_on) = (None, None),
        Some(EventKind::Ended { status, .. }) => summary.status = Some(*status),
        Some(EventKind::Applied { .. } | EventKind::Discarded { .. }) => summary.staged = false,
        _ => {}
    }
}
