//! Why text could not be encoded or decoded.

use alloc::boxed::Box;
use alloc::string::String;
use core::ops::Range;

use crate::engine::{ClassId, Heap, Res, Signal, Ty, Value};

pub enum Failure {
    Signal(Signal),
    Unconvertible(Box<Unconvertible>),
}

/// The contents of a `UnicodeEncodeError` or a `UnicodeDecodeError`.
pub struct Unconvertible {
    pub class: Ty,
    pub message: String,
    pub encoding: String,
    pub span: Range<usize>,
    pub reason: &'static str,
}

impl From<Signal> for Failure {
    fn from(signal: Signal) -> Self {
        Failure::Signal(signal)
    }
}

impl Failure {
    /// The signal, with a message and no attributes.
    pub fn brief(self) -> Signal {
        match self {
            Failure::Signal(signal) => signal,
            Failure::Unconvertible(details) => Signal::error(details.class, details.message),
        }
    }

    /// The signal for a failure to convert `object`.
    pub fn about(self, cx: &mut Heap, object: Value) -> Signal {
        match self {
            Failure::Signal(signal) => signal,
            Failure::Unconvertible(details) => {
                details.exception(cx, object).map_or_else(|signal| signal, Signal::raise)
            }
        }
    }
}

impl Unconvertible {
    fn exception(self, cx: &mut Heap, object: Value) -> Res<Value> {
        let message = cx.new_str(self.message)?;
        let attributes = [
            ("encoding", cx.new_str(self.encoding)?),
            ("object", object),
            ("start", Value::count(self.span.start)),
            ("end", Value::count(self.span.end)),
            ("reason", cx.new_str(self.reason)?),
        ];
        let exception = cx.new_exception(ClassId::of(self.class), &[message])?;
        for (name, value) in attributes {
            let name = cx.intern(name)?;
            cx.set_own_attribute(exception, name, value)?;
        }
        Ok(exception)
    }
}
