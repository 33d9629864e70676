//! Approvals, suspension, the journal and its store.

mod approvers;
mod budgets;
mod events;
mod finding;
mod keys;
mod kills;
mod policy_tests;
mod policy_texts;
mod postgres;
mod recovery;
mod released;
mod resuming;
mod session_kills;
mod sessions;
mod settings;
mod store;
mod tightening;
mod writes;

use tempfile::TempDir;
use tidegate::{Answer, Report, RunOptions, Runtime, RuntimeBuilder, Status, Tool};

use crate::embedding::{Log, ended, under};

/// `fetch` is free, `note` mutates, and `send` needs approval.
const RULES: &str = "
[[allow]]
capability = ['fs.read', 'env', 'memory.read']
[[allow]]
capability = ['fs.write', 'memory.write']
accepts_untrusted = ['content', 'value']
[[allow]]
capability = 'tool.invoke'
target = ['fetch', 'note']
accepts_untrusted = ['body']
[[ask]]
capability = 'tool.invoke'
target = 'send'
reason = 'mail leaves the company'
";

/// A workspace and a state folder. Each runtime over them stands for another process.
struct Site {
    root: TempDir,
    log: Log,
}

impl Site {
    fn new() -> Self {
        let root = TempDir::new().unwrap();
        std::fs::create_dir(root.path().join("ws")).unwrap();
        Self { root, log: Log::default() }
    }

    fn path(&self, name: &str) -> std::path::PathBuf {
        self.root.path().join(name)
    }

    fn stateless(&self, more_rules: &str) -> RuntimeBuilder {
        let fetch: Tool = self.log.tool("fetch").read_only();
        let builder = under(&format!("{RULES}{more_rules}")).workspace(self.path("ws"));
        builder.tool(fetch).tool(self.log.tool("note")).tool(self.log.tool("send"))
    }

    fn builder(&self, more_rules: &str) -> RuntimeBuilder {
        self.stateless(more_rules).state(self.path("state"))
    }

    fn runtime(&self) -> Runtime {
        self.builder("").build().unwrap()
    }

    /// Runs a script up to its first question, and gives the run's id.
    #[track_caller]
    fn suspend(&self, script: &str) -> String {
        ended(self.runtime().run_with(script, suspending()), Status::Suspended).run_id().to_owned()
    }

    #[track_caller]
    fn approve(&self, run: &str) -> Report {
        self.runtime().resume(run, Answer::Approve, RunOptions::new()).unwrap()
    }

    /// Changes the database behind the runtime's back.
    fn sql(&self, statement: &str) {
        rusqlite::Connection::open(self.path("state/state.db")).unwrap().execute_batch(statement).unwrap();
    }

    /// Every byte in the state folder, as text.
    fn stored_text(&self) -> String {
        let files = std::fs::read_dir(self.path("state"))
            .unwrap()
            .filter_map(|entry| std::fs::read(entry.unwrap().path()).ok());
        files.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).collect()
    }
}

fn suspending() -> RunOptions {
    RunOptions::new().suspend_on_ask(true)
}
