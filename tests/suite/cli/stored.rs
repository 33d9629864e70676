//! The commands on stored runs.

use super::{mail_room, steady};
use crate::support::Workspace;

fn only_run(workspace: &Workspace) -> String {
    workspace.tidegate(&["runs", "--jsonl"]).exits(0).json()["run_id"].as_str().unwrap().to_owned()
}

fn transcript(workspace: &Workspace, commands: &[&[&str]]) -> String {
    let each = commands
        .iter()
        .map(|command| format!("$ tidegate {}\n{}\n", command[0], workspace.tidegate(command)));
    steady(&each.collect::<String>())
}

#[test]
fn a_run_is_suspended_listed_resumed_shown_replayed_and_pruned() {
    let workspace = mail_room().state();
    let suspended =
        workspace.run("page = tools.fetch()\nprint('fetched')\nprint(tools.send(to=page['to']))").exits(5);
    let id = only_run(&workspace);
    let rest = transcript(
        &workspace,
        &[
            &["runs"],
            &["resume", &id[..5], "--approve"],
            &["resume", &id, "--approve"],
            &["show", &id],
            &["replay", &id],
            &["prune", "--older-than=1d"],
            &["prune", "--older-than=0s"],
            &["show", &id],
        ],
    );
    insta::assert_snapshot!(format!("{}\n{rest}", steady(&suspended.to_string())));
}

#[test]
fn a_forgotten_option_or_a_stale_question_leaves_the_run_waiting() {
    let workspace = mail_room().state();
    let first = workspace.report("tools.send(n=1)\ntools.send(n=2)");
    let (id, question) = (first["run_id"].as_str().unwrap(), first["question"]["id"].as_str().unwrap());
    let state = format!("--state={}", workspace.path("../state").display());
    let forgetful = Workspace::new().tidegate(&["resume", id, "--approve", &state]).exits(2);
    assert!(forgetful.stderr.contains("--policy"), "{forgetful}");
    workspace.tidegate(&["resume", id, "--approve", "--answering", question]).exits(5);
    workspace.tidegate(&["resume", id, "--approve", "--answering", question]).exits(2);
    workspace.tidegate(&["resume", id, "--approve"]).exits(0);
}

#[test]
fn a_journal_exports_as_json_lines() {
    let workspace = mail_room().state();
    workspace.run("tools.fetch()").exits(0);
    let lines = workspace.tidegate(&["show", &only_run(&workspace), "--jsonl"]).exits(0).stdout;
    let event =
        |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["event"].as_str().unwrap().to_owned();
    assert_eq!(
        lines.lines().map(event).collect::<Vec<_>>(),
        ["started", "requested", "attempted", "finished", "ended"]
    );
}

#[test]
fn staged_writes_are_shown_and_applied_unless_the_file_has_changed() {
    let workspace = Workspace::new().state().file("a.txt", "one\ntwo\n");
    let workspace = workspace.policy("[[allow]]\ncapability = 'fs.write'\n[fs]\nwrites = 'staged'");
    let failed =
        workspace.run("write_file('a.txt', 'one\\n2\\n')\nwrite_file('b.txt', 'new\\n')\n1 / 0").exits(1);
    let id = only_run(&workspace);
    workspace.write("a.txt", "edited");
    assert_eq!(workspace.tidegate(&["apply", &id, "--json"]).exits(1).json()["status"], "failed");
    workspace.write("a.txt", "one\ntwo\n");
    let rest = transcript(&workspace, &[&["diff", &id], &["apply", &id], &["diff", &id]]);
    assert_eq!(workspace.read("a.txt").unwrap(), "one\n2\n");
    insta::assert_snapshot!(format!("{}\n{rest}", steady(&failed.to_string())));
}

#[test]
fn a_limit_given_to_a_resume_leaves_the_runs_others_alone() {
    let workspace = mail_room().state();
    workspace.run_with("tools.send()\nfor n in range(100000): pass", &["--max-fuel=20000"]).exits(5);
    let resumed =
        workspace.tidegate(&["resume", &only_run(&workspace), "--approve", "--max-time=60s"]).exits(4);
    assert!(resumed.stderr.contains("fuel"), "{resumed}");
}

#[test]
fn a_forgotten_policy_does_not_end_a_killed_run() {
    use std::io::BufRead;
    let workspace = mail_room().state();
    let mut command = workspace.command(&["run", "-c", "print(flush=True)\nwhile True: pass"]);
    let mut child = command.stdout(std::process::Stdio::piped()).spawn().unwrap();
    std::io::BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    let state = format!("--state={}", workspace.path("../state").display());
    let (run, folder) = (only_run(&workspace), format!("--workspace={}", workspace.path("").display()));
    let forgetful = Workspace::new()
        .tidegate(&["resume", &run, "--approve", &state, &folder, "--max-fuel=9999"])
        .exits(2);
    assert!(forgetful.stderr.contains("--policy"), "{forgetful}");
}

#[test]
fn an_option_on_both_sides_of_the_command_is_refused() {
    for option in ["--state", "--mock-tools", "--mcp-config"] {
        let done = Workspace::new().tidegate(&[option, "a", "builtins", option, "b"]).exits(2);
        assert!(done.stderr.contains("both before and after"), "{done}");
    }
}

#[test]
fn an_option_that_a_command_has_no_use_for_is_warned_of() {
    let ws = Workspace::new().state().file("policy.toml", "version = 1");
    let run = ws.report("1")["run_id"].as_str().unwrap().to_owned();
    let warnings = |command: &str| {
        let words: Vec<_> = command.split(' ').map(|word| if word == "RUN" { &run } else { word }).collect();
        ws.tidegate(&words).exits(0).stderr
    };
    assert_eq!(["replay RUN", "runs --json", "run -c 1 --allow env=A"].map(warnings), [""; 3]);
    let commands = [
        "replay RUN --policy policy.toml",
        "--allow fs.read prune --older-than 9d --workspace .",
        "check -c 1 --max-calls 5",
        "policy lint policy.toml --policy absent.toml",
        "builtins len",
    ];
    insta::assert_snapshot!(commands.map(warnings).concat(), @r"
    warning: `replay` ignores --policy: every decision comes from the journal, and no rule is applied again
    warning: `prune` ignores --allow, --workspace: it works on the state alone
    warning: `check` ignores --max-calls: it doesn't run the script
    warning: `policy lint` ignores --policy: it reads the file that is named
    warning: `policy lint` ignores --state: it looks at no run
    warning: `builtins` ignores --state: the builtins are always the same
    ");
}
