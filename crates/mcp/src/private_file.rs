//! Small versioned JSON files that only their owner can read, and that are replaced whole.

#![expect(
    clippy::disallowed_methods,
    reason = "these files are the host's own, in folders closed to scripts"
)]

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use sha2::{Digest, Sha256};

const VERSION: u32 = 1;

#[derive(Clone)]
pub(crate) struct PrivateFile(pub PathBuf);

/// A short name for `text` that is safe in a path.
pub(crate) fn digest(text: &str) -> String {
    Sha256::digest(text).iter().take(16).map(|byte| format!("{byte:02x}")).collect()
}

/// `content`, which must be an object, as JSON with a version.
pub(crate) fn versioned(content: &impl Serialize) -> Result<String, String> {
    let mut value = serde_json::to_value(content).map_err(|error| error.to_string())?;
    value["version"] = VERSION.into();
    Ok(value.to_string())
}

pub(crate) fn from_versioned<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    // The parser's words are left out, since they can quote a token.
    let value = serde_json::from_slice::<Value>(bytes).ok().filter(|value| value["version"] == VERSION);
    let content = value.and_then(|value| serde_json::from_value(value).ok());
    content.ok_or_else(|| "it is damaged, or from a later Tidegate".to_owned())
}

impl PrivateFile {
    pub fn read<T: DeserializeOwned>(&self) -> Result<Option<T>, String> {
        let bytes = match fs::read(&self.0) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            read => read.map_err(|error| self.failure(&error))?,
        };
        from_versioned(&bytes).map(Some).map_err(|problem| self.failure(&problem))
    }

    /// `content` is written as an object.
    pub fn write(&self, content: &impl Serialize) -> Result<(), String> {
        let write = || -> io::Result<()> {
            let text = versioned(content).map_err(io::Error::other)?;
            let draft = self.0.with_added_extension(std::process::id().to_string());
            let mut file = create(&draft)?;
            file.write_all(text.as_bytes())?;
            file.sync_all()?;
            fs::rename(draft, &self.0)
        };
        write().map_err(|error| self.failure(&error))
    }

    /// Whether there was a file to remove.
    pub fn remove(&self) -> Result<bool, String> {
        match fs::remove_file(&self.0) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            removed => removed.map(|()| true).map_err(|error| self.failure(&error)),
        }
    }

    /// Keeps out others who ask for the lock, until what it gives is dropped.
    pub fn lock(&self) -> Result<File, String> {
        let file = create(&self.0.with_extension("lock"));
        file.and_then(|file| file.lock().map(|()| file)).map_err(|error| self.failure(&error))
    }

    fn failure(&self, problem: &dyn std::fmt::Display) -> String {
        format!("{}: {problem}", self.0.display())
    }
}

fn create(path: &Path) -> io::Result<File> {
    DirBuilder::new().recursive(true).mode(0o700).create(path.parent().unwrap_or(path))?;
    OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(path)
}
