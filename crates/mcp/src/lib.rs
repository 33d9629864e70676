//! MCP in both directions: other servers' tools for scripts, and scripts as a tool for a model.
//!
//! Internal: use the `tidegate` command.

#![warn(missing_docs)]

mod agents;
mod client;
mod config;
mod program;
mod server;
mod upstream;
mod waiting;

pub use server::{ServeOptions, serve};
pub use upstream::Upstream;

/// Why a configuration can't be used, or serving stopped.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);
