//! Strings: inline when short, with cached hashes and lengths.

use alloc::{collections::BTreeMap, string::String, vec::Vec};
use core::cell::{Cell, RefCell};

use compact_str::CompactString;

use super::{
    Arena, Heap, Reach,
    arena::{Slot, block},
};
use crate::engine::{Res, Value, value::Tag};

/// A sum at least this long goes into a buffer that the next `+` can extend.
const APPENDABLE: usize = 256;
/// An index of a non-ASCII string has the offset of every so many characters.
const STRIDE: usize = 32;
const UNCOUNTED: u32 = u32::MAX;

enum Text {
    Own(CompactString),
    /// The start of a buffer. Appending leaves every earlier prefix as it was, so `s += x` copies only `x`.
    Prefix {
        buffer: u32,
        length: usize,
    },
}

pub struct Str {
    text: Text,
    /// Zero until it is computed.
    hash: Cell<u32>,
    chars: Cell<u32>,
}

impl Str {
    #[inline(always)]
    fn new(text: Text) -> Self {
        Self { text, hash: Cell::new(0), chars: Cell::new(UNCOUNTED) }
    }

    #[inline(always)]
    fn text<'a>(&'a self, buffers: &'a Arena<String>) -> &'a str {
        #[cold]
        fn prefix(buffers: &Arena<String>, buffer: u32, length: usize) -> &str {
            &buffers[buffer as usize][..length]
        }
        match &self.text {
            Text::Own(text) => text,
            Text::Prefix { buffer, length } => prefix(buffers, *buffer, *length),
        }
    }
}

impl Default for Str {
    fn default() -> Self {
        Self::new(Text::Own(CompactString::const_new("")))
    }
}

impl Slot for Str {
    fn outside(&self) -> usize {
        match &self.text {
            Text::Own(text) if text.is_heap_allocated() => block(text.capacity()),
            _ => 0,
        }
    }
}

impl Slot for String {
    fn outside(&self) -> usize {
        block(self.len())
    }
}

#[derive(Default)]
pub struct Strings {
    slots: Arena<Str>,
    buffers: Arena<String>,
    /// The slot of each one-character ASCII string plus one, or zero.
    characters: Vec<u32>,
    /// Offsets in long non-ASCII text, as far as it has been looked at since the last full collection.
    indexes: RefCell<BTreeMap<Indexed, Vec<usize>>>,
}

/// What an index belongs to. The prefixes of a buffer share one, so a string that grows keeps its index.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Indexed {
    Slot(usize),
    Buffer(u32),
}

impl Strings {
    #[inline(always)]
    pub fn get(&self, slot: usize) -> &str {
        self.slots[slot].text(&self.buffers)
    }

    /// The length in characters.
    #[inline]
    pub fn chars(&self, slot: usize) -> usize {
        let cached = &self.slots[slot].chars;
        if cached.get() != UNCOUNTED {
            return cached.get() as usize;
        }
        let text = self.get(slot);
        let count = if text.is_ascii() { text.len() } else { text.chars().count() };
        cached.set(u32::try_from(count).unwrap_or(UNCOUNTED));
        count
    }

    pub fn start_marking(&mut self, reach: Reach) {
        self.slots.start_marking(reach, drop);
        self.buffers.start_marking(reach, drop);
        self.characters.clear();
        self.indexes.get_mut().retain(|owner, _| match *owner {
            Indexed::Slot(slot) => self.slots.is_old(slot),
            Indexed::Buffer(buffer) => self.buffers.is_old(buffer as usize),
        });
    }

    /// Marks a string as live, and gives the bytes that were not yet.
    #[inline(always)]
    pub fn mark(&self, slot: usize) -> usize {
        if !self.slots.mark(slot) {
            return 0;
        }
        match self.slots[slot].text {
            Text::Prefix { buffer, .. } if self.buffers.mark(buffer as usize) => {
                size_of::<Str>() + self.buffers.size(buffer as usize)
            }
            _ => self.slots.size(slot),
        }
    }

    pub fn sweep(&mut self, release: bool) -> usize {
        self.slots.sweep(release) + self.buffers.sweep(release)
    }
}

impl Heap {
    /// A new string. To copy text out of the heap and back in, pass a `CompactString`: a short one is inline.
    #[inline]
    pub fn new_str(&mut self, text: impl Into<CompactString>) -> Res<Value> {
        self.place_str(text.into())
    }

    #[inline(always)]
    fn place_str(&mut self, text: CompactString) -> Res<Value> {
        let string = Str::new(Text::Own(text));
        self.make_new(size_of::<Str>() + string.outside())?;
        Ok(Value::new(Tag::STR, self.strings.slots.insert(string)))
    }

    /// A string of one character.
    #[inline]
    pub fn new_char(&mut self, character: char) -> Res<Value> {
        if let Some(known) = u8::try_from(character).ok().and_then(|byte| self.known_char(byte)) {
            return Ok(known);
        }
        let string = self.new_str(&*character.encode_utf8(&mut [0; 4]))?;
        if character.is_ascii() {
            self.strings.characters.resize(128, 0);
            self.strings.characters[character as usize] = string.bits as u32 + 1;
        }
        Ok(string)
    }

    /// The string of one ASCII character, if it has been made since the last collection.
    #[inline(always)]
    pub(in crate::engine) fn known_char(&self, byte: u8) -> Option<Value> {
        Some(Value::new(Tag::STR, self.strings.characters.get(usize::from(byte))?.checked_sub(1)?.into()))
    }

