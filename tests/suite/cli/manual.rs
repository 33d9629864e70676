//! Runs each example of the pages about commands, in order, in a copy of examples/triage.

use std::process::{Command, Stdio};

use super::steady;
use crate::support::{JOURNAL_KEY, Postgres, Workspace, binary, repository};

#[test]
fn the_examples_print_what_the_manual_shows() {
    run_examples(include_str!("../../../docs/cli.md"), &[]);
    run_examples(include_str!("../../../docs/sessions.md"), &[]);
    run_examples(include_str!("../../../docs/audit.md"), &[]);
    run_examples(include_str!("../../../docs/journal.md"), &[]);
}

#[test]
fn the_examples_with_a_database_do_too() {
    let Some(server) = Postgres::start() else { return };
    let (url, new_key) = (server.url(), JOURNAL_KEY.to_uppercase());
    let variables = [("DATABASE", &*url), ("TIDEGATE_JOURNAL_KEY", JOURNAL_KEY), ("NEW_KEY", &new_key)];
    run_examples(include_str!("../../../docs/postgres.md"), &variables);
}

fn run_examples(page: &str, variables: &[(&str, &str)]) {
    let workspace = Workspace::new();
    for name in ["triage.py", "policy.toml", "tools.json"] {
        workspace.write(name, std::fs::read(repository().join("examples/triage").join(name)).unwrap());
    }
    let blocks = page.split("```").filter_map(|block| block.strip_prefix("console"));
    let examples: Vec<&str> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
    assert!(examples.len() > 2);
    for example in examples {
        let example = example.replace("\\\n", "");
        let (command, expected) = example.split_once('\n').unwrap_or((&example, ""));
        // The manual's run ids stand for the newest run's.
        let newest = "$(tidegate runs --state .tidegate --jsonl | head -n 1 | cut -d '\"' -f 4)";
        let script = format!(
            "tidegate() {{ \"$0\" \"$@\"; }}; exec 2>&1; {}",
            command.replace(" 4f2a ", &format!(" {newest} "))
        );
        let mut shell = Command::new("sh");
        shell.arg("-c").arg(script).arg(binary()).current_dir(workspace.path("")).stdin(Stdio::null());
        shell.envs(variables.iter().copied());
        let printed = String::from_utf8(shell.output().unwrap().stdout).unwrap();
        assert_eq!(steady(printed.trim_end()), steady(expected.trim_end()), "{command}");
    }
}
