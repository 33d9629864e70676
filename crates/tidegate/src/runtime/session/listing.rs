//! Looking after the named sessions in a store.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::Serialize;

use super::entries::lock_session;
use crate::journal::session_record::{SessionRecord, TABLE};
use crate::run::Invocation;
use crate::threads::block_on;
use crate::{Error, RunOptions, Runtime};

/// A named session, in brief.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SessionSummary {
    name: String,
    entries: u64,
    latest_run: Option<String>,
    author: Vec<String>,
    created_ms: u64,
    updated_ms: u64,
}

impl SessionSummary {
    /// The name that it is opened by.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How many entries it has had, pruned ones included.
    pub fn entries(&self) -> u64 {
        self.entries
    }

    /// The id of its last entry's run.
    pub fn latest_run(&self) -> Option<&str> {
        self.latest_run.as_deref()
    }

    /// The labels that its next script's literals will carry, sorted.
    pub fn author_labels(&self) -> &[String] {
        &self.author
    }

    /// When it was first used.
    pub fn created(&self) -> SystemTime {
        UNIX_EPOCH + Duration::from_millis(self.created_ms)
    }

    /// When it last changed.
    pub fn updated(&self) -> SystemTime {
        UNIX_EPOCH + Duration::from_millis(self.updated_ms)
    }
}

impl Runtime {
    /// The tenant's named sessions, in the order of their names.
    pub fn sessions(&self) -> Result<Vec<SessionSummary>, Error> {
        self.sessions_after("", usize::MAX)
    }

    /// A page of [`sessions`](Self::sessions): at most `limit` of those whose names come after `name`.
    pub fn sessions_after(&self, name: &str, limit: usize) -> Result<Vec<SessionSummary>, Error> {
        self.need_store()?;
        let (store, mut sessions) = (&self.shared.archive.store, Vec::new());
        for name in store.keys(&self.tenant, TABLE, "")?.into_iter().filter(|own| **own > *name).take(limit) {
            let Some(line) = store.get(&self.tenant, TABLE, &name)? else { continue };
            let SessionRecord { entries, latest, protections, created_ms, updated_ms, .. } =
                SessionRecord::unverified(&line)?;
            let author = protections.author.labels().into_iter().map(str::to_owned).collect();
            sessions.push(SessionSummary {
                name,
                entries,
                latest_run: latest,
                author,
                created_ms,
                updated_ms,
            });
        }
        Ok(sessions)
    }

    /// Deletes a named session with all that protects it, and says whether there was one. Do it when
    /// its conversation is over: the name then starts clean.
    ///
    /// It waits for an entry that is running. The entries' journals stay until they are pruned, and
    /// can't be resumed.
    pub fn remove_session(&self, name: &str) -> Result<bool, Error> {
        self.need_store()?;
        let turn = block_on(lock_session(self, name, &Invocation::blocking(RunOptions::new())))?;
        let mut existed = false;
        turn.fence.around(&self.shared.archive.store).update(&self.tenant, TABLE, name, &mut |old| {
            existed = old.is_some();
            None
        })?;
        Ok(existed)
    }
}
