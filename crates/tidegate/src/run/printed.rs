//! What a run prints: kept for its report, and passed on to listeners.

use std::sync::Arc;

use tidegate_capability::{LabelSet, Provenance};
use tidegate_vm::machine::Stream;

use crate::report::{Output, join};
use crate::run::options::OnOutput;
use crate::threads::contain;

#[derive(Default)]
pub(super) struct Printed {
    pub(super) output: Output,
    pub(super) stderr: Output,
    /// The sources of all this, and of what else the report shows.
    pub(super) shown: Provenance,
    pub(super) on_output: Option<Arc<OnOutput>>,
    pub(super) on_stderr: Option<Arc<OnOutput>>,
    /// Whether the listeners also get what is printed on the way to where the journal ends.
    pub(super) repeats_output: bool,
    /// For a named session: what waits until its labels are stored.
    held: Option<Vec<(Arc<OnOutput>, String)>>,
}

impl Printed {
    pub(super) fn new(holds_back: bool) -> Self {
        Self { held: holds_back.then(Vec::new), ..Self::default() }
    }

    pub(super) fn push(&mut self, stream: Stream, text: &str, labels: LabelSet<'_>, is_live: bool) {
        let (kept, listener) = match stream {
            Stream::Out => (&mut self.output, &self.on_output),
            Stream::Err => (&mut self.stderr, &self.on_stderr),
        };
        kept.push(text, labels);
        join(&mut self.shown, labels);
        match (listener.as_ref().filter(|_| is_live || self.repeats_output), &mut self.held) {
            (Some(listener), Some(held)) => held.push((Arc::clone(listener), text.to_owned())),
            (Some(listener), None) => drop(contain(|| listener(text))),
            (None, _) => {}
        }
    }

    pub(super) fn push_for_model(&mut self, stream: Stream, text: &str, labels: LabelSet<'_>) {
        if stream == Stream::Out { &mut self.output } else { &mut self.stderr }.push_for_model(text, labels);
    }

    /// Passes on what was held back.
    pub(super) fn release(&mut self) {
        for (listener, text) in self.held.iter_mut().flat_map(std::mem::take) {
            let _ = contain(|| listener(&text));
        }
    }

    pub(super) fn forget(&mut self) {
        *self = Self::new(self.held.is_some());
    }
}
