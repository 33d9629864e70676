//! MCP in both directions, through the real binary. `tests/mcp/interop.py` does the same with the
//! official client and real servers, which have to be installed.

mod agents;
mod client;
mod forms;
mod gateway;
mod misbehaving;
mod oauth;
mod results;
mod server;
mod settings;
mod web;
pub mod wire;

use serde_json::{Value, json};

use crate::support::{Done, Workspace, repository};

const CONFIG: &str = "servers.json";

/// The entry of `tests/mcp/odd_server.py`.
fn odd(mode: &str) -> Value {
    json!({"command": "python3", "args": [repository().join("tests/mcp/odd_server.py"), mode]})
}

fn unguarded() -> Workspace {
    Workspace::new()
        .policy("[[allow]]\ncapability = 'tool.invoke'\nread_only = true")
        .env("NO_PROXY", "127.0.0.1")
}

fn run(ws: &Workspace, config: &Value, script: &str) -> Done {
    ws.write(CONFIG, config.to_string());
    ws.run_with(script, &["--mcp-config", CONFIG])
}

#[track_caller]
fn assert_says(text: &str, words: &str) {
    assert!(text.contains(words), "{words:?} is not in {text:?}");
}
