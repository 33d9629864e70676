//! One module for each command, or family of commands.

pub mod audit;
pub mod builtins;
pub mod check;
pub mod completions;
pub mod epilogue;
pub mod filters;
#[cfg_attr(not(feature = "mcp"), path = "mcp_absent.rs")]
pub mod mcp;
pub mod policy;
pub mod prompt;
pub mod run;
#[cfg_attr(not(feature = "mcp"), path = "serve_absent.rs")]
pub mod serve;
pub mod sessions;
pub mod staged;
pub mod state;
pub mod stored;
