//! Which rule decides a request, for one that is described and never made.

use std::fmt;

use serde::Serialize;
use tidegate_capability::{
    Capability, CapabilityRequest, ClockKind, Command, Data, Extent, Flow, HttpRequest, HttpUrl, Judge,
    LabelTable, Labels, NormalPath, Operation, Provenance, ResultLabels, Verdict, WriteMode,
};
use tidegate_vm::gate::BUILT_IN_SYSCALLS;

use crate::journal::protections::{Protections, SharedProtections};
use crate::policy::capability_named;
use crate::policy::sets::Sets;
use crate::run::judges::JudgingContext;
use crate::{PolicyError, Runtime};

/// A request to put to [`Runtime::explain`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Probe {
    capability: Capability,
    target: String,
    arguments: Vec<(String, Data)>,
    /// Labels whose sources are known, as `check` finds them.
    pub(super) followed: Vec<(Reach, Provenance)>,
    carried: Vec<(String, String)>,
    seen: Vec<String>,
    /// The labels of the script's author, which the target and every argument carry.
    pub(crate) author: Vec<String>,
    sets: Sets,
    /// For a check: the sets and remembered approvals to judge by, in place of `sets`.
    pub(crate) context: Option<JudgingContext>,
}

/// Where in a request labels have got to.
#[derive(Clone, Debug)]
pub(super) enum Reach {
    /// The argument of this name. If the probe has none, it is an option, whose labels go to the first.
    Argument(String),
    Target,
    /// Only to the run, which has seen them.
    Run,
}

impl Probe {
    /// A request for `capability`, such as `fs.write`, on `target`, which is empty for the clock and entropy.
    pub fn new(capability: &str, target: impl Into<String>) -> Result<Self, PolicyError> {
        let (capability, target) = (capability_named(capability)?, target.into());
        Ok(Self {
            capability,
            target,
            arguments: Vec::new(),
            followed: Vec::new(),
            carried: Vec::new(),
            seen: Vec::new(),
            author: Vec::new(),
            sets: Sets::default(),
            context: None,
        })
    }

    /// Adds an argument.
    pub fn argument(mut self, name: impl Into<String>, value: impl Into<Data>) -> Self {
        self.arguments.push((name.into(), value.into()));
        self
    }

    /// Puts a label on an argument.
    pub fn carries(mut self, argument: impl Into<String>, label: impl Into<String>) -> Self {
        self.carried.push((argument.into(), label.into()));
        self
    }

    /// Says that the run has seen data with this label.
    pub fn after(mut self, label: impl Into<String>) -> Self {
        self.seen.push(label.into());
        self
    }

    /// Says that the user wrote these words, which feed the set `user`.
    pub fn user_said(mut self, words: &str) -> Self {
        self.sets.add_words(words);
        self
    }

    /// Says that the host or a tool has added this text or number to a set.
    pub fn add_to_set(mut self, set: &str, value: impl Into<Data>) -> Self {
        self.sets.add(set, &value.into());
        self
    }

    fn operation(&self) -> Result<(&'static str, Operation), String> {
        let given =
            |name: &str| self.arguments.iter().find(|(own, _)| own == name).map(|(_, value)| value.clone());
        let pairs = |name: &str| -> Vec<(String, String)> {
            let pair = |(name, value): &(String, Data)| {
                (name.clone(), value.as_str().unwrap_or_default().to_owned())
            };
            given(name).as_ref().and_then(Data::as_map).unwrap_or_default().iter().map(pair).collect()
        };
        let path = || NormalPath::from_script(&self.target).map_err(|error| error.to_string());
        let (name, fields) = (self.target.clone(), Data::Map(self.arguments.clone()));
        Ok(match self.capability {
            Capability::Clock => ("clock", Operation::Clock(ClockKind::Wall)),
            Capability::Random => ("entropy", Operation::Entropy { length: 16 }),
            capability if name.is_empty() => {
                return Err(format!("{capability} needs a target: the {}", capability.noun()));
            }
            Capability::FsRead => ("read_file", Operation::ReadFile { path: path()?, extent: Extent::Whole }),
            Capability::FsWrite => {
                let content = given("content").unwrap_or_else(|| "".into());
                ("write_file", Operation::WriteFile { path: path()?, content, mode: WriteMode::Replace })
            }
            Capability::ToolInvoke => ("tool_call", Operation::Tool { name, arguments: fields }),
            Capability::AgentCall => ("agent_call", Operation::Agent { name, payload: fields, schema: None }),
            Capability::MemoryRead => ("memory_get", Operation::MemoryGet { key: name }),
            Capability::MemoryWrite => {
                ("memory_put", Operation::MemoryPut { key: name, value: given("value").unwrap_or_default() })
            }
            Capability::Env => ("env_get", Operation::EnvGet { name }),
            Capability::Network => {
                let (url, body) = (HttpUrl::parse(&name).map_err(|error| error.to_string())?, given("body"));
                let usual = if body.is_some() { "POST" } else { "GET" };
                let method = given("method").as_ref().and_then(Data::as_str).unwrap_or(usual).to_uppercase();
                let (headers, body) = (pairs("headers"), body.unwrap_or_default());
                let request =
                    HttpRequest { method, url, headers, body, timeout: None, follow_redirects: true };
                ("http_request", Operation::Http(Box::new(request)))
            }
            Capability::Subprocess => {
                let words = |argv: &Data| {
                    argv.as_list()?.iter().map(|word| Some(word.as_str()?.to_owned())).collect()
                };
                let argv: Option<Vec<String>> =
                    given("argv").map_or(Some(vec![name.clone()]), |argv| words(&argv));
                let argv = argv.filter(|argv| argv.first() == Some(&name));
                let command = Command {
                    argv: argv.ok_or(format!("`argv` must be a list of text that starts with {name:?}"))?,
                    input: given("input").unwrap_or_default(),
                    cwd: NormalPath::workspace(),
                    env: pairs("env"),
                    timeout: None,
                    merge_stderr: false,
                };
                ("subprocess_run", Operation::Subprocess(Box::new(command)))
            }
            _ => ("syscall", Operation::Syscall { name, payload: fields }),
        })
    }

