//! Fuel, memory, depth and the deadline.

use alloc::sync::Arc;
use core::cell::Cell;

use tidegate_capability::{Limit, Limits};

use super::Heap;
use crate::engine::{Res, Signal, Ty, signal::Fault};

/// The fuel between two looks at the deadline. A unit is about one instruction, or one item of a native's work.
const SLICE: u64 = 100_000;
/// How deep a native may walk into nested data. It is what a 512 KiB stack holds, so it is no setting.
const WALK_DEPTH: usize = 200;
/// The least that may be allocated between two collections.
const NURSERY: usize = 384 << 10;

/// A full collection comes at the latest when this many times the leeway has been allocated.
const PATIENCE: usize = 32;

/// How much the heap may grow before the next full collection. A larger share of what is live would save time,
/// and would add as much to the peak.
fn leeway(live: usize) -> usize {
    (live / 4 * 3).max(2 * NURSERY)
}

/// How the host stops a run from outside: the VM has no clock.
pub trait Interrupt: Send + Sync {
    /// The reason to stop now, if there is one.
    fn poll(&self) -> Option<Limit>;
}

pub struct Meter {
    pub limits: Limits,
    pub interrupt: Option<Arc<dyn Interrupt>>,
    /// What is left of the current slice; negative once it is spent.
    pub slice: Cell<i64>,
    /// The fuel handed out in slices so far.
    issued: Cell<u64>,
    /// What was live at the last collection, and all that has been allocated since.
    pub used: usize,
    /// The part of that which is known to belong to objects that are newer than the last collection.
    pub young: usize,
    /// The collector runs at the first safe point past this.
    pub threshold: usize,
    /// A collection that leaves more than this is followed by a full one.
    most_old: usize,
    /// How much more may be allocated before a full collection is due anyway.
    patience: usize,
    memory_limit: usize,
    /// What the allowances for overshooting that are parts of.
    scale: usize,
    /// Memory that is freed only between runs: names and code.
    pub permanent: usize,
    /// The largest buffer that has been reserved since a task last looked. It counts while the task waits.
    pub largest_buffer: Cell<usize>,
    /// Whether the current instruction is being tried again after a collection.
    pub collected: bool,
    /// Whether to collect at every safe point that follows an allocation.
    pub stress: bool,
    printed: usize,
}

impl Meter {
    pub fn new(limits: Limits) -> Self {
        let mut meter = Self {
            memory_limit: limits.memory,
            scale: limits.memory,
            limits,
            interrupt: None,
            slice: Cell::new(0),
            issued: Cell::new(0),
            used: 0,
            young: 0,
            threshold: 0,
            most_old: 0,
            patience: 0,
            permanent: 0,
            largest_buffer: Cell::new(0),
            collected: false,
            stress: false,
            printed: 0,
        };
        meter.settle(0);
        meter
    }

    /// Starts a run's allowance of fuel and output.
    pub fn restart(&mut self, limits: Limits, interrupt: Option<Arc<dyn Interrupt>>) {
        let first = limits.fuel.map_or(SLICE, |fuel| fuel.min(SLICE));
        self.slice.set(first as i64);
        self.issued.set(first);
        (self.memory_limit, self.scale) = (limits.memory, limits.memory);
        self.threshold = self.threshold.min(self.memory_limit);
        (self.limits, self.interrupt, self.printed) = (limits, interrupt, 0);
    }

    /// Puts this run's memory limit at `room` above what is in use.
    pub fn allow(&mut self, room: usize) {
        (self.memory_limit, self.scale) = (self.used.saturating_add(room), room);
        self.settle(self.used);
    }

    pub fn fuel_used(&self) -> u64 {
        self.issued.get().saturating_add_signed(self.slice.get().saturating_neg())
    }

    /// Takes fuel, and says whether the slice is spent.
    #[inline(always)]
    pub fn spend(&self, fuel: u32) -> bool {
        let left = self.slice.get() - i64::from(fuel);
        self.slice.set(left);
        left < 0
    }

    #[cold]
    pub fn next_slice(&self) -> Result<(), Limit> {
        let used = self.fuel_used();
        let slice = match self.limits.fuel {
            Some(fuel) => fuel.checked_sub(used).ok_or(Limit::Fuel)?.min(SLICE),
            None => SLICE,
        };
        if let Some(limit) = self.interrupt.as_ref().and_then(|interrupt| interrupt.poll()) {
            return Err(limit);
        }
        self.issued.set(used.saturating_add(slice));
        self.slice.set(slice as i64);
        Ok(())
    }

    #[inline(always)]
    pub fn wants_collection(&self) -> bool {
        self.used > self.threshold
    }

    /// Counts a new object. The next safe point checks the limit.
    #[inline(always)]
    pub fn count_new(&mut self, bytes: usize) {
        self.used += bytes;
        self.young += bytes;
    }

    /// Whether the collection that is due need look only at young objects. Near the limit, each is a full one.
    pub fn may_spare_old(&self) -> bool {
        self.patience > 0 && self.used <= self.memory_limit / 2
    }

    /// Records what a full collection left, and says whether that is within the limit.
    pub fn settle(&mut self, live: usize) -> bool {
        (self.used, self.most_old) = (live, live.saturating_add(leeway(live)));
        self.patience = if self.stress { 1024 } else { leeway(live).saturating_mul(PATIENCE) };
        self.schedule(0);
        live <= self.memory_limit
    }

