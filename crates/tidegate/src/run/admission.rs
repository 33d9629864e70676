//! A call's arguments are read before they are judged: so nobody is asked about a call that can't be
//! made, and the policy sees what the tool will get.

use tidegate_capability::exact::Exact;
use tidegate_capability::{Data, Operation};
use tidegate_vm::machine::{Attachment, EffectError, Permit, Ticket};

use super::host::RunHost;
use super::replaying::Phase;
use crate::journal::{Read, ReplayRecord};
use crate::tools::Admission;

/// What a permit carries. An error is that of a recorded call which today's tool won't take.
type Carried = Result<Admission, String>;

impl RunHost {
    pub(super) fn read_arguments(
        &mut self,
        ticket: Ticket,
        operation: &mut Operation,
    ) -> Result<Attachment, EffectError> {
        if parts(operation).is_none() || self.halt.is_some() {
            return Ok(None);
        }
        if !self.replay_records.judgements.is_empty() {
            return self.read_as_recorded(ticket, operation);
        }
        if let Err(stop) = self.go_live() {
            self.halt = Some(stop);
            return Ok(None);
        }
        let tool = self.shared.toolbox.find(operation).cloned();
        let (Some(tool), Some((arguments, wanted))) = (tool, parts(operation)) else { return Ok(None) };
        let (admission, rewritten) =
            tool.admit(arguments, wanted, &self.signal.current()).map_err(|problem| {
                self.recorder.keep(ReplayRecord::Read { ticket, read: Read::Refused(problem.clone()) });
                EffectError::new("TypeError", problem)
            })?;
        if let Some(rewritten) = rewritten {
            self.as_written.insert(ticket, self.digest_of_arguments(arguments));
            let read = Read::Rewritten { digest: self.digest_of_arguments(&rewritten) };
            self.recorder.keep(ReplayRecord::Read { ticket, read });
            *arguments = rewritten;
        }
        Ok(carry(Ok(admission)))
    }

    /// The journal says how the reading ended. Only a call that may yet be made is read again.
    fn read_as_recorded(
        &mut self,
        ticket: Ticket,
        operation: &mut Operation,
    ) -> Result<Attachment, EffectError> {
        let may_be_made = self.phase != Phase::Dry && !self.replay_records.unclaimed.contains_key(&ticket);
        let tool = self.shared.toolbox.find(operation).filter(|_| may_be_made).cloned();
        let Some((arguments, wanted)) = parts(operation) else { return Ok(None) };
        let judged = match self.replay_records.readings.remove(&ticket) {
            Some(Read::Refused(problem)) => return Err(EffectError::new("TypeError", problem)),
            Some(Read::Rewritten { digest }) => {
                self.as_written.insert(ticket, self.digest_of_arguments(arguments));
                if let Some(converted) = self.converted_on_trial(ticket, &digest) {
                    *arguments = converted;
                }
                Some(digest)
            }
            None => None,
        };
        let Some(tool) = tool else { return Ok(None) };
        Ok(carry(tool.admit(arguments, wanted, &self.signal.current()).and_then(|(admission, rewritten)| {
            let Some(judged) = judged else { return Ok(admission) };
            *arguments = rewritten
                .filter(|rewritten| self.digest_of_arguments(rewritten) == judged)
                .ok_or_else(|| {
                    format!(
                        "{}(): its arguments no longer come to what was judged; call it again",
                        tool.spec.name
                    )
                })?;
            Ok(admission)
        })))
    }

    pub(super) fn digest_of_arguments(&self, arguments: &Data) -> String {
        self.shared.archive.key.of_run(&self.run).sign_value(&["arguments", &self.run.id], &Exact(arguments))
    }
}

fn carry(carried: Carried) -> Attachment {
    Some(Box::new(carried))
}

/// What was made of the arguments of a permitted call to one of the host's functions.
pub(super) fn admission_of(permit: &mut Permit) -> Result<Admission, EffectError> {
    let carried = permit.take_attachment().and_then(|any| any.downcast::<Carried>().ok());
    let carried =
        carried.map_or_else(|| Err("the call's arguments were never checked".to_owned()), |own| *own);
    carried.map_err(|problem| EffectError::new("TypeError", problem))
}

/// The arguments, and the schema that the script wants the answer to fit.
fn parts(operation: &mut Operation) -> Option<(&mut Data, Option<&Data>)> {
    match operation {
        Operation::Agent { payload, schema, .. } => Some((payload, schema.as_ref())),
        Operation::Tool { arguments, .. } | Operation::Syscall { payload: arguments, .. } => {
            Some((arguments, None))
        }
        _ => None,
    }
}
