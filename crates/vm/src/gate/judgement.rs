//! Floor, then policy, then guard: the answer to one request.

use alloc::{boxed::Box, format, string::String, sync::Arc, vec::Vec};

use serde::{Deserialize, Serialize};
use tidegate_capability::{
    Approval, Budget, Capability, CapabilityDecision, CapabilityPolicy, CapabilityRequest, Floor, GuardMode,
    Judge, Operation, REDACTED, ResultLabels, RunContext, Terms, Verdict,
};

use super::guard;
use super::nearest::{self, Checks, Found, Nearest};

/// Who judges requests. Only the policy can allow one.
#[derive(Clone, Copy)]
pub struct Layers<'a> {
    /// Asked first.
    pub floor: &'a dyn Floor,
    pub policy: &'a dyn CapabilityPolicy,
    /// Asked last, and only about requests that turned out to be mutating.
    pub scan: &'a dyn Floor,
    /// The run that the requests belong to, with its sets, approvals and deadline.
    pub context: Option<&'a dyn RunContext>,
}

/// The gate's answer to one request, in the form that a journal keeps. It holds no secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Judgement {
    pub verdict: Verdict,
    pub by: Judge,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none", with = "shared_text")]
    pub rule: Option<Arc<str>>,
    /// Whether the effect may change something, now that the policy has had its say.
    pub mutating: bool,
    #[serde(default)]
    pub result: ResultLabels,
    /// For an ask: the allow that came nearest. With none, a person weighs the whole request.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub nearest: Option<Box<Nearest>>,
    /// For an ask: no earlier answer stands in for this one, and this one extends to no other.
    #[serde(default, skip_serializing_if = "core::ops::Not::not")]
    pub asks_each_time: bool,
    /// Whether every policy abstained.
    #[serde(default, skip_serializing_if = "core::ops::Not::not")]
    pub unvouched: bool,
    /// What the call is charged to, if it goes ahead.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub budgets: Vec<Budget>,
}

impl Layers<'_> {
    /// Judges `request`. Gives the policy's own decision too, for its terms.
    pub fn judge(self, request: &CapabilityRequest<'_>) -> (Judgement, CapabilityDecision) {
        let request = &request.within(self.context);
        let (decision, by) = match self.floor.refuses(request) {
            Some(reason) => (CapabilityDecision::deny(reason), Judge::Floor),
            None => (self.decide(request), Judge::Policy),
        };
        let mut judgement = Judgement {
            reason: decision.reason().map(|reason| without_secrets(reason, request)),
            rule: decision.shared_rule(),
            mutating: mutates(request, &decision),
            result: decision.result_labels().clone(),
            unvouched: decision.is_unvouched()
                && !matches!(request.capability(), Capability::Clock | Capability::Random),
            ..Judgement::new(decision.verdict(), by)
        };
        if judgement.verdict == Verdict::Ask
            || (judgement.verdict == Verdict::Allow && !request.seen().is_empty())
        {
            self.apply_guard(request, &decision, &mut judgement);
        }
        if judgement.verdict != Verdict::Deny
            && judgement.mutating
            && let Some(reason) = self.scan.refuses(request)
        {
            judgement.restrict(Verdict::Deny, Judge::Scan, without_secrets(&reason, request));
        }
        decision.budgets().iter().for_each(|budget| judgement.apply_budget(budget, request));
        // Opening a file writes nothing. The person is asked about the write, whose content they can see.
        if judgement.verdict == Verdict::Ask && matches!(request.operation(), Operation::OpenForWrite { .. })
        {
            (judgement.verdict, judgement.reason) = (Verdict::Allow, None);
        }
        (judgement, decision)
    }

    /// The policy's answer, with an `otherwise` ask in place of an allow that the guard would not take.
    pub fn decide(self, request: &CapabilityRequest<'_>) -> CapabilityDecision {
        let request = &request.within(self.context);
        let mut decision = self.policy.decide(request);
        if decision.verdict() != Verdict::Deny && self.watches_escalation(request, &decision) {
            decision.fall_back_unless(|terms| guard::accepts_untrusted(request, terms));
        }
        decision
    }

    /// The strictest answer to any of an operation's requests. It is mutating if any of them is.
    pub fn judge_all<'r>(
        self,
        requests: impl IntoIterator<Item = CapabilityRequest<'r>>,
    ) -> Option<Judgement> {
        requests.into_iter().map(|request| self.judge(&request).0).reduce(|first, next| {
            let mutating = first.mutating || next.mutating;
            Judgement { mutating, ..if next.verdict > first.verdict { next } else { first } }
        })
    }

    fn watches_escalation(self, request: &CapabilityRequest<'_>, decision: &CapabilityDecision) -> bool {
        request.seen().is_untrusted()
            && self.policy.guard().escalation != GuardMode::Off
            && mutates(request, decision)
    }

    fn apply_guard(
        self,
        request: &CapabilityRequest<'_>,
        decision: &CapabilityDecision,
        judgement: &mut Judgement,
    ) {
        let modes = self.policy.guard();
        let verdict = |mode| if mode == GuardMode::Ask { Verdict::Ask } else { Verdict::Deny };
        if modes.secrets != GuardMode::Off
            && let Some(objection) = guard::on_secrets(request, decision)
        {
            judgement.restrict(verdict(modes.secrets), Judge::Secrets, objection);
            judgement.asks_each_time = true;
        }
        let checks = Checks {
            escalation: self.watches_escalation(request, decision),
            secrets: judgement.asks_each_time,
        };
        let escalates =
            checks.escalation && !decision.vouches(|terms| guard::accepts_untrusted(request, terms));
        if judgement.verdict == Verdict::Deny || (judgement.verdict == Verdict::Allow && !escalates) {
            return;
        }
        let found = nearest::find(request, decision, checks);
        if escalates {
            // Where the policy wants a person to look anyway, the objection is for that person to weigh.
            let answer =
                if decision.verdict() == Verdict::Ask { Verdict::Ask } else { verdict(modes.escalation) };
            judgement.restrict(
                answer,
                Judge::Escalation,
                guard::on_escalation(request, decision, found.as_ref(), answer),
            );
        } else if let Some(shortfall) = found.as_ref().and_then(|found| found.candidate.shortfall()) {
            judgement.restrict(
                Verdict::Ask,
                Judge::Policy,
                format!("the policy allows this only {shortfall}"),
            );
        }
        if judgement.verdict == Verdict::Ask {
            judgement.recall_approvals(request, found);
        }
    }
}

