//! Runs bytecode, with no native recursion: calls and generators are frames on a stack in the heap.
//!
//! Each instruction has one general implementation, in [`execute`]. The common cases of the common ones
//! also have a linked form, which [`fast`] runs; when that meets anything else, it leaves the instruction,
//! untouched, to the general one. What has to call script code and go on with the result is a [`Task`].

mod between;
mod bind;
mod build;
mod call;
mod execute;
mod fast;
mod frame;
mod generator;
mod link;
mod op;
mod quick;
mod special;
mod strand;
mod task;
mod unwind;

use alloc::{boxed::Box, collections::BTreeMap, sync::Arc, vec::Vec};

use frame::{Frame, Then};
use once_cell::race::OnceBox;
use op::Linked;
pub(in crate::engine) use task::BuiltinCall;
use task::{Job, Lending, Tasks};
pub use task::{Key, Pending, Task};
use tidegate_capability::{Limit, Limits};

use super::{
    Environment, Heap, Interrupt, Res, Resumption, Signal, Ty, Value,
    heap::{ModuleState, Need, Reach, SCRIPT_MODULE},
    signal::{Callee, Fault, Request},
};
use crate::{
    bytecode::{Instr, Position, Program, Reg},
    prelude,
};

/// Why [`Interpreter::run`] returned.
pub enum Exit {
    Returned(Value),
    Raised(Value),
    Limit(Limit),
    /// A slice of fuel is spent. Run again to go on.
    Slice,
    /// A native has asked for something outside the heap. Go on with [`Interpreter::resume`].
    Request(Request),
}

/// A place in a script.
#[derive(Clone)]
pub struct Location {
    pub program: Arc<Program>,
    /// An index into the program's functions.
    pub function: u32,
    pub position: Position,
}

/// A heap, and the code that is running over it.
pub struct Interpreter {
    pub heap: Heap,
    linked: Linked,
    /// A second handle on each unit's program. An instruction takes it and puts it back, which costs less than a clone.
    programs: Vec<Option<Arc<Program>>>,
    stack: Vec<Value>,
    frames: Vec<Frame>,
    tasks: Tasks,
    lending: Lending,
    /// The running instruction, and the first register of its frame.
    pc: u32,
    base: usize,
    /// The routine that makes a call on behalf of a native.
    trampoline: Option<u32>,
    /// Whether the running instruction is to be tried again, now that garbage has been collected.
    retrying: bool,
    exit: Option<Exit>,
    /// The bytes of code and names that were left when the unused ones were last dropped.
    kept: usize,
    /// The number of the stack that is running, and the others by theirs.
    strand: u64,
    strands: BTreeMap<u64, strand::Strand>,
}

impl Interpreter {
    /// An interpreter with an empty heap. The seed keys its hash tables.
    pub fn new(environment: &'static Environment, limits: Limits, seed: [u64; 2]) -> Self {
        Self {
            heap: Heap::new(environment, limits, seed),
            linked: Linked::default(),
            programs: Vec::new(),
            stack: Vec::new(),
            frames: Vec::new(),
            tasks: Tasks::default(),
            lending: Lending::default(),
            pc: 0,
            base: 0,
            trampoline: None,
            retrying: false,
            exit: None,
            kept: 0,
            strand: 0,
            strands: BTreeMap::new(),
        }
    }

    /// Gives the next run its limits, with a fresh allowance of fuel and output.
    pub fn set_limits(&mut self, limits: Limits, interrupt: Option<Arc<dyn Interrupt>>) {
        self.heap.meter.restart(limits, interrupt);
    }

    /// Changes how many calls may be nested, for `sys.setrecursionlimit`.
    pub fn set_call_depth(&mut self, depth: usize) {
        self.heap.meter.limits.call_depth = depth;
    }

    /// Has the collector run at every safe point, to show up a missing root.
    pub fn collect_constantly(&mut self) {
        (self.heap.meter.stress, self.heap.meter.threshold) = (true, 0);
    }

