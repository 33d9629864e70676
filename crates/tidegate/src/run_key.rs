//! What names a run in a store.

use std::sync::Arc;

#[derive(Debug)]
pub(crate) struct RunKey {
    pub(crate) id: String,
    pub(crate) tenant: Arc<str>,
}
