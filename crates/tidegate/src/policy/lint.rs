//! What is valid in a policy, and probably not what its author meant.

use std::fmt;

use serde::Serialize;
use tidegate_capability::{Capability, GuardMode, UNTRUSTED};

use super::Policy;
use super::decide::granted_by_default;
use super::pattern::{ArgumentPattern, Side, Subject};
use super::rule::{Rule, Table};
use super::unmatched::Offered;
use crate::boundary::floor::runs_code;

/// The capabilities whose results are untrusted by default, and whose arguments leave the host.
const OUTWARD: [Capability; 3] = [Capability::ToolInvoke, Capability::AgentCall, Capability::Network];

/// Something to look at in a policy. Through serde it is `{"kind", "line", "message"}`, with a `"file"` in a
/// policy of several files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    kind: &'static str,
    line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    message: String,
}

impl Finding {
    /// `never-applies`, `broad-grant`, `write-and-execute`, `way-out` or `protection-off`.
    pub fn kind(&self) -> &str {
        self.kind
    }

    /// The line of the rule, if the finding is about one in the file.
    pub fn line(&self) -> Option<u32> {
        self.line
    }

    /// The name of that rule's file, if the policy has several.
    pub fn file(&self) -> Option<&str> {
        self.file.as_deref()
    }

    /// What was found, and what to do about it.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.file.iter().try_for_each(|file| write!(f, "{file}, "))?;
        self.line.iter().try_for_each(|line| write!(f, "line {line}: "))?;
        write!(f, "{}: {}", self.kind, self.message)
    }
}

impl Policy {
    /// Finds rules that never apply, broad grants, write plus execute, private data plus untrusted
    /// input plus a way out, and protections that are off.
    ///
    /// [`Runtime::lint`](crate::Runtime::lint) also finds the rules that name none of a runtime's tools.
    pub fn lint(&self) -> Vec<Finding> {
        self.lint_for(None)
    }

    pub(crate) fn lint_for(&self, runtime: Option<&Offered<'_>>) -> Vec<Finding> {
        let unmatched =
            [Side::Restricts, Side::Grants].into_iter().flat_map(|side| self.unmatched(side, runtime));
        let mut findings: Vec<_> =
            unmatched.map(|(rule, message)| self.finding("never-applies", Some(rule), message)).collect();
        for rule in &self.0.rules {
            let about = |kind, message| self.finding(kind, Some(rule), message);
            match self.never_applies(rule) {
                Some(why) => findings.push(about("never-applies", why)),
                None => findings.extend(too_broad(rule).map(|why| about("broad-grant", why))),
            }
            findings.extend(self.idle_clause(rule).map(|why| about("never-applies", why)));
        }
        let floors = self.unmatched_floors(runtime);
        findings.extend(floors.map(|message| self.finding("never-applies", None, message)));
        findings.extend(self.write_and_execute());
        findings.extend(self.way_out());
        let off = self.0.guard.weakened().chain(self.0.boundary.weakened());
        findings.extend(off.map(|message| self.finding("protection-off", None, message)));
        findings.sort_by_cached_key(|finding| (finding.line.is_none(), finding.file.clone(), finding.line));
        findings.dedup();
        findings
    }

    fn finding(&self, kind: &'static str, rule: Option<&Rule>, message: String) -> Finding {
        let place = rule.and_then(|rule| rule.place);
        let file = place.and_then(|place| self.0.text.name_of(place)).map(str::to_owned);
        Finding { kind, line: place.map(|place| place.line), file, message }
    }

    /// The findings that an operator should hear of before every run.
    pub(crate) fn warnings(&self, runtime: &Offered<'_>) -> Vec<String> {
        let unmatched = self.unmatched(Side::Restricts, Some(runtime));
        let unmatched =
            unmatched.into_iter().map(|(rule, why)| format!("{} protects nothing there: {why}", rule.name));
        let unguarded =
            self.0.rules.iter().filter_map(|rule| Some(format!("{}: {}", rule.name, lifts_the_guard(rule)?)));
        self.write_and_execute()
            .into_iter()
            .map(|finding| finding.message)
            .chain(unguarded)
            .chain(unmatched)
            .chain(self.unmatched_floors(Some(runtime)))
            .collect()
    }

    /// The allows that no deny or ask wholly overrides.
    fn live_allows(&self, capability: Capability) -> impl Iterator<Item = &Rule> {
        self.rules_of(capability)
            .filter(|rule| rule.table == Table::ALLOW && self.overridden_by(rule).is_none())
    }

