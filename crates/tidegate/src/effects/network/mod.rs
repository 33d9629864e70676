//! One HTTP exchange for each permit. A redirect goes back to the gate.

#![expect(clippy::disallowed_methods, reason = "this module owns the HTTP client")]

mod address;
mod resolver;

use std::io::Read;
use std::time::Duration;

use address::Reach;
use resolver::{Checked, OutOfReach};
use tidegate_capability::{Data, HttpRequest, HttpUrl};
use tidegate_vm::machine::{EffectError, Permit, Retarget};
use ureq::http::header::{ACCEPT_ENCODING, HeaderName, HeaderValue, LOCATION};
use ureq::http::{HeaderMap, Request, Response};
use ureq::unversioned::resolver::DefaultResolver;
use ureq::unversioned::transport::DefaultConnector;
use ureq::{Agent, Body};

use super::outcome::{interruption, text_or_bytes};
use super::{Context, Outcome, credential};
use crate::settings::BoundarySettings;

/// For a run with no deadline.
const LONGEST_WAIT: Duration = Duration::from_secs(3600);

pub(super) fn perform(
    request: &HttpRequest,
    permit: &Permit,
    settings: &BoundarySettings,
    context: &dyn Context,
) -> Outcome {
    exchange(request, permit, settings, context).unwrap_or_else(|outcome| outcome)
}

fn exchange(
    request: &HttpRequest,
    permit: &Permit,
    settings: &BoundarySettings,
    context: &dyn Context,
) -> Result<Outcome, Outcome> {
    let mut headers = script_headers(request)?;
    let secrets =
        attach_credentials(&mut headers, &request.url, permit, settings).map_err(Outcome::Refused)?;
    let reach = Reach::of(&request.url, permit.names_host(), &settings.network.private_hosts);
    let time = context.remaining().min(request.timeout.unwrap_or(LONGEST_WAIT)).min(LONGEST_WAIT);
    let mut response = send(request, headers, reach, time).map_err(|error| failure(error, context))?;

    let status = response.status();
    let shown =
        |bytes: &[u8]| String::from_utf8_lossy(&credential::redact(bytes.to_vec(), &secrets)).into_owned();
    if request.follow_redirects
        && matches!(status.as_u16(), 301..=303 | 307 | 308)
        && let Some(location) = response.headers().get(LOCATION)
    {
        let url = request
            .url
            .join(&shown(location.as_bytes()))
            .map_err(|error| connection_error(format!("bad redirect: {error}")))?;
        return Ok(Outcome::Retarget(Retarget::Redirect { url, status: status.as_u16() }));
    }
    let most = usize::try_from(settings.network.max_body).unwrap_or(usize::MAX).min(context.max_bytes());
    let body = read_body(response.body_mut(), most, context)?;
    let field = |name: &HeaderName| {
        let values: Vec<_> =
            response.headers().get_all(name).iter().map(|value| shown(value.as_bytes())).collect();
        (name.to_string(), Data::from(values.join(", ")))
    };
    Ok(Outcome::Done(Data::map([
        ("status", u64::from(status.as_u16()).into()),
        ("reason", status.canonical_reason().unwrap_or_default().into()),
        ("url", request.url.as_str().into()),
        ("headers", Data::map(response.headers().keys().map(field))),
        ("body", text_or_bytes(credential::redact(body, &secrets))),
    ])))
}

fn script_headers(request: &HttpRequest) -> Result<HeaderMap, Outcome> {
    let mut headers = HeaderMap::new();
    for (name, value) in &request.headers {
        let invalid = || Outcome::Failed(EffectError::new("ValueError", format!("invalid header {name:?}")));
        let name = HeaderName::try_from(name).map_err(|_| invalid())?;
        // The client offers only encodings that it can undo, or an echoed credential could pass unseen.
        if name != ACCEPT_ENCODING {
            headers
                .try_append(name, HeaderValue::try_from(value).map_err(|_| invalid())?)
                .map_err(|_| invalid())?;
        }
    }
    Ok(headers)
}

