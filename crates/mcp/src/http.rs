//! What every use of HTTP here needs.

use std::time::Duration;

use reqwest::header::RETRY_AFTER;
use reqwest::{Client, Response};
use tidegate::internal::{operator_client, root_cause};

pub(crate) fn client() -> Result<Client, String> {
    operator_client()?.build().map_err(|error| root_cause(&error))
}

/// The body, unless it is longer than `most` bytes.
pub(crate) async fn body(mut response: Response, most: usize) -> Result<Vec<u8>, String> {
    let too_long = || format!("its reply is larger than {most} bytes; ask for less");
    if response.content_length().is_some_and(|length| length > most as u64) {
        return Err(too_long());
    }
    let mut body = Vec::new();
    let broken = |error| format!("its reply broke off: {}", root_cause(&error));
    while let Some(chunk) = response.chunk().await.map_err(broken)? {
        if body.len() + chunk.len() > most {
            return Err(too_long());
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

/// How long `Retry-After` says to wait, which it does in seconds or with a date.
pub(crate) fn retry_after(response: &Response) -> Option<Duration> {
    let text = response.headers().get(RETRY_AFTER)?.to_str().ok()?;
    let seconds = text.parse().ok().or_else(|| {
        let then = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok()?;
        Some(then.as_second() as f64 - std::time::UNIX_EPOCH.elapsed().ok()?.as_secs_f64())
    })?;
    Duration::try_from_secs_f64(f64::max(seconds, 0.0)).ok()
}