    /// Has every instruction run by its general implementation, to show up a fast path that differs from it.
    pub fn avoid_fast_paths(&mut self) {
        self.heap.has_fast_paths = false;
    }

    /// The fuel used since the limits were set.
    pub fn fuel_used(&self) -> u64 {
        self.heap.meter.fuel_used()
    }

    /// Drops whatever was running, and makes ready to run a script. One that awaits returns a coroutine.
    pub fn start(&mut self, program: &Arc<Program>) {
        self.abandon();
        let outcome = self
            .load(program, SCRIPT_MODULE)
            .and_then(|main| self.enter(Callee::Value(main), &[], &[], Then::Exit));
        self.handle(outcome);
    }

    /// Drops whatever was running, and makes ready to call a prelude function.
    pub fn start_call(&mut self, module: &'static str, function: &'static str, arguments: &[Value]) {
        self.abandon();
        let outcome = self.enter(Callee::Prelude(module, function), arguments, &[], Then::Exit);
        self.handle(outcome);
    }

    /// Ends the call that made a request. The result takes the labels noted since [`Heap::begin`].
    pub fn resume(&mut self, result: Res<Value>) {
        let outcome = self.heap.conclude(result).map(|value| self.deliver(self.destination(), value));
        self.handle(outcome);
    }

    /// Runs until there is something for the machine to do.
    pub fn run(self: &mut Box<Self>) -> Exit {
        loop {
            self.run_frames();
            match self.exit.take() {
                Some(exit) => return exit,
                None => self.poll_task(),
            }
        }
    }

    /// Runs bytecode until there is something for the machine to do, or for a task.
    fn run_frames(&mut self) {
        while self.exit.is_none() && !self.tasks.is_due() {
            if self.frames.is_empty() {
                self.exit = Some(Exit::Returned(Value::NONE));
            } else if self.heap.meter.wants_collection() && !self.collect_as_due() {
                self.exit = Some(Exit::Limit(Limit::Memory));
            } else if self.heap.meter.spend(0) {
                self.exit = Some(self.heap.meter.next_slice().map_or_else(Exit::Limit, |()| Exit::Slice));
            } else {
                let is_general = core::mem::take(&mut self.retrying) || !self.heap.has_fast_paths;
                let outcome = if is_general { self.step() } else { self.run_fast() };
                self.handle(outcome);
            }
        }
    }

    /// Whether [`run_frames`](Self::run_frames) has anything to do but run the next instruction.
    #[inline(always)]
    fn is_interrupted(&self) -> bool {
        let meter = &self.heap.meter;
        self.exit.is_some() || self.tasks.is_due() || meter.wants_collection() || meter.spend(0)
    }

    /// Ends an instruction: does what its signal asks, if it gave one.
    #[inline(always)]
    fn handle(&mut self, outcome: Res<()>) {
        if outcome.is_err() {
            self.obey(outcome);
        }
        if !self.retrying {
            self.heap.meter.collected = false;
        }
    }

