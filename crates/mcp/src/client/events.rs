//! A stream of server-sent events, with each one bounded and screened.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures_util::stream::{BoxStream, StreamExt};
use reqwest::Response;
use rmcp::model::RequestId;
use sse_stream::{Error, Sse, SseStream};
use tidegate::internal::root_cause;

use super::screen::{LARGEST_MESSAGE, Screen, failure};

/// The milliseconds that a server may ask us to wait before we reconnect.
const SHORTEST_PAUSE: u64 = 500;
const LONGEST_PAUSE: u64 = 30_000;

pub(super) type Events = BoxStream<'static, Result<Sse, Error>>;

/// What can't be read becomes the failure of `call`, if the stream is the answer to one.
pub(super) fn screened(response: Response, screen: Arc<Screen>, call: Option<RequestId>) -> Events {
    let pending = Arc::new(AtomicUsize::new(0));
    let counted = Arc::clone(&pending);
    let chunks = response.bytes_stream().map(move |chunk| match chunk {
        Ok(chunk) if counted.fetch_add(chunk.len(), Ordering::Relaxed) <= LARGEST_MESSAGE => Ok(chunk),
        Ok(_) => Err(io::Error::from(io::ErrorKind::FileTooLarge)),
        Err(error) => Err(io::Error::other(root_cause(&error))),
    });
    let events = SseStream::from_bytes_stream(chunks).map(move |event| {
        let (mut event, admitted) = match event {
            Ok(mut event) => {
                pending.store(0, Ordering::Relaxed);
                let admitted = screen.admit(event.data.take().unwrap_or_default().as_bytes());
                (event, admitted)
            }
            Err(_) if pending.load(Ordering::Relaxed) > LARGEST_MESSAGE => (
                Sse::default(),
                Err(format!("its reply is larger than {LARGEST_MESSAGE} bytes; ask for less")),
            ),
            // The library takes up a broken stream where it left off.
            Err(broken @ Error::Body(_)) => return Err(broken),
            Err(error) => (Sse::default(), Err(format!("its reply can't be read: {error}"))),
        };
        let message = match (admitted, &call) {
            (Ok(message), _) => message,
            (Err(problem), Some(call)) => Some(failure(call.clone(), problem)),
            (Err(problem), None) => return Err(Error::Body(problem.into())),
        };
        event.data = message.and_then(|message| serde_json::to_string(&message).ok());
        event.retry = event.retry.map(|pause| pause.clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
        Ok(event)
    });
    // A flood of events must leave the reactor time for other work.
    events
        .then(|event| async {
            tokio::task::coop::consume_budget().await;
            event
        })
        .boxed()
}
