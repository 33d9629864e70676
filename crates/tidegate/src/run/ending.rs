//! From the loop's stop to a report.

use std::sync::Arc;

use tidegate_capability::Limit;
use tidegate_vm::machine::{self, FailureKind};

use super::host::RunHost;
use super::replaying::Phase;
use super::{Activity, Run, Stop};
use crate::boundary::effects::{Effects, StageError};
use crate::journal::ReplayRecord;
use crate::report::{Ending, ReportParts};
use crate::run::services::{BREACH, Surroundings, apply_staged, child_source};
use crate::threads::contain;
use crate::{Error, EventKind, Failure, Report, Staged, Status};

impl Run {
    /// Ends a live run: stops what is in flight, applies staged writes, and closes the journal.
    pub(super) async fn conclude(&mut self, stop: Stop) -> Report {
        let mut ending = ending_of(stop);
        if !ending.value_for_model.iter().chain([&ending.value]).all(|value| self.can_journal(value.data())) {
            ending = Ending::failed(Failure::exceeded(Limit::Memory, &self.limits));
        }
        self.keep_author_of(&mut ending);
        ending.notice.clone_from(&self.notice);
        let suspended = ending.status == Status::Suspended;
        if !suspended {
            if !self.poisoned {
                self.collect_outcomes();
            }
            self.pending.cancel_all().await.into_iter().for_each(|ticket| self.note_abandoned(ticket));
        }
        // A child that was abandoned at the last moment may have staged its writes.
        self.keep_staged();
        ending.staged = self.settle_staged(&mut ending);
        // It names a path, which a child or a tool's text may have chosen.
        if ending.error.as_ref().is_some_and(|error| error.kind == "StagingError" && error.line.is_none()) {
            ending.sources = self.untrusted_sources();
            self.keep_author_of(&mut ending);
        }
        self.withhold_own_error(&mut ending);
        (ending.output, ending.stderr) = match suspended {
            true => (self.host.printed.output.clone(), self.host.printed.stderr.clone()),
            false => {
                (std::mem::take(&mut self.host.printed.output), std::mem::take(&mut self.host.printed.stderr))
            }
        };
        if self.host.recorder.is_watched() {
            self.close_journal(&mut ending);
        }
        self.leave_review();
        self.report(ending)
    }

    /// Ends a resumed run, unless it never caught up with its journal.
    pub(super) async fn conclude_resumed(&mut self, stop: Stop) -> Result<Report, Error> {
        if let Stop::Aborted(error) = stop {
            self.host.recorder.writer.iter_mut().for_each(|writer| writer.release());
            return Err(error);
        }
        // Cancelled, or with its answer unused, it has not caught up, and must stay resumable.
        if self.host.phase != Phase::Live
            && (self.reply.is_some() || self.host.signal.current().was_withdrawn())
        {
            let why = ending_of(stop).error.map_or_else(|| "it completed".to_owned(), |error| error.message);
            let why = format!("it ended before it caught up with its journal: {why}");
            return Err(Error::Diverged { run: self.host.run.id.clone(), why });
        }
        match self.host.go_live() {
            Err(Stop::Aborted(error)) => Err(error),
            _ => Ok(self.conclude(stop).await),
        }
    }

    /// Holds a dry replay against what was recorded, and gives the ending to report.
    pub(super) fn compare(
        &mut self,
        stop: Stop,
        recorded: Option<Ending>,
        cut_short: bool,
    ) -> Result<Ending, Error> {
        let (finished, run) = (matches!(stop, Stop::Finished(_)), self.host.run.id.clone());
        let limit = match &stop {
            Stop::Finished(Err(failure)) => Failure::of(machine::Failure::clone(failure)).limit,
            _ => None,
        };
        for stop in [Some(stop), self.host.go_live().err()] {
            if let Some(Stop::Aborted(error)) = stop {
                return Err(error);
            }
        }
        let Some(recorded) = recorded else {
            if self.stops_with_journal && limit == Some(Limit::Time) {
                return Err(Error::Diverged { run, why: "it ran out of time".into() });
            }
            let (output, stderr) = (self.host.printed.output.clone(), self.host.printed.stderr.clone());
            return Ok(Ending { output, stderr, ..Ending::failed(Failure::interrupted()) });
        };
        // The store stopped it, and what it had printed was dropped. A replay meets no such fault.
        if recorded.error.as_ref().is_some_and(Failure::is_unrecorded) && limit != Some(Limit::Time) {
            return Ok(recorded);
        }
        let comparable = !cut_short && (finished || recorded.status == Status::Suspended);
        if comparable && recorded.output.text() != self.host.printed.output.text() {
            return Err(Error::Diverged { run, why: "it printed something else".into() });
        }
        // Variables that a limit left half made must not pass for the whole.
        let recorded_limit = recorded.error.as_ref().and_then(|error| error.limit);
        let expected = if cut_short { limit != Some(Limit::Time) } else { limit == recorded_limit };
        if finished && !expected {
            let why = match limit {
                Some(limit) => format!("this time it met the limit `{}`", limit.name()),
                None => "this time it met no limit".to_owned(),
            };
            return Err(Error::Diverged { run, why });
        }
        Ok(recorded)
    }

