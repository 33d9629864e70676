//! `tidegate state copy`

use std::time::Duration;

use tidegate::{Answer, RunOptions, Status};

use super::{Site, suspending};
use crate::embedding::{assert_says, ended, printed};
use crate::support::{Done, Postgres, Workspace, repository};

fn copy(ws: &Workspace, site: &Site, options: &[&str]) -> Done {
    ws.tidegate(&[&["state", "copy", site.path("state").to_str().unwrap()], options].concat())
}

#[test]
fn all_that_a_folder_holds_goes_on_in_a_database_that_is_in_use() {
    let Some(server) = Postgres::start() else { return };
    let rules =
        "[[budget]]\nname = 'notes'\ncapability = 'tool.invoke'\ntarget = 'note'\ncalls = 1\nper = 'day'";
    let (site, elsewhere, ws) = (Site::new(), Site::new(), Workspace::new().database(&server.url()));
    let folder = site.builder(rules).tenant("acme").build().unwrap();
    printed(folder.run("note()\nmemory_put('k', fetch())\nwrite_file('page.txt', fetch())"));
    let mut session = folder.open_session("chat").unwrap();
    let _ = ended(session.run_with("n = 41\nsend(to='ada')", suspending()), Status::Suspended);
    printed(session.resume(Answer::ApproveAndRemember, RunOptions::new()).unwrap());
    let waiting = site.suspend("send(to='bob')");

    let on = |site: &Site| site.on(&server.url(), rules).workspace_name("w").build().unwrap();
    let (here, there) = (on(&site), on(&elsewhere).for_tenant("acme"));
    printed(there.run("memory_put('own', 1)"));
    let workspace = format!("--workspace={}", site.path("ws").display());
    assert_says(copy(&ws, &site, &[&workspace, "--workspace-name=w"]).exits(0), "copied 3 runs");
    let again = copy(&ws, &site, &[&workspace, "--workspace-name=w"]).exits(0);
    assert_eq!(again.stdout, "copied 0 runs and 0 other records\n");

    printed(here.resume(&waiting, Answer::Approve, RunOptions::new()).unwrap());
    assert_eq!(printed(there.open_session("chat").unwrap().run("send(to='ada')\nprint(n)")), "41\n");
    assert_eq!(elsewhere.log.entries(), ["send ada"]);
    assert_says(ended(there.run("note()"), Status::Denied).error().unwrap().message(), "notes");
    std::fs::copy(site.path("ws/page.txt"), elsewhere.path("ws/page.txt")).unwrap();
    for script in ["memory_get('k')", "read_file('page.txt')"] {
        assert_eq!(there.run(script).labels(), ["untrusted"], "{script}");
    }
    let late = copy(&ws, &site, &[]).exits(1);
    assert_says(&late, "the database has another \"chat\" in sessions, and keeps it");
    assert_says(&late, &format!("the database has another run {waiting}"));
}

#[test]
fn a_folder_that_the_release_made_is_copied_once_its_key_is_given() {
    let Some(server) = Postgres::start() else { return };
    let (site, ws) = (Site::new(), Workspace::new().database(&server.url()));
    assert_says(copy(&ws, &site, &[]).exits(2), "there is no state folder");
    std::fs::create_dir(site.path("state")).unwrap();
    std::fs::copy(repository().join("tests/fixtures/state-v1-staged.db"), site.path("state/state.db"))
        .unwrap();
    assert_says(copy(&ws, &site, &[]).exits(1), "was written under another key");
    copy(&ws.env("TIDEGATE_OLD_JOURNAL_KEYS", "fixture"), &site, &[]).exits(0);

    let builder = site.on(&server.url(), "[fs]\nwrites = 'staged'").workspace_name("/srv/agent");
    let runtime = builder.approval_ttl(Duration::MAX).build().unwrap();
    let runs = runtime.runs().unwrap();
    printed(runtime.resume(runs[2].run_id(), Answer::Approve, RunOptions::new()).unwrap());
    assert_eq!(site.log.entries(), ["send ada"]);
    assert_eq!(runtime.apply(runs[1].run_id()).unwrap(), ["left.txt"]);
}
