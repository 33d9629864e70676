//! An agent that is a model behind an OpenAI-compatible chat completions endpoint.

use std::time::{Duration, Instant};

use reqwest::{Client, Response, StatusCode};
use serde_json::Value;
use tidegate::Data;
use tidegate::internal::root_cause;

use super::{LARGEST_ANSWER, Task, completion};
use crate::config::Endpoint;
use crate::{http, json};

const RETRIES: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(500);

/// The model's text or, if a schema was given, the JSON in it.
pub(super) async fn perform(endpoint: &Endpoint, task: Task) -> Result<Data, String> {
    let (client, mut request) = (http::client()?, completion::request(endpoint, &task));
    let mut response = post(&client, endpoint, &request, task.deadline).await?;
    // Services disagree on which forms of `response_format` they take. The schema is also there in words.
    if matches!(response.status(), StatusCode::BAD_REQUEST | StatusCode::UNPROCESSABLE_ENTITY)
        && request.as_object_mut().and_then(|request| request.remove("response_format")).is_some()
    {
        response = post(&client, endpoint, &request, task.deadline).await?;
    }
    let status = response.status();
    // A service may quote the key that it turns down, even in part.
    if matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) {
        return Err(format!("the endpoint answered {status}; the operator should check its key"));
    }
    let body = http::body(response, LARGEST_ANSWER).await?;
    let reply = json::read(&String::from_utf8_lossy(&body), task.room);
    let hidden = |text: String| match endpoint.key.as_deref().filter(|key| is_secret(key)) {
        Some(key) => text.replace(key, "[secret]"),
        None => text,
    };
    if !status.is_success() {
        let words = reply.ok().and_then(|reply| completion::error_in(&reply)).unwrap_or_default();
        return Err(hidden(format!("the endpoint answered {status}: {words}")));
    }
    let reply = reply.map_err(|problem| format!("the endpoint's reply can't be used: {problem}"))?;
    completion::answer(hidden(completion::text_in(&reply).map_err(hidden)?), &task)
}

/// Local services take any key, so people give them a word such as `ollama`, which answers may well hold.
fn is_secret(key: &str) -> bool {
    key.len() >= 20 || (key.len() >= 6 && key.contains(|c: char| c.is_ascii_digit()))
}

/// Tries again after 429 and 5xx, unless the pause would outlast `deadline`.
async fn post(
    client: &Client,
    endpoint: &Endpoint,
    body: &Value,
    deadline: Instant,
) -> Result<Response, String> {
    let mut attempt = 0;
    loop {
        let request = endpoint
            .key
            .iter()
            .fold(client.post(endpoint.url.clone()), |request, key| request.bearer_auth(key));
        let sent = request.json(body).send().await;
        let response =
            sent.map_err(|error| format!("the endpoint can't be reached: {}", root_cause(&error)))?;
        let status = response.status();
        if attempt == RETRIES || !(status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error()) {
            return Ok(response);
        }
        let asked = http::retry_after(&response);
        let pause = asked.unwrap_or(FIRST_PAUSE * (1 << attempt));
        match (pause < deadline.saturating_duration_since(Instant::now()), asked) {
            (true, _) => tokio::time::sleep(pause).await,
            (false, None) => return Ok(response),
            (false, Some(_)) => {
                return Err(format!("the endpoint answered {status}, and says to retry after {pause:.0?}"));
            }
        }
        attempt += 1;
    }
}
