//! Deny beats ask, ask beats allow, and no match denies.

use smallvec::SmallVec;
use tidegate_capability::{
    Capability, CapabilityDecision, CapabilityPolicy, CapabilityRequest, Guard, Limits,
};

use super::Policy;
use super::pattern::Subject;
use super::rule::{Rule, Table};
use crate::threads::pace::Pace;

/// A denial lists this many of the grants that a script could use instead.
const GRANTS_SHOWN: usize = 8;

impl CapabilityPolicy for Policy {
    fn decide(&self, request: &CapabilityRequest<'_>) -> CapabilityDecision {
        let pace = Pace::new(request.context());
        let decision = self.weigh(request, &Subject::of(request), &pace);
        if pace.is_late() { CapabilityDecision::deny(Pace::TOO_LATE) } else { decision }
    }

    fn guard(&self) -> Guard {
        self.0.guard
    }

    fn has_settings(&self) -> bool {
        !self.0.paths.is_empty()
            || self.0.untrusted != Default::default()
            || self.0.sets_boundary
            || self.0.limits != Limits::default()
    }
}

pub(crate) fn granted_by_default(capability: Capability) -> bool {
    matches!(capability, Capability::Clock | Capability::Random)
}

fn refused_by(rule: &Rule) -> CapabilityDecision {
    let reason = match (&rule.clauses.reason, rule.is_conditional() || !rule.target.patterns.is_empty()) {
        (Some(reason), _) => reason.clone(),
        (None, true) => format!("the policy denies {} for {}", rule.capability, rule.scope()),
        (None, false) => format!("the policy denies all {}", rule.capability),
    };
    CapabilityDecision::deny(reason).by_rule(rule.name.clone())
}

fn asked_by(rule: &Rule) -> CapabilityDecision {
    let usual = if rule.clauses.otherwise { "no rule allows this unasked" } else { "the policy asks first" };
    CapabilityDecision::ask(rule.clauses.reason.as_deref().unwrap_or(usual)).by_rule(rule.name.clone())
}

fn labelled_by(decision: CapabilityDecision, source: &Rule, subject: &Subject<'_>) -> CapabilityDecision {
    if matches!(subject, Subject::Listing) && !source.target.matches_everything() {
        return decision;
    }
    let is_plain = source.names_plainly(subject);
    let decision = decision.with_field_rules(source.field_rules(is_plain));
    match (source.clauses.fields.is_empty(), is_plain) {
        (true, true) => decision.with_labels(&source.clauses.labels),
        (true, false) => decision.with_further_labels(&source.clauses.labels),
        (false, _) => decision,
    }
}

impl Policy {
    fn weigh(
        &self,
        request: &CapabilityRequest<'_>,
        subject: &Subject<'_>,
        pace: &Pace<'_>,
    ) -> CapabilityDecision {
        let (mut matching, mut missed) = (SmallVec::<[&Rule; 4]>::new(), SmallVec::<[&Rule; 4]>::new());
        for rule in self.rules_for(request.capability(), subject) {
            match (rule.holds(request, pace), rule.table) {
                (true, Table::DENY) => return refused_by(rule),
                (true, _) => matching.push(rule),
                (false, Table::ALLOW) if rule.labels_hold(request) => missed.push(rule),
                (false, _) => {}
            }
        }
        let of = |table: Table| matching.iter().copied().filter(move |rule| rule.table == table);
        let with_terms = |decision, table| {
            of(table)
                .fold(decision, |all: CapabilityDecision, rule| all.with_terms(rule.terms(request, subject)))
        };
        let with_candidates = |decision| {
            let met = of(Table::ALLOW).map(|rule| rule.candidate(request, subject, Vec::new()));
            let near = missed.iter().map(|rule| rule.candidate(request, subject, rule.unmet(request, pace)));
            met.chain(near).fold(decision, CapabilityDecision::with_candidate)
        };
        let allowed = match of(Table::ALLOW).next() {
            Some(rule) => {
                Some(with_terms(CapabilityDecision::allow().by_rule(rule.name.clone()), Table::ALLOW))
            }
            None => granted_by_default(request.capability()).then(CapabilityDecision::allow),
        };
        let ask = of(Table::ASK).min_by_key(|rule| rule.clauses.otherwise);
        let decision = match (ask, allowed) {
            (Some(rule), _) if !rule.clauses.otherwise => {
                with_terms(with_terms(asked_by(rule), Table::ALLOW), Table::ASK)
            }
            (Some(rule), None) => with_candidates(with_terms(asked_by(rule), Table::ASK)),
            (None, None) => return CapabilityDecision::deny(self.why_unmatched(request, subject, pace)),
            // The guard has nothing to object to.
            (_, Some(allowed)) if request.seen().is_empty() || !request.is_mutating() => allowed,
            (Some(rule), Some(allowed)) => {
                with_candidates(allowed.falling_back_on(with_terms(asked_by(rule), Table::ASK)))
            }
            (None, Some(allowed)) => with_candidates(allowed),
        };
        let budgets = of(Table::Budget).filter_map(|rule| rule.clauses.budget.clone());
        let decision = budgets.fold(decision, CapabilityDecision::charging);
        of(Table::Source).fold(decision, |decision, source| labelled_by(decision, source, subject))
    }

