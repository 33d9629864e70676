//! The effects of `fs.write`.

use std::io::{Read, Seek, SeekFrom};
use std::sync::atomic::Ordering;

use rustix::io::Errno;
use tidegate_capability::{Limit, NormalPath, WriteMode};
use tidegate_vm::machine::Retarget;

use super::Files;
use super::packages::Manager;
use super::tree::{Fault, Kind, child, parent};
use crate::boundary::effects::outcome::{Outcome, interruption};
use crate::boundary::scan::OVERLAP;

/// The gate judges each path below a renamed folder, and the report may list each.
const MOST_RENAMED: usize = 100_000;

impl Files<'_> {
    /// Answers with the file's size, which is where an append begins.
    pub(super) fn check_writable(&self, path: &NormalPath, mode: WriteMode) -> Result<Outcome, Fault> {
        let size = match self.tree.status(path) {
            Ok(_) if mode == WriteMode::CreateNew => return Err(Errno::EXIST.into()),
            Ok(status) => status.expect_file().map(|()| status.size)?,
            Err(Fault::Os(Errno::NOENT)) => {
                parent(path).map_or(Ok(0), |folder| self.tree.status(&folder).map(|_| 0))?
            }
            Err(fault) => return Err(fault),
        };
        Ok(Outcome::value(if mode == WriteMode::Append { size } else { 0 }))
    }

    /// Makes the folders above the file if they are missing.
    pub(super) fn write(
        &mut self,
        path: &NormalPath,
        content: &[u8],
        mode: WriteMode,
    ) -> Result<Outcome, Fault> {
        if mode == WriteMode::Append {
            self.scan_seam(path, content)?;
        }
        if self.written.load(Ordering::Relaxed).saturating_add(content.len()) > self.context.max_written() {
            return Err(Fault::Limit(Limit::Written));
        }
        match self.tree.write(path, content, mode) {
            Err(Fault::Os(Errno::NOENT)) => {
                self.make_folders_above(path)?;
                self.tree.write(path, content, mode)?;
            }
            written => written?,
        }
        self.written.fetch_add(content.len(), Ordering::Relaxed);
        Ok(Outcome::value(()))
    }

    /// The gate has scanned `content`, but a credential could be appended in halves.
    fn scan_seam(&self, path: &NormalPath, content: &[u8]) -> Result<(), Fault> {
        let mut file = match self.tree.open(path) {
            Err(Fault::Os(Errno::NOENT | Errno::ACCESS)) => return Ok(()),
            file => file?,
        };
        let size = file.seek(SeekFrom::End(0))?;
        file.seek(SeekFrom::Start(size.saturating_sub(OVERLAP as u64)))?;
        let mut seam = Vec::new();
        let old = file.take(OVERLAP as u64).read_to_end(&mut seam)?;
        seam.extend_from_slice(&content[..content.len().min(OVERLAP)]);
        // A link cut short would look like one to another host.
        if content.len() > OVERLAP {
            seam.extend(
                content[OVERLAP..].iter().take(OVERLAP).take_while(|byte| !byte.is_ascii_whitespace()),
            );
        }
        match self.boundary.scanner.scan_from(&seam, old) {
            Some(finding) => Err(Fault::Refused(finding.refusal("`content`, joined to the end of the file"))),
            None => Ok(()),
        }
    }

    /// Leave to write a path implies the folders that lead to it. None can be protected, since
    /// protection covers all that is below.
    fn make_folders_above(&mut self, path: &NormalPath) -> Result<(), Fault> {
        let mut missing = Vec::new();
        for folder in std::iter::successors(parent(path), parent) {
            if self.tree.find(&folder)?.is_some() {
                break;
            }
            missing.push(folder);
        }
        missing.iter().rev().try_for_each(|folder| match self.tree.make_folder(folder) {
            Err(Fault::Os(Errno::EXIST)) => Ok(()),
            made => made,
        })
    }

    pub(super) fn make_folder(
        &mut self,
        path: &NormalPath,
        parents: bool,
        exist_ok: bool,
    ) -> Result<Outcome, Fault> {
        match self.tree.make_folder(path) {
            Err(Fault::Os(Errno::NOENT)) if parents => {
                self.make_folders_above(path)?;
                self.tree.make_folder(path)?;
            }
            Err(Fault::Os(Errno::EXIST)) if exist_ok => match self.tree.status(path)?.kind {
                Kind::Folder => {}
                Kind::Link => return Err(Fault::Link),
                _ => return Err(Errno::EXIST.into()),
            },
            made => made?,
        }
        Ok(Outcome::value(()))
    }

    pub(super) fn remove(&mut self, path: &NormalPath, folder: bool) -> Result<Outcome, Fault> {
        self.refuse_root(path)?;
        if folder { self.tree.remove_folder(path) } else { self.tree.remove_file(path) }?;
        Ok(Outcome::value(()))
    }

    fn refuse_root(&self, path: &NormalPath) -> Result<(), Fault> {
        match self.boundary.roots.locate(path).map_err(Fault::Refused)? {
            (_, "") => Err(Fault::Refused(
                "the workspace and mounts can't themselves be moved or removed".to_owned(),
            )),
            _ => Ok(()),
        }
    }

    /// Goes ahead only when the gate has judged the real ends and exactly what lies below the source.
    pub(super) fn rename(
        &mut self,
        from: &NormalPath,
        to: &NormalPath,
        judged: &[String],
    ) -> Result<Outcome, Fault> {
        let (path, destination) = (self.resolve(from, false)?, self.resolve(to, false)?);
        if (&path, &destination) != (from, to) {
            return Ok(Outcome::Retarget(Retarget::Rename { path, destination, below: Vec::new() }));
        }
        self.refuse_root(from)?;
        self.refuse_root(to)?;
        let below = match self.tree.status(from)?.kind {
            Kind::Folder => self.all_below(from)?,
            // A link named `.github` would put any folder's `workflows` in the control plane.
            Kind::Link => {
                return Err(Fault::Refused("a symlink can't be moved; copy what it leads to".to_owned()));
            }
            _ => Vec::new(),
        };
        if below != judged {
            return Ok(Outcome::Retarget(Retarget::Rename { path, destination, below }));
        }
        if from != to {
            self.refuse_disguise(from, to, &below)?;
            self.tree.rename(from, to, &below)?;
        }
        Ok(Outcome::value(()))
    }

    /// Among packages, a script could test guesses at what a hard link holds by listing their digests.
    fn refuse_disguise(&self, from: &NormalPath, to: &NormalPath, below: &[String]) -> Result<(), Fault> {
        let manager = |path: &NormalPath| Manager::of(path).map(|(manager, _)| manager);
        for name in std::iter::once(".").chain(below.iter().map(String::as_str)) {
            let (source, arriving) = (child(from, name)?, manager(&child(to, name)?));
            if arriving.is_some() && arriving != manager(&source) && self.tree.status(&source)?.is_hard_link()
            {
                return Err(Fault::Refused(
                    "a hard link can't be moved into a package manager's folder".to_owned(),
                ));
            }
        }
        Ok(())
    }

    /// Sorted, so that each folder precedes its contents.
    fn all_below(&self, top: &NormalPath) -> Result<Vec<String>, Fault> {
        let (mut below, mut pending) = (Vec::new(), vec![top.clone()]);
        while let Some(folder) = pending.pop() {
            if let Some(limit) = interruption(self.context) {
                return Err(Fault::Limit(limit));
            }
            for (name, kind) in self.tree.list(&folder)? {
                let path = child(&folder, &name)?;
                below.extend(path.below(top).map(str::to_owned));
                if kind == Kind::Folder {
                    pending.push(path);
                }
            }
            if below.len() > MOST_RENAMED {
                return Err(Fault::Refused(format!(
                    "the folder holds over {MOST_RENAMED} paths; move it in parts"
                )));
            }
        }
        below.sort_unstable();
        Ok(below)
    }
}
