//! Child processes while writes are staged.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::sandbox::{sandboxed, shell};
use super::{FILES, Outcomes, assert_says, token};
use crate::support::Workspace;

const REVIEWED: &str = "[fs]\nwrites = 'reviewed'\n";

fn reviewed(more: &str) -> Option<Workspace> {
    Some(sandboxed(&format!("{FILES}{REVIEWED}{more}"))?.state())
}

fn with_files(ws: Workspace) -> Workspace {
    ws.file("a", "alpha\n").file("b", "beta\n").file("d/e/f", "f\n").file("d/g", "g\n").link("l", "a")
}

/// Every path in the workspace, with its kind, permissions, target and content.
const LISTING: &str =
    "find . -mindepth 1 -printf '%p %y %m %l\\n' | sort; find . -type f | sort | xargs -r cat";

fn on_disk(ws: &Workspace) -> String {
    let listed = std::process::Command::new("sh")
        .args(["-c", LISTING])
        .env("LC_ALL", "C")
        .current_dir(ws.path(""))
        .output();
    String::from_utf8(listed.unwrap().stdout).unwrap()
}

#[test]
fn staging_and_then_applying_gives_what_writing_directly_does() {
    let edit = "import os, shutil\nwrite_file('n/new', 'n')\nappend_file('a', '+')\nos.remove('d/g')\n";
    for (first, second) in [
        ("echo more >> a; sed -i s/e/E/ b; chmod +x b", "cat a n/new > c; rm n/new"),
        ("rm -r d; mkdir d; echo x > d/x", "mkdir d/e; echo y > d/e/f"),
        ("rm -r d; echo file > d; rm b; mkdir b; echo in > b/in", "mv b moved; mv d d2; rm -r n"),
        ("mv d renamed; ln -s renamed/e d; ln -sf b l", "cat d/f l > both; rm l; echo plain > l"),
        ("touch a b; : >> d/e/f; mkfifo pipe; rm pipe", "mv a b; ln b twin; rm -r n; ln -s d n"),
    ] {
        let (Some(staged), Some(direct)) = (reviewed(""), sandboxed(FILES)) else { return };
        let (staged, direct) = (with_files(staged), with_files(direct));
        let look = "print([(top, sorted(names)) for top, _, names in os.walk('.')])";
        let script = [edit, &shell(first), look, &shell(second), look, &shell(LISTING)].join("\n");
        let untouched = on_disk(&staged);
        let report = staged.report(&script);
        assert_eq!(report["output"], direct.prints(&script), "{first}\n{report:#}");
        assert_eq!(on_disk(&staged), untouched);
        staged.tidegate(&["apply", report["run_id"].as_str().unwrap()]).exits(0);
        assert_eq!(on_disk(&staged), on_disk(&direct), "{first}");
    }
}

#[test]
fn a_clean_end_applies_a_childs_writes_with_their_labels() {
    let Some(ws) = sandboxed(&format!("{FILES}[fs]\nwrites = 'staged'")) else { return };
    let ws = ws.state();
    assert_eq!(
        ws.report(&format!("{}\nread_file('made')", shell("echo x > made")))["labels"],
        json!(["untrusted"])
    );
    assert_eq!(ws.read("made").unwrap(), "x\n");
    assert_eq!(ws.report("read_file('made')")["labels"], json!(["untrusted"]));
}

#[test]
fn a_childs_writes_are_held_to_the_floor_the_policy_and_the_scan() {
    let token = token();
    let (start, end) = token.split_at(3);
    for (commands, reason) in [
        ("mkdir -p sub/.claude".to_owned(), "the floor protects .claude"),
        ("mkdir -p t/workflows; ln -s t .github".to_owned(), "the floor protects .github/workflows"),
        ("echo x > new.lock".to_owned(), "the policy"),
        (format!("printf %s%s {start} {end} > config"), "the threat scan"),
        (format!("touch $(printf %s%s {start} {end})"), "a file's name"),
    ] {
        let Some(ws) = reviewed("[[deny]]\ncapability = 'fs.write'\ntarget = '*.lock'") else { return };
        let report = ws.report(&shell(&format!("echo fine > also; {commands}")));
        assert_eq!((&report["status"], &report["staged"]), (&json!("denied"), &json!(null)), "{report:#}");
        assert_says(report["error"]["message"].as_str().unwrap(), reason);
        assert!(!report.to_string().contains(&token));
        // The reason quotes a name that the child chose.
        assert_eq!(report["labels"], json!(["untrusted"]));
        assert_eq!(on_disk(&ws), "");
    }
}

