//! The host's floors and policies, made unable to panic.

use std::sync::Arc;

use tidegate_capability::{CapabilityDecision, CapabilityPolicy, CapabilityRequest, Floor, Guard};
use tidegate_vm::machine::Layers;

use crate::threads::contain;

pub(crate) struct Judges {
    floors: Floors,
    policy: Contained,
    scan: Floors,
}

impl Judges {
    pub(super) fn new(
        floors: Vec<Arc<dyn Floor>>,
        policy: Arc<dyn CapabilityPolicy>,
        scan: Arc<dyn Floor>,
    ) -> Self {
        let guard = contain(|| policy.guard()).unwrap_or_default();
        Self { floors: Floors(floors), policy: Contained { policy, guard }, scan: Floors(vec![scan]) }
    }

    pub(crate) fn layers(&self) -> Layers<'_> {
        Layers { floor: &self.floors, policy: &self.policy, scan: &self.scan }
    }
}

struct Floors(Vec<Arc<dyn Floor>>);

impl Floor for Floors {
    fn refuses(&self, request: &CapabilityRequest<'_>) -> Option<String> {
        let first = contain(|| self.0.iter().find_map(|floor| floor.refuses(request)));
        first.unwrap_or_else(|_| Some("a floor panicked, which denies".into()))
    }
}

/// The guard's settings are read once, so that they are the ones stamped on every report.
struct Contained {
    policy: Arc<dyn CapabilityPolicy>,
    guard: Guard,
}

impl CapabilityPolicy for Contained {
    fn decide(&self, request: &CapabilityRequest<'_>) -> CapabilityDecision {
        let decision = contain(|| self.policy.decide(request));
        decision.unwrap_or_else(|_| CapabilityDecision::deny("the policy panicked, which denies"))
    }

    fn guard(&self) -> Guard {
        self.guard
    }
}
