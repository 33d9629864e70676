//! What the gate needs from whoever drives the machine.

use alloc::{boxed::Box, string::String, vec::Vec};

use core::any::Any;

use tidegate_capability::{CapabilityRequest, LabelSet, Operation};

use super::{EffectError, Judgement, Layers, Permit, Ticket};
use crate::engine::Stream;

/// What a host made of a call's arguments. The gate only carries it to the call's [`Permit`].
pub type Attachment = Option<Box<dyn Any + Send + Sync>>;

/// The judges of a run, its record, and the place where its output goes.
pub trait Host {
    /// The floor, policy and scan. The host turns a panic in one of them into a refusal.
    fn layers(&self) -> Layers<'_>;

    /// Reads a call's arguments before anybody judges them, and may put each in the form that its tool
    /// will get. After an error the call is still judged, so that a denial comes first, but nobody is
    /// asked about it and it is never permitted.
    fn admit(&mut self, _ticket: Ticket, _operation: &mut Operation) -> Result<Attachment, EffectError> {
        Ok(None)
    }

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

    /// Where untrusted text is withheld, takes what a model may read of each piece of that output.
    fn output_for_model(&mut self, _stream: Stream, _text: &str, _labels: LabelSet<'_>) {}
}

/// What the gate waits for the host to do.
pub(crate) enum Need {
    Effect(Box<Permit>),
    Answer(Ticket),
    Abandon(Ticket),
    /// A question is still open.
    Patience,
}

/// A request that waits for a person.
pub struct Question<'a> {
    pub request: CapabilityRequest<'a>,
    /// Why it is asked, with the source of any untrusted data.
    pub reason: &'a str,
    /// Every request of the operation, as the layers first saw it.
    pub requests: Vec<CapabilityRequest<'a>>,
}
