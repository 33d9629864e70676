//! `tidegate serve`: the gateway over HTTP for many principals, and the approvers' page and API.
//!
//! A process keeps nothing that another would need. Sessions, questions and answers are in the store, and
//! cookies are signed with the journal key, so any request may go to any process.

mod access;
mod api;
mod carrier;
mod config;
mod gateway;
mod limits;
mod listener;
mod metrics;
mod oversight;
mod pages;
mod reply;
mod routes;
mod sessions;
mod webhook;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use access::Directory;
pub use access::new_token;
use carrier::Carrier;
pub use config::{Config, Grant, TenantSettings};
use limits::{Rates, Slots};
pub use listener::serve;
use metrics::Metrics;
use reqwest::Url;
use sessions::OpenSessions;
use tidegate::{Report, RunOptions, Runtime};
use tokio::sync::Notify;

use crate::Current;

/// What the service has for one tenant.
pub struct Tenant {
    /// It has the tenant's store and workspace, and no tools.
    pub runtime: Runtime,
    /// What runs its agents' scripts, by the [policy files](Grant::policy) that they are granted.
    pub policies: BTreeMap<Vec<PathBuf>, Arc<Current>>,
}

/// What the requests and the background tasks of one process share.
struct Service {
    config: Config,
    /// Where people reach the service.
    url: Url,
    tenants: BTreeMap<String, Tenant>,
    directory: Directory,
    rates: Rates,
    slots: Arc<Slots>,
    sessions: OpenSessions,
    carrier: Carrier,
    metrics: Metrics,
    /// Wakes the webhooks' senders.
    suspended: Notify,
    /// Set by the first signal.
    is_draining: AtomicBool,
    /// Set when draining has taken too long. It cancels every run.
    is_stopping: Arc<AtomicBool>,
    warn: fn(&str),
}

impl Service {
    /// What runs the scripts of an agent that has `grant`.
    fn current(&self, grant: &Grant) -> Option<&Arc<Current>> {
        self.tenants.get(grant.tenant())?.policies.get(&grant.policy)
    }

    fn has_workspace(&self, tenant: &str) -> bool {
        self.config.tenants.get(tenant).is_some_and(|settings| settings.workspace.is_some())
    }

    fn page_of(&self, run_id: &str) -> String {
        format!("{}runs/{run_id}", self.url)
    }

    /// Options under which a run is cancelled when the service stops, or once `is_unwanted`.
    fn run_options(&self, is_unwanted: impl Fn() -> bool + Send + Sync + 'static) -> RunOptions {
        let is_stopping = Arc::clone(&self.is_stopping);
        RunOptions::new().cancel_when(move || is_stopping.load(Ordering::Relaxed) || is_unwanted())
    }

    /// Takes note that a run has ended or been suspended here.
    fn note_stop(&self, report: &Report) {
        self.metrics.count(metrics::RUNS, report.status().name());
        if report.question().is_some() {
            self.suspended.notify_waiters();
        }
    }

    /// Does `work` off the reactor, as all use of the store must be.
    async fn blocking<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> T + Send + 'static,
    ) -> Result<T, tidegate::Error> {
        let service = Arc::clone(self);
        let done = tokio::task::spawn_blocking(move || work(&service)).await;
        done.map_err(|_| tidegate::Error::Internal("the request's work was lost".into()))
    }
}

fn now_ms() -> u64 {
    millis(std::time::SystemTime::now())
}

fn millis(time: std::time::SystemTime) -> u64 {
    time.duration_since(std::time::UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64)
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[expect(clippy::disallowed_methods, reason = "the operator names these files, and no script does")]
fn read_file(path: &std::path::Path) -> Result<String, String> {
    let text =
        std::fs::read_to_string(path).map_err(|error| format!("can't read {}: {error}", path.display()))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}
