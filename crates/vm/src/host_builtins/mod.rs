//! The natives that know of the host's tools and calls, and have no authority of their own.

mod discovery;
mod event_loop;
mod handles;
mod interpreter;
mod outside_text;

use crate::builtins::Native;

pub(crate) use handles::global;

/// The tables of this area's natives.
pub(crate) const TABLES: &[&[Native]] =
    &[discovery::NATIVES, event_loop::NATIVES, handles::NATIVES, interpreter::NATIVES, outside_text::NATIVES];
