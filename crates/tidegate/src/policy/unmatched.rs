//! Patterns that can match nothing. In a deny or an ask, that is a protection which looks on and isn't.

use std::path::Path;

use tidegate_capability::{Capability, WORKSPACE};
use tidegate_vm::gate::BUILT_IN_SYSCALLS;
use tidegate_vm::machine::Registry;

use super::error::nearest;
use super::pattern::{Side, Subject, TargetPattern};
use super::{Policy, Rule};

/// What a runtime has that a pattern could match.
pub(crate) struct Offered<'a> {
    pub(crate) registry: &'a Registry,
    pub(crate) unlisted_servers: &'a [String],
    pub(crate) mounts: &'a [String],
    pub(crate) workspace: Option<&'a str>,
}

impl Policy {
    /// Each such pattern on `side`, with its rule and the reason. Only a `runtime` knows the tools' names.
    pub(super) fn unmatched(&self, side: Side, runtime: Option<&Offered<'_>>) -> Vec<(&Rule, String)> {
        let mut found = Vec::new();
        // A table of several capabilities has a rule for each, and a pattern need only suit one.
        for table in self.0.rules.chunk_by(|a, b| a.place.is_some() && a.name == b.name) {
            let rules = || table.iter().filter(|rule| rule.target.side == side);
            let patterns =
                || rules().flat_map(|rule| rule.target.patterns.iter().map(move |pattern| (rule, pattern)));
            let mut reported = Vec::new();
            for (rule, pattern) in patterns() {
                let Some(why) = self.why_unmatched_target(rule, pattern, runtime) else { continue };
                let mut same = patterns().filter(|(_, other)| other.written == pattern.written);
                if !reported.contains(&&pattern.written)
                    && same.all(|(rule, other)| self.why_unmatched_target(rule, other, runtime).is_some())
                {
                    reported.push(&pattern.written);
                    found.push((rule, why));
                }
            }
            found.extend(rules().filter_map(|rule| Some((rule, why_unmatched_start(rule)?))));
        }
        found
    }

    fn why_unmatched_target(
        &self,
        rule: &Rule,
        pattern: &TargetPattern,
        runtime: Option<&Offered<'_>>,
    ) -> Option<String> {
        let written = &pattern.written;
        if let Some(why) = why_mistyped(written) {
            return Some(why);
        }
        match rule.capability {
            Capability::Network if written.rsplit("://").next()?.starts_with('.') => Some(format!(
                "{written:?} matches no host; for a domain's subdomains, write `*.` in place of the dot"
            )),
            Capability::FsRead | Capability::FsWrite => self.why_unmounted(written, runtime),
            Capability::Subprocess if written.contains(' ') && !written.contains('/') => Some(format!(
                "{written:?} matches no program, since a target is the first word alone; for the others, write \
                 `args.argv = {{ starts = {:?} }}`",
                written.split_whitespace().collect::<Vec<_>>()
            )),
            Capability::ToolInvoke
                if runtime?.unlisted_servers.iter().any(|server| may_be_of(server, written)) =>
            {
                None
            }
            _ => why_unregistered(rule, pattern, runtime?.registry),
        }
    }

    /// Why each pattern of `[floor] protect` that can match nothing can't.
    pub(super) fn unmatched_floors(&self, runtime: Option<&Offered<'_>>) -> impl Iterator<Item = String> {
        let is_ours = |pattern: &&String| !Path::new(pattern).starts_with(WORKSPACE);
        let why =
            move |pattern: &String| why_mistyped(pattern).or_else(|| self.why_unmounted(pattern, runtime));
        let whys = self.0.boundary.floor.protect.iter().filter(is_ours).filter_map(why);
        whys.map(|why| format!("[floor] protect protects nothing there: {why}"))
    }

