//! A script's whole state, and the loop that a host drives.

mod callers;
mod calls;
mod delivery;
mod ending;
mod entry;
mod environment;
mod inspect;
mod recovery;
mod screen;
mod step;
mod traceback;
mod withholding;

use alloc::{boxed::Box, collections::BTreeMap, string::String, sync::Arc, vec::Vec};

pub use entry::Entry;
pub(crate) use environment::ENVIRONMENT;
pub use inspect::{builtin_names, is_builtin};
pub use step::{Completion, Ending, Failure, FailureKind, Step};
use tidegate_capability::{LabelSet, LabelTable, Labelled, Labels, Limit, Limits};

use self::{callers::Openings, calls::Waiting, ending::Phase, screen::Screen};
use crate::{
    boundary::{self, FieldLabels},
    bytecode::Program,
    engine::{Exit, Interpreter, Res, Signal, Value},
    gate::{Checkpoint, Denial},
    run_state::RunState,
};
pub use crate::{
    engine::{Interrupt, Stream},
    gate::{
        Attachment, EffectError, Host, Judgement, Layers, Nearest, Outcome, Permit, Question, Registry,
        Retarget, Ticket,
    },
};

/// What `sys.getrecursionlimit()` gives at first.
const PYTHON_RECURSION_LIMIT: usize = 1000;

/// An interpreter behind its gate. It keeps its globals and labels from one entry to the next.
pub struct Machine {
    interpreter: Box<Interpreter>,
    gate: Checkpoint,
    run: Run,
    /// Whether the last run was stopped or dropped, so that its `with` blocks were never left.
    was_cut_short: bool,
    /// Whether the memory limit has been reached, and the variables may still fill the heap.
    is_full: bool,
}

/// What lasts for one entry.
#[derive(Default)]
struct Run {
    phase: Phase,
    waiting: Waiting,
    stopped: Option<Limit>,
    screen: Screen,
    /// The tool calls that async code has made and not yet awaited, by number, each with its name and line.
    unawaited: BTreeMap<u64, (String, u32)>,
    /// Copies of the first few of those, and perhaps of some that have begun since.
    foreseen: BTreeMap<u64, crate::gate::Foreseen>,
    deferred: u64,
    /// The exceptions that stand for denials, each with its call and its words.
    denials: Vec<(Value, Ticket, Denial)>,
    openings: Openings,
    /// The host's ceiling on `sys.setrecursionlimit`.
    deepest: usize,
    shown_to_author: bool,
    wants_repr: bool,
    script_name: String,
}

impl Machine {
    /// An empty machine. The seed keys its hash tables, and never shows.
    pub fn new(seed: [u64; 2]) -> Self {
        Self {
            interpreter: Box::new(Interpreter::new(&ENVIRONMENT, Limits::default(), seed)),
            gate: Checkpoint::default(),
            run: Run::default(),
            was_cut_short: false,
            is_full: false,
        }
    }

    /// Begins a run, and drops what is left of an unfinished one.
    pub fn start(&mut self, program: &Arc<Program>, entry: Entry) {
        let Entry {
            limits,
            interrupt,
            registry,
            inputs,
            author,
            shown_to_author,
            withholds,
            wants_repr,
            script_name,
        } = entry;
        self.gate.author = self.read_by_author();
        self.run =
            Run { deepest: limits.call_depth, shown_to_author, wants_repr, script_name, ..Run::default() };
        self.run.screen.withholds = withholds;
        self.gate.restart(registry.clone());
        self.gate.author |= self.gate.table.admit_all(&author);
        self.gate.seen |= self.gate.author;

        self.interpreter.heap.held.clear();
        if core::mem::replace(&mut self.was_cut_short, true) {
            self.recover(&limits);
        }
        self.interpreter.set_limits(limits, interrupt);
        self.is_full = self.interpreter.make_room(program, self.is_full);
        self.interpreter.set_call_depth(self.run.deepest.min(PYTHON_RECURSION_LIMIT));
        let cx = &mut self.interpreter.heap;
        cx.output.clear();
        let state = cx.store::<RunState>();
        (state.registry, state.entry, state.for_person) = (registry, state.entry + 1, wants_repr);

        self.interpreter.start(program);
        self.run.phase = Phase::script(program);
        if let Err(signal) = inputs.iter().try_for_each(|(name, input)| self.set_input(name, input)) {
            self.stop(signal.as_limit().unwrap_or(Limit::Memory));
        }
    }

    fn set_input(&mut self, name: &str, input: &Labelled) -> Res<()> {
        boundary::measure(input.data(), self.limits()).map_err(Signal::limit)?;
        let (whole, fields) = FieldLabels::of(input, &mut self.gate.table, "input", name, None);
        self.gate.seen |= fields.iter().fold(whole, |all, field| all | field.labels);
        let value = self.with_room(|cx| boundary::import(cx, input.data(), &fields))?;
        self.interpreter.set_global(name, value.with(whole))
    }

