//! What showing the overlay to a child process, and staging its writes, needs.

use std::collections::BTreeMap;

use rustix::io::Errno;
use tidegate_capability::{Limit, NormalPath};

use super::overlay::{ENTRY_BYTES, Entry, Overlay, overhead};
use super::record::{Before, Record, Step};
use crate::boundary::effects::files::{Fault, Kind, Tree, child, parent};

impl Overlay {
    /// Every entry, each folder before its contents.
    pub fn staged(&self) -> impl Iterator<Item = (&NormalPath, &Entry)> {
        self.entries.iter()
    }

    pub fn entry(&self, path: &NormalPath) -> Option<&Entry> {
        self.entries.get(path)
    }

    /// Fails unless the current effect may add this many steps, with this much content in all.
    pub fn check_room(&self, steps: usize, bytes: usize) -> Result<(), Fault> {
        let needed = steps.saturating_mul(ENTRY_BYTES).saturating_add(bytes);
        if needed > self.room { Err(Fault::Limit(Limit::Memory)) } else { Ok(()) }
    }

    /// Stages steps that a child has taken. Whatever can fail is done before the first is staged.
    pub fn adopt(&mut self, steps: Vec<(NormalPath, Step)>) -> Result<(), Fault> {
        let (mut records, mut is_made_folder) = (Vec::new(), BTreeMap::new());
        for (path, step) in steps {
            let content = if let Step::Write { content, .. } = &step { content.len() } else { 0 };
            self.reserve(overhead(&path) + content)?;
            // The script may have gone on meanwhile, and removed the folder or put something in it.
            let above = parent(&path).ok_or(Errno::INVAL)?;
            if !is_made_folder.contains_key(&above) && self.status(&above)?.kind != Kind::Folder {
                return Err(Errno::NOTDIR.into());
            }
            if !is_made_folder.contains_key(&path)
                && self.find(&path).is_ok_and(|found| found.is_some_and(|found| found.kind == Kind::Folder))
            {
                let is_removed =
                    |name: &str| child(&path, name).is_ok_and(|path| is_made_folder.contains_key(&path));
                if !self.list(&path)?.iter().all(|(name, _)| is_removed(name)) {
                    return Err(Errno::NOTEMPTY.into());
                }
            }
            let is_in_new_folder =
                is_made_folder.get(&above) == Some(&true) && !self.entries.contains_key(&path);
            let before = if is_in_new_folder { Before::Absent } else { self.before(&path)? };
            is_made_folder.insert(path.clone(), matches!(step, Step::MakeFolder));
            records.push(Record::new(path, before, step));
        }
        records.into_iter().try_for_each(|record| self.keep(record))
    }
}
