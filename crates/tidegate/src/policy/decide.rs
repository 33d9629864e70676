//! Deny beats ask, ask beats allow, and no match denies.

use smallvec::SmallVec;
use tidegate_capability::{
    Capability, CapabilityDecision, CapabilityPolicy, CapabilityRequest, Guard, Limits,
};

use super::Policy;
use super::pattern::Subject;
use super::rule::{Miss, Rule, Table};

/// A denial lists this many of the grants that a script could use instead.
const GRANTS_SHOWN: usize = 8;

impl CapabilityPolicy for Policy {
    fn decide(&self, request: &CapabilityRequest<'_>) -> CapabilityDecision {
        let subject = Subject::of(request);
        let mut matching: SmallVec<[&Rule; 4]> = SmallVec::new();
        let (mut ask, mut allow) = (None, None);
        for rule in self.rules_for(request.capability(), &subject).filter(|rule| rule.miss(request).is_none())
        {
            match rule.table {
                Table::DENY => return refused_by(rule),
                Table::ASK => ask = ask.or(Some(rule)),
                Table::ALLOW => allow = allow.or(Some(rule)),
                Table::Source => {}
            }
            matching.push(rule);
        }
        let decision = match (ask, allow) {
            (Some(rule), _) => {
                let reason = rule.clauses.reason.as_deref().unwrap_or("the policy asks first");
                CapabilityDecision::ask(reason).by_rule(rule.name.clone())
            }
            (None, Some(rule)) => CapabilityDecision::allow().by_rule(rule.name.clone()),
            (None, None) if granted_by_default(request.capability()) => CapabilityDecision::allow(),
            (None, None) => return CapabilityDecision::deny(self.why_unmatched(request, &subject)),
        };
        matching.into_iter().fold(decision, |decision, rule| match rule.table {
            Table::Source if matches!(subject, Subject::Listing) && !rule.target.matches_everything() => {
                decision
            }
            Table::Source => decision.with_labels(&rule.clauses.labels),
            _ => decision.with_terms(rule.terms(request, &subject)),
        })
    }

    fn guard(&self) -> Guard {
        self.0.guard
    }

    fn has_settings(&self) -> bool {
        self.0.path.is_some() || self.0.sets_boundary || self.0.limits != Limits::default()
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

impl Policy {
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
        let each = rules.map(|rule| match (rule.miss(request), rule.table) {
            (Some(miss), _) => format!("{} would match {}", rule.name, describe(rule, miss)),
            (None, Table::Source) => format!("{} labels the result {:?}", rule.name, rule.clauses.labels),
            (None, _) => format!("{} matches", rule.name),
        });
        each.collect()
    }

    /// Says what would have been allowed, so that the script's author can try that.
    fn why_unmatched(&self, request: &CapabilityRequest<'_>, subject: &Subject<'_>) -> String {
        let capability = request.capability();
        let grants = |rule: &&Rule| matches!(rule.table, Table::ALLOW | Table::ASK);
        let near = self.rules_for(capability, subject).filter(grants).take(GRANTS_SHOWN);
        let misses: Vec<String> = near.filter_map(|rule| Some(describe(rule, rule.miss(request)?))).collect();
        if !misses.is_empty() {
            return format!("the policy allows this only {}", misses.join(", or "));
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

fn describe(rule: &Rule, miss: Miss<'_>) -> String {
    match miss {
        Miss::Argument(pattern) => format!("where {pattern}"),
        Miss::Labels => format!("where {}", rule.conditions().join(" and ")),
        Miss::Unnamed(name) => {
            let mut named: Vec<&str> = rule.named_arguments().collect();
            named.sort_unstable();
            named.dedup();
            format!("without `{name:.40}` (it takes `{}`)", named.join("`, `"))
        }
    }
}
