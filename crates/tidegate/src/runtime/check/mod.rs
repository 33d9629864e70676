//! What a script may ask for, and what the answers would be, without running it.

mod draft;
mod explain;
mod forecast;
mod labels;

use std::fmt;

pub use draft::Draft;
pub use explain::{Explanation, Probe};
use serde::{Serialize, Serializer, ser::SerializeStruct};
use tidegate_capability::{Capability, Data, LabelTable, Limit, Verdict};
use tidegate_vm::check::{Analysis, Request, analyse};
use tidegate_vm::machine::Interrupt;

use self::labels::{Foresight, Objection};
use crate::report::Printable;
use crate::threads::contain;
use crate::{Cancellation, Failure, RunOptions, Runtime, Status};

impl Runtime {
    /// Lists every request that `source` may make, with the policy's answer, and runs nothing.
    ///
    /// The list errs on the long side: it covers functions that are never called, and has no target
    /// where only a run can tell. It follows labels, and says where the guard will or may object. It
    /// leaves out what depends on the world, such as where a symlink or a redirect leads. Of `options`, the
    /// inputs' names and labels, the author, the sets and the limits count. A policy written in Rust is
    /// asked about requests that are not real.
    ///
    /// ```
    /// use tidegate::{Policy, RunOptions, Runtime, Status};
    ///
    /// let runtime = Runtime::builder().policy(Policy::default().allow("fs.write=out/**")?).build()?;
    /// let check = runtime.check("open('src/main.py', 'w')", &RunOptions::new());
    /// assert_eq!(check.requests()[0].target(), Some("src/main.py"));
    /// assert_eq!(check.status(), Status::Denied);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn check(&self, source: &str, options: &RunOptions) -> Check {
        if let Err(failure) = options
            .check_for_start(|label| self.shared.check_spelling(label))
            .and_then(|()| self.shared.check_sets(&options.sets))
        {
            return Check::failed(failure);
        }
        let mut limits = self.limits().clone();
        options.apply_limits(&mut limits);
        let inputs: Vec<&str> = options.inputs.iter().map(|(name, _)| name.as_str()).collect();
        let deadline = options.cancel.iter().cloned().fold(Cancellation::default(), Cancellation::or);
        let deadline = Deadline(deadline.within(Some(limits.time)));
        let analysis =
            match contain(|| analyse(source, &limits, &self.shared.toolbox.registry, &inputs, &deadline)) {
                Ok(Ok(analysis)) => analysis,
                Ok(Err(error)) => return Check::failed(Failure::uncompiled(&error)),
                Err(_) => return Check::failed(Failure::internal("the analysis panicked")),
            };
        let Analysis { requests: found, problems, flows } = analysis;
        let mut problems: Vec<_> = problems.iter().map(Failure::uncompiled).collect();
        let context = self.supposing(options.earlier.as_deref(), &options.sets).for_at_most(limits.time);
        let probe = |request: &Request| self.known_part(request, &options.author, &context).0;
        let mut foresight =
            Foresight { runtime: self, inputs: &options.inputs, probe: &probe, table: LabelTable::new() };
        let reached = flows.label(&found, |origin| match deadline.poll() {
            Some(_) => Default::default(),
            None => foresight.arising(origin),
        });
        let mut requests = Vec::new();
        for (request, reached) in found.into_iter().zip(reached) {
            if let Some(limit) = deadline.poll() {
                return Check::failed(Failure::exceeded(limit, &limits));
            }
            problems.extend(self.schema_mismatch(&request));
            let objection = foresight.objection(&request, &reached);
            requests.push(self.forecast(request, &options.author, &context).with(objection));
        }
        problems.sort_by_key(Failure::line);
        if let Some(limit) = context.overran() {
            return Check::failed(Failure::exceeded(limit, &limits));
        }
        let denial = requests.iter().find(|request| request.decision == Verdict::Deny && request.certain);
        let denial = denial.map(|request| Failure {
            line: Some(request.line),
            ..Failure::new(
                "PermissionError",
                format!("{} would be denied: {}", request.subject(), request.reason().unwrap_or_default()),
            )
        });
        Check { requests, problems, denial }
    }
}

struct Deadline(Cancellation);

impl Interrupt for Deadline {
    fn poll(&self) -> Option<Limit> {
        self.0.is_cancelled().then(|| if self.0.was_withdrawn() { Limit::Cancelled } else { Limit::Time })
    }
}

/// What [`Runtime::check`] found. It displays for a person or a model, and serialises for a program.
#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    requests: Vec<CheckedRequest>,
    problems: Vec<Failure>,
    denial: Option<Failure>,
}

impl Check {
    fn failed(error: Failure) -> Self {
        Self { requests: Vec::new(), problems: vec![error], denial: None }
    }

    /// `Failed` if there are problems, `Limit` if the source or its analysis is past a limit, `Denied` if a call is
    /// sure to be denied, and otherwise `Completed`.
    pub fn status(&self) -> Status {
        match (self.problems.first(), &self.denial) {
            (Some(problem), _) if problem.limit().is_some() => Status::Limit,
            (Some(_), _) => Status::Failed,
            (None, Some(_)) => Status::Denied,
            (None, None) => Status::Completed,
        }
    }

