use serde_json::json;
use tidegate::Data;

use super::{command, samples};
use crate::embedding::assert_says;
use crate::support::{Done, Workspace, repository};

fn run(script: &str, values: &str) -> Done {
    let server = json!({"command": "python3", "args": [repository().join("tests/mcp/echo_server.py")]});
    let settings = json!({"mcpServers": {"up": server}, "agents": {"echo": {"command": "cat"}}});
    let ws =
        Workspace::new().policy("[[allow]]\ncapability = ['tool.invoke', 'agent.call']\nread_only = true");
    let ws = ws.file("../servers.json", settings.to_string());
    ws.run_with(script, &["--mcp-config", "../servers.json", "--input", &format!("values={values}")])
}

#[test]
fn a_value_passes_a_server_and_an_agent_exactly_or_its_field_is_named() {
    let script = "
for send in (lambda v: tools.up.echo(field=v), lambda v: agents.echo(field=v)['payload']):
    exact = 0
    for value in values + [float('nan'), [b'x']]:
        try:
            got = send(value)['field']
        except ToolError as error:
            assert '`field' in str(error), error
        else:
            assert repr(got) == repr(value), (got, value)
            exact += 1
    assert exact > 20, exact
assert tools.up.echo() == {'large': 10**40 + 1}";
    run(script, &command::json(&Data::List(samples(80, true)))).exits(0);
}

#[test]
fn arguments_bind_as_declared_or_by_name_where_that_is_unclear() {
    let done =
        run("print(tools.up.declared('live', 'backup'))\ntools.up.sorted('live', 'backup')", "[]").exits(1);
    assert_eq!(done.stdout, "{'source': 'live', 'destination': 'backup'}\n");
    assert_says(done.stderr, "pass each by name");
}
