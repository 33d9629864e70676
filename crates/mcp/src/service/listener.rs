//! Starting, taking connections, and draining.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use reqwest::Url;
use tidegate::Runtime;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::access::Directory;
use super::limits::{Rates, Slots};
use super::sessions::OpenSessions;
use super::{Config, Service, Tenant, carrier, metrics, routes, webhook};
use crate::Error;

/// For a request's head, and between requests. Proxies usually keep an idle connection for a minute.
const IDLE: Duration = Duration::from_secs(75);
const LARGEST_HEAD: usize = 64 << 10;
/// For runs that were cancelled to write their journals.
const LAST_MOMENT: Duration = Duration::from_secs(2);
const FULL: &[u8] = b"HTTP/1.1 503 Service Unavailable\r\nretry-after: 1\r\nconnection: close\r\n\
                      content-type: application/json\r\n\r\n{\"error\":\"the service has all the connections that it takes\"}\n";

/// Serves until a signal says to stop. `state` is any runtime over the store. `say` and `warn` tell the
/// operator something.
pub fn serve(
    config: Config,
    state: Runtime,
    tenants: BTreeMap<String, Tenant>,
    say: fn(&str),
    warn: fn(&str),
) -> Result<(), Error> {
    let limits = &config.limits;
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    let reactor = builder.max_blocking_threads(limits.runs + limits.connections + 16).enable_all().build();
    let reactor = reactor.map_err(|error| Error(error.to_string()))?;
    let served = reactor.block_on(async {
        let (listener, url) = bind(&config, warn).await?;
        let service = Arc::new(Service {
            url,
            tenants,
            directory: Directory::new(&config, state, warn).await?,
            rates: Rates::new(&config.limits),
            slots: Slots::new(&config.limits),
            sessions: OpenSessions::new(config.limits.open_sessions),
            carrier: Default::default(),
            metrics: Default::default(),
            suspended: Default::default(),
            is_draining: Default::default(),
            is_stopping: Default::default(),
            config,
            warn,
        });
        webhook::start(&service)?;
        tokio::spawn(carrier::work(Arc::clone(&service)));
        accept_until_signalled(service, listener, say).await.map_err(|error| error.to_string())
    });
    reactor.shutdown_background();
    served.map_err(Error)
}

#[expect(clippy::disallowed_methods, reason = "the operator chooses this address, and no script does")]
async fn bind(config: &Config, warn: fn(&str)) -> Result<(TcpListener, Url), String> {
    match &config.url {
        None if !config.listen.ip().is_loopback() => {
            return Err(format!(
                "to listen on {}, set `url` to the address at which people reach the service",
                config.listen
            ));
        }
        Some(url) if url.is_exposed() => warn("`url` is not https, so tokens cross the network unencrypted"),
        _ => {}
    }
    let failed = |error| format!("can't listen on {}: {error}", config.listen);
    let listener = TcpListener::bind(config.listen).await.map_err(failed)?;
    let own = Url::parse(&format!("http://{}", listener.local_addr().map_err(failed)?));
    Ok((
        listener,
        config.url.as_ref().map_or(own, |url| Ok(url.0.clone())).map_err(|error| error.to_string())?,
    ))
}

async fn accept_until_signalled(
    service: Arc<Service>,
    listener: TcpListener,
    say: fn(&str),
) -> std::io::Result<()> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let mut signalled = async || tokio::select! { _ = terminate.recv() => (), _ = interrupt.recv() => () };
    // Each connection holds one receiver, so this counts them too.
    let connections = watch::Sender::new(());
    say(&format!("listening on http://{}", listener.local_addr()?));
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            () = signalled() => break,
        };
        match accepted {
            Ok((stream, _)) if connections.receiver_count() < service.config.limits.connections => {
                tokio::spawn(converse(Arc::clone(&service), stream, connections.subscribe()));
            }
            Ok((stream, _)) => {
                service.metrics.count(metrics::LIMITED, "connections");
                tokio::spawn(timeout(Duration::from_millis(250), turn_away(stream)));
            }
            // Such as for want of file descriptors, which passes.
            Err(error) => {
                (service.warn)(&format!("can't take a connection: {error}"));
                sleep(Duration::from_millis(500)).await;
            }
        }
    }
    drop(listener);
    service.is_draining.store(true, Ordering::Relaxed);
    connections.send_replace(());
    say(&format!("draining, with {} runs in flight", service.slots.in_use()));
    let drained = async || {
        connections.closed().await;
        while service.slots.in_use() > 0 {
            sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::select! {
        () = drained() => return Ok(()),
        () = sleep(service.config.limits.drain) => {}
        () = signalled() => {}
    }
    (service.warn)(&format!("cancelling the {} runs that have not ended", service.slots.in_use()));
    service.is_stopping.store(true, Ordering::Relaxed);
    let _ = timeout(LAST_MOMENT, drained()).await;
    Ok(())
}

async fn converse(service: Arc<Service>, stream: TcpStream, mut draining: watch::Receiver<()>) {
    let _ = stream.set_nodelay(true);
    let respond = service_fn(move |request| {
        let service = Arc::clone(&service);
        async move { Ok::<_, Infallible>(routes::respond(service, request).await) }
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(IDLE).max_buf_size(LARGEST_HEAD);
    let mut connection = std::pin::pin!(builder.serve_connection(TokioIo::new(stream), respond));
    // A connection that fails is its client's concern.
    tokio::select! {
        _ = connection.as_mut() => return,
        _ = draining.changed() => connection.as_mut().graceful_shutdown(),
    }
    let _ = connection.await;
}

/// Closing with the request unread would reset the connection, and the client might not see why.
async fn turn_away(mut stream: TcpStream) -> std::io::Result<()> {
    stream.write_all(FULL).await?;
    stream.shutdown().await?;
    while stream.read(&mut [0; 4096]).await? > 0 {}
    Ok(())
}
