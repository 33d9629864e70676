//! The host's floors and policies, made unable to panic.

mod context;

use std::sync::Arc;

pub(crate) use context::JudgingContext;
use tidegate_capability::{
    CapabilityDecision, CapabilityPolicy, CapabilityRequest, DenyAll, Floor, Guard, Verdict,
};
use tidegate_vm::machine::Layers;

use crate::threads::contain;

/// The warning, and the stamp on a report, where nothing but abstentions let requests through.
pub(crate) const ALL_ABSTAIN: &str =
    "every policy abstains, so whatever none of them refuses is granted; add one that says what is allowed";

pub(crate) struct Judges {
    floors: Floors,
    policy: Policies,
    scan: Floors,
}

impl Judges {
    pub(crate) fn new(
        floors: Vec<Arc<dyn Floor>>,
        policies: Vec<Arc<dyn CapabilityPolicy>>,
        scan: Arc<dyn Floor>,
    ) -> Self {
        let stricter =
            |a: Guard, b: Guard| Guard::new(a.escalation.max(b.escalation), a.secrets.max(b.secrets));
        let guards = policies.iter().map(|policy| contain(|| policy.guard()).unwrap_or_default());
        let guard = guards.reduce(stricter).unwrap_or_default();
        Self {
            floors: Floors(floors),
            policy: Policies { layers: policies, guard },
            scan: Floors(vec![scan]),
        }
    }

    pub(crate) fn layers(&self) -> Layers<'_> {
        Layers { floor: &self.floors, policy: &self.policy, scan: &self.scan, context: None }
    }

    pub(crate) fn has_one_policy(&self) -> bool {
        self.policy.layers.len() == 1
    }

    /// The protections that these policies are known to give up.
    pub(crate) fn weakened(&self) -> impl Iterator<Item = String> {
        let Policies { layers, guard } = &self.policy;
        let all_abstain = !layers.is_empty() && layers.iter().all(|policy| policy.only_refuses());
        guard.weakened().chain(all_abstain.then(|| ALL_ABSTAIN.to_owned()))
    }
}

struct Floors(Vec<Arc<dyn Floor>>);

impl Floor for Floors {
    fn refuses(&self, request: &CapabilityRequest<'_>) -> Option<String> {
        let first = contain(|| self.0.iter().find_map(|floor| floor.refuses(request)));
        first.unwrap_or_else(|_| Some("a floor panicked, which denies".into()))
    }
}

/// The strictest wins, in verdicts, terms and the guard's settings.
struct Policies {
    layers: Vec<Arc<dyn CapabilityPolicy>>,
    /// Read once, so that these are the settings stamped on every report.
    guard: Guard,
}

impl CapabilityPolicy for Policies {
    fn decide(&self, request: &CapabilityRequest<'_>) -> CapabilityDecision {
        let decision = contain(|| {
            let Some((first, rest)) = self.layers.split_first() else { return DenyAll.decide(request) };
            rest.iter().fold(first.decide(request), |so_far, policy| match so_far.verdict() {
                Verdict::Deny => so_far,
                _ => so_far.and(policy.decide(request)),
            })
        });
        decision.unwrap_or_else(|_| CapabilityDecision::deny("the policy panicked, which denies"))
    }

    fn guard(&self) -> Guard {
        self.guard
    }
}
