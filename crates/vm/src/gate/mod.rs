//! The one way from a script to anything outside it.

mod guard;
mod judgement;
mod outcome;
mod permit;
mod registry;

pub use judgement::{Judge, Judgement, Layers};
pub use outcome::{EffectError, Outcome, Retarget};
pub use permit::{Permit, Ticket};
pub use registry::Registry;
