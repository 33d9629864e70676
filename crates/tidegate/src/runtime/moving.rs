//! Copying a state folder into a database, and moving a database to a new key.

use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

use super::database;
use crate::boundary::roots::real_path;
use crate::journal::{Archive, Key, SIGNED_TABLES, Secret, session_record};
use crate::run::services::{copy_file_labels, is_about_files};
use crate::run::workspace_name::NamedWorkspace;
use crate::store::{PostgresStore, Search, SqliteStore, id_of};
use crate::{Batch, Error, Store, StoreError};

const PAGE: usize = 1000;

/// What was written, and what was not.
#[derive(Debug, Default, Serialize)]
pub struct Moved {
    /// How many runs were written.
    pub runs: usize,
    /// Likewise for sessions, memory keys, labels and the like.
    pub entries: usize,
    /// What could not be, and why.
    pub problems: Vec<String>,
}

impl Moved {
    fn problem(&mut self, tenant: &str, problem: impl std::fmt::Display) {
        let whose = if tenant.is_empty() { String::new() } else { format!("tenant {tenant:?}: ") };
        self.problems.push(format!("{whose}{problem}"));
    }
}

/// Copies every tenant's state from `folder`, and replaces nothing that the database has. It can be
/// run again after an interruption. `workspace` is the name that a folder of files is to be known by.
pub fn copy_state(folder: &Path, address: &Path, workspace: Option<(&str, &Path)>) -> Result<Moved, Error> {
    let (_, to) = database::open(address, None, &[])?;
    let source = Arc::new(SqliteStore::open(folder)?);
    let key = Key::new(Secret::new(source.key()), &Vec::from_iter(to.key.believed().cloned()));
    let from = Archive { store: source.clone(), key };
    let tenants = source.tenants()?;
    for tenant in &tenants {
        for head in from.heads(tenant).unwrap_or_default().iter().filter(|head| head.summary.status.is_none())
        {
            // A folder that is read-only has no claims to take.
            if let Ok(None) = source.claim(tenant, &head.summary.run_id) {
                let run = &head.summary.run_id;
                return Err(Error::Busy(format!(
                    "run {run} is going on in the folder: stop what uses it first"
                )));
            }
        }
    }
    to.store_retired_keys(&from.key.all())?;
    let workspace = workspace.map(|(name, path)| NamedWorkspace::new(name, &real_path(path)));
    // Labels go first, so that an interrupted copy has no run without them.
    let mut moved =
        Moved { entries: copy_file_labels(&*source, &*to.store, workspace.as_ref())?, ..Moved::default() };
    for tenant in &tenants {
        for table in source.tables(tenant)?.iter().filter(|table| !is_about_files(table)) {
            for name in source.keys(tenant, table, "")? {
                copy_entry(&from, &to, [tenant, table, &name], &mut moved)?;
            }
        }
        for run in source.run_ids(tenant)? {
            copy_run(&from, &to, (tenant, &run), &mut moved)?;
        }
    }
    Ok(moved)
}

/// What fails its check is copied as it is. Left out, a session would start clean, and a key would run again.
fn copy_entry(from: &Archive, to: &Archive, entry: [&str; 3], moved: &mut Moved) -> Result<(), Error> {
    let [tenant, table, name] = entry;
    let Some(mut value) = from.store.get(tenant, table, name)? else { return Ok(()) };
    let mut as_stored = None;
    if let Some((_, purpose)) = SIGNED_TABLES.iter().find(|(own, _)| *own == table) {
        match from.reseal_entry([purpose, tenant, name], &value, to.key.current()) {
            Ok(resealed) => as_stored = Some(std::mem::replace(&mut value, resealed)),
            Err(_) => {
                moved.problem(tenant, format!("{purpose} {name:?} fails its check, here as in the folder"))
            }
        }
    }
    let mut found = None;
    to.store.update(tenant, table, name, &mut |old| {
        found = old.map(str::to_owned);
        // An earlier copy may have lacked the key that checks it.
        found.clone().filter(|_| found != as_stored).or_else(|| Some(value.clone()))
    })?;
    match found {
        Some(found) if found == value => {}
        Some(_) if found != as_stored => {
            moved.problem(tenant, format!("the database has another {name:?} in {table}, and keeps it"));
        }
        _ => moved.entries += 1,
    }
    Ok(())
}

