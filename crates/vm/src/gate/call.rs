//! What `call_builtin` lets through.

use alloc::{boxed::Box, format};
use core::ops::Deref;

use tidegate_capability::Capability;

use super::{Call, Prepared, catalogue::capability_of};
use crate::engine::{Signal, Ty};

/// A call whose capability is the one that the catalogue gives its builtin.
///
/// Only [`admit`] can make one, and the checkpoint takes nothing else.
pub struct Admitted(Box<Prepared>);

/// Sees every signal that leaves `call_builtin`.
///
/// A governed builtin only parses its arguments, and proposes an operation. If the catalogue lets that builtin
/// ask for the operation's capability, the proposal goes on to the checkpoint. Otherwise it is refused.
pub(crate) fn admit(builtin: &'static str, signal: Signal) -> Signal {
    admit_by(capability_of, builtin, signal)
}

fn admit_by(
    catalogue: impl Fn(&str) -> Option<Capability>,
    builtin: &'static str,
    mut signal: Signal,
) -> Signal {
    let Some(request) = signal.request_mut::<Call>() else { return signal };
    *request = match core::mem::replace(request, Call::Wait) {
        Call::Propose { mut call, waits } => {
            let ((wanted, _), entry) = (call.operation.subject(), catalogue(builtin));
            if entry != Some(wanted) {
                let listed = entry.map_or("no authority", Capability::name);
                let message = format!("{wanted} is denied: the catalogue gives {builtin}() {listed}");
                return Signal::error(Ty::PermissionError, message);
            }
            call.builtin = builtin;
            if waits { Call::Perform(Admitted(call)) } else { Call::Begin(Admitted(call)) }
        }
        other => other,
    };
    signal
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
    use crate::{
        engine::{Environment, Interpreter, native::call_builtin},
        machine::ENVIRONMENT,
    };

    /// What becomes of `remove_file("a")` if the catalogue has this entry for it.
    fn remove_file_listed_as(entry: Option<Capability>) -> String {
        static UNCHECKED: Environment = Environment { admit: |_, signal| signal, ..ENVIRONMENT };
        let cx = &mut Interpreter::new(&UNCHECKED, Limits::default(), [1, 2]).heap;
        let (path, number) =
            (cx.new_str("a").unwrap(), cx.natives().find("builtins", "remove_file").unwrap());
        let proposal = call_builtin(cx, number, &[path], &[]).err().unwrap();
        let mut signal = admit_by(|_| entry, "remove_file", proposal);
        match signal.request_mut() {
            Some(Call::Perform(call)) => format!("admitted {}", call.builtin),
            _ => format!("{signal:?}"),
        }
    }

    #[test]
    fn the_catalogue_decides_what_a_builtin_may_ask_for() {
        let listed = capability_of("remove_file");
        assert_eq!(remove_file_listed_as(listed), "admitted remove_file");
        assert_eq!(
            remove_file_listed_as(Some(Capability::FsRead)),
            "PermissionError: fs.write is denied: the catalogue gives remove_file() fs.read"
        );
        assert_eq!(
            remove_file_listed_as(capability_of("len")),
            "PermissionError: fs.write is denied: the catalogue gives remove_file() no authority"
        );
    }
}
