//! Settings files as MCP clients save them.

use serde_json::json;

use super::{assert_says, odd, run, unguarded};

#[test]
fn an_editors_file_loads_with_its_comments_and_variables() {
    let text = "\u{feff}// Mine.\r\n{\r\n\t\"inputs\": [{\"id\": \"api-key\"}, {\"id\": \"region\", \"default\": \"eu\"}],
        /* Both kinds. */ \"agents\": {\"where\": {\"command\": \"sh\", \"args\": [\"-c\", \"ls -d ws >&2; echo 1\"]}},
        \"servers\": {\"s\": {\"type\": \"stdio\", \"command\": \"sh\", \"envFile\": \"${workspaceFolder}/vars\",
            \"args\": [\"-c\", \"echo $A $B $C ${workspaceFolderBasename} ${input:api-key} ${input:region} ${env:WHO} >&2\",],
            \"env\": {\"B\": 2, \"C\": null},},},}";
    let ws =
        unguarded().file("../.vscode/mcp.json", text).file("vars", "# Keys.\r\nA=\"one\"\r\nB=1\r\nC=1\r\n");
    let ws = ws.env("TIDEGATE_INPUT_API_KEY", "k").env("WHO", "ann");
    let options = ["--mcp-config", "../.vscode/mcp.json", "--allow", "fs.read", "--allow", "agent.call"];
    let done = ws.run_with("agents.where()\nread_file('vars')", &options).exits(3);
    for words in ["one 2 ws k eu ann\n", "\nws\n", "floor"] {
        assert_says(&done.stderr, words);
    }
}

#[test]
fn a_bad_or_hung_entry_costs_only_itself() {
    let ws = unguarded();
    let project = ws.path("").canonicalize().unwrap();
    let mut good = odd("plain");
    good["timeout"] = 600_000.into();
    let settings = json!({
        "numStartups": 3,
        "mcpServers": {
            "old": {"type": "sse", "url": "http://127.0.0.1/sse"},
            "typo": {"command": ["npx"]},
            "asks": {"command": "true", "args": ["${input:token}"]},
            "hung": {"command": "sleep", "args": ["900"], "timeout": 900},
            "itself": {"command": "tidegate", "args": ["mcp", "--mcp-config", "servers.json"]},
        },
        "projects": {project.to_str().unwrap(): {"mcpServers": {"acme.docs-server": good}}},
    });
    let done = run(&ws, &settings, "print(tools.acme.docs_server.echo())").exits(0);
    assert_eq!(done.stdout, "done\n");
    for words in
        ["SSE", "\"typo\" is left out", "TIDEGATE_INPUT_TOKEN", "\"hung\" did not start", "Tidegate itself"]
    {
        assert_says(&done.stderr, words);
    }
}

#[test]
fn claude_codes_timeout_is_in_milliseconds() {
    let hung = json!({"mcpServers": {"hung": {"command": "sleep", "args": ["900"], "timeout": 1000}}});
    let ws = unguarded().file(".mcp.json", hung.to_string());
    assert_says(&ws.run_with("tools.hung.go()", &["--mcp-config", ".mcp.json"]).stderr, "within 1s");
}

#[test]
fn no_server_gets_a_name_that_is_anothers() {
    let servers = json!({"mcpServers": {"a": odd("plain"), "a.echo": odd("plain")}});
    let done = run(&unguarded(), &servers, "tools.a.echo.echo()\nprint(tool_list())").exits(0);
    assert_eq!(done.stdout, "['a.echo.echo', 'a.echo.grow', 'a.grow']\n");
    assert_says(&done.stderr, "also covers");
}

#[test]
fn a_server_that_claude_code_has_disabled_for_the_project_is_left_out() {
    let ws = unguarded();
    let project = ws.path("").canonicalize().unwrap();
    let settings = json!({
        "mcpServers": {"a": odd("plain"), "b": odd("plain"), "c": odd("plain")},
        "projects": {
            project.to_str().unwrap(): {"disabledMcpServers": ["b"], "disabledMcpjsonServers": ["c"]},
            "/another": {"disabledMcpServers": ["a"]},
        },
    });
    let done = run(&ws, &settings, "tools.a.echo()\nprint(tool_list())").exits(0);
    assert_eq!(done.stdout, "['a.echo', 'a.grow']\n");
    assert_ne!(run(&ws, &settings, "print(tools.b.echo())").stdout, "done\n");
}

#[test]
fn a_rule_for_a_server_that_has_not_listed_its_tools_is_not_called_idle() {
    let ws = unguarded().policy(
        "[[allow]]\ncapability = 'tool.invoke'\nread_only = true
        [[ask]]\ncapability = 'tool.invoke'\ntarget = ['slow.commit', '*.push', 'slower.commit', 'a.typo']",
    );
    let slow = json!({"command": "sleep", "args": ["900"], "timeout": 900});
    let done = run(&ws, &json!({"mcpServers": {"a": odd("plain"), "slow": slow}}), "tools.a.echo()").exits(0);
    assert_says(&done.stderr, "\"a.typo\" matches no tool");
    assert_says(&done.stderr, "\"slower.commit\" matches no tool");
    assert_eq!(done.stderr.matches("matches no tool").count(), 2, "{}", done.stderr);
}
