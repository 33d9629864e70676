//! The store behind a state folder.

mod database;
mod folder;
mod index;

use std::path::Path;
use std::sync::{Arc, Mutex};

use rusqlite::{Connection, OptionalExtension, Transaction, params};

use self::database::{Access, Database, emptied, explain};
use self::folder::Folder;
use super::{Batch, Claim, Place, Search, Store, StoreError};
use crate::threads::{close_before_fork, delay_fork, lock};

/// A [`Store`] in SQLite, which several processes may share. Only its owner can read its files.
pub(crate) struct SqliteStore {
    folder: Folder,
    key: Vec<u8>,
    /// Empty after a fork, and while the disk is too full to connect.
    database: Arc<Mutex<Option<Database>>>,
}

impl SqliteStore {
    /// Opens the state in `folder`, and creates it if there is none.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, StoreError> {
        let _no_fork = delay_fork();
        let folder = Folder::open(folder.as_ref())?;
        let (key, database) = folder.exclusively(|| {
            // The key is made last, so it shows that there once was a database.
            let key = match folder.key()? {
                Some(_) if !folder.has_database() => return Err(emptied()),
                Some(key) => key,
                None if folder.is_read_only() => Vec::new(),
                None => Database::create(&folder.create_database()?).and_then(|()| folder.create_key())?,
            };
            folder.reserve_space();
            match Database::open(&folder.database(), folder.access()) {
                Err(StoreError::Full) => Ok((key, None)),
                opened => {
                    let mut database = opened?;
                    // Without an index, searches are only slower.
                    let _ = folder.check_writable().map(|()| index::create(&mut database));
                    Ok((key, Some(database)))
                }
            }
        })?;
        let database = Arc::new(Mutex::new(database));
        close_before_fork(&database);
        Ok(Self { folder, key, database })
    }

    pub(crate) fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// The key for journals when the host supplies none. It is kept beside the database.
    pub(crate) fn key(&self) -> &[u8] {
        &self.key
    }

    /// Works on the connection. If the disk is too full to make one, `last_resort` may say how to do without.
    fn connected<T>(
        &self,
        last_resort: Option<Access>,
        work: impl FnOnce(&mut Database) -> rusqlite::Result<T>,
    ) -> Result<T, StoreError> {
        let _no_fork = delay_fork();
        let mut slot = lock(&self.database);
        if let Some(database) = &mut *slot {
            return work(database).map_err(explain);
        }
        let path = self.folder.database();
        match (Database::open(&path, self.folder.access()), last_resort) {
            (Err(StoreError::Full), Some(access)) => work(&mut Database::open(&path, access)?),
            (opened, _) => work(slot.insert(opened?)),
        }
        .map_err(explain)
    }

    fn read<T>(&self, read: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, StoreError> {
        self.connected(Some(Access::Alone), |database| read(&database.connection))
    }

    fn column(&self, select: &str, values: impl rusqlite::Params) -> Result<Vec<String>, StoreError> {
        self.read(|connection| connection.prepare(select)?.query_map(values, |row| row.get(0))?.collect())
    }

    fn write<T>(
        &self,
        durable: bool,
        write: impl FnOnce(&Transaction<'_>) -> rusqlite::Result<T>,
    ) -> Result<T, StoreError> {
        self.folder.check_writable()?;
        self.connected(None, |database| database.write(durable, write))
    }
}

/// For copying all that it holds.
#[cfg(feature = "postgres")]
impl SqliteStore {
    pub(crate) fn tenants(&self) -> Result<Vec<String>, StoreError> {
        self.column("SELECT tenant FROM runs UNION SELECT tenant FROM sizes", [])
    }

    pub(crate) fn tables(&self, tenant: &str) -> Result<Vec<String>, StoreError> {
        self.column("SELECT table_name FROM sizes WHERE tenant = ?1", [tenant])
    }

    /// Oldest first.
    pub(crate) fn run_ids(&self, tenant: &str) -> Result<Vec<String>, StoreError> {
        self.column("SELECT id FROM runs WHERE tenant = ?1 ORDER BY number", [tenant])
    }
}

impl Drop for SqliteStore {
    fn drop(&mut self) {
        let _no_fork = delay_fork();
        *lock(&self.database) = None;
    }
}

impl std::fmt::Debug for SqliteStore {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SqliteStore").field("folder", &self.folder()).finish_non_exhaustive()
    }
}

fn get_entry(connection: &Connection, place: [&str; 3]) -> rusqlite::Result<Option<String>> {
    let select = "SELECT value FROM entries WHERE tenant = ?1 AND table_name = ?2 AND key = ?3";
    connection.prepare_cached(select)?.query_row(place, |row| row.get(0)).optional()
}

fn set_entry(transaction: &Transaction<'_>, place: [&str; 3], value: Option<&str>) -> rusqlite::Result<()> {
    let delete = "DELETE FROM entries WHERE tenant = ?1 AND table_name = ?2 AND key = ?3";
    transaction.prepare_cached(delete)?.execute(place)?;
    if let Some(value) = value {
        let ([tenant, table, key], insert) = (place, "INSERT INTO entries VALUES (?1, ?2, ?3, ?4)");
        transaction.prepare_cached(insert)?.execute([tenant, table, key, value])?;
    }
    Ok(())
}

