//! The object behind a `bytearray`.

use alloc::{string::String, vec::Vec};

use crate::engine::{Comparison, Heap, Object, Res, Signal, Ty, Value, text::quote::quote_bytes};

pub struct ByteArray(pub Vec<u8>);

impl Object for ByteArray {
    fn ty(&self) -> Ty {
        Ty::ByteArray
    }

    fn size(&self) -> usize {
        self.0.capacity()
    }

    fn repr(&self, cx: &Heap, out: &mut String) -> Res<()> {
        out.push_str("bytearray(");
        quote_bytes(cx, out, &self.0)?;
        out.push(')');
        Ok(())
    }

    fn compare(&self, cx: &Heap, other: Value, _ordering: bool) -> Res<Comparison> {
        let Ok(other) = cx.bytes(other) else { return Ok(Comparison::Unknown) };
        cx.charge(other.len().min(self.0.len()) / 32).map(|()| Comparison::Ordered(self.0[..].cmp(other)))
    }

    fn hash(&self, _cx: &Heap) -> Res<Option<i64>> {
        Err(Signal::type_error("unhashable type: 'bytearray'"))
    }

    fn length(&self) -> Option<usize> {
        Some(self.0.len())
    }

    fn item(&self, position: usize) -> Option<Value> {
        self.0.get(position).map(|&byte| Value::int(byte.into()))
    }

    fn bytes(&self) -> Option<&[u8]> {
        Some(&self.0)
    }
}
