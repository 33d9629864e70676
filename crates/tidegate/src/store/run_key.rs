//! What names a run in a store.

use std::sync::Arc;

#[derive(Clone, Debug)]
pub(crate) struct RunKey {
    pub(crate) id: String,
    pub(crate) tenant: Arc<str>,
    /// The name of its session, if that has one.
    pub(crate) session: Option<Arc<str>>,
    /// The host's key, from which the id is derived.
    pub(crate) key: Option<String>,
    /// The id of the journal key that its digests are made with, unless that is the current one.
    pub(crate) digest_key: Option<String>,
}
