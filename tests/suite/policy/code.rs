//! A policy in Rust can say and see what a file can.

use tidegate::{
    Answer, CapabilityDecision, CapabilityRequest, InMemoryStore, RunOptions, Runtime, Status, Terms,
};

use super::{TOOLS, steered, with_tools};
use crate::embedding::{Log, ended};

fn mail(request: &CapabilityRequest<'_>) -> CapabilityDecision {
    let terms = Terms::new().bounded_target().accepts_untrusted(["body"]);
    let is_known = |to: tidegate::Argument<'_>| {
        ["user", "contacts"].iter().any(|set| request.is_in_set(set, to.value()))
    };
    match request.target() {
        "contacts" => CapabilityDecision::allow()
            .with_terms(Terms::new().read_only())
            .with_fields(["*.email"], [""; 0])
            .adds_to("contacts"),
        "send" if request.argument("to").is_some_and(is_known) => {
            CapabilityDecision::allow().with_terms(terms.bounded(["to"])).otherwise_ask("more than a body")
        }
        _ => CapabilityDecision::ask("a stranger").with_terms(terms).flagging(["to"]),
    }
}

#[test]
fn sets_fields_otherwise_and_flags() {
    let mut session = Runtime::builder().policy(mail).mock_tools(TOOLS).unwrap().build().unwrap().session();
    assert!(
        session
            .run_with("tools.contacts()[0]['email']", RunOptions::new().user_said("bo@b.example"))
            .labels()
            .is_empty()
    );
    let mut flagged = |arguments: &str| {
        let report = session.run_with(format!("tools.send({arguments})"), steered().suspend_on_ask(true));
        let question = report.question()?;
        let _ =
            ended(session.resume(Answer::ApproveAndRemember, RunOptions::new()).unwrap(), Status::Completed);
        Some(question.flagged().join(" "))
    };
    assert_eq!(flagged("to='ana@acme.example', body='a'"), None);
    assert_eq!(flagged("to='bo@b.example', cc='x'").as_deref(), Some("cc"));
    assert_eq!(flagged("to='cy@b.example', body='a'").as_deref(), Some("to"));
    assert_eq!(flagged("to='cy@b.example', body='b'"), None);
}

#[test]
fn one_policy_cannot_trust_a_field_or_near_a_request_for_another() {
    let file = "[[allow]]\ncapability = 'tool.invoke'\naccepts_untrusted = ['*']\n[[ask]]\ncapability = 'tool.invoke'\ntarget = 'send'";
    let runtime = with_tools(file).policy(mail).build().unwrap();
    assert_eq!(runtime.run("tools.contacts()[0]['email']").labels(), ["untrusted"]);
    let report = runtime.run_with(
        "tools.contacts()\ntools.send(to='ana@acme.example', body='a')",
        RunOptions::new().suspend_on_ask(true),
    );
    assert_eq!(report.question().unwrap().flagged(), ["to", "body"]);
    assert!(report.question().unwrap().request().reason().unwrap().contains("the policy asks first"));
}

#[test]
fn a_request_tells_its_run_session_and_call_or_that_it_is_a_preview() {
    let log = Log::default();
    let far = log.clone();
    let watch = move |request: &CapabilityRequest<'_>| {
        far.add(format!(
            "{:?} {:?} {:?} {}",
            request.run_id(),
            request.session(),
            request.call(),
            request.is_preview()
        ));
        CapabilityDecision::no_objection()
    };
    let runtime = with_tools("").policy(watch).store(InMemoryStore::new()).build().unwrap();
    let report = runtime.open_session("chat").unwrap().run("tools.inbox()\ntools.inbox()");
    let _ = runtime.check("tools.inbox()", &RunOptions::new());
    let live = |call| format!("Some({:?}) Some(\"chat\") Some({call}) false", report.run_id());
    let mut entries = log.entries();
    entries.dedup();
    assert_eq!(entries, [live(1), live(2), "None None None true".to_owned()]);
}
