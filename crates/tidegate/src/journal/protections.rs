//! What protects a session, or else a single run.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};
use tidegate_capability::{Provenance, Source};

use crate::StoreError;
use crate::journal::EntryNumber;
use crate::journal::budgets::Tally;
use crate::journal::review_record::Review;
use crate::journal::session_record::{RecordSlot, SessionRecord};
use crate::policy::sets::Sets;
use crate::store::Fence;
use crate::threads::lock;

/// What must outlast the variables. A named session stores it directly, so it doesn't rest on a
/// replay. A run or a session with no name gets it back by replay.
///
/// A replay goes over entries whose additions are here already, so adding twice must change nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Protections {
    /// The sources of all that the session's author has been told of or shown.
    #[serde(default)]
    pub(crate) author: Provenance,
    /// What the user, the host and trusted tools have added to each set.
    #[serde(default, skip_serializing_if = "Sets::is_empty")]
    pub(crate) sets: Sets,
    /// A keyed digest of each value that a person approved for good.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) approved: BTreeSet<String>,
    /// What has been charged to each budget that is kept by the session.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) budgets: BTreeMap<String, Tally>,
}

/// The [`Protections`] that the runs of one session share. Clones are the same protections.
#[derive(Clone, Default)]
pub(crate) struct SharedProtections(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    record: SessionRecord,
    /// Only a named session has one.
    slot: Option<RecordSlot>,
    /// Whether the record holds something that the store lacks.
    unsaved: bool,
    review: Option<Review>,
}

impl State {
    fn save(&mut self) -> Result<(), StoreError> {
        if let (Some(slot), true) = (&mut self.slot, self.unsaved) {
            slot.write(&mut self.record)?;
        }
        self.unsaved = false;
        Ok(())
    }

    fn add_author<'a>(&mut self, sources: impl IntoIterator<Item = &'a Source>) {
        let author = &mut self.record.protections.author;
        let before = author.sources().len();
        for source in sources.into_iter().filter(|source| !source.labels().is_empty()) {
            let is_it = |own: &Source| own.origin() == source.origin() && own.labels() == source.labels();
            if !author.sources().iter().any(is_it) {
                // Its line belongs to one script, and would mislead about the later ones.
                author.add(Source::new(source.origin(), source.labels()));
            }
        }
        self.unsaved |= author.sources().len() > before;
    }
}

impl SharedProtections {
    pub(crate) fn stored_in(slot: RecordSlot) -> Self {
        Self(Arc::new(Mutex::new(State { slot: Some(slot), ..State::default() })))
    }

    /// Protections of their own, which are stored nowhere.
    pub(crate) fn holding(protections: Protections) -> Self {
        let shared = Self::default();
        lock(&shared.0).record.protections = protections;
        shared
    }

    pub(crate) fn read<T>(&self, read: impl FnOnce(&Protections) -> T) -> T {
        read(&lock(&self.0).record.protections)
    }

    /// In a named session the change is stored when this returns, or else it is not made.
    pub(crate) fn change<T>(&self, change: impl FnOnce(&mut Protections) -> T) -> Result<T, StoreError> {
        let kept = &mut *lock(&self.0);
        let before = kept.slot.is_some().then(|| kept.record.protections.clone());
        let result = change(&mut kept.record.protections);
        if let Some(before) = before.filter(|before| *before != kept.record.protections) {
            kept.unsaved = true;
            kept.save().inspect_err(|_| kept.record.protections = before)?;
        }
        Ok(result)
    }

    /// Labels the author. Unlike other changes this one only restricts, so it stays even if
    /// [`save`](Self::save) then fails.
    pub(crate) fn add_author<'a>(&self, sources: impl IntoIterator<Item = &'a Source>) {
        lock(&self.0).add_author(sources);
    }

    pub(crate) fn save(&self) -> Result<(), StoreError> {
        lock(&self.0).save()
    }

    /// Makes a named session's writes depend on the lease of the turn that has just begun.
    pub(crate) fn begin_turn(&self, fence: &Fence) {
        lock(&self.0).slot.iter_mut().for_each(|slot| slot.fence = fence.clone());
    }

    pub(crate) fn fence(&self) -> Fence {
        lock(&self.0).slot.as_ref().map(|slot| slot.fence.clone()).unwrap_or_default()
    }

    /// What earlier entries are replayed against. A named session has their additions already.
    pub(crate) fn for_replay(&self) -> Self {
        if lock(&self.0).slot.is_some() { Self::default() } else { self.clone() }
    }

    /// Begins a replay from what a session with no name had at that point.
    pub(crate) fn restore(&self, earlier: &Protections) {
        lock(&self.0).record.protections.clone_from(earlier);
    }

    /// Takes in what other processes have stored. Author labels that are known here stay, even if the
    /// session was removed meanwhile: the model that this process serves has not forgotten.
    pub(crate) fn reload(&self) -> Result<(), StoreError> {
        let kept = &mut *lock(&self.0);
        let Some(slot) = &mut kept.slot else { return Ok(()) };
        let stored = slot.read()?;
        kept.unsaved = stored.is_none();
        let old = std::mem::replace(&mut kept.record, stored.map_or_else(SessionRecord::new, Ok)?);
        kept.add_author(old.protections.author.sources());
        Ok(())
    }

    /// The review that the runs share. A named session's has the session's own id. Any other is begun
    /// under `new_id`, if that gives one.
    pub(crate) fn review(
        &self,
        tenant: &Arc<str>,
        new_id: impl FnOnce() -> Option<String>,
    ) -> Option<Review> {
        let State { record, slot, review, .. } = &mut *lock(&self.0);
        if review.as_ref().is_none_or(|review| slot.is_some() && review.id != record.id) {
            let id = if slot.is_some() { Some(record.id.clone()) } else { new_id() };
            *review = id.map(|id| Review::new(tenant, id));
        }
        review.clone()
    }

    /// The place of a named session's next entry.
    pub(crate) fn next_entry(&self) -> Option<EntryNumber> {
        let State { record, slot, .. } = &*lock(&self.0);
        slot.as_ref().map(|_| EntryNumber { session_id: record.id.clone(), number: record.entries + 1 })
    }

    /// The run of a named session's last entry.
    pub(crate) fn latest(&self) -> Option<String> {
        lock(&self.0).record.latest.clone()
    }

    /// Makes `run` the session's last entry.
    pub(crate) fn advance(&self, run: &str) -> Result<(), StoreError> {
        let kept = &mut *lock(&self.0);
        if kept.slot.is_none() {
            return Ok(());
        }
        let latest = kept.record.latest.replace(run.to_owned());
        (kept.record.entries, kept.unsaved) = (kept.record.entries + 1, true);
        kept.save()
            .inspect_err(|_| (kept.record.latest, kept.record.entries) = (latest, kept.record.entries - 1))
    }
}
