//! How plain Rust code says that it needs script code, which it can't call.
//!
//! It signals, having changed nothing. Either a call finishes its work (a tail call), or one of its operands
//! has to be converted first, or the work is left to a [`Task`](crate::engine::Task), which can wait for calls.

use super::{Heap, Kind};
use crate::engine::{
    Res, Signal, Sym, Value, View,
    signal::{Callee, Expected, Fault, Invocation},
    value::Tag,
};

/// What a plain operation lacks.
pub(in crate::engine) enum Need {
    /// A task, to do all of it.
    Task,
    /// The result of this tail call or task, which is the operation's own.
    Result(Signal),
    Conversion(Conversion),
}

/// Makes what takes an operand's place, from the operand and from what script code returned for it.
pub type Substitute = fn(&mut Heap, Value, Value) -> Res<Value>;

/// The exchange of an operand for one that plain code can use: an `int` for an object with `__index__`, say.
pub(in crate::engine) struct Conversion {
    /// Unset if the call only has to come first, and nothing is exchanged.
    pub operand: Value,
    pub place: Place,
    pub call: Option<Invocation>,
    pub substitute: Substitute,
    /// Whether the call's result takes the operand's place just as it is.
    pub is_verbatim: bool,
}

/// Where to look for the operand of a [`Conversion`].
#[derive(Clone, Copy)]
pub(in crate::engine) enum Place {
    /// Among the operands, and then in those that are slices or native objects.
    Anywhere,
    /// The last such operand.
    Last,
    /// In this list or tuple, which is an operand.
    Within(Value),
    Keyword(&'static str),
}

impl Heap {
    fn invocation(&self, callee: Callee, arguments: &[Value], keywords: &[(Sym, Value)]) -> Invocation {
        if let Callee::Value(callee) = callee {
            self.note(callee);
        }
        // The arguments may have been reached through labelled containers.
        let marks = self.read.get();
        Invocation {
            callee,
            arguments: arguments.iter().map(|argument| argument.marked(marks)).collect(),
            keywords: keywords.iter().map(|(name, value)| (*name, value.marked(marks))).collect(),
        }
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
        Signal::new(Fault::TailCall(self.invocation(Callee::Prelude(module, function), arguments, keywords)))
    }

    /// Ends a native with a call of any callable.
    pub fn tail_call(&self, callee: Value, arguments: &[Value], keywords: &[(Sym, Value)]) -> Signal {
        Signal::new(Fault::TailCall(self.invocation(Callee::Value(callee), arguments, keywords)))
    }

    /// Raises the exception that a class or a function of the prelude gives.
    pub fn prelude_error(&self, module: &'static str, class: &'static str, arguments: &[Value]) -> Signal {
        Signal::new(Fault::RaiseFrom(self.invocation(Callee::Prelude(module, class), arguments, &[])))
    }

    /// Ends an operation of the engine with the call that gives its result.
    pub(in crate::engine) fn result_of(&self, callee: Value, arguments: &[Value]) -> Signal {
        Signal::need(Need::Result(self.tail_call(callee, arguments, &[])))
    }

    /// As [`result_of`](Self::result_of), for a prelude function.
    pub(in crate::engine) fn result_of_prelude(
        &self,
        module: &'static str,
        function: &'static str,
        arguments: &[Value],
    ) -> Signal {
        Signal::need(Need::Result(self.hand_over(module, function, arguments)))
    }

    /// The result of a builtin that needs no script code, through `call_builtin`. Any other callee signals.
    pub fn invoke(&mut self, callee: Value, arguments: &[Value]) -> Res<Value> {
        if callee.tag() != Tag::NATIVE || self.depth.get() > 8 {
            return Err(self.result_of(callee, arguments));
        }
        self.depth.set(self.depth.get() + 1);
        let result = crate::engine::native::call_builtin(self, callee.slot(), arguments, &[]);
        self.depth.set(self.depth.get() - 1);
        result.map_err(|signal| match *signal.0 {
            Fault::TailCall(_) | Fault::Task(_) => Signal::need(Need::Result(signal)),
            // These finish an instruction, so the builtin is given one of its own.
            _ if signal.wants_instruction() => self.result_of(callee, arguments),
            _ => signal,
        })
    }

