//! `tidegate state`

use std::path::{Path, PathBuf};

use clap::{Subcommand, ValueHint};
use serde_json::json;
use tidegate::internal::{Moved, copy_state, is_database, rekey, shown_state};

use super::stored::require_state;
use crate::arguments::Shared;
use crate::failure::{Exit, Failure};
use crate::{terminal, upstream};

#[derive(Subcommand)]
pub enum StateCommand {
    /// Copy a state folder into the database that --state names
    #[command(after_help = "\
Nothing in the database is replaced, so an interrupted copy can be run again. Exits 1 if anything was left.

Example:
  tidegate state copy .tidegate --state postgres://db.internal/agents --workspace-name reports")]
    Copy {
        /// The state folder
        #[arg(value_hint = ValueHint::DirPath)]
        folder: PathBuf,
    },
    /// Sign all that TIDEGATE_OLD_JOURNAL_KEYS have signed with TIDEGATE_JOURNAL_KEY
    #[command(after_help = "\
Exits 1 if anything was left.

Example:
  tidegate state rekey --state postgres://db.internal/agents")]
    Rekey,
    /// Forget what an MCP server's tools were when first seen, and so accept their changes
    #[command(after_help = "Example:\n  tidegate state forget-tools tracker --state .tidegate")]
    ForgetTools {
        /// The server's name in the settings
        server: String,
    },
}

pub fn dispatch(shared: &Shared, command: &StateCommand) -> Exit {
    match command {
        StateCommand::Copy { folder } => copy(shared, folder),
        StateCommand::Rekey => tell(shared, "signed", &rekey(database(shared)?)?),
        StateCommand::ForgetTools { server } => forget_tools(shared, server),
    }
}

fn database(shared: &Shared) -> Result<&Path, Failure> {
    let address = shared.state.as_deref().filter(|state| is_database(state));
    address.ok_or_else(|| Failure::usage("this works on a database: pass --state postgres://…"))
}

#[expect(clippy::disallowed_methods, reason = "the operator names these folders, and no script does")]
fn copy(shared: &Shared, folder: &Path) -> Exit {
    let (address, workspace) = (database(shared)?, shared.workspace.as_deref().unwrap_or(Path::new(".")));
    if !folder.join("state.db").is_file() {
        return Err(Failure::usage(format!("there is no state folder {}", shown_state(folder))));
    }
    if shared.workspace_name.is_some() && !workspace.is_dir() {
        return Err(Failure::usage(format!("there is no workspace {}", workspace.display())));
    }
    let mut moved =
        copy_state(folder, address, shared.workspace_name.as_deref().map(|name| (name, workspace)))?;
    moved.problems.extend(upstream::copy_seen_tools(folder, address).err());
    tell(shared, "copied", &moved)
}

fn tell(shared: &Shared, done: &str, moved: &Moved) -> Exit {
    if shared.json {
        terminal::print_json(moved)?;
    } else {
        moved.problems.iter().for_each(terminal::warning);
        let count = |count: usize, one, many| format!("{count} {}", if count == 1 { one } else { many });
        let (runs, others) =
            (count(moved.runs, "run", "runs"), count(moved.entries, "other record", "other records"));
        terminal::print(&format!("{done} {runs} and {others}\n"))?;
    }
    Ok(u8::from(!moved.problems.is_empty()))
}

fn forget_tools(shared: &Shared, server: &str) -> Exit {
    if !upstream::forget_seen_tools(require_state(shared)?, server)? {
        return Err(Failure::usage(format!("no tools of a server {server:?} are on record")));
    }
    match shared.json {
        true => terminal::print_json(&json!({ "forgotten": server }))?,
        false => terminal::print(&format!("forgot the tools of {}\n", terminal::one_line(server)))?,
    }
    Ok(0)
}
