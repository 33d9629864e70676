//! A replay in which each request is also put to a policy on trial.
//!
//! The script follows its recorded decisions, since those are what the journal has results for. But the results
//! take the labels of the policy on trial, so that its sources, sets and guard bear on the requests that follow.

use std::collections::{HashMap, HashSet, VecDeque};

use tidegate_capability::{CapabilityRequest, Data, Judge, Operation, REDACTED, Verdict};
use tidegate_vm::machine::{Judgement, Layers, Ticket};

use super::host::RunHost;
use super::requests::summarise;
use super::{Recording, Run, Variables};
use crate::journal::budgets::supposed::SupposedSpending;
use crate::journal::{Read, Record, ReplayRecord};
use crate::{Error, EventKind, Policy, RequestRecord};

const CONVERTED: &str = "its arguments were converted for the tool, and the journal has only part of them";
const UNEXPLAINED: &str = "the policy that it ran under doesn't give the recorded decision either, so that rested on \
     something that is not in the journal, such as a policy in code, a set that the host filled, or a file that the host closed or mounted";
const SPENT_ELSEWHERE: &str = "its budget had been spent by calls that are not among those tested";

#[derive(Default)]
pub(crate) struct Trial {
    upcoming: VecDeque<Recorded>,
    /// What events show of the arguments that were converted before they were judged.
    converted: HashMap<Ticket, Data>,
    /// The calls that went ahead.
    performed: HashSet<Ticket>,
    /// How many decisions the journal holds.
    pub(crate) recorded: usize,
    pub(crate) spending: SupposedSpending,
    /// Whether some result, here or earlier in the session, has other labels than it had.
    pub(crate) is_relabelled: bool,
    /// Whether some decision has changed, here or in an earlier run.
    pub(crate) has_changed: bool,
    /// Whether some call's effect consulted the rules by itself, as a listing and a child process do.
    pub(crate) has_inner_decisions: bool,
    pub(crate) verdicts: Vec<Tried>,
}

/// A decision in the journal.
struct Recorded {
    time_ms: u64,
    /// The policy that made it, if its text was kept.
    policy: Option<Policy>,
    request: Box<RequestRecord>,
}

pub(crate) enum Tried {
    Same,
    Changed { call: u64, was: Box<RequestRecord>, now: Box<RequestRecord> },
    Unjudged { call: u64, was: Box<RequestRecord>, why: &'static str },
}

impl Trial {
    /// `policy_of` gives a recorded policy by its digest.
    pub(crate) fn of(records: &[Record], mut policy_of: impl FnMut(&str) -> Option<Policy>) -> Self {
        let (mut trial, mut policy, mut to_convert) = (Self::default(), None, HashSet::new());
        for record in records {
            match (&record.event, &record.replay_record) {
                (
                    Some(EventKind::Started { policy_digest, .. } | EventKind::Resumed { policy_digest, .. }),
                    _,
                ) => {
                    policy = policy_digest.as_deref().and_then(&mut policy_of);
                }
                (_, Some(ReplayRecord::Read { ticket, read: Read::Rewritten { .. } })) => {
                    to_convert.insert(*ticket);
                }
                (Some(EventKind::Requested { call, request, arguments, .. }), _)
                    if request.by != Some(Judge::Effect) =>
                {
                    trial.upcoming.push_back(Recorded {
                        time_ms: record.time_ms,
                        policy: policy.clone(),
                        request: Box::new(request.clone()),
                    });
                    if to_convert.remove(&Ticket(*call)) {
                        let fields = arguments.iter().map(|each| (each.name.clone(), each.value.clone()));
                        trial.converted.insert(Ticket(*call), Data::Map(fields.collect()));
                    }
                }
                (Some(EventKind::Attempted { call, .. } | EventKind::Finished { call, .. }), _) => {
                    trial.performed.insert(Ticket(*call));
                }
                _ => {}
            }
        }
        Self { recorded: trial.upcoming.len(), ..trial }
    }

    /// Weighs a request against its budgets as they would have stood.
    fn weigh(&mut self, now: &mut Judgement, request: &CapabilityRequest<'_>, call: &str, time_ms: u64) {
        for budget in &now.budgets {
            let objection = self.spending.weigh(budget, request, call, time_ms);
            let objection =
                objection.filter(|(verdict, _)| *verdict == Verdict::Deny || !only_opens(request));
            if let Some((verdict, why)) = objection.filter(|(verdict, _)| *verdict >= now.verdict) {
                (now.verdict, now.by, now.reason) = (verdict, Judge::Budget, Some(why));
            }
        }
    }

