//! Files, the network and child processes: the effects that touch the host's system.
//!
//! [`Effects::perform`] and [`Effects::reading`] are the only ways in, and each takes a [`Permit`] by value.

mod credential;
mod files;
#[cfg(feature = "network")]
pub(crate) mod network;
mod outcome;
mod pending;
mod process;

mod staging;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, MutexGuard};

use files::{Disk, Files, Tree};
pub(crate) use outcome::{Context, Outcome, PathTest, Written};
pub(crate) use pending::Staging;
pub(crate) use process::Reach;

use staging::Overlay;
pub(crate) use staging::{StageError, StagingBounds};
pub use staging::{StagedChange, StagedKind};
use tidegate_capability::{Capability, Floor, NormalPath, Operation};
use tidegate_vm::machine::Permit;

use crate::Cancellation;
use crate::boundary::floor::{BuiltInFloor, Role};
use crate::boundary::roots::{Roots, real_path};
use crate::boundary::scan::Scanner;
use crate::boundary::settings::{BoundarySettings, Writes};
use crate::threads::lock;

/// The layers beneath a runtime's policy. Cloning is cheap.
#[derive(Clone, Debug)]
pub(crate) struct Boundary(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    settings: BoundarySettings,
    roots: Arc<Roots>,
    disk: Disk,
    /// The real paths of the state folder and the host's hidden files.
    hidden: Vec<PathBuf>,
    floor: Arc<BuiltInFloor>,
    scanner: Arc<Scanner>,
    #[cfg(target_os = "linux")]
    surveyor: std::sync::Mutex<process::Surveyor>,
}

/// Why a boundary could not be set up as asked.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct BoundaryError(String);

/// One run's use of the boundary.
#[derive(Debug)]
pub(crate) struct Effects {
    boundary: Arc<Shared>,
    written: AtomicUsize,
    /// Present if writes are staged.
    staging: Option<Arc<Staging>>,
    /// The id of the review that they join, if any.
    review: Option<String>,
}

impl Boundary {
    /// Opens the workspace and the mounts. Scripts can never write `policy_files`, nor touch what is
    /// `private` or `state`.
    pub fn open(
        workspace: Option<&Path>,
        settings: &BoundarySettings,
        policy_files: &[PathBuf],
        private: &[PathBuf],
        state: Option<&Path>,
    ) -> Result<Self, BoundaryError> {
        settings.validate().map_err(|error| BoundaryError(error.to_string()))?;
        let roots = Arc::new(Roots::open(workspace, &settings.mounts).map_err(BoundaryError)?);
        let disk = Disk::new(roots.clone(), settings.fs.hard_links);

        let mut floor = BuiltInFloor::new(roots.clone(), &settings.floor).map_err(BoundaryError)?;
        let host_files = private.iter().map(|path| (path.as_path(), Role::Private));
        let host_files = host_files.chain(policy_files.iter().map(|path| (path.as_path(), Role::PolicyFile)));
        for (path, role) in state.map(|path| (path, Role::State)).into_iter().chain(host_files) {
            for spelling in roots.spellings(path) {
                floor.reserve(&spelling, role);
            }
        }
        for root in roots.iter().filter(|root| root.writable) {
            for name in floor.defaults().to_vec() {
                if let Ok(path) = root.at.join(name)
                    && let Ok(real) = files::resolve(&disk, &disk, &path, true)
                    && real != path
                {
                    floor.reserve(&real, Role::Behind(name));
                }
            }
        }
        let (floor, scanner) = (Arc::new(floor), Arc::new(Scanner::new(&settings.scan)));
        let hidden = private.iter().map(PathBuf::as_path).chain(state).map(real_path).collect();
        Ok(Self(Arc::new(Shared {
            hidden,
            settings: settings.clone(),
            roots,
            disk,
            floor,
            scanner,
            #[cfg(target_os = "linux")]
            surveyor: Default::default(),
        })))
    }

