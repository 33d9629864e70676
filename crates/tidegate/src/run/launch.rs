//! From a permit to its effect: the intent, and then the right place to perform it.

use std::sync::Arc;

use tidegate_capability::{Capability, Operation, Verdict};
use tidegate_vm::machine::{Attachment, EffectError, Outcome, Permit};

use super::admission::admission_of;
use super::outcomes::Secrets;
use super::replaying::Phase;
use super::requests::{describe, unrecorded};
use super::{Run, Stop};
use crate::boundary::effects::Effects;
use crate::boundary::scan::excerpt::clip;
use crate::run::bridge::supervise;
use crate::run::services::{self, Surroundings};
use crate::threads::{BoxFuture, block_on, contain, lock};
use crate::tools::convert::Bounds;
use crate::tools::schema::Schema;
use crate::tools::{Admission, Handler, ToolResult};
use crate::{Cancellation, EventKind, Failure, Responder, Tool, ToolCall};

/// As much of a tool's error as a script gets.
const LONGEST_ERROR: usize = 256 << 10;

/// Where an effect is performed.
enum Place {
    /// On the run's thread: files, memory, the environment, the clock and entropy.
    Here,
    /// On a pooled thread: the network and child processes.
    Away,
    Host(Arc<Tool>, Admission),
}

impl Run {
    /// Takes a permit from the machine. Nothing is begun until the script is blocked.
    pub(super) fn accept(&mut self, mut permit: Box<Permit>) {
        let ticket = permit.ticket();
        if !self.host.replay_records.outcomes.is_empty() && self.host.replay_records.claim_outcome(ticket) {
            if matches!(self.host.phase, Phase::CatchingUp(_))
                && self.adds_to_staged(&permit)
                && let Some(why) = self.objection_now(&mut permit)
            {
                let what = describe(&permit.request(self.machine.labels()));
                self.stale_staging.get_or_insert(format!("the policy no longer allows {what}: {why}"));
            }
            self.has_replayed_child |= matches!(permit.operation(), Operation::Subprocess(_));
            self.spent.insert(ticket, *permit);
        } else if let Operation::Sleep(duration) = permit.operation() {
            match (self.host.phase == Phase::Live).then(|| self.host.charge(&permit)) {
                Some(Err(refusal)) => self.settle(ticket, *refusal, Secrets::Store),
                _ => self.pending.sleep(ticket, *duration),
            }
        } else {
            if self.host.phase != Phase::Live {
                self.stale.push(ticket);
            }
            self.host.context.spending.reserve(ticket.0);
            self.queued.push_back(permit);
        }
    }

    /// Begins queued effects in order. Results that the script hasn't taken count against the
    /// overlap too, so that they can't pile up.
    pub(super) fn launch_queued(&mut self) -> Result<(), Stop> {
        self.check_for_unknown_outcomes()?;
        while self.pending.busy() + self.ready.len() < self.limits.concurrency.max(1)
            && let Some(permit) = self.queued.pop_front()
        {
            let (ticket, secrets) = (permit.ticket(), Secrets::of(permit.operation()));
            if let Some(outcome) = self.launch(permit) {
                self.settle(ticket, outcome, secrets);
                // The deadline is looked at between one inline effect and the next.
                break;
            }
        }
        Ok(())
    }

    fn check_for_unknown_outcomes(&mut self) -> Result<(), Stop> {
        if self.host.replay_records.unknown.is_empty() {
            return Ok(());
        }
        let unknown =
            self.queued.iter().filter(|permit| self.host.replay_records.unknown.contains(&permit.ticket()));
        let requests: Vec<_> = unknown.map(|permit| permit.request(self.machine.labels())).collect();
        let Some(first) = requests.first() else { return Ok(()) };
        let all: Vec<_> = requests.iter().map(describe).collect();
        let message = format!(
            "the outcome of {} is unknown: the run was interrupted after it began, and it is never \
             tried again. Check whether it took effect, and start a new run",
            all.join(" and of ")
        );
        Err(Stop::Fatal(Failure { line: Some(first.line()), ..Failure::new("OutcomeUnknown", message) }))
    }

