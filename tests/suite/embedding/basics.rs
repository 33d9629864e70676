use std::collections::BTreeMap;

use serde_json::json;
use tidegate::{
    Capability, CapabilityDecision, CapabilityRequest, Data, DenyAll, DenyList, Labelled, RunOptions,
    Runtime, Script, Session, Status, Tool, Verdict,
};

use super::{Log, assert_says, ended, open_to_tools, printed, under};

#[test]
fn the_main_types_cross_threads() {
    fn shared<T: Send + Sync + 'static>() {}
    shared::<Runtime>();
    shared::<Script>();
    shared::<Session>();
    shared::<RunOptions>();
    shared::<tidegate::Report>();
}

#[test]
fn a_script_compiled_once_runs_on_many_threads() {
    let runtime = Runtime::builder().build().unwrap();
    let script = runtime.compile("sum(range(n))").unwrap();
    std::thread::scope(|scope| {
        for n in 1..=4 {
            let (runtime, script) = (&runtime, &script);
            scope.spawn(move || {
                let report = runtime.run_with(script, RunOptions::new().input("n", n));
                assert_eq!(report.value_as::<i64>().unwrap(), n * (n - 1) / 2);
            });
        }
    });
}

#[test]
fn a_syntax_error_is_an_error_to_compile_and_a_report_to_run() {
    let runtime = Runtime::builder().build().unwrap();
    let error = runtime.compile("x = 1\ny = (").unwrap_err();
    assert_eq!((error.kind(), error.line()), ("SyntaxError", Some(2)));
    assert_eq!(ended(runtime.run("x = 1\ny = ("), Status::Failed).error(), Some(&error));
}

#[test]
fn inputs_and_values_convert_through_serde() {
    let options = RunOptions::new()
        .input("big", u128::MAX)
        .input("pair", (1.5, Some('é'), None::<u8>))
        .input("table", BTreeMap::from([(2, "two")]))
        .input("outcome", Ok::<_, ()>([true]))
        .labelled_input("raw", Labelled::new(b"\x00\xff".to_vec()));
    let report = Runtime::builder()
        .build()
        .unwrap()
        .run_with("print(big, pair, table, outcome, raw)\n{'b': 1, 'a': raw}", options);
    assert_eq!(report.value(), &Data::map([("b", Data::Int(1)), ("a", Data::Bytes(vec![0, 255]))]));
    assert_eq!(
        printed(report),
        "340282366920938463463374607431768211455 [1.5, 'é', None] {'2': 'two'} {'Ok': [True]} b'\\x00\\xff'\n"
    );
}

#[test]
fn an_input_that_is_not_plain_data_runs_nothing() {
    let options = RunOptions::new().input("grid", BTreeMap::from([((0, 0), 1)]));
    let report = ended(Runtime::builder().build().unwrap().run_with("print('ran')", options), Status::Failed);
    assert_eq!((report.output(), report.error().unwrap().kind()), ("", "InputError"));
}

