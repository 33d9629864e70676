//! Recorded tools, for dry runs.

use std::time::Duration;

use serde::{Deserialize, Deserializer};
use tidegate_capability::Data;

use super::{Tool, ToolCall, ToolError};
use crate::convert::to_json;

const AGENT_PREFIX: &str = "agent:";
const SHAPE: &str =
    r#"write {"NAME": [{"args": {...}, "result": ...}]}, with "error" in place of "result" for a failure"#;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with \"result\" or \"error\"")]
struct Entry {
    args: Option<Data>,
    #[serde(default, deserialize_with = "present")]
    result: Option<Data>,
    error: Option<String>,
    #[serde(default)]
    delay_ms: f64,
}

/// Tells `"result": null` from no result at all.
fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Data>, D::Error> {
    Data::deserialize(deserializer).map(Some)
}

#[derive(Default)]
pub(crate) struct Mocks {
    pub(crate) tools: Vec<Tool>,
    pub(crate) agents: Vec<Tool>,
}

pub(crate) fn parse(text: &str) -> Result<Mocks, String> {
    let text = text.trim_start_matches('\u{feff}');
    let recorded: std::collections::BTreeMap<String, Vec<Entry>> =
        serde_json::from_str(text).map_err(|error| format!("{error}; {SHAPE}"))?;
    let mut mocks = Mocks::default();
    for (name, entries) in recorded {
        for (number, entry) in (1..).zip(&entries) {
            if entry.result.is_some() == entry.error.is_some() {
                return Err(format!(
                    "entry {number} of {name:?} needs exactly one of \"result\" and \"error\""
                ));
            }
            if entry.delay_ms < 0.0 {
                return Err(format!("entry {number} of {name:?} has a negative \"delay_ms\""));
            }
        }
        match name.strip_prefix(AGENT_PREFIX) {
            Some(name) => mocks.agents.push(mock(name, entries)),
            None => mocks.tools.push(mock(&name, entries)),
        }
    }
    Ok(mocks)
}

fn mock(name: &str, entries: Vec<Entry>) -> Tool {
    let instant = entries.iter().all(|entry| entry.delay_ms == 0.0);
    let tool = Tool::new(name, move |call| answer(&entries, &call));
    if instant { tool.inline() } else { tool }
}

fn answer(entries: &[Entry], call: &ToolCall) -> Result<Data, ToolError> {
    let fits = |entry: &&Entry| entry.args.as_ref().is_none_or(|args| equal(args, call.arguments()));
    let Some(entry) = entries.iter().find(fits) else {
        let arguments = to_json(call.arguments());
        return Err(ToolError::new(format!("{} has no recorded answer for {arguments}", call.name())));
    };
    if entry.delay_ms > 0.0 {
        call.cancellation()
            .wait(Duration::try_from_secs_f64(entry.delay_ms / 1000.0).unwrap_or(Duration::MAX));
    }
    entry.result.clone().ok_or_else(|| ToolError::new(entry.error.clone().unwrap_or_default()))
}

/// Equality as a script knows it: the order of keys doesn't matter, and 1 is 1.0.
fn equal(recorded: &Data, given: &Data) -> bool {
    match (recorded, given) {
        (Data::Map(fields), Data::Map(others)) => {
            fields.len() == others.len()
                && fields.iter().all(|(name, value)| given.get(name).is_some_and(|other| equal(value, other)))
        }
        (Data::List(items), Data::List(others)) => {
            items.len() == others.len() && items.iter().zip(others).all(|(item, other)| equal(item, other))
        }
        (Data::Int(_), Data::Float(_)) | (Data::Float(_), Data::Int(_)) => {
            recorded.as_f64() == given.as_f64()
        }
        _ => recorded == given,
    }
}