    fn overridden_by(&self, rule: &Rule) -> Option<&Rule> {
        let stricter = |other: &Rule| match (other.table, rule.table) {
            (Table::ASK, Table::ASK) => rule.clauses.otherwise && !other.clauses.otherwise,
            (Table::Decides(theirs), Table::Decides(ours)) => theirs > ours && !other.clauses.otherwise,
            _ => false,
        };
        self.rules_of(rule.capability)
            .find(|other| stricter(other) && !other.is_conditional() && other.target.covers(&rule.target))
    }

    fn never_applies(&self, rule: &Rule) -> Option<String> {
        let (table, capability) = (rule.table.name(), rule.capability);
        if let Some(other) = self.overridden_by(rule) {
            return Some(format!(
                "{} covers all that this {table} of {capability} does, and beats it",
                other.name
            ));
        }
        if let Some(set) = rule.clauses.adds_to.as_ref().filter(|set| !self.names_set(set)) {
            return Some(format!("no rule has `in = [{set:?}]`, so adding to that set does nothing"));
        }
        let grants = |other: &&Rule| matches!(other.table, Table::ALLOW | Table::ASK);
        let granted =
            self.rules_of(capability).filter(grants).any(|other| other.target.may_overlap(&rule.target));
        let what = if rule.table == Table::Budget { "count" } else { "label" };
        (!granted && !granted_by_default(capability) && matches!(rule.table, Table::Source | Table::Budget))
            .then(|| format!("no rule grants a request of {capability} that this {table} would {what}"))
            .or_else(|| self.redundant(rule))
    }

    /// A plain allow adds nothing to a wider plain one.
    fn redundant(&self, rule: &Rule) -> Option<String> {
        let plain = |rule: &Rule| rule.table == Table::ALLOW && !rule.is_conditional() && !rule.sets_terms();
        if !plain(rule) {
            return None;
        }
        // Of two equal rules, only the later is reported.
        let wider = self.rules_of(rule.capability).find(|other| {
            let earlier = (other.place.is_none(), other.place) < (rule.place.is_none(), rule.place);
            plain(other)
                && other.target.covers(&rule.target)
                && (earlier || !rule.target.covers(&other.target))
        });
        wider.map(|other| {
            format!("{} already grants all that this allow of {} does", other.name, rule.capability)
        })
    }

    fn idle_clause(&self, rule: &Rule) -> Option<String> {
        let siblings =
            || self.0.rules.iter().filter(|other| other.place == rule.place && other.table == rule.table);
        if !rule.clauses.other_args.is_empty() && rule.clauses.args.is_empty() {
            return Some("`other_args` does nothing without `args`: every argument is accepted".to_owned());
        }
        if let Some(why) = lifts_the_guard(rule) {
            return Some(why);
        }
        let exists = |name: &&str| {
            siblings().any(|rule| fixed_arguments(rule.capability).is_none_or(|known| known.contains(name)))
        };
        let unknown = rule.named_arguments().find(|name| *name != "*" && !exists(name))?;
        let known = fixed_arguments(rule.capability)?.join("`, `");
        Some(format!("{} has no argument `{unknown}`; it has `{known}`", rule.capability))
    }

    fn write_and_execute(&self) -> Option<Finding> {
        let runs_scripts = |rule: &&Rule| {
            let programs = rule.programs();
            programs.is_empty()
                || programs.iter().any(|program| {
                    runs_code(program)
                        || program.contains(['*', '?'])
                        || (program.contains('/') && !program.starts_with('/'))
                })
        };
        let execute = self.live_allows(Capability::Subprocess).find(runs_scripts)?;
        let write = self.live_allows(Capability::FsWrite).next()?;
        let message = format!(
            "a script may write files ({}) and run a program that executes them ({}), which adds up to a shell",
            write.name, execute.name
        );
        Some(self.finding("write-and-execute", Some(execute), message))
    }

    fn way_out(&self) -> Option<Finding> {
        let private = [Capability::FsRead, Capability::MemoryRead, Capability::Env];
        let labelled =
            self.0.rules.iter().find(|rule| rule.clauses.labels.iter().any(|label| label != UNTRUSTED));
        let private =
            labelled.or_else(|| private.into_iter().flat_map(|kind| self.live_allows(kind)).next())?;
        let outward = || OUTWARD.into_iter().flat_map(|kind| self.live_allows(kind));
        let marked =
            self.0.rules.iter().find(|rule| rule.clauses.labels.iter().any(|label| label == UNTRUSTED));
        let untrusted = outward().find(|rule| !self.is_trusted(rule)).or(marked)?;
        let exit = outward().find(|rule| self.lets_data_out(rule))?;
        let message = format!(
            "a script may read private data ({}), take untrusted input ({}) and still send data out ({}); \
             bound the destination with `args`, ask first, or label the data with a [[source]] and deny what `carries` it",
            private.name, untrusted.name, exit.name
        );
        Some(self.finding("way-out", Some(exit), message))
    }

