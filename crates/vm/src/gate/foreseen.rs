//! The requests that deferred calls will make, so that a person can be asked about several at once.

use alloc::vec::Vec;

use tidegate_capability::{CapabilityRequest, Flow, Operation};

use super::Checkpoint;
use crate::gate::Prepared;

/// A copy of a call that async code has made and not begun. Nothing can be performed from it.
pub(crate) struct Foreseen {
    builtin: &'static str,
    operation: Operation,
    flow: Flow,
    line: u32,
}

impl Foreseen {
    /// A larger call is more than a person would read beside others.
    const LARGEST: usize = 8 << 10;

    pub fn of(call: &Prepared) -> Option<Self> {
        (call.size <= Self::LARGEST).then(|| Self {
            builtin: call.builtin,
            operation: call.operation.clone(),
            flow: call.flow.clone(),
            line: call.line,
        })
    }
}

impl Checkpoint {
    /// The request that each of `calls` would make if it began now.
    pub fn foresee<'a>(
        &'a self,
        calls: impl Iterator<Item = &'a mut Foreseen>,
    ) -> Vec<CapabilityRequest<'a>> {
        let request = |Foreseen { builtin, operation, flow, line }: &'a mut Foreseen| {
            let spec = match &*operation {
                Operation::Tool { name, .. } => self.registry().tool(name)?,
                Operation::Agent { name, .. } => self.registry().agent(name)?,
                _ => return None,
            };
            (flow.seen, flow.ambient, flow.author) =
                (self.seen, self.author | self.on_all_output(), self.author);
            (flow.registered, flow.read_only_hint) = (true, spec.read_only_hint);
            let request = CapabilityRequest::new(builtin, operation).with_flow(flow, &self.table);
            Some(request.at(*line).mutating(!spec.read_only))
        };
        calls.filter_map(request).collect()
    }
}