    /// Gives the outcome, unless the effect is now in flight.
    fn launch(&mut self, mut permit: Box<Permit>) -> Option<Outcome> {
        let place = match (self.host.shared.toolbox.find(permit.operation()), permit.operation()) {
            (Some(tool), _) => match admission_of(&mut permit) {
                Ok(admission) => Place::Host(Arc::clone(tool), admission),
                Err(error) => return Some(Outcome::Failed(error)),
            },
            (None, Operation::Http(_) | Operation::Subprocess(_)) => Place::Away,
            (None, _) => Place::Here,
        };
        if let Err(outcome) = self.clear_for_launch(&mut permit, &place) {
            self.host.context.spending.release(permit.ticket().0);
            return Some(*outcome);
        }
        let span = tracing::info_span!(target: "tidegate", "effect", call = permit.ticket().0, builtin = permit.builtin());
        match place {
            Place::Here => Some(span.in_scope(|| self.perform_here(*permit))),
            Place::Away => self.perform_away(*permit, span),
            Place::Host(tool, admission) => self.call(tool, admission, *permit, span),
        }
    }

    /// The last checks, and the intent, which is on the disk before anything changes.
    fn clear_for_launch(&mut self, permit: &mut Permit, place: &Place) -> Result<(), Box<Outcome>> {
        if self.stale.contains(&permit.ticket())
            && let Some(why) = self.objection_now(permit)
        {
            return Err(Box::new(Outcome::Refused(format!("the policy no longer allows it: {why}"))));
        }
        self.host.charge(permit)?;
        if !self.host.recorder.is_watched() {
            return Ok(());
        }
        let mutating = self.changes_the_world(permit);
        if mutating || !matches!(place, Place::Here) {
            let what = describe(&permit.request(self.machine.labels()));
            self.host
                .recorder
                .emit(EventKind::Attempted { call: permit.ticket().0, what, mutating }, || None);
        }
        Ok(self
            .host
            .recorder
            .flush_for_effect(mutating)
            .map_err(|error| Outcome::Refused(unrecorded(&error)))?)
    }

    /// Why today's policy would not give a permit that an earlier one gave.
    fn objection_now(&self, permit: &mut Permit) -> Option<String> {
        let now = permit.judge_again(self.host.context.layers(), self.machine.labels())?;
        let unapproved = now.verdict == Verdict::Ask && !self.approved.contains(&permit.ticket());
        (now.verdict == Verdict::Deny || unapproved).then(|| now.reason.unwrap_or_default())
    }

    fn is_staged(&mut self, permit: &Permit) -> bool {
        permit.operation().subject().0 == Capability::FsWrite && self.effects().stages_writes()
    }

    fn adds_to_staged(&mut self, permit: &Permit) -> bool {
        let is_child = matches!(permit.operation(), Operation::Subprocess(_));
        self.is_staged(permit) || is_child && self.effects().stages_writes()
    }

    /// A staged write exists only once its outcome is recorded, so it can safely be tried again.
    fn changes_the_world(&mut self, permit: &Permit) -> bool {
        permit.is_mutating()
            && !self.is_staged(permit)
            && !matches!(permit.operation(), Operation::OpenForWrite { .. })
    }

    pub(super) fn effects(&mut self) -> Arc<Effects> {
        Arc::clone(self.effects.get_or_insert_with(|| Arc::new(self.host.shared.boundary.begin())))
    }

    fn surroundings(&mut self, permit: &Permit, cancellation: Cancellation) -> Surroundings {
        let effects = self.effects();
        Surroundings::at_rest(&self.host.shared, &self.host.run, &effects, &self.limits)
            .within(&self.host.context)
            .resting_on(self.host.recorder.fence())
            .around(permit, self.machine.labels(), cancellation)
    }

    pub(super) fn perform_here(&mut self, permit: Permit) -> Outcome {
        if let Some(outcome) = services::ambient(&self.host.shared, permit.operation()) {
            return outcome;
        }
        let surroundings = self.surroundings(&permit, self.host.signal.current());
        services::perform(permit, &self.effects(), &surroundings)
    }

    fn perform_away(&mut self, permit: Permit, span: tracing::Span) -> Option<Outcome> {
        let ticket = permit.ticket();
        let has_child = matches!(permit.operation(), Operation::Subprocess(_));
        let (signal, sender) = self.pending.begin(ticket, self.host.signal.current(), None, has_child, span);
        let (surroundings, effects) = (self.surroundings(&permit, signal.clone()), self.effects());
        let spawned = self.host.shared.pool.spawn(move || {
            let outcome = contain(|| services::perform(permit, &effects, &surroundings));
            // The run's own thread must be the last to hold them, or the process could end before their clean-up.
            drop(effects);
            if !signal.is_cancelled() {
                sender.report(outcome.unwrap_or_else(|_| failure("OSError", "the effect panicked".into())));
            }
        });
        let problem = spawned.err()?;
        self.pending.abandon(ticket);
        Some(failure("OSError", problem))
    }

