//! One entry of `mcpServers`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use reqwest::Url;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use serde::Deserialize;
use serde_json::Value;

use super::{Context, LONGEST_TIMEOUT, http_url, timeout};
use crate::program::Program;

const KEYS: [&str; 12] = [
    "type", "command", "args", "env", "envFile", "cwd", "url", "headers", "oauth", "auth", "timeout",
    "results",
];

/// Keys that say nothing of how the server runs, or that have been looked at already.
const HARMLESS_KEYS: [&str; 5] = ["description", "disabled", "enabled", "gallery", "version"];

pub(crate) struct Server {
    pub name: String,
    pub transport: Transport,
    /// For starting, and for each call.
    pub timeout: Duration,
    pub results: Option<Results>,
}

pub(crate) enum Transport {
    Stdio(Program),
    Http(Box<Remote>),
}

#[derive(Clone)]
pub(crate) struct Remote {
    pub url: Url,
    pub headers: HeaderMap,
    pub oauth: OAuth,
}

/// For an authorisation server that wants clients registered beforehand. Claude Code and Cursor each have a spelling.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct OAuth {
    #[serde(alias = "CLIENT_ID")]
    pub client_id: Option<String>,
    #[serde(alias = "CLIENT_SECRET")]
    pub client_secret: Option<String>,
    pub callback_port: u16,
    scopes: Value,
}

impl OAuth {
    /// They are written as a list, or as words in one string.
    pub fn scopes(&self) -> Vec<String> {
        let items = self.scopes.as_array().map_or(std::slice::from_ref(&self.scopes), Vec::as_slice);
        items.iter().filter_map(Value::as_str).flat_map(str::split_whitespace).map(str::to_owned).collect()
    }
}

/// What a script gets of a tool's result.
#[derive(Clone, Copy, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Results {
    Data,
    Full,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    #[serde(rename = "type")]
    kind: Option<String>,
    command: Option<String>,
    args: Vec<String>,
    env: BTreeMap<String, Value>,
    cwd: Option<String>,
    url: Option<String>,
    headers: BTreeMap<String, String>,
    #[serde(alias = "auth")]
    oauth: OAuth,
    timeout: Option<f64>,
    results: Option<Results>,
}

pub(super) fn read(
    name: &str,
    entry: Value,
    context: &Context,
    notes: &mut Vec<String>,
) -> Result<Server, String> {
    if name.split('.').any(str::is_empty) || name.contains(char::is_control) {
        return Err("a name needs text around each dot, and no control characters".to_owned());
    }
    let variables_file = variables_file(&entry, context);
    let Value::Object(mut entry) = entry else { return Err("an entry is an object".to_owned()) };
    entry.retain(|key, value| {
        let is_read = KEYS.contains(&key.as_str());
        if !is_read && !HARMLESS_KEYS.contains(&key.as_str()) {
            notes.push(format!("{key:?} means nothing to Tidegate, and is ignored"));
        }
        is_read && !value.is_null()
    });
    let entry = context.variables.expanded(entry.into(), notes)?;
    let entry: Entry = serde_json::from_value(entry).map_err(|error| error.to_string())?;
    let transport = match (entry.kind.as_deref(), entry.command, entry.url) {
        (None | Some("stdio"), Some(command), None) => {
            let folder = context.folder.join(entry.cwd.unwrap_or_default());
            if entry
                .args
                .windows(2)
                .any(|pair| pair[0] == "--mcp-config" && folder.join(&pair[1]) == context.file)
            {
                return Err("it is Tidegate itself, with this same file".to_owned());
            }
            let variables = environment(variables_file.as_deref(), entry.env)?;
            Transport::Stdio(Program::new(command, entry.args, variables, folder))
        }
        (None | Some("http" | "streamable-http" | "streamableHttp"), None, Some(url)) => {
            let headers = entry.headers.iter().map(header).collect::<Result<_, _>>()?;
            Transport::Http(Box::new(Remote { url: http_url(&url)?, headers, oauth: entry.oauth }))
        }
        (Some("sse"), ..) => {
            return Err(
                "the SSE transport is not supported; use the server's streamable HTTP address".to_owned()
            );
        }
        _ => return Err(r#"give either a "command" (type "stdio") or a "url" (type "http")"#.to_owned()),
    };
    let timeout = timeout(entry.timeout.map(|number| in_seconds(number, &context.file, notes)))?;
    Ok(Server { name: name.to_owned(), transport, timeout, results: entry.results.or(context.results) })
}

/// The entry's `envFile`.
pub(super) fn variables_file(entry: &Value, context: &Context) -> Option<PathBuf> {
    Some(context.folder.join(context.variables.expand(entry["envFile"].as_str()?, &mut Vec::new()).ok()?))
}

/// The variables of `file`, and over them the entry's own, where a null unsets one.
#[expect(clippy::disallowed_methods, reason = "the operator names this file, and no script can")]
fn environment(
    file: Option<&Path>,
    own: BTreeMap<String, Value>,
) -> Result<BTreeMap<String, String>, String> {
    let mut variables = BTreeMap::new();
    if let Some(file) = file {
        let text = std::fs::read_to_string(file).map_err(|error| format!("{}: {error}", file.display()))?;
        // The parser's error quotes the line, which may hold a token.
        variables = dotenvy::from_read_iter(text.trim_start_matches('\u{feff}').as_bytes())
            .collect::<Result<_, _>>()
            .map_err(|_| {
                format!("{}: write lines of NAME=value, and quote a value that has spaces", file.display())
            })?;
    }
    for (name, value) in own {
        match value {
            Value::Null => variables.remove(&name),
            Value::String(text) => variables.insert(name, text),
            other => variables.insert(name, other.to_string()),
        };
    }
    Ok(variables)
}

/// Claude Code writes milliseconds, in files of its own names.
fn in_seconds(number: f64, file: &Path, notes: &mut Vec<String>) -> f64 {
    let is_claude_code = file.ends_with(".mcp.json") || file.ends_with(".claude.json");
    if number > LONGEST_TIMEOUT || (is_claude_code && number >= 1000.0) {
        return number / 1000.0;
    }
    if number > 3600.0 {
        notes.push(format!(r#""timeout" is taken as {number} seconds, not milliseconds"#));
    }
    number
}

fn header((name, value): (&String, &String)) -> Result<(HeaderName, HeaderValue), String> {
    let parsed = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok());
    parsed.ok_or_else(|| format!("the header {name:?} is not valid"))
}
