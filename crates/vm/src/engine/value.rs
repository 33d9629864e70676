//! The 16-byte value.

use core::num::NonZeroU64;

use tidegate_capability::Labels;

use super::{ClassId, Ty};

/// What a value's payload means. From `STR` on, it is an index into one of the heap's arenas.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Tag(pub u8);

impl Tag {
    /// Only the bit that all tags have, so that one OR both joins the labels of two integers and shows that both are integers.
    pub const INT: Self = Self(0x80);
    pub const BOOL: Self = Self(0x80 + 1);
    pub const FLOAT: Self = Self(0x80 + 2);
    pub const NONE: Self = Self(0x80 + 3);
    /// An unbound variable, an omitted argument or a deleted entry. A script never holds it.
    pub const UNSET: Self = Self(0x80 + 4);
    pub const ELLIPSIS: Self = Self(0x80 + 5);
    pub const NOT_IMPLEMENTED: Self = Self(0x80 + 6);
    pub const NATIVE: Self = Self(0x80 + 7);
    pub const MODULE: Self = Self(0x80 + 8);
    /// A prelude function by module and name, loaded when it is called.
    pub const DEFERRED: Self = Self(0x80 + 9);
    pub const STR: Self = Self(0x80 + 10);
    pub const LIST: Self = Self(0x80 + 11);
    pub const TUPLE: Self = Self(0x80 + 12);
    pub const DICT: Self = Self(0x80 + 13);
    pub const SET: Self = Self(0x80 + 14);
    pub const FROZENSET: Self = Self(0x80 + 15);
    pub const INSTANCE: Self = Self(0x80 + 16);
    pub const FUNCTION: Self = Self(0x80 + 17);
    pub const CLASS: Self = Self(0x80 + 18);
    pub const CELL: Self = Self(0x80 + 19);
    pub const GENERATOR: Self = Self(0x80 + 20);
    pub const OTHER: Self = Self(0x80 + 21);
}

/// A tag, the labels of where the value came from, and a number or an index into the heap.
#[derive(Clone, Copy, Debug)]
pub struct Value {
    /// The tag in the low byte, and the labels above it. It is never zero, so an `Option` or a `Res` of a
    /// value is no larger than the value, and is returned in registers.
    pub(super) meta: NonZeroU64,
    pub(super) bits: u64,
}

#[inline(always)]
const fn tagged(meta: u64) -> NonZeroU64 {
    match NonZeroU64::new(meta | Tag::INT.0 as u64) {
        Some(meta) => meta,
        None => NonZeroU64::MIN,
    }
}

impl Value {
    pub const NONE: Self = Self::new(Tag::NONE, 0);
    pub const TRUE: Self = Self::bool(true);
    pub const FALSE: Self = Self::bool(false);
    pub const ELLIPSIS: Self = Self::new(Tag::ELLIPSIS, 0);
    pub const NOT_IMPLEMENTED: Self = Self::new(Tag::NOT_IMPLEMENTED, 0);
    pub(crate) const UNSET: Self = Self::new(Tag::UNSET, 0);

    #[inline(always)]
    pub(super) const fn new(tag: Tag, bits: u64) -> Self {
        Self { meta: tagged(tag.0 as u64), bits }
    }

    #[inline(always)]
    pub const fn int(number: i64) -> Self {
        Self::new(Tag::INT, number as u64)
    }

    /// A length or a position.
    #[inline(always)]
    pub const fn count(number: usize) -> Self {
        Self::new(Tag::INT, number as u64)
    }

    #[inline(always)]
    pub const fn float(number: f64) -> Self {
        Self::new(Tag::FLOAT, number.to_bits())
    }

    #[inline(always)]
    pub const fn bool(truth: bool) -> Self {
        Self::new(Tag::BOOL, truth as u64)
    }

    /// A class as a value.
    pub const fn class(class: ClassId) -> Self {
        Self::new(Tag::CLASS, class.0 as u64)
    }

    /// The native with this number, as a value.
    pub(crate) const fn native(number: usize) -> Self {
        Self::new(Tag::NATIVE, number as u64)
    }

    /// A builtin type as a value.
    pub const fn ty(ty: Ty) -> Self {
        Self::class(ClassId::of(ty))
    }

    /// The labels of this reference alone: not those of a container's shape or items.
    #[inline(always)]
    pub fn labels(self) -> Labels {
        Labels::from_bits(self.meta.get() >> 8)
    }

    /// The same reference without its labels. It is for the event loop alone, whose order is timing and not data.
    #[must_use]
    pub(crate) fn without_labels(self) -> Self {
        Self::new(self.tag(), self.bits)
    }

    /// The same value with more labels.
    #[inline(always)]
    #[must_use]
    pub fn with(self, labels: Labels) -> Self {
        self.marked(labels.bits() << 8)
    }

    /// A copy, read as two words. A processor stalls if what was just written as two is read as one.
    #[inline(always)]
    pub(super) fn by_words(&self) -> Self {
        let meta = self.meta;
        // It is no instruction, but the compiler moves no access across it.
        core::sync::atomic::compiler_fence(core::sync::atomic::Ordering::Acquire);
        Self { meta, bits: self.bits }
    }

    /// The labels in place, which is how the engine joins them.
    #[inline(always)]
    pub(super) const fn marks(self) -> u64 {
        self.meta.get() & !0xff
    }

    #[inline(always)]
    pub(super) fn marked(self, marks: u64) -> Self {
        Self { meta: self.meta | marks, bits: self.bits }
    }

    #[inline(always)]
    pub(super) const fn tag(self) -> Tag {
        Tag(self.meta.get() as u8)
    }

    /// Whether it has this tag, and no labels.
    #[inline(always)]
    pub(super) const fn is_bare(self, tag: Tag) -> bool {
        self.meta.get() == tag.0 as u64
    }

    #[inline(always)]
    pub(super) const fn slot(self) -> usize {
        self.bits as usize
    }

    #[inline(always)]
    pub(super) const fn as_int(self) -> i64 {
        self.bits as i64
    }

    #[inline(always)]
    pub(super) const fn as_float(self) -> f64 {
        f64::from_bits(self.bits)
    }

    #[inline(always)]
    pub(crate) const fn is_unset(self) -> bool {
        self.tag().0 == Tag::UNSET.0
    }

    /// `None` for the unset value.
    #[inline(always)]
    pub(crate) const fn present(self) -> Option<Self> {
        if self.is_unset() { None } else { Some(self) }
    }

    #[inline(always)]
    pub(super) const fn same(self, other: Self) -> bool {
        self.tag().0 == other.tag().0 && self.bits == other.bits
    }
}

impl Default for Value {
    fn default() -> Self {
        Self::NONE
    }
}

const _: () = assert!(size_of::<Value>() == 16 && size_of::<super::Res<Value>>() == 16);
