//! Child processes. Each starts in the sandbox or not at all, unless the host has switched it off.

mod child;
mod environment;
mod reach;
#[cfg(target_os = "linux")]
mod sandbox;

use std::io::{self, Write};
use std::os::fd::{AsRawFd, OwnedFd};

use child::{Child, End, Launch};
use environment::Environment;
pub(crate) use reach::Reach;
use rustix::io::Errno;
#[cfg(target_os = "linux")]
pub(super) use sandbox::{Layer, Surveyor};
use tidegate_capability::{Command, Data};
use tidegate_vm::machine::{EffectError, Permit, Retarget};

use super::files::{Fault, Kind, os_error, resolve};
use super::outcome::text_or_bytes;
use super::{Context, Effects, Outcome, credential};
use crate::boundary::settings::SandboxMode;

/// A pipe holds at least this much without a reader.
const LONGEST_CREDENTIAL: usize = 4096;

/// A command with all that it is given.
struct Job<'a> {
    command: &'a Command,
    environment: Environment,
    /// The pipes that hold its credentials.
    descriptors: Vec<OwnedFd>,
    effects: &'a Effects,
    context: &'a dyn Context,
}

pub(super) fn perform(
    command: &Command,
    permit: &Permit,
    effects: &Effects,
    context: &dyn Context,
) -> Outcome {
    run(command, permit, effects, context).unwrap_or_else(|outcome| outcome)
}

fn run(
    command: &Command,
    permit: &Permit,
    effects: &Effects,
    context: &dyn Context,
) -> Result<Outcome, Outcome> {
    let (disk, settings) = (&effects.boundary.disk, &effects.boundary.settings);
    let in_folder = |fault: Fault| fault.into_outcome(command.cwd.as_str());
    let folder = effects.with_tree(|tree| resolve(tree, disk, &command.cwd, true)).map_err(in_folder)?;
    if folder != command.cwd {
        return Ok(Outcome::Retarget(Retarget::Path(folder)));
    }
    if effects.with_tree(|tree| tree.status(&folder)).map_err(in_folder)?.kind != Kind::Folder {
        return Err(in_folder(Errno::NOTDIR.into()));
    }
    let environment =
        environment::build(command, permit, &settings.sandbox, effects.stages_writes(), context)
            .map_err(Outcome::Refused)?;
    let mut job = Job { command, environment, descriptors: Vec::new(), effects, context };
    let mut secrets = Vec::new();
    for (name, credential) in credential::granted(permit, settings).map_err(Outcome::Refused)? {
        if credential.origin.is_some() {
            return Err(Outcome::Refused(format!("the credential {name:?} goes only to its `origin`")));
        }
        let secret = credential.reveal().map_err(Outcome::Refused)?;
        job.hand_over(name, &secret)?;
        secrets.push(secret);
    }
    let end = match settings.sandbox.mode {
        SandboxMode::On => confined(job)?,
        SandboxMode::Off if effects.stages_writes() => {
            let problem = "only the sandbox can show staged writes to a child process, and it is off";
            return Err(Outcome::Refused(problem.to_owned()));
        }
        SandboxMode::Off => unconfined(job)?,
    };
    let shown = |bytes| text_or_bytes(credential::redact(bytes, &secrets));
    Ok(match end {
        End::Exited { code, stdout, stderr } => Outcome::Done(Data::map([
            ("returncode", Data::Int(code.into())),
            ("stdout", shown(stdout)),
            ("stderr", shown(stderr)),
        ])),
        End::TimedOut => Outcome::Failed(EffectError::new("TimeoutError", "the command timed out")),
        End::Limit(limit) => Outcome::Limit(limit),
    })
}

impl Job<'_> {
    /// By pipe, since the environment is inherited by, and visible to, all that the child starts.
    fn hand_over(&mut self, name: &str, secret: &str) -> Result<(), Outcome> {
        if secret.len() > LONGEST_CREDENTIAL {
            return Err(Outcome::Refused(format!(
                "the credential {name:?} is longer than {LONGEST_CREDENTIAL} bytes"
            )));
        }
        let filled =
            io::pipe().and_then(|(reader, mut writer)| writer.write_all(secret.as_bytes()).map(|()| reader));
        let reader = filled.map_err(|error| failed(self.command, &error))?;
        self.environment.insert(environment::descriptor_variable(name), reader.as_raw_fd().to_string());
        self.descriptors.push(reader.into());
        Ok(())
    }
}

#[cfg(target_os = "linux")]
use sandbox::run as confined;

#[cfg(not(target_os = "linux"))]
fn confined(_: Job<'_>) -> Result<End, Outcome> {
    Err(Outcome::Refused(
        "no sandbox, so no child process: the sandbox is bubblewrap, which needs Linux; run the host in a Linux \
         container or virtual machine with the `bubblewrap` package installed"
            .to_owned(),
    ))
}

fn unconfined(job: Job<'_>) -> Result<End, Outcome> {
    let Job { command, environment, descriptors, effects, context } = job;
    let folder = effects.boundary.roots.host_path(&command.cwd).unwrap_or_default();
    let (program, arguments) =
        command.argv.split_first().map_or(("", &[][..]), |(first, rest)| (first, rest));
    let launch = Launch {
        program: program.as_ref(),
        arguments,
        folder: &folder,
        environment: &environment,
        descriptors,
        merge_stderr: command.merge_stderr,
    };
    let reach = Reach::everywhere(&effects.boundary, context);
    context.child_starts(reach.map_err(|fault| fault.into_outcome(command.cwd.as_str()))?)?;
    let end = Child::spawn(launch).and_then(|child| child.finish(command, context));
    context.child_ended(None);
    end.map_err(|error| failed(command, &error))
}

fn failed(command: &Command, error: &io::Error) -> Outcome {
    let program = command.argv.first().map_or("", String::as_str);
    Outcome::Failed(os_error(Errno::from_io_error(error).unwrap_or(Errno::INVAL), program))
}
