//! The upper layer, and keeping it in step with the staged writes.
//!
//! No child is running while this code looks at it, and no symlink in it is followed.

#![expect(clippy::disallowed_methods, reason = "the layer lies outside every root")]

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use rustix::fs::{CWD, FileType, Mode, lremovexattr, mknodat};
use tidegate_capability::NormalPath;

use super::scratch::{Scratch, remove};
use crate::boundary::effects::files::{Disk, Fault, Kind, Tree, child, parent};
use crate::boundary::effects::outcome::interruption;
use crate::boundary::effects::process::sandbox::mounts::Mount;
use crate::boundary::effects::process::sandbox::survey::{Access, Survey};
use crate::boundary::effects::staging::{After, Entry, Overlay};
use crate::boundary::effects::{Context, Shared};

/// Set by overlayfs on a folder that was removed and made again, and so hides the lower one.
pub(super) const OPAQUE: &str = "user.overlay.opaque";

#[derive(Debug)]
pub(in crate::boundary::effects) struct Layer {
    scratch: Scratch,
    /// The roots, in the order of their numbered folders.
    roots: Vec<NormalPath>,
    /// What the layer held when the child started, apart from caches.
    pub(super) laid: BTreeMap<NormalPath, Laid>,
    /// The folders that children have used as caches, which stay from one child to the next.
    pub(super) caches: BTreeSet<NormalPath>,
    /// The size of their files.
    pub(super) cached_bytes: u64,
}

#[derive(Debug)]
pub(super) struct Laid {
    /// The time of the staged entry that it shows. What is only a copy of the disk has none.
    pub entry: Option<f64>,
    pub state: State,
}

/// Enough of a file's status to tell that it has changed.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum State {
    Folder,
    Other([i64; 6]),
}

impl State {
    pub fn of(found: &Metadata) -> Self {
        let (identity, size) = (found.ino() as i64, found.size() as i64);
        match found.is_dir() {
            true => Self::Folder,
            false => Self::Other([
                identity,
                size,
                found.mtime(),
                found.mtime_nsec(),
                found.ctime(),
                found.ctime_nsec(),
            ]),
        }
    }
}

impl Layer {
    pub(super) fn new(boundary: &Shared) -> Result<Self, Fault> {
        let scratch = Scratch::new(boundary)?;
        let roots: Vec<_> = boundary.roots.iter().map(|root| root.at.clone()).collect();
        for number in 0..roots.len() {
            for part in ["lower", "upper", "merged"] {
                fs::create_dir_all(scratch.path.join(format!("{number}/{part}")))?;
            }
        }
        Ok(Self { scratch, roots, laid: BTreeMap::new(), caches: BTreeSet::new(), cached_bytes: 0 })
    }

    /// Whether `mount` must come from the overlay, and not straight from the disk.
    pub(in crate::boundary::effects::process) fn serves(mount: &Mount<'_>) -> bool {
        mount.node.access == Access::Write || mount.node.access == Access::Read && mount.node.is_staged
    }

    pub(super) fn folder(&self) -> &Path {
        &self.scratch.path
    }

    /// Where the overlay shows `path`, once it is mounted.
    pub(in crate::boundary::effects::process) fn merged(&self, path: &NormalPath) -> PathBuf {
        self.place("merged", path)
    }

    pub(super) fn upper(&self, path: &NormalPath) -> PathBuf {
        self.place("upper", path)
    }

    fn place(&self, part: &str, path: &NormalPath) -> PathBuf {
        let found =
            self.roots.iter().enumerate().find_map(|(number, root)| Some((number, path.below(root)?)));
        let (number, rest) = found.unwrap_or((self.roots.len(), ""));
        self.scratch.path.join(format!("{number}/{part}/{rest}"))
    }

