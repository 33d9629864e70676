//! Telling the team that a question waits. It works from the store, so a question is announced even if the
//! process that put it has died: at least once, and nearly always just once.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use hmac::{Hmac, KeyInit, Mac};
use http::header::CONTENT_TYPE;
use reqwest::{Client, Url};
use serde_json::json;
use sha2::Sha256;
use tidegate::internal::root_cause;
use tidegate::{Error, RunFilter, Runtime, Status};

use super::{Service, hex, metrics, millis, now_ms, read_file};

/// The store's table. Under a run's id it has `STOPPED_MS NEXT_TRY_MS`: when the run was suspended, and until
/// when nobody is to announce that.
const TABLE: &str = "announced";
const NEVER: u64 = u64::MAX;
const BETWEEN_LOOKS: Duration = Duration::from_secs(2);
const TIME_TO_ANSWER: Duration = Duration::from_secs(5);
const LONGEST_REST_MS: u64 = 10 * 60 * 1000;

struct Webhook {
    service: Arc<Service>,
    tenant: String,
    runtime: Runtime,
    url: Url,
    secret: Option<Hmac<Sha256>>,
    client: Client,
}

/// Starts one sender for each tenant that has a webhook, so that a slow receiver holds up no other.
pub(super) fn start(service: &Arc<Service>) -> Result<(), String> {
    for (name, tenant) in &service.tenants {
        let own = service.config.tenants.get(name).and_then(|settings| settings.webhook.as_ref());
        let Some(settings) = own.or(service.config.webhook.as_ref()) else { continue };
        let read = |path: &std::path::PathBuf| match read_file(path)?.trim() {
            "" => Err(format!("{} is empty, and should hold the webhook's secret", path.display())),
            secret => Hmac::new_from_slice(secret.as_bytes()).map_err(|error| error.to_string()),
        };
        let webhook = Webhook {
            service: Arc::clone(service),
            tenant: name.clone(),
            runtime: tenant.runtime.clone(),
            url: settings.url.0.clone(),
            secret: settings.secret_file.as_ref().map(read).transpose()?,
            client: crate::http::client()?,
        };
        tokio::spawn(Arc::new(webhook).work());
    }
    Ok(())
}

impl Webhook {
    async fn work(self: Arc<Self>) {
        let mut settled = HashMap::new();
        while !self.service.is_draining.load(Ordering::Relaxed) {
            let woken = self.service.suspended.notified();
            // The carrier tells the operator when the store is away.
            let _ = self.announce_all(&mut settled).await;
            let _ = tokio::time::timeout(BETWEEN_LOOKS, woken).await;
        }
    }

    /// `settled` spares the store: it has the runs that need no announcing, with when they were suspended.
    async fn announce_all(self: &Arc<Self>, settled: &mut HashMap<String, u64>) -> Result<(), Error> {
        let suspended = self.blocking(Self::suspended_runs).await?;
        settled.retain(|run, stopped| suspended.get(run) == Some(stopped));
        for (run, stopped) in suspended {
            if !settled.contains_key(&run) && self.announce(&run, stopped).await? {
                settled.insert(run, stopped);
            }
        }
        Ok(())
    }

    /// It also clears the table of the runs that have gone on.
    fn suspended_runs(&self) -> Result<HashMap<String, u64>, Error> {
        let store = self.runtime.store();
        let mut gone: HashSet<_> = store.keys(&self.tenant, TABLE, "")?.into_iter().collect();
        let (mut suspended, mut filter) = (HashMap::new(), Some(RunFilter::new().status(Status::Suspended)));
        while let Some(current) = filter {
            let page = self.runtime.find_runs(&current)?;
            suspended.extend(page.runs().iter().map(|run| (run.run_id().to_owned(), millis(run.updated()))));
            filter = page.next().map(|cursor| current.after(cursor));
        }
        gone.retain(|run| !suspended.contains_key(run));
        gone.iter().try_for_each(|run| store.update(&self.tenant, TABLE, run, &mut |_| None))?;
        Ok(suspended)
    }

    /// Gives whether the run is settled.
    async fn announce(self: &Arc<Self>, run: &str, stopped: u64) -> Result<bool, Error> {
        let id = run.to_owned();
        let turn_ends = now_ms() + 2 * TIME_TO_ANSWER.as_millis() as u64;
        let next_try = self.blocking(move |own| own.put_off(&id, stopped, turn_ends, false)).await?;
        if next_try > now_ms() {
            return Ok(next_try == NEVER);
        }
        let id = run.to_owned();
        let sent = match self.blocking(move |own| own.message(&id)).await? {
            Some(message) => self.send(message).await,
            None => Ok(()),
        };
        let next_try = sent.map_or_else(
            |problem| {
                (self.service.warn)(&format!(
                    "the webhook was not told of run {run}, and will be tried again: {problem}"
                ));
                now_ms() + now_ms().saturating_sub(stopped).min(LONGEST_REST_MS)
            },
            |()| NEVER,
        );
        let id = run.to_owned();
        self.blocking(move |own| own.put_off(&id, stopped, next_try, true)).await?;
        Ok(next_try == NEVER)
    }

    /// Sets the time of the next try, if that has come or it is this process's turn. Gives what it was.
    fn put_off(&self, run: &str, stopped: u64, until: u64, has_turn: bool) -> Result<u64, Error> {
        let (prefix, now, mut was) = (format!("{stopped} "), now_ms(), 0);
        self.runtime.store().update(&self.tenant, TABLE, run, &mut |old| {
            let next_try = old
                .and_then(|old| old.strip_prefix(&prefix)?.parse().ok())
                .filter(|next_try| *next_try > now);
            was = next_try.unwrap_or(0);
            Some(format!("{prefix}{}", next_try.filter(|_| !has_turn).unwrap_or(until)))
        })?;
        Ok(was)
    }

    /// Nothing in it comes from the script, so a chat room can show it as it is.
    fn message(&self, run: &str) -> Result<Option<String>, Error> {
        let view = match self.runtime.view(run) {
            // One bad run must not keep the others from being announced.
            Err(Error::UnknownRun(_) | Error::Tampered { .. }) => return Ok(None),
            view => view?,
        };
        let open = view.open.filter(|open| open.needs_an_answer());
        Ok(view.principal.zip(open).map(|(principal, open)| {
            let (capability, url) = (open.question.request().capability().name(), self.service.page_of(run));
            let message = json!({
                "event": "question",
                "text": format!("A script waits for approval of {capability}: {url}"),
                "url": url,
                "tenant": self.tenant,
                "principal": principal.name,
                "run_id": run,
                "question": open.question.id(),
                "capability": capability,
                "asked_ms": open.asked_ms,
                "expires_ms": open.expires_ms,
            });
            message.to_string()
        }))
    }

    async fn send(&self, message: String) -> Result<(), String> {
        let mut request = self
            .client
            .post(self.url.clone())
            .timeout(TIME_TO_ANSWER)
            .header(CONTENT_TYPE, "application/json");
        if let Some(secret) = self.secret.clone() {
            let signature = hex(&secret.chain_update(&message).finalize().into_bytes());
            request = request.header("tidegate-signature", format!("sha256={signature}"));
        }
        let sent = match request.body(message).send().await {
            Ok(response) if response.status().is_success() => Ok(()),
            Ok(response) => Err(format!("it answered {}", response.status())),
            Err(error) => Err(root_cause(&error)),
        };
        self.service.metrics.count(metrics::WEBHOOKS, if sent.is_ok() { "sent" } else { "failed" });
        sent
    }

    async fn blocking<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let own = Arc::clone(self);
        self.service.blocking(move |_| work(&own)).await?
    }
}
