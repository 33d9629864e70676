//! `tidegate login`: the authorisation code flow, with a browser that comes back to a port on loopback.

use std::net::Ipv4Addr;
use std::path::Path;
use std::time::Duration;

use reqwest::Url;
use reqwest::header::AUTHORIZATION;
use rmcp::transport::auth::{
    AuthorizationCallback, CredentialStore, InMemoryCredentialStore, OAuthClientConfig,
};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;

use super::requests;
use super::stored::{Login, Stored};
use crate::Error;
use crate::config::{Remote, Settings, Transport};

const TIME_TO_LOG_IN: Duration = Duration::from_secs(600);
const LONGEST_REQUEST: u64 = 64 << 10;

type Problem = Box<dyn std::error::Error + Send + Sync>;

/// Gets tokens for the server `name`, and keeps them in `logins`. `show` is given the address that a person must open.
pub fn login(settings: &Settings, name: &str, logins: &Path, show: impl FnOnce(&str)) -> Result<(), Error> {
    let remote = remote(settings, name)?;
    if remote.headers.contains_key(AUTHORIZATION) {
        return Err(Error(format!(
            "server {name:?} has an Authorization header, which is sent in place of a login"
        )));
    }
    let attempt = || -> Result<(), Problem> {
        let reactor = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let login =
            reactor.block_on(async { tokio::time::timeout(TIME_TO_LOG_IN, authorise(remote, show)).await });
        Ok(Stored::new(logins, &remote.url)
            .0
            .write(&login.map_err(|_| "nobody finished it in ten minutes")??)?)
    };
    attempt().map_err(|problem| Error(format!("the login to {name:?} failed: {problem}")))
}

/// Forgets the tokens for the server `name`, and says whether there were any.
pub fn logout(settings: &Settings, name: &str, logins: &Path) -> Result<bool, Error> {
    Stored::new(logins, &remote(settings, name)?.url).0.remove().map_err(Error)
}

fn remote<'a>(settings: &'a Settings, name: &str) -> Result<&'a Remote, Error> {
    let left_out = format!("server {name:?} is left out");
    match settings.servers.iter().find(|server| server.name == name).map(|server| &server.transport) {
        Some(Transport::Http(remote)) => Ok(remote),
        Some(Transport::Stdio(_)) => Err(Error(format!("server {name:?} is a program, and has no login"))),
        None => {
            let why = settings.warnings.iter().find(|warning| warning.starts_with(&left_out)).cloned();
            Err(Error(why.unwrap_or_else(|| format!("the settings have no server {name:?}"))))
        }
    }
}

#[expect(clippy::disallowed_methods, reason = "the operator's browser comes back to this port")]
async fn authorise(remote: &Remote, show: impl FnOnce(&str)) -> Result<Login, Problem> {
    let oauth = &remote.oauth;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, oauth.callback_port)).await?;
    // A port is fixed where the address has been registered, and Claude Code has people register this name.
    let host = if oauth.callback_port == 0 { "127.0.0.1" } else { "localhost" };
    let back = Url::parse(&format!("http://{host}:{}/callback", listener.local_addr()?.port()))?;

    let (mut manager, granted) = (requests::manager(&remote.url).await?, InMemoryCredentialStore::new());
    manager.set_credential_store(granted.clone());
    let metadata = manager.resolve_metadata().await?.metadata;
    manager.set_metadata(metadata);
    let mut scopes = oauth.scopes();
    if scopes.is_empty() {
        scopes = manager.select_scopes(None, &[]);
    }
    let scopes: Vec<_> = scopes.iter().map(String::as_str).collect();
    let client = match &oauth.client_id {
        Some(id) => {
            let mut client = OAuthClientConfig::new(id, back.as_str());
            client.client_secret.clone_from(&oauth.client_secret);
            client
        }
        None => manager.register_client("Tidegate", back.as_str(), &scopes).await.map_err(|error| {
            format!(r#"{error}; if clients must be registered beforehand, give "oauth": {{"clientId": ...}}"#)
        })?,
    };
    let client_secret = client.client_secret.clone();
    manager.configure_client(client)?;
    let address = manager.get_authorization_url(&scopes).await?;
    let state = field(&Url::parse(&address)?, "state");
    show(&address);

    let (reply, mut browser) = callback(&listener, &back, state).await?;
    let exchange = async {
        if let Some(error) = field(&reply, "error") {
            return Err(Problem::from(format!(
                "{error} {}",
                field(&reply, "error_description").unwrap_or_default()
            )));
        }
        let reply = AuthorizationCallback::from_redirect_url(reply.as_str())?;
        manager
            .exchange_code_for_token_with_issuer(&reply.code, &reply.csrf_token, reply.issuer.as_deref())
            .await?;
        Ok(Login { client_secret, credentials: granted.load().await?.ok_or("no token was given")? })
    };
    let login = exchange.await;
    let words = if login.is_ok() {
        "Tidegate is logged in. You can close this page."
    } else {
        "The login failed; the terminal says why."
    };
    respond(&mut browser, "200 OK", words).await;
    login
}

fn field(url: &Url, name: &str) -> Option<String> {
    url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}

/// The first visit that carries this login's `state`. Browsers also open connections that they never use.
async fn callback(
    listener: &TcpListener,
    back: &Url,
    state: Option<String>,
) -> Result<(Url, TcpStream), Problem> {
    let mut visits = JoinSet::new();
    loop {
        tokio::select! {
            accepted = listener.accept() => drop(visits.spawn(visit(accepted?.0, back.clone()))),
            Some(visited) = visits.join_next() => {
                let Ok(Some((url, mut browser))) = visited else { continue };
                if field(&url, "state") == state {
                    return Ok((url, browser));
                }
                respond(&mut browser, "404 Not Found", "This is not the login that Tidegate waits for.").await;
            }
        }
    }
}

async fn visit(mut browser: TcpStream, back: Url) -> Option<(Url, TcpStream)> {
    let mut lines = BufReader::new((&mut browser).take(LONGEST_REQUEST)).lines();
    let url = back.join(lines.next_line().await.ok()??.split(' ').nth(1)?).ok()?;
    while !lines.next_line().await.ok()??.is_empty() {}
    Some((url, browser))
}

async fn respond(browser: &mut TcpStream, status: &str, words: &str) {
    let head = format!(
        "HTTP/1.1 {status}\r\nContent-Type: text/plain\r\nContent-Length: {}\r\nConnection: close",
        words.len()
    );
    // The login stands whether or not the browser stays to hear of it.
    let _ = browser.write_all(format!("{head}\r\n\r\n{words}").as_bytes()).await;
}
