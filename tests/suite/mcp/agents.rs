use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use super::{assert_says, run};
use crate::boundary::server::{Server, response};
use crate::support::Workspace;

fn workspace() -> Workspace {
    let policy = "[[allow]]\ncapability = 'agent.call'\nread_only = true\n[[allow]]\ncapability = 'fs.write'";
    Workspace::new().policy(policy).env("KEY", "hunter2").env("NO_PROXY", "127.0.0.1")
}

#[test]
fn a_command_gets_json_and_its_answer_is_checked_and_stays_untrusted() {
    let agents = json!({"agents": {
        "echo": {"command": "cat"},
        "prose": {"command": "echo", "args": ["hello"]},
        "slow": {"command": "sleep", "args": ["60"], "timeout": 0.1},
    }});
    let ws = workspace();
    let done = run(&ws, &agents, "print(agents.echo(text='x')['payload'])\nwrite_file('a', '')").exits(3);
    assert_eq!(done.stdout, "{'text': 'x'}\n");
    for (call, words) in [
        ("agent_call('echo', 1, schema={'type': 'string'})", "schema"),
        ("agents.prose()", "not JSON"),
        ("agents.slow()", "timed out"),
    ] {
        assert_says(&run(&ws, &agents, call).exits(1).stderr, words);
    }
}

#[test]
fn an_endpoint_is_retried_and_its_key_is_never_seen() {
    let calls = AtomicUsize::new(0);
    let server = Server::start(move |_, request| match calls.fetch_add(1, Ordering::Relaxed) {
        0 => response("429 Too Many Requests\r\nRetry-After: 0", ""),
        _ if request.contains("down") => response("503 Service Unavailable\r\nRetry-After: 0", ""),
        _ => response(
            "200 OK",
            json!({"choices": [{"message": {"content": "```json\n{\"k\": \"hunter2\"}\n```"}}]}).to_string(),
        ),
    });
    let agents = json!({"agents": {"reader": {"url": format!("{}/v1", server.origin), "model": "small", "key": "${KEY}"}}});
    let ws = workspace();
    let done =
        run(&ws, &agents, "print(agent_call('reader', 'some text', schema={'type': 'object'}))").exits(0);
    assert_eq!(done.stdout, "{'k': '[secret]'}\n");
    for words in ["POST /v1/chat/completions", "Bearer hunter2", "\"json_schema\"", "some text"] {
        assert_says(&server.received()[1], words);
    }
    assert_says(&run(&ws, &agents, "agent_call('reader', 'down')").exits(1).stderr, "503");
    assert_eq!(server.received().len(), 2 + 4);
}

#[test]
fn a_program_starts_beside_its_settings_and_one_that_scripts_could_write_is_warned_of() {
    let ws = workspace().file("../host/answer.sh", "echo 1").file("answer.sh", "echo 2");
    let ask = |agent: serde_json::Value| {
        ws.write("../host/agents.json", json!({"agents": {"local": agent}}).to_string());
        ws.run_with("print(agents.local())", &["--mcp-config", "../host/agents.json"]).exits(0)
    };
    let apart = ask(json!({"command": "sh", "args": ["answer.sh"]}));
    assert_eq!((apart.stdout.as_str(), apart.stderr.as_str()), ("1\n", ""));
    for agent in [
        json!({"command": "sh", "args": ["-c", "echo 2"], "cwd": "../ws"}),
        json!({"command": "sh", "args": [ws.path("answer.sh")]}),
    ] {
        assert_says(&ask(agent).stderr, "outside the sandbox");
    }
}

#[test]
fn each_kind_of_reply_is_understood_or_named() {
    let server = Server::start(|_, request| {
        let asked: serde_json::Value = serde_json::from_str(request.rsplit("\r\n").next().unwrap()).unwrap();
        let said =
            |message, reason: &str| json!({"choices": [{"message": message, "finish_reason": reason}]});
        let content = |content| said(json!({"content": content}), "stop");
        let reply = match asked["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap() {
            "busy" => return response("429 Too Many Requests\r\nRetry-After: 3600", ""),
            "picky" if !asked["response_format"].is_null() => return response("400 Bad Request", ""),
            "picky" => content(json!("bug")),
            "held" if asked["response_format"]["json_schema"]["schema"]["type"] == "object" => {
                content(json!(r#"{"answer": "bug"}"#))
            }
            "parts" => content(
                json!([{"type": "thinking", "text": "hm"}, {"type": "text", "text": "I run on "}, {"type": "text", "text": "ollama"}]),
            ),
            "refusal" => said(json!({"content": null, "refusal": "I can't."}), "stop"),
            "filtered" => said(json!({"content": "Half"}), "content_filter"),
            "long" => said(json!({"content": "Half"}), "length"),
            _ => json!({"error": {"message": "out of credit"}}),
        };
        response("200 OK", reply.to_string())
    });
    let agents = json!({"agents": {"a": {"url": server.origin, "model": "small", "key": "ollama"}}});
    let script = "for how in 'picky held parts refusal filtered long error busy'.split():
    try:
        print(agent_call('a', how, schema={'enum': ['bug', 'question']} if how in ('picky', 'held') else None))
    except ToolError as error:
        print(error)";
    insta::assert_snapshot!(run(&workspace(), &agents, script).exits(0).stdout, @r"
    bug
    bug
    I run on ollama
    agent a: the model refused: I can't.
    agent a: the endpoint stopped the model's answer (content_filter)
    agent a: the model's answer was cut short; ask for less
    agent a: the endpoint reported an error: out of credit
    agent a: the endpoint answered 429 Too Many Requests, and says to retry after 3600s
    ");
}
