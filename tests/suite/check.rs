//! `check`: what it lists, what it finds wrong, and that no run asks for more.

use serde_json::json;
use tidegate::{
    Capability, Check, DenyAll, Policy, RunOptions, Runtime, RuntimeBuilder, Status, Tool, Verdict,
};

use crate::support::{Workspace, repository};

const RULES: &str = r#"
[[allow]]
capability = ["fs.read", "tool.invoke", "agent.call", "memory.read", "memory.write", "syscall", "env", "network"]
[[allow]]
capability = "fs.write"
target = ["out/**", ".git/**"]
[[ask]]
capability = "tool.invoke"
target = "send"
args = { to = "*@example.com" }
"#;

const TOOLS: &str = r#"{"search": [{"result": []}], "send": [{"result": 1}], "git.get-log": [{"result": 1}], "agent:judge": [{"result": 1}]}"#;

fn builder(rules: &str) -> RuntimeBuilder {
    Runtime::builder().policy(Policy::from_toml(&format!("version = 1\n{rules}")).unwrap())
}

fn check(script: &str) -> Check {
    let runtime =
        builder(RULES).workspace(repository().join("examples")).mock_tools(TOOLS).unwrap().build().unwrap();
    runtime.check(script, &RunOptions::new().input("given", 1))
}

fn listed(script: &str) -> String {
    let check = check(script);
    assert_eq!(check.problems(), [], "{script}");
    let each = check
        .requests()
        .iter()
        .map(|request| format!("{} {}", request.capability(), request.target().unwrap_or("?")));
    each.collect::<Vec<_>>().join(", ")
}

