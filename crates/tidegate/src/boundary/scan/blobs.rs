//! Long runs of base64 or hexadecimal, which can carry anything past a reviewer.

use std::ops::Range;

use super::Match;

/// Longer than a SHA-512 digest in hexadecimal, with a prefix.
const LONG: usize = 160;

/// Encoders wrap their output at 64 or 76 columns.
const WRAPPED_LINE: usize = 60;

/// A blob that overlaps `part`.
pub(super) fn find(text: &[u8], part: &Range<usize>) -> Option<Match> {
    let mut blob: Option<Range<usize>> = None;
    for run in super::runs(text, |byte| byte.is_ascii_alphanumeric() || b"+/-_".contains(&byte)) {
        let line = &text[run.clone()];
        if line.len() < WRAPPED_LINE || !looks_encoded(line) {
            blob = None;
            continue;
        }
        // Digests listed one to a line are not a wrapped blob.
        let continues = |earlier: &Range<usize>| {
            matches!(&text[earlier.end..run.start], b"\n" | b"\r\n")
                && !line.iter().all(u8::is_ascii_hexdigit)
        };
        let span = blob.filter(continues).map_or(run.start, |earlier| earlier.start)..run.end;
        if span.len() >= LONG && span.end > part.start {
            return Some(Match { kind: "a long encoded run", span });
        }
        blob = Some(span);
    }
    None
}

/// Rules of dashes, padding of one letter, long paths and long names are not encodings.
fn looks_encoded(run: &[u8]) -> bool {
    let separators = run.iter().filter(|byte| !byte.is_ascii_alphanumeric()).count();
    let has = |class: fn(&u8) -> bool| run.iter().any(class);
    let mixed_case = has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase);
    let varied = run.iter().any(|&byte| byte != run[0]);
    varied && (separators == 0 || mixed_case && separators * 8 < run.len())
}