    /// Runs until there is something for the host to do.
    pub fn run(&mut self, host: &mut dyn Host) -> Step {
        loop {
            if let Some(limit) = self.run.stopped.take() {
                self.is_full |= limit == Limit::Memory;
                let failure = self.exceeded(limit);
                return self.finish(Err(failure));
            }
            if let Some(need) = self.gate.attend(host) {
                return need.into();
            }
            if matches!(self.run.phase, Phase::Over(_)) {
                return self.conclude();
            }
            if !self.stop_waiting() {
                return Step::Blocked;
            }
            let exit = self.interpreter.run();
            // Output goes first: it must not be charged with what the run has yet to see.
            for piece in self.interpreter.heap.output.drain(..) {
                self.run.screen.print(host, &self.gate, &piece);
            }
            self.run.screen.account_for_wordless(&mut self.gate.table);
            match exit {
                Exit::Slice => return Step::Slice,
                Exit::Request(request) => self.take_request(request),
                Exit::Returned(value) => self.advance(Ok(value)),
                Exit::Raised(exception) => self.advance(Err(exception)),
                Exit::Limit(limit) => self.stop(limit),
            }
        }
    }

    /// Gives the outcome of an effect. Returns all the labels that the script will see on it.
    pub fn complete(&mut self, ticket: Ticket, outcome: Outcome) -> LabelSet<'_> {
        let labels = self.gate.complete(ticket, outcome, self.interpreter.heap.limits());
        let labels = labels.map_err(|limit| self.stop(limit)).unwrap_or_default();
        self.gate.table.set(labels)
    }

    /// The labels that [`complete`](Self::complete) would return, for a journal that must not store a secret.
    pub fn labels_of(&mut self, ticket: Ticket, outcome: &Outcome) -> LabelSet<'_> {
        let labels = self.gate.labels_of(ticket, outcome);
        self.gate.table.set(labels)
    }

    /// The request behind a [`Step::Question`], until it is answered.
    pub fn question(&self, ticket: Ticket) -> Option<Question<'_>> {
        self.gate.question(ticket)
    }

    /// The requests of the first few calls that async code has made and not begun, as they would be now.
    pub fn upcoming(&mut self) -> Vec<tidegate_capability::CapabilityRequest<'_>> {
        self.run.foreseen.retain(|number, _| self.run.unawaited.contains_key(number));
        self.gate.foresee(self.run.foreseen.values_mut())
    }

    /// Approves a question, or denies it with a reason.
    pub fn answer(&mut self, ticket: Ticket, answer: Result<(), String>) {
        self.gate.answer(ticket, answer);
    }

    /// Makes the next [`run`](Self::run) end with this limit: for a deadline that passes while it is blocked.
    pub fn stop(&mut self, limit: Limit) {
        self.run.stopped.get_or_insert(limit);
    }

    /// What the label bits of this machine's permits stand for.
    pub fn labels(&self) -> &LabelTable {
        &self.gate.table
    }

    /// The labels on all that the machine has received.
    pub fn seen(&self) -> LabelSet<'_> {
        self.gate.table.set(self.gate.seen)
    }

    /// The labels on all that the scripts' author has read, or is about to, even of a run that never ends.
    pub fn author(&self) -> LabelSet<'_> {
        self.gate.table.set(self.read_by_author())
    }

    /// Whether the current script's author had read untrusted text, and so may have written it to order.
    pub fn is_steered(&self) -> bool {
        self.run.shown_to_author && self.gate.table.set(self.gate.author).is_untrusted()
    }

    /// Whether the current run withholds untrusted text from a model.
    pub fn withholds(&self) -> bool {
        self.run.screen.withholds
    }

    /// The fuel that the current run has used.
    pub fn fuel_used(&self) -> u64 {
        self.interpreter.fuel_used()
    }

    fn limits(&self) -> &Limits {
        self.interpreter.heap.limits()
    }

    fn read_by_author(&self) -> Labels {
        self.gate.author | if self.run.shown_to_author { self.run.screen.shown } else { Labels::NONE }
    }

    /// Makes something in the heap between instructions, collecting garbage first if it would not fit.
    fn with_room(&mut self, mut make: impl FnMut(&mut crate::engine::Heap) -> Res<Value>) -> Res<Value> {
        self.interpreter.heap.begin(Value::NONE);
        match make(&mut self.interpreter.heap) {
            Err(signal) if signal.as_limit() == Some(Limit::Memory) => {
                self.interpreter.collect();
                self.interpreter.heap.begin(Value::NONE);
                // As a plain limit, it cannot have the interpreter repeat the instruction, and with it the effect.
                make(&mut self.interpreter.heap)
                    .map_err(|signal| signal.as_limit().map_or(signal, Signal::limit))
            }
            made => made,
        }
    }
}
