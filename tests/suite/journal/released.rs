//! State folders that earlier releases made. A fixture never changes.

use std::time::Duration;

use tidegate::{Answer, Policy, RunOptions, RunSummary, Runtime, Status};

use super::{Site, suspending};
use crate::embedding::{ended, printed};
use crate::support::repository;

fn runtime(site: &Site) -> Runtime {
    let builder = site.builder("[fs]\nwrites = 'staged'").workspace_name("/srv/agent");
    builder.journal_key("fixture").approval_ttl(Duration::MAX).build().unwrap()
}

fn site_with(fixture: &std::path::Path) -> Site {
    let site = Site::new();
    std::fs::create_dir(site.path("state")).unwrap();
    std::fs::copy(fixture, site.path("state/state.db")).unwrap();
    site
}

/// Its three runs stored a tool's text in memory, failed with a staged write, and were suspended with
/// two more. The last leans on the library: `csv`, `dataclasses`, `open`, `pathlib` and others.
#[test]
fn a_folder_of_journal_format_1_with_memory_and_staged_writes_opens_and_resumes() {
    let site = site_with(&repository().join("tests/fixtures/state-v1-staged.db"));
    let (runtime, read) =
        (runtime(&site), |name| std::fs::read_to_string(site.path("ws").join(name)).unwrap());
    let runs = runtime.runs().unwrap();
    let report = runtime.resume(runs[2].run_id(), Answer::Approve, RunOptions::new()).unwrap();
    assert_eq!(printed(report), "first line Tides Tides ['Brest', 'Cork']\ndone\n");
    assert_eq!(site.log.entries(), ["send ada"]);
    assert_eq!(read("ports.csv"), "port,height\r\nBrest,7.1\r\nCork,4.3\r\n");
    assert_eq!(runtime.apply(runs[1].run_id()).unwrap(), ["left.txt"]);
    assert_eq!(read("left.txt"), "kept for apply");
    let recalled = runtime.run("memory_get('title')");
    assert_eq!((recalled.value().as_str(), recalled.labels()), (Some("Tides"), vec!["untrusted"]));
}

#[test]
fn a_policy_can_be_tested_on_runs_whose_own_was_not_kept() {
    let site = site_with(&repository().join("tests/fixtures/state-v1-staged.db"));
    let runtime = runtime(&site);
    let runs = runtime.runs().unwrap();
    let found = runtime.test_policy(&Policy::default(), runs.iter().map(RunSummary::run_id)).unwrap();
    let requests = runs.iter().map(RunSummary::request_count).sum::<u64>();
    assert_eq!((found.changes().len() as u64, found.unjudged().len()), (requests, 0), "{found}");
}

/// For a new version of a format, `TIDEGATE_NEW_FIXTURE=PATH` keeps this test's copy.
#[test]
fn a_copy_of_a_new_session_opens_and_resumes() {
    let site = Site::new();
    let mut session = runtime(&site).open_session("chat").unwrap();
    printed(session.run_with("n = 41\nprint(fetch())", RunOptions::new().key("first")));
    let _ = ended(session.run_with("sent = send(to='ada')", suspending()), Status::Suspended);
    let copy = std::env::var_os("TIDEGATE_NEW_FIXTURE").map_or_else(|| site.path("copy.db"), Into::into);
    site.sql(&format!("VACUUM INTO '{}'", copy.display()));
    session_opens_and_resumes(&copy);
}

#[test]
fn a_session_of_format_1_with_journals_of_format_2_opens_and_resumes() {
    session_opens_and_resumes(&repository().join("tests/fixtures/session-v1.db"));
}

fn session_opens_and_resumes(fixture: &std::path::Path) {
    let site = site_with(fixture);
    let mut session = runtime(&site).open_session("chat").unwrap();
    assert_eq!(session.author_labels(), ["untrusted"]);
    printed(session.resume(Answer::Approve, RunOptions::new()).unwrap());
    assert_eq!(printed(session.run_with("n = 41\nprint(fetch())", RunOptions::new().key("first"))), "done\n");
    assert_eq!(printed(session.run("print(n + 1, sent)")), "42 done\n");
    assert_eq!(site.log.entries(), ["send ada"]);
}
