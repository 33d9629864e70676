//! Carrying on the runs that approvers have answered, whichever process took the answer.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tidegate::Error;
use tidegate::internal::lock;
use tokio::sync::Notify;

use super::Service;
use crate::Need;

const BETWEEN_LOOKS: Duration = Duration::from_millis(500);
/// After a failure that is unlikely to pass soon.
const REST: Duration = Duration::from_secs(30);
/// A process that has not heard from the store for this long is not ready.
const SILENCE: Duration = Duration::from_secs(3);

/// A tenant, a run and a question.
type Job = (String, String, String);

pub(super) struct Carrier {
    wake: Notify,
    /// The jobs that are not to be begun: for a while, or with `None` because they are under way.
    held: Mutex<HashMap<Job, Option<Instant>>>,
    reached_store: Mutex<Instant>,
}

impl Default for Carrier {
    fn default() -> Self {
        Self { wake: Notify::new(), held: Mutex::default(), reached_store: Mutex::new(Instant::now()) }
    }
}

impl Carrier {
    pub fn wake(&self) {
        self.wake.notify_one();
    }

    /// Its looks for answers double as the check of the store, so a probe costs the store nothing.
    pub fn has_reached_store(&self) -> bool {
        lock(&self.reached_store).elapsed() < SILENCE
    }
}

pub(super) async fn work(service: Arc<Service>) {
    let (carrier, mut was_reached) = (&service.carrier, true);
    while !service.is_draining.load(Ordering::Relaxed) {
        match service.blocking(jobs).await.flatten() {
            Ok(jobs) => {
                (*lock(&carrier.reached_store), was_reached) = (Instant::now(), true);
                begin(&service, jobs);
            }
            Err(error) if std::mem::take(&mut was_reached) => (service.warn)(&error.to_string()),
            Err(_) => {}
        }
        let _ = tokio::time::timeout(BETWEEN_LOOKS, carrier.wake.notified()).await;
    }
}

fn jobs(service: &Service) -> Result<HashSet<Job>, Error> {
    let mut jobs = HashSet::new();
    for (name, tenant) in &service.tenants {
        jobs.extend(
            tenant.runtime.posted_answers()?.into_iter().map(|(run, question)| (name.clone(), run, question)),
        );
    }
    Ok(jobs)
}

fn begin(service: &Arc<Service>, jobs: HashSet<Job>) {
    let (mut held, now) = (lock(&service.carrier.held), Instant::now());
    held.retain(|_, until| until.is_none_or(|until| until > now));
    let room =
        service.config.limits.runs.saturating_sub(held.values().filter(|until| until.is_none()).count());
    let due: Vec<_> = jobs.into_iter().filter(|job| !held.contains_key(job)).take(room).collect();
    for job in due {
        held.insert(job.clone(), None);
        let service = Arc::clone(service);
        tokio::spawn(async move {
            let own = job.clone();
            let rest = service.blocking(move |service| carry(service, &own)).await.flatten();
            let rest = rest.unwrap_or_else(|error| match error {
                // Another process has the run, or the store is away.
                Error::NotWaiting { .. } | Error::Busy(_) | Error::Store(_) | Error::Cancelled => {
                    BETWEEN_LOOKS
                }
                error => {
                    (service.warn)(&format!(
                        "run {} has its answer, and can't be carried on: {error}",
                        job.1
                    ));
                    REST
                }
            });
            lock(&service.carrier.held).insert(job, Some(Instant::now() + rest));
        });
    }
}

/// Gives how long to leave the job alone, should it still be there.
fn carry(service: &Service, (tenant, run, question): &Job) -> Result<Duration, Error> {
    let Some(stored) = service.tenants.get(tenant).map(|tenant| &tenant.runtime) else { return Ok(REST) };
    let view = match stored.view(run) {
        Err(Error::UnknownRun(_)) => return stored.drop_answer(run, question).map(|()| Duration::ZERO),
        view => view?,
    };
    if view.answer_to(question).is_none() && view.summary.status().is_some() {
        return stored.drop_answer(run, question).map(|()| Duration::ZERO);
    }
    // A process that doesn't serve this agent has neither its policy nor its tools, and leaves it to one that does.
    let Some(principal) = &view.principal else { return Ok(REST) };
    let current = service.directory.grant_of(tenant, principal).and_then(|grant| service.current(grant));
    let Some(current) = current else { return Ok(REST) };
    let Ok(_slot) = service.slots.take(&principal.name) else { return Ok(Duration::ZERO) };
    // The slot comes first: either draining waits for it, or it is seen here to have begun.
    if service.is_draining.load(Ordering::Relaxed) {
        return Ok(REST);
    }
    let edition = current.get(Need::All).map_err(Error::Configuration)?;
    service.note_stop(&edition.runtime.carry_on(&view, question, service.run_options(|| false))?);
    Ok(Duration::ZERO)
}
