//! One rule, for one capability. A table that lists several capabilities makes a rule for each.

use std::sync::{Arc, OnceLock};

use sha2::{Digest, Sha256};
use tidegate_capability::{
    Budget, Candidate, Capability, CapabilityRequest, FieldRule, Terms, Unmet, Verdict, hex,
};

use super::pattern::{ArgumentPattern, Side, Subject, Targets};
use crate::threads::pace::Pace;

/// The table in which a rule was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Table {
    Decides(Verdict),
    Source,
    Budget,
}

impl Table {
    pub const ALLOW: Self = Self::Decides(Verdict::Allow);
    pub const ASK: Self = Self::Decides(Verdict::Ask);
    pub const DENY: Self = Self::Decides(Verdict::Deny);

    pub fn name(self) -> &'static str {
        match self {
            Self::Decides(verdict) => verdict.name(),
            Self::Source => "source",
            Self::Budget => "budget",
        }
    }
}

/// All that a table says besides its capabilities and targets.
#[derive(Clone, Debug, Default)]
pub(crate) struct Clauses {
    pub args: Vec<ArgumentPattern>,
    pub other_args: Vec<String>,
    pub carries: Vec<String>,
    pub after: Vec<String>,
    pub reason: Option<String>,
    pub read_only: bool,
    pub trust_read_only_hint: bool,
    pub accepts_untrusted: Option<Vec<String>>,
    pub accepts_secret: Vec<String>,
    pub credential: Option<String>,
    pub env: Vec<String>,
    pub labels: Vec<String>,
    pub otherwise: bool,
    /// The parts of a result that a source is about; with none, the whole.
    pub fields: Vec<String>,
    pub adds_to: Option<String>,
    pub budget: Option<Budget>,
}

/// Where a rule was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    /// Which of the policy's files, from 0.
    pub file: usize,
    pub line: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Rule {
    pub table: Table,
    pub capability: Capability,
    pub target: Targets,
    pub clauses: Clauses,
    /// `None` for a rule that was added to the file's.
    pub place: Option<Place>,
    /// For reports and journals: `[[allow]] at line 3`, or among several files, `[[allow]] at line 3 of team.toml`.
    pub name: Arc<str>,
    terms: Terms,
    /// For a source: its targets with no other spellings, which alone lose their default label.
    plain_target: Option<Targets>,
    fingerprint: OnceLock<Arc<str>>,
}

impl Rule {
    /// `written` has its place and, in a policy of several files, the name of its own.
    pub fn new(
        table: Table,
        capability: Capability,
        target: Targets,
        clauses: Clauses,
        written: Option<(Place, Option<&str>)>,
    ) -> Self {
        let name = match (written, target.patterns.first()) {
            (Some((Place { line, .. }, None)), _) => format!("[[{}]] at line {line}", table.name()),
            (Some((Place { line, .. }, Some(file))), _) => {
                format!("[[{}]] at line {line} of {file}", table.name())
            }
            (None, Some(pattern)) => format!("{} {capability}={}", table.name(), pattern.written),
            (None, None) => format!("{} {capability}", table.name()),
        };
        let terms = terms(capability, &target, &clauses);
        let plain_target = (table == Table::Source).then(|| target.read_plainly(capability));
        Self {
            table,
            capability,
            target,
            clauses,
            place: written.map(|(place, _)| place),
            name: name.into(),
            terms,
            plain_target,
            fingerprint: OnceLock::new(),
        }
    }

    /// What this rule vouches for in a request that it matches.
    pub(super) fn terms(&self, request: &CapabilityRequest<'_>, subject: &Subject<'_>) -> Terms {
        match subject {
            Subject::Url(_) if self.target.matches_by_host(subject) => self.terms.clone().names_host(),
            _ if self.clauses.trust_read_only_hint && request.read_only_hint() => {
                self.terms.clone().read_only()
            }
            _ => self.terms.clone(),
        }
    }

    pub fn is_conditional(&self) -> bool {
        !(self.clauses.args.is_empty() && self.clauses.carries.is_empty() && self.clauses.after.is_empty())
    }

    /// Whether it vouches for anything, beyond allowing a request.
    pub(super) fn sets_terms(&self) -> bool {
        let clauses = &self.clauses;
        clauses.read_only
            || clauses.trust_read_only_hint
            || clauses.accepts_untrusted.is_some()
            || clauses.credential.is_some()
            || !(clauses.accepts_secret.is_empty() && clauses.env.is_empty())
            || self.target.patterns.iter().any(|pattern| pattern.names_host())
    }

