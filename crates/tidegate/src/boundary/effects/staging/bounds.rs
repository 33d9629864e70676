//! What staged writes may take of the host's memory and time.

use tidegate_capability::Limit;

use crate::Cancellation;
use crate::boundary::effects::files::Fault;

/// The run's limits, as they apply to its overlay.
#[derive(Debug)]
pub(crate) struct StagingBounds {
    /// The bytes that appends and renames may copy from files, in the whole run.
    pub copied: usize,
    /// The bytes that the overlay may hold at once.
    pub held: usize,
    /// The bytes that one effect may add to the journal. There is none if no journal is kept.
    pub recorded: Option<usize>,
    pub signal: Cancellation,
}

impl Default for StagingBounds {
    fn default() -> Self {
        Self {
            copied: usize::MAX,
            held: usize::MAX,
            recorded: Some(usize::MAX),
            signal: Cancellation::default(),
        }
    }
}

impl StagingBounds {
    /// The bytes that the next effect may add to an overlay that holds `held`. A record is in base64.
    pub(super) fn room(&self, held: usize) -> usize {
        self.held.saturating_sub(held).min(self.recorded.map_or(usize::MAX, |bytes| bytes / 4 * 3))
    }
}

pub(super) fn check_time(signal: &Cancellation) -> Result<(), Fault> {
    signal.limit().map_or(Ok(()), |limit: Limit| Err(Fault::Limit(limit)))
}
