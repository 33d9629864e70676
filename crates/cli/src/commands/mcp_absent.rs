//! What stands for MCP in a build without it.

use tidegate::RuntimeBuilder;

use crate::arguments::{LimitOptions, Shared};
use crate::failure::{Exit, Failure};

const ABSENT: &str = "this build has no MCP support; build it with the `mcp` feature";

pub enum Upstream {}

pub fn connect(
    builder: RuntimeBuilder,
    shared: &Shared,
) -> Result<(RuntimeBuilder, Option<Upstream>), Failure> {
    if shared.mcp_config.is_some() { Err(Failure::usage(ABSENT)) } else { Ok((builder, None)) }
}

pub fn serve(_: &Shared, _: Vec<String>, _: &LimitOptions) -> Exit {
    Err(Failure::usage(ABSENT))
}
