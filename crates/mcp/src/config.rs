//! The file behind `--mcp-config`: the usual `mcpServers`, and `agents`.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use reqwest::Url;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use serde::Deserialize;
use serde_json::Value;

use crate::program::Program;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

pub(crate) struct Config {
    pub servers: Vec<Server>,
    pub agents: Vec<Agent>,
    pub warnings: Vec<String>,
}

#[derive(Clone)]
pub(crate) struct Server {
    pub name: String,
    pub transport: Transport,
    /// For starting, and for each call.
    pub timeout: Duration,
}

#[derive(Clone)]
pub(crate) enum Transport {
    Stdio(Program),
    Http { url: Url, headers: HeaderMap },
}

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

/// Other keys are let be, since this may be a client's whole settings file.
#[derive(Deserialize)]
struct File {
    #[serde(rename = "mcpServers", alias = "servers")]
    servers: Option<BTreeMap<String, Value>>,
    agents: Option<BTreeMap<String, Value>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ServerEntry {
    #[serde(rename = "type")]
    kind: Option<String>,
    command: Option<String>,
    args: Vec<String>,
    env: BTreeMap<String, String>,
    cwd: Option<String>,
    url: Option<String>,
    headers: BTreeMap<String, String>,
    timeout: Option<f64>,
    #[serde(flatten)]
    others: BTreeMap<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct AgentEntry {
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

impl Config {
    /// Programs start in `folder`, the file's own, where a script is less likely to write than in the current one.
    pub fn parse(text: &str, folder: &Path) -> Result<Self, String> {
        let file: File =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| error.to_string())?;
        if file.servers.is_none() && file.agents.is_none() {
            return Err(r#"it has neither "mcpServers" nor "agents""#.to_owned());
        }
        let mut config = Self { servers: Vec::new(), agents: Vec::new(), warnings: Vec::new() };
        for (name, mut entry) in file.servers.unwrap_or_default() {
            if entry.as_object_mut().and_then(|entry| entry.remove("disabled")) != Some(Value::Bool(true)) {
                let server = server(&name, entry, folder, &mut config.warnings);
                config.servers.push(server.map_err(|problem| format!("server {name:?}: {problem}"))?);
            }
        }
        for (name, entry) in file.agents.unwrap_or_default() {
            config
                .agents
                .push(agent(&name, entry, folder).map_err(|problem| format!("agent {name:?}: {problem}"))?);
        }
        Ok(config)
    }

    /// Each declared program, with what the file calls it.
    pub fn programs(&self) -> Vec<(String, Program)> {
        let servers = self.servers.iter().filter_map(|server| match &server.transport {
            Transport::Stdio(program) => Some((format!("server {:?}", server.name), program.clone())),
            Transport::Http { .. } => None,
        });
        let agents = self.agents.iter().filter_map(|agent| match &agent.backend {
            Backend::Command(program) => Some((format!("agent {:?}", agent.name), program.clone())),
            Backend::Endpoint(_) => None,
        });
        servers.chain(agents).collect()
    }
}

fn server(name: &str, entry: Value, folder: &Path, warnings: &mut Vec<String>) -> Result<Server, String> {
    // With a dot, one server could register a tool under another's name.
    if name.is_empty() || name.contains(|c: char| c == '.' || c.is_control()) {
        return Err("a server's name can't be empty or hold a dot".to_owned());
    }
    let entry: ServerEntry = serde_json::from_value(expanded(entry)?).map_err(|error| error.to_string())?;
    warnings.extend(
        entry
            .others
            .keys()
            .map(|key| format!("server {name:?}: {key:?} means nothing to Tidegate, and is ignored")),
    );
    let transport = match (entry.kind.as_deref(), entry.command, entry.url) {
        (None | Some("stdio"), Some(command), None) => Transport::Stdio(Program::new(
            command,
            entry.args,
            entry.env,
            folder.join(entry.cwd.unwrap_or_default()),
        )),
        (None | Some("http" | "streamable-http" | "streamableHttp"), None, Some(url)) => Transport::Http {
            url: http_url(&url)?,
            headers: entry.headers.iter().map(header).collect::<Result<_, _>>()?,
        },
        (Some("sse"), ..) => {
            return Err(
                "the SSE transport is not supported; use the server's streamable HTTP address".to_owned()
            );
        }
        _ => return Err(r#"give either a "command" (type "stdio") or a "url" (type "http")"#.to_owned()),
    };
    Ok(Server { name: name.to_owned(), transport, timeout: timeout(entry.timeout)? })
}

fn agent(name: &str, entry: Value, folder: &Path) -> Result<Agent, String> {
    let entry: AgentEntry = serde_json::from_value(expanded(entry)?).map_err(|error| error.to_string())?;
    let for_command = !entry.args.is_empty() || !entry.env.is_empty() || entry.cwd.is_some();
    let backend = match (entry.command, entry.url, entry.model) {
        (Some(command), None, None) if entry.key.is_none() && entry.instructions.is_none() => {
            Backend::Command(Program::new(command, entry.args, entry.env, folder.join(entry.cwd.unwrap_or_default())))
        }
        (None, Some(url), Some(model)) if !for_command => {
            let mut url = http_url(&url)?;
            let base = url.path().trim_end_matches('/').trim_end_matches("/chat/completions");
            url.set_path(&format!("{base}/chat/completions"));
            let key = entry.key.filter(|key| !key.is_empty());
            Backend::Endpoint(Endpoint { url, model, key, instructions: entry.instructions })
        }
        _ => return Err(r#"give either a "command" (with "args", "env", "cwd"), or a "url" and a "model" (with "key", "instructions")"#.to_owned()),
    };
    Ok(Agent {
        name: name.to_owned(),
        description: entry.description,
        timeout: timeout(entry.timeout)?,
        backend,
    })
}

/// The URL is not quoted, since it may hold a token.
fn http_url(text: &str) -> Result<Url, String> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| r#""url" must be like "https://example.com/mcp""#.to_owned())
}

fn header((name, value): (&String, &String)) -> Result<(HeaderName, HeaderValue), String> {
    let parsed = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok());
    parsed.ok_or_else(|| format!("the header {name:?} is not valid"))
}

fn timeout(seconds: Option<f64>) -> Result<Duration, String> {
    match seconds {
        None => Ok(DEFAULT_TIMEOUT),
        Some(seconds) if seconds > 0.0 && seconds <= 86_400.0 => Ok(Duration::from_secs_f64(seconds)),
        Some(_) => Err(r#""timeout" is in seconds, above 0 and at most 86400"#.to_owned()),
    }
}

/// `value` with each `${NAME}` and `${NAME:-default}` in its strings replaced from the environment.
fn expanded(value: Value) -> Result<Value, String> {
    Ok(match value {
        Value::String(text) => Value::String(expand(&text)?),
        Value::Array(items) => items.into_iter().map(expanded).collect::<Result<_, _>>()?,
        Value::Object(fields) => fields
            .into_iter()
            .map(|(key, value)| Ok((key, expanded(value)?)))
            .collect::<Result<_, String>>()?,
        other => other,
    })
}

fn expand(mut text: &str) -> Result<String, String> {
    let mut result = String::new();
    while let Some((before, rest)) = text.split_once("${")
        && let Some((reference, after)) = rest.split_once('}')
    {
        let (name, default) =
            reference.split_once(":-").map_or((reference, None), |(name, default)| (name, Some(default)));
        let value = std::env::var(name).ok().filter(|value| !value.is_empty() || default.is_none());
        result += before;
        result += value.as_deref().or(default).ok_or_else(|| format!("the variable {name:?} is not set"))?;
        text = after;
    }
    Ok(result + text)
}
