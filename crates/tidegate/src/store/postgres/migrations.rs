//! Bringing a database's tables up to this release's version.

use super::link::{Link, Statement, column};
use crate::store::StoreError;

/// In order, from version 1. One that has been released never changes.
const MIGRATIONS: &[&str] = &[include_str!("migrations/1.sql")];

/// Makes processes that start together take turns. The number is the name's bytes.
const ONE_AT_A_TIME: &str = "SELECT pg_advisory_xact_lock(x'7469646567617465'::bigint);";

const SET_UP: &str = "CREATE SCHEMA IF NOT EXISTS tidegate;
    CREATE TABLE tidegate.migrations (version integer PRIMARY KEY, applied timestamptz NOT NULL DEFAULT now());";

pub(super) fn apply(link: &Link) -> Result<(), StoreError> {
    let (found, supported) = (version(link)?, MIGRATIONS.len() as u32);
    if found > supported {
        return Err(StoreError::Newer { found, supported });
    }
    for (number, steps) in (1..).zip(MIGRATIONS).skip(found as usize) {
        let set_up = if number == 1 { SET_UP } else { "" };
        let script =
            format!("{ONE_AT_A_TIME} {set_up} INSERT INTO tidegate.migrations VALUES ({number}); {steps}");
        // It fails, and changes nothing, if another process got there first.
        if let Err(error) = link.run(Statement::script(script))
            && version(link)? < number
        {
            return Err(error);
        }
    }
    Ok(())
}

fn version(link: &Link) -> Result<u32, StoreError> {
    let look = "SELECT current_setting('server_encoding'), to_regclass('tidegate.migrations') IS NOT NULL";
    let row =
        link.run(Statement::once(look.to_owned(), Vec::new()).within(link.address.first_wait))?.one()?;
    let encoding: String = column(&row, 0)?;
    if encoding != "UTF8" {
        let problem = format!("the database's encoding is {encoding}: create it with ENCODING 'UTF8'");
        return Err(StoreError::Unavailable(problem));
    }
    if !column::<bool>(&row, 1)? {
        return Ok(0);
    }
    let latest = "SELECT coalesce(max(version), 0) FROM tidegate.migrations";
    Ok(column::<i32>(&link.run(Statement::once(latest.to_owned(), Vec::new()))?.one()?, 0)?.unsigned_abs())
}