    fn settle_staged(&mut self, ending: &mut Ending) -> Option<Staged> {
        let effects = self.effects.clone()?;
        let paths = Some(effects.staged_paths()).filter(|paths| !paths.is_empty())?;
        let mut reason = format!("the run ended as {}", ending.status);
        let is_reviewed = self.review.is_some() || self.host.shared.boundary.reviews_writes();
        if ending.status == Status::Completed && is_reviewed {
            "they await review".clone_into(&mut reason);
            reason.extend(self.stale_staging.take().map(|why| format!(", and {why}")));
        } else if ending.status == Status::Completed {
            match self.apply(&effects) {
                Ok(changed) => {
                    self.host.recorder.emit(EventKind::Applied { paths: changed }, || None);
                    return Some(Staged { paths, applied: true, reason: None });
                }
                Err((problem, None)) => {
                    (ending.status, ending.error) =
                        (Status::Failed, Some(Failure::new("StagingError", &problem)));
                    reason = problem;
                }
                Err((problem, Some(limit))) => {
                    (ending.status, ending.error) =
                        (Status::Limit, Some(Failure::exceeded(limit, &self.limits)));
                    self.activity = Activity::Waiting;
                    reason = problem;
                }
            }
        }
        let is_held_by_session = self.review.is_some() && self.is_entry;
        if !self.host.shared.keeps_journals && ending.status != Status::Suspended && !is_held_by_session {
            reason += "; with no state folder or store to keep them in, they are lost";
        }
        Some(Staged { paths, applied: false, reason: Some(reason) })
    }

    /// Gives the paths that changed, or else why not, and the limit if one was the cause.
    fn apply(&mut self, effects: &Effects) -> Result<Vec<String>, (String, Option<Limit>)> {
        let allowed = self.stale_staging.take().map_or(Ok(()), Err);
        let synced = allowed.and_then(|()| self.host.recorder.flush(true).map_err(|error| error.to_string()));
        let around = Surroundings::at_rest(&self.host.shared, &self.host.run, effects, &self.limits)
            .until(self.host.signal.current())
            .resting_on(self.host.recorder.fence());
        if self.has_replayed_child && effects.stages_denied_file(&around) {
            return Err(("the policy no longer allows a write that a child process made".to_owned(), None));
        }
        let applied = synced.and_then(|()| contain(|| apply_staged(effects, &around)));
        applied.map_err(|problem| (problem, None))?.map_err(|error| match error {
            StageError::Stopped { limit, .. } => (error.to_string(), Some(limit)),
            _ => (error.to_string(), None),
        })
    }

    fn close_journal(&mut self, ending: &mut Ending) {
        let event = match &ending.question {
            Some(question) => EventKind::Suspended {
                question: Box::new(question.clone()),
                approval_ttl_ms: self.approval_ttl_ms(),
            },
            None => EventKind::Ended { status: ending.status, error: ending.error.clone() },
        };
        let fuel = match self.activity {
            Activity::NotBegun => None,
            // The deadline was noticed at the last charge, so a replay must not be able to pay that.
            Activity::Computing => Some(self.machine.fuel_used().saturating_sub(1)),
            Activity::Waiting => Some(self.machine.fuel_used()),
        };
        let RunHost { run, recorder, requests, printed, .. } = &mut self.host;
        let parts = (run.key.is_some() || run.session.is_some())
            .then(|| ReportParts { requests: requests.records.clone(), shown: printed.shown.clone() });
        recorder.emit(event, || Some(ReplayRecord::Ending { ending: Box::new(ending.clone()), fuel, parts }));
        let written = recorder.flush(ending.question.is_some() || ending.staged.is_some());
        recorder.writer.iter_mut().for_each(|writer| writer.release());
        // A run that failed anyway keeps its own error, which is often the denial that this caused.
        if let (Err(error), None) = (written, &ending.error) {
            (ending.status, ending.question) = (Status::Failed, None);
            ending.error = Some(Failure::unrecorded(&error.into()));
        }
    }

    pub(super) fn report(&mut self, ending: Ending) -> Report {
        let host = &mut self.host;
        let (requests, shown) = match ending.status {
            Status::Suspended => (host.requests.records.clone(), host.printed.shown.clone()),
            _ => (std::mem::take(&mut host.requests.records), std::mem::take(&mut host.printed.shown)),
        };
        let (parts, unprotected) =
            (ReportParts { requests, shown }, host.unprotected(host.shared.unprotected.clone()));
        Report::new(Arc::clone(&host.run), ending, parts, unprotected)
    }
}

fn ending_of(stop: Stop) -> Ending {
    match stop {
        Stop::Finished(Ok(completion)) => {
            let machine::Completion { value, repr, for_model } = *completion;
            Ending {
                sources: value.provenance(),
                value,
                value_for_model: for_model,
                repr,
                ..Ending::default()
            }
        }
        Stop::Finished(Err(mut failure)) => {
            let (denied, sources) =
                (matches!(failure.kind, FailureKind::Denied(_)), std::mem::take(&mut failure.labels));
            let error_for_model = Failure::for_model(&mut failure);
            let ending = Ending { sources, error_for_model, ..Ending::failed(Failure::of(*failure)) };
            if denied { Ending { status: Status::Denied, ..ending } } else { ending }
        }
        Stop::Suspended(question) => {
            Ending { status: Status::Suspended, question: Some(*question), ..Ending::default() }
        }
        // It quotes a name that the child chose.
        Stop::Fatal(error) if error.kind == BREACH => {
            Ending { sources: [child_source()].into_iter().collect(), ..Ending::failed(error) }
        }
        Stop::Fatal(error) => Ending::failed(error),
        Stop::Aborted(error) => Ending::failed(Failure::unrecorded(&error)),
        Stop::OutOfRecords => Ending::failed(Failure::internal("a live run ran out of records")),
    }
}
