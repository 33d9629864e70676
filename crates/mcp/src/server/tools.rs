//! The tools that a model sees, on any transport: their schemas, their arguments and their answers.

use std::sync::Arc;

use rmcp::ErrorData;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Tool, ToolAnnotations,
};
use serde::Deserialize;
use serde_json::{Value, json};
use tidegate::{Check, Report, Status};

use super::Current;
use crate::Need;

/// The most that one part of a result puts in a model's context.
pub(crate) const LARGEST_PART: usize = 24 << 10;

pub(crate) fn answer(text: String, is_error: bool) -> CallToolResponse {
    let content = vec![ContentBlock::text(text)];
    if is_error { CallToolResult::error(content) } else { CallToolResult::success(content) }.into()
}

/// `news` goes before the report. The value's images follow it as blocks of their own.
pub(crate) fn answer_with(news: String, report: Report) -> CallToolResponse {
    let is_error = report.status() != Status::Completed;
    let (text, images) = report.render_with_images(LARGEST_PART);
    let images = images.into_iter().map(|image| ContentBlock::image(image.data, image.mime_type));
    let content = [ContentBlock::text(news + &text)].into_iter().chain(images).collect();
    if is_error { CallToolResult::error(content) } else { CallToolResult::success(content) }.into()
}

fn tool(name: &'static str, description: String, properties: Value, required: &[&str]) -> Tool {
    let schema = json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false});
    Tool::new(name, description, Arc::new(rmcp::model::object(schema)))
}

/// A call of one of the tools. None has an argument that could choose or reset the session.
#[derive(Deserialize)]
#[serde(tag = "name", content = "arguments", rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Call {
    RunScript { code: String, fresh: Option<bool> },
    CheckScript { code: String },
    SearchTools { query: String },
    GetResult { run: Option<String> },
}

impl Call {
    /// An unknown tool is the client's mistake. Wrong arguments are the model's, which is told of them.
    pub fn read(
        request: &CallToolRequestParams,
        are_stored: bool,
    ) -> Result<Result<Self, String>, ErrorData> {
        let mut names = vec!["run_script", "check_script", "search_tools"];
        names.extend(are_stored.then_some("get_result"));
        if !names.contains(&&*request.name) {
            return Err(ErrorData::invalid_params(format!("the tools are {}", names.join(", ")), None));
        }
        let call = json!({"name": request.name, "arguments": request.arguments.clone().unwrap_or_default()});
        Ok(Self::deserialize(call)
            .map_err(|problem| format!("the arguments don't fit {}: {problem}", request.name)))
    }
}

/// `run` describes `run_script`. There is a `get_result` only where runs are stored.
pub(crate) fn list(run: String, are_stored: bool) -> Vec<Tool> {
    let check = "Lists what a script may ask for, and what the policy would say, without running it.";
    let search = "Finds the tools and agents that scripts can call, and gives their Python signatures.";
    let result = "Gives the result of a script that had to wait for approval, without running it again.";
    let text = |meaning: &str| json!({"type": "string", "description": meaning});
    let fresh = json!({"type": "boolean", "description": "Drop all variables first."});
    let query = text("Words from a name or description; empty for all names, the modules and the rules.");
    let read_only =
        |tool: Tool| tool.with_annotations(ToolAnnotations::new().read_only(true).open_world(false));
    let mut tools = vec![
        tool("run_script", run, json!({"code": text("The script."), "fresh": fresh}), &["code"]),
        read_only(tool("check_script", check.to_owned(), json!({"code": text("The script.")}), &["code"])),
        read_only(tool("search_tools", search.to_owned(), json!({"query": query}), &["query"])),
    ];
    if are_stored {
        let run = json!({"run": text("The run's id; by default, the last script's.")});
        tools.push(read_only(tool("get_result", result.to_owned(), run, &[])));
    }
    tools
}

pub(crate) fn checked(check: Check) -> CallToolResponse {
    let mut text = check.to_string();
    text.truncate(text.floor_char_boundary(LARGEST_PART));
    answer(text, check.status() != Status::Completed)
}

pub(crate) async fn search(current: &Arc<Current>, query: &str) -> Result<CallToolResponse, String> {
    Ok(answer(super::search::search(&current.fetch(Need::Listing).await?.prompt, query), false))
}
