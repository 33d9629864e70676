//! Noticing that a tool is no longer what it was when it was first seen.

use std::collections::BTreeMap;
use std::path::Path;

use rmcp::model::Tool;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::private_file::{PrivateFile, digest};

/// A server that keeps making up names can't grow its record past this.
const MOST_REMEMBERED: usize = 20_000;

#[derive(Default, Deserialize, Serialize)]
struct Record {
    /// For each tool, a digest of each of its parts.
    tools: BTreeMap<String, BTreeMap<String, String>>,
}

/// Records the tools that are new, and gives a warning for each that differs from its record.
pub(crate) fn compare(state: &Path, server: &str, listed: &[Tool]) -> Vec<String> {
    let file = PrivateFile(state.join("tools").join(digest(server)).with_extension("json"));
    changes(&file, listed)
        .unwrap_or_else(|problem| vec![format!("changes to its tools can't be noticed: {problem}")])
}

fn changes(file: &PrivateFile, listed: &[Tool]) -> Result<Vec<String>, String> {
    let mut record: Record = file.read()?.unwrap_or_default();
    let (known, mut warnings) = (record.tools.len(), Vec::new());
    for tool in listed {
        let now = parts(tool);
        let first = record.tools.entry(tool.name.to_string()).or_insert_with(|| now.clone());
        let changed: Vec<_> = now.keys().filter(|part| first.get(*part) != now.get(*part)).cloned().collect();
        if !changed.is_empty() {
            warnings.push(format!(
                "the tool {:?} has changed its {} since it was first seen; to accept that, delete {}",
                tool.name,
                changed.join(" and "),
                file.0.display()
            ));
        }
    }
    match record.tools.len() {
        count if count > MOST_REMEMBERED => {
            warnings
                .push(format!("it has had over {MOST_REMEMBERED} tools, so new ones are no longer recorded"));
        }
        count if count > known => file.write(&record)?,
        _ => {}
    }
    Ok(warnings)
}

fn parts(tool: &Tool) -> BTreeMap<String, String> {
    let parts = [
        ("description", json!(tool.description)),
        ("input schema", json!(tool.input_schema)),
        ("output schema", json!(tool.output_schema)),
        ("read-only hint", json!(crate::client::says_read_only(tool))),
    ];
    // Some servers give keys in another order at each start.
    let digested = |(name, mut part): (&str, Value)| {
        part.sort_all_objects();
        (name.to_owned(), digest(&part.to_string()))
    };
    parts.into_iter().map(digested).collect()
}
