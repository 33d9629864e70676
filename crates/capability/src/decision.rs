//! What a policy answers.

use alloc::{boxed::Box, string::String, sync::Arc, vec::Vec};
use core::fmt;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{Budget, Candidate, FieldRule, Terms, Unmet};

/// The three answers, from the most lenient to the strictest. There will be no fourth.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Go ahead.
    Allow,
    /// Go ahead if a person agrees.
    Ask,
    /// Refuse.
    Deny,
}

impl Verdict {
    /// `allow`, `ask` or `deny`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Ask => "ask",
            Self::Deny => "deny",
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The layer that had the last word on a request. In JSON it is the field `by`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Judge {
    /// The floor.
    Floor,
    /// A policy.
    Policy,
    /// The guard, on a mutation after untrusted data.
    Escalation,
    /// The guard, on a secret in an argument.
    Secrets,
    /// The threat scan.
    Scan,
    /// It was allowed, and then refused as it was about to be performed, as a hard link is.
    Effect,
    /// A [`Budget`].
    Budget,
}

/// The labels that a policy wants on a result.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ResultLabels {
    /// Whether the capability's own label, such as a tool's `untrusted`, is left off.
    #[serde(skip_serializing_if = "core::ops::Not::not")]
    pub replace_defaults: bool,
    /// The labels to put on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<String>,
    /// What is said of single parts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<FieldRule>,
}

impl ResultLabels {
    /// Leaves the default label on each part, and adds it to no set, unless `other` trusts it too.
    fn trust_only_with(&mut self, other: &Self) {
        for field in &mut self.fields {
            let holds = |theirs: &FieldRule| theirs.replace_defaults && field.at.starts_with(&theirs.at);
            field.replace_defaults &= other.replace_defaults || other.fields.iter().any(holds);
        }
    }
}

/// A policy's answer to one request.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct CapabilityDecision {
    verdict: Verdict,
    reason: Option<String>,
    rule: Option<Arc<str>>,
    /// How many policies had a say in the terms. Each must be content, through any one of its terms.
    layers: u16,
    terms: SmallVec<[(u16, Terms); 2]>,
    result: ResultLabels,
    /// Whether a policy asks whatever the arguments are, so that no rule is near to allowing it.
    insists: bool,
    alternatives: Option<Box<Alternatives>>,
    budgets: Vec<Budget>,
}

/// What else each policy, by its layer, might have answered.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
struct Alternatives {
    candidates: Vec<(u16, Candidate)>,
    /// The asks that take the place of an allow to which the escalation guard objects.
    fallbacks: Vec<(u16, CapabilityDecision)>,
}

impl CapabilityDecision {
    fn new(verdict: Verdict, reason: Option<String>) -> Self {
        Self {
            verdict,
            reason,
            rule: None,
            layers: 1,
            terms: SmallVec::new(),
            result: ResultLabels::default(),
            insists: verdict == Verdict::Ask,
            alternatives: None,
            budgets: Vec::new(),
        }
    }

    /// Allows the request, if the guard agrees.
    pub fn allow() -> Self {
        Self::new(Verdict::Allow, None)
    }

    /// Wants a person to agree first.
    pub fn ask(reason: impl Into<String>) -> Self {
        Self::new(Verdict::Ask, Some(reason.into()))
    }

    /// Refuses. The script is told `reason`, so say what it could do instead.
    pub fn deny(reason: impl Into<String>) -> Self {
        Self::new(Verdict::Deny, Some(reason.into()))
    }

    /// Allows the request, and leaves terms and labels to the runtime's other policies.
    ///
    /// A plain [`allow`](Self::allow) vouches for nothing, and so overrules another layer's `read_only`.
    pub fn no_objection() -> Self {
        Self { layers: 0, ..Self::allow() }
    }

    /// Adds terms. Given several, the guard is content if any one of them covers the request.
    pub fn with_terms(mut self, terms: Terms) -> Self {
        self.layers = self.layers.max(1);
        self.terms.push((self.layers - 1, terms));
        self
    }

    /// Puts `labels` on the result in place of the capability's default. None at all means trusted.
    pub fn with_labels<S: Into<String>>(mut self, labels: impl IntoIterator<Item = S>) -> Self {
        self.layers = self.layers.max(1);
        self.result.replace_defaults = true;
        self.result.labels.extend(labels.into_iter().map(Into::into));
        self
    }

    /// Puts `labels` on these parts of the result, such as `*.email`, in place of the default. The way
    /// to them loses the default too. Other values and keys keep it.
    pub fn with_fields<F: AsRef<str>, S: Into<String>>(
        self,
        fields: impl IntoIterator<Item = F>,
        labels: impl IntoIterator<Item = S>,
    ) -> Self {
        let labels: Vec<String> = labels.into_iter().map(Into::into).collect();
        self.with_field_rules(fields.into_iter().map(|path| FieldRule::new(path.as_ref(), &labels)))
    }

