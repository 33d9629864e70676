//! One entry of `agents`.

use std::collections::BTreeMap;
use std::time::Duration;

use reqwest::Url;
use serde::Deserialize;
use serde_json::Value;

use super::{Context, http_url, timeout};
use crate::program::Program;

pub(crate) struct Agent {
    pub name: String,
    pub description: String,
    pub timeout: Duration,
    pub backend: Backend,
}

pub(crate) enum Backend {
    Command(Program),
    Endpoint(Endpoint),
}

/// An OpenAI-compatible chat completions service.
pub(crate) struct Endpoint {
    pub url: Url,
    pub model: String,
    pub key: Option<String>,
    pub instructions: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Entry {
    description: String,
    command: Option<String>,
    args: Vec<String>,
    env: BTreeMap<String, String>,
    cwd: Option<String>,
    url: Option<String>,
    model: Option<String>,
    key: Option<String>,
    instructions: Option<String>,
    timeout: Option<f64>,
}

pub(super) fn read(
    name: &str,
    entry: Value,
    context: &Context,
    notes: &mut Vec<String>,
) -> Result<Agent, String> {
    let entry = context.variables.expanded(entry, notes)?;
    let entry: Entry = serde_json::from_value(entry).map_err(|error| error.to_string())?;
    let for_command = !entry.args.is_empty() || !entry.env.is_empty() || entry.cwd.is_some();
    let backend = match (entry.command, entry.url, entry.model) {
        (Some(command), None, None) if entry.key.is_none() && entry.instructions.is_none() => {
            let folder = context.folder.join(entry.cwd.unwrap_or_default());
            Backend::Command(Program::new(command, entry.args, entry.env, folder))
        }
        (None, Some(url), Some(model)) if !for_command => {
            let mut url = http_url(&url)?;
            let base = url.path().trim_end_matches('/').trim_end_matches("/chat/completions");
            url.set_path(&format!("{base}/chat/completions"));
            let key = entry.key.filter(|key| !key.is_empty());
            Backend::Endpoint(Endpoint { url, model, key, instructions: entry.instructions })
        }
        _ => return Err(NEITHER.to_owned()),
    };
    Ok(Agent {
        name: name.to_owned(),
        description: entry.description,
        timeout: timeout(entry.timeout)?,
        backend,
    })
}

const NEITHER: &str = r#"give either a "command" (with "args", "env", "cwd"), or a "url" and a "model" (with "key", "instructions")"#;
