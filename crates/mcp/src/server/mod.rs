//! `tidegate mcp`: a few tools over one session.

mod approval;
mod current;
pub(crate) mod description;
mod scripts;
mod search;
mod stdio;
pub(crate) mod tools;

use std::sync::{Arc, Mutex};

pub(crate) use current::Edition;
pub use current::{Current, Reload};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, Implementation, ListToolsResult, PaginatedRequestParams,
    ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, RoleServer};
use rmcp::{ErrorData, ServerHandler};
use scripts::Scripts;
pub use stdio::serve;
use tidegate::internal::lock;
use tidegate::{Runtime, Session};
use tools::Call;

use crate::{Error, Need};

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
        Ok(ListToolsResult::with_all_items(tools::list(description, self.scripts.are_stored())))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let response = match Call::read(&request, self.scripts.are_stored())? {
            Err(problem) => Err(problem),
            Ok(Call::RunScript { code, fresh }) => {
                self.scripts.run(&code, fresh.unwrap_or_default(), &request, &context).await
            }
            Ok(Call::CheckScript { code }) => self.scripts.check(code).await.map(tools::checked),
            Ok(Call::SearchTools { query }) => tools::search(&self.current, &query).await,
            Ok(Call::GetResult { run }) => self.scripts.result(run).await,
        };
        self.tell_of_changes(&context).await;
        Ok(response.unwrap_or_else(|problem| tools::answer(problem, true)))
    }
}
