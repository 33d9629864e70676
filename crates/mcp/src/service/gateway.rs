//! `/mcp`: the gateway's tools for one request of one agent.
//!
//! Unlike the gateway on standard input, it never puts a question to its client and reads no answer from
//! it. Every question suspends the run, for an approver.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use http_body_util::Full;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, Implementation, ListToolsResult, PaginatedRequestParams,
    ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, RoleServer};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, ServerHandler};
use tidegate::internal::Standing;
use tidegate::{Answer, Error, Report, RunOptions, Runtime, Session};

use super::access::Caller;
use super::config::Role;
use super::limits::Slot;
use super::reply::{Refusal, Response};
use super::routes::Asked;
use super::{Service, metrics};
use crate::server::description;
use crate::server::tools::{self, Call, LARGEST_PART};
use crate::{Current, Need};

/// The client sets these, in a header and in a call's `_meta`. No argument that a model writes can.
const SESSION: &str = "tidegate-session";
const KEY: &str = "tidegate/key";
const USER_SAID: &str = "tidegate/user_said";

const LONGEST_KEY: usize = 512;
const LONGEST_PAUSE: Duration = Duration::from_millis(500);

#[derive(Clone)]
struct Agent {
    service: Arc<Service>,
    caller: Caller,
    session: String,
    current: Arc<Current>,
    /// For reading the store, which a broken policy file doesn't prevent.
    stored: Runtime,
    trace_parent: Option<String>,
}

pub(super) async fn respond(
    service: &Arc<Service>,
    caller: Caller,
    mut asked: Asked,
) -> Result<Response, Refusal> {
    caller.needs(&[Role::Agent])?;
    let agent = Agent {
        service: Arc::clone(service),
        session: caller.session(asked.header(SESSION)?)?,
        current: Arc::clone(service.current(&caller.grant).ok_or_else(Refusal::missing)?),
        stored: service.runtime_of(&caller)?.clone(),
        trace_parent: asked.header("traceparent").ok().flatten().map(str::to_owned),
        caller,
    };
    let body = Full::new(asked.body().await?);
    // The protocol's own sessions would tie a client to one process. The host has been checked.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(service.config.limits.body)
        .disable_allowed_hosts();
    let transport = StreamableHttpService::new(
        move || Ok(agent.clone()),
        Arc::new(NeverSessionManager::default()),
        config,
    );
    Ok(transport.handle(http::Request::from_parts(asked.parts, body)).await)
}

fn from_client<'a>(context: &'a RequestContext<RoleServer>, name: &str) -> Result<Option<&'a str>, String> {
    let text = |value: &'a serde_json::Value| {
        value.as_str().ok_or_else(|| format!("`{name}` in `_meta` must be text"))
    };
    context.meta.get(name).map(text).transpose()
}

impl Agent {
    fn take_slot(&self) -> Result<Slot, String> {
        self.service.slots.take(&self.caller.principal.name).map_err(|limit| {
            self.service.metrics.count(metrics::LIMITED, "runs");
            format!("Busy: {limit}. Nothing was run, so try again in a moment.")
        })
    }

    fn options(&self, fresh: bool, context: &RequestContext<RoleServer>) -> Result<RunOptions, String> {
        let (key, call) = (from_client(context, KEY)?, context.ct.clone());
        // A client that gives a key comes back for the result, so its run outlives a broken connection.
        let is_keyed = key.is_some();
        let mut options = self.service.run_options(move || !is_keyed && call.is_cancelled());
        if let Some(key) = key {
            if !(1..=LONGEST_KEY).contains(&key.len()) || key.contains(char::is_control) {
                return Err(format!(
                    "a key must have from 1 to {LONGEST_KEY} bytes, and no control characters"
                ));
            }
            // The store's keys belong to the tenant. The length keeps one session's from passing for another's.
            options = options.key(format!("{}:{}:{key}", self.session.len(), self.session));
        }
        options = from_client(context, USER_SAID)?.into_iter().fold(options, RunOptions::user_said);
        Ok(self.caller.grant.author.iter().fold(options, RunOptions::author).fresh(fresh))
    }

