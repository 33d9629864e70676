//! What a database knows of its journal keys. It never holds one that can sign.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

#[cfg(feature = "postgres")]
use super::Secret;
use super::{Archive, parse_versioned};
use crate::StoreError;
use crate::store::contained;

const TABLE: &str = "journal_keys";
const FORMAT: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
struct Keyring {
    format: u32,
    /// The ids of the keys that have been used for signing since the last rotation was finished.
    signers: BTreeSet<String>,
    /// By its id, each key that stored digests may need, wrapped by a later one.
    retired: BTreeMap<String, [u8; 32]>,
}

fn parse(text: Option<&str>) -> Result<Keyring, StoreError> {
    text.map_or_else(|| Ok(Keyring::default()), |text| parse_versioned(text, FORMAT))
}

impl Archive {
    /// Takes in the retired keys that this runtime's keys can open.
    pub(super) fn load_retired_keys(&self) -> Result<(), StoreError> {
        let ring = parse(contained(|| self.store.get("", TABLE, ""))?.as_deref())?;
        for (id, wrapped) in ring.retired {
            self.key.believed().filter_map(|key| key.open(&id, wrapped)).for_each(|key| self.key.retire(key));
        }
        Ok(())
    }
}

#[cfg(feature = "postgres")]
impl Archive {
    /// Says whether the database knows one of this runtime's keys, or none at all yet. With any other, a
    /// process would write what the rest can't read.
    pub(crate) fn join_keyring(&self) -> Result<bool, StoreError> {
        let mut is_known = false;
        self.change_keyring(|Keyring { signers, .. }| {
            is_known = signers.is_empty() || self.key.believed().any(|key| signers.contains(key.id()));
            signers.extend(is_known.then(|| self.key.current().id().to_owned()));
        })?;
        self.load_retired_keys().map(|()| is_known)
    }

    /// Keeps `keys` for their digests, under the current key.
    pub(crate) fn store_retired_keys(&self, keys: &[Secret]) -> Result<(), StoreError> {
        let current = self.key.current();
        let wrapped = |key: &Secret| (key.id().to_owned(), current.wrap(key));
        let others = || keys.iter().filter(|key| key.id() != current.id());
        self.change_keyring(|ring| ring.retired.extend(others().map(wrapped)))
    }

    /// From now on, only the current key opens the database.
    pub(crate) fn finish_rotation(&self) -> Result<(), StoreError> {
        self.change_keyring(|ring| ring.signers = [self.key.current().id().to_owned()].into())
    }

    fn change_keyring(&self, mut change: impl FnMut(&mut Keyring)) -> Result<(), StoreError> {
        let mut failure = None;
        self.store.update("", TABLE, "", &mut |old| {
            let new = parse(old).and_then(|mut ring| {
                change(&mut ring);
                let ring = Keyring { format: FORMAT, ..ring };
                serde_json::to_string(&ring).map_err(|error| StoreError::Unavailable(error.to_string()))
            });
            failure = new.as_ref().err().cloned();
            new.ok().or_else(|| old.map(str::to_owned))
        })?;
        failure.map_or(Ok(()), Err)
    }
}