    /// Tests everything but the target.
    pub(super) fn holds(&self, request: &CapabilityRequest<'_>, pace: &Pace<'_>) -> bool {
        let holds = |pattern: &ArgumentPattern| {
            pattern.holds(
                request.argument(&pattern.name).as_ref().map(|given| given.value()),
                self.target.side,
                pace,
            )
        };
        !self.is_conditional()
            || (self.labels_hold(request)
                && self.clauses.args.iter().all(holds)
                && request.arguments().all(|argument| pace.allows(16) && self.tolerates(argument.name())))
    }

    pub(super) fn labels_hold(&self, request: &CapabilityRequest<'_>) -> bool {
        let Clauses { carries, after, .. } = &self.clauses;
        (carries.is_empty() || carries.iter().any(|label| request.carries().has(label)))
            && (after.is_empty() || after.iter().any(|label| request.seen().has(label)))
    }

    /// Each argument that keeps it from matching.
    pub(super) fn unmet(&self, request: &CapabilityRequest<'_>, pace: &Pace<'_>) -> Vec<Unmet> {
        /// More than a question flags, so that a rule which is cut short here is never taken as near.
        const MOST_UNNAMED: usize = 100;

        let failed = self.clauses.args.iter().filter_map(|pattern| {
            let given = request.argument(&pattern.name);
            let value = given.as_ref().map(|given| given.value());
            (!pattern.holds(value, self.target.side, pace)).then(|| Unmet {
                argument: pattern.name.clone(),
                wanted: format!("where {pattern}"),
                items: value.and_then(|value| pattern.failing_items(value, pace)),
            })
        });
        let unnamed =
            request.arguments().filter(|argument| !self.tolerates(argument.name())).take(MOST_UNNAMED);
        let unnamed = unnamed.map(|argument| {
            let mut named: Vec<&str> = self.named_arguments().collect();
            named.sort_unstable();
            named.dedup();
            let wanted =
                format!("without `{:.40}` (it takes `{}`)", argument.shown_name(), named.join("`, `"));
            Unmet { argument: format!("{:.256}", argument.name()), wanted, items: None }
        });
        failed.chain(unnamed).collect()
    }

    /// This rule as one that could let `request` through, but for `unmet`.
    pub(super) fn candidate(
        &self,
        request: &CapabilityRequest<'_>,
        subject: &Subject<'_>,
        unmet: Vec<Unmet>,
    ) -> Candidate {
        let digest = || hex(&Sha256::digest(self.scope() + &self.remarks())[..8]).into();
        Candidate {
            rule: Some(Arc::clone(&self.name)),
            fingerprint: Some(Arc::clone(self.fingerprint.get_or_init(digest))),
            terms: self.terms(request, subject),
            conditions: self.clauses.args.len(),
            unmet,
        }
    }

    /// Whether a source names `subject` itself, and not another spelling of it or the folder that it is in.
    pub(super) fn names_plainly(&self, subject: &Subject<'_>) -> bool {
        self.plain_target.as_ref().is_none_or(|target| target.matches(subject))
    }

    /// What a source says of the parts of a result. Under another spelling it only adds labels.
    pub(super) fn field_rules(&self, is_plain: bool) -> impl Iterator<Item = FieldRule> {
        let Clauses { fields, labels, adds_to, .. } = &self.clauses;
        let whole = (fields.is_empty() && adds_to.is_some()).then_some("");
        fields.iter().map(String::as_str).chain(whole).map(move |path| {
            let field = FieldRule::new(path, labels);
            FieldRule {
                replace_defaults: field.replace_defaults && is_plain,
                adds_to: adds_to.clone(),
                ..field
            }
        })
    }

    /// The patterns for the programs that it may run: the first words of its `starts`, or else its targets.
    pub fn programs(&self) -> Vec<&str> {
        match self
            .clauses
            .args
            .iter()
            .find(|pattern| pattern.name == "argv" && pattern.alternatives.is_empty())
        {
            Some(argv) => {
                argv.starts.iter().filter_map(|words| Some(words.first()?.written.as_str())).collect()
            }
            None => self.target.patterns.iter().map(|pattern| pattern.written.as_str()).collect(),
        }
    }

    /// Whether a request may have this argument. An allow with `args` must name each one somewhere.
    pub(super) fn tolerates(&self, argument: &str) -> bool {
        if self.target.side == Side::Restricts || self.clauses.args.is_empty() {
            return true;
        }
        let is_target = match self.capability {
            Capability::FsRead | Capability::FsWrite => matches!(argument, "path" | "destination"),
            Capability::MemoryRead | Capability::MemoryWrite => argument == "key",
            Capability::Env => argument == "name",
            Capability::Network => argument == "url",
            _ => false,
        };
        self.named_arguments().any(|name| name == argument || name == "*")
            || (is_target && !self.target.patterns.is_empty())
            // Every HTTP request has one, whether or not the script passed it.
            || (self.capability == Capability::Network && argument == "method")
    }

