//! The mounts that give a child the access that a survey found.

use tidegate_capability::{NormalPath, WORKSPACE};

use super::survey::{Access, HiddenLinks, Node, Survey};
use crate::boundary::effects::files::{Fault, HARD_LINKS_SETTING, Kind, child};

/// Each takes a descriptor, and bubblewrap's time grows with their square.
const MOST_MOUNTS: usize = 800;

pub(in crate::boundary::effects::process) struct Mount<'a> {
    pub path: NormalPath,
    pub node: &'a Node,
}

/// Where a child sees `path`.
pub(super) fn inside(path: &NormalPath) -> String {
    match path.as_str() {
        "." => WORKSPACE.to_owned(),
        absolute if path.is_absolute() => absolute.to_owned(),
        relative => format!("{WORKSPACE}/{relative}"),
    }
}

/// The paths whose access differs from their folder's, outermost first. The writable folders above
/// them are mounted too, since a mount point can't be renamed.
pub(super) fn mounts<'a>(survey: &'a Survey, hidden: &HiddenLinks) -> Result<Vec<Mount<'a>>, Fault> {
    let mut mounts = Vec::new();
    for (path, root) in &survey.roots {
        add(path, root, None, &mut mounts)?;
    }
    if mounts.len() <= MOST_MOUNTS {
        return Ok(mounts);
    }
    let links = mounts.iter().filter(|mount| mount.node.status.is_hard_link()).count();
    let advice = if hidden.count() > mounts.len() / 2 {
        format!("most hide hard links to files outside the workspace; {HARD_LINKS_SETTING}")
    } else if links > mounts.len() / 2 {
        "most keep hard links from being written; stage writes, or name their folder in `[floor] protect`"
            .to_owned()
    } else {
        "most follow the file rules or hide secret files; grant or deny whole folders".to_owned()
    };
    let needed = mounts.len();
    Err(Fault::Refused(format!("it would need {needed} mounts, and can make {MOST_MOUNTS}: {advice}")))
}

fn add<'a>(
    path: &NormalPath,
    node: &'a Node,
    above: Option<Access>,
    mounts: &mut Vec<Mount<'a>>,
) -> Result<(), Fault> {
    let first = mounts.len();
    for (name, entry) in node.entries() {
        // A symlink can't be mounted on. It leads only to what the sandbox shows anyway.
        if entry.status.kind == Kind::Folder || entry.status.kind != Kind::Link && entry.access != node.access
        {
            add(&child(path, name)?, entry, Some(node.access), mounts)?;
        }
    }
    if above != Some(node.access) || node.access == Access::Write && mounts.len() > first {
        mounts.insert(first, Mount { path: path.clone(), node });
    }
    Ok(())
}
