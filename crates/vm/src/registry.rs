//! The names and descriptions of what a host offers. Knowing them grants nothing.

use alloc::{string::String, vec::Vec};

use serde::{Deserialize, Serialize};
use tidegate_capability::{SyscallSpec, ToolSpec};

/// All that discovery can reveal. A journal that keeps it can replay discovery.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Registry {
    tools: Vec<ToolSpec>,
    agents: Vec<ToolSpec>,
    syscalls: Vec<SyscallSpec>,
}

/// The builtins that are newer than some hosts' tools, and that give way to a tool of the same name.
pub(crate) const YIELDING_BUILTINS: &[&str] = &["reveal"];

impl Registry {
    /// Whether the builtin called `name` gives way to one of these tools.
    pub(crate) fn displaces(&self, name: &str) -> bool {
        YIELDING_BUILTINS.contains(&name) && self.spelled(false, name).is_some()
    }

    /// The built-in memory syscalls need not be listed.
    pub fn new(mut tools: Vec<ToolSpec>, mut agents: Vec<ToolSpec>, mut syscalls: Vec<SyscallSpec>) -> Self {
        tools.sort_by(|a, b| a.name.cmp(&b.name));
        agents.sort_by(|a, b| a.name.cmp(&b.name));
        syscalls.sort_by(|a, b| a.name.cmp(&b.name));
        Self { tools, agents, syscalls }
    }

    /// The tools, sorted by name.
    pub fn tools(&self) -> &[ToolSpec] {
        &self.tools
    }

    /// The agents, sorted by name.
    pub fn agents(&self) -> &[ToolSpec] {
        &self.agents
    }

    /// The host's own syscalls, sorted by name.
    pub fn syscalls(&self) -> &[SyscallSpec] {
        &self.syscalls
    }

    /// The tool with exactly this name.
    pub fn tool(&self, name: &str) -> Option<&ToolSpec> {
        find(&self.tools, name)
    }

    /// The agent with exactly this name.
    pub fn agent(&self, name: &str) -> Option<&ToolSpec> {
        find(&self.agents, name)
    }

    /// The agent or tool that a script means by `name`: the one of that name, or else the only one that
    /// would be written so.
    pub fn spelled(&self, is_agent: bool, name: &str) -> Option<&ToolSpec> {
        let specs = if is_agent { &self.agents } else { &self.tools };
        find(specs, name).or_else(|| {
            let mut candidates = specs.iter().filter(|spec| Self::is_spelling(name, &spec.name));
            candidates.next().filter(|_| candidates.next().is_none())
        })
    }

    /// The names that can follow `tools.` or `agents.` and then `path`, as a script would write them.
    pub fn members<'a>(&'a self, is_agent: bool, path: &'a [&str]) -> impl Iterator<Item = String> + 'a {
        let specs = if is_agent { &self.agents } else { &self.tools };
        specs.iter().filter_map(|spec| {
            let mut parts = spec.name.split('.');
            let is_below =
                path.iter().all(|written| parts.next().is_some_and(|part| Self::is_spelling(written, part)));
            parts.next().filter(|_| is_below).map(|part| part.replace(|c: char| !c.is_alphanumeric(), "_"))
        })
    }

    /// Whether `written` is how Python source writes `name`: with `_` for each character that an identifier
    /// cannot hold, and perhaps with one more at the end, as after a keyword.
    pub fn is_spelling(written: &str, name: &str) -> bool {
        let mut letters = written.chars();
        let fits =
            |own: char| letters.next().is_some_and(|c| c == own || (c == '_' && !own.is_alphanumeric()));
        name.chars().all(fits) && matches!(letters.as_str(), "" | "_")
    }

    /// The host's syscall with exactly this name.
    pub fn syscall(&self, name: &str) -> Option<&SyscallSpec> {
        self.syscalls.iter().find(|spec| spec.name == name)
    }
}

fn find<'a>(specs: &'a [ToolSpec], name: &str) -> Option<&'a ToolSpec> {
    specs.get(specs.binary_search_by(|spec| spec.name.as_str().cmp(name)).ok()?)
}