    fn is_trusted(&self, allow: &Rule) -> bool {
        self.rules_of(allow.capability).any(|rule| {
            rule.table == Table::Source
                && rule.clauses.fields.is_empty()
                && rule.target.covers(&allow.target)
                && !rule.clauses.labels.iter().any(|label| label == UNTRUSTED)
        })
    }

    /// Whether a script can send data of its choice, to a place of its choice, after untrusted input.
    fn lets_data_out(&self, allow: &Rule) -> bool {
        let clauses = &allow.clauses;
        let watched = self.rules_of(allow.capability).any(|rule| {
            let on_labels = !(rule.clauses.carries.is_empty() && rule.clauses.after.is_empty());
            matches!(rule.table, Table::DENY | Table::ASK)
                && !rule.clauses.otherwise
                && on_labels
                && rule.target.covers(&allow.target)
        });
        let unguarded = self.0.guard.escalation == GuardMode::Off && !clauses.read_only;
        // A URL carries data to its host even when the request changes nothing.
        let by_url = allow.capability == Capability::Network && clauses.read_only && allow.target.is_broad();
        !watched
            && !clauses.args.iter().any(ArgumentPattern::bounds)
            && (unguarded || by_url || clauses.accepts_untrusted.is_some())
    }
}

fn lifts_the_guard(rule: &Rule) -> Option<String> {
    let always_mutates =
        matches!(rule.capability, Capability::FsWrite | Capability::MemoryWrite | Capability::Subprocess);
    (rule.clauses.read_only && always_mutates)
        .then(|| format!("{} changes things, so `read_only` only lifts the guard from it", rule.capability))
}

fn too_broad(rule: &Rule) -> Option<String> {
    if rule.table != Table::ALLOW {
        return None;
    }
    let capability = rule.capability;
    let wildcard = |names: &[String]| names.iter().any(|name| name == "*");
    if wildcard(&rule.clauses.accepts_secret)
        || rule.clauses.accepts_untrusted.as_deref().is_some_and(wildcard)
    {
        return Some("`*` lets labelled data into every argument; name those that may have it".to_owned());
    }
    let shell = ["sh", "bash"].iter().any(|shell| rule.target.matches(&Subject::Text(shell)));
    let starts =
        || rule.clauses.args.iter().filter(|pattern| pattern.name == "argv").flat_map(|argv| &argv.starts);
    let takes_code = |word: &str| word.starts_with('-') && word.ends_with(['c', 'e']) && word.len() <= 3;
    let leaves_code_open = starts().any(|words| match words.as_slice() {
        [program] => ["sh", "bash"].contains(&&*program.written),
        [program, flag] => runs_code(&program.written) && takes_code(&flag.written),
        _ => false,
    });
    let what = match capability {
        Capability::Subprocess if leaves_code_open => {
            return Some(
                "what follows this start is code, so it can run any program; add the words that bound it"
                    .to_owned(),
            );
        }
        Capability::Subprocess
            if starts().next().is_some() && !rule.programs().iter().any(|each| each.contains('*')) =>
        {
            return None;
        }
        Capability::Subprocess if shell && !rule.target.is_broad() && rule.clauses.args.is_empty() => {
            return Some("a shell can run any program; name the programs themselves".to_owned());
        }
        _ if !rule.target.is_broad() => return None,
        Capability::ToolInvoke | Capability::AgentCall if rule.clauses.read_only => {
            return Some(format!(
                "it vouches that every {} changes nothing, later ones too",
                capability.noun()
            ));
        }
        Capability::FsWrite => "write any file",
        Capability::ToolInvoke => "call any tool",
        Capability::AgentCall => "call any agent",
        Capability::Syscall => "make any syscall",
        Capability::Network => "reach any host",
        Capability::Subprocess => "run any program",
        Capability::Env => "read any environment variable",
        _ => return None,
    };
    Some(format!("a script may {what}; narrow it with `target`"))
}

/// The arguments of a capability's builtins, unless those are the host's to define.
fn fixed_arguments(capability: Capability) -> Option<&'static [&'static str]> {
    Some(match capability {
        Capability::FsRead => &["path"],
        Capability::FsWrite => &["path", "content", "destination"],
        Capability::MemoryRead => &["key"],
        Capability::MemoryWrite => &["key", "value"],
        Capability::Network => &["url", "method", "headers", "body"],
        Capability::Subprocess => &["argv", "input", "cwd", "env"],
        Capability::Env => &["name"],
        Capability::Clock => &["seconds"],
        Capability::Random => &["length"],
        _ => return None,
    })
}
