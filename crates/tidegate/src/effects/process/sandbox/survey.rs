//! What a child may do with each path, found by asking the floor and the policy about every one.
//! Asking is the only way that serves a policy written in code as well as one in a file.

use std::collections::{BTreeMap, HashMap};

use rustix::io::Errno;
use tidegate_capability::{Capability, NormalPath, holds_private_key, is_secret_file};

use crate::effects::files::{Disk, Fault, Kind, Status, Tree, child, parent, read_all};
use crate::effects::outcome::interruption;
use crate::effects::{Context, Reach, Shared};

/// Stands for any name that a child might create in a folder.
const ANY_NAME: &str = "tidegate-any-name";

/// Small files with these endings, or with none, are read to see whether they are private keys.
const KEY_ENDINGS: &[&str] = &["pem", "p8", "asc", "json", "txt"];
const LARGEST_KEY: usize = 16 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Access {
    Hidden,
    Read,
    Write,
}

pub(super) struct Surveyed {
    pub status: Status,
    pub access: Access,
}

/// Every path under the roots. A folder sorts before what it holds, apart from the workspace itself.
pub(super) type Survey = BTreeMap<NormalPath, Surveyed>;

pub(super) fn survey(boundary: &Shared, context: &dyn Context) -> Result<Survey, Fault> {
    let mut survey = Survey::new();
    let mut pending = Vec::new();
    for root in boundary.roots.iter() {
        pending.push((root.at.clone(), boundary.disk.status(&root.at)?));
    }
    while let Some((path, status)) = pending.pop() {
        if let Some(limit) = interruption(context) {
            return Err(Fault::Limit(limit));
        }
        let mut access = access(&path, &status, boundary, context);
        if status.kind == Kind::Folder && boundary.floor.refuses_read(&path).is_none() {
            match contents(&boundary.disk, &path) {
                Ok(contents) => pending.extend(contents),
                Err(Fault::Os(Errno::ACCESS)) => access = Access::Hidden,
                Err(Fault::Os(Errno::NOENT)) => continue,
                Err(fault) => return Err(fault),
            }
        }
        survey.insert(path, Surveyed { status, access });
    }
    restrict_hard_links(&mut survey);
    Ok(survey)
}

/// Adds each writable path that has none above it as an area, and takes down what the areas hold.
pub(super) fn describe_reach(survey: &Survey, boundary: &Shared, reach: &mut Reach) {
    let is_writable = |path: &NormalPath| survey.get(path).is_some_and(|entry| entry.access == Access::Write);
    for (path, entry) in survey {
        let in_area = std::iter::successors(parent(path), parent).any(|folder| is_writable(&folder));
        if !in_area && entry.access == Access::Write {
            reach.add_area(boundary, path);
        }
        if in_area || entry.access == Access::Write {
            reach.note(boundary, path, &entry.status);
        }
    }
}

pub(super) fn contents(disk: &Disk, folder: &NormalPath) -> Result<Vec<(NormalPath, Status)>, Fault> {
    let mut contents = Vec::new();
    for (name, _) in disk.list(folder)? {
        let path = child(folder, &name)?;
        match disk.find(&path)? {
            Some(status) => contents.push((path, status)),
            None if name.contains(char::REPLACEMENT_CHARACTER) => {
                return Err(Fault::Refused(format!(
                    "no rule can judge {:?}, whose name is not UTF-8",
                    path.as_str()
                )));
            }
            None => {}
        }
    }
    Ok(contents)
}

pub(super) fn may_write(path: &NormalPath, boundary: &Shared, context: &dyn Context) -> bool {
    boundary.floor.refuses_write(path).is_none() && context.permits(Capability::FsWrite, path)
}

/// A mount can't allow writing without reading, so a file that may only be written is hidden.
fn access(path: &NormalPath, status: &Status, boundary: &Shared, context: &dyn Context) -> Access {
    let readable =
        || boundary.floor.refuses_read(path).is_none() && context.permits(Capability::FsRead, path);
    match status.kind {
        Kind::Folder
            if path.join(ANY_NAME).is_ok_and(|new| may_write(&new, boundary, context))
                && !is_closed(path, context) =>
        {
            Access::Write
        }
        Kind::Folder if readable() => Access::Read,
        // A socket would reach out of the sandbox whatever the mount's flags.
        Kind::Folder | Kind::Other => Access::Hidden,
        _ if !readable() || is_secret(path, status, &boundary.disk, context) => Access::Hidden,
        _ if may_write(path, boundary, context) => Access::Write,
        _ => Access::Read,
    }
}

/// A folder that the policy keeps from view, in a place that is otherwise readable. Leave to write
/// there must not show its names.
fn is_closed(folder: &NormalPath, context: &dyn Context) -> bool {
    let above = parent(folder);
    context.denies(Capability::FsRead, folder)
        && above.is_some_and(|above| context.permits(Capability::FsRead, &above))
}

fn is_secret(path: &NormalPath, status: &Status, disk: &Disk, context: &dyn Context) -> bool {
    let name = path.segments().next_back().unwrap_or_default();
    let could_be_key = status.size <= LARGEST_KEY as u64
        && name.rsplit_once('.').is_none_or(|(_, ending)| KEY_ENDINGS.contains(&ending))
        && !path.as_str().contains(".git/objects/");
    let is_key = || {
        disk.open(path)
            .and_then(|mut file| read_all(&mut *file, LARGEST_KEY))
            .is_ok_and(|content| holds_private_key(&content))
    };
    is_secret_file(path.as_str()) || context.holds_secret(path) || could_be_key && is_key()
}

/// A file with several names gets the least access that any has, and none if one is out of sight.
fn restrict_hard_links(survey: &mut Survey) {
    let is_shared = |entry: &Surveyed| entry.status.kind == Kind::File && entry.status.names > 1;
    let mut files = HashMap::new();
    for entry in survey.values().filter(|entry| is_shared(entry)) {
        let (seen, least) = files.entry(entry.status.identity).or_insert((0, Access::Write));
        (*seen, *least) = (*seen + 1, entry.access.min(*least));
    }
    for entry in survey.values_mut().filter(|entry| is_shared(entry)) {
        entry.access = match files.get(&entry.status.identity) {
            Some(&(seen, least)) if seen == entry.status.names => least,
            _ => Access::Hidden,
        };
    }
}
