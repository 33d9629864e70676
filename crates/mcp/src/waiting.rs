//! From a tool's blocking call to work on the reactor.

use std::time::Duration;

use tidegate::{Cancellation, ToolError};
use tokio::runtime::Handle;

/// Does `work` on the reactor, and waits for it on this thread. The work is dropped, which cancels
/// it, if it takes longer than `timeout` or nobody wants it any more.
pub(crate) fn wait_for<T: Send + 'static>(
    reactor: &Handle,
    cancellation: &Cancellation,
    timeout: Duration,
    work: impl Future<Output = Result<T, String>> + Send + 'static,
) -> Result<T, ToolError> {
    let cancellation = cancellation.clone();
    let time = cancellation.remaining().map_or(timeout, |remaining| remaining.min(timeout));
    let (sender, receiver) = std::sync::mpsc::channel();
    reactor.spawn(async move {
        sender.send(tokio::select! {
            result = work => result,
            () = cancellation.cancelled() => Err("the call was cancelled".to_owned()),
            () = tokio::time::sleep(time) => Err(format!("the call timed out after {time:.1?}; it may still have had its effect")),
        })
    });
    receiver.recv().unwrap_or_else(|_| Err("the host is shutting down".to_owned())).map_err(ToolError::new)
}
