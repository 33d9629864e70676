//! Reading journals back, and trusting nothing in them until the chain holds.

use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::head::Head;
use super::{FORMAT, Key, Record, RunSummary};
use crate::store::contained;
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
        let tampered = |place: String| Error::Tampered { run: run.to_owned(), place };
        let head = self.verify_head(tenant, run, &head)?;

        let mut last = self.first_link(tenant, run);
        let mut records = Vec::with_capacity(lines.len());
        for line in lines {
            let (link, record) = split(&line);
            last = self.key.sign(&[&last, record]);
            if link != last {
                return Err(tampered(format!("record {}", records.len() + 1)));
            }
            records.push(parse(record)?);
        }
        if last != head.last {
            return Err(tampered("its length".into()));
        }
        Ok(Stored { head, records })
    }

    /// One run's head, once its signature has been checked.
    pub(crate) fn head(&self, tenant: &str, run: &str) -> Result<Head, Error> {
        let head = contained(|| self.store.head(tenant, run))?;
        self.verify_head(tenant, run, &head.ok_or_else(|| Error::UnknownRun(run.to_owned()))?)
    }

    fn verify_head(&self, tenant: &str, run: &str, line: &str) -> Result<Head, Error> {
        let (signature, head) = split(line);
        if signature != self.sign_head(tenant, run, head) {
            return Err(Error::Tampered { run: run.to_owned(), place: "its head".into() });
        }
        Ok(parse_versioned(head, FORMAT)?)
    }

    /// The head of every run. They are not verified, so that one bad run doesn't hide the rest.
    pub(crate) fn heads(&self, tenant: &str) -> Result<Vec<Head>, Error> {
        Ok(self
            .store
            .heads(tenant)?
            .iter()
            .map(|head| parse_versioned(split(head).1, FORMAT))
            .collect::<Result<_, _>>()?)
    }

    pub(crate) fn summaries(&self, tenant: &str) -> Result<Vec<RunSummary>, Error> {
        Ok(self.heads(tenant)?.into_iter().map(|head| head.summary).collect())
    }

    pub(super) fn first_link(&self, tenant: &str, run: &str) -> String {
        self.key.sign(&["journal", tenant, run])
    }

    pub(super) fn sign_head(&self, tenant: &str, run: &str, head: &str) -> String {
        self.key.sign(&["head", tenant, run, head])
    }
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
