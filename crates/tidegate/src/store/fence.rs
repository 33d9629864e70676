//! Keeping a driver that has lost its claim from writing.
//!
//! A lock of the operating system's can't be lost while its process lives. A lease can: its holder may be
//! paused for longer than it lasts. So each lease has a number that is never given out again, and a write
//! names the numbers that it rests on. The database refuses it unless they are all still current.

use std::sync::Arc;

use super::{Store, StoreError};

/// The numbers of some leases. It is empty for claims that can't be lost.
#[derive(Clone, Debug, Default)]
pub struct Fence(pub(crate) Vec<i64>);

impl Fence {
    pub(crate) fn and(&self, other: &Self) -> Self {
        let mut numbers = [&self.0[..], &other.0].concat();
        // Writes lock their leases in this order, so that no two wait for each other.
        numbers.sort_unstable();
        numbers.dedup();
        Self(numbers)
    }

    /// `store`, with writes that fail with [`StoreError::Conflict`] once one of the leases is lost.
    pub(crate) fn around(&self, store: &Arc<dyn Store>) -> Arc<dyn Store> {
        (!self.0.is_empty()).then(|| store.fenced(self)).flatten().unwrap_or_else(|| Arc::clone(store))
    }

    /// To be called just before doing what the store can't refuse, such as an effect.
    pub(crate) fn confirm(&self, store: &dyn Store) -> Result<(), StoreError> {
        if self.0.is_empty() { Ok(()) } else { store.confirm(self) }
    }
}
