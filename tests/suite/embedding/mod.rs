//! The Rust API, used as a host would use it.

mod awaiting;
mod basics;
mod labels;
mod polling;
mod resilience;
mod runbook;
mod schemas;
mod services;
mod sessions;
mod settings;
mod tools;

use std::sync::{Arc, Mutex};

use tidegate::{Policy, Report, Runtime, RuntimeBuilder, Status, Tool};

/// A builder under a policy file, given without its `version` line.
pub fn under(rules: &str) -> RuntimeBuilder {
    Runtime::builder().policy(Policy::from_toml(&format!("version = 1\n{rules}")).unwrap())
}

/// A builder that lets scripts call any tool or agent, any number of times.
pub fn open_to_tools() -> RuntimeBuilder {
    under("[[allow]]\ncapability = ['tool.invoke', 'agent.call']\nread_only = true")
}

#[track_caller]
pub fn ended(report: Report, status: Status) -> Report {
    assert_eq!(report.status(), status, "{:?}\n{}", report.error(), report.output());
    report
}

/// The output of a run that must complete.
#[track_caller]
pub fn printed(report: Report) -> String {
    ended(report, Status::Completed).output().to_owned()
}

#[track_caller]
pub fn assert_says(text: impl ToString, words: &str) {
    let text = text.to_string();
    assert!(text.contains(words), "{words:?} is not in {text:?}");
}

/// A list that closures on other threads add to.
#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    pub fn add(&self, entry: impl ToString) {
        self.0.lock().unwrap().push(entry.to_string());
    }

    pub fn entries(&self) -> Vec<String> {
        self.0.lock().unwrap().clone()
    }

    /// A tool that logs its name and its `to`, and returns "done".
    pub fn tool(&self, name: &str) -> Tool {
        let log = self.clone();
        Tool::new(name, move |call| {
            log.add(
                format!("{} {}", call.name(), call.argument::<Option<String>>("to")?.unwrap_or_default())
                    .trim(),
            );
            Ok("done")
        })
    }
}
