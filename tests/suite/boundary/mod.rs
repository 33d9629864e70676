//! The layers beneath every policy, each through the real binary or the public API. Removing the call
//! to any layer fails a test here.

mod file_labels;
mod files;
mod floor;
mod host_work;
mod http_clients;
mod network;
mod projects;
mod reviews;
mod sandbox;
mod sandbox_upkeep;
mod scan;
pub mod server;
mod settings;
mod staged_children;
mod staging;
mod stated_gaps;

use crate::support::Workspace;

const FILES: &str = "[[allow]]\ncapability = ['fs.read', 'fs.write']\n";

/// Put together here, so that no file holds a token.
fn token() -> String {
    ["gh", "p_", "k3Jx9QmZ2vLr8TnB5w", "Yc7HdF1sGa4UeP6oXi"].concat()
}

trait Outcomes {
    /// The output of a script that must complete.
    fn prints(&self, script: &str) -> String;
    /// The message of the denial that must end a script.
    fn denial(&self, script: &str) -> String;
    fn link(self, name: &str, target: &str) -> Self;
}

impl Outcomes for Workspace {
    #[track_caller]
    fn prints(&self, script: &str) -> String {
        self.run(script).exits(0).stdout
    }

    #[track_caller]
    fn denial(&self, script: &str) -> String {
        let report = self.report(script);
        assert_eq!(report["status"], "denied", "{script}\n{report:#}");
        report["error"]["message"].as_str().unwrap().to_owned()
    }

    fn link(self, name: &str, target: &str) -> Self {
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
        self
    }
}

#[track_caller]
fn assert_says(text: &str, words: &str) {
    assert!(text.contains(words), "{words:?} is not in {text:?}");
}

#[test]
fn the_manuals_policies_are_valid() {
    for page in ["docs/boundary.md", "docs/children.md", "docs/mcp.md"] {
        let text = std::fs::read_to_string(crate::support::repository().join(page)).unwrap();
        let examples: Vec<_> =
            text.split("```toml\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
        assert!(!examples.is_empty());
        for example in examples {
            Workspace::new().policy(&example.replace("version = 1", "")).run("1").exits(0);
        }
    }
}
