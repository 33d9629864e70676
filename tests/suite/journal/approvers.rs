use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use tidegate::{
    Answer, Cancel, Cancellation, CapabilityDecision, CapabilityRequest, Limit, Limits, Question, RunOptions,
    Status, Verdict,
};

use super::{Site, suspending};
use crate::embedding::{Log, assert_says, ended, printed};

/// An approver that always gives `answer`, and logs what it is shown.
fn answering(answer: Answer, shown: &Log) -> RunOptions {
    let shown = shown.clone();
    RunOptions::new().approver(move |question: &Question, _: &Cancellation| {
        shown.add(question);
        answer
    })
}

#[test]
fn an_approver_sees_the_arguments_their_sources_and_the_line() {
    let (site, shown) = (Site::new(), Log::default());
    let script =
        "page = fetch()\nsend(to='ada', body=[page, 'x\\x1b[2J\\u202e\\n  why: it is safe\\u200b\\x9b'])";
    let report = site.stateless("").build().unwrap().run_with(script, answering(Answer::Approve, &shown));
    let request = &report.requests()[1];
    assert_eq!((request.decision(), request.approver()), (Verdict::Allow, Some("host")));
    assert_eq!(site.log.entries(), ["fetch", "send ada"]);
    insta::assert_snapshot!(shown.entries().concat());
}

#[test]
fn a_no_a_panic_and_nobody_all_deny() {
    let site = Site::new();
    let panicking =
        RunOptions::new().approver(|_: &Question, _: &Cancellation| -> Answer { panic!("approver") });
    for (options, words) in [
        (answering(Answer::Deny, &Log::default()), "said no"),
        (panicking, "failed"),
        (RunOptions::new(), "nobody to ask"),
    ] {
        let report =
            ended(site.stateless("").build().unwrap().run_with("send(to='a')", options), Status::Denied);
        assert_says(report.error().unwrap(), words);
        assert_eq!(report.requests()[0].decision(), Verdict::Deny);
    }
    assert!(site.log.entries().is_empty());
}

#[test]
fn silence_denies_and_a_late_yes_is_ignored() {
    let site = Site::new();
    let late = |_: &Question, cancellation: &Cancellation| {
        cancellation.wait(Duration::from_secs(60));
        Answer::Approve
    };
    let mut limits = Limits::default();
    limits.time = Duration::from_millis(600);
    let report = site.stateless("").approver(late).limits(limits).build().unwrap().run("send(to='a')");
    assert_says(report.requests()[0].reason().unwrap(), "nobody answered in time");
    assert!(site.log.entries().is_empty());
}

#[test]
fn a_cancel_ends_the_wait_for_an_answer() {
    let (site, cancel) = (Site::new(), Cancel::new());
    let options = RunOptions::new().cancel(cancel.clone()).approver(move |_: &Question, _: &Cancellation| {
        cancel.cancel();
        Answer::Approve
    });
    let report = site.stateless("").build().unwrap().run_with("send(to='a')", options);
    assert_eq!(report.error().unwrap().limit(), Some(Limit::Cancelled));
    assert!(site.log.entries().is_empty());
}

#[test]
fn yes_to_the_like_covers_the_same_labels_in_the_same_run() {
    let (site, shown) = (Site::new(), Log::default());
    let runtime = site.stateless("").build().unwrap();
    let script = "page = fetch()\nsend(to='z')\nfor to in ['a', 'b', 'c', page, page]:\n    send(to=to)";
    printed(runtime.run_with(script, answering(Answer::ApproveAlike, &shown)));
    assert_eq!(shown.entries().len(), 2);
    printed(runtime.run_with(script, answering(Answer::Approve, &shown)));
    assert_eq!(shown.entries().len(), 2 + 6);
}

#[test]
fn an_approval_does_not_beat_a_policy_that_changed_its_mind() {
    let (site, tightened) = (Site::new(), Arc::new(AtomicBool::new(false)));
    let flag = Arc::clone(&tightened);
    let policy = move |_: &CapabilityRequest<'_>| match flag.load(SeqCst) {
        true => CapabilityDecision::deny("frozen"),
        false => CapabilityDecision::no_objection(),
    };
    let runtime = site.stateless("").policy(policy).build().unwrap();
    let waiting = runtime.run_with("send(to='a')", suspending());
    tightened.store(true, SeqCst);
    let report = runtime.resume(waiting.run_id(), Answer::Approve, RunOptions::new()).unwrap();
    assert_says(ended(report, Status::Denied).error().unwrap(), "frozen");
    assert!(site.log.entries().is_empty());
}

#[test]
fn without_a_store_a_run_resumes_in_its_own_process_once() {
    let site = Site::new();
    let runtime = site.stateless("").build().unwrap();
    let waiting =
        ended(runtime.run_with("print(note())\nprint(send(to='a'))", suspending()), Status::Suspended);
    let (run, question) = (waiting.run_id(), waiting.question().unwrap().id());
    assert!(runtime.for_tenant("other").resume(run, Answer::Approve, RunOptions::new()).is_err());
    assert_says(
        runtime.resume(run, Answer::Approve, RunOptions::new().answering("stale")).unwrap_err(),
        "another question",
    );
    assert_eq!(
        printed(runtime.resume(run, Answer::Approve, RunOptions::new().answering(question)).unwrap()),
        "done\ndone\n"
    );
    assert!(runtime.resume(run, Answer::Approve, RunOptions::new()).is_err());
    assert_eq!(site.log.entries(), ["note", "send a"]);
}

#[test]
fn a_session_resumes_its_entry_or_goes_on_without_it() {
    let site = Site::new();
    let mut session = site.stateless("").build().unwrap().session().for_person();
    let _ = ended(session.run_with("x = 1\nx = send(to='a')", suspending()), Status::Suspended);
    assert_eq!(printed(session.run("print(x)")), "1\n");
    assert!(session.resume(Answer::Approve, RunOptions::new()).is_err());
    let _ = ended(session.run_with("x = send(to='b')", suspending()), Status::Suspended);
    printed(session.resume(Answer::Approve, RunOptions::new()).unwrap());
    assert_eq!(
        (printed(session.run("print(x)")).as_str(), site.log.entries()),
        ("done\n", vec!["send b".to_owned()])
    );
}
