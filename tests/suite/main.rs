//! The integration tests: one binary, with one module for each area.

mod check;
mod differential;
mod gate;
mod labels;
pub mod support;
mod text;
mod syntax;
