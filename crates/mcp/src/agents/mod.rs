//! Agents that the operator declares. One gets a payload and no tools, and its answer is untrusted.

mod command;
mod completion;
mod endpoint;

use std::sync::Arc;
use std::time::Instant;

use serde_json::Value;
use tidegate::{Tool, ToolCall};

use crate::config::{Agent, Backend};
use crate::host::Host;
use crate::waiting::wait_for;

const LARGEST_ANSWER: usize = 8 << 20;

/// What a script wants of an agent. The runtime checks the answer against the schema.
struct Task {
    payload: Value,
    schema: Option<Value>,
    deadline: Instant,
    /// The most memory that the answer may take.
    room: usize,
}

pub(crate) fn tool(agent: Agent, host: &Arc<Host>) -> Tool {
    let Agent { name, description, timeout, backend } = agent;
    let (backend, host) = (Arc::new(backend), Arc::clone(host));
    let function = move |call: ToolCall| {
        let task = Task {
            payload: call.parse()?,
            schema: call.answer_schema().map(serde_json::to_value).transpose()?,
            deadline: Instant::now() + call.cancellation().remaining().unwrap_or(timeout).min(timeout),
            room: host.room(),
        };
        let (backend, name) = (Arc::clone(&backend), call.name().to_owned());
        wait_for(&host.reactor, call.cancellation(), timeout, async move {
            let answer = match &*backend {
                Backend::Command(program) => command::perform(program, task).await,
                Backend::Endpoint(endpoint) => endpoint::perform(endpoint, task).await,
            };
            answer.map_err(|problem| format!("agent {name}: {problem}"))
        })
    };
    Tool::new(name, function).description(description)
}
