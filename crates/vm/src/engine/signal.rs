//! The ways in which an operation can end without a value.

use alloc::{boxed::Box, string::String, vec::Vec};
use core::any::Any;

use smallvec::SmallVec;
use tidegate_capability::Limit;

use super::{
    Resumption, Sym, Ty, Value,
    heap::{Need, Place},
    interpreter::BuiltinCall,
};

/// A result, or a [`Signal`] for the interpreter. Pass signals on with `?`: not all of them are errors.
pub type Res<T> = Result<T, Signal>;

/// An exception, a limit, or something that only the interpreter can do. It is the size of a pointer.
pub struct Signal(pub(super) Box<Fault>);

/// What a native asks of whoever runs the interpreter. The engine does not look inside.
pub type Request = Box<dyn Any + Send>;

pub(super) enum Fault {
    Error(Ty, String),
    /// A message, and advice that shows only if the exception is not caught.
    Advised(Ty, String, String),
    ErrorWith(Ty, Vec<Value>),
    Raise(Value),
    Limit(Limit),
    /// Collect garbage, then try the instruction again.
    Collect,
    /// Run this prelude module, then try the instruction again.
    Load(usize),
    /// Plain code has met something that takes script code, and has changed nothing.
    NeedsScript(Need),
    /// Finish the instruction with a task for this builtin.
    Task(BuiltinCall),
    /// Finish the instruction with this call.
    TailCall(Invocation),
    /// Finish the instruction by raising what this call returns.
    RaiseFrom(Invocation),
    /// An exception has left a call that a task made, and goes on from the task's instruction.
    Unwind(Value),
    /// Finish the instruction with a step of a generator.
    Resume(Value, Resumption),
    /// Finish the instruction with the exception being handled, or `None`.
    Handled,
    /// Finish the instruction with this method's result for this object, once that is checked.
    Expect(Expected, Value, Value),
    /// Get what an adaptor wants, then try the instruction again.
    Wait,
    Request(Request),
}

/// What a special method has to return.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Expected {
    Length,
    Text,
    Iterator,
    /// An iterator, which is then made into one that a loop can step.
    Steppable,
}

/// A call for the interpreter to make.
pub(super) struct Invocation {
    pub callee: Callee,
    pub arguments: SmallVec<[Value; 3]>,
    pub keywords: Vec<(Sym, Value)>,
}

#[derive(Clone, Copy)]
pub(super) enum Callee {
    Value(Value),
    Prelude(&'static str, &'static str),
}

impl From<Value> for Callee {
    fn from(callee: Value) -> Self {
        Self::Value(callee)
    }
}

impl Signal {
    #[cold]
    #[inline(never)]
    pub(super) fn new(fault: Fault) -> Self {
        Self(Box::new(fault))
    }

    /// An exception of a builtin class, with a message.
    #[cold]
    pub fn error(class: Ty, message: impl Into<String>) -> Self {
        Self::new(Fault::Error(class, message.into()))
    }

    /// An exception with CPython's message, which a script may print, and advice for whoever mends the script.
    #[cold]
    pub fn advised(class: Ty, message: String, advice: String) -> Self {
        Self::new(if advice.is_empty() {
            Fault::Error(class, message)
        } else {
            Fault::Advised(class, message, advice)
        })
    }

    /// An exception of a builtin class, with these `args`.
    #[cold]
    pub fn error_with(class: Ty, arguments: &[Value]) -> Self {
        Self::new(Fault::ErrorWith(class, arguments.into()))
    }

    #[cold]
    pub fn type_error(message: impl Into<String>) -> Self {
        Self::error(Ty::TypeError, message)
    }

    #[cold]
    pub fn value_error(message: impl Into<String>) -> Self {
        Self::error(Ty::ValueError, message)
    }

    /// Raises an exception object that already exists.
    #[cold]
    pub fn raise(exception: Value) -> Self {
        Self::new(Fault::Raise(exception))
    }

