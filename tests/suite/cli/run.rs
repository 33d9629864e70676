//! `tidegate run`

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;

use super::{TOOLS, mail_room, steady};
use crate::support::Workspace;

#[test]
fn a_script_comes_from_a_file_standard_input_or_an_option() {
    let workspace = Workspace::new().file("a.py", "\u{feff}if 1:\r\n\tprint('hi')\r\n");
    for done in [
        workspace.tidegate(&["run", "a.py"]),
        workspace.piping("print('hi')", &["run", "-"]),
        workspace.tidegate(&["run", "-c", "print('hi'); 'not printed'"]),
    ] {
        assert_eq!(done.to_string(), "hi\n--- exit 0");
    }
}

#[test]
fn each_ending_says_what_the_operator_can_do() {
    let workspace = Workspace::new().tools(TOOLS).policy(
        "allow = [{ capability = 'fs.write', target = 'out/**' }, { capability = 'env', args = { name = 'USER' } }, { capability = 'tool.invoke' }]\n\
         ask = [{ capability = 'memory.write' }]\n\
         deny = [{ capability = 'fs.write', target = 'out/*.exe' }]",
    );
    let scripts = [
        "print('so far')\ndef f(x):\n    return 1 / x\nf(0)",
        "print(",
        "import sys\nprint('aside', file=sys.stderr)\nsys.exit('gave up')",
        "write_file('my notes.txt', '')",
        "write_file('out/a.exe', '')",
        "write_file('out/.git/config', '')",
        "env_get('HOME')",
        "memory_put('k', 1)",
        "tools.fetch()\ntools.send()",
        "tools.send(body=env_get('USER'))",
        "for n in range(5):\n    try:\n        read_file(f'{n}.txt')\n    except PermissionError:\n        pass",
        "while True: pass",
    ];
    let transcript = |script: &&str| {
        format!("{script}\n--- stdout\n{}", workspace.run_with(script, &["--max-fuel=1000000"]))
    };
    insta::assert_snapshot!(scripts.iter().map(transcript).collect::<Vec<_>>().join("\n\n"));
}

#[test]
fn the_flag_that_a_denial_suggests_grants_it() {
    let workspace = Workspace::new().file("a[1]*.txt", "found").file("a1.txt", "other");
    let script = "print(read_file('./a[1]*.txt'))";
    let denied = workspace.run(script).exits(3);
    let grant = denied.stderr.split_once("--allow ").unwrap().1.trim().trim_matches('\'');
    assert_eq!(workspace.run_with(script, &["--allow", grant]).exits(0).stdout, "found\n");
    workspace.run_with("read_file('a1.txt')", &["--allow", grant]).exits(3);
    let with_term = workspace.run_with("1", &["--allow", "tool.invoke=close read_only"]).exits(2);
    assert!(with_term.stderr.contains("in a policy file"));
}

