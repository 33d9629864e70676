//! The requests on which an operation was let through, kept so that a later policy can judge them all.

use alloc::{boxed::Box, vec::Vec};

use tidegate_capability::{Capability, CapabilityRequest, Flow, LabelTable, NormalPath, Operation, Target};

/// An operation of one request, such as a tool's call, allocates nothing here.
#[derive(Default)]
pub(super) struct JudgedRequests {
    /// Whether the operation's own request was mutating before the policy vouched for it.
    pub mutating: bool,
    pub further: Vec<Further>,
}

pub(super) enum Further {
    /// The same operation under another capability. With no path, the target is the same too.
    About { capability: Capability, path: Option<NormalPath>, mutating: bool },
    /// The built-in syscall that the operation stands for.
    Syscall { call: Box<(Operation, Flow)>, mutating: bool },
}

impl JudgedRequests {
    /// Every request, given the operation's own.
    pub fn all<'a>(
        &'a self,
        own: CapabilityRequest<'a>,
        table: &'a LabelTable,
    ) -> impl Iterator<Item = CapabilityRequest<'a>> {
        let further = self.further.iter().map(move |further| match further {
            Further::About { capability, path, mutating } => {
                let target = path.as_ref().map_or(own.operation().subject().1, Target::Path);
                own.about(*capability, target).mutating(*mutating)
            }
            Further::Syscall { call, mutating } => CapabilityRequest::new(own.builtin(), &call.0)
                .with_flow(&call.1, table)
                .at(own.line())
                .in_call(own.call())
                .mutating(*mutating),
        });
        core::iter::once(own.mutating(self.mutating)).chain(further)
    }
}