impl Judgement {
    /// A verdict with no reason, rule or labels.
    pub fn new(verdict: Verdict, by: Judge) -> Self {
        Self {
            verdict,
            by,
            reason: None,
            rule: None,
            mutating: false,
            result: ResultLabels::default(),
            nearest: None,
            asks_each_time: false,
            unvouched: false,
            budgets: Vec::new(),
        }
    }

    /// It comes last, so that no remembered approval lifts it, and a person who is asked hears of it.
    fn apply_budget(&mut self, budget: &Budget, request: &CapabilityRequest<'_>) {
        if self.verdict == Verdict::Deny {
            return;
        }
        self.budgets.push(budget.clone());
        let objection = match request.context() {
            Some(run) => run.objection_of(budget, request),
            None => Some((Verdict::Deny, "there is no run to keep its budget".into())),
        };
        if let Some((verdict, reason)) = objection {
            self.restrict(verdict, Judge::Budget, reason);
            (self.by, self.asks_each_time) = (Judge::Budget, true);
        }
    }

    /// A remembered approval stands in for a person's answer, and so only ever settles a question.
    fn recall_approvals(&mut self, request: &CapabilityRequest<'_>, found: Option<Found>) {
        let as_a_whole = || request.context().is_some_and(|run| run.was_approved(request, Approval::Request));
        if !self.asks_each_time && (found.as_ref().is_some_and(|found| found.is_approved) || as_a_whole()) {
            (self.verdict, self.reason) =
                (Verdict::Allow, Some("a person approved these values earlier".into()));
        } else {
            self.nearest = found.filter(|found| !found.is_approved).map(|found| Box::new(found.nearest));
        }
    }

    fn restrict(&mut self, verdict: Verdict, by: Judge, reason: String) {
        if verdict > self.verdict {
            (self.verdict, self.by, self.reason) = (verdict, by, Some(reason));
        } else {
            self.reason = Some(match self.reason.take() {
                Some(earlier) if !earlier.is_empty() => earlier + "; " + &reason,
                _ => reason,
            });
        }
    }
}

/// A policy can vouch for what the gate cannot see into. A write is a write, whatever it says.
fn mutates(request: &CapabilityRequest<'_>, decision: &CapabilityDecision) -> bool {
    request.is_mutating()
        && match (request.capability(), request.operation()) {
            (Capability::FsWrite | Capability::MemoryWrite | Capability::Subprocess, _) => true,
            (_, Operation::Http(http)) if matches!(&*http.method, "GET" | "HEAD") && http.body.is_null() => {
                !decision.vouches(|terms| terms.is_read_only() || terms.is_host_named())
            }
            _ => !decision.vouches(Terms::is_read_only),
        }
}

/// A host's reason may quote the request, and is shown to the script's author.
pub(super) fn without_secrets(reason: &str, request: &CapabilityRequest<'_>) -> String {
    /// Replacing anything shorter would garble the reason's own words.
    const SHORTEST: usize = 4;

    /// Past this many bytes searched, it is cheaper to give no reason.
    const MOST_WORK: usize = 1 << 22;

    let (mut reason, mut work) = (String::from(reason), 0);
    if !request.carries().is_secret() {
        return reason;
    }
    let mut hide = |secret: &str| {
        if (SHORTEST..=reason.len()).contains(&secret.len()) && work <= MOST_WORK {
            work += reason.len();
            reason = reason.replace(secret, REDACTED);
        }
    };
    if request.shown_target() != request.target() {
        hide(request.target());
    }
    for argument in request.arguments().filter(|argument| argument.labels().is_secret()) {
        if argument.shown_name() != argument.name() {
            hide(argument.name());
        }
        let value = argument.value();
        let parts = value.as_list().unwrap_or(core::slice::from_ref(value));
        parts.iter().filter_map(|part| part.as_str()).for_each(&mut hide);
    }
    if work > MOST_WORK { "the reason is left out, since it could quote a secret".into() } else { reason }
}

/// A rule's name is shared with the policy, so that naming it costs a request nothing.
mod shared_text {
    use alloc::{string::String, sync::Arc};

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(text: &Option<Arc<str>>, serializer: S) -> Result<S::Ok, S::Error> {
        text.as_deref().serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Arc<str>>, D::Error> {
        Ok(Option::<String>::deserialize(deserializer)?.map(Arc::from))
    }
}