#[test]
fn a_staged_secret_is_hidden_and_the_grants_hold() {
    let rules = "[[allow]]\ncapability = 'fs.read'\ntarget = ['docs/**', 'out/**', 'one', '.env']\n\
                 [[allow]]\ncapability = 'fs.write'\ntarget = ['out/**', 'one']\naccepts_secret = ['content']\n";
    let Some(ws) = sandboxed(&format!("{rules}{REVIEWED}")) else { return };
    let ws = ws.file("docs/a", "alpha").file("one", "1").file("other", "OTHER").file(".env", "HIDDEN");
    let commands = "ls . out; cat out/copy other; echo x > docs/a; touch new; cp docs/a out/a; echo 2 >> one";
    let script =
        format!("write_file('out/copy', read_file('.env'))\n{}\nprint(read_file('one'))", shell(commands));
    let report = ws.report(&script);
    assert_eq!(report["output"], ".:\ndocs\none\nout\n\nout:\ncopy\n12\n\n", "{report:#}");
    assert_eq!(report["staged"]["paths"], json!(["one", "out", "out/a", "out/copy"]));
}

#[test]
fn caches_last_from_child_to_child_and_are_not_staged() {
    let Some(ws) = reviewed("") else { return };
    let build = "mkdir target src/__pycache__; touch target/CACHEDIR.TAG src/CACHEDIR.TAG; \
                 echo 1 > target/out; echo 2 > src/__pycache__/a.pyc";
    let script = [shell(build), shell("cat target/out src/__pycache__/a.pyc")].join("\n");
    let report = ws.file("src/a.py", "").report(&script);
    assert_eq!(
        (&report["output"], &report["staged"]["paths"]),
        (&json!("1\n2\n"), &json!(["src/CACHEDIR.TAG"]))
    );
}

#[test]
fn a_diff_shows_links_and_permissions() {
    let Some(ws) = reviewed("").map(with_files) else { return };
    fs::set_permissions(ws.path("b"), fs::Permissions::from_mode(0o644)).unwrap();
    let report = ws.report(&shell("chmod 755 b; ln -s d/g new"));
    assert_eq!(
        ws.tidegate(&["diff", report["run_id"].as_str().unwrap()]).exits(0).stdout,
        "Mode of \"b\" from 644 to 755\nFile \"b\" modified\nSymlink \"new\" added, to \"d/g\"\n"
    );
}

#[test]
fn a_childs_staged_writes_count_against_the_limit() {
    let Some(ws) = reviewed("[limits]\nwritten = '1KiB'") else { return };
    let report = ws.report(&shell("seq 200 > a; seq 200 > b"));
    assert_eq!((&report["status"], &report["staged"]), (&json!("limit"), &json!(null)));
}

#[test]
fn a_killed_childs_copy_of_the_writes_is_cleared_away() {
    let Some(ws) = reviewed("") else { return };
    let temporary = ws.file("../tmp/keep", "");
    let folder = temporary.path("../tmp").canonicalize().unwrap();
    let ws = temporary.env("TMPDIR", folder.to_str().unwrap());
    let copies = || {
        let found = std::process::Command::new("find").arg(&folder).args(["-name", "half"]).output().unwrap();
        !found.stdout.is_empty()
    };
    let mut host = ws.command(&["run", "-c", &shell("echo x > half; sleep 60")]).spawn().unwrap();
    while !copies() {
        assert!(host.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    host.kill().unwrap();
    host.wait().unwrap();
    assert_eq!(ws.prints(&shell("ls")), "");
    assert_eq!((copies(), on_disk(&ws)), (false, String::new()));
}

#[test]
fn a_resumed_run_applies_no_childs_write_that_the_policy_now_denies() {
    let rules =
        format!("{FILES}[[ask]]\ncapability = 'fs.write'\ntarget = 'asked'\n[fs]\nwrites = 'staged'\n");
    let Some(ws) = sandboxed(&rules).map(Workspace::state) else { return };
    let report = ws.report(&format!("{}\nwrite_file('asked', '')", shell("echo x > made")));
    ws.write(
        "../policy.toml",
        ws.read("../policy.toml").unwrap() + "[[deny]]\ncapability = 'fs.write'\ntarget = 'made'",
    );
    let resumed = ws.tidegate(&["resume", report["run_id"].as_str().unwrap(), "--approve"]).exits(1);
    assert_says(&resumed.stderr, "no longer allows");
    assert_eq!(on_disk(&ws), "");
}