    fn flow(&self, request: &CapabilityRequest<'_>, table: &mut LabelTable) -> Result<Flow, String> {
        let names: Vec<&str> = request.arguments().map(|argument| argument.name()).collect();
        let mentioned =
            self.arguments.iter().map(|(name, _)| name).chain(self.carried.iter().map(|(name, _)| name));
        if let Some(name) = mentioned.into_iter().find(|name| !names.contains(&name.as_str())) {
            let given = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            return Err(format!("this request has no argument `{name}`; its arguments are: {given}"));
        }
        let mut flow = Flow { arguments: names.iter().map(|_| Labels::NONE).collect(), ..Flow::default() };
        let mut bit = |label: &String| table.intern("a", "supposed source", &[label], None);
        for (name, labels) in names.iter().zip(&mut flow.arguments) {
            let own = self.carried.iter().filter(|(argument, _)| argument == name);
            *labels = own.fold(Labels::NONE, |all, (_, label)| all | bit(label));
        }
        flow.ambient = self.author.iter().fold(Labels::NONE, |all, label| all | bit(label));
        flow.seen = self.seen.iter().fold(flow.all(), |all, label| all | bit(label));
        for (reach, sources) in &self.followed {
            let labels = sources.sources().iter().fold(Labels::NONE, |all, source| all | table.admit(source));
            flow.seen |= labels;
            match reach {
                Reach::Argument(name) => {
                    let position = names.iter().position(|own| own == name).unwrap_or(0);
                    *flow.arguments.get_mut(position).unwrap_or(&mut flow.target) |= labels;
                }
                Reach::Target => flow.target |= labels,
                Reach::Run if table.set(flow.ambient).is_untrusted() => flow.ambient |= labels,
                Reach::Run => {}
            }
        }
        Ok(flow)
    }
}

/// How a request would be answered, and why. It displays for a person, and serialises for a program.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Explanation {
    capability: Capability,
    pub(crate) target: String,
    decision: Verdict,
    by: Judge,
    rule: Option<String>,
    reason: Option<String>,
    nearest_rule: Option<String>,
    flagged: Vec<String>,
    /// The rules whose target matches, each with what became of it.
    considered: Vec<String>,
    #[serde(skip)]
    pub(super) result: ResultLabels,
}

impl Explanation {
    /// The answer.
    pub fn decision(&self) -> Verdict {
        self.decision
    }

    /// The layer that had the last word.
    pub fn by(&self) -> Judge {
        self.by
    }

    /// The rule that had the policy's last word, if one did.
    pub fn rule(&self) -> Option<&str> {
        self.rule.as_deref()
    }

    /// Why the request would be refused or asked about.
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }

    /// For an ask: the allow that came nearest, as a question would name it.
    pub fn nearest_rule(&self) -> Option<&str> {
        self.nearest_rule.as_deref()
    }

    /// For an ask: the arguments that a question would flag.
    pub fn flagged(&self) -> &[String] {
        &self.flagged
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let by = match self.by {
            Judge::Floor => "the floor",
            Judge::Escalation | Judge::Secrets => "the guard",
            Judge::Scan => "the scan",
            Judge::Budget => "a budget",
            _ => self.rule().unwrap_or("default"),
        };
        write!(
            f,
            "{} {}, by {by}",
            self.decision,
            format!("{} {}", self.capability, self.target).trim_end()
        )?;
        self.reason.iter().try_for_each(|reason| write!(f, "\n  {reason}"))?;
        if !self.flagged.is_empty() {
            write!(f, "\n  flagged: {}", self.flagged.join(", "))?;
        }
        self.considered.iter().try_for_each(|rule| write!(f, "\n  {rule}"))
    }
}

