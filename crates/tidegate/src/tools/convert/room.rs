//! How large a copy may grow.

use std::cell::Cell;

use tidegate_capability::{Data, Limit, Limits};

/// What each value counts for towards the limit on size, besides its text. The gate counts the same.
const NODE_SIZE: usize = 4;

/// The room that a run's limits leave for one value. A copy takes room for each part before it makes
/// that part, since a result that shares its parts can be small in the host and vast once copied.
#[derive(Clone, Debug)]
pub struct Room {
    size: Cell<usize>,
    memory: Cell<usize>,
    nesting: usize,
}

/// The limits that bear on one value.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    size: usize,
    memory: usize,
    nesting: usize,
}

impl Bounds {
    pub fn of(limits: &Limits) -> Self {
        Self { size: limits.value_size, memory: limits.memory, nesting: limits.data_nesting }
    }

    pub fn room(self) -> Room {
        Room { size: self.size.into(), memory: self.memory.into(), nesting: self.nesting }
    }
}

impl Room {
    /// For what the host gives of its own accord, such as an input.
    pub fn unlimited() -> Self {
        Self { size: usize::MAX.into(), memory: usize::MAX.into(), nesting: usize::MAX }
    }

    /// Takes room for that many values, and that many bytes of text.
    pub fn take(&self, values: usize, bytes: usize) -> Result<(), Limit> {
        let take = |left: &Cell<usize>, each: usize, limit| {
            let needed = values.saturating_mul(each).saturating_add(bytes);
            left.get().checked_sub(needed).map(|rest| left.set(rest)).ok_or(limit)
        };
        take(&self.size, NODE_SIZE, Limit::ValueSize)?;
        take(&self.memory, size_of::<Data>(), Limit::Memory)
    }

    /// How many more values there is room for.
    pub fn values_left(&self) -> usize {
        (self.size.get() / NODE_SIZE).min(self.memory.get() / size_of::<Data>())
    }

    /// Takes room for one value inside `depth` containers.
    pub(super) fn take_one(&self, depth: usize, bytes: usize) -> Result<(), Limit> {
        if depth > self.nesting { Err(Limit::DataNesting) } else { self.take(1, bytes) }
    }

    /// Takes room for `data` and all its parts.
    pub(crate) fn take_all(&self, data: &Data) -> Result<(), Limit> {
        self.take_from(0, data)
    }

    fn take_from(&self, depth: usize, data: &Data) -> Result<(), Limit> {
        self.take_one(depth, data.as_bytes().map_or(0, <[u8]>::len))?;
        match data {
            Data::List(items) => items.iter().try_for_each(|item| self.take_from(depth + 1, item)),
            Data::Map(fields) => fields.iter().try_for_each(|(key, value)| {
                self.take(0, key.len())?;
                self.take_from(depth + 1, value)
            }),
            Data::BigInt(number) => self.take(0, (number.bits() / 8) as usize),
            _ => Ok(()),
        }
    }
}
