//! MCP in both directions: other servers' tools for scripts, and scripts as a tool for a model.
//!
//! Internal: use the `tidegate` command.

#![warn(missing_docs)]

mod agents;
mod client;
mod config;
mod host;
mod http;
mod json;
mod oauth;
mod private_file;
mod program;
mod schema;
mod seen_tools;
mod server;
pub mod service;
mod upstream;
mod waiting;

pub use config::Settings;
pub use oauth::{login, logout};
pub use seen_tools::SeenTools;
pub use server::{Current, Gateway, Reload, ServeOptions, serve};
pub use upstream::{Need, Upstream};

/// Why a configuration can't be used, or serving stopped.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);
