//! From a script's last instruction to the end of its run.
//!
//! Some of the way may run script code: a top level that awaits, a `__repr__` or `__str__`, and the writing
//! of files that were left open. Each is a call of its own, under the run's limits and through its gate.

use alloc::{boxed::Box, format, string::String};

use tidegate_capability::{Labelled, Limit};

use super::{Completion, Ending, Failure, FailureKind, Machine, Step};
use crate::{
    bytecode::{CodeKind, Program},
    engine::{Heap, Signal, Sym, Ty, Value, View},
    run_state::RunState,
};

/// What the interpreter is running.
pub(super) enum Phase {
    /// A top level that awaits, which at first only gives its coroutine.
    AsyncScript,
    Script,
    /// The jobs that a pool still had when the script ended.
    Workers,
    /// The conversion of this last value, part of which has a `__repr__` in Python.
    Plain(Value),
    /// `repr` of this last value, with the copy of it if one could be made.
    Repr(Value, Option<Labelled>),
    /// `str` of this uncaught exception.
    Message(Value),
    /// The writing of open files.
    Flush(Ending),
    /// Nothing, though effects may still be in flight.
    Over(Ending),
}

impl Default for Phase {
    fn default() -> Self {
        Self::Over(Ok(Completion::default()))
    }
}

impl Phase {
    pub fn script(program: &Program) -> Self {
        let awaits =
            program.functions.get(program.main as usize).is_some_and(|main| main.kind == CodeKind::Coroutine);
        if awaits { Self::AsyncScript } else { Self::Script }
    }
}

impl Machine {
    /// Goes on after the current phase has returned or raised.
    pub(super) fn advance(&mut self, result: Result<Value, Value>) {
        let (Ok(value) | Err(value)) = result;
        self.interpreter.heap.held.push(value);
        self.interpreter.heap.begin(Value::NONE);
        match (core::mem::take(&mut self.run.phase), result) {
            (Phase::AsyncScript, Ok(main)) => self.enter(Phase::Script, ("_event_loop", "run"), &[main]),
            (Phase::Script, Ok(value)) if self.interpreter.has_workers() => {
                self.run.phase = Phase::Workers;
                self.interpreter.start_beside_workers(("_workers", "finish"), &[value]);
            }
            (Phase::Script | Phase::Workers, Ok(value)) => self.show(value, None),
            (Phase::Plain(value), plain) => self.show(value, Some(plain.unwrap_or(value))),
            (Phase::Repr(value, copy), Ok(text)) => self.show_repr(value, copy, text),
            (Phase::Repr(_, None), Err(_)) if !self.run.wants_repr => self.flush(Ok(Completion::default())),
            (Phase::Message(exception), message) => {
                let cx = &self.interpreter.heap;
                let text = |message| cx.str(message).ok().map(String::from);
                let (text, labels) = cx.labels_of(|| message.ok().and_then(text));
                let failure =
                    self.uncaught(exception, text.unwrap_or_else(|| "<str() failed>".into()), labels);
                self.flush(Err(failure));
            }
            (Phase::Flush(ending), Ok(_))
            | (Phase::Flush(ending @ Err(_)), Err(_))
            | (Phase::Over(ending), _) => self.flush(ending),
            (
                Phase::AsyncScript | Phase::Script | Phase::Workers | Phase::Repr(..) | Phase::Flush(_),
                Err(exception),
            ) => self.report(exception),
        }
    }

    fn enter(&mut self, phase: Phase, (module, function): (&'static str, &'static str), arguments: &[Value]) {
        self.run.phase = phase;
        self.interpreter.start_call(module, function, arguments);
    }

