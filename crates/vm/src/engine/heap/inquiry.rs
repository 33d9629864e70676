//! How a native gets the result of script code without calling it.
//!
//! The native files a question and signals. The interpreter makes the call, files the answer, and runs the
//! instruction again from the start; this time the same question finds its answer. Script code therefore
//! never runs on the native stack, and a run can pause inside any callback.

use alloc::vec::Vec;

use super::Heap;
use crate::engine::{
    Res, Signal, Sym, Value,
    signal::{Callee, Errand, Fault},
    value::Tag,
};

/// What one instruction has asked, in order.
#[derive(Default)]
pub struct Inquiry {
    pub answers: Vec<Value>,
    /// How many answers this attempt has used.
    pub used: usize,
    /// Those still to be answered.
    pub(in crate::engine) questions: Vec<Errand>,
}

impl Heap {
    fn errand(&self, callee: Callee, arguments: &[Value], keywords: &[(Sym, Value)]) -> Errand {
        // The arguments may have been reached through labelled containers.
        let marks = self.read.get();
        Errand {
            callee,
            arguments: arguments.iter().map(|argument| argument.marked(marks)).collect(),
            keywords: keywords.iter().map(|(name, value)| (*name, value.marked(marks))).collect(),
        }
    }

    fn answer_on_file(&self) -> Option<Value> {
        let mut inquiry = self.inquiry.borrow_mut();
        let answer = *inquiry.answers.get(inquiry.used)?;
        inquiry.used += 1;
        Some(answer)
    }

    fn inquire(&self, callee: Callee, arguments: &[Value]) -> Res<Option<Value>> {
        self.charge(4)?;
        let answer = self.answer_on_file();
        if answer.is_none() {
            let questions = &mut self.inquiry.borrow_mut().questions;
            self.reserve(questions.len() * 128)?;
            questions.push(self.errand(callee, arguments, &[]));
        }
        Ok(answer)
    }

    /// The result of calling any callable. Each question repeats the native, so ask few, and change nothing first.
    pub fn ask(&self, callee: Value, arguments: &[Value]) -> Res<Value> {
        self.note(callee);
        self.inquire(Callee::Value(callee), arguments)?.ok_or_else(|| Signal::new(Fault::Ask))
    }

    /// As [`ask`](Self::ask), of a prelude function.
    pub fn ask_prelude(
        &self,
        module: &'static str,
        function: &'static str,
        arguments: &[Value],
    ) -> Res<Value> {
        self.inquire(Callee::Prelude(module, function), arguments)?.ok_or_else(|| Signal::new(Fault::Ask))
    }

    /// As [`ask`](Self::ask), for a walk that can go on without the answer: all its questions cost one repeat.
    /// The walk ends with [`settle`](Self::settle).
    pub fn ask_later(&self, callee: Value, arguments: &[Value]) -> Res<Option<Value>> {
        self.note(callee);
        self.inquire(Callee::Value(callee), arguments)
    }

    /// Signals if a question is still open.
    #[inline]
    pub fn settle(&self) -> Res<()> {
        if self.inquiry.borrow().questions.is_empty() { Ok(()) } else { Err(Signal::new(Fault::Ask)) }
    }

    /// As [`ask`](Self::ask), but a builtin is called at once, through `call_builtin`.
    pub fn invoke(&mut self, callee: Value, arguments: &[Value]) -> Res<Value> {
        if callee.tag() != Tag::NATIVE || self.depth.get() > 8 {
            return self.ask(callee, arguments);
        }
        let inquiry = self.inquiry.get_mut();
        let (answered, open) = (inquiry.used, inquiry.questions.len());
        if inquiry.answers.get(answered).is_some_and(|answer| answer.is_unset()) {
            inquiry.used += 1;
            return self.ask(callee, arguments);
        }
        self.depth.set(self.depth.get() + 1);
        let result = crate::gate::call_builtin(self, callee.slot(), arguments, &[]);
        self.depth.set(self.depth.get() - 1);
        let Err(signal) = result else { return result };
        let errand = match *signal.0 {
            Fault::HandOver(errand) => errand,
            Fault::Resume(..) | Fault::Handled | Fault::Request(_) => {
                self.errand(Callee::Value(callee), arguments, &[])
            }
            _ => return Err(signal),
        };
        // One answer replaces all that the builtin asked for itself, after a mark that it is not to run again.
        let inquiry = self.inquiry.get_mut();
        inquiry.questions.truncate(open);
        if open == 0 {
            inquiry.answers.truncate(answered);
            inquiry.answers.push(Value::UNSET);
            inquiry.used = inquiry.answers.len();
            inquiry.questions.push(errand);
        }
        Err(Signal::new(Fault::Ask))
    }

    /// Does something that can't be repeated, such as draining an iterator, and remembers its result for
    /// the native's later attempts. `action` must not ask.
    pub fn once(&mut self, action: impl FnOnce(&mut Self) -> Res<Value>) -> Res<Value> {
        self.settle()?;
        if let Some(answer) = self.answer_on_file() {
            return Ok(answer);
        }
        let untouched = self.changed.len();
        let result = action(self);
        let result = self.conclude(result)?;
        self.changed.truncate(untouched);
        let inquiry = self.inquiry.get_mut();
        inquiry.answers.push(result);
        inquiry.used += 1;
        Ok(result)
    }

    /// Ends a native with a call of a prelude function, whose result becomes the native's.
    pub fn hand_over(&self, module: &'static str, function: &'static str, arguments: &[Value]) -> Signal {
        self.hand_over_with(module, function, arguments, &[])
    }

    /// As [`hand_over`](Self::hand_over), with keywords.
    pub fn hand_over_with(
        &self,
        module: &'static str,
        function: &'static str,
        arguments: &[Value],
        keywords: &[(Sym, Value)],
    ) -> Signal {
        Signal::new(Fault::HandOver(self.errand(Callee::Prelude(module, function), arguments, keywords)))
    }

    /// Ends a native with a call of any callable.
    pub fn tail_call(&self, callee: Value, arguments: &[Value], keywords: &[(Sym, Value)]) -> Signal {
        self.note(callee);
        Signal::new(Fault::HandOver(self.errand(Callee::Value(callee), arguments, keywords)))
    }

    /// Raises an exception of a class that the prelude defines.
    pub fn prelude_error(&self, module: &'static str, class: &'static str, arguments: &[Value]) -> Signal {
        Signal::new(Fault::RaiseFrom(self.errand(Callee::Prelude(module, class), arguments, &[])))
    }

    /// Forgets the finished instruction's answers.
    #[inline(always)]
    pub(in crate::engine) fn close_inquiry(&mut self) {
        let inquiry = self.inquiry.get_mut();
        inquiry.answers.clear();
        inquiry.used = 0;
    }
}
