//! Natives and operations that call script code, and go on with the result.
//!
//! Such work is an `async fn` over a [`Task`]. To make a call, the task pushes a frame like any other, so the
//! call can pause the run, be metered and recurse without using the native stack. A task owns the interpreter
//! while it runs. If the call can't be finished on the spot, the task hands the interpreter back, and is
//! polled again when that frame returns.
//!
//! **Garbage may be collected at any `await`.** A value that is used after one must be an argument of the
//! native, or have been given to [`Task::keep`]. Containers may have changed, too: the borrow checker sees to
//! it that they are looked at afresh.

mod builtin;
mod compare;
mod instruction;
mod iterate;
mod object;
mod plainly;
mod schedule;
mod table;
mod text;

use alloc::boxed::Box;
use core::{
    ops::{Deref, DerefMut},
    pin::Pin,
    task::Poll,
};

pub(in crate::engine) use builtin::BuiltinCall;
pub(super) use schedule::{Job, Lending, Tasks};
pub use table::Key;
use tidegate_capability::Labels;

use super::{Interpreter, call::Arguments, frame::Then};
use crate::engine::{
    Heap, Res, Signal, Ty, Value,
    signal::{Callee, Fault},
};

/// Work that may wait for script code.
pub type Pending<'a, T = Value> = Pin<Box<dyn Future<Output = Res<T>> + Send + 'a>>;

/// Below this depth in nested data, a task runs the frames of its calls itself, on top of its native stack.
const SHALLOW: usize = 4;
/// What the futures for one level of nested data count as.
const LEVEL_BYTES: usize = 2048;

/// The heap, and the means to call script code. Its `async` methods are the general forms of the heap's own.
pub struct Task {
    /// `None` while the task is suspended.
    interpreter: Option<Box<Interpreter>>,
    /// Where the objects that this task has changed start, in [`Tasks::changed`].
    first_changed: usize,
    /// The labels that all those objects have been given.
    given: u64,
    /// The largest buffer that it has reserved, and may still hold.
    buffer: usize,
}

/// How many values were kept at some point, for [`Task::release`].
#[derive(Clone, Copy)]
pub struct Kept(usize);

#[expect(clippy::expect_used, reason = "a task's code runs only while it has the interpreter")]
impl Task {
    #[inline(always)]
    fn vm(&mut self) -> &mut Interpreter {
        self.interpreter.as_mut().expect("a running task")
    }

    #[inline(always)]
    fn heap(&self) -> &Heap {
        &self.interpreter.as_ref().expect("a running task").heap
    }
}

impl Deref for Task {
    type Target = Heap;

    #[inline(always)]
    fn deref(&self) -> &Heap {
        self.heap()
    }
}

impl DerefMut for Task {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Heap {
        &mut self.vm().heap
    }
}

impl Task {
    /// Keeps values alive until the task ends, or until they are released.
    #[inline]
    pub fn keep(&mut self, values: &[Value]) -> Kept {
        let kept = &mut self.vm().tasks.kept;
        let before = Kept(kept.len());
        kept.extend_from_slice(values);
        before
    }

    /// Keeps one value, and gives it back.
    pub fn kept(&mut self, value: Value) -> Value {
        self.keep(&[value]);
        value
    }

    /// Lets go of what one call of [`keep`](Self::keep) kept, and of all that has been kept since.
    #[inline]
    pub fn release(&mut self, kept: Kept) {
        self.vm().tasks.kept.truncate(kept.0);
    }

    /// The result of calling anything. It and the arguments take the labels that have been read.
    pub async fn call(&mut self, callee: Value, arguments: &[Value]) -> Res<Value> {
        self.note(callee);
        let entered = self.enter(Callee::Value(callee), arguments);
        self.wait(entered).await
    }

    /// As [`call`](Self::call), of a prelude function.
    pub async fn call_prelude(
        &mut self,
        module: &'static str,
        function: &'static str,
        arguments: &[Value],
    ) -> Res<Value> {
        let entered = self.enter(Callee::Prelude(module, function), arguments);
        self.wait(entered).await
    }

    /// `None` in place of an exception of this class. That it was raised counts as having been read.
    pub fn catch<T>(&self, class: Ty, result: Res<T>) -> Res<Option<T>> {
        let signal = match result {
            Ok(value) => return Ok(Some(value)),
            Err(signal) => signal,
        };
        match *signal.0 {
            Fault::Unwind(exception) | Fault::Raise(exception) if self.is_instance(exception, class) => {
                self.note_marks(self.surface(exception));
                Ok(None)
            }
            _ if signal.is(class) => Ok(None),
            _ => Err(signal),
        }
    }

