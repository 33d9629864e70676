//! The store behind a `postgres://` address, which any number of machines may share.

/// A statement's parameters.
macro_rules! values {
    ($($value:expr),*) => {
        vec![$(Box::new($value) as Box<dyn tokio_postgres::types::ToSql + Send + Sync>),*]
    };
}

mod address;
mod entries;
mod errors;
mod leases;
mod link;
mod migrations;

use std::sync::Arc;

use self::address::{Address, ParseDuration};
use self::entries::Entry;
use self::link::{Link, Statement, Values, column};
use super::error::Error;
use super::search::sql::{Dialect, Value};
use super::search::{RequestFacts, RunFacts};
use super::{Batch, Claim, Fence, Place, Search, Store, StoreError};

const DIALECT: Dialect = Dialect {
    schema: "tidegate.",
    operator: "LIKE",
    pattern: |text| text.replace('\\', "\\\\").replace('%', "\\%").replace('_', "\\_").replace('*', "%"),
};

/// A [`Store`] in PostgreSQL. Clones share their connections.
#[derive(Clone)]
pub struct PostgresStore {
    link: Arc<Link>,
    /// What each write rests on.
    fence: Fence,
}

impl PostgresStore {
    /// Connects, and makes or updates the tables.
    pub(crate) fn open(address: &str, parse_duration: ParseDuration) -> Result<Self, Error> {
        let unusable =
            |problem| Error::Configuration(format!("the database's address can't be used: {problem}"));
        let link = Link::new(Address::parse(address, parse_duration).map_err(unusable)?);
        migrations::apply(&link)?;
        Ok(Self { link: Arc::new(link), fence: Fence::default() })
    }

    pub(crate) fn tenants(&self) -> Result<Vec<String>, StoreError> {
        let select = "SELECT tenant FROM tidegate.runs UNION SELECT tenant FROM tidegate.sizes";
        self.link.run(Statement::new(select, Vec::new()))?.first_column()
    }

    /// Replaces a claimed run's journal with one of the same length.
    pub(crate) fn reseal(
        &self,
        claim: &Claim,
        (tenant, run): (&str, &str),
        (head, records): (String, Vec<String>),
    ) -> Result<(), StoreError> {
        let values = values![claim.fence.0.clone(), tenant.to_owned(), text(run), records, head];
        self.unless_overtaken(Statement::new("SELECT tidegate.reseal($1, $2, $3, $4, $5)", values))
    }

    fn unless_overtaken(&self, write: Statement) -> Result<(), StoreError> {
        if column(&self.link.run(write)?.one()?, 0)? { Ok(()) } else { Err(StoreError::Conflict) }
    }
}

impl std::fmt::Debug for PostgresStore {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("PostgresStore").field(&self.link.address.shown).finish()
    }
}

fn stamp() -> Result<i64, StoreError> {
    getrandom::u64().map(u64::cast_signed).map_err(|error| StoreError::Unavailable(error.to_string()))
}

/// For what is only searched for or by. PostgreSQL's text can't hold NUL.
fn text(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}

impl Store for PostgresStore {
    /// Every batch is durable: a driver outlives a crash of the server, and must find its records there.
    fn append(&self, tenant: &str, run: &str, batch: &Batch<'_>) -> Result<(), StoreError> {
        let (at, facts) =
            (i64::try_from(batch.at).map_err(|_| StoreError::Conflict)?, RunFacts::of(batch.head));
        let requests: Vec<_> = batch.records.iter().filter_map(|record| RequestFacts::of(record)).collect();
        let each = |part: fn(&RequestFacts) -> &str| Vec::from_iter(requests.iter().map(part).map(text));
        let values = values![
            self.fence.0.clone(),
            tenant.to_owned(),
            text(run),
            at,
            batch.records.to_vec(),
            batch.head.to_owned(),
            stamp()?,
            facts.started_ms,
            facts.session.as_deref().map(text),
            text(facts.status()),
            each(|request| &request.capability),
            each(|request| &request.decision),
            each(|request| &request.target)
        ];
        let append = "SELECT tidegate.append($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)";
        self.unless_overtaken(Statement::new(append, values))
    }

