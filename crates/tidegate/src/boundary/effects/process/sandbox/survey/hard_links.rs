//! Keeping a child from reading or writing, through a hard link, what it may not by another name.

use std::collections::HashMap;

use tidegate_capability::NormalPath;

use super::{Access, Node, Survey};
use crate::boundary::effects::files::{HARD_LINKS_SETTING, child};
use crate::boundary::settings::HardLinks;

/// A folder of installed packages with more hidden links than this is hidden whole, by one mount.
const MOST_HIDDEN: usize = 32;

/// What is hidden only because it has names out of sight.
#[derive(Default)]
pub(in crate::boundary::effects::process) struct HiddenLinks {
    files: Vec<NormalPath>,
    folders: Vec<NormalPath>,
}

struct Restriction {
    /// For each shared file, how many of its names are in sight, and the least access that one has.
    names: HashMap<(u64, u64), (u64, Access)>,
    setting: HardLinks,
    /// The most that a readable link to outside gets.
    outside: Access,
    hidden: HiddenLinks,
}

impl Survey {
    /// Lowers the access of hard links. While writes are staged, one that a child changes is copied first.
    pub fn restrict_hard_links(&mut self, setting: HardLinks, stages_writes: bool) -> HiddenLinks {
        let outside = if stages_writes { Access::Write } else { Access::Read };
        let mut restriction =
            Restriction { names: HashMap::new(), setting, outside, hidden: HiddenLinks::default() };
        self.roots.values().for_each(|root| restriction.count(root));
        self.roots.iter_mut().for_each(|(path, root)| restriction.apply(path, root));
        restriction.hidden
    }
}

impl Restriction {
    fn count(&mut self, node: &Node) {
        if node.is_shared() {
            let (seen, least) = self.names.entry(node.status.identity).or_insert((0, Access::Write));
            (*seen, *least) = (*seen + 1, node.access.min(*least));
        } else if node.below.as_ref().is_some_and(|folder| folder.shared > 0) {
            node.entries().for_each(|(_, node)| self.count(node));
        }
    }

    fn apply(&mut self, path: &NormalPath, folder: &mut Node) {
        let Some(below) = &folder.below else { return };
        let has_links_to_guard = below.packaged > 0 && self.outside == Access::Read;
        if below.shared == 0 && !has_links_to_guard {
            return;
        }
        let holds_packages = match path.segments().next_back() {
            Some("node_modules") => folder.get(".pnpm").is_none(),
            name => matches!(name, Some("site-packages" | ".pnpm")),
        };
        // A mount for each of their files would come to thousands.
        if holds_packages
            && self.outside == Access::Read
            && (has_links_to_guard || self.setting == HardLinks::Read)
        {
            lower(folder, Access::Read);
        }
        let hidden_before = self.hidden.files.len();
        for (name, node) in folder.entries_mut().into_iter().flatten() {
            if node.is_package {
                node.access = node.access.min(self.outside);
            } else if (node.is_shared() || node.below.is_some())
                && let Ok(path) = child(path, name)
            {
                if node.is_shared() { self.restrict(path, node) } else { self.apply(&path, node) }
            }
        }
        if holds_packages && self.hidden.files.len() > hidden_before + MOST_HIDDEN {
            lower(folder, Access::Hidden);
            self.hidden.files.truncate(hidden_before);
            self.hidden.folders.push(path.clone());
        }
    }

    /// A file with several names gets the least access that any has.
    fn restrict(&mut self, path: NormalPath, node: &mut Node) {
        let (seen, least) = self.names.get(&node.status.identity).copied().unwrap_or((0, Access::Hidden));
        node.access = node.access.min(least);
        if seen == node.status.names || node.access == Access::Hidden {
            return;
        }
        if self.setting == HardLinks::Read {
            node.access = node.access.min(self.outside);
        } else {
            node.access = Access::Hidden;
            self.hidden.files.push(path);
        }
    }
}

fn lower(node: &mut Node, most: Access) {
    node.access = node.access.min(most);
    node.entries_mut().into_iter().flatten().for_each(|(_, node)| lower(node, most));
}

impl HiddenLinks {
    pub fn count(&self) -> usize {
        self.files.len()
    }

    /// Why `path` is hidden, if it is one of these or is in one.
    pub fn explain(&self, path: &NormalPath) -> Option<String> {
        self.files.iter().chain(&self.folders).find(|hidden| path.below(hidden).is_some()).map(explanation)
    }

    /// What may have made a command fail with `complaint`. A missing package is seldom named by its path.
    pub fn explain_failure(&self, complaint: &str) -> Option<String> {
        let is_named =
            |path: &&NormalPath| path.segments().next_back().is_some_and(|name| complaint.contains(name));
        self.files.iter().find(is_named).or(self.folders.first()).map(explanation)
    }
}

fn explanation(path: &NormalPath) -> String {
    format!(
        "{:?} is hidden from child processes, being hard-linked to outside the workspace; {HARD_LINKS_SETTING}",
        path.as_str()
    )
}
