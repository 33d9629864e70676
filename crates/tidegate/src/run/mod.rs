//! The loop that drives a machine. Blocking runs, async runs, resumes and replays all use it.
//!
//! The script is given one outcome each time that it is blocked, in the order in which the
//! outcomes were recorded. Nothing else about timing reaches it, which is why it can be replayed.

mod admission;
mod approvals;
mod author;
pub(crate) mod bridge;
mod charges;
mod ending;
mod host;
pub(crate) mod judges;
mod launch;
mod opening;
pub(crate) mod options;
mod outcomes;
mod pending;
mod presenting;
mod printed;
mod questions;
mod recorder;
mod recording;
mod replaying;
mod requests;
pub(crate) mod review;
mod reviewing;
pub(crate) mod script;
pub(crate) mod services;
mod set_additions;
pub(crate) mod shared;
mod signal;
mod steering;
pub(crate) mod tracer;
pub(crate) mod trial;
mod upcoming;
mod variables;
mod waiting;
pub(crate) mod workspace_name;

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

pub(crate) use opening::{Audience, Invocation, Outbox, Start};
pub(crate) use questions::GivenAnswer;
pub(crate) use recording::Recording;
pub(crate) use signal::ClaimWait;
use tidegate_capability::{Limit, Limits};
use tidegate_vm::machine::{self, Interrupt, Machine, Outcome, Permit, Registry, Step, Ticket};
pub use upcoming::Upcoming;
pub(crate) use variables::Variables;
pub(crate) use waiting::Waiting;

use self::host::RunHost;
use self::pending::PendingEffects;
use crate::boundary::effects::Effects;
use crate::journal::{Position, RecordedAnswer};
use crate::report::approval::AnyApprover;
use crate::run::bridge::Bridge;
use crate::run::review::{Review, Turn};
use crate::threads::{contain_polls, give_way};
use crate::{Cancellation, Error, Failure, Question};

/// One script, or one entry of a session, from its start to its end.
pub(crate) struct Run {
    machine: Machine,
    /// Where in the journals the machine stands, while this run writes none of its own.
    position: Option<Position>,
    /// The tools that the entry at that position was told of.
    registry: Option<Arc<Registry>>,
    shown_to_author: bool,
    /// What the report will say of the session's variables.
    pub(crate) notice: Option<String>,
    /// Whether this replays a killed entry, which must end at the same place each time.
    stops_with_journal: bool,
    host: RunHost,
    limits: Limits,
    source: Arc<str>,
    effects: Option<Arc<Effects>>,
    /// Permitted, and not begun.
    queued: VecDeque<Box<Permit>>,
    pending: PendingEffects,
    /// Recorded, and not yet given to the script.
    ready: VecDeque<(Ticket, Outcome)>,
    /// Permits whose outcome is in the journal.
    spent: HashMap<Ticket, Permit>,
    /// Permits that an earlier policy gave, and that are still to be used.
    stale: Vec<Ticket>,
    /// Why writes that were staged before a resume must not be applied.
    stale_staging: Option<String>,
    /// Whether some staged writes may be a child's, which an earlier policy judged.
    has_replayed_child: bool,
    /// How many records of staged writes its journal holds.
    staged_records: usize,
    review: Option<Review>,
    /// Whether a session in this process started it.
    is_entry: bool,
    /// Held while the run is going on.
    review_turn: Option<Turn>,
    asker: Option<AnyApprover>,
    suspends: bool,
    reply: Option<GivenAnswer>,
    /// The question at which the run was suspended.
    waiting: Option<Ticket>,
    approved: Vec<Ticket>,
    /// Approvals that extend to a kind of request.
    standing: Vec<(String, RecordedAnswer)>,
    bridge: Option<Bridge>,
    outbox: Option<Outbox>,
    /// Whether the interpreter panicked, after which its state can't be trusted.
    poisoned: bool,
    activity: Activity,
}

/// What the script was last doing.
#[derive(Clone, Copy)]
enum Activity {
    NotBegun,
    Computing,
    Waiting,
}

/// Why the loop stopped.
enum Stop {
    Finished(Result<Box<machine::Completion>, Box<machine::Failure>>),
    Suspended(Box<Question>),
    /// The runtime ends the run, and the script has no say.
    Fatal(Failure),
    /// A dry replay came to the end of its journal.
    OutOfRecords,
    /// A resume or a replay gave up before it wrote anything.
    Aborted(Error),
}

impl Run {
    /// The backstop: a panic anywhere below fails this run and no other.
    async fn drive(&mut self) -> Stop {
        let stopped = contain_polls(async {
            loop {
                if let Err(stop) = self.step().await {
                    return stop;
                }
            }
        })
        .await;
        stopped.unwrap_or_else(|_| {
            // The message could quote a secret, so it goes only where the host's panic hook sent it.
            self.poisoned = true;
            Stop::Fatal(Failure::internal("the interpreter panicked"))
        })
    }

    async fn step(&mut self) -> Result<(), Stop> {
        if let Some(ticket) = self.waiting.take() {
            return self.ask(ticket).await;
        }
        let step = self.machine.run(&mut self.host);
        match self.host.halt.take() {
            Some(Stop::Fatal(Failure { limit: Some(limit), .. })) => {
                self.stop_waiting(limit);
                return Err(Stop::Fatal(Failure::exceeded(limit, &self.limits)));
            }
            Some(stop) => return Err(stop),
            None => {}
        }
        self.keep_author().map_err(|error| Stop::Fatal(Failure::unrecorded(&error.into())))?;
        // The request was refused for want of time, which the script must not take for a denial.
        if let Some(limit) = self.host.context.overran() {
            self.stop_waiting(limit);
            return Err(Stop::Fatal(Failure::exceeded(limit, &self.limits)));
        }
        match step {
            Step::Slice if self.stops_with_journal && self.host.replay_records.are_used_up() => {
                return Err(Stop::OutOfRecords);
            }
            Step::Effect(permit) => self.accept(permit),
            Step::Question(ticket) => self.ask(ticket).await?,
            Step::Abandoned(ticket) => self.abandon(ticket),
            Step::Blocked => self.unblock().await?,
            Step::Slice => {
                self.collect_outcomes();
                give_way().await;
            }
            Step::Finished(ending) => return Err(Stop::Finished(ending.map(Box::new))),
        }
        Ok(())
    }

    /// Gives the script one outcome, or ends it if its time runs out first.
    async fn unblock(&mut self) -> Result<(), Stop> {
        if let Some((ticket, kept)) = self.host.replay_records.outcomes.pop_front() {
            let outcome = self.recall(ticket, kept)?;
            return self.deliver(ticket, outcome);
        }
        self.host.go_live()?;
        loop {
            if let Some(limit) = self.host.signal.poll() {
                self.stop_waiting(limit);
                return Ok(());
            }
            self.collect_outcomes();
            self.launch_queued()?;
            if let Some((ticket, outcome)) = self.ready.pop_front() {
                return self.deliver(ticket, outcome);
            }
            self.wait(self.host.signal.current()).await;
        }
    }

    fn stop_waiting(&mut self, limit: Limit) {
        self.activity = Activity::Waiting;
        self.machine.stop(limit);
    }

    /// Sleeps until something may have happened, or `signal` is raised.
    async fn wait(&mut self, signal: Cancellation) {
        self.pending.wait(&self.host.signal.until_next_poll(signal)).await;
    }
}
