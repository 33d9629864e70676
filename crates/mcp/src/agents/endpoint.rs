//! An agent that is a model behind an OpenAI-compatible chat completions endpoint.

use std::time::Duration;

use reqwest::header::RETRY_AFTER;
use reqwest::{Client, Response, StatusCode, redirect};
use serde_json::{Value, json};

use super::{LARGEST_ANSWER, Question};
use crate::config::Endpoint;

const RETRIES: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(500);

/// The model's text or, if a schema was given, the JSON in it.
pub(super) async fn ask(endpoint: &Endpoint, question: Question) -> Result<Value, String> {
    let response = post(endpoint, &request(endpoint, &question)).await?;
    let status = response.status();
    // A service may quote the key that it turns down, even in part.
    if matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) {
        return Err(format!("the endpoint answered {status}; the operator should check its key"));
    }
    let body: Value = serde_json::from_slice(&read(response).await?).unwrap_or_default();
    let text = |pointer| {
        let text = body.pointer(pointer)?.as_str()?;
        Some(endpoint.key.as_ref().map_or_else(|| text.to_owned(), |key| text.replace(key, "[secret]")))
    };
    if !status.is_success() {
        return Err(format!(
            "the endpoint answered {status}: {}",
            text("/error/message").unwrap_or_default()
        ));
    }
    if text("/choices/0/finish_reason").as_deref() == Some("length") {
        return Err("the model's answer was cut short; ask for less".to_owned());
    }
    let answer = text("/choices/0/message/content").ok_or("the endpoint's response holds no message")?;
    match question.schema {
        None => Ok(Value::String(answer)),
        Some(_) => serde_json::from_str(without_code_fence(&answer))
            .map_err(|error| format!("its answer is not JSON: {error}")),
    }
}

fn request(endpoint: &Endpoint, question: &Question) -> Value {
    // The schema is also put in words, for services that ignore `response_format`.
    let format = question
        .schema
        .iter()
        .map(|schema| format!("Answer with JSON alone, fitting this JSON Schema: {schema}"));
    let system = endpoint.instructions.iter().cloned().chain(format).collect::<Vec<_>>().join("\n\n");
    let content = question.payload.as_str().map_or_else(|| question.payload.to_string(), str::to_owned);
    let system = (!system.is_empty()).then(|| json!({"role": "system", "content": system}));
    let messages: Vec<_> = system.into_iter().chain([json!({"role": "user", "content": content})]).collect();
    let mut request = json!({"model": endpoint.model, "messages": messages});
    if let Some(schema) = question.schema.as_ref().filter(|schema| schema["type"] == "object") {
        request["response_format"] =
            json!({"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}});
    }
    request
}

/// Tries again after 429 and 5xx. The agent's timeout bounds all the attempts together.
#[expect(clippy::disallowed_methods, reason = "the operator chose this address, and no script can")]
async fn post(endpoint: &Endpoint, body: &Value) -> Result<Response, String> {
    let client = Client::builder().redirect(redirect::Policy::none()).build().map_err(unreachable)?;
    let mut attempt = 0;
    loop {
        let request = endpoint
            .key
            .iter()
            .fold(client.post(endpoint.url.clone()), |request, key| request.bearer_auth(key));
        let response = request.json(body).send().await.map_err(unreachable)?;
        let status = response.status();
        if attempt == RETRIES || !(status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error()) {
            return Ok(response);
        }
        let asked = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
        tokio::time::sleep(asked.map_or(FIRST_PAUSE * (1 << attempt), Duration::from_secs)).await;
        attempt += 1;
    }
}

async fn read(mut response: Response) -> Result<Vec<u8>, String> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(unreachable)? {
        body.extend_from_slice(&chunk);
        if body.len() > LARGEST_ANSWER {
            return Err(format!("its answer is longer than {LARGEST_ANSWER} bytes"));
        }
    }
    Ok(body)
}

fn unreachable(error: reqwest::Error) -> String {
    format!("the endpoint can't be reached: {}", error.without_url())
}

fn without_code_fence(answer: &str) -> &str {
    let fenced = answer.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    fenced.map_or(answer, |inner| inner.trim_start_matches("json"))
}
