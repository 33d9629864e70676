//! However a tool or an agent is called, it is one request.

use serde_json::json;
use tidegate::{Capability, CapabilityDecision, CapabilityRequest, DenyAll, Status, Tool, ToolError};

use super::{anything, echo, error, open_runtime, output};

#[test]
fn every_spelling_is_the_same_request() {
    let runtime = open_runtime().build().unwrap();
    for script in [
        "tool_call('echo', {'a': 1})",
        "tools.echo(a=1)",
        "tools['echo'](a=1)",
        "tools.echo({'a': 1})",
        "echo(a=1)",
        "from tools import echo as e\ne(a=1)",
        "import tools\ntools.echo(**{'a': 1})",
        "getattr(tools, 'ec' + 'ho')(a=1)",
        "list(map(tool_call, ['echo'], [{'a': 1}]))[0]",
        "import functools\nfunctools.partial(tools.echo, a=1)()",
        "await tools.echo(a=1)",
    ] {
        let report = runtime.run(script);
        assert_eq!(json!(report.value()), json!({"a": 1}), "{script}: {:?}", report.error());
        let [request] = report.requests() else { panic!("{script}: {:?}", report.requests()) };
        assert_eq!(
            (request.builtin(), request.capability(), request.target()),
            ("tool_call", Capability::ToolInvoke, "echo")
        );
    }
}

#[test]
fn agents_take_any_payload() {
    let script =
        "from agents import critic\nprint(agent_call('critic', [1]), agents.critic(text='x'), critic('y'))";
    assert_eq!(output(&open_runtime().build().unwrap().run(script)), "[1] {'text': 'x'} y\n");
}

#[test]
fn names_that_are_not_identifiers_have_a_spelling() {
    let schema = r#"{"type": "object", "properties": {"query": {}, "from": {}, "max-results": {}}}"#;
    let search =
        echo("my-server.web-search").input_schema(serde_json::from_str::<tidegate::Data>(schema).unwrap());
    let runtime = open_runtime().tool(search).build().unwrap();
    let report = runtime.run("print(tools.my_server.web_search('tides', from_=2, max_results=3))");
    assert_eq!(output(&report), "{'query': 'tides', 'from': 2, 'max-results': 3}\n");
    assert_eq!(report.requests()[0].target(), "my-server.web-search");
    let twice = runtime.run("tools.my_server.web_search('a', query='b')");
    assert!(error(&twice).contains("multiple values for argument 'query'"));
    assert!(error(&runtime.run("echo(1, 2)")).contains("pass each by name"));
}

#[test]
fn the_policy_is_asked_before_a_name_is_looked_up() {
    assert_eq!(open_runtime().policy(DenyAll).build().unwrap().run("tools.ecoh()").status(), Status::Denied);
    let runtime = open_runtime().build().unwrap();
    assert_eq!(
        error(&runtime.run("tools.ecoh()")),
        "ToolError: there is no tool named 'ecoh': did you mean 'echo'?"
    );
    assert_eq!(error(&runtime.run("ecoh()")), "NameError: name 'ecoh' is not defined; did you mean 'echo'?");
}

#[test]
fn a_script_cannot_replace_or_remove_a_tool() {
    let runtime = open_runtime().build().unwrap();
    for script in
        ["tools.echo = print", "del tools.echo", "tools['echo'] = print", "setattr(agents, 'critic', 1)"]
    {
        assert_eq!(runtime.run(script).status(), Status::Failed, "{script}");
    }
}

#[test]
fn discovery_asks_for_nothing() {
    let runtime = open_runtime().policy(DenyAll).tool(echo("zap").description("Zaps.")).build().unwrap();
    let report = runtime.run(
        "print(tool_list(), agent_list(), tool_describe('zap')['description'], syscall_list()[0], 'zap' in tools)",
    );
    assert_eq!(output(&report), "['broken', 'echo', 'zap'] ['critic'] Zaps. sys.v1.memory.delete True\n");
    assert!(report.requests().is_empty());
}

#[test]
fn a_syscall_needs_both_capabilities_and_answers_in_an_envelope() {
    let only_syscalls = |request: &CapabilityRequest<'_>| match request.capability() {
        Capability::Network => CapabilityDecision::deny("offline"),
        _ => anything(request),
    };
    let runtime = open_runtime()
        .policy(only_syscalls)
        .syscall(echo("sys.v1.echo"), Capability::ToolInvoke)
        .syscall(echo("sys.v1.ping"), Capability::Network)
        .syscall(Tool::new("sys.v1.fail", |_| Err::<(), _>(ToolError::new("down"))), Capability::ToolInvoke)
        .build()
        .unwrap();
    let report = runtime.run(
        "for name in ['echo', 'fail', 'ecoh', 'memory.put']:
            reply = syscall('sys.v1.' + name, {'key': 'k'})
            print(reply['status'], reply['data'], reply['error'], bool(reply['trace_id']))",
    );
    insta::assert_snapshot!(output(&report), @r#"
    ok {'key': 'k'} None True
    error None down True
    error None there is no syscall named 'sys.v1.ecoh': did you mean 'sys.v1.echo'? True
    error None the payload must be {"key": str, "value": ...} True
    "#);
    assert_eq!(
        error(&runtime.run("syscall('sys.v1.ping')")),
        "PermissionError: network of \"sys.v1.ping\" is denied: offline"
    );
}

#[test]
fn only_the_gates_own_permission_error_is_a_denial() {
    let runtime = open_runtime().policy(DenyAll).build().unwrap();
    assert_eq!(runtime.run("raise PermissionError('mine')").status(), Status::Failed);
    let raised_again = "try:\n    echo()\nexcept OSError as error:\n    kept = error\nraise kept";
    assert_eq!(runtime.run(raised_again).status(), Status::Denied);
}
