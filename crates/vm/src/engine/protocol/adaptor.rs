//! Native iterators that draw on other iterators or call functions, as `map` and `islice` do.
//!
//! An adaptor can't run script code. When a step needs a generator's next item or a function's result, it
//! stops and says what it wants. The interpreter gets that, and runs the instruction again. The step then
//! starts from the top, and the answers that it already has are read back from a log.

use alloc::{boxed::Box, vec::Vec};
use core::ops::{Deref, DerefMut};

use smallvec::SmallVec;
use tidegate_capability::Labels;

use super::relay::Relay;
use crate::{
    bytecode::BinaryOp,
    engine::{
        ClassId, Heap, Res, Signal, Sym, Ty, Value, Wrapper,
        heap::{GeneratorState, Kind},
        native::{Known, call_builtin},
        signal::Fault,
        value::Tag,
    },
};

/// How many adaptors may step one another on the native stack. The next is stepped from a frame of its own.
const NESTING: usize = 8;

// A step gives its item, or one of these. They come back in registers, where a `Result` would not.
pub(in crate::engine) const END: Value = Value::UNSET;
pub(in crate::engine) const WAITING: Value = Value::new(Tag::UNSET, 1);
const FAILED: Value = Value::new(Tag::UNSET, 2);

/// Why a step gives no item. Pass it on with `?`.
pub enum Halt {
    /// There are no more items.
    End,
    /// The interpreter has to get something first.
    Wait,
    Signal(Signal),
}

impl From<Signal> for Halt {
    fn from(signal: Signal) -> Self {
        Self::Signal(signal)
    }
}

pub type Step<T = Value> = Result<T, Halt>;

/// What the step that stopped last has left for the interpreter.
#[derive(Default)]
pub(in crate::engine) struct Wanted {
    /// The adaptor that takes the answer.
    pub owner: Value,
    /// A generator to step, or with `is_call` something to call. It is unset if only a safe point is wanted.
    pub subject: Value,
    pub is_call: bool,
    pub arguments: Vec<Value>,
    failure: Option<Signal>,
}

type Log = SmallVec<[Value; 3]>;

/// An adaptor in the heap.
pub struct Adaptor<L: ?Sized = dyn Logic> {
    log: Log,
    /// Whether script code is running on its behalf.
    is_waiting: bool,
    /// The adaptor whose step stopped because this one's did, if there is one.
    outer: Value,
    pub(super) life: Life,
    pub(super) relay: Relay,
    logic: L,
}

/// What becomes of an adaptor when a step gives no item.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Life {
    /// The next step tries again, as `map` does.
    GoesOn,
    /// An end or an exception is for good, as with `islice`.
    StopsForGood,
    Stopped,
}

impl Life {
    pub(super) fn give_up_step(&mut self) {
        if *self == Self::StopsForGood {
            *self = Self::Stopped;
        }
    }
}

pub trait Logic: Send {
    fn held(&self) -> &[Value];
    fn run(
        &mut self,
        cx: &mut Heap,
        log: &mut Log,
        life: &mut Life,
        relay: &mut Relay,
        owner: Value,
    ) -> Value;
}

struct Stepper<const N: usize, F>([Value; N], F);

impl<const N: usize, F: FnMut(&mut Turn<'_>, &mut [Value; N]) -> Step + Send> Logic for Stepper<N, F> {
    fn held(&self) -> &[Value] {
        &self.0
    }

    fn run(
        &mut self,
        cx: &mut Heap,
        log: &mut Log,
        life: &mut Life,
        relay: &mut Relay,
        owner: Value,
    ) -> Value {
        relay.source = Value::UNSET;
        if *life == Life::Stopped {
            return END;
        }
        let outcome = match (self.1)(&mut Turn { cx, log, life, relay, replayed: 0, owner }, &mut self.0) {
            Ok(item) => {
                log.clear();
                return item;
            }
            Err(Halt::End) => END,
            Err(Halt::Wait) => return WAITING,
            Err(Halt::Signal(signal)) if signal.is_retried() => return cx.fail(signal),
            Err(Halt::Signal(signal)) => cx.fail(signal),
        };
        log.clear();
        life.give_up_step();
        outcome
    }
}

