//! A private temporary folder, which goes with its owner, or after a kill, when the next is made.

#![expect(clippy::disallowed_methods, reason = "it lies outside every root")]

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{XattrFlags, fsetxattr, fstatfs};
use rustix::process::geteuid;
use tidegate_capability::hex;

use crate::boundary::effects::Shared;
use crate::boundary::effects::files::Fault;
use crate::boundary::roots::real_path;

const OVERLAYFS: u32 = 0x794c_7630;

#[derive(Debug)]
pub(super) struct Scratch {
    pub path: PathBuf,
    /// Locked for as long as the folder is in use.
    _handle: File,
    /// A forked process leaves its parent's folder alone.
    process: u32,
}

/// The folders that may hold this user's scratch folders, in order of preference.
pub(in crate::boundary::effects::process) fn scratch_folders() -> Vec<PathBuf> {
    let places = [std::env::temp_dir(), "/var/tmp".into(), "/dev/shm".into()];
    let name = format!("tidegate-{}", geteuid().as_raw());
    places.iter().map(|place| real_path(place).join(&name)).collect()
}

impl Scratch {
    pub fn new(boundary: &Shared) -> Result<Self, Fault> {
        let mut places = scratch_folders();
        places.retain(|place| place.to_str().is_some() && boundary.roots.script_path(place).is_none());
        places.iter().find_map(|place| Self::within(place).ok()).ok_or_else(|| {
            let problem = "no temporary folder can hold staged writes; set TMPDIR to one outside the workspace, on a \
                           file system with extended attributes other than overlayfs";
            Fault::Refused(problem.to_owned())
        })
    }

    fn within(place: &Path) -> io::Result<Self> {
        match DirBuilder::new().mode(0o700).create(place) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error),
            _ => {}
        }
        let found = place.symlink_metadata()?;
        if !found.is_dir() || found.uid() != geteuid().as_raw() || found.mode() & 0o077 != 0 {
            return Err(ErrorKind::PermissionDenied.into());
        }
        // While this is held, no folder here is between being made and being locked.
        let all = File::open(place)?;
        all.lock()?;
        if fstatfs(&all)?.f_type as u32 == OVERLAYFS {
            return Err(ErrorKind::Unsupported.into());
        }
        fsetxattr(&all, "user.tidegate", b"", XattrFlags::empty())?;
        let unlocked =
            |path: PathBuf| Some((File::open(&path).ok().filter(|held| held.try_lock().is_ok())?, path));
        let abandoned: Vec<_> =
            place.read_dir()?.flatten().filter_map(|entry| unlocked(entry.path())).collect();
        let path = place.join(hex(&getrandom::u64().map_err(|_| ErrorKind::Other)?.to_be_bytes()));
        fs::create_dir(&path)?;
        let handle = File::open(&path)?;
        handle.lock()?;
        all.unlock()?;
        for (_held, path) in abandoned {
            // Whoever comes next tries again.
            let _ = remove(&path);
        }
        Ok(Self { path, _handle: handle, process: std::process::id() })
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if self.process == std::process::id() {
            // What is left goes when the next one is made.
            let _ = remove(&self.path);
        }
    }
}

/// Removes whatever is at `path`, even below folders that a child or overlayfs has closed to their owner.
pub(super) fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Ok(found) if found.is_dir() => fs::remove_dir_all(path).or_else(|_| {
            let mut closed = vec![path.to_owned()];
            while let Some(folder) = closed.pop() {
                fs::set_permissions(&folder, Permissions::from_mode(0o700))?;
                let entries = folder.read_dir()?.flatten();
                let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
                closed.extend(folders.map(|entry| entry.path()));
            }
            fs::remove_dir_all(path)
        }),
        _ => fs::remove_file(path),
    }
}
