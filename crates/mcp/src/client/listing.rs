//! Reading a server's list of tools, and keeping what it gave when it misbehaves.

use std::collections::BTreeSet;
use std::sync::Arc;

use rmcp::model::{ListToolsResult, PaginatedRequestParams, Tool, ToolAnnotations};
use serde_json::Value;
use tokio::time::{Instant, timeout_at};

use super::link::Link;
use crate::json;

const MOST_PAGES: usize = 1000;
const MOST_TOOLS: usize = 10_000;

/// The memory that all the pages together may take.
const HEAVIEST_LISTING: usize = 32 << 20;

#[derive(Default)]
pub(crate) struct Listing {
    pub tools: Vec<Tool>,
    /// What was left out, and why.
    pub warnings: Vec<String>,
}

pub(crate) fn says_read_only(tool: &Tool) -> bool {
    tool.annotations.as_ref().and_then(|annotations| annotations.read_only_hint) == Some(true)
}

/// One page. Only what is used is read, so that a fault elsewhere in one tool costs no other.
pub(super) fn page(result: Value) -> ListToolsResult {
    let tool = |listed: &Value| {
        let schema = |name| listed[name].as_object().cloned().map(Arc::new);
        let mut tool = Tool::new(
            listed["name"].as_str().unwrap_or_default().to_owned(),
            listed["description"].as_str().unwrap_or_default().to_owned(),
            schema("inputSchema").unwrap_or_default(),
        );
        tool.output_schema = schema("outputSchema");
        tool.with_annotations(ToolAnnotations::new().read_only(listed["annotations"]["readOnlyHint"] == true))
    };
    let mut page = ListToolsResult::with_all_items(
        result["tools"].as_array().into_iter().flatten().take(MOST_TOOLS + 1).map(tool).collect(),
    );
    page.next_cursor = result["nextCursor"].as_str().map(str::to_owned);
    page
}

/// It fails only if there is no first page.
pub(super) async fn read(link: &Link, deadline: Instant) -> Result<Listing, String> {
    let mut listing = Listing::default();
    if link.client.peer_info().is_some_and(|info| info.capabilities.tools.is_none()) {
        return Ok(listing);
    }
    match listing.fill(link, deadline).await {
        Err(problem) if listing.tools.is_empty() => return Err(problem),
        Err(problem) => listing.warnings.push(format!("its list of tools may be incomplete: {problem}")),
        Ok(()) => {}
    }
    Ok(listing)
}

impl Listing {
    async fn fill(&mut self, link: &Link, deadline: Instant) -> Result<(), String> {
        let (mut cursor, mut cursors, mut names) = (None, BTreeSet::new(), BTreeSet::new());
        let (mut weight, mut count) = (0, 0);
        loop {
            let request = link.client.list_tools(Some(PaginatedRequestParams::default().with_cursor(cursor)));
            let page =
                timeout_at(deadline, request).await.map_err(|_| "it did not list its tools in time")?;
            let page = page.map_err(|error| link.describe(error))?;
            weight += json::weight(&serde_json::to_vec(&page).unwrap_or_default());
            // A server that ignores the cursor gives its first page again.
            if !page.tools.is_empty() && page.tools.iter().all(|tool| names.contains(&tool.name)) {
                return Ok(());
            }
            for tool in page.tools {
                count += 1;
                if count > MOST_TOOLS {
                    return Err(format!("it has more than {MOST_TOOLS}"));
                }
                let is_plain = tool.name.len() <= 256
                    && !tool.name.split('.').any(str::is_empty)
                    && tool.name.chars().all(|c| c.is_ascii_graphic());
                if names.insert(tool.name.clone()) && is_plain {
                    self.tools.push(tool);
                } else {
                    let name: String = tool.name.chars().take(80).collect();
                    self.warnings
                        .push(format!("the tool {name:?} is left out, as its name is malformed or repeated"));
                }
            }
            cursor = match page.next_cursor {
                None => return Ok(()),
                Some(next) if !cursors.insert(next.clone()) => {
                    return Err("its pages go round in a circle".to_owned());
                }
                Some(_) if cursors.len() >= MOST_PAGES || weight > HEAVIEST_LISTING => {
                    return Err("it goes on for too long".to_owned());
                }
                next => next,
            };
        }
    }
}
