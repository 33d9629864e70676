//! Writes a policy: a commented starter, or the least that some requests need.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use tidegate_capability::{Capability, Data, REDACTED, SECRET, UNTRUSTED, Verdict};

use crate::boundary::glob::Glob;
use crate::policy::{granted_by_default, pattern_for};
use crate::{Check, Event, EventKind};

/// The text of a policy, for an operator to review. It displays as TOML.
#[derive(Clone, Debug)]
pub struct Draft {
    heading: &'static str,
    /// A target of `None` is one that only a run can tell.
    grants: BTreeMap<(Capability, Option<String>), Needs>,
}

/// What a grant must say for the guard to be content.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Needs {
    asks: bool,
    untrusted: Option<BTreeSet<String>>,
    secret: BTreeSet<String>,
    /// For a program: how its commands start. One that only a run can tell is empty.
    starts: BTreeSet<Vec<String>>,
    /// And its other arguments, which a rule with `args` must name.
    others: BTreeSet<String>,
}

impl Needs {
    /// Bounds a command by its program, and by a second word that is a subcommand or an option.
    fn bound_command<'a>(&mut self, arguments: impl Iterator<Item = (&'a str, Option<&'a Data>)>) {
        let mut start = Vec::new();
        for (name, value) in arguments {
            let words = value.and_then(Data::as_list).unwrap_or_default().iter().map_while(Data::as_str);
            let is_fixed = |word: &str| {
                word.contains(char::is_alphabetic)
                    && word.chars().all(|c| c.is_ascii_alphabetic() || c == '-')
            };
            match (name, words.take(3).collect::<Vec<_>>().as_slice()) {
                ("argv", words @ [_, "-m", _]) => start = words.iter().copied().map(Glob::escape).collect(),
                ("argv", [program, second, ..]) if is_fixed(second) => {
                    start = vec![Glob::escape(program), (*second).to_owned()]
                }
                ("argv", _) => {}
                _ => drop(self.others.insert(name.to_owned())),
            }
        }
        self.starts.insert(start);
    }
}

impl Draft {
    /// A first policy, which grants reading and shows the other settings in comments.
    pub const STARTER: &str = include_str!("starter.toml");

    /// Grants what the run with this journal was granted, and asks about what it asked about.
    pub fn for_run(journal: &[Event]) -> Self {
        let mut draft = Self { heading: "the requests that one run was granted", grants: BTreeMap::new() };
        for event in journal {
            let EventKind::Requested { request, arguments, seen_labels, .. } = event.kind() else { continue };
            let target = Some(request.target()).filter(|target| *target != REDACTED);
            if request.decision() == Verdict::Deny {
                continue;
            }
            let Some(needs) = draft.grant(request.capability(), target) else { continue };
            let carrying = |label| {
                let labelled = arguments
                    .iter()
                    .filter(move |each| each.sources().iter().any(|source| source.has(label)));
                labelled.map(|argument| argument.name().to_owned())
            };
            needs.asks |= request.decision() == Verdict::Ask;
            needs.secret.extend(carrying(SECRET));
            if request.capability() == Capability::Subprocess {
                needs.bound_command(
                    arguments.iter().map(|argument| (argument.name(), Some(argument.value()))),
                );
            }
            if may_mutate(request.capability()) && seen_labels.iter().any(|label| label == UNTRUSTED) {
                needs.untrusted.get_or_insert_default().extend(carrying(UNTRUSTED));
            }
        }
        draft
    }

    /// Grants all that a script may ask for. Where it also takes untrusted input, the arguments that
    /// aren't constant accept that. Only a run can tell where it puts a secret.
    pub fn for_script(check: &Check) -> Self {
        use Capability::{AgentCall, Network, Subprocess, Syscall, ToolInvoke};

        let mut draft = Self { heading: "all that one script may ask for", grants: BTreeMap::new() };
        let mut capabilities = check.requests().iter().map(|request| request.capability());
        let takes_untrusted =
            capabilities.any(|each| matches!(each, ToolInvoke | AgentCall | Syscall | Network | Subprocess));
        for request in check.requests() {
            let Some(needs) = draft.grant(request.capability(), request.target()) else { continue };
            if request.capability() == Subprocess {
                let known = request.arguments().iter().map(|(name, value)| (name.as_str(), value.as_ref()));
                let possible = ["cwd", "env", "input"].into_iter().filter(|_| request.more_arguments());
                needs.bound_command(known.chain(possible.map(|name| (name, None))));
            }
            if takes_untrusted && may_mutate(request.capability()) {
                let computed = request.arguments().iter().filter(|(_, value)| value.is_none());
                needs.untrusted.get_or_insert_default().extend(computed.map(|(name, _)| name.clone()));
            }
        }
        draft
    }

    fn grant(&mut self, capability: Capability, target: Option<&str>) -> Option<&mut Needs> {
        let pattern = target.map(|target| pattern_for(capability, target));
        (!granted_by_default(capability)).then(|| self.grants.entry((capability, pattern)).or_default())
    }
}

fn may_mutate(capability: Capability) -> bool {
    !matches!(capability, Capability::FsRead | Capability::MemoryRead | Capability::Env)
}

impl fmt::Display for Draft {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "# The least policy for {}. Read each rule before you use it.\nversion = 1",
            self.heading
        )?;
        let mut tables: BTreeMap<(Capability, bool, &Needs), Vec<&str>> = BTreeMap::new();
        for ((capability, target), needs) in &self.grants {
            // A listing has no target, and any grant of its capability covers it.
            let named = target.as_deref().filter(|target| !target.is_empty());
            if named.is_some()
                || target.is_none()
                || self.grants.keys().filter(|(own, _)| own == capability).count() == 1
            {
                tables.entry((*capability, named.is_none(), needs)).or_default().extend(named);
            }
        }
        for ((capability, any, needs), targets) in tables {
            writeln!(f, "\n[[{}]]\ncapability = \"{capability}\"", if needs.asks { "ask" } else { "allow" })?;
            match targets.as_slice() {
                _ if any => writeln!(
                    f,
                    "# Only a run can tell which {}: add a `target` to narrow this.",
                    capability.noun()
                )?,
                [only] => writeln!(f, "target = {}", toml::Value::from(*only))?,
                several => writeln!(f, "target = {}", toml::Value::from(several.to_vec()))?,
            }
            let list =
                |names: &BTreeSet<String>| toml::Value::from(names.iter().cloned().collect::<Vec<_>>());
            if !needs.asks && !needs.starts.is_empty() && !needs.starts.contains(&Vec::new()) {
                let start =
                    |words: &Vec<String>| format!("{{ starts = {} }}", toml::Value::from(words.clone()));
                writeln!(
                    f,
                    "args.argv = [{}]",
                    needs.starts.iter().map(start).collect::<Vec<_>>().join(", ")
                )?;
                if !needs.others.is_empty() {
                    writeln!(f, "other_args = {}", list(&needs.others))?;
                }
            }
            if let Some(names) = needs.untrusted.as_ref().filter(|_| !needs.asks) {
                let advice =
                    if names.is_empty() { "" } else { " Remove any argument that outsiders must not steer." };
                writeln!(f, "# This may run after untrusted data.{advice}")?;
                writeln!(f, "accepts_untrusted = {}", list(names))?;
            }
            if !needs.secret.is_empty() {
                writeln!(f, "accepts_secret = {}", list(&needs.secret))?;
            }
        }
        Ok(())
    }
}
