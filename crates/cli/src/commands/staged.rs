//! `tidegate diff`, `apply` and `discard`.

use serde_json::{Value, json};
use tidegate::{Error, Judge, Probe, Runtime, Session, StagedChange, Verdict};

use super::stored::{find, require_state};
use crate::arguments::{Shared, StagedWrites, StoredRun};
use crate::failure::{Exit, Failure};
use crate::setup::Setup;
use crate::terminal::{self, one_line};

/// Whose staged writes a command is about.
struct Owner {
    runtime: Runtime,
    /// The run's id, or the session's name.
    name: String,
    session: Option<Session>,
}

pub fn diff(shared: &Shared, writes: &StagedWrites) -> Exit {
    let owner = Owner::open(shared, writes)?;
    let changes = owner.diff()?;
    if shared.json {
        terminal::print_json(&json!({ owner.key(): owner.name, "changes": changes }))?;
    } else if changes.is_empty() {
        owner.note_nothing();
    } else {
        changes.iter().try_for_each(|change| terminal::print(change.diff()))?;
    }
    Ok(0)
}

pub fn apply(shared: &Shared, writes: &StagedWrites) -> Exit {
    let mut owner = Owner::open(shared, writes)?;
    let applied = owner.unless_denied().and_then(|()| match &mut owner.session {
        Some(session) => session.apply(),
        None => owner.runtime.apply(&owner.name),
    });
    owner.tell(shared, "applied", applied)
}

pub fn discard(shared: &Shared, writes: &StagedWrites) -> Exit {
    let mut owner = Owner::open(shared, writes)?;
    let discarded = match &mut owner.session {
        Some(session) => session.discard(),
        None => owner.runtime.discard(&owner.name),
    };
    owner.tell(shared, "discarded", discarded)
}

impl Owner {
    fn open(shared: &Shared, writes: &StagedWrites) -> Result<Self, Failure> {
        require_state(shared)?;
        let runtime = Setup::without_tools(shared)?.runtime;
        let Some(name) = writes.session.clone() else {
            let name = find(&runtime, &StoredRun { id: writes.id.clone().unwrap_or_default() })?;
            return Ok(Self { runtime, name, session: None });
        };
        if !runtime.sessions()?.iter().any(|session| session.name() == name) {
            return Err(Failure::usage(format!("there is no session {name:?}")));
        }
        Ok(Self { session: Some(runtime.open_session(&name)?), runtime, name })
    }

    /// The field that names it in JSON.
    fn key(&self) -> &'static str {
        if self.session.is_some() { "session" } else { "run_id" }
    }

    fn diff(&self) -> Result<Vec<StagedChange>, Error> {
        self.session.as_ref().map_or_else(|| self.runtime.diff(&self.name), Session::diff)
    }

    fn note_nothing(&self) {
        let noun = if self.session.is_some() { "session" } else { "run" };
        terminal::note(format!("{noun} {} has no staged writes", one_line(&self.name)));
    }

    fn tell(&self, shared: &Shared, done: &str, paths: Result<Vec<String>, Error>) -> Exit {
        let answer = |status: &str, field: &str, value: Value| {
            terminal::print_json(&json!({ "status": status, self.key(): self.name, field: value }))
        };
        match (paths, shared.json) {
            (Ok(paths), true) => answer("completed", "paths", json!(paths))?,
            (Ok(paths), false) if paths.is_empty() => self.note_nothing(),
            (Ok(paths), false) => {
                terminal::print(
                    &paths.iter().map(|path| format!("{done} {}\n", one_line(path))).collect::<String>(),
                )?;
            }
            (Err(Error::Staging(message)), true) => {
                answer(
                    "failed",
                    "error",
                    json!({ "type": "StagingError", "message": message, "line": null }),
                )?;
                return Ok(1);
            }
            (Err(error), _) => return Err(error.into()),
        }
        Ok(0)
    }

    /// The run had its grants, and needs none again. But a deny rule in the policy that is given now holds.
    fn unless_denied(&self) -> Result<(), Error> {
        // If the changes can't be listed, applying them says why.
        for change in self.diff().unwrap_or_default() {
            let explanation =
                Probe::new("fs.write", change.path()).and_then(|probe| self.runtime.explain(&probe));
            if let Ok(explanation) = explanation
                && (explanation.decision(), explanation.by()) == (Verdict::Deny, Judge::Policy)
                && let Some(rule) = explanation.rule()
            {
                let path = change.path();
                return Err(Error::Staging(format!("{path:?} is denied by {rule}, so nothing was applied")));
            }
        }
        Ok(())
    }
}