    pub fn named_arguments(&self) -> impl Iterator<Item = &str> {
        let Clauses { args, other_args, accepts_untrusted, accepts_secret, .. } = &self.clauses;
        let listed = other_args.iter().chain(accepts_untrusted.iter().flatten()).chain(accepts_secret);
        let summed = self.clauses.budget.iter().flat_map(Budget::sums).map(|(name, _)| name);
        args.iter().map(|pattern| &pattern.name).chain(listed).chain(summed).map(String::as_str)
    }

    /// Its conditions in words, such as `` `repo` is "acme/app" ``.
    pub fn conditions(&self) -> Vec<String> {
        let Clauses { args, carries, after, .. } = &self.clauses;
        let mut conditions: Vec<String> = args.iter().map(ToString::to_string).collect();
        if !carries.is_empty() {
            conditions.push(format!("an argument carries {} data", carries.join(" or ")));
        }
        if !after.is_empty() {
            conditions.push(format!("the run has seen {} data", after.join(" or ")));
        }
        conditions
    }

    /// What it vouches for or labels, in parentheses after a space; nothing if there is nothing to say.
    pub fn remarks(&self) -> String {
        let clauses = &self.clauses;
        let mut notes = Vec::new();
        if clauses.read_only {
            notes.push("read-only".to_owned());
        }
        if !clauses.args.is_empty() && !clauses.other_args.is_empty() {
            notes.push(format!("may also pass {}", clauses.other_args.join(", ")));
        }
        if let Some(accepted) = &clauses.accepts_untrusted {
            let bounded =
                clauses.args.iter().filter(|pattern| pattern.bounds()).map(|pattern| pattern.name.as_str());
            let names: Vec<&str> = accepted.iter().map(String::as_str).chain(bounded).collect();
            notes.push(format!(
                "after untrusted data: {}",
                if names.is_empty() { "none".to_owned() } else { names.join(", ") }
            ));
        }
        if !clauses.accepts_secret.is_empty() {
            notes.push(format!("secrets may go in {}", clauses.accepts_secret.join(", ")));
        }
        if self.table == Table::Source {
            notes.push(if clauses.labels.is_empty() {
                "trusted".to_owned()
            } else {
                format!("labelled {}", clauses.labels.join(", "))
            });
        }
        if !clauses.fields.is_empty() {
            notes.push(format!("only {}", clauses.fields.join(", ")));
        }
        notes.extend(clauses.adds_to.iter().map(|set| format!("adds to the set {set}")));
        notes.extend(clauses.budget.iter().map(|budget| {
            let beyond = if budget.when_spent() == Verdict::Ask { ", then a person is asked" } else { "" };
            format!("{:?}: at most {budget}{beyond}", budget.name())
        }));
        if clauses.otherwise {
            notes.push("only where no allow will do".to_owned());
        }
        if notes.is_empty() { String::new() } else { format!(" ({})", notes.join("; ")) }
    }

    /// Its conditions, after a space; nothing if it has none.
    pub fn proviso(&self) -> String {
        match self.conditions() {
            conditions if conditions.is_empty() => String::new(),
            conditions => format!(" where {}", conditions.join(" and ")),
        }
    }

    /// Its targets and conditions in words.
    pub fn scope(&self) -> String {
        let written: Vec<&str> =
            self.target.patterns.iter().map(|pattern| pattern.written.as_str()).collect();
        let targets = if written.is_empty() { "any".to_owned() } else { written.join(", ") };
        targets + &self.proviso()
    }
}

fn terms(capability: Capability, target: &Targets, clauses: &Clauses) -> Terms {
    let mut terms = Terms::new();
    if clauses.read_only {
        terms = terms.read_only();
    }
    if let Some(accepted) = &clauses.accepts_untrusted {
        let bounded = clauses.args.iter().filter(|pattern| pattern.bounds()).map(|pattern| &pattern.name);
        terms = terms.accepts_untrusted(accepted).bounded(bounded);
    }
    let by_name = matches!(capability, Capability::ToolInvoke | Capability::AgentCall | Capability::Syscall);
    if by_name && !target.patterns.is_empty() {
        terms = terms.bounded_target();
    }
    if !clauses.accepts_secret.is_empty() {
        terms = terms.accepts_secret(&clauses.accepts_secret);
    }
    if !clauses.env.is_empty() {
        terms = terms.env(&clauses.env);
    }
    clauses.credential.iter().fold(terms, Terms::credential)
}
