//! What every value can do: compare, hash, show, iterate, index, and have attributes.

mod adaptor;
mod attribute;
mod by_fields;
mod compare;
mod exception;
mod hash;
mod item;
mod iterate;
mod operator;
mod relay;
mod repr;
mod spelling;

pub(super) use adaptor::{Adaptor, END, WAITING, Wanted};
pub use adaptor::{Halt, Step, Turn};
pub(super) use compare::{COMPARISON_HOOKS, holds, is_ordering, methods};
pub(super) use hash::{EMPTY_HASH, combine};
pub use hash::{hash_big, hash_float, hash_int};
pub use item::Bounds;
pub(super) use iterate::Walk;
pub use iterate::{Iter, Resumption};
pub(super) use repr::{Gap, Gaps};
pub use spelling::closest;
