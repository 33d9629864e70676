//! What an operator could change so that a refused request goes through.

use tidegate_capability::{Capability, HttpUrl, Judge, REDACTED};

use super::Policy;
use super::pattern::Subject;
use super::rule::Table;
use crate::RequestRecord;
use crate::boundary::glob::Glob;

/// For the command line, which words it as a flag or a REPL command.
#[doc(hidden)]
#[derive(Debug)]
pub enum Remedy {
    /// Add this grant, in the form that [`Policy::allow`] takes.
    Grant(String),
    /// Loosen the conditions of this rule, or do without them by adding this grant.
    Widen { rule: String, grant: String },
    /// Provide somebody to ask.
    Answer,
    /// Change the policy file, as described.
    Edit(String),
}

impl Policy {
    /// `None` where no rule could help, as with the floor, or a person said no.
    #[doc(hidden)]
    pub fn remedy(&self, request: &RequestRecord) -> Option<Remedy> {
        let (capability, target) = (request.capability(), request.target());
        let rule = self.rules_of(capability).find(|rule| Some(&*rule.name) == request.rule());
        let place = match rule.filter(|rule| rule.place.is_some()) {
            Some(rule) => format!("to {}", rule.name),
            None => format!("to an [[allow]] of {capability} in a policy file"),
        };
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
            (Judge::Policy, None) if target.is_empty() || target == REDACTED => {
                Remedy::Grant(capability.to_string())
            }
            (Judge::Policy, None) => {
                let grant = format!("{capability}={}", pattern_for(capability, target));
                let subject = Subject::named(capability, target);
                match self.rules_for(capability, &subject).find(|rule| rule.table == Table::ALLOW) {
                    Some(near) => Remedy::Widen { rule: near.name.to_string(), grant },
                    None => Remedy::Grant(grant),
                }
            }
            (Judge::Secrets, _) => {
                Remedy::Edit(format!("to permit it, add `accepts_secret = [\"ARGUMENT\"]` {place}"))
            }
            (Judge::Escalation, _)
                if matches!(capability, Capability::ToolInvoke | Capability::AgentCall) =>
            {
                Remedy::Edit(format!(
                    "to permit it, add `read_only = true` if it changes nothing, or else list the arguments that may \
                     be untrusted in `accepts_untrusted = [...]`; either belongs {}",
                    place.replacen("to", "in", 1)
                ))
            }
            (Judge::Escalation, _) => Remedy::Edit(format!(
                "to permit it, add `accepts_untrusted = [...]`, with the arguments that may be untrusted, {place}"
            )),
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
