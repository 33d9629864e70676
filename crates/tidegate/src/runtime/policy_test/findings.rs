//! What a policy's test found, and how that is told.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;
use tidegate_capability::Judge;

use super::TriedRun;
use crate::report::Printable;
use crate::run::trial::Tried;
use crate::{Error, RequestRecord};

/// What [`Runtime::test_policy`](crate::Runtime::test_policy) found. It displays for a person, and through
/// serde it is the JSON of `tidegate policy test`.
#[derive(Clone, Debug, Default, Serialize)]
pub struct PolicyTest {
    runs: usize,
    /// How many decisions were made again, changed or not.
    judged: usize,
    changes: Vec<Change>,
    unjudged: Vec<Unjudged>,
    /// The sections that differ from a recorded policy's, and whose effect a replay can't show.
    #[serde(rename = "untested_settings")]
    pub(super) other_settings: BTreeSet<&'static str>,
    /// How many runs had a listing or a child process, whose view of the files the rules decide too.
    runs_with_listings_or_children: usize,
}

#[derive(Clone, Debug, Serialize)]
struct Change {
    run_id: String,
    call: u64,
    was: RequestRecord,
    now: RequestRecord,
}

#[derive(Clone, Debug, Serialize)]
struct Unjudged {
    run_id: String,
    /// With none, this is about the rest of the run.
    call: Option<u64>,
    was: Option<RequestRecord>,
    /// How many. It is unknown for a journal that can't be read.
    decisions: Option<usize>,
    reason: String,
}

impl PolicyTest {
    /// Each decision that would change: the run's id, the request as it was decided, and as it would be.
    pub fn changes(&self) -> impl ExactSizeIterator<Item = (&str, &RequestRecord, &RequestRecord)> {
        self.changes.iter().map(|change| (change.run_id.as_str(), &change.was, &change.now))
    }

    /// What could not be judged: the run's id, and why not.
    pub fn unjudged(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.unjudged.iter().map(|each| (each.run_id.as_str(), each.reason.as_str()))
    }

    pub(super) fn add(&mut self, id: &str, tried: Result<TriedRun, Error>) {
        let rest =
            |decisions, reason| Unjudged { run_id: id.to_owned(), call: None, was: None, decisions, reason };
        self.runs += 1;
        let run = match tried {
            Ok(run) => run,
            Err(error) => return self.unjudged.push(rest(None, error.to_string())),
        };
        self.runs_with_listings_or_children += usize::from(run.has_inner_decisions);
        let left = run.recorded.saturating_sub(run.verdicts.len());
        for verdict in run.verdicts {
            self.judged += usize::from(!matches!(verdict, Tried::Unjudged { .. }));
            match verdict {
                Tried::Same => {}
                Tried::Changed { call, was, now } => {
                    self.changes.push(Change { run_id: id.to_owned(), call, was: *was, now: *now });
                }
                Tried::Unjudged { call, was, why } => {
                    self.unjudged.push(Unjudged {
                        call: Some(call),
                        was: Some(*was),
                        ..rest(Some(1), why.to_owned())
                    });
                }
            }
        }
        if left > 0 {
            let reason = match run.fault {
                Some(Error::Diverged { why, .. }) => format!("it can't be replayed: {why}"),
                Some(error) => error.to_string(),
                None => "its replay ended early".to_owned(),
            };
            self.unjudged.push(rest(Some(left), reason));
        }
    }
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn subject(request: &RequestRecord) -> String {
    let subject = format!("{} {}", request.capability, Printable(&request.target));
    format!("{} (line {})", subject.trim_end(), request.line)
}

fn decision(request: &RequestRecord) -> String {
    let by = match request.by {
        Some(Judge::Floor) => "the floor",
        Some(Judge::Escalation | Judge::Secrets) => "the guard",
        Some(Judge::Scan) => "the scan",
        Some(Judge::Budget) => "a budget",
        _ => request.rule().unwrap_or("default"),
    };
    format!("{}, by {}", request.decision, Printable(by))
}

impl fmt::Display for PolicyTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Change { run_id, call, was, now } in &self.changes {
            writeln!(f, "run {}, call {call}: {}", Printable(run_id), subject(was))?;
            write!(f, "  was {}\n  now {}", decision(was), decision(now))?;
            now.reason.iter().try_for_each(|reason| write!(f, ": {}", Printable(reason)))?;
            writeln!(f)?;
        }
        for Unjudged { run_id, call, was, decisions, reason } in &self.unjudged {
            let what = match (call.zip(was.as_ref()), decisions) {
                (Some((call, was)), _) => format!("call {call}, {}", subject(was)),
                (None, Some(left)) => format!("its last {}", count(*left, "decision")),
                (None, None) => "all of it".to_owned(),
            };
            writeln!(f, "not judged: run {}, {what}: {}", Printable(run_id), Printable(reason))?;
        }
        if !self.other_settings.is_empty() {
            let sections = Vec::from_iter(self.other_settings.iter().copied()).join(", ");
            writeln!(f, "not judged: the changes to {sections}, whose effect only a real run shows")?;
        }
        if self.runs_with_listings_or_children > 0 {
            let runs = count(self.runs_with_listings_or_children, "run");
            writeln!(f, "not judged: what listings would show, and child processes could reach, in {runs}")?;
        }
        let (judged, runs) = (count(self.judged, "decision"), count(self.runs, "run"));
        write!(f, "{} of {judged} in {runs} would change", self.changes.len())?;
        let doubtful: BTreeSet<_> = self.unjudged().map(|(run, _)| run).collect();
        match doubtful.len() {
            0 => Ok(()),
            runs => write!(f, "; {} could not be judged in full", count(runs, "run")),
        }
    }
}
