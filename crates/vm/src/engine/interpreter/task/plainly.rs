//! Running a plain operation inside a task, and giving it what it signals for.

use alloc::boxed::Box;

use tidegate_capability::Limit;

use super::{Pending, Task};
use crate::engine::{
    Heap, Res, Signal, Sym, Value,
    heap::{Conversion, Need, Place},
    interpreter::frame::Then,
    signal::Fault,
};

/// How the operands of an operation are laid out.
#[derive(Clone, Copy)]
pub(super) struct Layout<'a> {
    /// Whether the first is what the operation works on. If another is the same object, that one is converted.
    pub has_receiver: bool,
    /// The names of the last ones.
    pub keywords: &'a [Sym],
}

fn is_obstacle(signal: &Signal) -> bool {
    matches!(*signal.0, Fault::Collect | Fault::Load(_) | Fault::NeedsScript(Need::Conversion(_)))
}

impl Task {
    /// Runs a plain operation that changes nothing before it signals. Where it has to, this first converts one
    /// of the operands, imports a module or collects garbage. The operation must use no other value that is
    /// not kept.
    pub async fn plainly<T, const N: usize>(
        &mut self,
        mut operands: [Value; N],
        mut operation: impl FnMut(&mut Heap, [Value; N]) -> Res<T>,
    ) -> Res<T> {
        self.meter.collected = false;
        loop {
            self.set_changes_aside();
            let obstacle = match operation(self, operands) {
                Err(signal) if is_obstacle(&signal) => signal,
                done => return done,
            };
            self.overcome(obstacle, &mut operands).await?;
        }
    }

    /// As [`plainly`](Self::plainly), for an operation of the heap whose result may be that of a call.
    pub async fn perform<const N: usize>(
        &mut self,
        operands: [Value; N],
        operation: impl FnMut(&mut Heap, [Value; N]) -> Res<Value>,
    ) -> Res<Value> {
        match self.plainly(operands, operation).await {
            Err(signal) if signal.needs_script() => self.await_result(signal).await,
            done => done,
        }
    }

    /// As [`call`](Self::call), but a builtin is called without a frame: for special methods.
    pub async fn invoke<const N: usize>(&mut self, callee: Value, arguments: [Value; N]) -> Res<Value> {
        if self.is_plain_function(callee) {
            return self.call(callee, &arguments).await;
        }
        let kept = self.keep(&[callee]);
        let result = self.perform(arguments, |cx, arguments| cx.invoke(callee, &arguments)).await;
        self.release(kept);
        result
    }

    /// The result that an operation has left to a call or a task. Any other signal passes.
    pub(super) fn await_result(&mut self, signal: Signal) -> Pending<'_> {
        Box::pin(async move {
            let mut signal = match *signal.0 {
                Fault::NeedsScript(Need::Result(finish)) => finish,
                _ => return Err(signal),
            };
            loop {
                signal = match *signal.0 {
                    Fault::TailCall(call) => {
                        let entered = self.push_frames(|vm| {
                            vm.enter(call.callee, &call.arguments, &call.keywords, Then::Task)
                        });
                        return self.wait(entered).await;
                    }
                    Fault::Task(call) => {
                        let depth = self.step_down()?;
                        let result = self.run_builtin(call).await;
                        self.depth.set(depth);
                        match result {
                            Ok(value) => return Ok(value.marked(self.read.get())),
                            Err(signal) => signal,
                        }
                    }
                    _ => return Err(signal),
                }
            }
        })
    }

    fn overcome<'a>(&'a mut self, obstacle: Signal, operands: &'a mut [Value]) -> Pending<'a, ()> {
        Box::pin(async move {
            let kept = self.keep(operands);
            match *obstacle.0 {
                Fault::Collect => {
                    self.meter.collected = true;
                    if !self.vm().collect() {
                        return Err(Signal::limit(Limit::Memory));
                    }
                }
                Fault::Load(module) => {
                    let entered = self.push_frames(|vm| vm.run_module(module, Then::TaskModule));
                    self.wait(entered).await?;
                }
                Fault::NeedsScript(Need::Conversion(conversion)) => {
                    let layout = Layout { has_receiver: true, keywords: &[] };
                    if !self.convert_operand(conversion, operands, layout).await? {
                        return Err(Signal::needs_task());
                    }
                }
                _ => return Err(obstacle),
            }
            self.release(kept);
            Ok(())
        })
    }

    /// Exchanges one of the operands, which must be kept. Does nothing, and says so, if it is not among them.
    pub(super) async fn convert_operand(
        &mut self,
        conversion: Conversion,
        operands: &mut [Value],
        layout: Layout<'_>,
    ) -> Res<bool> {
        let Conversion { operand, place, call, substitute, .. } = conversion;
        let position = self.find_operand(operand, place, operands, layout);
        if position.is_none() && !operand.is_unset() {
            return Ok(false);
        }
        self.keep(&[operand]);
        let mut result = Value::NONE;
        if let Some(call) = call {
            let entered = self.push_frames(|vm| vm.enter(call.callee, &call.arguments, &[], Then::Task));
            result = self.wait(entered).await?;
        }
        let Some(position) = position else { return Ok(true) };
        self.set_changes_aside();
        let made = substitute(self, operand, result);
        let new = self.conclude(made)?.marked(result.marks());
        self.changed.clear();
        let old = operands[position];
        operands[position] =
            if old.same(operand) { new.marked(old.marks()) } else { self.with_part(old, operand, new)? };
        Ok(true)
    }
}

impl Heap {
    /// The position of what is or holds the value to be converted.
    pub(super) fn find_operand(
        &self,
        wanted: Value,
        place: Place,
        operands: &[Value],
        layout: Layout<'_>,
    ) -> Option<usize> {
        let first = usize::from(layout.has_receiver).min(operands.len());
        let find = |fits: &dyn Fn(Value) -> bool| {
            (first..operands.len()).chain(0..first).find(|&at| fits(operands[at]))
        };
        match place {
            Place::Anywhere => find(&|operand| operand.same(wanted))
                .or_else(|| find(&|operand| self.has_part(operand, wanted))),
            Place::Last => operands.iter().rposition(|operand| operand.same(wanted)),
            Place::Within(sequence) => find(&|operand| operand.same(sequence)),
            Place::Keyword(name) => {
                let nth = layout.keywords.iter().position(|&keyword| self.name(keyword) == name)?;
                Some(operands.len() - layout.keywords.len() + nth)
            }
        }
    }
}
