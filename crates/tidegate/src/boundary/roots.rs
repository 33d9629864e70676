//! The folders that scripts can reach. Each is held as a handle from the start, so renaming or
//! replacing its path afterwards redirects nothing.

#![expect(clippy::disallowed_methods, reason = "ambient file authority enters here, and only here")]

use std::os::fd::OwnedFd;
use std::path::{Component, Path, PathBuf};

use rustix::fs::{Mode, OFlags};
use tidegate_capability::NormalPath;

use crate::boundary::settings::Mount;

#[derive(Debug)]
pub(crate) struct Root {
    /// The path by which scripts know it: `.` for the workspace.
    pub at: NormalPath,
    pub writable: bool,
    pub handle: OwnedFd,
    /// Its canonical path when it was opened.
    pub host: PathBuf,
}

/// The workspace, if there is one, and the mounts.
#[derive(Debug)]
pub(crate) struct Roots(Vec<Root>);

impl Roots {
    pub fn open(workspace: Option<&Path>, mounts: &[Mount]) -> Result<Self, String> {
        let mut roots = Vec::new();
        if let Some(folder) = workspace {
            roots.push(Root::open(folder, NormalPath::workspace(), true, "the workspace")?);
        }
        for mount in mounts {
            let at = NormalPath::parse(&mount.at).map_err(|error| error.to_string())?;
            let root = Root::open(&mount.path, at, mount.writable, "the mount")?;
            // Two names for one file would let a rule about one be dodged through the other.
            if roots
                .iter()
                .any(|other| other.host.starts_with(&root.host) || root.host.starts_with(&other.host))
            {
                return Err(format!(
                    "the mount {} overlaps the workspace or another mount",
                    mount.path.display()
                ));
            }
            roots.push(root);
        }
        Ok(Self(roots))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Root> {
        self.0.iter()
    }

    /// The root that holds `path` and the rest of the path, empty for the root itself. The disk is not
    /// consulted, so a refusal says nothing about what exists.
    pub fn locate<'p>(&self, path: &'p NormalPath) -> Result<(&Root, &'p str), String> {
        self.0.iter().find_map(|root| Some((root, path.below(&root.at)?))).ok_or_else(|| {
            if path.is_outside() {
                "the path is outside the workspace; use a path relative to the workspace".to_owned()
            } else {
                "this host gives scripts no workspace".to_owned()
            }
        })
    }

    pub fn host_path(&self, path: &NormalPath) -> Option<PathBuf> {
        let (root, rest) = self.locate(path).ok()?;
        Some(if rest.is_empty() { root.host.clone() } else { root.host.join(rest) })
    }

    /// The path by which a script knows the host's absolute path `host`, going by its spelling.
    pub fn script_path(&self, host: &Path) -> Option<NormalPath> {
        let mut plain = PathBuf::new();
        for component in host.components() {
            match component {
                Component::ParentDir => drop(plain.pop()),
                _ => plain.push(component),
            }
        }
        self.0.iter().find_map(|root| root.at.join(plain.strip_prefix(&root.host).ok()?.to_str()?).ok())
    }

    /// Every path by which a script could reach the host's `path`, which need not exist yet: the
    /// path itself, and what it becomes as each symlink in it is followed.
    pub fn spellings(&self, path: &Path) -> Vec<NormalPath> {
        let Ok(path) = std::path::absolute(path) else { return Vec::new() };
        let resolved = path
            .ancestors()
            .filter_map(|above| Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?)));
        let mut spellings: Vec<_> = resolved.filter_map(|host| self.script_path(&host)).collect();
        spellings.dedup();
        spellings
    }
}

/// `path` with its symlinks resolved, or as it is if it does not exist.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

impl Root {
    fn open(folder: &Path, at: NormalPath, writable: bool, role: &str) -> Result<Self, String> {
        let describe = |error: std::io::Error| {
            format!("{role} {} can't be opened as a folder: {error}", folder.display())
        };
        let host = folder.canonicalize().map_err(describe)?;
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
        let handle = rustix::fs::open(&host, flags, Mode::empty()).map_err(|errno| describe(errno.into()))?;
        Ok(Self { at, writable, handle, host })
    }
}
