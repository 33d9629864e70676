//! Runs the real `tidegate` binary in a temporary workspace.

mod binary;
pub mod collector;
mod postgres;
mod terminal;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub use binary::{binary, repository};
pub use postgres::{JOURNAL_KEY, Postgres};
use serde_json::Value;
use tempfile::TempDir;
pub use terminal::Terminal;

/// A workspace, with its policy, mock tools and state folder beside it and not in it.
///
/// Commands run in the workspace, and are given whichever of those three have been set up.
pub struct Workspace {
    root: TempDir,
    options: Vec<String>,
    variables: Vec<(String, String)>,
}

impl Workspace {
    pub fn new() -> Self {
        let root = TempDir::new().unwrap();
        std::fs::create_dir(root.path().join("ws")).unwrap();
        Self { root, options: Vec::new(), variables: Vec::new() }
    }

    pub fn file(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        self.write(name, content);
        self
    }

    /// Sets or replaces the policy. `rules` is the file without its `version` line.
    pub fn policy(self, rules: &str) -> Self {
        self.file("../policy.toml", format!("version = 1\n{rules}")).option("--policy=../policy.toml")
    }

    pub fn tools(self, json: &str) -> Self {
        self.file("../tools.json", json).option("--mock-tools=../tools.json")
    }

    pub fn state(self) -> Self {
        self.option("--state=../state")
    }

    /// Keeps the state in a database.
    pub fn database(self, url: &str) -> Self {
        self.option(&format!("--state={url}")).env("TIDEGATE_JOURNAL_KEY", JOURNAL_KEY)
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Gives every command this option.
    pub fn option(mut self, option: &str) -> Self {
        if !self.options.iter().any(|own| own == option) {
            self.options.push(option.to_owned());
        }
        self
    }

    /// The path of `name`, which is relative to the workspace.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.root.path().join("ws").join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    /// A file's text, or `None` if there is no such file.
    pub fn read(&self, name: &str) -> Option<String> {
        std::fs::read_to_string(self.path(name)).ok()
    }

    /// The command, for a test that spawns it by itself.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(binary());
        command.args(arguments).args(&self.options).current_dir(self.path(""));
        command.env("TERM", "xterm").env("NO_COLOR", "1").env("USER", "tester").env_remove("COLUMNS");
        command.env("HOME", self.root.path()).env_remove("XDG_STATE_HOME").env_remove("PGPASSWORD");
        command.envs(self.variables.iter().map(|(name, value)| (name, value)));
        command
    }

    pub fn tidegate(&self, arguments: &[&str]) -> Done {
        self.piping("", arguments)
    }

    /// Runs a command with `input` as its standard input.
    pub fn piping(&self, input: &str, arguments: &[&str]) -> Done {
        let mut command = self.command(arguments);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            // A command that fails early doesn't read it all.
            scope.spawn(move || stdin.write_all(input.as_bytes()).ok());
            child.wait_with_output().unwrap()
        });
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let (stdout, stderr) = (text(&output.stdout), text(&output.stderr));
        let code = output.status.code().unwrap_or_else(|| panic!("{}\n{stderr}", output.status));
        Done { code, stdout, stderr }
    }

    pub fn run(&self, script: &str) -> Done {
        self.run_with(script, &[])
    }

    pub fn run_with(&self, script: &str, options: &[&str]) -> Done {
        self.write("../script.py", script);
        self.tidegate(&[&["run", "../script.py"], options].concat())
    }

    /// The report of `run --json`.
    pub fn report(&self, script: &str) -> Value {
        self.run_with(script, &["--json"]).json()
    }
}

/// A finished command. It displays as a transcript, for snapshots.
#[derive(Debug)]
pub struct Done {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Done {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}\n{self}"))
    }
}

impl std::fmt::Display for Done {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.stdout)?;
        if !self.stderr.is_empty() {
            write!(f, "--- stderr\n{}", self.stderr)?;
        }
        write!(f, "--- exit {}", self.code)
    }
}

/// Whether a command that a test needs works here. If not, the test says that it was skipped.
pub fn can_run(command: &[&str]) -> bool {
    let works = Command::new(command[0]).args(&command[1..]).output().is_ok_and(|done| done.status.success());
    if !works {
        assert!(std::env::var_os("CI").is_none(), "CI needs {command:?} to work");
        let test = std::thread::current();
        let note = format!("skipped {}: {command:?} fails\n", test.name().unwrap_or_default());
        std::io::stderr().write_all(note.as_bytes()).unwrap();
    }
    works
}
