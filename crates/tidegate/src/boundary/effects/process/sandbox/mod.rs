//! The sandbox: bubblewrap, laid out from the run's own file grants.

#![expect(clippy::disallowed_methods, reason = "bubblewrap is looked up among the host's programs")]

mod audit;
mod causes;
mod direct;
mod git_index;
mod layout;
mod mounts;
mod seccomp;
mod staged;
mod survey;

use std::io::{self, BufRead, BufReader, PipeReader, Read, Write};
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::time::Duration;

use causes::{Host, Sight};
use layout::{Options, in_memory};
use mounts::{Mount, inside};
use rustix::event::{PollFd, PollFlags};

use rustix::io::Errno;
use rustix::process::{
    Pid, PidfdFlags, Resource, Rlimit, Signal, getrlimit, pidfd_open, pidfd_send_signal, prlimit,
};
pub(in crate::boundary::effects) use staged::Layer;
pub(in crate::boundary::effects) use survey::Surveyor;
use survey::{HiddenLinks, Survey};
use tidegate_capability::Command;
use tidegate_vm::machine::EffectError;

use super::Job;
use super::child::{Child, End, Launch, wait};
use super::environment::Environment;
use crate::boundary::effects::files::{Fault, os_error};
use crate::boundary::effects::{Effects, Outcome, Shared};

const ISOLATION: &[&str] = &[
    "--unshare-all",
    "--unshare-user",
    "--disable-userns",
    "--new-session",
    "--die-with-parent",
    "--cap-drop",
    "ALL",
    "--clearenv",
    "--hostname",
    "sandbox",
];

/// How long bubblewrap may take to start, and the kernel to end a sandbox's processes.
const PATIENCE: Duration = Duration::from_secs(10);

/// The sandbox's first process. When it dies, the kernel kills all the others.
struct Init(OwnedFd);

/// A sandbox that is ready to start.
struct Sandbox<'a> {
    bubblewrap: &'a Path,
    survey: &'a Survey,
    hidden: &'a HiddenLinks,
    mounts: &'a [Mount<'a>],
    /// Present if writes are staged.
    layer: Option<&'a Layer>,
}

pub(super) fn run(job: Job<'_>) -> Result<End, Outcome> {
    let bubblewrap = find_bubblewrap(&job.effects.boundary).ok_or_else(|| {
        unavailable("`bwrap` is not on the host's PATH. Install bubblewrap, as with `apt install bubblewrap`")
    })?;
    match &job.effects.staging {
        Some(staging) => staged::run(&bubblewrap, staging, job),
        None => direct::run(&bubblewrap, job),
    }
}

impl Sandbox<'_> {
    fn run(&self, job: Job<'_>) -> Result<End, Outcome> {
        let (command, effects, boundary) = (job.command, job.effects, &*job.effects.boundary);
        let mut options = Options::default();
        options.add(ISOLATION);
        let mut first_arguments = Vec::new();
        if let Some(layer) = self.layer.filter(|_| self.mounts.iter().any(Layer::serves)) {
            first_arguments =
                staged::mounting(layer, self.mounts, &mut options, boundary).map_err(unplanned)?;
            first_arguments.push(self.bubblewrap.to_string_lossy().into_owned());
        }
        options.add_system(self.survey, boundary).map_err(|error| unplanned(error.into()))?;
        options.add_roots(self.mounts, self.survey, self.layer, boundary).map_err(unplanned)?;
        let (mut end, status) =
            supervise(self.bubblewrap, first_arguments, options, job).map_err(unavailable)?;
        if let End::Exited { code, stdout, stderr } = &mut end {
            let said = if command.merge_stderr { stdout } else { stderr };
            // Bubblewrap reports an exit code only for a command that it started.
            if !status.contains("exit-code") {
                return Err(self.not_started(command, String::from_utf8_lossy(said).trim(), effects));
            }
            if *code != 0
                && let Some(cause) = self.hidden.explain_failure(&String::from_utf8_lossy(said))
            {
                said.extend(format!("tidegate: {cause}\n").bytes());
            }
        }
        Ok(end)
    }

    fn not_started(&self, command: &Command, complaint: &str, effects: &Effects) -> Outcome {
        if !complaint.starts_with("bwrap: execvp") {
            return match Host::detect().cause(complaint) {
                Some(cause) => unavailable(format!("{cause}. The complaint was: {complaint}")),
                None => unavailable(complaint),
            };
        }
        let errno = if complaint.contains("Permission denied") { Errno::ACCESS } else { Errno::NOENT };
        let error = os_error(errno, command.argv.first().map_or("", String::as_str));
        let sight = Sight { survey: self.survey, hidden: self.hidden, boundary: &effects.boundary };
        Outcome::Failed(match effects.with_tree(|tree| sight.why_not_started(command, tree)) {
            Some(cause) => EffectError { message: format!("{} ({cause})", error.message), ..error },
            None => error,
        })
    }
}

