//! The floor: what is refused before any policy is asked.

mod commands;
mod git;

use std::sync::Arc;

use tidegate_capability::{Capability, CapabilityRequest, Floor, NormalPath, Operation};

pub(crate) use commands::runs_code;

use crate::boundary::path_names::{
    DEFAULT_PROTECTED, PathSet, fold, holds_segments, is_temporary, is_within,
};
use crate::boundary::roots::Roots;
use crate::boundary::settings::FloorSettings;

/// The floor that every runtime has.
#[derive(Debug)]
pub(crate) struct BuiltInFloor {
    roots: Arc<Roots>,
    /// The defaults that were not lifted.
    defaults: Vec<&'static str>,
    added: PathSet,
    reserved: Vec<Reserved>,
}

/// A particular file or folder, by the folded path that a script would use for it.
#[derive(Debug)]
struct Reserved {
    path: String,
    role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    PolicyFile,
    /// Another of the host's files, which may hold its tokens.
    Private,
    State,
    /// Where a symlink with this protected name leads.
    Behind(&'static str),
}

impl BuiltInFloor {
    pub fn new(roots: Arc<Roots>, settings: &FloorSettings) -> Result<Self, String> {
        let kept = |name: &&str| !settings.unprotect.iter().any(|lifted| lifted == name);
        let defaults = DEFAULT_PROTECTED.iter().copied().filter(kept).collect();
        Ok(Self { roots, defaults, added: PathSet::new(&settings.protect)?, reserved: Vec::new() })
    }

    pub fn defaults(&self) -> &[&'static str] {
        &self.defaults
    }

    pub fn reserve(&mut self, path: &NormalPath, role: Role) {
        self.reserved.push(Reserved { path: fold(path.as_str()).into_owned(), role });
    }

    /// The reason why `path` can't be a symlink: it would give some other folder's contents a protected name.
    pub fn refuses_link(&self, path: &NormalPath) -> Option<String> {
        let last_names = self.defaults.iter().filter_map(|name| Some(name.split_once('/')?.1));
        last_names.filter_map(|name| path.join(name).ok()).find_map(|below| self.refuses_write(&below))
    }

    /// The reason why `path` can't be read under any policy.
    pub fn refuses_read(&self, path: &NormalPath) -> Option<String> {
        if let Err(reason) = self.roots.locate(path) {
            return Some(reason);
        }
        let folded = fold(path.as_str());
        // Journals hold other runs' data, and a file read would strip its labels.
        let is_closed = |reserved: &&Reserved| {
            matches!(reserved.role, Role::State | Role::Private) && reserved.covers(&folded)
        };
        self.reserved.iter().find(is_closed).map(Reserved::reason).or_else(|| refuses_temporary(&folded))
    }

    /// The reason why `path` can't be written under any policy.
    pub fn refuses_write(&self, path: &NormalPath) -> Option<String> {
        match self.roots.locate(path) {
            Err(reason) => return Some(reason),
            Ok((root, _)) if !root.writable => return Some(format!("{} is mounted read-only", root.at)),
            Ok(_) => {}
        }
        let folded = fold(path.as_str());
        if let Some(reserved) = self.reserved.iter().find(|reserved| reserved.covers(&folded)) {
            return Some(reserved.reason());
        }
        if let Some(reason) = refuses_temporary(&folded) {
            return Some(reason);
        }
        let default = self.defaults.iter().copied().find(|name| holds_segments(&folded, name));
        let name = default.or_else(|| self.added.covering(&folded))?;
        Some(format!("the floor protects {name} under every policy; write somewhere else"))
    }
}

/// A write's labels are stored under its final path, so its temporary file has none.
fn refuses_temporary(folded: &str) -> Option<String> {
    let is_closed = folded.rsplit('/').next().is_some_and(is_temporary);
    is_closed.then(|| "the floor closes Tidegate's temporary files to scripts".to_owned())
}

impl Reserved {
    fn reason(&self) -> String {
        match self.role {
            Role::PolicyFile => "the floor protects the policy file in use".to_owned(),
            Role::Private => "the floor closes the host's own settings to scripts".to_owned(),
            Role::State => "the floor closes the state folder to scripts".to_owned(),
            Role::Behind(name) => format!("the floor protects {name}, which is a link to this path"),
        }
    }

    fn covers(&self, folded: &str) -> bool {
        is_within(folded, &self.path) || self.path == "." && !folded.starts_with('/')
    }
}

impl Floor for BuiltInFloor {
    fn refuses(&self, request: &CapabilityRequest<'_>) -> Option<String> {
        match (request.capability(), request.path(), request.operation()) {
            (Capability::FsRead, Some(path), _) => self.refuses_read(path),
            (_, Some(path), _) => self.refuses_write(path),
            (_, None, Operation::Subprocess(command)) => self
                .refuses_read(&command.cwd)
                .map(|reason| format!("the working folder is refused: {reason}"))
                .or_else(|| commands::refusal(command, &self.roots)),
            _ => None,
        }
    }
}
