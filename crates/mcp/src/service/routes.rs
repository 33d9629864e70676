//! The checks that every request passes, in order: host, origin, credential, rate, role and size.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use http::header::{self, HeaderName, HeaderValue};
use http::request::Parts;
use http::uri::Authority;
use http::{Method, Request, StatusCode};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::{Body, Bytes, Incoming};
use serde_json::json;

use super::access::Caller;
use super::config::Role;
use super::reply::{self, Refusal, Response};
use super::{Service, api, gateway, metrics, pages};

const TIME_FOR_BODY: Duration = Duration::from_secs(10);

/// No page has a script, and none can be framed, so that nobody is tricked into pressing Approve.
const ON_EVERY_RESPONSE: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

/// A request whose body has not been read.
pub(super) struct Asked {
    pub parts: Parts,
    body: Option<Incoming>,
    most: usize,
}

impl Asked {
    /// Two values could be read one way here and another way by a proxy, so they are refused.
    pub fn header(&self, name: &str) -> Result<Option<&str>, Refusal> {
        let mut values = self.parts.headers.get_all(name).iter();
        match (values.next().map(HeaderValue::to_str), values.next()) {
            (None, _) => Ok(None),
            (Some(Ok(value)), None) => Ok(Some(value)),
            _ => Err(Refusal::bad(format!("the header {name} must come once, in ASCII"))),
        }
    }

    pub fn bearer(&self) -> Result<Option<&str>, Refusal> {
        let parts = self.header("authorization")?.and_then(|value| value.split_once(' '));
        Ok(parts.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token.trim()))
    }

    pub fn query(&self) -> Vec<(String, String)> {
        form_urlencoded::parse(self.parts.uri.query().unwrap_or_default().as_bytes()).into_owned().collect()
    }

    pub async fn body(&mut self) -> Result<Bytes, Refusal> {
        let Some(body) = self.body.take() else { return Ok(Bytes::new()) };
        let too_large =
            Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, format!("a body may have {} bytes", self.most));
        if body.size_hint().lower() > self.most as u64 {
            return Err(too_large);
        }
        match tokio::time::timeout(TIME_FOR_BODY, Limited::new(body, self.most).collect()).await {
            Ok(Ok(whole)) => Ok(whole.to_bytes()),
            Ok(Err(error)) if error.is::<LengthLimitError>() => Err(too_large),
            Ok(Err(_)) => Err(Refusal::bad("the body broke off")),
            Err(_) => Err(Refusal::new(StatusCode::REQUEST_TIMEOUT, "the body took too long to arrive")),
        }
    }
}

pub(super) async fn respond(service: Arc<Service>, request: Request<Incoming>) -> Response {
    let (parts, body) = request.into_parts();
    let path = parts.uri.path().to_owned();
    let asked = Asked { parts, body: Some(body), most: service.config.limits.body };
    let steps: Vec<_> = path.split('/').skip(1).collect();
    let refuse = if steps == ["mcp"] { Refusal::as_rpc_error } else { Refusal::as_json };
    let mut response = route(&service, &steps, asked).await.unwrap_or_else(|refusal| refuse(&refusal));
    let also = match response.status() {
        StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, "Bearer")),
        StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => Some((header::RETRY_AFTER, "1")),
        _ => None,
    };
    for (name, value) in ON_EVERY_RESPONSE.into_iter().chain(also) {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    service.metrics.count(metrics::REQUESTS, response.status().as_str());
    response
}

async fn route(service: &Arc<Service>, steps: &[&str], asked: Asked) -> Result<Response, Refusal> {
    // A probe has no credential, and may call the machine by any name. These tell it nothing else.
    match steps {
        ["healthz"] => return Ok(reply::json(StatusCode::OK, &json!({"status": "alive"}))),
        ["readyz"] if service.carrier.has_reached_store() => {
            return Ok(reply::json(StatusCode::OK, &json!({"status": "ready"})));
        }
        ["readyz"] => {
            return Err(Refusal::new(StatusCode::SERVICE_UNAVAILABLE, "the state can't be reached"));
        }
        _ => check_host_and_origin(service, &asked)?,
    }
    if !matches!(steps, ["mcp" | "metrics"] | ["api", ..]) {
        return Ok(pages::respond(service, steps, asked).await);
    }
    let token =
        asked.bearer()?.ok_or_else(|| Refusal::unknown("send a token, as `Authorization: Bearer TOKEN`"))?;
    let caller = service.directory.authenticate(token).await?;
    check_rate(service, &caller)?;
    match steps {
        ["mcp"] => gateway::respond(service, caller, asked).await,
        ["metrics"] if asked.parts.method == Method::GET => {
            caller.needs(&[Role::Monitor])?;
            Ok(reply::with_body(
                StatusCode::OK,
                "text/plain; version=0.0.4; charset=utf-8",
                metrics::page(service),
            ))
        }
        _ => api::respond(service, caller, steps, asked).await,
    }
}

pub(super) fn check_rate(service: &Service, caller: &Caller) -> Result<(), Refusal> {
    if service.rates.admits(&caller.principal.name) {
        return Ok(());
    }
    service.metrics.count(metrics::LIMITED, "requests_per_second");
    let most = service.config.limits.requests_per_second;
    Err(Refusal::new(StatusCode::TOO_MANY_REQUESTS, format!("a principal may send {most} requests a second")))
}

/// Another site can point a name of its own at this address, but can't take the service's name or a bare address.
fn check_host_and_origin(service: &Service, asked: &Asked) -> Result<(), Refusal> {
    let authority = asked.header("host")?.unwrap_or_default();
    let host =
        authority.parse::<Authority>().map(|parsed| parsed.host().to_ascii_lowercase()).unwrap_or_default();
    let is_address = host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
    if !(is_address || host == "localhost" || service.url.host_str() == Some(&host)) {
        return Err(Refusal::forbidden(
            "the service does not go by that host name: see `url` in its settings",
        ));
    }
    let is_own = |origin: &str| {
        origin == service.url.origin().ascii_serialization()
            || service.url.scheme() == "http" && origin.strip_prefix("http://") == Some(authority)
    };
    match asked.header("origin")? {
        Some(origin) if !is_own(origin) => {
            Err(Refusal::forbidden("requests from another site's page are refused"))
        }
        _ => Ok(()),
    }
}
