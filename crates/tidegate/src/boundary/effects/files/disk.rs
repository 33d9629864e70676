//! The real file system, beneath the roots' handles.
//!
//! A path is walked one name at a time with `O_NOFOLLOW`, and the last step is made relative to the
//! folder so reached. Whatever is swapped in meanwhile, no symlink is ever followed.

#![expect(clippy::disallowed_methods, reason = "this module owns the system calls on scripts' files")]

use std::fs::File;
use std::io::Write;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rustix::fs::{self, Access, AtFlags, Dir, FileType, Mode, OFlags, Stat};
use rustix::io::Errno;
use tidegate_capability::{NormalPath, WriteMode};

use super::packages::Packages;
use super::tree::{Content, Fault, Kind, Status, Tree};
use crate::boundary::path_names::is_temporary;
use crate::boundary::roots::Roots;
use crate::boundary::settings::HardLinks;

/// Non-blocking, so that a FIFO swapped in can't hang the open.
const GUARDED: OFlags = OFlags::NOFOLLOW.union(OFlags::CLOEXEC).union(OFlags::NONBLOCK).union(OFlags::NOCTTY);

/// What every refusal to read a hard link ends with.
pub(in crate::boundary::effects) const HARD_LINKS_SETTING: &str =
    "the policy's `[fs] hard_links = \"read\"` lets such files be read, wherever their other names are";

const APPLYING: &str = ".tidegate-apply.tmp";

#[derive(Clone, Debug)]
pub(in crate::boundary::effects) struct Disk {
    pub roots: Arc<Roots>,
    hard_links: HardLinks,
    packages: Arc<Packages>,
}

/// A name in an open folder.
struct Place<'a> {
    root: BorrowedFd<'a>,
    below_root: Option<OwnedFd>,
    name: &'a str,
}

impl Disk {
    fn place<'a>(&'a self, path: &'a NormalPath) -> Result<Place<'a>, Fault> {
        let (root, rest) = self.roots.locate(path).map_err(Fault::Refused)?;
        let mut place = Place { root: root.handle.as_fd(), below_root: None, name: "." };
        for (depth, name) in rest.split_terminator('/').enumerate() {
            if depth > 0 {
                place.below_root = Some(place.open(OFlags::RDONLY | OFlags::DIRECTORY)?);
            }
            place.name = name;
        }
        Ok(place)
    }

    pub fn new(roots: Arc<Roots>, hard_links: HardLinks) -> Self {
        Self { roots, hard_links, packages: Arc::default() }
    }

    /// Opens a file however many names it has. What is read from it is not for a script to see.
    pub fn open_any(&self, path: &NormalPath) -> Result<(File, Status), Fault> {
        self.place(path)?.open_checked(OFlags::RDONLY, Status::expect_content)
    }

    pub fn open_folder(&self, path: &NormalPath) -> Result<OwnedFd, Fault> {
        self.place(path)?.open(OFlags::RDONLY | OFlags::DIRECTORY)
    }

    pub fn make_link(&self, path: &NormalPath, target: &str) -> Result<(), Fault> {
        let place = self.place(path)?;
        Ok(fs::symlinkat(target, place.folder(), place.name)?)
    }

    /// A handle on `path`, provided that it is still the file or folder that `expected` describes.
    #[cfg(target_os = "linux")]
    pub fn handle(&self, path: &NormalPath, expected: &Status) -> Result<OwnedFd, Fault> {
        let handle = self.place(path)?.open(OFlags::PATH)?;
        let found = status_of(&fs::fstat(&handle)?);
        if (found.identity, found.kind) != (expected.identity, expected.kind) {
            return Err(Fault::Refused(format!("{:?} was replaced meanwhile; try again", path.as_str())));
        }
        Ok(handle)
    }

    /// Replaces a file in one step. The temporary name is fixed, so a second attempt clears away what a
    /// killed one left.
    pub fn install(
        &self,
        path: &NormalPath,
        content: &[u8],
        mode: Option<u32>,
        sync: bool,
    ) -> Result<(), Fault> {
        let place = self.place(path)?;
        match fs::unlinkat(place.folder(), APPLYING, AtFlags::empty()) {
            Ok(()) | Err(Errno::NOENT) => {}
            Err(errno) => return Err(errno.into()),
        }
        let fill = |file: &mut File| {
            file.write_all(content).and_then(|()| if sync { file.sync_data() } else { Ok(()) })
        };
        place.through(APPLYING, mode, fill, true)
    }
}

