//! Who sent a script to the service, or answers its question.

use serde::{Deserialize, Serialize};

/// Somebody whom the service has authenticated. A run's journal keeps the one that sent it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Principal {
    /// What the journal calls them.
    pub name: String,
    /// The identity provider's group whose policy their scripts run under.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    /// The person that they act for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
}

impl Principal {
    /// Whether one person is behind both. Letter case is ignored, as it is in mail addresses.
    pub fn shares_a_person_with(&self, other: &Self) -> bool {
        let names = |one: &Self| [Some(&one.name), one.owner.as_ref()].map(|name| Some(name?.to_lowercase()));
        names(self).iter().any(|name| name.is_some() && names(other).contains(name))
    }
}
