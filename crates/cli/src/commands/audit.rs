//! `tidegate policy show` and `test`.

use serde_json::json;
use tidegate::{Error, EventKind, Runtime};

use super::stored;
use crate::arguments::{PolicyTest, Shared, StoredRun};
use crate::failure::{Exit, Failure};
use crate::setup::{self, Setup};
use crate::terminal;

pub fn show(shared: &Shared, id: &str) -> Exit {
    let (Setup { runtime, .. }, run) = stored::open(shared, &StoredRun { id: id.to_owned() })?;
    let policies = match digests_of(&runtime, &run) {
        Err(Error::UnknownRun(_)) => {
            let unknown = || Failure::usage(format!("there is no run or recorded policy {id:?}"));
            vec![runtime.recorded_policy(id)?.ok_or_else(unknown)?]
        }
        digests => {
            let read = |digest: &String| {
                let why = format!(
                    "the text of policy {digest:.12} is not in the state: an earlier release kept only its digest"
                );
                runtime.recorded_policy(digest)?.ok_or_else(|| Failure::usage(why))
            };
            digests?.iter().map(read).collect::<Result<_, _>>()?
        }
    };
    if shared.json {
        terminal::print_json(&json!({ "policies": policies }))?;
    } else if policies.is_empty() {
        terminal::note(format!("run {run} was judged by the host's code alone"));
    } else {
        terminal::print(&policies.iter().map(|policy| format!("{policy}\n")).collect::<Vec<_>>().join("\n"))?;
    }
    Ok(0)
}

/// The policy that a run began under, and each other that it was resumed under.
fn digests_of(runtime: &Runtime, run: &str) -> Result<Vec<String>, Error> {
    let mut digests = Vec::new();
    for event in runtime.journal(run)? {
        if let EventKind::Started { policy_digest, .. } | EventKind::Resumed { policy_digest, .. } =
            event.kind()
        {
            digests.extend(policy_digest.clone());
        }
    }
    digests.dedup();
    Ok(digests)
}

pub fn test(shared: &Shared, options: &PolicyTest) -> Exit {
    if !shared.policy.is_empty() {
        return Err(Failure::usage(
            "name every layer of the policy to test as a FILE, and none with --policy",
        ));
    }
    stored::require_state(shared)?;
    let policy = setup::policy(&options.file, &shared.allow)?;
    let runtime = Setup::without_tools(shared)?.runtime;
    let runs = chosen(&runtime, options)?;
    if runs.is_empty() {
        terminal::warning("there is no run to test the policy on");
    }
    let found = runtime.test_policy(&policy, &runs)?;
    match shared.json {
        true => terminal::print_json(&found)?,
        false => terminal::print(&format!("{found}\n"))?,
    }
    let is_in_doubt = runs.is_empty() || found.unjudged().len() > 0;
    Ok(u8::from(found.changes().len() > 0 || (options.strict && is_in_doubt)))
}

fn chosen(runtime: &Runtime, options: &PolicyTest) -> Result<Vec<String>, Failure> {
    if !options.run.is_empty() {
        return options.run.iter().map(|id| stored::find(runtime, &StoredRun { id: id.clone() })).collect();
    }
    let mut ids = Vec::new();
    options.filters.each_page(runtime, |page| {
        ids.extend(page.iter().map(|run| run.run_id().to_owned()));
        Ok(())
    })?;
    Ok(ids)
}
