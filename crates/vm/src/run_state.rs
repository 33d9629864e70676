//! What the gate's natives know about the current run.

use alloc::sync::Arc;

use crate::{
    engine::{Heap, Res},
    registry::Registry,
};

/// Kept in the heap's store, which is all that a native can reach.
#[derive(Default)]
pub(crate) struct RunState {
    pub registry: Arc<Registry>,
    /// Counts the machine's runs.
    pub entry: i64,
    /// Whether a file object holds writes that no effect has seen.
    pub unflushed: bool,
    /// Whether a person writes the entries, as in a REPL.
    pub for_person: bool,
}

impl RunState {
    /// The prelude function that writes out every file object's buffer.
    pub const FLUSH: (&str, &str) = ("_files", "_flush_all");

    /// Has buffered writes go out before another effect can look for them.
    pub(crate) fn flush_files(cx: &mut Heap) -> Res<()> {
        if core::mem::take(&mut cx.store::<Self>().unflushed) {
            return Err(cx.after_prelude(Self::FLUSH));
        }
        Ok(())
    }

    pub(crate) fn registry(cx: &mut Heap) -> Arc<Registry> {
        cx.store::<Self>().registry.clone()
    }
}