    /// Records that a collection of young objects left these bytes of them, and had to read `revisited` bytes
    /// besides. Says whether that will do for now.
    pub fn promote(&mut self, survivors: usize, revisited: usize) -> bool {
        self.used = self.used.saturating_sub(self.young) + survivors;
        self.patience = self.patience.saturating_sub(self.young.max(1));
        // Where much has survived, more time lets more of it die young.
        self.schedule(revisited.min(self.used / 3).max(survivors.saturating_mul(4).min(3 * NURSERY)));
        self.used <= self.most_old
    }

    /// Sets the next collection at least this far off, and so that sweeping costs little beside allocating.
    fn schedule(&mut self, wanted: usize) {
        let (live, nursery) = (self.used, wanted.max(self.used / 32).max(NURSERY));
        let room = if live.saturating_add(nursery) <= self.memory_limit / 2 { nursery } else { leeway(live) };
        // Close to the limit, a little overshoot keeps collections from following each other at once.
        let ceiling = self.memory_limit.max(live.saturating_add(self.scale / 16));
        // Under stress a loop must still be able to go on, so it takes an allocation to bring the next one.
        self.threshold = if self.stress { live } else { live.saturating_add(room).min(ceiling) };
        self.young = 0;
    }

    /// Whether so much is in use that idle buffers should be given back.
    pub fn is_tight(&self) -> bool {
        self.collected || self.used > self.memory_limit / 4
    }

    /// How many of these bytes of output fit.
    pub fn take_output(&mut self, bytes: usize) -> usize {
        let room = bytes.min(self.limits.output.saturating_sub(self.printed));
        self.printed += room;
        room
    }
}

impl Heap {
    pub fn limits(&self) -> &Limits {
        &self.meter.limits
    }

    /// Pays for work before it is done, and stops at the deadline. A unit is a few nanoseconds: one item,
    /// or about eight bytes. Work that may take more than some milliseconds is charged piece by piece.
    #[inline(always)]
    pub fn charge(&self, work: usize) -> Res<()> {
        if self.meter.spend(work.min(u32::MAX as usize) as u32) { self.refuel() } else { Ok(()) }
    }

    #[cold]
    fn refuel(&self) -> Res<()> {
        self.meter.next_slice().map_err(Signal::limit)
    }

    /// Checks that a buffer of this many bytes fits beside the heap. Call it before a buffer is made, and
    /// with the whole size as one grows; compute sizes with saturating arithmetic.
    #[inline(always)]
    pub fn reserve(&self, bytes: usize) -> Res<()> {
        self.meter.largest_buffer.set(self.meter.largest_buffer.get().max(bytes));
        self.check_room(bytes)
    }

    #[inline(always)]
    fn check_room(&self, bytes: usize) -> Res<()> {
        if self.meter.used.saturating_add(bytes) <= self.meter.memory_limit {
            Ok(())
        } else {
            self.short_of(bytes)
        }
    }

    /// As [`reserve`](Self::reserve), for a buffer of values.
    #[inline(always)]
    pub fn reserve_items(&self, count: usize) -> Res<()> {
        self.reserve(count.saturating_mul(size_of::<crate::engine::Value>()))
    }

    /// Garbage is collected before the limit is declared, by trying the instruction again. One that has
    /// already changed something can't be, so it may overshoot a little, until the next safe point.
    #[cold]
    fn short_of(&self, bytes: usize) -> Res<()> {
        let (limit, wanted) = (self.meter.memory_limit, self.meter.used.saturating_add(bytes));
        let allowance = self.meter.scale / if self.changed.is_empty() { 8 } else { 4 };
        if bytes < self.meter.scale / 16 && wanted <= limit.saturating_add(allowance) {
            Ok(())
        } else if self.changed.is_empty() && !self.meter.collected && bytes <= limit {
            Err(Signal::new(Fault::Collect))
        } else {
            Err(Signal::limit(Limit::Memory))
        }
    }

    /// Counts bytes that an object in the heap is about to grow by.
    #[inline(always)]
    pub fn grow(&mut self, bytes: usize) -> Res<()> {
        self.check_room(bytes)?;
        self.meter.used += bytes;
        Ok(())
    }

    /// As [`grow`](Self::grow), for an object that is about to be made.
    #[inline(always)]
    pub(in crate::engine) fn make_new(&mut self, bytes: usize) -> Res<()> {
        self.check_room(bytes).map(|()| self.meter.count_new(bytes))
    }

    /// As [`grow`](Self::grow). What a young object grows by stops counting as soon as it is collected.
    #[inline(always)]
    pub(in crate::engine) fn grow_by_age(&mut self, bytes: usize, is_old: bool) -> Res<()> {
        if is_old { self.grow(bytes) } else { self.make_new(bytes) }
    }

    /// Raises `RecursionError` if a walk over data has gone this deep. Such a walk uses the native stack.
    #[inline]
    pub fn check_depth(&self, depth: usize) -> Res<()> {
        if depth + self.depth.get() <= WALK_DEPTH {
            return Ok(());
        }
        let message =
            alloc::format!("maximum recursion depth exceeded: data is nested past {WALK_DEPTH} levels");
        Err(Signal::error(Ty::RecursionError, message))
    }

    /// Takes one step down into nested data, at the cost of a little fuel.
    #[inline]
    pub fn descend<T>(&self, walk: impl FnOnce() -> Res<T>) -> Res<T> {
        self.check_depth(1)?;
        self.charge(4)?;
        self.depth.set(self.depth.get() + 1);
        let result = walk();
        self.depth.set(self.depth.get() - 1);
        result
    }
}
