//! Where journals, memory and the labels of written files are kept.
//!
//! A store only keeps text. Hashing, replay and labels are the runtime's business, so a host can
//! put [`Store`] over its own database with two tables and a lock.

mod contract;
pub(crate) mod error;
mod fence;
mod in_memory;
mod locks;
#[cfg(feature = "postgres")]
mod postgres;
pub(crate) mod run_key;
mod search;
#[cfg(feature = "sqlite")]
mod sqlite;
mod state_text;

use std::any::Any;
use std::sync::Arc;

pub use contract::check_store;
pub(crate) use fence::Fence;
pub use in_memory::InMemoryStore;
pub(crate) use locks::{id_of, pauses, wait_for_claim};
#[cfg(feature = "postgres")]
pub(crate) use postgres::PostgresStore;
pub(crate) use search::{Place, Search, UNFINISHED};
#[cfg(feature = "sqlite")]
pub(crate) use sqlite::SqliteStore;
pub use state_text::{is_database, shown_state};

/// The variable that holds a database's journal key.
pub(crate) const KEY_VARIABLE: &str = "TIDEGATE_JOURNAL_KEY";
/// The keys that came before it, between commas.
pub(crate) const OLD_KEYS_VARIABLE: &str = "TIDEGATE_OLD_JOURNAL_KEYS";
/// The password, for an address that has none.
pub(crate) const PASSWORD_VARIABLE: &str = "PGPASSWORD";

/// Durable state, shared by every runtime and process that is given it.
///
/// Each method acts within one tenant, and must show nothing of another's. [`check_store`] tests an
/// implementation.
pub trait Store: Send + Sync {
    /// Adds records to a run's journal, and replaces its head, all or nothing. A batch at 0 creates
    /// the run.
    ///
    /// It must fail with [`StoreError::Conflict`] unless the journal holds exactly [`Batch::at`]
    /// records: that is what keeps two processes from continuing one run.
    fn append(&self, tenant: &str, run: &str, batch: &Batch<'_>) -> Result<(), StoreError>;

    /// A run's head and its records in order, as of one moment.
    fn load(&self, tenant: &str, run: &str) -> Result<Option<(String, Vec<String>)>, StoreError>;

    /// A run's head alone. The default loads the whole run.
    fn head(&self, tenant: &str, run: &str) -> Result<Option<String>, StoreError> {
        Ok(self.load(tenant, run)?.map(|(head, _)| head))
    }

    /// The head of every run, oldest first.
    fn heads(&self, tenant: &str) -> Result<Vec<String>, StoreError>;

    /// Deletes a run with its records.
    fn remove(&self, tenant: &str, run: &str) -> Result<(), StoreError>;

    /// Marks a run as being driven, or gives `None` if it already is. The mark must go when the
    /// claim is dropped or its process dies, since that is how a killed run is told from a live one.
    ///
    /// The runtime also takes claims as locks, under names that are no run's. These too are 16 hex
    /// digits.
    fn claim(&self, tenant: &str, run: &str) -> Result<Option<Claim>, StoreError>;

    /// The value under `key` in a table. The runtime names the tables; there are a handful.
    fn get(&self, tenant: &str, table: &str, key: &str) -> Result<Option<String>, StoreError>;

    /// Sets the value under `key` durably, or with `None` deletes it.
    fn set(&self, tenant: &str, table: &str, key: &str, value: Option<&str>) -> Result<(), StoreError>;

    /// The keys of a table that start with `prefix`, in the order of their bytes.
    fn keys(&self, tenant: &str, table: &str, prefix: &str) -> Result<Vec<String>, StoreError>;

    /// The bytes that a table's keys and values add up to. It is asked before each write to memory.
    fn size(&self, tenant: &str, table: &str) -> Result<u64, StoreError>;

    /// Replaces the value under `key` with what `change` makes of it, durably, and as one step among
    /// all the callers of this method. `None` stands for no value, both ways.
    ///
    /// `change` doesn't use the store, and may be called again if a transaction is retried. The
    /// default holds a [`claim`](Self::claim) around [`get`](Self::get) and [`set`](Self::set).
    fn update(
        &self,
        tenant: &str,
        table: &str,
        key: &str,
        change: &mut dyn FnMut(Option<&str>) -> Option<String>,
    ) -> Result<(), StoreError> {
        let _held = locks::hold(self, tenant, &["update", table, key])?;
        let old = self.get(tenant, table, key)?;
        let new = change(old.as_deref());
        if new == old { Ok(()) } else { self.set(tenant, table, key, new.as_deref()) }
    }

    /// The places and heads of the runs that fit, newest first. Not stable.
    #[doc(hidden)]
    fn search(&self, tenant: &str, search: &Search) -> Result<Vec<(Place, String)>, StoreError> {
        search.scan(self, tenant)
    }

    /// For a store whose claims are leases: itself, writing only while these are held. Not stable.
    #[doc(hidden)]
    fn fenced(&self, _: &Fence) -> Option<Arc<dyn Store>> {
        None
    }

    /// Likewise: fails with [`StoreError::Conflict`] unless they are held. Not stable.
    #[doc(hidden)]
    fn confirm(&self, _: &Fence) -> Result<(), StoreError> {
        Ok(())
    }
}

/// What one call of [`Store::append`] writes.
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a> {
    pub(crate) at: u64,
    pub(crate) records: &'a [String],
    pub(crate) head: &'a str,
    pub(crate) durable: bool,
}

impl<'a> Batch<'a> {
    /// How many records the journal must hold already.
    pub fn at(&self) -> u64 {
        self.at
    }

    /// The records to add, in order.
    pub fn records(&self) -> &'a [String] {
        self.records
    }

    /// The run's new head: a short, signed summary.
    pub fn head(&self) -> &'a str {
        self.head
    }

    /// Whether the write must reach the disk before the call returns.
    pub fn durable(&self) -> bool {
        self.durable
    }
}

/// The right to drive one run, held until it is dropped.
#[derive(Debug)]
pub struct Claim {
    _guard: Box<dyn Any + Send>,
    pub(crate) fence: Fence,
}

impl Claim {
    /// A claim that ends by dropping `guard`.
    pub fn new(guard: impl Any + Send) -> Self {
        Self { _guard: Box::new(guard), fence: Fence::default() }
    }
}

/// Why a store could not do what was asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    /// The journal's length was not the one expected, or the writer's lease has gone to another.
    #[error("another process has continued this run")]
    Conflict,
    /// The store was written by a later release.
    #[error("the state has format {found}, and this release reads up to {supported}: upgrade tidegate")]
    #[non_exhaustive]
    Newer {
        /// The store's version.
        found: u32,
        /// The latest version that this release reads.
        supported: u32,
    },
    /// The store's contents make no sense.
    #[error("the state is damaged ({0}): restore it from a backup, or start a new state folder")]
    Damaged(String),
    /// There is no room left.
    #[error("the state's disk is full: free some space, or prune old runs")]
    Full,
    /// Anything else.
    #[error("the state can't be used: {0}")]
    Unavailable(String),
}

/// A host's store that panics has failed, like any other.
pub(crate) fn contained<T>(work: impl FnOnce() -> Result<T, StoreError>) -> Result<T, StoreError> {
    crate::threads::contain(work)
        .unwrap_or_else(|_| Err(StoreError::Unavailable("the store panicked".into())))
}
