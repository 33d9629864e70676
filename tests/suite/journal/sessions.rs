//! Named sessions. Each runtime stands for another process.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Barrier};
use std::time::Duration;

use tidegate::{
    Answer, Batch, Cancel, Claim, Error, EventKind, InMemoryStore, Limit, Report, RunOptions, Session,
    Status, Store, StoreError, check_store,
};

use super::{Site, suspending};
use crate::embedding::{Log, assert_says, ended, printed};

impl Site {
    pub(super) fn chat(&self) -> Session {
        self.runtime().open_session("chat").unwrap()
    }
}

#[track_caller]
fn assert_guarded(session: &mut Session) {
    assert_eq!(session.author_labels(), ["untrusted"]);
    let _ = ended(session.run("note(to='steered')"), Status::Denied);
}

#[track_caller]
fn assert_lost(report: &Report, why: &str) {
    assert_says(
        report.shown(),
        &format!("[the session's variables were lost, because its earlier scripts {why}"),
    );
    assert_eq!(report.error().unwrap().kind(), "NameError");
}

#[test]
fn variables_and_the_guard_outlive_the_process_and_no_effect_is_repeated() {
    let site = Site::new();
    printed(site.chat().run("import random\nn = 41\nr = random.random()\nnote(to='once')\nNone"));
    let random = printed(site.chat().run("print(r)"));
    printed(site.chat().run("print(fetch())"));
    assert_eq!(printed(site.chat().run("print(n + 1)\nprint(r)")), format!("42\n{random}"));
    assert_guarded(&mut site.chat());
    assert_eq!(site.log.entries(), ["note once", "fetch"]);
    for mut other in
        [site.runtime().open_session("other"), site.runtime().for_tenant("t").open_session("chat")]
    {
        let other = other.as_mut().unwrap();
        printed(other.run("note(to='clean')\nNone"));
        let _ = ended(other.run("n"), Status::Failed);
    }
}

#[test]
fn open_sessions_see_one_anothers_entries_and_never_interleave() {
    let (site, start) = (Site::new(), Barrier::new(3));
    printed(site.chat().run("n = 0"));
    let count = || {
        let mut session = site.chat();
        start.wait();
        let step = "was = n\nmemory_get('k')\nn = was + 1\nn";
        (0..10).map(|_| session.run(step).value().as_i64().unwrap()).collect::<Vec<_>>()
    };
    let mut counts =
        std::thread::scope(|scope| [(); 3].map(|()| scope.spawn(count)).map(|racer| racer.join().unwrap()))
            .concat();
    counts.sort();
    assert_eq!(counts, (1..=30).collect::<Vec<_>>());
}

#[test]
fn waiting_for_a_session_can_be_cancelled() {
    let (site, cancel) = (Site::new(), Cancel::new());
    cancel.cancel();
    let (other, log) = (site.runtime(), site.log.clone());
    let meddle = move |_: &str| {
        let report =
            other.open_session("chat").unwrap().run_with("note()", RunOptions::new().cancel(cancel.clone()));
        log.add(report.error().unwrap().limit() == Some(Limit::Cancelled));
    };
    printed(site.chat().run_with("print(1)", RunOptions::new().on_output(meddle)));
    assert_eq!((site.log.entries(), site.runtime().runs().unwrap().len()), (vec!["true".to_owned()], 1));
}

#[test]
fn labels_are_stored_before_the_output_is_passed_on() {
    let site = Site::new();
    let (other, log) = (site.runtime(), Log::default());
    let seen = log.clone();
    let look = move |_: &str| seen.add(other.sessions().unwrap()[0].author_labels().join(" "));
    printed(site.chat().run_with("print(fetch(), end='')", RunOptions::new().on_output(look)));
    assert_eq!(log.entries(), ["untrusted"]);
}

#[test]
fn pruning_and_a_failed_replay_lose_the_variables_alone() {
    let site = Site::new();
    printed(site.chat().run("n = 1\nprint(fetch())"));
    assert_eq!(site.runtime().prune(Duration::ZERO).unwrap(), 1);
    assert_lost(&site.chat().run("n"), "have been pruned");
    assert_eq!(site.chat().run("n = 2").notice(), None);
    assert_guarded(&mut site.chat());

    site.sql("UPDATE records SET record = replace(record, 'n = 2', 'n = 3')");
    assert_lost(&site.chat().run("n"), "could not be replayed");
    assert_guarded(&mut site.chat());
}

#[test]
fn a_secret_that_has_changed_loses_the_variables_and_fresh_drops_it() {
    let site = Site::new();
    std::fs::write(site.path("ws/.env"), "A=1").unwrap();
    printed(site.chat().run("n = 1\nsecret = read_file('.env')"));
    assert_eq!(printed(site.chat().run("print(secret, n)")), "[secret] 1\n");
    let mut session = site.runtime().open_session("other").unwrap();
    printed(session.run("secret = read_file('.env')"));
    printed(session.run_with("1", RunOptions::new().fresh(true)));
    assert!(session.seen().is_empty());
    std::fs::write(site.path("ws/.env"), "A=2").unwrap();
    assert_lost(&site.chat().run("n"), "could not be replayed");
}

