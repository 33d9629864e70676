//! What a child may do with one path.

use tidegate_capability::{Capability, NormalPath, holds_private_key, is_secret_file};

use super::Node;
use crate::boundary::effects::files::{Content, Kind, Manager, Status, Tree, parent, read_all};
use crate::boundary::effects::{Context, PathTest, Shared};
use crate::boundary::settings::HardLinks;

/// Stands for any name that a child might create in a folder.
const ANY_NAME: &str = "tidegate-any-name";

/// Small files with these endings, or with none, are read to see whether they are private keys.
const KEY_ENDINGS: &[&str] = &["pem", "p8", "asc", "json", "txt"];
const LARGEST_KEY: usize = 16 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::boundary::effects::process) enum Access {
    Hidden,
    Read,
    Write,
}

pub(in crate::boundary::effects::process) struct Judge<'a> {
    pub boundary: &'a Shared,
    pub context: &'a dyn Context,
    /// The staged writes, if those are what is judged, and not the disk.
    staged: Option<&'a dyn Tree>,
    holds_secret: PathTest<'a>,
}

pub(in crate::boundary::effects::process) fn may_write(
    path: &NormalPath,
    boundary: &Shared,
    context: &dyn Context,
) -> bool {
    boundary.floor.refuses_write(path).is_none() && context.permits(Capability::FsWrite, path)
}

impl<'a> Judge<'a> {
    pub fn of_disk(root: &NormalPath, boundary: &'a Shared, context: &'a dyn Context) -> Self {
        Self { boundary, context, staged: None, holds_secret: context.secrets_on_disk(root) }
    }

    pub fn of_staged(staged: &'a dyn Tree, boundary: &'a Shared, context: &'a dyn Context) -> Self {
        Self {
            boundary,
            context,
            staged: Some(staged),
            holds_secret: Box::new(|path| context.holds_secret(path)),
        }
    }

    /// Its content is not read again if it is the `same` as at an earlier look.
    pub fn node(&self, path: &NormalPath, status: Status, same: Option<&Node>) -> Node {
        let (is_key, is_package) = same.map_or((None, false), |same| (same.is_key, same.is_package));
        let mut node =
            Node { status, access: Access::Hidden, is_key, is_package, is_staged: false, below: None };
        node.access = self.access(path, &mut node);
        if node.access != Access::Hidden && node.is_shared() {
            node.is_package = self.is_package(path);
        }
        node
    }

    /// A mount can't allow writing without reading, so a file that may only be written is hidden.
    fn access(&self, path: &NormalPath, node: &mut Node) -> Access {
        let Self { boundary, context, .. } = *self;
        let readable =
            || boundary.floor.refuses_read(path).is_none() && context.permits(Capability::FsRead, path);
        let takes_any_name = || path.join(ANY_NAME).is_ok_and(|new| may_write(&new, boundary, context));
        match node.status.kind {
            Kind::Folder if takes_any_name() && !self.is_closed(path) => Access::Write,
            Kind::Folder if readable() => Access::Read,
            // A socket would reach out of the sandbox whatever the mount's flags.
            Kind::Folder | Kind::Other => Access::Hidden,
            _ if !readable() || is_secret_file(path.as_str()) || (self.holds_secret)(path) => Access::Hidden,
            _ if *node.is_key.get_or_insert_with(|| self.is_key(path, &node.status)) => Access::Hidden,
            _ if may_write(path, boundary, context) => Access::Write,
            _ => Access::Read,
        }
    }

    /// A folder that the policy keeps from view, in a place that is otherwise readable. Leave to write
    /// there must not show its names.
    fn is_closed(&self, folder: &NormalPath) -> bool {
        self.context.denies(Capability::FsRead, folder)
            && parent(folder).is_some_and(|above| self.context.permits(Capability::FsRead, &above))
    }

    fn is_key(&self, path: &NormalPath, status: &Status) -> bool {
        let name = path.segments().next_back().unwrap_or_default();
        let could_be = status.size <= LARGEST_KEY as u64
            && name.rsplit_once('.').is_none_or(|(_, ending)| KEY_ENDINGS.contains(&ending))
            && !path.as_str().contains(".git/objects/");
        let open = || match self.staged {
            Some(staged) => staged.open(path),
            None => self.boundary.disk.open_any(path).map(|(file, _)| Box::new(file) as Box<dyn Content>),
        };
        could_be
            && open()
                .and_then(|mut file| read_all(&mut *file, LARGEST_KEY))
                .is_ok_and(|content| holds_private_key(&content))
    }

    /// Where every hard link may be read, one in a package manager's folder needs no check.
    fn is_package(&self, path: &NormalPath) -> bool {
        Manager::of(path).is_some()
            && (self.boundary.settings.fs.hard_links == HardLinks::Read
                || self.boundary.disk.open(path).is_ok())
    }
}
