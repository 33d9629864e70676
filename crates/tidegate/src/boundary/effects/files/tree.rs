//! What the disk and the staging overlay have in common.

use std::io::{self, Read, Seek};

use rustix::io::Errno;
use tidegate_capability::{Limit, NormalPath, WriteMode};
use tidegate_vm::machine::EffectError;

/// Files and folders. No method follows a symlink: one that meets a link where it needs a folder or a
/// file's content answers [`Fault::Link`].
pub(in crate::boundary::effects) trait Tree {
    fn status(&self, path: &NormalPath) -> Result<Status, Fault>;
    fn open(&self, path: &NormalPath) -> Result<Box<dyn Content + '_>, Fault>;
    fn read_link(&self, path: &NormalPath) -> Result<String, Fault>;
    /// In no particular order.
    fn list(&self, folder: &NormalPath) -> Result<Vec<(String, Kind)>, Fault>;
    fn write(&mut self, path: &NormalPath, content: &[u8], mode: WriteMode) -> Result<(), Fault>;
    fn make_folder(&mut self, path: &NormalPath) -> Result<(), Fault>;
    fn remove_file(&mut self, path: &NormalPath) -> Result<(), Fault>;
    fn remove_folder(&mut self, path: &NormalPath) -> Result<(), Fault>;
    /// `below` is all that `from` holds, each folder before its contents.
    fn rename(&mut self, from: &NormalPath, to: &NormalPath, below: &[String]) -> Result<(), Fault>;

    /// Whether [`note_read`](Self::note_read) would keep a read of `path`, which is then worth a digest.
    fn notes_read(&self, _path: &NormalPath) -> bool {
        false
    }

    /// The script has been given the file at `path`, whose content has this digest.
    fn note_read(&self, _path: &NormalPath, _sha256: String) {}

    /// Notes a read of a whole file, if that is wanted.
    fn note_content(&self, path: &NormalPath, mut content: &[u8]) {
        if self.notes_read(path)
            && let Ok(sha256) = super::digest(&mut content, || None)
        {
            self.note_read(path, sha256);
        }
    }

    /// The status of `path`, if anything is there.
    fn find(&self, path: &NormalPath) -> Result<Option<Status>, Fault> {
        match self.status(path) {
            Err(Fault::Os(Errno::NOENT | Errno::NOTDIR)) => Ok(None),
            found => found.map(Some),
        }
    }
}

pub(in crate::boundary::effects) trait Content: Read + Seek {}

impl<T: Read + Seek> Content for T {}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::boundary::effects) enum Kind {
    File,
    Folder,
    Link,
    /// A FIFO, socket or device.
    Other,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::boundary::effects) struct Status {
    pub kind: Kind,
    pub size: u64,
    /// The permission bits.
    pub mode: u32,
    /// The device and inode.
    pub identity: (u64, u64),
    /// How many names the file has.
    pub names: u64,
    /// Seconds since the epoch.
    pub modified: f64,
    pub accessed: f64,
    pub changed: f64,
}

#[derive(Debug)]
pub(in crate::boundary::effects) enum Fault {
    Os(Errno),
    Link,
    Refused(String),
    Limit(Limit),
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::File => "file",
            Self::Folder => "dir",
            Self::Link => "symlink",
            Self::Other => "other",
        }
    }
}

impl Status {
    pub fn is_hard_link(&self) -> bool {
        self.kind == Kind::File && self.names > 1
    }

    #[cfg(target_os = "linux")]
    pub fn differs_from(&self, other: &Self) -> bool {
        let facts = |status: &Self| (status.kind, status.identity, status.size, status.names, status.changed);
        facts(self) != facts(other)
    }

    /// Passes only a file whose content belongs to this one path.
    pub fn expect_file(&self) -> Result<(), Fault> {
        if self.is_hard_link() {
            let problem =
                "the file is a hard link, and its other names may be out of bounds; remove it first";
            return Err(Fault::Refused(problem.to_owned()));
        }
        self.expect_content()
    }

    /// Passes any file.
    pub fn expect_content(&self) -> Result<(), Fault> {
        match self.kind {
            Kind::File => Ok(()),
            Kind::Folder => Err(Errno::ISDIR.into()),
            Kind::Link => Err(Fault::Link),
            Kind::Other => {
                Err(Fault::Refused("FIFOs, sockets and devices can't be read or written".to_owned()))
            }
        }
    }
}

impl From<Errno> for Fault {
    fn from(errno: Errno) -> Self {
        Self::Os(errno)
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Os(Errno::from_io_error(&error).unwrap_or(Errno::IO))
    }
}

impl std::fmt::Display for Fault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Os(errno) => f.write_str(&os_error(*errno, "").message),
            Self::Link => f.write_str("a symlink is in the way"),
            Self::Refused(reason) => f.write_str(reason),
            Self::Limit(_) => f.write_str("a limit was reached"),
        }
    }
}

/// The exception that Python raises for `errno`.
pub(in crate::boundary::effects) fn os_error(errno: Errno, filename: &str) -> EffectError {
    let class = match errno {
        Errno::NOENT => "FileNotFoundError",
        Errno::EXIST => "FileExistsError",
        Errno::ISDIR => "IsADirectoryError",
        Errno::NOTDIR => "NotADirectoryError",
        Errno::ACCESS | Errno::PERM => "PermissionError",
        _ => "OSError",
    };
    let described = io::Error::from(errno).to_string();
    let message = described.split(" (os error").next().unwrap_or_default();
    EffectError {
        errno: Some(errno.raw_os_error()),
        filename: Some(filename.to_owned()),
        ..EffectError::new(class, message)
    }
}

/// The folder that holds `path`; none for the workspace.
pub(in crate::boundary::effects) fn parent(path: &NormalPath) -> Option<NormalPath> {
    path.segments().next().and_then(|_| path.join("..").ok())
}

pub(in crate::boundary::effects) fn child(folder: &NormalPath, name: &str) -> Result<NormalPath, Fault> {
    folder.join(name).map_err(|_| Errno::NAMETOOLONG.into())
}
