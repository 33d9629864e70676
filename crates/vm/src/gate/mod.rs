//! The one way from a script to anything outside it. The argument, in the order to read it:
//!
//! 1. `call`: no native runs but through `call_builtin`, which lets it ask for nothing but the capability
//!    that the catalogue gives it.
//! 2. `catalogue`: every native is governed or authority-free, or the crate does not compile.
//! 3. `governed`: a governed native parses its arguments once, into an operation, and pauses the script.
//!    `boundary` copies the data, so nothing can change it afterwards.
//! 4. `checkpoint` puts each request of that operation to `judgement`: floor, policy, `guard`, scan.
//! 5. Only the checkpoint makes a `Permit`, and an effect cannot be performed without one.
//! 6. The `outcome` comes back through the checkpoint, which labels it.

pub(crate) mod boundary;
mod call;
mod catalogue;
mod checkpoint;
mod governed;
mod grounds;
mod guard;
mod host;
mod judgement;
mod nearest;
mod outcome;
mod prepared;
mod registry;
mod run_state;
mod syscalls;
mod ungoverned;

pub use call::Admitted;
pub(crate) use call::{Key, call_builtin};
pub use catalogue::{BUILTIN_CAPABILITIES, Group, NO_AUTHORITY_BUILTINS, implemented};
pub(crate) use checkpoint::{Checkpoint, Collector, Delivery};
pub use checkpoint::{Permit, Ticket};
pub(crate) use governed::TABLES as GOVERNED_TABLES;
pub(crate) use host::Need;
pub use host::{Attachment, Host, Question};
pub use judgement::{Judgement, Layers};
pub use nearest::{Flagged, Nearest};
pub use outcome::{EffectError, Outcome, Retarget};
use prepared::Keywords;
pub use prepared::{Call, Prepared, Reply};
pub use registry::Registry;
pub(crate) use run_state::RunState;
pub use syscalls::BUILT_IN_SYSCALLS;
pub(crate) use ungoverned::{Deferred, TABLES as UNGOVERNED_TABLES, global};