impl Store for SqliteStore {
    fn append(&self, tenant: &str, run: &str, batch: &Batch<'_>) -> Result<(), StoreError> {
        let at = i64::try_from(batch.at).map_err(|_| StoreError::Conflict)?;
        let appended = self.write(batch.durable, |transaction| {
            let advance = if at == 0 {
                "INSERT INTO runs (tenant, id, length, head) VALUES (?1, ?2, ?3 + ?4, ?5)
                 ON CONFLICT DO NOTHING RETURNING number"
            } else {
                "UPDATE runs SET length = ?3 + ?4, head = ?5
                 WHERE tenant = ?1 AND id = ?2 AND length = ?3 RETURNING number"
            };
            let values = params![tenant, run, at, batch.records.len() as i64, batch.head];
            let number = transaction.prepare_cached(advance)?.query_row(values, |row| row.get::<_, i64>(0));
            let Some(number) = number.optional()? else { return Ok(false) };
            let mut insert = transaction.prepare_cached("INSERT INTO records VALUES (?1, ?2, ?3)")?;
            for (position, record) in (at..).zip(batch.records) {
                insert.execute(params![number, position, record])?;
            }
            Ok(true)
        })?;
        if appended { Ok(()) } else { Err(StoreError::Conflict) }
    }

    fn load(&self, tenant: &str, run: &str) -> Result<Option<(String, Vec<String>)>, StoreError> {
        self.read(|connection| {
            let snapshot = connection.unchecked_transaction()?;
            let find = "SELECT number, head FROM runs WHERE tenant = ?1 AND id = ?2";
            let found = snapshot
                .prepare_cached(find)?
                .query_row([tenant, run], |row| Ok((row.get::<_, i64>(0)?, row.get(1)?)));
            let Some((number, head)) = found.optional()? else { return Ok(None) };
            let mut select =
                snapshot.prepare_cached("SELECT record FROM records WHERE run = ?1 ORDER BY position")?;
            let records = select.query_map([number], |row| row.get(0))?.collect::<Result<_, _>>()?;
            Ok(Some((head, records)))
        })
    }

    fn head(&self, tenant: &str, run: &str) -> Result<Option<String>, StoreError> {
        let select = "SELECT head FROM runs WHERE tenant = ?1 AND id = ?2";
        self.read(|connection| {
            connection.prepare_cached(select)?.query_row([tenant, run], |row| row.get(0)).optional()
        })
    }

    fn heads(&self, tenant: &str) -> Result<Vec<String>, StoreError> {
        self.column("SELECT head FROM runs WHERE tenant = ?1 ORDER BY number", [tenant])
    }

    fn search(&self, tenant: &str, search: &Search) -> Result<Vec<(Place, String)>, StoreError> {
        let found = self.read(|connection| index::search(connection, tenant, search))?;
        found.map_or_else(|| search.scan(self, tenant), Ok)
    }

    fn remove(&self, tenant: &str, run: &str) -> Result<(), StoreError> {
        let delete = "DELETE FROM runs WHERE tenant = ?1 AND id = ?2";
        let delete = || self.write(false, |transaction| transaction.execute(delete, [tenant, run]).map(drop));
        if !self.folder.is_short_of_space() {
            match delete() {
                Err(StoreError::Full) => {}
                deleted => return deleted,
            }
        }
        // Even a deletion is written to the log first.
        self.folder.release_space();
        let shrink = || self.connected(None, |database| database.shrink());
        // Whether the file shrinks or not, what counts is that the run goes.
        let _ = shrink();
        delete().inspect(|()| drop(shrink()))
    }

    fn claim(&self, tenant: &str, run: &str) -> Result<Option<Claim>, StoreError> {
        self.folder.claim(tenant, run)
    }

    fn get(&self, tenant: &str, table: &str, key: &str) -> Result<Option<String>, StoreError> {
        self.read(|connection| get_entry(connection, [tenant, table, key]))
    }

    fn set(&self, tenant: &str, table: &str, key: &str, value: Option<&str>) -> Result<(), StoreError> {
        self.write(true, |transaction| set_entry(transaction, [tenant, table, key], value))
    }

    fn update(
        &self,
        tenant: &str,
        table: &str,
        key: &str,
        change: &mut dyn FnMut(Option<&str>) -> Option<String>,
    ) -> Result<(), StoreError> {
        self.write(true, |transaction| {
            let old = get_entry(transaction, [tenant, table, key])?;
            let new = change(old.as_deref());
            if new == old { Ok(()) } else { set_entry(transaction, [tenant, table, key], new.as_deref()) }
        })
    }

    fn keys(&self, tenant: &str, table: &str, prefix: &str) -> Result<Vec<String>, StoreError> {
        let select =
            "SELECT key FROM entries WHERE tenant = ?1 AND table_name = ?2 AND key >= ?3 ORDER BY key";
        self.read(|connection| {
            let mut select = connection.prepare_cached(select)?;
            let keys = select.query_map([tenant, table, prefix], |row| row.get::<_, String>(0))?;
            keys.take_while(|key| key.as_ref().map_or(true, |key| key.starts_with(prefix))).collect()
        })
    }

    fn size(&self, tenant: &str, table: &str) -> Result<u64, StoreError> {
        let select = "SELECT bytes FROM sizes WHERE tenant = ?1 AND table_name = ?2";
        let bytes = self.read(|connection| {
            connection
                .prepare_cached(select)?
                .query_row([tenant, table], |row| row.get::<_, i64>(0))
                .optional()
        })?;
        Ok(bytes.map_or(0, i64::unsigned_abs))
    }
}
