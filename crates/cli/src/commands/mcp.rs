//! `tidegate mcp`, and `--mcp-config`.

use tidegate::{RunOptions, RuntimeBuilder};
use tidegate_mcp::ServeOptions;
pub use tidegate_mcp::Upstream;

use crate::arguments::{LimitOptions, Shared};
use crate::failure::{Exit, Failure};
use crate::setup::Setup;
use crate::{input, terminal};

/// Starts the servers of `--mcp-config`, and adds their tools.
pub fn connect(
    builder: RuntimeBuilder,
    shared: &Shared,
) -> Result<(RuntimeBuilder, Option<Upstream>), Failure> {
    let Some(path) = &shared.mcp_config else { return Ok((builder, None)) };
    let upstream = Upstream::start(path, &input::read_text(path)?).map_err(Failure::usage)?;
    upstream.warnings().iter().for_each(terminal::warning);
    Ok((upstream.register(builder), Some(upstream)))
}

pub fn serve(shared: &Shared, author: Vec<String>, limits: &LimitOptions) -> Exit {
    let setup = Setup::new(shared, limits)?;
    // A misspelt label is refused now, and not at the first script.
    drop(input::with_author(RunOptions::new(), &author, &setup.policy)?);
    setup.warn();
    let options = ServeOptions { author, has_state: shared.state.is_some() };
    Ok(tidegate_mcp::serve(setup.runtime.clone(), options).map_or_else(
        |error| {
            terminal::error(error);
            1
        },
        |()| 0,
    ))
}
