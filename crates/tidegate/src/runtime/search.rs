//! Finding stored runs, a page at a time.

use std::time::{SystemTime, UNIX_EPOCH};

use serde::Serialize;
use tidegate_capability::{Capability, Verdict};

use super::Runtime;
use crate::journal::Archive;
use crate::store::{Search, UNFINISHED, contained};
use crate::{Error, RunSummary, Status};

const PAGE: usize = 100;

/// Which runs [`Runtime::find_runs`] gives. All that is set must hold.
///
/// The capability, the target and the decision must all be those of one request.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct RunFilter {
    search: Search,
    limit: Option<usize>,
    cursor: Option<String>,
}

impl RunFilter {
    /// Every run.
    pub fn new() -> Self {
        Self::default()
    }

    /// Runs that started at this time or later.
    pub fn since(mut self, time: SystemTime) -> Self {
        self.search.since_ms = Some(milliseconds(time));
        self
    }

    /// Runs that started before this time.
    pub fn until(mut self, time: SystemTime) -> Self {
        self.search.until_ms = Some(milliseconds(time));
        self
    }

    /// The entries of this named session.
    pub fn session(mut self, name: impl Into<String>) -> Self {
        self.search.session = Some(name.into());
        self
    }

    /// Runs that have this status now.
    pub fn status(mut self, status: Status) -> Self {
        self.search.status = Some(status.name());
        self
    }

    /// Runs that have no status, because they are running or were killed.
    pub fn unfinished(mut self) -> Self {
        self.search.status = Some(UNFINISHED);
        self
    }

    /// Runs with a request for this capability.
    pub fn capability(mut self, capability: Capability) -> Self {
        self.search.capability = Some(capability.name());
        self
    }

    /// Runs with a request for this path, URL or name. `*` stands for any characters, `/` among them.
    pub fn target(mut self, pattern: impl Into<String>) -> Self {
        self.search.target = Some(pattern.into());
        self
    }

    /// Runs with a request that got this decision. A request that was asked about stays `ask`, whatever
    /// the answer.
    pub fn decision(mut self, decision: Verdict) -> Self {
        self.search.decision = Some(decision.name());
        self
    }

    /// Runs whose id starts so. For the command line; not stable.
    #[doc(hidden)]
    pub fn id_start(mut self, start: impl Into<String>) -> Self {
        self.search.id_start = Some(start.into());
        self
    }

    /// Sets the most runs on a page, in place of 100.
    pub fn limit(mut self, runs: usize) -> Self {
        self.limit = Some(runs);
        self
    }

    /// Goes on where the page that gave this [cursor](RunPage::next) ended.
    pub fn after(mut self, cursor: impl Into<String>) -> Self {
        self.cursor = Some(cursor.into());
        self
    }
}

fn milliseconds(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| i64::try_from(since.as_millis()).unwrap_or(i64::MAX))
}

/// Some of the runs that fit a [`RunFilter`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RunPage {
    runs: Vec<RunSummary>,
    next: Option<String>,
}

impl RunPage {
    /// The runs, newest first.
    pub fn runs(&self) -> &[RunSummary] {
        &self.runs
    }

    /// The cursor for [`RunFilter::after`], unless this is the last page. It is safe in a URL.
    pub fn next(&self) -> Option<&str> {
        self.next.as_deref()
    }
}

impl Runtime {
    /// One page of the tenant's stored runs, newest first. As with [`runs`](Self::runs), their journals
    /// are not verified.
    ///
    /// ```
    /// use tidegate::{InMemoryStore, RunFilter, Runtime, Verdict};
    ///
    /// let runtime = Runtime::builder().store(InMemoryStore::new()).build()?;
    /// let (_, refused) = (runtime.run("1 + 1"), runtime.run("memory_get('plans')"));
    /// let page = runtime.find_runs(&RunFilter::new().target("plan*").decision(Verdict::Deny))?;
    /// assert_eq!((page.runs()[0].run_id(), page.runs().len()), (refused.run_id(), 1));
    /// # Ok::<(), tidegate::Error>(())
    /// ```
    pub fn find_runs(&self, filter: &RunFilter) -> Result<RunPage, Error> {
        self.need_store()?;
        let limit = filter.limit.unwrap_or(PAGE);
        if limit == 0 {
            return Err(Error::Configuration("a page must have room for at least one run".into()));
        }
        let place = |cursor: &str| {
            let place =
                cursor.split_once('.').and_then(|(time, number)| time.parse().ok().zip(number.parse().ok()));
            place.ok_or_else(|| {
                Error::Configuration(format!("{cursor:?} is not a cursor from an earlier page"))
            })
        };
        let before = filter.cursor.as_deref().map(place).transpose()?;
        // One more than is wanted shows whether there is another page.
        let search = Search { before, limit: limit.saturating_add(1), ..filter.search.clone() };
        let found = contained(|| self.shared.archive.store.search(&self.tenant, &search))?;
        let last = found.get(limit - 1).filter(|_| found.len() > limit);
        let runs =
            found.iter().take(limit).map(|(_, head)| Archive::unverified_head(head).map(|head| head.summary));
        Ok(RunPage {
            runs: runs.collect::<Result<_, _>>()?,
            next: last.map(|((time, number), _)| format!("{time}.{number}")),
        })
    }
}
