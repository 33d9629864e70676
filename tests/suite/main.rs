//! The integration tests: one binary, with one module for each area.

mod check;
mod containers;
mod differential;
mod gate;
mod labels;
mod scripts;
pub mod support;
mod syntax;
mod text;
