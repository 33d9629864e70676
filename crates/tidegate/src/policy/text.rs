//! A policy as it was written.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tidegate_capability::hex;

use super::rule::Place;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct PolicyText {
    pub(crate) files: Vec<FileText>,
    /// The allows that were added to the files', as `CAPABILITY=TARGET`.
    pub(crate) grants: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FileText {
    /// What the names of its rules call it. A policy's only file has none.
    pub(crate) name: Option<String>,
    pub(crate) text: String,
}

impl PolicyText {
    pub(crate) fn digest(&self) -> String {
        let mut hash = Sha256::new();
        for text in
            self.files.iter().flat_map(|file| file.name.iter().chain([&file.text])).chain(&self.grants)
        {
            hash.update((text.len() as u64).to_le_bytes());
            hash.update(text);
        }
        hex(&hash.finalize())
    }

    pub(super) fn name_of(&self, place: Place) -> Option<&str> {
        self.files.get(place.file)?.name.as_deref()
    }
}
