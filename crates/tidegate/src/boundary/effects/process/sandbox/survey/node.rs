//! A survey's tree. Its folders are shared between surveys, and copied only when they change.

use std::collections::BTreeMap;
use std::sync::Arc;

use tidegate_capability::NormalPath;

use super::Access;
use super::watcher::Watch;
use crate::boundary::effects::files::{Kind, Status};

/// Folders that are nested deeper than this are hidden, which bounds every recursion over a survey.
pub(in crate::boundary::effects::process) const DEEPEST: usize = 128;

/// Every path under the roots.
#[derive(Clone, Default)]
pub(in crate::boundary::effects::process) struct Survey {
    pub roots: BTreeMap<NormalPath, Node>,
    /// The watcher's time when it was made.
    pub(super) moment: u64,
    pub(super) is_watched: bool,
}

#[derive(Clone)]
pub(in crate::boundary::effects::process) struct Node {
    pub status: Status,
    pub access: Access,
    /// Whether it holds a private key, if it has been read to find out.
    pub(super) is_key: Option<bool>,
    /// Whether it is a hard link that a package manager made.
    pub(super) is_package: bool,
    /// Whether a staged write changes it, or something below it.
    pub is_staged: bool,
    /// What a folder holds, unless that can't be looked at.
    pub below: Option<Arc<Folder>>,
}

#[derive(Clone, Default)]
pub(in crate::boundary::effects::process) struct Folder {
    pub entries: BTreeMap<Arc<str>, Node>,
    pub(super) watch: Option<Watch>,
    /// What had last changed before this time can't have changed again unnoticed.
    pub(super) settled_before: f64,
    /// How many files at any depth are hard links of a package manager's.
    pub(super) packaged: usize,
    /// How many are other hard links.
    pub(super) shared: usize,
    is_watched_throughout: bool,
}

impl Survey {
    /// The node of `path`, if the survey reaches it.
    pub fn get(&self, path: &NormalPath) -> Option<&Node> {
        let (root, rest) = self.roots.iter().find_map(|(at, root)| Some((root, path.below(at)?)))?;
        rest.split_terminator('/').try_fold(root, Node::get)
    }
}

impl Node {
    pub fn get(&self, name: &str) -> Option<&Self> {
        self.below.as_ref()?.entries.get(name)
    }

    pub fn entries(&self) -> impl Iterator<Item = (&str, &Self)> {
        self.below.iter().flat_map(|folder| &folder.entries).map(|(name, node)| (&**name, node))
    }

    /// Whether it is a file with other names that no package manager accounts for.
    pub(super) fn is_shared(&self) -> bool {
        self.status.is_hard_link() && !self.is_package
    }

    pub(super) fn is_watched(&self) -> bool {
        self.below.as_ref().is_none_or(|folder| folder.is_watched_throughout)
    }

    pub(super) fn has_contents_of(&self, other: &Self) -> bool {
        self.below.as_ref().map(Arc::as_ptr) == other.below.as_ref().map(Arc::as_ptr)
    }

    /// Its entries, to be changed. A file has none.
    pub fn entries_mut(&mut self) -> Option<&mut BTreeMap<Arc<str>, Self>> {
        let folder = self.below.as_mut().filter(|_| self.status.kind == Kind::Folder)?;
        Some(&mut Arc::make_mut(folder).entries)
    }
}

impl Folder {
    pub(super) fn new(watch: Option<Watch>, settled_before: f64) -> Self {
        Self { watch, settled_before, ..Self::default() }
    }

    pub(super) fn sum_up(&mut self) {
        (self.packaged, self.shared, self.is_watched_throughout) = (0, 0, self.watch.is_some());
        for node in self.entries.values() {
            let (packaged, shared) =
                node.below.as_ref().map_or((0, 0), |below| (below.packaged, below.shared));
            self.packaged += packaged + usize::from(node.is_package);
            self.shared += shared + usize::from(node.is_shared());
            self.is_watched_throughout &= node.is_watched();
        }
    }
}
