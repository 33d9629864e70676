//! What a store keeps of a named session, apart from its entries' journals.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tidegate_capability::hex;

use crate::StoreError;
use crate::journal::protections::Protections;
use crate::journal::{Archive, now_ms, parse_versioned, split};
use crate::store::{Fence, contained};

/// The store's table, whose keys are the sessions' names.
pub(crate) const TABLE: &str = "sessions";
pub(super) const PURPOSE: &str = "session";
const FORMAT: u32 = 1;

/// It is stored as `SIGNATURE JSON`, under the journals' key.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct SessionRecord {
    format: u32,
    /// Random, so that a session which takes a removed one's name doesn't take its runs too.
    pub(crate) id: String,
    pub(crate) created_ms: u64,
    pub(crate) updated_ms: u64,
    pub(crate) entries: u64,
    /// The run of the last entry, from which the variables are rebuilt.
    pub(crate) latest: Option<String>,
    pub(crate) protections: Protections,
}

impl SessionRecord {
    pub(crate) fn new() -> Result<Self, StoreError> {
        let id = getrandom::u64().map_err(|error| StoreError::Unavailable(error.to_string()))?;
        Ok(Self { id: hex(&id.to_be_bytes()), created_ms: now_ms(), ..Self::default() })
    }

    /// Reads a stored line without checking its signature, as for a listing.
    pub(crate) fn unverified(line: &str) -> Result<Self, StoreError> {
        parse_versioned(split(line).1, FORMAT)
    }
}

/// Where one session's record is kept.
pub(crate) struct RecordSlot {
    archive: Archive,
    tenant: Arc<str>,
    name: Arc<str>,
    /// The signature of what was last read or written here.
    known: Option<String>,
    /// The lease on the session, as of this process's latest turn.
    pub(super) fence: Fence,
}

impl RecordSlot {
    pub(crate) fn new(archive: &Archive, tenant: &Arc<str>, name: &Arc<str>) -> Self {
        let (archive, tenant, name) = (archive.clone(), Arc::clone(tenant), Arc::clone(name));
        Self { archive, tenant, name, known: None, fence: Fence::default() }
    }

    pub(crate) fn read(&mut self) -> Result<Option<SessionRecord>, StoreError> {
        let line = contained(|| self.archive.store.get(&self.tenant, TABLE, &self.name))?;
        let record = line.as_deref().map(|line| self.verify(line)).transpose()?;
        self.known = line.map(|line| split(&line).0.to_owned());
        Ok(record)
    }

    /// It fails if anybody else has written since. That can happen only to a holder of the session's
    /// lock who has lost it, and whose record may lack labels that were added meanwhile.
    pub(crate) fn write(&mut self, record: &mut SessionRecord) -> Result<(), StoreError> {
        (record.format, record.updated_ms) = (FORMAT, now_ms());
        let text =
            serde_json::to_string(record).map_err(|error| StoreError::Unavailable(error.to_string()))?;
        let (signature, mut overtaken) = (self.archive.key.sign(&self.signed(&text)), false);
        let mut replace = |old: Option<&str>| {
            overtaken = old.map(|line| split(line).0) != self.known.as_deref();
            if overtaken { old.map(str::to_owned) } else { Some(format!("{signature} {text}")) }
        };
        contained(|| {
            self.fence.around(&self.archive.store).update(&self.tenant, TABLE, &self.name, &mut replace)
        })?;
        if overtaken {
            return Err(StoreError::Conflict);
        }
        self.known = Some(signature);
        Ok(())
    }

    fn verify(&self, line: &str) -> Result<SessionRecord, StoreError> {
        let (signature, text) = split(line);
        if !self.archive.key.verifies(&self.signed(text), signature) {
            let name = &self.name;
            return Err(StoreError::Damaged(format!(
                "session {name:?} was edited, or written under another key"
            )));
        }
        SessionRecord::unverified(line)
    }

    fn signed<'a>(&'a self, text: &'a str) -> [&'a str; 4] {
        [PURPOSE, &self.tenant, &self.name, text]
    }
}
