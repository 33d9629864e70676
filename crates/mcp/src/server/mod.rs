//! `tidegate mcp`: three tools over one session.

mod approval;
mod scripts;
mod search;

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::{RequestContext, RoleServer, ServerInitializeError};
use rmcp::{ErrorData, ServerHandler, ServiceExt};
use scripts::Scripts;
use serde_json::json;
use tidegate::{Prompt, Runtime, Status};
use tokio::signal::unix::{SignalKind, signal};

use crate::Error;

/// The most that one part of a result puts in a model's context.
const LARGEST_PART: usize = 24 << 10;

/// What the operator chose, besides the runtime.
#[derive(Debug, Default)]
pub struct ServeOptions {
    /// The labels of what the model has read elsewhere.
    pub author: Vec<String>,
    /// Whether runs are stored, so that `tidegate resume` can answer a question.
    pub has_state: bool,
}

struct Server {
    runtime: Runtime,
    prompt: Prompt,
    scripts: Scripts,
}

/// Serves on standard input and output until the client goes, or a signal says to stop.
pub fn serve(runtime: Runtime, options: ServeOptions) -> Result<(), Error> {
    let failed = |error: &dyn std::fmt::Display| Error(format!("the MCP server stopped: {error}"));
    let reactor =
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(|error| failed(&error))?;
    let server =
        Server { prompt: runtime.prompt(), scripts: Scripts::new(runtime.session(), options), runtime };
    let serving = async {
        match server.serve(rmcp::transport::stdio()).await {
            Ok(service) => service.waiting().await.map(drop).map_err(|error| failed(&error)),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(failed(&error)),
        }
    };
    let served = reactor.block_on(async {
        let listen = |kind| signal(kind).map_err(|error| failed(&error));
        let (mut terminate, mut interrupt) =
            (listen(SignalKind::terminate())?, listen(SignalKind::interrupt())?);
        tokio::select! {
            served = serving => served,
            _ = terminate.recv() => Ok(()),
            _ = interrupt.recv() => Ok(()),
        }
    });
    // A run that was under way is cancelled by this, and gets a moment to write its journal.
    reactor.shutdown_timeout(std::time::Duration::from_millis(500));
    served
}

fn answer(text: String, is_error: bool) -> CallToolResponse {
    let content = vec![ContentBlock::text(text)];
    if is_error { CallToolResult::error(content) } else { CallToolResult::success(content) }.into()
}

fn tool(name: &'static str, description: String, parameter: &str, meaning: &str) -> Tool {
    let schema = json!({
        "type": "object",
        "properties": {parameter: {"type": "string", "description": meaning}},
        "required": [parameter],
        "additionalProperties": false,
    });
    Tool::new(name, description, Arc::new(rmcp::model::object(schema)))
}

/// The one argument that each tool takes. There is no other, so none can reset the session.
fn sole_argument<'a>(request: &'a CallToolRequestParams, name: &str) -> Result<&'a str, String> {
    let arguments = request.arguments.as_ref().filter(|arguments| arguments.len() == 1);
    let value = arguments.and_then(|arguments| arguments.get(name)?.as_str());
    value.ok_or_else(|| format!("{} takes exactly one argument, the string `{name}`", request.name))
}

impl Server {
    async fn check(&self, code: &str) -> Result<CallToolResponse, String> {
        let (runtime, code, options) =
            (self.runtime.clone(), code.to_owned(), self.scripts.next_options().await);
        let check = tokio::task::spawn_blocking(move || runtime.check(&code, &options))
            .await
            .map_err(|error| error.to_string())?;
        let mut text = check.to_string();
        text.truncate(text.floor_char_boundary(LARGEST_PART));
        Ok(answer(text, check.status() != Status::Completed))
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let mut info = ServerConfig::new(ServerCapabilities::builder().enable_tools().build());
        info.server_info = Implementation::new("tidegate", env!("CARGO_PKG_VERSION"));
        info
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let run = format!(
            "Runs a Python script and gives its output and last value. Variables last between calls.\n\n{}{}",
            self.prompt.guide(),
            search::overview(&self.prompt)
        );
        let check = "Lists what a script may ask for, and what the policy would say, without running it.";
        let search = "Finds the tools and agents that scripts can call, and gives their Python signatures.";
        let read_only = || ToolAnnotations::new().read_only(true).open_world(false);
        Ok(ListToolsResult::with_all_items(vec![
            tool("run_script", run, "code", "The script."),
            tool("check_script", check.to_owned(), "code", "The script.").with_annotations(read_only()),
            tool(
                "search_tools",
                search.to_owned(),
                "query",
                "Words from a name or description; empty to list all names.",
            )
            .with_annotations(read_only()),
        ]))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let parameter = match &*request.name {
            "run_script" | "check_script" => "code",
            "search_tools" => "query",
            _ => {
                return Err(ErrorData::invalid_params(
                    "the tools are run_script, check_script and search_tools",
                    None,
                ));
            }
        };
        let response = match (&*request.name, sole_argument(&request, parameter)) {
            (_, Err(problem)) => Err(problem),
            ("run_script", Ok(code)) => self.scripts.run(code, &request, &context).await,
            ("check_script", Ok(code)) => self.check(code).await,
            (_, Ok(query)) => Ok(answer(search::search(&self.prompt, query), false)),
        };
        Ok(response.unwrap_or_else(|problem| answer(problem, true)))
    }
}