    /// To be asked before the policy, about every request.
    pub fn floor(&self) -> Arc<dyn Floor> {
        self.0.floor.clone()
    }

    /// To be asked last, about every mutating request.
    pub fn scan(&self) -> Arc<dyn Floor> {
        self.0.scanner.clone()
    }

    /// The protections that the settings switch off, for warnings and reports.
    pub fn weakened(&self) -> Vec<String> {
        self.0.settings.weakened()
    }

    /// Where the script's `path` is on the host.
    pub fn host_path(&self, path: &str) -> Option<PathBuf> {
        self.0.roots.host_path(&NormalPath::parse(path).ok()?)
    }

    /// Every path by which a script could reach the host's `path`.
    pub fn spellings(&self, path: &Path) -> Vec<NormalPath> {
        self.0.roots.spellings(path)
    }

    /// The workspace's canonical path.
    pub fn workspace(&self) -> Option<&Path> {
        self.0.roots.locate(&NormalPath::workspace()).ok().map(|(root, _)| root.host.as_path())
    }

    pub fn reviews_writes(&self) -> bool {
        self.0.settings.fs.writes == Writes::Reviewed
    }

    pub fn begin(&self) -> Effects {
        self.effects((self.0.settings.fs.writes != Writes::Direct).then(|| self.staging()))
    }

    /// Continues from the records that [`Effects::take_staged`] gave, in order.
    pub fn resume(&self, records: &[String]) -> Result<Effects, StageError> {
        if records.is_empty() {
            return Ok(self.begin());
        }
        let staging = self.staging();
        staging.restore(records)?;
        Ok(self.effects(Some(staging)))
    }

    /// For a run that adds to what earlier ones have staged for the review with this id.
    pub fn under_review(&self, staging: Arc<Staging>, review: &str) -> Effects {
        staging.hand_over(&self.0.disk);
        Effects { review: Some(review.to_owned()), ..self.effects(Some(staging)) }
    }

    /// Nothing staged yet.
    pub fn staging(&self) -> Arc<Staging> {
        Arc::new(Staging::new(self.0.disk.clone()))
    }

    fn effects(&self, staging: Option<Arc<Staging>>) -> Effects {
        Effects { boundary: self.0.clone(), written: AtomicUsize::new(0), staging, review: None }
    }
}

/// Leave to read one path, which may have to be done again if it changes meanwhile.
pub(crate) struct Reading<'a> {
    effects: &'a Effects,
    permit: Permit,
}

impl Reading<'_> {
    pub fn attempt(&self, context: &dyn Context) -> Outcome {
        match self.permit.operation().subject().0 {
            Capability::FsRead => self.effects.carry_out(&self.permit, context),
            _ => Outcome::Refused("only a read can be repeated".to_owned()),
        }
    }
}

impl Effects {
    /// Performs a file, network or process operation, and blocks until it is done.
    pub fn perform(&self, permit: Permit, context: &dyn Context) -> Outcome {
        self.carry_out(&permit, context)
    }

