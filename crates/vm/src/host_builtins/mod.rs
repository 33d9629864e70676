//! The natives that know of the host's tools and calls, and have no authority of their own.

mod discovery;
mod event_loop;
mod exploring;
mod handles;
mod interpreter;
mod outside_text;

use crate::{
    builtins::Native,
    engine::{Heap, Res, Value},
};

/// The value of a global that the language does not define. A host's tool has the first claim to a name.
pub(crate) fn global(cx: &mut Heap, name: &str) -> Res<Option<Value>> {
    handles::global(cx, name)?.map_or_else(|| exploring::global(cx, name), |handle| Ok(Some(handle)))
}

/// The tables of this area's natives.
pub(crate) const TABLES: &[&[Native]] = &[
    discovery::NATIVES,
    event_loop::NATIVES,
    exploring::NATIVES,
    handles::NATIVES,
    interpreter::NATIVES,
    outside_text::NATIVES,
];
