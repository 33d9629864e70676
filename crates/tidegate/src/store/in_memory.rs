//! A store that lasts as long as the process.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Bound;
use std::sync::{Arc, Mutex};

use super::{Batch, Claim, Store, StoreError};
use crate::threads::lock;

/// A [`Store`] in the process's memory, for tests and for hosts that want journals and no files.
/// Clones share their contents.
#[derive(Clone, Debug, Default)]
pub struct InMemoryStore(Arc<Mutex<HashMap<String, Tenant>>>);

#[derive(Debug, Default)]
struct Tenant {
    runs: HashMap<String, StoredRun>,
    created: u64,
    claimed: HashSet<String>,
    tables: HashMap<String, Table>,
}

#[derive(Debug)]
struct StoredRun {
    order: u64,
    head: String,
    records: Vec<String>,
}

#[derive(Debug, Default)]
struct Table {
    entries: BTreeMap<String, String>,
    bytes: usize,
}

impl InMemoryStore {
    /// An empty store.
    pub fn new() -> Self {
        Self::default()
    }

    fn change<T>(&self, tenant: &str, change: impl FnOnce(&mut Tenant) -> T) -> T {
        change(lock(&self.0).entry(tenant.to_owned()).or_default())
    }

    fn read<T: Default>(
        &self,
        tenant: &str,
        read: impl FnOnce(&Tenant) -> Option<T>,
    ) -> Result<T, StoreError> {
        Ok(lock(&self.0).get(tenant).and_then(read).unwrap_or_default())
    }
}

impl Store for InMemoryStore {
    fn append(&self, tenant: &str, run: &str, batch: &Batch<'_>) -> Result<(), StoreError> {
        self.change(tenant, |tenant| {
            if tenant.runs.get(run).map_or(0, |run| run.records.len() as u64) != batch.at {
                return Err(StoreError::Conflict);
            }
            tenant.created += 1;
            let fresh = StoredRun { order: tenant.created, head: String::new(), records: Vec::new() };
            let run = tenant.runs.entry(run.to_owned()).or_insert(fresh);
            batch.head.clone_into(&mut run.head);
            run.records.extend_from_slice(batch.records);
            Ok(())
        })
    }

    fn load(&self, tenant: &str, run: &str) -> Result<Option<(String, Vec<String>)>, StoreError> {
        self.read(tenant, |tenant| {
            Some(tenant.runs.get(run).map(|run| (run.head.clone(), run.records.clone())))
        })
    }

    fn head(&self, tenant: &str, run: &str) -> Result<Option<String>, StoreError> {
        self.read(tenant, |tenant| Some(tenant.runs.get(run).map(|run| run.head.clone())))
    }

    fn heads(&self, tenant: &str) -> Result<Vec<String>, StoreError> {
        self.read(tenant, |tenant| {
            let mut runs: Vec<_> = tenant.runs.values().collect();
            runs.sort_by_key(|run| run.order);
            Some(runs.into_iter().map(|run| run.head.clone()).collect())
        })
    }

    fn remove(&self, tenant: &str, run: &str) -> Result<(), StoreError> {
        self.change(tenant, |tenant| tenant.runs.remove(run));
        Ok(())
    }

    fn claim(&self, tenant: &str, run: &str) -> Result<Option<Claim>, StoreError> {
        let free = self.change(tenant, |tenant| tenant.claimed.insert(run.to_owned()));
        Ok(free.then(|| {
            Claim::new(Held { store: self.clone(), tenant: tenant.to_owned(), run: run.to_owned() })
        }))
    }

    fn get(&self, tenant: &str, table: &str, key: &str) -> Result<Option<String>, StoreError> {
        self.read(tenant, |tenant| Some(tenant.tables.get(table)?.entries.get(key).cloned()))
    }

    fn set(&self, tenant: &str, table: &str, key: &str, value: Option<&str>) -> Result<(), StoreError> {
        self.update(tenant, table, key, &mut |_| value.map(str::to_owned))
    }

    fn update(
        &self,
        tenant: &str,
        table: &str,
        key: &str,
        change: &mut dyn FnMut(Option<&str>) -> Option<String>,
    ) -> Result<(), StoreError> {
        self.change(tenant, |tenant| {
            let table = tenant.tables.entry(table.to_owned()).or_default();
            let value = change(table.entries.get(key).map(String::as_str));
            if let Some(old) = table.entries.remove(key) {
                table.bytes -= key.len() + old.len();
            }
            if let Some(value) = value {
                table.bytes += key.len() + value.len();
                table.entries.insert(key.to_owned(), value);
            }
        });
        Ok(())
    }

    fn keys(&self, tenant: &str, table: &str, prefix: &str) -> Result<Vec<String>, StoreError> {
        self.read(tenant, |tenant| {
            let from = tenant
                .tables
                .get(table)?
                .entries
                .range::<str, _>((Bound::Included(prefix), Bound::Unbounded));
            Some(from.map(|(key, _)| key).take_while(|key| key.starts_with(prefix)).cloned().collect())
        })
    }

    fn size(&self, tenant: &str, table: &str) -> Result<u64, StoreError> {
        self.read(tenant, |tenant| Some(tenant.tables.get(table)?.bytes as u64))
    }
}

struct Held {
    store: InMemoryStore,
    tenant: String,
    run: String,
}

impl Drop for Held {
    fn drop(&mut self) {
        self.store.change(&self.tenant, |tenant| tenant.claimed.remove(&self.run));
    }
}
