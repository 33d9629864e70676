//! Claims as leases, which the process renews for as long as it holds them.
//!
//! Only the database's clock decides when a lease runs out, so the machines' clocks need not agree.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use deadpool_postgres::Pool;

use super::address::Address;
use super::link::{Link, Statement, column};
use super::{stamp, text};
use crate::store::{Claim, Fence, StoreError};
use crate::threads::lock;

/// A lease that is locked is being renewed by its own write.
const RENEW: &str = "UPDATE tidegate.leases SET expires = clock_timestamp() + length
    WHERE number IN (SELECT number FROM tidegate.leases WHERE number = ANY($1) FOR UPDATE SKIP LOCKED)
    RETURNING number";
const RELEASE: &str = "DELETE FROM tidegate.leases WHERE number = ANY($1)";

type Name = (String, String);

/// The leases of one process.
#[derive(Default)]
pub(super) struct Leases(Mutex<Holdings>);

#[derive(Default)]
struct Holdings {
    /// For each lease, a moment from which it is known to last its whole length.
    renewed: HashMap<i64, Instant>,
    names: HashSet<Name>,
    /// Those that were dropped while the database was down.
    unreleased: Vec<i64>,
}

impl Leases {
    pub async fn keep_alive(self: Arc<Self>, pool: Pool, address: Arc<Address>) {
        let period = address.lease / 3;
        let run = async |text, numbers: Vec<i64>| {
            Statement::new(text, vec![Box::new(numbers)]).within(period).run(&pool, &address).await
        };
        let mut pause = period;
        loop {
            tokio::time::sleep(pause).await;
            let (sent, held) = (Instant::now(), Vec::from_iter(lock(&self.0).renewed.keys().copied()));
            if !held.is_empty() {
                match run(RENEW, held).await.and_then(|answer| answer.first_column()) {
                    Ok(renewed) => self.note(&renewed, sent),
                    Err(error) => tracing::warn!(target: "tidegate", "leases could not be renewed: {error}"),
                }
            }
            let dropped = std::mem::take(&mut lock(&self.0).unreleased);
            if !dropped.is_empty() && run(RELEASE, dropped.clone()).await.is_err() {
                lock(&self.0).unreleased.extend(dropped);
            }
            pause = period.saturating_sub(sent.elapsed());
        }
    }

    fn note(&self, numbers: &[i64], sent: Instant) {
        let renewed = &mut lock(&self.0).renewed;
        for number in numbers {
            renewed.entry(*number).and_modify(|latest| *latest = sent.max(*latest));
        }
    }

    fn are_younger_than(&self, numbers: &[i64], age: Duration) -> bool {
        let renewed = &lock(&self.0).renewed;
        numbers.iter().all(|number| renewed.get(number).is_some_and(|latest| latest.elapsed() < age))
    }
}

pub(super) fn claim(link: &Arc<Link>, tenant: &str, name: &str) -> Result<Option<Claim>, StoreError> {
    let (leases, name) = (Arc::clone(&link.reactor()?.leases), (tenant.to_owned(), text(name)));
    if lock(&leases.0).names.contains(&name) {
        return Ok(None);
    }
    let (sent, length) = (Instant::now(), link.address.lease.as_millis() as i64);
    let values = values![name.0.clone(), name.1.clone(), stamp()?, length];
    let taken = link.run(Statement::new("SELECT tidegate.claim($1, $2, $3, $4)", values))?.one()?;
    let Some(number) = column::<Option<i64>>(&taken, 0)? else { return Ok(None) };
    let mut holdings = lock(&leases.0);
    holdings.renewed.insert(number, sent);
    holdings.names.insert(name.clone());
    drop(holdings);
    let lease = Lease { link: Arc::clone(link), leases, process: std::process::id(), name, number };
    Ok(Some(Claim { fence: Fence(vec![number]), ..Claim::new(lease) }))
}

/// The database is asked only if one of the leases could be near its end.
pub(super) fn confirm(link: &Link, Fence(numbers): &Fence) -> Result<(), StoreError> {
    let reactor = link.reactor()?;
    // The answer may itself be stale, if this process was paused while it waited. Then it asks again.
    for _ in 0..3 {
        if reactor.leases.are_younger_than(numbers, link.address.lease / 2) {
            break;
        }
        let sent = Instant::now();
        link.run(Statement::new("SELECT tidegate.confirm($1)", values![numbers.clone()]))?;
        reactor.leases.note(numbers, sent);
    }
    Ok(())
}

struct Lease {
    link: Arc<Link>,
    leases: Arc<Leases>,
    process: u32,
    name: Name,
    number: i64,
}

impl Drop for Lease {
    fn drop(&mut self) {
        // In the child of a fork, it is still the parent's.
        if self.process != std::process::id() {
            return;
        }
        let mut holdings = lock(&self.leases.0);
        holdings.renewed.remove(&self.number);
        holdings.names.remove(&self.name);
        drop(holdings);
        if self.link.run(Statement::new(RELEASE, values![vec![self.number]]).within(Duration::ZERO)).is_err()
        {
            lock(&self.leases.0).unreleased.push(self.number);
        }
    }
}
