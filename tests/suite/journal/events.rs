use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use serde_json::Value;
use tidegate::{Answer, Labelled, RunOptions, SECRET, Tool};
use tracing::span::{Attributes, Id, Record};

use super::{Site, suspending};
use crate::embedding::{Log, printed};

#[test]
fn subscribers_see_what_the_journal_holds() {
    let (site, live) = (Site::new(), Log::default());
    let sink = live.clone();
    let runtime = site
        .builder("")
        .on_event(move |event| sink.add(serde_json::to_string(event).unwrap()))
        .build()
        .unwrap();
    let script =
        "page = fetch(q=topic)\nwrite_file('a', page * 600)\nsend(to='ada', body=page)\nagent_call('x', {})";
    let waiting = runtime.run_with(script, suspending().name("mail.py").input("topic", "tides"));
    let _ = runtime.resume(waiting.run_id(), Answer::Approve, RunOptions::new().answered_by("ada")).unwrap();

    let journal = runtime.journal(waiting.run_id()).unwrap();
    assert_eq!(
        journal.iter().map(|event| serde_json::to_string(event).unwrap()).collect::<Vec<_>>(),
        live.entries()
    );
    let text: Vec<_> = journal.iter().map(ToString::to_string).collect();
    let digest =
        serde_json::to_value(&journal[0]).unwrap()["policy_digest"].as_str().unwrap()[..12].to_owned();
    insta::assert_snapshot!(text.join("\n").replace(&digest, "DIGEST").replace(&"done".repeat(50), ""));
}

#[test]
fn no_event_shows_a_secret_or_a_credential() {
    let site = Site::new();
    let rules = "[[allow]]\ncapability = 'tool.invoke'\ntarget = 'vault'\naccepts_secret = ['key']";
    let vault = Tool::new("vault", |_| Ok(Labelled::new("hunter2-tool").vouched().label(SECRET)));
    let runtime = site.builder(rules).tool(vault).build().unwrap();
    let token = format!("ghp_{}", "Zq8r".repeat(4) + "A1b2C3d4E5f6G7h8I9j0");
    let script = format!(
        "found = vault(key=key)\ntry:\n    write_file('a', '{token}')\nexcept PermissionError:\n    print(found)\nfound"
    );
    let report = runtime.run_with(
        script,
        RunOptions::new().labelled_input("key", Labelled::new("hunter2-input").label(SECRET)),
    );
    let exported =
        serde_json::to_string(&(runtime.journal(report.run_id()).unwrap(), runtime.runs().unwrap(), &report))
            .unwrap();
    assert!(!exported.contains("hunter2") && !exported.contains(&token), "{exported}");
    assert_eq!(printed(runtime.replay(report.run_id()).unwrap()), "[secret]\n");
}

#[test]
fn events_need_no_store() {
    let (site, kinds) = (Site::new(), Log::default());
    let sink = kinds.clone();
    let options = RunOptions::new()
        .on_event(move |event| sink.add(serde_json::to_value(event).unwrap()["event"].as_str().unwrap()));
    printed(site.stateless("").build().unwrap().run_with("note()", options));
    assert_eq!(kinds.entries(), ["started", "requested", "attempted", "finished", "ended"]);
}

#[test]
fn runs_are_listed_oldest_first() {
    let site = Site::new();
    printed(site.runtime().run_with("fetch()", RunOptions::new().name("first.py")));
    site.suspend("send(to='a')");
    let runs = serde_json::to_value(site.runtime().runs().unwrap()).unwrap();
    let brief = |run: &Value| {
        format!("{} {} {} {}", run["name"], run["status"], run["request_count"], run["waiting_on"]["target"])
    };
    let briefs: Vec<_> = runs.as_array().unwrap().iter().map(brief).collect();
    assert_eq!(briefs, [r#""first.py" "completed" 1 null"#, r#""<script>" "suspended" 1 "send""#]);
}

/// Logs the name of each span, and a dot for each event.
struct Tracer(Log, AtomicU64);

impl tracing::Subscriber for Tracer {
    fn enabled(&self, metadata: &tracing::Metadata<'_>) -> bool {
        metadata.target() == "tidegate"
    }

    fn new_span(&self, span: &Attributes<'_>) -> Id {
        self.0.add(span.metadata().name());
        Id::from_u64(self.1.fetch_add(1, SeqCst))
    }

    fn event(&self, _: &tracing::Event<'_>) {
        self.0.add(".");
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}

#[test]
fn runs_and_effects_are_tracing_spans() {
    let (site, trace) = (Site::new(), Log::default());
    let runtime = site.stateless("").build().unwrap();
    // With a single subscriber, `tracing` lets another test's thread cache that nobody is listening.
    let _second = tracing::Dispatch::new(Tracer(Log::default(), AtomicU64::new(1)));
    tracing::subscriber::with_default(Tracer(trace.clone(), AtomicU64::new(1)), || {
        printed(runtime.run("note()"))
    });
    assert_eq!(trace.entries().concat(), "run...effect..");

    let warned = Log::default();
    tracing::subscriber::with_default(Tracer(warned.clone(), AtomicU64::new(1)), || {
        site.stateless("[guard]\nsecrets = 'off'").build().unwrap()
    });
    assert_eq!(warned.entries(), ["."]);
}
