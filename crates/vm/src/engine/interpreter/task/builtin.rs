//! Going on with a call of a builtin whose plain code has met script code.

use alloc::{boxed::Box, vec::Vec};

use smallvec::SmallVec;

use super::{Pending, Task, plainly::Layout, schedule::cannot_start_again};
use crate::engine::{
    Role, Signal, Sym, Value,
    heap::Need,
    native::{self, call_builtin},
    signal::Fault,
};

/// A call that has passed `call_builtin`, and is left to a task.
pub(in crate::engine) struct BuiltinCall {
    key: native::Key,
    number: usize,
    /// The positional arguments, then those that are given by name.
    values: SmallVec<[Value; 4]>,
    keywords: Vec<Sym>,
    /// The labels on what led to the call.
    cause: Value,
    need: Need,
}

impl BuiltinCall {
    /// Turns a native's need for script code into a task. Any other signal passes.
    #[cold]
    pub(in crate::engine) fn postpone(
        key: native::Key,
        (number, cause): (usize, Value),
        positional: &[Value],
        named: &[(Sym, Value)],
        mut signal: Signal,
    ) -> Signal {
        if let Fault::NeedsScript(need) = &mut *signal.0 {
            let need = core::mem::replace(need, Need::Task);
            let values = positional.iter().copied().chain(named.iter().map(|(_, value)| *value)).collect();
            let keywords = named.iter().map(|(name, _)| *name).collect();
            *signal.0 = Fault::Task(Self { key, number, values, keywords, cause, need });
        }
        signal
    }
}

impl Task {
    /// Calls the builtin with a converted argument, if that is all it needs. Otherwise runs its task.
    pub(super) fn run_builtin(&mut self, call: BuiltinCall) -> Pending<'_> {
        Box::pin(async move {
            let BuiltinCall { key, number, mut values, keywords, cause, need } = call;
            let (native, kept) = (self.native_at(number), self.keep(&values));
            let layout = Layout { has_receiver: native.role != Role::Function, keywords: &keywords };
            let is_converted = match need {
                Need::Conversion(conversion) => self.convert_operand(conversion, &mut values, layout).await?,
                _ => false,
            };
            // What was read before is read again, or else is on the converted argument.
            self.begin(cause);
            let (positional, named) = values.split_at(values.len() - keywords.len());
            let named: Vec<_> = keywords.iter().copied().zip(named.iter().copied()).collect();
            let result = if is_converted {
                self.keep(&values);
                let call = |cx: &mut crate::engine::Heap, []: [Value; 0]| {
                    cx.begin(cause);
                    call_builtin(cx, number, positional, &named)
                };
                self.plainly([], call).await
            } else {
                native.run_task(key, self, positional, &named).await
            };
            self.release(kept);
            result.map_err(cannot_start_again)
        })
    }
}
