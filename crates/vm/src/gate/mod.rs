//! The one way from a script to anything outside it.

mod call;
mod guard;
mod judgement;
mod outcome;
mod permit;
mod registry;

pub(crate) use call::{Key, call_builtin};
pub use judgement::{Judge, Judgement, Layers};
pub use outcome::{EffectError, Outcome, Retarget};
pub use permit::{Permit, Ticket};
pub use registry::Registry;

pub struct Call;

pub(crate) fn global(_: &mut crate::engine::Heap, _: &str) -> crate::engine::Res<Option<crate::engine::Value>> {
    Ok(None)
}
