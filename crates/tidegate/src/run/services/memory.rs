//! A tenant's key-value memory. Each value keeps the labels that it was stored with.

use serde::Deserialize;
use tidegate_capability::{Data, Labelled, Limit, Operation, Provenance};
use tidegate_vm::machine::{EffectError, Outcome, Permit};

use super::{Halt, Surroundings};
use crate::tools::json_size;
use crate::{Store, StoreError};

const VALUES: &str = "memory";
/// The labels on keys themselves, apart, so that listing the keys reads no value.
const KEY_LABELS: &str = "memory_key_labels";

pub(super) fn perform(permit: Permit, around: &Surroundings) -> Result<Outcome, Halt> {
    let (tenant, carried) = (&*around.run.tenant, permit.carried().clone());
    // The others take several steps, between which the quota could fill, or a key lose its labels.
    let is_one_step = matches!(permit.operation(), Operation::MemoryGet { .. } | Operation::MemoryHas { .. });
    let held = if is_one_step { None } else { Some(around.lock(tenant, VALUES)?) };
    let fence = held.as_ref().map(|held| held.fence.and(&around.fence)).unwrap_or_default();
    let store = fence.around(&around.shared.archive.store);
    Ok(match permit.into_operation() {
        Operation::MemoryGet { key } => match store.get(tenant, VALUES, &key)? {
            Some(text) => Outcome::Done(decode::<Labelled>(&text)?.map(|value| Data::List(vec![value]))),
            None => Outcome::done(Data::List(Vec::new())),
        },
        Operation::MemoryHas { key } => Outcome::done(store.get(tenant, VALUES, &key)?.is_some()),
        Operation::MemoryPut { value, .. } if !json_size::fits(&value, around.max_record) => {
            Outcome::Limit(Limit::Memory)
        }
        Operation::MemoryPut { key, value } => {
            put(&*store, &key, &Labelled::new(value).with_provenance(&carried), around)?
        }
        Operation::MemoryDelete { key } => {
            let present = store.get(tenant, VALUES, &key)?.is_some();
            if present {
                store.set(tenant, VALUES, &key, None)?;
                store.set(tenant, KEY_LABELS, &key, None)?;
            }
            Outcome::done(present)
        }
        _ => keys(around)?,
    })
}

fn put(store: &dyn Store, key: &str, value: &Labelled, around: &Surroundings) -> Result<Outcome, StoreError> {
    let (tenant, quota) = (&*around.run.tenant, around.shared.memory_quota);
    let text = encode(value)?;
    let replaced = store.get(tenant, VALUES, key)?.map_or(0, |old| key.len() + old.len());
    if (store.size(tenant, VALUES)? + (key.len() + text.len()) as u64).saturating_sub(replaced as u64) > quota
    {
        let message =
            format!("memory is full at {quota} bytes: delete keys with memory_delete, or store less");
        return Ok(Outcome::Failed(EffectError::new("OSError", message)));
    }
    if !around.target.is_empty() {
        store.set(tenant, KEY_LABELS, key, Some(&encode(&around.target)?))?;
    }
    store.set(tenant, VALUES, key, Some(&text))?;
    Ok(Outcome::done(()))
}

fn keys(around: &Surroundings) -> Result<Outcome, StoreError> {
    let (store, tenant) = (&around.shared.archive.store, &*around.run.tenant);
    let mut keys = store.keys(tenant, VALUES, "")?;
    keys.retain(|key| around.allows("memory_get", &Operation::MemoryGet { key: key.clone() }));
    let mut labels = Provenance::new();
    for key in store.keys(tenant, KEY_LABELS, "")?.iter().filter(|key| keys.binary_search(key).is_ok()) {
        if let Some(text) = store.get(tenant, KEY_LABELS, key)? {
            labels.join(&decode(&text)?);
        }
    }
    Ok(Outcome::Done(Labelled::new(Data::list(keys)).with_provenance(&labels)))
}

pub(super) fn encode(value: &impl serde::Serialize) -> Result<String, StoreError> {
    serde_json::to_string(value).map_err(|error| StoreError::Unavailable(error.to_string()))
}

pub(super) fn decode<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, StoreError> {
    serde_json::from_str(text).map_err(|error| StoreError::Damaged(error.to_string()))
}