impl Place<'_> {
    fn folder(&self) -> BorrowedFd<'_> {
        self.below_root.as_ref().map_or(self.root, AsFd::as_fd)
    }

    fn status(&self) -> Result<Status, Fault> {
        Ok(status_of(&fs::statat(self.folder(), self.name, AtFlags::SYMLINK_NOFOLLOW)?))
    }

    fn existing(&self) -> Result<Option<Status>, Fault> {
        match self.status() {
            Err(Fault::Os(Errno::NOENT)) => Ok(None),
            found => found.map(Some),
        }
    }

    fn open(&self, flags: OFlags) -> Result<OwnedFd, Fault> {
        fs::openat(self.folder(), self.name, flags | GUARDED, Mode::empty()).map_err(|errno| match errno {
            Errno::LOOP => Fault::Link,
            // Linux says this of a link where a folder is wanted.
            Errno::NOTDIR if self.status().is_ok_and(|status| status.kind == Kind::Link) => Fault::Link,
            _ => errno.into(),
        })
    }

    fn open_file(&self, flags: OFlags) -> Result<File, Fault> {
        Ok(self.open_checked(flags, Status::expect_file)?.0)
    }

    /// The first check spares a device from being opened at all. The one on the handle is what counts.
    fn open_checked(
        &self,
        flags: OFlags,
        check: fn(&Status) -> Result<(), Fault>,
    ) -> Result<(File, Status), Fault> {
        check(&self.status()?)?;
        let handle = self.open(flags)?;
        let status = status_of(&fs::fstat(&handle)?);
        check(&status).map(|()| (handle.into(), status))
    }

    /// Removes this file if it is what a killed write left, and says whether it was. A writer locks its
    /// temporary file before it fills it.
    fn clear_if_abandoned(&self) -> bool {
        let is_abandoned =
            |file: File| file.metadata().is_ok_and(|found| found.len() > 0) && file.try_lock().is_ok();
        is_temporary(self.name)
            && self.name != APPLYING
            && self.open_file(OFlags::RDONLY).is_ok_and(is_abandoned)
            && fs::unlinkat(self.folder(), self.name, AtFlags::empty()).is_ok()
    }

    /// Fills a new file called `temporary`, and then gives it this place's name in one step.
    fn through(
        &self,
        temporary: &str,
        mode: Option<u32>,
        fill: impl FnOnce(&mut File) -> std::io::Result<()>,
        replace: bool,
    ) -> Result<(), Fault> {
        let folder = self.folder();
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | GUARDED;
        let mut file = File::from(fs::openat(folder, temporary, flags, permissions(mode.unwrap_or(0o666)))?);
        // Where locks fail, so does the attempt to clear the file away.
        let _ = file.try_lock();
        let finish = || {
            if let Some(mode) = mode {
                fs::fchmod(&file, permissions(mode))?;
            }
            fill(&mut file)?;
            if !replace {
                match fs::renameat_with(folder, temporary, folder, self.name, fs::RenameFlags::NOREPLACE) {
                    // Network file systems lack the flag. The name was free a moment ago.
                    Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => {}
                    renamed => return Ok(renamed?),
                }
            }
            Ok(fs::renameat(folder, temporary, folder, self.name)?)
        };
        finish().inspect_err(|_| {
            // The first failure is the one to report.
            let _ = fs::unlinkat(folder, temporary, AtFlags::empty());
        })
    }
}

impl Tree for Disk {
    fn status(&self, path: &NormalPath) -> Result<Status, Fault> {
        self.place(path)?.status()
    }

