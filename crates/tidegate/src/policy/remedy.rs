//! What an operator could change so that a refused request goes through.

use std::sync::Arc;

use tidegate_capability::{Capability, HttpUrl, Judge, REDACTED};

use super::pattern::Subject;
use super::rule::{Clauses, Rule, Table};
use super::{Policy, PolicyError};
use crate::RequestRecord;
use crate::boundary::glob::Glob;

/// Marks, in a policy's recorded text, a grant that [`Policy::allow_with_terms`] is to read.
pub(crate) const WITH_TERMS: &str = ":allow ";

/// For the command line, which words it as a flag or a REPL command.
#[doc(hidden)]
#[derive(Debug)]
pub enum Remedy {
    /// Add this grant, in the form that [`Policy::allow`] takes.
    Grant(String),
    /// Loosen the conditions of this rule, or do without them by adding this grant.
    Widen { rule: String, grant: String },
    /// Satisfy the guard: in the policy file as `advice` says, or by adding this grant with one of these terms,
    /// in the form that [`Policy::allow_with_terms`] takes.
    Vouch { advice: String, grant: String, terms: &'static [&'static str] },
    /// Provide somebody to ask.
    Answer,
    /// Change the policy file, as described.
    Edit(String),
}

impl Policy {
    /// Like [`allow`](Self::allow), but the grant may be followed by `read_only`, `accepts_untrusted=a,b` and
    /// `accepts_secret=a,b`, with a space before each.
    #[doc(hidden)]
    pub fn allow_with_terms(mut self, line: &str) -> Result<Self, PolicyError> {
        let (mut grant, mut clauses) = (line, Clauses::default());
        while let Some((before, term)) = grant.rsplit_once(' ') {
            let (key, names) = term.split_once('=').unwrap_or((term, ""));
            let names: Vec<_> = names.split(',').filter(|name| !name.is_empty()).map(str::to_owned).collect();
            if names.iter().any(|name| name == "ARGUMENT" || name == "...") {
                let help =
                    "write the names of the call's arguments there, as in accepts_untrusted=subject,body";
                return Err(
                    PolicyError::new(format!("`{term}` still has the hint's placeholder")).with_help(help)
                );
            }
            match key {
                "read_only" if key == term => clauses.read_only = true,
                "accepts_untrusted" => clauses.accepts_untrusted = Some(names),
                "accepts_secret" => clauses.accepts_secret = names,
                _ => break,
            }
            grant = before.trim_end();
        }
        // People quote it as they would for a shell.
        let unquoted = grant.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
        // Only a file's or a key's name has spaces, so anything else after one is a term that was misspelt.
        let may_have_spaces = unquoted.is_some() || grant.starts_with("fs.") || grant.starts_with("memory.");
        if let Some((_, term)) = grant.split_once(' ').filter(|_| !may_have_spaces) {
            let help = "write read_only, accepts_untrusted=a,b or accepts_secret=a,b";
            return Err(PolicyError::new(format!("unknown term `{term}`")).with_help(help));
        }
        if unquoted.is_none() && grant == line {
            return self.allow(line);
        }
        let parts = Arc::make_mut(&mut self.0);
        let plain = super::file::grant(unquoted.unwrap_or(grant), parts)?;
        parts.add(Rule::new(Table::ALLOW, plain.capability, plain.target, clauses, None));
        parts.text.grants.push(format!("{WITH_TERMS}{line}"));
        Ok(self)
    }

    /// `None` where no rule could help, as with the floor, or a person said no.
    #[doc(hidden)]
    pub fn remedy(&self, request: &RequestRecord) -> Option<Remedy> {
        let (capability, target) = (request.capability(), request.target());
        let rule = self.rules_of(capability).find(|rule| Some(&*rule.name) == request.rule());
        let place = match rule.filter(|rule| rule.place.is_some()) {
            Some(rule) => format!("to {}", rule.name),
            None => format!("to an [[allow]] of {capability} in a policy file"),
        };
        let grant = match target.is_empty() || target == REDACTED {
            true => capability.to_string(),
            false => format!("{capability}={}", pattern_for(capability, target)),
        };
        let vouch = |terms, advice| Remedy::Vouch { advice, grant: grant.clone(), terms };
        Some(match (request.by?, rule.map(|rule| rule.table)) {
            _ if request.approver().is_some() => return None,
            (Judge::Floor | Judge::Scan | Judge::Effect, _) => return None,
            (Judge::Budget, _) => {
                Remedy::Edit("a [[budget]] stands in the way, and no allow beats one".into())
            }
            (_, Some(Table::ASK)) => Remedy::Answer,
            (Judge::Policy, Some(_)) => {
                Remedy::Edit(format!("{} refuses it, and no allow beats a deny", rule?.name))
            }
            (Judge::Policy, None) if target.is_empty() || target == REDACTED => Remedy::Grant(grant),
            (Judge::Policy, None) => {
                let subject = Subject::named(capability, target);
                match self.rules_for(capability, &subject).find(|rule| rule.table == Table::ALLOW) {
                    Some(near) => Remedy::Widen { rule: near.name.to_string(), grant },
                    None => Remedy::Grant(grant),
                }
            }
            (Judge::Secrets, _) => vouch(
                &["accepts_secret=ARGUMENT"],
                format!("to permit it, add `accepts_secret = [\"ARGUMENT\"]` {place}"),
            ),
            (Judge::Escalation, _)
                if matches!(capability, Capability::ToolInvoke | Capability::AgentCall) =>
            {
                vouch(
                    &["read_only", "accepts_untrusted=ARGUMENT,..."],
                    format!(
                        "to permit it, add `read_only = true` if it changes nothing, or else list the arguments that may \
                     be untrusted in `accepts_untrusted = [...]`, which can be empty if `args` bounds them; either belongs {}",
                        place.replacen("to", "in", 1)
                    ),
                )
            }
            (Judge::Escalation, _) => vouch(
                &["accepts_untrusted=ARGUMENT,..."],
                format!(
                    "to permit it, add `accepts_untrusted = [...]`, with the arguments that may be untrusted, {place}"
                ),
            ),
            _ => return None,
        })
    }
}

/// The narrowest pattern that matches `target`.
pub(crate) fn pattern_for(capability: Capability, target: &str) -> String {
    match HttpUrl::parse(target) {
        Ok(url) if capability == Capability::Network => {
            let usual = if url.scheme() == "https" { 443 } else { 80 };
            let port = if url.port() == usual { String::new() } else { format!(":{}", url.port()) };
            format!("{}://{}{port}{}", url.scheme(), url.host(), Glob::escape(url.path()))
        }
        _ => Glob::escape(target),
    }
}
