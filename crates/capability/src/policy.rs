//! Who answers requests.

use alloc::{boxed::Box, format, string::String, sync::Arc, vec::Vec};

use serde::{Deserialize, Serialize};

use crate::{Capability, CapabilityDecision, CapabilityRequest, Verdict};

/// Decides what scripts may do. A closure from a request to a decision is one.
pub trait CapabilityPolicy: Send + Sync {
    /// Answers one request. A panic denies it.
    fn decide(&self, request: &CapabilityRequest<'_>) -> CapabilityDecision;

    /// What the guard does with the requests that this policy lets through.
    fn guard(&self) -> Guard {
        Guard::default()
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
}

/// Refuses everything, the clock and entropy included.
#[derive(Debug, Clone, Copy, Default)]
pub struct DenyAll;

impl CapabilityPolicy for DenyAll {
    fn decide(&self, _: &CapabilityRequest<'_>) -> CapabilityDecision {
        CapabilityDecision::deny("this host allows computation only")
    }
}

/// Refuses the listed capabilities and objects to nothing else. Best as one layer over a real policy.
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
}

/// Several policies at once. The strictest wins, in verdicts, terms and the guard's settings.
pub struct Layered(Vec<Box<dyn CapabilityPolicy>>);

impl Layered {
    /// Starts with one policy.
    pub fn new(first: impl CapabilityPolicy + 'static) -> Self {
        Self(Vec::new()).and(first)
    }

    /// Adds a policy, which can only restrict what the others allow.
    #[must_use]
    pub fn and(mut self, policy: impl CapabilityPolicy + 'static) -> Self {
        self.0.push(Box::new(policy));
        self
    }
}

impl CapabilityPolicy for Layered {
    fn decide(&self, request: &CapabilityRequest<'_>) -> CapabilityDecision {
        self.0.iter().fold(CapabilityDecision::no_objection(), |so_far, policy| match so_far.verdict() {
            Verdict::Deny => so_far,
            _ => so_far.and(policy.decide(request)),
        })
    }

    fn guard(&self) -> Guard {
        let stricter =
            |a: Guard, b: Guard| Guard::new(a.escalation.max(b.escalation), a.secrets.max(b.secrets));
        self.0.iter().map(|policy| policy.guard()).reduce(stricter).unwrap_or_default()
    }
}

impl core::fmt::Debug for Layered {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "Layered({} policies)", self.0.len())
    }
}
