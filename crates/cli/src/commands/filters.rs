//! The options that choose which runs `tidegate runs` lists, and `policy test` tests.

use std::num::NonZeroUsize;
use std::time::SystemTime;

use clap::{Args, ValueEnum};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use tidegate::internal::parse_duration;
use tidegate::{Capability, RunFilter, RunSummary, Runtime, Status, Verdict};

use crate::failure::Failure;

/// How many runs are fetched at once.
const PAGE: usize = 5000;

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Filters")]
pub struct Filters {
    /// Started at this time or later: an age such as 2h, a day, or a time such as 2026-03-01T09:30 (UTC)
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    since: Option<SystemTime>,
    /// Started before this time
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    until: Option<SystemTime>,
    /// Entries of this session
    #[arg(long, value_name = "NAME")]
    session: Option<String>,
    /// With this status now
    #[arg(long)]
    status: Option<Standing>,
    /// With a request for this capability, such as fs.write
    #[arg(long, value_name = "CAP")]
    capability: Option<Capability>,
    /// With a request for this path, URL or name; * stands for any characters
    #[arg(long, value_name = "PATTERN")]
    target: Option<String>,
    /// With a request that got this decision
    #[arg(long)]
    decision: Option<Decision>,
    /// At most this many, from the newest
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    /// Go on where a list that was cut short by --limit ended
    #[arg(long, value_name = "CURSOR")]
    after: Option<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Standing {
    Completed,
    Failed,
    Denied,
    Limit,
    Suspended,
    Unfinished,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Decision {
    Allow,
    Ask,
    Deny,
}

impl Filters {
    /// Passes on the chosen runs, newest first. Gives the cursor of those that the limit left out.
    pub fn each_page(
        &self,
        runtime: &Runtime,
        mut take: impl FnMut(&[RunSummary]) -> Result<(), Failure>,
    ) -> Result<Option<String>, Failure> {
        let (mut left, mut next) = (self.limit.map_or(usize::MAX, NonZeroUsize::get), self.after.clone());
        loop {
            let page = runtime
                .find_runs(&next.into_iter().fold(self.chosen(), RunFilter::after).limit(left.min(PAGE)))?;
            take(page.runs())?;
            (left, next) = (left - page.runs().len(), page.next().map(str::to_owned));
            if left == 0 || next.is_none() {
                return Ok(next);
            }
        }
    }

    /// All but the paging.
    fn chosen(&self) -> RunFilter {
        let filter = match self.status {
            None => RunFilter::new(),
            Some(Standing::Unfinished) => RunFilter::new().unfinished(),
            Some(Standing::Completed) => RunFilter::new().status(Status::Completed),
            Some(Standing::Failed) => RunFilter::new().status(Status::Failed),
            Some(Standing::Denied) => RunFilter::new().status(Status::Denied),
            Some(Standing::Limit) => RunFilter::new().status(Status::Limit),
            Some(Standing::Suspended) => RunFilter::new().status(Status::Suspended),
        };
        let decision = self.decision.map(|decision| match decision {
            Decision::Allow => Verdict::Allow,
            Decision::Ask => Verdict::Ask,
            Decision::Deny => Verdict::Deny,
        });
        // A journal has a path in its plain form, which a shell's completion does not give.
        let target = self.target.iter().map(|target| target.strip_prefix("./").unwrap_or(target));
        let filter = target.fold(filter, RunFilter::target);
        let filter = decision.into_iter().fold(filter, RunFilter::decision);
        let filter = self.capability.into_iter().fold(filter, RunFilter::capability);
        let filter = self.session.iter().fold(filter, RunFilter::session);
        let filter = self.since.into_iter().fold(filter, RunFilter::since);
        self.until.into_iter().fold(filter, RunFilter::until)
    }
}

fn parse_time(text: &str) -> Result<SystemTime, String> {
    let in_utc = || TimeZone::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok();
    let moment = text.parse::<Timestamp>().ok().or_else(in_utc);
    let moment = moment
        .map(|moment| SystemTime::UNIX_EPOCH + moment.as_duration().max(Default::default()).unsigned_abs());
    // A bare number could be a year as well as seconds.
    let age = parse_duration(text).ok().filter(|_| text.ends_with(char::is_alphabetic));
    let ago = age.map(|age| SystemTime::now().checked_sub(age).unwrap_or(SystemTime::UNIX_EPOCH));
    moment.or(ago).ok_or_else(|| {
        "write an age such as 2h or 7d, or a time such as 2026-03-01 or 2026-03-01T09:30".into()
    })
}
