//! Looking over JSON from outside before a parser gets it: whom it answers, and what it would cost.
//!
//! A parser can't say either of a text that it refuses, and learns the cost only by paying it.

use std::borrow::Cow;

use tidegate::Data;

/// The members of an object, unparsed, as far as the text is sound.
pub(crate) struct Members<'a> {
    found: Vec<(&'a [u8], &'a [u8])>,
    /// Whether the object's end was reached.
    pub is_whole: bool,
}

impl<'a> Members<'a> {
    const MOST: usize = 64;

    pub fn of(text: &'a [u8]) -> Self {
        let mut members = Self { found: Vec::new(), is_whole: false };
        let (mut depth, mut key_at, mut colon_at) = (0_usize, 0, None);
        let mut add = |key_at: usize, colon_at: Option<usize>, end: usize| {
            if let Some(colon) = colon_at.filter(|_| members.found.len() < Self::MOST) {
                members.found.push((text[key_at..colon].trim_ascii(), text[colon + 1..end].trim_ascii()));
            }
        };
        for (at, mark) in marks(text) {
            match (mark, depth) {
                (b'{', 0) => (depth, key_at) = (1, at + 1),
                (_, 0) => return members,
                (b':', 1) => colon_at = Some(at),
                (b',', 1) => add(std::mem::replace(&mut key_at, at + 1), colon_at.take(), at),
                (b'}', 1) => {
                    add(key_at, colon_at, at);
                    members.is_whole = true;
                    return members;
                }
                (b'{' | b'[', _) => depth += 1,
                (b'}' | b']', _) => depth -= 1,
                _ => {}
            }
        }
        add(key_at, colon_at, text.len());
        members
    }

    pub fn get(&self, name: &str) -> Option<&'a [u8]> {
        let is_named = |key: &[u8]| {
            key.strip_prefix(b"\"").and_then(|key| key.strip_suffix(b"\"")) == Some(name.as_bytes())
        };
        self.found.iter().find(|(key, _)| is_named(key)).map(|(_, value)| *value)
    }
}

/// The punctuation outside strings, with its place.
fn marks(text: &[u8]) -> impl Iterator<Item = (usize, u8)> {
    let (mut in_string, mut is_escaped) = (false, false);
    text.iter().copied().enumerate().filter(move |(_, byte)| {
        match (in_string, std::mem::take(&mut is_escaped), byte) {
            (true, true, _) => {}
            (true, _, b'\\') => is_escaped = true,
            (_, _, b'"') => in_string = !in_string,
            _ => {}
        }
        !in_string && matches!(byte, b'{' | b'}' | b'[' | b']' | b',' | b':')
    })
}

/// The fewest bytes that `text` takes once it is parsed.
pub(crate) fn weight(text: &[u8]) -> usize {
    let of_mark = |(_, mark)| match mark {
        b'{' | b'[' => 64,
        b':' => 56,
        b',' => 16,
        _ => 0,
    };
    text.len() + marks(text).map(of_mark).sum::<usize>()
}

/// `bytes` as text. An escape for half a surrogate pair, which JavaScript leaves when it cuts a
/// string inside an emoji, becomes one for U+FFFD.
pub(crate) fn mended(bytes: &[u8]) -> Result<Cow<'_, str>, String> {
    let text = str::from_utf8(bytes).map_err(|_| "it is not UTF-8")?;
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut mended, mut next) = (Cow::Borrowed(text), 0);
    for (at, _) in text.match_indices('\\') {
        if at < next {
            continue;
        }
        next = match (unit(at), unit(at + 6)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => at + 12,
            (Some(0xd800..=0xdfff), _) => {
                mended.to_mut().replace_range(at..at + 6, "\\ufffd");
                at + 6
            }
            _ => at + 2,
        };
    }
    Ok(mended)
}

/// The value in `text`, unless it would take more than `room` bytes.
pub(crate) fn read(text: &str, room: usize) -> Result<Data, Unreadable> {
    if weight(text.as_bytes()) > room {
        return Err(Unreadable::TooLarge(room));
    }
    let text = mended(text.as_bytes()).map_err(Unreadable::Malformed)?;
    tidegate::internal::read_json(&text).map_err(|error| Unreadable::Malformed(error.to_string()))
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Unreadable {
    #[error("it would take more than {0} bytes of memory; ask for less")]
    TooLarge(usize),
    #[error("it is not JSON that can be read: {0}")]
    Malformed(String),
}
