//! Files keep the labels of what was written to them, so that a file can't launder data.
//!
//! A label is stored before its data can be read, and lowered only after the data is gone, so a crash
//! can only over-report. Whoever changes a label holds one lock from before the first step until after
//! the last. A reader holds none: it checks afterwards that nothing was lowered while it read.
//!
//! Where the lock is a lease, its holder may lose it while it writes a file. It then stores the labels again.

mod children;
#[cfg(feature = "postgres")]
mod copying;
mod staged;
mod table;
#[cfg(test)]
mod tests;
mod writes;

use std::cell::LazyCell;

pub(super) use children::{RunningChild, label_staged};
#[cfg(feature = "postgres")]
pub(crate) use copying::{copy_file_labels, is_about_files};
pub(crate) use staged::{apply_staged, forget_staged};
use table::{LABELS, Table};
use tidegate_capability::{Data, NormalPath, Operation, Provenance, SECRET};
use tidegate_vm::machine::{Outcome, Permit};

use super::{Halt, Surroundings, for_script};
use crate::StoreError;
use crate::boundary::effects::{self, Effects};

pub(super) fn perform(permit: Permit, effects: &Effects, around: &Surroundings) -> Result<Outcome, Halt> {
    let table = Table(around);
    match permit.operation() {
        Operation::ReadFile { path, .. }
        | Operation::HashFile { path }
        | Operation::Stat { path, .. }
        | Operation::ListDir { path, .. } => {
            let path = path.clone();
            read(table, &path, permit, effects)
        }
        _ => writes::perform(table, permit, effects),
    }
}

/// The labels that are stored with a file.
pub(crate) fn labels_of_file(path: &NormalPath, around: &Surroundings) -> Result<Provenance, StoreError> {
    let table = Table(around);
    table.get(&table.key(path))
}

/// Whether a secret was written to the file, or may have been by a child that has not been accounted for.
pub(super) fn holds_secret(path: &NormalPath, around: &Surroundings) -> Result<bool, StoreError> {
    let table = Table(around);
    let mut activity = table.activity()?;
    activity.children.retain(|child| child.labels.has(SECRET));
    Ok(children::labels_on(table, &activity, path)?.has(SECRET) || labels_of_file(path, around)?.has(SECRET))
}

/// [`holds_secret`] without staged writes, for many files: the store is asked only about those that have labels.
pub(super) fn secrets_on_disk<'a>(
    root: &NormalPath,
    around: &'a Surroundings,
) -> impl Fn(&NormalPath) -> bool + use<'a> {
    let table = Table(around);
    let prefix = table.key(root);
    let labelled = LazyCell::new(move || {
        secrets_version(around)?;
        table.stored_keys(LABELS, &prefix).ok()
    });
    move |path| match (&*labelled, table.key(path)) {
        (Some(keys), key) => {
            keys.contains(&key) && table.stored(LABELS, &key).map_or(true, |labels| labels.has(SECRET))
        }
        (None, _) => holds_secret(path, around).unwrap_or(true),
    }
}

/// It changes with each child that is given a secret, and there is none while such a child's files await labels.
pub(super) fn secrets_version(around: &Surroundings) -> Option<u64> {
    let activity = Table(around).activity().ok()?;
    activity.children.iter().all(|child| !child.labels.has(SECRET)).then_some(activity.secret_children)
}

fn read(table: Table<'_>, path: &NormalPath, permit: Permit, effects: &Effects) -> Result<Outcome, Halt> {
    let is_listing = matches!(permit.operation(), Operation::ListDir { .. });
    let labelled = |activity, outcome| -> Result<Outcome, StoreError> {
        let effects::Outcome::Done(data) = &outcome else { return Ok(for_script(outcome)) };
        let mut labels = children::labels_on(table, activity, path)?;
        let key = table.key(path);
        labels.join(&if is_listing { names_in(table, &key, data)? } else { table.get(&key)? });
        Ok(match for_script(outcome) {
            Outcome::Done(result) => Outcome::Done(result.with_provenance(&labels)),
            other => other,
        })
    };
    let before = children::recover(table)?;
    let reading = effects.reading(permit);
    let outcome = labelled(&before, reading.attempt(table.0))?;
    if table.activity()?.changes == before.changes {
        return Ok(outcome);
    }
    drop(outcome);
    let _held = table.lock()?;
    let now = table.activity()?;
    Ok(labelled(&now, reading.attempt(table.0))?)
}

/// The labels on the names in a folder's `listing`.
fn names_in(table: Table<'_>, folder: &str, listing: &Data) -> Result<Provenance, StoreError> {
    let mut labels = table.get(&table::all_names(folder))?;
    let labelled = table.keys(&table::one_name(folder, ""))?;
    for entry in listing.as_list().filter(|_| !labelled.is_empty()).unwrap_or_default() {
        let name = entry.as_list().and_then(<[Data]>::first).unwrap_or(entry);
        let key = table::one_name(folder, name.as_str().unwrap_or_default());
        if labelled.contains(&key) {
            labels.join(&table.get(&key)?);
        }
    }
    Ok(labels)
}
