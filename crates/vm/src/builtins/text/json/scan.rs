//! The strings and numbers of a JSON document.

use compact_str::CompactString;

use crate::engine::{Heap, Res};

/// A message of Python's decoder, and the byte offset that it points at.
pub type Fault = (&'static str, usize);

#[inline(always)]
pub fn skip_space(bytes: &[u8], mut at: usize) -> usize {
    while let Some(b' ' | b'\n' | b'\r' | b'\t') = bytes.get(at) {
        at += 1;
    }
    at
}

/// The length of the start of `bytes` that a JSON string holds as it is. `ascii` ends it at other text too.
#[inline(always)]
pub fn plain_length(bytes: &[u8], ascii: bool) -> usize {
    const ONES: u64 = u64::MAX / 255;
    let below = |word: u64, bound: u8| word.wrapping_sub(ONES * u64::from(bound)) & !word;
    let equal = |word: u64, byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
    let (words, tail) = bytes.as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        // Each test sets the top bit of the first byte that meets it, and of none before that.
        let word = u64::from_le_bytes(*word);
        let high = if ascii { word | equal(word, 0x7f) } else { 0 };
        let special = (below(word, b' ') | equal(word, b'"') | equal(word, b'\\') | high) & (ONES << 7);
        if special != 0 {
            return index * 8 + special.trailing_zeros() as usize / 8;
        }
    }
    let is_plain = |byte: u8| byte >= b' ' && byte != b'"' && byte != b'\\' && (byte < 0x7f || !ascii);
    words.len() * 8 + tail.iter().take_while(|&&byte| is_plain(byte)).count()
}

/// Reads the string whose opening quote is at `open`, and gives where it ends.
pub fn string(
    cx: &Heap,
    text: &str,
    open: usize,
    strict: bool,
) -> Res<Result<(CompactString, usize), Fault>> {
    let bytes = text.as_bytes();
    let mut out = CompactString::default();
    let mut at = open + 1;
    loop {
        let end = at + plain_length(&bytes[at..], false);
        crate::engine::text::buffer::afford(cx, out.len(), end - at)?;
        out.push_str(&text[at..end]);
        let next = match (bytes.get(end), bytes.get(end + 1)) {
            (Some(b'"'), _) => return Ok(Ok((out, end + 1))),
            (Some(b'\\'), Some(_)) => escape(text, end),
            (None | Some(b'\\'), _) => Err(("Unterminated string starting at", open)),
            _ if strict => Err(("Invalid control character at", end)),
            (Some(&control), _) => Ok((char::from(control), end + 1)),
        };
        match next {
            Ok((c, end)) => (out.push(c), at = end),
            Err(fault) => return Ok(Err(fault)),
        };
    }
}

fn escape(text: &str, backslash: usize) -> Result<(char, usize), Fault> {
    let unit = |at: usize| {
        let digits =
            text.get(at..)?.strip_prefix("\\u")?.get(..4).filter(|digits| !digits.starts_with('+'))?;
        u16::from_str_radix(digits, 16).ok()
    };
    let c = match text.as_bytes()[backslash + 1] {
        letter @ (b'"' | b'\\' | b'/') => char::from(letter),
        b'b' => '\x08',
        b'f' => '\x0c',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        b'u' => {
            let first = unit(backslash).ok_or(("Invalid \\uXXXX escape", backslash + 1))?;
            return match char::decode_utf16([first, unit(backslash + 6).unwrap_or(0)]).next() {
                Some(Ok(c)) => Ok((c, backslash + 6 * c.len_utf16())),
                _ => Err(("Unpaired surrogate, which a str can't hold, at", backslash)),
            };
        }
        _ => return Err(("Invalid \\escape", backslash)),
    };
    Ok((c, backslash + 2))
}

/// The length of the number that `bytes` start with, and whether it is an integer.
#[inline]
pub fn number(bytes: &[u8]) -> Option<(usize, bool)> {
    let digits = |from: usize| {
        let count = bytes.get(from..)?.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (count > 0).then_some(from + count)
    };
    let start = usize::from(bytes.first() == Some(&b'-'));
    let whole = if bytes.get(start) == Some(&b'0') { start + 1 } else { digits(start)? };
    let mut end = whole;
    if bytes.get(end) == Some(&b'.') {
        end = digits(end + 1).unwrap_or(end);
    }
    if let Some(b'e' | b'E') = bytes.get(end) {
        end = digits(end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-')))).unwrap_or(end);
    }
    Some((end, end == whole))
}