    /// Does what a signal asks, and what any signal that follows from that asks.
    #[inline(never)]
    fn obey(&mut self, mut outcome: Res<()>) {
        while let Err(signal) = outcome {
            let read = self.heap.read.get();
            self.heap.mark_changed(read);
            self.retrying = false;
            outcome = match *signal.0 {
                Fault::Collect if !self.frames.is_empty() => return self.collect_and_retry(),
                Fault::Collect => Err(Signal::limit(Limit::Memory)),
                Fault::Limit(limit) => {
                    self.exit = Some(Exit::Limit(limit));
                    Ok(())
                }
                Fault::Request(call) => {
                    self.exit = Some(Exit::Request(call));
                    Ok(())
                }
                Fault::Load(module) => self.run_module(module, Then::Module),
                // The call completes the instruction, so no task has to wait for it.
                Fault::NeedsScript(Need::Result(call)) if self.destination() != Reg::MAX => Err(call),
                Fault::NeedsScript(Need::Result(ref call))
                    if let Fault::TailCall(call) = &*call.0
                        && self.is_store() =>
                {
                    self.enter(call.callee, &call.arguments, &call.keywords, Then::Discard)
                }
                Fault::NeedsScript(_) => self.begin_task(Job::Instruction),
                Fault::Task(call) => self.go_on_with(call),
                Fault::Expect(expected, method, object) => {
                    self.call_special(method, [object], self.destination(), Then::Expect(expected))
                }
                Fault::Wait => self.serve(),
                Fault::Resume(generator, Resumption::Next { default }) => {
                    self.step_generator(generator.marked(read), default, self.destination(), Then::Next)
                }
                Fault::TailCall(ref call) => {
                    self.enter(call.callee, &call.arguments, &call.keywords, Then::Value)
                }
                Fault::RaiseFrom(call) => {
                    self.enter(call.callee, &call.arguments, &call.keywords, Then::Raise)
                }
                Fault::Unwind(exception) => self.record(exception).and_then(|()| self.unwind(exception)),
                Fault::Resume(generator, how) => {
                    self.resume_generator(generator.marked(read), how, self.destination(), Then::Next)
                }
                Fault::Handled => {
                    self.deliver(self.destination(), self.handled_exception().unwrap_or_default());
                    Ok(())
                }
                Fault::Error(class, message) => self.raise_message(class, message, None),
                Fault::Advised(class, message, advice) => self.raise_message(class, message, Some(advice)),
                Fault::ErrorWith(class, arguments) => self.raise_new(class, &arguments, None),
                Fault::Raise(exception) => self.raise(exception.marked(read)),
            };
        }
    }

    /// Whether the running instruction sets or deletes an item or an attribute.
    fn is_store(&self) -> bool {
        use Instr::{DeleteAttr, DeleteItem, SetAttr, SetItem};
        !self.frames.is_empty()
            && matches!(
                self.instruction(),
                SetAttr { .. } | SetItem { .. } | DeleteAttr { .. } | DeleteItem { .. }
            )
    }

    fn collect_and_retry(&mut self) {
        (self.heap.meter.collected, self.retrying) = (true, true);
        if !self.collect() {
            self.exit = Some(Exit::Limit(Limit::Memory));
        }
    }

    fn run_module(&mut self, module: usize, then: Then) -> Res<()> {
        static COMPILED: [OnceBox<Arc<Program>>; prelude::MODULES.len()] =
            [const { OnceBox::new() }; prelude::MODULES.len()];
        let ModuleState::Waiting(number) = self.heap.library.modules[module].state else { return Ok(()) };
        let (name, source) = prelude::MODULES[number];
        let program = COMPILED[number]
            .get_or_try_init(|| {
                (self.heap.environment.compile_prelude)(name, source)
                    .map(|program| Box::new(Arc::new(program)))
            })
            .map_err(|error| {
                Signal::error(Ty::ImportError, alloc::format!("module '{name}' does not compile: {error}"))
            })?;
        let main = self.load(program, module)?;
        self.enter(Callee::Value(main), &[], &[], then)?;
        self.stack[self.base - 2] = Value::count(module);
        self.heap.library.modules[module].state = ModuleState::Running(number);
        Ok(())
    }

    /// Adds a program to a module, and gives its top level as a function.
    fn load(&mut self, program: &Arc<Program>, module: usize) -> Res<Value> {
        let routine = self.heap.load(program, module)?;
        self.heap.new_function(routine, Vec::new(), Vec::new())
    }

    /// Frees what nothing refers to, and says whether the rest fits the limit. Values that the caller
    /// holds must be in [`Heap::held`].
    pub fn collect(&mut self) -> bool {
        self.collect_within(Reach::All)
    }

