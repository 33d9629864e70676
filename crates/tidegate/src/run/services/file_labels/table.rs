//! How the labels of files are stored.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tidegate_capability::{NormalPath, Provenance, SECRET};

use crate::journal::parse_versioned;
use crate::run::services::memory::{decode, encode};
use crate::run::services::{Halt, Surroundings};
use crate::{Claim, Store, StoreError};

/// Keyed by a file's path on the host, or by [`all_names`] or [`one_name`].
pub(super) const LABELS: &str = "file_labels";
/// The labels of staged writes, under the id of their run or review, followed by a key of [`LABELS`].
pub(super) const STAGED: &str = "staged_file_labels";
/// The [`Activity`] under the empty key, and under each child's id, where it can write.
pub(super) const ACTIVITY: &str = "file_activity";
/// Tenants that share a file share what is known about it.
pub(super) const EVERYONE: &str = "";

const FORMAT: u32 = 1;

/// What a reader must know besides a file's own labels.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Activity {
    /// The version of this record, and of each child's.
    format: u32,
    /// Goes up before a label is lowered, and whenever `children` changes.
    pub changes: u64,
    /// The children that may have written files which are not labelled yet.
    pub children: Vec<Child>,
    /// Goes up whenever `children` changes while one of them has a secret.
    #[serde(default)]
    pub secret_children: u64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Child {
    /// Its host holds a claim of this name for as long as it will do the labelling itself.
    pub id: String,
    pub labels: Provenance,
}

/// The key for the labels on every name in a folder.
pub(super) fn all_names(folder: &str) -> String {
    format!("{folder}/")
}

/// The key for the labels on one name, which count only while the folder lists it.
pub(super) fn one_name(folder: &str, name: &str) -> String {
    format!("{folder}//{name}")
}

/// The labels as one run sees them: with those of its own staged writes.
#[derive(Clone, Copy)]
pub(super) struct Table<'a>(pub &'a Surroundings);

impl<'a> Table<'a> {
    pub fn store(self) -> &'a dyn Store {
        &*self.0.shared.archive.store
    }

    pub fn lock(self) -> Result<Claim, Halt> {
        self.0.lock(EVERYONE, LABELS)
    }

    pub fn key(self, path: &NormalPath) -> String {
        let on_host = self.0.shared.boundary.host_path(path.as_str());
        on_host.map_or_else(
            || path.as_str().to_owned(),
            |path| path.to_string_lossy().trim_end_matches('/').to_owned(),
        )
    }

    pub fn staged_key(self, key: &str) -> String {
        format!("{}{key}", self.0.staged_id)
    }

    pub fn get(self, key: &str) -> Result<Provenance, StoreError> {
        let mut labels = self.stored(LABELS, key)?;
        if self.0.stages_writes {
            labels.join(&self.stored(STAGED, &self.staged_key(key))?);
        }
        Ok(labels)
    }

    pub fn keys(self, prefix: &str) -> Result<BTreeSet<String>, StoreError> {
        let mut keys = BTreeSet::from_iter(self.store().keys(EVERYONE, LABELS, prefix)?);
        if self.0.stages_writes {
            keys.extend(self.staged_keys(prefix)?);
        }
        Ok(keys)
    }

    pub fn staged_keys(self, prefix: &str) -> Result<Vec<String>, StoreError> {
        let keys = self.store().keys(EVERYONE, STAGED, &self.staged_key(prefix))?;
        Ok(keys.iter().filter_map(|key| key.strip_prefix(&self.0.staged_id)).map(str::to_owned).collect())
    }

    pub fn stored(self, table: &str, key: &str) -> Result<Provenance, StoreError> {
        self.store().get(EVERYONE, table, key)?.map_or(Ok(Provenance::new()), |text| decode(&text))
    }

    pub fn set(self, _: &Claim, table: &str, key: &str, labels: &Provenance) -> Result<(), StoreError> {
        let text = if labels.is_empty() { None } else { Some(encode(labels)?) };
        self.store().set(EVERYONE, table, key, text.as_deref())
    }

    /// Adds to a key's labels, and takes none away.
    pub fn raise(self, held: &Claim, table: &str, key: &str, added: &Provenance) -> Result<(), Halt> {
        self.0.check_time()?;
        let before = self.stored(table, key)?;
        let mut after = before.clone();
        after.join(added);
        Ok(if after == before { Ok(()) } else { self.set(held, table, key, &after) }?)
    }

    pub fn activity(self) -> Result<Activity, StoreError> {
        self.store()
            .get(EVERYONE, ACTIVITY, "")?
            .map_or(Ok(Activity::default()), |text| parse_versioned(&text, FORMAT))
    }

    /// Makes every read that is under way start again, and lets `change` edit the list of children.
    pub fn alert_readers(self, _: &Claim, change: impl FnOnce(&mut Vec<Child>)) -> Result<(), StoreError> {
        let mut activity = self.activity()?;
        (activity.format, activity.changes) = (FORMAT, activity.changes.wrapping_add(1));
        change(&mut activity.children);
        activity.secret_children += u64::from(activity.children.iter().any(|child| child.labels.has(SECRET)));
        self.store().set(EVERYONE, ACTIVITY, "", Some(&encode(&activity)?))
    }
}