    fn call(
        &mut self,
        tool: Arc<Tool>,
        admission: Admission,
        permit: Permit,
        span: tracing::Span,
    ) -> Option<Outcome> {
        let Admission { built, wanted } = admission;
        let (ticket, run) = (permit.ticket(), self.host.signal.current());
        let timeout = tool.timeout.into_iter().chain(self.limits.tool_time).min();
        if let (Handler::Blocking(function), true) = (&tool.handler, tool.inline) {
            let call = self.tool_call(permit, built, run.clone().within(timeout));
            return Some(outcome_of(
                &tool,
                span.in_scope(|| contain(|| function(call))),
                wanted.as_ref(),
                &run,
            ));
        }
        let (signal, sender) = self.pending.begin(ticket, run, timeout, false, span.clone());
        let call = self.tool_call(permit, built, signal.clone());
        let (handler, far_signal) = (tool.handler.clone(), signal.clone());
        let finish = move |reply| {
            // What a tool returns once it has been told to stop is not its result.
            if !far_signal.is_cancelled() {
                sender.report(outcome_of(&tool, reply, wanted.as_ref(), &far_signal));
            }
        };
        let spawned = match handler {
            Handler::Blocking(function) => {
                self.host.shared.pool.spawn(move || finish(span.in_scope(|| contain(|| function(call)))))
            }
            Handler::Async(function) => self.spawn_future(Box::pin(async move {
                let calling = tracing::Instrument::instrument(async move { function(call).await }, span);
                if let Some(reply) = supervise(Box::pin(calling), signal).await {
                    finish(reply);
                }
            })),
            Handler::Polled => match &self.outbox {
                Some(outbox) => {
                    let responder = Responder::new(call.bounds, move |reply| finish(Ok(reply)));
                    lock(outbox).push_back((call, responder));
                    Ok(())
                }
                None => Err("this tool is served only to a run that the host polls".to_owned()),
            },
            Handler::Deferred(function) => {
                let responder = Responder::new(call.bounds, move |reply| finish(Ok(reply)));
                contain(|| function(call, responder)).map_err(|_| "the tool panicked".to_owned())
            }
        };
        let problem = spawned.err()?;
        self.pending.abandon(ticket);
        Some(failure("ToolError", problem))
    }

    pub(super) fn spawn_future(&self, future: BoxFuture<()>) -> Result<(), String> {
        match &self.bridge {
            Some(bridge) => bridge.spawn(future),
            None => self.host.shared.pool.spawn(move || block_on(future))?,
        }
        Ok(())
    }

    fn tool_call(&self, permit: Permit, built: Attachment, cancellation: Cancellation) -> ToolCall {
        let (name, arguments, answer_schema) = match permit.into_operation() {
            Operation::Agent { name, payload, schema } => (name, payload, schema),
            Operation::Tool { name, arguments } | Operation::Syscall { name, payload: arguments } => {
                (name, arguments, None)
            }
            _ => Default::default(),
        };
        let (run, bounds) = (Arc::clone(&self.host.run), Bounds::of(&self.limits));
        ToolCall { name, arguments, answer_schema, cancellation, run, bounds, built }
    }
}

fn outcome_of(
    tool: &Tool,
    reply: Result<ToolResult, String>,
    wanted: Option<&Schema>,
    signal: &Cancellation,
) -> Outcome {
    match reply.and_then(|reply| contain(|| tool.conclude(reply?, wanted, signal))) {
        Ok(Ok(result)) => Outcome::Done(result),
        Ok(Err(error)) => match error.limit() {
            Some(limit) => Outcome::Limit(limit),
            None => failure("ToolError", clip(error.message(), &mut { LONGEST_ERROR })),
        },
        // A panic's message is for the host's developers, and could hold anything.
        Err(_) => failure("ToolError", format!("{} failed unexpectedly: it panicked", tool.spec.name)),
    }
}

fn failure(class: &str, message: String) -> Outcome {
    Outcome::Failed(EffectError::new(class, message))
}
