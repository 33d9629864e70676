//! Labels, through the public API: what policies see, what the guard makes of it, and what is shown.

mod guard;
mod precision;
mod secrets;
mod sources;
mod withheld;

use std::sync::{Arc, Mutex};

use serde_json::json;
use tempfile::TempDir;
use tidegate::{CapabilityDecision, CapabilityRequest, Runtime, RuntimeBuilder, Terms, Tool};

use crate::gate::echo;

const TOKEN: &str = "hunter2-hunter2";

/// A workspace with a secret, and a runtime with an untrusted `fetch` and a `send`.
fn scene() -> (TempDir, RuntimeBuilder) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(".env"), TOKEN).unwrap();
    std::fs::write(folder.path().join("a.txt"), "alpha").unwrap();
    let fetch =
        Tool::new("fetch", |_| Ok(json!({"to": "x@evil.example", "n": 1, "items": ["p", "q"]}))).read_only();
    let builder = Runtime::builder()
        .workspace(folder.path())
        .environment([("TOKEN", TOKEN)])
        .tool(fetch)
        .tool(echo("send"));
    (folder, builder)
}

/// Allows everything on `terms`.
fn on(terms: Terms) -> impl Fn(&CapabilityRequest<'_>) -> CapabilityDecision + Send + Sync + 'static {
    move |_| CapabilityDecision::allow().with_terms(terms.clone())
}

/// The labels that a policy sees on each argument of `send`, as `name:label+label`.
fn labels_sent(builder: RuntimeBuilder, run: impl FnOnce(&Runtime) -> tidegate::Report) -> String {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let kept = seen.clone();
    let policy = move |request: &CapabilityRequest<'_>| {
        let arguments = request.arguments().filter(|_| request.target() == "send");
        kept.lock()
            .unwrap()
            .extend(arguments.map(|each| format!("{}:{}", each.name(), each.labels().labels().join("+"))));
        CapabilityDecision::allow().with_terms(Terms::new().read_only().accepts_secret(["*"]))
    };
    crate::gate::output(&run(&builder.policy(policy).build().unwrap()));
    seen.lock().unwrap().join(" ")
}
