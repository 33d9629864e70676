//! The labels of what child processes write.
//!
//! Nobody knows beforehand which files a child will write. So its labels and its [`Reach`] are stored
//! before it starts, and count for every file there that has changed since, until the files themselves
//! are labelled: by its host when it ends, or by the next run if that host was stopped.

use std::time::Duration;

use tidegate_capability::{NormalPath, Provenance, hex};

use super::table::{ACTIVITY, Activity, Child, EVERYONE, LABELS, STAGED, Table, one_name};
use crate::boundary::effects::{Reach, Written};
use crate::run::services::memory::{decode, encode};
use crate::run::services::{Halt, Surroundings, child_source};
use crate::{Claim, StoreError};

/// A sandbox dies with its host, but not in the same instant.
const LAST_WRITES: Duration = Duration::from_millis(100);

/// A child whose files this process is to label. Dropping it leaves that to the next run.
pub(in crate::run::services) struct RunningChild {
    id: String,
    labels: Provenance,
    reach: Reach,
    _claim: Claim,
}

impl RunningChild {
    /// A child's files hold what it was given, and whatever it made of that.
    pub fn announce(reach: Reach, around: &Surroundings) -> Result<Self, Halt> {
        let (table, mut labels) = (Table(around), around.arguments.clone());
        labels.add(child_source());
        let random = getrandom::u64().map_err(|error| StoreError::Unavailable(error.to_string()))?;
        let id = hex(&random.to_be_bytes());
        let claim = table.store().claim(EVERYONE, &id)?.ok_or(StoreError::Conflict)?;
        let held = table.lock()?;
        table.store().set(EVERYONE, ACTIVITY, &id, Some(&encode(&reach)?))?;
        let child = Child { id: id.clone(), labels: labels.clone() };
        table.alert_readers(&held, |children| children.push(child))?;
        Ok(Self { id, labels, reach, _claim: claim })
    }

    /// Labels what it wrote. Where that is not known, it is all that has changed in its reach.
    pub fn label_files(self, written: Option<Written>, around: &Surroundings) -> Result<(), Halt> {
        let table = Table(around);
        let Some(written) = written.or_else(|| self.reach.changes(&around.shared.boundary, around)) else {
            return Ok(());
        };
        for key in keys_of(&written, table) {
            table.raise(&table.lock()?, LABELS, &key, &self.labels)?;
        }
        let held = table.lock()?;
        table.alert_readers(&held, |children| children.retain(|child| child.id != self.id))?;
        Ok(table.store().set(EVERYONE, ACTIVITY, &self.id, None)?)
    }
}

/// Labels what a child wrote, before it joins the staged writes.
pub(in crate::run::services) fn label_staged(written: &Written, around: &Surroundings) -> Result<(), Halt> {
    let (table, mut labels) = (Table(around), around.arguments.clone());
    labels.add(child_source());
    keys_of(written, table)
        .try_for_each(|key| table.raise(&table.lock()?, STAGED, &table.staged_key(&key), &labels))
}

fn keys_of(written: &Written, table: Table<'_>) -> impl Iterator<Item = String> {
    let names = written.names.iter().map(move |path| table.key(path));
    let names = names.filter_map(|key| key.rsplit_once('/').map(|(folder, name)| one_name(folder, name)));
    written.files.iter().map(move |path| table.key(path)).chain(names)
}

/// Labels the files of children whose host has gone, and gives the activity as it then stands.
pub(super) fn recover(table: Table<'_>) -> Result<Activity, StoreError> {
    let (activity, mut recovered) = (table.activity()?, false);
    for Child { id, labels } in &activity.children {
        // Whatever goes wrong here, the child stays on the list, which can only over-report.
        if let Ok(Some(claim)) = table.store().claim(EVERYONE, id)
            && let Some(reach) = reach_of(table, id)?
            && reach.is_within(&table.0.shared.boundary)
        {
            table.0.cancellation.wait(LAST_WRITES);
            let child = RunningChild { id: id.clone(), labels: labels.clone(), reach, _claim: claim };
            recovered |= child.label_files(None, table.0).is_ok();
        }
    }
    if recovered { table.activity() } else { Ok(activity) }
}

/// The labels of the children that may have changed this file, or the names in this folder.
pub(super) fn labels_on(
    table: Table<'_>,
    activity: &Activity,
    path: &NormalPath,
) -> Result<Provenance, StoreError> {
    labels_where(table, activity, |reach| reach.may_have_changed(&table.0.shared.boundary, path))
}

/// The labels of the children that could write to this path, or below it.
pub(super) fn labels_near(table: Table<'_>, path: &NormalPath) -> Result<Provenance, StoreError> {
    labels_where(table, &table.activity()?, |reach| reach.overlaps(&table.0.shared.boundary, path))
}

fn labels_where(
    table: Table<'_>,
    activity: &Activity,
    applies: impl Fn(&Reach) -> bool,
) -> Result<Provenance, StoreError> {
    let mut labels = Provenance::new();
    for child in &activity.children {
        if reach_of(table, &child.id)?.is_none_or(|reach| applies(&reach)) {
            labels.join(&child.labels);
        }
    }
    Ok(labels)
}

/// There is none if the child's files have been labelled in the meantime.
fn reach_of(table: Table<'_>, id: &str) -> Result<Option<Reach>, StoreError> {
    table.store().get(EVERYONE, ACTIVITY, id)?.map(|text| decode(&text)).transpose()
}
