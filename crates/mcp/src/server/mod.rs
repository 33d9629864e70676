//! `tidegate mcp`: a few tools over one session.

mod approval;
mod current;
mod description;
mod scripts;
mod search;
mod stdio;

use std::sync::{Arc, Mutex};

pub use current::Current;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::{RequestContext, RoleServer};
use rmcp::{ErrorData, ServerHandler};
use scripts::Scripts;
use serde::Deserialize;
use serde_json::{Value, json};
pub use stdio::serve;
use tidegate::internal::lock;
use tidegate::{Report, Runtime, Session, Status};

use crate::{Error, Need};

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

/// The tools that one client sees, over one session. It knows nothing of the transport.
pub struct Gateway {
    current: Arc<Current>,
    scripts: Scripts,
    /// The description of `run_script` that the client has, if it has asked.
    described: Mutex<Option<String>>,
}

fn answer(text: String, is_error: bool) -> CallToolResponse {
    let content = vec![ContentBlock::text(text)];
    if is_error { CallToolResult::error(content) } else { CallToolResult::success(content) }.into()
}

/// `news` goes before the report. The value's images follow it as blocks of their own.
fn answer_with(news: String, report: Report) -> CallToolResponse {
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
enum Call {
    RunScript { code: String, fresh: Option<bool> },
    CheckScript { code: String },
    SearchTools { query: String },
    GetResult { run: Option<String> },
}

impl Gateway {
    /// Given no session, it makes one of `runtime`. With a store that has a random name, so that an
    /// entry which is resumed elsewhere goes on in it.
    pub fn new(
        current: Arc<Current>,
        runtime: &Runtime,
        session: Option<Session>,
        options: ServeOptions,
    ) -> Result<Self, Error> {
        let has_past = session.is_some() && !options.fresh;
        let session = match session {
            Some(session) => session,
            None if options.has_state => {
                let name = format!("mcp-{:.16}", approval::new_token().map_err(Error)?);
                runtime.open_session(&name).map_err(|error| Error(error.to_string()))?
            }
            None => runtime.session(),
        };
        let scripts = Scripts::new(Arc::clone(&current), session, has_past, options);
        Ok(Self { current, scripts, described: Mutex::new(None) })
    }

    async fn description(&self, need: Need<'static>) -> String {
        let edition = self.current.fetch(need).await.ok();
        description::of_run_script(edition.as_ref().map(|edition| &edition.prompt), self.current.workspace())
    }

    /// Under 2026-07-28 a client keeps no list, and so has nothing to be told.
    async fn tell_of_changes(&self, context: &RequestContext<RoleServer>) {
        if lock(&self.described).is_none() || approval::is_stateless(context) {
            return;
        }
        let now = self.description(Need::Nothing).await;
        if lock(&self.described).take_if(|described| *described != now).is_some() {
            // A client that has gone needs no news.
            let _ = context.peer.notify_tool_list_changed().await;
        }
    }

    async fn search(&self, query: &str) -> Result<CallToolResponse, String> {
        Ok(answer(search::search(&self.current.fetch(Need::Listing).await?.prompt, query), false))
    }

    fn tools(&self, run: String) -> Vec<Tool> {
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

impl ServerHandler for Gateway {
    fn get_info(&self) -> ServerConfig {
        let mut info = ServerConfig::new(
            ServerCapabilities::builder().enable_tools().enable_tool_list_changed().build(),
        );
        info.server_info = Implementation::new("tidegate", env!("CARGO_PKG_VERSION"));
        info
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let description = self.description(Need::Script("")).await;
        *lock(&self.described) = Some(description.clone());
        Ok(ListToolsResult::with_all_items(self.tools(description)))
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
            Ok(Call::SearchTools { query }) => self.search(&query).await,
            Ok(Call::GetResult { run }) => self.scripts.result(run).await,
        };
        self.tell_of_changes(&context).await;
        Ok(response.unwrap_or_else(|problem| answer(problem, true)))
    }
}
