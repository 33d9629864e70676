use std::os::unix::fs::PermissionsExt;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use tidegate::{
    Answer, Batch, Claim, Error, InMemoryStore, RunOptions, Runtime, Status, Store, StoreError, Tool,
};

use super::{Site, suspending};
use crate::embedding::{assert_says, ended, printed};
use crate::support::repository;

#[test]
fn any_edit_of_a_journal_is_detected() {
    for edit in [
        "UPDATE records SET record = replace(record, 'ada', 'eve')",
        "UPDATE records SET record = replace(record, 'done', 'evil')",
        "DELETE FROM records WHERE position = 2",
        "DELETE FROM records WHERE position = (SELECT max(position) FROM records)",
        "UPDATE runs SET head = replace(head, 'suspended', 'completed')",
    ] {
        let site = Site::new();
        let run = site.suspend("send(to='ada', body=fetch())");
        site.sql(edit);
        assert!(matches!(site.runtime().journal(&run), Err(Error::Tampered { .. })), "{edit}");
        assert!(matches!(
            site.runtime().resume(&run, Answer::Approve, RunOptions::new()),
            Err(Error::Tampered { .. })
        ));
        assert_eq!(site.log.entries(), ["fetch"]);
    }
}

#[test]
fn a_journal_is_bound_to_its_key_and_its_tenant() {
    let site = Site::new();
    let keyed = |key: &str| site.builder("").journal_key(key).build().unwrap();
    let run = keyed("right").run_with("send(to='a')", suspending()).run_id().to_owned();
    assert!(matches!(keyed("wrong").replay(&run), Err(Error::Tampered { .. })));
    let other = keyed("right").for_tenant("other");
    assert!(matches!(other.replay(&run), Err(Error::UnknownRun(_))) && other.runs().unwrap().is_empty());
    assert!(keyed("right").replay(&run).is_ok());
    site.sql("UPDATE runs SET tenant = 'other'");
    assert!(matches!(other.replay(&run), Err(Error::Tampered { .. })));
}

#[test]
fn the_state_is_private_to_its_owner_and_hidden_from_scripts() {
    let site = Site::new();
    let runtime = site.stateless("").state(site.path("ws/state")).build().unwrap();
    let _ = ended(runtime.run("read_file('state/key')"), Status::Denied);
    let entries = std::fs::read_dir(site.path("ws/state")).unwrap().map(|entry| entry.unwrap().path());
    for path in entries.chain([site.path("ws/state")]) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
}

#[test]
fn a_newer_or_damaged_store_says_so() {
    let site = Site::new();
    drop(site.runtime());
    site.sql("PRAGMA user_version = 2");
    assert_says(site.builder("").build().unwrap_err(), "format 2, and this release reads up to 1");
    std::fs::write(site.path("state/state.db"), [b'x'; 4096]).unwrap();
    assert_says(site.builder("").build().unwrap_err(), "the state is damaged");
}

/// A host's own store, which fills up after some appends.
struct Filling(InMemoryStore, AtomicUsize);

