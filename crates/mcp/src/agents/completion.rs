//! The chat completions format: a task as a request, and a reply as an answer.

use serde_json::{Value, json};
use tidegate::Data;

use super::Task;
use crate::config::Endpoint;
use crate::json;
use crate::schema::reshaped;

/// Services hold a model only to the schema of an object, so any other is put in one, under this name.
const FIELD: &str = "answer";

fn needs_wrapper(schema: &Value) -> bool {
    schema["type"] != "object"
}

pub(super) fn request(endpoint: &Endpoint, task: &Task) -> Value {
    let wrap = |schema| json!({"type": "object", "properties": {FIELD: schema}, "required": [FIELD], "additionalProperties": false});
    let schema = task
        .schema
        .clone()
        .map(|schema| if needs_wrapper(&schema) { reshaped(schema, wrap) } else { schema });
    // The schema is also put in words, for services that ignore `response_format`.
    let format =
        schema.iter().map(|schema| format!("Answer with JSON alone, fitting this JSON Schema: {schema}"));
    let system = endpoint.instructions.iter().cloned().chain(format).collect::<Vec<_>>().join("\n\n");
    let content = task.payload.as_str().map_or_else(|| task.payload.to_string(), str::to_owned);
    let system = (!system.is_empty()).then(|| json!({"role": "system", "content": system}));
    let messages: Vec<_> = system.into_iter().chain([json!({"role": "user", "content": content})]).collect();
    let mut request = json!({"model": endpoint.model, "messages": messages});
    if let Some(schema) = schema {
        request["response_format"] =
            json!({"type": "json_schema", "json_schema": {"name": FIELD, "schema": schema}});
    }
    request
}

fn first(list: &Data) -> Option<&Data> {
    list.as_list()?.first()
}

fn words<'a>(data: &'a Data, name: &str) -> Option<&'a str> {
    data.get(name)?.as_str().filter(|text| !text.is_empty())
}

pub(super) fn error_in(reply: &Data) -> Option<String> {
    let error = first(reply).unwrap_or(reply).get("error").filter(|error| !error.is_null())?;
    Some(words(error, "message").or(error.as_str()).map_or_else(|| error.to_string(), str::to_owned))
}

/// What the model said, if it said all of it.
pub(super) fn text_in(reply: &Data) -> Result<String, String> {
    const EMPTY: &str = "the endpoint's reply holds no message";
    let choice = reply.get("choices").and_then(first);
    if let Some(error) = error_in(reply).or_else(|| error_in(choice?)) {
        return Err(format!("the endpoint reported an error: {error}"));
    }
    let choice = choice.ok_or(EMPTY)?;
    match words(choice, "finish_reason") {
        Some("length") => return Err("the model's answer was cut short; ask for less".to_owned()),
        Some(reason @ ("content_filter" | "refusal" | "error")) => {
            return Err(format!("the endpoint stopped the model's answer ({reason})"));
        }
        _ => {}
    }
    let message = choice.get("message").ok_or(EMPTY)?;
    let content = message.get("content");
    let parts = content.and_then(Data::as_list).unwrap_or_default();
    if let Some(refusal) = parts.iter().chain([message]).find_map(|part| words(part, "refusal")) {
        return Err(format!("the model refused: {refusal}"));
    }
    // Parts of other types hold the model's thinking.
    let is_answer = |part: &&Data| matches!(words(part, "type"), None | Some("text" | "output_text"));
    let texts = parts.iter().filter(is_answer).filter_map(|part| part.get("text")?.as_str());
    let texts: Vec<_> = content.and_then(Data::as_str).into_iter().chain(texts).collect();
    if texts.is_empty() { Err(EMPTY.to_owned()) } else { Ok(texts.concat()) }
}

/// A model that is not held to the wrapper may leave it out, and the quotes around a string too.
pub(super) fn answer(text: String, task: &Task) -> Result<Data, String> {
    let Some(schema) = &task.schema else { return Ok(text.into()) };
    let fenced = text.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    let text = fenced.map_or(text.as_str(), |inner| inner.trim_start_matches("json")).trim();
    let is_listed =
        schema["enum"].as_array().is_some_and(|choices| choices.iter().any(|choice| choice == text));
    let is_bare = is_listed || (schema["type"] == "string" && !text.starts_with(['"', '{']));
    let read = if is_bare { Ok(text.into()) } else { json::read(text, task.room) };
    match read.map_err(|problem| format!("its answer can't be used: {problem}"))? {
        Data::Map(mut fields) if needs_wrapper(schema) && fields.len() == 1 && fields[0].0 == FIELD => {
            Ok(fields.remove(0).1)
        }
        answer => Ok(answer),
    }
}
