//! `--mcp-config`, and `tidegate login`.

use std::path::Path;

pub use tidegate_mcp::{Need, Upstream};
use tidegate_mcp::{SeenTools, Settings};

use crate::arguments::Shared;
use crate::failure::{Exit, Failure};
use crate::setup::logins_folder;
use crate::{input, terminal};

/// Begins to start the servers of `--mcp-config`.
pub fn start(shared: &Shared) -> Result<Option<Upstream>, Failure> {
    shared.mcp_config.as_ref().map(|path| start_from(path, shared.workspace.as_deref(), shared)).transpose()
}

/// Likewise for the settings and the workspace of one of the service's tenants.
pub fn start_from(path: &Path, workspace: Option<&Path>, shared: &Shared) -> Result<Upstream, Failure> {
    Upstream::start(settings(path, workspace)?, shared.state.as_deref(), logins_folder().as_deref())
        .map_err(Failure::usage)
}

pub fn settings(path: &Path, workspace: Option<&Path>) -> Result<Settings, Failure> {
    let workspace = workspace.unwrap_or(Path::new("."));
    Settings::parse(path, &input::read_text(path)?, workspace).map_err(Failure::usage)
}

pub fn copy_seen_tools(folder: &Path, address: &Path) -> Result<(), String> {
    SeenTools::open(address).and_then(|seen| seen.copy_from(folder)).map_err(|error| error.to_string())
}

/// Says whether the server had a record.
pub fn forget_seen_tools(state: &Path, server: &str) -> Result<bool, Failure> {
    SeenTools::open(state).and_then(|seen| seen.forget(server)).map_err(Failure::usage)
}

pub fn login(shared: &Shared, server: &str, forget: bool) -> Exit {
    let path = shared
        .mcp_config
        .as_deref()
        .ok_or_else(|| Failure::usage("give --mcp-config FILE, which lists the server"))?;
    let folder = logins_folder()
        .ok_or_else(|| Failure::usage("set HOME or XDG_STATE_HOME, for a place to keep tokens"))?;
    let settings = settings(path, shared.workspace.as_deref())?;
    let show = |address: &str| {
        terminal::say(format!("Open this address in a browser on this machine:\n\n{address}\n"))
    };
    let done = match forget {
        true => tidegate_mcp::logout(&settings, server, &folder)
            .map(|had| if had { "The login is forgotten." } else { "There was no login." }),
        false => tidegate_mcp::login(&settings, server, &folder, show).map(|()| "Logged in."),
    };
    Ok(done.map(terminal::say).map_err(terminal::error).map_or(1, |()| 0))
}
