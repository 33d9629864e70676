//! What every value can do: compare, hash, show, iterate, index, and have attributes.

mod attribute;
mod compare;
mod exception;
mod hash;
mod item;
mod iterate;
mod operator;
mod repr;
mod spelling;

pub use hash::{hash_big, hash_float, hash_int};
pub use item::Bounds;
pub(super) use iterate::Walk;
pub use iterate::{Iter, Resumption};
pub use spelling::closest;
