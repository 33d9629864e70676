//! A workspace that is known by a name, so that its path may differ between machines.

use std::path::{Path, PathBuf};

use crate::store::id_of;

pub(crate) struct NamedWorkspace {
    /// What stands for the workspace's path in the keys of its files' labels.
    pub mark: String,
    /// Where it is on this machine.
    pub path: PathBuf,
}

impl NamedWorkspace {
    pub fn new(name: &str, path: &Path) -> Self {
        Self { mark: format!("@{}", id_of(&["workspace", name])), path: path.to_owned() }
    }

    /// The key by name, for a key by path that is inside the workspace.
    pub fn by_name(&self, key: &str) -> Option<String> {
        rebased(key, self.path.to_string_lossy().trim_end_matches('/'), &self.mark)
    }

    /// The other way round.
    pub fn by_path(&self, key: &str) -> Option<String> {
        rebased(key, &self.mark, self.path.to_string_lossy().trim_end_matches('/'))
    }
}

fn rebased(key: &str, from: &str, to: &str) -> Option<String> {
    let rest = key.strip_prefix(from).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
    Some(format!("{to}{rest}"))
}