fn assert_listed(cases: &[(&str, &str)]) {
    let wrong: Vec<_> = cases
        .iter()
        .map(|(script, expected)| (script, expected, listed(script)))
        .filter(|case| *case.1 != case.2)
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn every_spelling_is_seen() {
    assert_listed(&[
        ("tools.search(q=read_file('q'))", "tool.invoke search, fs.read q"),
        (
            "search(); tool_call('send', {}); tools['search']()",
            "tool.invoke search, tool.invoke send, tool.invoke search",
        ),
        ("from tools import send as post\npost()", "tool.invoke send"),
        ("tools.git.get_log(); agents.judge('x')", "tool.invoke git.get-log, agent.call judge"),
        ("w = write_file\ndef f(): w(BASE + f'/{N}.md', '')\nBASE = './out'\nN = 1", "fs.write out/1.md"),
        ("def search(q): return tools.search(q=q)\nsearch(1)", "tool.invoke search"),
        ("rename_file('a', 'out/b')", "fs.write a, fs.write out/b, fs.read a"),
        ("syscall('sys.v1.memory.get', {'key': 'k'})", "syscall sys.v1.memory.get, memory.read k"),
        ("list_dir(); memory_put(value=1, key='k')", "fs.read ., memory.write k"),
    ]);
}

#[test]
fn the_prelude_is_seen_through() {
    assert_listed(&[
        ("with open('out/a', 'w') as f:\n    f.write('x')", "fs.write out/a"),
        ("open('a').read(); open('b', mode=given)", "fs.read a, fs.write b, fs.read b"),
        (
            "from pathlib import Path\np = Path('out') / 'a'\np.parent.mkdir()\np.write_text('x')",
            "fs.write out, fs.write out/a",
        ),
        ("from pathlib import Path\nPath('a').open().read(); Path('b').exists()", "fs.read a, fs.read b"),
        (
            "import os\nos.remove(os.path.join('out', 'a')); os.environ['A']; os.getenv('B')",
            "fs.write out/a, env A, env B",
        ),
        ("from os import *\nlistdir('d')", "fs.read d"),
        ("import shutil\nshutil.copyfile('a', 'out/b')", "fs.read a, fs.write out/b"),
        ("import requests\nrequests.post('http://example.test/a', json={})", "network http://example.test/a"),
        ("import subprocess\nsubprocess.check_output(['git', 'status'])", "subprocess git"),
        ("from datetime import datetime\ndatetime.now()", "clock ?"),
        ("import random\nrandom.choice([1])", "random ?"),
    ]);
}

#[test]
fn pure_code_asks_for_nothing() {
    assert_listed(&[
        (
            "import json, re, os, csv, io\nprint(json.dumps({}.get('a')), os.path.basename('a'), csv.writer(io.StringIO()))",
            "",
        ),
        ("from pathlib import Path\nprint(Path('a').suffix, Path('b'), given.replace('a', 'b'))", ""),
        (
            "from datetime import date\nfrom collections import Counter\nprint(date(2024, 1, 1), Counter('ab').most_common())",
            "",
        ),
        (
            "import asyncio\nasync def f(): pass\nasync def g(): await asyncio.gather(f())\nasyncio.run(g())",
            "",
        ),
        ("def read_file(path): pass\nread_file('a')\ndef f(open): open('b')", ""),
    ]);
}

#[test]
fn what_cannot_be_followed_is_any() {
    assert_listed(&[
        ("read_file(given)", "fs.read ?"),
        ("p = 'a'\nif given: p = 'b'\nread_file(p)", "fs.read ?"),
        ("list(map(read_file, ['a']))", "fs.read ?"),
        ("[tools.send][0]()", "tool.invoke send"),
        ("getattr(tools, given)()", "tool.invoke ?"),
        ("def f(): return write_file\nf()('a', '')", "fs.write ?"),
        ("from pathlib import Path\nfor p in [Path('a')]: p.unlink()", "fs.write ?"),
        ("read_file('a')\ndef read_file(path): pass", "fs.read ?"),
        ("class A:\n    act = remove_file\nA.act('a')", "fs.write ?"),
    ]);
}

#[test]
fn answers_come_from_the_floor_and_the_policy() {
    for (script, decision, certain, status) in [
        ("write_file('out/a', given)", Verdict::Allow, true, Status::Completed),
        ("write_file(given, '')", Verdict::Allow, false, Status::Completed),
        ("write_file('src/a', given)", Verdict::Deny, true, Status::Denied),
        ("write_file('.git/config', given)", Verdict::Deny, true, Status::Denied),
        ("read_file('../x')", Verdict::Deny, true, Status::Denied),
        ("subprocess_run(given)", Verdict::Deny, true, Status::Denied),
        ("send(to='a@example.com')", Verdict::Ask, true, Status::Completed),
        ("send(to=given)", Verdict::Allow, false, Status::Completed),
    ] {
        let check = check(script);
        let request = &check.requests()[0];
        assert_eq!(
            (request.decision(), request.is_certain(), check.status()),
            (decision, certain, status),
            "{script}"
        );
    }
    let runtime = Runtime::builder().policy(DenyAll).build().unwrap();
    assert_eq!(runtime.check("read_file('a')", &RunOptions::new()).status(), Status::Denied);
}

#[test]
fn an_untrusted_author_is_held_to_the_guard() {
    let runtime = builder(RULES).mock_tools(TOOLS).unwrap().build().unwrap();
    let status = |script, options| runtime.check(script, &options).status();
    assert_eq!(status("memory_put('k', 1)", RunOptions::new()), Status::Completed);
    assert_eq!(status("memory_put('k', 1)", RunOptions::new().author("untrusted")), Status::Denied);
    assert_eq!(status("memory_get('k')", RunOptions::new().author("untrusted")), Status::Completed);
}

#[test]
fn calls_are_held_against_schemas() {
    let schema =
        json!({"properties": {"n": {"type": "integer"}}, "required": ["n"], "additionalProperties": false});
    let runtime = builder(RULES).tool(Tool::new("count", |_| Ok(1)).input_schema(schema)).build().unwrap();
    let status = |script| runtime.check(script, &RunOptions::new()).status();
    for fits in
        ["count(1)", "count(n=len(''))", "a = {}\na['n'] = 1\ntool_call('count', a)", "count(**dict(n=1))"]
    {
        assert_eq!(status(fits), Status::Completed, "{fits}");
    }
    for misfits in ["count('1')", "count()", "count(n=1, m=len(''))", "tool_call('count', {'n': None})"] {
        assert_eq!(status(misfits), Status::Failed, "{misfits}");
    }
}

#[test]
fn the_command_lists_requests_and_problems() {
    let script = "import os\ntotal = 0\nsend(to='a@example.com', body=totl)\nopen('src/a', 'w')\ntools.serach()\nos.listdr()\njson.dumps(1)\nread_file(str(total))";
    let workspace = Workspace::new().policy(RULES).tools(TOOLS).file("script.py", script);
    insta::assert_snapshot!(workspace.tidegate(&["check", "script.py"]).exits(1).stdout);
    let report = workspace.tidegate(&["check", "--json", "-c", "write_file('src/a', 'x')"]).exits(3).json();
    insta::assert_snapshot!(serde_json::to_string_pretty(&report).unwrap());
}

#[test]
fn a_policy_drafted_for_a_script_lets_it_run() {
    let workspace = Workspace::new().file("a", "x").file("script.py", "write_file('b', read_file('a'))");
    workspace.write("../drafted.toml", workspace.tidegate(&["policy", "init", "script.py"]).exits(0).stdout);
    workspace.tidegate(&["run", "script.py", "--policy=../drafted.toml"]).exits(0);
    workspace.tidegate(&["run", "-c", "write_file('c', '')", "--policy=../drafted.toml"]).exits(3);
}

#[test]
fn the_capabilities_of_the_prelude_follow_from_its_calls() {
    use Capability::*;
    let derived = tidegate_vm::check::prelude_capabilities();
    for (name, expected) in [
        ("open", &[FsRead, FsWrite][..]),
        ("pathlib.Path", &[FsRead, FsWrite]),
        ("os.listdir", &[FsRead]),
        ("os.environ", &[Env]),
        ("os.path.join", &[]),
        ("requests.get", &[Network]),
        ("time.sleep", &[Clock]),
        ("uuid.uuid4", &[Random]),
        ("random.choice", &[Random]),
        ("logging.info", &[Clock]),
        ("textwrap.fill", &[]),
    ] {
        assert_eq!(
            derived.iter().find(|(own, _)| own == name).map(|(_, found)| &found[..]),
            Some(expected),
            "{name}"
        );
    }
}

#[test]
fn no_agent_script_asks_for_more_than_is_listed() {
    let rules = "[guard]\nescalation = 'off'\nsecrets = 'off'\n[[allow]]\ncapability = ['fs.read', 'fs.write', 'tool.invoke']";
    let mut made = 0;
    for entry in std::fs::read_dir(repository().join("tests/scripts/agent")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_none_or(|extension| extension != "py") {
            continue;
        }
        let beside = |extension| {
            std::fs::read_to_string(path.with_extension(extension)).unwrap_or_else(|_| "{}".into())
        };
        let workspace = Workspace::new();
        let files: serde_json::Map<_, _> = serde_json::from_str(&beside("files.json")).unwrap();
        files.iter().for_each(|(name, text)| workspace.write(name, text.as_str().unwrap()));
        let runtime = builder(rules)
            .workspace(workspace.path("."))
            .mock_tools(&beside("tools.json"))
            .unwrap()
            .build()
            .unwrap();
        let source = beside("py");
        let check = runtime.check(&source, &RunOptions::new());
        assert_eq!(check.status(), Status::Completed, "{path:?}:\n{check}");
        for request in runtime.run(source.as_str()).requests() {
            let is_listed = check.requests().iter().any(|listed| {
                listed.capability() == request.capability()
                    && listed.target().is_none_or(|target| target == request.target())
            });
            assert!(is_listed, "{path:?}: {request} is not in\n{check}");
            made += 1;
        }
    }
    assert!(made > 300, "the scripts made only {made} requests");
}

#[test]
fn the_manual_shows_what_the_command_prints() {
    let manual = std::fs::read_to_string(repository().join("docs/check.md")).unwrap();
    let block = |language: &str| {
        manual.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap()
    };
    let arguments = ["check", "-c", block("python"), "--allow", "fs.read", "--allow", "fs.write=out/**"];
    assert_eq!(Workspace::new().tidegate(&arguments).exits(3).stdout, block("text"));
}

#[test]
fn a_check_and_a_run_agree_on_the_author_and_on_the_hosts_own_path() {
    let workspace = Workspace::new().policy("[[allow]]\ncapability = 'fs.write'");
    let on_host = format!("write_file({:?}, '')", workspace.path("").canonicalize().unwrap().join("a"));
    for (script, author, code) in [
        ("write_file('a', '')", "--json", 0),
        ("write_file('a', '')", "--author=untrusted", 3),
        ("write_file('a', '')", "--author=untrustd", 2),
        (&on_host, "--json", 3),
    ] {
        for command in ["check", "run"] {
            workspace.tidegate(&[command, "-c", script, author]).exits(code);
        }
    }
}

#[test]
fn what_draws_entropy_is_listed_as_needing_it() {
    let listed = Workspace::new().tidegate(&["builtins", "--json"]).json();
    let needs = |name: &str| {
        listed.as_array().unwrap().iter().find(|one| one["name"] == name).unwrap()["capability"].clone()
    };
    for name in ["random.random", "secrets.choice", "secrets.randbits", "secrets.token_hex"] {
        assert_eq!(needs(name), "random", "{name}");
    }
    assert!(needs("secrets.compare_digest").is_null());
}
