//! `--mcp-config`, in a build without it.

use std::path::Path;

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

#[expect(clippy::disallowed_methods, reason = "the operator names this folder, and no script does")]
pub fn copy_seen_tools(folder: &Path, _: &Path) -> Result<(), String> {
    if folder.join("tools").is_dir() {
        Err(format!("the records of MCP tools were left: {ABSENT}"))
    } else {
        Ok(())
    }
}

pub fn forget_seen_tools(_: &Path, _: &str) -> Result<bool, Failure> {
    Err(Failure::usage(ABSENT))
}

pub fn login(_: &Shared, _: &str, _: bool) -> Exit {
    Err(Failure::usage(ABSENT))
}