/// Adds each granted credential whose origin is that of `url`, and gives their values.
fn attach_credentials(
    headers: &mut HeaderMap,
    url: &HttpUrl,
    permit: &Permit,
    settings: &BoundarySettings,
) -> Result<Vec<String>, String> {
    let mut secrets = Vec::new();
    for (name, credential) in credential::granted(permit, settings)? {
        let origin = credential.origin.as_deref();
        let origin =
            origin.ok_or_else(|| format!("the credential {name:?} has no `origin` to be sent to"))?;
        if !HttpUrl::parse(origin).is_ok_and(|origin| origin.same_origin(url)) {
            continue;
        }
        let secret = credential.reveal()?;
        let prefix =
            credential.prefix.as_deref().unwrap_or(if credential.header.is_none() { "Bearer " } else { "" });
        let unfit = || format!("the credential {name:?} does not fit in a header");
        let header = HeaderName::try_from(credential.header.as_deref().unwrap_or("authorization"))
            .map_err(|_| unfit())?;
        let mut value = HeaderValue::try_from(format!("{prefix}{secret}")).map_err(|_| unfit())?;
        value.set_sensitive(true);
        headers.try_insert(header, value).map_err(|_| unfit())?;
        secrets.push(secret);
    }
    Ok(secrets)
}

/// A client of its own for each request, so that no connection made for one rule serves another.
fn send(
    request: &HttpRequest,
    headers: HeaderMap,
    reach: Reach,
    time: Duration,
) -> Result<Response<Body>, ureq::Error> {
    let config = Agent::config_builder()
        // A proxy would resolve the name itself, unchecked.
        .proxy(None)
        .max_redirects(0)
        .http_status_as_error(false)
        .timeout_global(Some(time))
        .user_agent(concat!("tidegate/", env!("CARGO_PKG_VERSION")))
        .build();
    let agent = Agent::with_parts(
        config,
        DefaultConnector::new(),
        Checked { resolver: DefaultResolver::default(), reach },
    );
    let mut message = Request::builder().method(request.method.as_str()).uri(request.url.as_str()).body(())?;
    *message.headers_mut() = headers;
    let expects_body = matches!(request.method.as_str(), "POST" | "PUT" | "PATCH");
    match request.body.as_bytes().or(expects_body.then_some(&[])) {
        Some(body) => agent.run(message.map(|()| body)),
        None => agent.run(message),
    }
}

/// The bound is on the bytes after decompression.
fn read_body(body: &mut Body, most: usize, context: &dyn Context) -> Result<Vec<u8>, Outcome> {
    let (mut reader, mut bytes) = (body.as_reader(), Vec::new());
    loop {
        let length = (&mut reader)
            .take(1 << 16)
            .read_to_end(&mut bytes)
            .map_err(|error| failure(error.into(), context))?;
        if bytes.len() > most {
            return Err(connection_error(format!("the response is larger than {most} bytes; ask for less")));
        }
        if length == 0 {
            return Ok(bytes);
        }
        if let Some(limit) = interruption(context) {
            return Err(Outcome::Limit(limit));
        }
    }
}

fn failure(error: ureq::Error, context: &dyn Context) -> Outcome {
    match (error, interruption(context)) {
        (ureq::Error::Other(error), _) if error.is::<OutOfReach>() => Outcome::Refused(error.to_string()),
        (_, Some(limit)) => Outcome::Limit(limit),
        (ureq::Error::Timeout(_), _) => Outcome::Failed(EffectError::new("TimeoutError", "timed out")),
        (ureq::Error::Io(error), _) => connection_error(error.to_string()),
        (error, _) => connection_error(error.to_string()),
    }
}

fn connection_error(message: String) -> Outcome {
    Outcome::Failed(EffectError::new("ConnectionError", message))
}
