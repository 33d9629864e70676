//! Going on with a run that was suspended or killed.

use super::Runtime;
use crate::journal::protections::SharedProtections;
use crate::journal::{Head, Stored, Writer};
use crate::report::approval::HOST;
use crate::run::bridge::offload;
use crate::run::{GivenAnswer, Invocation, Recording, Run, Waiting};
use crate::threads::{block_on, lock};
use crate::{Answer, Claim, Error, Report, RunOptions, Status};

/// Each holds a script's whole heap, so a runtime with no store forgets the oldest beyond this.
const MOST_PARKED: usize = 256;

/// A suspended run that is still in this process.
pub(crate) struct Parked {
    run: Box<Run>,
    waiting: Waiting,
}

/// A stored run that has not ended, and the right to go on with it.
pub(crate) struct Resumable {
    pub(super) claim: Claim,
    pub(crate) head: Head,
    pub(super) recording: Recording,
    pub(super) reply: Option<GivenAnswer>,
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
    /// An entry of a named session goes on in that session.
    pub fn resume(&self, run_id: &str, answer: Answer, options: RunOptions) -> Result<Report, Error> {
        block_on(self.resume_as(run_id, answer, Invocation::blocking(options)))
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
            let work = move |invocation| async move { worker.resume_as(&run_id, answer, invocation).await };
            offload(&runtime.shared.tasks, options, work).await.map_err(Error::Internal)?
        }
    }

    async fn resume_as(
        &self,
        run_id: &str,
        answer: Answer,
        mut invocation: Invocation,
    ) -> Result<Report, Error> {
        invocation.options.prepare_to_resume()?;
        if !self.shared.keeps_journals {
            return self.unpark(run_id, answer, invocation).await;
        }
        // Taken first even for a session's entry, so that one that is running is refused at once.
        let run = self.claim_to_resume(run_id, answer, &invocation.options)?;
        match run.head.summary.session.clone() {
            Some(name) => {
                drop(run);
                self.open_session(&name)?.resume_entry(run_id, answer, invocation).await
            }
            None => self
                .take_up(run, &SharedProtections::default(), None, invocation)
                .await
                .map(|(_, report)| report),
        }
    }

    /// Takes the right to go on with a stored run, if `answer` is one that it can use.
    pub(crate) fn claim_to_resume(
        &self,
        run_id: &str,
        answer: Answer,
        options: &RunOptions,
    ) -> Result<Resumable, Error> {
        let not_waiting = |why: String| Error::NotWaiting { run: run_id.to_owned(), why };
        let claim = Writer::claim(&self.shared.archive, &self.key_of(run_id.to_owned()))?;
        let Stored { head, records } = self.load(run_id)?;
        if let Some(status) = head.summary.status.filter(|status| *status != Status::Suspended) {
            return Err(not_waiting(format!("it has ended as {status}")));
        }
        let recording = Recording::read(records)?;
        let reply = match &recording.waiting {
            Some(waiting) => Some(self.reply(run_id, waiting, answer, options)?),
            None if options.answering.is_none() => None,
            None => return Err(not_waiting("that question was answered".into())),
        };
        Ok(Resumable { claim, head, recording, reply })
    }

    /// Replays a run's session and the run itself, and goes on where its journal ends.
    pub(crate) async fn take_up(
        &self,
        Resumable { claim, head, recording, reply }: Resumable,
        protections: &SharedProtections,
        notice: Option<&str>,
        mut invocation: Invocation,
    ) -> Result<(Run, Report), Error> {
        self.check_workspace(&head.summary.run_id, &recording)?;
        // Its clean end would apply the second half of its work alone.
        if recording.was_discarded && recording.opening.review.is_none() {
            return Err(Error::NotWaiting {
                run: head.summary.run_id,
                why: "its staged writes were discarded".into(),
            });
        }
        // A question that was left for a person is not denied just because nobody is here now.
        invocation.options.suspend |= recording.waiting.is_some();
        let (follows, entry) = (head.follows.clone(), head.entry.clone());
        let variables =
            self.variables_at(follows, entry, None, &protections.for_replay(), Some(&invocation)).await?;
        let mut run = Run::new(&self.shared, self.key_in(&head), variables).sharing(protections);
        run.notice = notice.map(str::to_owned);
        let writer = Writer::continuing(&self.shared.archive, run.key(), head, claim);
        let report = run.resume(recording, writer, reply, invocation).await?;
        Ok((run, report))
    }

    /// Binds an answer to the question that is waiting.
    pub(crate) fn reply(
        &self,
        run_id: &str,
        waiting: &Waiting,
        answer: Answer,
        options: &RunOptions,
    ) -> Result<GivenAnswer, Error> {
        if options.answering.as_ref().is_some_and(|id| *id != waiting.question.id) {
            return Err(Error::NotWaiting {
                run: run_id.to_owned(),
                why: "it waits on another question".into(),
            });
        }
        Ok(GivenAnswer {
            question: waiting.question.id.clone(),
            answer,
            approver: options.answered_by.clone().unwrap_or_else(|| HOST.to_owned()),
            expired: waiting.has_expired(&self.shared),
        })
    }

    /// An approval to write a path means that path, in that workspace.
    pub(super) fn check_workspace(&self, run_id: &str, recording: &Recording) -> Result<(), Error> {
        match &recording.workspace {
            Some(theirs) if !self.shared.is_workspace(Some(theirs)) => Err(Error::Configuration(format!(
                "run {run_id} began in the workspace {theirs}: use that one"
            ))),
            _ => Ok(()),
        }
    }

    pub(super) fn park(&self, run: Run, report: &Report) {
        let Some(waiting) = run.waiting_after(report) else { return };
        let mut parked = lock(&self.parked);
        let forgotten = if parked.len() >= MOST_PARKED { parked.pop_front() } else { None };
        parked.push_back(Parked { run: Box::new(run), waiting });
        drop((parked, forgotten));
    }

    async fn unpark(&self, run_id: &str, answer: Answer, invocation: Invocation) -> Result<Report, Error> {
        let (mut run, reply) = self.take_parked(run_id, answer, &invocation)?;
        let report = run.pick_up(reply, invocation).await?;
        self.park_if_needed(*run, &report);
        Ok(report)
    }

    fn take_parked(
        &self,
        run_id: &str,
        answer: Answer,
        invocation: &Invocation,
    ) -> Result<(Box<Run>, GivenAnswer), Error> {
        let mut parked = lock(&self.parked);
        let unknown =
            || Error::NotWaiting { run: run_id.to_owned(), why: "this runtime holds no such run".into() };
        let is_it =
            |(_, one): &(usize, &Parked)| one.run.key().id == run_id && one.run.key().tenant == self.tenant;
        let (index, found) = parked.iter().enumerate().find(is_it).ok_or_else(unknown)?;
        found.run.check_limits(&invocation.options)?;
        let reply = self.reply(run_id, &found.waiting, answer, &invocation.options)?;
        Ok((parked.remove(index).ok_or_else(unknown)?.run, reply))
    }
}
