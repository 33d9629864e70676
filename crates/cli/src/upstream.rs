//! `--mcp-config`

use tidegate::RuntimeBuilder;
pub use tidegate_mcp::Upstream;

use crate::arguments::Shared;
use crate::failure::Failure;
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
