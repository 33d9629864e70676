//! The one way from a script to anything outside it. The argument, in the order to read it:
//!
//! 1. `catalogue`: every native is governed or authority-free, or the crate does not compile.
//! 2. `governed`: a governed native parses its arguments once, into an operation, and pauses the script.
//!    The data is copied, so nothing can change it afterwards.
//! 3. `call`: no native runs but through the engine's `call_builtin`, which shows each request to `admit`.
//!    That lets a native ask for nothing but the capability that the catalogue gives it.
//! 4. `judge` puts each request of that operation to `judgement`: floor, policy, `guard`, scan.
//! 5. Only `judge` makes a `Permit`, and an effect cannot be performed without one.
//! 6. The `outcome` comes back to the `open_call`, which labels it.
//!
//! `schedule` only keeps the calls in order. It has no way to allow one.

mod call;
mod catalogue;
mod deferred;
mod foreseen;
mod governed;
mod guard;
mod host;
mod judge;
mod judgement;
mod nearest;
mod open_call;
mod outcome;
mod prepared;
mod schedule;
pub(crate) mod syscalls;

pub use crate::registry::Registry;
pub use call::Admitted;
pub(crate) use call::admit;
pub(crate) use catalogue::audit;
pub use catalogue::{BUILTIN_CAPABILITIES, Group, NO_AUTHORITY_BUILTINS};
pub(crate) use deferred::Deferred;
pub(crate) use foreseen::Foreseen;
pub(crate) use governed::{TABLES as GOVERNED_TABLES, largest_small_file};
pub(crate) use host::Need;
pub use host::{Attachment, Host, Question};
pub use judge::{Permit, Ticket};
pub use judgement::{Judgement, Layers};
pub use nearest::{Flagged, Nearest};
pub(crate) use open_call::{Collector, Delivery, denial::Denial};
pub use outcome::{EffectError, Outcome, Retarget};
pub(crate) use prepared::Keywords;
pub use prepared::{Call, Prepared, ResultForm};
pub(crate) use schedule::Checkpoint;
pub use syscalls::BUILT_IN_SYSCALLS;
