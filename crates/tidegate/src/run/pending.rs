//! Effects that are under way: on other threads, in futures, or asleep.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, OnceLock};
use std::task::Waker;
use std::time::{Duration, Instant};

use tidegate_vm::machine::{EffectError, Outcome, Ticket};

use crate::threads::cancel::earliest;
use crate::threads::{lock, own_waker, pause_until};
use crate::{Cancel, Cancellation};

/// How long the end of a run waits for a child process to be killed and cleared away.
const GRACE: Duration = Duration::from_millis(50);

/// A quick tool answers sooner than a sleeping thread can be woken, so the run waits awake for this long.
const AWAKE: Duration = Duration::from_micros(50);

#[derive(Default)]
pub(super) struct PendingEffects {
    mailbox: OnceLock<Arc<Mutex<Mailbox>>>,
    awaited: BTreeMap<Ticket, PendingEffect>,
    timers: BTreeSet<(Instant, Ticket)>,
    /// Jobs that have not returned, even if nobody waits for them. Counting those too keeps a
    /// script from tying up the host's threads by giving up on one call after another.
    busy: usize,
}

#[derive(Default)]
struct Mailbox {
    arrivals: Vec<(Ticket, Option<Outcome>)>,
    waker: Option<Waker>,
}

struct PendingEffect {
    cancel: Cancel,
    timeout: Option<(Instant, Duration)>,
    /// Whether it has something to clear away when it is cancelled.
    needs_grace: bool,
    /// Lasts as long as the flight.
    _span: tracing::Span,
}

/// A job's way of reporting back. Dropped unused, it says that the job is over and has no outcome.
pub(super) struct OutcomeSender {
    ticket: Ticket,
    mailbox: Arc<Mutex<Mailbox>>,
    outcome: Option<Outcome>,
}

impl OutcomeSender {
    pub(super) fn report(mut self, outcome: Outcome) {
        self.outcome = Some(outcome);
    }
}

impl Drop for OutcomeSender {
    fn drop(&mut self) {
        let mut mailbox = lock(&self.mailbox);
        mailbox.arrivals.push((self.ticket, self.outcome.take()));
        let waker = mailbox.waker.take();
        drop(mailbox);
        waker.into_iter().for_each(Waker::wake);
    }
}

impl PendingEffects {
    /// Registers a job. Gives it the signal to watch, and its way back.
    pub(super) fn begin(
        &mut self,
        ticket: Ticket,
        run: Cancellation,
        timeout: Option<Duration>,
        needs_grace: bool,
        span: tracing::Span,
    ) -> (Cancellation, OutcomeSender) {
        let cancel = Cancel::new();
        let due = timeout.and_then(|timeout| Some((Instant::now().checked_add(timeout)?, timeout)));
        self.awaited
            .insert(ticket, PendingEffect { cancel: cancel.clone(), timeout: due, needs_grace, _span: span });
        self.busy += 1;
        let mailbox = Arc::clone(self.mailbox.get_or_init(Arc::default));
        (run.or(cancel).within(timeout), OutcomeSender { ticket, mailbox, outcome: None })
    }

    /// A sleep too long to represent never ends.
    pub(super) fn sleep(&mut self, ticket: Ticket, duration: Duration) {
        self.timers.extend(Instant::now().checked_add(duration).map(|end| (end, ticket)));
    }

    pub(super) fn busy(&self) -> usize {
        self.busy
    }

    pub(super) fn is_awaiting(&self) -> bool {
        !self.awaited.is_empty()
    }

    /// Stops waiting for a ticket. Returns whether a job had it.
    pub(super) fn abandon(&mut self, ticket: Ticket) -> bool {
        self.timers.retain(|(_, own)| *own != ticket);
        self.awaited.remove(&ticket).map(|effect| effect.cancel.cancel()).is_some()
    }

    /// All that has come to an end since the last call.
    pub(super) fn collect(&mut self) -> Vec<(Ticket, Outcome)> {
        let mut ended = Vec::new();
        if self.busy == 0 && self.awaited.is_empty() && self.timers.is_empty() {
            return ended;
        }
        for (ticket, outcome) in
            self.mailbox.get().map(|m| std::mem::take(&mut lock(m).arrivals)).unwrap_or_default()
        {
            self.busy -= 1;
            ended.extend(outcome.and_then(|outcome| self.awaited.remove(&ticket).map(|_| (ticket, outcome))));
        }
        let now = Instant::now();
        self.awaited.retain(|ticket, effect| {
            let Some((_, timeout)) = effect.timeout.filter(|(due, _)| *due <= now) else { return true };
            effect.cancel.cancel();
            let message =
                format!("the call timed out after {timeout:?}, and may or may not have taken effect");
            ended.push((*ticket, Outcome::Failed(EffectError::new("ToolError", message))));
            false
        });
        while let Some((_, ticket)) = self.timers.first().copied().filter(|(end, _)| *end <= now) {
            self.timers.pop_first();
            ended.push((ticket, Outcome::done(())));
        }
        ended
    }

    /// Sleeps until there may be something to collect, `signal` is raised, or the run is woken.
    pub(super) async fn wait(&mut self, signal: &Cancellation) {
        if self.busy > 0 && self.mailbox.get().is_some_and(|mailbox| arrives_soon(mailbox)) {
            return;
        }
        let waker = own_waker().await;
        let _watches = signal.watch(&waker);
        if let Some(mailbox) = self.mailbox.get() {
            let mut mailbox = lock(mailbox);
            if !mailbox.arrivals.is_empty() {
                return;
            }
            mailbox.waker = Some(waker);
        }
        if !signal.is_cancelled() {
            let timeout = self.awaited.values().filter_map(|effect| effect.timeout).map(|(due, _)| due).min();
            pause_until(earliest(
                earliest(timeout, self.timers.first().map(|(end, _)| *end)),
                signal.deadline(),
            ))
            .await;
        }
    }

    /// Cancels every job, and gives their tickets.
    pub(super) async fn cancel_all(&mut self) -> Vec<Ticket> {
        self.timers.clear();
        let pending = std::mem::take(&mut self.awaited);
        pending.values().for_each(|effect| effect.cancel.cancel());
        if pending.values().any(|effect| effect.needs_grace) {
            let grace = Cancellation::default().within(Some(GRACE));
            while self.collect().is_empty() && self.busy > 0 && !grace.is_cancelled() {
                self.wait(&grace).await;
            }
        }
        pending.into_keys().collect()
    }
}

fn arrives_soon(mailbox: &Mutex<Mailbox>) -> bool {
    let began = Instant::now();
    while began.elapsed() < AWAKE {
        if !lock(mailbox).arrivals.is_empty() {
            return true;
        }
        std::thread::yield_now();
    }
    false
}
