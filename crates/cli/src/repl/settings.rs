//! Changing the policy, the limits and the tools while the variables and their labels stay.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};
use tidegate::{Limits, Policy, Runtime};

use super::Repl;
use crate::failure::Failure;
use crate::{input, setup, terminal};

/// What has been changed at the prompt. It outlasts a new reading of the policy.
#[derive(Default)]
pub(super) struct Changes {
    policy_file: Option<PathBuf>,
    grants: Vec<String>,
    /// Fields of `Limits`.
    limits: Map<String, Value>,
}

impl Repl<'_> {
    pub(super) fn allow(&mut self, grant: &str) -> Result<String, Failure> {
        let policy = self.setup.policy.clone().allow_with_terms(grant)?;
        self.move_to(self.setup.runtime.with_policy(policy.clone())?);
        self.setup.policy = policy;
        self.changes.grants.push(grant.to_owned());
        Ok(format!("allowed {grant}\n"))
    }

    pub(super) fn read_policy(&mut self, file: &str) -> Result<String, Failure> {
        let named =
            (!file.is_empty()).then(|| PathBuf::from(file)).or_else(|| self.changes.policy_file.clone());
        let files = if named.is_some() { named.as_slice() } else { &self.shared.policy };
        if files.is_empty() {
            return Err(Failure::usage("there is no policy file yet: write :policy FILE"));
        }
        let policy = setup::policy(files, &self.shared.allow)?;
        let policy = self.changes.grants.iter().try_fold(policy, |all, grant| all.allow_with_terms(grant))?;
        let limits = changed(&self.options.limits.over(policy.limits()), &self.changes.limits)?;
        self.move_to(
            self.setup.runtime.with_policy(policy.clone())?.rebuilt(|builder| builder.limits(limits))?,
        );
        self.setup.policy = policy;
        let read = files.iter().map(|file| format!("read {}\n", file.display())).collect();
        self.changes.policy_file = named;
        Ok(read)
    }

    pub(super) fn set_limit(&mut self, setting: &str) -> Result<String, Failure> {
        let (name, value) =
            setting.split_once([' ', '=']).ok_or_else(|| Failure::usage("write :limit NAME VALUE"))?;
        let value = value.trim_matches([' ', '=', '"']);
        // The policy's reader knows every limit, and its units. A JSON string is one in TOML too.
        let text = format!("version = 1\n[limits]\n{} = {}", Value::from(name), Value::from(value));
        let policy = Policy::from_toml(&text).map_err(|error| match error.help() {
            Some(help) => Failure::usage(format!("{}; {help}", error.message())),
            None => Failure::usage(error.message()),
        })?;
        let mut fields = fields_of(policy.limits())?;
        fields.retain(|field, _| field == name);
        let limits = changed(&self.setup.limits, &fields)?;
        self.move_to(self.setup.runtime.rebuilt(|builder| builder.limits(limits))?);
        self.changes.limits.extend(fields);
        Ok(format!("the {name} limit is {value}\n"))
    }

    pub(super) fn add_mock_tools(&mut self, file: &Path) -> Result<String, Failure> {
        let (text, mut problem) = (input::read_text(file)?, None);
        let runtime = self.setup.runtime.rebuilt(|builder| {
            builder.clone().mock_tools(&text).map_err(|error| problem = Some(error)).unwrap_or(builder)
        });
        let in_file = |error| Failure::usage(format!("{}: {error}", file.display()));
        self.move_to(problem.map_or(runtime, Err).map_err(in_file)?);
        Ok(format!("read {}; :tools shows those that are allowed\n", file.display()))
    }

    fn move_to(&mut self, runtime: Runtime) {
        let known = self.setup.warnings();
        self.session.borrow_mut().move_to(&runtime);
        (self.setup.limits, self.setup.runtime) = (runtime.limits().clone(), runtime);
        self.setup.warnings().iter().filter(|warning| !known.contains(warning)).for_each(terminal::warning);
    }
}

fn fields_of(limits: &Limits) -> Result<Map<String, Value>, Failure> {
    serde_json::to_value(limits).and_then(serde_json::from_value).map_err(Failure::usage)
}

fn changed(limits: &Limits, changes: &Map<String, Value>) -> Result<Limits, Failure> {
    let mut fields = fields_of(limits)?;
    fields.extend(changes.clone());
    serde_json::from_value(fields.into()).map_err(Failure::usage)
}
