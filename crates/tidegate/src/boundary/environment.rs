//! The host's variables, as scripts and their children get them.

use std::collections::BTreeMap;

use crate::store::{KEY_VARIABLE, OLD_KEYS_VARIABLE, PASSWORD_VARIABLE};

#[derive(Clone, Default)]
pub(crate) enum Environment {
    #[default]
    Process,
    /// The process's, where the state is in a database.
    ProcessWithoutPassword,
    Given(BTreeMap<String, String>),
}

impl Environment {
    pub fn get(&self, name: &str) -> Option<String> {
        match self {
            Self::Given(variables) => variables.get(name).cloned(),
            // With an `=` in it, a name would match part of another variable's value.
            _ if name.is_empty() || name.contains(['=', '\0']) || self.hides(name) => None,
            _ => std::env::var_os(name).map(|value| value.to_string_lossy().into_owned()),
        }
    }

    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<_> = match self {
            Self::Given(variables) => variables.keys().cloned().collect(),
            _ => {
                let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
                names.filter(|name| !self.hides(name)).collect()
            }
        };
        names.sort();
        names
    }

    /// The keys to the state are closed to scripts, as a state folder is.
    fn hides(&self, name: &str) -> bool {
        [KEY_VARIABLE, OLD_KEYS_VARIABLE].contains(&name)
            || (name == PASSWORD_VARIABLE && matches!(self, Self::ProcessWithoutPassword))
    }
}
