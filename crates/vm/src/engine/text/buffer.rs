//! Metering for results that are built piece by piece.

use alloc::string::String;
use alloc::vec::Vec;

use crate::engine::{Heap, Res};

/// Work on long text is charged in pieces of this many bytes, so that the deadline is seen in between.
pub const PIECE: usize = 64 << 10;

/// Pays for `extra` more bytes in a buffer that holds `length`.
#[inline]
pub fn afford(cx: &Heap, length: usize, extra: usize) -> Res<()> {
    cx.reserve(length.saturating_add(extra))?;
    cx.charge(1 + extra / 16)
}

#[inline]
pub fn append(cx: &Heap, out: &mut String, text: &str) -> Res<()> {
    afford(cx, out.len(), text.len()).map(|()| out.push_str(text))
}

#[inline]
pub fn append_bytes(cx: &Heap, out: &mut Vec<u8>, bytes: &[u8]) -> Res<()> {
    afford(cx, out.len(), bytes.len()).map(|()| out.extend_from_slice(bytes))
}

/// Cuts text into pieces of about [`PIECE`] bytes, each with its offset.
pub fn pieces(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut at = 0;
    core::iter::from_fn(move || {
        let (start, end) = (at, text.ceil_char_boundary((at + PIECE).min(text.len())));
        at = end;
        (start < end).then(|| (start, &text[start..end]))
    })
}

/// Builds a string from each character of `text` and its offset. `write` adds a few bytes at most.
pub fn map_chars(cx: &Heap, text: &str, mut write: impl FnMut(&mut String, usize, char)) -> Res<String> {
    let mut out = String::new();
    for (start, piece) in pieces(text) {
        cx.charge(piece.len())?;
        cx.reserve(out.len() + piece.len())?;
        out.reserve(piece.len());
        piece.char_indices().for_each(|(offset, c)| write(&mut out, start + offset, c));
    }
    Ok(out)
}
