//! A run's deadline and cancel handles, as the interpreter polls them.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tidegate_capability::{Limit, Limits};
use tidegate_vm::machine::Interrupt;

use super::Invocation;
use crate::store::{contained, pauses};
use crate::threads::{contain, lock, pause_until};
use crate::{Cancel, Cancellation, Claim, Error, Store};

/// How often a host's `cancel_when` is asked.
const HEARTBEAT: Duration = Duration::from_millis(50);

/// It is armed anew when a run is resumed: the wait for an answer is not the script's time.
#[derive(Default)]
pub(super) struct Signal(Mutex<State>);

#[derive(Default)]
struct State {
    current: Cancellation,
    heartbeat: Option<Heartbeat>,
}

struct Heartbeat {
    check: Arc<dyn Fn() -> bool + Send + Sync>,
    due: Instant,
    handle: Cancel,
}

impl Signal {
    pub(super) fn arm(&self, invocation: Option<&Invocation>, time: Duration) {
        let check = invocation.and_then(|invocation| invocation.options.cancel_when.clone());
        let heartbeat =
            check.map(|check| Heartbeat { check, due: Instant::now() + HEARTBEAT, handle: Cancel::new() });
        let handles = [
            invocation.and_then(|invocation| invocation.options.cancel.clone()),
            invocation.and_then(|invocation| invocation.options.second_cancel.clone()),
            invocation.and_then(|invocation| Some(invocation.bridge.as_ref()?.dropped.clone())),
            heartbeat.as_ref().map(|heartbeat| heartbeat.handle.clone()),
        ];
        let current = handles.into_iter().flatten().fold(Cancellation::default(), Cancellation::or);
        *lock(&self.0) = State { current: current.within(Some(time)), heartbeat };
    }

    /// Starts the time again, and keeps the handles.
    pub(super) fn rewind(&self, time: Duration) {
        let current = &mut lock(&self.0).current;
        *current = std::mem::take(current).without_deadline().within(Some(time));
    }

    pub(super) fn current(&self) -> Cancellation {
        lock(&self.0).current.clone()
    }

    /// `signal`, raised early if this must be polled again before then.
    pub(super) fn until_next_poll(&self, signal: Cancellation) -> Cancellation {
        signal.within(lock(&self.0).heartbeat.as_ref().map(|_| HEARTBEAT))
    }
}

impl Interrupt for Signal {
    fn poll(&self) -> Option<Limit> {
        let State { current, heartbeat } = &mut *lock(&self.0);
        if let Some(heartbeat) = heartbeat.as_mut().filter(|heartbeat| Instant::now() >= heartbeat.due) {
            if contain(|| (heartbeat.check)()).unwrap_or(true) {
                heartbeat.handle.cancel();
            }
            heartbeat.due = Instant::now() + HEARTBEAT;
        }
        current.limit()
    }
}

/// How long a caller waits for a session or a run that another process holds.
pub(crate) struct ClaimWait(Signal);

impl ClaimWait {
    /// What the holder may need beyond its time limit, to begin and to write its journal.
    const GRACE: Duration = Duration::from_secs(5);

    /// As long as the holder can take if it has this caller's limits, or until this caller cancels.
    pub(crate) fn of(invocation: &Invocation, limits: &Limits) -> Self {
        let (signal, mut limits) = (Signal::default(), limits.clone());
        invocation.options.apply_limits(&mut limits);
        signal.arm(
            Some(invocation),
            [limits.approval_time.unwrap_or_default(), Self::GRACE]
                .into_iter()
                .fold(limits.time, Duration::saturating_add),
        );
        Self(signal)
    }

    /// Waits for the claim on `name`, which stands for `what`.
    pub(crate) async fn claim(
        &self,
        store: &dyn Store,
        tenant: &str,
        name: &str,
        what: &str,
    ) -> Result<Claim, Error> {
        for pause in pauses() {
            if let Some(claim) = contained(|| store.claim(tenant, name))? {
                return Ok(claim);
            }
            match self.0.poll() {
                None => pause_until(Some(Instant::now() + pause)).await,
                Some(Limit::Cancelled) => return Err(Error::Cancelled),
                Some(_) => break,
            }
        }
        Err(Error::Busy(format!("{what} is in use by another caller; nothing was run, so try again later")))
    }
}
