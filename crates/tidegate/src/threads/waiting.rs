//! How a run waits without a thread.
//!
//! A run is a future that has no reactor. It waits by handing its waker to whatever it waits for, and by
//! telling whoever polls it when to come back at the latest.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};
use std::time::Instant;

use super::{contain, park_until, thread_waker};

thread_local! {
    /// Set just before a run's poll returns `Pending`, and taken just after.
    static WAKE_AT: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// What came of polling a run.
pub(crate) enum Polled<T> {
    Done(T),
    /// It wants another poll when it is woken, and at this moment at the latest.
    Waiting(Option<Instant>),
}

pub(crate) fn poll_once<T>(future: Pin<&mut (impl Future<Output = T> + ?Sized)>, waker: &Waker) -> Polled<T> {
    match future.poll(&mut Context::from_waker(waker)) {
        Poll::Ready(value) => Polled::Done(value),
        Poll::Pending => Polled::Waiting(WAKE_AT.take()),
    }
}

/// Polls `future` to its end on this thread.
pub(crate) fn block_on<T>(future: impl Future<Output = T>) -> T {
    let (mut future, waker) = (pin!(future), thread_waker());
    loop {
        match poll_once(future.as_mut(), &waker) {
            Polled::Done(value) => return value,
            Polled::Waiting(Some(moment)) if moment <= Instant::now() => {}
            Polled::Waiting(moment) => park_until(moment),
        }
    }
}

/// The waker of the run that awaits this.
pub(crate) async fn own_waker() -> Waker {
    poll_fn(|context| Poll::Ready(context.waker().clone())).await
}

/// Waits until the run is woken or `moment` comes. It may return early.
pub(crate) async fn pause_until(moment: Option<Instant>) {
    let mut has_paused = false;
    poll_fn(|_| {
        if std::mem::replace(&mut has_paused, true) {
            return Poll::Ready(());
        }
        WAKE_AT.set(moment);
        Poll::Pending
    })
    .await;
}

/// Lets other runs have the thread.
pub(crate) async fn give_way() {
    pause_until(Some(Instant::now())).await;
}

/// Awaits `future`, and turns a panic into its message.
pub(crate) async fn contain_polls<T>(future: impl Future<Output = T>) -> Result<T, String> {
    let mut future = pin!(future);
    poll_fn(|context| match contain(|| future.as_mut().poll(context)) {
        Ok(poll) => poll.map(Ok),
        Err(message) => Poll::Ready(Err(message)),
    })
    .await
}
