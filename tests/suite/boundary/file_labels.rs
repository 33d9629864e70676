//! Files keep their labels through races, kills and children.

use std::io::BufRead;
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use serde_json::json;
use tidegate::{InMemoryStore, Runtime, Status, Store, Tool};

use super::sandbox::sandboxed;
use super::{Outcomes, assert_says};
use crate::embedding::under;
use crate::support::Workspace;

const RULES: &str = "
[[allow]]
capability = ['fs.read', 'memory.read']
[[allow]]
capability = ['fs.write', 'memory.write']
accepts_untrusted = ['*']
[[allow]]
capability = 'tool.invoke'
read_only = true
";
const TOOLS: &str = r#"{"get": [{"result": "theirs"}]}"#;

fn is_untrusted(ws: &Workspace, expression: &str) -> bool {
    let report = ws.report(expression);
    assert_eq!(report["status"], "completed", "{report:#}");
    report["labels"].to_string().contains("untrusted")
}

/// Each runtime over one workspace stands for another process.
fn runtime(ws: &Workspace) -> tidegate::RuntimeBuilder {
    under(RULES).workspace(ws.path("")).state(ws.path("../state")).tool(Tool::new("get", |_| Ok("theirs")))
}

#[test]
fn no_race_between_writers_and_a_reader_loses_a_label() {
    let ws = Workspace::new().file("shared", "ours");
    let [clean, labelled, reader]: [Runtime; 3] = std::array::from_fn(|_| runtime(&ws).build().unwrap());
    let done = AtomicBool::new(false);
    let unlabelled = std::thread::scope(|scope| {
        for (runtime, text) in [(&clean, "'ours'"), (&labelled, "get()")] {
            let (done, script) =
                (&done, format!("text = {text}\nfor _ in range(5): write_file('shared', text)"));
            scope.spawn(move || {
                while !done.load(SeqCst) {
                    assert_eq!(runtime.run(script.as_str()).status(), Status::Completed);
                }
            });
        }
        let reads = (0..20_000).map(|_| reader.run("read_file('shared')"));
        let theirs = reads.filter(|report| report.value().as_str() == Some("theirs")).take(100);
        let unlabelled: Vec<bool> = theirs.map(|report| report.labels().is_empty()).collect();
        done.store(true, SeqCst);
        unlabelled
    });
    assert_eq!(unlabelled, [false; 100]);
}

#[test]
fn racing_runs_share_one_memory_quota() {
    let ws = Workspace::new();
    let runtimes: [Runtime; 4] = std::array::from_fn(|_| runtime(&ws).memory_quota(1500).build().unwrap());
    for round in 0..10 {
        let stored = std::thread::scope(|scope| {
            let puts = (0..).zip(&runtimes).map(|(n, runtime): (u8, _)| {
                scope.spawn(move || runtime.run(format!("memory_put('{n}', 'x' * 1000)")).status())
            });
            let puts: Vec<_> = puts.collect();
            puts.into_iter().map(|put| put.join().unwrap()).filter(|end| *end == Status::Completed).count()
        });
        assert_eq!(stored, 1, "round {round}");
        let _ = runtimes[0].run("for key in memory_keys(): memory_delete(key)");
    }
}

#[test]
fn what_a_killed_write_left_is_closed_and_then_cleared_away() {
    let ws =
        Workspace::new().policy(RULES).file("a/.tidegate-7-0.tmp", "theirs").file("b/.tidegate-7-1.tmp", "x");
    let live = std::fs::File::create(ws.path("a/.tidegate-8-0.tmp")).unwrap();
    live.set_len(1).and_then(|()| live.lock()).unwrap();
    assert_says(&ws.denial("read_file('a/.tidegate-7-0.tmp')"), "temporary");
    assert_says(&ws.denial("rename_file('a/.tidegate-7-0.tmp', 'mine')"), "temporary");
    assert_eq!(ws.prints("remove_dir('b')\nprint(list_dir('a'), list_dir())"), "[] ['a']\n");
    assert_eq!(["7-0", "8-0"].map(|name| ws.path(format!("a/.tidegate-{name}.tmp")).exists()), [false, true]);
}

#[test]
fn a_database_that_was_emptied_or_removed_is_not_taken_for_a_new_one() {
    let ws = Workspace::new().policy(RULES).tools(TOOLS).state();
    ws.prints("write_file('contact', get())");
    ws.write("../state/state.db", "");
    assert_says(&ws.run("read_file('contact')").exits(2).stderr, "missing or empty");
    std::fs::remove_file(ws.path("../state/state.db")).unwrap();
    assert_says(&ws.run("read_file('contact')").exits(2).stderr, "missing or empty");
}

