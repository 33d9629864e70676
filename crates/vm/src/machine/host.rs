//! What a machine needs from whoever drives it.

use alloc::{string::String, sync::Arc, vec::Vec};

use tidegate_capability::{CapabilityRequest, LabelSet, Labelled, Limits, Provenance};

use super::{Interrupt, Stream};
use crate::gate::{Judgement, Layers, Registry, Ticket};

/// The judges of a run, its record, and the place where its output goes.
pub trait Host {
    /// The floor, policy and scan. The host turns a panic in one of them into a refusal.
    fn layers(&self) -> Layers<'_>;

    /// The judgement that this request got before, while a run is being replayed. It stands in for the layers'.
    fn replayed(&mut self, _ticket: Ticket, _request: &CapabilityRequest<'_>) -> Option<Judgement> {
        None
    }

    /// Hears of every request, replayed ones included, before anything comes of it. An error denies it.
    ///
    /// One call can make several requests under its ticket: a syscall, a rename, or anything retargeted.
    fn record(
        &mut self,
        ticket: Ticket,
        request: &CapabilityRequest<'_>,
        judgement: &Judgement,
    ) -> Result<(), String>;

    /// Takes printed text, in which secrets have already been replaced.
    fn output(&mut self, stream: Stream, text: &str, labels: LabelSet<'_>);
}

/// The settings of one run: a whole script, or one entry of a session.
#[derive(Clone, Default)]
pub struct Entry {
    pub limits: Limits,
    /// The deadline and cancellation.
    pub interrupt: Option<Arc<dyn Interrupt>>,
    pub registry: Arc<Registry>,
    /// Globals to set first.
    pub inputs: Vec<(String, Labelled)>,
    /// What the script's author has read. It adds to that of earlier entries.
    pub author: Provenance,
    /// Whether a model sees this run's output, value and error, so that their labels join the author's.
    pub shown_to_author: bool,
    /// Whether [`Completion::repr`](super::Completion::repr) is wanted.
    pub wants_repr: bool,
    /// What tracebacks call the script. Empty for `<script>`.
    pub script_name: String,
}
