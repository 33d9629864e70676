//! What a child may do with each path, found by asking the floor and the policy about every one.
//! Asking is the only way that serves a policy written in code as well as one in a file.
//!
//! A runtime keeps its last survey, and looks again only at the folders that have changed.

mod access;
mod hard_links;
mod node;
mod watcher;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

pub(super) use access::{Access, Judge, may_write};
pub(super) use hard_links::HiddenLinks;
pub(super) use node::{DEEPEST, Folder, Node, Survey};
use rustix::io::Errno;
use tidegate_capability::NormalPath;
use watcher::Watcher;

use crate::boundary::effects::files::{Fault, Kind, Status, Tree, child, statuses};
use crate::boundary::effects::outcome::interruption;
use crate::boundary::effects::{Context, Shared};

/// A file that changed within this many seconds of a look may change again and keep its times.
const CLOCK_SLACK: f64 = 2.0;

/// A runtime's last survey, and what tells how much of it still holds.
#[derive(Default)]
pub(in crate::boundary::effects) struct Surveyor {
    last: Survey,
    /// What [`Context::rules_version`] said of it.
    rules: Option<String>,
    watcher: Watcher,
}

/// One walk over one root.
struct Walk<'a> {
    judge: Judge<'a>,
    watcher: &'a mut Watcher,
    has_same_rules: bool,
    /// Whether a file with several names has come, gone or changed. Its other names get no event.
    links_changed: bool,
}

impl std::fmt::Debug for Surveyor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Surveyor").finish_non_exhaustive()
    }
}

impl Surveyor {
    pub(super) fn survey(&mut self, boundary: &Shared, context: &dyn Context) -> Result<Survey, Fault> {
        self.watcher.catch_up();
        let rules = context.rules_version();
        let had_survey = !self.last.roots.is_empty();
        if self.walk(boundary, context, rules.clone())? && had_survey {
            self.watcher.distrust_all();
            self.walk(boundary, context, rules)?;
        }
        Ok(self.last.clone())
    }

    /// Whether it is certain that nothing on the disk has changed since `survey` was made.
    pub(super) fn is_current(&mut self, survey: &Survey) -> bool {
        self.watcher.catch_up();
        survey.is_watched && self.watcher.now() == survey.moment
    }

    /// Makes the next survey look at every folder again.
    pub(super) fn distrust(&mut self) {
        self.watcher.distrust_all();
    }

    /// Says whether any hard link has changed.
    fn walk(
        &mut self,
        boundary: &Shared,
        context: &dyn Context,
        rules: Option<String>,
    ) -> Result<bool, Fault> {
        let has_same_rules = rules.is_some() && rules == self.rules;
        let (mut roots, mut links_changed) = (BTreeMap::new(), false);
        for root in boundary.roots.iter() {
            let judge = Judge::of_disk(&root.at, boundary, context);
            let mut walk = Walk { judge, watcher: &mut self.watcher, has_same_rules, links_changed: false };
            let status = boundary.disk.status(&root.at)?;
            let node = walk.folder(&root.at, status, self.last.roots.get(&root.at), 0)?;
            roots.insert(root.at.clone(), node.ok_or(Errno::NOENT)?);
            links_changed |= walk.links_changed;
        }
        // A policy that has run out of time denies, and that must not be remembered.
        if let Some(limit) = interruption(context) {
            return Err(Fault::Limit(limit));
        }
        let is_watched = roots.values().all(Node::is_watched);
        (self.last, self.rules) = (Survey { roots, moment: self.watcher.now(), is_watched }, rules);
        Ok(links_changed)
    }
}

impl Walk<'_> {
    /// There is no node if the folder has gone meanwhile.
    fn folder(
        &mut self,
        path: &NormalPath,
        status: Status,
        old: Option<&Node>,
        depth: usize,
    ) -> Result<Option<Node>, Fault> {
        let old = old.filter(|old| old.status.identity == status.identity);
        let old = old.and_then(|node| Some((node, node.below.as_ref()?)));
        if let Some((node, below)) = old
            && self.has_same_rules
            && self.watcher.is_quiet(below.watch)
        {
            let below = Some(self.revisit(path, below, depth)?);
            return Ok(Some(Node { status, below, ..node.clone() }));
        }
        let mut node = self.judge.node(path, status, None);
        if self.judge.boundary.floor.refuses_read(path).is_some() || depth > DEEPEST {
            node.access = Access::Hidden;
            return Ok(Some(node));
        }
        match self.list(path, old.map(|(_, below)| &**below), depth) {
            Ok(folder) => node.below = Some(Arc::new(folder)),
            Err(Fault::Os(Errno::ACCESS)) => node.access = Access::Hidden,
            Err(Fault::Os(Errno::NOENT)) => return Ok(None),
            Err(fault) => return Err(fault),
        }
        Ok(Some(node))
    }

    /// A folder whose own entries are as they were. Those of the folders in it may not be.
    fn revisit(&mut self, path: &NormalPath, old: &Arc<Folder>, depth: usize) -> Result<Arc<Folder>, Fault> {
        let mut folder = Arc::clone(old);
        for (name, node) in old.entries.iter().filter(|(_, node)| node.status.kind == Kind::Folder) {
            match self.folder(&child(path, name)?, node.status, Some(node), depth + 1)? {
                Some(new) if new.has_contents_of(node) => {}
                Some(new) => drop(Arc::make_mut(&mut folder).entries.insert(Arc::clone(name), new)),
                None => drop(Arc::make_mut(&mut folder).entries.remove(name)),
            }
        }
        if !Arc::ptr_eq(&folder, old) {
            Arc::make_mut(&mut folder).sum_up();
        }
        Ok(folder)
    }

    fn list(&mut self, path: &NormalPath, old: Option<&Folder>, depth: usize) -> Result<Folder, Fault> {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64();
        let handle = self.judge.boundary.disk.open_folder(path)?;
        // Watched first, so that no change falls between the two.
        let mut folder = Folder::new(self.watcher.watch(&handle), now - CLOCK_SLACK);
        let found = statuses(&handle, path)?;
        drop(handle);
        for (name, status) in found {
            if let Some(limit) = interruption(self.judge.context) {
                return Err(Fault::Limit(limit));
            }
            let before = old.and_then(|old| old.entries.get(name.as_str()));
            let unchanged = before.filter(|before| !before.status.differs_from(&status));
            let settled = unchanged.filter(|_| old.is_some_and(|old| status.changed < old.settled_before));
            let node = match settled {
                _ if status.kind == Kind::Folder => {
                    self.folder(&child(path, &name)?, status, before, depth + 1)?
                }
                Some(node) if self.has_same_rules && !node.is_shared() => Some(node.clone()),
                _ => Some(self.judge.node(&child(path, &name)?, status, settled)),
            };
            self.links_changed |= unchanged.is_none() && node.as_ref().is_some_and(Node::is_shared);
            folder.entries.extend(node.map(|node| (name.into(), node)));
        }
        folder.sum_up();
        self.links_changed |= old.is_some_and(|old| old.shared != folder.shared);
        Ok(folder)
    }
}
