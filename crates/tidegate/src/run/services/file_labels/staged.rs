//! The labels of staged writes. They are kept with their run or review, where no other run's write can lower them.

use super::table::{EVERYONE, LABELS, STAGED, Table};
use crate::boundary::effects::{Effects, StageError};
use crate::run::services::{Halt, Surroundings};
use crate::{Claim, Store, StoreError};

/// Puts a run's staged work on the disk, labels first, and gives the paths that it changes.
pub(crate) fn apply_staged(effects: &Effects, around: &Surroundings) -> Result<Vec<String>, StageError> {
    let table = Table(around);
    let held = label_files(table).map_err(|halt| match halt {
        Halt::Limit(limit) => StageError::Stopped { limit, begun: false },
        Halt::Store(error) => StageError::Unlabelled(error.to_string()),
    })?;
    let paths = effects.apply(&around.cancellation, around.shared.keeps_journals)?;
    if held.is_some() {
        drop(held);
        // What is left behind labels nothing, and goes when the run is pruned.
        let _ = forget_staged(table.store(), &around.staged_id);
    }
    Ok(paths)
}

/// Gives the lock if there were any labels: it must be held until the data is in place.
fn label_files(table: Table<'_>) -> Result<Option<Claim>, Halt> {
    let keys = table.staged_keys("")?;
    if keys.is_empty() {
        return Ok(None);
    }
    let held = table.lock()?;
    for key in keys {
        table.raise(&held, LABELS, &key, &table.stored(STAGED, &table.staged_key(&key))?)?;
    }
    Ok(Some(held))
}

/// Deletes the labels of a run's staged writes, once those can no longer be applied.
pub(crate) fn forget_staged(store: &dyn Store, run: &str) -> Result<(), StoreError> {
    store.keys(EVERYONE, STAGED, run)?.iter().try_for_each(|key| store.set(EVERYONE, STAGED, key, None))
}
