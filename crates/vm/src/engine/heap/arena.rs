//! Slots of one kind of object, by index.

use alloc::vec::Vec;
use core::{
    cell::Cell,
    ops::{Index, IndexMut},
};

use super::Reach;

/// What an arena holds. The default is an empty slot.
pub trait Slot: Default {
    /// The bytes that the object holds outside its slot.
    fn outside(&self) -> usize;

    /// Empties the slot of an object that has just died. It may keep a small buffer for the next one.
    fn retire(&mut self) {
        *self = Self::default();
    }
}

pub struct Arena<T> {
    slots: Vec<T>,
    /// One bit for each slot that was live at the last collection.
    marks: Vec<Cell<u64>>,
    /// Those of them that have not been borrowed mutably since.
    unchanged: Vec<u64>,
    /// What the last sweep found, for each 64 slots.
    groups: Vec<Group>,
    /// How many groups have been drawn on since. Slots are claimed from the last of them.
    drawn: usize,
    /// The empty slots that are left in that group.
    empty: u64,
}

/// One bit for each slot.
#[derive(Clone, Copy, Default)]
struct Group {
    empty: u64,
    /// Those of them that may hold a buffer.
    retired: u64,
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self {
            slots: Vec::new(),
            marks: Vec::new(),
            unchanged: Vec::new(),
            groups: Vec::new(),
            drawn: 0,
            empty: 0,
        }
    }
}

/// The positions of a word's ones.
#[inline(always)]
fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(lowest)
    })
}

impl<T: Slot> Arena<T> {
    /// The lowest empty slot, which may have a buffer left in it.
    #[inline(always)]
    pub fn claim(&mut self) -> (u64, &mut T) {
        let index = if self.empty == 0 { self.claim_further() } else { self.claim_in_group() };
        (index as u64, &mut self.slots[index])
    }

    #[inline(always)]
    fn claim_in_group(&mut self) -> usize {
        let bit = self.empty.trailing_zeros() as usize;
        self.empty &= self.empty - 1;
        (self.drawn - 1) * 64 + bit
    }

    #[inline(never)]
    fn claim_further(&mut self) -> usize {
        while let Some(group) = self.groups.get_mut(self.drawn) {
            (self.empty, self.drawn) = (core::mem::take(&mut group.empty), self.drawn + 1);
            if self.empty != 0 {
                return self.claim_in_group();
            }
        }
        self.slots.push(T::default());
        self.slots.len() - 1
    }

    #[inline(always)]
    pub fn insert(&mut self, object: T) -> u64 {
        let (index, slot) = self.claim();
        *slot = object;
        index
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// What the last collection found live, if nothing has been made since.
    pub fn live(&mut self) -> impl Iterator<Item = &mut T> {
        let marks = &self.marks;
        let slots = self.slots.iter_mut().enumerate();
        slots.filter(|(index, _)| marks[index / 64].get() >> (index % 64) & 1 != 0).map(|(_, slot)| slot)
    }

    /// Whether the object in a slot has survived a collection.
    #[inline(always)]
    pub fn is_old(&self, index: usize) -> bool {
        self.marks.get(index / 64).is_some_and(|word| word.get() >> (index % 64) & 1 != 0)
    }

    /// Starts a collection. Each old object that stays marked, and that may have changed, goes to `revisit`.
    pub fn start_marking(&mut self, reach: Reach, mut revisit: impl FnMut(usize)) {
        if reach == Reach::All {
            self.marks.clear();
        }
        for (number, (marks, unchanged)) in self.marks.iter().zip(&self.unchanged).enumerate() {
            ones(marks.get() & !unchanged).for_each(|bit| revisit(number * 64 + bit));
        }
        self.marks.resize(self.slots.len().div_ceil(64), Cell::new(0));
    }

    /// Marks a slot as live, and says whether it was not yet.
    #[inline(always)]
    pub fn mark(&self, index: usize) -> bool {
        let (word, bit) = (&self.marks[index / 64], 1 << (index % 64));
        word.replace(word.get() | bit) & bit == 0
    }

    /// The bytes that the object in a slot takes.
    #[inline(always)]
    pub fn size(&self, index: usize) -> usize {
        size_of::<T>() + self.slots[index].outside()
    }

    /// Frees every unmarked slot, and returns the bytes of those that are stranded below a live one.
    ///
    /// With `release`, no buffer is kept for reuse, and the free end of the arena is given back.
    pub fn sweep(&mut self, release: bool) -> usize {
        if let Some(last) = core::mem::take(&mut self.drawn).checked_sub(1) {
            self.groups[last].empty = core::mem::take(&mut self.empty);
        }
        self.unchanged.clear();
        self.unchanged.extend(self.marks.iter().map(Cell::get));
        let used = self.marks.iter().rposition(|word| word.get() != 0).map_or(0, |last| last + 1);
        if release {
            self.slots.truncate(used * 64);
            self.slots.shrink_to_fit();
        }
        self.groups.resize(self.slots.len().div_ceil(64), Group::default());
        let mut stranded = 0;
        let groups = self.slots.chunks_mut(64).zip(&mut self.groups).zip(&self.marks);
        for (number, ((slots, group), live)) in groups.enumerate() {
            let empty = !live.get() & (u64::MAX >> (64 - slots.len()));
            let (died, idle) = (empty & !group.empty, group.empty & group.retired);
            // A buffer that went unused for a whole cycle is not needed.
            let (freed, retired) = if release { (idle | died, 0) } else { (idle, died) };
            ones(freed).for_each(|bit| slots[bit] = T::default());
            ones(retired).for_each(|bit| slots[bit].retire());
            *group = Group { empty, retired };
            if number < used {
                stranded += empty.count_ones() as usize;
            }
        }
        stranded * size_of::<T>()
    }
}

impl<T> Index<usize> for Arena<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: usize) -> &T {
        &self.slots[index]
    }
}

impl<T> IndexMut<usize> for Arena<T> {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut T {
        // A slot past the end of these is newer than the last collection.
        if let Some(word) = self.unchanged.get_mut(index / 64)
            && *word >> (index % 64) & 1 != 0
        {
            core::hint::cold_path();
            *word ^= 1 << (index % 64);
        }
        &mut self.slots[index]
    }
}

/// What the allocator really spends on a block of this size.
#[inline(always)]
pub const fn block(bytes: usize) -> usize {
    if bytes == 0 { 0 } else { bytes.saturating_add(16) }
}

/// Empties a vector, and keeps its buffer if that is small.
#[inline(always)]
pub fn recycle<T>(items: &mut Vec<T>) {
    if items.capacity() > 8 {
        *items = Vec::new();
    }
    items.clear();
}
