//! Recorded tools, for dry runs.

use std::time::Duration;

use tidegate_capability::Data;

use super::{Tool, ToolCall, ToolError};
use crate::boundary::scan::excerpt::abridge;
use crate::tools::convert::{read_json, show_json};

const AGENT_PREFIX: &str = "agent:";
const SHAPE: &str =
    r#"write {"NAME": [{"args": {...}, "result": ...}]}, with "error" in place of "result" for a failure"#;

struct Entry {
    args: Option<Data>,
    answer: Result<Data, String>,
    delay_ms: f64,
}

impl Entry {
    fn read(entry: Data) -> Result<Self, String> {
        let Data::Map(fields) = entry else { return Err(format!("is not an object; {SHAPE}")) };
        let (mut args, mut answers, mut delay_ms) = (None, Vec::new(), 0.0);
        for (name, value) in fields {
            match (name.as_str(), value) {
                ("args" | "error", Data::Null) => {}
                ("args", value) => args = Some(value),
                ("result", value) => answers.push(Ok(value)),
                ("error", Data::Text(message)) => answers.push(Err(message)),
                ("error", _) => return Err("needs a string as its \"error\"".to_owned()),
                ("delay_ms", value) => {
                    let delay = value.as_f64().filter(|delay| *delay >= 0.0);
                    delay_ms = delay.ok_or("needs a number that is not negative as its \"delay_ms\"")?;
                }
                _ => return Err(format!("has the unknown field {name:?}; {SHAPE}")),
            }
        }
        match <[_; 1]>::try_from(answers) {
            Ok([answer]) => Ok(Self { args, answer, delay_ms }),
            Err(_) => Err("needs exactly one of \"result\" and \"error\"".to_owned()),
        }
    }
}

#[derive(Default)]
pub(crate) struct Mocks {
    pub(crate) tools: Vec<Tool>,
    pub(crate) agents: Vec<Tool>,
}

pub(crate) fn parse(text: &str) -> Result<Mocks, String> {
    let text = text.trim_start_matches('\u{feff}');
    let Data::Map(recorded) = read_json(text).map_err(|error| error.to_string())? else {
        return Err(format!("it is not an object; {SHAPE}"));
    };
    let mut mocks = Mocks::default();
    for (name, entries) in recorded {
        let Data::List(entries) = entries else { return Err(format!("{name:?} needs a list; {SHAPE}")) };
        let read = |(number, entry)| {
            Entry::read(entry).map_err(|fault| format!("entry {number} of {name:?} {fault}"))
        };
        let entries = (1..).zip(entries).map(read).collect::<Result<_, _>>()?;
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
        let arguments = show_json(&abridge(call.arguments()));
        return Err(ToolError::new(format!("{} has no recorded answer for {arguments}", call.name())));
    };
    if entry.delay_ms > 0.0 {
        call.cancellation()
            .wait(Duration::try_from_secs_f64(entry.delay_ms / 1000.0).unwrap_or(Duration::MAX));
    }
    let result = entry.answer.as_ref().map_err(ToolError::new)?;
    call.room().take_all(result).map_err(|limit| ToolError::misfit(limit.into()))?;
    Ok(result.clone())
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
