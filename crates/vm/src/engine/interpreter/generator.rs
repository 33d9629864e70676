//! Suspending and resuming generators and coroutines.

use alloc::format;

use super::{
    Interpreter,
    frame::{HEADER, Then},
    op::Op,
};
use crate::{
    bytecode::{CodeKind, Reg},
    engine::{
        Heap, Res, Resumption, Signal, Ty, Value,
        heap::{Generator, GeneratorState, Slot},
        protocol::{END, Walk},
        value::Tag,
    },
};

/// Copies as many values as fit. Joining an unknown zero keeps each a copy of two words.
#[inline(always)]
pub(super) fn copy_by_words(from: &[Value], to: &mut [Value]) {
    let apart = core::hint::black_box(0);
    to.iter_mut().zip(from).for_each(|(place, value)| *place = value.by_words().marked(apart));
}

impl Heap {
    /// A generator that has not started, from its linked function and the registers that follow that.
    /// The next safe point checks the limit.
    #[inline]
    pub(super) fn new_generator(&mut self, frame: &[Value]) -> Value {
        let number = self.functions[frame[0].slot()].routine;
        let routine = &self.library.routines[number as usize];
        let (slot, generator) = self.generators.claim();
        (generator.kind, generator.state) = (routine.kind, GeneratorState::Fresh);
        (generator.routine, generator.pc) = (number, routine.entry_point.pc);
        generator.saved.reserve_exact(1 + usize::from(routine.registers));
        generator.saved.extend(frame[..=routine.registers.into()].iter().map(Value::by_words));
        self.meter.count_new(size_of::<Generator>() + generator.outside());
        Value::new(Tag::GENERATOR, slot).marked(frame[0].marks())
    }

    /// Copies a generator's frame to the stack, and gives the instruction at which it stands.
    #[inline(always)]
    pub(super) fn thaw(&mut self, generator: Value, stack: &mut [Value], base: usize) -> u32 {
        let frozen = &mut self.generators[generator.slot()];
        frozen.state = GeneratorState::Running;
        frozen.shape |= generator.marks();
        stack[base - 2] = generator.marked(frozen.shape);
        copy_by_words(&frozen.saved, &mut stack[base - 1..]);
        frozen.pc
    }

    /// Copies the running frame back to its generator, and gives that.
    #[inline(always)]
    pub(super) fn freeze(&mut self, stack: &[Value], base: usize, pc: u32) -> Value {
        let generator = stack[base - 2];
        let frozen = &mut self.generators[generator.slot()];
        (frozen.state, frozen.pc) = (GeneratorState::Suspended, pc);
        copy_by_words(&stack[base - 1..], &mut frozen.saved);
        generator
    }

    /// Has the next `await` of an asynchronous generator send it a value, or throw an exception into it.
    pub fn prime(&mut self, generator: Value, value: Value, throw: bool) -> Res<()> {
        if !self.is_instance(generator, Ty::AsyncGenerator) {
            return Err(self.expected("an async generator", generator));
        }
        self.generators[generator.slot()].pending = Some((value, throw));
        Ok(())
    }
}

impl Interpreter {
    /// Has a generator give its next item to the running instruction. `default` starts its frame's header.
    #[inline(always)]
    pub(super) fn step_generator(
        &mut self,
        generator: Value,
        default: Option<Value>,
        dst: Reg,
        then: Then,
    ) -> Res<()> {
        let inner = self.top() + HEADER;
        if generator.tag() == Tag::GENERATOR && self.resume_quickly(generator, inner, dst, then).is_some() {
            self.stack[inner - HEADER] = default.unwrap_or(Value::UNSET);
            self.heap.meter.spend(8);
            return Ok(());
        }
        self.resume_generator(generator, Resumption::Next { default }, dst, then)
    }

