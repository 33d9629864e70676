//! From an `ask` to its answer, or to a suspended run.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tidegate_capability::{CapabilityRequest, Limit, Verdict};
use tidegate_vm::machine::{Interrupt, Ticket};

use super::replaying::Phase;
use super::requests::{summarise, unrecorded};
use super::{Run, Stop};
use crate::boundary::scan::excerpt::clip;
use crate::journal::{RecordedAnswer, ReplayRecord};
use crate::report::approval::AnyApprover;
use crate::run::bridge::supervise;
use crate::threads::{contain, lock, own_waker};
use crate::{Answer, Cancel, EventKind, Failure, Question};

/// An approver's silence is a denial this long before the deadline, so the script can still hear of it.
const LAST_WORD: Duration = Duration::from_millis(100);
const CODE_BYTES: usize = 400;

/// An answer that came with a resume.
pub(crate) struct GivenAnswer {
    pub(crate) question: String,
    pub(crate) answer: Answer,
    pub(crate) approver: String,
    pub(crate) expired: bool,
}

fn refusal(reason: impl Into<String>, approver: Option<String>) -> RecordedAnswer {
    RecordedAnswer {
        refusal: Some(reason.into()),
        approver,
        alike: false,
        remember: false,
        values: Vec::new(),
    }
}

/// `None` suspends.
fn settle_as(answer: Answer, approver: String) -> Option<RecordedAnswer> {
    let (alike, remember) = (answer == Answer::ApproveAlike, answer == Answer::ApproveAndRemember);
    match answer {
        Answer::Approve | Answer::ApproveAlike | Answer::ApproveAndRemember => Some(RecordedAnswer {
            refusal: None,
            approver: Some(approver),
            alike,
            remember,
            values: Vec::new(),
        }),
        Answer::Deny => Some(refusal("the approver said no", Some(approver))),
        Answer::Suspend => None,
    }
}

impl Run {
    /// Settles the question under `ticket`. The script stands still meanwhile.
    pub(super) async fn ask(&mut self, ticket: Ticket) -> Result<(), Stop> {
        let Some((question, kind)) = self.question(ticket) else {
            return Err(Stop::Fatal(Failure::internal("a question has no request")));
        };
        let settled = match self.host.replay_records.answers.pop_front() {
            Some(recorded) => recorded,
            None => self.get_answer(ticket, question, &kind).await?,
        };
        if let Some(request) = self.host.requests.latest_of(ticket, Some(Verdict::Ask)) {
            request.decision = if settled.refusal.is_some() { Verdict::Deny } else { Verdict::Allow };
            request.reason = settled.refusal.clone().or(request.reason.take());
            request.approver.clone_from(&settled.approver);
        }
        if settled.remember {
            self.remember(&settled.values)
                .map_err(|error| Stop::Fatal(Failure::unrecorded(&error.into())))?;
        }
        self.host.flagged_now = Default::default();
        match settled.refusal {
            None => self.approved.push(ticket),
            Some(_) => self.host.set_additions.forget(ticket),
        }
        if settled.alike && !self.standing.iter().any(|(own, _)| *own == kind) {
            self.standing.push((kind, settled.clone()));
        }
        self.machine.answer(ticket, settled.refusal.map_or(Ok(()), Err));
        Ok(())
    }

    /// The question, and a digest that it shares with requests that are like it.
    fn question(&self, ticket: Ticket) -> Option<(Question, String)> {
        let asked = self.machine.question(ticket)?;
        let request = &asked.request;
        let mut record = summarise(request, Verdict::Ask, Some(asked.reason));
        let latest = self.host.requests.records.iter().rev().find(|record| record.decision == Verdict::Ask);
        (record.rule, record.by) = latest.map(|record| (record.rule.clone(), record.by)).unwrap_or_default();
        let (flagged_now, flagged) = (&self.host.flagged_now, self.host.flagged_now.flagged(request));
        let kind = self.kind_of(
            request,
            record.rule.as_deref(),
            flagged_now.nearest.as_deref().map(|rule| (rule, &*flagged)),
        );
        let code = self.source.lines().nth((request.line() as usize).saturating_sub(1)).unwrap_or_default();
        let question = Question {
            // A request that is too large is refused unasked, and not worth a second digest.
            id: match self.reply.is_some() || self.fits_in_a_question(request) {
                true => self.host.digest(ticket, request),
                false => format!("call-{}", ticket.0),
            },
            request: record,
            nearest_rule: flagged_now.nearest.clone(),
            flagged,
            can_remember: !flagged_now.asks_each_time,
            arguments: Vec::new(),
            called: self.machine.called(ticket),
            diff: None,
            seen: request.seen().to_provenance(),
            code: clip(code.trim(), &mut { CODE_BYTES }),
        };
        Some((question, kind))
    }

    fn kind_of(
        &self,
        request: &CapabilityRequest<'_>,
        rule: Option<&str>,
        nearest: Option<(&str, &[String])>,
    ) -> String {
        let labelled = request.arguments().filter(|argument| !argument.labels().is_empty());
        let labels: Vec<_> = labelled.map(|argument| (argument.name(), argument.labels().labels())).collect();
        let parts = ["kind", request.builtin(), request.capability().name(), request.target()];
        self.host
            .shared
            .archive
            .key
            .current()
            .sign_value(&parts, &(rule, nearest, labels, request.seen().labels()))
    }

