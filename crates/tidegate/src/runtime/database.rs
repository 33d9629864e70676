//! Opening a database with its keys.

use std::path::Path;
use std::sync::Arc;

use crate::Error;
use crate::boundary::units::parse_duration;
use crate::journal::{Archive, Key, Secret};
use crate::store::{KEY_VARIABLE, OLD_KEYS_VARIABLE, PostgresStore};

/// Anybody who can read the database can try keys against it, so a short one protects nothing.
const SHORTEST_KEY: usize = 32;

/// The store at `address`, for tables that hold nothing signed.
pub fn open_database(address: &Path) -> Result<PostgresStore, Error> {
    PostgresStore::open(&address.to_string_lossy(), parse_duration)
}

/// Keys that are not given come from the environment.
pub(super) fn open(
    address: &Path,
    key: Option<&[u8]>,
    old: &[Secret],
) -> Result<(PostgresStore, Archive), Error> {
    let variable = |name| std::env::var_os(name).unwrap_or_default().into_encoded_bytes();
    let (own, others) = (variable(KEY_VARIABLE), variable(OLD_KEYS_VARIABLE));
    let problem = match key {
        // Such a key could never be listed among the old ones.
        None if own.contains(&b',') => Some("has a comma in it"),
        None if own.trim_ascii().is_empty() => Some("is not set"),
        _ => (key.unwrap_or(own.trim_ascii()).len() < SHORTEST_KEY).then_some("is shorter than 32 bytes"),
    };
    if let Some(problem) = problem {
        let name = if key.is_some() { "journal_key" } else { KEY_VARIABLE };
        return Err(Error::Configuration(format!(
            "a database needs a journal key, and {name} {problem}: make one with `openssl rand -hex 32`, \
             and give the same to every process"
        )));
    }
    let others = others.split(|byte| *byte == b',').map(<[u8]>::trim_ascii).filter(|key| !key.is_empty());
    let old: Vec<_> = old.iter().cloned().chain(others.map(Secret::new)).collect();
    let (store, key) =
        (open_database(address)?, Key::new(Secret::new(key.unwrap_or(own.trim_ascii())), &old));
    let archive = Archive { store: Arc::new(store.clone()), key };
    if !archive.join_keyring()? {
        return Err(Error::Configuration(format!(
            "the journal key is not the one that this database is signed with; to change keys, \
             give the one in use in {OLD_KEYS_VARIABLE}"
        )));
    }
    Ok((store, archive))
}
