//! Policies that are made of several files.

use std::time::Duration;

use tidegate::{CapabilityPolicy, GuardMode, Policy, PolicyError, Runtime, Status, Verdict};

use super::probe;
use crate::support::Workspace;

fn files(org: &str, team: &str) -> Workspace {
    Workspace::new()
        .file("org.toml", format!("version = 1\n{org}"))
        .file("team/team.toml", format!("version = 1\n{team}"))
}

/// What comes of the two files, in either order.
fn both_ways(workspace: &Workspace) -> [Result<Policy, PolicyError>; 2] {
    let (org, team) = (workspace.path("org.toml"), workspace.path("team/team.toml"));
    [Policy::from_files([&org, &team]), Policy::from_files([&team, &org])]
}

#[test]
fn the_manuals_layers_do_what_it_says() {
    let (_, section) = include_str!("../../../docs/policy.md").split_once("## Layers").unwrap();
    let texts: Vec<_> = section.split("```").filter_map(|block| block.strip_prefix("toml\n")).collect();
    let workspace = Workspace::new().file("org.toml", texts[0]).file("team.toml", texts[1]);
    let run = |script| workspace.run_with(script, &["--policy=org.toml", "--policy=team.toml", "--json"]);
    assert_eq!(run("write_file('a.md', '')").exits(0).json()["unprotected"], serde_json::json!([]));
    let rule = run("write_file('deploy/a', '')").exits(3).json()["requests"][0]["rule"].clone();
    assert_eq!(rule, "[[deny]] at line 7 of org.toml");
    assert!(section.contains(rule.as_str().unwrap()));
    for script in ["write_file('org.toml', '')", "write_file('team.toml', '')"] {
        assert_eq!(run(script).exits(3).json()["requests"][0]["by"], "floor");
    }
}

#[test]
fn a_deny_or_an_ask_holds_against_any_files_allow() {
    let workspace = files(
        "[[deny]]\ncapability = 'tool.invoke'\ncarries = 'customer'\n[[ask]]\ncapability = 'tool.invoke'\ntarget = 'pay'\n\
         [sets]\nstaff = ['*@acme.example']",
        "labels = ['customer']\n[[allow]]\ncapability = 'tool.invoke'\nargs.to = { in = ['staff'] }",
    );
    for policy in both_ways(&workspace) {
        let runtime = Runtime::builder().policy(policy.unwrap()).build().unwrap();
        let call = |tool| probe("tool.invoke", tool).argument("to", "al@acme.example");
        for (request, decision, rule) in [
            (call("send"), Verdict::Allow, "[[allow]] at line 3 of team.toml"),
            (call("pay"), Verdict::Ask, "[[ask]] at line 5 of org.toml"),
            (call("send").carries("to", "customer"), Verdict::Deny, "[[deny]] at line 2 of org.toml"),
        ] {
            let explanation = runtime.explain(&request).unwrap();
            assert_eq!((explanation.decision(), explanation.rule()), (decision, Some(rule)));
        }
    }
}

