//! The governed builtins. Each parses its arguments into an [`Operation`], and can do nothing else with them.

mod draft;
mod files;
mod network;
mod process;
mod scratch;
mod services;
mod surroundings;

pub(crate) use files::largest_small_file;

use crate::builtins::Native;

/// The tables of this area's natives.
pub(crate) const TABLES: &[&[Native]] =
    &[files::NATIVES, network::NATIVES, process::NATIVES, services::NATIVES, surroundings::NATIVES];
