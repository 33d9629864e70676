//! The vocabulary that Tidegate's gate shares with its hosts: requests, decisions, labels and limits.
//!
//! Internal: depend on `tidegate` instead. Like the interpreter, this crate cannot name the operating system.

#![no_std]
#![warn(missing_docs)]

extern crate alloc;

mod budget;
mod candidate;
mod capability;
mod context;
mod data;
mod decision;
mod fields;
mod hex;
mod http_url;
mod labels;
mod limits;
mod operation;
mod path;
mod policy;
mod request;
mod sanitize;
mod spec;
mod terms;

#[doc(hidden)]
pub use budget::Amount;
pub use budget::{Budget, BudgetPeriod};
pub use candidate::{Candidate, Unmet};
pub use capability::{Capability, UnknownCapability};
pub use context::{Approval, RunContext};
pub use data::{BigInt, Data, exact};
pub use decision::{CapabilityDecision, Judge, ResultLabels, Verdict};
pub use fields::FieldRule;
pub use hex::hex;
pub use http_url::{HttpUrl, UrlError};
pub use labels::{
    LabelSet, LabelTable, Labelled, Labels, Mark, Provenance, REDACTED, SECRET, Source, UNTRUSTED,
    holds_private_key, is_secret_file,
};
pub use limits::{Limit, Limits, show_size};
pub use operation::{ClockKind, Command, Extent, HttpRequest, Operation, Target, WriteMode};
pub use path::{NormalPath, PathError, WORKSPACE};
pub use policy::{CapabilityPolicy, DenyAll, DenyList, Floor, Guard, GuardMode};
pub use request::{Argument, CapabilityRequest, Flow};
pub use sanitize::{Sanitizer, fence, sanitize};
pub use spec::{SyscallSpec, ToolSpec};
pub use terms::Terms;
