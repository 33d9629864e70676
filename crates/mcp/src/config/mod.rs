//! The file behind `--mcp-config`: servers as MCP clients save them, and `agents`.

mod agent;
mod server;
mod variables;

use std::path::{Path, PathBuf};

pub(crate) use agent::{Agent, Backend, Endpoint};
use jsonc_parser::ParseOptions;
use reqwest::Url;
use serde::Deserialize;
use serde_json::{Map, Value};
pub(crate) use server::{Remote, Results, Server, Transport};
use tidegate::internal::why_not_json;
use variables::Variables;

use crate::Error;
use crate::program::Program;

/// JSON with comments and trailing commas, and no other liberty.
const JSONC: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// The servers and agents that a file declares. An entry that can't be used is left out, with a warning.
pub struct Settings {
    pub(crate) servers: Vec<Server>,
    pub(crate) agents: Vec<Agent>,
    pub(crate) warnings: Vec<String>,
    /// The files of variables that entries name.
    pub(crate) secret_files: Vec<PathBuf>,
    pub(crate) workspace: PathBuf,
}

/// What an entry is read against.
struct Context {
    /// Where programs start: beside the file, where a script is less likely to write than in the current folder.
    folder: PathBuf,
    file: PathBuf,
    variables: Variables,
    results: Option<Results>,
}

impl Settings {
    /// Reads `text`, which came from `file`. Keys beside the entries are let be, since this may be
    /// a client's whole settings file.
    #[expect(clippy::disallowed_methods, reason = "the operator chose the workspace, and no script can")]
    pub fn parse(file: &Path, text: &str, workspace: &Path) -> Result<Self, Error> {
        let in_file = |problem: &dyn std::fmt::Display| Error(format!("{}: {problem}", file.display()));
        let text = text.trim_start_matches('\u{feff}');
        let top: Value = jsonc_parser::parse_to_serde_value(text, &JSONC).map_err(|error| {
            let column = text[..error.range().start].rsplit('\n').next().map_or(0, str::len) + 1;
            in_file(&why_not_json(text, error.line_display(), column).unwrap_or_else(|| error.to_string()))
        })?;
        let workspace = workspace.canonicalize().unwrap_or_else(|_| workspace.to_owned());
        let project = &top["projects"][workspace.to_string_lossy().as_ref()];
        let servers =
            merged(&[&top["mcp"]["servers"], &top["servers"], &top["mcpServers"], &project["mcpServers"]]);
        let (servers, agents) = (servers.map_err(|problem| in_file(&problem))?, merged(&[&top["agents"]]));
        let agents = agents.map_err(|problem| in_file(&problem))?;
        if servers.is_none() && agents.is_none() {
            return Err(in_file(&r#"it has neither "mcpServers" nor "agents""#));
        }
        let file = std::path::absolute(file).map_err(|error| in_file(&error))?;
        let context = Context {
            // An editor's own folder stands for the project that holds it.
            folder: (file.ancestors().skip(1))
                .find(|folder| !folder.ends_with(".vscode") && !folder.ends_with(".cursor"))
                .unwrap_or(&file)
                .to_owned(),
            variables: Variables::new(&workspace, [&top["inputs"], &top["mcp"]["inputs"]]),
            results: Option::deserialize(&top["results"])
                .map_err(|error| in_file(&format!(r#""results": {error}"#)))?,
            file,
        };
        let mut settings = Self {
            servers: Vec::new(),
            agents: Vec::new(),
            warnings: Vec::new(),
            secret_files: Vec::new(),
            workspace,
        };
        settings.add_servers(servers.unwrap_or_default(), project, &context);
        for (name, entry) in agents.unwrap_or_default() {
            let mut notes = Vec::new();
            let agent = agent::read(&name, entry, &context, &mut notes);
            let agent = settings.noted(&format!("agent {name:?}"), agent, notes);
            settings.agents.extend(agent);
        }
        Ok(settings)
    }

    /// The files of variables that entries name, which no script may reach.
    pub fn into_secret_files(self) -> Vec<PathBuf> {
        self.secret_files
    }

    fn add_servers(&mut self, entries: Map<String, Value>, project: &Value, context: &Context) {
        let lists = [&project["disabledMcpServers"], &project["disabledMcpjsonServers"]];
        let disabled: Vec<&str> =
            lists.into_iter().filter_map(Value::as_array).flatten().filter_map(Value::as_str).collect();
        for (name, entry) in entries {
            self.secret_files.extend(server::variables_file(&entry, context));
            if entry["disabled"] != true && entry["enabled"] != false && !disabled.contains(&name.as_str()) {
                let mut notes = Vec::new();
                let server = server::read(&name, entry, context, &mut notes);
                let server = self.noted(&format!("server {name:?}"), server, notes);
                self.servers.extend(server);
            }
        }
        for (outer, inner) in
            self.servers.iter().flat_map(|a| self.servers.iter().map(move |b| (&a.name, &b.name)))
        {
            if is_below(inner, outer) {
                self.warnings
                    .push(format!("a rule for \"{outer}.*\" also covers the server {inner:?}; rename one"));
            }
        }
    }

    fn noted<T>(&mut self, entry: &str, read: Result<T, String>, notes: Vec<String>) -> Option<T> {
        self.warnings.extend(notes.iter().map(|note| format!("{entry}: {note}")));
        read.map_err(|problem| self.warnings.push(format!("{entry} is left out: {problem}"))).ok()
    }

    /// Each declared program, with what the file calls it.
    pub(crate) fn programs(&self) -> Vec<(String, Program)> {
        let servers = self.servers.iter().filter_map(|server| match &server.transport {
            Transport::Stdio(program) => Some((format!("server {:?}", server.name), program.clone())),
            Transport::Http(_) => None,
        });
        let agents = self.agents.iter().filter_map(|agent| match &agent.backend {
            Backend::Command(program) => Some((format!("agent {:?}", agent.name), program.clone())),
            Backend::Endpoint(_) => None,
        });
        servers.chain(agents).collect()
    }
}

/// Whether `name` is `outer`, a dot and more.
pub(crate) fn is_below(name: &str, outer: &str) -> bool {
    name.strip_prefix(outer).is_some_and(|rest| rest.starts_with('.'))
}

/// The entries of those `sections` that are there. Of two with one name, the later counts.
fn merged(sections: &[&Value]) -> Result<Option<Map<String, Value>>, &'static str> {
    let mut all: Option<Map<_, _>> = None;
    for section in sections.iter().filter(|section| !section.is_null()) {
        let entries = section.as_object().ok_or("servers and agents are listed in an object, by name")?;
        all.get_or_insert_default().extend(entries.clone());
    }
    Ok(all)
}

/// The URL is not quoted, since it may hold a token.
fn http_url(text: &str) -> Result<Url, String> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| r#""url" must be like "https://example.com/mcp""#.to_owned())
}

const LONGEST_TIMEOUT: f64 = 86_400.0;

fn timeout(seconds: Option<f64>) -> Result<std::time::Duration, String> {
    match seconds.unwrap_or(60.0) {
        seconds if seconds > 0.0 && seconds <= LONGEST_TIMEOUT => {
            Ok(std::time::Duration::from_secs_f64(seconds))
        }
        _ => Err(format!(r#""timeout" is in seconds, above 0 and at most {LONGEST_TIMEOUT}"#)),
    }
}
