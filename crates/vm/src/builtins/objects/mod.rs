//! The builtins of the object model: types, attributes, iteration and special methods.

mod classes;
mod inspection;
mod iteration;
mod matching;
mod printing;
mod protocol;

use super::Native;

pub(super) const TABLES: &[&[Native]] = &[
    classes::NATIVES,
    inspection::NATIVES,
    iteration::NATIVES,
    matching::NATIVES,
    printing::NATIVES,
    protocol::NATIVES,
];
