//! What a script's write, removal or rename does to labels.

use std::collections::BTreeMap;

use tidegate_capability::{NormalPath, Operation, Provenance, WriteMode};
use tidegate_vm::machine::{Outcome, Permit};

use super::children;
use super::table::{LABELS, STAGED, Table, all_names};
use crate::boundary::effects::Effects;
use crate::run::services::{Halt, cross_boundary};
use crate::{Claim, StoreError};

/// What a write will do to one key's labels.
struct Change {
    key: String,
    before: Provenance,
    after: Provenance,
}

impl Change {
    /// The labels while the file may hold either its old data or its new.
    fn during(&self) -> Provenance {
        let mut both = self.before.clone();
        both.join(&self.after);
        both
    }
}

pub(super) fn perform(table: Table<'_>, permit: Permit, effects: &Effects) -> Result<Outcome, Halt> {
    let around = table.0;
    children::recover(table)?;
    // These take data from a file, whose labels must hold still meanwhile.
    let takes_data = match permit.operation() {
        Operation::WriteFile { mode, .. } => around.stages_writes && *mode == WriteMode::Append,
        operation => matches!(operation, Operation::Rename { .. }),
    };
    if !takes_data && plan(table, &permit)?.iter().all(|change| change.during().is_empty()) {
        return Ok(cross_boundary(permit, effects, around));
    }
    let held = table.lock()?;
    let plan = plan(table, &permit)?;
    for change in &plan {
        match around.stages_writes {
            true => table.raise(&held, STAGED, &table.staged_key(&change.key), &change.after),
            false => table.raise(&held, LABELS, &change.key, &change.after),
        }?;
    }
    held.fence.confirm(table.store())?;
    let outcome = cross_boundary(permit, effects, around);
    if around.stages_writes {
        return Ok(outcome);
    }
    // The effect has happened, so a failure here can't refuse it.
    if table.has_lost(&held) {
        let _ = table.raise_again(held, plan.iter().map(|change| (&change.key, &change.after)));
    } else {
        // It would leave too many labels.
        let _ = lower(table, &held, &plan, &outcome);
    }
    Ok(outcome)
}

fn lower(table: Table<'_>, held: &Claim, plan: &[Change], outcome: &Outcome) -> Result<(), Halt> {
    let mut alerted = false;
    for change in plan {
        let settled = match outcome {
            Outcome::Done(_) => &change.after,
            Outcome::Retarget(_) | Outcome::Refused(_) => &change.before,
            // It may have been written in part.
            Outcome::Failed(_) | Outcome::Limit(_) => return Ok(()),
        };
        if *settled != change.during() {
            table.0.check_time()?;
            if !std::mem::replace(&mut alerted, true) {
                table.alert_readers(held, |_| ())?;
            }
            table.set(held, LABELS, &change.key, settled)?;
        }
    }
    Ok(())
}

fn plan(table: Table<'_>, permit: &Permit) -> Result<Vec<Change>, Halt> {
    let (mut plan, around) = (Plan { table, changes: Vec::new() }, table.0);
    match permit.operation() {
        Operation::WriteFile { path, mode, .. } => {
            plan.change(table.key(path), *mode == WriteMode::Append, permit.carried())?;
            plan.name(path, &around.target)?;
        }
        Operation::MakeDir { path, .. } => plan.name(path, &around.target)?,
        Operation::RemoveFile { path } => plan.change(table.key(path), false, &Provenance::new())?,
        Operation::Rename { path, destination, below } if path != destination => {
            plan.rename(permit, path, destination, below)?;
            plan.name(destination, &around.arguments)?;
        }
        _ => {}
    }
    Ok(plan.changes)
}

struct Plan<'a> {
    table: Table<'a>,
    changes: Vec<Change>,
}

impl Plan<'_> {
    fn change(&mut self, key: String, keeps_old: bool, added: &Provenance) -> Result<(), StoreError> {
        let before = self.table.get(&key)?;
        let mut after = if keeps_old { before.clone() } else { Provenance::new() };
        after.join(added);
        self.changes.push(Change { key, before, after });
        Ok(())
    }

    /// A name is data too, and a listing gives it back. Any folder on the way may be new.
    fn name(&mut self, path: &NormalPath, labels: &Provenance) -> Result<(), StoreError> {
        if !labels.is_empty() {
            let key = self.table.key(path);
            for (slash, _) in key.rmatch_indices('/').take(path.segments().count()) {
                self.change(all_names(&key[..slash]), true, labels)?;
            }
        }
        Ok(())
    }

    fn rename(
        &mut self,
        permit: &Permit,
        source: &NormalPath,
        destination: &NormalPath,
        below: &[String],
    ) -> Result<(), Halt> {
        let (table, mut arriving) = (self.table, BTreeMap::<String, Provenance>::new());
        let (from, to) = (table.key(source), table.key(destination));
        for key in table.keys(&all_names(&from))?.into_iter().chain([from.clone()]) {
            table.0.check_time()?;
            let (before, rest) = (table.get(&key)?, key.get(from.len()..).unwrap_or_default());
            arriving.insert(format!("{to}{rest}"), before.clone());
            self.changes.push(Change { key, before, after: Provenance::new() });
        }
        for (path, labels) in permit.moved() {
            let key = NormalPath::parse(path).map_or_else(|_| to.clone(), |path| table.key(&path));
            arriving.entry(key).or_default().join(labels);
        }
        // A child may write to the source up to the last moment, and will not look for it where it goes.
        let of_children = children::labels_near(table, source)?;
        if !of_children.is_empty() {
            for key in below.iter().map(|rest| format!("{to}/{rest}")).chain([to.clone()]) {
                arriving.entry(all_names(&key)).or_default().join(&of_children);
                arriving.entry(key).or_default().join(&of_children);
            }
        }
        for (key, labels) in arriving {
            table.0.check_time()?;
            self.change(key, false, &labels)?;
        }
        Ok(())
    }
}
