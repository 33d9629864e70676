//! What a run keeps across a suspension, and what a resume may change.

use std::time::Duration;

use tidegate::{Answer, Error, Limit, Limits, RunOptions, Status};

use super::{Site, suspending};
use crate::embedding::{assert_says, ended, printed};

#[test]
fn a_question_keeps_the_lifetime_that_it_was_given() {
    let site = Site::new();
    let lasting = |ttl| site.builder("").approval_ttl(ttl).build().unwrap();
    let (hasty, patient) = (lasting(Duration::ZERO), lasting(Duration::MAX));
    let expired = hasty.run_with("send()", suspending());
    assert_says(ended(site.approve(expired.run_id()), Status::Denied).error().unwrap(), "expired");

    let waiting = patient.run_with("send()", suspending());
    assert_eq!(hasty.prune(Duration::ZERO).unwrap(), 1);
    printed(site.approve(waiting.run_id()));
}

#[test]
fn an_option_that_a_resume_cannot_honour_is_refused_and_the_run_waits_on() {
    let site = Site::new();
    let runtime = site.stateless("").build().unwrap();
    let mut session = runtime.session();
    let waiting = runtime.run_with("send()", suspending());
    let _ = ended(session.run_with("send()", suspending()), Status::Suspended);
    let (mut frugal, mut slow) = (Limits::default(), Limits::default());
    (frugal.fuel, slow.time) = (Some(10), Duration::from_secs(600));
    let new = RunOptions::new;
    for options in [new().author("untrusted"), new().input("n", 1), new().name("x"), new().limits(frugal)] {
        let resumed = runtime.resume(waiting.run_id(), Answer::Approve, options.clone());
        assert!(matches!(resumed, Err(Error::Configuration(_))), "{options:?}");
        assert!(matches!(session.resume(Answer::Approve, options), Err(Error::Configuration(_))));
    }
    printed(runtime.resume(waiting.run_id(), Answer::Approve, new().limits(slow)).unwrap());
    printed(session.resume(Answer::Approve, new()).unwrap());

    let stored = site.suspend("send()");
    assert_says(
        site.runtime().resume(&stored, Answer::Approve, new().author("secret")).unwrap_err(),
        "`author`",
    );
    assert_says(runtime.run_with("1", new().answering("id")).error().unwrap(), "InputError");
}

#[test]
fn bytes_written_before_a_suspension_still_count() {
    let site = Site::new();
    let script = "write_file('a', 'x' * 600)\nsend()\nwrite_file('b', 'x' * 600)";
    let waiting = site.builder("[limits]\nwritten = 1000").build().unwrap().run_with(script, suspending());
    assert_eq!(site.approve(waiting.run_id()).error().and_then(|error| error.limit()), Some(Limit::Written));
}
