//! What the guard will say to a script's requests, or may, once their data has labels.

use std::fmt;

use serde::Serialize;
use tidegate_capability::{
    Capability, Data, LabelTable, Labelled, Labels, Operation, SECRET, UNTRUSTED, Verdict, is_secret_file,
};
use tidegate_vm::check::{Carried, Origin, Reached, Request};

use super::explain::Reach;
use super::{Explanation, Probe};
use crate::Runtime;
use crate::report::Printable;

/// What the arguments that a `*` or `**` may bring are called.
const OTHERS: &str = "...";

/// A stricter answer that a request will or may get because of labels.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct Objection {
    pub decision: Verdict,
    pub certain: bool,
    pub reason: String,
}

impl fmt::Display for Objection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let answer = if self.decision == Verdict::Deny { "be refused" } else { "need approval" };
        write!(
            f,
            "it {} {answer} for its labels: {}",
            if self.certain { "will" } else { "may" },
            Printable(&self.reason)
        )
    }
}

/// Puts a script's requests to the real judges, with the labels that can reach them.
pub(super) struct Foresight<'a> {
    pub runtime: &'a Runtime,
    pub inputs: &'a [(String, Labelled)],
    /// The request as it would be with no labels, given the parts of it that are known.
    pub probe: &'a dyn Fn(&Request) -> Option<Probe>,
    pub table: LabelTable,
}

impl Foresight<'_> {
    /// The labels that arise at `origin`.
    pub fn arising(&mut self, origin: Origin<'_>) -> Carried {
        match origin {
            Origin::Input(nth) => {
                let (name, input) = &self.inputs[nth];
                let mut carried = Carried::default();
                for mark in input.marks() {
                    let labels = self.table.intern("input", name, mark.source().labels(), None);
                    carried.possible |= labels;
                    carried.sure |= if mark.at().is_empty() { labels } else { Labels::NONE };
                }
                carried
            }
            Origin::Result(request) => self.on_result(request),
        }
    }

    fn on_result(&mut self, request: &Request) -> Carried {
        use Capability::{AgentCall, Env, FsRead, Network, Subprocess, Syscall, ToolInvoke};

        let (shared, target) = (&self.runtime.shared, request.target.as_deref());
        let explanation = target.and_then(|_| self.judge(&self.stand_in(request, None)?));
        let ruled = explanation.as_ref().map(|explanation| explanation.result.clone()).unwrap_or_default();
        let tool = target.map(str::to_owned).and_then(|name| match request.capability {
            ToolInvoke => shared.toolbox.find(&Operation::Tool { name, arguments: Data::Null }),
            AgentCall => shared.toolbox.find(&Operation::Agent { name, payload: Data::Null, schema: None }),
            Syscall => shared.toolbox.find(&Operation::Syscall { name, payload: Data::Null }),
            _ => None,
        });
        let reads_content = matches!(request.builtin, "read_file" | "read_bytes" | "hash_file");
        let mut whole: Vec<&str> = match request.capability {
            _ if ruled.replace_defaults || tool.is_some_and(|tool| tool.vouched) => Vec::new(),
            ToolInvoke | AgentCall | Network | Subprocess => vec![UNTRUSTED],
            Env if request.builtin == "env_get" => vec![SECRET],
            FsRead if reads_content && target.is_some_and(is_secret_file) => vec![SECRET],
            Syscall => {
                let meant =
                    self.runtime.syscalls().iter().filter(|spec| target.is_none_or(|name| name == spec.name));
                meant.flat_map(|spec| &spec.labels).map(String::as_str).collect()
            }
            _ => Vec::new(),
        };
        whole.extend(ruled.labels.iter().map(String::as_str));
        let mut some = whole.clone();
        some.extend(tool.iter().flat_map(|tool| &tool.labels).map(|(_, label)| label.as_str()));
        some.extend(ruled.fields.iter().flat_map(|field| &field.labels).map(String::as_str));
        if ruled.fields.iter().any(|field| field.replace_defaults) {
            // Which part a script takes is not followed, and it may be a trusted one.
            whole = ruled.labels.iter().map(String::as_str).collect();
        }
        let is_judged = explanation.is_some_and(|explanation| explanation.decision() != Verdict::Deny);
        if !is_judged {
            some.extend(
                shared.policy_file.iter().flat_map(|policy| policy.labels_for_any(request.capability)),
            );
        }
        let (noun, name) = (request.capability.noun(), target.unwrap_or("of any name"));
        let mut bits = |mut labels: Vec<&str>| {
            labels.sort_unstable();
            labels.dedup();
            self.table.intern(noun, &name[..name.floor_char_boundary(200)], &labels, Some(request.line))
        };
        // A variable that is not set is no secret.
        let sure = if is_judged && request.capability != Env { bits(whole) } else { Labels::NONE };
        Carried { sure, possible: sure | bits(some) }
    }

    /// What labels will or may make of `request`, if that is stricter than its answer without them.
    pub fn objection(&self, request: &Request, reached: &Reached) -> Option<Objection> {
        if reached.seen.possible.is_empty() {
            return None;
        }
        let plain = self.stand_in(request, Some(reached))?;
        let with = |pick: fn(Carried) -> Labels| {
            let mut probe = plain.clone();
            let sources = |(reach, carried)| (reach, self.table.set(pick(carried)).to_provenance());
            probe.followed = reaches(request, reached).into_iter().map(sources).collect();
            self.judge(&probe)
        };
        let lenient = self.judge(&plain)?.decision();
        let worst = with(|carried| carried.possible).filter(|worst| worst.decision() > lenient)?;
        let sure = with(|carried| carried.sure).filter(|sure| sure.decision() == worst.decision());
        let is_fixed = request.is_named && !request.more_arguments && !self.rests_on_unknowns(request);
        let (decision, certain) = (worst.decision(), is_fixed && sure.is_some());
        Some(Objection {
            decision,
            certain,
            reason: sure.unwrap_or(worst).reason().unwrap_or_default().to_owned(),
        })
    }

    /// Whether the real values may get another answer than their stand-ins.
    fn rests_on_unknowns(&self, request: &Request) -> bool {
        match (&request.target, &self.runtime.shared.policy_file) {
            (None, _) => true,
            (Some(target), Some(policy)) => policy.looks_at_values(request.capability, target),
            (Some(_), None) => request.arguments.iter().any(|(_, value)| value.is_none()),
        }
    }

    fn judge(&self, probe: &Probe) -> Option<Explanation> {
        self.runtime.explain_one(probe, None).ok()
    }

    /// The request, with something harmless for each part that only a run can tell.
    fn stand_in(&self, request: &Request, reached: Option<&Reached>) -> Option<Probe> {
        let any = if request.capability == Capability::Network { "https://any.invalid/" } else { "any" };
        let target = Some(request.target.as_deref().unwrap_or(any).to_owned());
        let mut probe = (self.probe)(&Request { target, ..request.clone() })?;
        let unknown =
            request.arguments.iter().filter(|(_, value)| value.is_none()).map(|(name, _)| name.as_str());
        let mut names: Vec<&str> = unknown.collect();
        if let Some(reached) = reached.filter(|_| request.more_arguments) {
            names.extend(optional(request, reached));
        }
        for name in names {
            probe = match (request.capability, name) {
                (Capability::ToolInvoke | Capability::AgentCall | Capability::Syscall, _)
                | (_, "content" | "value" | "body" | "input") => probe.argument(name, "any"),
                (_, "headers" | "env") => probe.argument(name, Data::map([("any", Data::from("any"))])),
                _ => probe,
            };
        }
        Some(probe)
    }
}