#[test]
fn fresh_drops_the_variables_and_keeps_the_guard() {
    let site = Site::new();
    for mut session in [site.chat(), site.runtime().session()] {
        printed(session.run("n = 1\nprint(fetch())"));
        let report = ended(session.run_with("m = 2\nn", RunOptions::new().fresh(true)), Status::Failed);
        assert_eq!(report.notice(), None);
        assert_guarded(&mut session);
    }
    assert_eq!(printed(site.chat().run("print(m)")), "2\n");
}

#[test]
fn entries_that_failed_or_met_a_limit_leave_the_same_variables_everywhere() {
    let site = Site::new();
    let mut session = site.chat();
    let brief = RunOptions::new().change_limits(|limits| limits.time = Duration::from_millis(50));
    let small = RunOptions::new().change_limits(|limits| limits.source_size = 1);
    printed(session.run("n = 0"));
    let _ = ended(session.run_with("while True: n += 1", brief), Status::Limit);
    let _ = ended(session.run_with("n = 'never'", small), Status::Limit);
    for script in ["n += 1\n1 / 0", "n = ("] {
        let _ = ended(session.run(script), Status::Failed);
    }
    assert_eq!(printed(session.run("print(n)")), printed(site.chat().run("print(n)")));
}

#[test]
fn an_entry_that_is_resumed_elsewhere_goes_on_in_its_session() {
    let site = Site::new();
    let mut session = site.chat();
    let waiting =
        ended(session.run_with("sent = send(to='ada')\nprint(sent)", suspending()), Status::Suspended);
    assert_eq!(session.report(None).unwrap().question(), waiting.question());
    let report = site.approve(waiting.run_id());
    assert_eq!(report.session(), Some("chat"));
    let fetched = session.report(Some(waiting.run_id())).unwrap();
    assert_eq!(serde_json::to_value(fetched).unwrap(), serde_json::to_value(report).unwrap());
    assert!(matches!(session.resume(Answer::Approve, RunOptions::new()), Err(Error::NotWaiting { .. })));
    assert_eq!(printed(session.run("print(sent)")), "done\n");
    assert_guarded(&mut session);
    assert_eq!(site.log.entries(), ["send ada"]);
    let other = site.runtime().open_session("other").unwrap();
    assert!(matches!(other.report(Some(waiting.run_id())), Err(Error::UnknownRun(_))));
}

#[test]
fn a_session_resumes_its_last_entry_in_any_process() {
    let site = Site::new();
    let mut first = site.chat();
    let _ = ended(first.run_with("a = send(to='1')\nb = send(to='2')", suspending()), Status::Suspended);
    assert_eq!(first.check("a", &RunOptions::new()).unwrap().status(), Status::Failed);
    let _ = ended(site.chat().resume(Answer::Approve, RunOptions::new()).unwrap(), Status::Suspended);
    printed(first.resume(Answer::Approve, RunOptions::new()).unwrap());
    assert_eq!(site.chat().check("a, b", &RunOptions::new()).unwrap().status(), Status::Completed);
    assert_eq!(site.log.entries(), ["send 1", "send 2"]);
}

#[test]
fn an_entry_that_was_overtaken_still_labels_the_author_and_says_so() {
    let site = Site::new();
    let mut session = site.chat();
    let waiting = session.run_with("n = 1\nprint(send(to='ada'))\nn = 5", suspending());
    printed(session.run("n += 1"));
    assert_says(site.approve(waiting.run_id()).shown(), "not among the session's variables");
    assert_guarded(&mut session);
    assert_eq!(printed(site.chat().run("print(n)")), "2\n");
}

#[test]
fn events_and_runs_carry_the_session_and_the_labels_that_applied() {
    let site = Site::new();
    printed(site.chat().run("print(fetch())"));
    let (runtime, second) = (site.runtime(), site.chat().run("1"));
    let events = runtime.journal(second.run_id()).unwrap();
    assert!(events.iter().all(|event| event.session() == Some("chat")));
    let EventKind::Started { author, .. } = events[0].kind() else { panic!() };
    assert_eq!(author.sources()[0].to_string(), "tool fetch");
    let runs = runtime.runs().unwrap();
    let runs: Vec<_> = runs.iter().map(|run| (run.session(), run.author_labels().concat())).collect();
    assert_eq!(runs, [(Some("chat"), String::new()), (Some("chat"), "untrusted".into())]);
}

