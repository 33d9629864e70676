//! A client of `tidegate mcp`, which is given the workspace's settings file if it has one.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use super::CONFIG;
use crate::support::Workspace;

/// A client that shows the wire.
pub struct Client {
    server: Child,
    output: BufReader<ChildStdout>,
    /// What each request carries, under the revision that has no handshake.
    meta: Option<Value>,
    pub requests: u32,
}

impl Client {
    pub fn start(ws: &Workspace, version: &str, capabilities: &Value) -> Self {
        let settings = ws.read(CONFIG).into_iter().flat_map(|_| ["--mcp-config", CONFIG]);
        let mut server =
            ws.command(&["mcp"]).args(settings).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut client =
            Self { output: BufReader::new(server.stdout.take().unwrap()), server, meta: None, requests: 0 };
        let identity = json!({"name": "test", "version": "1"});
        if version == "2026-07-28" {
            client.meta = Some(json!({
                "io.modelcontextprotocol/protocolVersion": version,
                "io.modelcontextprotocol/clientCapabilities": capabilities,
                "io.modelcontextprotocol/clientInfo": identity,
            }));
        } else {
            client.ask(
                "initialize",
                json!({"protocolVersion": version, "capabilities": capabilities, "clientInfo": identity}),
            );
            client.send(json!({"method": "notifications/initialized"}));
        }
        client
    }

    pub fn plain(ws: &Workspace) -> Self {
        Self::start(ws, "2025-11-25", &json!({}))
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        writeln!(self.server.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    pub fn receive(&mut self) -> Value {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    pub fn post(&mut self, method: &str, mut params: Value) {
        self.requests += 1;
        if let Some(meta) = &self.meta {
            params["_meta"] = meta.clone();
        }
        self.send(json!({"id": self.requests, "method": method, "params": params}));
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.post(method, params);
        let mut messages = std::iter::repeat_with(|| self.receive());
        messages.find(|message| message["method"] != "notifications/tools/list_changed").unwrap()
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> (String, bool) {
        outcome(&self.ask("tools/call", json!({"name": tool, "arguments": arguments})))
    }

    pub fn run(&mut self, code: &str) -> (String, bool) {
        self.call("run_script", json!({"code": code}))
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        self.server.wait().unwrap();
    }
}

/// The text, and whether it is an error.
pub fn outcome(response: &Value) -> (String, bool) {
    let text = response["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{response}"));
    (text.to_owned(), response["result"]["isError"] == true)
}

pub fn script(code: &str) -> Value {
    json!({"name": "run_script", "arguments": {"code": code}})
}
