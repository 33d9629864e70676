//! Slots of one kind of object, by index.

use alloc::vec::Vec;
use core::ops::{Index, IndexMut};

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
    /// The empty slots, lowest last.
    free: Vec<u32>,
    marks: Vec<u64>,
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), free: Vec::new(), marks: Vec::new() }
    }
}

impl<T: Slot> Arena<T> {
    /// An empty slot, which may have a buffer left in it.
    #[inline(always)]
    pub fn claim(&mut self) -> (u64, &mut T) {
        let index = match self.free.pop() {
            Some(index) => index as usize,
            None => {
                self.slots.push(T::default());
                self.slots.len() - 1
            }
        };
        (index as u64, &mut self.slots[index])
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

    pub fn start_marking(&mut self) {
        self.marks.clear();
        self.marks.resize(self.slots.len().div_ceil(64), 0);
    }

    /// Marks a slot as live. If it was not yet, adds its size to `live` and returns true.
    #[inline(always)]
    pub fn mark(&mut self, index: usize, live: &mut usize) -> bool {
        let (word, bit) = (&mut self.marks[index / 64], 1 << (index % 64));
        if *word & bit != 0 {
            return false;
        }
        *word |= bit;
        *live += size_of::<T>() + self.slots[index].outside();
        true
    }

    /// Frees every unmarked slot, and returns the bytes of those that are stranded below a live one.
    ///
    /// With `release`, no buffer is kept for reuse, and the free end of the arena is given back.
    pub fn sweep(&mut self, release: bool) -> usize {
        // A buffer that went unused for a whole cycle is not needed.
        for index in self.free.drain(..) {
            self.slots[index as usize] = T::default();
        }
        let end = self.marks.iter().rposition(|&word| word != 0).map_or(0, |word| (word + 1) * 64);
        if release {
            self.slots.truncate(end);
            self.slots.shrink_to_fit();
        }
        let mut stranded = 0;
        for (number, (slots, &word)) in self.slots.chunks_mut(64).zip(&self.marks).enumerate().rev() {
            let mut dead = !word & (u64::MAX >> (64 - slots.len()));
            if number * 64 < end {
                stranded += dead.count_ones() as usize;
            }
            while dead != 0 {
                let bit = dead.ilog2() as usize;
                dead ^= 1 << bit;
                if release {
                    slots[bit] = T::default();
                } else {
                    slots[bit].retire();
                }
                self.free.push((number * 64 + bit) as u32);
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
