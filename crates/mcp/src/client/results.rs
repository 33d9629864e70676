//! A tool's result as the value that a script gets.

use rmcp::model::JsonObject;
use serde_json::{Value, json};
use tidegate::{Data, ToolError};

use crate::config::Results;
use crate::json::{self, Unreadable};
use crate::schema::reshaped;

/// Structured content must be an object, so SDKs put any other value in one, under this name.
const WRAPPER: &str = "result";

/// How the results of one tool are read.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    results: Option<Results>,
    declared: Declared,
}

/// What the tool's output schema says of its results.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Declared {
    Nothing,
    Wrapper,
    /// Only that they are objects.
    AnyObject,
    Object,
}

impl Shape {
    /// With it comes the schema of the values that a script gets.
    pub fn of(results: Option<Results>, schema: Option<&JsonObject>) -> (Self, Option<Value>) {
        let schema = schema.cloned().map(Value::Object);
        let declared = schema.as_ref().map_or(Declared::Nothing, declared);
        let data = match (results, declared) {
            (None, _) | (_, Declared::Object) => schema,
            (_, Declared::Wrapper) => {
                let inner = |mut schema: Value| schema["properties"][WRAPPER].take();
                schema.map(|schema| reshaped(schema, inner)).filter(Value::is_object)
            }
            (_, Declared::Nothing | Declared::AnyObject) => None,
        };
        let full = |data: Value| {
            let content = json!({"type": "array", "items": {"type": "object"}});
            json!({"type": "object", "properties": {"data": data, "content": content}, "required": ["data", "content"]})
        };
        let schema = match results {
            Some(Results::Full) => Some(reshaped(data.unwrap_or_else(|| json!({})), full)),
            _ => data,
        };
        (Self { results, declared }, schema)
    }

    /// `result` is the JSON that the server sent, and `room` the most memory that it may take.
    pub fn value(self, server: &str, result: String, room: usize) -> Result<Data, ToolError> {
        let unreadable =
            |problem| ToolError::new(format!("server {server}: its reply can't be used: {problem}"));
        let mut fields = match json::read(&result, room).map_err(unreadable)? {
            Data::Map(fields) => fields,
            _ => Vec::new(),
        };
        drop(result);
        let mut take =
            |name| fields.iter_mut().find(|(key, _)| key == name).map(|(_, value)| std::mem::take(value));
        let structured = take("structuredContent").filter(|structured| !structured.is_null());
        let blocks = match take("content") {
            Some(Data::List(blocks)) => blocks,
            None | Some(Data::Null) => Vec::new(),
            Some(_) => {
                return Err(unreadable(Unreadable::Malformed(r#""content" must be a list"#.to_owned())));
            }
        };
        if take("isError") == Some(Data::Bool(true)) {
            let details = structured.and_then(|structured| serde_json::to_string(&structured).ok());
            let words = Some(joined(&blocks)).filter(|words| !words.is_empty());
            return Err(ToolError::new(words.or(details).unwrap_or_else(|| "the tool failed".to_owned())));
        }
        let Some(results) = self.results else {
            return self.plain(structured, blocks, room).map_err(unreadable);
        };
        let data = self.data(structured, &blocks, room).map_err(unreadable)?;
        Ok(if results == Results::Full {
            Data::map([("data", data), ("content", Data::List(blocks))])
        } else {
            data
        })
    }

    /// Text is parsed only for a tool that declares a schema, so that a result's type never depends on
    /// what an outsider wrote.
    fn plain(self, structured: Option<Data>, blocks: Vec<Data>, room: usize) -> Result<Data, Unreadable> {
        Ok(match structured {
            Some(structured) => structured,
            None if blocks.is_empty() => Data::Null,
            None if blocks.iter().any(|block| text_of(block).is_none()) => Data::List(blocks),
            None if self.declared == Declared::Nothing => joined(&blocks).into(),
            None => parsed(&joined(&blocks), room)?,
        })
    }

    fn data(self, structured: Option<Data>, blocks: &[Data], mut room: usize) -> Result<Data, Unreadable> {
        let may_be_wrapped = matches!(self.declared, Declared::Nothing | Declared::Wrapper);
        let unwrapped = |data| match data {
            Data::Map(mut fields) if may_be_wrapped && fields.len() == 1 && fields[0].0 == WRAPPER => {
                fields.remove(0).1
            }
            other => other,
        };
        let is_empty = |structured: &Data| structured.as_map().is_some_and(<[_]>::is_empty);
        match structured {
            // Where the schema names fields, an empty object is the answer that none of them applies.
            Some(structured)
                if !is_empty(&structured) || blocks.is_empty() || self.declared == Declared::Object =>
            {
                return Ok(unwrapped(structured));
            }
            _ => {}
        }
        let whole_room = room;
        let mut item = |block: &Data| match text_of(block) {
            Some(text) if text.trim_start().starts_with(['{', '[']) => {
                room = room
                    .checked_sub(json::weight(text.as_bytes()))
                    .ok_or(Unreadable::TooLarge(whole_room))?;
                parsed(text, whole_room)
            }
            Some(text) => Ok(text.into()),
            None => Ok(block.clone()),
        };
        match blocks {
            [] => Ok(Data::Null),
            [block] if text_of(block).is_some() && self.declared == Declared::Wrapper => {
                item(block).map(unwrapped)
            }
            [block] if text_of(block).is_some() => item(block),
            blocks => blocks.iter().map(item).collect::<Result<_, _>>().map(Data::List),
        }
    }
}

fn declared(schema: &Value) -> Declared {
    let fields = schema["properties"].as_object().filter(|fields| !fields.is_empty());
    let is_idle = |(keyword, value): (&String, &Value)| match keyword.as_str() {
        "type" | "title" | "description" | "$schema" | "properties" => true,
        "additionalProperties" => *value == true,
        _ => false,
    };
    match fields {
        Some(fields) if fields.len() == 1 && fields.contains_key(WRAPPER) => Declared::Wrapper,
        None if schema.as_object().is_some_and(|keywords| keywords.iter().all(is_idle)) => {
            Declared::AnyObject
        }
        _ => Declared::Object,
    }
}

fn text_of(block: &Data) -> Option<&str> {
    block.get("text")?.as_str().filter(|_| block.get("type").and_then(Data::as_str) == Some("text"))
}

fn joined(blocks: &[Data]) -> String {
    blocks.iter().filter_map(text_of).collect::<Vec<_>>().join("\n")
}

/// The JSON in `text`, or else the text.
fn parsed(text: &str, room: usize) -> Result<Data, Unreadable> {
    match json::read(text, room) {
        Err(Unreadable::Malformed(_)) => Ok(text.into()),
        read => read,
    }
}