#[test]
fn the_report_has_the_documented_json() {
    let runtime = under("[[allow]]\ncapability = 'tool.invoke'")
        .mock_tools(r#"{"fetch": [{"result": "page"}]}"#)
        .unwrap();
    let report = runtime.build().unwrap().run("print(fetch())\nmemory_get('k')");
    let mut report = serde_json::to_value(report).unwrap();
    assert_eq!(report["run_id"].take().as_str().unwrap().len(), 16);
    insta::assert_snapshot!(serde_json::to_string_pretty(&report).unwrap());
}

#[test]
fn output_arrives_while_the_script_runs() {
    let log = Log::default();
    let (out, err) = (log.clone(), log.clone());
    let options = RunOptions::new()
        .on_output(move |text| out.add(text))
        .on_stderr(move |text| err.add(text.to_uppercase()));
    let script = "import sys\nprint('a')\nmark()\nprint('b', file=sys.stderr)";
    let report = open_to_tools().tool(log.tool("mark")).build().unwrap().run_with(script, options);
    assert_eq!(log.entries().concat(), "a\nmarkB\n");
    assert_eq!((report.output(), report.stderr()), ("a\n", "b\n"));
}

#[test]
fn the_default_policy_grants_only_the_clock_and_entropy() {
    let script = "import random, time\nprint(time.time() > 1e9, random.random() < 1)\nmemory_keys()";
    assert_eq!(
        ended(Runtime::builder().build().unwrap().run(script), Status::Denied).output(),
        "True True\n"
    );
    let report = ended(Runtime::builder().policy(DenyAll).build().unwrap().run(script), Status::Denied);
    assert_eq!(report.output(), "");
}

#[test]
fn a_closure_is_a_policy_and_sees_the_arguments() {
    let policy = |request: &CapabilityRequest<'_>| match request.argument("to") {
        Some(to) if to.value().as_str() == Some("me") => CapabilityDecision::allow().with_labels([""; 0]),
        _ => CapabilityDecision::deny("only to me"),
    };
    let log = Log::default();
    let runtime = Runtime::builder().policy(policy).tool(log.tool("send")).build().unwrap();
    let report = ended(runtime.run("send(to='me')\nsend(to='you')"), Status::Denied);
    assert_eq!(log.entries(), ["send me"]);
    let decisions: Vec<_> =
        report.requests().iter().map(|request| (request.decision(), request.line())).collect();
    assert_eq!(decisions, [(Verdict::Allow, 1), (Verdict::Deny, 2)]);
}

#[test]
fn the_strictest_layer_wins_and_floors_come_first() {
    let rules = "[[allow]]\ncapability = ['memory.read', 'memory.write']";
    let floor =
        |request: &CapabilityRequest<'_>| (request.target() == "root").then(|| "not that key".to_owned());
    let runtime = under(rules).policy(DenyList::new([Capability::MemoryWrite])).floor(floor).build().unwrap();
    assert_eq!(printed(runtime.run("print(memory_has('k'))")), "False\n");
    assert_says(ended(runtime.run("memory_put('k', 1)"), Status::Denied).error().unwrap(), "never allows");
    assert_says(ended(runtime.run("memory_has('root')"), Status::Denied).error().unwrap(), "not that key");
}

#[test]
fn a_guard_that_is_off_is_stamped_on_the_report() {
    let report = under("[guard]\nescalation = 'off'").build().unwrap().run("1");
    assert_eq!(serde_json::to_value(report).unwrap()["unprotected"], json!(["the escalation guard is off"]));
}

#[test]
fn bad_registrations_are_refused() {
    let tool = |name| Tool::new(name, |_| Ok(()));
    let refusal = |builder: tidegate::RuntimeBuilder| builder.build().unwrap_err();
    for name in ["print", "read_file", "open", "tools"] {
        assert_says(refusal(Runtime::builder().tool(tool(name))), "builtin");
    }
    assert_says(
        refusal(Runtime::builder().syscall(tool("sys.v1.memory.get"), Capability::MemoryRead)),
        "builtin",
    );
    assert_says(refusal(Runtime::builder().agent(tool("a")).agent(tool("a"))), "twice");
    assert_says(refusal(Runtime::builder().tool(tool("a..b"))), "dot");
    assert_says(refusal(Runtime::builder().tool(tool("a").input_schema(3))), "JSON object");
}

#[test]
fn a_protected_file_cannot_be_written() {
    let folder = tempfile::tempdir().unwrap();
    let builder = under("[[allow]]\ncapability = 'fs.write'").workspace(folder.path());
    let runtime = builder.hide(folder.path().join("servers.json")).build().unwrap();
    let _ =
        ended(runtime.run("write_file('other.json', '')\nwrite_file('servers.json', '')"), Status::Denied);
    assert!(folder.path().join("other.json").exists() && !folder.path().join("servers.json").exists());
}