    /// A call that was allowed and never began, such as one that its tool's schema refused, costs nothing.
    fn would_begin(&self, ticket: Ticket, was: Verdict, now: Verdict) -> bool {
        (now != Verdict::Deny && self.performed.contains(&ticket)) || (now == Verdict::Allow && was != now)
    }
}

/// Opening a file writes nothing, so nobody is asked and nothing is charged.
fn only_opens(request: &CapabilityRequest<'_>) -> bool {
    matches!(request.operation(), Operation::OpenForWrite { .. })
}

impl RunHost {
    /// Gives the judgement for the replay to go on with.
    pub(super) fn judge_on_trial(
        &mut self,
        ticket: Ticket,
        request: &CapabilityRequest<'_>,
        was: Judgement,
    ) -> Judgement {
        let Some(trial) = self.trial.as_mut().filter(|_| was.by != Judge::Effect) else { return was };
        let Some(on_trial) = &self.shared.policy_file else { return was };
        let Some(Recorded { time_ms, policy: earlier, request: recorded }) = trial.upcoming.pop_front()
        else {
            return was;
        };
        // To a policy in code, this is a preview.
        let (request, context) = (&request.in_call(None), self.context.clone().without_budgets());
        let (mut now, decision) = context.layers().judge(request);
        let call = format!("{}.{}", self.run.id, ticket.0);
        trial.weigh(&mut now, request, &call, time_ms);
        if trial.would_begin(ticket, was.verdict, now.verdict) && !only_opens(request) {
            now.budgets.iter().for_each(|budget| trial.spending.charge(budget, request, &call, time_ms));
        }

        // A difference is the new policy's doing only if the old one, asked in the same way, would not show it too.
        let is_unexplained = |earlier: &Policy| {
            let control = Layers { policy: earlier, ..context.layers() }.judge(request).0;
            let is_beneath = [was.by, control.by].iter().any(|by| matches!(by, Judge::Floor | Judge::Scan));
            control.verdict != was.verdict && (!is_beneath || earlier.has_the_floor_and_scan_of(on_trial))
        };
        let is_converted = trial.converted.contains_key(&ticket)
            && (on_trial.looks_at_values(request.capability(), request.target())
                || now.budgets.iter().any(|budget| !budget.sums().is_empty()));
        let doubt = match was.by {
            _ if is_converted => Some(CONVERTED),
            _ if now.verdict == was.verdict => None,
            Judge::Budget => (now.verdict < was.verdict && now.budgets == was.budgets && !trial.has_changed)
                .then_some(SPENT_ELSEWHERE),
            _ => {
                (!trial.is_relabelled && earlier.as_ref().is_some_and(is_unexplained)).then_some(UNEXPLAINED)
            }
        };
        // The target is the journal's. The policy on trial may not take for a secret what was one.
        let record = |now: &Judgement, recorded: &RequestRecord| {
            let reason = summarise(request, now.verdict, now.reason.as_deref()).reason;
            let reason = reason.filter(|_| recorded.target != REDACTED);
            RequestRecord {
                decision: now.verdict,
                reason,
                rule: now.rule.clone(),
                by: Some(now.by),
                ..recorded.clone()
            }
        };
        trial.has_changed |= doubt.is_none() && now.verdict != was.verdict;
        trial.verdicts.push(match doubt {
            Some(why) => Tried::Unjudged { call: ticket.0, was: recorded, why },
            None if now.verdict == was.verdict => Tried::Same,
            None => Tried::Changed { call: ticket.0, now: Box::new(record(&now, &recorded)), was: recorded },
        });
        if was.verdict == Verdict::Deny || decision.verdict() == Verdict::Deny {
            return was;
        }
        trial.has_inner_decisions |= matches!(
            request.operation(),
            Operation::ListDir { .. }
                | Operation::Subprocess(_)
                | Operation::MemoryKeys
                | Operation::EnvNames
        );
        trial.is_relabelled |= now.result != was.result;
        Judgement { result: now.result, ..was }
    }

    /// The arguments of a call as they were judged, if an event has them whole.
    pub(super) fn converted_on_trial(&mut self, ticket: Ticket, digest: &str) -> Option<Data> {
        let shown = self.trial.as_ref()?.converted.get(&ticket)?;
        (self.digest_of_arguments(shown) == digest).then(|| self.trial.as_mut()?.converted.remove(&ticket))?
    }
}

impl Run {
    /// Replays a run under `trial`. Also gives why that stopped short, and the variables that it left.
    pub(crate) async fn replay_on_trial(
        mut self,
        trial: Trial,
        recording: Recording,
        is_followed: bool,
    ) -> (Trial, Option<Error>, Option<Variables>) {
        self.host.trial = Some(Box::new(trial));
        self.stops_with_journal = recording.ending.is_none() || !is_followed;
        let fault = self.replay(recording, None).await.err();
        let trial = self.host.trial.take().map(|trial| *trial).unwrap_or_default();
        // With other labels a script may print something else, which is no fault here.
        let is_whole = fault.is_none() || (trial.is_relabelled && self.host.replay_records.are_used_up());
        (trial, fault, self.into_variables().filter(|_| is_whole))
    }
}