    /// Ends the run. No script can catch this.
    #[cold]
    pub fn limit(limit: Limit) -> Self {
        Self::new(Fault::Limit(limit))
    }

    /// Ends a native with the exception that its callers are handling, or `None`.
    pub fn handled_exception() -> Self {
        Self::new(Fault::Handled)
    }

    /// Ends a native with a step of a generator or a coroutine.
    pub fn resume(generator: Value, how: Resumption) -> Self {
        Self::new(Fault::Resume(generator, how))
    }

    /// Pauses the run with [`Exit::Request`](super::Exit::Request).
    pub(crate) fn request(call: impl Any + Send) -> Self {
        Self(Box::new(Fault::Request(Box::new(call))))
    }

    /// The request, if this is one of that type.
    pub(crate) fn request_mut<T: Any>(&mut self) -> Option<&mut T> {
        if let Fault::Request(request) = &mut *self.0 { request.downcast_mut() } else { None }
    }

    /// Whether the operation stopped because it needs script code to run, as for a script's `__lt__`.
    pub fn needs_script(&self) -> bool {
        matches!(*self.0, Fault::NeedsScript(_))
    }

    /// Whether the instruction will simply be tried again.
    pub fn is_retried(&self) -> bool {
        matches!(*self.0, Fault::Collect | Fault::Load(_))
    }

    /// For work that can't be done again: a wish for a collection ends the run.
    pub(super) fn without_retry(self) -> Self {
        if matches!(*self.0, Fault::Collect) { Self::limit(Limit::Memory) } else { self }
    }

    /// Whether a builtin that gave this can only be finished by an instruction that calls it.
    pub(super) fn wants_instruction(&self) -> bool {
        use Fault::*;
        matches!(*self.0, Task(_) | TailCall(_) | Resume(..) | Handled | Expect(..) | Wait | Request(_))
    }

    pub(super) fn need(need: Need) -> Self {
        Self::new(Fault::NeedsScript(need))
    }

    /// Leaves a native's work to its task. The native must have changed nothing, or nothing that it would
    /// harm to do again.
    pub fn needs_task() -> Self {
        Self::need(Need::Task)
    }

    /// Makes any need for script code a need for a task, where a conversion or a tail call would be wrong.
    #[must_use]
    pub fn for_task(mut self) -> Self {
        if let Fault::NeedsScript(need) = &mut *self.0 {
            *need = Need::Task;
        }
        self
    }

    /// Says that what is to be converted is an item of this argument, a list or a tuple.
    #[must_use]
    pub fn within(self, sequence: Value) -> Self {
        self.placed(Place::Within(sequence))
    }

    /// Says that what is to be converted is this keyword argument, though another may be the same object.
    #[must_use]
    pub fn in_keyword(self, name: &'static str) -> Self {
        self.placed(Place::Keyword(name))
    }

    /// Says that what is to be converted is the last such argument, though an earlier one may be the same object.
    #[must_use]
    pub fn in_last(self) -> Self {
        self.placed(Place::Last)
    }

    fn placed(mut self, place: Place) -> Self {
        if let Fault::NeedsScript(Need::Conversion(conversion)) = &mut *self.0 {
            conversion.place = place;
        }
        self
    }

    /// Whether this is a new exception of the builtin `class`, or of one below it.
    pub fn is(&self, class: Ty) -> bool {
        matches!(*self.0, Fault::Error(ty, _) | Fault::Advised(ty, ..) | Fault::ErrorWith(ty, _) if ty.is_a(class))
    }

    /// The limit that ends the run, if that is what this is.
    pub fn as_limit(&self) -> Option<Limit> {
        match *self.0 {
            Fault::Limit(limit) => Some(limit),
            Fault::Collect => Some(Limit::Memory),
            _ => None,
        }
    }
}

impl core::fmt::Debug for Signal {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        match &*self.0 {
            Fault::Error(class, message) => write!(f, "{}: {message}", class.name()),
            Fault::Limit(limit) => write!(f, "{limit:?}"),
            _ => f.write_str("Signal"),
        }
    }
}
