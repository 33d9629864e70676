//! The policy file, through the public API.

mod arguments;
mod errors;
mod lint;
mod manual;
mod prompt;
mod properties;
mod rules;

use tidegate::{Explanation, Policy, Probe, Runtime, Verdict};

fn policy(rules: &str) -> Policy {
    Policy::from_toml(&format!("version = 1\n{rules}")).unwrap_or_else(|error| panic!("{error}"))
}

fn runtime(policy: Policy) -> Runtime {
    Runtime::builder().policy(policy).workspace(env!("CARGO_MANIFEST_DIR")).build().unwrap()
}

/// Only judges the request: no file is opened, and no connection is made.
fn explain(rules: &str, probe: &Probe) -> Explanation {
    runtime(policy(rules)).explain(probe).unwrap()
}

fn probe(capability: &str, target: &str) -> Probe {
    Probe::new(capability, target).unwrap()
}

fn allow_matches(capability: &str, pattern: &str, target: &str) -> bool {
    let rules = format!("[[allow]]\ncapability = '{capability}'\ntarget = '{pattern}'");
    explain(&rules, &probe(capability, target)).decision() == Verdict::Allow
}

fn deny_matches(capability: &str, pattern: &str, target: &str) -> bool {
    let rules = format!("[[deny]]\ncapability = '{capability}'\ntarget = '{pattern}'");
    explain(&rules, &probe(capability, target)).rule().is_some()
}
