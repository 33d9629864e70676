//! What each server's listing has come to.

use std::sync::Arc;
use std::time::Instant;

use tidegate::Tool;

use crate::SeenTools;
use crate::client::{Connection, Listing};
use crate::config::is_below;

/// The most warnings that one listing gives.
const MOST_WARNINGS: usize = 20;

/// What is known of the servers, which their tasks write and commands wait on.
pub(super) struct Board {
    pub entries: Vec<Entry>,
    pub warnings: Vec<String>,
    /// Counts the changes to the tools.
    pub version: u64,
}

pub(super) struct Entry {
    pub connection: Arc<Connection>,
    /// When the listing that is under way began.
    pub since: Option<Instant>,
    /// None until a listing has succeeded.
    pub tools: Option<Vec<Tool>>,
    pub was_called_slow: bool,
}

impl Board {
    pub fn note(&mut self, index: usize, listed: Result<(Vec<Tool>, Vec<String>), String>) {
        let entry = &mut self.entries[index];
        let name = &entry.connection.server.name;
        entry.since = None;
        let warnings = match (listed, &entry.tools) {
            (Ok((tools, warnings)), _) => {
                entry.tools = Some(tools);
                self.version += 1;
                let more = warnings
                    .len()
                    .checked_sub(MOST_WARNINGS + 1)
                    .map(|more| format!("and {} more", more + 1));
                let warnings = warnings.into_iter().take(MOST_WARNINGS).chain(more);
                warnings.map(|warning| format!("server {name:?}: {warning}")).collect()
            }
            (Err(problem), None) => {
                vec![format!("server {name:?} did not start, so its tools are missing: {problem:.500}")]
            }
            (Err(problem), Some(_)) => {
                vec![format!("server {name:?} keeps the tools that it had: {problem:.500}")]
            }
        };
        self.warnings.extend(warnings);
    }
}

/// The tools that a runtime would take, and warnings. `servers` are the names of all servers.
pub(super) fn tools_of(
    connection: &Arc<Connection>,
    Listing { tools: listed, mut warnings }: Listing,
    servers: &[String],
    seen: Option<&SeenTools>,
) -> (Vec<Tool>, Vec<String>) {
    let server = &connection.server.name;
    warnings.splice(..0, seen.into_iter().flat_map(|seen| seen.compare(server, &listed)));
    let mut tools: Vec<_> = listed.iter().map(|listed| connection.tool(listed)).collect();
    tools.retain(|tool| {
        let name = &tool.spec().name;
        let owner =
            servers.iter().find(|other| is_below(other, server) && (is_below(name, other) || name == *other));
        let fault =
            owner.map(|owner| format!("its name is one of the server {owner:?}")).or_else(|| fault_of(tool));
        warnings.extend(fault.iter().map(|fault| format!("the tool {name:?} is left out: {fault:.500}")));
        fault.is_none()
    });
    (tools, warnings)
}

/// Why no runtime would take `tool`, such as that a builtin has its name.
fn fault_of(tool: &Tool) -> Option<String> {
    tidegate::Runtime::builder().tool(tool.clone()).build().err().map(|error| error.to_string())
}