impl Adaptor {
    pub(in crate::engine) fn values(&self) -> impl Iterator<Item = Value> {
        self.logic.held().iter().chain(&self.log).copied().chain([self.outer, self.relay.source])
    }

    pub(in crate::engine) fn size(&self) -> usize {
        size_of_val(self) + if self.log.spilled() { self.log.capacity() * size_of::<Value>() } else { 0 }
    }
}

/// One step of an adaptor: the heap, and the means to ask for what may take script code.
///
/// Any request or allocation may have the step start again. So a step changes its own state only after the
/// last of them, or just before [`commit`](Self::commit). What it reads labels the adaptor and its items.
pub struct Turn<'a> {
    cx: &'a mut Heap,
    log: &'a mut Log,
    life: &'a mut Life,
    pub(super) relay: &'a mut Relay,
    replayed: usize,
    owner: Value,
}

impl Deref for Turn<'_> {
    type Target = Heap;

    #[inline(always)]
    fn deref(&self) -> &Heap {
        self.cx
    }
}

impl DerefMut for Turn<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Heap {
        self.cx
    }
}

impl Turn<'_> {
    /// Says whether the adaptor is over for good if, from here on, its step ends or fails.
    #[inline(always)]
    pub fn stop_for_good(&mut self, is_for_good: bool) {
        *self.life = if is_for_good { Life::StopsForGood } else { Life::GoesOn };
    }

    #[inline(always)]
    fn request(&mut self, ask: impl FnOnce(&mut Heap, Value) -> Value) -> Step<Option<Value>> {
        let answer = match self.log.get(self.replayed) {
            Some(answer) => answer.by_words(),
            None => match ask(self.cx, self.owner) {
                answer if answer.same(WAITING) => return Err(Halt::Wait),
                answer if answer.same(FAILED) => return Err(self.cx.take_failure().into()),
                answer => {
                    self.log.push(answer);
                    answer
                }
            },
        };
        self.replayed += 1;
        Ok(answer.present())
    }

    /// The next item, if any, of an iterator that [`Heap::source`] or [`iterate`](Self::iterate) gave.
    #[inline(always)]
    pub fn next(&mut self, source: Value) -> Step<Option<Value>> {
        self.request(|cx, owner| cx.draw(source, owner))
    }

    /// As [`next`](Self::next), where the adaptor ends with its source.
    #[inline(always)]
    pub fn pull(&mut self, source: Value) -> Step {
        self.next(source)?.ok_or(Halt::End)
    }

    /// The result of a call. A `StopIteration` from it ends the adaptor.
    #[inline(always)]
    pub fn call(&mut self, callee: Value, arguments: &[Value]) -> Step {
        self.request(|cx, owner| cx.consult(callee, arguments, owner))?.ok_or(Halt::End)
    }

    #[cold]
    fn call_prelude(&mut self, function: &'static str, arguments: &[Value]) -> Step {
        let function = self.cx.prelude_function("_iteration", function)?;
        self.call(function, arguments)
    }

    /// An iterator over anything.
    pub fn iterate(&mut self, iterable: Value) -> Step {
        let steps = self.cx.known_native(Known::Steps);
        self.call(steps, &[iterable])
    }

    #[inline(always)]
    pub fn truth(&mut self, value: Value) -> Step<bool> {
        let verdict = match self.cx.truth(value) {
            Err(signal) if signal.needs_script() => self.call(Value::ty(Ty::Bool), &[value])?,
            plain => return Ok(plain?),
        };
        Ok(self.cx.truth(verdict)?)
    }

    /// `a is b or a == b`.
    #[inline]
    pub fn equal(&mut self, a: Value, b: Value) -> Step<bool> {
        let verdict = match self.cx.equal(a, b) {
            Err(signal) if signal.needs_script() => self.call_prelude("are_equal", &[a, b])?,
            plain => return Ok(plain?),
        };
        Ok(self.cx.truth(verdict)?)
    }

    /// `a + b`.
    #[inline]
    pub fn add(&mut self, a: Value, b: Value) -> Step {
        if let (Some(a), Some(b)) = (self.cx.exact_int(a), self.cx.exact_int(b))
            && let Some(sum) = a.checked_add(b)
        {
            return Ok(Value::int(sum));
        }
        match self.cx.binary(BinaryOp::Add, false, a, b) {
            Err(signal) if signal.needs_script() => self.call_prelude("add", &[a, b]),
            plain => Ok(plain?),
        }
    }

    /// Does work that says nothing of the later items, and gives the labels that it read, for this one to take.
    #[inline]
    pub fn for_one_item<T>(&mut self, work: impl FnOnce(&mut Heap) -> Res<T>) -> Res<(T, Labels)> {
        let before = self.cx.read.get();
        let outcome = (work(self.cx)?, self.cx.labels_read());
        self.cx.read.set(before);
        Ok(outcome)
    }

    /// For a step that makes a run of like requests: passes over those that it has dealt with, and counts them.
    #[inline]
    pub fn catch_up(&mut self) -> usize {
        self.replayed = self.log.len().saturating_sub(1);
        self.replayed
    }

    /// The answers so far, in order. One for an iterator that had ended is unset.
    #[inline]
    pub fn answers(&mut self) -> &mut [Value] {
        self.log
    }

    /// A tuple of the first few [`answers`](Self::answers).
    #[inline]
    pub fn row(&mut self, length: usize) -> Step {
        Ok(self.cx.tuple_of(&self.log[..length.min(self.log.len())])?)
    }

    /// Pays for one pass of a loop, and lets the collector run if it is due.
    #[inline]
    pub fn pace(&mut self) -> Step<()> {
        self.cx.charge(4)?;
        if self.cx.meter.wants_collection() {
            self.cx.wanted.subject = Value::UNSET;
            return Err(Halt::Wait);
        }
        Ok(())
    }

    /// Forgets the answers so far, since the adaptor's own state now has all that they mean.
    #[inline]
    pub fn commit(&mut self) -> Step<()> {
        self.log.clear();
        self.replayed = 0;
        self.pace()
    }
}

