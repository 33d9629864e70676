//! Finding runs in a state folder.

use rusqlite::types::Value as Bound;
use rusqlite::{Connection, params_from_iter};

use super::database::Database;
use crate::store::search::sql::{Dialect, Value};
use crate::store::{Place, Search};

const DIALECT: Dialect =
    Dialect { schema: "", operator: "GLOB", pattern: |text| text.replace('[', "[[]").replace('?', "[?]") };

fn exists(connection: &Connection) -> rusqlite::Result<bool> {
    connection.prepare_cached("SELECT 1 FROM sqlite_schema WHERE name = 'run_index'")?.exists([])
}

/// Makes the index if there is none. The caller holds the setup lock.
pub(super) fn create(database: &mut Database) -> rusqlite::Result<()> {
    if exists(&database.connection)? {
        return Ok(());
    }
    database.write(true, |transaction| transaction.execute_batch(include_str!("index.sql")))
}

/// Gives `None` for a folder that has no index, because it is read-only or its disk was full.
pub(super) fn search(
    connection: &Connection,
    tenant: &str,
    search: &Search,
) -> rusqlite::Result<Option<Vec<(Place, String)>>> {
    if !exists(connection)? {
        return Ok(None);
    }
    let (rest, values) = search.to_sql(tenant, &DIALECT);
    let head = "(SELECT head FROM runs WHERE number = run.number)";
    let mut select =
        connection.prepare(&format!("SELECT started_ms, number, {head} FROM run_index AS run {rest}"))?;
    let values = values.into_iter().map(|value| match value {
        Value::Text(text) => Bound::Text(text),
        Value::Number(number) => Bound::Integer(number),
    });
    let found =
        select.query_map(params_from_iter(values), |row| Ok(((row.get(0)?, row.get(1)?), row.get(2)?)))?;
    found.collect::<Result<_, _>>().map(Some)
}
