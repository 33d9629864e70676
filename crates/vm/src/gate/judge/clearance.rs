//! All the requests that one operation makes. It goes ahead only if none is denied.

use alloc::{boxed::Box, format, string::String, vec::Vec};

use tidegate_capability::{
    Capability, CapabilityDecision, CapabilityRequest, FieldRule, Flow, LabelTable, Labels, NormalPath,
    Operation, Provenance, Target, ToolSpec, Verdict,
};

use super::requests::{Further, JudgedRequests};
use crate::{
    engine::closest,
    gate::{
        EffectError, Host, Judgement, Registry, ResultForm, Ticket,
        open_call::{Delivery, OpenCall, Settled, denial, result::Expected},
        syscalls,
    },
};

/// What an operation's requests came to: allow, or ask.
pub(super) struct Clearance {
    pub verdict: Verdict,
    /// Why a person is asked.
    pub question: String,
    pub mutating: bool,
    /// The policy's answer to the first request.
    pub decision: CapabilityDecision,
    pub moved: Vec<(String, Provenance)>,
    pub requests: JudgedRequests,
}

/// A call on its way through the layers.
struct Review<'a> {
    host: &'a mut dyn Host,
    ticket: Ticket,
    open: &'a mut OpenCall,
    table: &'a mut LabelTable,
    clearance: Clearance,
}

/// Puts each request of `operation` to the host. Gives the operation to perform, or how the call ends.
pub(super) fn clear(
    host: &mut dyn Host,
    ticket: Ticket,
    open: &mut OpenCall,
    mut operation: Operation,
    table: &mut LabelTable,
    registry: &Registry,
) -> Result<(Operation, Clearance), Settled> {
    let clearance = Clearance {
        verdict: Verdict::Allow,
        question: String::new(),
        mutating: false,
        decision: CapabilityDecision::no_objection(),
        moved: Vec::new(),
        requests: JudgedRequests::default(),
    };
    let mut review = Review { host, ticket, open, table, clearance };
    match &operation {
        Operation::Tool { name, .. } => review.service(&operation, registry.tool(name))?,
        Operation::Agent { name, .. } => review.service(&operation, registry.agent(name))?,
        Operation::Syscall { .. } => operation = review.syscall(operation, registry)?,
        Operation::Rename { path, destination, below } => {
            review.rename(&operation, path, destination, below)?
        }
        _ => review.first(&operation, None, &[])?,
    }
    Ok((operation, review.clearance))
}

