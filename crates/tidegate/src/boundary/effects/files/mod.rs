//! File effects, over the disk or over staged writes.

mod disk;
mod large;
mod links;
mod packages;
mod reading;
mod tree;
mod writing;

use std::sync::atomic::AtomicUsize;

pub(super) use disk::Disk;
pub(super) use links::resolve;
pub(super) use reading::{digest, read_all};
use rustix::io::Errno;
use tidegate_capability::{Extent, NormalPath, Operation, Target};
use tidegate_vm::machine::Retarget;
pub(super) use tree::{Content, Fault, Kind, Status, Tree, child, os_error, parent};
#[cfg(target_os = "linux")]
pub(super) use {
    disk::{HARD_LINKS_SETTING, statuses},
    packages::Manager,
};

use super::{Context, Outcome, Shared};

/// What one file effect works with.
pub(super) struct Files<'a> {
    pub tree: &'a mut dyn Tree,
    pub boundary: &'a Shared,
    /// The bytes that the run has written so far.
    pub written: &'a AtomicUsize,
    pub context: &'a dyn Context,
}

impl Files<'_> {
    pub fn perform(mut self, operation: &Operation) -> Outcome {
        let (_, Target::Path(path)) = operation.subject() else {
            return Outcome::Refused("this operation has no path".to_owned());
        };
        let outcome = match self.attempt(operation, path) {
            Err(Fault::Link) => self.retarget(operation, path),
            outcome => outcome,
        };
        outcome.unwrap_or_else(|fault| fault.into_outcome(path.as_str()))
    }

    fn attempt(&mut self, operation: &Operation, path: &NormalPath) -> Result<Outcome, Fault> {
        match operation {
            Operation::ReadFile { extent: Extent::Whole, .. } => self.read(path),
            Operation::ReadFile { extent: Extent::UnlessOver(most), .. } => {
                self.read_unless_over(path, *most)
            }
            Operation::ReadFile { extent: Extent::Piece(start, length), .. } => {
                self.read_piece(path, *start, *length)
            }
            Operation::HashFile { .. } => self.hash(path),
            Operation::ListDir { kinds, .. } => self.list(path, *kinds),
            Operation::PathExists { .. } => Ok(Outcome::value(self.status(path, true)?.is_some())),
            Operation::Stat { follow_symlinks, .. } => self.stat(path, *follow_symlinks),
            Operation::OpenForWrite { mode, .. } => self.check_writable(path, *mode),
            Operation::WriteFile { content, mode, .. } => {
                self.write(path, content.as_bytes().unwrap_or_default(), *mode)
            }
            Operation::MakeDir { parents, exist_ok, .. } => self.make_folder(path, *parents, *exist_ok),
            Operation::RemoveFile { .. } => self.remove(path, false),
            Operation::RemoveDir { .. } => self.remove(path, true),
            Operation::Rename { destination, below, .. } => self.rename(path, destination, below),
            _ => Err(Fault::Refused("this is no file operation".to_owned())),
        }
    }

    fn retarget(&self, operation: &Operation, path: &NormalPath) -> Result<Outcome, Fault> {
        let follow_last = match operation {
            Operation::Rename { destination, .. } => {
                let (path, destination) = (path.clone(), destination.clone());
                return Ok(Outcome::Retarget(Retarget::Rename { path, destination, below: Vec::new() }));
            }
            Operation::Stat { follow_symlinks, .. } => *follow_symlinks,
            Operation::MakeDir { exist_ok, .. } => *exist_ok,
            Operation::RemoveFile { .. } | Operation::RemoveDir { .. } => false,
            _ => true,
        };
        match (self.resolve(path, follow_last), operation) {
            (Err(Fault::Os(Errno::LOOP)), Operation::PathExists { .. }) => Ok(Outcome::value(false)),
            (Err(Fault::Os(Errno::LOOP)), Operation::Stat { .. }) => Ok(Outcome::value(())),
            (real, _) => Ok(Outcome::Retarget(Retarget::Path(real?))),
        }
    }

    fn resolve(&self, path: &NormalPath, follow_last: bool) -> Result<NormalPath, Fault> {
        resolve(self.tree, &self.boundary.disk, path, follow_last)
    }
}

impl Fault {
    pub(super) fn into_outcome(self, filename: &str) -> Outcome {
        match self {
            Self::Os(errno) => Outcome::Failed(os_error(errno, filename)),
            Self::Link => Outcome::Failed(os_error(Errno::LOOP, filename)),
            Self::Refused(reason) => Outcome::Refused(reason),
            Self::Limit(limit) => Outcome::Limit(limit),
        }
    }
}