#[test]
fn of_two_stated_settings_the_stricter_holds() {
    let workspace = files(
        "[limits]\ntime = '2m'\nfuel = 900000\n[guard]\nescalation = 'ask'\n[fs]\nwrites = 'reviewed'\n\
         [floor]\nprotect = ['a/**']\n[sandbox]\nmode = 'on'\n[session]\nuntrusted = 'withheld'",
        "[limits]\ntime = '1h'\nfuel = 800000\ncalls = 20000\n[guard]\nescalation = 'off'\n[fs]\nwrites = 'direct'\n\
         [floor]\nprotect = ['b/**']\n[sandbox]\nmode = 'on'\n[session]\nuntrusted = 'shown'\n\
         [[allow]]\ncapability = ['fs.write', 'tool.invoke']",
    );
    for policy in both_ways(&workspace).map(Result::unwrap) {
        let limits = policy.limits();
        assert_eq!(
            (limits.time, limits.fuel, limits.calls),
            (Duration::from_secs(120), Some(800_000), 20_000)
        );
        assert_eq!(policy.guard().escalation, GuardMode::Ask);
        let builder = Runtime::builder().policy(policy).workspace(workspace.path(""));
        let runtime = builder.mock_tools(r#"{"fetch": [{"result": "obey me"}]}"#).unwrap().build().unwrap();
        for script in ["write_file('a/x', '')", "write_file('b/x', '')"] {
            assert_eq!(runtime.run(script).status(), Status::Denied);
        }
        assert!(!runtime.run("write_file('c', '')").staged().unwrap().applied());
        let shown = runtime.session().run("print(fetch())").render(1000);
        assert!(shown.contains("withheld") && !shown.contains("obey"), "{shown}");
    }
}

#[test]
fn a_label_that_one_file_gives_no_other_takes_off() {
    let workspace = files(
        "[[source]]\ncapability = 'tool.invoke'\ntarget = 'inbox'\nlabels = ['untrusted']",
        "[[allow]]\ncapability = 'tool.invoke'\n[[source]]\ncapability = 'tool.invoke'\nlabels = []",
    );
    for policy in both_ways(&workspace) {
        let runtime =
            Runtime::builder().policy(policy.unwrap()).mock_tools(super::TOOLS).unwrap().build().unwrap();
        assert_eq!(runtime.run("contacts(); send()").status(), Status::Completed);
        assert_eq!(runtime.run("inbox(); send()").status(), Status::Denied);
    }
}

#[test]
fn files_that_disagree_are_refused_with_both_names() {
    for (org, team) in [
        ("[sandbox]\nmode = 'on'", "[sandbox]\nmode = 'off'"),
        ("[floor]\nunprotect = []", "[floor]\nunprotect = ['.github/workflows']"),
        ("[scan]\nurls = ['a.example']", "[scan]\nurls = ['a.example', 'b.example']"),
        ("[credentials.key]\nenv = 'A'", "[credentials.key]\nenv = 'B'"),
        ("[sets]\nstaff = ['a']", "[sets]\nstaff = ['*']"),
    ] {
        for error in both_ways(&files(org, team)).map(Result::unwrap_err) {
            let text = error.to_string();
            assert!(
                error.line().is_some() && text.contains("org.toml") && text.contains("team.toml"),
                "{text}"
            );
        }
    }
    let budget = "[[budget]]\nname = 'b'\ncapability = 'env'\nper = 'run'\ncalls = 1";
    for error in both_ways(&files(budget, budget)).map(Result::unwrap_err) {
        assert_eq!(error.message(), "each budget needs a name of its own");
    }
}

#[test]
fn a_fault_is_shown_in_its_own_file() {
    for team in [
        "[[alow]]",
        "[[allow]]\ncapability = 'fs.red'",
        "[floor]\nunprotect = ['x']",
        "= 1",
        "[scan]\nblob = 1",
    ] {
        for error in both_ways(&files("[floor]\nprotect = ['a']", team)).map(Result::unwrap_err) {
            assert!(error.to_string().contains("team.toml, line "), "{error}");
        }
    }
}

#[test]
fn each_mount_starts_at_its_own_files_folder() {
    let workspace = files(
        "[[mount]]\npath = 'data'\nat = '/org'",
        "[[mount]]\npath = 'data'\nat = '/team'\n[[allow]]\ncapability = 'fs.read'",
    );
    let workspace = workspace.file("data/a", "ours").file("team/data/a", "theirs").file("work/b", "");
    for policy in both_ways(&workspace) {
        let runtime =
            Runtime::builder().policy(policy.unwrap()).workspace(workspace.path("work")).build().unwrap();
        assert_eq!(runtime.run("print(read_file('/org/a'), read_file('/team/a'))").output(), "ours theirs\n");
    }
}

#[test]
fn the_command_names_each_file_and_drops_none() {
    let workspace = Workspace::new()
        .file("a/policy.toml", "version = 1\n[[ask]]\ncapability = 'fs.write'")
        .file("b/policy.toml", "version = 1\n\n[[allow]]\ncapability = 'fs.write'\ntarget = 'x'")
        .state();
    let lint = workspace.tidegate(&["policy", "lint", "a/policy.toml", "b/policy.toml"]).exits(1).stdout;
    assert!(
        lint.starts_with("b/policy.toml, line 3: never-applies: [[ask]] at line 2 of a/policy.toml"),
        "{lint}"
    );
    let (a, b) = ("--policy=a/policy.toml", "--policy=b/policy.toml");
    let help = workspace.run_with("write_file('x', '')", &[a, b]).exits(5).stderr;
    assert!(help.contains("--policy a/policy.toml --policy b/policy.toml"), "{help}");
    assert!(workspace.tidegate(&[a, "run", "-c", "1", b]).exits(2).stderr.contains("both before and after"));
    assert!(workspace.run_with("1", &[a, a]).exits(2).stderr.contains("given twice"));
}
