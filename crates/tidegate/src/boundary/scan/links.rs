//! Links to hosts outside an allowlist. An image link in a comment is fetched by whoever views it,
//! which carries its path and query to that host.

use std::ops::Range;

use super::Match;

/// Schemes for which a browser needs no `//` to find the host.
const LENIENT_SCHEMES: &[&str] = &["http", "https", "ftp", "ws", "wss"];

/// Longer than any host name with its user and port.
const LONGEST_AUTHORITY: usize = 1024;

/// A link to a host that `allowed` doesn't cover, which overlaps `part`.
pub(super) fn find(text: &[u8], part: &Range<usize>, allowed: &[String]) -> Option<Match> {
    let mut at = 0;
    while at < part.end {
        let Some(start) = authority_start(text, at) else {
            at += 1;
            continue;
        };
        let ends = |byte: &&u8| byte.is_ascii_whitespace() || b"/\\?#<>\"".contains(byte);
        let length = text[start..].iter().take(LONGEST_AUTHORITY).take_while(|byte| !ends(byte)).count();
        let authority = &text[start..start + length];
        let names_host = authority.iter().any(|byte| !byte.is_ascii_punctuation());
        if start + length > part.start
            && (length == LONGEST_AUTHORITY || names_host && !is_allowed(authority, allowed))
        {
            return Some(Match {
                kind: "a link to a host that `[scan] urls` does not list",
                span: at..start + length,
            });
        }
        at = (start + length).max(at + 1);
    }
    None
}

/// Where the host begins, if a link's marker is at `at`.
fn authority_start(text: &[u8], at: usize) -> Option<usize> {
    let (before, rest) = text.split_at(at);
    let slashes = |from: usize| text[from..].iter().take_while(|byte| matches!(byte, b'/' | b'\\')).count();
    match rest {
        [b':', ..] if LENIENT_SCHEMES.iter().any(|scheme| ends_with_word(before, scheme)) => {
            Some(at + 1 + slashes(at + 1))
        }
        [b':', b'/', b'/', ..] => Some(at + 3),
        // With no scheme, in Markdown or an HTML attribute.
        [b'/', b'/', ..]
            if matches!(
                before,
                [.., b'(' | b'"' | b'\'' | b'=' | b'<'] | [.., b']', b':', b' '] | [.., b']', b':']
            ) =>
        {
            Some(at + slashes(at))
        }
        [b'w' | b'W', b'w' | b'W', b'w' | b'W', b'.', ..] => before
            .last()
            .is_none_or(|byte| byte.is_ascii_whitespace() || b"(*_~".contains(byte))
            .then_some(at),
        _ => None,
    }
}

fn ends_with_word(text: &[u8], word: &str) -> bool {
    let Some((before, last)) = text.len().checked_sub(word.len()).map(|at| text.split_at(at)) else {
        return false;
    };
    last.eq_ignore_ascii_case(word.as_bytes()) && !before.last().is_some_and(u8::is_ascii_alphanumeric)
}

fn is_allowed(authority: &[u8], allowed: &[String]) -> bool {
    let authority = String::from_utf8_lossy(authority).to_lowercase();
    let after_user = authority.rsplit('@').next().unwrap_or_default();
    let in_host = |c: char| !c.is_ascii() || c.is_ascii_alphanumeric() || "-._%".contains(c);
    let (host, rest) = after_user.split_at(after_user.find(|c| !in_host(c)).unwrap_or(after_user.len()));
    // Punctuation may close a sentence or a bracket, but a lenient parser would read on through it.
    let rest = rest.trim_end_matches(|c: char| c.is_ascii_punctuation());
    if !rest.is_ascii() || rest.contains(['.', '%', '&']) {
        return false;
    }
    let host = host.trim_end_matches(['.', '_']);
    allowed.iter().any(|entry| match entry.strip_prefix('*') {
        Some(suffix) => host.ends_with(suffix),
        None => host == entry,
    })
}
