//! Going on with a call of a builtin whose plain code has met script code.

use alloc::{boxed::Box, vec::Vec};

use smallvec::SmallVec;

use super::{Job, Pending, Task, plainly::Layout, schedule::cannot_start_again};
use crate::{
    bytecode::{Instr, Reg},
    engine::{
        Interpreter, Res, Role, Signal, Sym, Value,
        heap::Need,
        interpreter::frame::Then,
        native::{self, call_builtin},
        signal::{Callee, Fault},
    },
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

impl Interpreter {
    /// Goes on with a builtin's call. If all that it needs is another argument, and the running instruction has
    /// that in a register, then the register is changed and the instruction runs again. Otherwise a task starts.
    pub(in crate::engine::interpreter) fn go_on_with(&mut self, call: BuiltinCall) -> Res<()> {
        let (Some(register), Need::Conversion(conversion)) = (self.register_to_convert(&call), &call.need)
        else {
            return self.begin_task(Job::Builtin(call));
        };
        if let Some(call) = &conversion.call {
            let mut arguments = call.arguments.clone();
            if matches!(call.callee, Callee::Prelude("_objects", "drain"))
                && self.heap.is_adaptor(arguments[0])
            {
                match self.heap.pour_out(arguments[0])? {
                    Ok(list) => {
                        let list = self.heap.conclude(Ok(list))?;
                        self.set(register, list.marked(self.register(register).marks()));
                        return Ok(());
                    }
                    Err(rest) => arguments = rest.into_iter().collect(),
                }
            }
            self.enter(call.callee, &arguments, &[], Then::Argument)?;
            self.frames.last_mut().into_iter().for_each(|frame| frame.dst = register);
            return Ok(());
        }
        self.heap.changed.clear();
        let made = (conversion.substitute)(&mut self.heap, conversion.operand, Value::NONE);
        let made = self.heap.conclude(made).map_err(cannot_start_again)?;
        self.set(register, made.marked(self.register(register).marks()));
        Ok(())
    }

    fn register_to_convert(&self, call: &BuiltinCall) -> Option<Reg> {
        let (Need::Conversion(conversion), false) = (&call.need, self.frames.is_empty()) else { return None };
        let Instr::Call { base, count, method, .. } = *self.instruction() else { return None };
        let slots = self.argument_slots(base, count, method);
        let given = &self.stack[slots.clone()];
        // The instruction may have called something else, which called the builtin with other arguments.
        let is_direct =
            given.len() == call.values.len() && given.iter().zip(&call.values).all(|(a, b)| a.same(*b));
        (is_direct && (conversion.is_verbatim || conversion.call.is_none())).then_some(())?;
        let has_receiver = self.heap.native_at(call.number).role != Role::Function;
        let layout = Layout { has_receiver, keywords: &call.keywords };
        let position = self.heap.find_operand(conversion.operand, conversion.place, given, layout)?;
        given[position].same(conversion.operand).then_some((slots.start + position - self.base) as Reg)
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