impl Runtime {
    /// Judges a request as the gate would, by the floor, the policies, the guard and the scan, and
    /// performs nothing.
    ///
    /// A syscall makes two requests, and the stricter answer is given.
    pub fn explain(&self, probe: &Probe) -> Result<Explanation, PolicyError> {
        self.shared.check_sets(&probe.sets).map_err(|failure| PolicyError::new(failure.message))?;
        let first = self.explain_one(probe, None)?;
        let second = match probe.capability {
            Capability::Syscall => self.explain_second(probe)?,
            _ => None,
        };
        Ok(second.filter(|second| second.decision > first.decision).unwrap_or(first))
    }

    fn explain_second(&self, syscall: &Probe) -> Result<Option<Explanation>, PolicyError> {
        let Some((_, capability)) = BUILT_IN_SYSCALLS.iter().find(|(name, _)| *name == syscall.target) else {
            let spec = self.syscalls().iter().find(|spec| spec.name == syscall.target);
            return spec.map(|spec| self.explain_one(syscall, Some(spec.capability))).transpose();
        };
        let key = syscall.arguments.iter().find(|(name, _)| name == "key").and_then(|(_, key)| key.as_str());
        let key =
            key.ok_or_else(|| PolicyError::new(format!("{} needs the argument `key`", syscall.target)))?;
        self.explain_one(&Probe { capability: *capability, target: key.to_owned(), ..syscall.clone() }, None)
            .map(Some)
    }

    /// One request: the probe's own, or the same under the capability `instead`.
    pub(super) fn explain_one(
        &self,
        probe: &Probe,
        instead: Option<Capability>,
    ) -> Result<Explanation, PolicyError> {
        let (builtin, operation) = probe.operation().map_err(PolicyError::new)?;
        let mut table = LabelTable::new();
        let request = CapabilityRequest::new(builtin, &operation);
        let mut flow = probe.flow(&request, &mut table).map_err(PolicyError::new)?;
        let specs = match probe.capability {
            Capability::ToolInvoke => self.tools(),
            Capability::AgentCall => self.agents(),
            _ => &[],
        };
        let spec = specs.iter().find(|spec| spec.name == probe.target);
        flow.read_only_hint = spec.is_some_and(|spec| spec.read_only_hint);
        let mutating = request.is_mutating() && !spec.is_some_and(|spec| spec.read_only);
        let mutating =
            mutating && !(probe.capability == Capability::Syscall && self.syscall_only_reads(&probe.target));
        let capability = instead.unwrap_or(probe.capability);
        let request =
            request.about(capability, operation.subject().1).with_flow(&flow, &table).mutating(mutating);
        let context = probe.context.clone().unwrap_or_else(|| self.supposing(None, &probe.sets));
        let request = request.within(Some(&context));
        let (judgement, _) = context.layers().judge(&request);
        let flagged = match (judgement.verdict, &judgement.nearest) {
            (Verdict::Ask, Some(nearest)) => {
                nearest.flagged.iter().map(|each| each.argument.clone()).collect()
            }
            (Verdict::Ask, None) => {
                request.arguments().map(|argument| argument.shown_name().to_owned()).collect()
            }
            _ => Vec::new(),
        };
        Ok(Explanation {
            capability,
            target: request.target().to_owned(),
            decision: judgement.verdict,
            by: judgement.by,
            rule: judgement.rule.map(|rule| rule.to_string()),
            reason: judgement.reason,
            nearest_rule: judgement.nearest.and_then(|nearest| nearest.rule),
            flagged,
            considered: self
                .shared
                .policy_file
                .iter()
                .flat_map(|policy| policy.considered(&request))
                .collect(),
            result: judgement.result,
        })
    }

    /// What a run would begin with, after `earlier` entries and with these additions to its sets.
    pub(super) fn supposing(&self, earlier: Option<&Protections>, sets: &Sets) -> JudgingContext {
        let mut protections = earlier.cloned().unwrap_or_default();
        protections.sets.join(sets);
        JudgingContext::supposed(&self.shared, &self.tenant, &SharedProtections::holding(protections))
    }

    fn syscall_only_reads(&self, name: &str) -> bool {
        BUILT_IN_SYSCALLS.contains(&(name, Capability::MemoryRead))
            || self.syscalls().iter().any(|spec| spec.name == name && !spec.mutating)
    }
}
