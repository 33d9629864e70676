//! One upstream server, and its tools as a script's.

mod events;
mod link;
mod listing;
mod results;
mod screen;
mod stdio;
mod web;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use link::Link;
pub(crate) use listing::{Listing, says_read_only};
use results::Shape;
use rmcp::model::{CallToolRequestParams, ContentBlock};
use tidegate::{Tool, ToolCall};
use tokio::sync::Mutex;
use tokio::time::{Instant, timeout_at};

use crate::config::{Server, Transport};
use crate::host::Host;
use crate::oauth::Tokens;
use crate::waiting::wait_for;

pub(crate) struct Connection {
    pub server: Server,
    host: Arc<Host>,
    tokens: Option<Arc<Tokens>>,
    link: Mutex<Option<Arc<Link>>>,
    /// Whether the server's tools may have changed since they were listed.
    stale: Arc<AtomicBool>,
}

impl Connection {
    /// The server is started when it is first needed.
    pub fn new(server: Server, host: &Arc<Host>) -> Arc<Self> {
        let tokens = match &server.transport {
            Transport::Http(remote) => Tokens::of(remote, host.logins.as_deref()).map(Arc::new),
            Transport::Stdio(_) => None,
        };
        Arc::new(Self {
            server,
            host: Arc::clone(host),
            tokens,
            link: Mutex::new(None),
            stale: Arc::default(),
        })
    }

    pub fn is_stale(&self) -> bool {
        self.stale.load(Ordering::Relaxed)
    }

    /// A server that has died is started again.
    async fn link(&self) -> Result<Arc<Link>, String> {
        let mut slot = self.link.lock().await;
        if slot.take_if(|link| link.client.is_transport_closed()).is_some() {
            self.stale.store(true, Ordering::Relaxed);
        }
        match &*slot {
            Some(link) => Ok(Arc::clone(link)),
            None => {
                let link = Link::open(&self.server, self.tokens.as_ref(), &self.stale).await?;
                Ok(Arc::clone(slot.insert(Arc::new(link))))
            }
        }
    }

    pub async fn list(&self) -> Result<Listing, String> {
        let deadline = Instant::now() + self.server.timeout;
        let link = timeout_at(deadline, self.link()).await;
        self.stale.store(false, Ordering::Relaxed);
        let link = link.map_err(|_| format!("it did not answer within {:?}", self.server.timeout))??;
        listing::read(&link, deadline).await
    }

    /// A server that is still starting is not waited for: it is killed when its task is dropped.
    pub async fn close(self: Arc<Self>) {
        let link = self.link.try_lock().ok().and_then(|mut slot| slot.take());
        if let Some(mut link) = link.and_then(Arc::into_inner) {
            // The process is about to end, and has no use for the reason.
            let _ = link.client.close_with_timeout(Duration::from_secs(3)).await;
        }
    }

    pub fn tool(self: &Arc<Self>, listed: &rmcp::model::Tool) -> Tool {
        let (shape, output_schema) = Shape::of(self.server.results, listed.output_schema.as_deref());
        let (connection, name) = (Arc::clone(self), listed.name.clone());
        let function = move |call: ToolCall| {
            let (server, host) = (&connection.server, &connection.host);
            let request = CallToolRequestParams::new(name.clone()).with_arguments(call.parse()?);
            let work = Arc::clone(&connection).call(request);
            let result = wait_for(&host.reactor, call.cancellation(), server.timeout, work)?;
            shape.value(&server.name, result, host.room())
        };
        let tool = Tool::new(format!("{}.{}", self.server.name, listed.name), function)
            .description(listed.description.as_deref().unwrap_or_default())
            .listed_input_schema(&*listed.input_schema);
        let tool = output_schema.into_iter().fold(tool, Tool::output_schema);
        if says_read_only(listed) { tool.read_only_hint() } else { tool }
    }

    /// Gives the result as the server wrote it. A call that may have been acted on is never repeated.
    async fn call(self: Arc<Self>, request: CallToolRequestParams) -> Result<String, String> {
        let name = &self.server.name;
        let stopped = |problem| format!("server {name} has stopped, and did not start again: {problem}");
        let link = self.link().await.map_err(stopped)?;
        let result = link.client.call_tool(request).await;
        let mut result = result.map_err(|error| format!("server {name}: {}", link.describe(error)))?;
        // The screen has put the whole result in one block.
        Ok(match result.content.pop() {
            Some(ContentBlock::Text(block)) => block.text,
            _ => "{}".to_owned(),
        })
    }
}
