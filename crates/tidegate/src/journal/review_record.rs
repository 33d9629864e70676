//! What a store keeps of a review: where in the runs' journals its staged writes are.

use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use crate::StoreError;
use crate::boundary::effects::Staging;
use crate::journal::{Archive, parse_versioned, split};
use crate::store::contained;

/// The store's table, whose keys are the reviews' ids. A review with nothing in it has no record.
pub(super) const TABLE: &str = "reviews";
pub(super) const PURPOSE: &str = "review";
const FORMAT: u32 = 1;

/// It is stored as `SIGNATURE JSON`, under the journals' key.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ReviewRecord {
    format: u32,
    pub workspace: Option<String>,
    /// In the order in which they were staged.
    pub parts: Vec<Part>,
}

/// What one run staged between starting, or being resumed, and stopping.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Part {
    pub run: String,
    /// How many records the run had staged before. The part ends where the run's next begins.
    pub from: usize,
    pub began_ms: u64,
}

impl ReviewRecord {
    pub fn new(workspace: Option<String>) -> Self {
        Self { format: FORMAT, workspace, parts: Vec::new() }
    }

    pub fn read(archive: &Archive, tenant: &str, id: &str) -> Result<Option<Self>, StoreError> {
        let Some(line) = contained(|| archive.store.get(tenant, TABLE, id))? else { return Ok(None) };
        let (signature, text) = split(&line);
        if !archive.key.verifies(&[PURPOSE, tenant, id, text], signature) {
            return Err(StoreError::Damaged(format!("review {id} was edited, or written under another key")));
        }
        parse_versioned(text, FORMAT).map(Some)
    }

    pub fn write(&self, archive: &Archive, tenant: &str, id: &str) -> Result<(), StoreError> {
        let text = serde_json::to_string(self).map_err(|error| StoreError::Unavailable(error.to_string()))?;
        let line = format!("{} {text}", archive.key.sign(&[PURPOSE, tenant, id, &text]));
        contained(|| archive.store.set(tenant, TABLE, id, Some(&line)))
    }

    pub fn remove(archive: &Archive, tenant: &str, id: &str) -> Result<(), StoreError> {
        contained(|| archive.store.set(tenant, TABLE, id, None))
    }
}

/// The runs whose journals hold writes that await review. Signatures are not checked, as for any listing.
pub(crate) fn runs_under_review(archive: &Archive, tenant: &str) -> Result<Vec<String>, StoreError> {
    let mut runs = Vec::new();
    for id in archive.store.keys(tenant, TABLE, "")? {
        let Some(line) = archive.store.get(tenant, TABLE, &id)? else { continue };
        let record: ReviewRecord = parse_versioned(split(&line).1, FORMAT)?;
        runs.extend(record.parts.into_iter().map(|part| part.run));
    }
    Ok(runs)
}

/// Clones are the same review.
#[derive(Clone)]
pub(crate) struct Review {
    /// Sixteen hexadecimal digits.
    pub id: String,
    pub tenant: Arc<str>,
    pub loaded: Arc<Mutex<Option<Loaded>>>,
}

/// The writes as this process last had them. With no store, there is no other copy.
pub(crate) struct Loaded {
    pub record: ReviewRecord,
    pub staging: Arc<Staging>,
}

impl Review {
    pub fn new(tenant: &Arc<str>, id: String) -> Self {
        Self { id, tenant: Arc::clone(tenant), loaded: Arc::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn format_1_is_read() {
        let text =
            r#"{"format":1,"workspace":"/w","parts":[{"run":"00000000000000aa","from":2,"began_ms":5}]}"#;
        let part = Part { run: "00000000000000aa".into(), from: 2, began_ms: 5 };
        assert_eq!(parse_versioned::<ReviewRecord>(text, FORMAT).unwrap().parts, [part]);
    }
}
