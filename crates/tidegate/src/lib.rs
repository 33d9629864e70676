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
//! | `sqlite` | on | `RuntimeBuilder::state` and `SqliteStore` |
//! | `network` | off | the `http_*` builtins |

#![warn(missing_docs)]

mod approval;
mod cancel;
mod catalogue;
mod check;
mod convert;
mod effects;
mod error;
mod floor;
mod journal;
mod options;
pub mod policy;
mod prompt;
mod report;
mod run;
mod runtime;
mod scan;
mod schema;
mod script;
mod services;
mod session;
mod store;
mod threads;
mod tools;

pub use approval::{Answer, Approver, Question};
pub use cancel::{Cancel, Cancellation};
pub use catalogue::Builtin;
pub use check::{Check, CheckedRequest};
pub use effects::{BoundarySettings, StagedChange, StagedKind};
pub use error::Error;
pub use journal::{Event, EventKind, RunSummary};
pub use options::RunOptions;
pub use policy::{Policy, PolicyError};
pub use prompt::Prompt;
pub use report::{ArgumentRecord, Report, RequestRecord, RunError, Staged, Status};
pub use runtime::{Runtime, RuntimeBuilder};
pub use schema::{Mismatch, Schema};
pub use script::Script;
pub use session::Session;
#[cfg(feature = "sqlite")]
pub use store::SqliteStore;
pub use store::{Batch, Claim, InMemoryStore, Store, StoreError};
pub use tidegate_capability::{
    Argument, Capability, CapabilityDecision, CapabilityPolicy, CapabilityRequest, Data, DenyAll, DenyList,
    Floor, Guard, GuardMode, HttpUrl, LabelSet, Labelled, Layered, Limit, Limits, NormalPath, Provenance,
    SECRET, Sanitizer, Source, SyscallSpec, Terms, ToolSpec, UNTRUSTED, UnknownCapability, Verdict, fence,
    sanitize,
};
pub use tools::{Responder, Tool, ToolCall, ToolError};

/// The examples in the manual are compiled and run with the crate's own.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/embedding.md")]
struct EmbeddingManual;
