//! Entering and leaving frames.

use super::{
    Exit, Interpreter,
    task::{Job, Tasks},
};
use crate::{
    bytecode::{Instr, Reg},
    engine::{
        Res, Signal, Ty, Value,
        heap::{GeneratorState, ModuleState},
        signal::Expected,
    },
};

/// The registers that an instruction can name. The stack always has this many above the base.
pub const WINDOW: usize = 256;
/// The slots below a frame's registers: its function is last, and the two before serve its [`Then`].
pub const HEADER: usize = 3;

/// What becomes of a frame's result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Then {
    /// It goes to the caller's register.
    Value,
    /// Likewise, with the labels of the function, which was chosen by labelled data.
    Labelled,
    /// Likewise, unless it is `NotImplemented`, in which case a task tries the operator's other methods.
    Operator,
    /// The frame is an `__init__`; the instance, in the header, goes to the caller's register.
    Instance,
    /// It decides the running comparison or test.
    Test,
    /// Likewise, by its opposite.
    Negated,
    /// It is a special method's, and goes to the caller's register once it is checked.
    Expect(Expected),
    /// It is dropped, and the caller goes on.
    Discard,
    /// It replaces the argument in the caller's register, and the call is made again.
    Argument,
    /// It goes to the adaptor that the header starts with, and the instruction that stepped that runs again.
    Answer,
    /// It goes to the caller's register, and into the cache that the header starts with, under the key after that.
    Remember,
    /// It is raised.
    Raise,
    /// It goes to the task that made the call.
    Task,
    /// The frame is the top level of the module in the header. The instruction that needs it then starts.
    Module,
    /// Likewise, for a task.
    TaskModule,
    /// The run ends.
    Exit,
    /// The frame is the generator in the header, stepped by a loop.
    Loop,
    /// Likewise, by `next`, `send` or `throw`. The header starts with the default, if there is one.
    Next,
    /// Likewise, by `yield from` or `await`.
    Delegate,
    /// Likewise, by a task.
    TaskItem,
    /// Likewise, for the adaptor that the header starts with.
    AnswerItem,
    /// Likewise, by a loop over the adaptor that the header starts with, which relays its items.
    Relayed,
}

impl Then {
    /// What a returned value gives the caller, where that takes no more than a look at the frame's header.
    #[inline(always)]
    pub fn result(self, value: Value, below: &[Value]) -> Option<Value> {
        let [.., subject, function] = *below else { return None };
        match self {
            Self::Instance if value.marks() == 0 => Some(subject),
            Self::Labelled | Self::Operator if !value.same(Value::NOT_IMPLEMENTED) => {
                Some(value.marked(function.marks()))
            }
            _ => None,
        }
    }

    pub fn is_generator(self) -> bool {
        matches!(
            self,
            Self::Loop | Self::Next | Self::Delegate | Self::TaskItem | Self::AnswerItem | Self::Relayed
        )
    }

    pub fn is_for_task(self) -> bool {
        matches!(self, Self::Task | Self::TaskModule | Self::TaskItem)
    }
}

/// The way back to a caller.
#[derive(Clone, Copy)]
pub struct Frame {
    /// The instruction that made the call.
    pub pc: u32,
    pub base: u32,
    pub dst: Reg,
    pub then: Then,
}

impl Interpreter {
    /// The first slot above the running frame.
    #[inline(always)]
    pub(super) fn top(&self) -> usize {
        if self.frames.is_empty() {
            return 0;
        }
        self.base + usize::from(self.heap.library.routines[self.place(self.pc).0 as usize].registers)
    }

    /// The base for a frame above the running one, with room for its registers.
    #[inline(always)]
    pub(super) fn next_base(&mut self) -> Res<usize> {
        let base = self.top() + HEADER;
        if self.frames.len() > self.heap.limits().call_depth || self.stack.len() < base + WINDOW {
            self.deepen(base)?;
        }
        Ok(base)
    }

