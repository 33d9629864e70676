//! One workspace at different paths, and different workspaces at one path.

use tidegate::{Answer, RunOptions, Runtime, RuntimeBuilder, Status};

use super::{Site, suspending};
use crate::embedding::{assert_says, ended, printed};
use crate::support::Postgres;

fn is_untrusted(runtime: &Runtime, script: &str) -> bool {
    ended(runtime.run(script), Status::Completed).labels() == ["untrusted"]
}

/// The folder is renamed to stand for a second machine's mount of it.
fn labels_and_runs_follow_the_name(site: &Site, on: impl Fn(&str) -> RuntimeBuilder) {
    let first = on("").workspace_name("w").build().unwrap();
    printed(first.run("import os\nos.mkdir('in')\nwrite_file('in/a', fetch())\nwrite_file('b', fetch())"));
    let staging = "[fs]\nwrites = 'staged'";
    let staged = on(staging).workspace_name("w").build().unwrap();
    let waiting =
        ended(staged.run_with("write_file('c', fetch())\nsend(to='ada')", suspending()), Status::Suspended);

    std::fs::rename(site.path("ws"), site.path("mounted")).unwrap();
    let moved = |rules| on(rules).workspace(site.path("mounted"));
    let resume = |builder: RuntimeBuilder| {
        builder.build().unwrap().resume(waiting.run_id(), Answer::Approve, RunOptions::new())
    };
    assert_says(resume(moved(staging).workspace_name("other")).unwrap_err(), "began in the workspace w");
    printed(resume(moved(staging).workspace_name("w")).unwrap());
    let second = moved("").workspace_name("w").build().unwrap();
    printed(second.run("import os\nos.rename('in', 'out')\nwrite_file('b', 'clean')"));
    let untrusted = ["out/a", "b", "c"].map(|name| is_untrusted(&second, &format!("read_file('{name}')")));
    assert_eq!(untrusted, [true, false, true]);
}

#[test]
fn labels_and_runs_follow_a_workspaces_name_in_a_database() {
    let (Some(server), site) = (Postgres::start(), Site::new()) else { return };
    labels_and_runs_follow_the_name(&site, |rules| site.on(&server.url(), rules));
}

#[test]
fn labels_and_runs_follow_a_workspaces_name_in_a_folder() {
    let site = Site::new();
    labels_and_runs_follow_the_name(&site, |rules| site.builder(rules));
}

#[test]
fn on_one_machine_a_name_hides_no_label_from_a_process_without_it() {
    let site = Site::new();
    let (named, unnamed) = (site.builder("").workspace_name("w").build().unwrap(), site.runtime());
    printed(named.run("write_file('a', fetch())"));
    printed(unnamed.run("write_file('b', fetch())"));
    assert!(is_untrusted(&unnamed, "read_file('a')") && is_untrusted(&named, "read_file('b')"));
    printed(named.run("write_file('b', 'clean')"));
    assert!(!is_untrusted(&unnamed, "read_file('b')"));
}

#[test]
fn a_workspace_on_another_machine_at_the_same_path_lowers_no_label() {
    let (Some(server), site) = (Postgres::start(), Site::new()) else { return };
    let [ours, theirs] =
        ["ours", "theirs"].map(|name| site.on(&server.url(), "").workspace_name(name).build().unwrap());
    printed(site.on(&server.url(), "").build().unwrap().run("write_file('before', fetch())"));
    printed(ours.run("write_file('a', fetch())"));
    assert!(!is_untrusted(&theirs, "read_file('a')"));
    printed(theirs.run("write_file('a', 'clean')"));
    assert!(is_untrusted(&ours, "read_file('a')") && is_untrusted(&ours, "read_file('before')"));
}
