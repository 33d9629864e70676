//! A child's variables: a fixed few, and those that the rule names.

use std::collections::BTreeMap;

use tidegate_capability::{Command, Terms};
use tidegate_vm::machine::Permit;

use crate::boundary::effects::Context;
use crate::boundary::settings::{SandboxMode, SandboxSettings};

const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

/// Variables that choose what code a program loads or runs. A rule may pass on the host's value of
/// one; a script never sets it.
const STEERING_NAMES: &[&str] = &[
    "PATH",
    "HOME",
    "ENV",
    "IFS",
    "SHELL",
    "SHELLOPTS",
    "PS4",
    "CDPATH",
    "PAGER",
    "EDITOR",
    "VISUAL",
    "CLASSPATH",
    "GCONV_PATH",
];
const STEERING_PREFIXES: &[&str] = &[
    "LD_",
    "DYLD_",
    "BASH_",
    "GIT_",
    "PYTHON",
    "PERL",
    "RUBY",
    "NODE_OPTIONS",
    "NODE_PATH",
    "JAVA_",
    "XDG_",
];

pub(super) type Environment = BTreeMap<String, String>;

pub(super) fn build(
    command: &Command,
    permit: &Permit,
    settings: &SandboxSettings,
    is_staged: bool,
    context: &dyn Context,
) -> Result<Environment, String> {
    let toolchains = settings.read.iter().map(|folder| format!("{}:", folder.join("bin").display()));
    let path = toolchains.chain([SYSTEM_PATH.to_owned()]).collect();
    let mut environment =
        Environment::from([("PATH".to_owned(), path), ("LANG".to_owned(), "C.UTF-8".to_owned())]);
    if settings.mode == SandboxMode::On {
        environment.insert("HOME".to_owned(), "/tmp".to_owned());
    }
    if is_staged {
        // Python trusts bytecode by its source's size and whole second, which a quick edit can leave the same.
        environment.insert("PYTHONDONTWRITEBYTECODE".to_owned(), "1".to_owned());
    }
    let named = permit.decision().agreed(Terms::env_names);
    environment.extend(named.iter().filter_map(|&name| Some((name.to_owned(), context.variable(name)?))));
    for (name, value) in &command.env {
        if STEERING_NAMES.contains(&name.as_str())
            || STEERING_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        {
            return Err(format!("a script can't set {name} for a child: it steers what the program runs"));
        }
        if !named.contains(&name.as_str()) {
            return Err(format!("the rule's `env` does not name {name:?}, so a child can't be given it"));
        }
        environment.insert(name.clone(), value.clone());
    }
    Ok(environment)
}

/// The variable that holds the descriptor from which a child reads the credential `name`.
pub(super) fn descriptor_variable(name: &str) -> String {
    let letter = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_uppercase() } else { '_' };
    name.chars().map(letter).chain("_FD".chars()).collect()
}
