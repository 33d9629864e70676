//! Files keep the labels of what was written to them, so that a file can't launder data.
//!
//! Labels are added before a write and removed only after it, so a crash can only over-report.

use tidegate_capability::{NormalPath, Operation, Provenance, WriteMode};
use tidegate_vm::machine::{Outcome, Permit};

use super::memory::{decode, encode};
use super::{Surroundings, child_source, cross_boundary};
use crate::StoreError;
use crate::effects::Effects;

/// Keyed by the path on the host. With a `/` at its end, a key is about the names in a folder.
const TABLE: &str = "file_labels";
/// Tenants that share a file share what is known about it.
const EVERYONE: &str = "";

pub(super) fn perform(
    permit: Permit,
    effects: &Effects,
    around: &Surroundings,
) -> Result<Outcome, StoreError> {
    let table = Table(around);
    match permit.operation() {
        Operation::ReadFile { path } | Operation::HashFile { path } | Operation::Stat { path, .. } => {
            table.read(&table.key(path), permit, effects)
        }
        Operation::ListDir { path, .. } => table.read(&(table.key(path) + "/"), permit, effects),
        _ => {
            let plan = table.plan(&permit)?;
            table.write(plan, permit, effects)
        }
    }
}

pub(super) fn labels_of(path: &NormalPath, around: &Surroundings) -> Result<Provenance, StoreError> {
    let table = Table(around);
    table.get(&table.key(path))
}

/// A child's files hold what it was given, and whatever it made of that.
pub(super) fn note_child_writes(paths: &[NormalPath], around: &Surroundings) -> Result<(), StoreError> {
    let (table, mut labels) = (Table(around), around.arguments.clone());
    labels.add(child_source());
    paths.iter().try_for_each(|path| {
        let change = table.change(table.key(path), true, &labels)?;
        table.set(&change.key, &change.before, &change.after)
    })
}

/// What a write will do to one key's labels.
struct Change {
    key: String,
    before: Provenance,
    after: Provenance,
}

struct Table<'a>(&'a Surroundings);

impl Table<'_> {
    fn key(&self, path: &NormalPath) -> String {
        let on_host = self.0.shared.boundary.host_path(path.as_str());
        on_host.map_or_else(
            || path.as_str().to_owned(),
            |path| path.to_string_lossy().trim_end_matches('/').to_owned(),
        )
    }

    fn get(&self, key: &str) -> Result<Provenance, StoreError> {
        self.0
            .shared
            .archive
            .store
            .get(EVERYONE, TABLE, key)?
            .map_or(Ok(Provenance::new()), |text| decode(&text))
    }

    fn set(&self, key: &str, from: &Provenance, to: &Provenance) -> Result<(), StoreError> {
        if from == to {
            return Ok(());
        }
        let text = if to.is_empty() { None } else { Some(encode(to)?) };
        self.0.shared.archive.store.set(EVERYONE, TABLE, key, text.as_deref())
    }

    /// Looks both before and after, since another run may replace the file in between.
    fn read(&self, key: &str, permit: Permit, effects: &Effects) -> Result<Outcome, StoreError> {
        let mut labels = self.get(key)?;
        let outcome = cross_boundary(permit, effects, self.0);
        labels.join(&self.get(key)?);
        Ok(if let Outcome::Done(result) = outcome {
            Outcome::Done(result.with_provenance(&labels))
        } else {
            outcome
        })
    }

    fn plan(&self, permit: &Permit) -> Result<Vec<Change>, StoreError> {
        let (mut plan, nothing) = (Vec::new(), Provenance::new());
        match permit.operation() {
            Operation::WriteFile { path, mode, .. } => {
                plan.push(self.change(self.key(path), *mode == WriteMode::Append, permit.carried())?);
                self.plan_name(&mut plan, path, &self.0.target)?;
            }
            Operation::MakeDir { path, .. } => self.plan_name(&mut plan, path, &self.0.target)?,
            Operation::RemoveFile { path } => plan.push(self.change(self.key(path), false, &nothing)?),
            Operation::Rename { path, destination, .. } if path != destination => {
                self.plan_rename(&mut plan, permit, &self.key(path), destination)?;
                self.plan_name(&mut plan, destination, &self.0.arguments)?;
            }
            _ => {}
        }
        Ok(plan)
    }

    fn change(&self, key: String, keeps_old: bool, added: &Provenance) -> Result<Change, StoreError> {
        let before = self.get(&key)?;
        // While writes are staged the real file stays, and so must its labels.
        let mut after = if keeps_old || self.0.stages_writes { before.clone() } else { Provenance::new() };
        after.join(added);
        Ok(Change { key, before, after })
    }

    /// A name is data too, and a listing gives it back. Any folder on the way may be new.
    fn plan_name(
        &self,
        plan: &mut Vec<Change>,
        path: &NormalPath,
        labels: &Provenance,
    ) -> Result<(), StoreError> {
        if !labels.is_empty() {
            let key = self.key(path);
            for (slash, _) in key.rmatch_indices('/').take(path.segments().count()) {
                plan.push(self.change(key[..=slash].to_owned(), true, labels)?);
            }
        }
        Ok(())
    }

    fn plan_rename(
        &self,
        plan: &mut Vec<Change>,
        permit: &Permit,
        from: &str,
        to: &NormalPath,
    ) -> Result<(), StoreError> {
        let mut arriving = std::collections::BTreeMap::<String, Provenance>::new();
        let to = self.key(to);
        let below = self.0.shared.archive.store.keys(EVERYONE, TABLE, &format!("{from}/"))?;
        for key in below.into_iter().chain([from.to_owned()]) {
            let leaving = self.change(key, false, &Provenance::new())?;
            let rest = leaving.key.get(from.len()..).unwrap_or_default();
            arriving.insert(format!("{to}{rest}"), leaving.before.clone());
            plan.push(leaving);
        }
        for (path, labels) in permit.moved() {
            let key = NormalPath::parse(path).map_or_else(|_| to.clone(), |path| self.key(&path));
            arriving.entry(key).or_default().join(labels);
        }
        for (key, labels) in arriving {
            plan.push(self.change(key, false, &labels)?);
        }
        Ok(())
    }

    fn write(&self, plan: Vec<Change>, permit: Permit, effects: &Effects) -> Result<Outcome, StoreError> {
        let during = |change: &Change| {
            let mut both = change.before.clone();
            both.join(&change.after);
            both
        };
        for change in &plan {
            self.set(&change.key, &change.before, &during(change))?;
        }
        let outcome = cross_boundary(permit, effects, self.0);
        for change in &plan {
            let settled = match &outcome {
                Outcome::Done(_) => &change.after,
                Outcome::Retarget(_) | Outcome::Refused(_) => &change.before,
                // It may have been written in part.
                Outcome::Failed(_) | Outcome::Limit(_) => continue,
            };
            // The effect has happened, so a failure here can't refuse it. It leaves too many labels.
            let _ = self.set(&change.key, &during(change), settled);
        }
        Ok(outcome)
    }
}
