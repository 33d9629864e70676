//! What users build on, pinned so that no change to it goes unnoticed.
//!
//! The flags are pinned in `cli::help`, the MCP tools in `mcp::server`, the stored formats by their
//! fixtures, and the Python package in its own tests.

mod formats;
mod rust;
