//! The file that holds one login.

use std::path::Path;

use reqwest::Url;
use rmcp::transport::auth::{AuthError, CredentialRefreshGuard, CredentialStore, StoredCredentials};
use serde::{Deserialize, Serialize};

use crate::private_file::{PrivateFile, digest};

#[derive(Deserialize, Serialize)]
pub(super) struct Login {
    pub client_secret: Option<String>,
    pub credentials: StoredCredentials,
}

#[derive(Clone)]
pub(super) struct Stored(pub PrivateFile);

impl Stored {
    /// It is named for the server's address, so that no change to the settings sends a token elsewhere.
    /// Its ending makes it a secret file, should a copy get within a script's reach.
    pub fn new(logins: &Path, server: &Url) -> Self {
        Self(PrivateFile(logins.join(digest(server.as_str())).with_extension("key")))
    }

    pub fn read(&self) -> Result<Option<Login>, String> {
        self.0.read()
    }
}

#[async_trait::async_trait]
impl CredentialStore for Stored {
    async fn load(&self) -> Result<Option<StoredCredentials>, AuthError> {
        Ok(self.read().map_err(AuthError::CredentialStoreError)?.map(|login| login.credentials))
    }

    /// After a logout there is nothing to renew.
    async fn save(&self, credentials: StoredCredentials) -> Result<(), AuthError> {
        let login =
            self.read().map_err(AuthError::CredentialStoreError)?.ok_or(AuthError::AuthorizationRequired)?;
        self.0.write(&Login { credentials, ..login }).map_err(AuthError::CredentialStoreError)
    }

    /// The library asks this when the server names another issuer, as it seems to during an outage.
    /// The tokens then go unused, but they are not thrown away.
    async fn clear(&self) -> Result<(), AuthError> {
        Err(AuthError::AuthorizationRequired)
    }

    /// A refresh token may be good only once, so processes take turns.
    async fn acquire_refresh_guard(&self) -> Result<Option<CredentialRefreshGuard>, AuthError> {
        let file = self.0.clone();
        let locked = tokio::task::spawn_blocking(move || file.lock())
            .await
            .unwrap_or_else(|error| Err(error.to_string()));
        Ok(Some(CredentialRefreshGuard::new(locked.map_err(AuthError::CredentialStoreError)?)))
    }
}