/// The arguments that are not sure to be given, but may be, with labels.
fn optional<'a>(request: &Request, reached: &'a Reached) -> Vec<&'a str> {
    let unnamed: &[&str] = match request.capability {
        _ if reached.others.is_empty() => &[],
        Capability::Network => &["headers", "body"],
        Capability::Subprocess => &["input", "env"],
        Capability::FsWrite => &["content"],
        Capability::MemoryWrite => &["value"],
        _ => &[OTHERS],
    };
    let named = reached.arguments.iter().filter(|(_, carried)| !carried.possible.is_empty());
    let mut names: Vec<&str> = named.map(|(name, _)| name.as_str()).chain(unnamed.iter().copied()).collect();
    names.retain(|name| request.arguments.iter().all(|(own, _)| own != name));
    names.sort_unstable();
    names.dedup();
    names
}

/// Each part of `request` that labels can reach. A constant has none.
fn reaches(request: &Request, reached: &Reached) -> Vec<(Reach, Carried)> {
    let others = Carried { sure: Labels::NONE, possible: reached.others };
    let on = |name: &str| {
        let own =
            reached.arguments.iter().find(|(own, _)| own == name).map(|(_, own)| *own).unwrap_or_default();
        // A stand-in writes where the real request renames, and has no destination.
        let sure = if name == "destination" { Labels::NONE } else { own.sure };
        (Reach::Argument(name.to_owned()), Carried { sure, possible: own.possible | reached.others })
    };
    let unknown = request.arguments.iter().filter(|(_, value)| value.is_none());
    let mut all: Vec<_> = unknown.map(|(name, _)| on(name)).collect();
    if request.more_arguments {
        all.extend(optional(request, reached).into_iter().map(on));
    }
    if request.target.is_none() {
        all.push(match request.capability {
            Capability::ToolInvoke | Capability::AgentCall | Capability::Syscall => (Reach::Target, others),
            _ => (Reach::Argument(String::new()), others),
        });
    }
    all.push((Reach::Run, reached.seen));
    all
}