#[test]
fn bad_usage_runs_nothing() {
    let workspace = Workspace::new()
        .file("a.py", "print('ran')")
        .file("latin.py", b"x = 1\nprint('caf\xe9')")
        .file("bad.toml", "version = 1\n[[deny]]\ncapability = 'tool.invok'")
        .file("bad.json", r#"{"t": [{"reslt": 1}]}"#);
    let commands = [
        "run",
        "run absent.py",
        "run latin.py",
        "run a.py --policy bad.toml",
        "run a.py --policy absent.toml",
        "run a.py --allow fs.raed",
        "run a.py --mock-tools bad.json",
        "run a.py --workspace absent",
        "run a.py --input name=Ada",
        "run a.py --input 2x=1",
        "run a.py --author untrustd",
        "run a.py --max-memory lots",
        "--allow env run a.py --allow fs.read",
        "runs",
        "show abc --state absent",
    ];
    let transcript = |command: &&str| {
        let done = workspace.tidegate(&command.split(' ').collect::<Vec<_>>()).exits(2);
        assert_eq!(done.stdout, "");
        format!("$ tidegate {command}\n{}", done.stderr)
    };
    insta::assert_snapshot!(commands.iter().map(transcript).collect::<Vec<_>>().join("\n"));
    assert!(!workspace.path("absent").exists());
}

#[test]
fn the_json_report() {
    let done = mail_room().run_with("print(tools.fetch()['to'])\nread_file('a')", &["--json"]).exits(3);
    assert_eq!(done.stderr, "");
    insta::assert_snapshot!(steady(&serde_json::to_string_pretty(&done.json()).unwrap()));
}

#[test]
fn inputs_keep_their_order_and_size() {
    let input = r#"x={"b": [1.5, null], "a": 18446744073709551615}"#;
    let done = Workspace::new().run_with("print(x)", &["--input", input]).exits(0);
    assert_eq!(done.stdout, "{'b': [1.5, None], 'a': 18446744073709551615}\n");
}

#[test]
fn each_limit_option_is_enforced_and_beats_the_policy() {
    let workspace = Workspace::new()
        .policy("[limits]\ntime = '1h'\ncalls = 1000000\n[[allow]]\ncapability = 'memory.read'");
    for (option, script, limit) in [
        ("--max-time=50ms", "while True: pass", "time"),
        ("--max-memory=8MiB", "x = 'a' * 20_000_000", "memory"),
        ("--max-fuel=1_000", "while True: pass", "fuel"),
        ("--max-calls=3", "for _ in range(4): memory_has('k')", "calls"),
        ("--max-output=10", "print('a' * 20)", "output"),
    ] {
        assert_eq!(workspace.run_with(script, &[option, "--json"]).exits(4).json()["error"]["limit"], limit);
    }
    assert_eq!(workspace.policy("[limits]\noutput = 1").report("print('ab')")["error"]["limit"], "output");
}

#[test]
fn the_workspace_and_the_author_are_passed_on() {
    let workspace = Workspace::new().file("inner/a", "inner").file("a", "outer");
    let done = workspace.run_with("print(read_file('a'))", &["--workspace=inner", "--allow=fs.read"]);
    assert_eq!(done.stdout, "inner\n");
    workspace.run_with("write_file('b', '')", &["--allow=fs.write", "--author=untrusted"]).exits(3);
    assert_eq!(workspace.read("b"), None);
}

#[test]
fn what_is_switched_off_is_warned_of_and_stamped() {
    let workspace = Workspace::new().policy("[guard]\nescalation = 'off'");
    let done =
        workspace.run_with("pass", &["--json", "--allow=fs.write", "--allow=subprocess=python3"]).exits(0);
    assert_eq!(done.json()["unprotected"], json!(["the escalation guard is off"]));
    assert!(
        done.stderr.contains("warning: the escalation guard is off") && done.stderr.contains("a shell"),
        "{done}"
    );
}

#[test]
fn a_flood_of_output_arrives_whole_and_before_the_error() {
    let script = "for n in range(5000): print(n)\nprint('end', end='')\n1 / 0";
    let expected: String = (0..5000).map(|n| format!("{n}\n")).collect();
    assert_eq!(Workspace::new().run(script).exits(1).stdout, expected + "end");
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let workspace = Workspace::new();
    let mut command =
        workspace.command(&["run", "-c", "while True: print('line')", "--max-output=100GB", "--max-time=1h"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap(), "line");
    assert_eq!(String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap(), "");
}

#[test]
fn what_is_not_quite_json_is_named_with_its_line() {
    for (text, cause, in_settings) in [
        ("Here it is:\r\n```json\r\n{}\r\n```\r\n", "line 2 is a Markdown code fence", true),
        ("\u{feff}# mine\n{}", "line 1 has a comment", true),
        ("{\n\"é//\": [] // why\n}", "line 2 has a comment", false),
        ("{}\n/* done */", "line 2 has a comment", false),
        ("{'a': []}", "line 1 has a quotation mark", true),
        ("{“a”: []}", "line 1 has a quotation mark", true),
        ("{\"a\": [None]}", "line 1 has a word of Python's", true),
        ("{\"a\": [-Infinity]}", "line 1 has NaN or Infinity", false),
        ("{\"a\": [],}", "trailing comma", false),
    ] {
        let workspace = Workspace::new().file("given.json", text);
        let settings = (in_settings && cfg!(feature = "mcp")).then_some("--mcp-config=given.json");
        for option in ["--mock-tools=given.json", &format!("--input=x={text}")].into_iter().chain(settings) {
            let done = workspace.run_with("print('ran')", &[option]).exits(2);
            assert!(done.stderr.contains(cause) && done.stdout.is_empty(), "{option} {text}: {done}");
        }
    }
}
