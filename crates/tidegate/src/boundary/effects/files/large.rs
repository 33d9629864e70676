//! Reading a file that is too large to be one value.

use std::io::{Read, Seek, SeekFrom};

use tidegate_capability::{Data, Limit, NormalPath};

use super::{Fault, Files, digest};
use crate::boundary::effects::outcome::{Outcome, interruption};

impl Files<'_> {
    /// The digest lets a replay tell that the file is another, even in a part that was not read.
    pub(super) fn read_unless_over(&self, path: &NormalPath, most: usize) -> Result<Outcome, Fault> {
        let mut file = self.tree.open(path)?;
        let size = file.seek(SeekFrom::End(0))?;
        if size <= most as u64 {
            return self.read(path);
        }
        file.rewind()?;
        let is_journalled = self.context.staging_bounds().recorded.is_some();
        let sha256 = (is_journalled || self.tree.notes_read(path))
            .then(|| digest(&mut (&mut file).take(size), || interruption(self.context)))
            .transpose()?;
        if let Some(sha256) = &sha256 {
            self.tree.note_read(path, sha256.clone());
        }
        Ok(Outcome::value(Data::map([("size", size.into()), ("sha256", sha256.into())])))
    }

    pub(super) fn read_piece(&self, path: &NormalPath, start: u64, length: usize) -> Result<Outcome, Fault> {
        if length > self.context.max_bytes() {
            return Err(Fault::Limit(Limit::ValueSize));
        }
        let (mut file, mut piece) = (self.tree.open(path)?, Vec::with_capacity(length));
        file.seek(SeekFrom::Start(start))?;
        file.take(length as u64).read_to_end(&mut piece)?;
        Ok(Outcome::Done(Data::Bytes(piece)))
    }
}
