//! Adaptors that only pass their source's items on, as `chain` and `islice` mostly do.
//!
//! If such adaptors are all that stands between a loop and a generator, the generator gives its items straight
//! to the loop, and the adaptors are only told how many have gone by.

use crate::engine::{Heap, Turn, Value};

/// What an adaptor has said about the step that it is in.
#[derive(Clone, Copy)]
pub struct Relay {
    /// Unset unless its next items are those of this iterator.
    pub(super) source: Value,
    /// How many of them are.
    quota: u64,
    /// How many have gone by without its being stepped.
    passed: u64,
}

impl Relay {
    pub(super) const NONE: Self = Self { source: Value::UNSET, quota: 0, passed: 0 };
}

impl Turn<'_> {
    /// Says that the step's first request is for an item of `source`, and that so many of those would be given
    /// as they are.
    #[inline(always)]
    pub fn relay(&mut self, source: Value, quota: u64) {
        (self.relay.source, self.relay.quota) = (source, quota);
    }

    /// How many items have been relayed since this was last asked.
    #[inline(always)]
    pub fn relayed(&mut self) -> u64 {
        core::mem::take(&mut self.relay.passed)
    }
}

impl Heap {
    /// Whether an adaptor that has just stopped for a generator's item would give that as it is.
    #[inline]
    pub(in crate::engine) fn relays(&mut self, mut iterator: Value, generator: Value) -> bool {
        while let Some(adaptor) = self.adaptor_mut(iterator, 0) {
            iterator = adaptor.relay.source;
        }
        iterator.same(generator)
    }

    /// Tells the adaptors from this one on that an item with these labels has gone by. Says whether another may.
    #[inline]
    pub(in crate::engine) fn pass_relayed(&mut self, mut iterator: Value, marks: u64) -> bool {
        let mut may_go_on = true;
        while let Some(adaptor) = self.adaptor_mut(iterator, marks) {
            let relay = &mut adaptor.relay;
            (relay.quota, relay.passed) = (relay.quota.saturating_sub(1), relay.passed + 1);
            (may_go_on, iterator) = (may_go_on && relay.quota > 0, relay.source);
        }
        may_go_on
    }

    /// Tells them that the generator has failed.
    pub(in crate::engine) fn fail_relay(&mut self, mut iterator: Value, marks: u64) {
        while let Some(adaptor) = self.adaptor_mut(iterator, marks) {
            adaptor.life.give_up_step();
            iterator = adaptor.relay.source;
        }
    }
}
