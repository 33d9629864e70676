//! The effects of `fs.read`.

use std::io::{Read, SeekFrom};

use sha2::{Digest, Sha256};
use tidegate_capability::{Capability, Data, Limit, NormalPath, hex};

use super::Files;
use super::tree::{Content, Fault, Kind, Status, child};
use crate::boundary::effects::outcome::{Outcome, interruption, text_or_bytes};

impl Files<'_> {
    pub(super) fn read(&self, path: &NormalPath) -> Result<Outcome, Fault> {
        let content = read_all(&mut *self.tree.open(path)?, self.context.max_bytes())?;
        self.tree.note_content(path, &content);
        Ok(Outcome::Done(text_or_bytes(content)))
    }

    pub(super) fn hash(&self, path: &NormalPath) -> Result<Outcome, Fault> {
        Ok(Outcome::value(digest(&mut *self.tree.open(path)?, || interruption(self.context))?))
    }

    pub(super) fn status(&self, path: &NormalPath, follow: bool) -> Result<Option<Status>, Fault> {
        match self.tree.find(path)? {
            Some(status) if follow && status.kind == Kind::Link => Err(Fault::Link),
            found => Ok(found),
        }
    }

    pub(super) fn stat(&self, path: &NormalPath, follow: bool) -> Result<Outcome, Fault> {
        Ok(Outcome::value(self.status(path, follow)?.map_or(Data::Null, |status| {
            Data::map([
                ("path", path.as_str().into()),
                ("kind", status.kind.name().into()),
                ("size", status.size.into()),
                ("mode", u64::from(status.mode).into()),
                ("mtime", Data::Float(status.modified)),
                ("atime", Data::Float(status.accessed)),
                ("ctime", Data::Float(status.changed)),
            ])
        })))
    }

    /// Leaves out what is denied, and links that lead to such a thing.
    pub(super) fn list(&self, folder: &NormalPath, with_kinds: bool) -> Result<Outcome, Fault> {
        let mut entries = self.tree.list(folder)?;
        entries.sort_unstable();
        let mut shown = Vec::with_capacity(entries.len());
        for (name, kind) in entries {
            if let Some(limit) = interruption(self.context) {
                return Err(Fault::Limit(limit));
            }
            let path = child(folder, &name)?;
            if self.is_hidden(&path) {
                continue;
            }
            let Some(target) = (if kind == Kind::Link { self.kind_behind(&path) } else { Some(kind) }) else {
                continue;
            };
            shown.push(if with_kinds {
                Data::List(vec![name.into(), target.name().into(), Data::Bool(kind == Kind::Link)])
            } else {
                name.into()
            });
        }
        Ok(Outcome::value(Data::List(shown)))
    }

    fn is_hidden(&self, path: &NormalPath) -> bool {
        self.boundary.floor.refuses_read(path).is_some() || self.context.denies(Capability::FsRead, path)
    }

    /// What `link` leads to, unless that is hidden. A link that leads nowhere is just a link.
    fn kind_behind(&self, link: &NormalPath) -> Option<Kind> {
        match self.resolve(link, true) {
            Ok(target) if self.is_hidden(&target) => None,
            Ok(target) => Some(self.tree.status(&target).map_or(Kind::Link, |status| status.kind)),
            Err(Fault::Refused(_)) => None,
            Err(_) => Some(Kind::Link),
        }
    }
}

/// A file that is too large is refused before any of it is read.
pub(in crate::boundary::effects) fn read_all(
    content: &mut dyn Content,
    most: usize,
) -> Result<Vec<u8>, Fault> {
    let too_large = || Fault::Limit(Limit::ValueSize);
    let size = usize::try_from(content.seek(SeekFrom::End(0))?)
        .ok()
        .filter(|&size| size <= most)
        .ok_or_else(too_large)?;
    content.rewind()?;
    let mut bytes = Vec::with_capacity(size);
    content.take((most as u64).saturating_add(1)).read_to_end(&mut bytes)?;
    if bytes.len() > most { Err(too_large()) } else { Ok(bytes) }
}

/// SHA-256, in hexadecimal.
pub(in crate::boundary::effects) fn digest(
    content: &mut dyn Read,
    interrupted: impl Fn() -> Option<Limit>,
) -> Result<String, Fault> {
    Ok(hex(&hash::<Sha256>(content, interrupted)?))
}

pub(super) fn hash<D: Digest>(
    content: &mut dyn Read,
    interrupted: impl Fn() -> Option<Limit>,
) -> Result<Vec<u8>, Fault> {
    let (mut hasher, mut block) = (D::new(), vec![0; 1 << 16]);
    loop {
        match content.read(&mut block)? {
            0 => return Ok(hasher.finalize().to_vec()),
            length => hasher.update(&block[..length]),
        }
        if let Some(limit) = interrupted() {
            return Err(Fault::Limit(limit));
        }
    }
}
