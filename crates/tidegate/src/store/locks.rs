//! Locks among threads and processes, made of a store's claims.

use std::thread::sleep;
use std::time::{Duration, Instant};

use sha2::{Digest, Sha256};
use tidegate_capability::hex;

use super::{Claim, Store, StoreError};

const SHORTEST_PAUSE: Duration = Duration::from_micros(200);
const LONGEST_PAUSE: Duration = Duration::from_millis(20);
/// How long to wait for a lock that others hold only while they read and write one value.
const PATIENCE: Duration = Duration::from_secs(10);

/// Takes the lock that the parts of `name` spell, or gives `None` once `give_up` says so.
pub(crate) fn wait_for_claim<S: Store + ?Sized>(
    store: &S,
    tenant: &str,
    name: &[&str],
    give_up: &mut dyn FnMut() -> bool,
) -> Result<Option<Claim>, StoreError> {
    let name = id_of(name);
    for pause in pauses() {
        match store.claim(tenant, &name)? {
            None if !give_up() => sleep(pause),
            outcome => return Ok(outcome),
        }
    }
    Ok(None)
}

/// How long to wait after each failed try for a claim. There is no last.
pub(crate) fn pauses() -> impl Iterator<Item = Duration> {
    std::iter::successors(Some(SHORTEST_PAUSE), |pause| Some(LONGEST_PAUSE.min(*pause * 2)))
}

/// Takes a lock that is never held for long.
pub(super) fn hold<S: Store + ?Sized>(store: &S, tenant: &str, name: &[&str]) -> Result<Claim, StoreError> {
    let began = Instant::now();
    wait_for_claim(store, tenant, name, &mut || began.elapsed() > PATIENCE)?
        .ok_or_else(|| StoreError::Unavailable("another process has held a lock for too long".into()))
}

/// A name in the form of a run's id, which is all that a host's store is sure to accept.
pub(crate) fn id_of(parts: &[&str]) -> String {
    let add =
        |hash: Sha256, part: &&str| hash.chain_update((part.len() as u64).to_le_bytes()).chain_update(part);
    hex(&parts.iter().fold(Sha256::new(), add).finalize()[..8])
}
