//! What protects a session, or else a single run.

use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};
use tidegate_capability::Provenance;

use crate::StoreError;
use crate::threads::lock;

/// What must outlast the variables. A named session stores it directly, so it doesn't rest on a
/// replay. A run or a session with no name gets it back by replay.
///
/// A replay goes over entries whose additions are here already, so adding twice must change nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Protections {
    /// The sources of all that the session's author has been told of or shown.
    #[serde(default)]
    pub(crate) author: Provenance,
}

/// The [`Protections`] that the runs of one session share. Clones are the same protections.
#[derive(Clone, Default)]
pub(crate) struct SharedProtections(Arc<Mutex<Protections>>);

impl SharedProtections {
    pub(crate) fn read<T>(&self, read: impl FnOnce(&Protections) -> T) -> T {
        read(&lock(&self.0))
    }

    /// In a named session the change is stored when this returns, or else it is not made.
    pub(crate) fn change<T>(&self, change: impl FnOnce(&mut Protections) -> T) -> Result<T, StoreError> {
        Ok(change(&mut lock(&self.0)))
    }
}