#[test]
fn staged_work_keeps_its_labels_whatever_is_written_before_it_is_applied() {
    let ws = Workspace::new().policy(&format!("{RULES}[fs]\nwrites = 'staged'")).tools(TOOLS).state();
    let staged =
        ws.report("write_file('new', get())\nrename_file('new', 'moved')\nprint(read_file('moved'))\n1 / 0");
    assert_eq!(staged["labels"][0], "untrusted");
    let ws = ws.policy(RULES);
    ws.prints("write_file('moved', 'ours')\nremove_file('moved')");
    ws.tidegate(&["apply", staged["run_id"].as_str().unwrap()]).exits(0);
    assert!(is_untrusted(&ws, "read_file('moved')"));
}

/// A host whose child has written `fresh`, moved the folder `old`, and now waits.
fn host_with_child(ws: &Workspace) -> Child {
    let script =
        "subprocess_run(['sh', '-c', 'echo theirs > fresh; mv old new; echo > kept/done; exec sleep 5'])";
    let host = ws.command(&["run", "-c", script]).stdout(Stdio::piped()).spawn().unwrap();
    assert!((0..3000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        ws.path("kept/done").exists()
    }));
    host
}

fn assert_only_the_childs_files_are_labelled(ws: &Workspace) {
    let labelled = ["read_file('fresh')", "read_file('new/a')", "list_dir('kept')", "read_file('kept/b')"];
    assert_eq!(labelled.map(|expression| is_untrusted(ws, expression)), [true, true, true, false]);
}

#[test]
fn a_childs_files_are_labelled_while_it_runs_and_after_its_host_is_killed() {
    for sandbox in ["", "[sandbox]\nmode = 'off'"] {
        let Some(ws) = sandboxed(&format!("{RULES}{sandbox}")) else { return };
        let ws = ws.state().file("old/a", "a").file("kept/b", "b");
        let mut host = host_with_child(&ws);
        assert_only_the_childs_files_are_labelled(&ws);
        host.kill().unwrap();
        std::io::BufReader::new(host.stdout.take().unwrap()).lines().for_each(drop);
        host.wait().unwrap();
        assert_only_the_childs_files_are_labelled(&ws);
        ws.write("later", "ours");
        ws.prints("write_file('fresh', 'ours')");
        assert!(!is_untrusted(&ws, "read_file('later') + read_file('fresh')"));
    }
}

#[test]
fn a_killed_hosts_child_labels_its_files_for_a_machine_that_has_them_at_another_path() {
    let Some(server) = crate::support::Postgres::start() else { return };
    let machine = || Some(sandboxed(RULES)?.database(&format!("{}?lease=100ms", server.url())));
    let (Some(ws), Some(other)) = (machine(), machine()) else { return };
    let ws = ws.option("--workspace-name=w").file("old/a", "a").file("kept/b", "b");
    let mut host = host_with_child(&ws);
    host.kill().unwrap();
    std::io::BufReader::new(host.stdout.take().unwrap()).lines().for_each(drop);
    host.wait().unwrap();
    std::fs::rename(ws.path(""), other.path("")).unwrap();
    let other = other.option("--workspace-name=w");
    assert!(is_untrusted(&other, "read_file('fresh')") && is_untrusted(&other, "read_file('new/a')"));
}

#[test]
fn a_name_that_a_child_chose_labels_a_listing_for_as_long_as_it_is_there() {
    let Some(ws) = sandboxed(RULES) else { return };
    let ws = ws.state().file("a", "a");
    ws.prints("subprocess_run(['sh', '-c', 'echo more >> a'])");
    assert!(!is_untrusted(&ws, "list_dir()"));
    ws.prints("subprocess_run(['mkdir', 'theirs'])");
    assert!(
        is_untrusted(&ws, "list_dir()") && is_untrusted(&ws, "import os\n[e.name for e in os.scandir()]")
    );
    ws.prints("remove_dir('theirs')");
    assert!(!is_untrusted(&ws, "list_dir()"));
}

#[test]
fn a_killed_hosts_record_of_version_1_is_still_read_and_a_later_one_is_refused() {
    let ws = Workspace::new().file("fresh", "theirs");
    let store = InMemoryStore::new();
    let runtime = runtime(&ws).store(store.clone()).build().unwrap();
    let reach = json!({"areas": [ws.path("").canonicalize().unwrap()], "since": 1.5, "known": [7]});
    let labels = json!([{"origin": "a child process", "labels": ["untrusted"]}]);
    let activity =
        json!({"format": 1, "changes": 3, "children": [{"id": "00000000000000aa", "labels": labels}]});
    store.set("", "file_activity", "00000000000000aa", Some(&reach.to_string())).unwrap();
    store.set("", "file_activity", "", Some(&activity.to_string())).unwrap();
    assert_eq!(runtime.run("read_file('fresh')").labels(), ["untrusted"]);
    assert_eq!(store.keys("", "file_activity", "").unwrap(), [""]);
    store.set("", "file_activity", "", Some(r#"{"format": 2}"#)).unwrap();
    assert_says(runtime.run("read_file('fresh')").error().unwrap().message(), "upgrade");
}
