//! Who answers requests.

use alloc::{format, string::String, sync::Arc, vec::Vec};

use serde::{Deserialize, Serialize};

use crate::{Capability, CapabilityDecision, CapabilityRequest};

/// Decides what scripts may do. A closure from a request to a decision is one.
pub trait CapabilityPolicy: Send + Sync {
    /// Answers one request. A panic denies it.
    fn decide(&self, request: &CapabilityRequest<'_>) -> CapabilityDecision;

    /// What the guard does with the requests that this policy lets through.
    fn guard(&self) -> Guard {
        Guard::default()
    }

    /// Whether it has settings besides its rules and guard, which a wrapper around it would lose.
    #[doc(hidden)]
    fn has_settings(&self) -> bool {
        false
    }

    /// Whether it never allows anything itself, and only objects or abstains.
    #[doc(hidden)]
    fn only_refuses(&self) -> bool {
        false
    }
}

impl<F: Fn(&CapabilityRequest<'_>) -> CapabilityDecision + Send + Sync> CapabilityPolicy for F {
    fn decide(&self, request: &CapabilityRequest<'_>) -> CapabilityDecision {
        self(request)
    }
}

impl<P: CapabilityPolicy + ?Sized> CapabilityPolicy for Arc<P> {
    fn decide(&self, request: &CapabilityRequest<'_>) -> CapabilityDecision {
        P::decide(self, request)
    }

    fn guard(&self) -> Guard {
        P::guard(self)
    }

    fn has_settings(&self) -> bool {
        P::has_settings(self)
    }

    fn only_refuses(&self) -> bool {
        P::only_refuses(self)
    }
}

/// Refuses some requests before any policy is asked. It cannot allow anything.
pub trait Floor: Send + Sync {
    /// The reason to refuse `request`, if there is one.
    fn refuses(&self, request: &CapabilityRequest<'_>) -> Option<String>;
}

impl<F: Fn(&CapabilityRequest<'_>) -> Option<String> + Send + Sync> Floor for F {
    fn refuses(&self, request: &CapabilityRequest<'_>) -> Option<String> {
        self(request)
    }
}

/// What the guard does about a request that it objects to, from the most lenient to the strictest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum GuardMode {
    /// Nothing.
    Off,
    /// Asks a person.
    Ask,
    /// Refuses it.
    #[default]
    Deny,
}

/// The guard's settings. Both deny by default.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Guard {
    /// For a mutation after untrusted data.
    pub escalation: GuardMode,
    /// For a secret in an argument.
    pub secrets: GuardMode,
}

impl Guard {
    /// A guard with these settings.
    pub const fn new(escalation: GuardMode, secrets: GuardMode) -> Self {
        Self { escalation, secrets }
    }

    /// Each guard that is off, in the words of a warning.
    #[doc(hidden)]
    pub fn weakened(self) -> impl Iterator<Item = String> {
        let modes = [(self.escalation, "escalation"), (self.secrets, "secrets")].into_iter();
        modes.filter(|(mode, _)| *mode == GuardMode::Off).map(|(_, name)| format!("the {name} guard is off"))
    }
}

/// Refuses everything, the clock and entropy included.
#[derive(Debug, Clone, Copy, Default)]
pub struct DenyAll;

impl CapabilityPolicy for DenyAll {
    fn decide(&self, _: &CapabilityRequest<'_>) -> CapabilityDecision {
        CapabilityDecision::deny("this host allows computation only")
    }
}

/// Refuses the listed capabilities and objects to nothing else. Use it as one layer over a real
/// policy: alone, it grants all that it doesn't list, which is warned of and stamped on each report.
#[derive(Debug, Clone, Default)]
pub struct DenyList(Vec<Capability>);

impl DenyList {
    /// Refuses `capabilities`.
    pub fn new(capabilities: impl IntoIterator<Item = Capability>) -> Self {
        Self(capabilities.into_iter().collect())
    }
}

impl CapabilityPolicy for DenyList {
    fn decide(&self, request: &CapabilityRequest<'_>) -> CapabilityDecision {
        if self.0.contains(&request.capability()) {
            CapabilityDecision::deny(format!("this host never allows {}", request.capability()))
        } else {
            CapabilityDecision::no_objection()
        }
    }

    fn only_refuses(&self) -> bool {
        true
    }
}
