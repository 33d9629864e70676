//! Telling the hard links that git, uv and pnpm make from a link to any other file outside.
//!
//! A file's place proves nothing, so each kind is checked by its content.

#![expect(clippy::disallowed_methods, reason = "pnpm's store is outside the workspace")]

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{Read, Seek};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use sha2::{Sha256, Sha512};
use tidegate_capability::{NormalPath, hex};

use super::disk::Disk;
use super::reading::{hash, read_all};
use super::tree::{Status, Tree, child, parent};
use crate::threads::lock;

const LARGEST_LIST: usize = 16 << 20;

/// How long a list is taken to be complete, so that a run of misses doesn't read it each time.
const LIST_LIFE: Duration = Duration::from_secs(1);

/// How git's packs, their indexes and its commit graphs begin.
const GIT_SIGNATURES: [&[u8; 4]; 7] = [b"PACK", b"\xfftOc", b"RIDX", b"BITM", b"MTME", b"MIDX", b"CGPH"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::boundary::effects) enum Manager {
    Git,
    Python,
    Pnpm,
}

/// What has been read of package managers' own lists, by their folder.
#[derive(Debug, Default)]
pub(in crate::boundary::effects) struct Packages(Mutex<HashMap<NormalPath, Arc<List>>>);

/// The digests of a Python environment's files, or the place of pnpm's store.
#[derive(Debug)]
struct List {
    items: HashSet<String>,
    read_at: Instant,
    folder_changed: Option<f64>,
}

impl Manager {
    /// Whose folder `path` is in, if anyone's, and that folder.
    pub fn of(path: &NormalPath) -> Option<(Self, NormalPath)> {
        let mut end = 0;
        for name in path.as_str().split_inclusive('/') {
            let above = &path.as_str()[..end];
            end += name.len();
            let manager = match name {
                "objects/" if above.split('/').any(|name| name == ".git") => Self::Git,
                "site-packages/" => Self::Python,
                ".pnpm/" => Self::Pnpm,
                _ => continue,
            };
            return Some((manager, NormalPath::parse(&path.as_str()[..end]).ok()?));
        }
        None
    }
}

impl Packages {
    /// Whether the hard link at `path`, open as `file`, is a package manager's. It leaves `file` at its start.
    pub fn include(&self, disk: &Disk, path: &NormalPath, file: &mut File, status: &Status) -> bool {
        let Some((manager, folder)) = Manager::of(path) else { return false };
        let is_included = match manager {
            Manager::Git => is_git_object(file),
            // Whoever listed this digest knew the content already.
            Manager::Python => hash::<Sha256>(file, || None).is_ok_and(|digest| {
                self.list(disk, &folder, recorded_digests).items.contains(&URL_SAFE_NO_PAD.encode(digest))
            }),
            // A script can rewrite where the store is said to be, and can't put a hard link there.
            Manager::Pnpm => hash::<Sha512>(file, || None).is_ok_and(|digest| {
                let stores = self.list(disk, &folder, pnpm_store);
                stores.items.iter().any(|store| is_in_store(Path::new(store), &hex(&digest), status))
            }),
        };
        file.rewind().is_ok() && is_included
    }

    fn list(
        &self,
        disk: &Disk,
        folder: &NormalPath,
        read: fn(&Disk, &NormalPath) -> HashSet<String>,
    ) -> Arc<List> {
        let folder_changed = disk.status(folder).ok().map(|status| status.changed);
        let is_current =
            |list: &&Arc<List>| list.read_at.elapsed() < LIST_LIFE && list.folder_changed == folder_changed;
        if let Some(list) = lock(&self.0).get(folder).filter(is_current) {
            return Arc::clone(list);
        }
        let list = Arc::new(List { items: read(disk, folder), read_at: Instant::now(), folder_changed });
        let mut lists = lock(&self.0);
        lists.retain(|_, list| list.read_at.elapsed() < LIST_LIFE);
        lists.insert(folder.clone(), Arc::clone(&list));
        list
    }
}

fn is_git_object(file: &mut File) -> bool {
    let mut start = [0; 4];
    let is_zlib = |start: [u8; 4]| start[0] == 0x78 && [0x01, 0x5e, 0x9c, 0xda].contains(&start[1]);
    file.read_exact(&mut start).is_ok() && (is_zlib(start) || GIT_SIGNATURES.contains(&&start))
}

fn is_in_store(store: &Path, digest: &str, status: &Status) -> bool {
    let (folder, name) = digest.split_at(2);
    let found = ["", "-exec"].map(|ending| store.join(format!("files/{folder}/{name}{ending}")).metadata());
    found.iter().flatten().any(|found| (found.dev(), found.ino()) == status.identity)
}

/// Every digest in the `RECORD` files of the packages in `site`.
fn recorded_digests(disk: &Disk, site: &NormalPath) -> HashSet<String> {
    let mut digests = HashSet::new();
    let names = disk.list(site).unwrap_or_default();
    for (name, _) in names.iter().filter(|(name, _)| name.ends_with(".dist-info")) {
        let record = text_of(disk, site, &format!("{name}/RECORD")).unwrap_or_default();
        let fields = record.lines().filter_map(|line| line.rsplit(',').nth(1)?.strip_prefix("sha256="));
        digests.extend(fields.map(|digest| digest.trim_end_matches('=').to_owned()));
    }
    digests
}

/// The file is YAML, or in later releases JSON. Either way the store has a line to itself.
fn pnpm_store(disk: &Disk, folder: &NormalPath) -> HashSet<String> {
    let text =
        parent(folder).and_then(|modules| text_of(disk, &modules, ".modules.yaml")).unwrap_or_default();
    let bare = |text: &str| text.trim_matches([' ', '"', '\'', ',']).to_owned();
    let mut fields = text.lines().filter_map(|line| line.split_once(':'));
    fields.find(|(key, _)| bare(key) == "storeDir").map(|(_, value)| bare(value)).into_iter().collect()
}

fn text_of(disk: &Disk, folder: &NormalPath, name: &str) -> Option<String> {
    let (mut file, _) = disk.open_any(&child(folder, name).ok()?).ok()?;
    String::from_utf8(read_all(&mut file, LARGEST_LIST).ok()?).ok()
}
