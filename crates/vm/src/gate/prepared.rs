//! What a native hands to the machine when it needs the gate.

use alloc::{boxed::Box, string::String};

use tidegate_capability::{Flow, Labels, Operation};

use super::{Admitted, Registry, Ticket};
use crate::engine::{Object, Ty, Value};

/// Why the interpreter paused.
pub enum Call {
    /// What a governed native signals. `call_builtin` refuses it, or makes it one of the next two.
    Propose { call: Box<Prepared>, waits: bool },
    /// Wait for this call's result; or, if it is a tool's or agent's and made in async code, defer it.
    Perform(Admitted),
    /// Start this call and give its ticket. The event loop collects the result.
    Begin(Admitted),
    /// Wait until a begun call has ended, and give its ticket.
    Wait,
    /// Stop the running strand, or with `finished` drop it, and go on with this one.
    Switch { strand: u64, finished: bool },
    /// Give the result of a begun call that has ended.
    Finish(Ticket),
    /// Forget a begun call. With `let_finish`, the run still waits for it if it changes something.
    Abandon { ticket: Ticket, let_finish: bool },
    /// Forget a deferred call that the script has cancelled.
    Discard(u64),
    /// Give this text in a fence that names the sources of its labels.
    Fence(String, Labels),
    /// Allow this many nested calls, or as many as the host does if that is fewer.
    RecursionLimit(usize),
}

/// A governed call whose arguments have been parsed, once, and copied out of the heap.
pub struct Prepared {
    pub(super) builtin: &'static str,
    pub(super) operation: Operation,
    pub(super) flow: Flow,
    pub(crate) form: ResultForm,
    /// The bytes that the operation holds.
    pub(super) size: usize,
    pub(crate) line: u32,
    /// Its number among the deferred calls, if it was one.
    pub(crate) deferred: Option<u64>,
}

impl Prepared {
    pub(crate) fn operation(&self) -> &Operation {
        &self.operation
    }

    /// The name of the tool or agent, for a message. One that the script made up might be a secret.
    pub(crate) fn registered_name<'a>(&self, registry: &'a Registry) -> &'a str {
        let spec = match &self.operation {
            Operation::Tool { name, .. } if self.flow.target.is_empty() => registry.tool(name),
            Operation::Agent { name, .. } if self.flow.target.is_empty() => registry.agent(name),
            _ => None,
        };
        spec.map_or("a tool", |spec| &spec.name)
    }

    /// Whether async code gets an awaitable for it.
    pub(crate) fn is_awaitable(&self) -> bool {
        matches!(self.operation, Operation::Tool { .. } | Operation::Agent { .. })
    }

    /// Whether a pool's other workers go on while one waits for this call.
    pub(crate) fn may_overlap(&self) -> bool {
        self.is_awaitable() || matches!(self.operation, Operation::Http(_) | Operation::Sleep(_))
    }
}

/// The payload of `tools.name(...)`, on its way to `tool_call`.
///
/// The labels on a dict's keys are on all its fields. Here each field has the labels of its own name only.
pub(crate) struct Keywords {
    /// A dict whose keys have no labels. Each value has its key's.
    pub fields: Value,
    /// The labels on all the keys.
    pub names: Labels,
}

impl Object for Keywords {
    fn ty(&self) -> Ty {
        Ty::Object
    }

    fn trace(&self, visit: &mut dyn FnMut(Value)) {
        visit(self.fields);
    }
}

/// How an effect's answer becomes the builtin's result.
#[derive(Clone, Copy)]
pub enum ResultForm {
    AsItIs,
    Text,
    Bytes,
    /// Bytes, without this many at the start.
    BytesFrom(usize),
    /// The answer, or this default in place of null.
    OrElse(Value),
    /// The only item of the answer, or this default if it has none.
    ItemOrElse(Value),
    /// A syscall's envelope around the answer, or around its only item.
    Envelope {
        first_item: bool,
    },
    /// A child's result, with its output as text or as bytes.
    Process {
        text: bool,
    },
}

impl ResultForm {
    /// The value that must stay alive until the answer comes.
    pub(crate) fn default_value(self) -> Option<Value> {
        if let Self::OrElse(value) | Self::ItemOrElse(value) = self { Some(value) } else { None }
    }
}