impl Heap {
    /// An iterator that calls `step` for each item. The collector sees the values in `held` and no others, so
    /// `step` must capture none.
    pub fn new_adaptor<const N: usize>(
        &mut self,
        ty: Ty,
        held: [Value; N],
        step: impl FnMut(&mut Turn<'_>, &mut [Value; N]) -> Step + Send + 'static,
    ) -> Res<Value> {
        let adaptor = Adaptor {
            log: Log::new(),
            is_waiting: false,
            outer: Value::UNSET,
            life: Life::GoesOn,
            relay: Relay::NONE,
            logic: Stepper(held, step),
        };
        self.new_other(Kind::Adaptor(ty, Some(Box::new(adaptor))))
    }

    /// An iterator over a native's argument, for an adaptor to draw on.
    pub fn source(&mut self, iterable: Value) -> Res<Value> {
        self.steppable(iterable).map_err(|signal| match signal.needs_script() {
            true => self.replace(iterable, self.known_native(Known::Steps)),
            false => signal,
        })
    }

    /// An iterator that a loop can step, around an object that has a `__next__`.
    pub(in crate::engine) fn driven(&mut self, object: Value) -> Res<Value> {
        let method = self.special(object, Sym::NEXT).unwrap_or_default();
        if method.same(self.known_native(Known::NextOfItems))
            && let Some(items) = self.own_attribute(object, Sym::ITEMS).filter(|&own| self.is_adaptor(own))
        {
            return Ok(items.marked(self.read.get() | method.marks()));
        }
        self.new_adaptor(Ty::Iterator, [method, object], |turn, &mut [method, object]| {
            turn.call(method, &[object])
        })
    }

    #[inline(always)]
    pub(in crate::engine) fn is_adaptor(&self, value: Value) -> bool {
        value.tag() == Tag::OTHER && matches!(self.others[value.slot()].kind, Kind::Adaptor(..))
    }

    /// Steps an adaptor, and notes its labels. Gives an item, [`END`], [`WAITING`], or a sign of failure.
    #[inline(never)]
    pub(in crate::engine) fn step_adaptor(&mut self, iterator: Value) -> Value {
        let other = &mut self.others[iterator.slot()];
        let taken = match &mut other.kind {
            Kind::Adaptor(_, place) => place.take_if(|adaptor| !adaptor.is_waiting),
            _ => None,
        };
        let (before, changed) = (self.read.replace(other.shape | iterator.marks()), self.changed.len());
        let item = match taken {
            Some(mut adaptor) => {
                self.depth.set(self.depth.get() + 1);
                adaptor.outer = Value::UNSET;
                let item = adaptor.logic.run(
                    self,
                    &mut adaptor.log,
                    &mut adaptor.life,
                    &mut adaptor.relay,
                    iterator,
                );
                self.depth.set(self.depth.get() - 1);
                let other = &mut self.others[iterator.slot()];
                other.shape = self.read.get();
                if let Kind::Adaptor(_, place) = &mut other.kind {
                    *place = Some(adaptor);
                }
                item
            }
            None => self.fail(Signal::value_error("generator already executing")),
        };
        let marks = self.read.get();
        if marks != 0 {
            self.mark_changed(marks);
        }
        self.changed.truncate(changed);
        self.note_marks(before);
        item.marked(marks)
    }

    /// What [`step_adaptor`](Self::step_adaptor) gave, as [`advance`](Self::advance) gives it.
    #[inline]
    pub(in crate::engine) fn outcome_of_step(&mut self, item: Value) -> Res<Option<Value>> {
        match item {
            _ if item.same(WAITING) => Err(Signal::new(Fault::Wait)),
            _ if item.same(FAILED) => Err(self.take_failure()),
            _ => Ok(item.present()),
        }
    }

    #[cold]
    fn fail(&mut self, signal: Signal) -> Value {
        self.wanted.failure = Some(signal);
        FAILED
    }

    #[cold]
    fn take_failure(&mut self) -> Signal {
        self.wanted.failure.take().unwrap_or_else(|| Signal::error(Ty::RuntimeError, "an iterator failed"))
    }

    #[inline(never)]
    fn draw(&mut self, source: Value, owner: Value) -> Value {
        // Whether the source moves on depends on all that the step has read.
        let source = source.marked(self.read.get());
        if source.tag() == Tag::GENERATOR {
            let generator = &self.generators[source.slot()];
            self.note_marks(source.marks() | generator.shape);
            if generator.state == GeneratorState::Finished {
                return END;
            }
            (self.wanted.owner, self.wanted.subject, self.wanted.is_call) = (owner, source, false);
            return WAITING;
        }
        if self.is_adaptor(source) {
            if self.depth.get() < NESTING {
                let item = self.step_adaptor(source);
                if item.same(WAITING)
                    && let Some(inner) = self.adaptor_mut(source, 0)
                {
                    inner.outer = owner;
                }
                return item;
            }
            self.note_marks(self.surface(source));
            return self.want_call(self.known_native(Known::Next), &[source], owner);
        }
        match self.quick_advance(source).present() {
            Some(item) => {
                self.note_marks(self.others[source.slot()].shape);
                item
            }
            None => self.advance(source).map_or_else(|signal| self.fail(signal), |item| item.unwrap_or(END)),
        }
    }

    #[inline(always)]
    fn want_call(&mut self, callee: Value, arguments: &[Value], owner: Value) -> Value {
        let (marks, wanted) = (self.read.get(), &mut self.wanted);
        (wanted.owner, wanted.subject, wanted.is_call) = (owner, callee.marked(marks), true);
        wanted.arguments.clear();
        wanted.arguments.extend(arguments.iter().map(|argument| argument.by_words().marked(marks)));
        WAITING
    }

    /// Calls a builtin that can finish on the spot. Any other call is left to the interpreter.
    #[inline(never)]
    fn consult(&mut self, callee: Value, arguments: &[Value], owner: Value) -> Value {
        let (native, receiver) = match (callee.tag(), self.wrapper(callee)) {
            (Tag::NATIVE, _) => (Some(callee.slot()), None),
            (Tag::CLASS, _) => {
                (ClassId(callee.bits as u32).builtin().and_then(|ty| self.natives().constructor(ty)), None)
            }
            (_, Some(Wrapper::Method { function, receiver })) if function.is_bare(Tag::NATIVE) => {
                (Some(function.slot()), Some(receiver))
            }
            _ => (None, None),
        };
        let Some(native) = native.filter(|_| self.depth.get() <= NESTING) else {
            return self.want_call(callee, arguments, owner);
        };
        // What the call reads labels its result, and says nothing of the adaptor's later items.
        let (before, changed) = (self.read.get(), self.changed.len());
        let marks = before | callee.marks();
        self.read.set(marks);
        let result = match (receiver, arguments) {
            (None, [only]) => call_builtin(self, native, &[only.by_words().marked(marks)], &[]),
            _ => {
                let all = receiver.iter().chain(arguments).map(|argument| argument.marked(marks));
                self.call_through(native, &all.collect::<SmallVec<[Value; 4]>>())
            }
        };
        let answer = match result {
            Ok(value) => value,
            Err(signal) if signal.is(Ty::StopIteration) => return END,
            Err(signal) if !signal.wants_instruction() => return self.fail(signal),
            Err(_) => {
                self.read.set(before);
                self.want_call(callee, arguments, owner)
            }
        };
        self.changed.truncate(changed);
        self.read.set(before);
        answer
    }

    #[inline(never)]
    fn call_through(&mut self, native: usize, arguments: &[Value]) -> Res<Value> {
        call_builtin(self, native, arguments, &[])
    }

    #[inline(always)]
    pub(super) fn adaptor_mut(&mut self, owner: Value, marks: u64) -> Option<&mut Adaptor> {
        let other = (owner.tag() == Tag::OTHER).then(|| &mut self.others[owner.slot()])?;
        other.shape |= marks;
        if let Kind::Adaptor(_, adaptor) = &mut other.kind { adaptor.as_deref_mut() } else { None }
    }

    /// Notes that script code is about to run for an adaptor, which can't be stepped until that has answered.
    #[inline(always)]
    pub(in crate::engine) fn await_answer(&mut self, owner: Value) {
        if let Some(adaptor) = self.adaptor_mut(owner, 0) {
            adaptor.is_waiting = true;
        }
    }

    /// Gives an adaptor what it waits for. `marks` are the labels of whether there was such a thing.
    #[inline(always)]
    pub(in crate::engine) fn answer(&mut self, owner: Value, answer: Value, marks: u64) {
        if let Some(adaptor) = self.adaptor_mut(owner, marks) {
            adaptor.is_waiting = false;
            adaptor.log.push(answer);
        }
    }

    /// Tells an adaptor that no answer will come. With `is_retried` its step goes on, and otherwise it is given up,
    /// along with the steps of the adaptors that were drawing on it.
    pub(in crate::engine) fn leave_unanswered(&mut self, mut owner: Value, marks: u64, is_retried: bool) {
        while let Some(adaptor) = self.adaptor_mut(owner, marks) {
            adaptor.is_waiting = false;
            if is_retried {
                break;
            }
            adaptor.log.clear();
            adaptor.life.give_up_step();
            owner = core::mem::replace(&mut adaptor.outer, Value::UNSET);
        }
    }
}