    pub fn reading(&self, permit: Permit) -> Reading<'_> {
        Reading { effects: self, permit }
    }

    fn carry_out(&self, permit: &Permit, context: &dyn Context) -> Outcome {
        let (boundary, written) = (&*self.boundary, &self.written);
        match (permit.operation(), self.staged()) {
            #[cfg(feature = "network")]
            (Operation::Http(request), overlay) => {
                drop(overlay);
                network::perform(request, permit, &boundary.settings, context)
            }
            #[cfg(not(feature = "network"))]
            (Operation::Http(_), _) => {
                Outcome::Refused("this host was built without the `network` feature".to_owned())
            }
            (Operation::Subprocess(command), overlay) => {
                drop(overlay);
                process::perform(command, permit, self, context)
            }
            (operation, Some(mut overlay)) => {
                overlay.bound(context.staging_bounds());
                Files { tree: &mut *overlay, boundary, written, context }.perform(operation)
            }
            (operation, None) => {
                Files { tree: &mut boundary.disk.clone(), boundary, written, context }.perform(operation)
            }
        }
    }

    /// A run that began by staging its writes goes on doing so, whatever the settings now say.
    pub fn stages_writes(&self) -> bool {
        self.staging.is_some()
    }

    pub fn review(&self) -> Option<&str> {
        self.review.as_deref()
    }

    pub fn written(&self) -> usize {
        self.written.load(Ordering::Relaxed)
    }

    /// Counts bytes that the run wrote before it was resumed.
    pub fn count_written(&self, bytes: usize) {
        self.written.fetch_add(bytes, Ordering::Relaxed);
    }

    fn staged(&self) -> Option<MutexGuard<'_, Overlay>> {
        self.staging.as_ref().map(|staging| lock(&staging.overlay))
    }

    /// Looks at the files as the run sees them.
    fn with_tree<T>(&self, look: impl FnOnce(&dyn Tree) -> T) -> T {
        match self.staged() {
            Some(overlay) => look(&*overlay),
            None => look(&self.boundary.disk),
        }
    }

    #[cfg(target_os = "linux")]
    fn left_to_write(&self, context: &dyn Context) -> usize {
        context.max_written().saturating_sub(self.written())
    }

    /// Counts what a child process has written.
    #[cfg(target_os = "linux")]
    fn spend_written(&self, bytes: u64, context: &dyn Context) -> Result<(), tidegate_capability::Limit> {
        let (bytes, left) = (usize::try_from(bytes).unwrap_or(usize::MAX), self.left_to_write(context));
        self.count_written(bytes.min(left));
        if bytes > left { Err(tidegate_capability::Limit::Written) } else { Ok(()) }
    }

    /// The records of what was staged since the last call, to be stored with the run.
    pub fn take_staged(&self) -> Vec<String> {
        self.staged().map(|mut overlay| overlay.take_records()).unwrap_or_default()
    }

    /// The paths that applying would change.
    pub fn staged_paths(&self) -> Vec<String> {
        self.staged().map(|overlay| overlay.paths()).unwrap_or_default()
    }

    /// Those of them that the disk doesn't already have as they were staged.
    pub fn unapplied_paths(&self) -> Vec<String> {
        self.staged().map(|overlay| overlay.unapplied_paths()).unwrap_or_default()
    }

    /// Notes a read that the run made before it was resumed.
    pub fn recall_read(&self, path: &NormalPath, content: &[u8]) {
        self.with_tree(|tree| tree.note_content(path, content));
    }

    /// Whether the policy refuses a write to one of the files that applying would change.
    pub fn stages_denied_file(&self, context: &dyn Context) -> bool {
        self.staged().is_some_and(|overlay| {
            overlay.changed_files().any(|path| context.denies(Capability::FsWrite, path))
        })
    }

    pub fn diff(&self, context: &dyn Context) -> Result<Vec<StagedChange>, StageError> {
        self.staged().map_or(Ok(Vec::new()), |overlay| overlay.diff(context))
    }

    /// For a person who is asked about it: what replacing a file with `text` would change.
    pub fn diff_of_write(&self, path: &NormalPath, text: &str, context: &dyn Context) -> Option<String> {
        let overlay = self.staged();
        let tree: &dyn Tree = overlay.as_deref().map_or(&self.boundary.disk, |overlay| overlay);
        self.boundary
            .floor
            .refuses_read(path)
            .is_none()
            .then(|| staging::of_write(tree, path, text, context))?
    }

    /// Puts the staged work on the disk, and gives the paths that it changes. Once it has begun, `signal`
    /// stops it only if the work `is_kept` somewhere, so that another apply can finish it.
    pub fn apply(&self, signal: &Cancellation, is_kept: bool) -> Result<Vec<String>, StageError> {
        self.staged().map_or(Ok(Vec::new()), |mut overlay| overlay.apply(&self.boundary, signal, is_kept))
    }
}