    fn load(&self, tenant: &str, run: &str) -> Result<Option<(String, Vec<String>)>, StoreError> {
        let select = "WITH own AS (SELECT number, head FROM tidegate.runs WHERE tenant = $1 AND id = $2)
            SELECT head, -1 FROM own
            UNION ALL SELECT record, position FROM tidegate.records WHERE run = (SELECT number FROM own)
            ORDER BY 2";
        let lines = self.link.run(Statement::new(select, values![tenant.to_owned(), text(run)]))?;
        let mut lines = lines.first_column()?.into_iter();
        Ok(lines.next().map(|head| (head, lines.collect())))
    }

    fn head(&self, tenant: &str, run: &str) -> Result<Option<String>, StoreError> {
        let select = "SELECT head FROM tidegate.runs WHERE tenant = $1 AND id = $2";
        Ok(self
            .link
            .run(Statement::new(select, values![tenant.to_owned(), text(run)]))?
            .first_column()?
            .pop())
    }

    fn heads(&self, tenant: &str) -> Result<Vec<String>, StoreError> {
        let select = "SELECT head FROM tidegate.runs WHERE tenant = $1 ORDER BY number";
        self.link.run(Statement::new(select, values![tenant.to_owned()]))?.first_column()
    }

    fn remove(&self, tenant: &str, run: &str) -> Result<(), StoreError> {
        let values = values![self.fence.0.clone(), tenant.to_owned(), text(run)];
        self.link.run(Statement::new("SELECT tidegate.remove($1, $2, $3)", values)).map(drop)
    }

    fn claim(&self, tenant: &str, run: &str) -> Result<Option<Claim>, StoreError> {
        leases::claim(&self.link, tenant, run)
    }

    fn get(&self, tenant: &str, table: &str, key: &str) -> Result<Option<String>, StoreError> {
        self.get_entry(Entry { tenant, table, key })
    }

    fn set(&self, tenant: &str, table: &str, key: &str, value: Option<&str>) -> Result<(), StoreError> {
        self.set_entry(Entry { tenant, table, key }, value)
    }

    fn update(
        &self,
        tenant: &str,
        table: &str,
        key: &str,
        change: &mut dyn FnMut(Option<&str>) -> Option<String>,
    ) -> Result<(), StoreError> {
        self.update_entry(Entry { tenant, table, key }, change)
    }

    fn keys(&self, tenant: &str, table: &str, prefix: &str) -> Result<Vec<String>, StoreError> {
        self.entry_keys(tenant, table, prefix)
    }

    fn size(&self, tenant: &str, table: &str) -> Result<u64, StoreError> {
        let select = "SELECT coalesce(sum(bytes), 0)::bigint FROM tidegate.sizes WHERE tenant = $1 AND table_name = $2";
        let row =
            self.link.run(Statement::new(select, values![tenant.to_owned(), table.to_owned()]))?.one()?;
        column(&row, 0).map(i64::unsigned_abs)
    }

    fn search(&self, tenant: &str, search: &Search) -> Result<Vec<(Place, String)>, StoreError> {
        let (session, target) = (search.session.as_deref().map(text), search.target.as_deref().map(text));
        let search =
            Search { session, target, id_start: search.id_start.as_deref().map(text), ..search.clone() };
        let (rest, bound) = search.to_sql(tenant, &DIALECT);
        let mut values = Values::new();
        for value in bound {
            values.push(match value {
                Value::Text(text) => Box::new(text),
                Value::Number(number) => Box::new(number),
            });
        }
        let select = format!("SELECT started_ms, number, head FROM tidegate.runs AS run {rest}");
        let rows = self.link.run(Statement::once(select, values))?.rows;
        rows.iter().map(|row| Ok(((column(row, 0)?, column(row, 1)?), column(row, 2)?))).collect()
    }

    fn fenced(&self, fence: &Fence) -> Option<Arc<dyn Store>> {
        Some(Arc::new(Self { link: Arc::clone(&self.link), fence: self.fence.and(fence) }))
    }

    fn confirm(&self, fence: &Fence) -> Result<(), StoreError> {
        leases::confirm(&self.link, fence)
    }
}
