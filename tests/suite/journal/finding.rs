//! Filtering and paging stored runs, in every kind of store.

use std::time::Duration;

use tidegate::{Answer, Capability, InMemoryStore, RunFilter, RunOptions, Runtime, Status, Verdict};

use super::{Site, suspending};
use crate::embedding::assert_says;
use crate::support::{Postgres, Workspace, repository};

fn names(runtime: &Runtime, filter: RunFilter) -> String {
    runtime.find_runs(&filter).unwrap().runs().iter().map(|run| run.name()).collect()
}

fn finds_what_fits(runtime: &Runtime) {
    let (mut session, all) = (runtime.open_session("chat").unwrap(), RunFilter::new);
    let deep = "x = []\nfor _ in range(90): x = [x]\nnote(body=x)";
    let scripts = [
        ("a", "write_file('100%_[a]?.txt', 'x')\nmemory_get('k')"),
        ("b", "write_file('100xy[a]b.txt', ',\"reason\":')\nread_file('../out')"),
        ("c", deep),
        ("d", "print('\"event\":{\"event\":\"requested\"')\n1 / 0"),
        ("e", "send(to='ada')"),
    ];
    for (name, script) in scripts {
        // So that no two start in one millisecond.
        std::thread::sleep(Duration::from_millis(2));
        let options = suspending().name(name);
        drop(if "bd".contains(name) {
            session.run_with(script, options)
        } else {
            runtime.run_with(script, options)
        });
    }
    drop(runtime.for_tenant("other").run_with("note()", RunOptions::new().name("z")));
    let runs = runtime.runs().unwrap();
    for (filter, wanted) in [
        (all(), "edcba"),
        (all().since(runs[1].started()).until(runs[3].started()), "cb"),
        (all().session("chat"), "db"),
        (all().session("cha"), ""),
        (all().status(Status::Completed), "ca"),
        (all().status(Status::Failed).session("chat"), "d"),
        (all().status(Status::Suspended), "e"),
        (all().unfinished(), ""),
        (all().capability(Capability::FsWrite), "ba"),
        (all().decision(Verdict::Deny), "b"),
        (all().capability(Capability::FsWrite).decision(Verdict::Deny), ""),
        (all().target("note"), "c"),
        (all().target("not"), ""),
        (all().target("NOT*"), ""),
        (all().target("*0*.txt"), "ba"),
        (all().target("100%_*"), "a"),
        (all().target("*[a]?.txt"), "a"),
        (all().target("k*k"), ""),
        (all().target("' OR 1=1 --\\"), ""),
    ] {
        assert_eq!(names(runtime, filter.clone()), wanted, "{filter:?}");
    }

    let first = runtime.find_runs(&all().limit(2)).unwrap();
    drop(runtime.resume(runs[4].run_id(), Answer::Approve, RunOptions::new()).unwrap());
    drop(runtime.run_with("1", RunOptions::new().name("f")));
    let rest = all().limit(3).after(first.next().unwrap());
    assert_eq!(
        (names(runtime, rest.clone()).as_str(), runtime.find_runs(&rest).unwrap().next()),
        ("cba", None)
    );
    assert_eq!(names(runtime, all().decision(Verdict::Ask).status(Status::Completed)), "e");
    assert_says(runtime.find_runs(&all().after("soon")).unwrap_err(), "not a cursor");

    runtime.prune(Duration::ZERO).unwrap();
    drop(runtime.run("1"));
    assert_eq!(names(runtime, all().target("*")), "");
}

#[test]
fn a_folder_finds_what_fits() {
    finds_what_fits(&Site::new().runtime());
}

#[test]
fn a_database_finds_what_fits() {
    let (Some(server), site) = (Postgres::start(), Site::new()) else { return };
    finds_what_fits(&site.on(&server.url(), "").build().unwrap());
}

#[test]
fn a_hosts_own_store_finds_what_fits() {
    finds_what_fits(&Site::new().stateless("").store(InMemoryStore::new()).build().unwrap());
}

#[test]
fn the_command_finds_the_runs_that_the_release_stored() {
    let fixture = std::fs::read(repository().join("tests/fixtures/state-v1-staged.db")).unwrap();
    let ws = Workspace::new().file("../state/state.db", fixture).state();
    let statuses = |options: &[&str]| {
        let runs = ws.tidegate(&[&["runs", "--json"], options].concat()).exits(0).json();
        runs.as_array()
            .unwrap()
            .iter()
            .map(|run| run["status"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(statuses(&["--capability=fs.write", "--target=./left.txt"]), ["failed"]);
    assert_eq!(statuses(&["--decision=ask", "--status=suspended", "--since=2020-01-01"]), ["suspended"]);
    assert_eq!(statuses(&["--until=2020-01-01T09:30+01:00"]), [""; 0]);
    ws.run_with("1", &["--session=new"]).exits(0);
    assert_eq!(statuses(&["--session=new", "--since=1h"]), ["completed"]);

    let page = ws.tidegate(&["runs", "--limit=2", "--jsonl"]).exits(0);
    assert_eq!(page.stdout.lines().count(), 2);
    let cursor = page.stderr.trim().rsplit(' ').next().unwrap();
    assert_eq!(statuses(&["--after", cursor]), ["failed", "completed"]);
    assert_says(ws.tidegate(&["runs", "--target=nothing"]), "no runs match");
    for bad in ["--since=2026", "--status=done", "--capability=fs.wirte", "--limit=0", "--after=x"] {
        ws.tidegate(&["runs", bad]).exits(2);
    }
}

#[test]
fn sessions_are_listed_a_page_at_a_time() {
    let ws = Workspace::new().state();
    ["b", "a", "c"].iter().for_each(|name| drop(ws.run_with("1", &["--session", name]).exits(0)));
    let page = ws.tidegate(&["sessions", "--json", "--limit=1", "--after=a"]).exits(0);
    assert_eq!((page.json()[0]["name"].as_str(), page.json().get(1)), (Some("b"), None));
    assert_says(page.stderr, "there are more: pass --after b");
}