    /// The rules whose capability and target match, in the order in which they were written.
    pub(super) fn rules_for(
        &self,
        capability: Capability,
        subject: &Subject<'_>,
    ) -> impl Iterator<Item = &Rule> {
        let candidates = self.0.indexes[capability as usize].candidates(subject.text());
        let rules = candidates.into_iter().map(|position| &self.0.rules[position as usize]);
        rules.filter(move |rule| rule.target.matches(subject))
    }

    pub(crate) fn rules_of(&self, capability: Capability) -> impl Iterator<Item = &Rule> {
        self.0.indexes[capability as usize].all().iter().map(|position| &self.0.rules[*position as usize])
    }

    /// What became of each rule whose target matches.
    pub(crate) fn considered(&self, request: &CapabilityRequest<'_>) -> Vec<String> {
        let subject = Subject::of(request);
        let rules = self.rules_for(request.capability(), &subject);
        let pace = Pace::new(request.context());
        let each = rules.map(|rule| match (rule.holds(request, &pace), rule.table) {
            (false, _) => format!("{} would match {}", rule.name, wanted(rule, request, &pace).join(" and ")),
            (true, Table::Source) if rule.clauses.fields.is_empty() && rule.clauses.adds_to.is_none() => {
                format!("{} labels the result {:?}", rule.name, rule.clauses.labels)
            }
            (true, Table::Source) => format!("{} labels the result{}", rule.name, rule.remarks()),
            (true, Table::Budget) => format!("{} counts it{}", rule.name, rule.remarks()),
            (true, _) if rule.clauses.otherwise => {
                format!("{} matches, and asks only where no allow will do", rule.name)
            }
            (true, _) => format!("{} matches", rule.name),
        });
        each.collect()
    }

    /// Says what would have been allowed, so that the script's author can try that.
    fn why_unmatched(
        &self,
        request: &CapabilityRequest<'_>,
        subject: &Subject<'_>,
        pace: &Pace<'_>,
    ) -> String {
        let capability = request.capability();
        let grants = |rule: &&Rule| matches!(rule.table, Table::ALLOW | Table::ASK);
        let near = self.rules_for(capability, subject).filter(grants);
        let near: Vec<_> = near.map(|rule| (wanted(rule, request, pace), rule)).collect();
        if let Some(fewest) = near.iter().map(|(wanted, _)| wanted.len()).min() {
            let nearest = near.iter().filter(|(wanted, _)| wanted.len() == fewest).take(GRANTS_SHOWN);
            let ways: Vec<_> =
                nearest.map(|(wanted, rule)| format!("{} ({})", wanted.join(" and "), rule.name)).collect();
            return format!("the policy allows this only {}", ways.join(", or "));
        }
        let mut others = self.rules_of(capability).filter(grants);
        let scopes: Vec<String> = others.by_ref().take(GRANTS_SHOWN).map(Rule::scope).collect();
        match (scopes.is_empty(), others.next()) {
            (true, _) => format!("no rule allows {capability}{}", self.granted_capabilities()),
            (false, None) => format!("no rule allows it; {capability} is allowed for {}", scopes.join("; ")),
            (false, Some(_)) => {
                format!("no rule allows it; {capability} is allowed for {}; and more", scopes.join("; "))
            }
        }
    }

    fn granted_capabilities(&self) -> String {
        let granted = Capability::ALL.iter().filter(|capability| {
            self.rules_of(**capability).any(|rule| matches!(rule.table, Table::ALLOW | Table::ASK))
        });
        let names: Vec<&str> = granted.map(|capability| capability.name()).collect();
        if names.is_empty() {
            String::new()
        } else {
            format!("; the policy grants only {}", names.join(", "))
        }
    }
}

/// What `rule` wants of a request that it does not match.
fn wanted(rule: &Rule, request: &CapabilityRequest<'_>, pace: &Pace<'_>) -> Vec<String> {
    match rule.labels_hold(request) {
        true => rule.unmet(request, pace).into_iter().take(GRANTS_SHOWN).map(|unmet| unmet.wanted).collect(),
        false => vec![rule.proviso().trim_start().to_owned()],
    }
}
