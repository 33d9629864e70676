//! A gateway on standard input and output.

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use tokio::signal::unix::{SignalKind, signal};

use super::Gateway;
use crate::Error;

/// Serves until the client goes, or a signal says to stop.
pub fn serve(gateway: Gateway) -> Result<(), Error> {
    let failed = |error: &dyn std::fmt::Display| Error(format!("the MCP server stopped: {error}"));
    let reactor =
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(|error| failed(&error))?;
    let serving = async {
        match gateway.serve(rmcp::transport::stdio()).await {
            Ok(service) => service.waiting().await.map(drop).map_err(|error| failed(&error)),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(failed(&error)),
        }
    };
    let served = reactor.block_on(async {
        let listen = |kind| signal(kind).map_err(|error| failed(&error));
        let (mut terminate, mut interrupt) =
            (listen(SignalKind::terminate())?, listen(SignalKind::interrupt())?);
        tokio::select! {
            served = serving => served,
            _ = terminate.recv() => Ok(()),
            _ = interrupt.recv() => Ok(()),
        }
    });
    // A run that was under way is cancelled by this, and gets a moment to write its journal.
    reactor.shutdown_timeout(std::time::Duration::from_millis(500));
    served
}
