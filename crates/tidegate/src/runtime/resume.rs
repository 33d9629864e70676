//! Going on with a suspended run, and going over a stored one again.

use std::sync::Arc;

use tidegate_vm::machine::Machine;

use super::Runtime;
use crate::approval::HOST;
use crate::bridge::offload;
use crate::journal::{Position, Stored, Writer};
use crate::run::{Leg, Recording, Reply, Run, Waiting};
use crate::threads::lock;
use crate::{Answer, Error, Report, RunOptions, Status};

/// Each holds a script's whole heap, so a runtime with no store forgets the oldest beyond this.
const MOST_PARKED: usize = 256;

/// A suspended run that is still in this process.
pub(crate) struct Parked {
    run: Box<Run>,
    waiting: Waiting,
}

impl Runtime {
    /// Answers the question that a run waits on, and goes on with it. The report covers the whole run.
    ///
    /// With a store, any process can do this, and exactly one succeeds. The script runs again
    /// against its journal, with no effect performed, and goes live where that ends. An approval
    /// doesn't beat this runtime's policy. A run whose process was killed can be resumed too;
    /// `answer` then applies only if a question had been put and not answered.
    ///
    /// The run is suspended again at its next question, unless an approver is there to answer it.
    pub fn resume(&self, run_id: &str, answer: Answer, options: RunOptions) -> Result<Report, Error> {
        self.resume_leg(run_id, answer, Leg { options, bridge: None })
    }

    /// [`resume`](Self::resume), in the manner of [`run_async`](Self::run_async).
    pub fn resume_async(
        &self,
        run_id: &str,
        answer: Answer,
        options: RunOptions,
    ) -> impl Future<Output = Result<Report, Error>> + Send + use<> {
        let (runtime, run_id) = (self.clone(), run_id.to_owned());
        async move {
            let worker = runtime.clone();
            let work =
                move |bridge| worker.resume_leg(&run_id, answer, Leg { options, bridge: Some(bridge) });
            offload(&runtime.shared.pool, work).await.map_err(Error::Internal)?
        }
    }

    /// Runs a stored script again against its journal, and gives the report that was recorded.
    ///
    /// It changes nothing and calls no tool. It fails if the journal has been edited, or if the
    /// script no longer does what the journal says.
    pub fn replay(&self, run_id: &str) -> Result<Report, Error> {
        let Stored { head, records } = self.load(run_id)?;
        let machine = self.machine_after(head.follows, None)?;
        Run::new(&self.shared, self.key_of(run_id.to_owned()), machine)
            .replay(Recording::read(records)?, None)
    }

    fn resume_leg(&self, run_id: &str, answer: Answer, mut leg: Leg) -> Result<Report, Error> {
        leg.options.prepare_to_resume()?;
        if !self.shared.keeps_journals {
            return self.unpark(run_id, answer, leg);
        }
        let key = Arc::new(self.key_of(run_id.to_owned()));
        let claim = Writer::claim(&self.shared.archive, &key)?;
        let Stored { head, records } = self.load(run_id)?;
        if let Some(status) = head.summary.status.filter(|status| *status != Status::Suspended) {
            return Err(Error::NotWaiting {
                run: run_id.to_owned(),
                why: format!("it has ended as {status}"),
            });
        }
        let recording = Recording::read(records)?;
        self.check_workspace(run_id, &recording)?;
        let reply = match &recording.waiting {
            Some(waiting) => Some(self.reply(run_id, waiting, answer, &leg.options)?),
            None if leg.options.answering.is_none() => None,
            None => {
                return Err(Error::NotWaiting {
                    run: run_id.to_owned(),
                    why: "that question was answered".into(),
                });
            }
        };
        let machine = self.machine_after(head.follows.clone(), Some(&leg))?;
        let writer = Writer::continuing(&self.shared.archive, &key, head, claim);
        Run::new(&self.shared, self.key_of(run_id.to_owned()), machine).resume(recording, writer, reply, leg)
    }

    /// Binds an answer to the question that is waiting.
    pub(crate) fn reply(
        &self,
        run_id: &str,
        waiting: &Waiting,
        answer: Answer,
        options: &RunOptions,
    ) -> Result<Reply, Error> {
        if options.answering.as_ref().is_some_and(|id| *id != waiting.question.id) {
            return Err(Error::NotWaiting {
                run: run_id.to_owned(),
                why: "it waits on another question".into(),
            });
        }
        Ok(Reply {
            question: waiting.question.id.clone(),
            answer,
            approver: options.answered_by.clone().unwrap_or_else(|| HOST.to_owned()),
            expired: waiting.has_expired(&self.shared),
        })
    }

    /// An approval to write a path means that path, in that workspace.
    pub(super) fn check_workspace(&self, run_id: &str, recording: &Recording) -> Result<(), Error> {
        match &recording.workspace {
            Some(theirs) if recording.workspace != self.shared.workspace => Err(Error::Configuration(
                format!("run {run_id} began in the workspace {theirs}: use that one"),
            )),
            _ => Ok(()),
        }
    }

    /// A machine in the state that a session's earlier entries left it in.
    fn machine_after(&self, mut follows: Option<Position>, leg: Option<&Leg>) -> Result<Machine, Error> {
        let mut entries = Vec::new();
        while let Some(Position { run_id, length }) = follows {
            let Stored { head, mut records } = self.load(&run_id)?;
            // The session went on from here, whatever became of that entry afterwards.
            records.truncate(usize::try_from(length).unwrap_or(usize::MAX));
            entries.push((run_id, Recording::read(records)?));
            follows = head.follows;
        }
        entries.into_iter().rev().try_fold(self.new_machine(), |machine, (run_id, recording)| {
            let mut run = Run::new(&self.shared, self.key_of(run_id), machine);
            let _report = run.replay(recording, leg)?;
            run.into_machine().ok_or_else(|| Error::Internal("the interpreter panicked".into()))
        })
    }

    pub(super) fn park(&self, run: Run, report: &Report) {
        let Some(question) = report.question().cloned() else { return };
        let mut parked = lock(&self.parked);
        let forgotten = if parked.len() >= MOST_PARKED { parked.pop_front() } else { None };
        parked.push_back(Parked { run: Box::new(run), waiting: Waiting::from_now(question, &self.shared) });
        drop((parked, forgotten));
    }

    fn unpark(&self, run_id: &str, answer: Answer, leg: Leg) -> Result<Report, Error> {
        let mut parked = lock(&self.parked);
        let unknown =
            || Error::NotWaiting { run: run_id.to_owned(), why: "this runtime holds no such run".into() };
        let is_it =
            |(_, one): &(usize, &Parked)| one.run.key().id == run_id && one.run.key().tenant == self.tenant;
        let (index, found) = parked.iter().enumerate().find(is_it).ok_or_else(unknown)?;
        found.run.check_limits(&leg.options)?;
        let reply = self.reply(run_id, &found.waiting, answer, &leg.options)?;
        let mut run = parked.remove(index).ok_or_else(unknown)?.run;
        drop(parked);
        let report = run.pick_up(reply, leg)?;
        self.park_if_needed(*run, &report);
        Ok(report)
    }
}
