//! What the operator is told after a run: its error, and what they can do about it.

use tidegate::internal::Remedy;
use tidegate::{Limit, Policy, Report, RequestRecord, Status, Verdict};

use crate::arguments::Shared;
use crate::terminal::{self, quoted};

/// Caught denials beyond these are counted and not listed.
const CAUGHT_SHOWN: usize = 3;

/// Where the operator is, which decides how they would grant something.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Command,
    /// With whether its session holds staged writes that no store has.
    Repl {
        holds_writes: bool,
    },
}

pub fn say(report: &Report, policy: &Policy, shared: &Shared, place: Place) {
    report.notice().into_iter().for_each(terminal::note);
    let mut denied: Vec<_> =
        report.requests().iter().filter(|request| request.decision() == Verdict::Deny).collect();
    let fatal = if report.status() == Status::Denied { denied.pop() } else { None };
    for request in denied.iter().take(CAUGHT_SHOWN) {
        terminal::note(format!(
            "the script went on after: {}",
            request.to_string().replacen("deny  ", "denied ", 1)
        ));
    }
    if denied.len() > CAUGHT_SHOWN {
        terminal::note(format!("{} more requests were denied", denied.len() - CAUGHT_SHOWN));
    }
    match report.error() {
        // The script chose to stop, so how it got there is of no interest.
        Some(exit) if exit.kind() == "SystemExit" => terminal::say(format!("SystemExit: {}", exit.message())),
        Some(error) => terminal::say(error),
        None => {}
    }
    if let Some(remedy) = fatal.and_then(|request| remedy(request, policy, shared, place)) {
        terminal::help(remedy);
    }
    if let Some(limit) =
        report.error().and_then(|error| error.limit()).filter(|limit| *limit != Limit::Cancelled)
    {
        let name = limit.name();
        match limit {
            _ if place != Place::Command => terminal::help(format!("to raise it, enter :limit {name} VALUE")),
            Limit::Time | Limit::Memory | Limit::Fuel | Limit::Calls | Limit::Output => {
                terminal::help(format!(
                    "to raise it, pass --max-{name}, or set `{name}` under [limits] in the policy"
                ));
            }
            _ => terminal::help(format!("to raise it, set `{name}` under [limits] in the policy")),
        }
    }
    let id = report.run_id();
    if let Some(question) = report.question() {
        terminal::note(format!("run {id} is suspended: {question}"));
        terminal::help(format!(
            "answer with --approve or --deny: tidegate resume {id}{}",
            same_options(shared, true)
        ));
    }
    if let Some(staged) = report.staged().filter(|staged| !staged.applied() && report.question().is_none()) {
        let why = staged.reason().unwrap_or("the run did not end cleanly");
        let count = staged.paths().len();
        let noun = if count == 1 { "path" } else { "paths" };
        terminal::note(format!("staged writes to {count} {noun} were not applied: {why}"));
        match shared.state {
            _ if matches!(place, Place::Repl { holds_writes } if holds_writes || shared.state.is_some()) => {
                terminal::help("see them with :diff, and then :apply or :discard them");
            }
            Some(_) => terminal::help(format!(
                "see them, then `apply` or `discard` them: tidegate diff {id}{}",
                same_options(shared, false)
            )),
            None => terminal::help("with --state, they would have been kept for `tidegate apply`"),
        }
    }
}

/// The flag or the rule that would have let `request` through.
fn remedy(request: &RequestRecord, policy: &Policy, shared: &Shared, place: Place) -> Option<String> {
    let how = |grant: &str| match place {
        Place::Command => format!("pass --allow {}", quoted(grant)),
        Place::Repl { .. } => format!("enter :allow {}", terminal::one_line(grant)),
    };
    Some(match policy.remedy(request)? {
        Remedy::Grant(grant) => format!("to grant it, {}", how(&grant)),
        Remedy::Widen { rule, grant } => {
            format!(
                "loosen {rule}; or, to grant it with any arguments that the guard passes, {}",
                how(&grant)
            )
        }
        Remedy::Answer if shared.state.is_none() => {
            "the policy wants an approval: run this on a terminal, or pass --state DIR to suspend the run"
                .to_owned()
        }
        Remedy::Edit(advice) | Remedy::Vouch { advice, .. } if place == Place::Command => advice,
        Remedy::Edit(advice) => format!("{advice}; after you have edited the policy, enter :policy"),
        Remedy::Vouch { grant, terms, .. } => {
            let ways: Vec<_> = terms.iter().map(|term| how(&format!("{grant} {term}"))).collect();
            format!("to permit it with any values, {}", ways.join(" if it changes nothing, or else "))
        }
        Remedy::Answer => return None,
    })
}

/// The options that a later command needs in order to act as this one did.
fn same_options(shared: &Shared, with_tools: bool) -> String {
    let paths = shared.policy.iter().map(|file| ("policy", Some(file)));
    let paths = paths.chain([("workspace", shared.workspace.as_ref())]);
    let tools = [("mock-tools", shared.mock_tools.as_ref()), ("mcp-config", shared.mcp_config.as_ref())];
    let paths = paths.chain(tools.into_iter().filter(|_| with_tools));
    let paths = paths.filter_map(|(name, path)| Some((name, path?.to_string_lossy())));
    let grants = shared.allow.iter().map(|grant| ("allow", grant.into()));
    let state = shared.state.iter().map(|state| ("state", tidegate::internal::shown_state(state).into()));
    let names = [("workspace-name", &shared.workspace_name), ("tenant", &shared.tenant)];
    let names = names.into_iter().filter_map(|(option, name)| Some((option, name.as_ref()?.into())));
    state
        .chain(paths)
        .chain(names)
        .chain(grants)
        .map(|(name, value)| format!(" --{name} {}", quoted(&value)))
        .collect()
}
