//! Between a paused instruction and the gate.

use alloc::{string::String, vec::Vec};

use tidegate_capability::{Labels, Limit, Source, UNTRUSTED, fence};

use super::{Machine, delivery::deliver};
use crate::{
    engine::{Request, Res, Signal, Ty, Value},
    gate::{Admitted, Call, Collector, Deferred, Delivery, Ticket},
};

/// What the paused instruction needs.
#[derive(Clone, Copy, Default)]
pub(super) enum Waiting {
    #[default]
    Nothing,
    /// This call's result. With `true`, its default is the last held value.
    Result(Ticket, bool),
    /// The ticket of any begun call that has ended.
    Arrival,
}

/// How many deferred calls a person can be asked about together.
const MOST_FORESEEN: usize = 32;

impl Machine {
    /// Acts on the reason why the interpreter paused.
    pub(super) fn take_request(&mut self, request: Request) {
        match request.downcast() {
            Ok(call) => self.take(*call),
            Err(_) => self.resume(Err(Signal::error(Ty::RuntimeError, "unknown request")), Labels::NONE),
        }
    }

    fn take(&mut self, call: Call) {
        match call {
            Call::Propose { .. } => self.resume(
                Err(Signal::error(Ty::PermissionError, "this request was not made by a builtin")),
                Labels::NONE,
            ),
            Call::Perform(mut call) => {
                let line = self.line_of(call.operation());
                call.set_line(line);
                if call.is_awaitable() && self.interpreter.in_async_frame() {
                    return self.defer(call);
                }
                if call.may_overlap() && self.interpreter.has_workers() {
                    return self.let_others_work(call);
                }
                let default = call.form.default_value();
                self.interpreter.heap.held.extend(default);
                if let Some(ticket) = self.submit(call, Collector::Instruction) {
                    self.run.waiting = Waiting::Result(ticket, default.is_some());
                }
            }
            Call::Begin(mut call) => {
                match call.deferred {
                    Some(number) => drop(self.run.unawaited.remove(&number)),
                    None => call.set_line(self.line()),
                }
                if let Some(ticket) = self.submit(call, Collector::EventLoop) {
                    self.resume(Ok(Value::int(ticket.0.cast_signed())), Labels::NONE);
                }
            }
            Call::Switch { strand, finished } => {
                self.interpreter.switch_strand(strand, finished, ("_workers", "work"))
            }
            Call::Wait => self.run.waiting = Waiting::Arrival,
            Call::Finish(ticket) => {
                if !self.deliver(ticket) {
                    self.resume(
                        Err(Signal::error(Ty::RuntimeError, "this call has no result to give")),
                        Labels::NONE,
                    );
                }
            }
            Call::Abandon { ticket, let_finish } => {
                self.gate.abandon(ticket, let_finish);
                self.resume(Ok(Value::NONE), Labels::NONE);
            }
            Call::Discard(number) => {
                self.run.unawaited.remove(&number);
                self.resume(Ok(Value::NONE), Labels::NONE);
            }
            Call::RecursionLimit(depth) => {
                self.interpreter.set_call_depth(depth.min(self.run.deepest));
                self.resume(Ok(Value::NONE), Labels::NONE);
            }
            Call::Fence(text, labels) => {
                let fenced = fence(&text, &self.origins(labels));
                let fenced = self.with_room(|cx| cx.new_str(fenced.as_str()));
                self.resume(fenced, labels);
            }
        }
    }

    /// Gives the paused instruction what it needs, and says whether the interpreter can go on.
    pub(super) fn stop_waiting(&mut self) -> bool {
        match self.run.waiting {
            Waiting::Nothing => {}
            Waiting::Result(ticket, has_default) => {
                let pin = self.interpreter.heap.held.len().wrapping_sub(1);
                if !self.deliver(ticket) {
                    return false;
                }
                if has_default {
                    self.interpreter.heap.held.remove(pin);
                }
            }
            Waiting::Arrival => match self.gate.next_arrival() {
                Some(ticket) => self.resume(Ok(Value::int(ticket.0.cast_signed())), Labels::NONE),
                None if self.gate.is_busy() => return false,
                None => self.resume(
                    Err(Signal::error(Ty::RuntimeError, "there is no call to wait for")),
                    Labels::NONE,
                ),
            },
        }
        self.run.waiting = Waiting::Nothing;
        true
    }

    pub(super) fn line(&self) -> u32 {
        self.interpreter.script_position().map_or(0, |position| position.line)
    }

    fn submit(&mut self, call: Admitted, collector: Collector) -> Option<Ticket> {
        self.gate
            .submit(call, collector, self.interpreter.heap.limits())
            .map_err(|limit| self.stop(limit))
            .ok()
    }

    /// Gives async code an awaitable, and keeps count of it until it is awaited.
    fn defer(&mut self, mut call: Admitted) {
        if self.gate.calls() + self.run.unawaited.len() as u64 >= self.limits().calls {
            return self.stop(Limit::Calls);
        }
        self.run.deferred += 1;
        call.set_deferred(self.run.deferred);
        if self.run.unawaited.len() < MOST_FORESEEN {
            self.run.foreseen.retain(|number, _| self.run.unawaited.contains_key(number));
            self.run.foreseen.extend(crate::gate::Foreseen::of(&call).map(|copy| (self.run.deferred, copy)));
        }
        self.run
            .unawaited
            .insert(self.run.deferred, (call.registered_name(self.gate.registry()).into(), call.line));
        let cx = &mut self.interpreter.heap;
        cx.begin(Value::NONE);
        let awaitable = cx
            .new_object(Deferred::new(call))
            .and_then(|call| Err(cx.hand_over("_event_loop", "ToolCall", &[call])));
        self.resume(awaitable, Labels::NONE);
    }

    /// Begins a call, and lets a pool's workers run until its result is in.
    fn let_others_work(&mut self, call: Admitted) {
        let cx = &mut self.interpreter.heap;
        cx.begin(Value::NONE);
        let result = cx
            .new_object(Deferred::new(call))
            .and_then(|call| Err(cx.hand_over("_workers", "perform", &[call])));
        self.resume(result, Labels::NONE);
    }

    /// Resumes with a call's result, if it has one.
    fn deliver(&mut self, ticket: Ticket) -> bool {
        let Some((settled, form)) = self.gate.collect(ticket) else { return false };
        let mut result = self.with_room(|cx| deliver(cx, ticket, &settled.delivery, form));
        if let (Delivery::Denial(denial), Ok(exception)) = (settled.delivery, &result) {
            let exception = exception.with(settled.labels);
            self.interpreter.heap.held.push(exception);
            self.run.denials.push((exception, ticket, denial));
            result = Err(Signal::raise(exception));
        }
        self.resume(result, settled.labels);
        true
    }

    fn resume(&mut self, result: Res<Value>, labels: Labels) {
        self.interpreter.heap.begin(Value::NONE.with(labels));
        self.interpreter.resume(result.map(|value| value.with(labels)));
    }

    fn origins(&self, labels: Labels) -> String {
        let sources = self.gate.table.set(labels).sources();
        let origins: Vec<&str> = sources.filter(|source| source.has(UNTRUSTED)).map(Source::origin).collect();
        if origins.is_empty() { "the script".into() } else { origins.join(", ") }
    }
}
