//! The built-in syscalls, which are the memory builtins under versioned names.

use alloc::{format, string::String};

use smallvec::SmallVec;
use tidegate_capability::{Capability, Data, Flow, Labels, Operation};

use super::{EffectError, Registry};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum BuiltIn {
    Get,
    Put,
    Delete,
}

/// The syscalls that every host has, each with the capability that it needs besides `syscall`.
pub const BUILT_IN_SYSCALLS: [(&str, Capability); 3] = [
    ("sys.v1.memory.delete", Capability::MemoryWrite),
    ("sys.v1.memory.get", Capability::MemoryRead),
    ("sys.v1.memory.put", Capability::MemoryWrite),
];

pub(crate) fn built_in(name: &str) -> Option<BuiltIn> {
    let position = BUILT_IN_SYSCALLS.iter().position(|(own, _)| *own == name)?;
    [BuiltIn::Delete, BuiltIn::Get, BuiltIn::Put].get(position).copied()
}

/// The name of every syscall.
pub(crate) fn names(registry: &Registry) -> impl Iterator<Item = &str> {
    BUILT_IN_SYSCALLS
        .iter()
        .map(|(name, _)| *name)
        .chain(registry.syscalls().iter().map(|spec| spec.name.as_str()))
}

impl BuiltIn {
    pub fn is_mutating(self) -> bool {
        self != Self::Get
    }

    /// The memory operation that `syscall` stands for, and the labels on its arguments.
    pub fn lower(
        self,
        syscall: Operation,
        flow: &Flow,
    ) -> Result<(Operation, SmallVec<[Labels; 4]>), EffectError> {
        let shape = if self == Self::Put { r#"{"key": str, "value": ...}"# } else { r#"{"key": str}"# };
        let malformed = || EffectError::new("TypeError", format!("the payload must be {shape}"));
        let Operation::Syscall { payload: Data::Map(fields), .. } = syscall else { return Err(malformed()) };
        let (mut key, mut value): (Option<(String, Labels)>, _) = (None, None);
        for ((name, field), labels) in fields.into_iter().zip(&flow.arguments) {
            match (name.as_str(), field) {
                ("key", Data::Text(text)) if is_key(&text) => key = Some((text, *labels | flow.target)),
                ("value", field) if self == Self::Put => value = Some((field, *labels)),
                _ => return Err(malformed()),
            }
        }
        let (key, key_labels) = key.ok_or_else(malformed)?;
        let mut labels = SmallVec::from_slice(&[key_labels]);
        let operation = match self {
            Self::Get => Operation::MemoryGet { key },
            Self::Delete => Operation::MemoryDelete { key },
            Self::Put => {
                let (value, value_labels) = value.ok_or_else(malformed)?;
                labels.push(value_labels);
                Operation::MemoryPut { key, value }
            }
        };
        Ok((operation, labels))
    }
}

/// The longest name of a key, variable, tool, agent or syscall. Every request's target is kept for the report.
pub(crate) const LONGEST_NAME: usize = 1024;

fn is_key(text: &str) -> bool {
    !text.is_empty() && text.len() <= LONGEST_NAME && !text.contains('\0')
}
