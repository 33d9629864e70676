//! The object behind a `bytearray`.

use alloc::{string::String, vec::Vec};
use core::ops::{Deref, DerefMut, Range};

use crate::engine::{Comparison, Heap, Object, Res, Signal, Ty, Value, text::quote::quote_bytes};

pub struct ByteArray {
    buffer: Vec<u8>,
    /// The bytes before this have been deleted. They stay until they are half of the buffer.
    start: usize,
}

impl ByteArray {
    pub fn new(buffer: Vec<u8>) -> Self {
        Self { buffer, start: 0 }
    }

    /// The start after `range` has been replaced by `new` bytes, if that needs nothing to be moved.
    fn start_after(&self, range: &Range<usize>, new: usize) -> Option<usize> {
        let start = self.start + range.len().checked_sub(new)?;
        (range.start == 0 && start <= self.buffer.len() / 2).then_some(start)
    }

    /// The bytes that putting `new` ones in place of `range` moves, and those that it allocates.
    pub fn cost_of_splice(&self, range: &Range<usize>, new: usize) -> (usize, usize) {
        let stays = range.len() == new || self.start_after(range, new).is_some();
        let (length, capacity) = (self.buffer.len(), self.buffer.capacity());
        let needed = length - range.len() + new;
        let wanted = if needed > capacity { needed.max(length + length / 4 + 16) } else { capacity };
        (if stays { 0 } else { self.len() - range.end }, wanted - capacity)
    }

    /// Puts `new` in place of `range`, with the growth that [`cost_of_splice`](Self::cost_of_splice) gave.
    pub fn splice(&mut self, range: Range<usize>, new: &[u8], growth: usize) {
        if let Some(start) = self.start_after(&range, new.len()) {
            self.start = start;
            return self[..new.len()].copy_from_slice(new);
        }
        let mut replaced = self.start + range.start..self.start + range.end;
        if range.start == 0 && range.len() != new.len() {
            (replaced.start, self.start) = (0, 0);
        }
        self.buffer.reserve_exact(self.buffer.capacity() + growth - self.buffer.len());
        self.buffer.splice(replaced, new.iter().copied());
    }
}

impl Deref for ByteArray {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.buffer[self.start..]
    }
}

impl DerefMut for ByteArray {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.buffer[self.start..]
    }
}

impl Object for ByteArray {
    fn ty(&self) -> Ty {
        Ty::ByteArray
    }

    fn size(&self) -> usize {
        self.buffer.capacity()
    }

    fn repr(&self, cx: &Heap, out: &mut String) -> Res<()> {
        out.push_str("bytearray(");
        quote_bytes(cx, out, self)?;
        out.push(')');
        Ok(())
    }

    fn compare(&self, cx: &Heap, other: Value, _ordering: bool) -> Res<Comparison> {
        let Ok(other) = cx.bytes(other) else { return Ok(Comparison::Unknown) };
        cx.charge(other.len().min(self.len()) / 32).map(|()| Comparison::Ordered(self[..].cmp(other)))
    }

    fn hash(&self, _cx: &Heap) -> Res<Option<i64>> {
        Err(Signal::type_error("unhashable type: 'bytearray'"))
    }

    fn length(&self) -> Option<usize> {
        Some(self.len())
    }

    fn item(&self, position: usize) -> Option<Value> {
        self.get(position).map(|&byte| Value::int(byte.into()))
    }

    fn bytes(&self) -> Option<&[u8]> {
        Some(self)
    }
}