    /// Makes it hold the staged writes, the caches and the sources of `mounts`, and nothing else.
    pub(super) fn prepare(
        &mut self,
        overlay: &Overlay,
        survey: &Survey,
        mounts: &[Mount<'_>],
        boundary: &Shared,
        context: &dyn Context,
    ) -> Result<(), Fault> {
        let mut earlier = std::mem::take(&mut self.laid);
        earlier.retain(|path, laid| {
            laid.entry.is_some() && laid.entry == overlay.entry(path).map(|entry| entry.time)
        });
        for (number, root) in self.roots.clone().iter().enumerate() {
            // A volatile mount leaves a mark here that would refuse the next.
            let work = self.scratch.path.join(format!("{number}/work"));
            remove(&work).and_then(|()| fs::create_dir(&work))?;
            self.tidy(root, &earlier, survey)?;
        }
        for (path, entry) in overlay.staged() {
            if let Some(limit) = interruption(context) {
                return Err(Fault::Limit(limit));
            }
            // What was below a removed folder has gone with it.
            let folder = parent(path).filter(|folder| is_folder(survey, folder));
            if let Some(folder) = folder {
                self.make_folder(&folder, survey)?;
                self.lay(path, entry, earlier.get(path), survey, &boundary.disk)?;
            }
        }
        // Mounts from the overlay are made by path. With their source here, a symlink that is swapped in
        // on the disk can't redirect them.
        for Mount { path, node } in mounts.iter().filter(|mount| Self::serves(mount)) {
            if node.status.kind == Kind::Folder {
                self.make_folder(path, survey)?;
            } else if let Some(folder) = parent(path).filter(|_| !self.laid.contains_key(path)) {
                self.make_folder(&folder, survey)?;
                let (mut file, status) = boundary.disk.open_any(path)?;
                write(&self.upper(path), &mut file, status.mode, status.modified)?;
                self.note(path, None)?;
            }
        }
        Ok(())
    }

    /// Removes what would hide the disk without being staged. Says whether `folder` is still needed.
    fn tidy(
        &mut self,
        folder: &NormalPath,
        kept: &BTreeMap<NormalPath, Laid>,
        survey: &Survey,
    ) -> Result<bool, Fault> {
        // Whatever it hid has been staged as removed. It fails where it was never set.
        let _ = lremovexattr(self.upper(folder), OPAQUE);
        let mut is_needed = false;
        for entry in self.upper(folder).read_dir()? {
            let entry = entry?;
            let path = child(folder, &entry.file_name().to_string_lossy())?;
            let stays = self.caches.contains(&path)
                || if entry.file_type()?.is_dir() {
                    is_folder(survey, &path) && self.tidy(&path, kept, survey)?
                } else {
                    kept.contains_key(&path)
                };
            if !stays {
                remove(&entry.path())?;
            }
            is_needed |= stays;
        }
        Ok(is_needed)
    }

    fn lay(
        &mut self,
        path: &NormalPath,
        entry: &Entry,
        earlier: Option<&Laid>,
        survey: &Survey,
        disk: &Disk,
    ) -> Result<(), Fault> {
        let place = self.upper(path);
        let is_there =
            |laid: &Laid| place.symlink_metadata().is_ok_and(|found| State::of(&found) == laid.state);
        match &entry.after {
            After::Folder => return self.make_folder(path, survey),
            _ if earlier.is_some_and(is_there) => {}
            After::File { content, mode, .. } => {
                write(&place, &mut &content[..], mode.unwrap_or(0o644), entry.time)?
            }
            After::Link { target } => {
                remove(&place).and_then(|()| std::os::unix::fs::symlink(target, &place))?
            }
            // Where the disk has nothing to hide, overlayfs may list the mark itself.
            After::Absent if !matches!(disk.find(path), Ok(Some(_))) => return Ok(remove(&place)?),
            After::Absent => {
                remove(&place)?;
                mknodat(CWD, &place, FileType::CharacterDevice, Mode::empty(), 0)?;
            }
        }
        self.note(path, Some(entry.time))
    }

    /// With the folders above it. The overlay takes a folder's permissions from here.
    fn make_folder(&mut self, path: &NormalPath, survey: &Survey) -> Result<(), Fault> {
        if self.laid.contains_key(path) {
            return Ok(());
        }
        if let Some(above) = parent(path).filter(|_| !self.roots.contains(path)) {
            self.make_folder(&above, survey)?;
        }
        let place = self.upper(path);
        if !place.symlink_metadata().is_ok_and(|found| found.is_dir()) {
            remove(&place).and_then(|()| fs::create_dir(&place))?;
        }
        let mode = survey.get(path).map_or(0o755, |node| node.status.mode);
        fs::set_permissions(&place, Permissions::from_mode(mode | 0o700))?;
        self.note(path, None)
    }

    /// Takes down what the layer now has at `path`.
    pub(super) fn note(&mut self, path: &NormalPath, entry: Option<f64>) -> Result<(), Fault> {
        let state = State::of(&self.upper(path).symlink_metadata()?);
        self.laid.insert(path.clone(), Laid { entry, state });
        Ok(())
    }
}

fn is_folder(survey: &Survey, path: &NormalPath) -> bool {
    survey.get(path).is_some_and(|node| node.below.is_some())
}

fn write(place: &Path, content: &mut dyn Read, mode: u32, modified: f64) -> io::Result<()> {
    remove(place)?;
    let mut file = File::create_new(place)?;
    io::copy(content, &mut file)?;
    file.set_modified(UNIX_EPOCH + Duration::try_from_secs_f64(modified).unwrap_or_default())?;
    file.set_permissions(Permissions::from_mode(mode))
}
