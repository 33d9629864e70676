//! Staging what a child left in the upper layer, after the checks that a script's writes get.

#![expect(clippy::disallowed_methods, reason = "the layer lies outside every root")]

use std::collections::BTreeSet;
use std::fs::{self, File, Metadata, Permissions};
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt};
use std::path::Path;

use rustix::fs::lgetxattr;
use rustix::io::Errno;
use tidegate_capability::{Capability, Limit, NormalPath};

use super::layer::{Layer, OPAQUE, State};
use crate::boundary::effects::files::{Fault, Kind, Tree, child, digest, read_all};
use crate::boundary::effects::outcome::interruption;
use crate::boundary::effects::process::sandbox::survey::{Access, DEEPEST, Node, Survey};
use crate::boundary::effects::staging::{Overlay, Step};
use crate::boundary::effects::{Context, Effects, Outcome, Shared, Written};
use crate::threads::lock;

/// The file by which Cargo, pytest, mypy, ruff, uv and others mark a folder that can be made again.
const CACHE_TAG: &str = "CACHEDIR.TAG";

/// Caches that have no such mark.
const CACHES: &[&str] =
    &["__pycache__", "node_modules/.cache", "node_modules/.vite", "node_modules/.vite-temp"];

/// The changes found so far, in an order in which they can be staged.
struct Harvest<'a> {
    layer: &'a mut Layer,
    overlay: &'a Overlay,
    boundary: &'a Shared,
    context: &'a dyn Context,
    steps: Vec<(NormalPath, Step)>,
    written: Written,
    bytes: usize,
    /// The bytes that the run may still write.
    most_bytes: usize,
    cached_bytes: u64,
}

/// Stages all of a child's changes to what `survey` showed it, or none.
pub(super) fn stage(
    layer: &mut Layer,
    survey: &Survey,
    overlay: &mut Overlay,
    effects: &Effects,
    context: &dyn Context,
) -> Result<(), Fault> {
    overlay.bound(context.staging_bounds());
    let mut harvest = Harvest {
        layer,
        overlay,
        boundary: &effects.boundary,
        context,
        steps: Vec::new(),
        written: Written::default(),
        bytes: 0,
        most_bytes: effects.left_to_write(context),
        cached_bytes: 0,
    };
    for (path, root) in &survey.roots {
        harvest.folder(path, Some(root), Place::default())?;
    }
    let Harvest { steps, written, bytes, cached_bytes, .. } = harvest;
    let growth = cached_bytes.saturating_sub(std::mem::replace(&mut layer.cached_bytes, cached_bytes));
    effects.spend_written(growth.saturating_add(bytes as u64), context).map_err(Fault::Limit)?;
    context.child_staged(&written).map_err(|outcome| match outcome {
        Outcome::Limit(limit) => Fault::Limit(limit),
        _ => Fault::Refused("its labels could not be stored".to_owned()),
    })?;
    overlay.adopt(steps)?;
    // They are in the layer already, and keep their times, which build tools go by.
    written.files.iter().try_for_each(|path| layer.note(path, overlay.entry(path).map(|entry| entry.time)))
}

/// What is known of a folder from those above it.
#[derive(Clone, Copy, Default)]
struct Place {
    depth: usize,
    /// Whether it hides all that the disk has there.
    is_opaque: bool,
    is_cache: bool,
}

