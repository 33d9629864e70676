//! Approving apart from executing: one process posts an answer in the store, and any that has the run's
//! tools carries the run on. The answer stays posted until the run has stopped again, so a process may
//! die at any point.

use super::Runtime;
use super::view::RunView;
use crate::journal::posted_answer::{Choice, PostedAnswer, TABLE};
use crate::journal::{Principal, now_ms};
use crate::{Answer, Error, EventKind, Report, RunOptions};

impl Runtime {
    /// Records an answer, and runs nothing. The first answer to a question stands. It is a
    /// [`Configuration`](Error::Configuration) error if the run is not one that `approver` may answer. Not stable.
    #[doc(hidden)]
    pub fn post_answer(
        &self,
        run_id: &str,
        question: &str,
        choice: Choice,
        approver: &Principal,
    ) -> Result<(), Error> {
        let refused = |why: &str| Err(Error::Configuration(why.to_owned()));
        let late = |why: &str| Error::NotWaiting { run: run_id.to_owned(), why: why.to_owned() };
        let view = self.view(run_id)?;
        match &view.principal {
            None => return refused("this run did not come through the service: answer it where it began"),
            Some(asker) if asker.shares_a_person_with(approver) => {
                return refused("nobody may answer for their own run: another approver must");
            }
            Some(_) => {}
        }
        let open = view.open.filter(|open| open.question.id == question);
        let open = open.ok_or_else(|| late("it does not wait on that question"))?;
        if now_ms() >= open.expires_ms {
            return Err(late("the question has expired"));
        }
        if matches!(choice, Choice::Remember | Choice::Alike) && !open.question.can_remember {
            return refused("this question can be approved only for the one request");
        }
        let posted = PostedAnswer::new(open.asked_ms, choice, approver.name.clone());
        let (archive, key) = (&self.shared.archive, key_of(run_id, question));
        let (line, mut is_first) = (posted.to_line(archive, &self.tenant, &key)?, false);
        let stands = |old: &&str| {
            let read = PostedAnswer::from_line(old, archive, &self.tenant, &key);
            read.ok().flatten().is_some_and(|old| old.asked_ms == posted.asked_ms)
        };
        archive.store.update(&self.tenant, TABLE, &key, &mut |old| {
            let earlier = old.filter(stands);
            // A store may try again after a commit that it could not confirm.
            is_first = earlier.is_none_or(|earlier| earlier == line);
            Some(earlier.unwrap_or(&line).to_owned())
        })?;
        // Another answer may have been posted, used and taken down since the journal was read.
        let is_another = |kind: &EventKind| {
            matches!(kind, EventKind::Answered { question: id, approved, approver, .. } if id == question
                && (approver.as_ref() != Some(&posted.approver) || *approved && choice == Choice::Deny))
        };
        if !is_first || self.journal(run_id)?.iter().any(|event| is_another(&event.kind)) {
            return Err(late("the question has been answered already"));
        }
        Ok(())
    }

    /// The run and the question of each answer that is posted. Not stable.
    #[doc(hidden)]
    pub fn posted_answers(&self) -> Result<Vec<(String, String)>, Error> {
        let keys = self.shared.archive.store.keys(&self.tenant, TABLE, "")?;
        Ok(keys
            .iter()
            .filter_map(|key| key.split_once('/'))
            .map(|(run, id)| (run.into(), id.into()))
            .collect())
    }

    /// Gives a run the answer that is posted for `question`, or takes the run up if it was killed after it had
    /// that. Not stable.
    #[doc(hidden)]
    pub fn carry_on(&self, run: &RunView, question: &str, options: RunOptions) -> Result<Report, Error> {
        let run_id = &run.summary.run_id;
        let Some(posted) = run.answer_to(question) else {
            // It may have come to a later question by now, which this must leave unanswered.
            return self.resume(run_id, Answer::Suspend, options);
        };
        let options = options.answering(question).answered_by(&posted.approver);
        let resumed = self.resume(run_id, posted.choice.answer(), options);
        if let Err(error @ (Error::Diverged { .. } | Error::Configuration(_) | Error::UnknownRun(_))) =
            &resumed
        {
            let (archive, key, mut noted) = (&self.shared.archive, key_of(run_id, question), posted.clone());
            noted.problem = Some(error.to_string());
            let line = noted.to_line(archive, &self.tenant, &key)?;
            archive.store.update(&self.tenant, TABLE, &key, &mut |old| old.map(|_| line.clone()))?;
        }
        resumed
    }

    /// Takes down an answer whose run has stopped again, or is gone. Not stable.
    #[doc(hidden)]
    pub fn drop_answer(&self, run_id: &str, question: &str) -> Result<(), Error> {
        Ok(self.shared.archive.store.update(&self.tenant, TABLE, &key_of(run_id, question), &mut |_| None)?)
    }

    pub(super) fn posted_answer(&self, run_id: &str, question: &str) -> Result<Option<PostedAnswer>, Error> {
        let (archive, key) = (&self.shared.archive, key_of(run_id, question));
        let Some(line) = archive.store.get(&self.tenant, TABLE, &key)? else { return Ok(None) };
        Ok(PostedAnswer::from_line(&line, archive, &self.tenant, &key)?)
    }
}

fn key_of(run_id: &str, question: &str) -> String {
    format!("{run_id}/{question}")
}