    /// Starts to note labels afresh, and gives those noted so far, for [`labels_since`](Self::labels_since).
    pub fn set_labels_aside(&mut self) -> Labels {
        let earlier = self.labels_read();
        self.read.set(0);
        earlier
    }

    /// The labels read since the `earlier` ones were set aside. Both count from now on.
    pub fn labels_since(&mut self, earlier: Labels) -> Labels {
        let since = self.labels_read();
        self.note_labels(earlier);
        since
    }

    fn enter(&mut self, callee: Callee, arguments: &[Value]) -> Entered {
        let marks = self.read.get();
        if marks == 0 {
            return self.push_frames(|vm| vm.enter(callee, arguments, &[], Then::Task));
        }
        let arguments: Arguments = arguments.iter().map(|argument| argument.marked(marks)).collect();
        self.push_frames(|vm| vm.enter(callee, &arguments, &[], Then::Task))
    }

    /// `push` starts a frame that will end with an outcome for this task, or gives that outcome at once.
    #[inline]
    fn push_frames(&mut self, push: impl FnOnce(&mut Interpreter) -> Res<()>) -> Entered {
        self.charge(4)?;
        self.set_changes_aside();
        let vm = self.vm();
        let (frames, read) = (vm.frames.len(), vm.heap.read.get());
        match push(vm) {
            Err(signal) if vm.frames.len() == frames => Err(signal),
            inside => Ok((read, inside)),
        }
    }

    async fn wait(&mut self, entered: Entered) -> Res<Value> {
        let (read, inside) = entered?;
        self.buffer = self.buffer.max(self.meter.largest_buffer.get());
        let depth = self.depth.replace(0);
        let held = self.buffer + (1 + depth) * LEVEL_BYTES;
        let vm = self.vm();
        vm.tasks.held += held;
        vm.heap.meter.used += held;
        vm.handle(inside);
        if depth < SHALLOW {
            vm.run_frames();
        }
        let outcome = loop {
            match self.vm().tasks.outcome.take() {
                Some(outcome) => break outcome,
                None => self.suspend().await,
            }
        };
        let vm = self.vm();
        vm.tasks.held -= held;
        vm.heap.meter.used = vm.heap.meter.used.saturating_sub(held);
        vm.heap.meter.largest_buffer.set(0);
        vm.heap.depth.set(depth);
        vm.heap.begin(Value::NONE.marked(read));
        outcome
    }

    /// Hands the interpreter back, and takes it again at the next poll.
    async fn suspend(&mut self) {
        let counter = self.vm().lending.counter();
        core::future::poll_fn(|_| {
            core::mem::swap(&mut self.interpreter, &mut *counter.lock());
            if self.interpreter.is_some() { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
    }

    /// Labels what the task has changed before other code can see it, and remembers it for later labels.
    #[inline(always)]
    fn set_changes_aside(&mut self) {
        if self.read.get() & !self.given != 0 || !self.changed.is_empty() {
            self.label_changes();
        }
    }

    fn label_changes(&mut self) {
        let (read, first, given) = (self.read.get(), self.first_changed, self.given);
        self.given |= read;
        let Interpreter { heap, tasks, .. } = self.vm();
        if read & !given != 0 {
            heap.changed.extend(tasks.changed.drain(first..));
        }
        if heap.changed.is_empty() {
            return;
        }
        heap.mark_changed(read | given);
        for object in heap.changed.drain(..) {
            if !tasks.changed[first..].iter().rev().take(4).any(|known| known.same(object)) {
                tasks.changed.push(object);
            }
        }
    }

    /// Takes one step down into nested data. Set the depth that this gives again on the way back.
    fn step_down(&mut self) -> Res<usize> {
        // Unoptimised, a level takes several KiB of stack, so such a build stops sooner.
        self.check_depth(if cfg!(debug_assertions) { 120 } else { 1 })?;
        self.charge(4)?;
        Ok(self.depth.replace(self.depth.get() + 1))
    }
}

/// The labels read before some frames were pushed, and what is to be raised inside them.
type Entered = Result<(u64, Res<()>), Signal>;
