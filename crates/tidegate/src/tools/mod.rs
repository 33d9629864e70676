//! The host's functions: tools, agents and syscalls.

mod admit;
mod call;
pub(crate) mod convert;
pub(crate) mod json_size;
pub(crate) mod mock;
pub(crate) mod schema;
mod tool;

use std::collections::BTreeMap;
use std::sync::Arc;

pub(crate) use admit::Admission;
pub use admit::Reading;
pub use call::{Responder, ToolCall, ToolError};
use tidegate_capability::{Capability, Operation, SyscallSpec};
use tidegate_vm::machine::{Registry, is_builtin};
pub use tool::Tool;
pub(crate) use tool::{Handler, ToolResult};

use crate::Error;

/// The syscalls that the gate itself provides.
const BUILT_IN_SYSCALLS: &str = "sys.v1.memory.";

type Table = BTreeMap<String, Arc<Tool>>;

/// All that a runtime offers. It is fixed when the runtime is built.
pub(crate) struct Toolbox {
    tools: Table,
    agents: Table,
    syscalls: Table,
    pub(crate) registry: Arc<Registry>,
}

impl Toolbox {
    pub(crate) fn new(
        tools: Vec<Tool>,
        agents: Vec<Tool>,
        syscalls: Vec<(Tool, Capability)>,
    ) -> Result<Self, Error> {
        let specs = |tools: &[Tool]| tools.iter().map(|tool| tool.spec.clone()).collect();
        let syscall_specs =
            syscalls.iter().map(|(tool, capability)| syscall_spec(tool, *capability)).collect();
        Ok(Self {
            registry: Arc::new(Registry::new(specs(&tools), specs(&agents), syscall_specs)),
            tools: table("tool", tools)?,
            agents: table("agent", agents)?,
            syscalls: table("syscall", syscalls.into_iter().map(|(tool, _)| tool).collect())?,
        })
    }

    /// What their schemas ask for and can't be enforced.
    pub(crate) fn warnings(&self) -> impl Iterator<Item = String> {
        let all = self.tools.values().chain(self.agents.values()).chain(self.syscalls.values());
        all.flat_map(|tool| tool.unenforced.iter().cloned())
    }

    /// The function that `operation` calls.
    pub(crate) fn find(&self, operation: &Operation) -> Option<&Arc<Tool>> {
        match operation {
            Operation::Tool { name, .. } => self.tools.get(name),
            Operation::Agent { name, .. } => self.agents.get(name),
            Operation::Syscall { name, .. } => self.syscalls.get(name),
            _ => None,
        }
    }
}

fn syscall_spec(tool: &Tool, capability: Capability) -> SyscallSpec {
    let mut spec = SyscallSpec::new(&tool.spec.name, capability);
    spec.description.clone_from(&tool.spec.description);
    spec.input_schema.clone_from(&tool.spec.input_schema);
    spec.mutating = !tool.spec.read_only;
    if tool.vouched {
        spec.labels.clear();
    }
    spec
}

fn table(noun: &str, tools: Vec<Tool>) -> Result<Table, Error> {
    let mut table = Table::new();
    for tool in tools {
        let name = tool.spec.name.clone();
        let prefixed;
        let fault = if name.split('.').any(str::is_empty) || name.contains(char::is_control) {
            Some("a name needs text around each dot, and no control characters")
        } else if is_builtin(&name) && noun != "syscall" {
            prefixed = format!(
                "that is a builtin's name; give it a prefix, such as \"app.{name}\", which scripts call as {noun}s.app.{name}(...)"
            );
            Some(prefixed.as_str())
        } else if is_builtin(&name) || name.starts_with(BUILT_IN_SYSCALLS) {
            Some("that is a builtin's name; choose another")
        } else if table.contains_key(&name) {
            Some("the name is registered twice")
        } else {
            tool.fault.as_deref()
        };
        if let Some(fault) = fault {
            return Err(Error::Configuration(format!("the {noun} {name:?} can't be registered: {fault}")));
        }
        table.insert(name, Arc::new(tool));
    }
    Ok(table)
}
