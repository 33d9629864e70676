//! A stored run as an approver or an auditor sees it.

use super::Runtime;
use crate::journal::posted_answer::PostedAnswer;
use crate::journal::{Principal, Record, Stored, now_ms};
use crate::run::Recording;
use crate::{Error, Event, EventKind, Question, RunSummary, Status};

/// What a journal says of its run, as of one moment.
#[derive(Debug)]
pub struct RunView {
    /// The run in brief.
    pub summary: RunSummary,
    /// Who sent it, if it came through the service.
    pub principal: Option<Principal>,
    /// Its events, in order.
    pub events: Vec<Event>,
    /// The question to which its journal has no answer yet.
    pub open: Option<OpenQuestion>,
}

/// A question that its run has not got past.
#[derive(Debug)]
pub struct OpenQuestion {
    /// What is asked.
    pub question: Question,
    /// When it was first put.
    pub asked_ms: u64,
    /// From when on any answer denies.
    pub expires_ms: u64,
    /// What an approver has said, which the run has yet to hear.
    pub answer: Option<PostedAnswer>,
}

impl OpenQuestion {
    /// Whether an answer would still count.
    pub fn needs_an_answer(&self) -> bool {
        self.answer.is_none() && now_ms() < self.expires_ms
    }
}

impl RunView {
    /// The answer that is posted for `question`, if the run has not got past that.
    pub fn answer_to(&self, question: &str) -> Option<&PostedAnswer> {
        self.open.as_ref().filter(|open| open.question.id == question)?.answer.as_ref()
    }

    /// The script, with any credential taken out.
    pub fn script(&self) -> &str {
        match self.events.first().map(Event::kind) {
            Some(EventKind::Started { source, .. }) => source,
            _ => "",
        }
    }
}

/// How far a run has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It is running, or its process died.
    Unfinished,
    /// It is suspended at a question.
    Waiting,
    /// Likewise, and it is too late to approve.
    Expired,
    /// It has its result.
    Ended,
}

impl Runtime {
    /// A stored run, once its hash chain has been checked. Not stable.
    #[doc(hidden)]
    pub fn view(&self, run_id: &str) -> Result<RunView, Error> {
        let Stored { head, records } = self.load(run_id)?;
        let event = |record: &Record| {
            let (run_id, session) = (run_id.to_owned(), head.summary.session.clone());
            Some(Event { run_id, session, time_ms: record.time_ms, kind: record.event.clone()? })
        };
        let events = records.iter().filter_map(event).collect();
        let Recording { opening, waiting, .. } = Recording::read(records)?;
        let open = waiting.map(|waiting| {
            let posted = self.posted_answer(run_id, &waiting.question.id)?;
            Ok::<_, Error>(OpenQuestion {
                // Once a run is pruned, its key can give the same ids to another run and its question.
                answer: posted.filter(|posted| posted.asked_ms == waiting.asked_ms),
                question: waiting.question,
                asked_ms: waiting.asked_ms,
                expires_ms: waiting.asked_ms.saturating_add(waiting.approval_ttl_ms),
            })
        });
        Ok(RunView { summary: head.summary, principal: opening.principal, events, open: open.transpose()? })
    }

    /// It reads only the run's head, so it can be asked often. Not stable.
    #[doc(hidden)]
    pub fn standing(&self, run_id: &str) -> Result<Standing, Error> {
        let head = self.shared.archive.head(&self.tenant, run_id)?;
        let is_late = now_ms().saturating_sub(head.summary.updated_ms) >= head.approval_ttl_ms;
        Ok(match head.summary.status {
            None => Standing::Unfinished,
            Some(Status::Suspended) if is_late => Standing::Expired,
            Some(Status::Suspended) => Standing::Waiting,
            Some(_) => Standing::Ended,
        })
    }

    /// A signature that any process with this journal key can check, as for a cookie. Not stable.
    #[doc(hidden)]
    pub fn sign(&self, parts: &[&str]) -> String {
        self.shared.archive.key.sign(&[&["host"], parts].concat())
    }

    /// Whether [`sign`](Self::sign) gave `signature`. Not stable.
    #[doc(hidden)]
    pub fn has_signed(&self, parts: &[&str], signature: &str) -> bool {
        self.shared.archive.key.verifies(&[&["host"], parts].concat(), signature)
    }
}
