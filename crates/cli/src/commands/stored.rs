//! `tidegate runs`, `show` and `prune`.

use std::path::Path;
use std::time::{Duration, SystemTime};

use serde_json::json;
use tidegate::internal::is_database;
use tidegate::{RunFilter, RunSummary, Runtime};

use super::filters::Filters;
use crate::arguments::{Shared, StoredRun};
use crate::failure::{Exit, Failure};
use crate::setup::Setup;
use crate::terminal::{self, one_line};

pub fn list(shared: &Shared, filters: &Filters, lines: bool) -> Exit {
    require_state(shared)?;
    let runtime = Setup::without_tools(shared)?.runtime;
    let mut runs = Vec::new();
    let next = filters.each_page(&runtime, |page| {
        match lines {
            true => terminal::print_json_lines(page)?,
            false => runs.extend_from_slice(page),
        }
        Ok(())
    })?;
    if !lines {
        print_runs(shared, filters, &runs)?;
    }
    next.iter().for_each(|cursor| terminal::note(format!("there are more: pass --after {cursor}")));
    Ok(0)
}

fn print_runs(shared: &Shared, filters: &Filters, runs: &[RunSummary]) -> Result<(), Failure> {
    if shared.json {
        terminal::print_json(&runs)?;
    } else if runs.is_empty() {
        terminal::note(if *filters == Filters::default() { "no runs are stored" } else { "no runs match" });
    } else {
        let heading = ["RUN", "STARTED (UTC)", "STATUS", "REQUESTS", "SCRIPT", "SESSION", "AUTHOR", ""]
            .map(str::to_owned);
        terminal::print(&terminal::table(
            &[heading].into_iter().chain(runs.iter().map(row)).collect::<Vec<_>>(),
        ))?;
    }
    Ok(())
}

fn row(run: &RunSummary) -> [String; 8] {
    let pending = match run.waiting_on() {
        Some(request) => format!("waits on {} {}", request.capability(), request.target()),
        None if run.has_staged_writes() => "has staged writes".to_owned(),
        None => String::new(),
    };
    [
        run.run_id().to_owned(),
        utc(run.started(), "%Y-%m-%d %H:%M:%S"),
        run.status().map_or("unfinished", |status| status.name()).to_owned(),
        run.request_count().to_string(),
        run.name().to_owned(),
        run.session().unwrap_or_default().to_owned(),
        run.author_labels().join(", "),
        pending,
    ]
}

pub fn show(shared: &Shared, run: &StoredRun, lines: bool) -> Exit {
    let (setup, id) = open(shared, run)?;
    let events = setup.runtime.journal(&id)?;
    if lines {
        terminal::print_json_lines(&events)?;
    } else if shared.json {
        terminal::print_json(&json!({ "run_id": id, "events": events }))?;
    } else {
        let day = events.first().map_or(String::new(), |first| utc(first.time(), ", %Y-%m-%d (UTC)"));
        let each = events.iter().map(|event| format!("{} {event}\n", utc(event.time(), "%H:%M:%S%.3f")));
        let session = events.first().and_then(|first| first.session());
        let session = session.map_or(String::new(), |name| format!(" in session {}", one_line(name)));
        terminal::print(&format!("run {id}{session}{day}\n{}", each.collect::<String>()))?;
    }
    Ok(0)
}

pub fn prune(shared: &Shared, older_than: Duration) -> Exit {
    require_state(shared)?;
    let deleted = Setup::without_tools(shared)?.runtime.prune(older_than)?;
    match shared.json {
        true => terminal::print_json(&json!({ "deleted": deleted }))?,
        false => terminal::print(&format!("deleted {deleted} run{}\n", if deleted == 1 { "" } else { "s" }))?,
    }
    Ok(0)
}

/// A mistyped folder must not be created, and then reported as empty.
#[expect(clippy::disallowed_methods, reason = "the operator names this folder, and no script does")]
pub fn require_state(shared: &Shared) -> Result<&Path, Failure> {
    match &shared.state {
        None => Err(Failure::usage(
            "runs are kept in a state folder: pass the --state DIR that they were run with",
        )),
        Some(folder) if !is_database(folder) && !folder.is_dir() => {
            Err(Failure::usage(format!("there is no state folder {}", folder.display())))
        }
        Some(state) => Ok(state),
    }
}

pub fn open(shared: &Shared, run: &StoredRun) -> Result<(Setup, String), Failure> {
    require_state(shared)?;
    let setup = Setup::without_tools(shared)?;
    let id = find(&setup.runtime, run)?;
    Ok((setup, id))
}

/// The whole id, from the start of one.
pub fn find(runtime: &Runtime, StoredRun { id }: &StoredRun) -> Result<String, Failure> {
    // If the list can't be read, a whole id may still be good, or will get the precise error.
    let Ok(page) = runtime.find_runs(&RunFilter::new().id_start(id)) else { return Ok(id.clone()) };
    let matching: Vec<&str> = page.runs().iter().map(RunSummary::run_id).collect();
    match matching.as_slice() {
        _ if id.is_empty() => Err(Failure::usage("the run's id is empty")),
        [] => Ok(id.clone()),
        [only] => Ok((*only).to_owned()),
        several => {
            let over = if page.next().is_some() { "over " } else { "" };
            Err(Failure::usage(format!(
                "{over}{} runs start with {id:?}; give more of the id",
                several.len()
            )))
        }
    }
}

pub fn utc(time: SystemTime, format: &str) -> String {
    let milliseconds =
        time.duration_since(SystemTime::UNIX_EPOCH).map_or(0, |since| since.as_millis() as i64);
    jiff::Timestamp::from_millisecond(milliseconds).unwrap_or_default().strftime(format).to_string()
}
