//! The store behind a state folder.

mod folder;

use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OptionalExtension, Transaction, TransactionBehavior, params};

use self::folder::Folder;
use super::{Batch, Claim, Store, StoreError};
use crate::threads::lock;

const VERSION: u32 = 1;
/// How long to wait for another process's write.
const BUSY_TIMEOUT: Duration = Duration::from_secs(10);

/// A [`Store`] in SQLite, which several processes may share. Only its owner can read its files.
pub(crate) struct SqliteStore {
    folder: Folder,
    key: Vec<u8>,
    database: Mutex<Database>,
}

struct Database {
    connection: Connection,
    /// Whether commits are synced at present. Only those that precede a mutation need to be.
    syncing: bool,
}

impl SqliteStore {
    /// Opens the state in `folder`, and creates it if there is none.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, StoreError> {
        let folder = Folder::create(folder.as_ref())?;
        let (key, connection) = folder.exclusively(|| Ok((folder.key()?, connect(&folder.database()?)?)))?;
        Ok(Self { folder, key, database: Mutex::new(Database { connection, syncing: true }) })
    }

    pub(crate) fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// The key for journals when the host supplies none. It is kept beside the database.
    pub(crate) fn key(&self) -> &[u8] {
        &self.key
    }

    fn read<T>(&self, read: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, StoreError> {
        read(&lock(&self.database).connection).map_err(explain)
    }

    fn write<T>(
        &self,
        durable: bool,
        write: impl FnOnce(&Transaction<'_>) -> rusqlite::Result<T>,
    ) -> Result<T, StoreError> {
        let database = &mut *lock(&self.database);
        let commit = || {
            if database.syncing != durable {
                database.connection.pragma_update(
                    None,
                    "synchronous",
                    if durable { "FULL" } else { "NORMAL" },
                )?;
                database.syncing = durable;
            }
            let transaction =
                database.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let value = write(&transaction)?;
            transaction.commit().map(|()| value)
        };
        commit().map_err(explain)
    }
}

impl std::fmt::Debug for SqliteStore {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SqliteStore").field("folder", &self.folder()).finish_non_exhaustive()
    }
}

fn connect(path: &Path) -> Result<Connection, StoreError> {
    let connection = Connection::open(path).map_err(explain)?;
    connection.busy_timeout(BUSY_TIMEOUT).map_err(explain)?;
    let found: u32 =
        connection.pragma_query_value(None, "user_version", |row| row.get(0)).map_err(explain)?;
    if found > VERSION {
        return Err(StoreError::Newer { found, supported: VERSION });
    }
    let settings = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;";
    connection.execute_batch(settings).map_err(explain)?;
    if found == 0 {
        let schema = include_str!("schema.sql");
        let create = format!("BEGIN IMMEDIATE; {schema} PRAGMA user_version = {VERSION}; COMMIT;");
        connection.execute_batch(&create).map_err(explain)?;
    }
    Ok(connection)
}

fn explain(error: rusqlite::Error) -> StoreError {
    match error.sqlite_error_code() {
        Some(ErrorCode::DiskFull) => StoreError::Full,
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => StoreError::Damaged(error.to_string()),
        _ => StoreError::Unavailable(error.to_string()),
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
            let found =
                snapshot.query_row(find, [tenant, run], |row| Ok((row.get::<_, i64>(0)?, row.get(1)?)));
            let Some((number, head)) = found.optional()? else { return Ok(None) };
            let mut select =
                snapshot.prepare("SELECT record FROM records WHERE run = ?1 ORDER BY position")?;
            let records = select.query_map([number], |row| row.get(0))?.collect::<Result<_, _>>()?;
            Ok(Some((head, records)))
        })
    }

    fn heads(&self, tenant: &str) -> Result<Vec<String>, StoreError> {
        self.read(|connection| {
            let mut select = connection.prepare("SELECT head FROM runs WHERE tenant = ?1 ORDER BY number")?;
            select.query_map([tenant], |row| row.get(0))?.collect()
        })
    }

    fn remove(&self, tenant: &str, run: &str) -> Result<(), StoreError> {
        let delete = "DELETE FROM runs WHERE tenant = ?1 AND id = ?2";
        self.write(false, |transaction| transaction.execute(delete, [tenant, run]).map(drop))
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
