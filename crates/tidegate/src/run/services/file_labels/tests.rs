//! A writer that is paused at the one moment that no real server can be made to choose.

#![expect(clippy::disallowed_methods, reason = "the test looks at the file that the script writes")]

use std::path::PathBuf;

use super::table::{EVERYONE, LABELS};
use crate::store::{Fence, id_of};
use crate::{Batch, Claim, InMemoryStore, Policy, Runtime, Store, StoreError, Tool};

/// Once `file` is there, the lock on labels turns out to have gone to a writer that cleared them.
struct Overtaken {
    inner: InMemoryStore,
    file: PathBuf,
}

impl Store for Overtaken {
    fn claim(&self, tenant: &str, name: &str) -> Result<Option<Claim>, StoreError> {
        let mut claim = self.inner.claim(tenant, name)?;
        let is_lease = name == id_of(&["table", LABELS]) && !self.file.exists();
        claim.iter_mut().filter(|_| is_lease).for_each(|claim| claim.fence = Fence(vec![1]));
        Ok(claim)
    }

    fn confirm(&self, _: &Fence) -> Result<(), StoreError> {
        if !self.file.exists() {
            return Ok(());
        }
        self.keys(EVERYONE, LABELS, "")?.iter().try_for_each(|key| self.set(EVERYONE, LABELS, key, None))?;
        self.set("", "test", "overtaken", Some("")).and(Err(StoreError::Conflict))
    }

    fn append(&self, tenant: &str, run: &str, batch: &Batch<'_>) -> Result<(), StoreError> {
        self.inner.append(tenant, run, batch)
    }

    fn load(&self, tenant: &str, run: &str) -> Result<Option<(String, Vec<String>)>, StoreError> {
        self.inner.load(tenant, run)
    }

    fn heads(&self, tenant: &str) -> Result<Vec<String>, StoreError> {
        self.inner.heads(tenant)
    }

    fn remove(&self, tenant: &str, run: &str) -> Result<(), StoreError> {
        self.inner.remove(tenant, run)
    }

    fn get(&self, tenant: &str, table: &str, key: &str) -> Result<Option<String>, StoreError> {
        self.inner.get(tenant, table, key)
    }

    fn set(&self, tenant: &str, table: &str, key: &str, value: Option<&str>) -> Result<(), StoreError> {
        self.inner.set(tenant, table, key, value)
    }

    fn keys(&self, tenant: &str, table: &str, prefix: &str) -> Result<Vec<String>, StoreError> {
        self.inner.keys(tenant, table, prefix)
    }

    fn size(&self, tenant: &str, table: &str) -> Result<u64, StoreError> {
        self.inner.size(tenant, table)
    }
}

#[test]
fn a_writer_that_lost_the_lock_while_it_wrote_labels_the_file_again() {
    for writes in ["direct", "staged"] {
        let policy = format!(
            "version = 1\nfs.writes = '{writes}'\n[[allow]]\ncapability = ['fs.read', 'tool.invoke']\n\
             [[allow]]\ncapability = 'fs.write'\naccepts_untrusted = ['content']"
        );
        let (workspace, inner) = (tempfile::tempdir().unwrap(), InMemoryStore::new());
        let store = Overtaken { inner: inner.clone(), file: workspace.path().join("a") };
        let builder =
            Runtime::builder().policy(Policy::from_toml(&policy).unwrap()).workspace(workspace.path());
        let runtime = builder.tool(Tool::new("fetch", |_| Ok("text"))).store(store).build().unwrap();
        assert_eq!(runtime.run("write_file('a', fetch())").error(), None);
        assert!(inner.get("", "test", "overtaken").unwrap().is_some());
        assert_eq!(runtime.run("read_file('a')").labels(), ["untrusted"], "{writes}");
    }
}
