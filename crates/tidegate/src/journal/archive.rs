//! Reading journals back, and trusting nothing in them until the chain holds.

use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::head::Head;
use super::{FORMAT, Key, Record, RunSummary, Secret};
use crate::store::{Fence, contained};
use crate::{Error, Store, StoreError};

/// A store together with the key that its journals are signed with.
#[derive(Clone)]
pub(crate) struct Archive {
    pub(crate) store: Arc<dyn Store>,
    pub(crate) key: Key,
}

/// A journal that has passed its checks.
pub(crate) struct Stored {
    pub(crate) head: Head,
    pub(crate) records: Vec<Record>,
}

impl Archive {
    pub(crate) fn load(&self, tenant: &str, run: &str) -> Result<Stored, Error> {
        let stored = contained(|| self.store.load(tenant, run))?;
        let (head, lines) = stored.ok_or_else(|| Error::UnknownRun(run.to_owned()))?;
        let head = self.verify(tenant, run, &head, &lines)?;
        let records = lines.into_iter().map(|line| parse(split(&line).1)).collect::<Result<_, _>>()?;
        Ok(Stored { head, records })
    }

    /// Checks a whole journal. It may have been begun under one key, and continued under another.
    pub(super) fn verify(
        &self,
        tenant: &str,
        run: &str,
        head: &str,
        lines: &[String],
    ) -> Result<Head, Error> {
        let tampered = |place: String| Error::Tampered { run: run.to_owned(), place };
        let (head, mut last) = (self.verify_head(tenant, run, head)?, None);
        for (number, line) in (1..).zip(lines) {
            let (link, record) = split(line);
            let made_it = |key: &Secret| match last {
                Some(last) => key.sign(&[last, record]) == link,
                None => key.sign(&[&first_link(key, tenant, run), record]) == link,
            };
            if !self.key.believed().any(made_it) {
                return Err(tampered(format!("record {number}")));
            }
            last = Some(link);
        }
        if last == Some(&head.last) { Ok(head) } else { Err(tampered("its length".into())) }
    }

    /// One run's head, once its signature has been checked.
    pub(crate) fn head(&self, tenant: &str, run: &str) -> Result<Head, Error> {
        let head = contained(|| self.store.head(tenant, run))?;
        self.verify_head(tenant, run, &head.ok_or_else(|| Error::UnknownRun(run.to_owned()))?)
    }

    fn verify_head(&self, tenant: &str, run: &str, line: &str) -> Result<Head, Error> {
        let (signature, head) = split(line);
        let Some(signer) = self.key.signer(&["head", tenant, run, head], signature) else {
            return Err(Error::Tampered { run: run.to_owned(), place: "its head".into() });
        };
        let mut head: Head = parse_versioned(head, FORMAT)?;
        let digests = head.digest_key.take().unwrap_or_else(|| signer.id().to_owned());
        if digests != self.key.current().id() {
            // It may have been retired, or copied in, since this process started.
            if self.key.named(&digests).is_none() {
                self.load_retired_keys()?;
            }
            head.digest_key = Some(digests);
        }
        Ok(head)
    }

    /// As for a listing, so that one bad run doesn't hide the rest.
    pub(crate) fn unverified_head(line: &str) -> Result<Head, StoreError> {
        parse_versioned(split(line).1, FORMAT)
    }

    /// The head of every run, unverified.
    pub(crate) fn heads(&self, tenant: &str) -> Result<Vec<Head>, Error> {
        let heads = self.store.heads(tenant)?;
        Ok(heads.iter().map(|head| Self::unverified_head(head)).collect::<Result<_, _>>()?)
    }

    pub(crate) fn summaries(&self, tenant: &str) -> Result<Vec<RunSummary>, Error> {
        Ok(self.heads(tenant)?.into_iter().map(|head| head.summary).collect())
    }

    /// The same, with writes that rest on `fence`.
    pub(crate) fn fenced(&self, fence: &Fence) -> Self {
        Self { store: fence.around(&self.store), key: self.key.clone() }
    }
}

pub(super) fn first_link(key: &Secret, tenant: &str, run: &str) -> String {
    key.sign(&["journal", tenant, run])
}

/// The line that is stored for `head`.
pub(super) fn sign_head(key: &Secret, tenant: &str, run: &str, head: &Head) -> Result<String, StoreError> {
    let head = serde_json::to_string(head).map_err(|error| StoreError::Unavailable(error.to_string()))?;
    Ok(format!("{} {head}", key.sign(&["head", tenant, run, &head])))
}

/// A stored line's signature, and the text that it signs.
pub(crate) fn split(line: &str) -> (&str, &str) {
    line.split_once(' ').unwrap_or_default()
}

/// Reads an object that has a `format`, unless that is later than `supported`.
pub(crate) fn parse_versioned<T: DeserializeOwned>(text: &str, supported: u32) -> Result<T, StoreError> {
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }
    match serde_json::from_str(text).map_err(|error| StoreError::Damaged(error.to_string()))? {
        Version { format: found } if found > supported => Err(StoreError::Newer { found, supported }),
        _ => serde_json::from_str(text).map_err(|error| StoreError::Damaged(error.to_string())),
    }
}

/// Reads a record that the chain has vouched for. It may nest as deep as the run's limits allowed.
fn parse<T: DeserializeOwned>(text: &str) -> Result<T, StoreError> {
    let mut reader = serde_json::Deserializer::from_str(text);
    reader.disable_recursion_limit();
    T::deserialize(&mut reader).map_err(|error| StoreError::Damaged(error.to_string()))
}
