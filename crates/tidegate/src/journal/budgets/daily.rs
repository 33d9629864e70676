//! The budgets that are kept by the day, in the store, for all of a tenant's processes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Tally;
use crate::journal::{now_ms, parse_versioned};
use crate::store::contained;
use crate::{Store, StoreError};

const TABLE: &str = "budgets";
/// One value holds them all, so that a call is charged to several in one step.
const KEY: &str = "day";
const FORMAT: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    format: u32,
    budgets: BTreeMap<String, Tally>,
}

fn parse(text: Option<&str>) -> Result<BTreeMap<String, Tally>, StoreError> {
    let mut stored: Stored = text.map(|text| parse_versioned(text, FORMAT)).transpose()?.unwrap_or_default();
    stored.budgets.retain(|_, tally| tally.keep_last_day(now_ms()));
    Ok(stored.budgets)
}

pub(super) fn read(store: &dyn Store, tenant: &str) -> Result<BTreeMap<String, Tally>, StoreError> {
    parse(contained(|| store.get(tenant, TABLE, KEY))?.as_deref())
}

/// Stores what `change` makes of the tallies, unless it refuses.
pub(super) fn change(
    store: &dyn Store,
    tenant: &str,
    change: impl Fn(&mut BTreeMap<String, Tally>) -> Result<(), String>,
) -> Result<(), String> {
    let changed = |old: Option<&str>| {
        let mut budgets = parse(old).map_err(super::unavailable)?;
        change(&mut budgets)?;
        serde_json::to_string(&Stored { format: FORMAT, budgets }).map_err(|error| error.to_string())
    };
    let mut refusal = None;
    let mut update = |old: Option<&str>| {
        let new = changed(old);
        refusal = new.as_ref().err().cloned();
        new.ok().or_else(|| old.map(str::to_owned))
    };
    contained(|| store.update(tenant, TABLE, KEY, &mut update)).map_err(super::unavailable)?;
    refusal.map_or(Ok(()), Err)
}
