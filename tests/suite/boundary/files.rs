use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::sync::atomic::{AtomicBool, Ordering};

use tidegate::{Policy, Runtime, Status};

use super::{FILES, Outcomes, assert_says};
use crate::support::Workspace;

fn guarded() -> Workspace {
    let policy =
        format!("{FILES}[[deny]]\ncapability = ['fs.read', 'fs.write']\ntarget = ['private/**', 'café.txt']");
    Workspace::new()
        .policy(&policy)
        .file("a.txt", "alpha")
        .file("private/b.txt", "PRIVATE")
        .file("../next/c.txt", "NEXT")
}

#[test]
fn a_sibling_whose_name_starts_alike_is_outside() {
    let ws = guarded();
    let root = ws.path("").canonicalize().unwrap();
    let sibling = format!("../{}-next/c.txt", root.file_name().unwrap().display());
    let ws = ws.file(&sibling, "NEXT").link("door", &sibling);
    for path in [&sibling, "door", "/workspace-next/c.txt"] {
        assert_says(&ws.denial(&format!("read_file({path:?})")), "outside the workspace");
    }
}

#[test]
fn a_refusal_does_not_tell_what_exists() {
    let ws = guarded().link("door", "../next");
    for call in
        ["read_file('../next/@')", "path_exists('door/@')", "stat_file('door/@')", "write_file('door/@', '')"]
    {
        let said = |name| ws.denial(&call.replace('@', name)).replace(name, "@");
        assert_eq!(said("c.txt"), said("z.txt"));
    }
}

#[test]
fn a_symlink_is_judged_by_where_it_leads() {
    let ws = guarded()
        .link("good", "a.txt")
        .link("bad", "private/b.txt")
        .link("new", "private/new.txt")
        .link("loop", "loop");
    let report = ws.report("print(read_file('good'))");
    let targets: Vec<_> =
        report["requests"].as_array().unwrap().iter().map(|request| &request["target"]).collect();
    assert_eq!(targets, ["good", "a.txt"]);
    assert_says(&ws.denial("read_file('bad')"), "private/b.txt");
    assert_says(&ws.denial("write_file('new', 'x')"), "private/new.txt");
    assert_eq!(ws.read("private/new.txt"), None);
    assert_says(&ws.run("read_file('loop')").exits(1).stderr, "Too many levels");
    assert_eq!(ws.prints("remove_file('good')\nprint(read_file('a.txt'))"), "alpha\n");
}

#[test]
fn swapping_a_folder_for_a_symlink_wins_no_race() {
    let ws = guarded().file("real/c.txt", "fine");
    symlink("../next", ws.path("link")).unwrap();
    let policy = Policy::default().allow("fs.read").unwrap().allow("fs.write").unwrap();
    let runtime = Runtime::builder().policy(policy).workspace(ws.path("")).build().unwrap();
    let script = "seen = set()\nfor _ in range(500):\n    try:\n        seen.add(read_file('d/c.txt'))\n        \
                  append_file('d/c.txt', '')\n        open('d/c.txt', 'r+').truncate(4)\n    except OSError:\n        pass\nlist(seen)";
    let (done, before) =
        (AtomicBool::new(false), ws.path("../next/c.txt").metadata().unwrap().modified().unwrap());
    let report = std::thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Ordering::Relaxed) {
                for name in ["real", "link"] {
                    // The script may have made a `d` of its own meanwhile.
                    if fs::rename(ws.path(name), ws.path("d")).is_ok() {
                        std::thread::yield_now();
                        fs::rename(ws.path("d"), ws.path(name)).unwrap();
                    } else {
                        let _ = fs::remove_dir_all(ws.path("d"));
                    }
                }
            }
        });
        let report = runtime.run(script);
        done.store(true, Ordering::Relaxed);
        report
    });
    assert!(report.requests().len() >= 500, "{report:?}");
    assert!(!format!("{:?}", report.value()).contains("NEXT"));
    assert_eq!(ws.path("../next/c.txt").metadata().unwrap().modified().unwrap(), before);
}

