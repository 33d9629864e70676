//! The one HTTP client, which also serves MCP servers and agents, and the certificates that it trusts.

use std::error::Error;
use std::sync::OnceLock;

use reqwest::{Client, ClientBuilder, redirect};
use rustls::{ClientConfig, RootCertStore};

use crate::boundary::settings::Roots;

/// A client that follows no redirect, and trusts `roots`.
pub(super) fn trusting(roots: Roots) -> Result<ClientBuilder, String> {
    let store = match roots {
        Roots::Bundled => RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.to_vec() },
        Roots::System if system_roots().is_empty() => {
            return Err("the host is set to trust the system's CA roots, and has none".to_owned());
        }
        Roots::System => system_roots().clone(),
    };
    let tls = ClientConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()
        .map_err(|error| error.to_string())?
        .with_root_certificates(store)
        .with_no_client_auth();
    Ok(Client::builder()
        .tls_backend_preconfigured(tls)
        .redirect(redirect::Policy::none())
        .user_agent(concat!("tidegate/", env!("CARGO_PKG_VERSION"))))
}

/// A client for addresses that the operator chose. It obeys the proxy variables, follows no redirect,
/// and trusts the system's CA roots, or the bundled ones on a system that has none.
pub fn operator_client() -> Result<ClientBuilder, String> {
    trusting(if system_roots().is_empty() { Roots::Bundled } else { Roots::System })
}

/// What went wrong at the bottom. The layers above it quote the URL, which may hold a token.
pub fn root_cause(error: &reqwest::Error) -> String {
    let causes = std::iter::successors(error.source(), |&cause| cause.source());
    causes.last().map_or_else(|| "the request failed".to_owned(), ToString::to_string)
}

fn system_roots() -> &'static RootCertStore {
    static ROOTS: OnceLock<RootCertStore> = OnceLock::new();
    ROOTS.get_or_init(|| {
        let mut store = RootCertStore::empty();
        store.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        store
    })
}
