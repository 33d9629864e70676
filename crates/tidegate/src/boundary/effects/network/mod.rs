//! One HTTP exchange for each permit. A redirect goes back to the gate.

#![expect(clippy::disallowed_methods, reason = "this module owns the HTTP client")]

mod address;
pub(crate) mod client;
mod route;

use std::io::Read;
use std::time::Duration;

use address::Reach;
use flate2::read::MultiGzDecoder;
use hyper::ext::ReasonPhrase;
use reqwest::header::{
    ACCEPT_ENCODING, CONTENT_ENCODING, CONTENT_LENGTH, HeaderMap, HeaderName, HeaderValue, LOCATION,
};
use reqwest::{Request, Response, Url};
use tidegate_capability::{Data, HttpRequest, HttpUrl};
use tidegate_vm::machine::{EffectError, Permit, Retarget};

use super::outcome::{interruption, text_or_bytes};
use super::{Context, Outcome, credential};
use crate::boundary::settings::BoundarySettings;

/// For a run with no deadline.
const LONGEST_WAIT: Duration = Duration::from_secs(3600);

/// How often a request that waits looks whether its run has ended.
const GLANCE: Duration = Duration::from_millis(20);

pub(super) fn perform(
    request: &HttpRequest,
    permit: &Permit,
    settings: &BoundarySettings,
    context: &dyn Context,
) -> Outcome {
    let reactor = match tokio::runtime::Builder::new_current_thread().enable_io().enable_time().build() {
        Ok(reactor) => reactor,
        Err(error) => return connection_error(error.to_string()),
    };
    let outcome = reactor.block_on(async {
        tokio::select! {
            outcome = exchange(request, permit, settings, context) => outcome.unwrap_or_else(|outcome| outcome),
            outcome = end_of_run(context) => outcome,
            () = tokio::time::sleep(request.timeout.unwrap_or(LONGEST_WAIT).min(LONGEST_WAIT)) => {
                Outcome::Failed(EffectError::new("TimeoutError", "timed out"))
            }
        }
    });
    // A look-up of a name can't be interrupted, and is not waited for.
    reactor.shutdown_background();
    outcome
}

async fn end_of_run(context: &dyn Context) -> Outcome {
    loop {
        if let Some(limit) = interruption(context) {
            return Outcome::Limit(limit);
        }
        tokio::time::sleep(GLANCE.min(context.remaining())).await;
    }
}

async fn exchange(
    request: &HttpRequest,
    permit: &Permit,
    settings: &BoundarySettings,
    context: &dyn Context,
) -> Result<Outcome, Outcome> {
    let mut message = message(request)?;
    let secrets = attach_credentials(message.headers_mut(), &request.url, permit, settings)
        .map_err(Outcome::Refused)?;
    let reach = Reach::of(&request.url, permit.names_host(), &settings.network.private_hosts);
    let client = route::client_for(message.url(), reach, &settings.network).await?;
    let mut response = client.execute(message).await.map_err(failure)?;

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
    let body = read_body(&mut response, most).await?;
    let field = |name: &HeaderName| {
        let values: Vec<_> =
            response.headers().get_all(name).iter().map(|value| shown(value.as_bytes())).collect();
        (name.to_string(), Data::from(values.join(", ")))
    };
    let reason = response.extensions().get::<ReasonPhrase>().map(|phrase| shown(phrase.as_bytes()));
    Ok(Outcome::Done(Data::map([
        ("status", u64::from(status.as_u16()).into()),
        ("reason", reason.as_deref().or(status.canonical_reason()).unwrap_or_default().into()),
        ("url", request.url.as_str().into()),
        ("headers", Data::map(response.headers().keys().map(field))),
        ("body", text_or_bytes(credential::redact(body, &secrets))),
    ])))
}

fn message(request: &HttpRequest) -> Result<Request, Outcome> {
    let parts = request.method.parse().ok().zip(Url::parse(request.url.as_str()).ok());
    let (method, url) = parts.ok_or_else(|| connection_error("the request is malformed".to_owned()))?;
    let mut message = Request::new(method, url);
    *message.headers_mut() = script_headers(request)?;
    let expects_body = matches!(request.method.as_str(), "POST" | "PUT" | "PATCH");
    if let Some(body) = request.body.as_bytes().or(expects_body.then_some(&[])) {
        message.headers_mut().insert(CONTENT_LENGTH, body.len().into());
        *message.body_mut() = Some(body.to_vec().into());
    }
    Ok(message)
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
    headers.insert(ACCEPT_ENCODING, HeaderValue::from_static("gzip"));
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

/// The bound holds both before and after decompression.
async fn read_body(response: &mut Response, most: usize) -> Result<Vec<u8>, Outcome> {
    let too_large = || connection_error(format!("the response is larger than {most} bytes; ask for less"));
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(failure)? {
        if body.len() + chunk.len() > most {
            return Err(too_large());
        }
        body.extend_from_slice(&chunk);
    }
    let headers = response.headers_mut();
    let is_packed =
        headers.get(CONTENT_ENCODING).is_some_and(|name| name.as_bytes().eq_ignore_ascii_case(b"gzip"));
    // The answer to HEAD, a 204 and a 304 name the encoding of a body that they don't have.
    if body.is_empty() || !is_packed {
        return Ok(body);
    }
    headers.remove(CONTENT_ENCODING);
    headers.remove(CONTENT_LENGTH);
    let mut plain = Vec::new();
    MultiGzDecoder::new(body.as_slice())
        .take((most as u64).saturating_add(1))
        .read_to_end(&mut plain)
        .map_err(|error| connection_error(format!("the response can't be decompressed: {error}")))?;
    if plain.len() > most { Err(too_large()) } else { Ok(plain) }
}

fn failure(error: reqwest::Error) -> Outcome {
    connection_error(client::root_cause(&error))
}

fn connection_error(message: String) -> Outcome {
    Outcome::Failed(EffectError::new("ConnectionError", message))
}
