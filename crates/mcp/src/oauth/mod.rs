//! OAuth for servers on HTTP. The MCP library speaks the protocol; here are its tokens, its requests and the login.

mod login;
mod requests;
mod stored;

use std::path::Path;
use std::sync::Arc;

pub use login::{login, logout};
use reqwest::Url;
use reqwest::header::AUTHORIZATION;
use rmcp::transport::auth::{AuthError, AuthorizationManager, OAuthClientConfig};
use stored::Stored;
use tokio::sync::Mutex;

use crate::config::Remote;

/// The access tokens for one server, if the operator has logged in to it, now or later.
pub(crate) struct Tokens {
    url: Url,
    stored: Stored,
    /// With the id of the client that it was set up for, which a new login changes.
    manager: Mutex<Option<(String, Arc<AuthorizationManager>)>>,
}

impl Tokens {
    /// None if the settings give the server an `Authorization` header of their own.
    pub fn of(remote: &Remote, logins: Option<&Path>) -> Option<Self> {
        let logins = logins.filter(|_| !remote.headers.contains_key(AUTHORIZATION))?;
        Some(Self {
            url: remote.url.clone(),
            stored: Stored::new(logins, &remote.url),
            manager: Mutex::new(None),
        })
    }

    /// The token to send, refreshed if it is about to expire.
    pub async fn current(&self) -> Result<Option<String>, String> {
        let Some(manager) = self.manager().await? else { return Ok(None) };
        usable(manager.get_access_token().await)
    }

    /// A token in place of one that the server has turned down.
    pub async fn other_than(&self, refused: Option<&str>) -> Result<Option<String>, String> {
        let Some(manager) = self.manager().await?.filter(|_| refused.is_some()) else { return Ok(None) };
        // Another call, or another process, may have refreshed it meanwhile.
        if self.current().await?.as_deref() == refused && usable(manager.refresh_token().await)?.is_none() {
            return Ok(None);
        }
        self.current().await
    }

    async fn manager(&self) -> Result<Option<Arc<AuthorizationManager>>, String> {
        let Some(login) = self.stored.read()? else { return Ok(None) };
        let client = login.credentials.client_id;
        let mut slot = self.manager.lock().await;
        if slot.as_ref().is_none_or(|(known, _)| *known != client) {
            let set_up = async {
                let mut manager = requests::manager(&self.url).await?;
                manager.set_credential_store(self.stored.clone());
                if !manager.initialize_from_store().await? {
                    return Err(AuthError::AuthorizationRequired);
                }
                let mut config = OAuthClientConfig::new(&client, self.url.as_str());
                config.client_secret = login.client_secret;
                manager.configure_client(config).map(|()| manager)
            };
            *slot = usable(set_up.await)?.map(|manager| (client, Arc::new(manager)));
        }
        Ok(slot.as_ref().map(|(_, manager)| Arc::clone(manager)))
    }
}

/// None if only a new login will help. The library's words are left out: they quote addresses and replies, and a script sees this.
fn usable<T>(result: Result<T, AuthError>) -> Result<Option<T>, String> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(AuthError::AuthorizationRequired | AuthError::TokenRefreshRejected(_)) => Ok(None),
        Err(AuthError::CredentialStoreError(problem)) => Err(problem),
        Err(_) => {
            Err("its login could not be renewed, as its authorisation server failed; try again later"
                .to_owned())
        }
    }
}
