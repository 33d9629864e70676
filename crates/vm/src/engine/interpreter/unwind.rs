//! Raising exceptions, and finding their handlers.

use alloc::{string::String, vec::Vec};

use tidegate_capability::Limit;

use super::{Exit, Interpreter, Location, frame::Then};
use crate::engine::{
    ClassId, Res, Signal, Sym, Ty, Value, View, heap::Kind, protocol::END, signal::Fault, value::Tag,
};

/// The most frames that a traceback keeps.
const TRACEBACK: usize = 1024;

/// An exception can't be made again after a collection, so too little memory for it ends the run.
fn fatal(signal: Signal) -> Signal {
    Signal::limit(signal.as_limit().unwrap_or(Limit::Memory))
}

impl Interpreter {
    pub(super) fn raise_message(&mut self, class: Ty, message: String, advice: Option<String>) -> Res<()> {
        self.heap.charge(message.len() / 16)?;
        let message = self.heap.new_str(message).map_err(fatal)?;
        self.raise_new(class, &[message], advice)
    }

    pub(super) fn raise_new(&mut self, class: Ty, arguments: &[Value], advice: Option<String>) -> Res<()> {
        let marks = self.heap.read.get();
        let exception = self.heap.new_exception(ClassId::of(class), arguments).map_err(fatal)?;
        if let Some(advice) = advice {
            let advice = self.heap.new_str(advice).map_err(fatal)?;
            self.heap.put_attribute(exception, Sym::ADVICE, advice);
        }
        self.raise(exception.marked(marks))
    }

    /// Raises an exception at the running instruction.
    pub(super) fn raise(&mut self, exception: Value) -> Res<()> {
        if !self.heap.is_instance(exception, Ty::BaseException) {
            return Err(Signal::type_error("exceptions must derive from BaseException"));
        }
        self.heap.instances[exception.slot()].shape |= exception.marks();
        if let Some(context) = self.handled_exception().filter(|context| !context.same(exception)) {
            self.heap.put_attribute(exception, Sym::CONTEXT, context);
        }
        self.record(exception)?;
        self.unwind(exception)
    }

    /// Goes to the nearest handler.
    pub(super) fn unwind(&mut self, exception: Value) -> Res<()> {
        while !self.frames.is_empty() {
            let (routine, offset) = self.place(self.pc);
            // An exception leaves a frame as a result would: with the labels of the function, and of its decisions.
            let decided = self
                .heap
                .library
                .code(routine)
                .decisions
                .map_or(0, |register| self.stack[self.base + usize::from(register)].marks());
            if exception.tag() == Tag::INSTANCE {
                self.heap.instances[exception.slot()].shape |= decided | self.stack[self.base - 1].marks();
            }
            let handlers = &self.heap.library.code(routine).handlers;
            self.heap.meter.spend(16 + handlers.len() as u32);
            if let Some(&handler) =
                handlers.iter().find(|handler| (handler.start..handler.end).contains(&(offset as u32)))
            {
                self.stack[self.base + usize::from(handler.exception)] = exception;
                self.jump(handler.target);
                return Ok(());
            }
            if self.frames.last().is_some_and(|frame| frame.then == Then::Answer)
                && self.heap.is_instance(exception, Ty::StopIteration)
            {
                let (_, [owner, ..]) = self.pop_frame();
                self.heap.answer(owner, END, self.heap.surface(exception));
                return Ok(());
            }
            let then = self.drop_frame(exception);
            let replaced = (then.is_generator() && self.heap.is_instance(exception, Ty::StopIteration))
                .then(|| Signal::error(Ty::RuntimeError, "generator raised StopIteration"));
            if then.is_for_task() {
                self.tasks.outcome =
                    Some(Err(replaced.unwrap_or_else(|| Signal::new(Fault::Unwind(exception)))));
                return Ok(());
            }
            replaced.map_or(Ok(()), Err)?;
            if then != Then::Exit {
                self.record(exception)?;
            }
        }
        self.exit = Some(Exit::Raised(exception));
        Ok(())
    }

    /// Adds the running instruction to an exception's traceback, if it is a script's.
    pub(super) fn record(&mut self, exception: Value) -> Res<()> {
        if self.frames.is_empty() || !self.is_in_script(self.pc) {
            return Ok(());
        }
        let known = self.heap.instances[exception.slot()]
            .get(Sym::TRACEBACK)
            .filter(|known| known.tag() == Tag::OTHER);
        match known.map(|known| &mut self.heap.others[known.slot()].kind) {
            Some(Kind::Traceback(steps)) => steps.extend((steps.len() < TRACEBACK).then_some(self.pc)),
            _ => {
                let traceback = self.heap.new_other(Kind::Traceback(alloc::vec![self.pc])).map_err(fatal)?;
                self.heap.put_attribute(exception, Sym::TRACEBACK, traceback);
            }
        }
        self.heap.meter.used += size_of::<u32>();
        Ok(())
    }

    /// The places in scripts that an exception has passed, innermost first.
    pub fn traceback(&self, exception: Value) -> Vec<Location> {
        let known =
            self.heap.own_attribute(exception, Sym::TRACEBACK).filter(|known| known.tag() == Tag::OTHER);
        match known.map(|known| &self.heap.others[known.slot()].kind) {
            Some(Kind::Traceback(steps)) => steps.iter().map(|&pc| self.locate(pc)).collect(),
            _ => Vec::new(),
        }
    }

    /// The exception of the nearest `except` or `finally` block that is running.
    pub(super) fn handled_exception(&self) -> Option<Value> {
        self.heap.meter.spend(self.frames.len() as u32);
        self.activations().find_map(|(pc, base)| {
            let (routine, offset) = self.place(pc);
            let blocks = self
                .heap
                .library
                .code(routine)
                .handling
                .iter()
                .filter(|block| (block.start..block.end).contains(&(offset as u32)));
            blocks
                .map(|block| self.stack[base + usize::from(block.exception)])
                .find(|held| held.tag() == Tag::INSTANCE)
        })
    }

    /// The `raise` statement.
    pub(super) fn raise_statement(&mut self, exception: Option<Value>, cause: Option<Value>) -> Res<()> {
        let Some(exception) = exception else {
            let handled = self
                .handled_exception()
                .ok_or_else(|| Signal::error(Ty::RuntimeError, "No active exception to reraise"))?;
            return self.unwind(handled);
        };
        let exception = self.heap.instantiate(exception)?;
        if let Some(cause) = cause {
            let cause = if self.heap.is_none(cause) { cause } else { self.heap.instantiate(cause)? };
            self.heap.put_attribute(exception, Sym::CAUSE, cause);
            self.heap.put_attribute(exception, Sym::SUPPRESS_CONTEXT, Value::TRUE);
        }
        Err(Signal::raise(exception))
    }

    /// Whether `except classes` catches an exception.
    pub(super) fn catches(&self, classes: Value, exception: Value) -> Res<bool> {
        match self.heap.view(classes) {
            View::Class(class) if self.heap.is_subclass(class, ClassId::of(Ty::BaseException)) => {
                Ok(self.heap.is_subclass(self.heap.class_of(exception), class))
            }
            View::Tuple(classes) => self.heap.descend(|| {
                self.heap.charge(classes.len())?;
                classes.iter().try_fold(false, |caught, &class| Ok(caught || self.catches(class, exception)?))
            }),
            _ => Err(Signal::type_error(
                "catching classes that do not inherit from BaseException is not allowed",
            )),
        }
    }
}