    fn collect_as_due(&mut self) -> bool {
        (self.heap.meter.may_spare_old() && self.collect_within(Reach::Young)) || self.collect()
    }

    fn collect_within(&mut self, reach: Reach) -> bool {
        // Each slot is either marked or cleared, so that none is left naming a freed object.
        let top = self.top().min(self.stack.len());
        self.stack.truncate(2 * top + 1024);
        self.stack[top..].fill(Value::NONE);
        let result = match self.exit {
            Some(Exit::Returned(value) | Exit::Raised(value)) => Some(value),
            _ => None,
        };
        let stopped: usize = self.strands.values().map(strand::Strand::size).sum();
        let outside =
            size_of_val(&self.stack[..]) + size_of_val(&self.frames[..]) + self.tasks.size() + stopped;
        let waiting = self.tasks.roots().chain(self.strands.values().flat_map(strand::Strand::values));
        self.heap.collect(reach, self.stack[..top].iter().copied().chain(waiting).chain(result), outside)
    }

    /// The routine that a linked instruction belongs to, and the instruction's place in its code.
    #[inline(always)]
    fn place(&self, pc: u32) -> (u32, usize) {
        let routine = self.linked.owners[pc as usize];
        (routine, (pc - self.heap.library.routines[routine as usize].entry_point.pc) as usize)
    }

    #[inline]
    fn instruction(&self) -> &Instr {
        let (routine, offset) = self.place(self.pc);
        &self.heap.library.code(routine).instructions[offset]
    }

    /// The instruction and the base of each frame, innermost first.
    fn activations(&self) -> impl Iterator<Item = (u32, usize)> {
        let callers = self.frames.iter().skip(1).rev().map(|frame| (frame.pc, frame.base as usize));
        (!self.frames.is_empty()).then_some((self.pc, self.base)).into_iter().chain(callers)
    }

    fn is_in_script(&self, pc: u32) -> bool {
        self.heap.library.unit_of(self.place(pc).0).program.module.is_none()
    }

    fn locate(&self, pc: u32) -> Location {
        let (routine, offset) = self.place(pc);
        let unit = self.heap.library.unit_of(routine);
        Location {
            program: unit.program.clone(),
            function: routine - unit.routines,
            position: self.heap.library.code(routine).positions[offset],
        }
    }

    fn script_activations(&self) -> impl Iterator<Item = u32> {
        self.activations().map(|(pc, _)| pc).filter(|&pc| self.is_in_script(pc))
    }

    /// Where the nearest frame of a script is.
    pub fn script_position(&self) -> Option<Position> {
        let (routine, offset) = self.place(self.script_activations().next()?);
        Some(self.heap.library.code(routine).positions[offset])
    }

    /// The module and name of each library function that the nearest frame of a script is inside, innermost first.
    pub fn library_calls(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.activations().map_while(|(pc, _)| {
            let (library, routine) = (&self.heap.library, self.place(pc).0);
            Some((library.unit_of(routine).program.module?, &*library.code(routine).qualified_name))
        })
    }

    /// Where each frame of a script is, innermost first.
    pub fn backtrace(&self) -> Vec<Location> {
        self.script_activations().map(|pc| self.locate(pc)).collect()
    }

    /// Whether a tool call in the nearest frame of a script gives an awaitable.
    pub fn in_async_frame(&self) -> bool {
        self.script_activations().next().is_some_and(|pc| self.heap.library.code(self.place(pc).0).is_async)
    }

    /// Binds a global of the scripts.
    pub fn set_global(&mut self, name: &str, value: Value) -> Res<()> {
        let name = self.heap.intern(name)?;
        self.heap.set_global(SCRIPT_MODULE, name, value);
        Ok(())
    }

    /// The globals that scripts have bound.
    pub fn globals(&self) -> impl Iterator<Item = (&str, Value)> {
        self.heap.script_globals()
    }
}
