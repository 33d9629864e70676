//! `tidegate mcp`: a few tools over one session.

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
use serde::Deserialize;
use serde_json::{Value, json};
use tidegate::{Prompt, Runtime, Session, Status};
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
    /// Whether the session's variables are dropped before its first script here.
    pub fresh: bool,
    /// The user's own words, which feed the set `user`.
    pub user_said: Vec<String>,
}

struct Server {
    prompt: Prompt,
    scripts: Scripts,
}

/// Serves on standard input and output until the client goes, or a signal says to stop.
///
/// Given no session, it makes one. With a store that has a random name, so that an entry which is
/// resumed elsewhere goes on in it.
pub fn serve(runtime: Runtime, session: Option<Session>, options: ServeOptions) -> Result<(), Error> {
    let failed = |error: &dyn std::fmt::Display| Error(format!("the MCP server stopped: {error}"));
    let reactor =
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(|error| failed(&error))?;
    let session = match session {
        Some(session) => session,
        None if options.has_state => {
            let name = format!("mcp-{:.16}", approval::new_token().map_err(|error| failed(&error))?);
            runtime.open_session(&name).map_err(|error| failed(&error))?
        }
        None => runtime.session(),
    };
    let server = Server { prompt: runtime.prompt(), scripts: Scripts::new(session, options) };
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

fn tool(name: &'static str, description: String, properties: Value, required: &[&str]) -> Tool {
    let schema = json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false});
    Tool::new(name, description, Arc::new(rmcp::model::object(schema)))
}

/// A call of one of the tools. None has an argument that could choose or reset the session.
#[derive(Deserialize)]
#[serde(tag = "name", content = "arguments", rename_all = "snake_case", deny_unknown_fields)]
enum Call {
    RunScript { code: String, fresh: Option<bool> },
    CheckScript { code: String },
    SearchTools { query: String },
    GetResult { run: Option<String> },
}

impl Server {
    fn tools(&self) -> Vec<Tool> {
        let run = format!(
            "Runs a Python script and gives its output and last value. Variables last between calls.\n\n{}{}",
            self.prompt.guide(),
            search::overview(&self.prompt)
        );
        let check = "Lists what a script may ask for, and what the policy would say, without running it.";
        let search = "Finds the tools and agents that scripts can call, and gives their Python signatures.";
        let result = "Gives the result of a script that had to wait for approval, without running it again.";
        let text = |meaning: &str| json!({"type": "string", "description": meaning});
        let fresh = json!({"type": "boolean", "description": "Drop all variables first."});
        let query = text("Words from a name or description; empty to list all names.");
        let read_only =
            |tool: Tool| tool.with_annotations(ToolAnnotations::new().read_only(true).open_world(false));
        let mut tools = vec![
            tool("run_script", run, json!({"code": text("The script."), "fresh": fresh}), &["code"]),
            read_only(tool(
                "check_script",
                check.to_owned(),
                json!({"code": text("The script.")}),
                &["code"],
            )),
            read_only(tool("search_tools", search.to_owned(), json!({"query": query}), &["query"])),
        ];
        if self.scripts.are_stored() {
            let run = json!({"run": text("The run's id; by default, the last script's.")});
            tools.push(read_only(tool("get_result", result.to_owned(), run, &[])));
        }
        tools
    }

    async fn check(&self, code: String) -> Result<CallToolResponse, String> {
        let check = self.scripts.check(code).await?;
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
        Ok(ListToolsResult::with_all_items(self.tools()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let mut names = vec!["run_script", "check_script", "search_tools"];
        names.extend(self.scripts.are_stored().then_some("get_result"));
        if !names.contains(&&*request.name) {
            return Err(ErrorData::invalid_params(format!("the tools are {}", names.join(", ")), None));
        }
        let call = json!({"name": request.name, "arguments": request.arguments.clone().unwrap_or_default()});
        let response = match Call::deserialize(call) {
            Err(problem) => Err(format!("the arguments don't fit {}: {problem}", request.name)),
            Ok(Call::RunScript { code, fresh }) => {
                self.scripts.run(&code, fresh.unwrap_or_default(), &request, &context).await
            }
            Ok(Call::CheckScript { code }) => self.check(code).await,
            Ok(Call::SearchTools { query }) => Ok(answer(search::search(&self.prompt, &query), false)),
            Ok(Call::GetResult { run }) => self.scripts.result(run).await,
        };
        Ok(response.unwrap_or_else(|problem| answer(problem, true)))
    }
}