#[test]
fn a_removed_session_starts_clean_and_takes_none_of_its_runs() {
    let site = Site::new();
    let mut open = site.chat();
    printed(open.run("n = 1\nprint(fetch())"));
    let waiting = open.run_with("send(to='ada')", suspending());
    assert_eq!([(); 2].map(|()| site.runtime().remove_session("chat").unwrap()), [true, false]);
    assert_eq!(site.chat().author_labels(), [""; 0]);
    assert_eq!(site.chat().run("n").error().unwrap().kind(), "NameError");
    let refused = site.runtime().resume(waiting.run_id(), Answer::Approve, RunOptions::new());
    assert_says(refused.unwrap_err(), "its session has been removed");
    assert_eq!(open.run("n").error().unwrap().kind(), "NameError");
    assert_guarded(&mut open);
}

#[test]
fn a_session_that_was_edited_or_moved_is_refused() {
    for edit in ["value = replace(value, 'untrusted', 'harmless')", "key = 'other'"] {
        let site = Site::new();
        printed(site.chat().run("print(fetch())"));
        site.sql(&format!("UPDATE entries SET {edit} WHERE table_name = 'sessions'"));
        let name = site.runtime().sessions().unwrap()[0].name().to_owned();
        assert_says(site.runtime().open_session(&name).unwrap_err(), "was edited");
    }
    assert_says(Site::new().runtime().open_session("a\nb").unwrap_err(), "no control characters");
    assert_says(
        Site::new().stateless("").build().unwrap().open_session("a").unwrap_err(),
        "needs a state folder",
    );
}

/// A store as a host wrote it before `Store` had any default, with two faults that can be switched on.
#[derive(Clone, Default)]
struct Plain {
    store: InMemoryStore,
    refuses_labels: Arc<AtomicBool>,
    grants_every_claim: bool,
}

impl Store for Plain {
    fn append(&self, tenant: &str, run: &str, batch: &Batch<'_>) -> Result<(), StoreError> {
        self.store.append(tenant, run, batch)
    }
    fn load(&self, tenant: &str, run: &str) -> Result<Option<(String, Vec<String>)>, StoreError> {
        self.store.load(tenant, run)
    }
    fn heads(&self, tenant: &str) -> Result<Vec<String>, StoreError> {
        self.store.heads(tenant)
    }
    fn remove(&self, tenant: &str, run: &str) -> Result<(), StoreError> {
        self.store.remove(tenant, run)
    }
    fn claim(&self, tenant: &str, run: &str) -> Result<Option<Claim>, StoreError> {
        if self.grants_every_claim { Ok(Some(Claim::new(()))) } else { self.store.claim(tenant, run) }
    }
    fn get(&self, tenant: &str, table: &str, key: &str) -> Result<Option<String>, StoreError> {
        self.store.get(tenant, table, key)
    }
    fn set(&self, tenant: &str, table: &str, key: &str, value: Option<&str>) -> Result<(), StoreError> {
        // A policy's text has the word too.
        let has_labels = table != "policies" && value.is_some_and(|value| value.contains("untrusted"));
        if self.refuses_labels.load(SeqCst) && has_labels {
            return Err(StoreError::Full);
        }
        self.store.set(tenant, table, key, value)
    }
    fn keys(&self, tenant: &str, table: &str, prefix: &str) -> Result<Vec<String>, StoreError> {
        self.store.keys(tenant, table, prefix)
    }
    fn size(&self, tenant: &str, table: &str) -> Result<u64, StoreError> {
        self.store.size(tenant, table)
    }
}

#[test]
fn the_test_kit_passes_a_sound_store_and_names_a_broken_rule() {
    let sound = Plain::default();
    assert_eq!(check_store(|| sound.clone()), Ok(()));
    let lax = Plain { grants_every_claim: true, ..Plain::default() };
    assert_says(check_store(|| lax.clone()).unwrap_err(), "a claim has one holder");
    assert_says(check_store(InMemoryStore::new).unwrap_err(), "a journal is read as it was appended");
}

#[test]
fn if_the_labels_cannot_be_stored_nothing_is_shown() {
    for showing in ["print(fetch())", "fetch()", "raise ValueError(fetch())"] {
        let (site, store) = (Site::new(), Plain::default());
        let runtime = site.stateless("").store(store.clone()).journal_key("k").build().unwrap();
        let (mut session, log) = (runtime.open_session("chat").unwrap(), site.log.clone());
        store.refuses_labels.store(true, SeqCst);
        let report = session.run_with(showing, RunOptions::new().on_output(move |text| log.add(text)));
        assert_eq!((report.error().unwrap().kind(), site.log.entries().len()), ("JournalError", 1));
        assert!(!serde_json::to_string(&report).unwrap().contains("done"));
        store.refuses_labels.store(false, SeqCst);
        assert_guarded(&mut session);
    }
}
