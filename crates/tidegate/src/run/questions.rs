//! From an `ask` to its answer, or to a suspended run.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tidegate_capability::{CapabilityRequest, Limit, Verdict};
use tidegate_vm::machine::{Interrupt, Ticket};

use super::replaying::{Phase};
use super::requests::{summarise, unrecorded};
use super::{Run, Stop};
use crate::approval::Asker;
use crate::bridge::supervise;
use crate::journal::{Cue, Ruling, clip};
use crate::threads::{contain, lock, own_waker};
use crate::{Answer, Cancel, EventKind, Failure, Question};

/// An approver's silence is a denial this long before the deadline, so the script can still hear of it.
const LAST_WORD: Duration = Duration::from_millis(100);
const CODE_BYTES: usize = 400;

/// An answer that came with a resume.
pub(crate) struct Reply {
    pub(crate) question: String,
    pub(crate) answer: Answer,
    pub(crate) approver: String,
    pub(crate) expired: bool,
}

fn refusal(reason: impl Into<String>, approver: Option<String>) -> Ruling {
    Ruling { refusal: Some(reason.into()), approver, alike: false, remember: false, values: Vec::new() }
}

/// `None` suspends.
fn ruling_for(answer: Answer, approver: String) -> Option<Ruling> {
    let (alike, remember) = (answer == Answer::ApproveAlike, answer == Answer::ApproveAndRemember);
    match answer {
        Answer::Approve | Answer::ApproveAlike | Answer::ApproveAndRemember => {
            Some(Ruling { refusal: None, approver: Some(approver), alike, remember, values: Vec::new() })
        }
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
        let ruling = match self.ledger.cues.rulings.pop_front() {
            Some(recorded) => recorded,
            None => self.rule_on(ticket, question, &kind).await?,
        };
        if let Some(request) = self.ledger.requests.latest_of(ticket, Some(Verdict::Ask)) {
            request.decision = if ruling.refusal.is_some() { Verdict::Deny } else { Verdict::Allow };
            request.reason = ruling.refusal.clone().or(request.reason.take());
            request.approver.clone_from(&ruling.approver);
        }
        if ruling.remember {
            self.remember(&ruling.values).map_err(|error| Stop::Fatal(Failure::unrecorded(&error.into())))?;
        }
        self.ledger.doubts = Default::default();
        match ruling.refusal {
            None => self.approved.push(ticket),
            Some(_) => self.ledger.feeds.forget(ticket),
        }
        if ruling.alike && !self.standing.iter().any(|(own, _)| *own == kind) {
            self.standing.push((kind, ruling.clone()));
        }
        self.machine.answer(ticket, ruling.refusal.map_or(Ok(()), Err));
        Ok(())
    }

    /// The question, and a digest that it shares with requests that are like it.
    fn question(&self, ticket: Ticket) -> Option<(Question, String)> {
        let asked = self.machine.question(ticket)?;
        let request = &asked.request;
        let mut record = summarise(request, Verdict::Ask, Some(asked.reason));
        let latest = self.ledger.requests.records.iter().rev().find(|record| record.decision == Verdict::Ask);
        (record.rule, record.by) = latest.map(|record| (record.rule.clone(), record.by)).unwrap_or_default();
        let (doubts, flagged) = (&self.ledger.doubts, self.ledger.doubts.flagged(request));
        let kind = self.kind_of(
            request,
            record.rule.as_deref(),
            doubts.nearest.as_deref().map(|rule| (rule, &*flagged)),
        );
        let code = self.source.lines().nth((request.line() as usize).saturating_sub(1)).unwrap_or_default();
        let question = Question {
            // A request that is too large is refused unasked, and not worth a second digest.
            id: match self.reply.is_some() || self.fits_in_a_question(request) {
                true => self.ledger.digest(ticket, request),
                false => format!("call-{}", ticket.0),
            },
            request: record,
            nearest_rule: doubts.nearest.clone(),
            flagged,
            can_remember: !doubts.asks_each_time,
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
        self.ledger.shared.archive.key.sign_value(&parts, &(rule, nearest, labels, request.seen().labels()))
    }

    async fn rule_on(&mut self, ticket: Ticket, mut question: Question, kind: &str) -> Result<Ruling, Stop> {
        let reply = self.reply.take();
        if self.ledger.phase != Phase::Dry
            && reply.as_ref().is_some_and(|reply| reply.question != question.id)
        {
            return Err(self.ledger.diverged("it came to another question than the one that was answered"));
        }
        self.ledger.go_live()?;
        // The permit will rest on what was judged before the suspension.
        self.stale.extend(reply.as_ref().map(|_| ticket));
        let standing = self
            .standing
            .iter()
            .find(|(own, _)| own == kind && question.can_remember)
            .map(|(_, ruling)| ruling.clone());
        let can_be_shown = self.present(ticket, &mut question);
        let ruling = match (reply, standing, self.asker.clone()) {
            (Some(Reply { expired: true, .. }), ..) => Some(refusal("the question has expired", None)),
            (Some(reply), ..) => ruling_for(reply.answer, reply.approver),
            (None, Some(ruling), _) => Some(ruling),
            (None, None, _) if !can_be_shown => Some(refusal(self.too_large_to_ask(), None)),
            (None, None, Some(asker)) => self.consult_in_time(asker, &question).await?,
            (None, None, None) if self.suspends => None,
            (None, None, None) => Some(refusal("it needs approval, and there is nobody to ask", None)),
        };
        let Some(mut ruling) = ruling else { return Err(self.suspend(ticket, question).await) };
        if !question.can_remember {
            (ruling.alike, ruling.remember) = (false, false);
        }

        // An approval is not a grant: the policy may have been tightened while it was awaited.
        if ruling.refusal.is_none()
            && let Some(asked) = self.machine.question(ticket)
            && let Some(judgement) = self.ledger.circumstances.layers().judge_all(asked.requests)
            && judgement.verdict == Verdict::Deny
        {
            let why = judgement.reason.unwrap_or_default();
            ruling =
                refusal(format!("it was approved, but the policy now refuses it: {why}"), ruling.approver);
        }
        if ruling.remember {
            ruling.values = self.approved_values(ticket);
        }
        let (approved, approver) = (ruling.refusal.is_none(), ruling.approver.clone());
        let event =
            EventKind::Answered { question: question.id, approved, approver, remembered: ruling.remember };
        self.ledger.recorder.emit(event, || Some(Cue::Ruling(ruling.clone())));
        Ok(self
            .ledger
            .recorder
            .flush(false)
            .map_or_else(|error| refusal(unrecorded(&error), None), |()| ruling))
    }

    /// Gives the approver the `approval_time`, with the run's clock stopped, or else the time that is left.
    async fn consult_in_time(&mut self, asker: Asker, question: &Question) -> Result<Option<Ruling>, Stop> {
        let Some(patience) = self.limits.approval_time else {
            let patience =
                self.ledger.signal.current().remaining().map(|left| left - LAST_WORD.min(left / 2));
            return Ok(self.consult(asker, question, patience).await);
        };
        // An effect in flight has been given the run's deadline, which is about to move.
        self.let_flights_land().await?;
        let left = self.ledger.signal.current().remaining();
        self.ledger.signal.rewind(Duration::MAX);
        let ruling = self.consult(asker, question, Some(patience)).await;
        self.ledger.signal.rewind(left.unwrap_or(Duration::MAX));
        Ok(ruling)
    }

    async fn consult(
        &mut self,
        asker: Asker,
        question: &Question,
        patience: Option<Duration>,
    ) -> Option<Ruling> {
        let (run, done) = (self.ledger.signal.current(), Cancel::new());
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
            Asker::Blocking(approver) => self
                .ledger
                .shared
                .pool
                .spawn(move || deliver(contain(|| approver.approve(&question, &far_signal)))),
            Asker::Async(approver) => self.spawn_future(Box::pin(async move {
                let asking = Box::pin(async move { approver(question).await });
                if let Some(answer) = supervise(asking, far_signal).await {
                    deliver(answer);
                }
            })),
        };
        let mut answer = started.err().map(Err);
        while answer.is_none() && self.ledger.signal.poll().is_none() && !signal.is_cancelled() {
            self.wait(signal.clone()).await;
            self.land_flights();
            answer = lock(&slot).take().filter(|_| !signal.is_cancelled());
        }
        done.cancel();
        if self.ledger.signal.current().was_withdrawn() {
            self.stop_waiting(Limit::Cancelled);
        }
        match answer {
            Some(Ok(answer)) => ruling_for(answer, name),
            Some(Err(_)) => Some(refusal("the approver failed", None)),
            None => Some(refusal("it needs approval, and nobody answered in time", None)),
        }
    }

    /// Lets the effects in flight finish, so that none is left with an unknown outcome.
    async fn suspend(&mut self, ticket: Ticket, question: Question) -> Stop {
        if let Err(stop) = self.let_flights_land().await {
            return stop;
        }
        self.waiting = Some(ticket);
        Stop::Suspended(Box::new(question))
    }

    async fn let_flights_land(&mut self) -> Result<(), Stop> {
        self.land_flights();
        while self.flights.is_awaiting() {
            if let Some(limit) = self.ledger.signal.poll() {
                self.stop_waiting(limit);
                return Err(Stop::Fatal(Failure::exceeded(limit, &self.limits)));
            }
            self.wait(self.ledger.signal.current()).await;
            self.land_flights();
        }
        Ok(())
    }
}