    /// One for each call site, capability and target, in the order of the source.
    pub fn requests(&self) -> &[CheckedRequest] {
        &self.requests
    }

    /// A syntax error; or names and tools that don't exist, and calls that don't fit a tool's schema.
    pub fn problems(&self) -> &[Failure] {
        &self.problems
    }

    /// The first problem, or else the first sure denial.
    pub fn error(&self) -> Option<&Failure> {
        self.problems.first().or(self.denial.as_ref())
    }
}

impl Serialize for Check {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Check", 4)?;
        fields.serialize_field("status", &self.status())?;
        fields.serialize_field("error", &self.error())?;
        fields.serialize_field("problems", &self.problems)?;
        fields.serialize_field("requests", &self.requests)?;
        fields.end()
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let requests = self.requests.iter().map(ToString::to_string);
        let problems = self.problems.iter().map(|problem| match problem.line() {
            Some(line) if problem.traceback.is_empty() => format!("line {line}: {}", Printable(problem)),
            _ => problem.to_string(),
        });
        let lines: Vec<_> = requests.chain(problems).collect();
        if lines.is_empty() {
            f.write_str("The script asks for nothing.")
        } else {
            f.write_str(&lines.join("\n"))
        }
    }
}

/// A request that a script may make, and the answer that it would get.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CheckedRequest {
    builtin: &'static str,
    capability: Capability,
    target: Option<String>,
    decision: Verdict,
    reason: Option<String>,
    line: u32,
    certain: bool,
    #[serde(serialize_with = "constant_arguments")]
    arguments: Vec<(String, Option<Data>)>,
    guard: Option<Objection>,
    #[serde(skip)]
    more_arguments: bool,
}

fn constant_arguments<S: Serializer>(
    arguments: &[(String, Option<Data>)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(arguments.iter().filter_map(|(name, value)| Some((name, value.as_ref()?))))
}

impl CheckedRequest {
    /// The governed builtin, such as `write_file`.
    pub fn builtin(&self) -> &str {
        self.builtin
    }

    /// The authority that it needs.
    pub fn capability(&self) -> Capability {
        self.capability
    }

    /// The normalised path, URL or name. `None` where only a run can tell, or where there is none.
    pub fn target(&self) -> Option<&str> {
        self.target.as_deref()
    }

    /// The most lenient answer that it can get.
    pub fn decision(&self) -> Verdict {
        self.decision
    }

    /// Whether that is the answer whatever the unknown parts turn out to be, and whatever labels they have.
    pub fn is_certain(&self) -> bool {
        self.certain
    }

    /// Why it would be refused or asked about.
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }

    /// The line of the call, or of the place where the function that makes it is passed on.
    pub fn line(&self) -> u32 {
        self.line
    }

    /// The arguments that are sure to be given, with their values where those are constant.
    pub fn arguments(&self) -> &[(String, Option<Data>)] {
        &self.arguments
    }

    /// Whether there may be other arguments.
    pub fn more_arguments(&self) -> bool {
        self.more_arguments
    }

    /// The stricter answer that it will or may get because of labels, and why. If it is sure to get that
    /// answer, [`decision`](Self::decision) and [`reason`](Self::reason) give it too.
    pub fn objection(&self) -> Option<(Verdict, &str)> {
        self.guard.as_ref().map(|objection| (objection.decision, objection.reason.as_str()))
    }

    fn with(mut self, objection: Option<Objection>) -> Self {
        self.guard = objection.filter(|objection| objection.decision > self.decision);
        if let Some(objection) = &self.guard {
            // A question can still turn out to be a refusal, if that is what the rules leave open.
            self.certain = objection.certain && (self.certain || objection.decision == Verdict::Deny);
            if objection.certain {
                (self.decision, self.reason) = (objection.decision, Some(objection.reason.clone()));
            }
        }
        self
    }

    fn subject(&self) -> String {
        match (&self.target, self.capability) {
            (Some(target), capability) => format!("{capability} {}", Printable(target)),
            (None, capability @ (Capability::Clock | Capability::Random)) => capability.to_string(),
            (None, capability) => format!("{capability} any {}", capability.noun()),
        }
    }
}

impl fmt::Display for CheckedRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// A longer value is shown as if it were unknown.
        const LONGEST: usize = 40;
        let answer = format!("{}{}", self.decision, if self.certain { "" } else { "?" });
        write!(f, "line {:<4} {answer:6} {}", self.line, self.subject())?;
        if matches!(
            self.capability,
            Capability::ToolInvoke | Capability::AgentCall | Capability::Syscall | Capability::Subprocess
        ) {
            let shown = self.arguments.iter().map(|(name, value)| {
                let text = value.as_ref().and_then(|value| serde_json::to_string(value).ok());
                format!("{name}={}", text.as_deref().filter(|text| text.len() <= LONGEST).unwrap_or("?"))
            });
            let shown: Vec<_> = shown.chain(self.more_arguments.then(|| "...".to_owned())).collect();
            write!(f, "({})", Printable(shown.join(", ")))?;
        }
        self.reason.iter().try_for_each(|reason| write!(f, ": {}", Printable(reason)))?;
        let mut doubt = self.guard.iter().filter(|objection| !objection.certain);
        doubt.try_for_each(|objection| {
            write!(f, "{} {objection}", if self.reason.is_some() { ";" } else { ":" })
        })
    }
}
