//! The workspace as a staging run sees it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::Cursor;
use std::time::{SystemTime, UNIX_EPOCH};

use rustix::io::Errno;
use tidegate_capability::{Limit, NormalPath, WriteMode};

use super::StageError;
use super::bounds::{StagingBounds, check_time};
use super::record::{Before, Record, Step};
use crate::Cancellation;
use crate::boundary::effects::files::{
    Content, Disk, Fault, Kind, Status, Tree, child, digest, parent, read_all,
};

/// About what an entry and its record take, besides content and the copies of its path.
pub(super) const ENTRY_BYTES: usize = 200;

/// Only an empty folder can be removed, so all that the disk has below a removed folder has an entry too.
#[derive(Debug)]
pub(in crate::boundary::effects) struct Overlay {
    pub(super) disk: Disk,
    pub(super) entries: BTreeMap<NormalPath, Entry>,
    /// The names with an entry in each folder, so that a listing needn't search them all.
    names: BTreeMap<NormalPath, Vec<String>>,
    /// The digest of each file of the disk as the script last read it, until it has an entry.
    read: RefCell<BTreeMap<NormalPath, String>>,
    /// Records that the journal has not taken yet.
    unsaved: Vec<String>,
    /// The bytes that appends and renames have copied into the overlay.
    copied: usize,
    /// The bytes that the entries take.
    held: usize,
    /// The bytes that the current effect may still add.
    pub(super) room: usize,
    bounds: StagingBounds,
}

#[derive(Debug)]
pub(in crate::boundary::effects) struct Entry {
    pub(super) before: Before,
    pub after: After,
    /// When it last changed in this process.
    pub time: f64,
}

#[derive(Debug)]
pub(in crate::boundary::effects) enum After {
    Absent,
    Folder,
    Link { target: String },
    File { content: Vec<u8>, mode: Option<u32>, inherited: usize },
}

impl Overlay {
    pub fn new(disk: Disk) -> Self {
        Self {
            disk,
            entries: BTreeMap::new(),
            names: BTreeMap::new(),
            read: RefCell::default(),
            unsaved: Vec::new(),
            copied: 0,
            held: 0,
            room: usize::MAX,
            bounds: StagingBounds::default(),
        }
    }

