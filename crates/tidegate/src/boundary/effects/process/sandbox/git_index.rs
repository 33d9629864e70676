//! Telling git that the tracked files which a child can't see are unchanged.
//!
//! Git would otherwise fail on a hidden file, and print a hidden folder's last commit as a deletion.
//! So the child gets a copy of the index with git's own "assume unchanged" flag set on each.

use std::collections::BTreeSet;

use tidegate_capability::NormalPath;

use super::mounts::Mount;
use super::survey::{Access, Node, Survey};
use crate::boundary::effects::files::{Disk, Tree, child, parent, read_all};

const LARGEST: usize = 256 << 20;

/// The lengths of an object's name, under SHA-1 and SHA-256. The index doesn't say which it uses.
const DIGEST_BYTES: [usize; 2] = [20, 32];

/// The places in an entry of its file's time of modification, its size and its object's name.
const MODIFIED: usize = 8;
const SIZE: usize = 36;
const DIGEST: usize = 40;

const ASSUME_UNCHANGED: u16 = 0x8000;
const HAS_MORE_FLAGS: u16 = 0x4000;
const NAME_LENGTH: u16 = 0x0fff;

/// The indexes to show in place of the real ones. One that the child may write stays as it is.
pub(super) fn replacements(mounts: &[Mount<'_>], survey: &Survey, disk: &Disk) -> Vec<(NormalPath, Vec<u8>)> {
    let hidden = mounts.iter().filter(|mount| mount.node.access == Access::Hidden);
    let above: BTreeSet<_> =
        hidden.flat_map(|mount| std::iter::successors(Some(mount.path.clone()), parent)).collect();
    let replacement = |folder: &NormalPath| {
        let top = survey.get(folder)?;
        let index =
            top.get(".git")?.get("index").filter(|index| index.access == Access::Read && !index.is_staged)?;
        let path = child(folder, ".git/index").ok()?;
        let content = read_all(&mut *disk.open(&path).ok()?, LARGEST).ok()?;
        let written = index.status.modified as u32;
        let marked = DIGEST_BYTES.iter().find_map(|&digest| mark(content.clone(), digest, written, top))?;
        marked.map(|marked| (path, marked))
    };
    above.iter().filter_map(replacement).collect()
}

fn is_hidden(top: &Node, path: &[u8]) -> bool {
    let mut node = top;
    for name in String::from_utf8_lossy(path).split('/') {
        let Some(below) = node.get(name) else { break };
        node = below;
    }
    node.access == Access::Hidden
}

/// Fails if `index` can't be read with digests of this length. Gives no index if it lists nothing hidden.
fn mark(mut index: Vec<u8>, digest: usize, written: u32, top: &Node) -> Option<Option<Vec<u8>>> {
    let number = |index: &[u8], at: usize| Some(u32::from_be_bytes(*index.get(at..)?.first_chunk()?));
    let version =
        number(&index, 4).filter(|version| index.starts_with(b"DIRC") && (2..=4).contains(version))?;
    let (mut entry, mut path, mut has_marked) = (12, Vec::new(), false);
    for _ in 0..number(&index, 8)? {
        let flags_at = entry + DIGEST + digest;
        let flags = u16::from_be_bytes(*index.get(flags_at..)?.first_chunk()?);
        let mut at = flags_at + if flags & HAS_MORE_FLAGS == 0 { 2 } else { 4 };
        // Version 4 gives how much of the previous path to drop, and then only the rest.
        let dropped = if version == 4 { varint(&index, &mut at)? } else { path.len() };
        path.truncate(path.len().checked_sub(dropped)?);
        let length = memchr::memchr(0, index.get(at..)?)?;
        path.extend_from_slice(&index[at..at + length]);
        if path.is_empty() || path.len().min(NAME_LENGTH.into()) != usize::from(flags & NAME_LENGTH) {
            return None;
        }
        if is_hidden(top, &path) {
            index[flags_at..flags_at + 2].copy_from_slice(&(flags | ASSUME_UNCHANGED).to_be_bytes());
            has_marked = true;
        }
        // Git doubts a file that is as new as the index. The copy is newer, so a wrong size keeps the doubt.
        if number(&index, entry + MODIFIED)? >= written {
            index[entry + SIZE..entry + DIGEST].fill(0);
        }
        let size = at + length + 1 - entry;
        entry += if version == 4 { size } else { size.next_multiple_of(8) };
    }
    // A checksum of zeros stands for none.
    let checksum = index.len().checked_sub(digest).filter(|&checksum| checksum >= entry)?;
    index[checksum..].fill(0);
    Some(has_marked.then_some(index))
}

fn varint(bytes: &[u8], at: &mut usize) -> Option<usize> {
    let mut value = 0_usize;
    loop {
        let byte = *bytes.get(*at)?;
        *at += 1;
        value |= usize::from(byte & 0x7f);
        if byte & 0x80 == 0 {
            return Some(value);
        }
        value = value.checked_add(1)?.checked_mul(0x80)?;
    }
}
