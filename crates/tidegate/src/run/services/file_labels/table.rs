//! How the labels of files are stored.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tidegate_capability::{NormalPath, Provenance, SECRET};

use crate::journal::parse_versioned;
use crate::run::services::memory::{decode, encode};
use crate::run::services::surroundings::lock_regardless;
use crate::run::services::{Halt, Surroundings};
use crate::run::workspace_name::NamedWorkspace;
use crate::{Claim, Store, StoreError};

/// Keyed by a file's path on the host, with a named workspace's mark in place of its path, or by [`all_names`] or [`one_name`].
pub(super) const LABELS: &str = "file_labels";
/// The labels of staged writes, under the id of their run or review, followed by a key of [`LABELS`].
pub(super) const STAGED: &str = "staged_file_labels";
/// The [`Activity`] under the empty key, and under each child's id, where it can write.
pub(super) const ACTIVITY: &str = "file_activity";
/// Tenants that share a file share what is known about it.
pub(super) const EVERYONE: &str = "";

pub(super) const FORMAT: u32 = 1;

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

    /// For labels that must be stored even if the run's time is up.
    pub fn lock_regardless(self) -> Result<Claim, StoreError> {
        lock_regardless(self.store(), EVERYONE, LABELS)
    }

    /// The store, for writes that fail once the lock is lost.
    pub fn store_under(self, held: &Claim) -> Arc<dyn Store> {
        held.fence.around(&self.0.shared.archive.store)
    }

    pub fn has_lost(self, claim: &Claim) -> bool {
        claim.fence.confirm(self.store()) == Err(StoreError::Conflict)
    }

    pub fn workspace(self) -> Option<&'a NamedWorkspace> {
        self.0.shared.named_workspace.as_ref()
    }

    pub fn key(self, path: &NormalPath) -> String {
        let Some(on_host) = self.0.shared.boundary.host_path(path.as_str()) else {
            return path.as_str().to_owned();
        };
        let by_path = on_host.to_string_lossy().trim_end_matches('/').to_owned();
        self.workspace().and_then(|workspace| workspace.by_name(&by_path)).unwrap_or(by_path)
    }

    /// Converts a key of either table between its two forms.
    fn converted(
        self,
        table: &str,
        key: &str,
        convert: fn(&NamedWorkspace, &str) -> Option<String>,
    ) -> Option<String> {
        let workspace = self.workspace()?;
        let (id, key) = key.split_at_checked(if table == STAGED { self.0.staged_id.len() } else { 0 })?;
        Some(id.to_owned() + &convert(workspace, key)?)
    }

    /// In a named workspace, the key that a process which was not told the name has for the same file.
    /// Its labels count too.
    fn by_path(self, table: &str, key: &str) -> Option<String> {
        self.converted(table, key, NamedWorkspace::by_path)
    }

    /// The keys to write. On another machine the same path may be another file, so there a key by
    /// path is only kept up, and never begun.
    fn keys_to_write(self, table: &str, key: &str) -> Result<Vec<String>, StoreError> {
        let mut keys = vec![key.to_owned()];
        if let Some(by_path) = self.by_path(table, key)
            && (self.0.shared.has_one_machine || self.store().get(EVERYONE, table, &by_path)?.is_some())
        {
            keys.push(by_path);
        }
        Ok(keys)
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
        let mut keys = self.stored_keys(LABELS, prefix)?;
        if self.0.stages_writes {
            keys.extend(self.staged_keys(prefix)?);
        }
        Ok(keys)
    }

    pub fn staged_keys(self, prefix: &str) -> Result<Vec<String>, StoreError> {
        let keys = self.stored_keys(STAGED, &self.staged_key(prefix))?;
        Ok(keys.iter().filter_map(|key| key.strip_prefix(&self.0.staged_id)).map(str::to_owned).collect())
    }

    pub fn stored_keys(self, table: &str, prefix: &str) -> Result<BTreeSet<String>, StoreError> {
        let mut keys = self.store().keys(EVERYONE, table, prefix)?;
        if let Some(prefix) = self.by_path(table, prefix) {
            keys.extend(self.store().keys(EVERYONE, table, &prefix)?);
        }
        let by_name = |key: String| self.converted(table, &key, NamedWorkspace::by_name).unwrap_or(key);
        Ok(keys.into_iter().map(by_name).collect())
    }

    pub fn stored(self, table: &str, key: &str) -> Result<Provenance, StoreError> {
        let mut labels = self.read(table, key)?;
        if let Some(by_path) = self.by_path(table, key) {
            labels.join(&self.read(table, &by_path)?);
        }
        Ok(labels)
    }

    fn read(self, table: &str, key: &str) -> Result<Provenance, StoreError> {
        self.store().get(EVERYONE, table, key)?.map_or(Ok(Provenance::new()), |text| decode(&text))
    }

    pub fn set(self, held: &Claim, table: &str, key: &str, labels: &Provenance) -> Result<(), StoreError> {
        let text = if labels.is_empty() { None } else { Some(encode(labels)?) };
        let (store, keys) = (self.store_under(held), self.keys_to_write(table, key)?);
        keys.iter().try_for_each(|key| store.set(EVERYONE, table, key, text.as_deref()))
    }

    /// Adds to a key's labels, and takes none away.
    pub fn raise(self, held: &Claim, table: &str, key: &str, added: &Provenance) -> Result<(), Halt> {
        self.0.check_time()?;
        Ok(self.raise_regardless(held, table, key, added)?)
    }

    fn raise_regardless(
        self,
        held: &Claim,
        table: &str,
        key: &str,
        added: &Provenance,
    ) -> Result<(), StoreError> {
        for key in self.keys_to_write(table, key)? {
            let before = self.read(table, &key)?;
            let mut after = before.clone();
            after.join(added);
            if after != before {
                self.store_under(held).set(EVERYONE, table, &key, Some(&encode(&after)?))?;
            }
        }
        Ok(())
    }

    /// For a writer that lost the lock while it wrote. Another may have lowered these labels, in the
    /// belief that its own data came last.
    pub fn raise_again<'k>(
        self,
        lost: Claim,
        mut labels: impl Iterator<Item = (&'k String, &'k Provenance)>,
    ) -> Result<(), StoreError> {
        drop(lost);
        let held = self.lock_regardless()?;
        labels.try_for_each(|(key, labels)| self.raise_regardless(&held, LABELS, key, labels))
    }

    pub fn activity(self) -> Result<Activity, StoreError> {
        self.store()
            .get(EVERYONE, ACTIVITY, "")?
            .map_or(Ok(Activity::default()), |text| parse_versioned(&text, FORMAT))
    }

    /// Makes every read that is under way start again, and lets `change` edit the list of children.
    pub fn alert_readers(self, held: &Claim, change: impl FnOnce(&mut Vec<Child>)) -> Result<(), StoreError> {
        let mut activity = self.activity()?;
        (activity.format, activity.changes) = (FORMAT, activity.changes.wrapping_add(1));
        change(&mut activity.children);
        activity.secret_children += u64::from(activity.children.iter().any(|child| child.labels.has(SECRET)));
        self.store_under(held).set(EVERYONE, ACTIVITY, "", Some(&encode(&activity)?))
    }
}
