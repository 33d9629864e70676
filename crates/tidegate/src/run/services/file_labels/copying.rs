//! Adding what one store knows of files to what another does.

use tidegate_capability::Provenance;

use super::table::{ACTIVITY, Activity, EVERYONE, FORMAT, LABELS, STAGED};
use crate::journal::parse_versioned;
use crate::run::services::memory::{decode, encode};
use crate::run::services::surroundings::lock_regardless;
use crate::run::workspace_name::NamedWorkspace;
use crate::{Store, StoreError};

/// The length of the id that starts a key of [`STAGED`].
const ID: usize = 16;

/// Whether [`copy_file_labels`] sees to this table.
pub(crate) fn is_about_files(table: &str) -> bool {
    [LABELS, STAGED, ACTIVITY].contains(&table)
}

/// Says how many entries changed. Labels inside `workspace` are stored under its name as well.
pub(crate) fn copy_file_labels(
    from: &dyn Store,
    to: &dyn Store,
    workspace: Option<&NamedWorkspace>,
) -> Result<usize, StoreError> {
    let (_held, mut changed) = (lock_regardless(to, EVERYONE, LABELS)?, 0);
    for (table, id) in [(LABELS, 0), (STAGED, ID), (ACTIVITY, 0)] {
        for key in from.keys(EVERYONE, table, "")? {
            let Some(value) = from.get(EVERYONE, table, &key)? else { continue };
            let by_name = workspace.zip(key.split_at_checked(id)).filter(|_| table != ACTIVITY);
            let by_name =
                by_name.and_then(|(workspace, (id, key))| Some(id.to_owned() + &workspace.by_name(key)?));
            for key in by_name.iter().chain([&key]) {
                let old = to.get(EVERYONE, table, key)?;
                let new = old
                    .as_deref()
                    .map_or_else(|| Ok(value.clone()), |old| joined(table, key, old, &value))?;
                if old.as_ref() != Some(&new) {
                    to.set(EVERYONE, table, key, Some(&new))?;
                    changed += 1;
                }
            }
        }
    }
    Ok(changed)
}

fn joined(table: &str, key: &str, old: &str, added: &str) -> Result<String, StoreError> {
    if table != ACTIVITY {
        let mut labels: Provenance = decode(old)?;
        labels.join(&decode(added)?);
        return encode(&labels);
    }
    if !key.is_empty() {
        return Ok(old.to_owned());
    }
    let (mut activity, mut added): (Activity, Activity) =
        (parse_versioned(old, FORMAT)?, parse_versioned(added, FORMAT)?);
    added.children.retain(|child| activity.children.iter().all(|own| own.id != child.id));
    activity.changes = activity.changes.wrapping_add(added.children.len() as u64);
    activity.secret_children += added.children.len() as u64;
    activity.children.append(&mut added.children);
    encode(&activity)
}
