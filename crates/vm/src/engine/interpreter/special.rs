//! Instructions that one special method or property completes. They call it in a frame, and need no task.

use alloc::format;

use super::{
    Interpreter,
    call::Spread,
    frame::{HEADER, Then},
    op::Op,
    task::Job,
};
use crate::{
    bytecode::{CodeKind, CompareOp, Instr, Reg},
    engine::{
        Heap, Res, Signal, Sym, Value, View,
        protocol::methods,
        signal::{Callee, Expected},
        value::Tag,
    },
};

/// A special method that decides a test, with its arguments and what becomes of its result.
pub(super) type Tester = (Value, [Value; 2], Then);

impl Heap {
    /// The special method that a script or the prelude gave this value's class, if it is a plain function.
    #[inline(always)]
    pub(in crate::engine) fn hook_function(&self, value: Value, name: Sym) -> Option<Value> {
        self.hook(value, name).filter(|&method| self.is_plain_function(method))
    }

    /// The function that `a op b` tries first.
    #[inline(always)]
    pub(super) fn tester(&self, op: CompareOp, a: Value, b: Value) -> Option<Tester> {
        let then = |is_direct| if is_direct { Then::Test } else { Then::Negated };
        match op {
            CompareOp::Is | CompareOp::IsNot => None,
            CompareOp::In | CompareOp::NotIn => {
                Some((self.hook_function(b, Sym::CONTAINS)?, [b, a], then(op == CompareOp::In)))
            }
            _ if a.tag() != Tag::INSTANCE || self.right_goes_first(a, b) => None,
            _ => {
                let (method, is_inverse) = self.comparison_hook(a, methods(op).0)?;
                self.is_plain_function(method).then_some((method, [a, b], then(!is_inverse)))
            }
        }
    }

    /// The function that gives `bool(value)`.
    #[inline(always)]
    pub(super) fn truth_function(&self, value: Value) -> Option<Value> {
        let method = self.hook(value, Sym::BOOL).or_else(|| self.hook(value, Sym::LEN))?;
        self.is_plain_function(method).then_some(method)
    }

    /// An `__iter__` that is a plain function or a generator function.
    #[inline(always)]
    pub(super) fn iter_function(&self, value: Value) -> Option<Value> {
        let method = self.hook(value, Sym::ITER).filter(|method| method.tag() == Tag::FUNCTION)?;
        matches!(self.kind_of(method), CodeKind::Function | CodeKind::Generator).then_some(method)
    }
}

impl Interpreter {
    /// Completes the running instruction with a special method's result. The call takes the labels read so far.
    #[inline(always)]
    pub(super) fn call_special<const N: usize>(
        &mut self,
        function: Value,
        arguments: [Value; N],
        dst: Reg,
        then: Then,
    ) -> Res<()> {
        let marks = self.heap.read.get() | function.marks();
        let arguments = arguments.map(|one| one.marked(marks));
        self.call_function(function.marked(marks), &arguments, &[], Spread::NONE, dst, then)
    }

    /// `dst = object[key]`.
    pub(super) fn read_item(&mut self, dst: Reg, object: Value, key: Value) -> Res<()> {
        if let Some(method) = self.heap.hook_function(object, Sym::GETITEM) {
            return self.call_special(method, [object, key], dst, Then::Labelled);
        }
        if let Some(method) = self.heap.hook_function(object, Sym::MISSING)
            && self.heap.plain(object).tag() == Tag::DICT
        {
            return match self.heap.lookup(object, key)? {
                Some(item) => self.complete(dst, item),
                None => self.call_special(method, [object, key], dst, Then::Labelled),
            };
        }
        let item = self.heap.get_item(object, key)?;
        self.complete(dst, item)
    }

    /// `object[key] = value`.
    pub(super) fn write_item(&mut self, object: Value, key: Value, value: Value) -> Res<()> {
        if let Some(method) = self.heap.hook_function(object, Sym::SETITEM) {
            return self.call_special(method, [object, key, value], 0, Then::Discard);
        }
        self.heap.set_item(object, key, Some(value))?;
        self.proceed()
    }

    /// `dst = object.name`.
    pub(super) fn read_attribute(&mut self, dst: Reg, object: Value, name: Sym, trusted: bool) -> Res<()> {
        if let Some(getter) = self.heap.native_getter(object, name) {
            let value = self.heap.invoke(getter, &[object])?;
            return self.complete(dst, value);
        }
        if let Some(getter) = self.heap.property_getter(object, name) {
            return self.call_special(getter, [object], dst, Then::Labelled);
        }
        let found = self.heap.find_attribute(object, name, trusted)?;
        let value = self.heap.bound(found)?;
        self.complete(dst, value)
    }

