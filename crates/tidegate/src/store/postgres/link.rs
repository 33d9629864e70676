//! Sending statements: a pool of connections, on a thread of its own.
//!
//! A caller only waits on a channel, so it may be inside any async runtime, or none.

use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use deadpool_postgres::{Hook, HookError, Manager, Object, Pool, PoolError};
use tokio::runtime::{Builder, Handle};
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};
use tokio_postgres::types::{FromSql, ToSql};
use tokio_postgres::{Error, Row};

use super::address::Address;
use super::errors::{explain, will_pass};
use super::leases::Leases;
use crate::store::StoreError;
use crate::threads::{delay_fork, lock};

/// The longest that a server may take over one statement.
const ANSWER_TIME: Duration = Duration::from_secs(60);
/// The least time that is given to getting a connection.
const CONNECTING_TIME: Duration = Duration::from_secs(10);
const RETRY_PAUSE: Duration = Duration::from_millis(100);
const TURNS: usize = 256;

/// Whatever the server's defaults are, a write is on the disk when it is answered, and each step of a
/// function sees what others have committed.
const SETTINGS: &str = "SET default_transaction_isolation = 'read committed';
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

pub(super) type Values = Vec<Box<dyn ToSql + Send + Sync>>;

/// Sending one twice must do no harm.
pub(super) struct Statement {
    text: Text,
    values: Values,
    wait: Option<Duration>,
}

enum Text {
    Prepared(&'static str),
    Once(String),
    Script(String),
}

impl Statement {
    pub fn new(text: &'static str, values: Values) -> Self {
        Self { text: Text::Prepared(text), values, wait: None }
    }

    /// One that is planned for its values, and not kept.
    pub fn once(text: String, values: Values) -> Self {
        Self { text: Text::Once(text), values, wait: None }
    }

    /// Several, as one transaction, which may take any time.
    pub fn script(text: String) -> Self {
        Self { text: Text::Script(text), values: Vec::new(), wait: None }
    }

    /// Sets how long to keep trying a database that is down.
    pub fn within(self, wait: Duration) -> Self {
        Self { wait: Some(wait), ..self }
    }

    async fn send(&self, client: &Object) -> Result<Vec<Row>, Error> {
        let values: Vec<_> = self.values.iter().map(|value| &**value as &(dyn ToSql + Sync)).collect();
        match &self.text {
            Text::Prepared(text) => client.query(&client.prepare_cached(text).await?, &values).await,
            Text::Once(text) => client.query(text, &values).await,
            Text::Script(text) => client.batch_execute(text).await.map(|()| Vec::new()),
        }
    }

    /// Sends it until it is answered, or its time is up.
    pub async fn run(&self, pool: &Pool, address: &Address) -> Result<Answer, StoreError> {
        let (began, wait, mut was_repeated) = (Instant::now(), self.wait.unwrap_or(address.wait), false);
        let failure = |problem: &str| StoreError::Unavailable(format!("{}: {problem}", address.shown));
        let answer_time = if matches!(self.text, Text::Script(_)) { Duration::MAX } else { ANSWER_TIME };
        loop {
            let error = match timeout(wait.max(CONNECTING_TIME), pool.get()).await {
                Ok(Ok(client)) => match timeout(answer_time, self.send(&client)).await {
                    Ok(Ok(rows)) => return Ok(Answer { rows, was_repeated }),
                    Ok(Err(error)) if !will_pass(&error) => error,
                    Ok(Err(error)) => {
                        drop(Object::take(client));
                        was_repeated = true;
                        error
                    }
                    // It may be carried out yet, so another try could overtake it.
                    Err(_) => {
                        drop(Object::take(client));
                        return Err(failure("it did not answer in time"));
                    }
                },
                Ok(Err(PoolError::Backend(error) | PoolError::PostCreateHook(HookError::Backend(error)))) => {
                    error
                }
                Ok(Err(error)) => return Err(failure(&error.to_string())),
                Err(_) => return Err(failure("no connection could be had in time")),
            };
            if !will_pass(&error) || began.elapsed() >= wait {
                return Err(explain(&error, &address.shown));
            }
            sleep(RETRY_PAUSE).await;
        }
    }
}

pub(super) struct Answer {
    pub rows: Vec<Row>,
    /// Whether an earlier try may have been carried out too.
    pub was_repeated: bool,
}

impl Answer {
    pub fn one(mut self) -> Result<Row, StoreError> {
        self.rows.pop().ok_or_else(|| StoreError::Damaged("the database gave no answer".into()))
    }

