//! A program that the operator has declared. It runs outside the sandbox, with the operator's authority.

use std::collections::BTreeMap;

use tokio::process::Command;

/// The host's variables that a program gets without asking. Any other might be a secret.
const INHERITED: &[&str] = &["HOME", "LANG", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "USER"];

/// Counts the Tidegates above a process, so that a file that lists Tidegate itself can't start them without end.
const DEPTH_VARIABLE: &str = "TIDEGATE_MCP_DEPTH";

#[derive(Clone)]
pub(crate) struct Program {
    pub name: String,
    arguments: Vec<String>,
    environment: BTreeMap<String, String>,
    folder: Option<String>,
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
        folder: Option<String>,
    ) -> Self {
        Self { name, arguments, environment, folder }
    }

    #[expect(
        clippy::disallowed_methods,
        reason = "the operator chose this program and its arguments, and no script can"
    )]
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.name);
        let inherited = INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        command.args(&self.arguments).env_clear().envs(inherited).envs(&self.environment).kill_on_drop(true);
        command.env(DEPTH_VARIABLE, depth().saturating_add(1).to_string());
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        command
    }
}
