//! `writes = "reviewed"`: work that waits for a person, in runs and in sessions.

use std::io::BufRead;
use std::process::Stdio;

use serde_json::{Value, json};
use tidegate::{Answer, InMemoryStore, Policy, RunOptions, Runtime, RuntimeBuilder};

use super::{FILES, Outcomes, assert_says};
use crate::support::Workspace;

const ASKS: &str = "[[ask]]\ncapability = 'fs.write'\ntarget = 'asked'\n";

fn reviewed() -> Workspace {
    Workspace::new().policy(&format!("{FILES}{ASKS}[fs]\nwrites = 'reviewed'")).state().file("a", "0")
}

fn builder(ws: &Workspace) -> RuntimeBuilder {
    Runtime::builder().policy(Policy::from_file(ws.path("../policy.toml")).unwrap()).workspace(ws.path(""))
}

fn entry(ws: &Workspace, script: &str, more: &[&str]) -> Value {
    ws.run_with(script, &[&["--json", "--session", "s"], more].concat()).json()
}

fn id(report: &Value) -> &str {
    report["run_id"].as_str().unwrap()
}

#[test]
fn a_clean_run_waits_through_pruning_to_be_applied_or_discarded() {
    let ws = reviewed();
    let [kept, dropped] = ["write_file('a', '1')", "write_file('b', '2')"].map(|script| ws.report(script));
    assert_eq!(kept["status"], "completed");
    assert_eq!(kept["staged"], json!({ "paths": ["a"], "applied": false, "reason": "they await review" }));
    assert_eq!(ws.tidegate(&["prune", "--older-than", "0s"]).exits(0).stdout, "deleted 0 runs\n");
    assert_eq!(ws.tidegate(&["discard", id(&dropped)]).exits(0).stdout, "discarded b\n");
    assert_says(&ws.tidegate(&["apply", id(&dropped)]).exits(1).stderr, "no staged writes left");
    assert_says(&ws.tidegate(&["show", id(&dropped)]).exits(0).stdout, "discarded: b");
    assert_eq!(ws.read("a").unwrap(), "0");
    ws.tidegate(&["apply", id(&kept)]).exits(0);
    assert_eq!((ws.read("a").unwrap().as_str(), ws.read("b")), ("1", None));
    assert_eq!(ws.tidegate(&["prune", "--older-than", "0s"]).exits(0).stdout, "deleted 2 runs\n");
}

#[test]
fn a_sessions_writes_add_up_over_processes_failures_fresh_starts_and_pruning() {
    let ws = reviewed();
    let first = entry(&ws, "append_file('a', '1')", &[]);
    entry(&ws, "append_file('a', '2')\n1 / 0", &[]);
    entry(&ws, "append_file('a', '3')", &["--fresh"]);
    ws.tidegate(&["prune", "--older-than", "0s"]).exits(0);
    let last = entry(&ws, "read_file('a')", &[]);
    assert_eq!((&last["value"], &last["staged"]["paths"]), (&json!("0123"), &json!(["a"])));
    assert_eq!(ws.report("read_file('a')")["value"], "0");
    let diff = ws.tidegate(&["diff", "--session", "s"]).exits(0).stdout;
    assert_says(&diff, "+0123");
    assert_eq!(ws.tidegate(&["diff", id(&last)]).exits(0).stdout, diff);
    // Whoever names an early entry may not have seen the later ones' writes.
    assert_says(&ws.tidegate(&["apply", id(&first)]).exits(1).stderr, "has since added");
    assert_eq!(ws.tidegate(&["apply", id(&last)]).exits(0).stdout, "applied a\n");
    assert!(!ws.tidegate(&["runs"]).exits(0).stdout.contains("has staged writes"));

    entry(&ws, "kept = 7\nappend_file('a', '4')", &[]);
    assert_eq!(ws.tidegate(&["discard", "--session", "s", "--json"]).exits(0).json()["paths"], json!(["a"]));
    assert_eq!(entry(&ws, "[kept, read_file('a')]", &[])["value"], json!([7, "0123"]));
    ws.tidegate(&["diff", "--session", "misspelt"]).exits(2);
}

