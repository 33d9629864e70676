//! Floor, then policy, then guard: the answer to one request.

use alloc::{string::String, sync::Arc};

use serde::{Deserialize, Serialize};
use tidegate_capability::{
    Capability, CapabilityDecision, CapabilityPolicy, CapabilityRequest, Floor, GuardMode, Judge, Operation,
    REDACTED, ResultLabels, Terms, Verdict,
};

use super::guard;

/// Who judges requests. Only the policy can allow one.
#[derive(Clone, Copy)]
pub struct Layers<'a> {
    /// Asked first.
    pub floor: &'a dyn Floor,
    pub policy: &'a dyn CapabilityPolicy,
    /// Asked last, and only about requests that turned out to be mutating.
    pub scan: &'a dyn Floor,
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
}

impl Layers<'_> {
    /// Judges `request`. Gives the policy's own decision too, for its terms.
    pub fn judge(self, request: &CapabilityRequest<'_>) -> (Judgement, CapabilityDecision) {
        let (decision, by) = match self.floor.refuses(request) {
            Some(reason) => (CapabilityDecision::deny(reason), Judge::Floor),
            None => (self.policy.decide(request), Judge::Policy),
        };
        let mut judgement = Judgement {
            verdict: decision.verdict(),
            by,
            reason: decision.reason().map(|reason| without_secrets(reason, request)),
            rule: decision.shared_rule(),
            mutating: mutates(request, &decision),
            result: decision.result_labels().clone(),
        };
        if judgement.verdict != Verdict::Deny && !request.seen().is_empty() {
            self.apply_guard(request, &decision, &mut judgement);
        }
        if judgement.verdict != Verdict::Deny
            && judgement.mutating
            && let Some(reason) = self.scan.refuses(request)
        {
            judgement.restrict(Verdict::Deny, Judge::Scan, without_secrets(&reason, request));
        }
        (judgement, decision)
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
        }
        if modes.escalation != GuardMode::Off
            && judgement.verdict != Verdict::Deny
            && judgement.mutating
            && let Some(objection) = guard::on_escalation(request, decision)
        {
            // Where the policy wants a person to look anyway, the objection is for that person to weigh.
            let asks = decision.verdict() == Verdict::Ask;
            judgement.restrict(
                if asks { Verdict::Ask } else { verdict(modes.escalation) },
                Judge::Escalation,
                objection,
            );
        }
    }
}

impl Judgement {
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

    let mut reason = String::from(reason);
    if !request.carries().is_secret() {
        return reason;
    }
    let mut hide = |secret: &str| {
        if secret.len() >= SHORTEST {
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
    reason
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
