//! The effects that need no host function: routing them, and the small ones themselves.

mod file_labels;
mod memory;
mod surroundings;

use std::sync::LazyLock;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

pub(crate) use file_labels::{apply_staged, forget_staged, labels_of_file};
#[cfg(feature = "postgres")]
pub(crate) use file_labels::{copy_file_labels, is_about_files};
pub(crate) use surroundings::Surroundings;
use tidegate_capability::{Capability, ClockKind, Data, Limit, Operation, Source, UNTRUSTED};
use tidegate_vm::machine::{EffectError, Outcome, Permit};

use crate::StoreError;
use crate::boundary::effects::{self, Effects};
use crate::run::shared::Shared;

/// The class of the failure that says that the sandbox did not hold. It ends the run.
pub(crate) const BREACH: &str = "SandboxError";

/// Why an effect that uses the store gave up.
enum Halt {
    Store(StoreError),
    Limit(Limit),
}

impl From<StoreError> for Halt {
    fn from(error: StoreError) -> Self {
        Self::Store(error)
    }
}

impl From<Halt> for effects::Outcome {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Store(error) => Self::Refused(error.to_string()),
            Halt::Limit(limit) => Self::Limit(limit),
        }
    }
}

/// The source of the files that a child process writes, and of their names.
pub(crate) fn child_source() -> Source {
    Source::new("a child process", [UNTRUSTED])
}

/// The clock, entropy and one variable: all that needs to know nothing about the run.
pub(crate) fn ambient(shared: &Shared, operation: &Operation) -> Option<Outcome> {
    Some(match operation {
        Operation::Clock(ClockKind::Wall) => Outcome::done(wall().as_nanos() as i64),
        Operation::Clock(ClockKind::Monotonic) => Outcome::done(monotonic().as_nanos() as i64),
        Operation::Entropy { length } => entropy(*length),
        Operation::EnvGet { name } => Outcome::done(shared.environment.get(name)),
        _ => return None,
    })
}

/// Any other effect but a host function's.
pub(crate) fn perform(permit: Permit, effects: &Effects, surroundings: &Surroundings) -> Outcome {
    let outcome = match permit.operation().subject().0 {
        Capability::MemoryRead | Capability::MemoryWrite => memory::perform(permit, surroundings),
        Capability::FsRead | Capability::FsWrite => file_labels::perform(permit, effects, surroundings),
        Capability::Network | Capability::Subprocess => Ok(cross_boundary(permit, effects, surroundings)),
        Capability::Env => {
            let mut names = surroundings.shared.environment.names();
            names.retain(|name| surroundings.allows("env_get", &Operation::EnvGet { name: name.clone() }));
            Ok(Outcome::done(Data::list(names)))
        }
        // A resumed run knows the tools that it began with, and this runtime may lack one.
        capability => {
            let (noun, name) = (capability.noun(), permit.operation().subject().1.as_str());
            Ok(Outcome::Failed(EffectError::new(
                "ToolError",
                format!("the host no longer has the {noun} {name}"),
            )))
        }
    };
    outcome.unwrap_or_else(|halt| for_script(halt.into()))
}

fn cross_boundary(permit: Permit, effects: &Effects, surroundings: &Surroundings) -> Outcome {
    // The effect may have waited for a thread or a lock since its intent was recorded.
    for_script(match surroundings.fence.confirm(&*surroundings.shared.archive.store) {
        Ok(()) => effects.perform(permit, surroundings),
        Err(error) => Halt::Store(error).into(),
    })
}

fn for_script(outcome: effects::Outcome) -> Outcome {
    match outcome {
        effects::Outcome::Done(value) => Outcome::done(value),
        effects::Outcome::Failed(error) => Outcome::Failed(error),
        effects::Outcome::Refused(reason) => Outcome::Refused(reason),
        effects::Outcome::Retarget(target) => Outcome::Retarget(target),
        effects::Outcome::Limit(limit) => Outcome::Limit(limit),
        effects::Outcome::Breach(message) => Outcome::Failed(EffectError::new(BREACH, message)),
    }
}

fn wall() -> Duration {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default()
}

/// It starts from the wall clock, so that it goes on rising when another process resumes the run.
fn monotonic() -> Duration {
    /// Taken off so that a float still tells nanoseconds apart, nearly.
    const OFFSET: Duration = Duration::from_secs(1_700_000_000);
    static ORIGIN: LazyLock<(Duration, Instant)> =
        LazyLock::new(|| (wall().saturating_sub(OFFSET), Instant::now()));
    ORIGIN.0 + ORIGIN.1.elapsed()
}

fn entropy(length: usize) -> Outcome {
    let mut bytes = vec![0; length];
    match getrandom::fill(&mut bytes) {
        Ok(()) => Outcome::done(bytes),
        Err(error) => Outcome::Failed(EffectError::new("OSError", error.to_string())),
    }
}
