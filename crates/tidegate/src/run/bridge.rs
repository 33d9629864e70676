//! Awaiting a run: it is polled on the pool, and its async tools come back to the caller.
//!
//! A script that computes, or a journal that syncs, therefore never stalls the executor, while a
//! tool's future is polled where its reactor and its task-local state are. No executor is assumed.

use std::future::poll_fn;
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};

use tracing::instrument::{Instrument, WithSubscriber};

use crate::RunOptions;
use crate::run::Invocation;
use crate::threads::cancel::{Cancel, CancelOnDrop, Cancellation};
use crate::threads::{BoxFuture, Tasks, contain, contain_polls, lock};

/// The run's end of the link to the task that awaits it.
#[derive(Clone, Default)]
pub(crate) struct Bridge {
    inbox: Arc<Mutex<Inbox>>,
    /// Raised when the awaiting task drops the run's future.
    pub(crate) dropped: Cancel,
}

#[derive(Default)]
struct Inbox {
    futures: Vec<BoxFuture<()>>,
    waker: Option<Waker>,
}

impl Bridge {
    /// Has the awaiting task poll `future`.
    pub(crate) fn spawn(&self, future: BoxFuture<()>) {
        lock(&self.inbox).futures.push(future);
        self.wake();
    }

    fn wake(&self) {
        let waker = lock(&self.inbox).waker.take();
        waker.into_iter().for_each(Waker::wake);
    }
}

/// Has `tasks` poll the run that `work` gives, and polls the futures that it sends back until it ends.
pub(crate) async fn offload<F: Future<Output: Send> + Send + 'static>(
    tasks: &Tasks,
    options: RunOptions,
    work: impl FnOnce(Invocation) -> F + Send + 'static,
) -> Result<F::Output, String> {
    let bridge = Bridge::default();
    let _guard = CancelOnDrop(bridge.dropped.clone());
    let result = Arc::new(Mutex::new(None));
    let (far_end, far_result, around) = (bridge.clone(), Arc::clone(&result), options.around_polls.clone());
    let task = async move {
        let mut run = Box::pin(work(Invocation { options, bridge: Some(far_end.clone()), outbox: None }));
        let polls = poll_fn(|context| {
            let mut polled = Poll::Pending;
            let mut poll = || polled = run.as_mut().poll(context);
            match &around {
                Some(around) => around(&mut poll),
                None => poll(),
            }
            polled
        });
        let value = contain_polls(polls).await;
        // It may hold a session, which the caller's next entry must find free.
        drop(run);
        *lock(&far_result) = Some(value);
        far_end.wake();
    };
    tasks.spawn(Box::pin(task.in_current_span().with_current_subscriber()))?;

    let mut futures = Vec::new();
    poll_fn(|context| {
        let mut inbox = lock(&bridge.inbox);
        inbox.waker = Some(context.waker().clone());
        futures.append(&mut inbox.futures);
        drop(inbox);
        futures.retain_mut(|future| future.as_mut().poll(context).is_pending());
        lock(&result).take().map_or(Poll::Pending, Poll::Ready)
    })
    .await
}

/// Awaits `future` with panics contained. Gives `None`, and drops it, once `signal` is raised.
pub(crate) async fn supervise<T>(
    mut future: BoxFuture<T>,
    signal: Cancellation,
) -> Option<Result<T, String>> {
    let mut cancelled = std::pin::pin!(signal.cancelled());
    let result = poll_fn(|context| {
        if cancelled.as_mut().poll(context).is_ready() {
            return Poll::Ready(None);
        }
        match contain(|| future.as_mut().poll(context)) {
            Ok(poll) => poll.map(|value| Some(Ok(value))),
            Err(message) => Poll::Ready(Some(Err(message))),
        }
    })
    .await;
    // A destructor is host code too.
    let _ = contain(|| drop(future));
    result
}