fn unplanned(fault: Fault) -> Outcome {
    match fault {
        Fault::Limit(limit) => Outcome::Limit(limit),
        other => Outcome::Refused(format!("the sandbox can't be laid out: {other}")),
    }
}

/// A `bwrap` that a script could have written is passed over.
fn find_bubblewrap(boundary: &Shared) -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
    let is_beyond_scripts = |program: &PathBuf| boundary.roots.spellings(program).is_empty();
    let candidates =
        std::env::split_paths(&path).filter(|folder| folder.is_absolute()).map(|folder| folder.join("bwrap"));
    candidates.filter(|program| program.is_file()).find(is_beyond_scripts)
}

fn unavailable(why: impl std::fmt::Display) -> Outcome {
    Outcome::Refused(format!("no bubblewrap sandbox, so no child process: {why}"))
}

/// Runs the command to its end, and gives what bubblewrap reported. None of its processes is then left.
fn supervise(
    bubblewrap: &Path,
    mut arguments: Vec<String>,
    mut options: Options,
    job: Job<'_>,
) -> io::Result<(End, String)> {
    let Job { command, environment, descriptors, effects, context } = job;
    let ((status, report), (hold, mut release)) = (io::pipe()?, io::pipe()?);
    let filter = in_memory(&seccomp::program().map_err(io::Error::other)?)?;
    let [report, hold, filter] =
        [OwnedFd::from(report), hold.into(), filter].map(|descriptor| options.pass(descriptor));
    options.add(["--json-status-fd", &report, "--block-fd", &hold, "--seccomp", &filter]);
    options.add(["--chdir", &inside(&command.cwd)]);
    for (name, value) in &environment {
        options.add(["--setenv", name, value]);
    }
    // Not on the command line, where any user of the host could read the variables.
    let words = in_memory(&options.words)?;
    arguments.extend(["--args".to_owned(), options.pass(words), "--".to_owned()]);
    arguments.extend(command.argv.iter().cloned());
    options.descriptors.extend(descriptors);
    let child = Child::spawn(Launch {
        program: bubblewrap.as_ref(),
        arguments: &arguments,
        folder: Path::new("/"),
        environment: &Environment::new(),
        descriptors: options.descriptors,
        merge_stderr: command.merge_stderr,
    })?;

    let mut status = BufReader::new(status);
    let init = Init::hold(&mut status, &effects.boundary, context.max_written())?;
    // If bubblewrap has already given up, its own message follows.
    let _ = release.write_all(b"go");
    let end = child.finish(command, context)?;
    drop(init);
    let mut rest = String::new();
    if matches!(end, End::Exited { .. }) {
        status.read_to_string(&mut rest)?;
    }
    Ok((end, rest))
}

impl Init {
    /// Takes hold of the first process while it waits for leave to go on, and sets the limits that all
    /// the others inherit. There is none if bubblewrap failed.
    fn hold(
        status: &mut BufReader<PipeReader>,
        boundary: &Shared,
        largest_file: usize,
    ) -> io::Result<Option<Self>> {
        if !wait(&mut [PollFd::new(status.get_ref(), PollFlags::IN)], PATIENCE) {
            return Err(io::Error::other("bubblewrap did not start"));
        }
        let mut line = String::new();
        if status.read_line(&mut line)? == 0 {
            return Ok(None);
        }
        let id = serde_json::from_str::<serde_json::Value>(&line)?["child-pid"].as_i64();
        let id = id
            .and_then(|id| Pid::from_raw(id.try_into().ok()?))
            .ok_or_else(|| io::Error::other("bubblewrap named no process"))?;
        let settings = &boundary.settings.sandbox;
        let limits = [
            (Resource::Data, settings.memory),
            (Resource::Nproc, settings.processes),
            (Resource::Fsize, largest_file as u64),
            (Resource::Core, 0),
        ];
        let held = pidfd_open(id, PidfdFlags::empty()).map(Self).and_then(|init| {
            for (resource, most) in limits {
                let most = Some(most.min(getrlimit(resource).maximum.unwrap_or(u64::MAX)));
                prlimit(Some(id), resource, Rlimit { current: most, maximum: most })?;
            }
            Ok(init)
        });
        match held {
            Err(Errno::SRCH) => Ok(None),
            held => Ok(Some(held?)),
        }
    }
}

impl Drop for Init {
    fn drop(&mut self) {
        // It fails only if the process has gone already.
        let _ = pidfd_send_signal(&self.0, Signal::KILL);
        wait(&mut [PollFd::new(&self.0, PollFlags::IN)], PATIENCE);
    }
}
