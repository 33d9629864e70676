//! Staged writes: an overlay that the run reads back, and that reaches the disk only when applied.

mod apply;
mod bounds;
#[cfg(target_os = "linux")]
mod children;
mod diff;
mod overlay;
mod record;
#[cfg(test)]
mod tests;

pub(crate) use bounds::StagingBounds;
pub(super) use diff::of_write;
pub use diff::{StagedChange, StagedKind};
pub(super) use overlay::Overlay;
use tidegate_capability::Limit;
#[cfg(target_os = "linux")]
pub(super) use {
    overlay::{After, Entry},
    record::Step,
};

/// Why staged work could not be read or applied.
#[derive(Debug, thiserror::Error)]
pub(crate) enum StageError {
    /// The path is no longer as the run found it. Nothing was applied.
    #[error(
        "{0:?} has changed since it was read or staged, so nothing was applied; discard the staged writes, then run the script again"
    )]
    Conflict(String),
    /// The floor or the threat scan refuses a change. Nothing was applied.
    #[error("{path:?} is refused, so nothing was applied: {reason}")]
    Refused {
        /// The path, as the script knew it.
        path: String,
        /// What the floor or the scan said.
        reason: String,
    },
    /// The disk failed. Applying again finishes the work.
    #[error("{path:?}: {reason}")]
    Disk {
        /// The path, as the script knew it.
        path: String,
        /// What the system said.
        reason: String,
    },
    /// The run's time ran out, or it was cancelled.
    #[error("the run was stopped {}", if *.begun { "with only some applied; applying again finishes the work" } else { "before any was applied" })]
    Stopped {
        /// What stopped it.
        limit: Limit,
        /// Whether some paths have been changed.
        begun: bool,
    },
    /// The store failed. Nothing was applied.
    #[error("the files' labels can't be stored, so nothing was applied: {0}")]
    Unlabelled(String),
    /// A record can't be read.
    #[error("the record of staged work is damaged: {0}")]
    Damaged(String),
    /// A record is in a format of this later version.
    #[error("the staged work is in format {0}, which needs a newer Tidegate")]
    Newer(u32),
}
