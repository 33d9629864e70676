//! `[sets]`, `in`, the set `user`, and `adds_to`.

use tidegate::{Answer, RunOptions, Runtime, Status, Tool, Verdict};

use super::{explain, policy, probe, steered, with_tools};
use crate::embedding::ended;
use crate::support::Workspace;

const SEND: &str = "
[sets]
staff = ['*@Staff.example']
own = []
[[allow]]
capability = 'tool.invoke'
target = 'send'
args.to = { in = ['staff', 'contacts', 'user', 'own'] }
args.cc = { in = ['staff'], optional = true }
accepts_untrusted = ['body']
[[source]]
capability = 'tool.invoke'
target = 'contacts'
fields = ['*.email']
labels = []
adds_to = 'contacts'
";

#[test]
fn what_the_user_said() {
    let rules = "[[allow]]\ncapability = 'tool.invoke'\nargs.x = { in = ['user'] }";
    let said = "On June 13, don't mail O'Neil@b.example (or Bo's cat), e.g. about 3.5 and/or \"Q3 plan\". Pay DE89370400, see \
                [it](https://c.example/a_(b)?q=1), www.d.example, notes/plan.v2.md and 'to do'; order #12345678.";
    let holds = |value: tidegate::Data| {
        explain(rules, &probe("tool.invoke", "t").argument("x", value).user_said(said)).decision()
            == Verdict::Allow
    };
    for value in [
        "o'neil@B.example",
        "Q3 plan",
        "DE89370400",
        "https://c.example/a_(b)?q=1",
        "c.example",
        "www.d.example",
        "notes/plan.v2.md",
        "to do",
    ] {
        assert!(holds(value.into()), "{value}");
    }
    for value in [
        "13",
        "June",
        "neil@b.example",
        "b.example",
        "e.g",
        "3.5",
        "and/or",
        "plan.v2.md",
        "https://c.example/",
        "Q3",
        "",
    ] {
        assert!(!holds(value.into()), "{value}");
    }
    assert!(holds(12_345_678.into()) && !holds(13.into()));
}

#[test]
fn a_steered_author_can_choose_only_among_trusted_values() {
    let mut session = with_tools(SEND).build().unwrap().session();
    let options = RunOptions::new().user_said("Tell bo@b.example.").add_to_set("own", "me@c.example");
    let _ = ended(session.run_with("print(tools.inbox())", options), Status::Completed);
    let mut sends = |arguments: &str| {
        session.run(format!("tools.send({arguments}, body='hi')")).status() == Status::Completed
    };
    for arguments in
        ["to='BO@b.example'", "to='me@c.example', cc=None", "to=['Al@STAFF.example'], cc=['x@Staff.example']"]
    {
        assert!(sends(arguments), "{arguments}");
    }
    for arguments in [
        "to='ana@acme.example'",
        "to=[]",
        "to='bo@b.example, x@evil.example'",
        "to='bo@b.example', cc='bo@b.example'",
    ] {
        assert!(!sends(arguments), "{arguments}");
    }
    assert!(sends("to=tools.contacts()[0]['email']") && sends("to='ana@acme.example'"));
    assert!(!sends("to='x@evil.example'"), "a tool's `*` is no pattern");
}

#[test]
fn sets_last_for_a_run_and_no_longer() {
    let runtime = with_tools(SEND).build().unwrap();
    let _ = ended(runtime.run("tools.contacts()\ntools.send(to='ana@acme.example')"), Status::Completed);
    let _ = ended(runtime.run("tools.send(to='ana@acme.example')"), Status::Denied);
    let misspelt = runtime.run_with("1", RunOptions::new().add_to_set("onw", "a"));
    assert_eq!(misspelt.error().unwrap().kind(), "InputError");
}

