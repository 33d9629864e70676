//! What approvers and auditors may see and do. The pages and the JSON API are two faces of this. It all blocks.

use std::time::{Duration, UNIX_EPOCH};

use serde::Deserialize;
use serde_json::Value;
use tidegate::internal::{Choice, RunView};
use tidegate::{
    Error, EventKind, RecordedPolicy, RunFilter, RunPage, Runtime, StagedChange, Status, Verdict,
};

use super::access::Caller;
use super::config::Role;
use super::reply::Refusal;
use super::{Service, metrics};
use crate::Need;

const PAGE: usize = 50;
/// Expired questions stay suspended until they are pruned, so finding those that wait may take several pages.
const MOST_PAGES: usize = 20;

pub(super) fn is_run_id(text: &str) -> bool {
    text.len() == 16 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The runs that wait for an answer, newest first, with only their first event.
pub(super) struct Waiting {
    pub runs: Vec<RunView>,
    pub next: Option<String>,
}

impl Service {
    /// The only way from a caller to the store, so nobody reaches another tenant's.
    pub(super) fn runtime_of(&self, caller: &Caller) -> Result<&Runtime, Refusal> {
        self.tenants.get(caller.tenant()).map(|tenant| &tenant.runtime).ok_or_else(Refusal::missing)
    }

    pub(super) fn waiting(&self, caller: &Caller, query: &[(String, String)]) -> Result<Waiting, Refusal> {
        caller.needs(&[Role::Approver, Role::Auditor])?;
        let runtime = self.runtime_of(caller)?;
        let mut filter = filter_of(query)?.status(Status::Suspended);
        let mut waiting = Waiting { runs: Vec::new(), next: None };
        for _ in 0..MOST_PAGES {
            let page = runtime.find_runs(&filter)?;
            for run in page.runs() {
                let mut view = match runtime.view(run.run_id()) {
                    Err(Error::UnknownRun(_) | Error::Tampered { .. }) => continue,
                    view => view?,
                };
                if view.principal.is_some() && view.open.as_ref().is_some_and(|open| open.needs_an_answer()) {
                    view.events.truncate(1);
                    waiting.runs.push(view);
                }
            }
            waiting.next = page.next().map(str::to_owned);
            match page.next() {
                Some(cursor) if waiting.runs.is_empty() => filter = filter.after(cursor),
                _ => break,
            }
        }
        Ok(waiting)
    }

    pub(super) fn runs(&self, caller: &Caller, query: &[(String, String)]) -> Result<RunPage, Refusal> {
        caller.needs(&[Role::Auditor])?;
        Ok(self.runtime_of(caller)?.find_runs(&filter_of(query)?)?)
    }

    /// An auditor sees any of the tenant's runs. An approver sees those that have put a question to the service.
    pub(super) fn run(&self, caller: &Caller, run_id: &str) -> Result<RunView, Refusal> {
        caller.needs(&[Role::Approver, Role::Auditor])?;
        let view = self
            .runtime_of(caller)?
            .view(Some(run_id).filter(|id| is_run_id(id)).ok_or_else(Refusal::missing)?)?;
        let has_asked = view.events.iter().any(|event| matches!(event.kind(), EventKind::Suspended { .. }));
        if caller.has(Role::Auditor) || has_asked && view.principal.is_some() {
            Ok(view)
        } else {
            Err(Refusal::missing())
        }
    }

    pub(super) fn policy_of(
        &self,
        caller: &Caller,
        view: &RunView,
    ) -> Result<Option<RecordedPolicy>, Refusal> {
        let latest = view.events.iter().rev().find_map(|event| match event.kind() {
            EventKind::Started { policy_digest, .. } | EventKind::Resumed { policy_digest, .. } => {
                Some(policy_digest)
            }
            _ => None,
        });
        let Some(Some(digest)) = latest else { return Ok(None) };
        Ok(self.runtime_of(caller)?.recorded_policy(digest)?)
    }

    /// What the run has staged, or why that can't be shown.
    pub(super) fn staged(&self, caller: &Caller, view: &RunView) -> Result<Vec<StagedChange>, String> {
        // The mounts that its paths may lead into are in its sender's policy.
        let grant =
            view.principal.as_ref().and_then(|sender| self.directory.grant_of(caller.tenant(), sender));
        let edition = grant.and_then(|grant| self.current(grant)?.get(Need::Nothing).ok());
        let stored = self.runtime_of(caller).map_err(|refusal| refusal.message)?;
        let runtime = edition.as_ref().map_or(stored, |edition| &edition.runtime);
        runtime.diff(view.summary.run_id()).map_err(|error| error.to_string())
    }

    pub(super) fn answer(
        &self,
        caller: &Caller,
        run_id: &str,
        question: &str,
        choice: Choice,
    ) -> Result<(), Refusal> {
        caller.needs(&[Role::Approver])?;
        self.run(caller, run_id)?;
        match self.runtime_of(caller)?.post_answer(run_id, question, choice, &caller.principal) {
            Err(Error::Configuration(why)) => return Err(Refusal::forbidden(why)),
            posted => posted?,
        }
        self.metrics.count(metrics::ANSWERS, if choice == Choice::Deny { "denied" } else { "approved" });
        self.carrier.wake();
        Ok(())
    }
}

/// Why `caller` may look at the question of `view` and not answer it.
pub(super) fn why_not_answer(caller: &Caller, view: &RunView) -> Option<&'static str> {
    match &view.principal {
        None => Some("This run did not come through the service. Answer it where it began."),
        Some(sender) if sender.shares_a_person_with(&caller.principal) => {
            Some("This run is your own, so another approver must answer.")
        }
        Some(_) if !caller.has(Role::Approver) => Some("Only an approver can answer."),
        Some(_) => None,
    }
}

/// An empty value, as from a form's blank field, is no filter. An unknown name is refused, and not ignored.
fn filter_of(query: &[(String, String)]) -> Result<RunFilter, Refusal> {
    let mut given = query.iter().filter(|(_, value)| !value.is_empty());
    given.try_fold(RunFilter::new().limit(PAGE), |filter, (name, value)| {
        let wrong = |wanted: &str| Refusal::bad(format!("`{name}` must be {wanted}"));
        let time = || {
            value
                .parse::<jiff::Timestamp>()
                .map(|time| UNIX_EPOCH + Duration::from_millis(time.as_millisecond().max(0) as u64))
                .map_err(|_| wrong("a time like 2026-01-31T09:00:00Z"))
        };
        Ok(match name.as_str() {
            _ if value.contains(char::is_control) => return Err(wrong("free of control characters")),
            "after" => filter.after(value),
            "since" => filter.since(time()?),
            "until" => filter.until(time()?),
            "session" => filter.session(value),
            "target" => filter.target(value),
            "decision" => filter.decision(
                Verdict::deserialize(Value::from(value.as_str())).map_err(|_| wrong("allow, ask or deny"))?,
            ),
            "capability" => {
                filter.capability(value.parse().map_err(|_| wrong("a capability, such as tool.invoke"))?)
            }
            "status" if value == "unfinished" => filter.unfinished(),
            "status" => filter.status(
                Status::deserialize(Value::from(value.as_str()))
                    .map_err(|_| wrong("completed, failed, denied, limit, suspended or unfinished"))?,
            ),
            _ => {
                return Err(Refusal::bad(
                    "the filters are since, until, session, status, capability, target, decision and after",
                ));
            }
        })
    })
}
