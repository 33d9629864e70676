//! How a host describes its tools, agents and syscalls.

use alloc::{string::String, vec::Vec};

use serde::{Deserialize, Serialize};

use crate::{Capability, Data, UNTRUSTED};

/// The description of a tool or an agent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolSpec {
    /// The name that scripts and policies use. With a dot, as in `github.search`, it is a server's tool.
    pub name: String,
    /// What it does, for a model to read.
    pub description: String,
    /// The JSON Schema of its arguments. The order of its `properties` is that of positional arguments.
    pub input_schema: Option<Data>,
    /// The JSON Schema of its result.
    pub output_schema: Option<Data>,
    /// Whether the host vouches that it changes nothing.
    pub read_only: bool,
    /// Whether it says so itself, as an MCP server's tool may. Only a policy can decide to believe it.
    pub read_only_hint: bool,
    /// How many of its parameters may be given by position, if not all may.
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub positional: Option<usize>,
}

impl ToolSpec {
    /// A mutating tool with no description or schema.
    #[doc(hidden)]
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            description: String::new(),
            input_schema: None,
            output_schema: None,
            read_only: false,
            read_only_hint: false,
            positional: None,
        }
    }

    /// The names of its parameters, in order.
    pub fn parameters(&self) -> impl Iterator<Item = &str> {
        let properties = self.input_schema.as_ref().and_then(|schema| schema.get("properties")?.as_map());
        properties.into_iter().flatten().map(|(name, _)| name.as_str())
    }

    /// How many of the first [`parameters`](Self::parameters) may be given by position.
    #[doc(hidden)]
    pub fn positional_count(&self) -> usize {
        self.parameters().take(self.positional.unwrap_or(usize::MAX)).count()
    }
}

/// The description of a versioned host service.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SyscallSpec {
    /// Its name, such as `sys.v1.mail.send`.
    pub name: String,
    /// What it does, for a model to read.
    pub description: String,
    /// The capability that a script needs besides `syscall`. That request's target is the syscall's name.
    pub capability: Capability,
    /// Whether it may change something.
    pub mutating: bool,
    /// The labels on its results.
    pub labels: Vec<String>,
    /// The JSON Schema of its payload.
    pub input_schema: Option<Data>,
}

impl SyscallSpec {
    /// A mutating syscall with untrusted results, which also needs `capability`.
    #[doc(hidden)]
    pub fn new(name: impl Into<String>, capability: Capability) -> Self {
        Self {
            name: name.into(),
            description: String::new(),
            capability,
            mutating: true,
            labels: Vec::from([UNTRUSTED.into()]),
            input_schema: None,
        }
    }
}
