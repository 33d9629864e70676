//! Where a child process can write, and how to tell afterwards what it may have written.
//!
//! It goes by each file's time of last change, which the kernel sets and no program can.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use rustix::io::Errno;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tidegate_capability::NormalPath;

use crate::boundary::effects::files::{Fault, Kind, Status, Tree, child, parent};
use crate::boundary::effects::outcome::{Written, interruption};
use crate::boundary::effects::{Boundary, Context, Shared};

/// A file system's clock may be this many seconds behind, or this coarse.
const SLACK: f64 = 2.0;

/// Where a child can write, and enough of what was there to tell what has changed. It is stored.
#[derive(Serialize, Deserialize)]
pub(crate) struct Reach {
    /// Paths on the host, with all that is below them.
    areas: Vec<PathBuf>,
    /// What last changed before this time is as the child found it.
    since: f64,
    /// Digests of where each folder was, and of the state of all that had changed after `since` already.
    known: BTreeSet<u64>,
}

impl Reach {
    /// Nothing yet. It must be made before the files are looked at.
    pub(super) fn new() -> Self {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        Self { areas: Vec::new(), since: now.as_secs_f64() - SLACK, known: BTreeSet::new() }
    }

    /// Every root, for a child that no sandbox holds.
    pub(super) fn everywhere(boundary: &Shared, context: &dyn Context) -> Result<Self, Fault> {
        let mut reach = Self::new();
        for root in boundary.roots.iter() {
            reach.add_area(boundary, &root.at);
            walk(boundary, context, &root.at, &mut |path, status, _| {
                reach.note(boundary, path, status);
                false
            })?;
        }
        Ok(reach)
    }

    pub(super) fn add_area(&mut self, boundary: &Shared, path: &NormalPath) {
        self.areas.extend(boundary.roots.host_path(path));
    }

    /// Whether [`note`](Self::note) would take down anything of a path with this status.
    #[cfg(target_os = "linux")]
    pub(super) fn notes(&self, status: &Status) -> bool {
        status.kind == Kind::Folder || status.changed >= self.since
    }

    /// Takes down the state of a path in one of the areas.
    pub(super) fn note(&mut self, boundary: &Shared, path: &NormalPath, status: &Status) {
        self.known.extend((status.kind == Kind::Folder).then(|| place_of(boundary, path, status)));
        self.known.extend((status.changed >= self.since).then(|| state_of(boundary, path, status)));
    }

    #[cfg(target_os = "linux")]
    pub(super) fn is_empty(&self) -> bool {
        self.areas.is_empty()
    }

    /// Says that the folder at `from` on the child's machine is at `to` here. What was taken down of
    /// files then matches none, so all that changed after `since` counts as the child's.
    pub fn relocate(&mut self, from: &Path, to: &Path) {
        for area in &mut self.areas {
            if let Ok(rest) = area.strip_prefix(from) {
                *area = to.components().chain(rest.components()).collect();
            }
        }
    }

    /// Whether all of it can be seen from this boundary.
    pub fn is_within(&self, boundary: &Boundary) -> bool {
        self.areas.iter().all(|area| boundary.0.roots.script_path(area).is_some())
    }

    /// Whether the child can write to `path`, or to something below it.
    pub fn overlaps(&self, boundary: &Boundary, path: &NormalPath) -> bool {
        let on_host = boundary.0.roots.host_path(path).unwrap_or_default();
        self.covers(&on_host) || self.areas.iter().any(|area| area.starts_with(&on_host))
    }

    /// Whether the child may have written this file, or named something in this folder.
    pub fn may_have_changed(&self, boundary: &Boundary, path: &NormalPath) -> bool {
        let boundary = &*boundary.0;
        let covered =
            |path: &NormalPath| boundary.roots.host_path(path).is_some_and(|path| self.covers(&path));
        std::iter::successors(Some(path.clone()), parent).take_while(covered).any(|step| {
            match boundary.disk.status(&step) {
                Ok(status) if step == *path => self.has_changed(boundary, &step, &status),
                Ok(status) => self.is_new_folder(boundary, &step, &status),
                // It has gone since it was read.
                Err(_) => true,
            }
        })
    }

    /// All that has changed in the areas, unless some of it can't be looked at now.
    pub fn changes(&self, boundary: &Boundary, context: &dyn Context) -> Option<Written> {
        let (boundary, mut written) = (&*boundary.0, Written::default());
        for area in &self.areas {
            let top = boundary.roots.script_path(area)?;
            let mut visit = |path: &NormalPath, status: &Status, in_new_folder: bool| {
                let is_folder = status.kind == Kind::Folder;
                let is_new = in_new_folder
                    || if is_folder { Self::is_new_folder } else { Self::has_changed }(
                        self, boundary, path, status,
                    );
                if is_new {
                    written.names.push(path.clone());
                    written.files.extend((!is_folder).then(|| path.clone()));
                }
                is_new
            };
            walk(boundary, context, &top, &mut visit).ok()?;
        }
        Some(written)
    }

    fn covers(&self, on_host: &Path) -> bool {
        self.areas.iter().any(|area| on_host.starts_with(area))
    }

    fn has_changed(&self, boundary: &Shared, path: &NormalPath, status: &Status) -> bool {
        status.changed >= self.since && !self.known.contains(&state_of(boundary, path, status))
    }

    /// Moving a folder changes the time of nothing in it.
    fn is_new_folder(&self, boundary: &Shared, path: &NormalPath, status: &Status) -> bool {
        status.changed >= self.since && !self.known.contains(&place_of(boundary, path, status))
    }
}

fn place_of(boundary: &Shared, path: &NormalPath, status: &Status) -> u64 {
    digest(boundary, path, [status.identity.1, 0, 0])
}

fn state_of(boundary: &Shared, path: &NormalPath, status: &Status) -> u64 {
    digest(boundary, path, [status.identity.1, status.size, status.changed.to_bits()])
}

fn digest(boundary: &Shared, path: &NormalPath, facts: [u64; 3]) -> u64 {
    let on_host = boundary.roots.host_path(path).unwrap_or_default();
    let hash = facts.iter().fold(Sha256::new(), |hash, fact| hash.chain_update(fact.to_le_bytes()));
    let hash = hash.chain_update(on_host.as_os_str().as_encoded_bytes()).finalize();
    hash.iter().take(8).fold(0, |number, byte| number << 8 | u64::from(*byte))
}

/// Visits `top` and all below it that a script could read. What `visit` says of a folder is passed on
/// with each thing in it.
fn walk(
    boundary: &Shared,
    context: &dyn Context,
    top: &NormalPath,
    visit: &mut dyn FnMut(&NormalPath, &Status, bool) -> bool,
) -> Result<(), Fault> {
    let mut pending = vec![(top.clone(), false)];
    while let Some((path, inherited)) = pending.pop() {
        if let Some(limit) = interruption(context) {
            return Err(Fault::Limit(limit));
        }
        let mut step = || {
            let status = boundary.disk.status(&path)?;
            let passed_on = visit(&path, &status, inherited);
            if status.kind == Kind::Folder && boundary.floor.refuses_read(&path).is_none() {
                let names = boundary.disk.list(&path)?.into_iter();
                pending.extend(names.filter_map(|(name, _)| Some((child(&path, &name).ok()?, passed_on))));
            }
            Ok(())
        };
        match step() {
            Ok(()) | Err(Fault::Link | Fault::Os(Errno::NOENT | Errno::NOTDIR | Errno::ACCESS)) => {}
            Err(fault) => return Err(fault),
        }
    }
    Ok(())
}
