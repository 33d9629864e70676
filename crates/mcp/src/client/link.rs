//! One connection to a server, from its handshake on.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use rmcp::model::{ClientConfig, Implementation, ProtocolVersion, SubscriptionFilter};
use rmcp::service::{
    ClientCacheConfig, ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RoleClient,
    RunningService, ServiceError, Subscription,
};

use super::screen::{FAILED, Screen};
use super::stdio::Stdio;
use super::web::Web;
use crate::config::{Server, Transport};
use crate::oauth::Tokens;

const TIME_TO_SUBSCRIBE: Duration = Duration::from_secs(2);

pub(super) struct Link {
    pub client: RunningService<RoleClient, ClientConfig>,
    screen: Arc<Screen>,
    /// Under 2026-07-28, a server tells of changes to its tools only while this is held.
    subscription: Option<Subscription>,
}

enum Unopened {
    /// The server understood the handshake, and said no.
    Declined(String),
    Failed(String),
}

impl Link {
    /// `initialize` goes first: a server that lacks it says so, while many older ones die or fall
    /// silent at `server/discover`.
    pub async fn open(
        server: &Server,
        tokens: Option<&Arc<Tokens>>,
        stale: &Arc<AtomicBool>,
    ) -> Result<Self, String> {
        let declined = match Self::greet(server, tokens, stale, ClientLifecycleMode::Initialize).await {
            Ok(link) => return Ok(link),
            Err(Unopened::Failed(problem)) => return Err(problem),
            Err(Unopened::Declined(problem)) => problem,
        };
        let discover =
            ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] };
        Self::greet(server, tokens, stale, discover).await.map_err(|_| declined)
    }

    async fn greet(
        server: &Server,
        tokens: Option<&Arc<Tokens>>,
        stale: &Arc<AtomicBool>,
        handshake: ClientLifecycleMode,
    ) -> Result<Self, Unopened> {
        let (mut identity, screen) = (ClientConfig::default(), Screen::new(stale));
        identity.client_info = Implementation::new("tidegate", env!("CARGO_PKG_VERSION"));
        identity.protocol_version = ProtocolVersion::V_2025_11_25;
        let greeted = match &server.transport {
            Transport::Stdio(program) => {
                let transport = Stdio::start(program, Arc::clone(&screen)).map_err(Unopened::Failed)?;
                identity.serve_with_lifecycle(transport, handshake).await
            }
            Transport::Http(remote) => {
                let transport = Web::transport(&server.name, remote, tokens.cloned(), Arc::clone(&screen));
                identity.serve_with_lifecycle(transport.map_err(Unopened::Failed)?, handshake).await
            }
        };
        let client = greeted.map_err(|error| match error {
            ClientInitializeError::JsonRpcError(error) if error.code == FAILED => {
                Unopened::Failed(error.message.into())
            }
            ClientInitializeError::JsonRpcError(error) => Unopened::Declined(error.message.into()),
            ClientInitializeError::ConnectionClosed(_) | ClientInitializeError::TransportError { .. } => {
                Unopened::Failed(screen.fault().unwrap_or_else(|| "it closed the connection".to_owned()))
            }
            other => Unopened::Failed(other.to_string()),
        })?;
        client.set_response_cache_config(ClientCacheConfig::disabled()).await;
        let mut link = Self { client, screen, subscription: None };
        link.subscribe().await;
        Ok(link)
    }

    async fn subscribe(&mut self) {
        let Some(info) = self.client.peer_info() else { return };
        let may_change =
            info.capabilities.tools.as_ref().is_some_and(|tools| tools.list_changed == Some(true));
        if may_change && info.protocol_version >= ProtocolVersion::V_2026_07_28 {
            let listening = self.client.listen(SubscriptionFilter::builder().tools_list_changed().build());
            self.subscription =
                tokio::time::timeout(TIME_TO_SUBSCRIBE, listening).await.ok().and_then(Result::ok);
        }
    }

    pub fn describe(&self, error: ServiceError) -> String {
        match error {
            ServiceError::McpError(error) => error.message.into_owned(),
            ServiceError::TransportClosed | ServiceError::TransportSend(_) => {
                let closed = "the connection failed or closed before an answer came";
                format!(
                    "{}; the call may still have had its effect",
                    self.screen.fault().as_deref().unwrap_or(closed)
                )
            }
            ServiceError::UnexpectedResponse => "its reply can't be read: it is of the wrong kind".to_owned(),
            other => other.to_string(),
        }
    }
}
