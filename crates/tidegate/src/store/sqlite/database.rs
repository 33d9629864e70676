//! Connecting to the database: for writing, on a disk that is full, or on one that is read-only.

use std::fmt::Write;
use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OpenFlags, Transaction, TransactionBehavior, ffi};

use crate::store::StoreError;

const VERSION: u32 = 1;
/// How long to wait for another process's write.
const BUSY_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct Database {
    pub connection: Connection,
    /// Whether commits are synced at present. Only those that precede a mutation need to be.
    syncing: bool,
}

/// How a connection shares the database.
#[derive(Clone, Copy)]
pub(super) enum Access {
    Shared,
    /// It needs no file for shared memory, and so no free space, but keeps every other process out.
    Alone,
    /// A read-only folder with no log, so nobody is writing.
    Frozen,
    /// A read-only folder with a log, but without the log's index.
    FrozenWithLog,
    /// A read-only view of a folder that others may be writing.
    Watching,
}

impl Database {
    /// Gives an empty file its tables. One that has them is left as it is.
    pub fn create(path: &Path) -> Result<(), StoreError> {
        let connection = connect(path, Access::Shared).map_err(explain)?;
        if version(&connection)? != 0 {
            return Ok(());
        }
        let create = format!(
            "PRAGMA auto_vacuum = INCREMENTAL; BEGIN IMMEDIATE; {} PRAGMA user_version = {VERSION}; COMMIT;",
            include_str!("schema.sql")
        );
        connection.execute_batch(&create).map_err(explain)
    }

    pub fn open(path: &Path, access: Access) -> Result<Self, StoreError> {
        let connection = connect(path, access).map_err(explain)?;
        match version(&connection)? {
            0 => return Err(emptied()),
            found if found > VERSION => return Err(StoreError::Newer { found, supported: VERSION }),
            _ => {}
        }
        if matches!(access, Access::Shared) {
            // On macOS a plain fsync leaves the data in the drive's cache. Elsewhere `fullfsync` does nothing.
            let settings = "PRAGMA fullfsync = ON; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; \
                            PRAGMA foreign_keys = ON;";
            connection.execute_batch(settings).map_err(explain)?;
            // The first read makes the file for shared memory, which may be what a full disk refuses.
            version(&connection)?;
        }
        Ok(Self { connection, syncing: true })
    }

    pub fn write<T>(
        &mut self,
        durable: bool,
        write: impl FnOnce(&Transaction<'_>) -> rusqlite::Result<T>,
    ) -> rusqlite::Result<T> {
        if self.syncing != durable {
            self.connection.pragma_update(None, "synchronous", if durable { "FULL" } else { "NORMAL" })?;
            self.syncing = durable;
        }
        let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let value = write(&transaction)?;
        transaction.commit().map(|()| value)
    }

    /// Gives unused pages back to the disk, a few at a time, since moving them takes room in the log.
    pub fn shrink(&self) -> rusqlite::Result<()> {
        const PAGES: u32 = 32;
        let mut unused = u32::MAX;
        loop {
            self.connection.pragma(None, "wal_checkpoint", "TRUNCATE", |_| Ok(()))?;
            match self.connection.pragma_query_value(None, "freelist_count", |row| row.get(0))? {
                now if now > 0 && now < unused => unused = now,
                _ => return Ok(()),
            }
            self.connection.pragma(None, "incremental_vacuum", PAGES, |_| Ok(()))?;
        }
    }
}

fn connect(path: &Path, access: Access) -> rusqlite::Result<Connection> {
    let mut address = String::from("file:");
    for byte in path.as_os_str().as_encoded_bytes() {
        let _ = write!(address, "%{byte:02x}");
    }
    address += match access {
        Access::Shared | Access::Alone => "?mode=rw",
        Access::Frozen => "?mode=ro&immutable=1",
        Access::FrozenWithLog => "?mode=ro&vfs=unix-none",
        Access::Watching => "?mode=ro",
    };
    let connection = Connection::open_with_flags(address, OpenFlags::default())?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    if matches!(access, Access::Alone | Access::FrozenWithLog) {
        connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE;")?;
    }
    Ok(connection)
}

fn version(connection: &Connection) -> Result<u32, StoreError> {
    connection.pragma_query_value(None, "user_version", |row| row.get(0)).map_err(explain)
}

/// Starting again without a word would strip every file of its labels.
pub(super) fn emptied() -> StoreError {
    StoreError::Damaged("state.db is missing or empty, though the folder has been used".into())
}

pub(super) fn explain(error: rusqlite::Error) -> StoreError {
    match error.sqlite_error().map(|error| (error.code, error.extended_code.get())) {
        Some((ErrorCode::DiskFull, _) | (_, ffi::SQLITE_IOERR_SHMSIZE)) => StoreError::Full,
        Some((ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase, _)) => {
            StoreError::Damaged(error.to_string())
        }
        _ => StoreError::Unavailable(error.to_string()),
    }
}