    /// Adds the values of the [fields](Self::with_fields) given so far to the set `name`. With no
    /// fields it adds those of the whole result, if that is [trusted](Self::with_labels).
    pub fn adds_to(mut self, name: impl Into<String>) -> Self {
        let (name, result) = (name.into(), &mut self.result);
        if result.fields.is_empty() && result.replace_defaults {
            result.fields.push(FieldRule::new("", &[]));
        }
        let into_set = |field: &FieldRule| FieldRule { adds_to: Some(name.clone()), ..field.clone() };
        let added: Vec<_> =
            result.fields.iter().filter(|field| field.adds_to.is_none()).map(into_set).collect();
        result.fields.extend(added);
        self
    }

    /// Asks a person, and does not refuse, where these terms don't satisfy the escalation guard.
    pub fn otherwise_ask(self, reason: impl Into<String>) -> Self {
        self.falling_back_on(Self::ask(reason))
    }

    /// For an ask: says that, but for these arguments, the request would be allowed on its terms.
    /// The person sees them first, and can have their values remembered.
    pub fn flagging<S: Into<String>>(self, arguments: impl IntoIterator<Item = S>) -> Self {
        let unmet = |name: S| Unmet { argument: name.into(), wanted: String::new(), items: None };
        let unmet: Vec<Unmet> = arguments.into_iter().map(unmet).collect();
        if self.verdict != Verdict::Ask || unmet.is_empty() {
            return self;
        }
        let terms = self.terms().last().cloned().unwrap_or_default();
        self.with_candidate(Candidate { terms, unmet, ..Candidate::default() })
    }

    /// Charges the call to a budget, if it is let through. A call that doesn't fit is refused or asked
    /// about. With no store, a day's budget lasts only as long as the runtime.
    pub fn charging(mut self, budget: Budget) -> Self {
        self.budgets.push(budget);
        self
    }

    /// Names the deciding rule, for the journal.
    pub fn by_rule(mut self, rule: impl Into<Arc<str>>) -> Self {
        self.rule = Some(rule.into());
        self
    }

    /// Both decisions at once: the stricter verdict, only what both vouch for, and the labels of either.
    pub fn and(mut self, other: Self) -> Self {
        let mut other = other;
        if self.layers > 0
            && other.layers > 0
            && !(self.result.fields.is_empty() && other.result.fields.is_empty())
        {
            let ours = self.result.clone();
            self.result.trust_only_with(&other.result);
            other.result.trust_only_with(&ours);
        }
        if other.verdict > self.verdict || (other.verdict == self.verdict && self.layers == 0) {
            (self.verdict, self.reason, self.rule) = (other.verdict, other.reason, other.rule);
        }
        self.result.replace_defaults = match (self.layers, other.layers) {
            (0, _) => other.result.replace_defaults,
            (_, 0) => self.result.replace_defaults,
            _ => self.result.replace_defaults && other.result.replace_defaults,
        };
        self.result.labels.extend(other.result.labels);
        self.result.fields.extend(other.result.fields);
        self.insists |= other.insists;
        self.budgets.extend(other.budgets);
        let first = self.layers;
        if let Some(theirs) = other.alternatives {
            let ours = self.alternatives.get_or_insert_default();
            ours.candidates
                .extend(theirs.candidates.into_iter().map(|(at, each)| (first.saturating_add(at), each)));
            ours.fallbacks
                .extend(theirs.fallbacks.into_iter().map(|(at, each)| (first.saturating_add(at), each)));
        }
        self.terms.extend(other.terms.into_iter().map(|(layer, terms)| (first.saturating_add(layer), terms)));
        self.layers = first.saturating_add(other.layers);
        self
    }

    /// Allow, ask or deny.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// Why it asks or denies.
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }

    /// The deciding rule.
    pub fn rule(&self) -> Option<&str> {
        self.rule.as_deref()
    }
}

/// For the gate and the effects.
#[doc(hidden)]
impl CapabilityDecision {
    /// Whether every policy gave some terms that pass `test`.
    pub fn vouches(&self, test: impl Fn(&Terms) -> bool) -> bool {
        let content = |layer| self.terms.iter().any(|(own, terms)| *own == layer && test(terms));
        self.layers > 0 && (0..self.layers).all(content)
    }

