//! Saying why a sandbox or a command did not start, and what to do about it.

#![expect(clippy::disallowed_methods, reason = "the causes lie in the host's own system")]

use std::io::Read;
use std::path::{Path, PathBuf};

use tidegate_capability::{Command, NormalPath};

use super::layout::host_paths;
use super::survey::{Access, HiddenLinks, Survey};
use crate::boundary::effects::Shared;
use crate::boundary::effects::files::{Kind, Tree, child, parent};

/// Each symlink and each `#!` line is one.
const MOST_STEPS: usize = 40;

/// What may keep this machine from making a sandbox.
#[derive(Clone, Copy, Default)]
pub(super) struct Host {
    has_apparmor_restriction: bool,
    is_container: bool,
}

impl Host {
    pub fn detect() -> Self {
        let restriction = std::fs::read_to_string("/proc/sys/kernel/apparmor_restrict_unprivileged_userns");
        Self {
            has_apparmor_restriction: restriction.is_ok_and(|value| value.trim() == "1"),
            is_container: ["/.dockerenv", "/run/.containerenv"].iter().any(|mark| Path::new(mark).exists())
                || std::env::var_os("KUBERNETES_SERVICE_HOST").is_some(),
        }
    }

    /// What is behind bubblewrap's `complaint`, if that can be told.
    pub fn cause(self, complaint: &str) -> Option<&'static str> {
        let says = |words: &[&str]| words.iter().any(|words| complaint.contains(words));
        let was_refused = says(&["namespace", "not permitted", "uid map", "slave"]);
        Some(if says(&["Unknown option"]) {
            "This bubblewrap is too old: install 0.10 or later, or Debian 12's or Ubuntu 24.04's with its security updates"
        } else if !complaint.starts_with("bwrap:") && says(&["mount:"]) {
            "Staged writes reach a child through overlayfs. That needs Linux 5.11 or later, the `mount` program, no \
             other mount inside the workspace, and no AppArmor profile that keeps bubblewrap's children from mounting"
        } else if was_refused && self.is_container {
            "The container's profile forbids it: with Docker, use `--security-opt seccomp=unconfined --security-opt \
             apparmor=unconfined --security-opt systempaths=unconfined`"
        } else if was_refused
            && (self.has_apparmor_restriction || says(&["RTM_NEWADDR", "setting up uid map"]))
        {
            "AppArmor keeps bubblewrap from using user namespaces, as Ubuntu does by default: give `bwrap` a profile \
             with the rule `userns,`"
        } else if was_refused {
            "User namespaces are refused here: allow them with `sysctl user.max_user_namespaces` and \
             `kernel.unprivileged_userns_clone`, or in a container, by its seccomp profile"
        } else {
            return None;
        })
    }
}

/// What a child is shown.
pub(super) struct Sight<'a> {
    pub survey: &'a Survey,
    pub hidden: &'a HiddenLinks,
    pub boundary: &'a Shared,
}

impl Sight<'_> {
    /// Why the command's program could not be started, if the sandbox is the reason.
    pub fn why_not_started(&self, command: &Command, tree: &dyn Tree) -> Option<String> {
        let program = command.argv.first()?;
        let mut path = if program.contains('/') {
            self.locate(&command.cwd, program)?
        } else {
            let folders = std::env::var_os("PATH")?;
            let mut places = std::env::split_paths(&folders).map(|folder| folder.join(program));
            let is_outside =
                |place: &PathBuf| place.is_absolute() && self.boundary.roots.spellings(place).is_empty();
            return self.advice("the program", &places.find(|place| is_outside(place) && place.is_file())?);
        };
        let mut role = "the program";
        for _ in 0..MOST_STEPS {
            if self.boundary.roots.locate(&path).is_err() {
                return self.advice(role, Path::new(path.as_str()));
            }
            let Some(node) = self.survey.get(&path).filter(|node| node.access != Access::Hidden) else {
                return self.hidden.explain(&path);
            };
            path = if node.status.kind == Kind::Link {
                self.locate(&parent(&path)?, &tree.read_link(&path).ok()?)?
            } else {
                let mut start = Vec::new();
                tree.open(&path).ok()?.take(512).read_to_end(&mut start).ok()?;
                let start = String::from_utf8_lossy(&start);
                self.locate(&command.cwd, start.strip_prefix("#!")?.split_whitespace().next()?)?
            };
            role = "its interpreter";
        }
        None
    }

    /// What `written` means in `folder`. The workspace has its own path in the sandbox too.
    fn locate(&self, folder: &NormalPath, written: &str) -> Option<NormalPath> {
        if !written.starts_with('/') {
            return child(folder, written).ok();
        }
        self.boundary.roots.script_path(Path::new(written)).or_else(|| NormalPath::from_script(written).ok())
    }

    /// It goes by spelling, and so says nothing of what the host has at a path that a script chose.
    fn advice(&self, role: &str, path: &Path) -> Option<String> {
        if !path.is_absolute() || host_paths(self.boundary).iter().any(|shown| path.starts_with(shown)) {
            return None;
        }
        let folder = path.parent()?;
        let folder = folder.parent().filter(|_| folder.ends_with("bin")).unwrap_or(folder);
        Some(format!(
            "{role} {path:?} is outside the sandbox; the policy can add {folder:?} to `[sandbox] read`"
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::Host;

    #[test]
    fn each_complaint_is_traced_to_its_cause() {
        let ubuntu = Host { has_apparmor_restriction: true, is_container: false };
        let docker = Host { is_container: true, ..ubuntu };
        for (host, complaint, cause) in [
            (ubuntu, "bwrap: setting up uid map: Permission denied", "AppArmor"),
            (ubuntu, "bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted", "AppArmor"),
            (docker, "bwrap: No permissions to create new namespace", "container's profile"),
            (
                docker,
                "bwrap: Can't mount proc on /newroot/proc: Operation not permitted",
                "container's profile",
            ),
            (Host::default(), "bwrap: Creating new namespace failed: nesting depth exceeded", "sysctl"),
            (Host::default(), "mount: /tmp/a/0/merged: permission denied.", "overlayfs"),
        ] {
            assert!(host.cause(complaint).unwrap().contains(cause), "{complaint}");
        }
        assert_eq!(ubuntu.cause("bwrap: Can't chdir to /workspace/a: No such file or directory"), None);
    }
}
