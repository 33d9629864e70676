//! Only plain data crosses the boundary, within the limits.

use tidegate::{DenyAll, Limit, Limits, Report, Tool};

use super::{error, open_runtime, output};

fn limit(report: &Report) -> Option<Limit> {
    report.error().and_then(|error| error.limit())
}

#[test]
fn plain_data_comes_back_as_a_copy() {
    let script = "sent = [None, True, 2 ** 70, -1.5, 'é', b'\\xff', (1,), {'a': {}}]
memory_put('k', sent)
sent.clear()
print(memory_get('k'), memory_get('absent', sent) is sent, echo(d={1: 2, None: 3}))";
    assert_eq!(
        output(&open_runtime().build().unwrap().run(script)),
        "[None, True, 1180591620717411303424, -1.5, 'é', b'\\xff', [1], {'a': {}}] True {'d': {'1': 2, 'null': 3}}\n"
    );
}

#[test]
fn anything_else_is_refused_before_the_policy_with_advice() {
    let runtime = open_runtime().build().unwrap();
    for (script, advice) in [
        ("echo(a={1})", "sorted("),
        ("import datetime\necho(a=[datetime.date(2024, 1, 2)])", ".isoformat()"),
        ("echo(a=print)", "convert it first"),
        ("echo(a={1: 'x', '1': 'y'})", "distinct str keys"),
        ("memory_put('k', {1: 2})", "str keys"),
        ("a = []\na.append(a)\necho(a=a)", "RecursionError"),
        ("write_file('a', {})", "json.dumps()"),
        ("subprocess_run('ls -l')", "there is no shell"),
        ("http_get('file:///a')", "http or https"),
        ("http_get('https://a.example', headers={'A': 'b\\r\\nC: d'})", "one line"),
    ] {
        let report = runtime.run(script);
        assert!(error(&report).contains(advice), "{script}: {}", error(&report));
        assert!(report.requests().is_empty(), "{script}");
    }
}

#[test]
fn size_is_limited_in_both_directions_and_shared_structure_counts_in_full() {
    let mut limits = Limits::default();
    limits.value_size = 10_000;
    let runtime =
        open_runtime().limits(limits).tool(Tool::new("big", |_| Ok("x".repeat(20_000)))).build().unwrap();
    for script in ["echo(a='x' * 20_000)", "big()", "a = []\nfor _ in range(60):\n    a = [a, a]\necho(a=a)"]
    {
        let guarded =
            format!("try:\n    {}\nexcept BaseException:\n    pass", script.replace('\n', "\n    "));
        assert_eq!(limit(&runtime.run(guarded)), Some(Limit::ValueSize), "{script}");
    }
}

#[test]
fn refused_and_unawaited_calls_count_towards_the_limit() {
    let mut limits = Limits::default();
    limits.calls = 50;
    let runtime = open_runtime().policy(DenyAll).limits(limits).build().unwrap();
    let report =
        runtime.run("while True:\n    try:\n        echo()\n    except BaseException:\n        pass");
    assert_eq!((limit(&report), report.requests().len()), (Some(Limit::Calls), 50));
    assert_eq!(limit(&runtime.run("await 0\nwhile True:\n    echo()")), Some(Limit::Calls));
}

#[test]
fn a_large_result_waits_for_garbage_to_be_collected_and_is_fetched_once() {
    let mut limits = Limits::default();
    limits.memory = 8 << 20;
    let runtime =
        open_runtime().limits(limits).tool(Tool::new("big", |_| Ok("x".repeat(3 << 20)))).build().unwrap();
    let report = runtime.run("for _ in range(6):\n    page = big()\nprint(len(page))");
    assert_eq!((output(&report), report.requests().len()), ("3145728\n", 6));
}