#[test]
fn the_writes_outlast_a_failed_replay_a_change_of_policy_and_the_session() {
    let ws = reviewed().file(".env", "one");
    entry(&ws, "secret = read_file('.env')\nappend_file('a', '1')", &[]);
    let ws = ws.file(".env", "two").policy(FILES);
    let last = entry(&ws, "append_file('a', '2')", &[]);
    assert_says(last["notice"].as_str().unwrap(), "variables were lost");
    assert_eq!(ws.read("a").unwrap(), "0");
    ws.tidegate(&["sessions", "remove", "s"]).exits(0);
    ws.tidegate(&["prune", "--older-than", "0s"]).exits(0);
    ws.tidegate(&["apply", id(&last)]).exits(0);
    assert_eq!(ws.read("a").unwrap(), "012");
}

#[test]
fn labels_stay_with_the_writes_from_entry_to_entry_and_onto_the_disk() {
    let rules = "[[source]]\ncapability = 'fs.read'\ntarget = 'a'\nlabels = ['untrusted']\n[guard]\nescalation = 'off'";
    let ws = reviewed().policy(&format!("{FILES}{rules}\n[fs]\nwrites = 'reviewed'"));
    entry(&ws, "write_file('copy', read_file('a'))", &[]);
    assert_eq!(entry(&ws, "read_file('copy')", &["--fresh"])["labels"], json!(["untrusted"]));
    ws.tidegate(&["apply", "--session", "s"]).exits(0);
    assert_eq!(ws.report("read_file('copy')")["labels"], json!(["untrusted"]));
}

#[test]
fn an_entry_that_was_overtaken_adds_its_later_writes_last() {
    let ws = reviewed();
    let runtime = builder(&ws).store(InMemoryStore::new()).build().unwrap();
    let mut session = runtime.open_session("s").unwrap();
    let script = "append_file('a', '1')\nwrite_file('asked', '')\nappend_file('a', '3')";
    let waiting = session.run_with(script, RunOptions::new().suspend_on_ask(true));
    assert_says(&session.apply().unwrap_err().to_string(), "waits for an answer");
    let _ = session.run("append_file('a', '2')");
    let _ = runtime.resume(waiting.run_id(), Answer::Approve, RunOptions::new()).unwrap();
    assert_eq!(session.run("read_file('a')").value().as_str(), Some("0123"));
    assert_eq!(session.apply().unwrap(), ["a", "asked"]);
    assert_eq!(ws.read("a").unwrap(), "0123");
}

#[test]
fn a_session_with_no_store_holds_its_writes_itself() {
    let ws = reviewed();
    let mut session = builder(&ws).build().unwrap().session();
    assert_eq!(session.run("append_file('a', '1')").staged().unwrap().reason(), Some("they await review"));
    let _ = session
        .run_with("append_file('a', '2')\nwrite_file('asked', '')", RunOptions::new().suspend_on_ask(true));
    assert!(session.discard().is_err());
    let _ = session.resume(Answer::Approve, RunOptions::new()).unwrap();
    assert_says(session.diff().unwrap()[0].diff(), "+012");
    ws.write("a", "theirs");
    assert_says(&session.apply().unwrap_err().to_string(), "has changed");
    assert_eq!(session.discard().unwrap(), ["a", "asked"]);
    let _ = session.run("append_file('a', '!')");
    assert_eq!(session.apply().unwrap(), ["a"]);
    assert_eq!(ws.read("a").unwrap(), "theirs!");
}

