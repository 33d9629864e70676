//! What a request knows of the run that made it.

use alloc::{string::String, sync::Arc};

use crate::{Budget, CapabilityRequest, Data, Verdict};

/// The run behind a request, as its judges may consult it.
pub trait RunContext: Send + Sync {
    /// The run's id, if there is a run.
    fn run_id(&self) -> Option<&str>;

    /// The name of its session, if that has one.
    fn session(&self) -> Option<&str>;

    /// Whether `value` is in the set, by the policy file's patterns or because it was added.
    fn is_in_set(&self, set: &str, value: &Data) -> bool;

    /// Whether the user, the host or a tool added `value` to the set. `loosely` is for a rule that
    /// restricts, and takes other spellings too.
    fn was_added(&self, set: &str, value: &Data, loosely: bool) -> bool;

    /// Whether a person approved this before, and asked for that to be remembered.
    fn was_approved(&self, request: &CapabilityRequest<'_>, approval: Approval<'_>) -> bool;

    /// Why the request can't simply be charged to `budget`, and whether that refuses it or asks.
    fn objection_of(&self, budget: &Budget, request: &CapabilityRequest<'_>) -> Option<(Verdict, String)>;

    /// Whether the run is over. Long work asks now and then, and refuses the request if so.
    fn is_out_of_time(&self) -> bool;

    /// The same run, for a policy that can't borrow it.
    fn to_shared(&self) -> Arc<dyn RunContext>;
}

/// What a remembered approval can be about, for one capability and target.
#[derive(Clone, Copy)]
pub enum Approval<'a> {
    /// The request exactly as it is, with no argument changed, added or left out.
    Request,
    /// A value that one rule did not cover. `None` is an argument that was left out.
    Value {
        /// The rule's [`fingerprint`](crate::Candidate::fingerprint).
        rule: &'a str,
        /// The argument's name.
        argument: &'a str,
        /// Its whole value.
        value: Option<&'a Data>,
    },
    /// One item of such a value, for a condition that tests each item by itself.
    Item {
        /// The rule's fingerprint.
        rule: &'a str,
        /// The argument's name.
        argument: &'a str,
        /// The item.
        item: &'a Data,
    },
}
