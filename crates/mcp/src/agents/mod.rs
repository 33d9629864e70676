//! Agents that the operator declares. One gets a payload and no tools, and its answer is untrusted.

mod command;
mod endpoint;

use std::sync::Arc;

use serde_json::Value;
use tidegate::{Tool, ToolCall};
use tokio::runtime::Handle;

use crate::config::{Agent, Backend};
use crate::waiting::wait_for;

const LARGEST_ANSWER: usize = 8 << 20;

/// What a script asks. The runtime checks the answer against the schema.
struct Question {
    payload: Value,
    schema: Option<Value>,
}

pub(crate) fn tool(agent: Agent, reactor: &Handle) -> Tool {
    let Agent { name, description, timeout, backend } = agent;
    let (backend, reactor) = (Arc::new(backend), reactor.clone());
    let function = move |call: ToolCall| {
        let schema = call.answer_schema().map(serde_json::to_value).transpose()?;
        let (question, backend, name) =
            (Question { payload: call.parse()?, schema }, Arc::clone(&backend), call.name().to_owned());
        wait_for(&reactor, call.cancellation(), timeout, async move {
            let answer = match &*backend {
                Backend::Command(program) => command::ask(program, question).await,
                Backend::Endpoint(endpoint) => endpoint::ask(endpoint, question).await,
            };
            answer.map_err(|problem| format!("agent {name}: {problem}"))
        })
    };
    Tool::new(name, function).description(description)
}
