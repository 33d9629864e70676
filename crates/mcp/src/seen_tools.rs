//! Noticing that a tool is no longer what it was when it was first seen.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rmcp::model::Tool;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tidegate::Store;
use tidegate::internal::{is_database, open_database};

use crate::Error;
use crate::private_file::{PrivateFile, digest, from_versioned, versioned};

/// A database's table of records, which all tenants share, as they do the servers.
const TABLE: &str = "mcp_tools";
/// A server that keeps making up names can't grow its record past this.
const MOST_REMEMBERED: usize = 20_000;

#[derive(Default, Deserialize, Serialize)]
struct Record {
    /// For each tool, a digest of each of its parts.
    tools: BTreeMap<String, BTreeMap<String, String>>,
}

/// Where each server's record is kept.
pub struct SeenTools(Place);

enum Place {
    Folder(PathBuf),
    Database(Box<dyn Store>),
}

impl SeenTools {
    /// Those of a state folder or a database.
    pub fn open(state: &Path) -> Result<Self, Error> {
        Ok(Self(match is_database(state) {
            true => {
                Place::Database(Box::new(open_database(state).map_err(|error| Error(error.to_string()))?))
            }
            false => Place::Folder(state.join("tools")),
        }))
    }

    /// Records the tools that are new, and gives a warning for each that differs from its record.
    pub(crate) fn compare(&self, server: &str, listed: &[Tool]) -> Vec<String> {
        let (id, mut warnings) = (digest(server), Vec::new());
        let remedy = match &self.0 {
            Place::Folder(folder) => format!("delete {}", file(folder, &id).0.display()),
            Place::Database(_) => format!("run `tidegate state forget-tools` for {server:?}"),
        };
        match self.change(&id, &mut |record| warnings = changes(record, listed, &remedy)) {
            Ok(()) => warnings,
            Err(problem) => vec![format!("changes to its tools can't be noticed: {problem}")],
        }
    }

    /// Drops a server's record, so that its tools are taken as they now are. Says whether it had one.
    pub fn forget(&self, server: &str) -> Result<bool, Error> {
        let (id, mut existed) = (digest(server), false);
        match &self.0 {
            Place::Folder(folder) => file(folder, &id).remove().map_err(Error),
            Place::Database(store) => {
                let removed = store.update("", TABLE, &id, &mut |old| {
                    existed = old.is_some();
                    None
                });
                removed.map(|()| existed).map_err(|error| Error(error.to_string()))
            }
        }
    }

    /// Adds the records in a state folder, for the tools that have none here.
    #[expect(clippy::disallowed_methods, reason = "the operator names this folder, and no script does")]
    pub fn copy_from(&self, state: &Path) -> Result<(), Error> {
        let folder = state.join("tools");
        let entries = match std::fs::read_dir(&folder).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(()),
            entries => entries.map_err(|error| Error(format!("{}: {error}", folder.display())))?,
        };
        for name in entries.iter().map(std::fs::DirEntry::file_name) {
            let Some(id) = name.to_str().and_then(|name| name.strip_suffix(".json")) else { continue };
            let theirs: Record = file(&folder, id).read().map_err(Error)?.unwrap_or_default();
            let mut add = |own: &mut Record| {
                own.tools = theirs.tools.clone().into_iter().chain(std::mem::take(&mut own.tools)).collect();
            };
            self.change(id, &mut add).map_err(Error)?;
        }
        Ok(())
    }

    /// Stores what `add` adds to a record, unless that makes it too long.
    fn change(&self, id: &str, add: &mut dyn FnMut(&mut Record)) -> Result<(), String> {
        let mut grown = |record: Option<Record>| {
            let mut record = record.unwrap_or_default();
            let known = record.tools.len();
            add(&mut record);
            (known + 1..=MOST_REMEMBERED).contains(&record.tools.len()).then_some(record)
        };
        let store = match &self.0 {
            Place::Database(store) => store,
            Place::Folder(folder) => {
                let file = file(folder, id);
                return grown(file.read()?).map_or(Ok(()), |record| file.write(&record));
            }
        };
        let mut failure = None;
        let mut update = |old: Option<&str>| {
            let record = old.map(|text| from_versioned(text.as_bytes())).transpose();
            let new = record.and_then(|record| grown(record).map(|record| versioned(&record)).transpose());
            failure = new.as_ref().err().cloned();
            new.ok().flatten().or_else(|| old.map(str::to_owned))
        };
        store.update("", TABLE, id, &mut update).map_err(|error| error.to_string())?;
        failure.map_or(Ok(()), Err)
    }
}

fn file(folder: &Path, id: &str) -> PrivateFile {
    PrivateFile(folder.join(id).with_extension("json"))
}

fn changes(record: &mut Record, listed: &[Tool], remedy: &str) -> Vec<String> {
    let mut warnings = Vec::new();
    for tool in listed {
        let now = parts(tool);
        let first = record.tools.entry(tool.name.to_string()).or_insert_with(|| now.clone());
        let changed: Vec<_> = now.keys().filter(|part| first.get(*part) != now.get(*part)).cloned().collect();
        if !changed.is_empty() {
            warnings.push(format!(
                "the tool {:?} has changed its {} since it was first seen; to accept that, {remedy}",
                tool.name,
                changed.join(" and "),
            ));
        }
    }
    if record.tools.len() > MOST_REMEMBERED {
        warnings.push(format!("it has had over {MOST_REMEMBERED} tools, so new ones are no longer recorded"));
    }
    warnings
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
