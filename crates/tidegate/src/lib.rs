//! Run scripts written by AI agents without trusting them.
//!
//! A script is ordinary Python, and computes freely within [`Limits`]. Everything else that it
//! wants (a file, a tool, the clock) is a request, which the host's [`CapabilityPolicy`] answers.
//!
//! ```
//! use tidegate::{Policy, Runtime, Status, Tool};
//!
//! let search = Tool::new("search", |call| {
//!     let query: String = call.argument("query")?;
//!     Ok(vec![format!("a page about {query}")])
//! });
//! let policy = Policy::default().allow("tool.invoke=search")?;
//! let runtime = Runtime::builder().policy(policy).tool(search).build()?;
//!
//! let report = runtime.run("print(search(query='tides')[0])\nwrite_file('x', '')");
//! assert_eq!(report.output(), "a page about tides\n");
//! assert_eq!(report.status(), Status::Denied);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Start at [`Runtime`] and [`RuntimeBuilder`]. A run gives a [`Report`]; a [`Session`] keeps
//! variables between runs.
//!
//! | feature | default | brings |
//! |---|---|---|
//! | `sqlite` | on | `RuntimeBuilder::state`  |
//! | `network` | off | the `http_*` builtins |

#![warn(missing_docs)]

mod approval;
mod bridge;
mod cancel;
mod catalogue;
mod check;
mod convert;
mod effects;
mod environment;
mod error;
mod floor;
mod glob;
mod journal;
mod json_size;
mod judges;
mod options;
mod path_names;
mod policy;
mod prompt;
mod report;
mod review;
mod roots;
mod run;
mod run_key;
mod runtime;
mod scan;
mod schema;
mod script;
mod services;
mod session;
mod settings;
mod shared;
mod store;
mod threads;
mod tools;
mod units;

pub use approval::{Answer, Approver};
pub use cancel::{Cancel, Cancellation};
pub use catalogue::Builtin;
pub use check::{Check, CheckedRequest, Draft, Explanation, Probe};
pub use effects::{StagedChange, StagedKind};
pub use error::Error;
pub use journal::{Event, EventKind, RunSummary};
pub use options::RunOptions;
pub use policy::{Finding, Policy, PolicyError};
pub use prompt::Prompt;
pub use report::{ArgumentRecord, Failure, Question, Report, RequestRecord, Staged, Status, UntrustedText};
pub use runtime::{PolledRun, Progress, Runtime, RuntimeBuilder};
pub use script::Script;
pub use session::{Session, SessionSummary};
pub use settings::BoundarySettings;

pub use store::{Batch, Claim, InMemoryStore, Store, StoreError, check_store};
pub use tidegate_capability::{
    Argument, BigInt, Budget, BudgetPeriod, Capability, CapabilityDecision, CapabilityPolicy,
    CapabilityRequest, Data, DenyAll, DenyList, Floor, Guard, GuardMode, HttpUrl, Judge, LabelSet, Labelled,
    Limit, Limits, NormalPath, PathError, Provenance, SECRET, Sanitizer, Source, SyscallSpec, Terms,
    ToolSpec, UNTRUSTED, UnknownCapability, UrlError, Verdict, fence, sanitize,
};
pub use tools::{Responder, Tool, ToolCall, ToolError};

/// What the command line, the MCP server and the wheel need besides. Nothing here is stable.
#[doc(hidden)]
pub mod internal {
    pub use tidegate_capability::RunContext;
    pub use tidegate_vm::compiler::{is_unfinished, modules};

    pub use crate::cancel::{CancelOnDrop, Watch};
    pub use crate::convert::{Misfit, Room, read_json, write_json};
    #[cfg(feature = "network")]
    pub use crate::effects::network::client::{operator_client, root_cause};
    pub use crate::policy::Remedy;
    pub use crate::report::Image;
    pub use crate::run::Upcoming;
    pub use crate::threads::{after_fork, before_fork, lock};
    pub use crate::tools::Reading;
    pub use crate::units::{parse_count, parse_duration, parse_size};
}

/// The examples in the manual are compiled and run with the crate's own.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/embedding.md")]
struct EmbeddingManual;
