//! The builtins that are written in Rust, and only compute.

mod containers;
mod iterators;
mod numbers;
mod objects;
mod syntax;
pub mod text;
mod time;

pub(crate) use crate::engine::{Args, Native};

/// The tables of each area.
pub(crate) const AREAS: &[&[&[Native]]] = &[
    objects::TABLES,
    containers::TABLES,
    iterators::TABLES,
    numbers::TABLES,
    syntax::TABLES,
    text::TABLES,
    time::TABLES,
];
