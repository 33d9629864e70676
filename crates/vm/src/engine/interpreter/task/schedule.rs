//! Starting and polling tasks. They nest as calls do, so they are a stack.

use alloc::{boxed::Box, sync::Arc, vec::Vec};
use core::{
    pin::Pin,
    task::{Context, Poll, Waker},
};

use spin::mutex::SpinMutex;
use tidegate_capability::{Limit, Limits};

use super::{BuiltinCall, Task};
use crate::engine::{Interpreter, Res, Signal, Ty, Value, signal::Fault};

/// What a task is for. Each completes the running instruction.
#[expect(
    clippy::large_enum_variant,
    reason = "a job is passed once and never stored, so a box would only cost"
)]
pub(in crate::engine::interpreter) enum Job {
    Builtin(BuiltinCall),
    Instruction,
    /// An operator or a comparison, whose left operand's method has returned `NotImplemented`.
    ReflectedOperator,
    /// A test that the truth of this value decides, or with `true`, its opposite.
    Test(Value, bool),
}

/// Where the interpreter is passed to and from a suspended task. Only one thread uses it, so it never spins.
type Counter = Arc<SpinMutex<Option<Box<Interpreter>>>>;

type Running = Pin<Box<dyn Future<Output = (Task, Res<()>)> + Send>>;

/// The tasks of one stack of frames.
#[derive(Default)]
pub(in crate::engine::interpreter) struct Tasks {
    /// A task to start before any more bytecode runs.
    pub starting: Option<Job>,
    /// How the innermost task's call has ended, until the task takes it.
    pub outcome: Option<Res<Value>>,
    suspended: Vec<Running>,
    /// The values that tasks hold, which the collector could not otherwise find.
    pub(super) kept: Vec<Value>,
    /// The objects that tasks have changed, which take the labels of all that they go on to read.
    pub(super) changed: Vec<Value>,
    /// The bytes that waiting tasks hold outside the heap.
    pub(super) held: usize,
}

/// What it takes to lend the interpreter to a task. Both parts are made for the first one.
#[derive(Default)]
pub(in crate::engine::interpreter) struct Lending {
    counter: Option<Counter>,
    /// An empty interpreter, which stands in this one's place while a task has it.
    stand_in: Option<Box<Interpreter>>,
}

impl Tasks {
    #[inline]
    pub fn is_due(&self) -> bool {
        self.starting.is_some() || self.outcome.is_some()
    }

    pub fn roots(&self) -> impl Iterator<Item = Value> {
        let outcome = match &self.outcome {
            Some(Ok(value)) => Some(*value),
            Some(Err(signal)) if let Fault::Unwind(exception) = *signal.0 => Some(exception),
            _ => None,
        };
        self.kept.iter().chain(&self.changed).copied().chain(outcome)
    }

    pub fn size(&self) -> usize {
        self.held + size_of_val(&self.kept[..]) + size_of_val(&self.changed[..])
    }
}

impl Lending {
    pub(super) fn counter(&mut self) -> Counter {
        self.counter.get_or_insert_default().clone()
    }
}

impl Interpreter {
    pub(in crate::engine::interpreter) fn begin_task(&mut self, job: Job) -> Res<()> {
        self.tasks.starting = Some(job);
        Ok(())
    }

    /// Starts the task that is due, or gives the innermost one the outcome of its call.
    pub(in crate::engine::interpreter) fn poll_task(self: &mut Box<Self>) {
        let stand_in = self.lending.stand_in.take().unwrap_or_else(|| {
            let mut empty = Box::new(Self::new(self.heap.environment, Limits::default(), [0; 2]));
            empty.lending.counter = Some(self.lending.counter());
            empty
        });
        let mut lent = core::mem::replace(self, stand_in);
        let task = match lent.tasks.starting.take() {
            Some(job) => Some(Box::pin(carry_out(lent, job)) as Running),
            None => {
                let task = lent.tasks.suspended.pop();
                self.swap_at_counter(Some(lent));
                task
            }
        };
        let Some(mut task) = task else { return self.take_back(None) };
        match task.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready((ended, outcome)) => {
                self.take_back(ended.interpreter);
                self.handle(outcome);
            }
            Poll::Pending => {
                self.take_back(None);
                self.tasks.suspended.push(task);
            }
        }
    }

    fn swap_at_counter(&self, given: Option<Box<Self>>) -> Option<Box<Self>> {
        core::mem::replace(&mut *self.lending.counter.as_ref()?.lock(), given)
    }

    /// Puts the interpreter back in the place of its stand-in. Unless it is given, it is at the counter.
    fn take_back(self: &mut Box<Self>, returned: Option<Box<Self>>) {
        if let Some(returned) = returned.or_else(|| self.swap_at_counter(None)) {
            let stand_in = core::mem::replace(self, returned);
            self.lending.stand_in = Some(stand_in);
        }
    }
}

async fn carry_out(mut interpreter: Box<Interpreter>, job: Job) -> (Task, Res<()>) {
    interpreter.heap.changed.clear();
    interpreter.heap.meter.largest_buffer.set(0);
    let first_changed = interpreter.tasks.changed.len();
    let mut task = Task { interpreter: Some(interpreter), first_changed, given: 0, buffer: 0 };
    let kept = task.keep(&[]);
    let outcome = match job {
        Job::Builtin(call) => task.run_builtin(call).await.map(|result| {
            let (result, vm) = (result.marked(task.read.get()), task.vm());
            vm.deliver(vm.destination(), result);
        }),
        Job::Instruction => Box::pin(task.run_instruction(false)).await,
        Job::ReflectedOperator => Box::pin(task.run_instruction(true)).await,
        Job::Test(result, negate) => {
            task.keep(&[result]);
            let truth = Box::pin(task.truth(result)).await;
            truth.and_then(|truth| task.vm().settle_test(truth != negate))
        }
    };
    task.set_changes_aside();
    task.vm().tasks.changed.truncate(first_changed);
    task.release(kept);
    task.depth.set(0);
    (task, outcome.map_err(cannot_start_again))
}

/// Script code may have run by now, so nothing that a task signals may have its instruction tried again.
pub(super) fn cannot_start_again(signal: Signal) -> Signal {
    match *signal.0 {
        Fault::Collect => Signal::limit(Limit::Memory),
        Fault::NeedsScript(_) | Fault::Load(_) => Signal::error(
            Ty::TypeError,
            "this builtin can't call an object's own special methods here: convert the object to a builtin type first",
        ),
        _ => signal,
    }
}
