//! `tidegate serve`, through the real binary and over HTTP. `tests/mcp/service.py` does the same with the official client.

mod access;
mod approvals;
mod audit;
mod browser;
mod failures;
mod http;
mod jwt;
mod limits;
mod pages;
mod process;
mod settings;
mod webhook;

use std::time::{Duration, Instant};

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::support::{Workspace, repository};

/// `inbox` gives untrusted text, after which `mail` is refused. `ship` needs approval.
const POLICY: &str = r#"
[[allow]]
capability = "tool.invoke"
target = ["desk.inbox", "desk.hold"]
read_only = true

[[allow]]
capability = "tool.invoke"
target = ["desk.pay", "desk.tick", "desk.note"]
accepts_untrusted = ["id"]

[[allow]]
capability = "tool.invoke"
target = "desk.mail"

[[ask]]
capability = "tool.invoke"
target = "desk.ship"

[[allow]]
capability = "memory.read"

[[allow]]
capability = "memory.write"
accepts_untrusted = ["key", "value"]
"#;

fn token_of(name: &str) -> String {
    format!("token-of-{name}")
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn principal(name: &str, tenant: &str, roles: &[&str]) -> String {
    let hash = hex(&Sha256::digest(token_of(name)));
    format!(
        "[[principal]]\nname = '{name}'\ntoken_sha256 = '{hash}'\ntenant = '{tenant}'\nroles = {roles:?}\n"
    )
}

/// Two tenants, each with a tool server that keeps a ledger. `more` goes at the top of the settings.
fn team(more: &str) -> Workspace {
    let ws = Workspace::new().policy(POLICY).env("NO_PROXY", "127.0.0.1");
    let mut settings = format!("version = 1\n{more}\n");
    for tenant in ["north", "south"] {
        let arguments = json!([
            repository().join("tests/mcp/ledger_server.py"),
            ws.path(format!("../{tenant}.ledger")),
            tenant
        ]);
        let servers = json!({"mcpServers": {"desk": {"command": "python3", "args": arguments}}});
        ws.write(&format!("../{tenant}.json"), servers.to_string());
        settings += &format!("[tenant.{tenant}]\nmcp_config = '{tenant}.json'\n");
    }
    let people = [
        principal("bot", "north", &["agent"]) + "owner = 'Olga'\n",
        principal("olga", "north", &["approver"]),
        principal("ada", "north", &["approver"]),
        principal("ben", "north", &["agent", "approver"]),
        principal("ines", "north", &["auditor"]),
        principal("prom", "north", &["monitor"]),
        principal("far-bot", "south", &["agent"]),
        principal("zed", "south", &["approver", "auditor"]),
    ];
    ws.file("../service.toml", settings + &people.concat())
}

/// The tool server's own record of its effects.
fn ledger(ws: &Workspace, tenant: &str) -> Vec<String> {
    ws.read(&format!("../{tenant}.ledger")).unwrap_or_default().lines().map(str::to_owned).collect()
}

/// The id in a model's notice that its run waits.
fn waiting_run(text: &str) -> Option<&str> {
    text.split_once("get_result with run=\"").map(|(_, rest)| &rest[..16])
}

#[track_caller]
fn until<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = found() {
            return found;
        }
        assert!(began.elapsed() < Duration::from_secs(240), "gave up waiting for {what}");
        std::thread::sleep(
            (began.elapsed() / 4).clamp(Duration::from_millis(10), Duration::from_millis(500)),
        );
    }
}

#[track_caller]
fn assert_says(text: &str, words: &str) {
    assert!(text.contains(words), "{words:?} is not in {text:?}");
}
