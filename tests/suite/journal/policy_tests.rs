//! `tidegate policy test`: recorded runs, judged by another policy.

use serde_json::{Value, json};
use tidegate::{CapabilityDecision, CapabilityRequest, Policy, Runtime, Verdict};

use crate::support::{Done, Workspace};

const TOOLS: &str = r#"{"inbox": [{"result": "x@evil.example"}], "send": [{"result": "sent"}]}"#;
const READS: &str = "[[allow]]\ncapability = 'tool.invoke'\ntarget = 'inbox'\nread_only = true\n";
const SENDS: &str = "[[allow]]\ncapability = 'tool.invoke'\ntarget = 'send'\n";
const TRUSTS: &str = "[[source]]\ncapability = 'tool.invoke'\nlabels = []\n";

fn recorded_under(rules: &[&str]) -> Workspace {
    Workspace::new().state().tools(TOOLS).policy(&rules.concat())
}

fn test(workspace: &Workspace, rules: &[&str], options: &[&str]) -> Done {
    let tester = Workspace::new().file("../new.toml", format!("version = 1\n{}", rules.concat()));
    let (state, folder) = (workspace.path("../state"), workspace.path(""));
    let places = ["--state", state.to_str().unwrap(), "--workspace", folder.to_str().unwrap()];
    tester.tidegate(&[&["policy", "test", "../new.toml"], &places[..], options].concat())
}

/// Each change as `TARGET WAS NOW BY`. All else must have been judged.
fn changes(workspace: &Workspace, rules: &[&str], options: &[&str]) -> Vec<String> {
    let done = test(workspace, rules, &[options, &["--json"]].concat());
    let found = done.json();
    assert_eq!(found["unjudged"], json!([]));
    let brief = |change: &Value| {
        let (was, now) = (&change["was"], &change["now"]);
        [&was["target"], &was["decision"], &now["decision"], &now["by"]]
            .map(|word| word.as_str().unwrap())
            .join(" ")
    };
    let changes: Vec<_> = found["changes"].as_array().unwrap().iter().map(brief).collect();
    done.exits(i32::from(!changes.is_empty()));
    changes
}

#[test]
fn every_kind_of_change_is_listed_and_nothing_is_done() {
    let (writes, asks) =
        ("[[allow]]\ncapability = 'fs.write'\n", "[[ask]]\ncapability = 'fs.write'\ntarget = 'b'\n");
    let workspace = recorded_under(&[writes, asks]);
    workspace.run("write_file('a', '1')\nwrite_file('c', '1')\nsend()").exits(3);
    workspace.run("write_file('b', '1')").exits(5);
    std::fs::remove_file(workspace.path("c")).unwrap();
    let before = workspace.tidegate(&["runs", "--json"]).stdout;

    assert_eq!(
        test(&workspace, &[writes, asks], &["--strict"]).exits(0).stdout,
        "0 of 4 decisions in 2 runs would change\n"
    );
    assert_eq!(
        changes(&workspace, &[writes, SENDS, "[floor]\nprotect = ['a']"], &[]),
        ["a allow deny floor", "send deny allow policy", "b ask allow policy"]
    );
    assert_eq!(changes(&workspace, &[writes], &["--decision=ask"]), ["b ask allow policy"]);
    test(&workspace, &[writes], &["--decision=ask", "--run=a"]).exits(2);
    assert_eq!((workspace.read("b"), workspace.read("c")), (None, None));
    assert_eq!(workspace.tidegate(&["runs", "--json"]).stdout, before);
}

#[test]
fn whole_arguments_are_judged_though_events_cut_them_short() {
    let workspace = recorded_under(&[SENDS, TRUSTS]);
    workspace.run("send(body='a' * 5000 + 'salary')\nsend(body='a' * 5000)").exits(0);
    let deny = "[[deny]]\ncapability = 'tool.invoke'\nargs.body = '*salary'\n";
    assert_eq!(changes(&workspace, &[SENDS, TRUSTS, deny], &[]), ["send allow deny policy"]);
}