    /// Steps a generator for the running instruction, down through all that it delegates to.
    pub(super) fn resume_generator(
        &mut self,
        mut generator: Value,
        how: Resumption,
        mut dst: Reg,
        mut then: Then,
    ) -> Res<()> {
        if generator.tag() != Tag::GENERATOR {
            return Err(self.heap.expected("a generator", generator));
        }
        let (sent, thrown, default) = match how {
            Resumption::Next { default } => (Value::NONE, None, default),
            Resumption::Send(value) => (value, None, None),
            Resumption::Throw(exception) => (Value::NONE, Some(exception), None),
        };
        loop {
            let frozen = &self.heap.generators[generator.slot()];
            let (state, kind, cost) = (frozen.state, frozen.kind, frozen.saved.len());
            match (state, thrown) {
                (GeneratorState::Running, _) => {
                    return Err(Signal::value_error(format!(
                        "{} already executing",
                        self.heap.type_name(generator)
                    )));
                }
                (GeneratorState::Fresh | GeneratorState::Finished, Some(exception)) => {
                    self.retire(generator, exception);
                    return Err(Signal::raise(exception));
                }
                (GeneratorState::Finished, _) if kind == CodeKind::Coroutine => {
                    return Err(Signal::error(Ty::RuntimeError, "cannot reuse already awaited coroutine"));
                }
                (GeneratorState::Finished, _) => {
                    return self.exhausted(generator, Value::NONE, default, dst, then);
                }
                (GeneratorState::Fresh, _) if !self.heap.is_none(sent) => {
                    return Err(Signal::type_error("can't send non-None value to a just-started generator"));
                }
                _ => {}
            }
            let base = self.next_base()?;
            self.heap.meter.spend(8 + cost as u32);
            let pc = self.heap.thaw(generator, &mut self.stack, base);
            self.stack[base - 3] = default.unwrap_or(Value::UNSET);
            self.push_frame(base, pc, dst, then);
            match self.linked.ops[pc as usize] {
                _ if state == GeneratorState::Fresh => return Ok(()),
                Op::Delegate { dst: result, source } if self.register(source).tag() == Tag::GENERATOR => {
                    (generator, dst, then) = (self.register(source), result, Then::Delegate);
                }
                Op::Yield { dst, .. } if thrown.is_none() => {
                    self.deliver(dst, sent);
                    return Ok(());
                }
                _ if thrown.is_none() && !self.heap.is_none(sent) => {
                    return Err(Signal::error(
                        Ty::AttributeError,
                        "'iterator' object has no attribute 'send'",
                    ));
                }
                _ => return thrown.map_or(Ok(()), |exception| Err(Signal::raise(exception))),
            }
        }
    }

    /// Yields from the running frame, and from each that delegates to it. With `own`, the frame itself
    /// yields the value, and doesn't just pass it on.
    pub(super) fn suspend(&mut self, mut value: Value, mut own: bool) {
        loop {
            let generator = self.heap.freeze(&self.stack, self.base, self.pc);
            value = value.marked(generator.marks());
            let (frame, [owner, ..]) = self.pop_frame();
            let is_item = own && self.heap.generators[generator.slot()].kind == CodeKind::AsyncGenerator;
            if frame.then == Then::Delegate && !is_item {
                own = false;
                continue;
            }
            if frame.then == Then::TaskItem {
                self.tasks.outcome = Some(Ok(value));
                return;
            }
            if frame.then == Then::AnswerItem {
                return self.heap.answer(owner, value, generator.marks());
            }
            if frame.then == Then::Relayed {
                self.heap.pass_relayed(owner, generator.marks());
            }
            if let Op::NextItem { body, .. } | Op::NextPair { body, .. } = self.linked.ops[self.pc as usize] {
                self.stack[self.base + usize::from(frame.dst)] = value;
                self.heap.meter.spend(self.pc.saturating_sub(body));
                self.pc = body;
                return;
            }
            return self.deliver(frame.dst, value);
        }
    }

    /// Completes the running instruction, whose generator has no more items.
    pub(super) fn exhausted(
        &mut self,
        generator: Value,
        result: Value,
        default: Option<Value>,
        dst: Reg,
        then: Then,
    ) -> Res<()> {
        let marks = self.heap.surface(generator);
        self.heap.note_marks(marks);
        match (then, default) {
            (Then::Loop, _) => self.pc += 1,
            // The loop steps its adaptor again, which finds the generator finished.
            (Then::Relayed, _) => {}
            (Then::AnswerItem, Some(owner)) => self.heap.answer(owner, END, marks),
            (Then::TaskItem, _) => self.tasks.outcome = Some(Ok(Value::UNSET.marked(marks))),
            _ if self.heap.generators[generator.slot()].kind == CodeKind::AsyncGenerator => {
                return Err(Signal::error_with(Ty::StopAsyncIteration, &[]));
            }
            (Then::Delegate, _) => self.deliver(dst, result.marked(marks)),
            (_, Some(default)) => self.deliver(dst, default.marked(marks)),
            _ if self.heap.is_none(result) => return Err(Signal::error_with(Ty::StopIteration, &[])),
            _ => return Err(Signal::error_with(Ty::StopIteration, &[result])),
        }
        Ok(())
    }

    /// `yield from source`, or `await source`.
    pub(super) fn delegate(&mut self, dst: Reg, place: Reg) -> Res<()> {
        let source = self.register(place);
        if source.tag() == Tag::GENERATOR {
            let how = match self.heap.generators[source.slot()].pending.take() {
                Some((exception, true)) => Resumption::Throw(exception),
                pending => Resumption::Send(pending.map_or(Value::NONE, |(value, _)| value)),
            };
            return self.resume_generator(source, how, dst, Then::Delegate);
        }
        match self.heap.native_iter(source) {
            Some(iter) if iter.walk == Walk::Ready => self.deliver(dst, iter.source.marked(source.marks())),
            None if !self.heap.is_adaptor(source) => {
                self.stack[self.base + usize::from(place)] = self.heap.steppable(source)?
            }
            _ => match self.heap.advance(source)? {
                Some(item) => self.suspend(item, false),
                None => self.deliver(dst, Value::NONE.marked(self.heap.read.get())),
            },
        }
        Ok(())
    }
}
