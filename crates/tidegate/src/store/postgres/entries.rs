//! The entries of tables.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::time::Instant;

use sha2::{Digest, Sha256};
use tidegate_capability::hex;

use super::link::{Statement, Values, column};
use super::{PostgresStore, stamp};
use crate::store::StoreError;
use crate::threads::lock;

/// The bytes of a key that are indexed. An index can't hold a long one.
const INDEXED: usize = 512;

const GET: &str =
    "SELECT value, stamp FROM tidegate.entries WHERE tenant = $1 AND table_name = $2 AND place = $3";

/// Names one entry.
#[derive(Clone, Copy, Hash)]
pub(super) struct Entry<'a> {
    pub tenant: &'a str,
    pub table: &'a str,
    pub key: &'a str,
}

impl Entry<'_> {
    fn place(self) -> Vec<u8> {
        match self.key.as_bytes().split_at_checked(INDEXED) {
            Some((start, rest)) if !rest.is_empty() => {
                [start, hex(&Sha256::digest(rest)).as_bytes()].concat()
            }
            _ => self.key.into(),
        }
    }

    fn lookup(self) -> Statement {
        Statement::new(GET, values![self.tenant.to_owned(), self.table.to_owned(), self.place()])
    }
}

impl PostgresStore {
    pub(super) fn get_entry(&self, entry: Entry<'_>) -> Result<Option<String>, StoreError> {
        Ok(self.link.run(entry.lookup())?.first_column()?.pop())
    }

    pub(super) fn set_entry(&self, entry: Entry<'_>, value: Option<&str>) -> Result<(), StoreError> {
        let values = self.to_write(entry, value.map(str::to_owned))?;
        self.link.run(Statement::new("SELECT tidegate.put($1, $2, $3, $4, $5, $6, $7)", values)).map(drop)
    }

    /// Writes only if the entry is still as it was read, and otherwise starts again. Locking the row
    /// instead would let a process that is paused in `change` hold up every other.
    pub(super) fn update_entry(
        &self,
        entry: Entry<'_>,
        change: &mut dyn FnMut(Option<&str>) -> Option<String>,
    ) -> Result<(), StoreError> {
        let (reactor, began) = (self.link.reactor()?, Instant::now());
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(entry) as usize;
        let _turn = lock(&reactor.turns[hash % reactor.turns.len()]);
        let left = || self.link.address.wait.saturating_sub(began.elapsed());
        loop {
            let row = self.link.run(entry.lookup().within(left()))?.rows.pop();
            let old: Option<String> = row.as_ref().map(|row| column(row, 0)).transpose()?;
            let seen: Option<i64> = row.as_ref().map(|row| column(row, 1)).transpose()?;
            let new = change(old.as_deref());
            if new == old {
                return Ok(());
            }
            let mut values = self.to_write(entry, new)?;
            values.push(Box::new(seen));
            let swap = Statement::new("SELECT tidegate.swap($1, $2, $3, $4, $5, $6, $7, $8)", values);
            let answer = self.link.run(swap.within(left()))?;
            let was_repeated = answer.was_repeated;
            if column(&answer.one()?, 0)? {
                return Ok(());
            }
            // The first try may be what changed the entry, and the change must not be made twice.
            if was_repeated {
                return Err(StoreError::Unavailable("the connection broke in the middle of a write".into()));
            }
        }
    }

    pub(super) fn entry_keys(
        &self,
        tenant: &str,
        table: &str,
        prefix: &str,
    ) -> Result<Vec<String>, StoreError> {
        let select = "SELECT key FROM tidegate.entries
            WHERE tenant = $1 AND table_name = $2 AND place >= $3 AND place < $4 ORDER BY key";
        let from = prefix.as_bytes()[..prefix.len().min(INDEXED)].to_vec();
        // UTF-8 never has this byte.
        let to = [&from[..], &[0xff]].concat();
        let keys =
            self.link.run(Statement::new(select, values![tenant.to_owned(), table.to_owned(), from, to]))?;
        let keys =
            keys.first_column::<Vec<u8>>()?.into_iter().filter(|key| key.starts_with(prefix.as_bytes()));
        keys.map(|key| String::from_utf8(key).map_err(|error| StoreError::Damaged(error.to_string())))
            .collect()
    }

    fn to_write(&self, entry: Entry<'_>, value: Option<String>) -> Result<Values, StoreError> {
        let (tenant, table, key) = (entry.tenant.to_owned(), entry.table.to_owned(), Vec::from(entry.key));
        Ok(values![self.fence.0.clone(), tenant, table, entry.place(), key, value, stamp()?])
    }
}