fn copy_run(
    from: &Archive,
    to: &Archive,
    (tenant, run): (&str, &str),
    moved: &mut Moved,
) -> Result<(), Error> {
    let Some(stored) = from.store.load(tenant, run)? else { return Ok(()) };
    let resealed = from.reseal_run((tenant, run), &stored, to.key.current());
    let (head, records) =
        resealed.as_ref().inspect_err(|error| moved.problem(tenant, error)).unwrap_or(&stored);
    match to.store.head(tenant, run)? {
        Some(found) if found == *head => return Ok(()),
        Some(found) if found == stored.0 => to.store.remove(tenant, run)?,
        Some(_) => {
            moved.problem(tenant, format!("the database has another run {run}, and keeps it"));
            return Ok(());
        }
        None => {}
    }
    to.store.append(tenant, run, &Batch { at: 0, records, head, durable: true })?;
    moved.runs += 1;
    Ok(())
}

/// Signs all that an old key has signed with the current one, while other processes go on.
pub fn rekey(address: &Path) -> Result<Moved, Error> {
    let (store, archive) = database::open(address, None, &[])?;
    archive.store_retired_keys(&archive.key.all())?;
    let mut moved = Moved::default();
    for tenant in store.tenants()? {
        let mut search = Search { limit: PAGE, ..Search::default() };
        loop {
            let page = store.search(&tenant, &search)?;
            let Some((last, _)) = page.last() else { break };
            search.before = Some(*last);
            for (_, head) in &page {
                let run = Archive::unverified_head(head).map_err(Error::from).map(|head| head.summary.run_id);
                let done = run.and_then(|run| rekey_run(&store, &archive, (&tenant, &run)));
                moved.runs += usize::from(unless_problem(done, &tenant, &mut moved)?);
            }
        }
        for (table, purpose) in SIGNED_TABLES {
            for name in store.keys(&tenant, table, "")? {
                let done = rekey_entry(&archive, table, [purpose, &tenant, &name]);
                moved.entries += usize::from(unless_problem(done, &tenant, &mut moved)?);
            }
        }
    }
    if moved.problems.is_empty() {
        archive.finish_rotation()?;
    }
    Ok(moved)
}

/// What is wrong with one run or entry is noted, and the rest go on.
fn unless_problem(done: Result<bool, Error>, tenant: &str, moved: &mut Moved) -> Result<bool, Error> {
    match done {
        Err(Error::Store(error @ (StoreError::Unavailable(_) | StoreError::Full))) => Err(error.into()),
        done => Ok(done.inspect_err(|error| moved.problem(tenant, error)).unwrap_or_default()),
    }
}

fn rekey_run(store: &PostgresStore, archive: &Archive, (tenant, run): (&str, &str)) -> Result<bool, Error> {
    let resealed = || -> Result<_, Error> {
        let Some(stored) = store.load(tenant, run)? else { return Ok(None) };
        let resealed = archive.reseal_run((tenant, run), &stored, archive.key.current())?;
        Ok(Some(resealed).filter(|resealed| resealed.1 != stored.1))
    };
    // A claim would turn away a resume, so it is taken only where there is work.
    if resealed()?.is_none() {
        return Ok(false);
    }
    let claim = store.claim(tenant, run)?.ok_or_else(|| in_use(&format!("run {run}")))?;
    let Some(journal) = resealed()? else { return Ok(false) };
    store.reseal(&claim, (tenant, run), journal)?;
    Ok(true)
}

fn rekey_entry(archive: &Archive, table: &str, signed: [&str; 3]) -> Result<bool, Error> {
    let ([purpose, tenant, name], store) = (signed, &archive.store);
    let reseal = |line: &str| archive.reseal_entry(signed, line, archive.key.current());
    match store.get(tenant, table, name)? {
        Some(line) if reseal(&line)? != line => {}
        _ => return Ok(false),
    }
    // A session's holder would take a new signature for a sign that it has been overtaken.
    let lock = (table == session_record::TABLE).then(|| store.claim(tenant, &id_of(&["session", name])));
    let _turn = lock
        .transpose()?
        .map(|turn| turn.ok_or_else(|| in_use(&format!("{purpose} {name:?}"))))
        .transpose()?;
    store.update(tenant, table, name, &mut |old| {
        old.map(|line| reseal(line).unwrap_or_else(|_| line.into()))
    })?;
    Ok(true)
}

fn in_use(what: &str) -> Error {
    Error::Busy(format!("{what} is in use: run this again when it has stopped"))
}
