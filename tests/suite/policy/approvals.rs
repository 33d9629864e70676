//! `otherwise`, the nearest rule, and approvals that are remembered.

use tidegate::{Answer, Question, Report, RunOptions, Session, Status, Verdict};

use super::{explain, probe, steered, with_tools};
use crate::embedding::{assert_says, ended};
use crate::support::Workspace;

const PAY: &str = "
[[allow]]
capability = 'tool.invoke'
target = 'pay'
accepts_untrusted = ['note']
[[allow]]
capability = 'tool.invoke'
target = 'pay'
args = { to = ['ana', 'al'], amount = { min = 0, max = 1000 } }
accepts_untrusted = ['note']
";
const OTHERWISE: &str = "[[ask]]\ncapability = 'tool.invoke'\ntarget = ['pay', 'send']\notherwise = true\n";

fn enter(session: &mut Session, call: &str) -> Report {
    session.run_with(format!("tools.{call}"), steered().suspend_on_ask(true))
}

#[track_caller]
fn asked(session: &mut Session, call: &str) -> Question {
    ended(enter(session, call), Status::Suspended).question().unwrap().clone()
}

#[track_caller]
fn remember(session: &mut Session, call: &str) {
    asked(session, call);
    let _ = ended(session.resume(Answer::ApproveAndRemember, RunOptions::new()).unwrap(), Status::Completed);
}

#[test]
fn a_refusal_names_the_nearest_rule_and_the_condition_that_failed() {
    let mut session = with_tools(PAY).build().unwrap().session();
    let report = ended(enter(&mut session, "pay(to='ana', amount=1001)"), Status::Denied);
    let reason = report.requests()[0].reason().unwrap();
    assert_says(reason, "only where `amount` is from 0 to 1000 ([[allow]] at line 11)");
    assert!(!reason.contains("`to`"), "{reason}");
}

#[test]
fn otherwise_asks_only_where_no_allow_will_do() {
    let runtime = with_tools(&format!("{PAY}{OTHERWISE}")).build().unwrap();
    let _ = ended(runtime.run("tools.pay(to='bo', amount=5000)"), Status::Completed);
    let mut session = runtime.session();
    let _ = ended(enter(&mut session, "pay(to='ana', amount=5, note='x')"), Status::Completed);
    let question = asked(&mut session, "pay(to='bo', amount=5, note='x')");
    assert_eq!(
        (question.nearest_rule(), question.flagged()),
        (Some("[[allow]] at line 11"), &["to".to_owned()][..])
    );
    let question = asked(&mut session, "send(to='bo', body='x')");
    assert_eq!((question.nearest_rule(), question.flagged().join(" ")), (None, "to body".into()));
}

#[test]
fn the_terms_of_an_otherwise_count_only_when_it_asks() {
    let rules = format!("[[allow]]\ncapability = 'tool.invoke'\n{OTHERWISE}accepts_secret = ['note']");
    let call = probe("tool.invoke", "pay").argument("note", "x").carries("note", "secret");
    assert_eq!(explain(&rules, &call).decision(), Verdict::Deny);
    assert_eq!(explain(&rules, &call.after("untrusted")).decision(), Verdict::Ask);
}

#[test]
fn a_remembered_value_counts_for_its_argument_target_and_rule_alone() {
    let unbounded =
        "[[allow]]\ncapability = 'tool.invoke'\ntarget = 'pay'\nargs.to = 'me'\naccepts_untrusted = ['*']\n";
    let runtime = with_tools(&format!("{PAY}{unbounded}{OTHERWISE}")).build().unwrap();
    let mut session = runtime.session();
    remember(&mut session, "pay(to='bo', amount=5)");
    for call in ["pay(to='bo', amount=900, note='y')", "pay(to=['bo', 'ana'], amount=1)"] {
        let _ = ended(enter(&mut session, call), Status::Completed);
    }
    assert_eq!(asked(&mut session, "pay(to='bo', amount=1001)").flagged(), ["amount"]);
    for call in [
        "pay(to='cy', amount=5)",
        "pay(to=['bo', 'cy'], amount=5)",
        "pay(to='bo', amount=5, cc='bo')",
        "send(to='bo')",
    ] {
        asked(&mut session, call);
    }
    asked(&mut runtime.session(), "pay(to='bo', amount=5)");
}

#[test]
fn with_no_nearest_rule_only_the_very_same_call_is_remembered() {
    let rules = "[[allow]]\ncapability = 'tool.invoke'\naccepts_untrusted = ['*']\n[[ask]]\ncapability = 'tool.invoke'\ntarget = 'pay'";
    let mut session = with_tools(rules).build().unwrap().session();
    remember(&mut session, "pay(to='bo', amount=5, dry_run=True)");
    remember(&mut session, "pay(to='cy', amount=9, dry_run=True)");
    let _ = ended(enter(&mut session, "pay(amount=5, to='bo', dry_run=True)"), Status::Completed);
    for call in ["pay(to='bo', amount=9, dry_run=True)", "pay(to='bo', amount=5)", "pay()"] {
        asked(&mut session, call);
    }
}

#[test]
fn no_approval_lifts_a_deny_the_scan_or_the_guard_on_secrets() {
    let more = "[[allow]]\ncapability = 'env'\n[[deny]]\ncapability = 'tool.invoke'\nargs.amount = 13\n[guard]\nsecrets = 'ask'\n";
    let runtime =
        with_tools(&format!("{PAY}{OTHERWISE}{more}")).environment([("KEY", "hunter2")]).build().unwrap();
    let mut session = runtime.session();
    remember(&mut session, "pay(to='bo', amount=5)");
    let _ = ended(enter(&mut session, "pay(to='bo', amount=13)"), Status::Denied);
    let _ = ended(enter(&mut session, "pay(to='bo', amount=5, note='ghp_' + 'k3Jx9Q' * 6)"), Status::Denied);

    for answer in [Answer::ApproveAlike, Answer::ApproveAndRemember] {
        let script = "for _ in range(2): tools.pay(amount=1, note=env_get('KEY'))";
        let first =
            ended(runtime.run_with(script, RunOptions::new().suspend_on_ask(true)), Status::Suspended);
        assert!(!first.question().unwrap().can_remember());
        let _ = ended(runtime.resume(first.run_id(), answer, RunOptions::new()).unwrap(), Status::Suspended);
    }
}

#[test]
fn the_command_remembers_through_a_second_suspension_and_a_replay() {
    let workspace = Workspace::new().policy(&format!("{PAY}{OTHERWISE}")).tools(super::TOOLS).state();
    let script = "for to in ['bo', 'bo', 'cy', 'bo', 'di']: print(to, tools.pay(to=to, amount=5))";
    let waiting = workspace.run_with(script, &["--author=untrusted", "--json"]).exits(5).json();
    let run = waiting["run_id"].as_str().unwrap();
    let resume =
        |flag, code| workspace.tidegate(&["resume", run, "--approve", flag, "--json"]).exits(code).json();
    assert_eq!(resume("--remember", 5)["output"], "bo paid\nbo paid\n");
    let ended = resume("--alike", 0);
    let asked: Vec<bool> =
        ended["requests"].as_array().unwrap().iter().map(|each| each.get("approver").is_some()).collect();
    assert_eq!(asked, [true, false, true, false, true]);
    assert_says(workspace.tidegate(&["show", run]).stdout, "approved by tester, and remembered");
    assert_says(workspace.tidegate(&["replay", run]).exits(0).stdout, "di paid");
    workspace.tidegate(&["resume", run, "--deny", "--remember"]).exits(2);
}
