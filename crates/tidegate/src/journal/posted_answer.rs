//! What a store keeps of an answer that its run has yet to hear.

use serde::{Deserialize, Serialize};

use super::{Archive, now_ms, parse_versioned, split};
use crate::{Answer, StoreError};

/// The store's table. A key is `RUN/QUESTION`, and a value is `SIGNATURE JSON`.
pub(crate) const TABLE: &str = "answers";
pub(crate) const PURPOSE: &str = "answer";
const FORMAT: u32 = 1;

/// The answers that can be posted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    /// [`Answer::Approve`].
    Approve,
    /// [`Answer::ApproveAndRemember`].
    Remember,
    /// [`Answer::ApproveAlike`].
    Alike,
    /// [`Answer::Deny`].
    Deny,
}

impl Choice {
    pub(crate) fn answer(self) -> Answer {
        match self {
            Self::Approve => Answer::Approve,
            Self::Remember => Answer::ApproveAndRemember,
            Self::Alike => Answer::ApproveAlike,
            Self::Deny => Answer::Deny,
        }
    }
}

/// An answer that waits in the store for its run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PostedAnswer {
    format: u32,
    /// When its question was put.
    pub(crate) asked_ms: u64,
    /// What was said.
    pub choice: Choice,
    /// Who said it.
    pub approver: String,
    /// When.
    pub time_ms: u64,
    /// Why the last try to carry the run on failed. It may quote the script's data.
    pub problem: Option<String>,
}

impl PostedAnswer {
    pub(crate) fn new(asked_ms: u64, choice: Choice, approver: String) -> Self {
        Self { format: FORMAT, asked_ms, choice, approver, time_ms: now_ms(), problem: None }
    }

    pub(crate) fn to_line(&self, archive: &Archive, tenant: &str, key: &str) -> Result<String, StoreError> {
        let text = serde_json::to_string(self).map_err(|error| StoreError::Unavailable(error.to_string()))?;
        Ok(format!("{} {text}", archive.key.sign(&[PURPOSE, tenant, key, &text])))
    }

    /// What nobody with the key wrote is no answer, and must not keep a real one out.
    pub(crate) fn from_line(
        line: &str,
        archive: &Archive,
        tenant: &str,
        key: &str,
    ) -> Result<Option<Self>, StoreError> {
        let (signature, text) = split(line);
        archive
            .key
            .verifies(&[PURPOSE, tenant, key, text], signature)
            .then(|| parse_versioned(text, FORMAT))
            .transpose()
    }
}
