//! `tidegate policy init`, `lint` and `explain`.

use std::path::{Path, PathBuf};

use serde_json::json;
use tidegate::{Draft, Probe, Status, Verdict};

use super::{audit, stored};
use crate::arguments::{Explain, LimitOptions, PolicyCommand, Shared, StoredRun};
use crate::failure::{Exit, Failure};
use crate::input::{Source, assignment};
use crate::setup::{self, Setup};
use crate::terminal;

pub fn dispatch(shared: &Shared, command: &PolicyCommand) -> Exit {
    match command {
        PolicyCommand::Init { script, run } => init(shared, script.as_deref(), run.as_deref()),
        PolicyCommand::Lint { file } => lint(shared, file),
        PolicyCommand::Explain(options) => explain(shared, options),
        PolicyCommand::Show { id } => audit::show(shared, id),
        PolicyCommand::Test(options) => audit::test(shared, options),
    }
}

fn init(shared: &Shared, script: Option<&Path>, run: Option<&str>) -> Exit {
    let text = match (script, run) {
        (Some(script), _) => {
            let setup = Setup::new(shared, &LimitOptions::default())?;
            let source = Source::read(script, &setup.limits)?;
            let check = setup.runtime.check(&source.text, &tidegate::RunOptions::new());
            // Inputs and tools may well be missing here, so only a script that doesn't compile is refused.
            if let Err(error) = setup.runtime.compile(&source.text) {
                return Err(Failure::usage(format!("{} does not compile:\n{error}", source.name)));
            }
            Draft::for_script(&check).to_string()
        }
        (_, Some(id)) => {
            let (setup, id) = stored::open(shared, &StoredRun { id: id.to_owned() })?;
            Draft::for_run(&setup.runtime.journal(&id)?).to_string()
        }
        (None, None) => Draft::STARTER.to_owned(),
    };
    match shared.json {
        true => terminal::print_json(&json!({ "policy": text }))?,
        false => terminal::print(&text)?,
    }
    Ok(0)
}

fn lint(shared: &Shared, files: &[PathBuf]) -> Exit {
    let files = if files.is_empty() { &shared.policy } else { files };
    if files.is_empty() && shared.allow.is_empty() {
        return Err(Failure::usage("name the policy, as in `tidegate policy lint policy.toml`"));
    }
    let policy = setup::policy(files, &shared.allow)?;
    // Only a runtime knows the names of the tools, and where the workspace is.
    let findings =
        match shared.mock_tools.is_some() || shared.mcp_config.is_some() || shared.workspace.is_some() {
            true => Setup::under(policy, shared, &LimitOptions::default())?.runtime.lint(),
            false => policy.lint(),
        };
    if shared.json {
        terminal::print_json(&json!({ "findings": findings }))?;
    } else if findings.is_empty() {
        terminal::print("no findings\n")?;
    } else {
        terminal::print(&findings.iter().map(|finding| format!("{finding}\n")).collect::<String>())?;
    }
    Ok(u8::from(!findings.is_empty()))
}

fn explain(shared: &Shared, options: &Explain) -> Exit {
    let setup = Setup::new(shared, &LimitOptions::default())?;
    let mut probe = Probe::new(&options.capability, options.target.as_deref().unwrap_or(""))?;
    for argument in &options.args {
        let (name, value) = assignment("--arg", argument)?;
        probe = probe.argument(name, tidegate::internal::read_json(value).unwrap_or_else(|_| value.into()));
    }
    for carried in &options.carries {
        let (name, label) = assignment("--carries", carried)?;
        setup.policy.check_label(label)?;
        probe = probe.carries(name, label);
    }
    for label in &options.after {
        setup.policy.check_label(label)?;
        probe = probe.after(label);
    }
    for member in &options.member {
        let (set, value) = assignment("--member", member)?;
        probe = probe.add_to_set(set, value);
    }
    let probe = options.user_said.iter().fold(probe, |probe, words| probe.user_said(words));
    let explanation = setup.runtime.explain(&probe)?;
    match shared.json {
        true => terminal::print_json(&explanation)?,
        false => terminal::print(&format!("{explanation}\n"))?,
    }
    Ok(if explanation.decision() == Verdict::Deny { Status::Denied.exit_code() } else { 0 })
}
