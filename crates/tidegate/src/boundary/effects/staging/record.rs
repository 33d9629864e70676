//! The stored form of staged work: a log with one JSON record for each step.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tidegate_capability::NormalPath;

use super::StageError;

/// Version 2 added symlinks. Every other step is still written as version 1.
const VERSION: u32 = 2;

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Record {
    version: u32,
    pub path: NormalPath,
    /// What the disk held when the run last read this path, or else when it first changed it.
    pub before: Before,
    pub step: Step,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Before {
    Absent,
    Folder,
    File {
        sha256: String,
        /// The permission bits, which early records lack.
        #[serde(default)]
        mode: Option<u32>,
    },
    Link {
        target: String,
    },
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(in crate::boundary::effects) enum Step {
    Write {
        #[serde(serialize_with = "encode", deserialize_with = "decode")]
        content: Vec<u8>,
        /// The permission bits; none for a new file.
        mode: Option<u32>,
        /// How much of the content was in the workspace already, and so is not scanned.
        inherited: usize,
    },
    Append {
        #[serde(serialize_with = "encode", deserialize_with = "decode")]
        content: Vec<u8>,
    },
    MakeFolder,
    Remove,
    /// Only a child process can make one.
    Link {
        target: String,
    },
}

impl Before {
    /// Whether the disk, as it is `now`, is still like this.
    pub fn holds(&self, now: &Self) -> bool {
        match (self, now) {
            (Self::File { sha256: old, mode: None }, Self::File { sha256, .. }) => old == sha256,
            _ => self == now,
        }
    }
}

impl Record {
    pub fn new(path: NormalPath, before: Before, step: Step) -> Self {
        Self { version: if matches!(step, Step::Link { .. }) { VERSION } else { 1 }, path, before, step }
    }

    pub fn parse(text: &str) -> Result<Self, StageError> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let damaged = |error: serde_json::Error| StageError::Damaged(error.to_string());
        match serde_json::from_str::<Versioned>(text).map_err(damaged)?.version {
            1..=VERSION => serde_json::from_str(text).map_err(damaged),
            version => Err(StageError::Newer(version)),
        }
    }
}

fn encode<S: Serializer>(content: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&STANDARD.encode(content))
}

fn decode<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    STANDARD.decode(String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}
