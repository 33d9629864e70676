//! Who may do what, and whose session a script runs in.

use serde_json::json;

use super::http::Message;
use super::process::{Process, answer, from, keyed, mcp, script, tool};
use super::{assert_says, ledger, principal, team};
use crate::support::Workspace;

#[test]
fn every_path_needs_a_token_and_its_role() {
    let ws = team("").state();
    let service = Process::start(&ws);
    let run = service.ask("bot", "tools.desk.ship(id='a')");
    let (page, api) = (format!("/runs/{run}"), format!("/api/runs/{run}"));
    let paths = ["/", "/runs", &page, "/api/questions", "/api/runs", &api, "/metrics"];
    let statuses = |who| paths.map(|path| service.get(who, path).status());
    assert_eq!(paths.map(|path| Message::request("GET", path).send(service.port).status()), [401; 7]);
    assert_eq!(statuses("nobody"), [401; 7]);
    assert_eq!(statuses("bot"), [403; 7]);
    assert_eq!(statuses("ada"), [200, 403, 200, 200, 403, 200, 403]);
    assert_eq!(statuses("ines"), [200, 200, 200, 200, 200, 200, 403]);
    assert_eq!(statuses("prom"), [403, 403, 403, 403, 403, 403, 200]);
    let sent = ["nobody", "ada", "ines", "prom"]
        .map(|who| script(who, "tools.desk.note(id='b')").send(service.port).status());
    assert_eq!(sent, [401, 403, 403, 403]);
    assert_eq!(script("nobody", "1").send(service.port).header("www-authenticate"), Some("Bearer"));
    assert!(ledger(&ws, "north").is_empty());
    for probe in ["/healthz", "/readyz"] {
        Message::request("GET", probe).with("host", "pod-7").send(service.port).is(200);
    }

    // An approver sees only the runs that asked something.
    service.run("bot", "1");
    let listed = service.get("ines", "/api/runs?status=completed&session=bot").json();
    let quiet = format!("/api/runs/{}", listed["runs"][0]["run_id"].as_str().unwrap());
    assert_eq!(["ines", "ada"].map(|who| service.get(who, &quiet).status()), [200, 404]);
    assert_says(&service.get("ines", "/api/runs?colour=red").is(400).body, "the filters are");
    assert_says(&service.get("ines", "/api/runs?since=today").is(400).body, "`since` must be a time");
    service.get("ines", "/api/runs?after=nonsense").is(400);
}

#[test]
fn another_host_name_or_origin_is_refused() {
    let ws = team("url = 'https://gate.acme.example'").state();
    let service = Process::start(&ws);
    let status = |name, value| script("bot", "1").with(name, value).send(service.port).status();
    let hosts = ["gate.acme.example", "localhost:1", "other.example", "gate.acme.example.other.example"];
    assert_eq!(hosts.map(|host| status("host", host)), [200, 200, 403, 403]);
    let origins = ["https://gate.acme.example", "http://gate.acme.example", "https://other.example", "null"];
    assert_eq!(origins.map(|origin| status("origin", origin)), [200, 403, 403, 403]);
    assert_says(&service.run("bot", "tools.desk.ship(id='a')"), "https://gate.acme.example/runs/");
}

#[test]
fn a_session_is_its_principals_and_only_a_header_names_it() {
    let ws = team("[limits]\nopen_sessions = 1").state();
    let (one, other) = (Process::start(&ws), Process::start(&ws));
    let named = |who, name, code| one.call(script(who, code).with("tidegate-session", name));
    assert_says(&one.run("bot", "total = 40\nprint(tools.desk.inbox(id='1'))"), "a letter to north");
    assert_says(&other.run("bot", "total + 2"), "\n42\n");
    let afresh = tool(
        "bot",
        "run_script",
        &json!({"code": "tools.desk.mail(id='steered')", "fresh": true}),
        &json!({}),
    );
    assert_says(&other.call(afresh), "PermissionError");
    let renaming = tool("bot", "run_script", &json!({"code": "1", "session": "new"}), &json!({}));
    assert_says(&one.call(renaming), "unknown field `session`");

    named("bot", "chat", "x = 1\ntools.desk.mail(id='clean')");
    for (who, name) in [("ben", "chat"), ("ben", "../bot/chat"), ("far-bot", "chat"), ("bot", "Chat")] {
        assert_says(&named(who, name, "x"), "NameError");
    }
    assert_says(&one.get("prom", "/metrics").body, "tidegate_open_sessions 1\n");
    assert_says(&named("bot", "chat", "x + 122"), "123");
    assert_eq!(ledger(&ws, "north"), ["mail clean"]);
    for name in ["", &"n".repeat(129), "é"] {
        script("bot", "1").with("tidegate-session", name).send(one.port).is(400);
    }
    script("bot", "1").with("tidegate-session", "a").with("tidegate-session", "b").send(one.port).is(400);
}

