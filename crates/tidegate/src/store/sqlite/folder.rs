//! The state folder's own files: the database, the journal key, the locks and a reserve of space.
#![allow(clippy::disallowed_methods, reason = "this module owns the state folder")]

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{FallocateFlags, fallocate, statvfs};
use sha2::{Digest, Sha256};
use tidegate_capability::hex;

use super::database::Access;
use crate::store::{Claim, StoreError};

const KEY_BYTES: usize = 32;
/// The space that is set aside for pruning on a full disk: twice what the database's log usually grows to.
const RESERVE_BYTES: u64 = 8 << 20;

#[derive(Debug)]
pub(super) struct Folder {
    path: PathBuf,
    read_only: bool,
}

impl Folder {
    /// Creates the folder if there is none. One that can't be written can still be read.
    pub(super) fn open(given: &Path) -> Result<Self, StoreError> {
        use io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem};

        let locks = given.join("locks");
        let made = DirBuilder::new().recursive(true).mode(0o700).create(&locks);
        let read_only = match made.and_then(|()| private().open(locks.join("setup"))) {
            Ok(_) => false,
            Err(error)
                if matches!(error.kind(), PermissionDenied | ReadOnlyFilesystem)
                    && given.join("state.db").is_file() =>
            {
                true
            }
            Err(error) => return Err(failure(given, &error)),
        };
        Ok(Self { path: fs::canonicalize(given).map_err(|error| failure(given, &error))?, read_only })
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn is_read_only(&self) -> bool {
        self.read_only
    }

    pub(super) fn check_writable(&self) -> Result<(), StoreError> {
        match self.read_only {
            true => Err(StoreError::Unavailable(format!("{} is read-only", self.path.display()))),
            false => Ok(()),
        }
    }

    pub(super) fn database(&self) -> PathBuf {
        self.path.join("state.db")
    }

    pub(super) fn has_database(&self) -> bool {
        self.length_of("state.db") > 0
    }

    /// How to connect to the database.
    pub(super) fn access(&self) -> Access {
        let has = |name| self.path.join(name).exists();
        match (self.read_only, has("state.db-wal"), has("state.db-shm")) {
            (false, ..) => Access::Shared,
            (true, false, _) => Access::Frozen,
            (true, true, false) => Access::FrozenWithLog,
            (true, true, true) => Access::Watching,
        }
    }

    /// Creates the database's file first, since SQLite gives its side files the same permissions.
    pub(super) fn create_database(&self) -> Result<PathBuf, StoreError> {
        let path = self.database();
        // Only a new file is opened: closing a descriptor would drop this process's SQLite locks.
        match private().create_new(true).open(&path) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(failure(&path, &error)),
            _ => Ok(path),
        }
    }

    /// Keeps other processes out while the folder is being set up.
    pub(super) fn exclusively<T>(
        &self,
        work: impl FnOnce() -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        if self.read_only {
            return work();
        }
        let path = self.path.join("locks").join("setup");
        let file = private().open(&path).and_then(|file| file.lock().map(|()| file));
        let _held = Locked { file: file.map_err(|error| failure(&path, &error))?, remove: None };
        work()
    }

    /// The folder's key, if it has one yet.
    pub(super) fn key(&self) -> Result<Option<Vec<u8>>, StoreError> {
        let path = self.path.join("key");
        match fs::read(&path) {
            Ok(key) => Ok(Some(key).filter(|key| !key.is_empty())),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(failure(&path, &error)),
        }
    }

    /// The caller holds the setup lock.
    pub(super) fn create_key(&self) -> Result<Vec<u8>, StoreError> {
        let path = self.path.join("key");
        let create = || {
            let (mut file, mut key) = (private().open(&path)?, vec![0; KEY_BYTES]);
            getrandom::fill(&mut key).map_err(|error| io::Error::other(error.to_string()))?;
            file.write_all(&key)?;
            file.sync_all()?;
            File::open(&self.path)?.sync_all().map(|()| key)
        };
        create().map_err(|error| failure(&path, &error))
    }

    /// Sets space aside in a file, up to a quarter of what is free. Runs work just as well without it.
    pub(super) fn reserve_space(&self) {
        let reserved = self.length_of("reserve");
        let wanted = RESERVE_BYTES.min(self.free_space().saturating_add(reserved) / 4);
        if reserved < wanted
            && !self.read_only
            && let Ok(file) = private().open(self.path.join("reserve"))
        {
            let _ = fallocate(file, FallocateFlags::empty(), 0, wanted);
        }
    }

    pub(super) fn release_space(&self) {
        // It may have been released already.
        let _ = fs::remove_file(self.path.join("reserve"));
    }

    /// Whether the disk is nearly full, or was when the reserve was released.
    pub(super) fn is_short_of_space(&self) -> bool {
        self.free_space() < 2 * RESERVE_BYTES
    }

    fn free_space(&self) -> u64 {
        statvfs(&self.path).map_or(u64::MAX, |disk| disk.f_bavail.saturating_mul(disk.f_frsize))
    }

    fn length_of(&self, name: &str) -> u64 {
        fs::metadata(self.path.join(name)).map_or(0, |file| file.len())
    }

    /// The operating system releases the lock when its process dies, however that happens.
    pub(super) fn claim(&self, tenant: &str, run: &str) -> Result<Option<Claim>, StoreError> {
        self.check_writable()?;
        let name = Sha256::new().chain_update(tenant).chain_update([0]).chain_update(run).finalize();
        let path = self.path.join("locks").join(hex(&name[..16]));
        loop {
            let file = private().open(&path).map_err(|error| failure(&path, &error))?;
            match file.try_lock() {
                // Its last holder removed it after we had opened it, so locking it keeps nobody out.
                Ok(()) if file.metadata().map_err(|error| failure(&path, &error))?.nlink() == 0 => {}
                Ok(()) => return Ok(Some(Claim::new(Locked { file, remove: Some(path) }))),
                Err(TryLockError::WouldBlock) => return Ok(None),
                Err(TryLockError::Error(error)) => return Err(failure(&path, &error)),
            }
        }
    }
}

/// A lock on a file, which is removed while the lock is still held.
struct Locked {
    file: File,
    remove: Option<PathBuf>,
}

impl Drop for Locked {
    fn drop(&mut self) {
        if let Some(path) = &self.remove {
            let _ = fs::remove_file(path);
        }
        // Closing isn't enough: a child between fork and exec shares the descriptor.
        let _ = self.file.unlock();
    }
}

fn private() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.read(true).write(true).create(true).mode(0o600);
    options
}

fn failure(path: &Path, error: &io::Error) -> StoreError {
    match error.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => StoreError::Full,
        _ => StoreError::Unavailable(format!("{}: {error}", path.display())),
    }
}
