//! One upstream server, and its tools as a script's.

mod results;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{CallToolRequestParams, CallToolResult, ClientConfig, Implementation, ProtocolVersion};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RoleClient, RunningService, ServiceError};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{StreamableHttpClientTransport, TokioChildProcess};
use tidegate::{Tool, ToolCall};
use tokio::runtime::Handle;
use tokio::sync::Mutex;

use crate::config::{Server, Transport};
use crate::waiting::wait_for;

/// The longest message that a server may send.
const LARGEST_MESSAGE: usize = 64 << 20;

type Client = RunningService<RoleClient, ClientConfig>;

pub(crate) struct Connection {
    server: Server,
    /// None once it is closed.
    client: Mutex<Option<Arc<Client>>>,
}

impl Connection {
    /// Starts the server and reads every page of its tools.
    pub async fn open(server: Server) -> Result<(Arc<Self>, Vec<rmcp::model::Tool>), String> {
        let start = async {
            let client = connect(&server).await?;
            let offers_tools = client.peer_info().is_none_or(|info| info.capabilities.tools.is_some());
            let listed =
                if offers_tools { client.list_all_tools().await.map_err(describe)? } else { Vec::new() };
            Ok((client, listed))
        };
        let late = |_| Err(format!("it did not answer within {:?}", server.timeout));
        let (client, listed) = tokio::time::timeout(server.timeout, start).await.unwrap_or_else(late)?;
        Ok((Arc::new(Self { server, client: Mutex::new(Some(Arc::new(client))) }), listed))
    }

    pub async fn close(self: Arc<Self>) {
        let client = self.client.lock().await.take();
        if let Some(mut client) = client.and_then(Arc::into_inner) {
            // The process is about to end, and has no use for the reason.
            let _ = client.close_with_timeout(Duration::from_secs(4)).await;
        }
    }

    pub fn tools(
        self: &Arc<Self>,
        listed: Vec<rmcp::model::Tool>,
        reactor: &Handle,
        warnings: &mut Vec<String>,
    ) -> Vec<Tool> {
        let (server, mut names) = (&self.server.name, BTreeSet::new());
        let usable = |tool: &rmcp::model::Tool| {
            let is_plain =
                !tool.name.split('.').any(str::is_empty) && tool.name.chars().all(|c| c.is_ascii_graphic());
            let is_usable = is_plain && names.insert(tool.name.to_string());
            if !is_usable {
                warnings.push(format!(
                    "server {server:?}: the tool {:?} is left out, as its name is malformed or repeated",
                    tool.name
                ));
            }
            is_usable
        };
        listed.into_iter().filter(usable).map(|listed| self.tool(listed, reactor.clone())).collect()
    }

    fn tool(self: &Arc<Self>, listed: rmcp::model::Tool, reactor: Handle) -> Tool {
        let (connection, name, has_schema) =
            (Arc::clone(self), listed.name.clone(), listed.output_schema.is_some());
        let function = move |call: ToolCall| {
            let request = CallToolRequestParams::new(name.clone()).with_arguments(call.parse()?);
            let work = Arc::clone(&connection).call(request);
            results::value(
                wait_for(&reactor, call.cancellation(), connection.server.timeout, work)?,
                has_schema,
            )
        };
        let mut tool = Tool::new(format!("{}.{}", self.server.name, listed.name), function)
            .description(listed.description.unwrap_or_default())
            .input_schema(&*listed.input_schema);
        if let Some(schema) = &listed.output_schema {
            tool = tool.output_schema(&**schema);
        }
        match listed.annotations.and_then(|annotations| annotations.read_only_hint) {
            Some(true) => tool.read_only_hint(),
            _ => tool,
        }
    }

    /// A server that has died is started again for the next call. A call that was sent is never repeated.
    async fn call(self: Arc<Self>, request: CallToolRequestParams) -> Result<CallToolResult, String> {
        let name = &self.server.name;
        let client = {
            let mut slot = self.client.lock().await;
            let client = slot.as_mut().ok_or("the host is shutting down")?;
            if client.is_transport_closed() {
                let restarted = connect(&self.server).await;
                *client = Arc::new(restarted.map_err(|problem| {
                    format!("server {name} has stopped, and did not start again: {problem}")
                })?);
            }
            Arc::clone(client)
        };
        client.call_tool(request).await.map_err(|error| format!("server {name}: {}", describe(error)))
    }
}

async fn connect(server: &Server) -> Result<Client, String> {
    let mut identity = ClientConfig::default();
    identity.client_info = Implementation::new("tidegate", env!("CARGO_PKG_VERSION"));
    let lifecycle = ClientLifecycleMode::Auto {
        preferred_versions: vec![ProtocolVersion::V_2026_07_28],
        legacy_version: None,
    };
    match &server.transport {
        Transport::Stdio(program) => {
            let process = TokioChildProcess::builder(program.command())
                .max_line_length(LARGEST_MESSAGE)
                .process_tree_cleanup(true);
            let (transport, _) =
                process.spawn().map_err(|error| format!("{:?} can't be run: {error}", program.name))?;
            identity.serve_with_lifecycle(transport, lifecycle).await.map_err(|error| error.to_string())
        }
        Transport::Http { url, headers } => {
            let headers = headers.iter().map(|(name, value)| (name.clone(), value.clone())).collect();
            let config = StreamableHttpClientTransportConfig::with_uri(url.as_str()).custom_headers(headers);
            let connected = identity
                .serve_with_lifecycle(StreamableHttpClientTransport::from_config(config), lifecycle)
                .await;
            connected
                .map_err(|error| error.to_string().replace(url.as_str(), &url.origin().ascii_serialization()))
        }
    }
}

/// A transport's own words are left out: they quote the URL, which may hold a token, and a script sees this.
fn describe(error: ServiceError) -> String {
    match error {
        ServiceError::McpError(error) => error.message.into_owned(),
        ServiceError::TransportClosed | ServiceError::TransportSend(_) => {
            "the connection failed or closed before an answer came; the call may still have had its effect"
                .to_owned()
        }
        other => other.to_string(),
    }
}