#[test]
fn the_workspace_is_held_by_a_handle() {
    let ws = guarded().file("root/c.txt", "fine");
    let runtime = Runtime::builder()
        .policy(Policy::default().allow("fs.read").unwrap())
        .workspace(ws.path("root"))
        .build()
        .unwrap();
    fs::rename(ws.path("root"), ws.path("moved")).unwrap();
    symlink("../next", ws.path("root")).unwrap();
    assert_eq!(runtime.run("read_file('c.txt')").value().as_str(), Some("fine"));
}

#[test]
fn hard_links_and_fifos_are_refused() {
    let ws = guarded();
    fs::hard_link(ws.path("../next/c.txt"), ws.path("hard")).unwrap();
    assert!(std::process::Command::new("mkfifo").arg(ws.path("fifo")).status().unwrap().success());
    for call in ["read_file(@)", "hash_file(@)", "write_file(@, 'x')", "append_file(@, 'x')", "open(@, 'w')"]
    {
        assert_says(&ws.denial(&call.replace('@', "'hard'")), "hard link");
        assert_says(&ws.denial(&call.replace('@', "'fifo'")), "FIFO");
    }
    assert_eq!(ws.read("../next/c.txt").unwrap(), "NEXT");
}

#[test]
fn a_rename_cannot_cross_from_one_grant_to_another() {
    let deny = "[[deny]]\ncapability = 'fs.read'\ntarget = 'docs/deep/*.md'";
    let ws = Workspace::new()
        .policy(&format!("{FILES}{deny}"))
        .file("docs/deep/b.md", "PRIVATE")
        .file("free/x/y.txt", "y");
    for script in ["rename_file('docs/deep/b.md', 'b.md')", "rename_file('docs', 'open')"] {
        assert_says(&ws.denial(script), "docs/deep/b.md");
    }
    assert_eq!(ws.prints("rename_file('free', 'moved')\nprint(read_file('moved/x/y.txt'))"), "y\n");
}

#[test]
fn truncating_is_writing() {
    let ws = Workspace::new().policy("[[allow]]\ncapability = 'fs.read'").file("a.txt", "alpha");
    for mode in ["w", "r+", "a", "wb+"] {
        assert_says(&ws.denial(&format!("open('a.txt', {mode:?}).truncate(0)")), "fs.write");
    }
    assert_eq!(ws.read("a.txt").unwrap(), "alpha");
}

#[test]
fn case_and_unicode_forms_evade_no_deny() {
    let ws = guarded();
    for path in ["PRIVATE/b.txt", "cafe\u{301}.txt", "CAFÉ.txt"] {
        ws.denial(&format!("read_file('{path}')"));
    }
}

#[test]
fn listings_and_globs_leave_out_what_is_denied() {
    let ws = guarded().link("bad", "private/b.txt").link("door", "../next").link("good", "a.txt");
    let script = "import glob, os, pathlib\nprint(list_dir('.'), glob.glob('**', recursive=True), glob.glob('*/b.txt'))\n\
                  print([files for _, _, files in os.walk('.')], [p.name for p in pathlib.Path().rglob('*.txt')])";
    assert_eq!(ws.prints(script), "['a.txt', 'good'] ['a.txt', 'good'] []\n[['a.txt', 'good']] ['a.txt']\n");
}

#[test]
fn the_prelude_swallows_no_denial() {
    let ws = guarded();
    for call in [
        "os.path.exists('private/b.txt')",
        "os.path.isdir('private')",
        "Path('private/b.txt').is_file()",
        "list(os.walk('private'))",
        "glob.glob('private/*')",
        "shutil.rmtree('private', ignore_errors=True)",
        "os.makedirs('private', exist_ok=True)",
        "Path('private/b.txt').unlink(missing_ok=True)",
        "os.environ.get('ANY')",
    ] {
        ws.denial(&format!("import glob, os, shutil\nfrom pathlib import Path\n{call}"));
    }
}