/// Kills a script once it has printed a line, and gives its run's id.
fn kill(ws: &Workspace, arguments: &[&str], meanwhile: impl FnOnce()) -> String {
    let mut host = ws.command(arguments).stdout(Stdio::piped()).spawn().unwrap();
    std::io::BufReader::new(host.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    meanwhile();
    host.kill().unwrap();
    host.wait().unwrap();
    id(&ws.tidegate(&["runs", "--json"]).exits(0).json()[0]).to_owned()
}

const WAITS: &str = "import time\nappend_file('a', '1')\nprint(flush=True)\n\
                     while not path_exists('go'): time.sleep(0.02)\nappend_file('a', '2')";

#[test]
fn a_killed_entry_is_resumed_without_writing_twice() {
    let ws = reviewed();
    let refused = || assert_says(&ws.tidegate(&["apply", "--session", "s"]).exits(1).stderr, "still adding");
    let run = kill(&ws, &["run", "-c", WAITS, "--session", "s"], refused);
    ws.write("go", "");
    ws.tidegate(&["resume", &run, "--approve"]).exits(0);
    ws.tidegate(&["apply", &run]).exits(0);
    assert_eq!(ws.read("a").unwrap(), "012");
}

#[test]
fn a_run_whose_writes_were_discarded_cannot_apply_the_rest() {
    let ws = reviewed().policy(&format!("{FILES}[fs]\nwrites = 'staged'"));
    let run = kill(&ws, &["run", "-c", WAITS], || ());
    ws.tidegate(&["discard", &run]).exits(0);
    ws.write("go", "");
    assert_says(&ws.tidegate(&["resume", &run, "--approve"]).stderr, "discarded");
    assert_eq!(ws.prints("print(read_file('a'))"), "0\n");
}

#[test]
fn an_edit_between_a_read_and_the_write_is_a_conflict() {
    let waits = "import time\nold = read_file('a')\nprint(flush=True)\n\
                 while not path_exists('go'): time.sleep(0.02)\nwrite_file('a', old + '1')";
    let ws = reviewed().policy(&format!("{FILES}[fs]\nwrites = 'staged'"));
    let mut host = ws.command(&["run", "-c", waits]).stdout(Stdio::piped()).spawn().unwrap();
    std::io::BufReader::new(host.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    ws.write("a", "theirs");
    ws.write("go", "");
    assert_eq!(host.wait().unwrap().code(), Some(1));
    assert_eq!(ws.read("a").unwrap(), "theirs");
}

#[test]
fn a_resumed_run_remembers_what_it_read() {
    for is_edited in [false, true] {
        let ws = reviewed();
        let runtime = builder(&ws).store(InMemoryStore::new()).build().unwrap();
        let script = "old = open('a').read()\nwrite_file('asked', '')\nwrite_file('a', old + '1')";
        let waiting = runtime.run_with(script, RunOptions::new().suspend_on_ask(true));
        if is_edited {
            ws.write("a", "theirs");
        }
        let _ = runtime.resume(waiting.run_id(), Answer::Approve, RunOptions::new()).unwrap();
        assert_eq!(runtime.apply(waiting.run_id()).is_err(), is_edited);
        assert_eq!(ws.read("a").unwrap(), if is_edited { "theirs" } else { "01" });
    }
}

#[test]
fn a_session_in_one_process_remembers_what_it_read_and_recovers_as_advised() {
    for has_store in [false, true] {
        let ws = reviewed();
        let builder = if has_store { builder(&ws).store(InMemoryStore::new()) } else { builder(&ws) };
        let mut session = builder.build().unwrap().session();
        let _ = session.run("old = read_file('a')");
        ws.write("a", "theirs");
        let _ = session.run("write_file('a', old + '1')");
        assert_says(&session.apply().unwrap_err().to_string(), "discard the staged writes, then run");
        session.discard().unwrap();
        // A later read, or an append, has seen the edit.
        for (script, result) in
            [("write_file('a', read_file('a') + '1')", "x1"), ("append_file('a', '2')", "x2")]
        {
            let _ = session.run("read_file('a')");
            ws.write("a", "x");
            let _ = session.run(script);
            session.apply().unwrap();
            assert_eq!(ws.read("a").unwrap(), result);
        }
    }
}

#[test]
fn discard_tells_what_an_interrupted_apply_has_written() {
    let ws = reviewed();
    entry(&ws, "write_file('a', '1')\nwrite_file('b', '2')", &[]);
    ws.write("a", "1");
    let told = ws.tidegate(&["discard", "--session", "s"]).exits(0);
    assert_eq!(told.stdout, "discarded b\nalready applied a\n");
    assert_says(&told.stderr, "already has 1 of 2 changes");
    assert_says(&ws.run_with("write_file('a', '2')", &["--session", "s"]).stderr, "to 1 path were");
    ws.write("a", "2");
    let told = ws.tidegate(&["discard", "--session", "s", "--json"]).exits(0).json();
    assert_eq!((&told["paths"], &told["already_applied"]), (&json!([]), &json!(["a"])));
}

#[test]
fn a_file_that_is_not_utf_8_has_a_diff_unless_it_is_binary() {
    let ws = reviewed();
    std::fs::write(ws.path("old.py"), b"# caf\xe9\nx = 1\ny = '\xe9'\n").unwrap();
    let script = r"open('old.py', 'wb').write(b'# caf\xe9\nx = 2\ny = \'\\xe9\'\n')
open('image', 'wb').write(b'\xff\x00')";
    entry(&ws, script, &[]);
    let diff = ws.tidegate(&["diff", "--session", "s"]).exits(0).stdout;
    assert_says(&diff, " # caf\\xe9\n-x = 1\n-y = '\\xe9'\n+x = 2\n+y = '\\\\xe9'\n");
    assert_says(&diff, "Binary file \"image\" added");
}
