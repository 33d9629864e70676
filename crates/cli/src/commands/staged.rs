//! `tidegate diff`, `apply` and `discard`.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use serde_json::{Value, json};
use tidegate::{Error, Judge, Probe, Runtime, Session, StagedChange, Verdict};

use super::stored::{find, require_state};
use crate::arguments::{Shared, StagedWrites, StoredRun};
use crate::failure::{Exit, Failure};
use crate::setup::Setup;
use crate::terminal::{self, one_line};

/// Whose staged writes a command is about.
pub struct Owner {
    pub runtime: Runtime,
    /// The run's id, or the session's name.
    pub name: String,
    pub session: Option<Rc<RefCell<Session>>>,
}

pub fn diff(shared: &Shared, owner: &Owner) -> Exit {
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

pub fn apply(shared: &Shared, owner: &Owner) -> Exit {
    let applied = owner.unless_denied().and_then(|()| match &owner.session {
        Some(session) => session.borrow_mut().apply(),
        None => owner.runtime.apply(&owner.name),
    });
    owner.tell(shared, "applied", applied)
}

pub fn discard(shared: &Shared, owner: &Owner) -> Exit {
    // Writes that can't be listed can still be discarded.
    let staged = owner.diff().unwrap_or_default();
    let discarded = match &owner.session {
        Some(session) => session.borrow_mut().discard(),
        None => owner.runtime.discard(&owner.name),
    };
    let Ok(dropped) = &discarded else { return owner.tell(shared, "discarded", discarded) };
    let gone: BTreeSet<_> = dropped.iter().map(String::as_str).collect();
    let on_disk: Vec<_> = staged.iter().map(StagedChange::path).filter(|path| !gone.contains(path)).collect();
    if on_disk.is_empty() {
        return owner.tell(shared, "discarded", discarded);
    }
    if shared.json {
        terminal::print_json(
            &json!({ "status": "completed", owner.key(): owner.name, "paths": dropped, "already_applied": on_disk }),
        )?;
    } else {
        terminal::print(&(listing("discarded", dropped) + &listing("already applied", &on_disk)))?;
        terminal::note(format!(
            "the workspace already has {} of {}, as after an interrupted `apply`; `discard` undoes nothing there",
            on_disk.len(),
            if staged.len() == 1 { "1 change".to_owned() } else { format!("{} changes", staged.len()) },
        ));
    }
    Ok(0)
}

fn listing(done: &str, paths: &[impl AsRef<str>]) -> String {
    paths.iter().map(|path| format!("{done} {}\n", one_line(path.as_ref()))).collect()
}

impl Owner {
    pub fn open(shared: &Shared, writes: &StagedWrites) -> Result<Self, Failure> {
        require_state(shared)?;
        let runtime = Setup::without_tools(shared)?.runtime;
        let Some(name) = writes.session.clone() else {
            let name = find(&runtime, &StoredRun { id: writes.id.clone().unwrap_or_default() })?;
            return Ok(Self { runtime, name, session: None });
        };
        if !runtime.sessions()?.iter().any(|session| session.name() == name) {
            return Err(Failure::usage(format!("there is no session {name:?}")));
        }
        Ok(Self { session: Some(Rc::new(runtime.open_session(&name)?.into())), runtime, name })
    }

    /// The field that names it in JSON.
    fn key(&self) -> &'static str {
        if self.session.is_some() { "session" } else { "run_id" }
    }

    fn diff(&self) -> Result<Vec<StagedChange>, Error> {
        self.session.as_ref().map_or_else(|| self.runtime.diff(&self.name), |session| session.borrow().diff())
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
            (Ok(paths), false) => terminal::print(&listing(done, &paths))?,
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