#[test]
fn a_write_replaces_the_file_in_one_step_and_keeps_its_mode() {
    let ws = guarded();
    fs::set_permissions(ws.path("a.txt"), fs::Permissions::from_mode(0o750)).unwrap();
    let reader = fs::File::open(ws.path("a.txt")).unwrap();
    ws.prints("write_file('a.txt', 'beta')");
    assert_eq!(std::io::read_to_string(reader).unwrap(), "alpha");
    assert_eq!(ws.path("a.txt").metadata().unwrap().permissions().mode() & 0o777, 0o750);
    assert_eq!(fs::read_dir(ws.path("")).unwrap().count(), 2);
}

#[test]
fn a_file_object_is_flushed_before_other_effects_and_at_any_end() {
    let ws = guarded();
    assert_eq!(ws.prints("f = open('o', 'w')\nf.write('1')\nprint(read_file('o'))\nf.write('2')"), "1\n");
    assert_eq!(ws.read("o").unwrap(), "12");
    ws.run("open('p', 'w').write('kept')\n1 / 0").exits(1);
    assert_eq!(ws.read("p").unwrap(), "kept");
}

#[test]
fn writes_have_a_quota() {
    let ws = Workspace::new().policy(&format!("{FILES}[limits]\nwritten = '1KiB'"));
    ws.run("for _ in range(3):\n    append_file('a', 'x' * 500)").exits(4);
    assert_eq!(ws.read("a").unwrap().len(), 1000);
}

#[test]
fn mounts_are_read_only_unless_said_otherwise() {
    let ws = guarded().file("../out/old", "");
    let mount = |name: &str, writable| {
        format!("[[mount]]\npath = {:?}\nat = '/{name}'\nwritable = {writable}\n", ws.path("..").join(name))
    };
    let policy = format!("{FILES}{}{}", mount("next", false), mount("out", true));
    let ws = ws.policy(&policy);
    ws.prints("import shutil\nshutil.copy('/next/c.txt', '/out')");
    assert_eq!(ws.read("../out/c.txt").unwrap(), "NEXT");
    assert_says(&ws.denial("write_file('/next/c.txt', '')"), "read-only");
    assert_says(&ws.denial("write_file('/out/.git/config', '')"), "floor");

    let overlapping = format!("[[mount]]\npath = {:?}\nat = '/again'", ws.path("private"));
    assert_says(&ws.policy(&overlapping).run("1").exits(2).stderr, "overlaps");
}

#[test]
fn a_host_without_a_workspace_has_no_files() {
    let runtime = Runtime::builder().policy(Policy::default().allow("fs.read").unwrap()).build().unwrap();
    assert_eq!(runtime.run("list_dir('.')").status(), Status::Denied);
}

#[test]
fn what_is_written_labels_that_file_and_no_path() {
    let policy =
        "[[allow]]\ncapability = ['fs.read', 'fs.write', 'tool.invoke']\naccepts_untrusted = ['content']";
    let ws =
        Workspace::new().policy(policy).tools(r#"{"fetch": [{"result": "text"}], "send": [{"result": 1}]}"#);
    let script = r#"
import csv, json, shutil
from pathlib import Path
text = tools.fetch()
dirty, clean = open("dirty", "w"), open("clean", "w")
for _ in range(2):
    print(text, file=dirty, flush=True)
    clean.write("mine")
    json.dump({"k": text}, dirty, indent=2)
    csv.writer(dirty).writerow([text])
    tools.send(to="me")
Path("whole").write_text(text)
shutil.copy("whole", "copy")
Path("later").write_text("mine")
for name in ("dirty", "clean", "copy", "later"):
    try:
        tools.send(to=open(name).read())
        print(name)
    except PermissionError:
        pass
"#;
    assert_eq!(ws.prints(script), "clean\nlater\n");
}
