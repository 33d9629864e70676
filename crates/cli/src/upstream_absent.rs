//! `--mcp-config`, in a build without it.

use tidegate::{Runtime, RuntimeBuilder};

use crate::arguments::Shared;
use crate::failure::{Exit, Failure};

pub const ABSENT: &str = "this build has no MCP support; build it with the `mcp` feature";

pub enum Upstream {}

#[derive(Clone, Copy)]
pub enum Need<'a> {
    All,
    Script(#[expect(dead_code, reason = "there is no server that it could name")] &'a str),
}

impl Upstream {
    pub fn wait(&self, _: Need<'_>) -> u64 {
        match *self {}
    }

    pub fn register(&self, _: RuntimeBuilder, _: usize) -> RuntimeBuilder {
        match *self {}
    }

    pub fn take_warnings(&self) -> Vec<String> {
        match *self {}
    }

    pub fn exposed_to(&self, _: &Runtime) -> Vec<String> {
        match *self {}
    }
}

pub fn start(shared: &Shared) -> Result<Option<Upstream>, Failure> {
    if shared.mcp_config.is_some() { Err(Failure::usage(ABSENT)) } else { Ok(None) }
}

pub fn login(_: &Shared, _: &str, _: bool) -> Exit {
    Err(Failure::usage(ABSENT))
}
