//! The host's variables, as scripts and their children get them.

use std::collections::BTreeMap;

#[derive(Clone, Default)]
pub(crate) enum Environment {
    #[default]
    Process,
    Given(BTreeMap<String, String>),
}

impl Environment {
    pub fn get(&self, name: &str) -> Option<String> {
        match self {
            // With an `=` in it, a name would match part of another variable's value.
            Self::Process if name.is_empty() || name.contains(['=', '\0']) => None,
            Self::Process => std::env::var_os(name).map(|value| value.to_string_lossy().into_owned()),
            Self::Given(variables) => variables.get(name).cloned(),
        }
    }

    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<_> = match self {
            Self::Process => std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()).collect(),
            Self::Given(variables) => variables.keys().cloned().collect(),
        };
        names.sort();
        names
    }
}
