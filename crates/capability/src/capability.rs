//! The kinds of authority that a script can ask for.

use alloc::string::String;
use core::{fmt, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A kind of authority. Every governed builtin needs exactly one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Capability {
    /// `fs.read`: read, list or inspect a path.
    FsRead,
    /// `fs.write`: create, change, move or remove a path.
    FsWrite,
    /// `tool.invoke`: call one of the host's tools.
    ToolInvoke,
    /// `agent.call`: call one of the host's agents.
    AgentCall,
    /// `syscall`: call a versioned host service.
    Syscall,
    /// `memory.read`: read the runtime's key-value memory.
    MemoryRead,
    /// `memory.write`: change the runtime's key-value memory.
    MemoryWrite,
    /// `network`: make an HTTP request.
    Network,
    /// `subprocess`: start a program.
    Subprocess,
    /// `env`: read an environment variable.
    Env,
    /// `clock`: read the time, or sleep.
    Clock,
    /// `random`: draw entropy.
    Random,
}

impl Capability {
    /// Every capability, in the order of the reference.
    pub const ALL: &'static [Self] = &[
        Self::FsRead,
        Self::FsWrite,
        Self::ToolInvoke,
        Self::AgentCall,
        Self::Syscall,
        Self::MemoryRead,
        Self::MemoryWrite,
        Self::Network,
        Self::Subprocess,
        Self::Env,
        Self::Clock,
        Self::Random,
    ];

    /// The name that policies and reports use, such as `fs.read`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::FsRead => "fs.read",
            Self::FsWrite => "fs.write",
            Self::ToolInvoke => "tool.invoke",
            Self::AgentCall => "agent.call",
            Self::Syscall => "syscall",
            Self::MemoryRead => "memory.read",
            Self::MemoryWrite => "memory.write",
            Self::Network => "network",
            Self::Subprocess => "subprocess",
            Self::Env => "env",
            Self::Clock => "clock",
            Self::Random => "random",
        }
    }

    /// What this capability's targets are called in a message, such as `file` or `tool`.
    #[doc(hidden)]
    pub const fn noun(self) -> &'static str {
        match self {
            Self::FsRead | Self::FsWrite => "file",
            Self::ToolInvoke => "tool",
            Self::AgentCall => "agent",
            Self::Syscall => "syscall",
            Self::MemoryRead | Self::MemoryWrite => "memory key",
            Self::Network => "site",
            Self::Subprocess => "program",
            Self::Env => "environment variable",
            Self::Clock => "clock",
            Self::Random => "entropy",
        }
    }
}

impl fmt::Display for Capability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The error for a name that is no capability's.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("unknown capability `{0}`")]
pub struct UnknownCapability(String);

impl FromStr for Capability {
    type Err = UnknownCapability;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::ALL
            .iter()
            .copied()
            .find(|known| known.name() == name)
            .ok_or_else(|| UnknownCapability(name.into()))
    }
}

impl Serialize for Capability {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Capability {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}
