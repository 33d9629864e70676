//! The integration tests: one binary, with one module for each area.

mod differential;
pub mod support;
mod text;
