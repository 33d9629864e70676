//! A sandbox that can't start says why, and one that is laid out from an earlier survey misses no change.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tidegate::{CapabilityDecision, CapabilityRequest, Policy, Runtime};

use super::sandbox::{sandboxed, shell};
use super::{FILES, Outcomes, assert_says};
use crate::support::Workspace;

fn with_program(ws: Workspace, name: &str, text: &str) -> Workspace {
    ws.write(name, text);
    fs::set_permissions(ws.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    ws
}

fn runtime(ws: &Workspace) -> Runtime {
    let policy = Policy::from_file(ws.path("../policy.toml")).unwrap();
    Runtime::builder().policy(policy).workspace(ws.path("")).build().unwrap()
}

#[test]
fn a_program_or_an_interpreter_outside_the_sandbox_is_named() {
    let Some(ws) = sandboxed(FILES) else { return };
    let top = ws.path("").canonicalize().unwrap();
    let ws = with_program(ws, ".venv/bin/pytest", &format!("#!{}/.venv/bin/python\n", top.display()));
    let ws = with_program(ws.link(".venv/bin/python", "/opt/python/bin/python3"), "../kit/bin/tool", "");
    let path = format!("{}:{}", top.with_file_name("kit/bin").display(), std::env::var("PATH").unwrap());
    let ws = ws.env("PATH", &path);
    for (program, cause) in [
        (".venv/bin/pytest", "add \"/opt/python\" to `[sandbox] read`"),
        ("tool", "kit\" to `[sandbox] read`"),
    ] {
        let error = &ws.report(&format!("subprocess_run([{program:?}])"))["error"];
        assert_eq!(error["type"], "FileNotFoundError");
        assert_says(error["message"].as_str().unwrap(), cause);
    }
}

#[test]
fn a_bubblewrap_that_is_too_old_is_named() {
    let ws = Workspace::new().policy("[[allow]]\ncapability = 'subprocess'");
    let ws = with_program(
        ws,
        "../bin/bwrap",
        "#!/bin/sh\necho 'bwrap: Unknown option --disable-userns' >&2; exit 1",
    );
    let folder = ws.path("../bin").canonicalize().unwrap();
    assert_says(&ws.env("PATH", folder.to_str().unwrap()).denial("subprocess_run(['true'])"), "too old");
}

#[test]
fn each_child_is_kept_from_what_has_become_secret_since_the_last() {
    for writes in ["direct", "staged"] {
        let rules = format!(
            "{FILES}[[deny]]\ncapability = 'fs.read'\ntarget = 'logs/*.log'\n[fs]\nwrites = '{writes}'"
        );
        let Some(ws) = sandboxed(&rules) else { return };
        let ws = ws.file("a/b/note.txt", "1").file("next/x.log", "2").file("../outside", "HIDDEN");
        let runtime = runtime(&ws);
        let sees = || runtime.run(shell("find . -type f | sort | xargs cat")).output().to_owned();
        assert_eq!(sees(), "12");
        ws.write("a/b/.env", "HIDDEN");
        ws.write("a/new/deep/more", "3");
        assert_eq!(sees(), "132");
        ws.write("a/b/note.txt", format!("-----BEGIN {} KEY-----", "PRIVATE"));
        fs::hard_link(ws.path("../outside"), ws.path("a/new/deep/hard")).unwrap();
        assert_eq!(sees(), "32");
        fs::rename(ws.path("next"), ws.path("logs")).unwrap();
        fs::hard_link(ws.path("a/new/deep/more"), ws.path("twin")).unwrap();
        assert_eq!(sees(), "33");
        fs::remove_dir_all(ws.path("a")).unwrap();
        ws.write("a/b/.env", "HIDDEN");
        assert_eq!(sees(), "3");
    }
}

#[test]
fn a_rule_that_comes_into_force_binds_the_next_child() {
    let Some(ws) =
        sandboxed(&format!("{FILES}[[deny]]\ncapability = 'fs.read'\ntarget = 'a'\nafter = ['untrusted']"))
    else {
        return;
    };
    let ws = ws.file("a", "seen");
    assert_eq!(ws.prints(&[shell("cat a"), shell("cat a")].join("\n")), "seen");

    let is_closed = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&is_closed);
    let policy =
        move |request: &CapabilityRequest<'_>| match request.target() == "a" && flag.load(Ordering::SeqCst) {
            true => CapabilityDecision::deny("closed"),
            false => CapabilityDecision::allow(),
        };
    let runtime = Runtime::builder().policy(policy).workspace(ws.path("")).build().unwrap();
    assert_eq!(runtime.run(shell("cat a")).output(), "seen");
    is_closed.store(true, Ordering::SeqCst);
    assert_eq!(runtime.run(shell("cat a")).output(), "");
}

#[test]
fn a_file_that_was_written_through_a_passing_link_is_labelled() {
    let Some(ws) = sandboxed(&format!("accepts_secret = ['input']\n{FILES}")) else { return };
    let ws = ws.file("quiet/note", "").file("busy/keep", "").file(".env", "HIDDEN");
    let runtime = runtime(&ws);
    let _ = runtime.run(shell("true"));
    let write = "subprocess_run(['sh', '-c', 'ln quiet/note busy/l; cat > busy/l; rm busy/l'], input=read_file('.env'))";
    let _ = runtime.run(write);
    assert_eq!(ws.read("quiet/note").unwrap(), "HIDDEN");
    assert_eq!(runtime.run(shell("cat quiet/note")).output(), "");
}
