//! What the rules may say to a request that is only partly known.

use tidegate_capability::{Capability, Data, RunContext, Verdict};

use super::Policy;
use super::decide::granted_by_default;
use super::pattern::Subject;
use super::rule::{Rule, Table};
use crate::threads::pace::Pace;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Match {
    Never,
    Maybe,
    Surely,
}

impl From<bool> for Match {
    fn from(matches: bool) -> Self {
        if matches { Self::Surely } else { Self::Never }
    }
}

impl Policy {
    /// The most lenient and the strictest answer that such a request can get from the rules.
    ///
    /// `target` is normalised. `known` lists the arguments that are surely given, with their values
    /// where those are constant; `more_args` says that there may be others.
    pub(crate) fn preview(
        &self,
        capability: Capability,
        target: Option<&str>,
        known: &[(String, Option<Data>)],
        more_args: bool,
    ) -> (Verdict, Verdict) {
        self.preview_in(None, capability, target, known, more_args)
    }

    /// Likewise, with the sets that a run would begin with.
    pub(crate) fn preview_in(
        &self,
        context: Option<&dyn RunContext>,
        capability: Capability,
        target: Option<&str>,
        known: &[(String, Option<Data>)],
        more_args: bool,
    ) -> (Verdict, Verdict) {
        let (subject, pace) = (target.map(|target| Subject::named(capability, target)), Pace::new(context));
        let of = |table: Table, otherwise: bool| {
            let rules = self
                .rules_of(capability)
                .filter(|rule| rule.table == table && rule.clauses.otherwise == otherwise);
            let each = rules.map(|rule| match &subject {
                Some(subject) if !rule.target.matches(subject) => Match::Never,
                None if !rule.target.matches_everything() => {
                    conditions(rule, known, more_args, &pace).min(Match::Maybe)
                }
                _ => conditions(rule, known, more_args, &pace),
            });
            each.max().unwrap_or(Match::Never)
        };
        let (deny, ask, fallback) = (of(Table::DENY, false), of(Table::ASK, false), of(Table::ASK, true));
        let allow = of(Table::ALLOW, false).max(granted_by_default(capability).into());
        let best = match (deny, ask, allow) {
            (Match::Surely, _, _) => Verdict::Deny,
            (_, Match::Never, Match::Never) if fallback == Match::Never => Verdict::Deny,
            (_, Match::Surely, _) | (_, _, Match::Never) => Verdict::Ask,
            _ => Verdict::Allow,
        };
        let worst = match (deny, ask, allow) {
            (Match::Never, Match::Never, Match::Surely) => Verdict::Allow,
            (Match::Never, ..) if [ask, allow, fallback].contains(&Match::Surely) => Verdict::Ask,
            _ => Verdict::Deny,
        };
        // What is left of a budget by then, only the run can tell.
        let budgets = self
            .rules_of(capability)
            .filter(|rule| subject.iter().all(|subject| rule.target.matches(subject)));
        let spent = budgets.flat_map(|rule| &rule.clauses.budget).map(|budget| budget.when_spent());
        (best, spent.fold(worst, Verdict::max))
    }

    /// Whether the answer to such a request may change while a script runs, as a tool adds to a set.
    pub(crate) fn rests_on_results(&self, capability: Capability, target: Option<&str>) -> bool {
        let subject = target.map(|target| Subject::named(capability, target));
        let rules = self
            .rules_of(capability)
            .filter(|rule| subject.iter().all(|subject| rule.target.matches(subject)));
        rules.flat_map(|rule| &rule.clauses.args).any(|pattern| pattern.sets().any(|set| set.grows))
    }
}

fn conditions(rule: &Rule, known: &[(String, Option<Data>)], more_args: bool, pace: &Pace<'_>) -> Match {
    if known.iter().any(|(name, _)| !rule.tolerates(name)) {
        return Match::Never;
    }
    let clauses = &rule.clauses;
    let on_labels = !(clauses.carries.is_empty() && clauses.after.is_empty());
    let on_unseen = more_args && rule.table == Table::ALLOW && !clauses.args.is_empty();
    let each =
        clauses.args.iter().map(|pattern| match known.iter().find(|(name, _)| *name == pattern.name) {
            Some((_, Some(value))) => match pattern.holds(Some(value), rule.target.side, pace) {
                _ if pace.is_late() => Match::Maybe,
                false if pattern.sets().any(|set| set.grows) => Match::Maybe,
                holds => holds.into(),
            },
            None if !more_args => pattern.holds(None, rule.target.side, pace).into(),
            _ => Match::Maybe,
        });
    each.fold(if on_labels || on_unseen { Match::Maybe } else { Match::Surely }, Match::min)
}
