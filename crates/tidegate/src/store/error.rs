//! The host's mistakes and mishaps. What a script does wrong is in its [`Report`](crate::Report).

use crate::StoreError;

/// Why a runtime could not be built, or a stored run could not be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting can't be used.
    #[error("{0}")]
    Configuration(String),
    /// The store failed.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The tenant has no run with this id.
    #[error("there is no run {0:?}")]
    UnknownRun(String),
    /// The run has ended, is being driven by somebody else, or waits on another question.
    #[error("run {run} is not waiting for this answer: {why}")]
    #[non_exhaustive]
    NotWaiting {
        /// The run's id.
        run: String,
        /// What it is doing instead.
        why: String,
    },
    /// The journal doesn't match its hash chain.
    #[error(
        "the journal of run {run} has been edited, or was written under another key ({place} fails its check)"
    )]
    #[non_exhaustive]
    Tampered {
        /// The run's id.
        run: String,
        /// The first part that doesn't match.
        place: String,
    },
    /// Run again, the script did not do what its journal says. Nothing was changed.
    #[error("run {run} can't be replayed: {why}")]
    #[non_exhaustive]
    Diverged {
        /// The run's id.
        run: String,
        /// What differed.
        why: String,
    },
    /// Another process kept the session or the run for longer than the time limit.
    #[error("{0}")]
    Busy(String),
    /// The key was first used for another script, other inputs or another session.
    #[error("{0}")]
    KeyConflict(String),
    /// The caller cancelled before anything was done.
    #[error("it was cancelled before it began")]
    Cancelled,
    /// A run's value doesn't fit the type that was asked for.
    #[error("{0}")]
    Conversion(String),
    /// Staged writes could not be read or applied.
    #[error("{0}")]
    Staging(String),
    /// A fault in Tidegate itself, or a thread that could not be started.
    #[error("internal error: {0}")]
    Internal(String),
}
