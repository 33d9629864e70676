//! `--mcp-config`, in a build without it.

use tidegate::{Runtime, RuntimeBuilder};

use crate::arguments::Shared;
use crate::failure::Failure;

pub const ABSENT: &str = "this build has no MCP support; build it with the `mcp` feature";

pub enum Upstream {}

impl Upstream {
    pub fn exposed_to(&self, _: &Runtime) -> Vec<String> {
        match *self {}
    }
}

pub fn connect(
    builder: RuntimeBuilder,
    shared: &Shared,
) -> Result<(RuntimeBuilder, Option<Upstream>), Failure> {
    if shared.mcp_config.is_some() { Err(Failure::usage(ABSENT)) } else { Ok((builder, None)) }
}