    #[cold]
    fn deepen(&mut self, base: usize) -> Res<()> {
        if self.frames.len() > self.heap.limits().call_depth {
            return Err(Signal::error(Ty::RecursionError, "maximum recursion depth exceeded"));
        }
        let length = base + WINDOW + 32 + self.stack.len() / 2;
        self.heap.grow((length - self.stack.len()) * size_of::<Value>())?;
        self.stack.resize(length, Value::NONE);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn push_frame(&mut self, base: usize, pc: u32, dst: Reg, then: Then) {
        self.frames.push(Frame { pc: self.pc, base: self.base as u32, dst, then });
        (self.pc, self.base) = (pc, base);
    }

    /// Goes back to the caller's instruction, and gives the frame with its header.
    #[inline(always)]
    pub(super) fn pop_frame(&mut self) -> (Frame, [Value; HEADER]) {
        let header = core::array::from_fn(|slot| self.stack[self.base - HEADER + slot].by_words());
        let frame = self.frames.pop().unwrap_or(Frame { pc: 0, base: 0, dst: 0, then: Then::Exit });
        (self.pc, self.base) = (frame.pc, frame.base as usize);
        (frame, header)
    }

    /// The register for the result of the running instruction, if a call can give that.
    pub(super) fn destination(&self) -> Reg {
        match (!self.frames.is_empty()).then(|| self.instruction()) {
            Some(
                Instr::Call { dst, .. }
                | Instr::CallSpread { dst, .. }
                | Instr::GetItem { dst, .. }
                | Instr::GetAttr { dst, .. }
                | Instr::Unary { dst, .. },
            ) => *dst,
            _ => Reg::MAX,
        }
    }

    /// Completes the running instruction with its result.
    #[inline(always)]
    pub(super) fn deliver(&mut self, dst: Reg, value: Value) {
        self.stack[self.base + usize::from(dst)] = value;
        self.pc += 1;
    }

    /// Returns from the running frame.
    pub(super) fn leave(&mut self, value: Value) -> Res<()> {
        let (frame, [default, subject, function]) = self.pop_frame();
        let value = value.marked(function.marks());
        match frame.then {
            Then::Operator if value.same(Value::NOT_IMPLEMENTED) => {
                self.heap.begin(value);
                self.tasks.starting = Some(Job::ReflectedOperator);
            }
            Then::Value | Then::Labelled | Then::Operator => self.deliver(frame.dst, value),
            Then::Instance => {
                self.heap.instances[subject.slot()].shape |= value.marks();
                self.deliver(frame.dst, subject);
            }
            Then::Test | Then::Negated => return self.finish_test(value, frame.then == Then::Negated),
            Then::Expect(expected) => return self.finish_expected(expected, frame.dst, value),
            Then::Discard => self.pc += 1,
            Then::Argument => self.set(frame.dst, value.marked(self.register(frame.dst).marks())),
            Then::Answer => self.heap.answer(default, value, 0),
            Then::Remember => return self.remember([default, subject, value], frame.dst),
            Then::Raise => return self.raise(value),
            Then::Task => self.tasks.outcome = Some(Ok(value)),
            Then::Module | Then::TaskModule => {
                self.heap.library.modules[subject.slot()].state = ModuleState::Ready;
                self.tasks.outcome = frame.then.is_for_task().then_some(Ok(Value::NONE));
            }
            Then::Exit => self.exit = Some(Exit::Returned(value)),
            Then::Loop | Then::Next | Then::Delegate | Then::TaskItem | Then::AnswerItem | Then::Relayed => {
                self.retire(subject, value);
                return self.exhausted(subject, value, default.present(), frame.dst, frame.then);
            }
        }
        Ok(())
    }

    /// Leaves the running frame with no result, and says how it had been entered.
    pub(super) fn drop_frame(&mut self, cause: Value) -> Then {
        let (frame, [owner, subject, _]) = self.pop_frame();
        if matches!(frame.then, Then::Answer | Then::AnswerItem) {
            self.heap.leave_unanswered(owner, cause.marks(), false);
        } else if frame.then == Then::Relayed {
            self.heap.fail_relay(owner, cause.marks());
        }
        if frame.then.is_generator() {
            self.retire(subject, cause);
        } else if matches!(frame.then, Then::Module | Then::TaskModule)
            && let state = &mut self.heap.library.modules[subject.slot()].state
            && let ModuleState::Running(source) = *state
        {
            *state = ModuleState::Waiting(source);
        }
        frame.then
    }

    /// Marks a generator as finished. When it ended depends on what its last value does.
    pub(super) fn retire(&mut self, generator: Value, last: Value) {
        let generator = &mut self.heap.generators[generator.slot()];
        generator.state = GeneratorState::Finished;
        generator.saved.clear();
        generator.shape |= last.marks();
    }

    /// Drops every frame, as after a limit.
    pub(super) fn abandon(&mut self) {
        while !self.frames.is_empty() {
            self.drop_frame(Value::NONE);
        }
        self.drop_strands();
        (self.exit, self.retrying) = (None, false);
        self.tasks = Tasks::default();
        self.heap.depth.set(0);
        self.heap.begin(Value::NONE);
    }
}
