//! Staged work as a person reviews it.

use std::time::Duration;

use serde::Serialize;
use similar::TextDiff;
use tidegate_capability::{NormalPath, holds_private_key, is_secret_file};

use super::StageError;
use super::apply::disk_error;
use super::overlay::{After, Entry, Overlay};
use super::record::Before;
use crate::boundary::effects::Context;
use crate::boundary::effects::files::{Fault, Kind, Tree, read_all};

/// Larger files are not compared line by line.
const LARGEST: usize = 8 << 20;

/// What a run's staged work would do to one path.
#[derive(Clone, Debug, Serialize)]
pub struct StagedChange {
    path: String,
    kind: StagedKind,
    diff: String,
}

/// How a path changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StagedKind {
    /// A new file or folder.
    Added,
    /// Other content under the same name.
    Modified,
    /// It goes.
    Removed,
}

impl std::fmt::Display for StagedKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Added => "added",
            Self::Modified => "modified",
            Self::Removed => "removed",
        })
    }
}

impl StagedChange {
    /// The path, as the script knew it.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// How it changes.
    pub fn kind(&self) -> StagedKind {
        self.kind
    }

    /// A unified diff from what the disk holds now. For a folder, or a secret, binary or very large
    /// file, one line that says so. A script wrote this text: escape it before it reaches a terminal.
    pub fn diff(&self) -> &str {
        &self.diff
    }
}

impl Overlay {
    pub fn diff(&self, context: &dyn Context) -> Result<Vec<StagedChange>, StageError> {
        let change = |(path, entry): (&NormalPath, &Entry)| {
            let kind = match (&entry.before, &entry.after) {
                (Before::Absent, _) => StagedKind::Added,
                (_, After::Absent) => StagedKind::Removed,
                _ => StagedKind::Modified,
            };
            Ok(StagedChange {
                path: path.to_string(),
                kind,
                diff: describe_mode(path, entry)
                    + &self.describe(path, entry, kind, context).map_err(disk_error(path))?,
            })
        };
        self.changes().map(change).collect()
    }

    fn describe(
        &self,
        path: &NormalPath,
        entry: &Entry,
        kind: StagedKind,
        context: &dyn Context,
    ) -> Result<String, Fault> {
        let summary = |what: &str| Ok(format!("{what} {:?} {kind}\n", path.as_str()));
        let new = match (&entry.before, &entry.after) {
            (_, After::File { content, .. }) => content.as_slice(),
            (_, After::Link { .. }) if context.holds_secret(path) => return summary("Secret symlink"),
            (_, After::Link { target }) => {
                return Ok(format!("Symlink {:?} {kind}, to {target:?}\n", path.as_str()));
            }
            (Before::File { .. }, After::Absent) => &[],
            (Before::Link { .. }, After::Absent) => return summary("Symlink"),
            _ => return summary("Folder"),
        };
        let old = match self.disk.find(path) {
            Ok(Some(status)) if status.size > LARGEST as u64 => return summary("Large file"),
            Ok(Some(status)) if status.kind == Kind::File => match self.disk.open(path) {
                Err(Fault::Refused(_)) => return summary("Hard link"),
                file => read_all(&mut *file?, LARGEST)?,
            },
            Ok(_) | Err(Fault::Link) => Vec::new(),
            Err(fault) => return Err(fault),
        };
        if is_secret(path, &old, context) || holds_private_key(new) {
            return summary("Secret file");
        }
        if new.len() > LARGEST {
            return summary("Large file");
        }
        if old == new {
            return summary("File");
        }
        compare(path, &old, new, kind, Duration::from_secs(1)).map_or_else(|| summary("Binary file"), Ok)
    }
}

/// A line for a file whose permissions change, or that arrives ready to be run.
fn describe_mode(path: &NormalPath, entry: &Entry) -> String {
    let After::File { mode: Some(new), .. } = entry.after else { return String::new() };
    match entry.before {
        Before::File { mode: Some(old), .. } if old != new => {
            format!("Mode of {:?} from {old:o} to {new:o}\n", path.as_str())
        }
        Before::Absent if new & 0o111 != 0 => format!("Mode of {:?} is {new:o}\n", path.as_str()),
        _ => String::new(),
    }
}

/// What replacing the file at `path` would change, unless there is none, or it is secret, binary or large.
pub(in crate::boundary::effects) fn of_write(
    tree: &dyn Tree,
    path: &NormalPath,
    new: &str,
    context: &dyn Context,
) -> Option<String> {
    /// A run waits for this, and its diff goes into the journal.
    const LARGEST: usize = 1 << 20;

    let old = read_all(&mut *tree.open(path).ok()?, LARGEST).ok()?;
    if new.len() > LARGEST || is_secret(path, &old, context) {
        return None;
    }
    compare(path, &old, new.as_bytes(), StagedKind::Modified, Duration::from_millis(200))
}

/// There is no diff of a binary file: one that is not UTF-8, and holds a zero byte.
fn compare(
    path: &NormalPath,
    old: &[u8],
    new: &[u8],
    kind: StagedKind,
    patience: Duration,
) -> Option<String> {
    if let (Ok(old), Ok(new)) = (str::from_utf8(old), str::from_utf8(new)) {
        return Some(unified(path, old, new, kind, patience));
    }
    (!old.contains(&0) && !new.contains(&0)).then(|| {
        let diff = unified(path, &escaped(old), &escaped(new), kind, patience);
        format!("File {:?} is not UTF-8: \\xNN is one byte, and \\\\ a backslash\n{diff}", path.as_str())
    })
}

/// Backslashes are doubled, so that different bytes never look the same.
fn escaped(content: &[u8]) -> String {
    content
        .utf8_chunks()
        .flat_map(|chunk| [chunk.valid().replace('\\', r"\\"), chunk.invalid().escape_ascii().to_string()])
        .collect()
}

fn is_secret(path: &NormalPath, content: &[u8], context: &dyn Context) -> bool {
    is_secret_file(path.as_str()) || context.holds_secret(path) || holds_private_key(content)
}

/// Past `patience` the diff is still right, and may be longer than it need be.
fn unified(path: &NormalPath, old: &str, new: &str, kind: StagedKind, patience: Duration) -> String {
    // Escaped, so that a name with a line break can't forge a header.
    let name = |side: &str, present: bool| {
        if present { format!("{side}/{}", path.as_str().escape_debug()) } else { "/dev/null".to_owned() }
    };
    let lines = TextDiff::configure().timeout(patience).diff_lines(old, new);
    lines
        .unified_diff()
        .header(&name("a", kind != StagedKind::Added), &name("b", kind != StagedKind::Removed))
        .to_string()
}
