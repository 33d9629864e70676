//! Putting staged work on the disk.
//!
//! Everything is checked before anything is changed. Each step is atomic, and a path that is
//! already as it should be is passed over, so an apply that was killed is finished by another.

use tidegate_capability::NormalPath;

use super::StageError;
use super::bounds::check_time;
use super::overlay::{After, Entry, Overlay, on_disk};
use super::record::Before;
use crate::Cancellation;
use crate::boundary::effects::Shared;
use crate::boundary::effects::files::{Fault, Kind, Tree, child, digest, parent};

/// A path that is not yet as the run left it.
struct Pending<'a> {
    path: &'a NormalPath,
    now: Before,
    after: &'a After,
}

impl After {
    fn is(&self, state: &Before) -> bool {
        match (self, state) {
            (Self::Absent, Before::Absent) | (Self::Folder, Before::Folder) => true,
            (Self::Link { target }, Before::Link { target: old }) => target == old,
            (Self::File { content, mode, .. }, Before::File { sha256, mode: old }) => {
                mode.zip(*old).is_none_or(|(mode, old)| mode == old)
                    && digest(&mut content.as_slice(), || None).is_ok_and(|own| own == *sha256)
            }
            _ => false,
        }
    }

    /// Whether `state` must be removed first: only a file can take another's place in one step.
    fn displaces(&self, state: &Before) -> bool {
        match self {
            Self::Absent => false,
            Self::Folder => matches!(state, Before::File { .. } | Before::Link { .. }),
            Self::File { .. } => *state == Before::Folder,
            Self::Link { .. } => *state != Before::Absent,
        }
    }
}

pub(super) fn disk_error(path: &NormalPath) -> impl Fn(Fault) -> StageError {
    move |fault| match fault {
        Fault::Link => StageError::Conflict(path.to_string()),
        Fault::Refused(reason) => StageError::Refused { path: path.to_string(), reason },
        Fault::Limit(limit) => StageError::Stopped { limit, begun: false },
        other => StageError::Disk { path: path.to_string(), reason: other.to_string() },
    }
}

impl Overlay {
    /// The entries that differ from what the run found, each folder before its contents.
    pub(super) fn changes(&self) -> impl Iterator<Item = (&NormalPath, &Entry)> {
        self.entries.iter().filter(|(_, entry)| !entry.after.is(&entry.before))
    }

    /// Folders are left out: leave to write a file implies those that lead to it.
    pub fn changed_files(&self) -> impl Iterator<Item = &NormalPath> {
        let is_folder = |entry: &Entry| {
            matches!((&entry.before, &entry.after), (_, After::Folder) | (Before::Folder, After::Absent))
        };
        self.changes().filter(move |(_, entry)| !is_folder(entry)).map(|(path, _)| path)
    }

    pub fn paths(&self) -> Vec<String> {
        self.changes().map(|(path, _)| path.to_string()).collect()
    }

    /// The paths that no apply has reached. One that was killed leaves the others on the disk.
    pub fn unapplied_paths(&self) -> Vec<String> {
        let is_reached = |path: &NormalPath, entry: &Entry| {
            on_disk(&self.disk, path, &Cancellation::default()).is_ok_and(|now| entry.after.is(&now))
        };
        let unapplied = self.changes().filter(|(path, entry)| !is_reached(path, entry));
        unapplied.map(|(path, _)| path.to_string()).collect()
    }

    pub fn apply(
        &mut self,
        boundary: &Shared,
        signal: &Cancellation,
        is_kept: bool,
    ) -> Result<Vec<String>, StageError> {
        let mut pending = Vec::new();
        for (path, entry) in self.changes() {
            check_time(signal).map_err(disk_error(path))?;
            pending.extend(self.check(path, entry, boundary, signal)?);
        }
        let mut disk = self.disk.clone();
        let go_on = || match signal.limit().filter(|_| is_kept) {
            Some(limit) => Err(StageError::Stopped { limit, begun: true }),
            None => Ok(()),
        };
        // Removals come last unless they make room, so that a failure never loses a moved file.
        let (early, late): (Vec<_>, Vec<_>) = pending
            .iter()
            .rev()
            .filter(|step| matches!(step.after, After::Absent) || step.after.displaces(&step.now))
            .partition(|step| self.is_displaced(step.path));
        early.into_iter().try_for_each(|step| go_on().and_then(|()| step.remove(&mut disk)))?;
        for Pending { path, after, .. } in &pending {
            go_on()?;
            match after {
                After::Absent => Ok(()),
                After::Folder => disk.make_folder(path),
                After::Link { target } => disk.make_link(path, target),
                // What came from the disk is about to be removed from it, so its copy must outlast a power cut.
                After::File { content, mode, inherited } => {
                    disk.install(path, content, *mode, *inherited > 0)
                }
            }
            .map_err(disk_error(path))?;
        }
        late.into_iter().try_for_each(|step| go_on().and_then(|()| step.remove(&mut disk)))?;
        let paths = self.paths();
        self.clear();
        Ok(paths)
    }

    /// Whether `path` is, or is within, something that gives way to another kind of thing.
    fn is_displaced(&self, path: &NormalPath) -> bool {
        std::iter::successors(Some(path.clone()), parent)
            .any(|path| self.entries.get(&path).is_some_and(|entry| entry.after.displaces(&entry.before)))
    }

    fn check<'a>(
        &self,
        path: &'a NormalPath,
        entry: &'a Entry,
        boundary: &Shared,
        signal: &Cancellation,
    ) -> Result<Option<Pending<'a>>, StageError> {
        let finding = || match &entry.after {
            After::File { content, inherited, .. } => boundary.scanner.scan_from(content, *inherited),
            _ => None,
        };
        let as_link =
            || boundary.floor.refuses_link(path).filter(|_| matches!(entry.after, After::Link { .. }));
        if let Some(reason) = boundary
            .floor
            .refuses_write(path)
            .or_else(as_link)
            .or_else(|| Some(finding()?.refusal("what the run wrote")))
        {
            return Err(StageError::Refused { path: path.to_string(), reason });
        }
        let now = match on_disk(&self.disk, path, signal) {
            Err(Fault::Link) if self.is_displaced(path) => Before::Absent,
            now => now.map_err(disk_error(path))?,
        };
        if entry.after.is(&now) {
            return Ok(None);
        }
        let half_done = now == Before::Absent && entry.after.displaces(&entry.before);
        if !entry.before.holds(&now) && !half_done
            || !self.surroundings_hold(path, &now).map_err(disk_error(path))?
        {
            return Err(StageError::Conflict(path.to_string()));
        }
        Ok(Some(Pending { path, now, after: &entry.after }))
    }

    /// Whether a folder that is to go has gained nothing, and what is to come still has its folder.
    fn surroundings_hold(&self, path: &NormalPath, now: &Before) -> Result<bool, Fault> {
        match (now, parent(path)) {
            (Before::Folder, _) => {
                let is_staged =
                    |name: &str| child(path, name).is_ok_and(|path| self.entries.contains_key(&path));
                Ok(self.disk.list(path)?.iter().all(|(name, _)| is_staged(name)))
            }
            (Before::Absent, Some(folder)) if !self.entries.contains_key(&folder) => {
                Ok(self.disk.find(&folder)?.is_some_and(|status| status.kind == Kind::Folder))
            }
            _ => Ok(true),
        }
    }
}

impl Pending<'_> {
    fn remove(&self, disk: &mut impl Tree) -> Result<(), StageError> {
        if self.now == Before::Folder { disk.remove_folder(self.path) } else { disk.remove_file(self.path) }
            .map_err(disk_error(self.path))
    }
}
