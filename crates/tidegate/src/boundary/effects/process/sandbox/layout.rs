//! The file system that a child sees, as options for bubblewrap.

#![expect(clippy::disallowed_methods, reason = "the sandbox is laid out from the host's own system folders")]

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::fs::{MemfdFlags, memfd_create};
use rustix::process::{getgid, getuid};
use tidegate_capability::{NormalPath, WORKSPACE};

use super::git_index;
use super::mounts::{Mount, inside};
use super::staged::{Layer, scratch_folders};
use super::survey::{Access, Survey};
use crate::boundary::effects::Shared;
use crate::boundary::effects::files::{Fault, Kind};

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
    "/etc/maven/logging",
    "/etc/maven/m2.conf",
    "/etc/mime.types",
    "/etc/protocols",
    "/etc/services",
];

/// The size of `/tmp` and of `/dev/shm`, which live in memory and go with the sandbox.
const SCRATCH_BYTES: &str = "536870912";

#[derive(Default)]
pub(super) struct Options {
    /// Each ends with a NUL.
    pub words: Vec<u8>,
    pub descriptors: Vec<OwnedFd>,
}

/// The host's paths that a child can read, where they exist.
pub(super) fn host_paths(boundary: &Shared) -> Vec<PathBuf> {
    // Distributions move each Java's settings to a folder of its own in /etc.
    let in_etc = Path::new("/etc").read_dir().into_iter().flatten().flatten();
    let java =
        in_etc.filter(|entry| entry.file_name().as_bytes().starts_with(b"java")).map(|entry| entry.path());
    SYSTEM
        .iter()
        .map(PathBuf::from)
        .chain(java)
        .chain(boundary.settings.sandbox.read.iter().cloned())
        .collect()
}

pub(super) fn in_memory(bytes: &[u8]) -> io::Result<OwnedFd> {
    let mut file = File::from(memfd_create("tidegate", MemfdFlags::CLOEXEC)?);
    file.write_all(bytes)?;
    file.rewind()?;
    Ok(file.into())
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

    /// All but the roots.
    pub fn add_system(&mut self, survey: &Survey, boundary: &Shared) -> io::Result<()> {
        self.add(["--proc", "/proc", "--dev", "/dev"]);
        for folder in ["/tmp", "/dev/shm"] {
            self.add(["--size", SCRATCH_BYTES, "--tmpfs", folder]);
        }
        self.add_names()?;
        let (shown, scratch) = (host_paths(boundary), scratch_folders());
        let workspace = boundary.roots.host_path(&NormalPath::workspace());
        // What is deepest goes first, since nothing can be mounted below a cover.
        let mut private: Vec<_> =
            boundary.roots.iter().map(|root| &root.host).chain(&boundary.hidden).chain(&scratch).collect();
        private.sort_by(|a, b| b.cmp(a));
        for folder in &shown {
            self.add([OsStr::new("--ro-bind-try"), folder.as_ref(), folder.as_ref()]);
            let Ok(real) = folder.canonicalize() else { continue };
            // A workspace in /usr/src must not be readable a second time, without its rules.
            for &path in &private {
                let Ok(rest) = path.strip_prefix(&real) else { continue };
                let cover = folder.join(rest);
                if path.is_dir() {
                    self.add([OsStr::new("--tmpfs"), cover.as_ref()]);
                    if Some(path) == workspace.as_ref() {
                        self.add_links_to_workspace(&cover, survey);
                    }
                    self.add([OsStr::new("--remount-ro"), cover.as_ref()]);
                } else if path.exists() {
                    self.add([OsStr::new("--ro-bind"), "/dev/null".as_ref(), cover.as_ref()]);
                }
            }
        }
        // Scripts in a virtual environment, and editable installs, name the workspace by its path on the host.
        if let Some(host) = workspace {
            let roots = boundary.roots.iter().map(|root| PathBuf::from(inside(&root.at)));
            let mut taken = shown.into_iter().chain(roots).chain(["/proc", "/dev"].map(PathBuf::from));
            let overlaps = |other: PathBuf| other.starts_with(&host) || host.starts_with(&other);
            if host != Path::new("/tmp") && !taken.any(overlaps) {
                self.add([OsStr::new("--symlink"), WORKSPACE.as_ref(), host.as_ref()]);
            }
        }
        Ok(())
    }

    /// Where the workspace's own path is a mount point, it can't be a symlink, but all that is in it can.
    fn add_links_to_workspace(&mut self, cover: &Path, survey: &Survey) {
        let entries = survey.get(&NormalPath::workspace()).into_iter().flat_map(|root| root.entries());
        for (name, _) in entries.filter(|(_, node)| node.access != Access::Hidden) {
            self.add([
                OsStr::new("--symlink"),
                format!("{WORKSPACE}/{name}").as_ref(),
                cover.join(name).as_ref(),
            ]);
        }
    }

    /// Names for the user and the loopback address, which say nothing of the host.
    fn add_names(&mut self) -> io::Result<()> {
        let (user, group) = (getuid().as_raw(), getgid().as_raw());
        for (path, text) in [
            ("/etc/passwd", format!("sandbox:x:{user}:{group}::/tmp:/bin/sh\n")),
            ("/etc/group", format!("sandbox:x:{group}:\n")),
            ("/etc/hosts", "127.0.0.1 localhost sandbox\n::1 localhost\n".to_owned()),
            ("/etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files\n".to_owned()),
        ] {
            let content = self.pass(in_memory(text.as_bytes())?);
            self.add(["--file", &content, path]);
        }
        Ok(())
    }

    /// Mounts from the disk are made from handles, so a symlink swapped in since the survey leads nowhere.
    pub fn add_roots(
        &mut self,
        mounts: &[Mount<'_>],
        survey: &Survey,
        layer: Option<&Layer>,
        boundary: &Shared,
    ) -> Result<(), Fault> {
        let mut covers = Vec::new();
        for mount @ Mount { path, node } in mounts {
            let inside = inside(path);
            let bind = if node.access == Access::Write { "--bind" } else { "--ro-bind" };
            match (node.access, layer.filter(|_| Layer::serves(mount))) {
                (Access::Hidden, _) if node.status.kind == Kind::Folder => {
                    self.add(["--tmpfs", &inside]);
                    covers.push(inside);
                }
                // Devices can't be opened on such a mount, so reading it is an error and not an empty file.
                (Access::Hidden, _) => self.add(["--ro-bind", "/dev/null", &inside]),
                (_, Some(layer)) => {
                    self.add([OsStr::new(bind), layer.merged(path).as_ref(), inside.as_ref()])
                }
                (_, None) => {
                    let handle = self.pass(boundary.disk.handle(path, &node.status)?);
                    self.add([&format!("{bind}-fd"), &handle, &inside]);
                }
            }
        }
        for (path, index) in git_index::replacements(mounts, survey, &boundary.disk) {
            let content = self.pass(in_memory(&index)?);
            self.add(["--ro-bind-data", &content, &inside(&path)]);
        }
        for folder in covers.iter().map(String::as_str).chain(["/dev", "/proc", "/"]) {
            self.add(["--remount-ro", folder]);
        }
        Ok(())
    }
}