    fn conversion(&self, operand: Value, call: Option<Invocation>, substitute: Substitute) -> Signal {
        let place = Place::Anywhere;
        Signal::need(Need::Conversion(Conversion { operand, place, call, substitute, is_verbatim: false }))
    }

    /// Has the native called with `callee(operand)` in place of `operand`.
    pub(in crate::engine) fn replace(&self, operand: Value, callee: impl Into<Callee>) -> Signal {
        Signal::need(Need::Conversion(Conversion {
            operand,
            place: Place::Anywhere,
            call: Some(self.invocation(callee.into(), &[operand], &[])),
            substitute: |_, _, result| Ok(result),
            is_verbatim: true,
        }))
    }

    /// Ends `len` with a call of the value's own `__len__`, if that is a plain function.
    #[inline]
    pub fn length_by_method(&self, value: Value) -> Option<Signal> {
        Some(Signal::new(Fault::Expect(Expected::Length, self.hook_function(value, Sym::LEN)?, value)))
    }

    /// Likewise, for `str` and `__str__`.
    #[inline]
    pub fn text_by_method(&self, value: Value) -> Option<Signal> {
        Some(Signal::new(Fault::Expect(Expected::Text, self.hook_function(value, Sym::STR)?, value)))
    }

    /// Has the native called with another argument in place of `operand`, made from `callee(operand)`.
    /// The substitute must be something that needs no further conversion.
    #[cold]
    pub fn convert(&self, operand: Value, callee: Value, substitute: Substitute) -> Signal {
        self.conversion(operand, Some(self.invocation(Callee::Value(callee), &[operand], &[])), substitute)
    }

    /// As [`convert`](Self::convert), by a prelude function with any arguments.
    #[cold]
    pub fn convert_in_prelude(
        &self,
        operand: Value,
        (module, function): (&'static str, &'static str),
        arguments: &[Value],
        substitute: Substitute,
    ) -> Signal {
        let call = self.invocation(Callee::Prelude(module, function), arguments, &[]);
        self.conversion(operand, Some(call), substitute)
    }

    /// As [`convert`](Self::convert), by calling the operand itself.
    pub(in crate::engine) fn convert_by_calling(&self, operand: Value, substitute: Substitute) -> Signal {
        self.conversion(operand, Some(self.invocation(Callee::Value(operand), &[], &[])), substitute)
    }

    /// As [`convert`](Self::convert), with no script code: for a step that must be taken only once.
    pub(in crate::engine) fn convert_natively(&self, operand: Value, substitute: Substitute) -> Signal {
        self.conversion(operand, None, substitute)
    }

    /// Has a prelude function called before the native is. It must remove the reason for the signal.
    #[cold]
    pub fn after_prelude(&self, function: (&'static str, &'static str)) -> Signal {
        self.convert_in_prelude(Value::UNSET, function, &[], |_, _, result| Ok(result))
    }

    /// Whether [`with_part`](Self::with_part) can exchange this part of a value.
    pub(in crate::engine) fn has_part(&self, whole: Value, part: Value) -> bool {
        let whole = self.plain(whole);
        match (whole.tag() == Tag::OTHER).then(|| &self.others[whole.slot()].kind) {
            Some(Kind::Slice(parts)) => parts.iter().any(|own| own.same(part)),
            Some(Kind::Object(object)) => object.convertible_part().is_some_and(|own| own.same(part)),
            _ => false,
        }
    }

    /// A copy of a list, a tuple, a slice or a native object, with `new` in the first place of `old`.
    pub(in crate::engine) fn with_part(&mut self, whole: Value, old: Value, new: Value) -> Res<Value> {
        let exchange = |parts: &mut [Value]| {
            if let Some(part) = parts.iter_mut().find(|part| part.same(old)) {
                *part = new.marked(part.marks());
            }
        };
        let marks = self.surface(whole);
        let copy = match self.view(whole) {
            View::Slice(mut parts) => {
                exchange(&mut parts);
                self.new_slice(parts)
            }
            View::List(items) | View::Tuple(items) => {
                self.charge(items.len())?;
                let mut items = items.to_vec();
                exchange(&mut items);
                self.new_tuple(items)
            }
            View::Object(object) if let Some(copy) = object.with_part(new) => {
                self.new_other(Kind::Object(copy))
            }
            _ => Err(self.expected("a container", whole)),
        };
        Ok(copy?.marked(marks))
    }
}
