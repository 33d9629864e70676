//! The labels on what an effect gives back.

use alloc::{string::String, vec::Vec};

use compact_str::CompactString;
use tidegate_capability::{
    Capability, Data, FieldRule, Flow, LabelTable, Labelled, Labels, NormalPath, Operation, SECRET, Target,
    UNTRUSTED, holds_private_key, is_secret_file,
};

use super::OpenCall;
use crate::{
    boundary::FieldLabels,
    gate::{EffectError, Outcome},
};

/// How a call ended.
pub(crate) struct Settled {
    pub delivery: Delivery,
    /// The labels on the whole result, or on the exception.
    pub labels: Labels,
}

pub(crate) enum Delivery {
    Data(Data, Vec<FieldLabels>),
    Error(EffectError),
    Denial(super::denial::Denial),
}

impl Settled {
    pub(in crate::gate) fn all_labels(&self) -> Labels {
        match &self.delivery {
            Delivery::Data(_, fields) => fields.iter().fold(self.labels, |all, field| all | field.all()),
            _ => self.labels,
        }
    }
}

/// The labels that a result will get, gathered from every target that the call has had.
#[derive(Default)]
pub(in crate::gate) struct Expected {
    /// The capability's own, which a host can vouch away.
    pub by_default: Labels,
    /// The policy's.
    pub always: Labels,
    /// Those on what was sent before a redirect.
    pub sent: Labels,
    /// Whether a file that holds a private key is secret.
    pub sniff: bool,
    /// What the policy says of single parts.
    pub fields: Vec<FieldRule>,
    /// The labels that it meant for parts of a result which has none, and that go on the whole.
    for_the_whole: Vec<String>,
    capability: Option<Capability>,
    /// What the target is called as a source.
    name: CompactString,
}

impl Expected {
    pub fn all(&self) -> Labels {
        self.by_default | self.always | self.sent
    }

    pub fn defaults(operation: &Operation) -> &'static [&'static str] {
        match operation {
            Operation::Tool { .. }
            | Operation::Agent { .. }
            | Operation::Http(_)
            | Operation::Subprocess(_) => &[UNTRUSTED],
            Operation::EnvGet { .. } => &[SECRET],
            Operation::ReadFile { path, .. } | Operation::HashFile { path } => Self::of_file(path),
            _ => &[],
        }
    }

    pub fn of_file(path: &NormalPath) -> &'static [&'static str] {
        if is_secret_file(path.as_str()) { &[SECRET] } else { &[] }
    }

    /// Sources are named in messages and fences, which must not repeat a secret or a stranger's words.
    pub fn origin<'a>(target: Target<'a>, flow: &Flow, table: &LabelTable) -> &'a str {
        let (own, ambient) = (table.set(flow.target), table.set(flow.ambient));
        let name = match target {
            _ if !flow.registered && (!own.is_empty() || ambient.is_secret()) => "named by labelled data",
            Target::Url(url) => url.host(),
            target => target.as_str(),
        };
        &name[..name.floor_char_boundary(200)]
    }

    pub fn name(&mut self, operation: &Operation, flow: &Flow, table: &LabelTable) {
        let (capability, target) = operation.subject();
        (self.capability, self.name) = (Some(capability), Self::origin(target, flow, table).into());
    }

    /// Only what the host's own functions return has parts that a policy can name.
    pub fn assign(&mut self, operation: &Operation, fields: Vec<FieldRule>) {
        match operation {
            Operation::Tool { .. } | Operation::Agent { .. } | Operation::Syscall { .. } => {
                self.fields = fields
            }
            _ => {
                let all = core::mem::take(&mut self.fields).into_iter().chain(fields);
                self.for_the_whole.extend(all.flat_map(|field| field.labels));
            }
        }
    }

    fn noun(&self) -> &'static str {
        self.capability.map_or("effect", Capability::noun)
    }

    /// Whether a failure's message was written by the other side, and not by us.
    fn fails_in_foreign_words(&self) -> bool {
        use Capability::{AgentCall, Network, Subprocess, Syscall, ToolInvoke};
        matches!(self.capability, Some(ToolInvoke | AgentCall | Syscall | Network | Subprocess))
    }

    fn finds_key(&self, operation: Option<&Operation>, data: &Data) -> bool {
        self.sniff
            && matches!(operation, Some(Operation::ReadFile { .. }))
            && data.as_bytes().is_some_and(holds_private_key)
    }

    fn by_default_on(&self, result: &Labelled) -> Labels {
        // That a variable is not set is no secret, and the script's default should stay printable.
        let unset = self.capability == Some(Capability::Env) && result.data().is_null();
        if result.is_vouched() || unset { Labels::NONE } else { self.by_default }
    }

    pub(in crate::gate) fn on_error(&self) -> Labels {
        if self.fails_in_foreign_words() { self.all() } else { Labels::NONE }
    }
}

impl OpenCall {
    /// The labels on the whole of `result`, and those on its parts.
    fn label(
        &self,
        result: &Labelled,
        operation: Option<&Operation>,
        table: &mut LabelTable,
    ) -> (Labels, Vec<FieldLabels>) {
        let (noun, name, line) = (self.expected.noun(), self.expected.name.as_str(), Some(self.line));
        let expected = &self.expected;
        let by_default = expected.by_default_on(result);
        let mut labels = self.flow.all() | expected.always | expected.sent;
        labels |= table.intern(noun, name, &expected.for_the_whole, line);
        if self.expected.finds_key(operation, result.data()) {
            labels |= table.intern(noun, name, &[SECRET], line);
        }
        let (whole, mut fields) = FieldLabels::of(result, table, noun, name, line);
        let mut bits = |labels: &[String]| table.intern(noun, name, labels, line);
        labels |= FieldLabels::assign(&mut fields, &expected.fields, result.data(), by_default, &mut bits);
        (labels | whole, fields)
    }

    pub(in crate::gate) fn settle_with(
        &self,
        result: Labelled,
        operation: Option<&Operation>,
        table: &mut LabelTable,
    ) -> Settled {
        let (labels, fields) = self.label(&result, operation, table);
        Settled { delivery: Delivery::Data(result.into_data(), fields), labels }
    }

    pub(in crate::gate) fn settle_with_error(&self, error: EffectError) -> Settled {
        Settled { delivery: Delivery::Error(error), labels: self.flow.all() | self.expected.on_error() }
    }

    pub(in crate::gate) fn labels_of(&self, outcome: &Outcome, table: &mut LabelTable) -> Labels {
        match outcome {
            Outcome::Done(result) => {
                let (whole, fields) = self.label(result, self.retained.as_ref(), table);
                fields.iter().fold(whole, |all, field| all | field.all())
            }
            Outcome::Failed(_) => self.flow.all() | self.expected.on_error(),
            Outcome::Refused(_) | Outcome::Retarget(_) | Outcome::Limit(_) => self.flow.all(),
        }
    }
}
