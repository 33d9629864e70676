//! A program that the operator has declared. It runs outside the sandbox, with the operator's authority.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};

/// The host's variables that a program gets without asking. Any other might be a secret.
const INHERITED: &[&str] = &["HOME", "LANG", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "USER"];

/// Counts the Tidegates above a process, so that a file that lists Tidegate itself can't start them without end.
const DEPTH_VARIABLE: &str = "TIDEGATE_MCP_DEPTH";

#[derive(Clone)]
pub(crate) struct Program {
    name: String,
    arguments: Vec<String>,
    environment: BTreeMap<String, String>,
    folder: PathBuf,
}

/// A running program. Dropping it kills all that the program started, unless it has been waited for.
pub(crate) struct Process(pub Child);

impl Process {
    /// None once the program has been waited for.
    pub fn group(&self) -> Option<Pid> {
        Pid::from_raw(self.0.id()?.try_into().ok()?)
    }
}

pub(crate) fn signal_all(group: Option<Pid>, signal: Signal) {
    if let Some(leader) = group {
        // It fails only if the group is empty already.
        let _ = kill_process_group(leader, signal);
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        signal_all(self.group(), Signal::KILL);
    }
}

/// How many Tidegates started this one.
pub(crate) fn depth() -> u8 {
    std::env::var(DEPTH_VARIABLE).ok().and_then(|depth| depth.parse().ok()).unwrap_or(0)
}

impl Program {
    pub fn new(
        name: String,
        arguments: Vec<String>,
        environment: BTreeMap<String, String>,
        folder: PathBuf,
    ) -> Self {
        Self { name, arguments, environment, folder }
    }

    /// What a script could write to choose the code that this runs. No argument is quoted: it may be a token.
    #[expect(clippy::disallowed_methods, reason = "the operator chose these paths, and no script can")]
    pub fn exposure(&self, may_write: impl Fn(&Path) -> bool) -> Option<&'static str> {
        let named = self.arguments.iter().chain([&self.name]).map(|word| self.folder.join(word));
        // An interpreter looks for modules in its working folder, under names that can't be known here.
        if may_write(&self.folder.join("any-module.py")) {
            Some("in its working folder")
        } else {
            named
                .filter(|path| !path.is_dir())
                .any(|path| may_write(&path))
                .then_some("a file that its command names")
        }
    }

    /// Its standard error is the operator's to read: it may quote a key, so no script sees it.
    pub fn start(&self) -> Result<(Process, ChildStdin, ChildStdout), String> {
        let started = self.command().stdin(Stdio::piped()).stdout(Stdio::piped()).process_group(0).spawn();
        let mut child = started.map_err(|error| format!("{:?} can't be run: {error}", self.name))?;
        let (stdin, stdout) = child.stdin.take().zip(child.stdout.take()).ok_or("it has no pipes")?;
        Ok((Process(child), stdin, stdout))
    }

    #[expect(
        clippy::disallowed_methods,
        reason = "the operator chose this program and its arguments, and no script can"
    )]
    fn command(&self) -> Command {
        let mut command = Command::new(&self.name);
        let inherited = INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        command.args(&self.arguments).env_clear().envs(inherited).envs(&self.environment).kill_on_drop(true);
        command.env(DEPTH_VARIABLE, depth().saturating_add(1).to_string());
        command.current_dir(&self.folder);
        command
    }
}
