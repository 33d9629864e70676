//! The integration tests: one binary, with one module for each area.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "a test fails by panicking")]
#![allow(clippy::disallowed_methods, reason = "tests set up the files and servers that they check against")]

mod boundary;
mod check;
mod check_labels;
mod cli;
mod containers;
mod data;
mod differential;
mod embedding;
mod gate;
mod journal;
mod labels;
mod language;
mod layers;
mod library;
mod limits;
mod long_sessions;
#[cfg(feature = "mcp")]
mod mcp;
mod numbers;
mod policy;
mod readme;
mod scripts;
#[cfg(feature = "mcp")]
mod service;
mod support;
mod surface;
mod sweep;
mod syntax;
mod telemetry;
mod text;
