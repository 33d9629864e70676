//! What a run tells of itself to whoever turns it into spans.

use std::sync::Arc;

use tidegate_capability::Data;
use tidegate_vm::machine::Registry;

use crate::EventKind;
use crate::store::run_key::RunKey;

pub(crate) trait Tracer: Send + Sync {
    fn trace(&self, run: &Arc<RunKey>, registry: &Arc<Registry>) -> Box<dyn RunTrace>;
}

pub(crate) trait RunTrace: Send + Sync {
    /// Gives the W3C `traceparent` of whoever starts or resumes the run.
    fn invoked_by(&mut self, parent: Option<String>);

    fn event(&mut self, event: &EventKind);

    /// A request from before a resume, whose call may still be made.
    fn recall(&mut self, requested: &EventKind);

    /// A result that carries no secret. It comes just before its call's `Finished`.
    fn result(&mut self, call: u64, result: &Data);
}
