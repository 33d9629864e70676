//! The integration tests: one binary, with one module for each area.

pub mod support;
