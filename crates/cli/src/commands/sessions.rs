//! `tidegate sessions`, and the `--session` of other commands.

use std::num::NonZeroUsize;

use serde_json::json;
use tidegate::{Runtime, Session, SessionSummary};

use super::stored::{require_state, utc};
use crate::arguments::{SessionOptions, SessionsCommand, Shared};
use crate::failure::{Exit, Failure};
use crate::setup::Setup;
use crate::terminal;

/// The session that `--session` names.
pub fn open(
    shared: &Shared,
    runtime: &Runtime,
    options: &SessionOptions,
) -> Result<Option<Session>, Failure> {
    match &options.name {
        Some(_) if shared.state.is_none() => {
            Err(Failure::usage("--session needs --state DIR, to keep it in"))
        }
        name => Ok(name.as_deref().map(|name| runtime.open_session(name)).transpose()?),
    }
}

pub fn dispatch(
    shared: &Shared,
    command: Option<SessionsCommand>,
    limit: Option<NonZeroUsize>,
    after: Option<String>,
) -> Exit {
    require_state(shared)?;
    let runtime = Setup::without_tools(shared)?.runtime;
    match command {
        None => {
            let limit = limit.map_or(usize::MAX, NonZeroUsize::get);
            let sessions = runtime.sessions_after(&after.unwrap_or_default(), limit.saturating_add(1))?;
            let (page, more) = sessions.split_at(limit.min(sessions.len()));
            list(shared, page)?;
            if let Some(last) = page.last().filter(|_| !more.is_empty()) {
                terminal::note(format!("there are more: pass --after {}", terminal::quoted(last.name())));
            }
            Ok(0)
        }
        Some(_) if limit.is_some() || after.is_some() => {
            Err(Failure::usage("--limit and --after are for the list"))
        }
        Some(SessionsCommand::Remove { name }) => remove(shared, &runtime, &name),
    }
}

fn list(shared: &Shared, sessions: &[SessionSummary]) -> Exit {
    if shared.json {
        terminal::print_json(&sessions)?;
    } else if sessions.is_empty() {
        terminal::note("no sessions are stored");
    } else {
        let heading = ["SESSION", "UPDATED (UTC)", "ENTRIES", "LAST RUN", "AUTHOR"].map(str::to_owned);
        let rows: Vec<_> = [heading].into_iter().chain(sessions.iter().map(row)).collect();
        terminal::print(&terminal::table(&rows))?;
    }
    Ok(0)
}

fn row(session: &SessionSummary) -> [String; 5] {
    [
        session.name().to_owned(),
        utc(session.updated(), "%Y-%m-%d %H:%M:%S"),
        session.entries().to_string(),
        session.latest_run().unwrap_or_default().to_owned(),
        session.author_labels().join(", "),
    ]
}

fn remove(shared: &Shared, runtime: &Runtime, name: &str) -> Exit {
    if !runtime.remove_session(name)? {
        return Err(Failure::usage(format!("there is no session {name:?}")));
    }
    match shared.json {
        true => terminal::print_json(&json!({ "removed": name }))?,
        false => terminal::print(&format!("removed {}\n", terminal::one_line(name)))?,
    }
    Ok(0)
}
