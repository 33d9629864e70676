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
//! | `postgres` | off | `postgres://` addresses in `RuntimeBuilder::state` |
//! | `network` | off | the `http_*` builtins |
//! | `opentelemetry` | off | `Telemetry`, which exports runs and calls as spans |

#![warn(missing_docs)]
#![cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "the sandbox alone uses some items"))]

mod boundary;
mod journal;
mod policy;
mod report;
mod run;
mod runtime;
mod store;
#[cfg(feature = "opentelemetry")]
mod telemetry;
mod threads;
mod tools;

pub use boundary::effects::{StagedChange, StagedKind};
pub use boundary::settings::BoundarySettings;
pub use journal::{Event, EventKind, RecordedPolicy, RunSummary};
pub use policy::{Finding, Policy, PolicyError};
pub use report::approval::{Answer, Approver};
pub use report::{ArgumentRecord, Failure, Question, Report, RequestRecord, Staged, Status, UntrustedText};
pub use run::options::RunOptions;
pub use run::script::Script;
pub use runtime::catalogue::Builtin;
pub use runtime::check::{Check, CheckedRequest, Draft, Explanation, Probe};
pub use runtime::policy_test::PolicyTest;
pub use runtime::prompt::Prompt;
pub use runtime::search::{RunFilter, RunPage};
pub use runtime::session::{Session, SessionSummary};
pub use runtime::{PolledRun, Progress, Runtime, RuntimeBuilder};
pub use store::error::Error;
#[cfg(feature = "opentelemetry")]
pub use telemetry::Telemetry;
pub use threads::cancel::{Cancel, Cancellation};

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
    pub use tidegate_vm::machine::is_builtin;

    #[cfg(feature = "network")]
    pub use crate::boundary::effects::network::client::{operator_client, root_cause};
    pub use crate::boundary::units::{parse_count, parse_duration, parse_size};
    pub use crate::journal::Principal;
    pub use crate::journal::posted_answer::{Choice, PostedAnswer};
    pub use crate::policy::Remedy;
    pub use crate::report::{Image, is_visible};
    pub use crate::run::Upcoming;
    #[cfg(feature = "postgres")]
    pub use crate::runtime::database::open_database;
    #[cfg(feature = "postgres")]
    pub use crate::runtime::moving::{Moved, copy_state, rekey};
    pub use crate::runtime::view::{OpenQuestion, RunView, Standing};
    pub use crate::store::{is_database, shown_state};
    pub use crate::threads::cancel::{CancelOnDrop, Watch};
    pub use crate::threads::{after_fork, before_fork, lock};
    pub use crate::tools::Reading;
    pub use crate::tools::convert::{Misfit, Room, read_json, why_not_json, write_json};
}

/// The examples in the manual are compiled and run with the crate's own.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/embedding.md")]
struct EmbeddingManual;

#[cfg(doctest)]
#[doc = include_str!("../../../tests/fixtures/released/examples.md")]
struct ReleasedExamples;
