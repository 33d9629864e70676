//! Servers on streamable HTTP.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use super::{assert_says, run, unguarded};
use crate::boundary::server::{Server, response};

pub(super) fn message_in(request: &str) -> Value {
    serde_json::from_str(request.rsplit("\r\n").next().unwrap()).unwrap_or_default()
}

/// What a sound server answers. `head` is the start of a further header line, or empty.
pub(super) fn serve(request: &str, head: &str) -> Option<Vec<u8>> {
    let message = message_in(request);
    let result = match message["method"].as_str() {
        None => return response("405 Method Not Allowed", ""),
        _ if message["id"].is_null() => return response("202 Accepted", ""),
        Some("initialize") => json!({
            "protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "web", "version": "1"},
        }),
        Some("tools/list") => json!({"tools": [{"name": "ping", "inputSchema": {"type": "object"}}]}),
        Some(_) => json!({"content": [{"type": "text", "text": "pong"}]}),
    };
    let reply = json!({"jsonrpc": "2.0", "id": message["id"], "result": result});
    response(&format!("200 OK\r\nContent-Type: application/json{head}"), reply.to_string())
}

#[test]
fn headers_are_sent_and_no_ca_roots_are_needed() {
    let server = Server::start(|_, request| serve(request, ""));
    let entry = json!({"type": "http", "url": server.origin, "headers": {"Authorization": "Bearer ${KEY}"}});
    let ws = unguarded().env("KEY", "hunter2").env("SSL_CERT_FILE", "none").env("SSL_CERT_DIR", "none");
    assert_eq!(
        run(&ws, &json!({"mcpServers": {"web": entry}}), "print(tools.web.ping())").exits(0).stdout,
        "pong\n"
    );
    assert!(server.received().iter().all(|request| request.contains("Bearer hunter2")));
}

#[test]
fn each_failure_says_what_it_was() {
    let server = Server::start(|_, request| {
        let (message, stream) = (message_in(request), "200 OK\r\nContent-Type: text/event-stream");
        let event = |result| {
            format!("data: {{\"jsonrpc\":\"2.0\",\"id\":{},\"result\":{result}}}\n\n", message["id"])
        };
        match message["params"]["arguments"]["how"].as_str() {
            Some("401") => response("401 Unauthorized", "bad token hunter2"),
            Some("429") => response("429 Too Many Requests\r\nRetry-After: 90", ""),
            Some("502") => response("502 Bad Gateway", "<html>"),
            Some("page") => response("200 OK", "<html>"),
            Some("large") => Some(b"HTTP/1.1 200 OK\r\nContent-Length: 100000000\r\n\r\n".to_vec()),
            Some("cut") => response(stream, ": nothing\n\n"),
            Some("garbled") => response(stream, event("{nonsense}")),
            Some("stream") => response(stream, event(r#"{"content":[{"type":"text","text":"streamed"}]}"#)),
            _ => serve(request, ""),
        }
    });
    let script = "for how in '401 429 502 page large cut garbled stream'.split():
    try:
        print(tools.web.ping(how=how))
    except ToolError as error:
        print(error)";
    let servers = json!({"mcpServers": {"web": {"url": format!("{}/hunter2", server.origin)}}});
    insta::assert_snapshot!(run(&unguarded(), &servers, script).exits(0).stdout);
}

#[test]
fn a_restarted_server_is_greeted_again() {
    for refusal in ["404 Not Found", "400 Bad Request"] {
        let life = AtomicUsize::new(1);
        let server = Server::start(move |_, request| {
            let (method, now) = (message_in(request)["method"].take(), life.load(Ordering::Relaxed));
            if method != "initialize" && !request.contains(&format!("mcp-session-id: {now}")) {
                return response(
                    refusal,
                    r#"{"jsonrpc":"2.0","error":{"code":-32000,"message":"no session"},"id":null}"#,
                );
            }
            life.fetch_add(usize::from(method == "tools/call"), Ordering::Relaxed);
            serve(request, &format!("\r\nMcp-Session-Id: {now}"))
        });
        let servers = json!({"mcpServers": {"web": {"url": server.origin}}});
        let done = run(&unguarded(), &servers, "print([tools.web.ping() for _ in range(3)])").exits(0);
        assert_eq!(done.stdout, "['pong', 'pong', 'pong']\n");
    }
}

#[test]
fn a_server_that_wants_a_login_says_so_at_start() {
    let server = Server::start(|_, _| response("401 Unauthorized", ""));
    let done = run(&unguarded(), &json!({"mcpServers": {"web": {"url": server.origin}}}), "tools.web.ping()");
    assert_says(&done.stderr, "tidegate login web");
}
