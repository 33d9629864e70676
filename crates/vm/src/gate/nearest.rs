//! The allow that came nearest to letting a request through, and the arguments that it does not cover.

use alloc::{string::String, sync::Arc, vec::Vec};
use core::cmp::Reverse;

use serde::{Deserialize, Serialize};
use tidegate_capability::{Approval, Candidate, CapabilityDecision, CapabilityRequest, Terms, Unmet};

use super::guard;

/// A rule that leaves more arguments uncovered, or ones with longer names, is not near.
const MOST_FLAGGED: usize = 64;
const LONGEST_NAME: usize = 200;

/// What a person is asked to weigh.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Nearest {
    /// The rule's name, if it has one.
    pub rule: Option<String>,
    pub flagged: Vec<Flagged>,
}

/// An argument that a rule does not cover, and whose value nobody has approved.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flagged {
    pub argument: String,
    /// The rule's fingerprint. An approved value counts under that rule alone, so that its other bounds hold.
    pub under: String,
}

/// Which of the guard's checks apply to a request.
#[derive(Clone, Copy)]
pub(super) struct Checks {
    pub escalation: bool,
    pub secrets: bool,
}

#[derive(Default)]
pub(super) struct Found {
    pub nearest: Nearest,
    /// The rule to blame: that of the first policy which is not content.
    pub candidate: Candidate,
    /// Whether remembered values make up for all that the rules lack.
    pub is_approved: bool,
}

/// `None` if some policy has no allow that other values could satisfy.
pub(super) fn find(
    request: &CapabilityRequest<'_>,
    decision: &CapabilityDecision,
    checks: Checks,
) -> Option<Found> {
    let (mut found, mut falls_short) = (Found::default(), false);
    for candidates in decision.candidates()? {
        let weighed = candidates.into_iter().filter_map(|candidate| {
            let mut open = uncovered(request, &candidate, checks)?;
            let is_short = !open.is_empty();
            open.retain(|argument| !is_approved(request, &candidate, argument));
            Some((open, is_short, candidate))
        });
        // Of two that are as near, the one with more bounds says more about what would work.
        let (open, is_short, mut candidate) =
            weighed.min_by_key(|(open, _, candidate)| (open.len(), Reverse(candidate.conditions)))?;
        falls_short |= is_short;
        let under = candidate.fingerprint.as_deref().unwrap_or_default();
        let is_first = found.nearest.flagged.is_empty();
        found
            .nearest
            .flagged
            .extend(open.iter().map(|argument| Flagged { argument: argument.clone(), under: under.into() }));
        if is_first && !open.is_empty() {
            candidate.unmet.retain(|unmet| open.contains(&unmet.argument));
            found.nearest.rule = candidate.rule.as_ref().map(|rule: &Arc<str>| String::from(&**rule));
            found.candidate = candidate;
        }
    }
    found.is_approved = found.nearest.flagged.is_empty();
    falls_short.then_some(found)
}

/// The arguments that keep `candidate` from allowing the request. `None` if no values would do.
fn uncovered(request: &CapabilityRequest<'_>, candidate: &Candidate, checks: Checks) -> Option<Vec<String>> {
    let terms: &Terms = &candidate.terms;
    let escalation = checks.escalation && !terms.is_read_only();
    if escalation && (!terms.may_follow_untrusted() || guard::has_untrusted_name(request, terms)) {
        return None;
    }
    let stray = request.arguments().filter(|argument| {
        let (name, labels) = (argument.name(), argument.labels());
        (escalation && labels.is_untrusted() && !terms.takes_untrusted_in(name))
            || (checks.secrets && labels.is_secret() && !terms.takes_secret_in(name))
    });
    let mut names: Vec<String> = Vec::new();
    let unmet = candidate.unmet.iter().map(|unmet| unmet.argument.as_str());
    for name in unmet.chain(stray.map(|argument| -> &str { argument.name() })) {
        if names.len() == MOST_FLAGGED || name.len() > LONGEST_NAME {
            return None;
        }
        if !names.iter().any(|known| known == name) {
            names.push(name.into());
        }
    }
    // A script can make a name out of a secret, and these names are shown and recorded.
    let has_secret_names = request.arguments().next().is_some_and(|first| first.shown_name() != first.name());
    (names.is_empty() || !has_secret_names).then_some(names)
}

fn is_approved(request: &CapabilityRequest<'_>, candidate: &Candidate, argument: &str) -> bool {
    let Some(context) = request.context() else { return false };
    let (rule, given) = (candidate.fingerprint.as_deref().unwrap_or_default(), request.argument(argument));
    let value = given.as_ref().map(|given| given.value());
    if context.was_approved(request, Approval::Value { rule, argument, value }) {
        return true;
    }
    let unmet = candidate.unmet.iter().find(|unmet| unmet.argument == argument);
    let (Some(Unmet { items: Some(failed), .. }), Some(value)) = (unmet, value) else { return false };
    let items = value.as_list().unwrap_or(core::slice::from_ref(value));
    let approved = |item| context.was_approved(request, Approval::Item { rule, argument, item });
    !failed.is_empty() && failed.iter().all(|at| items.get(*at).is_some_and(approved))
}