    /// The names that every policy lists in some of its terms, sorted, once each.
    pub fn agreed(&self, names: impl Fn(&Terms) -> &[String]) -> Vec<&str> {
        let listed = self.terms().flat_map(&names);
        let mut agreed: Vec<&str> = listed
            .filter(|name| self.vouches(|terms| names(terms).contains(name)))
            .map(String::as_str)
            .collect();
        agreed.sort_unstable();
        agreed.dedup();
        agreed
    }

    /// The terms of every policy.
    pub fn terms(&self) -> impl Iterator<Item = &Terms> {
        self.terms.iter().map(|(_, terms)| terms)
    }

    /// Whether no policy had a say: each one only refuses other things.
    pub fn is_unvouched(&self) -> bool {
        self.layers == 0
    }

    /// Adds `labels` to the result, beside the capability's default.
    pub fn with_further_labels(mut self, labels: &[String]) -> Self {
        self.result.labels.extend_from_slice(labels);
        self
    }

    pub fn with_field_rules(mut self, fields: impl IntoIterator<Item = FieldRule>) -> Self {
        self.layers = self.layers.max(1);
        self.result.fields.extend(fields);
        self
    }

    pub fn with_candidate(mut self, candidate: Candidate) -> Self {
        (self.layers, self.insists) = (self.layers.max(1), self.insists && self.layers > 1);
        self.alternatives.get_or_insert_default().candidates.push((self.layers - 1, candidate));
        self
    }

    /// `ask` is the answer, and its terms are added, if this layer's terms don't satisfy the escalation guard.
    pub fn falling_back_on(mut self, ask: Self) -> Self {
        self.layers = self.layers.max(1);
        self.alternatives.get_or_insert_default().fallbacks.push((self.layers - 1, ask));
        self
    }

    /// Asks in place of each allow that has a fallback, and none of whose terms pass `suffices`.
    pub fn fall_back_unless(&mut self, suffices: impl Fn(&Terms) -> bool) {
        let Some(alternatives) = &mut self.alternatives else { return };
        for (layer, ask) in core::mem::take(&mut alternatives.fallbacks) {
            if self.terms.iter().any(|(own, terms)| *own == layer && suffices(terms)) {
                continue;
            }
            self.terms.extend(ask.terms.into_iter().map(|(_, terms)| (layer, terms)));
            if self.verdict == Verdict::Allow {
                (self.verdict, self.reason, self.rule) = (Verdict::Ask, ask.reason, ask.rule);
            }
        }
    }

    /// For each policy, the allows that could let the request through. `None` if one asks regardless.
    pub fn candidates(&self) -> Option<Vec<Vec<Candidate>>> {
        let of_layer = |layer: u16| {
            let given = self.alternatives.iter().flat_map(|alternatives| &alternatives.candidates);
            let given: Vec<_> =
                given.filter(|(own, _)| *own == layer).map(|(_, each)| each.clone()).collect();
            if !given.is_empty() {
                return given;
            }
            let terms = self.terms.iter().filter(|(own, _)| *own == layer).map(|(_, terms)| terms.clone());
            terms.chain([Terms::new()]).map(|terms| Candidate { terms, ..Candidate::default() }).collect()
        };
        (!self.insists).then(|| (0..self.layers).map(of_layer).collect())
    }

    pub fn budgets(&self) -> &[Budget] {
        &self.budgets
    }

    pub fn shared_rule(&self) -> Option<Arc<str>> {
        self.rule.clone()
    }

    pub fn result_labels(&self) -> &ResultLabels {
        &self.result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_only() -> CapabilityDecision {
        CapabilityDecision::allow().with_terms(Terms::new()).with_terms(Terms::new().read_only())
    }

    #[test]
    fn the_stricter_verdict_wins_in_either_order() {
        let (ask, deny) = (CapabilityDecision::ask("why"), CapabilityDecision::deny("no"));
        assert_eq!(ask.clone().and(deny.clone()).reason(), Some("no"));
        assert_eq!(deny.and(ask.clone()).reason(), Some("no"));
        assert_eq!(read_only().and(ask).verdict(), Verdict::Ask);
    }

    #[test]
    fn every_layer_with_a_say_must_vouch() {
        assert!(read_only().and(read_only()).vouches(Terms::is_read_only));
        assert!(CapabilityDecision::no_objection().and(read_only()).vouches(Terms::is_read_only));
        assert!(!CapabilityDecision::allow().and(read_only()).vouches(Terms::is_read_only));
        assert!(!CapabilityDecision::no_objection().vouches(Terms::is_read_only));
    }

    #[test]
    fn one_layer_cannot_trust_a_result_for_all() {
        let trusting = CapabilityDecision::allow().with_labels([""; 0]);
        assert!(!trusting.and(CapabilityDecision::allow()).result_labels().replace_defaults);
    }
}