impl Harvest<'_> {
    fn folder(&mut self, path: &NormalPath, old: Option<&Node>, mut place: Place) -> Result<(), Fault> {
        if place.depth > DEEPEST {
            return Err(Fault::Refused(format!("it nested over {DEEPEST} folders")));
        }
        let upper = self.layer.upper(path);
        let mut mark = [0; 1];
        place.is_opaque |= lgetxattr(&upper, OPAQUE, &mut mark[..]).is_ok() && mark == *b"y";
        place.depth += 1;
        let mut present = BTreeSet::new();
        for entry in upper.read_dir()? {
            if let Some(limit) = interruption(self.context) {
                return Err(Fault::Limit(limit));
            }
            let entry = entry?;
            let not_text = |_| Fault::Refused("no rule can judge a name that is not UTF-8".to_owned());
            let name = entry.file_name().into_string().map_err(not_text)?;
            self.entry(&child(path, &name)?, &entry.metadata()?, old.and_then(|old| old.get(&name)), place)?;
            present.insert(name);
        }
        // Removing what only the layer had leaves no mark in it.
        for (name, node) in old.into_iter().flat_map(Node::entries) {
            if (place.is_opaque || node.is_staged) && !present.contains(name) {
                let path = child(path, name)?;
                if !place.is_cache || self.overlay.entry(&path).is_some() {
                    self.remove(&path, node)?;
                }
            }
        }
        Ok(())
    }

    fn entry(
        &mut self,
        path: &NormalPath,
        found: &Metadata,
        old: Option<&Node>,
        mut place: Place,
    ) -> Result<(), Fault> {
        let (upper, kind) = (self.layer.upper(path), found.file_type());
        if kind.is_dir() && found.mode() & 0o700 != 0o700 {
            fs::set_permissions(&upper, Permissions::from_mode(found.mode() | 0o700))?;
        }
        if !kind.is_dir() && self.layer.laid.get(path).is_some_and(|laid| laid.state == State::of(found)) {
            return Ok(());
        }
        if kind.is_dir() && !place.is_cache && self.is_cache(path, &upper, old) {
            self.layer.caches.insert(path.clone());
            place.is_cache = true;
        }
        let old_folder = old.filter(|old| old.status.kind == Kind::Folder);
        // What the script itself has staged in a cache is followed like anything else.
        if place.is_cache && self.overlay.entry(path).is_none() {
            self.cached_bytes += if kind.is_file() { found.size() } else { 0 };
            return if kind.is_dir() { self.folder(path, old_folder, place) } else { Ok(()) };
        }
        if kind.is_file() {
            return self.file(path, &upper, found, old);
        }
        if kind.is_dir() && old_folder.is_some() {
            return self.folder(path, old_folder, place);
        }
        if let Some(old) = old {
            self.remove(path, old)?;
        }
        if kind.is_dir() {
            self.add(path, Step::MakeFolder, None)?;
            self.folder(path, None, place)?;
        } else if kind.is_symlink() {
            let target = upper.read_link()?.into_os_string().into_string().map_err(|_| Errno::ILSEQ)?;
            self.add(path, Step::Link { target }, None)?;
        } else if !kind.is_char_device() {
            // A socket or a FIFO is of no use once its process has gone. The device is overlayfs's mark of a removal.
            fs::remove_file(&upper)?;
        }
        Ok(())
    }

    /// A tag that a child adds to one of the project's own folders doesn't make that a cache.
    fn is_cache(&self, path: &NormalPath, upper: &Path, old: Option<&Node>) -> bool {
        let is_named = |name: &&str| {
            path.as_str().strip_suffix(name).is_some_and(|above| above.is_empty() || above.ends_with('/'))
        };
        let is_tagged = || match old {
            Some(old) => old.get(CACHE_TAG).is_some(),
            None => upper.join(CACHE_TAG).symlink_metadata().is_ok(),
        };
        self.layer.caches.contains(path) || CACHES.iter().any(is_named) || is_tagged()
    }

    fn file(
        &mut self,
        path: &NormalPath,
        upper: &Path,
        found: &Metadata,
        old: Option<&Node>,
    ) -> Result<(), Fault> {
        let mode = found.mode() & 0o777;
        if mode & 0o400 == 0 {
            fs::set_permissions(upper, Permissions::from_mode(mode | 0o400))?;
        }
        let mut file = File::open(upper)?;
        let old_file = old.filter(|old| old.status.kind == Kind::File);
        // Overlayfs copies a file that is merely opened for writing, or touched.
        if old_file.is_some_and(|old| (old.status.size, old.status.mode) == (found.size(), mode))
            && let Ok(mut before) = self.overlay.open(path)
            && digest(&mut *before, || interruption(self.context))? == digest(&mut file, || None)?
        {
            return Ok(());
        }
        let size = usize::try_from(found.size()).unwrap_or(usize::MAX);
        self.bytes = self.bytes.saturating_add(size);
        if self.bytes > self.most_bytes {
            return Err(Fault::Limit(Limit::Written));
        }
        self.overlay.check_room(self.steps.len(), self.bytes)?;
        let content = read_all(&mut file, size)?;
        if let Some(old) = old.filter(|_| old_file.is_none()) {
            self.remove(path, old)?;
        }
        self.add(path, Step::Write { content, mode: Some(mode), inherited: 0 }, old_file)
    }

    fn remove(&mut self, path: &NormalPath, old: &Node) -> Result<(), Fault> {
        for (name, node) in old.entries() {
            self.remove(&child(path, name)?, node)?;
        }
        self.add(path, Step::Remove, Some(old))
    }

    /// Takes one step, which changes `old` or else makes something new.
    fn add(&mut self, path: &NormalPath, step: Step, old: Option<&Node>) -> Result<(), Fault> {
        self.overlay.check_room(self.steps.len() + 1, self.bytes)?;
        let refused = |reason| Fault::Refused(format!("{:?} is refused: {reason}", path.as_str()));
        if let Some(finding) = self.boundary.scanner.scan_name(path.as_str()) {
            return Err(Fault::Refused(finding.refusal("a file's name")));
        }
        if let Some(reason) = self.objection(path, &step, old) {
            return Err(refused(reason));
        }
        // The staged entry takes what the disk has now as its starting point, so that must be what the child saw.
        if self.overlay.entry(path).is_none() && !self.is_as_surveyed(path, old) {
            lock(&self.boundary.surveyor).distrust();
            return Err(refused("it changed on the disk while the command ran; run that again".to_owned()));
        }
        if !matches!(step, Step::Remove) {
            self.written.names.extend(old.is_none().then(|| path.clone()));
            self.written.files.extend((!matches!(step, Step::MakeFolder)).then(|| path.clone()));
        }
        self.steps.push((path.clone(), step));
        Ok(())
    }

    fn objection(&self, path: &NormalPath, step: &Step, old: Option<&Node>) -> Option<String> {
        let Shared { floor, scanner, .. } = self.boundary;
        let is_allowed = || {
            old.is_none_or(|old| old.access != Access::Hidden)
                && self.context.permits(Capability::FsWrite, path)
        };
        floor.refuses_write(path).or_else(|| match step {
            _ if !is_allowed() => {
                Some("the policy does not let the run write there without asking".to_owned())
            }
            Step::Write { content, .. } => Some(scanner.scan_from(content, 0)?.refusal("its content")),
            Step::Link { target } => floor
                .refuses_link(path)
                .or_else(|| Some(scanner.scan_from(target.as_bytes(), 0)?.refusal("its target"))),
            _ => None,
        })
    }

    fn is_as_surveyed(&self, path: &NormalPath, old: Option<&Node>) -> bool {
        // What follows its own removal has been checked with that.
        let follows_removal = self.steps.last().is_some_and(|(last, _)| last == path);
        match (self.overlay.find(path), old) {
            (Ok(Some(now)), Some(old)) if now.kind == Kind::Folder => old.status.kind == Kind::Folder,
            (Ok(Some(now)), Some(Node { status, .. })) => {
                (now.identity, now.size, now.modified) == (status.identity, status.size, status.modified)
            }
            (Ok(Some(_)), None) => follows_removal,
            _ => old.is_none(),
        }
    }
}
