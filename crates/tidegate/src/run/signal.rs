//! A run's deadline and cancel handles, as the interpreter polls them.

use std::sync::Mutex;
use std::time::Duration;

use tidegate_capability::Limit;
use tidegate_vm::machine::Interrupt;

use crate::threads::lock;
use crate::{Cancel, Cancellation};

/// It is set anew when a run is resumed: the wait for an answer is not the script's time.
#[derive(Default)]
pub(super) struct Signal(Mutex<Cancellation>);

impl Signal {
    pub(super) fn arm(&self, handles: impl IntoIterator<Item = Cancel>, time: Duration) {
        *lock(&self.0) =
            handles.into_iter().fold(Cancellation::default(), Cancellation::or).within(Some(time));
    }

    /// Starts the time again, and keeps the handles.
    pub(super) fn rewind(&self, time: Duration) {
        let mut current = lock(&self.0);
        *current = std::mem::take(&mut *current).without_deadline().within(Some(time));
    }

    pub(super) fn current(&self) -> Cancellation {
        lock(&self.0).clone()
    }
}

impl Interrupt for Signal {
    fn poll(&self) -> Option<Limit> {
        let current = lock(&self.0);
        current.is_cancelled().then(|| if current.was_withdrawn() { Limit::Cancelled } else { Limit::Time })
    }
}
