//! What the gate keeps of a call while it is open, and how one ends.

pub(super) mod denial;
mod quotes;
pub(super) mod result;
pub(super) mod retarget;

use tidegate_capability::{CapabilityRequest, Flow, LabelTable, Operation};

pub(super) use self::result::Expected;
pub(crate) use self::result::{Delivery, Settled};
use super::{Attachment, ResultForm};

/// Who collects a call's result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Collector {
    Instruction,
    EventLoop,
    Nobody,
}

/// A governed call, from when it reaches the gate until its result is collected.
pub(super) struct OpenCall {
    pub builtin: &'static str,
    pub flow: Flow,
    pub line: u32,
    pub form: ResultForm,
    pub size: usize,
    pub collector: Collector,
    pub mutating: bool,
    pub in_flight: bool,
    /// A copy of the operation in flight, if its effect may retarget it.
    pub retained: Option<Operation>,
    pub retargets: u32,
    /// The status, address and destination of each redirect so far.
    pub redirects: alloc::vec::Vec<tidegate_capability::Data>,
    pub expected: Expected,
    pub admitted: Attachment,
    pub settled: Option<Settled>,
}

impl OpenCall {
    pub fn request<'a>(&'a self, operation: &'a Operation, table: &'a LabelTable) -> CapabilityRequest<'a> {
        CapabilityRequest::new(self.builtin, operation).with_flow(&self.flow, table).at(self.line)
    }
}