impl Review<'_> {
    fn service(&mut self, operation: &Operation, spec: Option<&ToolSpec>) -> Result<(), Settled> {
        self.open.flow.registered = spec.is_some();
        self.open.flow.read_only_hint = spec.is_some_and(|spec| spec.read_only_hint);
        self.first(operation, Some(!spec.is_some_and(|spec| spec.read_only)), &[])
    }

    /// A syscall also needs the capability that its spec declares. A built-in one becomes a memory operation.
    fn syscall(&mut self, operation: Operation, registry: &Registry) -> Result<Operation, Settled> {
        let (_, name) = operation.subject();
        let (built_in, spec) = (syscalls::built_in(name.as_str()), registry.syscall(name.as_str()));
        self.open.flow.registered = built_in.is_some() || spec.is_some();
        if let Some(built_in) = built_in {
            self.first(&operation, Some(built_in.is_mutating()), &[])?;
            let call = Box::new((operation.clone(), self.open.flow.clone()));
            self.clearance.requests.further.push(Further::Syscall { call, mutating: built_in.is_mutating() });
            let (lowered, arguments) =
                built_in.lower(operation, &self.open.flow).map_err(|fault| self.open.fault(fault))?;
            let target = arguments.first().copied().unwrap_or_default();
            self.open.flow =
                Flow { target, arguments, names: Labels::NONE, registered: false, ..self.open.flow };
            self.open.form =
                ResultForm::Envelope { first_item: matches!(lowered, Operation::MemoryGet { .. }) };
            self.first(&lowered, None, &[])?;
            return Ok(lowered);
        }
        self.first(&operation, spec.map(|spec| spec.mutating), spec.map_or(&[], |spec| &spec.labels))?;
        if let Some(spec) = spec {
            let (judgement, _) = self.put(&operation, Some((spec.capability, name)), Some(spec.mutating))?;
            let assigned = self.label(&operation, None, &judgement.result.labels);
            self.open.expected.always |= assigned;
            let parts = judgement.result.fields.into_iter();
            self.open.expected.fields.extend(parts.map(|part| FieldRule { replace_defaults: false, ..part }));
        }
        Ok(operation)
    }

    /// A rename writes both ends, and lets the source's content be read at the destination.
    fn rename(
        &mut self,
        operation: &Operation,
        from: &NormalPath,
        to: &NormalPath,
        below: &[String],
    ) -> Result<(), Settled> {
        self.first(operation, None, &[])?;
        self.move_one(operation, from, to)?;
        for relative in below {
            let ends = from.join(relative).and_then(|from| Ok((from, to.join(relative)?)));
            let (from, to) =
                ends.map_err(|error| self.open.fault(EffectError::new("OSError", format!("{error}"))))?;
            self.put(operation, Some((Capability::FsWrite, Target::Path(&from))), None).map(drop)?;
            self.move_one(operation, &from, &to)?;
        }
        Ok(())
    }

    fn move_one(&mut self, operation: &Operation, from: &NormalPath, to: &NormalPath) -> Result<(), Settled> {
        self.put(operation, Some((Capability::FsWrite, Target::Path(to))), None).map(drop)?;
        let source = Some((Capability::FsRead, Target::Path(from)));
        let (read, _) = self.put(operation, source, Some(false))?;
        let defaults = if read.result.replace_defaults { &[] } else { Expected::of_file(from) };
        let labels =
            self.label(operation, source, defaults) | self.label(operation, source, &read.result.labels);
        if !labels.is_empty() {
            self.clearance.moved.push((to.as_str().into(), self.table.set(labels).to_provenance()));
        }
        Ok(())
    }

    /// The operation's own request, whose answer gives the terms and the result's labels.
    fn first(
        &mut self,
        operation: &Operation,
        mutating: Option<bool>,
        declared: &[String],
    ) -> Result<(), Settled> {
        let (judgement, decision) = self.put(operation, None, mutating)?;
        self.clearance.decision = decision;
        if !judgement.result.replace_defaults {
            let defaults = self.label(operation, None, Expected::defaults(operation))
                | self.label(operation, None, declared);
            self.open.expected.by_default |= defaults;
            self.open.expected.sniff = true;
        }
        let assigned = self.label(operation, None, &judgement.result.labels);
        self.open.expected.always |= assigned;
        self.open.expected.assign(operation, judgement.result.fields);
        self.open.expected.name(operation, &self.open.flow, self.table);
        Ok(())
    }

    fn label<L: AsRef<str>>(
        &mut self,
        operation: &Operation,
        subject: Option<(Capability, Target<'_>)>,
        labels: &[L],
    ) -> Labels {
        if labels.is_empty() {
            return Labels::NONE;
        }
        let (capability, target) = subject.unwrap_or_else(|| operation.subject());
        let name = Expected::origin(target, &self.open.flow, self.table);
        self.table.intern(capability.noun(), name, labels, Some(self.open.line))
    }

    /// Puts one request to the layers, and to the record.
    fn put(
        &mut self,
        operation: &Operation,
        subject: Option<(Capability, Target<'_>)>,
        mutating: Option<bool>,
    ) -> Result<(Judgement, CapabilityDecision), Settled> {
        let request = self.open.request(operation, self.table).in_call(Some(self.ticket.0));
        let request = subject.map_or(request, |(capability, target)| request.about(capability, target));
        let request = mutating.map_or(request, |mutating| request.mutating(mutating));
        let (judgement, decision) = match self.host.replayed(self.ticket, &request) {
            // The effect may yet be performed live, and then needs the terms of today's policy.
            Some(judgement) if matches!(operation, Operation::Http(_) | Operation::Subprocess(_)) => {
                (judgement, self.host.layers().decide(&request))
            }
            Some(judgement) => (judgement, CapabilityDecision::no_objection()),
            None => self.host.layers().judge(&request),
        };
        if let Err(fault) = self.host.record(self.ticket, &request, &judgement) {
            return Err(denial::deny(
                &request,
                &format!("the request could not be recorded: {fault}"),
                None,
                self.table,
            ));
        }
        let reason = judgement.reason.as_deref().unwrap_or_default();
        match judgement.verdict {
            Verdict::Deny => return Err(denial::deny(&request, reason, Some(judgement.by), self.table)),
            Verdict::Ask => self.clearance.ask(&request, subject.is_some(), reason),
            Verdict::Allow => {}
        }
        self.clearance.mutating |= judgement.mutating;
        let (requests, mutating) = (&mut self.clearance.requests, request.is_mutating());
        match subject {
            Some((capability, _)) => {
                requests.further.push(Further::About { capability, path: request.path().cloned(), mutating })
            }
            None => requests.mutating = mutating,
        }
        Ok((judgement, decision))
    }
}

impl Clearance {
    /// One approval covers all of an operation's requests, so the question names each that wants it.
    fn ask(&mut self, request: &CapabilityRequest<'_>, further: bool, reason: &str) {
        const LONGEST: usize = 2000;

        self.verdict = Verdict::Ask;
        if self.question.len() > LONGEST {
            return;
        }
        if !self.question.is_empty() {
            self.question.push_str("; ");
        }
        if further {
            self.question.push_str(&format!("{}: ", denial::subject(request)));
        }
        self.question.push_str(reason);
        if self.question.len() > LONGEST {
            self.question.push_str("; and perhaps more");
        }
    }
}

/// The error for a name that the host does not know. It comes only after the policy has had its say.
pub(super) fn unregistered(operation: &Operation, open: &OpenCall, registry: &Registry) -> Option<Settled> {
    let (name, known, listing): (_, Vec<&str>, _) = match operation {
        _ if open.flow.registered => return None,
        Operation::Tool { name, .. } => {
            (name, registry.tools().iter().map(|spec| &*spec.name).collect(), "tool_list")
        }
        Operation::Agent { name, .. } => {
            (name, registry.agents().iter().map(|spec| &*spec.name).collect(), "agent_list")
        }
        Operation::Syscall { name, .. } => (name, syscalls::names(registry).collect(), "syscall_list"),
        _ => return None,
    };
    let advice = match closest(name, known.into_iter()) {
        Some(near) => format!("did you mean '{near}'?"),
        None => format!("{listing}() gives those that there are"),
    };
    let message = format!("there is no {} named '{name:.100}': {advice}", operation.subject().0.noun());
    Some(open.fault(EffectError::new("ToolError", message)))
}

impl OpenCall {
    /// An error that the gate found itself, which depends on nothing but the arguments.
    fn fault(&self, error: EffectError) -> Settled {
        Settled { delivery: Delivery::Error(error), labels: self.flow.all() }
    }
}
