//! The signed summary that stands for a whole journal.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use crate::{RequestRecord, Status};

/// A stored run, in brief.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunSummary {
    pub(crate) run_id: String,
    pub(crate) name: String,
    pub(crate) status: Option<Status>,
    pub(crate) started_ms: u64,
    pub(crate) updated_ms: u64,
    pub(crate) request_count: u64,
    pub(crate) waiting_on: Option<RequestRecord>,
    pub(crate) staged: bool,
    #[serde(default)]
    pub(crate) session: Option<String>,
    #[serde(default)]
    pub(crate) key: Option<String>,
    #[serde(default)]
    pub(crate) author: Vec<String>,
}

impl RunSummary {
    /// The run's id.
    pub fn run_id(&self) -> &str {
        &self.run_id
    }

    /// The script's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How it ended, or `None` if it is still running or its process died.
    pub fn status(&self) -> Option<Status> {
        self.status
    }

    /// When it began.
    pub fn started(&self) -> SystemTime {
        UNIX_EPOCH + Duration::from_millis(self.started_ms)
    }

    /// When its journal last grew.
    pub fn updated(&self) -> SystemTime {
        UNIX_EPOCH + Duration::from_millis(self.updated_ms)
    }

    /// How many decisions its journal holds.
    pub fn request_count(&self) -> u64 {
        self.request_count
    }

    /// The request that a suspended run waits on.
    pub fn waiting_on(&self) -> Option<&RequestRecord> {
        self.waiting_on.as_ref()
    }

    /// Whether it has staged writes that were never applied.
    pub fn has_staged_writes(&self) -> bool {
        self.staged
    }

    /// The named session that it is an entry of.
    pub fn session(&self) -> Option<&str> {
        self.session.as_deref()
    }

    /// The [key](crate::RunOptions::key) that it was given.
    pub fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    /// The labels that its script's literals carried, sorted.
    pub fn author_labels(&self) -> &[String] {
        &self.author
    }
}

/// The chain alone can't show that its end was cut off. The head can: it signs the length and the
/// last link.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Head {
    pub(crate) format: u32,
    pub(crate) length: u64,
    pub(crate) last: String,
    /// The session's previous entry, which a replay must go through first.
    pub(crate) follows: Option<Position>,
    /// Its place in a named session.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) entry: Option<EntryNumber>,
    pub(crate) summary: RunSummary,
    /// How long its latest question can be approved for.
    pub(crate) approval_ttl_ms: u64,
    /// The id of the key that its digests are made with, unless that is the one that signed this head.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) digest_key: Option<String>,
}

/// A run's journal up to some length.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Position {
    pub(crate) run_id: String,
    pub(crate) length: u64,
}

/// Which entry of which session a run is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct EntryNumber {
    /// Unlike its name, this is not inherited by a session that is made after it was removed.
    pub(crate) session_id: String,
    /// The first is 1.
    pub(crate) number: u64,
}