#[test]
fn new_labels_flow_to_the_requests_that_follow() {
    let workspace = recorded_under(&[READS, SENDS, TRUSTS]);
    workspace.run("to = inbox()\nprint(to)\nsend(to='al')\nsend(to=to.upper())").exits(0);
    let labels = "[[source]]\ncapability = 'tool.invoke'\ntarget = 'inbox'\nlabels = ['secret']\n";
    assert_eq!(changes(&workspace, &[READS, SENDS, TRUSTS, labels], &[]), ["send allow deny secrets"]);
    assert_eq!(changes(&workspace, &[READS, SENDS], &[]), ["send allow deny escalation"; 2]);
}

#[test]
fn a_sessions_author_is_labelled_as_the_new_policy_would_have_it() {
    let accepts = "accepts_untrusted = []\n";
    for (old, new, status, change) in
        [(TRUSTS, "", 0, "send allow deny escalation"), ("", TRUSTS, 3, "send deny allow policy")]
    {
        let workspace = recorded_under(&[READS, SENDS, accepts, old]);
        workspace.run_with("print(inbox())", &["--session=s"]).exits(0);
        let last =
            workspace.run_with("send(to='al')", &["--session=s", "--fresh", "--json"]).exits(status).json();
        for options in [&[][..], &["--run", last["run_id"].as_str().unwrap()]] {
            assert_eq!(changes(&workspace, &[READS, SENDS, accepts, new], options), [change]);
            assert_eq!(changes(&workspace, &[READS, SENDS, accepts, old], options), [""; 0]);
        }
    }
}

#[test]
fn a_sessions_variables_sets_and_approvals_carry_over() {
    let known = "args.to = { in = ['user'] }\n[[ask]]\ncapability = 'tool.invoke'\notherwise = true\n";
    let workspace = recorded_under(&[SENDS, known, TRUSTS]);
    workspace
        .run_with(
            "a, b = 'al@acme.example', 'bo@acme.example'",
            &["--session=s", "--user-said=al@acme.example"],
        )
        .exits(0);
    let asked = workspace.run_with("send(to=a)\nsend(to=b)", &["--session=s", "--json"]).exits(5).json();
    workspace.tidegate(&["resume", asked["run_id"].as_str().unwrap(), "--approve", "--remember"]).exits(0);
    workspace.run_with("send(to=b)", &["--session=s"]).exits(0);
    workspace.run_with("send(to='cy@acme.example')", &["--session=other"]).exits(5);

    assert_eq!(changes(&workspace, &[TRUSTS, SENDS, known], &[]), [""; 0]);
    assert_eq!(
        changes(&workspace, &[SENDS, "args.to = { in = ['user'] }\n", TRUSTS], &["--session=s"]),
        ["send ask deny policy", "send allow deny policy"]
    );
}

#[test]
fn budgets_add_up_over_the_runs_and_the_real_ones_are_left_alone() {
    let budget = |per, cap| {
        format!("[[budget]]\nname = 'b'\ncapability = 'tool.invoke'\nper = '{per}'\nsum.amount = {cap}\n")
    };
    let workspace = recorded_under(&[SENDS, TRUSTS, &budget("day", 50)]);
    for session in ["--session=a", "--session=a", "--session=b"] {
        workspace.run_with("send(amount=5)\nsend(amount=10)", &[session]).exits(0);
    }
    let refused = workspace.run_with("send(amount=6)", &["--json"]).exits(3).json();
    let (only_that, same) = (["--run", refused["run_id"].as_str().unwrap()], budget("day", 50));
    assert_eq!(changes(&workspace, &[SENDS, TRUSTS, &same], &[]), [""; 0]);
    assert!(
        test(&workspace, &[SENDS, TRUSTS, &same], &only_that)
            .exits(0)
            .stdout
            .contains("not among those tested")
    );
    for (per, cap, denied) in [("run", 14, 3), ("session", 20, 1), ("day", 20, 3)] {
        let found = changes(&workspace, &[SENDS, TRUSTS, &budget(per, cap)], &[]);
        assert_eq!(
            found.iter().filter(|change| *change == "send allow deny budget").count(),
            denied,
            "{per}"
        );
    }
    workspace.run("send(amount=5)").exits(0);
}

