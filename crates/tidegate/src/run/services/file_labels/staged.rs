//! The labels of staged writes. They are kept with their run or review, where no other run's write can lower them.

use std::collections::BTreeMap;

use tidegate_capability::Provenance;

use super::table::{EVERYONE, LABELS, STAGED, Table};
use crate::boundary::effects::{Effects, StageError};
use crate::run::services::{Halt, Surroundings};
use crate::{Claim, Store, StoreError};

/// Puts a run's staged work on the disk, labels first, and gives the paths that it changes.
pub(crate) fn apply_staged(effects: &Effects, around: &Surroundings) -> Result<Vec<String>, StageError> {
    let table = Table(around);
    let raised = label_files(table).map_err(|halt| match halt {
        Halt::Limit(limit) => StageError::Stopped { limit, begun: false },
        Halt::Store(error) => StageError::Unlabelled(error.to_string()),
    })?;
    let applied = effects.apply(&around.cancellation, around.shared.keeps_journals);
    let Some(Raised { held, labels }) = raised else { return applied };
    if table.has_lost(&held) {
        table.raise_again(held, labels.iter()).map_err(|error| StageError::Unlabelled(error.to_string()))?;
    } else {
        drop(held);
    }
    // What is left behind labels nothing, and goes when the run is pruned.
    applied.inspect(|_| {
        drop(forget_staged(&*around.fence.around(&around.shared.archive.store), &around.staged_id))
    })
}

/// Labels that are in place, and the lock, which must be held until their data is too.
struct Raised {
    held: Claim,
    labels: BTreeMap<String, Provenance>,
}

fn label_files(table: Table<'_>) -> Result<Option<Raised>, Halt> {
    let (keys, fence) = (table.staged_keys("")?, &table.0.fence);
    if keys.is_empty() {
        fence.confirm(table.store())?;
        return Ok(None);
    }
    let (held, mut labels) = (table.lock()?, BTreeMap::new());
    for key in keys {
        let own = table.stored(STAGED, &table.staged_key(&key))?;
        table.raise(&held, LABELS, &key, &own)?;
        labels.insert(key, own);
    }
    fence.and(&held.fence).confirm(table.store())?;
    Ok(Some(Raised { held, labels }))
}

/// Deletes the labels of a run's staged writes, once those can no longer be applied.
pub(crate) fn forget_staged(store: &dyn Store, run: &str) -> Result<(), StoreError> {
    store.keys(EVERYONE, STAGED, run)?.iter().try_for_each(|key| store.set(EVERYONE, STAGED, key, None))
}
