//! The text that teaches a model this language, these tools and this policy.

mod grants;
mod spelling;
mod stubs;
mod types;

use std::fmt;

use tidegate_capability::show_size;
use tidegate_capability::{Capability, ToolSpec, Verdict};

use crate::Runtime;

/// What a model needs in order to write scripts for one runtime. It displays as the guide and then
/// the stubs.
#[derive(Clone, Debug)]
pub struct Prompt {
    guide: String,
    tools: Vec<ToolSpec>,
    agents: Vec<ToolSpec>,
}

impl Prompt {
    /// The language, its limits and every rule of the policy.
    pub fn guide(&self) -> &str {
        &self.guide
    }

    /// The tools, without those that the policy always denies.
    pub fn tools(&self) -> &[ToolSpec] {
        &self.tools
    }

    /// The agents, likewise.
    pub fn agents(&self) -> &[ToolSpec] {
        &self.agents
    }

    /// Typed Python stubs of those tools and agents.
    pub fn stubs(&self) -> String {
        self.stubs_where(|_| true)
    }

    /// The stubs of only some, for a host with too many tools to show at once.
    pub fn stubs_where(&self, wanted: impl Fn(&ToolSpec) -> bool) -> String {
        let mut declarations = types::Declarations::default();
        let mut class = |name, specs: &[ToolSpec]| {
            stubs::class(name, specs.iter().filter(|spec| wanted(spec)), &mut declarations)
        };
        let functions = class("tools", &self.tools) + &class("agents", &self.agents);
        declarations.text + &functions
    }
}

impl fmt::Display for Prompt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.guide)?;
        match self.stubs() {
            stubs if stubs.is_empty() => Ok(()),
            stubs => write!(f, "\n## Tools\n```python\n{stubs}```\n"),
        }
    }
}

impl Runtime {
    /// Describes this runtime to a model. The rules that it lists are those of a [`Policy`](crate::Policy);
    /// a host whose policy is code says for itself what that allows.
    pub fn prompt(&self) -> Prompt {
        let (limits, policy) = (self.limits(), self.shared.policy_file.as_ref());
        let usable = |capability, specs: &[ToolSpec]| {
            let denied = |name: &str| {
                policy.is_some_and(|own| own.preview(capability, Some(name), &[], true).0 == Verdict::Deny)
            };
            specs.iter().filter(|spec| !denied(&spec.name)).cloned().collect()
        };
        let agents: Vec<ToolSpec> = usable(Capability::AgentCall, self.agents());
        let mut guide = format!(
            include_str!("guide.md"),
            modules = modules().join(" "),
            time = limits.time,
            memory = show_size(limits.memory),
            calls = limits.calls,
            output = show_size(limits.output),
            grants = grants::describe(policy, self.shared.judges.layers().policy.guard(), &agents),
        );
        if self.shared.withholds {
            guide = format!("{}\n\n{}", guide.trim_end(), include_str!("withheld.md"));
        }
        Prompt { guide, tools: usable(Capability::ToolInvoke, self.tools()), agents }
    }
}

/// The modules that scripts can import, without their submodules.
fn modules() -> Vec<&'static str> {
    let mut modules = tidegate_vm::compiler::modules();
    modules.retain(|name| !name.starts_with('_') && !name.contains('.'));
    modules
}
