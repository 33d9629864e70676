//! Finding where a path with symlinks leads. The answer is only a proposal: the gate judges it,
//! and it is then opened like any other path, following nothing.

use std::path::Path;

use rustix::io::Errno;
use tidegate_capability::NormalPath;

use super::disk::Disk;
use super::tree::{Fault, Kind, Tree, child};

const MOST_LINKS: usize = 40;

/// `path` with no symlink above it and, if `follow_last`, none at its end. What it names need not exist.
pub(in crate::boundary::effects) fn resolve(
    tree: &dyn Tree,
    disk: &Disk,
    path: &NormalPath,
    follow_last: bool,
) -> Result<NormalPath, Fault> {
    let mut path = path.clone();
    for _ in 0..MOST_LINKS {
        match follow_first(tree, disk, &path, follow_last)? {
            Some(next) => path = next,
            None => return Ok(path),
        }
    }
    Err(Errno::LOOP.into())
}

fn follow_first(
    tree: &dyn Tree,
    disk: &Disk,
    path: &NormalPath,
    follow_last: bool,
) -> Result<Option<NormalPath>, Fault> {
    let (root, mut rest) = disk.roots.locate(path).map_err(Fault::Refused)?;
    let mut folder = root.at.clone();
    while !rest.is_empty() {
        let name;
        (name, rest) = rest.split_once('/').unwrap_or((rest, ""));
        let here = child(&folder, name)?;
        match tree.find(&here) {
            Ok(Some(status)) if status.kind == Kind::Folder => folder = here,
            Ok(Some(status)) if status.kind == Kind::Link && (follow_last || !rest.is_empty()) => {
                let target = match tree.read_link(&here) {
                    // It is a link no longer: look again.
                    Err(Fault::Os(Errno::INVAL | Errno::NOENT) | Fault::Link) => {
                        return Ok(Some(path.clone()));
                    }
                    target => target?,
                };
                let host =
                    disk.roots.host_path(&folder).unwrap_or_default().join(target).join(Path::new(rest));
                let outside =
                    || Fault::Refused("the path leads through a symlink to outside the workspace".to_owned());
                return disk.roots.script_path(&host).map(Some).ok_or_else(outside);
            }
            Ok(_) => break,
            Err(Fault::Link) => return Ok(Some(path.clone())),
            Err(fault) => return Err(fault),
        }
    }
    Ok(None)
}