    /// Goes on with what the method that decides the running test has returned.
    pub(super) fn finish_test(&mut self, result: Value, negate: bool) -> Res<()> {
        self.heap.begin(result);
        if result.tag() == Tag::BOOL {
            return self.settle_test((result.bits != 0) != negate);
        }
        match *self.instruction() {
            Instr::Compare { op: CompareOp::In | CompareOp::NotIn, .. }
            | Instr::JumpCompare { op: CompareOp::In | CompareOp::NotIn, .. } => {}
            Instr::Compare { .. } | Instr::JumpCompare { .. } if result.same(Value::NOT_IMPLEMENTED) => {
                return self.begin_task(Job::ReflectedOperator);
            }
            Instr::Compare { dst, .. } if !negate => return self.complete(dst, result),
            Instr::Compare { .. } | Instr::JumpCompare { .. } => {}
            _ => {
                let truth = self.heap.declared_truth(result)?;
                return self.settle_test(truth != negate);
            }
        }
        match self.heap.truth(result) {
            Err(signal) if signal.needs_script() => self.begin_task(Job::Test(result, negate)),
            truth => self.settle_test(truth? != negate),
        }
    }

    pub(super) fn settle_test(&mut self, truth: bool) -> Res<()> {
        match *self.instruction() {
            Instr::JumpIf { when, target, .. } | Instr::JumpCompare { when, target, .. } => {
                self.branch(truth == when, target)
            }
            Instr::Compare { dst, .. } | Instr::Unary { dst, .. } => self.complete(dst, Value::bool(truth)),
            _ => self.proceed(),
        }
    }

    /// Goes on with what a special method has returned, which has to be of a certain kind.
    pub(super) fn finish_expected(&mut self, expected: Expected, dst: Reg, result: Value) -> Res<()> {
        self.heap.begin(result);
        let checked = match (expected, self.heap.view(result)) {
            (Expected::Length, View::Int(length @ 0..)) => Value::int(length),
            (Expected::Length, _) => {
                return self.enter(Callee::Prelude("_objects", "length_of"), &[result], &[], Then::Value);
            }
            (Expected::Text, View::Str(_)) => self.heap.plain(result),
            (Expected::Text, _) => {
                let got = self.heap.type_name(result);
                return Err(Signal::type_error(format!(
                    "__str__ or __repr__ returned non-string (type {got})"
                )));
            }
            (Expected::Iterator, _) => self.heap.require_iterator(result)?,
            (Expected::Steppable, _) if self.heap.is_steppable(result) => result,
            (Expected::Steppable, _) => {
                let object = self.heap.require_iterator(result)?;
                self.heap.driven(object).map_err(Signal::without_retry)?
            }
        };
        self.complete(dst, checked)
    }

    /// Starts on what an adaptor has stopped for. The running instruction runs again once that is there.
    pub(super) fn serve(&mut self) -> Res<()> {
        let (owner, subject) = (self.heap.wanted.owner.by_words(), self.heap.wanted.subject.by_words());
        if subject.is_unset() {
            return Ok(());
        }
        let frames = self.frames.len();
        self.heap.begin(subject);
        if let Op::NextItem { dst, state, top, .. } | Op::NextPair { dst, state, top, .. } =
            self.linked.ops[self.pc as usize]
            && let (iterator, inner) = (self.register(state), self.base + usize::from(top) + HEADER)
            && self.heap.has_fast_paths
            && !self.heap.wanted.is_call
            && self.heap.relays(iterator, subject)
            && self.resume_quickly(subject, inner, dst, Then::Relayed).is_some()
        {
            self.stack[inner - HEADER] = iterator;
            return Ok(());
        }
        self.heap.await_answer(owner);
        let entered = if self.heap.wanted.is_call {
            let arguments = core::mem::take(&mut self.heap.wanted.arguments);
            let entered = self.enter(Callee::Value(subject), &arguments, &[], Then::Answer);
            self.heap.wanted.arguments = arguments;
            entered.map(|()| self.stack[self.base - HEADER] = owner)
        } else {
            self.step_generator(subject, Some(owner), 0, Then::AnswerItem)
        };
        entered.inspect_err(|signal| {
            if self.frames.len() == frames {
                self.heap.leave_unanswered(owner, 0, signal.is_retried());
            }
        })
    }
}
