//! Runs that share a few of the pool's threads, and hold none while they wait.

use std::collections::{BTreeMap, VecDeque};
use std::num::NonZero;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::task::{Wake, Waker};
use std::time::{Duration, Instant};

use super::{BoxFuture, Polled, Pool, contain, lock, poll_once};

/// A host's callback or store can block a worker. If no task has begun for this long, another is added.
const STALL: Duration = Duration::from_millis(10);

/// Polls futures on a [`Pool`]: as many at once as there are cores, in turns.
#[derive(Clone)]
pub(crate) struct Tasks(Arc<Scheduler>);

struct Scheduler {
    pool: Arc<Pool>,
    state: Mutex<State>,
    /// Tells the timekeeper that there is an earlier alarm, or a task to watch.
    changed: Condvar,
}

#[derive(Default)]
struct State {
    ready: VecDeque<Arc<Task>>,
    /// By the time, and then by the task's number.
    alarms: BTreeMap<(Instant, u64), Arc<Task>>,
    /// How many tasks have ever been spawned, and how many have not ended.
    spawned: u64,
    alive: usize,
    /// How many polls have begun.
    polls: u64,
    workers: usize,
    has_timekeeper: bool,
    /// Whether the timekeeper is looking out for a stall already.
    is_watching: bool,
}

struct Task {
    number: u64,
    scheduler: Arc<Scheduler>,
    /// Locked for the whole of a poll. It has the future until that ends, and the task's alarm.
    work: Mutex<(Option<BoxFuture<()>>, Option<Instant>)>,
    /// Whether it is in the queue or being polled.
    is_scheduled: AtomicBool,
    was_woken: AtomicBool,
}

impl Tasks {
    pub(crate) fn on(pool: &Arc<Pool>) -> Self {
        Self(Arc::new(Scheduler { pool: Arc::clone(pool), state: Mutex::default(), changed: Condvar::new() }))
    }

    pub(crate) fn spawn(&self, future: BoxFuture<()>) -> Result<(), String> {
        let mut state = lock(&self.0.state);
        if !state.has_timekeeper {
            let scheduler = Arc::clone(&self.0);
            self.0.pool.spawn(move || scheduler.keep_time())?;
            state.has_timekeeper = true;
        }
        (state.spawned, state.alive) = (state.spawned + 1, state.alive + 1);
        let task = Task {
            number: state.spawned,
            scheduler: Arc::clone(&self.0),
            work: Mutex::new((Some(future), None)),
            is_scheduled: AtomicBool::new(true),
            was_woken: AtomicBool::new(false),
        };
        self.0.enqueue(&mut state, Arc::new(task));
        Ok(())
    }
}

impl Scheduler {
    fn enqueue(self: &Arc<Self>, state: &mut State, task: Arc<Task>) {
        static CORES: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
        state.ready.push_back(task);
        if state.workers < *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, NonZero::get))
        {
            self.add_worker(state);
        }
        if !std::mem::replace(&mut state.is_watching, true) {
            self.changed.notify_one();
        }
    }

    /// If no thread can be had, the timekeeper tries again.
    fn add_worker(self: &Arc<Self>, state: &mut State) {
        let scheduler = Arc::clone(self);
        state.workers += usize::from(self.pool.spawn_past_limit(move || scheduler.work()).is_ok());
    }

    fn work(self: Arc<Self>) {
        loop {
            let mut state = lock(&self.state);
            let Some(task) = state.ready.pop_front() else { return state.workers -= 1 };
            state.polls += 1;
            drop(state);
            self.poll(task);
        }
    }

    fn poll(self: &Arc<Self>, task: Arc<Task>) {
        let mut work = lock(&task.work);
        let Some(future) = &mut work.0 else { return };
        task.was_woken.store(false, SeqCst);
        let waker = Waker::from(Arc::clone(&task));
        let next = match contain(|| poll_once(future.as_mut(), &waker)) {
            Ok(Polled::Waiting(moment)) => Some(moment),
            Ok(Polled::Done(())) | Err(_) => contain(|| work.0 = None).ok().and(None),
        };
        let mut state = lock(&self.state);
        if let Some(old) = work.1.take() {
            state.alarms.remove(&(old, task.number));
        }
        let Some(moment) = next else {
            state.alive -= 1;
            return if state.alive == 0 {
                self.changed.notify_one()
            };
        };
        let is_due = moment.is_some_and(|moment| moment <= Instant::now());
        if let Some(moment) = moment.filter(|_| !is_due) {
            if state.alarms.first_key_value().is_none_or(|((first, _), _)| moment < *first) {
                self.changed.notify_one();
            }
            state.alarms.insert((moment, task.number), Arc::clone(&task));
            work.1 = Some(moment);
        }
        drop(work);
        task.is_scheduled.store(false, SeqCst);
        if (is_due || task.was_woken.load(SeqCst)) && !task.is_scheduled.swap(true, SeqCst) {
            state.ready.push_back(task);
        }
    }

    /// Wakes tasks at their alarms, and adds workers while those that there are stand still.
    fn keep_time(self: Arc<Self>) {
        let mut state = lock(&self.state);
        let mut progress = (state.polls, Instant::now());
        while state.alive > 0 {
            let now = Instant::now();
            while let Some(alarm) = state.alarms.first_entry().filter(|alarm| alarm.key().0 <= now) {
                let task = alarm.remove();
                if task.notice_wake() {
                    self.enqueue(&mut state, task);
                }
            }
            if state.ready.is_empty() || state.polls != progress.0 {
                progress = (state.polls, now);
            } else if now - progress.1 >= STALL {
                // Doubling lets many runs that all block get their threads soon.
                (0..state.workers.clamp(1, state.ready.len())).for_each(|_| self.add_worker(&mut state));
                progress.1 = now;
            }
            state.is_watching = !state.ready.is_empty();
            let alarm = state.alarms.first_key_value().map(|((moment, _), _)| *moment - now);
            let nap =
                alarm.into_iter().chain(state.is_watching.then_some(STALL)).min().unwrap_or(Duration::MAX);
            state = self.changed.wait_timeout(state, nap).unwrap_or_else(PoisonError::into_inner).0;
            if !state.is_watching || nap > STALL {
                progress = (state.polls, Instant::now());
            }
        }
        (state.has_timekeeper, state.is_watching) = (false, false);
    }
}

impl Task {
    /// Says whether the caller must put it in the queue.
    fn notice_wake(&self) -> bool {
        self.was_woken.store(true, SeqCst);
        !self.is_scheduled.swap(true, SeqCst)
    }
}

impl Wake for Task {
    fn wake(self: Arc<Self>) {
        if self.notice_wake() {
            let scheduler = Arc::clone(&self.scheduler);
            scheduler.enqueue(&mut lock(&scheduler.state), self);
        }
    }
}
