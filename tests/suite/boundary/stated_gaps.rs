//! What SECURITY.md says is not covered is described exactly: no worse and no better than it is.

use serde_json::json;

use super::sandbox::{sandboxed, shell};
use super::{FILES, Outcomes, assert_says};
use crate::support::{Workspace, can_run};

#[test]
fn a_branch_carries_a_label_only_under_a_steered_author() {
    let ws = Workspace::new()
        .tools(r#"{"fetch": [{"result": {"text": "yes", "n": 0}}], "send": [{"result": 1}]}"#)
        .policy(
            "[[allow]]\ncapability = 'tool.invoke'\ntarget = 'fetch'\nread_only = true\n\
             [[allow]]\ncapability = 'tool.invoke'\ntarget = 'send'\naccepts_untrusted = []",
        );
    let changed = "a, b = [], []\n[a, b][fetch()['n']].append(1)\n";
    ws.run(&format!("{changed}send(to=len(a))")).exits(3);
    for script in ["if 'yes' in fetch()['text']: send(to='a')", &format!("{changed}send(to=len(b))")] {
        ws.run(script).exits(0);
        ws.run_with(script, &["--author=untrusted"]).exits(3);
    }
}

#[test]
fn what_comes_out_of_a_child_is_only_untrusted() {
    let source = "[[source]]\ncapability = 'fs.read'\ntarget = 'crm'\nlabels = ['customer']";
    let Some(ws) = sandboxed(&format!("env = ['TOKEN']\n{FILES}{source}")) else { return };
    let ws = ws.file("crm", "Ada").env("TOKEN", "hunter2").state();
    assert_eq!(ws.report("read_file('crm')")["labels"], json!(["customer"]));
    let echoed = ws.report(&shell("cp crm copy; echo $TOKEN"));
    assert_eq!((&echoed["output"], &echoed["labels"]), (&json!("hunter2\n"), &json!(["untrusted"])));
    assert_eq!(ws.report("read_file('copy')")["labels"], json!(["untrusted"]));
}

#[test]
fn a_child_cannot_read_a_secret_file_but_can_read_gits_copy() {
    let Some(ws) = sandboxed(FILES).filter(|_| can_run(&["/usr/bin/git", "--version"])) else { return };
    let ws = ws.file(".env", "KEY=committed\n").file(".env.local", "KEY=added\n");
    let commit =
        "git init -q; git add .env; git -c user.name=a -c user.email=a@b commit -qm a; git add .env.local";
    let made = std::process::Command::new("sh").args(["-ec", commit]).current_dir(ws.path("")).status();
    assert!(made.unwrap().success());
    assert!(!ws.prints(&shell("cat .env .env.local")).contains("KEY="));
    assert_says(&ws.prints(&shell("git show")), "KEY=committed");
    assert_says(&ws.prints(&shell("git diff --cached")), "KEY=added");
}

#[test]
fn the_floor_knows_only_its_names_and_no_planted_file_is_a_setting() {
    let generous = "version = 1\n[[allow]]\ncapability = 'fs.write'";
    let planted = ["policy.toml", "tidegate.toml", ".tidegate/policy.toml"];
    let ws = planted.into_iter().fold(Workspace::new(), |ws, name| ws.file(name, generous));
    ws.denial("write_file('Makefile', '')");
    let ws = ws.policy(FILES);
    ws.prints("write_file('Makefile', '')");
    let ws = ws.policy(&format!("{FILES}[floor]\nprotect = ['Makefile']"));
    assert_says(&ws.denial("write_file('Makefile', '')"), "floor");
}

#[test]
fn the_scan_misses_a_token_that_is_encoded() {
    let (ws, token) = (Workspace::new().policy(FILES), super::token());
    ws.denial(&format!("write_file('a', {token:?})"));
    ws.prints(&format!("write_file('a', {token:?}.encode().hex())"));
}
