//! A tool's result as the value that a script gets.

use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::Value;
use tidegate::ToolError;

/// The structured content if there is any. Otherwise the text, or a list of blocks if some are not text.
///
/// Text is parsed as JSON only for a tool that declares an output schema, so that a result's type
/// never depends on what an outsider wrote.
pub(super) fn value(result: CallToolResult, has_schema: bool) -> Result<Value, ToolError> {
    let texts: Vec<_> =
        result.content.iter().filter_map(ContentBlock::as_text).map(|block| block.text.as_str()).collect();
    let text = texts.join("\n");
    if result.is_error == Some(true) {
        let details =
            || result.structured_content.as_ref().map_or("the tool failed".to_owned(), Value::to_string);
        return Err(ToolError::new(if text.is_empty() { details() } else { text }));
    }
    Ok(match result.structured_content {
        Some(structured) => structured,
        None if result.content.is_empty() => Value::Null,
        None if texts.len() < result.content.len() => serde_json::to_value(&result.content)?,
        None if has_schema => serde_json::from_str(&text).unwrap_or(Value::String(text)),
        None => Value::String(text),
    })
}