    /// Does `work` on `code` in the session, under the policy and tools that there now are.
    async fn in_session<T: Send + 'static>(
        &self,
        code: String,
        work: impl FnOnce(&mut Session, String) -> T + Send + 'static,
    ) -> Result<T, String> {
        let (slot, agent) = (self.take_slot()?, self.clone());
        let done = self.service.blocking(move |service| {
            let (_slot, edition) = (slot, agent.current.get(Need::Script(&code))?);
            let done = service
                .sessions
                .with(agent.caller.tenant(), &agent.session, edition, |session| work(session, code));
            done.map_err(|error| format!("JournalError: {error}. Nothing was run."))
        });
        done.await.map_err(|error| error.to_string())?
    }

    async fn run(
        &self,
        code: String,
        fresh: bool,
        context: &RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, String> {
        let options = self.options(fresh, context)?.name("<run_script>");
        let options = self
            .trace_parent
            .iter()
            .map(String::as_str)
            .chain(from_client(context, "traceparent")?)
            .fold(options, RunOptions::trace_parent);
        let options = options.sent_by(self.caller.principal.clone()).suspend_on_ask(true);
        let (service, began) = (Arc::clone(&self.service), Instant::now());
        let running = self.in_session(code, move |session, code| {
            let report = session.run_with(code, options);
            service.metrics.time_run(began.elapsed());
            service.note_stop(&report);
            report
        });
        self.tell(running.await?)
    }

    async fn check(
        &self,
        code: String,
        context: &RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, String> {
        let options = self.options(false, context)?;
        let check = self.in_session(code, move |session, code| session.check(&code, &options)).await?;
        check.map(tools::checked).map_err(|error| error.to_string())
    }

    fn tell(&self, report: Report) -> Result<CallToolResponse, String> {
        if report.question().is_none() {
            return Ok(tools::answer_with(String::new(), report));
        }
        let (text, run) = (report.render(LARGEST_PART), report.run_id());
        Err(format!(
            "{text}An approver must answer at {}, and the script then goes on by itself. Don't run it again: call \
             get_result with run=\"{run}\", which waits a while, until you have the result.\n",
            self.service.page_of(run)
        ))
    }

    /// `get_result`. It holds no thread and no slot while it waits.
    async fn result(
        &self,
        run: Option<String>,
        context: &RequestContext<RoleServer>,
    ) -> Result<Report, Error> {
        if let Some(run) = run.as_ref().filter(|run| !super::oversight::is_run_id(run)) {
            return Err(Error::UnknownRun(run.clone()));
        }
        // This comes first, since it also finds out whether the run is this session's.
        let run = self.report(run).await?.run_id().to_owned();
        let (deadline, mut pause) =
            (Instant::now() + self.service.config.limits.wait, Duration::from_millis(20));
        loop {
            let (stored, id) = (self.stored.clone(), run.clone());
            match self.service.blocking(move |_| stored.standing(&id)).await?? {
                Standing::Ended => break,
                Standing::Expired => self.let_expire(&run).await?,
                Standing::Unfinished | Standing::Waiting => {}
            }
            let left = deadline.saturating_duration_since(Instant::now());
            if left.is_zero() || context.ct.is_cancelled() || self.service.is_draining.load(Ordering::Relaxed)
            {
                break;
            }
            tokio::time::sleep(pause.min(left)).await;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
        self.report(Some(run)).await
    }

    async fn report(&self, run: Option<String>) -> Result<Report, Error> {
        let (stored, session) = (self.stored.clone(), self.session.clone());
        self.service.blocking(move |_| stored.open_session(&session)?.report(run.as_deref())).await?
    }

    /// Silence denies. The script hears so only now, so that it doesn't go on days after its model has gone.
    async fn let_expire(&self, run: &str) -> Result<(), Error> {
        let (slot, current, run) =
            (self.take_slot().map_err(Error::Busy)?, Arc::clone(&self.current), run.to_owned());
        let expiring = self.service.blocking(move |service| {
            let (_slot, edition) = (slot, current.get(Need::All).map_err(Error::Configuration)?);
            let open = edition.runtime.view(&run)?.open;
            let Some(open) = open.filter(|open| open.expires_ms <= super::now_ms()) else { return Ok(()) };
            let options = service.run_options(|| false).answering(open.question.id());
            match edition.runtime.resume(&run, Answer::Deny, options) {
                Ok(report) => service.note_stop(&report),
                Err(Error::NotWaiting { .. }) => {}
                // The error itself may quote the script's data.
                Err(_) => {
                    return Err(Error::Busy(format!(
                        "the question of run {run} has expired, and the script can't go on"
                    )));
                }
            }
            Ok(())
        });
        expiring.await?
    }
}

impl ServerHandler for Agent {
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
        let edition = self.current.fetch(Need::Script("")).await.ok();
        let workspace = self.current.workspace().filter(|_| self.service.has_workspace(self.caller.tenant()));
        let description =
            description::of_run_script(edition.as_ref().map(|edition| &edition.prompt), workspace);
        Ok(ListToolsResult::with_all_items(tools::list(description, true)))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let response = match Call::read(&request, true)? {
            Err(problem) => Err(problem),
            Ok(Call::RunScript { code, fresh }) => self.run(code, fresh.unwrap_or_default(), &context).await,
            Ok(Call::CheckScript { code }) => self.check(code, &context).await,
            Ok(Call::SearchTools { query }) => tools::search(&self.current, &query).await,
            Ok(Call::GetResult { run }) => self
                .result(run, &context)
                .await
                .map_err(|error| error.to_string())
                .and_then(|report| self.tell(report)),
        };
        Ok(response.unwrap_or_else(|problem| tools::answer(problem, true)))
    }
}