    pub fn first_column<T: for<'a> FromSql<'a>>(self) -> Result<Vec<T>, StoreError> {
        self.rows.into_iter().map(|row| column(&row, 0)).collect()
    }
}

pub(super) fn column<T: for<'a> FromSql<'a>>(row: &Row, index: usize) -> Result<T, StoreError> {
    row.try_get(index).map_err(|error| StoreError::Damaged(error.to_string()))
}

/// One database, as every user of a store shares it.
pub(super) struct Link {
    pub address: Arc<Address>,
    reactor: Mutex<Option<Arc<Reactor>>>,
}

/// All that belongs to one process. The child of a fork starts its own.
pub(super) struct Reactor {
    process: u32,
    handle: Handle,
    pool: Pool,
    pub leases: Arc<Leases>,
    /// This process's updates of one entry take turns, so that only those of different processes collide.
    pub turns: Vec<Mutex<()>>,
    _stop: oneshot::Sender<()>,
}

impl Link {
    pub fn new(address: Address) -> Self {
        Self { address: Arc::new(address), reactor: Mutex::new(None) }
    }

    pub fn reactor(&self) -> Result<Arc<Reactor>, StoreError> {
        let _no_fork = delay_fork();
        let slot = &mut *lock(&self.reactor);
        forget_if_inherited(slot);
        if let Some(reactor) = slot {
            return Ok(Arc::clone(reactor));
        }
        let reactor = Reactor::start(&self.address).map_err(StoreError::Unavailable)?;
        Ok(Arc::clone(slot.insert(Arc::new(reactor))))
    }

    pub fn run(&self, statement: Statement) -> Result<Answer, StoreError> {
        let (reactor, (sender, answer)) = (self.reactor()?, mpsc::sync_channel(1));
        let (pool, address) = (reactor.pool.clone(), Arc::clone(&self.address));
        reactor.handle.spawn(async move { drop(sender.send(statement.run(&pool, &address).await)) });
        answer.recv().unwrap_or_else(|_| Err(StoreError::Unavailable("the database's client stopped".into())))
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        forget_if_inherited(&mut lock(&self.reactor));
    }
}

/// A parent's connections are still the parent's, and its thread may have held any lock in them.
fn forget_if_inherited(slot: &mut Option<Arc<Reactor>>) {
    std::mem::forget(slot.take_if(|reactor| reactor.process != std::process::id()));
}

impl Reactor {
    fn start(address: &Arc<Address>) -> Result<Self, String> {
        let (pool, leases) = (pool_of(address, address.pool)?, Arc::new(Leases::default()));
        // Renewals have a connection of their own, so that they never queue behind slow statements.
        let renewing = Arc::clone(&leases).keep_alive(pool_of(address, 1)?, Arc::clone(address));
        let ((stop, stopped), (sender, started)) = (oneshot::channel(), mpsc::sync_channel(1));
        let serve = move || match Builder::new_current_thread().enable_all().build() {
            Ok(runtime) => {
                runtime.spawn(renewing);
                let _ = sender.send(Ok(runtime.handle().clone()));
                let _ = runtime.block_on(stopped);
            }
            Err(error) => drop(sender.send(Err(error.to_string()))),
        };
        let thread = std::thread::Builder::new().name("tidegate-postgres".into());
        thread.spawn(serve).map_err(|error| error.to_string())?;
        let handle = started.recv().map_err(|error| error.to_string())??;
        let turns = (0..TURNS).map(|_| Mutex::new(())).collect();
        Ok(Self { process: std::process::id(), handle, pool, leases, turns, _stop: stop })
    }
}

fn pool_of(address: &Address, size: usize) -> Result<Pool, String> {
    let set_up = Hook::async_fn(|client, _| {
        Box::pin(async move { client.batch_execute(SETTINGS).await.map_err(HookError::Backend) })
    });
    let manager = Manager::new(address.config.clone(), address.tls.clone());
    Pool::builder(manager).max_size(size).post_create(set_up).build().map_err(|error| error.to_string())
}
