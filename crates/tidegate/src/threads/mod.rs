//! Where host code runs, so that it can neither hang a run nor take it down.
//!
//! A run is a future, polled by its blocking caller, by [`Tasks`], or by a host's own loop. Blocking tools go to the [`Pool`]. Futures go to the task that
//! awaits the run, through the [`Bridge`](crate::run::bridge::Bridge), or to the pool when the run was started without one.

pub(crate) mod cancel;
mod fork;
pub(crate) mod pace;
mod pool;
mod tasks;
mod waiting;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Wake, Waker};
use std::thread::{self, Thread};
use std::time::Instant;

#[cfg(feature = "sqlite")]
pub(crate) use fork::close_before_fork;
pub(crate) use fork::delay_fork;
pub use fork::{after_fork, before_fork};
pub(crate) use pool::Pool;
pub(crate) use tasks::Tasks;
pub(crate) use waiting::{Polled, block_on, contain_polls, give_way, own_waker, pause_until, poll_once};

pub(crate) type BoxFuture<T> = Pin<Box<dyn Future<Output = T> + Send>>;

/// Locks a mutex, whether or not a thread panicked while holding it: one run's panic must not
/// spread to the others.
pub fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `work`, and turns a panic into its message.
pub(crate) fn contain<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        text.or_else(|| payload.downcast_ref::<&str>().copied()).unwrap_or("no message").to_owned()
    })
}

/// A waker that unparks the calling thread.
pub(crate) fn thread_waker() -> Waker {
    struct Unpark(Thread);
    impl Wake for Unpark {
        fn wake(self: Arc<Self>) {
            self.0.unpark();
        }
    }
    Waker::from(Arc::new(Unpark(thread::current())))
}

/// Parks this thread until it is woken or `moment` comes. It may return early.
pub(crate) fn park_until(moment: Option<Instant>) {
    match moment {
        Some(moment) => thread::park_timeout(moment.saturating_duration_since(Instant::now())),
        None => thread::park(),
    }
}