    fn why_unmounted(&self, pattern: &str, runtime: Option<&Offered<'_>>) -> Option<String> {
        let literal = pattern.split(['*', '?', '[', '{']).next().unwrap_or(pattern);
        let leads_to = |at: &str| Path::new(literal).starts_with(at) || at.starts_with(literal);
        let is_mounted = self.0.boundary.mounts.iter().any(|mount| leads_to(&mount.at))
            || runtime.is_some_and(|runtime| runtime.mounts.iter().any(|at| leads_to(at)));
        if !pattern.starts_with('/') || is_mounted {
            return None;
        }
        let workspace = runtime.and_then(|runtime| runtime.workspace);
        let advice = match workspace.and_then(|folder| Path::new(pattern).strip_prefix(folder).ok()?.to_str())
        {
            Some(relative) => format!(", as in {:?}", if relative.is_empty() { "**" } else { relative }),
            None => String::new(),
        };
        Some(format!(
            "{pattern:?} is under no [[mount]]; paths in the workspace are written relative to it{advice}"
        ))
    }
}

/// The habits of other kinds of pattern, which here are taken for parts of a name.
fn why_mistyped(pattern: &str) -> Option<String> {
    let outside_braces = || pattern.split('}').filter_map(|part| part.split('{').next());
    let mut within_braces = pattern.split('{').skip(1).filter_map(|part| part.split('}').next());
    let slip = if pattern.trim() != pattern {
        "begins or ends with a space"
    } else if pattern.starts_with('!') {
        "begins with `!`, which doesn't negate; list what you mean"
    } else if within_braces.any(|choices| choices.contains(", ")) {
        "has a space after a comma, which becomes part of the name"
    } else if pattern.contains('*') && outside_braces().any(|part| part.contains(',')) {
        "has a comma, which doesn't part two patterns; write a list"
    } else {
        return None;
    };
    Some(format!("{pattern:?} {slip}"))
}

/// Whether `pattern` could match a tool of `server`, whatever its tools turn out to be.
fn may_be_of(server: &str, pattern: &str) -> bool {
    let start = format!("{server}.");
    pattern.starts_with(&start)
        || pattern.split_once(['*', '?', '[', '{']).is_some_and(|(literal, _)| start.starts_with(literal))
}

fn why_unregistered(rule: &Rule, pattern: &TargetPattern, registry: &Registry) -> Option<String> {
    let names: Vec<&str> = match rule.capability {
        Capability::ToolInvoke => registry.tools().iter().map(|spec| &*spec.name).collect(),
        Capability::AgentCall => registry.agents().iter().map(|spec| &*spec.name).collect(),
        Capability::Syscall => {
            let own = registry.syscalls().iter().map(|spec| &*spec.name);
            own.chain(BUILT_IN_SYSCALLS.iter().map(|(name, _)| *name)).collect()
        }
        _ => return None,
    };
    // A syscall is also judged under the capability that it declares.
    let services =
        registry.syscalls().iter().filter(|spec| spec.capability == rule.capability).map(|spec| &*spec.name);
    let matches = |name: &str| pattern.matches(&Subject::Text(name), rule.target.side);
    // With none of the kind, as in a dry run without them, there is nothing for the rule to miss.
    let has_none = names.is_empty()
        || (rule.capability == Capability::Syscall
            && registry.syscalls().is_empty()
            && !pattern.written.contains("memory"));
    if has_none || names.iter().copied().chain(services).any(matches) {
        return None;
    }
    let written = &pattern.written;
    let without_server =
        names.iter().find(|name| name.split_once('.').is_some_and(|(_, tool)| matches(tool)));
    let server =
        names.iter().any(|name| name.strip_prefix(written).is_some_and(|rest| rest.starts_with('.')));
    let meant = match (server, without_server) {
        (true, _) => Some(format!("{written}.*")),
        (_, Some(name)) => Some((*name).to_owned()),
        _ => nearest(written, names.iter().copied()).map(str::to_owned),
    };
    let advice = meant.map(|name| format!("; did you mean {name:?}?")).unwrap_or_default();
    Some(format!("{written:?} matches no {}{advice}", rule.capability.noun()))
}

fn why_unmatched_start(rule: &Rule) -> Option<String> {
    let argv = rule
        .clauses
        .args
        .iter()
        .find(|pattern| pattern.name == "argv" && rule.capability == Capability::Subprocess)?;
    let mut programs = argv.starts.iter().filter_map(|words| Some(&words.first()?.written));
    let stray = programs
        .find(|word| !word.contains(['*', '?', '[', '{']) && !rule.target.matches(&Subject::Text(word)))?;
    Some(format!(
        "no command of this rule's `target` starts with {stray:?}; `starts` begins with the program itself"
    ))
}
