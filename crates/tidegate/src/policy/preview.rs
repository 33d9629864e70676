//! What the rules may say to a request that is only partly known.

use tidegate_capability::{Capability, Data, Verdict};

use super::Policy;
use super::decide::granted_by_default;
use super::pattern::Subject;
use super::rule::{Rule, Table};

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
        let subject = target.map(|target| Subject::named(capability, target));
        let of = |table: Table| {
            let rules = self.rules_of(capability).filter(|rule| rule.table == table);
            let each = rules.map(|rule| match &subject {
                Some(subject) if !rule.target.matches(subject) => Match::Never,
                None if !rule.target.matches_everything() => {
                    conditions(rule, known, more_args).min(Match::Maybe)
                }
                _ => conditions(rule, known, more_args),
            });
            each.max().unwrap_or(Match::Never)
        };
        let (deny, ask) = (of(Table::DENY), of(Table::ASK));
        let allow = of(Table::ALLOW).max(granted_by_default(capability).into());
        let best = match (deny, ask, allow) {
            (Match::Surely, _, _) | (_, Match::Never, Match::Never) => Verdict::Deny,
            (_, Match::Surely, _) | (_, _, Match::Never) => Verdict::Ask,
            _ => Verdict::Allow,
        };
        let worst = match (deny, ask, allow) {
            (Match::Never, Match::Never, Match::Surely) => Verdict::Allow,
            (Match::Never, Match::Surely, _) | (Match::Never, _, Match::Surely) => Verdict::Ask,
            _ => Verdict::Deny,
        };
        (best, worst)
    }
}

fn conditions(rule: &Rule, known: &[(String, Option<Data>)], more_args: bool) -> Match {
    if known.iter().any(|(name, _)| !rule.tolerates(name)) {
        return Match::Never;
    }
    let clauses = &rule.clauses;
    let on_labels = !(clauses.carries.is_empty() && clauses.after.is_empty());
    let on_unseen = more_args && rule.table == Table::ALLOW && !clauses.args.is_empty();
    let each =
        clauses.args.iter().map(|pattern| match known.iter().find(|(name, _)| *name == pattern.name) {
            Some((_, Some(value))) => pattern.holds(Some(value), rule.target.side).into(),
            None if !more_args => pattern.holds(None, rule.target.side).into(),
            _ => Match::Maybe,
        });
    each.fold(if on_labels || on_unseen { Match::Maybe } else { Match::Surely }, Match::min)
}
