//! Recorded runs and their policies: reading one back, and judging the runs by another.

mod findings;

use std::collections::{HashMap, HashSet};
use std::mem::take;

pub use findings::PolicyTest;
use tidegate_capability::Provenance;

use super::Runtime;
use crate::journal::budgets::supposed::{SupposedSpending, Tallies};
use crate::journal::protections::SharedProtections;
use crate::journal::{Head, Position, Record, Stored, policies};
use crate::run::shared::STATED_AUTHOR;
use crate::run::trial::{Trial, Tried};
use crate::run::{Recording, Run, Variables};
use crate::threads::block_on;
use crate::{Error, EventKind, Policy, RecordedPolicy};

impl Runtime {
    /// The policy with this digest, or with one that starts so, if one of the tenant's runs was judged by it.
    /// A run's `started` and `resumed` events have the digest.
    pub fn recorded_policy(&self, digest: &str) -> Result<Option<RecordedPolicy>, Error> {
        self.need_store()?;
        Ok(policies::read(&*self.shared.archive.store, &self.tenant, digest)?.map(RecordedPolicy::of))
    }

    /// Finds the decisions of these stored runs that `policy` would have made differently.
    ///
    /// Each run is [replayed](Self::replay), and each request is judged again with its whole arguments, as if
    /// `policy` had labelled the results before it. Nothing is changed, and no tool is called. This runtime's
    /// policies in code and its floors have their say too.
    pub fn test_policy(
        &self,
        policy: &Policy,
        run_ids: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<PolicyTest, Error> {
        self.need_store()?;
        let wanted: HashSet<String> = run_ids.into_iter().map(|id| id.as_ref().to_owned()).collect();
        let heads = self.shared.archive.heads(&self.tenant)?;
        let series = series_of(&heads);
        if let Some(unknown) = wanted.iter().find(|id| !series.contains_key(id.as_str())) {
            return Err(Error::UnknownRun(unknown.clone()));
        }
        let ids = || heads.iter().map(|head| head.summary.run_id.as_str());
        let mut last: HashMap<_, _> =
            ids().filter(|id| wanted.contains(*id)).map(|id| (series[id], id)).collect();
        let mut testing = Testing {
            runtime: self.with_policy(policy.clone())?,
            policy,
            earlier: HashMap::new(),
            days: Tallies::default(),
            has_changed: false,
            findings: PolicyTest::default(),
        };
        let mut sessions = HashMap::new();
        // A session's earlier entries are gone through too, for what they leave to the later ones.
        for id in ids() {
            let Some(is_last) = last.get(series[id]).map(|last| *last == id) else { continue };
            let mut session = sessions.remove(series[id]).unwrap_or_default();
            let tried = testing.try_run(id, &mut session, !is_last);
            if wanted.contains(id) {
                testing.findings.add(id, tried);
            }
            if is_last {
                last.remove(series[id]);
            } else {
                sessions.insert(series[id], session);
            }
        }
        Ok(testing.findings)
    }
}

/// For each run, what it shares with the other entries of its session and with no other run.
fn series_of(heads: &[Head]) -> HashMap<&str, &str> {
    let mut series = HashMap::new();
    for Head { entry, follows, summary, .. } in heads {
        let named = entry.as_ref().map(|entry| entry.session_id.as_str());
        let earlier = follows.as_ref().and_then(|position| series.get(position.run_id.as_str()).copied());
        series.insert(summary.run_id.as_str(), named.or(earlier).unwrap_or(&summary.run_id));
    }
    series
}

struct Testing<'a> {
    /// Under the policy on trial.
    runtime: Runtime,
    policy: &'a Policy,
    /// The recorded policies, by their digests.
    earlier: HashMap<String, Option<Policy>>,
    days: Tallies,
    has_changed: bool,
    findings: PolicyTest,
}

/// A session as it would have stood under the policy on trial.
#[derive(Default)]
struct SupposedSession {
    protections: SharedProtections,
    /// What its last entry left, and how much of that entry's journal it took.
    variables: Option<(Position, Variables)>,
    spent: Tallies,
    entries: u64,
    is_relabelled: bool,
    /// Whether an entry is missing, or could not be gone through.
    has_gap: bool,
}