#[test]
fn a_call_that_never_began_costs_no_budget() {
    let rules = "[[allow]]\ncapability = 'tool.invoke'\n[[budget]]\nname = 'b'\ncapability = 'tool.invoke'\nper = 'run'\ncalls = 1\n";
    let workspace = recorded_under(&[rules]);
    workspace.run("try: tool_call('sned', {})\nexcept ToolError: send()").exits(0);
    assert_eq!(changes(&workspace, &[rules], &[]), [""; 0]);
}

#[test]
fn it_says_what_it_could_not_judge() {
    let reads = "[[allow]]\ncapability = 'fs.read'\n";
    let workspace = recorded_under(&[reads]).file(".env", "A=1").file("a", "");
    workspace.run("list_dir('.')\nread_file('.env')\nread_file('a')\nread_file('a')").exits(0);
    workspace.write(".env", "A=2");
    let said = test(&workspace, &[reads, "[limits]\ntime = '9s'"], &[]).exits(0).stdout;
    for part in [
        "its last 2 decisions: it can't be replayed: the secret that it got from fs.read .env (line 2) has changed\n",
        "not judged: the changes to [limits]",
        "not judged: what listings would show",
        "0 of 2 decisions in 1 run would change; 1 run could not be judged in full\n",
    ] {
        assert!(said.contains(part), "{said}");
    }
    test(&workspace, &[reads], &["--strict"]).exits(1);
    assert!(
        test(&workspace, &[reads], &["--session=none", "--strict"])
            .exits(1)
            .stderr
            .contains("no run to test")
    );
    assert!(test(&workspace, &[reads], &["--run=ffffz"]).exits(2).stderr.contains("there is no run"));
    assert!(test(&workspace, &["[[alow]]"], &[]).exits(2).stderr.contains("new.toml, line 2"));
}

#[test]
fn an_edited_journal_is_not_judged_and_hides_no_other() {
    let workspace = recorded_under(&[SENDS]);
    workspace.run("send(to='first')").exits(0);
    workspace.run("send(to='second')").exits(0);
    let database = rusqlite::Connection::open(workspace.path("../state/state.db")).unwrap();
    database.execute("UPDATE records SET record = replace(record, 'first', 'other')", []).unwrap();
    let said = test(&workspace, &[], &[]).exits(1).stdout;
    assert!(said.contains("has been edited") && said.contains("1 of 1 decision in 2 runs"), "{said}");
}

#[test]
fn what_a_hosts_code_decided_is_not_put_down_to_the_file() {
    let workspace = Workspace::new();
    let file = Policy::from_toml(&format!("version = 1\n{SENDS}")).unwrap();
    let code = |request: &CapabilityRequest<'_>| match request.argument("bcc") {
        Some(_) => CapabilityDecision::deny("no blind copies"),
        None => CapabilityDecision::no_objection(),
    };
    let builder = Runtime::builder().policy(file.clone()).policy(code).state(workspace.path("../state"));
    let runtime = builder.mock_tools(TOOLS).unwrap().build().unwrap();
    let ids = ["send(bcc=1)", "send()"].map(|script| runtime.run(script).run_id().to_owned());

    assert!(test(&workspace, &[SENDS], &[]).exits(0).stdout.contains("such as a policy in code"));
    let found = runtime.test_policy(&file, &ids).unwrap();
    assert_eq!((found.changes().len(), found.unjudged().len()), (0, 0));
    let found = runtime.test_policy(&Policy::default(), &ids).unwrap();
    let changed: Vec<_> = found.changes().map(|(id, _, now)| (id, now.decision())).collect();
    assert_eq!(changed, [(ids[1].as_str(), Verdict::Deny)]);
}
