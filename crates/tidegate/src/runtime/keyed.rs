//! Runs that happen once, because the host gave them a key.

use std::sync::Arc;

use super::{Resumable, Runtime};
use crate::journal::protections::SharedProtections;
use crate::journal::{Head, Stored};
use crate::report::Ending;
use crate::run::{Audience, ClaimWait, Invocation, Recording, Run, Start};
use crate::store::id_of;
use crate::store::run_key::RunKey;
use crate::threads::contain;
use crate::{Claim, Error, Failure, Report, RunOptions, Script};

const LONGEST_KEY: usize = 1024;

/// What the store has under a key.
pub(crate) enum Keyed {
    /// Nothing. The claim keeps it so until the caller has begun the run.
    Unused(Claim),
    /// A run that has ended, or waits for an answer.
    Stopped(Box<Report>),
    Killed(Box<Resumable>),
}

impl Runtime {
    pub(super) async fn run_once(&self, script: Script, invocation: Invocation) -> Report {
        let key = self.key_for(&invocation.options, None);
        let ran = async {
            Ok(match self.look_up(&key, None, &script, &invocation).await? {
                Keyed::Unused(claim) => {
                    let mut run = Run::new(&self.shared, key.clone(), self.new_variables());
                    run.start(Start { script, audience: Audience::Host, claim: Some(claim) }, invocation)
                        .await
                }
                Keyed::Stopped(report) => *report,
                Keyed::Killed(run) => {
                    self.take_up(*run, &SharedProtections::default(), None, invocation).await?.1
                }
            })
        };
        ran.await.unwrap_or_else(|error| self.never_begun(key, Failure::before_start(&error, self.limits())))
    }

    /// The names of a new run. Callers that give one key arrive at one id.
    pub(crate) fn key_for(&self, options: &RunOptions, session: Option<Arc<str>>) -> RunKey {
        let Some(key) = &options.key else { return RunKey { session, ..self.new_key() } };
        RunKey { session, key: Some(key.clone()), ..self.key_of(id_of(&["key", &self.tenant, key])) }
    }

    /// Waits until nobody else drives the run with this key, and says what became of it.
    pub(crate) async fn look_up(
        &self,
        run: &RunKey,
        session_id: Option<&str>,
        script: &Script,
        invocation: &Invocation,
    ) -> Result<Keyed, Error> {
        let key = run.key.as_deref().unwrap_or_default();
        if !self.shared.keeps_journals {
            return Err(Error::Configuration("a key needs a state folder or a store to be kept in".into()));
        }
        if key.is_empty() || key.len() > LONGEST_KEY {
            return Err(Error::Configuration(format!("a key must have from 1 to {LONGEST_KEY} bytes")));
        }
        let store = &*self.shared.archive.store;
        let (patience, what) = (ClaimWait::of(invocation, self.limits()), format!("the key {key:?}"));
        let claim = patience.claim(store, &run.tenant, &run.id, &what).await?;
        let Stored { head, records } = match self.load(&run.id) {
            Err(Error::UnknownRun(_)) => return Ok(Keyed::Unused(claim)),
            stored => stored?,
        };
        let recording = Recording::read(records)?;
        let differences = [
            ("another script", head.summary.key != run.key || recording.opening.source != **script.text()),
            ("another workspace", self.check_workspace(&run.id, &recording).is_err()),
            ("other inputs", !same_inputs(&recording, &invocation.options)),
            (
                "another session, or one that has been removed",
                head.entry.as_ref().map(|entry| entry.session_id.as_str()) != session_id,
            ),
        ];
        if let Some((what, _)) = differences.into_iter().find(|(_, differs)| *differs) {
            let id = &run.id;
            return Err(Error::KeyConflict(format!("the key {key:?} was used for {what}, by run {id}")));
        }
        if recording.ending.is_none() {
            return Ok(Keyed::Killed(Box::new(Resumable { claim, head, recording, reply: None })));
        }
        let report = self.stored_report(&head, recording);
        let streams = [
            (&invocation.options.on_output, report.output()),
            (&invocation.options.on_stderr, report.stderr()),
        ];
        for (listener, text) in streams.into_iter().filter(|(_, text)| !text.is_empty()) {
            let _ = contain(|| listener.iter().for_each(|listener| listener(text)));
        }
        Ok(Keyed::Stopped(Box::new(report)))
    }

    /// The report of a run that has a key or a named session, as it now stands.
    pub(crate) fn stored_report(&self, head: &Head, recording: Recording) -> Report {
        let unfinished = || Ending::failed(Failure::interrupted());
        let mut ending = recording.ending.map_or_else(unfinished, |(ending, _)| ending);
        if let Some(staged) = ending.staged.as_mut().filter(|_| !head.summary.staged) {
            (staged.applied, staged.reason) = (true, None);
        }
        Report::new(Arc::new(self.key_in(head)), ending, recording.report_parts, recording.unprotected)
    }
}

/// They are compared in their stored form, in which a NaN equals itself.
fn same_inputs(recording: &Recording, options: &RunOptions) -> bool {
    serde_json::to_vec(&recording.opening.inputs).ok() == serde_json::to_vec(&options.inputs).ok()
}
