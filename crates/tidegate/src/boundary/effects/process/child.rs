//! Starting a process, feeding it, and collecting what it prints.

#![expect(clippy::disallowed_methods, reason = "every child process starts here")]

use std::ffi::OsStr;
use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{FdFlags, fcntl_setfd, ioctl_fionbio};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};
use tidegate_capability::{Command, Limit};

use super::environment::Environment;
use crate::boundary::effects::Context;
use crate::boundary::effects::outcome::interruption;
use crate::threads::delay_fork;

/// How long a wait may go without a look at the deadline.
pub(super) const TICK: Duration = Duration::from_millis(10);

/// What to start.
pub(super) struct Launch<'a> {
    pub program: &'a OsStr,
    pub arguments: &'a [String],
    pub folder: &'a Path,
    pub environment: &'a Environment,
    /// The only descriptors that it inherits besides the standard three.
    pub descriptors: Vec<OwnedFd>,
    pub merge_stderr: bool,
}

/// A process in a group of its own, which dies when this is dropped.
pub(super) struct Child {
    process: process::Child,
    reaped: bool,
    stdin: Option<PipeWriter>,
    outputs: [Option<PipeReader>; 2],
}

/// How a child ended.
pub(super) enum End {
    Exited {
        code: i32,
        stdout: Vec<u8>,
        stderr: Vec<u8>,
    },
    /// By the script's own `timeout`.
    TimedOut,
    Limit(Limit),
}

impl Child {
    pub fn spawn(launch: Launch<'_>) -> io::Result<Self> {
        // While one child's descriptors are inheritable, no other child may start.
        static SPAWNING: Mutex<()> = Mutex::new(());

        let ((input, stdin), (stdout, output), (stderr, errors)) = (io::pipe()?, io::pipe()?, io::pipe()?);
        for end in [stdin.as_fd(), stdout.as_fd(), stderr.as_fd()] {
            ioctl_fionbio(end, true)?;
        }
        let errors = if launch.merge_stderr { output.try_clone()? } else { errors };
        let mut command = process::Command::new(launch.program);
        command.args(launch.arguments).current_dir(launch.folder).env_clear().envs(launch.environment);
        command.stdin(input).stdout(output).stderr(errors).process_group(0);

        let _no_fork = delay_fork();
        let _alone = SPAWNING.lock().unwrap_or_else(PoisonError::into_inner);
        // Declared after the lock, so that they close before it is released.
        let descriptors = launch.descriptors;
        // What the host itself inherited would otherwise pass straight through the sandbox.
        close_fds::set_fds_cloexec_threadsafe(3, &[]);
        for descriptor in &descriptors {
            fcntl_setfd(descriptor, FdFlags::empty())?;
        }
        Ok(Self {
            process: command.spawn()?,
            reaped: false,
            stdin: Some(stdin),
            outputs: [Some(stdout), Some(stderr)],
        })
    }

    /// Gives the child its input and gathers its output until it ends or must be stopped.
    pub fn finish(mut self, command: &Command, context: &dyn Context) -> io::Result<End> {
        let started = Instant::now();
        let mut input = command.input.as_bytes().unwrap_or_default();
        let mut gathered = [Vec::new(), Vec::new()];
        loop {
            // Asked first, so that all it printed is then in the pipes.
            let exited = self.has_exited()?;
            self.feed(&mut input);
            self.drain(&mut gathered, context.max_bytes())?;
            if gathered.iter().map(Vec::len).sum::<usize>() > context.max_bytes() {
                return Ok(End::Limit(Limit::ValueSize));
            }
            if exited {
                let [stdout, stderr] = gathered;
                return Ok(End::Exited { code: self.reap()?, stdout, stderr });
            }
            if let Some(limit) = interruption(context) {
                return Ok(End::Limit(limit));
            }
            if command.timeout.is_some_and(|timeout| started.elapsed() >= timeout) {
                return Ok(End::TimedOut);
            }
            self.wait_for_pipes();
        }
    }

    /// Leaves it unreaped, so that its id still names its group and nobody else's.
    fn has_exited(&self) -> io::Result<bool> {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        Ok(waitid(WaitId::Pid(Pid::from_child(&self.process)), options)?.is_some())
    }

    fn reap(&mut self) -> io::Result<i32> {
        // It fails only if the group is already empty.
        let _ = kill_process_group(Pid::from_child(&self.process), Signal::KILL);
        self.reaped = true;
        let status = self.process.wait()?;
        Ok(status.code().or(status.signal().map(|signal| -signal)).unwrap_or(-1))
    }

    fn feed(&mut self, input: &mut &[u8]) {
        let Some(stdin) = &mut self.stdin else { return };
        match stdin.write(input) {
            Ok(length) => *input = &input[length..],
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            // A child need not read its input.
            Err(_) => *input = &[],
        }
        if input.is_empty() {
            self.stdin = None;
        }
    }

    fn drain(&mut self, gathered: &mut [Vec<u8>; 2], most: usize) -> io::Result<()> {
        for (output, bytes) in self.outputs.iter_mut().zip(gathered) {
            let Some(pipe) = output else { continue };
            match pipe.take((most.saturating_sub(bytes.len()) as u64).saturating_add(1)).read_to_end(bytes) {
                Ok(_) => *output = None,
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    fn wait_for_pipes(&self) {
        let readable = self.outputs.iter().flatten().map(|pipe| PollFd::new(pipe, PollFlags::IN));
        let mut pipes: Vec<_> =
            readable.chain(self.stdin.iter().map(|pipe| PollFd::new(pipe, PollFlags::OUT))).collect();
        // With every pipe closed, the exit is imminent.
        let time = if pipes.is_empty() { TICK / 10 } else { TICK };
        wait(&mut pipes, time);
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if !self.reaped {
            // Nothing more can be done about a child that can't be waited for.
            let _ = self.reap();
        }
    }
}

/// Whether one of `descriptors` became ready within `time`.
pub(super) fn wait(descriptors: &mut [PollFd<'_>], time: Duration) -> bool {
    poll(descriptors, Timespec::try_from(time).ok().as_ref()).is_ok_and(|ready| ready > 0)
}