impl Store for Filling {
    fn append(&self, tenant: &str, run: &str, batch: &Batch<'_>) -> Result<(), StoreError> {
        self.1.fetch_update(SeqCst, SeqCst, |room| room.checked_sub(1)).map_err(|_| StoreError::Full)?;
        let intends = batch
            .records()
            .iter()
            .any(|record| record.contains("attempted") && record.contains(r#""mutating":true"#));
        assert!(batch.durable() || !intends, "an intent must be synced");
        self.0.append(tenant, run, batch)
    }
    fn load(&self, tenant: &str, run: &str) -> Result<Option<(String, Vec<String>)>, StoreError> {
        self.0.load(tenant, run)
    }
    fn heads(&self, tenant: &str) -> Result<Vec<String>, StoreError> {
        self.0.heads(tenant)
    }
    fn remove(&self, tenant: &str, run: &str) -> Result<(), StoreError> {
        self.0.remove(tenant, run)
    }
    fn claim(&self, tenant: &str, run: &str) -> Result<Option<Claim>, StoreError> {
        self.0.claim(tenant, run)
    }
    fn get(&self, tenant: &str, table: &str, key: &str) -> Result<Option<String>, StoreError> {
        assert!(key != "bomb", "a fault below the run's loop");
        self.0.get(tenant, table, key)
    }
    fn set(&self, tenant: &str, table: &str, key: &str, value: Option<&str>) -> Result<(), StoreError> {
        self.0.set(tenant, table, key, value)
    }
    fn keys(&self, tenant: &str, table: &str, prefix: &str) -> Result<Vec<String>, StoreError> {
        self.0.keys(tenant, table, prefix)
    }
    fn size(&self, tenant: &str, table: &str) -> Result<u64, StoreError> {
        self.0.size(tenant, table)
    }
}

#[test]
fn wherever_the_store_fills_no_effect_goes_unrecorded_or_happens_twice() {
    let mut endings = Vec::new();
    for room in 0..8 {
        let (site, store) = (Site::new(), InMemoryStore::new());
        let filling = site.stateless("").store(Filling(store.clone(), room.into())).build().unwrap();
        let report = filling.run("note(to='1')\nnote(to='2')");
        assert_says(report.error().unwrap(), "disk is full");

        let mended = site.stateless("").store(store).build().unwrap();
        let journal = serde_json::to_string(&mended.journal(report.run_id()).unwrap_or_default()).unwrap();
        assert_eq!(journal.matches("attempted").count(), site.log.entries().len());
        let ending = match mended.resume(report.run_id(), Answer::Approve, RunOptions::new()) {
            Ok(report) => report.error().map_or("completed", |error| error.kind()).to_owned(),
            Err(_) => "never began".to_owned(),
        };
        endings.push(format!("{ending} {}", site.log.entries().len()));
    }
    let expected = "never began 0, completed 2, completed 2, OutcomeUnknown 1, completed 2, completed 2, OutcomeUnknown 2, completed 2";
    assert_eq!(endings.join(", "), expected);
}

#[test]
fn an_internal_panic_fails_that_run_alone() {
    let runtime =
        Site::new().stateless("").store(Filling(InMemoryStore::new(), 1000.into())).build().unwrap();
    let mut session = runtime.session();
    let report = ended(session.run("print(fetch())\nmemory_get('bomb')"), Status::Failed);
    assert_eq!(report.error().unwrap().kind(), "InternalError");
    assert_eq!(printed(runtime.run("print(memory_get('k'))")), "None\n");
    let _ = ended(session.run("note(to='steered')"), Status::Denied);
}

#[test]
fn pruning_keeps_waiting_runs_their_sessions_and_memory() {
    let site = Site::new();
    let runtime = site.runtime();
    printed(runtime.run("memory_put('k', 1)"));
    let mut session = runtime.session();
    printed(session.run("to = 'ada'"));
    let waiting = session.run_with("send(to=to)\nprint(memory_get('k'))", suspending());
    assert_eq!(runtime.prune(Duration::from_secs(3600)).unwrap(), 0);
    assert_eq!(runtime.prune(Duration::ZERO).unwrap(), 1);
    assert_eq!(printed(site.approve(waiting.run_id())), "1\n");
    assert_eq!((runtime.prune(Duration::ZERO).unwrap(), runtime.runs().unwrap().len()), (2, 0));
}

#[test]
fn a_run_that_is_going_on_is_neither_pruned_nor_resumed() {
    let site = Site::new();
    let other = site.runtime();
    let meddle = Tool::new("meddle", move |call| {
        let resumed = other.resume(call.run_id(), Answer::Approve, RunOptions::new());
        Ok(format!("{} {}", other.prune(Duration::ZERO).unwrap(), resumed.unwrap_err()))
    });
    let rule = "[[allow]]\ncapability = 'tool.invoke'\ntarget = 'meddle'";
    let output = printed(site.builder(rule).tool(meddle).build().unwrap().run("print(meddle())"));
    assert!(output.starts_with("0 run ") && output.ends_with("it is running\n"), "{output}");
}

/// No workspace, since a run resumes only in the one that it began in.
fn fixture_runtime(site: &Site) -> Runtime {
    let builder = crate::embedding::under(super::RULES).state(site.path("state")).journal_key("fixture");
    let builder = builder.environment([("TOKEN", "hunter2")]).approval_ttl(Duration::MAX);
    builder.tool(site.log.tool("fetch").read_only()).tool(site.log.tool("send")).build().unwrap()
}

/// A session of two entries: one fetched a page, stored it and read a secret; the other waits to send it.
const FIXTURE: &str = "tests/fixtures/state-v1.db";

/// A released fixture never changes. For a new version, `TIDEGATE_NEW_FIXTURE=PATH` keeps this test's copy.
#[test]
fn a_copy_of_a_new_store_opens_replays_and_resumes() {
    let site = Site::new();
    let mut session = fixture_runtime(&site).session().for_person();
    printed(session.run("page = fetch()\nmemory_put('page', page)\nprint(page, env_get('TOKEN'))"));
    let _ = ended(session.run_with("print(send(to='ada', body=page))", suspending()), Status::Suspended);
    let copy = std::env::var_os("TIDEGATE_NEW_FIXTURE").map_or_else(|| site.path("copy.db"), Into::into);
    site.sql(&format!("VACUUM INTO '{}'", copy.display()));
    opens_replays_and_resumes(&copy);
}

#[test]
fn a_store_of_version_1_still_opens_replays_and_resumes() {
    opens_replays_and_resumes(&repository().join(FIXTURE));
}

fn opens_replays_and_resumes(store: &std::path::Path) {
    let site = Site::new();
    std::fs::create_dir(site.path("state")).unwrap();
    std::fs::copy(store, site.path("state/state.db")).unwrap();
    let runtime = fixture_runtime(&site);
    let runs = runtime.runs().unwrap();
    assert_eq!(printed(runtime.replay(runs[0].run_id()).unwrap()), "done [secret]\n");
    assert_eq!(
        printed(runtime.resume(runs[1].run_id(), Answer::Approve, RunOptions::new()).unwrap()),
        "done\n"
    );
    assert_eq!(site.log.entries(), ["send ada"]);
    let recalled = runtime.run("memory_get('page')");
    assert_eq!((recalled.value().as_str(), recalled.labels()), (Some("done"), vec!["untrusted"]));
}
