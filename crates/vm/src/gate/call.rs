//! The chokepoint.

use alloc::{boxed::Box, format};
use core::ops::Deref;

use tidegate_capability::Capability;

use super::{Call, Prepared, catalogue::CAPABILITY_BY_NUMBER};
use crate::{
    builtins::NATIVES,
    engine::{BuiltinCall, Heap, Res, Signal, Sym, Ty, Value},
};

/// What running a native takes. Only [`call_builtin`] can make one, so nothing else can run a native.
pub(crate) struct Key(());

/// A call whose capability is the one that the catalogue gives its builtin.
///
/// Only [`call_builtin`] can make one, and the checkpoint takes nothing else.
pub struct Admitted(Box<Prepared>);

/// Calls the builtin with this number: the only way into a native, methods and operators included.
///
/// Whatever the native reads adds its labels to the result, and to each object that it changes. A governed
/// builtin only parses its arguments here, and proposes an operation. If the catalogue lets that builtin
/// ask for the operation's capability, the proposal goes on to the checkpoint. Otherwise it is refused.
#[inline(always)]
pub(crate) fn call_builtin(
    cx: &mut Heap,
    number: usize,
    values: &[Value],
    keywords: &[(Sym, Value)],
) -> Res<Value> {
    call_as(cx, number, &CAPABILITY_BY_NUMBER[number], values, keywords)
}

#[inline(always)]
fn call_as(
    cx: &mut Heap,
    number: usize,
    entry: &Option<Capability>,
    values: &[Value],
    keywords: &[(Sym, Value)],
) -> Res<Value> {
    let (native, cause) = (&NATIVES[number], cx.cause());
    let result = native.run(Key(()), cx, values, keywords).map_err(|signal| {
        admit(native.name, *entry, BuiltinCall::postpone(Key(()), (number, cause), values, keywords, signal))
    });
    cx.conclude(result)
}

/// Holds a proposal to its builtin's entry in the catalogue. Any other signal passes as it is.
#[inline(never)]
fn admit(builtin: &'static str, entry: Option<Capability>, signal: Signal) -> Signal {
    signal.map_request(|call| {
        let Call::Propose { mut call, waits } = call else { return Ok(call) };
        let (wanted, _) = call.operation.subject();
        if entry != Some(wanted) {
            let listed = entry.map_or("no authority", Capability::name);
            let message = format!("{wanted} is denied: the catalogue gives {builtin}() {listed}");
            return Err(Signal::error(Ty::PermissionError, message));
        }
        call.builtin = builtin;
        Ok(if waits { Call::Perform(Admitted(call)) } else { Call::Begin(Admitted(call)) })
    })
}

impl Admitted {
    pub(crate) fn set_line(&mut self, line: u32) {
        self.0.line = line;
    }

    pub(crate) fn set_deferred(&mut self, number: u64) {
        self.0.deferred = Some(number);
    }

    pub(super) fn into_prepared(self) -> Prepared {
        *self.0
    }
}

impl Deref for Admitted {
    type Target = Prepared;

    fn deref(&self) -> &Prepared {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use alloc::string::String;

    use tidegate_capability::Limits;

    use super::*;
    use crate::{engine::Interpreter, gate::catalogue::position};

    /// What becomes of `remove_file("a")` if the catalogue has this entry for it.
    fn remove_file_listed_as(entry: Option<Capability>) -> String {
        let cx = &mut Interpreter::new(Limits::default(), [1, 2]).heap;
        let path = cx.new_str("a").unwrap();
        let signal = call_as(cx, position("remove_file"), &entry, &[path], &[]).err().unwrap();
        let signal = signal.map_request(|call| match call {
            Call::Perform(call) => Err(Signal::value_error(format!("admitted {}", call.builtin))),
            other => Ok(other),
        });
        format!("{signal:?}")
    }

    #[test]
    fn the_catalogue_decides_what_a_builtin_may_ask_for() {
        let listed = CAPABILITY_BY_NUMBER[position("remove_file")];
        assert_eq!(remove_file_listed_as(listed), "ValueError: admitted remove_file");
        assert_eq!(
            remove_file_listed_as(Some(Capability::FsRead)),
            "PermissionError: fs.write is denied: the catalogue gives remove_file() fs.read"
        );
        assert_eq!(
            remove_file_listed_as(CAPABILITY_BY_NUMBER[position("len")]),
            "PermissionError: fs.write is denied: the catalogue gives remove_file() no authority"
        );
    }
}
