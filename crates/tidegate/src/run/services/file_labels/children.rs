//! The labels of what child processes write.
//!
//! Nobody knows beforehand which files a child will write. So its labels and its [`Reach`] are stored
//! before it starts, and count for every file there that has changed since, until the files themselves
//! are labelled: by its host when it ends, or by the next run if that host was stopped.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tidegate_capability::{NormalPath, Provenance, hex};

use super::table::{ACTIVITY, Activity, Child, EVERYONE, LABELS, STAGED, Table, one_name};
use crate::boundary::effects::{Reach, Written};
use crate::run::services::memory::{decode, encode};
use crate::run::services::{Halt, Surroundings, child_source};
use crate::{Claim, StoreError};

/// A sandbox dies with its host, but not in the same instant.
const LAST_WRITES: Duration = Duration::from_millis(100);

#[derive(Serialize, Deserialize)]
struct StoredReach<R> {
    #[serde(flatten)]
    reach: R,
    /// The mark of a named workspace, and its path on the child's machine.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    workspace: Option<(String, PathBuf)>,
}

/// A child whose files this process is to label. Dropping it leaves that to the next run.
pub(in crate::run::services) struct RunningChild {
    id: String,
    labels: Provenance,
    reach: Reach,
    claim: Claim,
}

impl RunningChild {
    /// A child's files hold what it was given, and whatever it made of that.
    pub fn announce(reach: Reach, around: &Surroundings) -> Result<Self, Halt> {
        let (table, mut labels) = (Table(around), around.arguments.clone());
        labels.add(child_source());
        let random = getrandom::u64().map_err(|error| StoreError::Unavailable(error.to_string()))?;
        let id = hex(&random.to_be_bytes());
        let claim = table.store().claim(EVERYONE, &id)?.ok_or(StoreError::Conflict)?;
        let child = Self { id, labels, reach, claim };
        child.list(table, &table.lock()?)?;
        around.fence.confirm(table.store())?;
        Ok(child)
    }

    fn list(&self, table: Table<'_>, held: &Claim) -> Result<(), StoreError> {
        let workspace = table.workspace().map(|named| (named.mark.clone(), named.path.clone()));
        let stored = encode(&StoredReach { reach: &self.reach, workspace })?;
        table.store_under(held).set(EVERYONE, ACTIVITY, &self.id, Some(&stored))?;
        table.alert_readers(held, |children| {
            children.retain(|child| child.id != self.id);
            children.push(Child { id: self.id.clone(), labels: self.labels.clone() });
        })
    }

    /// Labels what it wrote. Where that is not known, it is all that has changed in its reach.
    pub fn label_files(self, written: Option<Written>, around: &Surroundings) -> Result<(), Halt> {
        let table = Table(around);
        // Another run took its host for dead, and struck it off while it could still write.
        if table.has_lost(&self.claim) {
            self.list(table, &table.lock_regardless()?)?;
        }
        let Some(written) = written.or_else(|| self.reach.changes(&around.shared.boundary, around)) else {
            return Ok(());
        };
        for key in keys_of(&written, table) {
            table.raise(&table.lock()?, LABELS, &key, &self.labels)?;
        }
        let held = table.lock()?;
        table.alert_readers(&held, |children| children.retain(|child| child.id != self.id))?;
        Ok(table.store_under(&held).set(EVERYONE, ACTIVITY, &self.id, None)?)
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
            && let Some(StoredReach { reach, workspace: None }) = reach_of(table, id)?
            && reach.is_within(&table.0.shared.boundary)
        {
            table.0.cancellation.wait(LAST_WRITES);
            let child = RunningChild { id: id.clone(), labels: labels.clone(), reach, claim };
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
        if reach_of(table, &child.id)?.is_none_or(|stored| applies(&stored.reach)) {
            labels.join(&child.labels);
        }
    }
    Ok(labels)
}

/// There is none if the child's files have been labelled in the meantime.
///
/// It keeps its workspace only if that is not known to be this one.
fn reach_of(table: Table<'_>, id: &str) -> Result<Option<StoredReach<Reach>>, StoreError> {
    let Some(text) = table.store().get(EVERYONE, ACTIVITY, id)? else { return Ok(None) };
    let (mut stored, has_one_machine): (StoredReach<Reach>, _) =
        (decode(&text)?, table.0.shared.has_one_machine);
    let own =
        table.workspace().filter(|own| stored.workspace.as_ref().is_some_and(|(mark, _)| *mark == own.mark));
    if let (Some((_, path)), Some(own)) =
        (stored.workspace.take_if(|_| own.is_some() || has_one_machine), own)
    {
        stored.reach.relocate(&path, &own.path);
    }
    Ok(Some(stored))
}
