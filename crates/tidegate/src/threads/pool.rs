//! Threads that are started on demand and kept for a while.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use super::{contain, lock};

/// A tool that hangs keeps its thread for ever. Past this many, work is refused and not queued,
/// since it would be queued behind threads that may never come back.
const MAX_THREADS: usize = 2048;
const KEEP_IDLE: Duration = Duration::from_secs(10);

type Job = Box<dyn FnOnce() + Send>;

/// Gives each job a thread at once. Dropping the pool sends its idle threads home and waits for
/// nobody.
#[derive(Default)]
pub(crate) struct Pool(Arc<Inner>);

#[derive(Default)]
struct Inner {
    state: Mutex<State>,
    work_arrived: Condvar,
}

#[derive(Default)]
struct State {
    /// Never longer than `idle`: each job here has a thread on its way.
    jobs: VecDeque<Job>,
    idle: usize,
    threads: usize,
    closed: bool,
}

impl Pool {
    pub(crate) fn spawn(&self, job: impl FnOnce() + Send + 'static) -> Result<(), String> {
        self.spawn_within(MAX_THREADS, job)
    }

    /// For the runs' own workers. Hung tools must not keep a run from noticing its deadline.
    pub(super) fn spawn_past_limit(&self, job: impl FnOnce() + Send + 'static) -> Result<(), String> {
        self.spawn_within(2 * MAX_THREADS, job)
    }

    fn spawn_within(&self, limit: usize, job: impl FnOnce() + Send + 'static) -> Result<(), String> {
        let mut state = lock(&self.0.state);
        if state.idle > state.jobs.len() {
            state.jobs.push_back(Box::new(job));
            drop(state);
            self.0.work_arrived.notify_one();
            return Ok(());
        }
        if state.threads >= limit {
            return Err(format!("all {MAX_THREADS} of the host's threads are busy"));
        }
        state.threads += 1;
        drop(state);
        let inner = Arc::clone(&self.0);
        let spawned =
            thread::Builder::new().name("tidegate".into()).spawn(move || inner.serve(Box::new(job)));
        spawned.map(drop).map_err(|error| {
            lock(&self.0.state).threads -= 1;
            format!("the host could not start a thread: {error}")
        })
    }
}

impl Inner {
    fn serve(&self, first: Job) {
        let mut next = Some(first);
        while let Some(job) = next {
            // Jobs report their own panics; this keeps the count of threads right whatever they do.
            let _ = contain(job);
            next = self.next_job();
        }
    }

    fn next_job(&self) -> Option<Job> {
        let mut state = lock(&self.state);
        state.idle += 1;
        let (mut state, _) = self
            .work_arrived
            .wait_timeout_while(state, KEEP_IDLE, |state| state.jobs.is_empty() && !state.closed)
            .unwrap_or_else(PoisonError::into_inner);
        state.idle -= 1;
        let job = state.jobs.pop_front();
        if job.is_none() {
            state.threads -= 1;
        }
        job
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        lock(&self.0.state).closed = true;
        self.0.work_arrived.notify_all();
    }
}
