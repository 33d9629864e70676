//! Secrets reach no sink, and no screen.

use serde_json::json;
use tidegate::{CapabilityDecision, CapabilityRequest, Report, RunOptions, Status, Terms};

use super::{TOKEN, on, scene};
use crate::gate::{anything, error, output};

#[track_caller]
fn assert_hidden(report: &Report, script: &str) {
    let everything = format!(
        "{report:?} {} {} {:?}",
        json!(report),
        report.render(1 << 20),
        report.error().map(ToString::to_string)
    );
    assert!(!everything.to_lowercase().contains(&TOKEN[..7]), "{script}: {everything}");
}

#[test]
fn no_sink_takes_one_and_no_refusal_repeats_it() {
    let (_folder, builder) = scene();
    let runtime = builder.policy(anything).build().unwrap();
    for call in [
        "send(a=[{'b': s[:9]}])",
        "send(**{s: 1})",
        "tool_call(s, {})",
        "getattr(tools, s)()",
        "agent_call('a', s)",
        "agent_call('a', {}, {'title': s})",
        "syscall('sys.v1.memory.put', {'key': 'k', 'value': s})",
        "write_file('a.txt', s.upper())",
        "read_file(s)",
        "make_dir(s)",
        "rename_file('a.txt', s)",
        "make_dir('d', exist_ok=s == 'guess')",
        "memory_put(s, 1)",
        "memory_put('k', len(s))",
        "subprocess_run(['echo', s])",
        "subprocess_run(['cat'], input=s)",
        "open('a.txt', 'w').write(s)",
        "import asyncio\nasync def go():\n    await asyncio.gather(send(a=s))\nasyncio.run(go())",
    ] {
        let report = runtime.run(format!("s = read_file('.env')\n{call}"));
        assert_eq!(report.status(), Status::Denied, "{call}: {:?}", report.error());
        assert!(error(&report).contains("secret from file .env (line 1)"), "{call}: {}", error(&report));
        assert_hidden(&report, call);
    }
}

#[test]
fn an_accepted_one_is_sent_but_not_recorded() {
    let (_folder, builder) = scene();
    let runtime = builder.policy(on(Terms::new().accepts_secret(["token"]))).build().unwrap();
    let report = runtime.run(format!(
        "reply = send(token=env_get('TOKEN'))\nif len(reply['token']) == {}:\n    print('arrived', reply)",
        TOKEN.len()
    ));
    assert_eq!(output(&report), "arrived [secret]\n");
    assert_hidden(&report, "send");
}

#[test]
fn a_policys_reason_cannot_quote_one() {
    let policy = |request: &CapabilityRequest<'_>| match request.argument("a") {
        Some(argument) => CapabilityDecision::deny(format!("{} is no good", argument.value())),
        None => anything(request),
    };
    let (_folder, builder) = scene();
    let report = builder.policy(policy).build().unwrap().run("send(a=env_get('TOKEN'))");
    assert!(error(&report).ends_with("\"[secret]\" is no good"));
}

#[test]
fn nothing_that_a_run_shows_holds_one() {
    let (_folder, builder) = scene();
    let runtime = builder.policy(anything).build().unwrap();
    for showing in [
        "print([s], {s: 1}, f'{s!r:>40}', s.encode(), sep=s, end=s)",
        "import sys\nsys.stdout.write(s)\nsys.stderr.write(s)",
        "import sys\nsys.exit(s)",
        "import logging\nlogging.error('%s', s)",
        "import pprint\npprint.pprint({'a': s})",
        "{s: 1}",
        "{1: s}",
        "{s}",
        "{}[s]",
        "getattr(1, s)",
        "assert False, s",
        "class Box:\n    def __repr__(self):\n        return s\n[Box()]",
        "class Oops(Exception):\n    def __str__(self):\n        return s\nraise Oops()",
        "class Oops(Exception):\n    pass\nOops.__name__ = s\nraise Oops()",
        "def f():\n    1 / 0\nf.__name__ = s\nf()",
        "try:\n    int(s)\nexcept ValueError as cause:\n    raise KeyError('clean') from cause",
        "error = ValueError('clean')\nerror.args = (s,)\nraise error",
        "(lambda: 0)(**{s: 1})",
        "(lambda **named: print(list(named)))(**{s: 1})",
        "def f():\n    pass\nsetattr(f, s, 1)\nprint(dir(f))",
        "print(dir(type('T', (), {s: 1})), type(s, (), {}))",
        "def outer():\n    yield from s\nfor c in outer():\n    print(c, end='')",
        "class Box:\n    pass\nbox = Box()\nsetattr(box, s, 1)\nprint(vars(box), dir(box))",
        "await 0\ngetattr(tools, s)()\nNone",
        "fence(s)",
    ] {
        assert_hidden(&runtime.session().run(format!("s = read_file('.env')\n{showing}")), showing);
    }
}

#[test]
fn only_the_secret_part_of_a_value_is_replaced() {
    let (_folder, builder) = scene();
    let report = builder
        .policy(anything)
        .build()
        .unwrap()
        .run("{'user': 'ada', 'keys': [1, env_get('TOKEN')], 'tags': {2}}");
    assert_eq!(json!(report.value()), json!({"user": "ada", "keys": [1, "[secret]"], "tags": "{2}"}));
    let (_folder, builder) = scene();
    let report = builder
        .policy(anything)
        .build()
        .unwrap()
        .run("from pathlib import Path\n[1, Path('a'), Path(env_get('TOKEN'))]");
    assert_eq!(json!(report.value()), json!([1, "PosixPath('a')", "[secret]"]));
}

#[test]
fn a_steered_author_sees_nothing_more_once_a_secret_is_read() {
    let (_folder, builder) = scene();
    let runtime = builder.policy(anything).build().unwrap();
    let copy = "print('before')
copied = ''
for c in read_file('.env'):
    for code in range(128):
        if chr(code) == c:
            copied += chr(code)
            print(chr(code))
";
    for ending in [
        "copied",
        "raise ValueError(copied)",
        "read_file(copied)",
        "send(**{copied: 1})",
        "tool_call(copied)",
        "env_get(copied)",
    ] {
        let report = runtime.run_with(format!("{copy}{ending}"), RunOptions::new().author("untrusted"));
        assert_eq!(report.output(), "before\n[secret]");
        assert_hidden(&report, ending);
    }
}

#[test]
fn an_error_whose_class_is_named_after_a_secret_does_not_show_it() {
    let (_folder, builder) = scene();
    let runtime = builder.policy(anything).build().unwrap();
    for raised in ["E", "E()", "E('x')", "ValueError() from E()"] {
        let script = format!("E = type(s, (Exception,), {{}})\nraise {raised}");
        let secret = tidegate::Labelled::new(TOKEN).label("secret");
        let report = runtime.run_with(script.as_str(), RunOptions::new().labelled_input("s", secret));
        assert_eq!(report.status(), Status::Failed);
        assert_hidden(&report, &script);
    }
}
