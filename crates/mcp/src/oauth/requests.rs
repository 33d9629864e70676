//! The library's OAuth requests, made with our own HTTP client. A server chooses where they go.

use std::sync::Arc;

use reqwest::{Request, Url};
use rmcp::transport::auth::{
    AuthError, AuthorizationManager, OAuthAddressPolicy, OAuthHttpClient, OAuthHttpClientFuture,
    OAuthHttpRequest,
};
use tidegate::internal::{operator_client, root_cause};

const LARGEST_REPLY: usize = 1 << 20;

pub(super) async fn manager(server: &Url) -> Result<AuthorizationManager, AuthError> {
    // A company's authorisation server often has a private address. Loopback and link-local ones stay closed.
    let requests = Requests(OAuthAddressPolicy::new(server).allowing_private_addresses());
    AuthorizationManager::new_with_oauth_http_client(server.clone(), Arc::new(requests)).await
}

struct Requests(OAuthAddressPolicy);

impl OAuthHttpClient for Requests {
    fn execute(&self, wanted: OAuthHttpRequest) -> OAuthHttpClientFuture<'_> {
        Box::pin(async move {
            let mut request = Request::try_from(wanted.request)?;
            *request.timeout_mut() = wanted.timeout;
            let (mut client, mut is_allowed) = (operator_client()?, self.0.allows_url(request.url()));
            // A name that can't be looked up here is left to the proxy, if there is one.
            if let Some(name) = request.url().domain()
                && let Ok(found) = tokio::net::lookup_host((name, 0)).await
            {
                let allowed: Vec<_> =
                    found.filter(|address| self.0.allows_resolved_ip(address.ip())).collect();
                is_allowed = !allowed.is_empty();
                client = client.resolve_to_addrs(name, &allowed);
            }
            if !is_allowed {
                return Err("the server names an address that it may not send us to".into());
            }
            let response = client.build()?.execute(request).await.map_err(|error| root_cause(&error))?;
            let mut reply = http::Response::new(Vec::new());
            *reply.status_mut() = response.status();
            *reply.headers_mut() = response.headers().clone();
            *reply.body_mut() = crate::http::body(response, LARGEST_REPLY).await?;
            Ok(reply)
        })
    }
}
