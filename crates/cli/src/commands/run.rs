//! `tidegate run`, `resume` and `replay`.

use std::io;

use tidegate::{Answer, Cancel, Capability, EventKind, Policy, Report, RunOptions, Verdict};

use super::epilogue::{self, Place};
use super::{sessions, stored};
use crate::arguments::{Resume, Run, Shared, StoredRun};
use crate::failure::{Exit, Failure};
use crate::setup::Setup;
use crate::terminal::{self, Console, TerminalApprover};
use crate::{input, telemetry};

pub fn run(shared: &Shared, run: &Run, key: Option<String>) -> Exit {
    if key.is_some() && shared.state.is_none() {
        return Err(Failure::usage("--key needs --state DIR, to keep it in"));
    }
    let (setup, source) = Setup::for_script(shared, run)?;
    let options = input::with_inputs(RunOptions::new().name(source.name), &run.input)?;
    let options = input::with_author(options, &run.author, &setup.policy)?;
    let options = input::with_words(options, &run.session.user_said);
    let options = key.into_iter().fold(options, RunOptions::key).fresh(run.session.fresh);
    let session = sessions::open(shared, &setup.runtime, &run.session)?;
    setup.warn();
    let (console, options) = attended(shared, options);
    let report = match session {
        Some(mut session) => session.run_with(source.text.as_str(), options),
        None => setup.runtime.run_with(source.text.as_str(), options),
    };
    let written = console.finish();
    // A script can raise an error of any name, but not without a line.
    let is_misuse = |kind| matches!(kind, "KeyConflict" | "InputError");
    match report.error().filter(|error| is_misuse(error.kind()) && error.line().is_none()) {
        Some(error) => Err(Failure::usage(error.message())),
        None => conclude(shared, &setup, &report, written),
    }
}

pub fn resume(shared: &Shared, resume: &Resume) -> Exit {
    stored::require_state(shared)?;
    let setup = Setup::new(shared, &resume.limits)?;
    let id = stored::find(&setup.runtime, &resume.run)?;
    require_same_options(shared, &setup, &id)?;
    let mut options =
        RunOptions::new().answered_by(std::env::var("USER").unwrap_or_else(|_| "command line".to_owned()));
    if let Some(question) = &resume.answering {
        options = options.answering(question);
    }
    let flags = resume.limits;
    options = options.change_limits(move |limits| *limits = flags.over(limits));
    setup.warn();
    let (console, options) = attended(shared, options);
    let report = setup.runtime.resume(&id, answer_of(resume), options);
    let written = console.finish();
    conclude(shared, &setup, &report?, written)
}

fn answer_of(resume: &Resume) -> Answer {
    match resume {
        Resume { approve: false, .. } => Answer::Deny,
        Resume { remember: true, .. } => Answer::ApproveAndRemember,
        Resume { alike: true, .. } => Answer::ApproveAlike,
        _ => Answer::Approve,
    }
}

/// A run can be resumed only once, so an option that was plainly forgotten must not be what ends it.
fn require_same_options(shared: &Shared, setup: &Setup, id: &str) -> Result<(), Failure> {
    let events = setup.runtime.journal(id).unwrap_or_default();
    let (mut had_policy, mut calls_tool) = (false, false);
    for event in &events {
        match event.kind() {
            EventKind::Started { policy_digest, .. } | EventKind::Resumed { policy_digest, .. } => {
                had_policy = *policy_digest != Some(Policy::default().digest());
            }
            EventKind::Requested { request, .. } => {
                calls_tool |= request.decision() != Verdict::Deny
                    && matches!(request.capability(), Capability::ToolInvoke | Capability::AgentCall);
            }
            EventKind::Ended { .. } => return Ok(()),
            _ => {}
        }
    }
    let missing = if had_policy && shared.policy.is_empty() && shared.allow.is_empty() {
        "--policy"
    } else if calls_tool && shared.mock_tools.is_none() && shared.mcp_config.is_none() {
        "--mcp-config or --mock-tools"
    } else {
        return Ok(());
    };
    Err(Failure::usage(format!("run {id} goes on under the options given now: pass its {missing} again")))
}

pub fn replay(shared: &Shared, run: &StoredRun) -> Exit {
    let (setup, id) = stored::open(shared, run)?;
    let report = setup.runtime.replay(&id)?;
    let written = if shared.json { Ok(()) } else { terminal::print(report.output()) };
    conclude(shared, &setup, &report, written)
}

/// Connects a run to standard output, and its questions to whoever can answer them.
fn attended(shared: &Shared, options: RunOptions) -> (Console, RunOptions) {
    let console = Console::new(Cancel::new());
    let options = console.attach(telemetry::under_caller(options), !shared.json);
    let options = match TerminalApprover::new(&console, shared.state.is_some()) {
        Some(approver) => options.approver(approver),
        None => options.suspend_on_ask(shared.state.is_some()),
    };
    (console, options)
}

fn conclude(shared: &Shared, setup: &Setup, report: &Report, written: io::Result<()>) -> Exit {
    match written {
        // The reader has all that it wanted, as with `| head`.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => return Ok(report.status().exit_code()),
        other => other?,
    }
    match shared.json {
        true => terminal::print_json(report)?,
        false => epilogue::say(report, &setup.policy, shared, Place::Command),
    }
    Ok(if shared.json { report.status_in_json() } else { report.status() }.exit_code())
}
