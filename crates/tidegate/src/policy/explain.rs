//! Which rule decides a request, for one that is described and never made.

use std::fmt;

use serde::Serialize;
use tidegate_capability::{
    Capability, CapabilityRequest, ClockKind, Command, Data, Flow, HttpRequest, HttpUrl, LabelTable, Labels,
    NormalPath, Operation, Verdict, WriteMode,
};
use tidegate_vm::machine::Judge;

use super::decide::describe;
use super::file::capability_named;
use super::pattern::Subject;
use super::rule::Table;
use super::{Policy, PolicyError};
use crate::Runtime;

/// A request to put to [`Runtime::explain`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Probe {
    capability: Capability,
    target: String,
    arguments: Vec<(String, Data)>,
    carried: Vec<(String, String)>,
    seen: Vec<String>,
    /// The labels of the script's author, which the target and every argument carry.
    pub(crate) author: Vec<String>,
}

impl Probe {
    /// A request for `capability`, such as `fs.write`, on `target`, which is empty for the clock and entropy.
    pub fn new(capability: &str, target: impl Into<String>) -> Result<Self, PolicyError> {
        let (capability, target) = (capability_named(capability)?, target.into());
        Ok(Self {
            capability,
            target,
            arguments: Vec::new(),
            carried: Vec::new(),
            seen: Vec::new(),
            author: Vec::new(),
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

    fn operation(&self) -> Result<(&'static str, Operation), String> {
        let given =
            |name: &str| self.arguments.iter().find(|(own, _)| own == name).map(|(_, value)| value.clone());
        let path =
            || NormalPath::parse_in(&self.target, Some("/workspace")).map_err(|error| error.to_string());
        let (name, fields) = (self.target.clone(), Data::Map(self.arguments.clone()));
        Ok(match self.capability {
            Capability::Clock => ("clock", Operation::Clock(ClockKind::Wall)),
            Capability::Random => ("entropy", Operation::Entropy { length: 16 }),
            capability if name.is_empty() => {
                return Err(format!("{capability} needs a target: the {}", capability.noun()));
            }
            Capability::FsRead => ("read_file", Operation::ReadFile { path: path()? }),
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
                let (headers, body) = (Vec::new(), body.unwrap_or_default());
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
                    env: Vec::new(),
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
        Ok(flow)
    }
}

/// How a request would be answered, and why. It displays for a person, and serialises for a program.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Explanation {
    capability: Capability,
    pub(crate) target: String,
    decision: Verdict,
    pub(crate) by: &'static str,
    rule: Option<String>,
    reason: Option<String>,
    /// The rules whose target matches, each with what became of it.
    considered: Vec<String>,
}

impl Explanation {
    /// The answer.
    pub fn decision(&self) -> Verdict {
        self.decision
    }

    /// The rule that had the policy's last word, if one did.
    pub fn rule(&self) -> Option<&str> {
        self.rule.as_deref()
    }

    /// Why the request would be refused or asked about.
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let by = match (self.by, &self.rule) {
            ("policy", Some(rule)) => rule.clone(),
            ("policy", None) => "default".to_owned(),
            (layer, _) => format!("the {layer}"),
        };
        write!(
            f,
            "{} {}, by {by}",
            self.decision,
            format!("{} {}", self.capability, self.target).trim_end()
        )?;
        self.reason.iter().try_for_each(|reason| write!(f, "\n  {reason}"))?;
        self.considered.iter().try_for_each(|rule| write!(f, "\n  {rule}"))
    }
}

impl Runtime {
    /// Judges a request as the gate would, by the floor, the policies, the guard and the scan, and
    /// performs nothing.
    pub fn explain(&self, probe: &Probe) -> Result<Explanation, PolicyError> {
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
        let request = request.with_flow(&flow, &table).mutating(mutating);
        let (judgement, _) = self.shared.judges.layers().judge(&request);
        Ok(Explanation {
            capability: probe.capability,
            target: request.target().to_owned(),
            decision: judgement.verdict,
            by: match judgement.by {
                Judge::Floor => "floor",
                Judge::Policy => "policy",
                Judge::Escalation | Judge::Secrets => "guard",
                Judge::Scan => "scan",
            },
            rule: judgement.rule.map(|rule| rule.to_string()),
            reason: judgement.reason,
            considered: self
                .shared
                .policy_file
                .iter()
                .flat_map(|policy| policy.considered(&request))
                .collect(),
        })
    }
}

impl Policy {
    fn considered(&self, request: &CapabilityRequest<'_>) -> Vec<String> {
        let subject = Subject::of(request);
        let rules = self.rules_for(request.capability(), &subject);
        let each = rules.map(|rule| match (rule.miss(request), rule.table) {
            (Some(miss), _) => format!("{} would match {}", rule.name, describe(rule, miss)),
            (None, Table::Source) => format!("{} labels the result {:?}", rule.name, rule.clauses.labels),
            (None, _) => format!("{} matches", rule.name),
        });
        each.collect()
    }
}