#[test]
fn nothing_is_seen_across_tenants_or_sessions() {
    let ws = team("").state();
    let service = Process::start(&ws);
    service.run("bot", "memory_put('plan', 'ours')");
    assert_says(&service.run("ben", "print(memory_get('plan'))"), "ours");
    assert_says(&service.run("far-bot", "print(memory_get('plan'))"), "None");
    for who in ["bot", "bot", "ben", "far-bot"] {
        service.call(keyed(who, "tools.desk.note(id='n')", "call-1"));
    }
    assert_eq!((ledger(&ws, "north").len(), ledger(&ws, "south").len()), (2, 1));

    let run = service.ask("bot", "tools.desk.ship(id='a')");
    for who in ["ben", "far-bot"] {
        assert_says(&service.result(who, &run), "there is no run");
    }
    service.get("zed", &format!("/api/runs/{run}")).is(404);
    service.get("zed", &format!("/runs/{run}")).is(404);
    answer("zed", &run, &service.question(&run), "approve").send(service.port).is(404);
    assert_eq!(service.get("zed", "/api/questions").json()["questions"], json!([]));
    let runs = service.get("zed", "/api/runs").json();
    assert_eq!(
        runs["runs"].as_array().unwrap().iter().map(|run| &run["session"]).collect::<Vec<_>>(),
        ["far-bot"; 2]
    );
}

#[test]
fn each_agent_has_its_policy_over_the_commands_and_its_tenants_files() {
    let settings = [
        "version = 1\n[tenant.a]\nworkspace = '.'\n[tenant.b]\nmcp_config = 'b.json'\n".to_owned(),
        principal("reader", "a", &["agent"]) + "policy = 'reader.toml'\n",
        principal("steered", "a", &["agent"]) + "policy = ['reader.toml']\nauthor = ['untrusted']\n",
        principal("idle", "a", &["agent"]),
        principal("roofless", "b", &["agent"]) + "policy = 'reader.toml'\n",
    ];
    let reads = "version = 1\n[[allow]]\ncapability = 'fs.read'\n[[allow]]\ncapability = 'fs.write'\n";
    let ws = Workspace::new().state().policy("[[deny]]\ncapability = 'fs.read'\ntarget = 'ws/pay.txt'");
    let ws = ws
        .file("../service.toml", settings.concat())
        .file("../reader.toml", reads)
        .file(
            "../b.json",
            r#"{"mcpServers": {"x": {"command": "x", "disabled": true, "envFile": "b.vars"}}}"#,
        )
        .file("../b.vars", "TOKEN=1")
        .file("a.txt", "open")
        .file("pay.txt", "shut");
    let service = Process::start(&ws);
    assert_says(&service.run("steered", "write_file('ws/b.txt', '')"), "PermissionError");
    service.run("reader", "write_file('ws/c.txt', '')");
    assert_eq!((ws.read("b.txt"), ws.read("c.txt")), (None, Some(String::new())));
    assert_says(&service.run("reader", "print(read_file('ws/a.txt'))"), "open");
    for file in ["ws/pay.txt", "service.toml", "reader.toml", "state/key", "b.vars"] {
        assert_says(&service.run("reader", &format!("read_file('{file}')")), "PermissionError");
    }
    assert_says(&service.run("idle", "read_file('ws/a.txt')"), "PermissionError");
    assert_says(&service.run("roofless", "read_file('a.txt')"), "workspace");

    ws.write("../reader.toml", "version = 1\n");
    assert_says(&service.run("reader", "read_file('ws/a.txt')"), "PermissionError");
}

#[test]
fn the_users_words_come_from_the_client() {
    let rule = "[[allow]]\ncapability = 'tool.invoke'\ntarget = 'desk.mail'\nargs.id = { in = ['user'] }";
    let ws = team("").state().policy(rule);
    let service = Process::start(&ws);
    for (to, said) in [("a@acme.example", "hello"), ("b@acme.example", "write to b@acme.example")] {
        let code = json!({"code": format!("tools.desk.mail(id='{to}')")});
        service.call(tool("bot", "run_script", &code, &json!({"tidegate/user_said": said})));
    }
    assert_eq!(ledger(&ws, "north"), ["mail b@acme.example"]);
    assert_says(&mcp("bot", "tools/list", &json!({})).send(service.port).body, "desk (1)");
    assert_eq!(
        from("bot", "GET", "/api/me").send(service.port).json(),
        json!({"name": "bot", "tenant": "north", "roles": ["agent"]})
    );
}
