//! The file system that a child sees, as options for bubblewrap.

#![expect(clippy::disallowed_methods, reason = "the sandbox is laid out from the host's own system folders")]

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use tidegate_capability::{NormalPath, WORKSPACE};

use super::survey::{Access, Survey};
use crate::effects::Shared;
use crate::effects::files::{Fault, Kind, parent};

/// What programs need in order to start. The rest of `/etc` describes the host, and stays out.
const SYSTEM: &[&str] = &[
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/etc/alternatives",
    "/etc/ld.so.cache",
    "/etc/localtime",
];

/// The size of `/tmp` and of `/dev/shm`, which live in memory and go with the sandbox.
const SCRATCH_BYTES: &str = "536870912";

/// Each takes a descriptor, and bubblewrap's time grows with their square.
const MOST_MOUNTS: usize = 800;

#[derive(Default)]
pub(super) struct Options {
    /// Each ends with a NUL.
    pub words: Vec<u8>,
    pub descriptors: Vec<OwnedFd>,
}

impl Options {
    pub fn add<S: AsRef<OsStr>>(&mut self, words: impl IntoIterator<Item = S>) {
        for word in words {
            self.words.extend(word.as_ref().as_bytes().iter().filter(|&&byte| byte != 0));
            self.words.push(0);
        }
    }

    /// Keeps `descriptor` for the child, and gives its number.
    pub fn pass(&mut self, descriptor: impl Into<OwnedFd>) -> String {
        let descriptor = descriptor.into();
        let number = descriptor.as_raw_fd().to_string();
        self.descriptors.push(descriptor);
        number
    }

    pub fn add_system(&mut self, boundary: &Shared) {
        self.add(["--proc", "/proc", "--dev", "/dev"]);
        self.add([
            "--size",
            SCRATCH_BYTES,
            "--tmpfs",
            "/tmp",
            "--size",
            SCRATCH_BYTES,
            "--tmpfs",
            "/dev/shm",
        ]);
        let folders =
            SYSTEM.iter().map(Path::new).chain(boundary.settings.sandbox.read.iter().map(AsRef::as_ref));
        for folder in folders {
            self.add([OsStr::new("--ro-bind-try"), folder.as_ref(), folder.as_ref()]);
            let Ok(real) = folder.canonicalize() else { continue };
            // A workspace in /usr/src must not be readable a second time, without its rules.
            // What is deepest goes first, since nothing can be mounted below a cover.
            let mut private: Vec<_> =
                boundary.roots.iter().map(|root| &root.host).chain(&boundary.hidden).collect();
            private.sort_by(|a, b| b.cmp(a));
            for path in private {
                let Ok(rest) = path.strip_prefix(&real) else { continue };
                let inside = folder.join(rest);
                if path.is_dir() {
                    self.add([
                        OsStr::new("--tmpfs"),
                        inside.as_ref(),
                        "--remount-ro".as_ref(),
                        inside.as_ref(),
                    ]);
                } else if path.exists() {
                    self.add([OsStr::new("--ro-bind"), "/dev/null".as_ref(), inside.as_ref()]);
                }
            }
        }
    }

    /// Mounts are made from handles, so a symlink swapped in since the survey leads nowhere.
    pub fn add_roots(&mut self, survey: &Survey, boundary: &Shared) -> Result<(), Fault> {
        let mounts = mount_points(survey);
        if mounts.len() > MOST_MOUNTS {
            return Err(Fault::Refused(format!(
                "the sandbox would need {} mounts to follow the file rules, hidden files and hard links here, and can \
                 make {MOST_MOUNTS}; grant or deny whole folders",
                mounts.len()
            )));
        }
        let mut covers = Vec::new();
        for (inside, path) in mounts {
            let Some(entry) = survey.get(path) else { continue };
            match (entry.access, entry.status.kind) {
                (Access::Hidden, Kind::Folder) => {
                    self.add(["--tmpfs", &inside]);
                    covers.push(inside);
                }
                // Devices can't be opened on such a mount, so reading it is an error and not an empty file.
                (Access::Hidden, _) => self.add(["--ro-bind", "/dev/null", &inside]),
                (access, _) => {
                    let handle = self.pass(boundary.disk.handle(path, &entry.status)?);
                    self.add([
                        if access == Access::Write { "--bind-fd" } else { "--ro-bind-fd" },
                        &handle,
                        &inside,
                    ]);
                }
            }
        }
        for folder in covers.iter().map(String::as_str).chain(["/dev", "/proc", "/"]) {
            self.add(["--remount-ro", folder]);
        }
        Ok(())
    }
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
fn mount_points(survey: &Survey) -> BTreeSet<(String, &NormalPath)> {
    let above = |path: &NormalPath| survey.get_key_value(&parent(path)?);
    let mut mounts = BTreeSet::new();
    for (path, entry) in survey {
        // A symlink can't be mounted on. It leads only to what the sandbox shows anyway.
        if entry.status.kind == Kind::Link
            || above(path).is_some_and(|(_, folder)| folder.access == entry.access)
        {
            continue;
        }
        mounts.insert((inside(path), path));
        for (folder, entry) in std::iter::successors(above(path), |(folder, _)| above(folder)) {
            if entry.access == Access::Write && !mounts.insert((inside(folder), folder)) {
                break;
            }
        }
    }
    mounts
}
