use serde_json::{Value, json};

use super::{CONFIG, assert_says, run, unguarded};
use crate::support::{Workspace, repository};

const ANY_TOOL: &str = "[[allow]]\ncapability = 'tool.invoke'\n";

fn fake() -> Value {
    json!({"command": "python3", "args": [repository().join("tests/mcp/fake_server.py")], "env": {"OWN_TOKEN": "${GIVEN:-x}"}})
}

#[test]
fn every_page_of_tools_is_callable_and_results_keep_their_kind() {
    let script = "print(tools.my_server.get_sum(1, b=2), tool_call('my-server.get-sum', {'a': 0, 'b': 0}))
print(repr(tools.my_server.read()), tools.my_server.picture()[0]['mimeType'], tools.my_server.variables())
for tool in (tools.my_server.fail, tools.my_server.die, tools.my_server.note):
    try:
        print(tool())
    except ToolError as error:
        print(error)";
    let done =
        run(&unguarded().env("HOST_TOKEN", "x"), &json!({"mcpServers": {"my-server": fake()}}), script)
            .exits(0);
    insta::assert_snapshot!(done.stdout, @r#"
    {'total': 3} {'total': 0}
    '{"looks": "like JSON"}' image/png OWN_TOKEN
    no such issue
    server my-server: the connection failed or closed before an answer came; the call may still have had its effect
    noted
    "#);
    assert_says(&done.stderr, "\"bad..name\" is left out");
}

#[test]
fn a_server_that_hangs_or_never_starts_holds_up_nothing_else() {
    let servers = json!({"mcpServers": {
        "absent": {"command": "no-such-program"},
        "mute": {"command": "sleep", "args": ["60"], "timeout": 0.1},
        "fake": fake(),
    }});
    let ws = Workspace::new().policy(&format!("{ANY_TOOL}[limits]\ntool_time = '100ms'"));
    let done = run(&ws, &servers, "tools.fake.hang()").exits(1);
    for words in ["\"absent\" did not start", "\"mute\" did not start", "ToolError"] {
        assert_says(&done.stderr, words);
    }
}

#[test]
fn annotations_count_only_where_the_policy_trusts_them() {
    let servers = json!({"mcpServers": {"fake": fake()}});
    let (wary, trusting) = (
        Workspace::new().policy(ANY_TOOL),
        Workspace::new().policy(&format!("{ANY_TOOL}trust_read_only_hint = true")),
    );
    run(&wary, &servers, "tools.fake.read()\ntools.fake.read()").exits(3);
    run(&trusting, &servers, "tools.fake.read()\ntools.fake.read()").exits(0);
    run(&trusting, &servers, "tools.fake.read()\ntools.fake.note()").exits(3);
}

#[test]
fn check_and_prompt_know_the_tools() {
    let ws = unguarded().file(CONFIG, json!({"mcpServers": {"fake": fake()}}).to_string());
    assert_says(&ws.tidegate(&["prompt", "--mcp-config", CONFIG]).exits(0).stdout, "Adds two numbers.");
    assert_says(
        &ws.tidegate(&["check", "-c", "tools.fake.note()", "--mcp-config", CONFIG]).exits(0).stdout,
        "fake.note",
    );
}

#[test]
fn the_file_is_closed_to_scripts() {
    let ws = Workspace::new().policy("[[allow]]\ncapability = ['fs.read', 'fs.write']");
    for script in ["write_file('servers.json', '')", "read_file('servers.json')"] {
        assert_says(&run(&ws, &json!({"mcpServers": {}}), script).exits(3).stderr, "floor");
    }
}

#[test]
fn a_bad_file_runs_nothing_and_a_bad_entry_says_what_to_write() {
    assert_says(&run(&Workspace::new(), &json!({"tools": {}}), "1").exits(2).stderr, "mcpServers");
    for (config, words) in [
        (json!({"mcpServers": {"a": {}}}), "\"command\""),
        (json!({"mcpServers": {"a..b": {"command": "true"}}}), "dot"),
        (json!({"mcpServers": {"a": {"command": "${NOT_SET_ANYWHERE}"}}}), "NOT_SET_ANYWHERE"),
        (json!({"agents": {"a": {"command": "true", "modle": "x"}}}), "modle"),
    ] {
        assert_says(&run(&Workspace::new(), &config, "1").exits(0).stderr, words);
    }
}