    /// `plain` is the value with text in place of what is not plain data, once that has been made.
    fn show(&mut self, value: Value, plain: Option<Value>) {
        let may_convert = plain.is_none();
        let copy =
            match self.run.screen.last_value(&self.interpreter.heap, &self.gate, plain.unwrap_or(value)) {
                Ok(copy) => Some(copy),
                Err(signal) if self.stop_at(&signal) => return,
                Err(signal) if signal.needs_script() && may_convert => {
                    return self.enter(Phase::Plain(value), ("_conversions", "plain"), &[value]);
                }
                // It is knotted, and is shown as text.
                Err(_) => None,
            };
        match copy {
            Some(copy) if !self.run.wants_repr || self.interpreter.heap.is_none(value) => {
                self.flush(Ok(Completion { value: copy, ..Completion::default() }));
            }
            copy => self.enter(Phase::Repr(value, copy), ("builtins", "repr"), &[value]),
        }
    }

    fn show_repr(&mut self, value: Value, copy: Option<Labelled>, text: Value) {
        match self.run.screen.last_value(&self.interpreter.heap, &self.gate, text) {
            Ok(text) => {
                if self.run.wants_repr
                    && let Err(signal) = self.interpreter.heap.lend_to_scripts("_", value)
                {
                    return self.stop(signal.as_limit().unwrap_or(Limit::Memory));
                }
                let repr = text.data().as_str().filter(|_| self.run.wants_repr).map(String::from);
                self.flush(Ok(Completion { value: copy.unwrap_or(text), repr, for_model: None }));
            }
            Err(signal) => self.stop(signal.as_limit().unwrap_or(Limit::ValueSize)),
        }
    }

    fn report(&mut self, exception: Value) {
        let cx = &self.interpreter.heap;
        if is_clean_exit(cx, exception) {
            return self.flush(Ok(Completion::default()));
        }
        let mut message = String::new();
        match cx.labels_of(|| cx.text(exception, &mut message)) {
            (Ok(()), labels) => {
                let failure = self.uncaught(exception, message, labels);
                self.flush(Err(failure));
            }
            (Err(_), _) => self.enter(Phase::Message(exception), ("builtins", "str"), &[exception]),
        }
    }

    fn stop_at(&mut self, signal: &Signal) -> bool {
        signal.as_limit().map(|limit| self.stop(limit)).is_some()
    }

    /// Writes what file objects still hold, and then has only effects in flight to wait for.
    fn flush(&mut self, ending: Ending) {
        if core::mem::take(&mut self.interpreter.heap.store::<RunState>().unflushed) {
            return self.enter(Phase::Flush(ending), RunState::FLUSH, &[]);
        }
        self.gate.wind_down();
        self.run.phase = Phase::Over(match self.run.unawaited.pop_first() {
            Some((_, (name, line))) if ending.is_ok() => {
                let message = format!(
                    "the call of {name} was never awaited, so it was not made: write `await` before it"
                );
                Err(self.failure_at(line, FailureKind::Error, Ty::RuntimeError.name(), message))
            }
            _ => ending,
        });
    }

    pub(super) fn conclude(&mut self) -> Step {
        if self.gate.is_busy() {
            return Step::Blocked;
        }
        match core::mem::take(&mut self.run.phase) {
            Phase::Over(ending) => {
                self.was_cut_short = false;
                self.finish(ending)
            }
            _ => Step::Blocked,
        }
    }

    pub(super) fn exceeded(&mut self, limit: Limit) -> Box<Failure> {
        self.failure_at(self.line(), FailureKind::Limit(limit), "LimitExceeded", self.limits().explain(limit))
    }

    pub(super) fn finish(&mut self, mut ending: Ending) -> Step {
        if let Ok(completion) = &mut ending {
            completion.for_model = self.run.screen.value_for_model.take();
        }
        self.run.screen.account_for_wordless(&mut self.gate.table);
        self.run.phase = Phase::default();
        self.gate.restart(Default::default());
        self.interpreter.heap.held.clear();
        Step::Finished(ending)
    }
}

fn is_clean_exit(cx: &Heap, exception: Value) -> bool {
    cx.is_instance(exception, Ty::SystemExit)
        && cx
            .own_attribute(exception, Sym::CODE)
            .is_none_or(|code| matches!(cx.view(code), View::None | View::Int(0) | View::Bool(false)))
}