    async fn get_answer(
        &mut self,
        ticket: Ticket,
        mut question: Question,
        kind: &str,
    ) -> Result<RecordedAnswer, Stop> {
        let reply = self.reply.take();
        if self.host.phase != Phase::Dry && reply.as_ref().is_some_and(|reply| reply.question != question.id)
        {
            return Err(self.host.diverged("it came to another question than the one that was answered"));
        }
        self.host.go_live()?;
        // The permit will rest on what was judged before the suspension.
        self.stale.extend(reply.as_ref().map(|_| ticket));
        let standing = self
            .standing
            .iter()
            .find(|(own, _)| own == kind && question.can_remember)
            .map(|(_, settled)| settled.clone());
        let can_be_shown = self.present(ticket, &mut question);
        let settled = match (reply, standing, self.asker.clone()) {
            (Some(GivenAnswer { expired: true, .. }), ..) => Some(refusal("the question has expired", None)),
            (Some(reply), ..) => settle_as(reply.answer, reply.approver),
            (None, Some(settled), _) => Some(settled),
            (None, None, _) if !can_be_shown => Some(refusal(self.too_large_to_ask(), None)),
            (None, None, Some(asker)) => self.consult_in_time(asker, &question).await?,
            (None, None, None) if self.suspends => None,
            (None, None, None) => Some(refusal("it needs approval, and there is nobody to ask", None)),
        };
        let Some(mut settled) = settled else { return Err(self.suspend(ticket, question).await) };
        if !question.can_remember {
            (settled.alike, settled.remember) = (false, false);
        }

        // An approval is not a grant: the policy may have been tightened while it was awaited.
        if settled.refusal.is_none()
            && let Some(asked) = self.machine.question(ticket)
            && let Some(judgement) = self.host.context.layers().judge_all(asked.requests)
            && judgement.verdict == Verdict::Deny
        {
            let why = judgement.reason.unwrap_or_default();
            settled =
                refusal(format!("it was approved, but the policy now refuses it: {why}"), settled.approver);
        }
        if settled.remember {
            settled.values = self.approved_values(ticket);
        }
        let (approved, approver) = (settled.refusal.is_none(), settled.approver.clone());
        let event =
            EventKind::Answered { question: question.id, approved, approver, remembered: settled.remember };
        self.host.recorder.emit(event, || Some(ReplayRecord::Answer(settled.clone())));
        Ok(self
            .host
            .recorder
            .flush(false)
            .map_or_else(|error| refusal(unrecorded(&error), None), |()| settled))
    }

    /// Gives the approver the `approval_time`, with the run's clock stopped, or else the time that is left.
    async fn consult_in_time(
        &mut self,
        asker: AnyApprover,
        question: &Question,
    ) -> Result<Option<RecordedAnswer>, Stop> {
        let Some(patience) = self.limits.approval_time else {
            let patience = self.host.signal.current().remaining().map(|left| left - LAST_WORD.min(left / 2));
            return Ok(self.consult(asker, question, patience).await);
        };
        // An effect in flight has been given the run's deadline, which is about to move.
        self.finish_pending().await?;
        let left = self.host.signal.current().remaining();
        self.host.signal.rewind(Duration::MAX);
        let settled = self.consult(asker, question, Some(patience)).await;
        self.host.signal.rewind(left.unwrap_or(Duration::MAX));
        Ok(settled)
    }

    async fn consult(
        &mut self,
        asker: AnyApprover,
        question: &Question,
        patience: Option<Duration>,
    ) -> Option<RecordedAnswer> {
        let (run, done) = (self.host.signal.current(), Cancel::new());
        let signal = run.or(done.clone()).within(patience);
        let (name, slot) =
            (contain(|| asker.name().to_owned()).unwrap_or_default(), Arc::new(Mutex::new(None)));
        let waker = own_waker().await;
        let far_slot = Arc::clone(&slot);
        let deliver = move |answer: Result<Answer, String>| {
            *lock(&far_slot) = Some(answer);
            waker.wake();
        };
        let (question, far_signal) = (question.clone(), signal.clone());
        let started = match asker {
            AnyApprover::Blocking(approver) => self
                .host
                .shared
                .pool
                .spawn(move || deliver(contain(|| approver.approve(&question, &far_signal)))),
            AnyApprover::Async(approver) => self.spawn_future(Box::pin(async move {
                let asking = Box::pin(async move { approver(question).await });
                if let Some(answer) = supervise(asking, far_signal).await {
                    deliver(answer);
                }
            })),
        };
        let mut answer = started.err().map(Err);
        while answer.is_none() && self.host.signal.poll().is_none() && !signal.is_cancelled() {
            self.wait(signal.clone()).await;
            self.collect_outcomes();
            answer = lock(&slot).take().filter(|_| !signal.is_cancelled());
        }
        done.cancel();
        if self.host.signal.current().was_withdrawn() {
            self.stop_waiting(Limit::Cancelled);
        }
        match answer {
            Some(Ok(answer)) => settle_as(answer, name),
            Some(Err(_)) => Some(refusal("the approver failed", None)),
            None => Some(refusal("it needs approval, and nobody answered in time", None)),
        }
    }

    /// Lets the effects in flight finish, so that none is left with an unknown outcome.
    async fn suspend(&mut self, ticket: Ticket, question: Question) -> Stop {
        if let Err(stop) = self.finish_pending().await {
            return stop;
        }
        self.waiting = Some(ticket);
        Stop::Suspended(Box::new(question))
    }

    async fn finish_pending(&mut self) -> Result<(), Stop> {
        self.collect_outcomes();
        while self.pending.is_awaiting() {
            if let Some(limit) = self.host.signal.poll() {
                self.stop_waiting(limit);
                return Err(Stop::Fatal(Failure::exceeded(limit, &self.limits)));
            }
            self.wait(self.host.signal.current()).await;
            self.collect_outcomes();
        }
        Ok(())
    }
}