    /// Starts the count of copied bytes again, and gives the disk that it was over until now.
    pub fn begin_run(&mut self, disk: Disk) -> Disk {
        self.copied = 0;
        std::mem::replace(&mut self.disk, disk)
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Sets the bounds for the next effect.
    pub fn bound(&mut self, bounds: StagingBounds) {
        (self.room, self.bounds) = (bounds.room(self.held), bounds);
    }

    /// Accounts for bytes before they are copied.
    pub(super) fn reserve(&mut self, bytes: usize) -> Result<(), Fault> {
        self.room = self.room.checked_sub(bytes).ok_or(Fault::Limit(Limit::Memory))?;
        check_time(&self.bounds.signal)
    }

    pub fn restore(&mut self, records: &[String]) -> Result<(), StageError> {
        records.iter().try_for_each(|text| {
            self.enter(Record::parse(text)?).map_err(|fault| StageError::Damaged(fault.to_string()))
        })
    }

    pub fn take_records(&mut self) -> Vec<String> {
        std::mem::take(&mut self.unsaved)
    }

    /// Forgets everything, once it is on the disk.
    pub(super) fn clear(&mut self) {
        self.entries.clear();
        self.names.clear();
        self.held = 0;
    }

    fn enter(&mut self, record: Record) -> Result<(), Fault> {
        self.read.get_mut().remove(&record.path);
        let entry = self.entries.entry(record.path.clone()).or_insert_with(|| {
            if let Some((folder, name)) = parent(&record.path).zip(record.path.segments().next_back()) {
                self.names.entry(folder).or_default().push(name.to_owned());
            }
            self.held += overhead(&record.path);
            Entry { before: Before::Absent, after: After::Absent, time: 0.0 }
        });
        entry.before = record.before;
        entry.time = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64();
        let old_size = entry.after.size();
        match (record.step, &mut entry.after) {
            (Step::Append { content: more }, After::File { content, .. }) => content.extend(more),
            (Step::Append { .. }, _) => return Err(Errno::NOENT.into()),
            (Step::Write { content, mode, inherited }, after) => {
                *after = After::File { content, mode, inherited };
            }
            (Step::Link { target }, after) => *after = After::Link { target },
            (Step::MakeFolder, after) => *after = After::Folder,
            (Step::Remove, after) => *after = After::Absent,
        }
        self.held = self.held + entry.after.size() - old_size;
        Ok(())
    }

    fn stage(&mut self, path: &NormalPath, step: Step) -> Result<(), Fault> {
        self.reserve(overhead(path))?;
        // What the script writes may rest on what it read, so an edit since then is a conflict too.
        let before = match (self.before(path)?, self.read.get_mut().get(path).cloned()) {
            (before, None) => before,
            (Before::File { mode, .. }, Some(sha256)) => Before::File { sha256, mode },
            (_, Some(sha256)) => Before::File { sha256, mode: None },
        };
        self.keep(Record::new(path.clone(), before, step))
    }

    /// What the disk held at `path` before the first staged change to it.
    pub(super) fn before(&self, path: &NormalPath) -> Result<Before, Fault> {
        match self.entries.get(path) {
            Some(entry) => Ok(entry.before.clone()),
            None if self.reaches_disk(path).is_err() => Ok(Before::Absent),
            None => on_disk(&self.disk, path, &self.bounds.signal),
        }
    }

    pub(super) fn keep(&mut self, record: Record) -> Result<(), Fault> {
        // Serialising can fail only for a map with odd keys, and a record has none.
        let text = self.bounds.recorded.and_then(|_| serde_json::to_string(&record).ok());
        self.enter(record)?;
        self.unsaved.extend(text);
        Ok(())
    }

    /// Fails if a staged change above `path` hides what the disk has there.
    fn reaches_disk(&self, path: &NormalPath) -> Result<(), Fault> {
        match std::iter::successors(parent(path), parent).find_map(|folder| self.entries.get(&folder)) {
            None | Some(Entry { before: Before::Folder, after: After::Folder, .. }) => Ok(()),
            Some(Entry { after: After::File { .. }, .. }) => Err(Errno::NOTDIR.into()),
            Some(Entry { after: After::Link { .. }, .. }) => Err(Fault::Link),
            Some(_) => Err(Errno::NOENT.into()),
        }
    }

    /// What is at `path`, whose folder must exist.
    fn occupant(&self, path: &NormalPath) -> Result<Option<Status>, Fault> {
        match self.status(path) {
            Err(Fault::Os(Errno::NOENT)) => {
                parent(path).map_or(Ok(None), |folder| self.status(&folder).map(|_| None))
            }
            found => found.map(Some),
        }
    }

    /// A step that writes what `path` now holds.
    fn copy_of(&mut self, path: &NormalPath) -> Result<Step, Fault> {
        let (most, limit) = match self.bounds.copied.saturating_sub(self.copied) {
            left if left <= self.room => (left, Limit::Written),
            _ => (self.room, Limit::Memory),
        };
        let content = read_all(&mut *self.open(path)?, most).map_err(|fault| match fault {
            Fault::Limit(_) => Fault::Limit(limit),
            other => other,
        })?;
        self.reserve(content.len())?;
        self.copied += content.len();
        // The copy has whatever was edited since the script's read.
        self.read.get_mut().remove(path);
        let (mode, inherited) = match self.entries.get(path) {
            Some(Entry { after: After::File { mode, inherited, .. }, .. }) => (*mode, *inherited),
            _ => (Some(self.status(path)?.mode), content.len()),
        };
        Ok(Step::Write { content, mode, inherited })
    }

    fn check_rename(&self, from: &NormalPath, to: &NormalPath) -> Result<(), Fault> {
        let is_folder = self.status(from)?.kind == Kind::Folder;
        match self.occupant(to)?.map(|status| status.kind == Kind::Folder) {
            _ if to.below(from).is_some() => Err(Errno::INVAL.into()),
            Some(true) if !is_folder => Err(Errno::ISDIR.into()),
            Some(true) if !self.list(to)?.is_empty() => Err(Errno::NOTEMPTY.into()),
            Some(false) if is_folder => Err(Errno::NOTDIR.into()),
            _ => Ok(()),
        }
    }
}

impl After {
    fn size(&self) -> usize {
        if let Self::File { content, .. } = self { content.len() } else { 0 }
    }
}

pub(super) fn overhead(path: &NormalPath) -> usize {
    ENTRY_BYTES + 2 * path.as_str().len()
}

/// What the disk holds at `path`, in enough detail to notice a change.
pub(super) fn on_disk(disk: &Disk, path: &NormalPath, signal: &Cancellation) -> Result<Before, Fault> {
    Ok(match disk.find(path)?.map(|status| status.kind) {
        None => Before::Absent,
        Some(Kind::Folder) => Before::Folder,
        Some(Kind::Link) => Before::Link { target: disk.read_link(path)? },
        Some(Kind::File | Kind::Other) => {
            let (mut file, status) = disk.open_any(path)?;
            Before::File { sha256: digest(&mut file, || signal.limit())?, mode: Some(status.mode) }
        }
    })
}

impl Tree for Overlay {
    fn status(&self, path: &NormalPath) -> Result<Status, Fault> {
        let Some(Entry { after, time, .. }) = self.entries.get(path) else {
            return self.reaches_disk(path).and_then(|()| self.disk.status(path));
        };
        let (kind, size, mode) = match after {
            After::Absent => return self.reaches_disk(path).and(Err(Errno::NOENT.into())),
            After::Folder => (Kind::Folder, 0, 0o755),
            After::Link { target } => (Kind::Link, target.len() as u64, 0o777),
            After::File { content, mode, .. } => (Kind::File, content.len() as u64, mode.unwrap_or(0o644)),
        };
        Ok(Status {
            kind,
            size,
            mode,
            names: 1,
            identity: (0, 0),
            modified: *time,
            accessed: *time,
            changed: *time,
        })
    }

