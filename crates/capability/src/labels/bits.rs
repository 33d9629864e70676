//! The label bits that every value carries.

use core::ops::{BitAnd, BitOr, BitOrAssign};

/// A set of sources, one bit each, in the low 56 bits of a word. Only a run's table gives them meaning.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Labels(u64);

impl Labels {
    /// How many bits there are. The rest of the word is a value's tag.
    pub const WIDTH: u32 = 56;

    /// No source: the script's own data.
    pub const NONE: Self = Self(0);

    /// The labels in the low 56 bits of `bits`.
    #[inline(always)]
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits & ((1 << Self::WIDTH) - 1))
    }

    /// The bits, in the low 56 of a word.
    #[inline(always)]
    pub const fn bits(self) -> u64 {
        self.0
    }

    /// Whether there is no source.
    #[inline(always)]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether the two share a source.
    #[inline(always)]
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Labels {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Labels {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Labels {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}