/// What became of one run's decisions.
struct TriedRun {
    verdicts: Vec<Tried>,
    recorded: usize,
    fault: Option<Error>,
    has_inner_decisions: bool,
}

impl Testing<'_> {
    fn try_run(
        &mut self,
        id: &str,
        session: &mut SupposedSession,
        is_followed: bool,
    ) -> Result<TriedRun, Error> {
        let (held, had_gap) = (session.variables.take(), std::mem::replace(&mut session.has_gap, true));
        let Stored { head, records } = self.runtime.load(id)?;
        let mut trial = Trial::of(&records, |digest| self.earlier_policy(digest));
        let end = Position { run_id: id.to_owned(), length: length_that_matters(&records) };
        let mut recording = Recording::read(records)?;

        session.entries += 1;
        let comes_next = |(held, _): &(Position, Variables)| {
            head.follows.as_ref().is_some_and(|own| own.run_id == held.run_id && own.length >= held.length)
        };
        let held = held.filter(comes_next).map(|(_, variables)| variables);
        let has_gap = had_gap
            || head.entry.as_ref().is_some_and(|entry| entry.number != session.entries)
            || (held.is_none() && head.follows.is_some());
        let as_recorded = || {
            block_on(self.runtime.variables_at(
                head.follows.clone(),
                head.entry.clone(),
                None,
                &session.protections,
                None,
            ))
        };
        let variables = match held.map_or_else(as_recorded, Ok) {
            Ok(variables) => variables,
            Err(error) => {
                let why = format!("the earlier entries of its session can't be gone through ({error})");
                let fault = Some(Error::Diverged { run: id.to_owned(), why });
                return Ok(TriedRun {
                    verdicts: Vec::new(),
                    recorded: trial.recorded,
                    fault,
                    has_inner_decisions: false,
                });
            }
        };
        recording.author = session.author(&recording.author, has_gap);

        (trial.is_relabelled, trial.has_changed) = (session.is_relabelled, self.has_changed);
        trial.spending = SupposedSpending {
            run: Tallies::default(),
            session: take(&mut session.spent),
            days: take(&mut self.days),
        };
        let run = Run::new(&self.runtime.shared, self.runtime.key_in(&head), variables)
            .sharing(&session.protections);
        let (trial, fault, variables) = block_on(run.replay_on_trial(trial, recording, is_followed));
        (session.spent, self.days) = (trial.spending.session, trial.spending.days);
        (session.is_relabelled, self.has_changed) = (trial.is_relabelled, trial.has_changed);
        session.has_gap = has_gap || variables.is_none();
        session.variables = variables.map(|variables| (end, variables));
        Ok(TriedRun {
            verdicts: trial.verdicts,
            recorded: trial.recorded,
            fault,
            has_inner_decisions: trial.has_inner_decisions,
        })
    }

    /// A run from before texts were kept has none, and is judged all the same.
    fn earlier_policy(&mut self, digest: &str) -> Option<Policy> {
        let read = || {
            let text =
                policies::read(&*self.runtime.shared.archive.store, &self.runtime.tenant, digest).ok()??;
            let policy = Policy::from_text(&text).ok()?;
            self.findings.other_settings.extend(policy.other_settings_unlike(self.policy));
            Some(policy)
        };
        self.earlier.entry(digest.to_owned()).or_insert_with(read).clone()
    }
}

impl SupposedSession {
    /// What the next entry's author would have read. With a gap, all that was recorded has to stay.
    fn author(&self, recorded: &Provenance, has_gap: bool) -> Provenance {
        let is_as_recorded = has_gap || !self.is_relabelled;
        self.protections.add_author(
            recorded.sources().iter().filter(|source| is_as_recorded || source.origin() == STATED_AUTHOR),
        );
        self.protections.read(|kept| kept.author.clone())
    }
}

/// Staged writes may be applied or dropped long after the session has gone on.
fn length_that_matters(records: &[Record]) -> u64 {
    let is_later = |record: &Record| {
        matches!(record.event, Some(EventKind::Applied { .. } | EventKind::Discarded { .. }))
    };
    records.iter().rposition(|record| !is_later(record)).map_or(0, |last| last as u64 + 1)
}
