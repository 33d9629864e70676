use std::fs;

use serde_json::Value;

use super::{FILES, Outcomes, assert_says};
use crate::support::Workspace;

const WORK: &str = "import os
append_file('a.txt', 'beta\\n')
write_file('new/b.txt', 'b\\n')
os.rename('docs', 'manual')
os.remove('gone.txt')
os.mkdir('gone.txt')
print(read_file('a.txt').split(), [os.path.join(top, name) for top, _, files in os.walk('.') for name in files])
";

fn staging(more: &str) -> Workspace {
    let ws = Workspace::new().policy(&format!("{FILES}[fs]\nwrites = 'staged'\n{more}")).state();
    ws.file("a.txt", "alpha\n").file("docs/deep/c.md", "c\n").file("gone.txt", "old\n")
}

/// The id of a run that staged `WORK` and then failed.
fn failed_run(ws: &Workspace) -> String {
    let report = ws.report(&format!("{WORK}1 / 0"));
    assert_eq!(
        report["output"], "['alpha', 'beta'] ['./a.txt', './manual/deep/c.md', './new/b.txt']\n",
        "{report:#}"
    );
    assert_eq!(report["staged"]["applied"], false);
    assert_ne!(report["staged"]["reason"], Value::Null);
    assert_eq!((ws.read("a.txt").unwrap().as_str(), ws.path("new").exists()), ("alpha\n", false));
    report["run_id"].as_str().unwrap().to_owned()
}

fn assert_applied(ws: &Workspace) {
    assert_eq!(
        ["a.txt", "new/b.txt", "manual/deep/c.md"].map(|name| ws.read(name).unwrap()),
        ["alpha\nbeta\n", "b\n", "c\n"]
    );
    assert!(!ws.path("docs").exists() && ws.path("gone.txt").is_dir());
}

#[test]
fn a_clean_end_applies_everything() {
    let ws = staging("");
    ws.prints(WORK);
    assert_applied(&ws);
}

#[test]
fn any_other_end_keeps_the_work_for_diff_and_apply() {
    let ws = staging("");
    let run = failed_run(&ws);
    let diff = ws.tidegate(&["diff", &run]).exits(0).stdout;
    assert_says(&diff, "--- a/a.txt\n+++ b/a.txt\n@@ -1 +1,2 @@\n alpha\n+beta\n");
    assert_says(&diff, "--- /dev/null\n+++ b/new/b.txt\n");
    ws.tidegate(&["apply", &run]).exits(0);
    assert_applied(&ws);
}

#[test]
fn a_killed_run_keeps_its_work() {
    use std::io::BufRead;
    let ws = staging("");
    let script = format!("{WORK}print(flush=True)\nwhile True: pass");
    let mut child = ws.command(&["run", "-c", &script]).stdout(std::process::Stdio::piped()).spawn().unwrap();
    std::io::BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    let runs = ws.tidegate(&["runs", "--json"]).exits(0).json();
    ws.tidegate(&["apply", runs[0]["run_id"].as_str().unwrap()]).exits(0);
    assert_applied(&ws);
}

#[test]
fn apply_changes_nothing_if_anything_has_changed() {
    for changed in ["a.txt", "docs/deep/more.md", "new/b.txt"] {
        let ws = staging("");
        let run = failed_run(&ws);
        ws.write(changed, "theirs");
        assert_says(&ws.tidegate(&["apply", &run]).exits(1).stderr, "has changed");
        assert!(!ws.path("manual").exists());
    }
}

#[test]
fn apply_finishes_what_a_killed_apply_began() {
    let ws = staging("");
    let run = failed_run(&ws);
    fs::remove_file(ws.path("gone.txt")).unwrap();
    ws.write("a.txt", "alpha\nbeta\n");
    ws.write("manual/deep/.tidegate-apply.tmp", "half");
    ws.tidegate(&["apply", &run]).exits(0);
    assert_applied(&ws);
    assert_eq!(fs::read_dir(ws.path("manual/deep")).unwrap().count(), 1);
}

#[test]
fn apply_asks_the_floor_the_scan_and_deny_rules_again() {
    for (tightened, reason) in [
        ("[scan]\nurls = []", "a link"),
        ("[floor]\nprotect = ['*.md']", "floor"),
        ("[[deny]]\ncapability = 'fs.write'\ntarget = '*.md'", "is denied by"),
    ] {
        let ws = staging("");
        let report = ws.report("write_file('a.txt', '')\nwrite_file('x.md', 'https://a.example')\n1 / 0");
        let ws = ws.policy(&format!("{FILES}{tightened}"));
        assert_says(&ws.tidegate(&["apply", report["run_id"].as_str().unwrap()]).exits(1).stderr, reason);
        assert_eq!(ws.read("a.txt").unwrap(), "alpha\n");
    }
}

#[test]
fn staging_rules_out_children_that_no_sandbox_holds() {
    assert_says(
        &staging("[sandbox]\nmode = 'off'\n[[allow]]\ncapability = 'subprocess'").run("1").exits(2).stderr,
        "staged",
    );
    let ws = Workspace::new();
    let runtime = tidegate::Runtime::builder()
        .policy(|_: &tidegate::CapabilityRequest<'_>| tidegate::CapabilityDecision::allow())
        .boundary(tidegate::BoundarySettings::default().stage_writes().sandbox_off())
        .workspace(ws.path(""));
    assert_says(
        runtime.build().unwrap().run("subprocess_run(['true'])").error().unwrap().message(),
        "staged",
    );
}

#[test]
fn a_diff_only_names_a_file_that_is_secret_by_a_rule_or_by_what_was_written() {
    let rules = "[[source]]\ncapability = 'fs.read'\ntarget = 'a.txt'\nlabels = ['secret']\n\
                 [[allow]]\ncapability = 'fs.write'\naccepts_secret = ['content']";
    let ws = staging(rules);
    let report = ws.report("write_file('copy', read_file('a.txt'))\nwrite_file('a.txt', 'new')\n1 / 0");
    let diff = ws.tidegate(&["diff", report["run_id"].as_str().unwrap()]).exits(0).stdout;
    assert_eq!(diff, "Secret file \"a.txt\" modified\nSecret file \"copy\" added\n");
}

#[test]
fn an_apply_that_is_really_killed_is_finished_by_the_next() {
    const FILES: usize = 400;
    let ws = staging("");
    let report = ws.report(&format!("for n in range({FILES}):\n    write_file(f'new/{{n}}', str(n))\n1 / 0"));
    let run = report["run_id"].as_str().unwrap();
    let mut child = ws.command(&["apply", run]).stdout(std::process::Stdio::null()).spawn().unwrap();
    while !ws.path("new/0").exists() && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    child.kill().unwrap();
    child.wait().unwrap();
    // The kill may have come too late, and then there is nothing left to apply.
    let again = ws.tidegate(&["apply", run]);
    assert!(again.code == 0 || again.stderr.contains("no staged writes left"), "{again}");
    assert_eq!(fs::read_dir(ws.path("new")).unwrap().count(), FILES);
    assert!((0..FILES).all(|n| ws.read(&format!("new/{n}")) == Some(n.to_string())));
}
