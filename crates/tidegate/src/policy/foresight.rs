//! What `check` must know of the rules, to say what labels will make of a request.

use tidegate_capability::Capability;

use super::Policy;
use super::pattern::Subject;

impl Policy {
    /// Whether a rule for this target looks at the values of arguments.
    pub(crate) fn looks_at_values(&self, capability: Capability, target: &str) -> bool {
        let subject = Subject::named(capability, target);
        self.rules_of(capability).any(|rule| !rule.clauses.args.is_empty() && rule.target.matches(&subject))
    }

    /// Every label that a rule gives to some result of this capability.
    pub(crate) fn labels_for_any(&self, capability: Capability) -> impl Iterator<Item = &str> {
        self.rules_of(capability).flat_map(|rule| &rule.clauses.labels).map(String::as_str)
    }
}