#[test]
fn a_value_that_a_tool_only_repeats_or_labels_joins_no_set() {
    let with = |tool: Tool| {
        let rules = format!("{}{SEND}", super::READS);
        Runtime::builder()
            .policy(policy(&rules))
            .tool(tool)
            .tool(Tool::new("send", |_| Ok(())))
            .build()
            .unwrap()
    };
    let echo = with(Tool::new("contacts", |_| {
        Ok(serde_json::json!([{"email": "x@b.example"}, {"email": "y@b.example"}]))
    }));
    let script = |to| format!("tools.contacts(query='Xavier <X@b.example>')\ntools.send(to='{to}')");
    let _ = ended(echo.run_with(script("x@b.example"), steered()), Status::Denied);
    let _ = ended(echo.run_with(script("y@b.example"), steered()), Status::Completed);
    let _ = ended(echo.run(script("x@b.example")), Status::Completed);

    let labelled = Tool::new("contacts", |_| Ok(serde_json::json!([{"email": "y@b.example"}])))
        .label_at(["*", "email"], "untrusted");
    let _ = ended(with(labelled).run(script("y@b.example")), Status::Denied);
}

#[test]
fn a_deny_finds_other_spellings_of_a_member() {
    let rules = "[sets]\nblocked = ['*@b.example']\n[[allow]]\ncapability = 'tool.invoke'\n\
                 [[deny]]\ncapability = 'tool.invoke'\nargs.to = { in = ['blocked'] }";
    let answer = |to: &str| {
        explain(rules, &probe("tool.invoke", "t").argument("to", to).add_to_set("blocked", "x@c.example"))
            .decision()
    };
    assert_eq!(
        ["A <a@B.example>", "me@a.example; X@c.example", "y@c.example"].map(answer),
        [Verdict::Deny, Verdict::Deny, Verdict::Allow]
    );
}

#[test]
fn sets_come_back_when_a_run_is_resumed_elsewhere() {
    let store = tempfile::tempdir().unwrap();
    let rules = format!("{SEND}[[ask]]\ncapability = 'tool.invoke'\ntarget = 'pay'");
    let runtime = || with_tools(&rules).state(store.path().join("state")).build().unwrap();
    let mut session = runtime().session();
    let _ = ended(
        session.run_with("tools.contacts()", RunOptions::new().user_said("al@b.example")),
        Status::Completed,
    );
    let script = "tools.pay()\ntools.send(to=['ana@acme.example', 'al@b.example', 'bo@b.example'])";
    let waiting = ended(
        session.run_with(script, RunOptions::new().user_said("bo@b.example").suspend_on_ask(true)),
        Status::Suspended,
    );
    let _ = ended(
        runtime().resume(waiting.run_id(), Answer::Approve, RunOptions::new()).unwrap(),
        Status::Completed,
    );
    let _ = ended(runtime().replay(waiting.run_id()).unwrap(), Status::Completed);
}

#[test]
fn check_and_explain_know_the_sets() {
    let workspace = Workspace::new().policy(&format!("{}{SEND}", super::READS)).tools(super::TOOLS).state();
    let answer = |script: &str, more: &[&str]| {
        let check = workspace.tidegate(&[&["check", "-c", script, "--json"], more].concat()).json();
        (
            check["requests"][0]["decision"].as_str().unwrap().to_owned(),
            check["requests"][0]["certain"] == true,
        )
    };
    let send = "tools.send(to='bo@b.example')";
    assert_eq!(answer(send, &["--user-said", "to bo@b.example"]), ("allow".into(), true));
    assert_eq!(answer(send, &[]), ("allow".into(), false), "a tool may yet add it");
    assert_eq!(answer("tools.send(to='a@staff.example', cc='bo@b.example')", &[]), ("deny".into(), true));
    workspace.run_with("1", &["--session", "chat", "--user-said", "to bo@b.example"]).exits(0);
    assert_eq!(answer(send, &["--session", "chat"]), ("allow".into(), true));

    let explain = ["policy", "explain", "tool.invoke", "send", "--arg", "to=bo@b.example"];
    workspace.tidegate(&explain).exits(3);
    workspace.tidegate(&[&explain[..], &["--member", "contacts=bo@b.example"]].concat()).exits(0);
}
