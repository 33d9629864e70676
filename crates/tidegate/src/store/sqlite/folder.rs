//! The state folder's own files: the database, the journal key and the locks of live runs.
#![allow(clippy::disallowed_methods, reason = "this module owns the state folder")]

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use tidegate_capability::hex;

use crate::store::{Claim, StoreError};

const KEY_BYTES: usize = 32;

#[derive(Debug)]
pub(super) struct Folder(PathBuf);

impl Folder {
    pub(super) fn create(path: &Path) -> Result<Self, StoreError> {
        let made = DirBuilder::new().recursive(true).mode(0o700).create(path.join("locks"));
        made.and_then(|()| fs::canonicalize(path)).map(Self).map_err(|error| failure(path, &error))
    }

    pub(super) fn path(&self) -> &Path {
        &self.0
    }

    /// Creates the database's file first, since SQLite gives its side files the same permissions.
    pub(super) fn database(&self) -> Result<PathBuf, StoreError> {
        let path = self.0.join("state.db");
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
        let path = self.0.join("locks").join("setup");
        let file = private().open(&path).and_then(|file| file.lock().map(|()| file));
        let _held = Locked { file: file.map_err(|error| failure(&path, &error))?, remove: None };
        work()
    }

    /// The folder's key, made on first use. The caller holds the setup lock.
    pub(super) fn key(&self) -> Result<Vec<u8>, StoreError> {
        let path = self.0.join("key");
        let load = || {
            let mut file = private().open(&path)?;
            let mut key = Vec::new();
            file.read_to_end(&mut key)?;
            if key.is_empty() {
                key.resize(KEY_BYTES, 0);
                getrandom::fill(&mut key).map_err(|error| io::Error::other(error.to_string()))?;
                file.write_all(&key)?;
                file.sync_all()?;
                File::open(&self.0)?.sync_all()?;
            }
            Ok(key)
        };
        load().map_err(|error| failure(&path, &error))
    }

    /// The operating system releases the lock when its process dies, however that happens.
    pub(super) fn claim(&self, tenant: &str, run: &str) -> Result<Option<Claim>, StoreError> {
        let name = Sha256::new().chain_update(tenant).chain_update([0]).chain_update(run).finalize();
        let path = self.0.join("locks").join(hex(&name[..16]));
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
