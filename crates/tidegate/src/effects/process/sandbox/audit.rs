//! Looking at what a child left behind. Mounts can't guard a path that doesn't exist yet, nor a symlink.

use std::collections::BTreeSet;

use tidegate_capability::NormalPath;

use super::survey::{Access, Survey, contents, may_write};
use crate::effects::files::{Kind, Status, Tree, parent};
use crate::effects::{Context, Shared, Written};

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
    let open = reachable_for_writing(before);
    let mut pending: Vec<_> =
        boundary.roots.iter().map(|root| root.at.clone()).filter(|root| open.contains(root)).collect();
    while let Some(folder) = pending.pop() {
        let in_writable = before
            .get(&folder)
            .is_none_or(|old| old.access == Access::Write || old.status.kind != Kind::Folder);
        let found = contents(&boundary.disk, &folder).unwrap_or_else(|fault| {
            audit
                .breaches
                .push(format!("left {:?} in a state that can't be checked ({fault})", folder.as_str()));
            Vec::new()
        });
        for (path, status) in found {
            let old = before.get(&path).filter(|old| old.status.kind == status.kind);
            let replaced_link =
                status.kind == Kind::Link && old.is_some_and(|old| differs(&old.status, &status));
            let is_new = in_writable && (old.is_none() || replaced_link);
            audit.written.names.extend(is_new.then(|| path.clone()));
            if is_new && !is_acceptable(&path, status.kind, boundary, context) {
                audit.breaches.push(set_aside(&path, boundary));
            } else if status.kind == Kind::Folder && (is_new || open.contains(&path)) {
                pending.push(path);
            } else if is_new
                || old.is_some_and(|old| old.access == Access::Write && differs(&old.status, &status))
            {
                audit.bytes += status.size.saturating_sub(old.map_or(0, |old| old.status.size));
                audit.written.files.push(path);
            }
        }
    }
    for (path, _) in
        before.iter().filter(|(_, old)| old.status.kind == Kind::Link && old.access != Access::Write)
    {
        let was_exposed = parent(path)
            .and_then(|folder| before.get(&folder))
            .is_some_and(|folder| folder.access == Access::Write);
        if was_exposed
            && !may_write(path, boundary, context)
            && !matches!(boundary.disk.find(path), Ok(Some(_)))
        {
            audit.breaches.push(format!("removed or replaced the symlink {:?}", path.as_str()));
        }
    }
    audit
}

/// The writable paths, and the folders above them.
fn reachable_for_writing(survey: &Survey) -> BTreeSet<NormalPath> {
    let mut open = BTreeSet::new();
    for (path, _) in survey.iter().filter(|(_, entry)| entry.access == Access::Write) {
        for path in std::iter::successors(Some(path.clone()), parent) {
            if !open.insert(path) {
                break;
            }
        }
    }
    open
}

fn differs(old: &Status, new: &Status) -> bool {
    (old.identity, old.size, old.changed) != (new.identity, new.size, new.changed)
}

fn is_acceptable(path: &NormalPath, kind: Kind, boundary: &Shared, context: &dyn Context) -> bool {
    may_write(path, boundary, context) && !(kind == Kind::Link && boundary.floor.guards_below(path))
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
