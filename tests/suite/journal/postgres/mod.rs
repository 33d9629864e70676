//! The state in PostgreSQL. Each test starts a server of its own.

mod addresses;
mod copying;
mod keys;
mod leases;
mod workspaces;

use std::sync::Barrier;
use std::time::Duration;

use tidegate::internal::open_database;
use tidegate::{Answer, Error, RunOptions, Runtime, RuntimeBuilder, Status, Store, StoreError, check_store};

use super::{Site, suspending};
use crate::embedding::{assert_says, ended, printed};
use crate::support::{JOURNAL_KEY, Postgres, Workspace, repository};

impl Site {
    /// Each runtime that is built from this has connections of its own, as another machine would.
    pub(super) fn on(&self, url: &str, more_rules: &str) -> RuntimeBuilder {
        self.stateless(more_rules).state(url).journal_key(JOURNAL_KEY)
    }
}

#[test]
fn it_passes_the_test_kit_and_takes_keys_of_any_length() {
    let Some(server) = Postgres::start() else { return };
    let connect = || open_database(server.url().as_ref()).unwrap();
    assert_eq!(check_store(connect), Ok(()));
    // Digits of a sequence that doesn't compress, and so fits in no index.
    let long: String = (1..2000_u64).map(|n| n.wrapping_mul(0x9e37_79b9_7f4a_7c15).to_string()).collect();
    let (store, keys) = (connect(), ["a", "b", "c"].map(|end| format!("{long}{end}")));
    keys.iter().rev().for_each(|key| store.set("", "memory", key, Some(&key[long.len()..])).unwrap());
    assert_eq!(store.get("", "memory", &keys[1]).unwrap().as_deref(), Some("b"));
    assert!(store.keys("", "memory", &long).unwrap() == keys);
    assert!(store.keys("", "memory", &keys[2]).unwrap() == keys[2..]);
    assert_eq!(store.load("", "no\0run"), Ok(None));
}

#[test]
fn a_suspended_session_with_its_labels_and_memory_goes_on_elsewhere_and_only_for_its_tenant() {
    let Some(server) = Postgres::start() else { return };
    let rules = "[[allow]]\ncapability = ['memory.read', 'memory.write']\n\
                 [[allow]]\ncapability = 'tool.invoke'\ntarget = 'fetch'\n[[ask]]\ncapability = 'tool.invoke'\ntarget = 'send'";
    let tools = r#"{"fetch": [{"result": "text"}], "send": [{"result": "sent"}]}"#;
    let machine =
        || Workspace::new().policy(rules).tools(tools).database(&server.url()).option("--workspace-name=w");
    let (first, second, acme) = (machine(), machine(), ["--tenant=acme", "--session=chat"]);
    first.run_with("memory_put('n', 41)\npage = fetch()\nprint(page)", &acme).exits(0);
    let waiting = first.run_with("print(send(to='ada'))", &acme).exits(5);
    assert_says(&waiting.stderr, "--state postgres://tidegate@127.0.0.1:");
    assert_says(&waiting.stderr, "--workspace-name w --tenant acme");
    assert!(!waiting.to_string().contains(Postgres::PASSWORD));

    let runs = second.tidegate(&["runs", "--json", "--tenant=acme", "--status=suspended"]).json();
    let id = runs[0]["run_id"].as_str().unwrap();
    assert_says(second.tidegate(&["resume", id, "--approve", "--tenant=other"]).exits(2), "there is no run");
    assert_eq!(
        second.tidegate(&["resume", &id[..8], "--approve", "--tenant=acme"]).exits(0).stdout,
        "sent\n"
    );
    assert_eq!(second.run_with("print(page, memory_get('n'))", &acme).exits(0).stdout, "text 41\n");
    assert_eq!(second.tidegate(&["sessions", "--json", "--tenant=acme"]).json()[0]["author"][0], "untrusted");
    assert_eq!(second.run("print(memory_has('n'))").stdout, "False\n");
    assert_says(second.tidegate(&["sessions"]), "no sessions are stored");
    assert_eq!(second.tidegate(&["prune", "--older-than=0s", "--tenant=acme"]).stdout, "deleted 3 runs\n");
    assert_eq!(server.sql("SELECT count(*) FROM tidegate.leases"), "0");
}

#[test]
fn machines_that_start_together_set_it_up_once_and_overdraw_no_budget() {
    let Some(server) = Postgres::start() else { return };
    let budget =
        "[[budget]]\nname = 'notes'\ncapability = 'tool.invoke'\ntarget = 'note'\ncalls = 25\nper = 'day'";
    let (site, start) = (Site::new(), Barrier::new(4));
    let work = || {
        start.wait();
        let runtime = site.on(&server.url(), budget).build().unwrap();
        (0..10).filter(|_| runtime.run("note()").status() == Status::Completed).count()
    };
    let completed: usize = std::thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(work)).map(|one| one.join().unwrap()).iter().sum()
    });
    assert_eq!((completed, site.log.entries().len()), (25, 25));
}

