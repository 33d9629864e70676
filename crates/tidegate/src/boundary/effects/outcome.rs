//! What an effect needs from its run, and what it gives back.

use std::time::Duration;

use tidegate_capability::{Capability, Data, Limit, NormalPath};
use tidegate_vm::machine::{EffectError, Retarget};

use super::{Reach, StagingBounds};

/// The run on whose behalf an effect is performed.
pub(crate) trait Context {
    /// Whether the floor and the policy would allow this, without asking anyone. Nothing is recorded.
    fn permits(&self, capability: Capability, path: &NormalPath) -> bool;

    /// Whether they would refuse it outright.
    fn denies(&self, capability: Capability, path: &NormalPath) -> bool;

    /// Whether reading the file would give data labelled `secret`, by a rule or by what was written to it.
    fn holds_secret(&self, path: &NormalPath) -> bool;

    /// [`holds_secret`](Self::holds_secret) for many files below `root`, as the disk has them.
    fn secrets_on_disk(&self, root: &NormalPath) -> PathTest<'_>;

    /// While this stays the same, so does all that is said above of a file that doesn't change. There is
    /// none if that can't be known, as of a policy in code.
    fn rules_version(&self) -> Option<String>;

    /// Whether the request holds a secret.
    fn carries_secret(&self) -> bool;

    /// The host's environment variable.
    fn variable(&self, name: &str) -> Option<String>;
    /// The time left to the run.
    fn remaining(&self) -> Duration;

    fn cancelled(&self) -> bool;

    /// The largest result that the script could take.
    fn max_bytes(&self) -> usize;

    /// The bytes that the whole run may write to files.
    fn max_written(&self) -> usize;

    /// What staged writes may take.
    fn staging_bounds(&self) -> StagingBounds;

    /// A child process that can write here is about to start. It must not, if this fails.
    fn child_starts(&self, reach: Reach) -> Result<(), Outcome>;

    /// The child has ended, and this is what it wrote, if that is known.
    fn child_ended(&self, written: Option<Written>);

    /// What a child wrote is about to be staged. It must not be, if this fails.
    fn child_staged(&self, written: &Written) -> Result<(), Outcome>;
}

pub(crate) type PathTest<'a> = Box<dyn Fn(&NormalPath) -> bool + 'a>;

/// What a child process has written, and so holds what the child was given.
#[derive(Default)]
pub(crate) struct Written {
    /// The files that are new or changed.
    pub files: Vec<NormalPath>,
    /// The files and folders whose names it chose.
    pub names: Vec<NormalPath>,
}

/// What came of a file, network or process effect.
#[derive(Debug)]
pub(crate) enum Outcome {
    Done(Data),
    Failed(EffectError),
    /// A denial that only the effect could see, such as of a hard link.
    Refused(String),
    Retarget(Retarget),
    Limit(Limit),
    /// A child process did what the sandbox could not prevent. The run must fail.
    Breach(String),
}

impl Outcome {
    pub(super) fn value(value: impl Into<Data>) -> Self {
        Self::Done(value.into())
    }
}

pub(super) fn text_or_bytes(bytes: Vec<u8>) -> Data {
    String::from_utf8(bytes).map_or_else(|error| Data::Bytes(error.into_bytes()), Data::Text)
}

/// Why a long effect should give up, if it should.
pub(super) fn interruption(context: &dyn Context) -> Option<Limit> {
    if context.remaining().is_zero() {
        Some(Limit::Time)
    } else {
        context.cancelled().then_some(Limit::Cancelled)
    }
}
