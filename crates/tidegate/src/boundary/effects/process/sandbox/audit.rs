//! Looking at what a child left behind. Mounts can't guard a path that doesn't exist yet, nor a symlink.

use tidegate_capability::NormalPath;

use super::survey::{Access, Node, Survey, may_write};
use crate::boundary::effects::files::{Fault, Kind, Status, Tree, child, statuses};
use crate::boundary::effects::{Context, Shared, Written};

#[derive(Default)]
pub(super) struct Audit {
    pub written: Written,
    /// How much the files have grown in all.
    pub bytes: u64,
    /// What the child did that the run may not do.
    pub breaches: Vec<String>,
}

/// Never cut short by the deadline: a child could otherwise breach and then wait.
pub(super) fn audit(before: &Survey, boundary: &Shared, context: &dyn Context) -> Audit {
    let mut audit = Audit::default();
    let open = before.roots.iter().filter(|(_, root)| is_open(root));
    let mut pending: Vec<_> = open.map(|(path, root)| (path.clone(), Some(root))).collect();
    while let Some((folder, old)) = pending.pop() {
        if let Err(fault) = audit.folder(&folder, old, &mut pending, boundary, context) {
            audit
                .breaches
                .push(format!("left {:?} in a state that can't be checked ({fault})", folder.as_str()));
        }
    }
    before.roots.iter().for_each(|(path, root)| audit.miss_links(path, root, boundary, context));
    audit
}

impl Audit {
    /// Finds the symlinks that the run may not write, and that have gone from a writable folder.
    fn miss_links(&mut self, folder: &NormalPath, before: &Node, boundary: &Shared, context: &dyn Context) {
        for (name, old) in before.entries() {
            let was_exposed = old.status.kind == Kind::Link
                && old.access != Access::Write
                && before.access == Access::Write;
            let Some(Ok(path)) = (was_exposed || old.below.is_some()).then(|| child(folder, name)) else {
                continue;
            };
            if !was_exposed {
                self.miss_links(&path, old, boundary, context);
            } else if !may_write(&path, boundary, context)
                && !matches!(boundary.disk.find(&path), Ok(Some(_)))
            {
                self.breaches.push(format!("removed or replaced the symlink {:?}", path.as_str()));
            }
        }
    }

    fn folder<'a>(
        &mut self,
        folder: &NormalPath,
        before: Option<&'a Node>,
        pending: &mut Vec<(NormalPath, Option<&'a Node>)>,
        boundary: &Shared,
        context: &dyn Context,
    ) -> Result<(), Fault> {
        let is_writable = before.is_none_or(|before| before.access == Access::Write);
        for (name, status) in statuses(&boundary.disk.open_folder(folder)?, folder)? {
            let old =
                before.and_then(|before| before.get(&name)).filter(|old| old.status.kind == status.kind);
            let differs = old.is_none_or(|old| old.status.differs_from(&status));
            if status.kind != Kind::Folder && !differs {
                continue;
            }
            let path = child(folder, &name)?;
            let is_new = is_writable && (old.is_none() || status.kind == Kind::Link);
            self.written.names.extend(is_new.then(|| path.clone()));
            if is_new && !is_acceptable(&path, &status, boundary, context) {
                self.breaches.push(set_aside(&path, boundary));
            } else if status.kind == Kind::Folder {
                pending.extend((is_new || old.is_some_and(is_open)).then_some((path, old)));
            } else if is_new || old.is_some_and(|old| old.access == Access::Write) {
                self.bytes += status.size.saturating_sub(old.map_or(0, |old| old.status.size));
                self.written.files.push(path);
            }
        }
        Ok(())
    }
}

/// Whether it, or anything below it, is writable.
fn is_open(node: &Node) -> bool {
    node.access == Access::Write || node.entries().any(|(_, entry)| is_open(entry))
}

fn is_acceptable(path: &NormalPath, status: &Status, boundary: &Shared, context: &dyn Context) -> bool {
    may_write(path, boundary, context)
        && (status.kind != Kind::Link || boundary.floor.refuses_link(path).is_none())
}

/// Renamed and not removed, since the child may have moved the user's own files there.
fn set_aside(path: &NormalPath, boundary: &Shared) -> String {
    let mut disk = boundary.disk.clone();
    let free = |number| {
        NormalPath::parse(&format!("{path}.refused-{number}"))
            .ok()
            .filter(|new| matches!(disk.find(new), Ok(None)))
    };
    let moved = (1..u32::from(u16::MAX)).find_map(free).filter(|new| disk.rename(path, new, &[]).is_ok());
    match moved {
        Some(new) => format!("created {:?}, which is now set aside as {:?}", path.as_str(), new.as_str()),
        None => format!("created {:?}, which is still there and must be removed", path.as_str()),
    }
}
