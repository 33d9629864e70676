//! The guard: what labels forbid, however generous the policy's rules are.
//!
//! Each function gives its objection, worded for a model that will try again.

use alloc::{format, string::String, vec::Vec};

use tidegate_capability::{
    Argument, Capability, CapabilityDecision, CapabilityRequest, LabelSet, Operation, REDACTED, SECRET,
    Terms, UNTRUSTED, Verdict,
};

use super::nearest::Found;

/// The argument that the name of a tool, agent or syscall counts as.
const NAME: &str = "name";

/// Whether `terms` let a mutation follow the untrusted data that has reached it.
pub(super) fn accepts_untrusted(request: &CapabilityRequest<'_>, terms: &Terms) -> bool {
    terms.is_read_only() || (terms.may_follow_untrusted() && stray_untrusted(request, terms).is_none())
}

/// Whether untrusted data chose the tool, agent or syscall, and `terms` leave that choice open.
pub(super) fn has_untrusted_name(request: &CapabilityRequest<'_>, terms: &Terms) -> bool {
    named(request).is_some_and(LabelSet::is_untrusted) && !terms.is_target_bounded()
}

fn stray_untrusted<'a>(request: &CapabilityRequest<'a>, terms: &Terms) -> Option<Place<'a>> {
    let argument = (request.arguments())
        .find(|argument| argument.labels().is_untrusted() && !terms.takes_untrusted_in(argument.name()));
    let name = || named(request).filter(|_| has_untrusted_name(request, terms));
    argument.map(Place::Argument).or_else(|| name().map(Place::Name))
}

/// The objection to a mutation after untrusted data that no terms accept. It blames the nearest rule.
pub(super) fn on_escalation(
    request: &CapabilityRequest<'_>,
    decision: &CapabilityDecision,
    found: Option<&Found>,
    answer: Verdict,
) -> String {
    let shortfall = found.and_then(|found| found.candidate.shortfall());
    let is_steered = request.own_labels(|flow| flow.author).is_untrusted();
    if let Some(shortfall) = shortfall {
        if is_steered {
            return to_steered(request, &format!("the policy allows this only {shortfall}"), answer);
        }
        let read = sources(request.seen(), UNTRUSTED);
        return format!("after untrusted data from {read}, the policy allows this only {shortfall}");
    }
    let stray = |terms: &Terms| stray_untrusted(request, terms);
    let flagged = found.into_iter().flat_map(|found| &found.nearest.flagged);
    let flagged = flagged
        .filter_map(|flagged| request.argument(&flagged.argument))
        .find(|argument| argument.labels().is_untrusted());
    let nearest = flagged
        .map(Place::Argument)
        .or_else(|| decision.terms().filter(|terms| terms.may_follow_untrusted()).find_map(stray));
    let has_terms = decision.terms().any(Terms::may_follow_untrusted);
    match nearest.or_else(|| stray(&Terms::new())) {
        Some(place) if is_steered && has_terms => to_steered(
            request,
            &format!("the policy does not accept that in {}", place.describe(request)),
            answer,
        ),
        _ if is_steered => {
            let rule =
                format!("the policy marks {} neither `read_only` nor `accepts_untrusted`", callee(request));
            to_steered(request, &rule, answer)
        }
        Some(place) if has_terms => format!(
            "{} came from {}, which is untrusted, and the policy does not accept untrusted data there",
            place.describe(request),
            sources(place.labels(), UNTRUSTED),
        ),
        Some(place) => format!(
            "{} came from {}, which is untrusted; after untrusted data, only what the policy marks \
             `read_only` or `accepts_untrusted` may run",
            place.describe(request),
            sources(place.labels(), UNTRUSTED),
        ),
        None => format!(
            "{} may change something, and this run has read untrusted data from {}; after that, only what \
             the policy marks `read_only` or `accepts_untrusted` may run",
            callee(request),
            sources(request.seen(), UNTRUSTED),
        ),
    }
}

/// No line is to blame, and to name one would invite a retry with a literal, which can't work.
fn to_steered(request: &CapabilityRequest<'_>, rule: &str, answer: Verdict) -> String {
    let read = request.own_labels(|flow| flow.author).sources().filter(|source| source.has(UNTRUSTED));
    let advice = match answer {
        Verdict::Deny => {
            ". Rewriting the script won't help: use values that the policy lists, or tell the user, who can do \
             this step or start a new conversation"
        }
        _ => "",
    };
    format!(
        "this conversation has read untrusted text, from {}, so every value in its scripts counts as untrusted, \
         literals too; {rule}{advice}",
        listed(read.map(|source| source.origin().into()).collect()),
    )
}

/// Objects to a secret in any argument that the terms do not accept one in.
pub(super) fn on_secrets(request: &CapabilityRequest<'_>, decision: &CapabilityDecision) -> Option<String> {
    let leaves = !matches!(request.capability(), Capability::Env | Capability::Clock | Capability::Random);
    if !leaves || !request.carries().is_secret() {
        return None;
    }
    let stray = |terms: &Terms| {
        // The choice among tools can spell out a secret, so it is safe only among those that may have one.
        let name_accepted =
            terms.takes_secret_in(NAME) || (terms.is_target_bounded() && terms.takes_any_secret());
        let name = named(request).filter(|labels| labels.is_secret() && !name_accepted);
        let argument = request
            .arguments()
            .find(|argument| argument.labels().is_secret() && !terms.takes_secret_in(argument.name()));
        argument.map(Place::Argument).or(name.map(Place::Name))
    };
    if decision.vouches(|terms| stray(terms).is_none()) {
        return None;
    }
    let place = decision.terms().find_map(stray).or_else(|| stray(&Terms::new()))?;
    Some(format!(
        "{} carries a secret from {}, and the policy does not list it in `accepts_secret`",
        place.describe(request),
        sources(place.labels(), SECRET),
    ))
}

/// Where in a request a label has reached.
enum Place<'a> {
    Name(LabelSet<'a>),
    Argument(Argument<'a>),
}

impl<'a> Place<'a> {
    fn labels(&self) -> LabelSet<'a> {
        match self {
            Self::Name(labels) => *labels,
            Self::Argument(argument) => argument.labels(),
        }
    }

    fn describe(&self, request: &CapabilityRequest<'_>) -> String {
        match self {
            Self::Name(_) => format!("the name of {}", callee(request)),
            Self::Argument(argument) if argument.shown_name() == REDACTED => {
                format!("an argument of {}", callee(request))
            }
            Self::Argument(argument) => format!("`{:.80}` of {}", argument.name(), callee(request)),
        }
    }
}

/// The labels on the target, where that is a name which is not among the arguments.
fn named<'a>(request: &CapabilityRequest<'a>) -> Option<LabelSet<'a>> {
    let by_name = matches!(
        request.operation(),
        Operation::Tool { .. } | Operation::Agent { .. } | Operation::Syscall { .. }
    );
    by_name.then(|| request.target_labels())
}

fn callee<'a>(request: &CapabilityRequest<'a>) -> &'a str {
    if named(request).is_some() { request.shown_target() } else { request.builtin() }
}

fn sources(labels: LabelSet<'_>, label: &str) -> String {
    listed(labels.sources().filter(|source| source.has(label)).map(|source| format!("{source}")).collect())
}

fn listed(all: Vec<String>) -> String {
    const MOST: usize = 3;

    match all.split_at_checked(MOST) {
        Some((first, rest)) if !rest.is_empty() => format!("{} and {} more", first.join(", "), rest.len()),
        _ => all.join(" and "),
    }
}
