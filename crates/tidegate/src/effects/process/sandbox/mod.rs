//! The sandbox: bubblewrap, laid out from the run's own file grants.

#![expect(clippy::disallowed_methods, reason = "bubblewrap is looked up among the host's programs")]

mod audit;
mod layout;
mod seccomp;
mod survey;

use std::fs::File;
use std::io::{self, BufRead, BufReader, PipeReader, Read, Seek, Write};
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::Duration;

use layout::{Options, inside};
use rustix::event::{PollFd, PollFlags};
use rustix::fs::{MemfdFlags, memfd_create};
use rustix::io::Errno;
use rustix::process::{
    Pid, PidfdFlags, Resource, Rlimit, Signal, getrlimit, pidfd_open, pidfd_send_signal, prlimit,
};
use tidegate_capability::Limit;

use super::child::{Child, End, Launch, wait};
use super::environment::Environment;
use super::{Job, Reach};
use crate::effects::files::Fault;
use crate::effects::{Outcome, Shared};

const ISOLATION: &[&str] = &[
    "--unshare-all",
    "--unshare-user",
    "--disable-userns",
    "--new-session",
    "--die-with-parent",
    "--cap-drop",
    "ALL",
    "--hostname",
    "sandbox",
];

/// How long bubblewrap may take to start, and the kernel to end a sandbox's processes.
const PATIENCE: Duration = Duration::from_secs(10);

/// The sandbox's first process. When it dies, the kernel kills all the others.
struct Init(OwnedFd);

pub(super) fn run(job: Job<'_>) -> Result<End, Outcome> {
    let (effects, context, boundary) = (job.effects, job.context, &*job.effects.boundary);
    let bubblewrap =
        find_bubblewrap(boundary).ok_or_else(|| unavailable("`bwrap` is not on the host's PATH"))?;
    let unplanned = |fault| match fault {
        Fault::Limit(limit) => Outcome::Limit(limit),
        other => Outcome::Refused(format!("the sandbox can't be laid out: {other}")),
    };
    let mut reach = Reach::new();
    let before = survey::survey(boundary, context).map_err(unplanned)?;
    let mut options = Options::default();
    options.add(ISOLATION);
    options.add_system(boundary);
    options.add_roots(&before, boundary).map_err(unplanned)?;
    survey::describe_reach(&before, boundary, &mut reach);
    if !reach.is_empty() {
        context.child_starts(reach)?;
    }

    let end = supervise(&bubblewrap, options, job);

    let audit = audit::audit(&before, boundary, context);
    // What was set aside, or could not be checked, is not on the audit's list.
    context.child_ended(audit.breaches.is_empty().then_some(audit.written));
    if let Some(first) = audit.breaches.first() {
        let more = if audit.breaches.len() > 1 {
            format!(", and {} more", audit.breaches.len() - 1)
        } else {
            String::new()
        };
        return Err(Outcome::Breach(format!(
            "a child process wrote where the run may not: it {first}{more}"
        )));
    }
    let bytes = usize::try_from(audit.bytes).unwrap_or(usize::MAX).min(usize::MAX / 2);
    if effects.written.fetch_add(bytes, Ordering::Relaxed).saturating_add(bytes) > context.max_written() {
        return Err(Outcome::Limit(Limit::Written));
    }
    end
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
    Outcome::Refused(format!(
        "no sandbox, so no child process: {why}. Install bubblewrap 0.10 or later (`apt install bubblewrap`) and \
         allow unprivileged user namespaces"
    ))
}

/// Runs the command to its end. When this returns, none of its processes is left.
fn supervise(bubblewrap: &Path, mut options: Options, job: Job<'_>) -> Result<End, Outcome> {
    let Job { command, environment, descriptors, effects, context } = job;
    let attempt = || -> io::Result<(End, String)> {
        let ((status, report), (hold, mut release)) = (io::pipe()?, io::pipe()?);
        let filter = in_memory(&seccomp::program().map_err(io::Error::other)?)?;
        let [report, hold, filter] =
            [OwnedFd::from(report), hold.into(), filter].map(|descriptor| options.pass(descriptor));
        options.add([
            "--json-status-fd",
            &report,
            "--block-fd",
            &hold,
            "--seccomp",
            &filter,
            "--chdir",
            &inside(&command.cwd),
        ]);
        for (name, value) in &environment {
            options.add(["--setenv", name, value]);
        }
        // Not on the command line, where any user of the host could read the variables.
        let words = in_memory(&options.words)?;
        let mut arguments = vec!["--args".to_owned(), options.pass(words), "--".to_owned()];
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
    };
    match attempt().map_err(unavailable)? {
        // Bubblewrap reports an exit code only for a command that it started.
        (End::Exited { stdout, stderr, .. }, status) if !status.contains("exit-code") => {
            let complaint = String::from_utf8_lossy(if stderr.is_empty() { &stdout } else { &stderr });
            let errno = if complaint.contains("Permission denied") { Errno::ACCESS } else { Errno::NOENT };
            Err(if complaint.starts_with("bwrap: execvp") {
                super::failed(command, &errno.into())
            } else {
                unavailable(complaint.trim())
            })
        }
        (end, _) => Ok(end),
    }
}

fn in_memory(bytes: &[u8]) -> io::Result<OwnedFd> {
    let mut file = File::from(memfd_create("tidegate", MemfdFlags::CLOEXEC)?);
    file.write_all(bytes)?;
    file.rewind()?;
    Ok(file.into())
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