    fn open(&self, path: &NormalPath) -> Result<Box<dyn Content + '_>, Fault> {
        self.status(path)?.expect_content()?;
        match self.entries.get(path) {
            Some(Entry { after: After::File { content, .. }, .. }) => Ok(Box::new(Cursor::new(content))),
            _ => self.disk.open(path),
        }
    }

    fn notes_read(&self, path: &NormalPath) -> bool {
        !self.entries.contains_key(path)
    }

    fn note_read(&self, path: &NormalPath, sha256: String) {
        if self.notes_read(path) {
            self.read.borrow_mut().insert(path.clone(), sha256);
        }
    }

    fn read_link(&self, path: &NormalPath) -> Result<String, Fault> {
        match self.entries.get(path).map(|entry| &entry.after) {
            Some(After::Link { target }) => Ok(target.clone()),
            Some(_) => Err(Errno::INVAL.into()),
            None => self.reaches_disk(path).and_then(|()| self.disk.read_link(path)),
        }
    }

    fn list(&self, folder: &NormalPath) -> Result<Vec<(String, Kind)>, Fault> {
        match self.status(folder)?.kind {
            Kind::Folder => {}
            Kind::Link => return Err(Fault::Link),
            _ => return Err(Errno::NOTDIR.into()),
        }
        let is_on_disk = self.entries.get(folder).is_none_or(|entry| entry.before == Before::Folder);
        let mut listed: BTreeMap<_, _> =
            if is_on_disk { self.disk.list(folder)? } else { Vec::new() }.into_iter().collect();
        for name in self.names.get(folder).into_iter().flatten() {
            match self.find(&child(folder, name)?)? {
                Some(status) => listed.insert(name.clone(), status.kind),
                None => listed.remove(name),
            };
        }
        Ok(listed.into_iter().collect())
    }

    fn write(&mut self, path: &NormalPath, content: &[u8], mode: WriteMode) -> Result<(), Fault> {
        self.reserve(content.len())?;
        let content = content.to_vec();
        let Some(status) = self.occupant(path)? else {
            return self.stage(path, Step::Write { content, mode: None, inherited: 0 });
        };
        if mode == WriteMode::CreateNew {
            return Err(Errno::EXIST.into());
        }
        status.expect_file()?;
        let staged_mode = match self.entries.get(path) {
            Some(Entry { after: After::File { mode, .. }, .. }) => Some(*mode),
            _ => None,
        };
        if mode == WriteMode::Replace {
            return self.stage(
                path,
                Step::Write { content, mode: staged_mode.unwrap_or(Some(status.mode)), inherited: 0 },
            );
        }
        if staged_mode.is_none() {
            let copy = self.copy_of(path)?;
            self.stage(path, copy)?;
        }
        self.stage(path, Step::Append { content })
    }

    fn make_folder(&mut self, path: &NormalPath) -> Result<(), Fault> {
        match self.occupant(path)? {
            Some(_) => Err(Errno::EXIST.into()),
            None => self.stage(path, Step::MakeFolder),
        }
    }

    fn remove_file(&mut self, path: &NormalPath) -> Result<(), Fault> {
        match self.status(path)?.kind {
            Kind::Folder => Err(Errno::ISDIR.into()),
            _ => self.stage(path, Step::Remove),
        }
    }

    fn remove_folder(&mut self, path: &NormalPath) -> Result<(), Fault> {
        match self.status(path)?.kind {
            Kind::Folder if self.list(path)?.is_empty() => self.stage(path, Step::Remove),
            Kind::Folder => Err(Errno::NOTEMPTY.into()),
            _ => Err(Errno::NOTDIR.into()),
        }
    }

    /// Everything is read before anything is staged, so that a refusal leaves no half of a move.
    fn rename(&mut self, from: &NormalPath, to: &NormalPath, below: &[String]) -> Result<(), Fault> {
        self.check_rename(from, to)?;
        let mut moves = Vec::new();
        for name in std::iter::once(".").chain(below.iter().map(String::as_str)) {
            let source = child(from, name)?;
            let step = match self.status(&source)?.kind {
                Kind::Folder => Step::MakeFolder,
                Kind::Link => {
                    return Err(Fault::Refused(
                        "a folder with a symlink can't be moved while writes are staged".to_owned(),
                    ));
                }
                _ => self.copy_of(&source)?,
            };
            moves.push((source, child(to, name)?, step));
        }
        let mut sources = Vec::new();
        for (source, target, step) in moves {
            self.stage(&target, step)?;
            sources.push(source);
        }
        sources.iter().rev().try_for_each(|source| self.stage(source, Step::Remove))
    }
}
