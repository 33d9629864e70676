//! A stored journal, sorted into what a replay will ask for.

use std::collections::{HashMap, HashSet, VecDeque};

use tidegate_capability::{Limit, Provenance};
use tidegate_vm::machine::{Judgement, Ticket};

use super::Waiting;
use crate::journal::budgets::Charge;
use crate::journal::{Opening, Read, Record, RecordedAnswer, ReplayRecord, StoredOutcome};
use crate::report::{Ending, ReportParts};
use crate::{EventKind, StoreError};

/// All that a journal says about its run.
pub(crate) struct Recording {
    pub(crate) name: String,
    pub(crate) author: Provenance,
    pub(crate) workspace: Option<String>,
    pub(crate) unprotected: Vec<String>,
    pub(crate) opening: Opening,
    pub(crate) replay_records: ReplayRecords,
    pub(crate) staged: Vec<String>,
    pub(crate) was_discarded: bool,
    /// How it last stopped, and with how much fuel, unless it has gone on since.
    pub(crate) ending: Option<(Ending, Option<u64>)>,
    pub(crate) report_parts: ReportParts,
    /// The question that was put and not answered.
    pub(crate) waiting: Option<Waiting>,
    /// How many times it has been given the time limit.
    pub(crate) invocations: u32,
}

/// What the outside world said, each kind in its own order. The script is deterministic, so it
/// interleaves the kinds as it did the first time.
#[derive(Default)]
pub(crate) struct ReplayRecords {
    pub(super) judgements: VecDeque<(String, Judgement)>,
    pub(super) readings: HashMap<Ticket, Read>,
    pub(super) answers: VecDeque<RecordedAnswer>,
    pub(super) charges: Vec<(Ticket, Vec<Charge>)>,
    pub(super) outcomes: VecDeque<(Ticket, StoredOutcome)>,
    /// How many of `outcomes` each ticket has that no permit has claimed yet.
    pub(super) unclaimed: HashMap<Ticket, usize>,
    /// Mutations that were begun and have no outcome.
    pub(super) unknown: HashSet<Ticket>,
}

impl ReplayRecords {
    /// Whether a replay has met everything that was recorded.
    pub(super) fn are_used_up(&self) -> bool {
        self.judgements.is_empty() && self.answers.is_empty() && self.outcomes.is_empty()
    }

    /// Whether the next permit of `ticket` was carried out before.
    pub(super) fn claim_outcome(&mut self, ticket: Ticket) -> bool {
        self.unclaimed.get_mut(&ticket).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
    }
}

impl Recording {
    pub(crate) fn read(records: Vec<Record>) -> Result<Self, StoreError> {
        let mut records = records.into_iter();
        let Some(Record {
            event: Some(EventKind::Started { name, author, workspace, unprotected, .. }),
            replay_record: Some(ReplayRecord::Opening(opening)),
            ..
        }) = records.next()
        else {
            return Err(StoreError::Damaged("a journal doesn't begin with its script".into()));
        };
        let mut recording = Self {
            name,
            author,
            workspace,
            unprotected,
            opening: *opening,
            replay_records: ReplayRecords::default(),
            staged: Vec::new(),
            was_discarded: false,
            ending: None,
            report_parts: ReportParts::default(),
            waiting: None,
            invocations: 1,
        };
        for record in records {
            record.event.into_iter().for_each(|event| recording.add_event(event, record.time_ms));
            record.replay_record.into_iter().for_each(|replay_record| recording.add_record(replay_record));
        }
        Ok(recording)
    }

    fn add_event(&mut self, event: EventKind, time_ms: u64) {
        match event {
            EventKind::Attempted { call, mutating: true, .. } => {
                self.replay_records.unknown.insert(Ticket(call));
            }
            EventKind::Suspended { question, approval_ttl_ms } => {
                self.waiting.get_or_insert(Waiting {
                    question: *question,
                    asked_ms: time_ms,
                    approval_ttl_ms,
                });
            }
            EventKind::Answered { .. } | EventKind::Ended { .. } => self.waiting = None,
            EventKind::Discarded { .. } => self.was_discarded = true,
            EventKind::Resumed { mut unprotected, .. } => {
                unprotected.retain(|protection| !self.unprotected.contains(protection));
                self.unprotected.append(&mut unprotected);
                (self.ending, self.invocations) = (None, self.invocations + 1);
            }
            _ => {}
        }
    }

    fn add_record(&mut self, replay_record: ReplayRecord) {
        match replay_record {
            ReplayRecord::Opening(_) => {}
            ReplayRecord::Judgement { digest, judgement } => {
                self.replay_records.judgements.push_back((digest, judgement))
            }
            ReplayRecord::Read { ticket, read } => drop(self.replay_records.readings.insert(ticket, read)),
            ReplayRecord::Answer(settled) => self.replay_records.answers.push_back(settled),
            ReplayRecord::Outcome { ticket, kept } => {
                self.replay_records.unknown.remove(&ticket);
                *self.replay_records.unclaimed.entry(ticket).or_default() += 1;
                self.replay_records.outcomes.push_back((ticket, kept));
            }
            ReplayRecord::Charges { ticket, charges } => self.replay_records.charges.push((ticket, charges)),
            ReplayRecord::Staged(records) => self.staged.extend(records),
            ReplayRecord::Ending { ending, fuel, parts } => {
                (self.ending, self.report_parts) = (Some((*ending, fuel)), parts.unwrap_or_default());
            }
        }
    }

    /// The fuel used when a deadline or a cancel cut the run short, if one did.
    pub(crate) fn cut_short_at(&self) -> Option<u64> {
        let (ending, fuel) = self.ending.as_ref()?;
        matches!(ending.error.as_ref()?.limit, Some(Limit::Time | Limit::Cancelled)).then_some((*fuel)?)
    }

    /// Whether it ended before its first instruction.
    pub(crate) fn never_began(&self) -> bool {
        matches!(self.ending, Some((_, None)))
    }
}
