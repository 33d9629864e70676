//! The text of each policy that a run was judged by, kept under its digest.
//!
//! It needs no signature: a journal's chain vouches for the digest, and the digest for the text.

use std::collections::HashSet;
use std::fmt;
use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use super::parse_versioned;
use crate::boundary::scan::redact_credentials;
use crate::policy::PolicyText;
use crate::report::Printable;
use crate::store::contained;
use crate::threads::lock;
use crate::{Error, Store, StoreError};

const TABLE: &str = "policies";
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    #[serde(flatten)]
    text: PolicyText,
}

/// The tenants for which a runtime's policy is known to be in the store.
#[derive(Default)]
pub(crate) struct KeptFor(Mutex<HashSet<String>>);

impl KeptFor {
    pub(crate) fn keep(&self, store: &dyn Store, tenant: &str, text: &PolicyText) -> Result<(), StoreError> {
        if lock(&self.0).contains(tenant) {
            return Ok(());
        }
        let (digest, stored) = (text.digest(), Stored { format: FORMAT, text: text.clone() });
        let stored =
            serde_json::to_string(&stored).map_err(|error| StoreError::Unavailable(error.to_string()))?;
        if contained(|| store.get(tenant, TABLE, &digest))?.as_ref() != Some(&stored) {
            contained(|| store.set(tenant, TABLE, &digest, Some(&stored)))?;
        }
        lock(&self.0).insert(tenant.to_owned());
        Ok(())
    }
}

/// The text whose digest starts with `start`.
pub(crate) fn read(store: &dyn Store, tenant: &str, start: &str) -> Result<Option<PolicyText>, Error> {
    let digests = contained(|| store.keys(tenant, TABLE, start))?;
    let digest = match digests.as_slice() {
        [] => return Ok(None),
        [only] => only,
        several => {
            let problem = format!("{} policies start with {start:?}; give more of the digest", several.len());
            return Err(Error::Configuration(problem));
        }
    };
    let Some(stored) = contained(|| store.get(tenant, TABLE, digest))? else { return Ok(None) };
    let Stored { text, .. } = parse_versioned(&stored, FORMAT)?;
    if text.digest() != *digest {
        return Err(StoreError::Damaged(format!("the text of policy {digest:.12} has been edited")).into());
    }
    Ok(Some(text))
}

/// A policy as it was when a run was judged by it, less anything that looks like a credential.
///
/// It displays with its lines numbered. Through serde it is `{"digest", "files": [{"name", "text"}], "grants"}`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct RecordedPolicy {
    digest: String,
    #[serde(flatten)]
    text: PolicyText,
}

impl RecordedPolicy {
    pub(crate) fn of(mut text: PolicyText) -> Self {
        let digest = text.digest();
        for text in text.files.iter_mut().map(|file| &mut file.text).chain(&mut text.grants) {
            // Line by line, so that each keeps its number.
            *text = text.split_inclusive('\n').map(without_credentials).collect();
        }
        Self { digest, text }
    }

    /// Its [digest](crate::Policy::digest).
    pub fn digest(&self) -> &str {
        &self.digest
    }

    /// Each file's text. Where there are several, each has the name by which its rules are known.
    pub fn files(&self) -> impl Iterator<Item = (Option<&str>, &str)> {
        self.text.files.iter().map(|file| (file.name.as_deref(), file.text.as_str()))
    }

    /// The allows that were [added](crate::Policy::allow) to the files'.
    pub fn grants(&self) -> &[String] {
        &self.text.grants
    }
}

/// A proxy's URL is the one setting that can hold a password.
fn without_credentials(line: &str) -> String {
    let (content, end) = line.split_at(line.trim_end().len());
    let login = content.split_once("://").and_then(|(scheme, rest)| {
        let authority = rest.split(['/', '"', '\'', ' ']).next()?;
        Some(format!("{scheme}://[login]{}", &rest[authority.rfind('@')?..]))
    });
    redact_credentials(login.as_deref().unwrap_or(content)).into_owned() + end
}

impl fmt::Display for RecordedPolicy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "policy {}", self.digest)?;
        if self.text == PolicyText::default() {
            f.write_str("\nthe default, which grants only the clock and entropy")?;
        }
        for (name, text) in self.files() {
            name.iter().try_for_each(|name| write!(f, "\n{}:", Printable(name)))?;
            for (number, line) in (1..).zip(text.lines()) {
                let line = format!("{number:>4} | {}", Printable(line.replace('\t', "    ")));
                write!(f, "\n{}", line.trim_end())?;
            }
        }
        let mut grants =
            self.grants().iter().map(|grant| grant.trim_start_matches(crate::policy::WITH_TERMS));
        grants.try_for_each(|grant| write!(f, "\nallow {}", Printable(grant)))
    }
}
