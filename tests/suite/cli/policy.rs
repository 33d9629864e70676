//! `tidegate policy`

use super::TOOLS;
use crate::support::Workspace;

const SCRIPT: &str = "\
notes = read_file('notes.txt')
page = tools.fetch()
tools.send(to='me@acme.example', body=notes + page['to'])
write_file('sent \"1\".txt', page['to'])
";

/// The drafted policy lets the script through, and not its neighbours.
fn holds_only_the_script(workspace: Workspace, draft: &str) {
    let workspace = workspace.policy("").file("../policy.toml", draft);
    workspace.run(SCRIPT).exits(0);
    for other in ["read_file('other.txt')", "tools.slow()", "tools.send(to=tools.fetch()['to'], body='')"] {
        workspace.run(other).exits(3);
    }
}

#[test]
fn init_drafts_the_least_policy_for_a_stored_run() {
    let workspace = Workspace::new().tools(TOOLS).state().file("notes.txt", "n");
    let workspace = workspace.policy(
        "allow = [{ capability = ['fs.read', 'fs.write', 'tool.invoke'] }]\nguard.escalation = 'off'",
    );
    let report = workspace.report(SCRIPT);
    let draft =
        workspace.tidegate(&["policy", "init", "--run", report["run_id"].as_str().unwrap()]).exits(0).stdout;
    insta::assert_snapshot!(draft);
    holds_only_the_script(workspace, &draft);
}

#[test]
fn init_drafts_the_least_policy_for_a_script() {
    let workspace = Workspace::new().tools(TOOLS).file("notes.txt", "n").file("a.py", SCRIPT);
    let draft = workspace.tidegate(&["policy", "init", "a.py"]).exits(0).stdout;
    insta::assert_snapshot!(draft);
    holds_only_the_script(workspace, &draft);
}

#[test]
fn lint_exits_1_on_a_finding() {
    let workspace = Workspace::new();
    workspace.write("p.toml", workspace.tidegate(&["policy", "init"]).exits(0).stdout);
    workspace.tidegate(&["policy", "lint", "p.toml"]).exits(0);
    let found =
        workspace.tidegate(&["policy", "lint", "--policy=p.toml", "--allow=env", "--json"]).exits(1).json();
    assert_eq!(found["findings"][0]["kind"], "broad-grant");
}

#[test]
fn explain_names_the_layer_and_the_rule() {
    let workspace = Workspace::new().policy(
        "[[allow]]\ncapability = 'fs.write'\n\
         [[deny]]\ncapability = 'fs.write'\ntarget = '*.exe'\nreason = 'no programs'\n\
         [[allow]]\ncapability = 'tool.invoke'\nargs = { n = { max = 5 } }\naccepts_untrusted = []",
    );
    let requests = [
        "fs.write a.txt",
        "fs.write ./A.EXE",
        "fs.write .git/config",
        "fs.write a.txt --after untrusted",
        "tool.invoke t --arg n=3 --carries n=untrusted",
        "tool.invoke t --arg n=6",
        "tool.invoke t --carries m=secret",
        "clock",
        "env",
    ];
    let transcript = |request: &&str| {
        let words: Vec<&str> = ["policy", "explain"].into_iter().chain(request.split(' ')).collect();
        format!("$ {request}\n{}\n", workspace.tidegate(&words))
    };
    insta::assert_snapshot!(requests.iter().map(transcript).collect::<String>());
}

#[test]
fn a_reason_on_an_allow_is_refused_and_a_read_only_write_is_warned_of() {
    let under = |clause: &str| {
        Workspace::new().policy(&format!("[[allow]]\ncapability = 'fs.write'\n{clause}")).run("1")
    };
    assert!(under("reason = 'x'").exits(2).stderr.contains("`reason` has no meaning"));
    assert!(under("read_only = true").exits(0).stderr.contains("lifts the guard"));
}

#[test]
fn explain_judges_both_capabilities_of_a_syscall() {
    let explain = ["policy", "explain", "syscall", "sys.v1.memory.get", "--arg=key=k", "--allow=syscall"];
    let refused = Workspace::new().tidegate(&explain).exits(3);
    assert!(refused.stdout.starts_with("deny memory.read k"), "{refused}");
    Workspace::new().tidegate(&[&explain[..], &["--allow=memory.read=k"]].concat()).exits(0);
}

#[test]
fn every_size_is_read_alike() {
    Workspace::new().policy("[sandbox]\nmemory = '1.5GiB'\n[network]\nmax_body = '0.5mib'").run("1").exits(0);
}
