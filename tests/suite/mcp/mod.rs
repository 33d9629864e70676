//! MCP in both directions, through the real binary. `tests/mcp/interop.py` does the same with the
//! official client and real servers, which have to be installed.

mod agents;
mod client;
mod server;

use serde_json::Value;

use crate::support::{Done, Workspace};

const CONFIG: &str = "servers.json";

fn run(ws: &Workspace, config: &Value, script: &str) -> Done {
    ws.write(CONFIG, config.to_string());
    ws.run_with(script, &["--mcp-config", CONFIG])
}

#[track_caller]
fn assert_says(text: &str, words: &str) {
    assert!(text.contains(words), "{words:?} is not in {text:?}");
}
