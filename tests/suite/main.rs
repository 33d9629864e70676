//! The integration tests: one binary, with one module for each area.

mod boundary;
mod check;
mod containers;
mod differential;
mod embedding;
mod gate;
mod journal;
mod labels;
mod language;
#[cfg(feature = "mcp")]
mod mcp;
mod readme;
mod scripts;
pub mod support;
mod syntax;
mod sweep;
mod text;
mod cli;
mod policy;
mod limits;
mod numbers;