    fn open(&self, path: &NormalPath) -> Result<Box<dyn Content + '_>, Fault> {
        let (mut file, status) = self.open_any(path)?;
        if status.is_hard_link()
            && self.hard_links != HardLinks::Read
            && !self.packages.include(self, path, &mut file, &status)
        {
            return Err(Fault::Refused(format!(
                "the file is a hard link, and its other names may be out of bounds; {HARD_LINKS_SETTING}"
            )));
        }
        Ok(Box::new(file))
    }

    fn read_link(&self, path: &NormalPath) -> Result<String, Fault> {
        let place = self.place(path)?;
        fs::readlinkat(place.folder(), place.name, Vec::new())?.into_string().map_err(|_| Errno::ILSEQ.into())
    }

    fn list(&self, folder: &NormalPath) -> Result<Vec<(String, Kind)>, Fault> {
        let handle = self.open_folder(folder)?;
        let is_writable = self.roots.locate(folder).is_ok_and(|(root, _)| root.writable);
        let mut entries = Vec::new();
        for entry in Dir::read_from(&handle)? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy();
            let place = Place { root: handle.as_fd(), below_root: None, name: &name };
            if name == "." || name == ".." || is_writable && place.clear_if_abandoned() {
                continue;
            }
            let kind = match entry.file_type() {
                FileType::Unknown => {
                    status_of(&fs::statat(&handle, entry.file_name(), AtFlags::SYMLINK_NOFOLLOW)?).kind
                }
                known => kind_of(known),
            };
            entries.push((name.into_owned(), kind));
        }
        Ok(entries)
    }

    fn write(&mut self, path: &NormalPath, content: &[u8], mode: WriteMode) -> Result<(), Fault> {
        static WRITES: AtomicU64 = AtomicU64::new(0);

        let place = self.place(path)?;
        let existing = place.existing()?;
        match (existing, mode) {
            (Some(_), WriteMode::CreateNew) => return Err(Errno::EXIST.into()),
            (Some(_), WriteMode::Append) => {
                return Ok(place.open_file(OFlags::WRONLY | OFlags::APPEND)?.write_all(content)?);
            }
            (Some(status), WriteMode::Replace) => {
                status.expect_file()?;
                // A rename would replace a read-only file without complaint.
                fs::accessat(place.folder(), place.name, Access::WRITE_OK, AtFlags::empty())?;
            }
            (None, _) => {}
        }
        let temporary =
            format!(".tidegate-{}-{}.tmp", std::process::id(), WRITES.fetch_add(1, Ordering::Relaxed));
        let permissions = existing.map(|status| status.mode);
        match place.through(
            &temporary,
            permissions,
            |file| file.write_all(content),
            mode == WriteMode::Replace,
        ) {
            // Another writer created the file first.
            Err(Fault::Os(Errno::EXIST)) if mode == WriteMode::Append => {
                Ok(place.open_file(OFlags::WRONLY | OFlags::APPEND)?.write_all(content)?)
            }
            written => written,
        }
    }

    fn make_folder(&mut self, path: &NormalPath) -> Result<(), Fault> {
        let place = self.place(path)?;
        Ok(fs::mkdirat(place.folder(), place.name, permissions(0o777))?)
    }

    fn remove_file(&mut self, path: &NormalPath) -> Result<(), Fault> {
        let place = self.place(path)?;
        Ok(fs::unlinkat(place.folder(), place.name, AtFlags::empty())?)
    }

    fn remove_folder(&mut self, path: &NormalPath) -> Result<(), Fault> {
        let place = self.place(path)?;
        let remove = || fs::unlinkat(place.folder(), place.name, AtFlags::REMOVEDIR);
        match remove() {
            // Listing it clears away what killed writes left.
            Err(Errno::NOTEMPTY) if self.list(path).is_ok_and(|entries| entries.is_empty()) => Ok(remove()?),
            removed => Ok(removed?),
        }
    }

    fn rename(&mut self, from: &NormalPath, to: &NormalPath, _: &[String]) -> Result<(), Fault> {
        let (from, to) = (self.place(from)?, self.place(to)?);
        Ok(fs::renameat(from.folder(), from.name, to.folder(), to.name)?)
    }
}

/// All that the open folder at `path` holds, with one system call for each.
#[cfg(target_os = "linux")]
pub(in crate::boundary::effects) fn statuses(
    folder: &OwnedFd,
    path: &NormalPath,
) -> Result<Vec<(String, Status)>, Fault> {
    let mut found = Vec::new();
    for entry in Dir::read_from(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_str().map_err(|_| {
            Fault::Refused(format!("no rule can judge a name in {:?} that is not UTF-8", path.as_str()))
        })?;
        if name != "." && name != ".." {
            let status = Place { root: folder.as_fd(), below_root: None, name }.existing()?;
            found.extend(status.map(|status| (name.to_owned(), status)));
        }
    }
    Ok(found)
}

fn permissions(bits: u32) -> Mode {
    Mode::from_bits_truncate((bits & 0o777) as _)
}

fn kind_of(file_type: FileType) -> Kind {
    match file_type {
        FileType::RegularFile => Kind::File,
        FileType::Directory => Kind::Folder,
        FileType::Symlink => Kind::Link,
        _ => Kind::Other,
    }
}

#[allow(clippy::unnecessary_cast, reason = "the fields' types differ between systems")]
fn status_of(stat: &Stat) -> Status {
    let time = |seconds, nanoseconds: f64| seconds as f64 + nanoseconds / 1e9;
    Status {
        kind: kind_of(FileType::from_raw_mode(stat.st_mode)),
        size: stat.st_size as u64,
        mode: stat.st_mode as u32 & 0o777,
        identity: (stat.st_dev as u64, stat.st_ino as u64),
        names: stat.st_nlink as u64,
        modified: time(stat.st_mtime, stat.st_mtime_nsec as f64),
        accessed: time(stat.st_atime, stat.st_atime_nsec as f64),
        changed: time(stat.st_ctime, stat.st_ctime_nsec as f64),
    }
}
