//! The record of a run: events for people, replay records for replay, and a hash chain over both.
//!
//! A stored record is `LINK JSON`, where the link is a keyed digest of the link before it and the
//! JSON. The chain starts from the tenant and the run's id, so a journal can't be moved either.

mod archive;
pub(crate) mod budgets;
mod event;
mod head;
mod keyring;
pub(crate) mod policies;
pub(crate) mod posted_answer;
mod principal;
pub(crate) mod protections;
mod replay_record;
#[cfg(feature = "postgres")]
mod resealing;
pub(crate) mod review_record;
mod seal;
pub(crate) mod session_record;
mod writer;

use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

pub(crate) use archive::{Archive, Stored, parse_versioned, split};
pub use event::{Event, EventKind};
pub use head::RunSummary;
pub(crate) use head::{EntryNumber, Head, Position};
pub use policies::RecordedPolicy;
pub use principal::Principal;
pub(crate) use replay_record::{Opening, Read, Record, RecordedAnswer, ReplayRecord, StoredOutcome};
#[cfg(feature = "postgres")]
pub(crate) use resealing::SIGNED_TABLES;
pub(crate) use seal::{Key, Secret};
pub(crate) use writer::Writer;

/// The version of the records' format. All that version 2 added has a default, so 1 is read as it is.
const FORMAT: u32 = 2;

pub(crate) type Subscriber = Arc<dyn Fn(&Event) + Send + Sync>;

pub(crate) fn now_ms() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_millis() as u64)
}
