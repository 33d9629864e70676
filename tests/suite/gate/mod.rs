//! The gate, through the public API: every governed builtin, every spelling, and what crosses the boundary.

mod awaiting;
mod catalogue;
mod crossing;
mod spellings;

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tidegate::{
    CapabilityDecision, CapabilityRequest, Report, Runtime, RuntimeBuilder, Status, Terms, Tool, ToolError,
};

/// Allows everything, and vouches for it, so that the guard stays out of the way.
pub fn anything(_: &CapabilityRequest<'_>) -> CapabilityDecision {
    CapabilityDecision::allow().with_terms(Terms::new().read_only())
}

/// A tool that answers with its arguments.
pub fn echo(name: &str) -> Tool {
    Tool::new(name, |call| Ok(call.arguments().clone()))
}

/// A tool that keeps the arguments of each call.
pub fn logger(name: &str) -> (Tool, Arc<Mutex<Vec<Value>>>) {
    let log = Arc::new(Mutex::new(Vec::new()));
    let kept = log.clone();
    let tool = Tool::new(name, move |call| {
        kept.lock().unwrap().push(json!(call.arguments()));
        Ok(())
    });
    (tool, log)
}

/// An open runtime with the tools `echo` and `broken`, and the agent `critic`.
pub fn open_runtime() -> RuntimeBuilder {
    let broken = Tool::new("broken", |_| Err::<(), _>(ToolError::new("upstream is down")));
    Runtime::builder().policy(anything).tool(echo("echo")).tool(broken).agent(echo("critic"))
}

#[track_caller]
pub fn output(report: &Report) -> &str {
    assert_eq!(report.status(), Status::Completed, "{:?}", report.error());
    report.output()
}

#[track_caller]
pub fn error(report: &Report) -> String {
    let error = report.error().unwrap_or_else(|| panic!("it ran, and printed {:?}", report.output()));
    format!("{}: {}", error.kind(), error.message())
}
