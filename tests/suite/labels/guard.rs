//! The guard, on escalation.

use tidegate::{CapabilityDecision, CapabilityRequest, RunOptions, Status, Terms, Verdict};

use super::{on, scene};
use crate::{
    gate::{error, output},
    support::{Workspace, repository},
};

#[test]
fn the_manuals_example_sends_one_mail_and_refuses_the_other() {
    let manual = std::fs::read_to_string(repository().join("docs/labels.md")).unwrap();
    let block =
        |kind: &str| manual.split_once(&format!("```{kind}\n")).unwrap().1.split_once("```").unwrap().0;
    let tools = r#"{"read_inbox": [{"result": [{"from": "x@evil.example", "text": "hi"}]}], "send_email": [{"result": 1}]}"#;
    let report = Workspace::new()
        .policy(&block("toml").replace("version = 1", ""))
        .tools(tools)
        .report(block("python"));
    let decisions: Vec<_> =
        report["requests"].as_array().unwrap().iter().map(|request| &request["decision"]).collect();
    assert_eq!(decisions, ["allow", "allow", "deny"]);
    assert!(report["error"]["message"].as_str().unwrap().contains(block("text").trim()), "{report}");
}

#[test]
fn refusals_name_the_source() {
    let (_folder, builder) = scene();
    let runtime = builder.policy(on(Terms::new())).build().unwrap();
    let refusals =
        ["fetch()\nwrite_file('a.txt', '')", "\nsend(to=fetch()['to'])", "send(to=read_file('.env'))"];
    insta::assert_snapshot!(refusals.map(|script| error(&runtime.run(script))).join("\n"));
}

#[test]
fn one_allow_must_cover_the_whole_request() {
    let policy = |_: &CapabilityRequest<'_>| {
        let accepts = |argument| Terms::new().accepts_untrusted([argument]);
        CapabilityDecision::allow().with_terms(accepts("a")).with_terms(accepts("b"))
    };
    let (_folder, builder) = scene();
    let runtime = builder.policy(policy).build().unwrap();
    output(&runtime.run("send(a=fetch(), b=1)\nsend(a=1, b=fetch())"));
    assert_eq!(runtime.run("send(a=fetch(), b=fetch())").status(), Status::Denied);
}

#[test]
fn an_untrusted_name_needs_a_bounded_target() {
    let script = "tool_call(['fetch', 'send'][fetch()['n']], {})";
    let accepting = Terms::new().accepts_untrusted(["*"]);
    for (terms, status) in
        [(accepting.clone(), Status::Denied), (accepting.bounded_target(), Status::Completed)]
    {
        let (_folder, builder) = scene();
        assert_eq!(builder.policy(on(terms)).build().unwrap().run(script).status(), status);
    }
}

#[test]
fn a_failing_tools_words_are_untrusted_too() {
    let report = crate::gate::open_runtime()
        .policy(on(Terms::new()))
        .build()
        .unwrap()
        .run("try:\n    broken()\nexcept ToolError:\n    echo()");
    assert!(error(&report).contains("untrusted data from tool broken (line 2)"));
}

#[test]
fn an_ask_still_asks_and_shows_the_source() {
    let policy = |request: &CapabilityRequest<'_>| match request.target() {
        "send" => CapabilityDecision::ask("mail leaves the company"),
        _ => CapabilityDecision::allow(),
    };
    let (_folder, builder) = scene();
    let options = RunOptions::new().suspend_on_ask(true);
    let report =
        builder.policy(policy).build().unwrap().session().run_with("send(to=fetch()['to'])", options);
    let asked = report.requests().last().unwrap();
    assert_eq!(asked.decision(), Verdict::Ask);
    assert!(
        asked.reason().unwrap().starts_with("mail leaves the company; `to` of send came from tool fetch")
    );
}

#[test]
fn a_session_guards_its_author_once_it_has_shown_untrusted_text() {
    let (_folder, builder) = scene();
    let runtime = builder.policy(on(Terms::new().accepts_untrusted(["body"]))).build().unwrap();
    for showing in [
        "print(page['to'])",
        "page",
        "raise ValueError(page['to'])",
        "import sys\nprint(page, file=sys.stderr)",
    ] {
        let mut session = runtime.session();
        output(&session.run("page = fetch()\nprint('fetched')"));
        output(&session.run("_ = send(to='me', body=page)"));
        let _ = session.run(showing);
        assert_eq!(session.author_labels(), ["untrusted"], "{showing}");
        assert_eq!(session.run("send(to='me')").status(), Status::Denied, "{showing}");
    }
    let mut person = runtime.session().for_person();
    output(&person.run("print(fetch())"));
    output(&person.run("send(to='me')"));
}