    /// The part of a string between two byte offsets, which stand between characters.
    pub fn substring(&mut self, string: Value, bytes: core::ops::Range<usize>) -> Res<Value> {
        let whole = self.str(string)?;
        if bytes.len() == whole.len() && string.tag() == Tag::STR {
            return Ok(string);
        }
        if let Some(&[byte @ ..128]) = whole.as_bytes().get(bytes.clone()) {
            return self.new_char(byte.into());
        }
        if bytes.len() > size_of::<CompactString>() {
            self.charge(bytes.len() / 32)?;
            self.reserve(bytes.len())?;
        }
        let part = CompactString::new(whole.get(bytes).unwrap_or_default());
        self.charge(1)?;
        self.place_str(part)
    }

    /// The length of a string in characters.
    #[inline]
    pub fn char_count(&self, string: Value) -> Res<usize> {
        self.str(string)?;
        Ok(self.strings.chars(self.plain(string).slot()))
    }

    /// The byte offset of a string's character, or its length past the end. It takes constant time.
    pub fn byte_offset(&self, string: Value, position: usize) -> Res<usize> {
        let (text, count) = (self.str(string)?, self.char_count(string)?);
        if count == text.len() {
            return Ok(position.min(text.len()));
        }
        if position.saturating_add(STRIDE) >= count {
            let last = text.char_indices().rev().take(count.saturating_sub(position)).last();
            return Ok(last.map_or(text.len(), |(offset, _)| offset));
        }
        let (start, skipped) = self
            .checkpoint(string, text, |offsets| Some(position / STRIDE).filter(|&nth| nth < offsets.len()))?;
        Ok(text[start..]
            .char_indices()
            .nth(position - skipped)
            .map_or(text.len(), |(offset, _)| start + offset))
    }

    /// The position of the character at a byte offset of a string.
    pub fn char_position(&self, string: Value, offset: usize) -> Res<usize> {
        let text = self.str(string)?;
        if self.char_count(string)? == text.len() {
            return Ok(offset);
        }
        let (start, skipped) = self.checkpoint(string, text, |offsets| {
            (*offsets.last()? >= offset).then(|| offsets.partition_point(|&known| known <= offset) - 1)
        })?;
        Ok(skipped + text.get(start..offset).map_or(0, |part| part.chars().count()))
    }

    /// The offset and the position of the indexed character that `choose` picks. The index grows until it
    /// picks one, and if the text ends first, the last will do.
    fn checkpoint(
        &self,
        string: Value,
        text: &str,
        choose: impl Fn(&[usize]) -> Option<usize>,
    ) -> Res<(usize, usize)> {
        if text.len() <= 4 * STRIDE {
            return Ok((0, 0));
        }
        let slot = self.plain(string).slot();
        let owner = match self.strings.slots[slot].text {
            Text::Own(_) => Indexed::Slot(slot),
            Text::Prefix { buffer, .. } => Indexed::Buffer(buffer),
        };
        let mut indexes = self.strings.indexes.borrow_mut();
        let offsets = indexes.entry(owner).or_insert_with(|| alloc::vec![0]);
        let chosen = loop {
            if let Some(chosen) = choose(offsets) {
                break chosen;
            }
            let last = offsets.len() - 1;
            let rest = text.get(offsets[last]..).unwrap_or_default();
            let Some((step, _)) = rest.char_indices().nth(STRIDE) else { break last };
            self.charge(step / 4)?;
            offsets.push(offsets[last] + step);
        };
        Ok((offsets[chosen], chosen * STRIDE))
    }

    #[inline(always)]
    pub(in crate::engine) fn str_hash(&self, slot: usize) -> u32 {
        match self.strings.slots[slot].hash.get() {
            0 => self.compute_str_hash(slot),
            hash => hash,
        }
    }

    fn compute_str_hash(&self, slot: usize) -> u32 {
        let text = self.strings.get(slot);
        self.meter.spend((text.len() / 32) as u32);
        let hash = self.hash_text(text);
        self.strings.slots[slot].hash.set(hash);
        hash
    }

    #[inline]
    pub(in crate::engine) fn hash_text(&self, text: &str) -> u32 {
        use core::hash::{BuildHasher, Hasher};
        let mut hasher = self.hasher.build_hasher();
        hasher.write(text.as_bytes());
        (hasher.finish() as u32).max(1)
    }

    /// The sum of the strings in two slots.
    pub(in crate::engine) fn concatenate(&mut self, left: usize, right: usize) -> Res<Value> {
        let (head, tail) = (self.strings.get(left), self.strings.get(right));
        let length = head.len() + tail.len();
        if length < APPENDABLE {
            let mut sum = CompactString::with_capacity(length);
            sum.push_str(head);
            sum.push_str(tail);
            return self.new_str(sum);
        }
        let extensible = match self.strings.slots[left].text {
            Text::Prefix { buffer, length } if self.strings.buffers[buffer as usize].len() == length => {
                Some(buffer)
            }
            _ => None,
        };
        let copied = if extensible.is_some() { tail.len() } else { length };
        self.charge(copied / 16)?;
        self.make_new(size_of::<Str>() + size_of::<String>() + copied)?;
        if extensible.is_some_and(|buffer| self.strings.buffers.is_old(buffer as usize)) {
            self.meter.young -= copied;
        }
        let chars = self.strings.chars(left) + self.strings.chars(right);
        let buffer = match extensible {
            Some(buffer) => {
                let tail = CompactString::new(self.strings.get(right));
                self.strings.buffers[buffer as usize].push_str(&tail);
                buffer
            }
            None => {
                self.strings.buffers.insert([self.strings.get(left), self.strings.get(right)].concat()) as u32
            }
        };
        let sum = Str::new(Text::Prefix { buffer, length });
        sum.chars.set(u32::try_from(chars).unwrap_or(UNCOUNTED));
        Ok(Value::new(Tag::STR, self.strings.slots.insert(sum)))
    }
}