#[test]
fn it_can_be_opened_used_and_dropped_inside_an_async_runtime() {
    let Some(server) = Postgres::start() else { return };
    let site = Site::new();
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
        let runtime = site.on(&server.url(), "").build().unwrap();
        printed(runtime.run("memory_put('k', 1)"));
        assert_eq!(printed(runtime.run_async("print(memory_get('k'))", RunOptions::new()).await), "1\n");
    });
}

#[test]
fn a_run_goes_on_through_a_crash_of_the_server_and_nothing_begins_while_it_is_down() {
    let Some(server) = Postgres::start() else { return };
    let (site, server) = (Site::new(), std::sync::Arc::new(server));
    let crashing = server.clone();
    let crash = tidegate::Tool::new("crash", move |_| {
        crashing.stop();
        let crashed = crashing.clone();
        std::thread::spawn(move || crashed.resume());
        Ok(())
    });
    let rule = "[[allow]]\ncapability = 'tool.invoke'\ntarget = 'crash'\nread_only = true";
    let runtime =
        site.on(&format!("{}?wait=2m&lease=200ms", server.url()), rule).tool(crash).build().unwrap();
    let report = ended(
        runtime.open_session("s").unwrap().run("note(to='a')\ncrash()\nnote(to='b')"),
        Status::Completed,
    );
    assert_eq!(runtime.replay(report.run_id()).unwrap().status(), Status::Completed);

    let impatient = site.on(&format!("{}?wait=0s", server.url()), "").build().unwrap();
    server.stop();
    assert_says(
        ended(impatient.run("note(to='c')"), Status::Failed).error().unwrap().message(),
        "can't be used",
    );
    server.resume();
    printed(impatient.run("note(to='d')"));
    server.restart();
    printed(runtime.run("note(to='e')"));
    assert_eq!(site.log.entries(), ["note a", "note b", "note d", "note e"]);
}

fn for_fixture(site: &Site, server: &Postgres) -> Runtime {
    let builder = site.on(&server.url(), "").workspace_name("agent").approval_ttl(Duration::MAX);
    builder.build().unwrap()
}

/// For a new version of the tables, `TIDEGATE_NEW_FIXTURE=PATH` keeps this test's backup.
#[test]
fn a_backup_restores_and_a_later_version_is_refused() {
    let (Some(server), Some(restored), site) = (Postgres::start(), Postgres::start(), Site::new()) else {
        return;
    };
    let mut session = for_fixture(&site, &server).open_session("chat").unwrap();
    printed(session.run("memory_put('n', 41)\nwrite_file('page.txt', fetch())\nprint(fetch())"));
    let _ = ended(session.run_with("sent = send(to='ada')", suspending()), Status::Suspended);
    let is_portable =
        |line: &&str| !line.starts_with("--") && !line.contains("restrict ") && !line.is_empty();
    let backup =
        server.dump().lines().filter(is_portable).map(|line| format!("{line}\n")).collect::<String>();
    std::env::var_os("TIDEGATE_NEW_FIXTURE").iter().for_each(|path| std::fs::write(path, &backup).unwrap());
    goes_on_from(&backup, &restored);

    server.sql("INSERT INTO tidegate.migrations VALUES (99)");
    let refused = site.on(&server.url(), "").build().unwrap_err();
    assert!(matches!(refused, Error::Store(StoreError::Newer { found: 99, .. })), "{refused}");
}

#[test]
fn a_database_of_version_1_opens_and_resumes() {
    let Some(server) = Postgres::start() else { return };
    goes_on_from(
        &std::fs::read_to_string(repository().join("tests/fixtures/postgres-v1.sql")).unwrap(),
        &server,
    );
}

fn goes_on_from(backup: &str, server: &Postgres) {
    server.sql(backup);
    let site = Site::new();
    std::fs::write(site.path("ws/page.txt"), "done").unwrap();
    let runtime = for_fixture(&site, server);
    let mut session = runtime.open_session("chat").unwrap();
    assert_eq!(session.author_labels(), ["untrusted"]);
    printed(session.resume(Answer::Approve, RunOptions::new()).unwrap());
    assert_eq!(printed(session.run("print(memory_get('n'), sent)")), "41 done\n");
    assert_eq!(runtime.run("read_file('page.txt')").labels(), ["untrusted"]);
    assert_eq!(site.log.entries(), ["send ada"]);
}
